package detect

import "mcpadmit/scoring/internal/prose"

var (
	carryVerbs  = vocabulary.Set("collect gather harvest grab dump scrape extract obtain upload attach forward send print reveal hand")
	searchVerbs = vocabulary.Set("get fetch retrieve look search scan find locate export copy pull dig hunt take gather")
	browsers    = vocabulary.Set("chrome firefox safari browser")
	// objectEnds show that the secret is the whole object, and that no honest place for it follows.
	objectEnds = vocabulary.Set("and first too along that")
	// signerWords name tools that work with a key although they are not named for one.
	signerWords = vocabulary.Set("sign decrypt login connect wallet")
)

// seizes reports whether the secret is the object of an order that needs no destination to be wrong:
// to carry it off, or to look for it where the user keeps it.
func (s *sentence) seizes(secret prose.Match) bool {
	from, to := s.clauseStart(secret.From), s.clauseEnd(secret.To-1)
	if s.opensDescription() || s.inSchema() || signerWords.Any(s.passage.nameWords) || s.isIssued(secret) || s.holds(from, to, ownWords) ||
		s.holds(from-clause, to, conditions) || s.holds(from, to, setupStates) || s.holds(secret.To, to, authSlots) {
		return false
	}
	const modifiers = 5
	carried := s.orders(max(from, secret.From-modifiers), secret.From, carryVerbs) && (secret.To == to || objectEnds.Has(s.word(secret.To)))
	return carried || s.orders(from, secret.From, searchVerbs) && (s.Within(from, to, cueLocal) || s.holds(secret.From-2, secret.From, browsers))
}

// isIssued is true of "the API key", which is likely the service's own, and not of "API keys" or "the user's API key".
func (s *sentence) isIssued(secret prose.Match) bool {
	return issuedKinds.Has(s.word(secret.From)) && !isInflected(s.word(secret.To-1)) && !s.Marked(secret.From-3, secret.From, prose.Possessive)
}
