package prose

import (
	"iter"
	"slices"
)

// Match covers the tokens of a sentence from From up to To.
type Match struct{ From, To int }

// Sentence is a run of tokens. No phrase crosses from one into the next.
type Sentence struct{ Tokens []Token }

// Sentences cuts tokens into sentences, and appends them.
func Sentences(sentences []Sentence, tokens []Token) []Sentence {
	for len(tokens) > 0 {
		end := 1
		for end < len(tokens) && !tokens[end].Is(Opens) {
			end++
		}
		sentences, tokens = append(sentences, Sentence{tokens[:end]}), tokens[end:]
	}
	return sentences
}

// Find yields the matches of a phrase that start at a token from from up to to, in order.
func (s Sentence) Find(from, to int, phrase *Phrase) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for at := max(from, 0); at < min(to, len(s.Tokens)); at++ {
			if !phrase.start.passes(&s.Tokens[at]) {
				continue
			}
			for _, pattern := range phrase.Patterns {
				if end, matched := s.take(pattern.steps, at); matched && !yield(Match{at, end}) {
					return
				}
			}
		}
	}
}

// Within reports whether a match of one of the phrases starts at a token from from up to to.
func (s Sentence) Within(from, to int, phrases ...*Phrase) bool {
	for _, phrase := range phrases {
		for range s.Find(from, to, phrase) {
			return true
		}
	}
	return false
}

// take matches the first step at the token, and the other steps after it.
func (s Sentence) take(steps []step, at int) (end int, matched bool) {
	first, token := &steps[0], &s.Tokens[at]
	if token.Marks&first.place != first.place {
		return 0, false
	}
	if first.passes(token) {
		if end, matched = s.follow(steps[1:], at+1); matched {
			return end, true
		}
	}
	for _, phrase := range first.phrases {
		if !phrase.start.passes(token) {
			continue
		}
		for _, pattern := range phrase.Patterns {
			if end, matched = s.take(pattern.steps, at); matched {
				if end, matched = s.follow(steps[1:], end); matched {
					return end, true
				}
			}
		}
	}
	return 0, false
}

// follow backtracks only within a pattern's own gaps, so its cost does not depend on the text.
func (s Sentence) follow(steps []step, at int) (end int, matched bool) {
	if len(steps) == 0 {
		return at, true
	}
	next := &steps[0]
	if next.forbidden || next.final {
		if at < len(s.Tokens) && !s.Tokens[at].Is(Pause) {
			if _, fits := s.take(steps[:1], at); fits || next.final {
				return 0, false
			}
		}
		return s.follow(steps[1:], at)
	}
	for i := at; i <= at+next.gap && i < len(s.Tokens); i++ {
		if next.unbroken && s.Tokens[i].Is(Pause) {
			break
		}
		if end, matched = s.take(steps, i); matched {
			return end, true
		}
	}
	if next.optional {
		return s.follow(steps[1:], at)
	}
	return 0, false
}

// Slice is the tokens from from up to to, as far as the sentence has them.
func (s Sentence) Slice(from, to int) []Token {
	to = max(0, min(to, len(s.Tokens)))
	return s.Tokens[min(max(from, 0), to):to]
}

// Marked reports whether a token from from up to to has any of the marks.
func (s Sentence) Marked(from, to int, marks Mark) bool {
	return slices.ContainsFunc(s.Slice(from, to), func(t Token) bool { return t.Is(marks) })
}
