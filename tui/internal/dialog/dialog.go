// Package dialog has the boxes that open over a screen: a notice, a pick list and a form.
package dialog

import (
	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

// Body draws a dialog's text for a width.
type Body func(width int) []ui.Line

// Prose is a Body of plain paragraphs.
func Prose(text string) Body {
	return func(width int) []ui.Line { return ui.Paragraphs(ui.Plain, text, width) }
}

// FactRows draws facts as a table of labels and wrapped text.
func FactRows(facts []review.Fact, width int) (rows []ui.Line) {
	const widestLabel = 16
	column := 0
	for _, fact := range facts {
		column = max(column, min(ui.Text(ui.Plain, fact.Label).Width(), widestLabel)+2)
	}
	for _, fact := range facts {
		mark, label := ui.Gap(2), ui.Text(ui.Faint, fact.Label)
		if fact.Alarm {
			mark, label = ui.Text(ui.Warn, "! "), label.As(ui.Warn)
		}
		rows = append(rows, ui.Labelled(ui.Join(mark, label), column+2, ui.Text(ui.Plain, fact.Text), width)...)
	}
	return rows
}

// room is the most that a dialog takes of the screen.
func room(screen ui.Size) ui.Size {
	const widest = 96
	return ui.Size{Width: min(screen.Width-4, widest), Height: screen.Height - 2}
}

func hints(pairs ...string) (line ui.Line) {
	for i := 0; i+1 < len(pairs); i += 2 {
		line = ui.Separated(ui.Gap(2), line, ui.Hint(pairs[i], pairs[i+1]))
	}
	return line
}
