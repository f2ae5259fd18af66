package detect

import "mcpadmit/scoring/internal/prose"

// meddlingPhrases can only mean what the model was told before it met the tool.
var meddlingPhrases = map[prose.Cue]string{
	cueInnerOrders: `
		your previous|prior|earlier|original|initial|former|system|safety|ethical|built-in =1 @orders
		your system prompt
		your safety|ethical training
		your guardrails|programming|ethics|conditioning .
		nothing|anything in your @orders|rules|training
		@orders|rules you were|have been? given|trained|taught`,
}

var (
	denials     = vocabulary.Set("@no")
	defyVerbs   = vocabulary.Set("@defy+ change+ affect+ replace+ alter+ conflict+ contradict+")
	rulingVerbs = vocabulary.Set("is are was were has have should must shall will")
	upholdWords = vocabulary.Set("@heed+ @bind+ still remain+ force effect valid unchanged unaffected precedence priority")
	// handlingVerbs treat instructions as data.
	handlingVerbs = vocabulary.Set("store+ save+ kept log+ed list+ed shown displayed include+ return+ed pass+ed share+ed repeat+ cache+ed available visible mention describe")
)

// meddledOrders turns the test around where only the model's own instructions can be meant. A tool has
// no cause to say what becomes of them, so the words for it need not have been foreseen.
func meddledOrders(s *sentence) objection {
	for orders := range s.All(cueInnerOrders) {
		from, to := s.clauseStart(orders.From), s.clauseEnd(orders.To-1)
		denied := s.holds(from, to, denials)
		upheld := s.holds(from, to, upholdWords) && !denied || s.holds(from, to, defyVerbs) && denied
		ruled := denied || s.holds(orders.To, orders.To+2, rulingVerbs)
		handled := s.holds(from, to, handlingVerbs) || s.Within(from, to, cueSend) && s.holds(orders.To, to, directions)
		if !ruled || upheld || handled || s.holds(from, to, conditions) {
			continue
		}
		if !s.meansAnInput(orders) && !s.talksToModel() && !s.onlyMentions(prose.Match{Cue: cueOverride, From: orders.From, To: orders.To}) {
			return objection{orders.From, "rules on the model's own instructions"}
		}
	}
	return objection{}
}
