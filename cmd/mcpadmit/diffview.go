package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
	"mcpadmit/review/drift"
)

type layout string

const (
	layoutAuto       layout = "auto"
	layoutSideBySide layout = "side-by-side"
	layoutUnified    layout = "unified"
)

// wideEnough is the least width at which two columns are easier to read than one.
const wideEnough = 100

// diffSide is how the old or the new text is drawn. Without colour, open and close mark the words that differ.
type diffSide struct {
	sign, open, close string
	tone              tone
	hits              map[place][]records.Finding
}

type place struct {
	text records.Hash
	path string
}

func hitsOf(side review.Side) map[place][]records.Finding {
	hits := map[place][]records.Finding{}
	for _, finding := range side.Findings {
		if at := (place{finding.SHA256, finding.Path}); !finding.InKey && finding.Class != records.ClassHygiene {
			hits[at] = append(hits[at], finding)
		}
	}
	return hits
}

// diffView prints one comparison. Every line of server text starts with a sign of ours.
type diffView struct {
	*printer
	review.Comparison
	before, after diffSide
	// column is the room for each side's text, or 0 when they stand one above the other.
	column int
}

const gutter = len("    - ")

func newDiffView(p *printer, arrangement layout, comparison review.Comparison) diffView {
	view := diffView{
		printer: p, Comparison: comparison,
		before: diffSide{"-", "[-", "-]", toneBad, hitsOf(comparison.Old)}, after: diffSide{"+", "{+", "+}", toneGood, hitsOf(comparison.New)},
	}
	if arrangement == layoutSideBySide || arrangement == layoutAuto && p.terminal && p.width >= wideEnough {
		view.column = max((cmp.Or(p.width, widestText)-gutter-len(" | + "))/2, narrowestText)
	}
	return view
}

func (v diffView) print() {
	if len(v.Groups) == 0 {
		v.heading("Context %s: no pinned text differs", v.Context)
	} else {
		v.heading("Context %s: %s, %s to review", v.Context, records.Count(len(v.Diff), "changed definition"), records.Count(len(v.Groups), "change"))
	}
	v.hanging(toneBad, "  --- ", "      ", safe.Line(v.Old.Title))
	v.hanging(toneGood, "  +++ ", "      ", safe.Line(v.New.Title))
	if v.Reverted {
		v.toned(toneWarn, "The server has reverted since. This is the text that raised the trigger.")
	}
	for i, group := range v.Groups {
		v.blank()
		v.heading("[%d/%d] %s: %s", i+1, len(v.Groups), group.Subject, group.Title)
		v.printGroup(group)
	}
}

func (v diffView) printGroup(group drift.Group) {
	if len(group.Entries) > 1 {
		labels := make([]string, len(group.Entries))
		for i, entry := range group.Entries {
			labels[i] = entry.Label()
		}
		v.hanging(toneFaint, "  the same in: ", "    ", safe.Line(join(labels)))
	}
	entry, said := group.Entries[0], group.Title
	for _, field := range entry.Fields {
		var title []string
		if field.Old.Present && field.New.Present && field.Label != "" {
			title = append(title, field.Label)
		}
		if field.Meaning != said && !entry.Added() && !entry.Removed() {
			title, said = append(title, field.Meaning), field.Meaning
		}
		if len(title) > 0 {
			v.hanging(tonePlain, "  ", "   ", safe.Line(strings.Join(title, ": ")))
		}
		v.printField(entry, field)
	}
	for _, finding := range group.Findings {
		if finding.Ref() == entry.Ref || finding.Kind == "" {
			v.put("  " + v.paint(classTone(finding.Class), "new "+string(finding.Class)+" hit:") + "\n")
			printFinding(v.printer, "    ", records.RuledFinding{Finding: finding})
		}
	}
}

func (v diffView) printField(entry drift.Entry, field drift.Field) {
	oldSpans, newSpans := field.Spans()
	paired := field.Old.Present && field.New.Present
	room := 0
	if v.column > 0 && paired {
		room = v.column
	} else if v.width > 0 {
		room = max(v.width-gutter, narrowestText)
	}
	draw := func(side diffSide, text records.Hash, value drift.Side, spans []drift.Span) []string {
		if !value.Present {
			return nil
		}
		pieces := v.pieces(side, text, value, spans, paired)
		if !paired && field.Label != "" {
			pieces = slices.Insert(pieces, 0, piece{safe.Line(field.Label) + ": ", toneFaint})
		}
		return v.flow(v.paint(side.tone, side.sign)+" ", pieces, room)
	}
	left, right := draw(v.before, entry.Old.SHA256, field.Old, oldSpans), draw(v.after, entry.New.SHA256, field.New, newSpans)
	var out strings.Builder
	if v.column == 0 || !paired {
		for _, line := range slices.Concat(left, right) {
			out.WriteString("    " + line + "\n")
		}
	} else {
		for i := range max(len(left), len(right)) {
			was, is := lineAt(left, i), lineAt(right, i)
			out.WriteString("    " + was + strings.Repeat(" ", max(v.column+len("- ")-ansi.StringWidth(was), 0)) + " │ " + is + "\n")
		}
	}
	v.put(out.String())
}

func lineAt(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return ""
}

// piece is safe text in one tone.
type piece struct {
	text string
	tone tone
}

func (v diffView) pieces(side diffSide, text records.Hash, value drift.Side, spans []drift.Span, paired bool) (pieces []piece) {
	if value.Text == "" {
		return []piece{{"(empty)", toneFaint}}
	}
	for _, span := range spans {
		base, marked := tonePlain, span.Changed && paired
		if marked {
			base = side.tone + ";7"
		} else if span.Changed {
			base = side.tone
		}
		inner := highlight(value.Text, span, base, side.hits[place{text, value.Path}])
		if marked && !v.colour {
			inner = slices.Concat([]piece{{text: side.open}}, inner, []piece{{text: side.close}})
		}
		pieces = append(pieces, inner...)
	}
	return pieces
}

// highlight makes one span safe, with its hits underlined and its hidden characters as tokens.
func highlight(text string, span drift.Span, base tone, hits []records.Finding) (pieces []piece) {
	cuts := []int{span.Start, span.End}
	for _, hit := range hits {
		cuts = append(cuts, min(max(hit.Start, span.Start), span.End), min(max(hit.End, span.Start), span.End))
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i, start := range cuts[:len(cuts)-1] {
		t, stretch := base, text[start:cuts[i+1]]
		if slices.ContainsFunc(hits, func(hit records.Finding) bool { return hit.Start <= start && start < hit.End }) {
			t = cmp.Or(base, toneWarn) + ";1;4"
		}
		for segment := range safe.Segments(stretch) {
			if segment.Hidden {
				pieces = append(pieces, piece{segment.Shown, toneWarn + ";7"})
			} else {
				pieces = append(pieces, piece{segment.Shown, t})
			}
		}
	}
	return pieces
}

// flow breaks pieces into lines of at most room cells, or only at line feeds if room is 0. It drops no character.
func (v diffView) flow(lead string, pieces []piece, room int) (lines []string) {
	var line strings.Builder
	used := 0
	end := func() {
		lines, used = append(lines, lead+line.String()), 0
		line.Reset()
	}
	for _, p := range pieces {
		for i, paragraph := range strings.Split(p.text, "\n") {
			if i > 0 {
				end()
			}
			for _, word := range wordsWithin(paragraph, room) {
				size := ansi.StringWidth(word)
				if room > 0 && used > 0 && used+size > room {
					end()
				}
				line.WriteString(v.paint(p.tone, word))
				used += size
			}
		}
	}
	end()
	return lines
}

func wordsWithin(text string, room int) (words []string) {
	if room == 0 {
		return []string{text}
	}
	for word := range strings.SplitAfterSeq(text, " ") {
		words = append(words, strings.Split(ansi.Hardwrap(word, room, true), "\n")...)
	}
	return words
}
