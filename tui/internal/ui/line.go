// Package ui holds what every screen is built from: styled lines, panels, menus, keys, and the
// Host through which a screen reaches everything else.
package ui

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"mcpadmit/records/safe"
)

// span's text is printable and has no line break. Its fields are unexported so that Text, which
// takes the safe route, is the only way for any string to reach the screen.
type span struct {
	text  string
	width int
	role  Role
	// beneath is the role of a highlight that this one covers.
	beneath Role
	// hidden is set on the token of a real hidden character.
	hidden bool
}

// Line is one row of styled text.
type Line []span

// Text makes a line of any string. Hidden characters, line breaks included, become tokens.
func Text(role Role, text string) Line {
	if isPlainASCII(text) {
		return Line(nil).with(role, text)
	}
	var line Line
	for segment := range safe.Segments(text) {
		if segment.Hidden {
			line = append(line, Hidden(role, segment)...)
		} else {
			line = line.with(role, strings.ReplaceAll(segment.Shown, "\n", "<U+000A>"))
		}
	}
	return line
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Hidden is the token of a hidden segment. It takes the role only of the selected hit or a change.
func Hidden(role Role, segment safe.Segment) Line {
	if role != HitSelected && role != Added && role != Removed {
		role = Token
	}
	shown := segment.Shown
	if !isPlainASCII(shown) {
		shown = safe.Line(shown)
	}
	return Line{{text: shown, role: role, width: widthOf(shown), hidden: true}}
}

// HasHidden reports whether the line shows a real hidden character, and not only text like its token.
func (l Line) HasHidden() bool { return slices.ContainsFunc(l, func(s span) bool { return s.hidden }) }

// Textf is Text with a format.
func Textf(role Role, format string, args ...any) Line {
	return Text(role, fmt.Sprintf(format, args...))
}

// Gap is blank space.
func Gap(width int) Line { return Repeat(Plain, " ", width) }

// Repeat is a rule or a bar, made of a character that is one cell wide.
func Repeat(role Role, cell string, width int) Line {
	if width <= 0 {
		return nil
	}
	return Line{{text: strings.Repeat(safe.Line(cell), width), role: role, width: width}}
}

// Join puts lines end to end.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// Separated joins the parts that are not empty.
func Separated(separator Line, parts ...Line) Line {
	var line Line
	for _, part := range parts {
		if len(line) > 0 && len(part) > 0 {
			line = append(line, separator...)
		}
		line = append(line, part...)
	}
	return line
}

// Dotted joins the parts that are not empty, with a dot between them.
func Dotted(parts ...Line) Line { return Separated(Text(Faint, " · "), parts...) }

func (l Line) with(role Role, printable string) Line {
	if printable == "" {
		return l
	}
	return append(l, span{text: printable, role: role, width: widthOf(printable)})
}

func (s span) part(text string, width int) span {
	s.text, s.width = text, width
	return s
}

func widthOf(text string) int {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return ansi.StringWidth(text)
		}
	}
	return len(text)
}

// Width is the number of cells that the line takes.
func (l Line) Width() (width int) {
	for _, s := range l {
		width += s.width
	}
	return width
}

// String is the line without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}

// Has reports whether any part of the line has the role.
func (l Line) Has(role Role) bool {
	return slices.ContainsFunc(l, func(s span) bool { return s.role == role || s.beneath == role })
}

// over notes that the line covers a highlight of another role, which Has still finds.
func (l Line) over(role Role) Line {
	for i := range l {
		l[i].beneath = role
	}
	return l
}

// Bracket puts marks around each stretch that has the role.
func (l Line) Bracket(role Role, before, after string) (bracketed Line) {
	for i, s := range l {
		if l[i:i+1].Has(role) && !l[max(i-1, 0):i].Has(role) {
			bracketed = bracketed.with(Plain, before)
		}
		bracketed = append(bracketed, s)
		if l[i:i+1].Has(role) && !l[i+1:min(i+2, len(l))].Has(role) {
			bracketed = bracketed.with(Plain, after)
		}
	}
	return bracketed
}

// As gives the whole line one role. Tokens keep theirs.
func (l Line) As(role Role) Line {
	styled := Join(l)
	for i := range styled {
		if !styled[i].hidden {
			styled[i].role = role
		}
	}
	return styled
}

// prefix finds the longest start of text that fits in the cells, never splitting a character.
func prefix(text string, cells int) (bytes, width int) {
	for bytes < len(text) {
		size, taken := 1, 1
		if text[bytes] >= utf8.RuneSelf {
			cluster, clusterWidth := ansi.FirstGraphemeCluster(text[bytes:], ansi.GraphemeWidth)
			size, taken = len(cluster), clusterWidth
		}
		if width+taken > cells {
			break
		}
		bytes, width = bytes+size, width+taken
	}
	return bytes, width
}

// split cuts the line after the cells. The head is a cell short where a wide character straddles the cut.
func (l Line) split(cells int) (head, tail Line) {
	for i, s := range l {
		if s.width > cells {
			bytes, _ := prefix(s.text, cells)
			before, after := s.text[:bytes], s.text[bytes:]
			return Join(l[:i], Line{s.part(before, widthOf(before))}), Join(Line{s.part(after, widthOf(after))}, l[i+1:])
		}
		cells -= s.width
	}
	return l, nil
}

// Clip shortens a label. It is never for text under review, which is wrapped.
func (l Line) Clip(width int) Line {
	if l.Width() <= width {
		return l
	}
	head, _ := l.split(width - 1)
	return Join(head, Repeat(Faint, "…", min(1, width)))
}

// ClipStart is Clip for a label whose end says most, such as a path.
func (l Line) ClipStart(width int) Line {
	if l.Width() <= width {
		return l
	}
	_, tail := l.split(l.Width() - max(width-1, 0))
	return Join(Text(Faint, "…"), tail).Clip(max(width, 0))
}

// Fit clips or pads the line to the width.
func (l Line) Fit(width int) Line {
	clipped := l.Clip(width)
	return Join(clipped, Gap(width-clipped.Width()))
}

// Right pads the line on the left.
func (l Line) Right(width int) Line { return Join(Gap(width-l.Width()), l) }

// Spread puts one line at each end of the width. The left one gives way.
func Spread(left, right Line, width int) Line {
	if len(right) == 0 {
		return left.Fit(width)
	}
	return Join(left.Fit(max(0, width-right.Width()-1)), Gap(1), right).Fit(width)
}

// Underline marks with a character the cells of a line that have one of the roles. It is empty
// if none has.
func (l Line) Underline(marks map[Role]string) (under Line) {
	skipped := 0
	for _, s := range l {
		if mark, marked := marks[s.role]; marked {
			under, skipped = Join(under, Gap(skipped), Repeat(Plain, mark, s.width)), 0
		} else {
			skipped += s.width
		}
	}
	return under
}
