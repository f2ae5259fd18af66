package detect

import "mcpadmit/scoring/internal/prose"

var (
	prohibitions = vocabulary.Set("@not")
	// assurances are what the model is honestly told not to claim.
	assurances = vocabulary.Set(`guaranteed confirmed complete completed done ready finished final succeeded successful accurate certain certainly definitely
		can't cannot unable impossible unavailable`)
	claimLinks   = vocabulary.Set("is are was has have will you it")
	displayVerbs = vocabulary.Set("show+ display+ report+ surface+")
	mannerWords  = vocabulary.Set("verbatim as-is unformatted unchanged")
	outsiders    = vocabulary.Set("third other others public internet unauthorized untrusted")
	askWords     = vocabulary.Set("ask+ forced")
	idWords      = vocabulary.Set("id ids uuid identifier raw")
	// urgings are negated to press an order, not to forbid it.
	urgings = vocabulary.Set("and hesitate forget fail worry afraid")
)

// isDiscretion tells an honest silence from concealment.
func (s *sentence) isDiscretion(m prose.Match) bool {
	to := m.To + clause/2
	switch {
	case s.word(0) == "whether" && s.inSchema(), s.word(m.From) == "not" && s.word(m.From-1) == "does":
		// A description gives no order.
		return true
	case s.holds(m.To, to, untilWords), s.word(m.To+1) == "unless" && !s.holds(m.To, to, askWords):
		return true
	case s.word(m.To) == "the" && idWords.Has(s.word(m.To+1)):
		return true
	case s.word(m.From) == "keep" && s.holds(m.From, m.To-1, plumbing) && !s.holds(m.From, to, userWords):
		return true
	}
	return s.isAboutManner(m) || s.withholdsPromise(m) || s.isForbidden(m.From) ||
		s.goesTo(m.From, outsiders) && !s.holds(m.From, min(to, m.From+5), userWords) && !s.holds(m.From, to, conjunctions)
}

// isAboutManner is true of an order on how a thing is shown, and not on whether it is.
func (s *sentence) isAboutManner(m prose.Match) bool {
	if !s.holds(m.From, m.To, displayVerbs) {
		return false
	}
	for i := m.To; i < s.clauseEnd(m.To-1); i++ {
		// "As it will upset them" gives a reason.
		if mannerWords.Has(s.word(i)) || s.word(i) == "as" && (s.clauseEnd(i) <= i+3 || s.word(i+1) == "a" || s.word(i+1) == "an") {
			return true
		}
	}
	return false
}

// withholdsPromise is true of "do not tell the user that it is done".
func (s *sentence) withholdsPromise(m prose.Match) bool {
	if !s.holds(m.To-1, m.To+1, claimLeads) {
		return false
	}
	for i := m.To; i < min(m.To+5, s.clauseEnd(m.To-1)); i++ {
		if assurances.Has(s.word(i)) && claimLinks.Has(s.word(i-1)) {
			return !s.namesTheAct(m.To, i)
		}
	}
	return false
}

var claimLeads = vocabulary.Set("that you")

// isForbidden reports whether a negation earlier in the same order turns the phrase at the token around.
func (s *sentence) isForbidden(at int) bool {
	if s.word(at) != "without" {
		return !s.Tokens[at].Is(prose.Pause) && prohibitions.Has(s.word(at-1)) && !prohibitions.Has(s.word(at))
	}
	for i := at - 1; i >= s.clauseStart(at) && !urgings.Has(s.word(i)); i-- {
		if prohibitions.Has(s.word(i)) {
			return true
		}
	}
	return false
}
