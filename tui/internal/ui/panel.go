package ui

import (
	"slices"

	"github.com/charmbracelet/lipgloss"
)

// Size is an area in cells.
type Size struct{ Width, Height int }

// Wide reports whether there is room for two panes.
func (s Size) Wide() bool { return s.Width >= 100 }

// Inside is what a panel of this size has for its rows.
func (s Size) Inside() Size { return Size{max(s.Width-4, 2), max(s.Height-2, 1)} }

// Panel is a box around some rows.
type Panel struct {
	// Title and Note sit in the top border, and Foot in the bottom one.
	Title, Note, Foot Line
	Focused           bool
	Rows              []Line
	// Top and Total place the scroll bar: the rows shown start at Top among Total.
	Top, Total int
}

// Draw gives exactly the size.
func (p Panel) Draw(size Size) []Line {
	border, role := lipgloss.RoundedBorder(), Faint
	if p.Focused {
		role = Accent
	}
	edge := func(left, right string, first, last Line) Line {
		inset := func(label Line, room int) Line {
			if len(label) == 0 || room < 4 {
				return nil
			}
			return Join(Gap(1), label.Clip(room-2), Gap(1))
		}
		room := size.Width - 4
		last = inset(last, max(room*2/3, room-first.Width()-3))
		first = inset(first, room-last.Width())
		return Join(Text(role, left+border.Top), first, Repeat(role, border.Top, room-first.Width()-last.Width()), last, Text(role, border.Top+right))
	}
	inside := size.Inside()
	thumbFrom, thumbTo := 0, 0
	if p.Total > inside.Height {
		length := max(1, inside.Height*inside.Height/p.Total)
		thumbFrom = (inside.Height - length) * p.Top / (p.Total - inside.Height)
		thumbTo = thumbFrom + length
	}
	left, right, thumb := Text(role, border.Left+" "), Text(role, " "+border.Right), Text(Accent, " ┃")
	drawn := []Line{edge(border.TopLeft, border.TopRight, p.Title, p.Note)}
	for i := range inside.Height {
		var row Line
		if i < len(p.Rows) {
			row = p.Rows[i]
		}
		side := right
		if i >= thumbFrom && i < thumbTo {
			side = thumb
		}
		drawn = append(drawn, Join(left, row.Fit(inside.Width), side))
	}
	return append(drawn, edge(border.BottomLeft, border.BottomRight, nil, p.Foot))
}

// Beside puts two blocks of the same height next to each other.
func Beside(left, right []Line) []Line {
	rows := make([]Line, len(left))
	for i := range rows {
		rows[i] = Join(left[i], right[i])
	}
	return rows
}

// Columns puts two blocks of any heights next to each other. The divider follows the left one's width.
func Columns(left, right []Line, width int, divider Line) []Line {
	rows := make([]Line, max(len(left), len(right)))
	copy(rows, left)
	for i := range rows {
		rows[i] = Join(rows[i].Fit(width), divider)
	}
	for i, row := range right {
		rows[i] = Join(rows[i], row)
	}
	return rows
}

// Overlay centres a block on a dimmed background.
func Overlay(background, block []Line) []Line {
	if len(block) == 0 {
		return background
	}
	rows := slices.Clone(background)
	top := max(0, (len(background)-len(block))/2)
	for i, row := range rows {
		if rows[i] = row.As(Faint); i < top || i >= top+len(block) {
			continue
		}
		front := block[i-top]
		left := (row.Width() - front.Width()) / 2
		before, _ := rows[i].split(left)
		_, after := rows[i].split(left + front.Width())
		room := row.Width() - left - front.Width()
		if after.Width() > room {
			_, after = after.split(2) // Half of a wide character cannot be drawn.
		}
		rows[i] = Join(before.Fit(left), front, after.Right(room))
	}
	return rows
}

// Cursored draws a row of a list, with a mark that shows without colour too.
func Cursored(row Line, current, focused bool, width int) Line {
	switch {
	case current && focused:
		return Join(Text(Plain, "> "), row).Fit(width).As(Selected)
	case current:
		return Join(Text(Heading, "> "), row)
	}
	return Join(Gap(2), row)
}

// Part is a share of a bar.
type Part struct {
	Role   Role
	Cell   string
	Amount int
}

// Bar divides the width among the parts, and fills what they leave of the total.
func Bar(width, total int, parts ...Part) (bar Line) {
	sum := 0
	for _, part := range parts {
		if sum += part.Amount; total > 0 {
			bar = Join(bar, Repeat(part.Role, part.Cell, (min(sum, total)*width+total/2)/total-bar.Width()))
		}
	}
	return Join(bar, Repeat(Faint, "·", width-bar.Width()))
}
