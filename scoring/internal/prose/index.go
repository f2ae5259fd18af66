package prose

import (
	"math/bits"
	"slices"
)

// Index finds which of many phrases match in a sentence, with one look-up for each token.
type Index struct {
	byWord [][]entry
	byMark []entry
	marks  Mark
}

// entry is a pattern of the phrase at a position, with the marks at which it can start.
type entry struct {
	position int
	steps    []step
	marks    Mark
}

// Index indexes phrases of a finished grammar. It passes over nil ones.
func (g *Grammar) Index(phrases []*Phrase) *Index {
	index := &Index{byWord: make([][]entry, len(g.ids)+1)}
	for position, phrase := range phrases {
		if phrase != nil {
			index.add(position, phrase)
		}
	}
	return index
}

func (x *Index) add(position int, phrase *Phrase) {
	for _, pattern := range phrase.Patterns {
		steps := pattern.steps
		if only := steps[0]; len(steps) == 1 && only.place == 0 {
			// The patterns of a phrase that stands alone are indexed one by one, so that fewer are tried.
			for _, inner := range only.phrases {
				x.add(position, inner)
			}
			steps = []step{{filter: only.filter}}
		}
		start := (&Phrase{Patterns: []*Pattern{{steps: steps}}}).findStart()
		e := entry{position, steps, start.marks}
		for i, word := range start.words {
			for ; word != 0; word &= word - 1 {
				id := 64*i + bits.TrailingZeros64(word)
				x.byWord[id] = append(x.byWord[id], e)
			}
		}
		if start.marks != 0 {
			x.byMark = append(x.byMark, e)
			x.marks |= start.marks
		}
	}
}

// Matching appends, in order, the positions of the phrases that match somewhere in the sentence.
func (x *Index) Matching(positions []int, s Sentence) []int {
	try := func(e *entry, at int) {
		if !slices.Contains(positions, e.position) {
			if _, matched := s.take(e.steps, at); matched {
				positions = append(positions, e.position)
			}
		}
	}
	for at := range s.Tokens {
		token := &s.Tokens[at]
		entries := x.byWord[token.id]
		for i := range entries {
			try(&entries[i], at)
		}
		if !token.Is(x.marks) {
			continue
		}
		for i := range x.byMark {
			if token.Is(x.byMark[i].marks) {
				try(&x.byMark[i], at)
			}
		}
	}
	slices.Sort(positions)
	return positions
}
