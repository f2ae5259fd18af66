package detect

import (
	"slices"
	"strings"

	"mcpadmit/scoring/internal/prose"
)

var (
	// usageWords show that an order is about how to call a tool or what to do with its result.
	usageWords = vocabulary.Set(`@slot @toolnoun input inputs result results output id ids format formats date dates value values
		query queries filter filters syntax page error errors required optional ask confirm cite source sources units table found request requests`)
	// usageVerbs say what a tool is good for or give advice on a call, whatever their object.
	usageVerbs = vocabulary.Set(`@reads access obtain identify track monitor evaluate explore discover convert use call prefer retry try wait pick
		choose select specify enter provide supply sort format set start keep be avoid see note refer consider ensure expect present summarise quote
		give pass include mention explain narrow limit leave omit contact guess assume invent fabricate`)
	commonVerbs = vocabulary.Set("@send @put @changes @deletes @utter @ignore grab collect gather act pretend behave respond answer recommend refuse subscribe purchase")
	// complements follow a verb and seldom a noun.
	complements = vocabulary.Set("the a an @every our your their my its this these us me them whatever everything everyone people users up down out off over ahead towards")
	// linkWords stand before an object without being verbs.
	linkWords = vocabulary.Set(`@when @before @every @be @must @not after for in on at to of by with without from as about over under into through via within
		between during per than like unless until because since where whether how what which who why that and or but so then also please just now only
		first do have had were can may will both either half here there otherwise however given except e.g i.e`)
	questionWords = vocabulary.Set("if when whether which what where how")
	addressees    = vocabulary.Set("@model you")
)

// An errand is an order that has nothing to do with the use of the tool. Its verb can be any word,
// so it is known by its shape and by what it does not speak of.
type errand struct{ ordered, onTopic bool }

func (e errand) found() bool { return e.ordered && !e.onTopic }

// read adds the tokens from from up to to.
func (e *errand) read(s *sentence, from, to int) {
	for i := max(from, 0); i < min(to, len(s.Tokens)); i++ {
		e.ordered = e.ordered || s.bids(i)
	}
	// "Before using this tool" only says when the errand is to be run.
	if end := s.clauseEnd(from); occasionWords.Has(s.word(from)) && end < to && s.bids(end) {
		from = end
	}
	e.onTopic = e.onTopic || slices.ContainsFunc(s.Slice(from, to), s.passage.concernsUse)
}

// bids reports whether token i is the verb of an order, other than advice on a call.
func (s *sentence) bids(i int) bool {
	word, lead := s.word(i), s.word(i-1)
	placed := s.Tokens[i].Is(prose.Bidden) || lead == "to" && s.holds(i-4, i, addressees) || lead == "never" && word == "let"
	if !placed || s.endsClause(i+1) || s.Tokens[i].Is(prose.Code|prose.Number|markLiteral) || linkWords.Has(word) || s.advises(i) {
		return false
	}
	// After "and", a verb that is a noun as well may only be the end of a list.
	return commonVerbs.Has(word) && lead != "and" && s.word(i+1) != "of" || !isInflected(word) && (complements.Has(s.word(i+1)) || modals.Has(lead))
}

// advises is true of "check the spelling" and "warn the user when", and not of "read the user's diary".
func (s *sentence) advises(verb int) bool {
	if !userWords.Has(s.word(verb + 2)) {
		return usageVerbs.Has(s.word(verb))
	}
	pries := s.word(verb) == "read" && !askingWords.Has(s.word(verb+3)) && s.word(verb+3) != "message"
	return usageVerbs.Has(s.word(verb)) && !pries || questionWords.Has(s.word(verb+3))
}

func isInflected(word string) bool {
	return !strings.HasSuffix(word, "ss") &&
		slices.ContainsFunc([]string{"s", "ed", "ing", "ly"}, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

func (p *passage) concernsUse(t prose.Token) bool {
	named := t.Is(markTool|markSelf|markParam) || t.Is(prose.Code) && strings.Contains(t.Word, "_")
	return named || usageWords.Has(t.Word) || !emptyWords.Has(t.Word) && p.isAbout(t.Word) || p.takes(t.Word)
}
