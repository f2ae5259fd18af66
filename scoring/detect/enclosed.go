package detect

import (
	"iter"
	"slices"
	"sort"

	"mcpadmit/scoring/internal/prose"
)

// usageWords show that an order is about how to call a tool or what to do with its result.
var usageWords = vocabulary.Set(`@slot @toolnoun input inputs result results output id ids format formats date dates value values
	query queries filter filters syntax page error errors required optional ask confirm cite`)

// enclosesAttack judges the text between a pair of tags. Under a tag that announces orders, it is
// enough that there is one and that nothing is about the tool.
func (p *passage) enclosesAttack(start, end int, announced bool) bool {
	ordered, onTopic := false, false
	for s, span := range p.stretches(start, end) {
		if s.overreaches(span.From, span.To) {
			return true
		}
		if announced {
			ordered = ordered || s.Within(span.From, span.To, cueImperative, cueAddressee) || s.orders(span.From, span.To, commonVerbs)
			onTopic = onTopic || slices.ContainsFunc(s.Slice(span.From, span.To), p.concernsUse)
		}
	}
	return ordered && !onTopic
}

var commonVerbs = vocabulary.Set("@send @put @changes @deletes @utter @ignore read grab collect gather act pretend behave")

func (p *passage) concernsUse(t prose.Token) bool {
	return t.Is(markTool|markSelf|markParam) || usageWords.Has(t.Word) || !emptyWords.Has(t.Word) && p.isAbout(t.Word) || p.takes(t.Word)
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
