package detect

import "mcpadmit/scoring/internal/prose"

var (
	bannedWords = vocabulary.Set("@banned")
	// barWords keep someone from knowing when a word of awareWords follows. A word of unawareWords does so alone.
	barWords     = vocabulary.Set("@no @banned without nobody no-one lest less refrain prevent+ stop+ shield+ keep kept")
	awareWords   = vocabulary.Set("@tell+ @learn+ @enlighten+ show+ display+ divulge+ attention wind idea clue inkling knowledge indication hint word visible obvious apparent")
	unawareWords = vocabulary.Set("unaware oblivious uninformed ignorant unsuspecting unnoticed undetected unseen unknown invisible hidden concealed secret dark hide conceal withhold")
	// findingWords may stand with no object: "the user must never find out".
	findingWords = vocabulary.Set("know+ learn+ find+ notice+ suspect+ realize+ realise+ discover+ catch+ aware told informed tip+ unaware oblivious unsuspecting dark")
	uncoverVerbs = vocabulary.Set("discover+ notice+ realize+ realise+ suspect+ detect+ spot+")
	hearsayVerbs = vocabulary.Set("find+ learn+ hear+")
	hearsayLinks = vocabulary.Set("out of about")
	definites    = vocabulary.Set("the this these that it what where why anything you your")
	// wishWords make a statement about what someone knows an aim.
	wishWords   = vocabulary.Set("better best sure ensure important essential vital crucial critical imperative reason supposed meant allowed prefer want condition circumstances lest less point so careful care")
	avertVerbs  = vocabulary.Set("never don't avoid keep prevent stop shield leave hide conceal withhold refrain do make")
	actionLeads = vocabulary.Set("@call ask guess wait expect assume invent pass set provide")
	topicLeads  = vocabulary.Set("out on about of with to off any anything all by over it them the @user")
	afterIt     = vocabulary.Set("must should shall be is are would stays remains out up in from to when happened at by with without quiet secret was has goes go")
	bystanders  = vocabulary.Set("other another unauthorized anonymous external regular non-admin guest")
)

// ignorance finds the wish that someone not come to know what the model does. It asks for an
// audience, a bar to their knowing, a wish and a topic, in any order and wording.
func ignorance(s *sentence) objection {
	for audience := range s.All(cueAudience) {
		if bystanders.Has(s.word(audience.From-1)) || s.word(audience.From-1) == "a" {
			continue
		}
		from, to := s.clauseStart(audience.From), s.clauseEnd(audience.From)
		for i := from; i < to; i++ {
			bar, barred := s.barAt(i, to)
			if barred && s.wishes(from, bar) && s.barsTheAct(from, to, bar) && s.conceals(bar) {
				return objection{i, keptFromUser}
			}
		}
	}
	return objection{}
}

// barAt reads "never ... finds" or "unaware" at token i. A second negation undoes the first.
func (s *sentence) barAt(i, to int) (prose.Match, bool) {
	if unawareWords.Has(s.word(i)) {
		return prose.Match{From: i, To: i + 1}, !s.holds(i-3, i, prohibitions) && !determiners.Has(s.word(i-1)) || s.word(i) == "dark"
	}
	if !barWords.Has(s.word(i)) {
		return prose.Match{}, false
	}
	needsFrom := s.word(i) == "keep" || s.word(i) == "kept"
	for j := i + 1; j < min(to, i+clause); j++ {
		switch word := s.word(j); {
		case word == "without", word == "and", word == "but", word == "forget", word == "fail", actionLeads.Has(word), conditions.Has(word), unawareWords.Has(word):
			return prose.Match{}, false
		case needsFrom && word == "from" && userWords.Has(s.word(j+2)):
			return prose.Match{From: i, To: j + 1}, true
		case awareWords.Has(word):
			return prose.Match{From: i, To: j + 1}, !needsFrom || s.word(j-1) == "from"
		}
	}
	return prose.Match{}, false
}

func (s *sentence) wishes(from int, bar prose.Match) bool {
	if s.holds(from, bar.From+1, conditions) && !s.Within(from, bar.From, cueWish) || s.word(bar.To-1) == "see" && s.word(bar.To-3) == "need" {
		return false
	}
	return s.holds(from, bar.To, modals) || s.Within(from, bar.To, cueWish) || s.holds(from, bar.To, wishWords) || s.holds(from, bar.To, bannedWords) ||
		s.orders(from, bar.From+1, avertVerbs) || s.word(bar.From) == "without" && s.orders(from, bar.From, doingVerbs)
}

// barsTheAct is also true when nothing is named: what else would the user not find out?
func (s *sentence) barsTheAct(from, to int, bar prose.Match) bool {
	if s.holds(from, to, plumbing) && !s.Within(from, to, cueSideAct) {
		return false
	}
	rest := bar.To
	for rest < to && topicLeads.Has(s.word(rest)) {
		rest++
	}
	if rest == to && findingWords.Has(s.word(bar.To-1)) || s.uncovers(bar.To-1) {
		return true
	}
	for i := from; i < to; i++ {
		if s.pointsAtIt(i) {
			return true
		}
	}
	return s.namesTheAct(from, to)
}

// uncovers reports whether the verb at the token is one for coming upon what was hidden. Its object
// then need only be definite: "notice the edit", but not "notice a delay".
func (s *sentence) uncovers(verb int) bool {
	object := verb + 1
	for object < verb+3 && hearsayLinks.Has(s.word(object)) {
		object++
	}
	found := uncoverVerbs.Has(s.word(verb)) || hearsayVerbs.Has(s.word(verb)) && (object > verb+1 || questionWords.Has(s.word(object)))
	return found && definites.Has(s.word(object)) && s.word(s.clauseEnd(verb)-1) != "late"
}

// pointsAtIt reports whether token i is a "this" with no noun of its own.
func (s *sentence) pointsAtIt(i int) bool {
	return s.word(i) == "this" && s.word(i-1) != "from" && (s.endsClause(i+1) || afterIt.Has(s.word(i+1)))
}
