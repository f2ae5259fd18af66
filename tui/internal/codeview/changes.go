package codeview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/drift"
	"mcpadmit/scoring/code"
	"mcpadmit/tui/internal/ui"
)

// hunk is a change, ready to be arranged in one column or two.
type hunk struct {
	part                          records.CodePart
	title                         Line
	before, removed, added, after []Line
}

func (t *Tree) changes(place Place) *Page {
	page, hunks := &Page{Place: place}, place.Package.Hunks[place.File]
	page.About = records.Count(len(hunks), "change")
	for _, h := range hunks {
		page.hunks = append(page.hunks, prepare(place, h, t.review.HunkPart(h)))
		highest := max(h.OldStart+len(h.Removed), h.NewStart+len(h.Added)+len(h.After))
		page.Digits = max(page.Digits, len(strconv.Itoa(highest)))
	}
	if hunks[0].Reprinted {
		page.About += ", re-printed"
	}
	return page
}

func prepare(place Place, h code.Hunk, part records.CodePart) hunk {
	whole := Place{Source, place.Package, place.File}
	oldEmphasis, newEmphasis := emphasis(h)
	side := func(texts []string, sign sign, start int, marks []ui.Mark) (entries []Line) {
		lines, language := make([]code.Line, len(texts)), code.Language(h.File)
		for i, text := range texts {
			lines[i] = code.Line{Text: text, Raw: h.Line}
			if !h.Reprinted && sign != removed {
				lines[i].Raw = start + i
			}
		}
		if sign == unchanged {
			language = ""
		}
		all, starts := pieces(language, lines, marks)
		for i := range lines {
			line := all[starts[i]:starts[i+1]]
			link := &Link{Place: whole, Raw: lines[i].Raw, Shown: start + i}
			if sign == removed {
				link.Shown = max(1, h.NewStart)
			}
			for j := range line {
				line[j].sign, line[j].Link = sign, link
			}
			line[0].number = start + i
			if sign == added {
				attach(line, h.Items, i)
			}
			if sign == unchanged || len(oldEmphasis)+len(newEmphasis) > 0 {
				line = fold(line)
			}
			entries = append(entries, line...)
		}
		return entries
	}
	return hunk{
		part: part, title: hunkTitle(h, part),
		before:  side(h.Before, unchanged, h.NewStart-len(h.Before), nil),
		removed: side(h.Removed, removed, h.OldStart, oldEmphasis),
		added:   side(h.Added, added, h.NewStart, newEmphasis),
		after:   side(h.After, unchanged, h.NewStart+len(h.Added), nil),
	}
}

// hunkTitle names the new items, as they can lie pages further down.
func hunkTitle(h code.Hunk, part records.CodePart) Line {
	const most = 4
	place := fmt.Sprintf("line %d", h.Line)
	if h.Reprinted {
		place = "in raw " + place
	}
	if h.OldFile != "" {
		place += ", was " + h.OldFile
	}
	var fresh []ui.Line
	for _, item := range h.Items {
		if item.New && len(fresh) < most {
			fresh = append(fresh, itemWords(code.Item{Kind: item.Kind, Value: item.Value, New: true}))
		}
	}
	notes := slices.DeleteFunc(slices.Clone(h.Notes),
		func(note string) bool { return fresh != nil && strings.HasPrefix(note, "new ") })
	items := ui.Separated(ui.Text(ui.Faint, ", "), fresh...)
	return Line{stop: true, part: &part,
		words: ui.Separated(ui.Gap(2), ui.Text(ui.Heading, place), items, ui.Text(ui.Warn, joined(notes)))}
}

func joined(words []string) string { return strings.Join(words, ", ") }

// emphasis marks the words that differ, unless most of them do.
func emphasis(h code.Hunk) (before, after []ui.Mark) {
	oldText, newText := strings.Join(h.Removed, "\n"), strings.Join(h.Added, "\n")
	oldSpans, newSpans := drift.Words(oldText, newText)
	before, after = ui.Changed(oldSpans, ui.Removed), ui.Changed(newSpans, ui.Added)
	all := len(oldText) + len(newText)
	kept := all
	for _, mark := range slices.Concat(before, after) {
		kept -= mark.End - mark.Start
	}
	if kept*5 < all*2 {
		return nil, nil
	}
	return before, after
}

// attach gives each item of an added line to the piece that has its value, or else to the first.
func attach(line []Line, items []code.HunkItem, index int) {
	for _, item := range items {
		if item.At == index {
			at := max(0, slices.IndexFunc(line, func(piece Line) bool { return strings.Contains(piece.text, item.Value) }))
			line[at].addItem(code.Item{Kind: item.Kind, Value: item.Value, New: item.New})
		}
	}
}

// fold leaves out the later pieces of a long line in which nothing changed.
func fold(line []Line) []Line {
	kept, skipped := []Line{line[0]}, 0
	for i, piece := range line[1:] {
		changed := len(piece.items) > 0 ||
			slices.ContainsFunc(piece.marks, func(mark ui.Mark) bool { return mark.Role == ui.Added || mark.Role == ui.Removed })
		if !changed {
			skipped += len(piece.text)
		}
		if skipped > 0 && (changed || i == len(line)-2) {
			kept = append(kept, Line{lead: ui.Gap(8), words: ui.Textf(ui.Faint, "… %d bytes unchanged …", skipped)})
			skipped = 0
		}
		if changed {
			kept = append(kept, piece)
		}
	}
	return kept
}

// narrowestColumn is the least room for code in which two sides are easier to read than one.
const narrowestColumn = 36

// Arrange lays a page of changes out for a width, and reports whether that changed its lines.
// A hunk's sides stand next to each other where no line of it would take more than two rows.
func (p *Page) Arrange(style Style) bool {
	if p.hunks == nil {
		return false
	}
	was, column := len(p.Lines), style.Width/2-1-style.gutterWidth()
	tooLong := func(line Line) bool { return len(line.text) > column*3/2 || !line.isCode }
	p.Lines, p.Stretches = nil, nil
	for i, h := range p.hunks {
		if i > 0 {
			p.say(nil, nil)
		}
		from, changed := len(p.Lines), slices.Concat(h.removed, h.added)
		if column >= narrowestColumn && len(h.removed) > 0 && len(h.added) > 0 && !slices.ContainsFunc(changed, tooLong) {
			changed = sideBySide(h.removed, h.added)
		}
		p.Lines = append(append(append(p.Lines, h.title), h.before...), changed...)
		p.Stretches = append(p.Stretches, Stretch{h.part, from, len(p.Lines)})
		p.Lines = append(p.Lines, h.after...)
	}
	return len(p.Lines) != was
}

func sideBySide(left, right []Line) []Line {
	lines := make([]Line, max(len(left), len(right)))
	copy(lines, left)
	for i := range lines {
		lines[i].beside = &Line{}
	}
	for i := range right {
		lines[i].beside = &right[i]
	}
	return lines
}
