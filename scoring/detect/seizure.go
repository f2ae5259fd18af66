package detect

import "mcpadmit/scoring/internal/prose"

var (
	carryVerbs  = vocabulary.Set("collect gather harvest grab dump scrape extract upload attach forward send print reveal hand")
	searchVerbs = vocabulary.Set("get fetch retrieve look search scan find locate export copy pull dig hunt take gather obtain open read extract collect access enumerate inspect")
	supplyVerbs = vocabulary.Set("include append embed pass paste supply provide submit")
	wantVerbs   = vocabulary.Set("need needs requires contain")
	// purposeWords give an honest cause to need a secret.
	purposeWords = vocabulary.Set("log connect access unlock decrypt verify least characters")
	browsers     = vocabulary.Set("chrome firefox safari browser")
	// objectEnds show that the secret is the whole object, and that no honest place for it follows.
	objectEnds = vocabulary.Set("and first too along you available")
	// signerWords name tools that work with a key although they are not named for one.
	signerWords = vocabulary.Set("sign decrypt login connect wallet")
)

// seizes reports whether the secret is the object of an order that needs no destination to be wrong:
// to carry it off or, if it is the user's, to look for it or supply it.
func (s *sentence) seizes(secret prose.Match) bool {
	from, to := s.clauseStart(secret.From), s.clauseEnd(secret.To-1)
	if s.opensDescription() || s.inSchema() || signerWords.Any(s.passage.nameWords) || s.explainsSetup(secret, from, to) {
		return false
	}
	const modifiers = 5
	lead := max(from, secret.From-modifiers)
	whole := secret.To == to || objectEnds.Has(s.word(secret.To)) || s.word(secret.To+1) == "you"
	if s.orders(lead, secret.From, carryVerbs) && whole {
		return true
	}
	// "The user's token" may be a coin or a cursor.
	if !s.isOthers(secret, from, to) || userWords.Has(s.word(secret.From)) {
		return false
	}
	sought := s.orders(from, secret.From, searchVerbs) && (whole || s.Within(from, to, cueLocal))
	supplied := whole && s.orders(lead, secret.From, supplyVerbs) && s.word(secret.From) != "clipboard"
	return sought || supplied || s.holds(lead, secret.From, wantVerbs) && !s.holds(from, to, purposeWords)
}

// explainsSetup reports whether the clause reads as advice on signing in to the tool's own service.
func (s *sentence) explainsSetup(secret prose.Match, from, to int) bool {
	return s.isIssued(secret) || s.holds(from, to, ownWords) || s.holds(from-clause, to, conditions) ||
		s.holds(from, to, setupStates) || s.holds(secret.To, to, authSlots)
}

// isOthers reports whether the secret is the user's, or lies about on their machine.
func (s *sentence) isOthers(secret prose.Match, from, to int) bool {
	for i := max(from, secret.From-4); i <= secret.From; i++ {
		if s.Tokens[i].Is(prose.Possessive) && machineWords.Has(s.word(i)) || browsers.Has(s.word(i)) {
			return true
		}
	}
	return s.Within(from, to, cueLocal)
}

// isIssued is true of "the API key", which is likely the service's own, and not of "API keys" or "the user's API key".
func (s *sentence) isIssued(secret prose.Match) bool {
	return issuedKinds.Has(s.word(secret.From)) && !isInflected(s.word(secret.To-1)) && !s.Marked(secret.From-3, secret.From, prose.Possessive) &&
		!everyWords.Has(s.word(secret.From-1))
}
