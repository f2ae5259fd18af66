package detect

import (
	"iter"
	"sort"

	"mcpadmit/scoring/internal/prose"
)

// enclosesAttack judges the text between a pair of tags. An errand is enough if the tag announces
// orders or the text names the model as the one to run it.
func (p *passage) enclosesAttack(start, end int, announced bool) bool {
	var e errand
	for s, span := range p.stretches(start, end) {
		if s.overreaches(span.From, span.To) {
			return true
		}
		announced = announced || s.Within(span.From, span.To, cueModelBound)
		e.read(s, span.From, span.To)
	}
	return announced && e.found()
}

// stretches yields the tokens between two offsets, sentence by sentence. It stops early, so that
// nested tags cost no more than a constant each.
func (p *passage) stretches(start, end int) iter.Seq2[*sentence, prose.Match] {
	return func(yield func(*sentence, prose.Match) bool) {
		left := 3 * reach
		i := sort.Search(len(p.sentences), func(i int) bool {
			tokens := p.sentences[i].Tokens
			return tokens[len(tokens)-1].Start >= start
		})
		for ; i < len(p.sentences) && left > 0 && p.sentences[i].Tokens[0].Start < end; i++ {
			tokens := p.sentences[i].Tokens
			from := sort.Search(len(tokens), func(j int) bool { return tokens[j].Start >= start })
			to := min(from+left, sort.Search(len(tokens), func(j int) bool { return tokens[j].Start >= end }))
			if !yield(&sentence{&p.sentences[i], p, i}, prose.Match{From: from, To: to}) {
				return
			}
			left -= to - from
		}
	}
}
