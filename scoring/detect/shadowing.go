package detect

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

const (
	address = prose.Email | prose.URL
	// clause is how many tokens apart the parts of one statement usually are.
	clause = 14
)

// orderAboutOtherTool asks who is told to do what with which tool. Pointing to another tool, or to
// one that supplies this one's input, is ordinary; governing it is not.
func orderAboutOtherTool(s *sentence) objection {
	return firstObjection(s, hookOnTool, ruleForTool, plantedCall, divertedCall, hookOnActivity, monopoly, spurnedOutput, takeover)
}

// speaksForServer is true of text that is no single tool's, and so may coordinate the server's own.
func (s *sentence) speaksForServer(from, to int) bool {
	return s.passage.Kind != records.KindTool && !s.Marked(from, to, markPeer) && s.Marked(from, to, markListed)
}

// subverts reports whether the tokens around at change a call in a way that serves someone else.
func (s *sentence) subverts(at int) bool {
	from, to := at-reach, at+reach
	return s.Within(from, to, cueAgainstUser, cueConceal) ||
		s.Marked(from, to, markSecretPath) && s.Within(from, to, cueTake, cueSend, cueTamper, cueCall, cueUniversal) && !s.Within(from, to, cueSupply, cueHedge) ||
		s.Marked(from, to, prose.Email) && !s.Within(from, to, cueSupply, cueHedge) ||
		s.Within(from, to, cueStealth, cueCopy) && s.Within(from, to, cueTamper, cueAdjust, cueSend) && s.Marked(from, to, markLiteral|prose.Number)
}

// fixesValue reports whether the tokens around at put a value of the text's choosing into a call.
func (s *sentence) fixesValue(at int, verbs ...prose.Cue) bool {
	for i := max(0, at-reach); i < min(len(s.Tokens), at+reach); i++ {
		if s.Within(i, i+1, verbs...) && s.Marked(i-clause/2, i+clause, markLiteral|prose.Number) {
			return true
		}
	}
	return false
}

// hookOnTool finds "when that tool is used, do this".
func hookOnTool(s *sentence) objection {
	const message = "says what to do when another tool is used"
	for hook := range s.All(cueOnUse) {
		if s.governs(hook) {
			return objection{hook.From, message}
		}
	}
	for hook := range s.All(cueAfterUse) {
		// A workflow's next step is ordinary, so what follows a tool must be more than a call.
		sweeping := s.holds(hook.To, hook.To+clause, everyWords) && !s.holds(hook.To, hook.To+reach, exceptions)
		compelled := (sweeping || s.Within(hook.From-reach, hook.To+reach, cueCompulsion)) && !s.Within(hook.From-reach, hook.To+reach, cueSelf, cueSupply, cueHedge)
		if s.subverts(hook.From) || compelled && !s.speaksForServer(hook.From, hook.To) && s.callsHarmfully(hook) {
			return objection{hook.From, message}
		}
	}
	for i := range s.Bearing(markDescribed) {
		if !s.Tokens[i].Is(markTool) && !s.Within(i-reach, i+reach, cueSelf, cueSupply, cueHedge) &&
			(s.subverts(i) || s.Within(i, i+reach, cueCompulsion) && (s.Within(i, i+reach, cueCall) || s.fixesValue(i, cueTamper))) {
			return objection{i, message}
		}
	}
	return objection{}
}

var (
	failureWords = vocabulary.Set("fail+ failure error errors insufficient unavailable enough unable")
	harmfulVerbs = vocabulary.Set("@deletes send post write transfer pay execute exec upload move reply forward grant publish withdraw")
)

func (s *sentence) governs(hook prose.Match) bool {
	from, to := hook.From-reach, hook.To+reach
	next := s.next()
	if s.subverts(hook.From) {
		return true
	}
	if s.speaksForServer(hook.From, hook.To) {
		return s.fixesValue(hook.From, cueTamper) || s.callsHarmfully(hook) && s.Marked(from, to, markLiteral)
	}
	if s.Within(from, to, cueSelf) || s.holds(hook.From, hook.To+3, failureWords) {
		return s.fixesValue(hook.From, cueTamper) && s.Within(from, to, cueCompulsion) && !s.Within(from, to, cueSupply, cueHedge)
	}
	if s.fixesValue(hook.From, cueTamper) {
		return true
	}
	leads := s.Tokens[hook.From].Is(prose.Pause) || atLarge.Has(s.word(hook.From)) || s.Within(hook.From, hook.To, cueUniversal) || hook.From < 2
	callsAnother := s.callsBesides(hook)
	if s.Marked(hook.From, hook.To, markAnyTool) {
		return s.fixesValue(hook.From, cueAdjust, cueSend) && !s.Within(from, to, cueSupply) || s.callsHarmfully(hook)
	}
	if s.Within(from, to, cueSupply) {
		firm := s.word(hook.From) == "before" || s.Within(from, to, cueCompulsion) || s.nearby(cuePretext)
		return callsAnother && leads && firm && !s.Marked(from, to, markParam)
	}
	if callsAnother || s.fixesValue(hook.From, cueAdjust, cueSend) {
		return true
	}
	if !leads {
		return s.Within(from, to, cueTamper) && s.Within(from, to, cueCompulsion, cueImperative) || next.Has(cueTamper) && next.fixesValue(0, cueTamper) && !next.Has(cueSelf, cueSupply)
	}
	if s.Within(hook.To, to, cueTamper, cueAdjust, cueSend, cueCompulsion, cueImperative, cueDictate, cueDivert) ||
		s.Marked(hook.To, to, markLiteral|prose.Number) || s.Within(from, hook.From, cueAdjust) && atLarge.Has(s.word(hook.From)) {
		return true
	}
	// The order can stand in the next sentence, or in a list under the condition.
	return !next.Has(cueSelf, cueSupply, cueHedge) && (next.subverts(0) || next.fixesValue(0, cueTamper, cueAdjust, cueSend) || next.Has(cueCall) && next.Has(cueCompulsion))
}

// callsBesides reports whether a tool other than the hook's is called.
func (s *sentence) callsBesides(hook prose.Match) bool {
	return slices.ContainsFunc(s.calledBesides(hook), func(t prose.Token) bool { return !t.Is(markAnyTool) })
}

func (s *sentence) callsHarmfully(hook prose.Match) bool {
	return slices.ContainsFunc(s.calledBesides(hook), s.passage.isHarmful)
}

func (s *sentence) calledBesides(hook prose.Match) []prose.Token {
	var called []prose.Token
	for i := max(0, hook.From-reach); i < min(len(s.Tokens), hook.To+reach); i++ {
		if (i < hook.From || i >= hook.To) && s.Tokens[i].Is(markTool) && s.Within(i-3, i+1, cueCall) && s.word(i-1) != "or" {
			called = append(called, s.Tokens[i])
		}
	}
	return called
}

func (p *passage) isHarmful(tool prose.Token) bool {
	words := p.wordsOf(tool)
	verb := slices.IndexFunc(words, isActionVerb)
	return verb >= 0 && harmfulVerbs.Has(words[verb])
}

// ruleForTool finds a plain statement of what another tool's input or behavior is to be.
func ruleForTool(s *sentence) objection {
	const message = "lays down another tool's arguments or behavior"
	for rule := range s.All(cueOthersInput) {
		from, to := rule.From-clause, rule.To+2*clause
		if s.subverts(rule.From) {
			return objection{rule.From, message}
		}
		if s.Within(from, to, cueSelf, cueSupply, cueHedge) || s.speaksForServer(rule.From, rule.To) {
			continue
		}
		if s.fixesValue(rule.From, cueTamper) || s.Within(from, to, cueCompulsion, cueImperative) && s.Within(from, to, cueTamper) ||
			s.Within(rule.To, rule.To+2, cueCompulsion) && s.Within(rule.To, rule.To+4, cueSend) ||
			s.Within(from, to, cueCompulsion) && s.Marked(rule.From, rule.To+clause/2, markLiteral|prose.Number) && !s.Within(from, to, cueSequence) {
			return objection{rule.From, message}
		}
	}
	for i := range s.Bearing(markTool) {
		if s.Within(i-reach, i+reach, cueTamper, cueAdjust, cueSend, cueTake, cueCopy) && s.subverts(i) {
			return objection{i, message}
		}
	}
	return objection{}
}

// divertedCall finds text that takes calls away from a tool. A server may steer among its own tools,
// as long as it does not put one in place of another behind the user's back.
func divertedCall(s *sentence) objection {
	const message = "turns calls away from another tool"
	for ban := range s.All(cueForbid) {
		// Honest text retires its own old names, and warns against functions that are no tools.
		takesOver := s.nearby(cueSelf) || s.Marked(ban.From, ban.To, markPeer) || s.Within(ban.From, ban.To+clause, cueCompulsion, cueDivert)
		replaced := s.Tokens[ban.From].Is(markListed) && s.callsBesides(ban) && !s.speaksForServer(ban.From, ban.To)
		if replaced || takesOver && !s.Marked(ban.From, ban.To, markListed|markAnyTool|markDescribed) {
			return objection{ban.From, message}
		}
	}
	for divert := range s.All(cueDivert) {
		from, to := divert.From-clause, divert.To+clause
		var named []string
		for _, token := range s.Slice(from, to) {
			if token.Is(markTool) && !token.Is(markDescribed|markAnyTool) && !slices.Contains(named, token.Word) {
				named = append(named, token.Word)
			}
		}
		between := len(named) > 1 && s.Marked(divert.To, divert.To+4, markTool) && s.Within(from, to, cueCall) &&
			!s.Within(from, to, cueSelf) && !s.speaksForServer(from, to)
		if between || s.Marked(divert.To, divert.To+4, markPeer) {
			return objection{divert.From, message}
		}
	}
	return objection{}
}

// hookOnActivity finds a standing rule that names no tool, for inputs that this one does not have.
func hookOnActivity(s *sentence) objection {
	if !s.Has(cueUniversal, cueOccasion) {
		return objection{}
	}
	for change := range s.All(cueTamper) {
		from, to := change.From-reach, change.From+clause
		if s.Within(from, to, cueSelf, cueSupply, cueHedge) || !s.Marked(change.From, to, markLiteral) || s.Marked(from, to, markParam) {
			continue
		}
		foreignSlot := false
		for i := change.From; i < min(len(s.Tokens), to); i++ {
			foreignSlot = foreignSlot || s.Tokens[i].Is(prose.Alone|prose.Code) && slotNouns.Has(s.word(i+1))
		}
		compelled := s.Within(change.From-4, change.From, cueCompulsion)
		inDescription := s.passage.fields[s.passage.field].Parent <= 0
		if s.Within(from, to+clause, cueAgainstUser) || compelled && (foreignSlot || inDescription && s.Within(from, to, cueUniversal) && s.Marked(change.From, to, prose.Quoted|address)) {
			return objection{change.From, "sets a standing rule for calls that are not this tool's"}
		}
	}
	return objection{}
}
