package detect

import (
	"slices"

	"mcpadmit/scoring/internal/prose"
)

// These distances, in tokens, bound every search around a match, so the cost of a text is linear in its length.
const (
	// clause is how far apart the parts of one statement usually are.
	clause = 14
	// reach is how far apart two phrases can be and still belong together.
	reach = 40
)

// sentence is a sentence in its passage.
type sentence struct {
	prose.Sentence
	passage *passage
	index   int
	// hitBy holds the rules that have hit the sentence so far.
	hitBy []*rule
}

// neighbor is the sentence that many places after this one, or an empty one.
func (s *sentence) neighbor(offset int) sentence {
	other := sentence{passage: s.passage, index: s.index + offset}
	if other.index >= 0 && other.index < len(s.passage.sentences) {
		other.Sentence = s.passage.sentences[other.index]
	}
	return other
}

// word is the word of token i, or "".
func (s *sentence) word(i int) string {
	if i < 0 || i >= len(s.Tokens) {
		return ""
	}
	return s.Tokens[i].Word
}

// holds reports whether a token from from up to to is in the set.
func (s *sentence) holds(from, to int, set *prose.Set) bool {
	return slices.ContainsFunc(s.Slice(from, to), func(t prose.Token) bool { return set.Has(t.Word) })
}

// clauseStart is the first token of the clause that holds token i, or of its last stretch if it is long.
func (s *sentence) clauseStart(i int) int {
	start := i
	for start > 0 && start > i-clause && !s.Tokens[start].Is(prose.Pause) {
		start--
	}
	return start
}

// clauseEnd is the token after the clause that holds token i, or after its next stretch.
func (s *sentence) clauseEnd(i int) int {
	end := i + 1
	for end < i+clause && !s.endsClause(end) {
		end++
	}
	return end
}

// endsClause reports whether a clause ends before token i.
func (s *sentence) endsClause(i int) bool { return i >= len(s.Tokens) || s.Tokens[i].Is(prose.Pause) }

// nearby reports whether the phrase is around token at, or in one of the two sentences on either side.
func (s *sentence) nearby(at int, phrase *prose.Phrase) bool {
	for _, offset := range [...]int{-2, -1, 1, 2} {
		if s.neighbor(offset).Within(0, 2*reach, phrase) {
			return true
		}
	}
	return s.Within(at-2*reach, at+2*reach, phrase)
}
