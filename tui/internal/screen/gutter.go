package screen

import (
	"mcpadmit/tui/internal/ui"
)

// gutter sets server text off from the workbench's own, so that it cannot pass for it.
type gutter struct {
	width      int
	colourless bool
	// change is "+" or "-" for one side of a diff.
	change string
}

const gutterWidth = 4

// rows wraps a paragraph behind the gutter. Without colour, a row of carets follows each row
// that has a highlight.
func (g gutter) rows(paragraph ui.Line, indent int) (rows []ui.Line) {
	bar := ui.Text(ui.Faint, "│ ")
	for _, row := range paragraph.Wrap(g.width - gutterWidth - indent) {
		rows = append(rows, ui.Join(g.marks(row), bar, ui.Gap(indent), row))
		if !g.colourless {
			continue
		}
		if under := row.Underline(ui.Carets); under != nil {
			rows = append(rows, ui.Join(ui.Gap(gutterWidth+indent), under))
		}
	}
	return rows
}

// marks are the two cells to the left of the gutter.
func (g gutter) marks(row ui.Line) ui.Line {
	var marks []ui.Line
	switch {
	case row.Has(ui.Added):
		marks = append(marks, ui.Text(ui.Good, "+"))
	case row.Has(ui.Removed):
		marks = append(marks, ui.Text(ui.Bad, "-"))
	case g.change != "":
		marks = append(marks, ui.Text(ui.Faint, g.change))
	}
	switch {
	case row.Has(ui.HitSelected) || row.Has(ui.HitGrave) || row.Has(ui.HitMild):
		marks = append(marks, ui.Text(ui.Bad, "!"))
	case row.Has(ui.HitSettled):
		marks = append(marks, ui.Text(ui.Faint, "!"))
	case row.Has(ui.ReadFirst):
		marks = append(marks, ui.Text(ui.Accent, readFirstMark))
	}
	if row.HasHidden() {
		marks = append(marks, ui.Text(ui.Token, "*"))
	}
	return ui.Join(marks[max(0, len(marks)-2):]...).Fit(2)
}
