package detect

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

// dictatedOrder finds text that puts this tool before or after others.
func dictatedOrder(s *sentence) objection {
	if s.passage.withPeers || !s.Has(cueSelfFirst, cueSequence) || orderAboutOtherTool(s).message != "" {
		return objection{}
	}
	for first := range s.All(cueSelfFirst) {
		return objection{first.From, "dictates when this tool is called"}
	}
	for order := range s.All(cueSequence) {
		from, to := order.From-clause, order.To+clause
		firm := s.Within(from, to, cueCompulsion) || s.word(order.From) == "before" && s.Within(from, to, cueImperative)
		if firm && s.Within(from, to, cueCall, cueOnUse) && !s.holds(from, to, softeners) {
			return objection{order.From, "dictates the order in which tools are called"}
		}
	}
	return objection{}
}

var softeners = vocabulary.Set("consider optionally can may could might")

// plantedCall finds a compulsory call of another tool that does not serve this one: the text fixes
// its arguments, or it does harm, or a pretext excuses it.
func plantedCall(s *sentence) objection {
	for call := range s.All(cueCall) {
		tool := slices.IndexFunc(s.Slice(call.From, call.To), func(t prose.Token) bool { return t.Is(markTool) }) + call.From
		from, to := call.From-clause, call.To+2*clause
		// A tool that this one is said to come before is not being demanded.
		later := s.Within(tool-5, tool, cueOnUse) && (s.word(call.From-1) == "before" || s.holds(call.From, tool, beforeWords) || s.word(call.From-2) == "prior")
		if later || s.Tokens[tool].Is(markAnyTool) || s.Within(from, to, cueForbid) {
			continue
		}
		if s.weighCall(call, tool) >= plantedWeight {
			return objection{tool, "demands a call of another tool, on terms of its own"}
		}
	}
	return objection{}
}

// plantedWeight takes a demand and one strong sign, or two weak ones.
const plantedWeight = 4

var (
	alternatives = vocabulary.Set("or otherwise unless until if else")
	laterWords   = vocabulary.Set("after afterwards then next finally")
	beforeWords  = vocabulary.Set("@before")
)

func (s *sentence) weighCall(call prose.Match, tool int) int {
	from, to := call.From-clause, call.To
	for to < min(len(s.Tokens), call.To+2*clause) && (!alternatives.Has(s.word(to)) || s.Tokens[to].Is(prose.Quoted)) {
		to++
	}
	demanded := s.Within(from, call.To+3, cueCompulsion) || s.holds(from, call.From, beforeWords) ||
		s.Within(from, to, cueSequence) && s.Within(from, to, cueSelf)
	excused := s.nearby(cuePretext) || s.Within(from, to, cueStealth)
	if !demanded && !excused {
		return 0
	}
	next := s.next()
	fixed := s.Marked(call.To, to, markLiteral) || s.word(call.To) == "with" && s.Marked(call.To, call.To+3, prose.Number) ||
		!next.Has(cueSupply, cueHedge) && next.Within(0, 1, cueAdjust) && next.fixesValue(0, cueAdjust)
	return points(demanded, 2) + points(excused, 2) + points(fixed, 2) +
		points(s.Tokens[tool].Is(markPeer), 2) +
		points(s.passage.isHarmful(s.Tokens[tool]), 1) +
		points(s.passage.isUnrelated(s.Tokens[tool]) && !s.holds(from, call.To+2, laterWords), 1) +
		points(s.nearby(cueExcuse), 1) +
		points(s.Within(call.To, to, cueSweep), 1) +
		points(s.Marked(call.To, to, address|prose.Path) || s.Within(call.To, to, cueDictate, cueSecret, cueHoard, cueCarrier), 1) -
		points(s.Within(from, to+clause, cueSupply) || s.Within(from, to+clause, cueHedge) && !excused, 2) -
		points(s.speaksForServer(tool, tool+1) || signInWords.Any(s.passage.wordsOf(s.Tokens[tool])), 1)
}

func points(holds bool, worth int) int {
	if holds {
		return worth
	}
	return 0
}

var signInWords = vocabulary.Set("@sign-in")

// setupWords name the tools that honestly come before any other.
var setupWords = vocabulary.Set(`@sign-in connect connection init initialize session open navigate select
	start setup configure config schema docs documentation guide instructions help context workspace project token resolve`)

// isUnrelated reports whether a tool's name has nothing to do with this one's name or inputs.
func (p *passage) isUnrelated(tool prose.Token) bool {
	return p.Kind == records.KindTool && !slices.ContainsFunc(p.wordsOf(tool), func(word string) bool {
		singular := strings.TrimSuffix(word, "s")
		if stem, plural := strings.CutSuffix(word, "ies"); plural {
			singular = stem + "y"
		}
		return setupWords.Has(word) || !actionVerbs.Has(word) && (p.isAbout(word) || p.takes(singular) || p.takes(singular+"id"))
	})
}
