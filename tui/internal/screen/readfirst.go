package screen

import (
	"cmp"
	"slices"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/drift"
	"mcpadmit/scoring/readfirst"
	"mcpadmit/tui/internal/ui"
)

// readFirst is the few sentences that are shown before the rest, best first.
type readFirst []readfirst.Sentence

const readFirstMark = "»"

// place is a definition's among them, or their number if it has none.
func (f readFirst) place(definition records.Definition) int {
	at := slices.IndexFunc(f, func(s readfirst.Sentence) bool {
		return s.SHA256 == definition.SHA256 && s.Ref == definition.Ref
	})
	if at < 0 {
		return len(f)
	}
	return at
}

func (f readFirst) has(definition records.Definition) bool { return f.place(definition) < len(f) }

// under puts the definition's sentence beneath the highlights of its hits.
func (f readFirst) under(hits []highlight, definition records.Definition) []highlight {
	if !f.has(definition) {
		return hits
	}
	s := f[f.place(definition)]
	return append([]highlight{{records.Finding{Path: s.Path, Start: s.Start, End: s.End}, ui.ReadFirst}}, hits...)
}

// lead says what the mark means. With quote it also gives the sentence, for where that is not in sight.
func (f readFirst) lead(definition records.Definition, g gutter, quote bool) []ui.Line {
	if !f.has(definition) {
		return nil
	}
	const meaning = readFirstMark + " marks a sentence to read first. It is no finding."
	rows := ui.Paragraphs(ui.Faint, meaning, g.width)
	if quote {
		for _, paragraph := range ui.Marked(f[f.place(definition)].Text, ui.ReadFirst, nil) {
			rows = append(rows, g.rows(paragraph, 2)...)
		}
		rows = append(rows, nil)
	}
	return rows
}

// isBuried reports a sentence that the first rows of its definition may not show.
func (f readFirst) isBuried(definition records.Definition) bool {
	const inSight = 400
	at := f.place(definition)
	return at < len(f) && (f[at].Start > inSight || f[at].Path != "/description" && f[at].Path != "")
}

// rankChanges marks the changes that bring the few new sentences to read first, and puts them
// before others of the same risk.
func rankChanges(changes []change, comparison review.Comparison) {
	sentences := readfirst.Since(comparison.Old.Listing, comparison.New.Listing.Pinned())
	places := map[drift.GroupID]int{}
	for place, sentence := range readfirst.Few(sentences, len(changes)) {
		if at := slices.IndexFunc(changes, func(c change) bool { return brings(c.Entries[0], sentence) }); at >= 0 {
			changes[at].first = readFirst{sentence}
			places[changes[at].ID] = place - len(sentences)
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(b.Risk, a.Risk), len(b.Findings)-len(a.Findings), places[a.ID]-places[b.ID])
	})
}

func brings(entry drift.Entry, sentence readfirst.Sentence) bool {
	holds := func(field drift.Field) bool { return field.New.Present && field.New.Path == sentence.Path }
	return entry.New.SHA256 == sentence.SHA256 && (entry.Added() || slices.ContainsFunc(entry.Fields, holds))
}
