package ui

import (
	"slices"
	"strings"

	"mcpadmit/records/safe"
	"mcpadmit/review/drift"
)

// Mark highlights bytes of a text. Where marks overlap, the later one shows.
type Mark struct {
	Start, End int
	Role       Role
}

// Within cuts marks to some bytes, and counts them from the first.
func Within(marks []Mark, from, to int) (inside []Mark) {
	for _, m := range marks {
		if m.Start < to && m.End > from {
			inside = append(inside, Mark{max(m.Start, from) - from, min(m.End, to) - from, m.Role})
		}
	}
	return inside
}

// Changed marks the spans of a word diff that differ.
func Changed(spans []drift.Span, role Role) (marks []Mark) {
	for _, span := range spans {
		if span.Changed {
			marks = append(marks, Mark{span.Start, span.End, role})
		}
	}
	return marks
}

// Matches marks the first few places where a text has the query. An empty query has none.
func Matches(text, query string, most int) (marks []Mark) {
	for end := 0; query != "" && len(marks) < most; {
		at := strings.Index(text[end:], query)
		if at < 0 {
			break
		}
		end += at + len(query)
		marks = append(marks, Mark{end - len(query), end, Match})
	}
	return marks
}

// paint gives each byte the role of the last mark on it.
func paint(length int, plain Role, marks []Mark) []Role {
	roles := slices.Repeat([]Role{plain}, length)
	for _, m := range marks {
		for at := max(m.Start, 0); at < min(m.End, length); at++ {
			roles[at] = m.Role
		}
	}
	return roles
}

// Marked turns text into one line for each of its paragraphs, with the marks and with a token
// for each hidden character.
func Marked(text string, plain Role, marks []Mark) []Line {
	roles := paint(len(text), plain, marks)
	// The gutter shows a change even where a hit covers it.
	changes := paint(len(text), plain, slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool { return m.Role != Added && m.Role != Removed }))
	out := paragraphs{nil}
	for segment := range safe.Segments(text) {
		if segment.Hidden {
			role := plain
			for _, marked := range roles[segment.Start:segment.End] {
				if marked != plain {
					role = marked
				}
			}
			out.add(Hidden(role, segment).over(changes[segment.Start]))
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
type paragraphs []Line

func (p paragraphs) add(line Line) {
	last := &p[len(p)-1]
	if cap(*last)-len(*last) < len(line) {
		*last = slices.Grow(*last, max(len(line), len(*last))) // append grows a long line by only a quarter.
	}
	*last = append(*last, line...)
}

// write adds printable text, and shows a line break that is itself a change.
func (p *paragraphs) write(text string, role, beneath Role) {
	for piece := range strings.Lines(text) {
		piece, broken := strings.CutSuffix(piece, "\n")
		if p.add(Text(role, piece).over(beneath)); !broken {
			return
		}
		if role == Added || role == Removed {
			p.add(Text(role, "↵"))
		}
		*p = append(*p, nil)
	}
}

// Carets stand under highlights where there is no colour.
var Carets = map[Role]string{HitSelected: "^", HitGrave: "^", HitMild: "^", HitSettled: "~", Added: "+", Removed: "-"}
