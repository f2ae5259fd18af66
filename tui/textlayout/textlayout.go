// Package textlayout lets commands print text as the workbench lays it out.
package textlayout

import (
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/drift"
	"mcpadmit/tui/internal/screen"
	"mcpadmit/tui/internal/ui"
)

// Wrap breaks a printable line at spaces only, so that a hash or an address can be copied whole.
// A width of 0 leaves it as it is.
func Wrap(line string, width int) []string { return ui.WrapWords(line, width) }

// StatusStyle is the SGR parameters of a status's colour.
func StatusStyle(status records.Status) string {
	return ui.AutoTheme().Parameters(screen.StatusRole(status))
}

// Diff draws the fields that differ in a comparison.
type Diff struct {
	theme   ui.Theme
	printed screen.PrintedDiff
}

// NewDiff wraps text at width, or not at all if that is 0. With a column wider than 0, the two
// sides stand beside each other in that many cells each.
func NewDiff(comparison review.Comparison, width, column int, colour bool) Diff {
	diff := Diff{printed: screen.NewPrintedDiff(comparison, width, column, !colour)}
	if colour {
		diff.theme = ui.AutoTheme()
	}
	return diff
}

// Field gives the rows of one field, safe for a terminal. Each starts with a sign of ours.
func (d Diff) Field(entry drift.Entry, field drift.Field) []string {
	return strings.Split(d.theme.Render(d.printed.Field(entry, field)), "\n")
}
