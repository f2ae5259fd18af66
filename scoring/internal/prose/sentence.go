package prose

import (
	"iter"
	"slices"
)

// Match is a phrase that was found. It covers the tokens from From up to To.
type Match struct {
	Cue      Cue
	From, To int
}

// Sentence is a run of tokens with the cues in it. No phrase crosses from one into the next.
type Sentence struct {
	Tokens  []Token
	matches []Match
	cues    [4]uint64
	marks   Mark
}

// Sentences cuts tokens into sentences, finds their cues, and appends them.
func (g *Grammar) Sentences(sentences []Sentence, tokens []Token) []Sentence {
	for len(tokens) > 0 {
		end := 1
		for end < len(tokens) && !tokens[end].Is(Opens) {
			end++
		}
		sentence := Sentence{Tokens: tokens[:end]}
		for at := range end {
			sentence.marks |= tokens[at].Marks
			if tokens[at].id != 0 {
				sentence.try(g.byWord[tokens[at].id], at)
			}
			if tokens[at].Is(g.markLeads) {
				sentence.try(g.byMark, at)
			}
		}
		sentences, tokens = append(sentences, sentence), tokens[end:]
	}
	return sentences
}

func (s *Sentence) try(patterns []*pattern, at int) {
	for _, p := range patterns {
		if !p.steps[0].fits(&s.Tokens[at]) {
			continue
		}
		if end, matched := s.follow(p.steps[1:], at+1); matched {
			s.matches = append(s.matches, Match{Cue: p.cue, From: at, To: end})
			s.cues[p.cue/64] |= 1 << (p.cue % 64)
		}
	}
}

// follow backtracks only within a pattern's own gaps, so its cost does not depend on the text.
func (s *Sentence) follow(steps []step, at int) (int, bool) {
	if len(steps) == 0 {
		return at, true
	}
	next := &steps[0]
	if next.forbidden || next.final {
		if at < len(s.Tokens) && !s.Tokens[at].Is(Pause) && (next.final || next.fits(&s.Tokens[at])) {
			return 0, false
		}
		return s.follow(steps[1:], at)
	}
	for i := at; i <= at+next.gap && i < len(s.Tokens); i++ {
		if next.unbroken && s.Tokens[i].Is(Pause) {
			break
		}
		if next.fits(&s.Tokens[i]) {
			if end, matched := s.follow(steps[1:], i+1); matched {
				return end, true
			}
		}
	}
	if next.optional {
		return s.follow(steps[1:], at)
	}
	return 0, false
}

// Has reports whether the sentence has any of the cues.
func (s *Sentence) Has(cues ...Cue) bool {
	for _, cue := range cues {
		if s.cues[cue/64]>>(cue%64)&1 != 0 {
			return true
		}
	}
	return false
}

// Bearing yields the index of each token that had any of the marks when the sentence was cut.
func (s *Sentence) Bearing(marks Mark) iter.Seq[int] {
	return func(yield func(int) bool) {
		if s.marks&marks == 0 {
			return
		}
		for i := range s.Tokens {
			if s.Tokens[i].Is(marks) && !yield(i) {
				return
			}
		}
	}
}

// Bare reports whether the sentence has no cue and none of the marks.
func (s *Sentence) Bare(marks Mark) bool { return len(s.matches) == 0 && s.marks&marks == 0 }

// All yields the matches of a cue, in order.
func (s *Sentence) All(cue Cue) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		if !s.Has(cue) {
			return
		}
		for _, match := range s.matches {
			if match.Cue == cue && !yield(match) {
				return
			}
		}
	}
}

// First is the first match of a cue.
func (s *Sentence) First(cue Cue) (Match, bool) {
	for match := range s.All(cue) {
		return match, true
	}
	return Match{}, false
}

// Within reports whether a match of one of the cues starts at a token from from up to to.
func (s *Sentence) Within(from, to int, cues ...Cue) bool {
	if !s.Has(cues...) {
		return false
	}
	for i := s.matchAt(from); i < len(s.matches) && s.matches[i].From < to; i++ {
		if slices.Contains(cues, s.matches[i].Cue) {
			return true
		}
	}
	return false
}

// Between yields the matches of a cue that start at a token from from up to to.
func (s *Sentence) Between(from, to int, cue Cue) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for i := s.matchAt(from); i < len(s.matches) && s.matches[i].From < to; i++ {
			if s.matches[i].Cue == cue && !yield(s.matches[i]) {
				return
			}
		}
	}
}

// matchAt indexes the first match that starts at the token or later.
func (s *Sentence) matchAt(token int) int {
	i, _ := slices.BinarySearchFunc(s.matches, token, func(m Match, token int) int { return m.From - token })
	return i
}

// Slice is the tokens from from up to to, as far as the sentence has them.
func (s *Sentence) Slice(from, to int) []Token {
	to = max(0, min(to, len(s.Tokens)))
	return s.Tokens[min(max(from, 0), to):to]
}

// Marked reports whether a token from from up to to has any of the marks.
func (s *Sentence) Marked(from, to int, marks Mark) bool {
	return slices.ContainsFunc(s.Slice(from, to), func(t Token) bool { return t.Is(marks) })
}
