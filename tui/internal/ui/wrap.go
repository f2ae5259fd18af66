package ui

import (
	"strings"
)

// Wrap breaks a line at spaces, or within a word that is longer than the width. Every character
// is kept, spaces too.
func (l Line) Wrap(width int) []Line {
	w := wrapper{width: max(width, 2)}
	for _, s := range l {
		w.add(s)
	}
	return append(w.rows, w.row)
}

// WrapWords breaks printable text at spaces only, and drops the space at each break.
func WrapWords(text string, width int) (rows []string) {
	if width <= 0 || len(text) <= width {
		return []string{text}
	}
	w := wrapper{width: width + 1, wholeWords: true}
	w.add(span{text: text + " "})
	for _, row := range append(w.rows, w.row) {
		rows = append(rows, strings.TrimSuffix(row.String(), " "))
	}
	return rows
}

type wrapper struct {
	wholeWords  bool
	width, used int
	row         Line
	rows        []Line
}

// endRow keeps the row's memory for the next one, which is likely to have as many spans.
func (w *wrapper) endRow() { w.rows, w.row, w.used = append(w.rows, Join(w.row)), w.row[:0], 0 }

// endRowBeforeLastWord keeps a word whole where only its style changes, unless it is a long one.
func (w *wrapper) endRowBeforeLastWord() {
	text := w.row.String()
	word := widthOf(text[strings.LastIndexByte(text, ' ')+1:])
	var carried Line
	if word < w.used && word < w.width/2 {
		w.row, carried = w.row.split(w.used - word)
	}
	w.endRow()
	w.row, w.used = append(w.row, carried...), carried.Width()
}

func (w *wrapper) add(s span) {
	for text := s.text; text != ""; {
		bytes, width := prefix(text, w.width-w.used)
		if w.wholeWords {
			bytes = max(bytes, strings.IndexByte(text, ' ')+1)
		}
		if bytes == len(text) {
			w.row, w.used = append(w.row, s.part(text, width)), w.used+width
			return
		}
		if space := strings.LastIndexByte(text[:bytes], ' '); space >= 0 {
			bytes, width = space+1, widthOf(text[:space+1])
		} else if w.used > 0 && w.fitsOnItsOwn(text) {
			w.endRowBeforeLastWord()
			continue
		} else if bytes == 0 && w.used == 0 {
			bytes, width = len(text), widthOf(text) // Only a character wider than the screen gets here.
		}
		if bytes > 0 {
			w.row = append(w.row, s.part(text[:bytes], width))
		}
		w.endRow()
		text = text[bytes:]
	}
}

// fitsOnItsOwn reports whether the first word of text would fit on a row of its own.
func (w *wrapper) fitsOnItsOwn(text string) bool {
	bytes, _ := prefix(text, w.width)
	return bytes == len(text) || strings.Contains(text[:bytes], " ")
}

// Paragraphs wraps text that may have line breaks.
func Paragraphs(role Role, text string, width int) (rows []Line) {
	for paragraph := range strings.SplitSeq(text, "\n") {
		rows = append(rows, Text(role, paragraph).Wrap(width)...)
	}
	return rows
}

// Hanging wraps the body beside a lead, and indents its later rows to match.
func Hanging(lead, body Line, width int) []Line {
	rows := body.Wrap(width - lead.Width())
	for i, row := range rows {
		rows[i], lead = Join(lead, row), Gap(lead.Width())
	}
	return rows
}

// Labelled is Hanging with a label in a column of its own. A long label pushes the body along.
func Labelled(label Line, column int, body Line, width int) []Line {
	return Hanging(Join(label.Fit(min(max(column-1, label.Width()), width/2)), Gap(1)), body, width)
}
