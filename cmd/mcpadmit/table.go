package main

import (
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/tui/textlayout"
)

// cell is one value of a table.
type cell struct {
	text string
	tone tone
}

func cells(texts ...string) []cell {
	return mapped(texts, func(text string) cell { return cell{text: text} })
}

// field is one labelled value.
type field struct {
	label, text string
	tone        tone
}

// fields prints indented, labelled values. Those with no text are left out.
func (p *printer) fields(fields []field) {
	var rows [][]cell
	for _, f := range fields {
		if f.text != "" {
			rows = append(rows, []cell{{f.label, toneFaint}, {f.text, f.tone}})
		}
	}
	p.columns("  ", rows)
}

// table prints rows under a header.
func (p *printer) table(header []string, rows [][]cell) {
	titles := cells(header...)
	for i := range titles {
		titles[i].tone = toneFaint
	}
	p.columns("", append([][]cell{titles}, rows...))
}

// widestColumn keeps one long value from pushing a whole column aside.
const widestColumn = 40

// columns aligns rows of equal length. The last column wraps, and nothing is clipped.
func (p *printer) columns(indent string, rows [][]cell) {
	if len(rows) == 0 {
		return
	}
	last := len(rows[0]) - 1
	widths, before := make([]int, last), len(indent)
	for i := range widths {
		for _, row := range rows {
			if width := ansi.StringWidth(safe.Line(row[i].text)); width <= widestColumn {
				widths[i] = max(widths[i], width)
			}
		}
		before += widths[i] + 2
	}
	var out strings.Builder
	for _, row := range rows {
		line := indent
		for i, width := range widths {
			text := safe.Line(row[i].text)
			line += p.paint(row[i].tone, text) + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0)+2)
		}
		for _, text := range p.lines(row[last].text, before) {
			out.WriteString(strings.TrimRight(line+p.paint(row[last].tone, text), " ") + "\n")
			line = strings.Repeat(" ", before)
		}
	}
	p.put(out.String())
}

func statusTone(status records.Status) tone { return tone(textlayout.StatusStyle(status)) }

// moment is a time to the minute, or "" for none.
func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04 UTC")
}
