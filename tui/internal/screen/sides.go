package screen

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/drift"
	"mcpadmit/tui/internal/ui"
)

// side is one field of one listing, cut at the long stretches that did not change.
type side struct {
	present bool
	pieces  [][]ui.Line
	// folded is the size of the stretch after each piece but the last.
	folded []int
}

func sideOf(field drift.Side, spans []drift.Span, changed ui.Role, highlights []highlight, foldOver int) side {
	const context = 240
	marks := ui.Changed(spans, changed)
	for _, h := range highlights {
		if h.Path == field.Path && !h.InKey {
			marks = append(marks, ui.Mark{Start: h.Start, End: h.End, Role: h.role})
		}
	}
	s, text, from := side{present: field.Present}, field.Text, 0
	cut := func(to int) {
		s.pieces = append(s.pieces, ui.Marked(text[from:to], ui.Plain, ui.Within(marks, from, to)))
	}
	boundary := func(at int) int {
		for !utf8.RuneStart(text[at]) {
			at--
		}
		return at
	}
	for _, span := range spans {
		if !span.Changed && span.End-span.Start > foldOver {
			to, next := boundary(span.Start+context), boundary(span.End-context)
			cut(to)
			s.folded, from = append(s.folded, next-to), next
		}
	}
	if cut(len(text)); text == "" {
		s.pieces[0][0] = ui.Text(changed, `""`)
	}
	return s
}

func (s side) label(text string) {
	s.pieces[0][0] = ui.Join(ui.Text(ui.Faint, text+": "), s.pieces[0][0])
}

// sides lays out the old and the new side of a change, on a screen and in a command's output alike.
type sides struct {
	// column is where the divider and the new side start, or 0 when the new side follows the old.
	column  int
	divider ui.Line
	// absent stands beside a side that has no counterpart.
	absent ui.Line
	// draw wraps one paragraph of the side with the sign "-" or "+".
	draw func(paragraph ui.Line, sign string) []ui.Line
}

func (l sides) rows(s side, piece int, sign string) (rows []ui.Line) {
	switch {
	case !s.present && l.column > 0:
		return []ui.Line{l.absent}
	case !s.present || piece >= len(s.pieces):
		return nil
	}
	for _, paragraph := range s.pieces[piece] {
		rows = append(rows, l.draw(paragraph, sign)...)
	}
	if piece < len(s.folded) {
		rows = append(rows, ui.Textf(ui.Faint, "      … %d bytes unchanged …", s.folded[piece]))
	}
	return rows
}

// pair draws the two sides of a field, level with each other after every fold.
func (l sides) pair(before, after side) (rows []ui.Line) {
	for piece := range max(len(before.pieces), len(after.pieces)) {
		rows = append(rows, l.join(l.rows(before, piece, "-"), l.rows(after, piece, "+"))...)
	}
	return rows
}

func (l sides) join(left, right []ui.Line) []ui.Line {
	if l.column == 0 {
		return append(left, right...)
	}
	return ui.Columns(left, right, l.column, l.divider)
}

// PrintedDiff draws a comparison's fields for a command, with nothing folded.
type PrintedDiff struct {
	width, column int
	colourless    bool
	hits          map[records.Hash][]highlight
}

// NewPrintedDiff takes the room for text across the page, and in each column. Either may be 0, for none.
func NewPrintedDiff(comparison review.Comparison, width, column int, colourless bool) PrintedDiff {
	hits := map[records.Hash][]highlight{}
	for _, finding := range slices.Concat(comparison.Old.Findings, comparison.New.Findings) {
		if finding.Class != records.ClassHygiene {
			hits[finding.SHA256] = append(hits[finding.SHA256], highlight{finding, ui.HitMild})
		}
	}
	return PrintedDiff{width, column, colourless, hits}
}

// Field draws one field. Without colour, brackets mark the words that differ.
func (p PrintedDiff) Field(entry drift.Entry, field drift.Field) []ui.Line {
	oldSpans, newSpans := field.Spans()
	before := sideOf(field.Old, oldSpans, ui.Removed, p.hits[entry.Old.SHA256], math.MaxInt)
	after := sideOf(field.New, newSpans, ui.Added, p.hits[entry.New.SHA256], math.MaxInt)
	layout, room := sides{divider: ui.Text(ui.Plain, " │ ")}, cmp.Or(p.width, math.MaxInt)
	paired := before.present && after.present
	if paired && p.column > 0 {
		layout.column, room = p.column+len("- "), p.column
	} else if !paired && field.Label != "" {
		before.label(field.Label)
		after.label(field.Label)
	}
	signs := map[string]ui.Line{"-": ui.Text(ui.Bad, "- "), "+": ui.Text(ui.Good, "+ ")}
	layout.draw = func(paragraph ui.Line, sign string) (rows []ui.Line) {
		if paired && p.colourless {
			paragraph = paragraph.Bracket(ui.Removed, "[-", "-]").Bracket(ui.Added, "{+", "+}")
		}
		for _, row := range paragraph.Wrap(room) {
			rows = append(rows, ui.Join(signs[sign], row))
		}
		return rows
	}
	return layout.pair(before, after)
}
