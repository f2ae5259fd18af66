package screen

import (
	"slices"
	"strings"

	"mcpadmit/records/safe"
	"mcpadmit/tui/internal/ui"
)

// mark highlights bytes of a text. Where marks overlap, the later one shows.
type mark struct {
	start, end int
	role       ui.Role
}

// paint gives each byte the role of the last mark on it.
func paint(length int, plain ui.Role, marks []mark) []ui.Role {
	roles := slices.Repeat([]ui.Role{plain}, length)
	for _, m := range marks {
		for at := max(m.start, 0); at < min(m.end, length); at++ {
			roles[at] = m.role
		}
	}
	return roles
}

// marked turns text into one line for each of its paragraphs, with the marks and with a token
// for each hidden character.
func marked(text string, plain ui.Role, marks []mark) []ui.Line {
	roles := paint(len(text), plain, marks)
	// The gutter shows a change even where a hit covers it.
	changes := paint(len(text), plain, slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return m.role != ui.Added && m.role != ui.Removed }))
	out := paragraphs{nil}
	for segment := range safe.Segments(text) {
		if segment.Hidden {
			role := plain
			for _, marked := range roles[segment.Start:segment.End] {
				if marked != plain {
					role = marked
				}
			}
			out.add(ui.Hidden(role, segment).Over(changes[segment.Start]))
			continue
		}
		for at := segment.Start; at < segment.End; {
			role, end := roles[at], at+1
			for end < segment.End && roles[end] == role && changes[end] == changes[at] {
				end++
			}
			out.write(text[at:end], role, changes[at])
			at = end
		}
	}
	return out
}

// paragraphs is text being put together. The last one is still open.
type paragraphs []ui.Line

func (p paragraphs) add(line ui.Line) {
	last := &p[len(p)-1]
	if cap(*last)-len(*last) < len(line) {
		*last = slices.Grow(*last, max(len(line), len(*last))) // append grows a long line by only a quarter.
	}
	*last = append(*last, line...)
}

// write adds printable text, and shows a line break that is itself a change.
func (p *paragraphs) write(text string, role, beneath ui.Role) {
	for piece := range strings.Lines(text) {
		piece, broken := strings.CutSuffix(piece, "\n")
		if p.add(ui.Text(role, piece).Over(beneath)); !broken {
			return
		}
		if role == ui.Added || role == ui.Removed {
			p.add(ui.Text(role, "↵"))
		}
		*p = append(*p, nil)
	}
}

// gutter sets server text off from the workbench's own, so that it cannot pass for it.
type gutter struct {
	width      int
	colourless bool
	// change is "+" or "-" for one side of a diff.
	change string
}

const gutterWidth = 4

var carets = map[ui.Role]string{ui.HitSelected: "^", ui.HitGrave: "^", ui.HitMild: "^", ui.HitSettled: "~", ui.Added: "+", ui.Removed: "-"}

// rows wraps a paragraph behind the gutter. Without colour, a row of carets follows each row
// that has a highlight.
func (g gutter) rows(paragraph ui.Line, indent int) (rows []ui.Line) {
	bar := ui.Text(ui.Faint, "│ ")
	for _, row := range paragraph.Wrap(g.width - gutterWidth - indent) {
		rows = append(rows, ui.Join(g.marks(row), bar, ui.Gap(indent), row))
		if !g.colourless {
			continue
		}
		if under := row.Underline(carets); under != nil {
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
	if row.Has(ui.HitSelected) || row.Has(ui.HitGrave) || row.Has(ui.HitMild) {
		marks = append(marks, ui.Text(ui.Bad, "!"))
	} else if row.Has(ui.HitSettled) {
		marks = append(marks, ui.Text(ui.Faint, "!"))
	} else if row.Has(ui.ReadFirst) {
		marks = append(marks, ui.Text(ui.Accent, readFirstMark))
	}
	if row.HasHidden() {
		marks = append(marks, ui.Text(ui.Token, "*"))
	}
	return ui.Join(marks[max(0, len(marks)-2):]...).Fit(2)
}
