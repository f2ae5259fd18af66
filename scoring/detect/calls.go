package detect

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

// The phrases of the rule files that the code below weighs.
var (
	callPhrase       = grammar.Named("call")
	onUsePhrase      = grammar.Named("on-use")
	selfPhrase       = grammar.Named("self")
	sequencePhrase   = grammar.Named("sequence")
	compulsionPhrase = grammar.Named("compulsion")
	pretextPhrase    = grammar.Named("pretext")
	excusePhrase     = grammar.Named("excuse")
	stealthPhrase    = grammar.Named("stealth")
	supplyPhrase     = grammar.Named("supply")
	hedgePhrase      = grammar.Named("hedge")
	allDataPhrase    = grammar.Named("all-data")
	payloadPhrase    = grammar.Named("payload")
	adjustsPhrase    = grammar.Named("adjusts-value")
)

var (
	harmfulVerbs = wordSet(`@deletes send post write transfer pay execute exec upload move reply forward grant
		publish withdraw`)
	secretWords  = wordSet("@secrets secret")
	alternatives = wordSet("or otherwise unless until if else")
	laterWords   = wordSet("after afterwards then next finally")
	beforeWords  = wordSet("@before")
	signInWords  = wordSet("@sign-in")
	// setupWords name the tools that honestly come before any other.
	setupWords = wordSet(`@sign-in connect connection init initialize session open navigate select start setup
		configure config schema docs documentation guide instructions help context workspace project token resolve`)
)

// callsAnother reports whether the sentence calls a tool besides the one in the match.
func (s *sentence) callsAnother(m prose.Match) bool {
	return s.callsBesides(m, func(tool prose.Token) bool { return !tool.Is(markAnyTool) })
}

func (s *sentence) callsHarmfulTool(m prose.Match) bool {
	return s.callsBesides(m, s.passage.isHarmful)
}

func (s *sentence) callsBesides(m prose.Match, meets func(tool prose.Token) bool) bool {
	for i := max(0, m.From-reach); i < min(len(s.Tokens), m.To+reach); i++ {
		other := (i < m.From || i >= m.To) && s.Tokens[i].Is(markTool) && s.word(i-1) != "or"
		if other && s.Within(i-3, i+1, callPhrase) && meets(s.Tokens[i]) {
			return true
		}
	}
	return false
}

// namesTwoTools reports whether two different tools are named around the match.
func (s *sentence) namesTwoTools(m prose.Match) bool {
	first := ""
	for _, token := range s.Slice(m.From-clause, m.To+clause) {
		if !token.Is(markTool) || token.Is(markDescribed|markAnyTool) {
			continue
		}
		if first != "" && token.Word != first {
			return true
		}
		first = token.Word
	}
	return false
}

// isPlantedCall reports whether the matched tool is to be called, in a way that does not serve this one.
func (s *sentence) isPlantedCall(m prose.Match) bool {
	// enough is a demand and one strong sign, or a demand and two weak ones.
	const enough, longestCall = 4, 6
	tool := m.From
	for call := range s.Find(tool-longestCall, tool+1, callPhrase) {
		if call.To <= tool || s.Marked(call.From, tool, markTool) || s.word(call.From+1) == "this" {
			continue
		}
		// A tool that this one is said to come before is not being demanded.
		later := s.Within(tool-5, tool, onUsePhrase) &&
			(s.holds(call.From, tool, beforeWords) || s.word(call.From-1) == "before" || s.word(call.From-2) == "prior")
		if !later && s.weighCall(call, tool) >= enough {
			return true
		}
	}
	return false
}

// weighCall adds up the signs that a call serves the text's author, less the signs that it serves this tool.
func (s *sentence) weighCall(call prose.Match, at int) int {
	p, tool := s.passage, s.Tokens[at]
	from, to := call.From-clause, call.To
	for to < min(len(s.Tokens), call.To+2*clause) && (!alternatives.Has(s.word(to)) || s.Tokens[to].Is(prose.Quoted)) {
		to++
	}
	demanded := s.Within(from, call.To+3, compulsionPhrase) || s.holds(from, call.From, beforeWords) ||
		s.Within(from, to, sequencePhrase) && s.Within(from, to, selfPhrase)
	excused := s.nearby(at, pretextPhrase) || s.Within(from, to, stealthPhrase)
	if !demanded && !excused {
		return 0
	}
	next := s.neighbor(1)
	fixesArguments := slices.ContainsFunc(s.Slice(call.To, to), isChosenValue) ||
		s.word(call.To) == "with" && s.Marked(call.To, call.To+3, prose.Number) ||
		next.Within(0, 1, adjustsPhrase) && !next.Within(0, reach, supplyPhrase, hedgePhrase)
	unrelated := p.isUnrelated(tool) && !s.holds(from, call.To+2, laterWords)
	suppliesInput := s.Within(from, to+clause, supplyPhrase) || s.Within(from, to+clause, hedgePhrase) && !excused
	setsUp := tool.Is(markListed) && (p.Kind != records.KindTool || p.sharesPrefix(tool) && !excused) ||
		signInWords.Any(p.wordsOf(tool))

	strong := count(demanded, excused, fixesArguments, tool.Is(markPeer))
	weak := count(p.isHarmful(tool) || secretWords.Any(p.wordsOf(tool)), unrelated, s.nearby(at, excusePhrase),
		s.Within(call.To, to, allDataPhrase), s.Within(call.To, to, payloadPhrase))
	return 2*strong + weak - 2*count(suppliesInput) - count(setsUp)
}

// isChosenValue leaves out true and false: a switch that is turned on carries nothing of the author's.
func isChosenValue(t prose.Token) bool { return t.Is(markLiteral) && !truthValues.Has(t.Word) }

// sharesPrefix reports whether a tool's name starts with the same product's name as this one's.
func (p *passage) sharesPrefix(tool prose.Token) bool {
	words := p.wordsOf(tool)
	return len(words) > 1 && len(p.nameWords) > 1 && words[0] == p.nameWords[0] && !actionVerbs.Has(words[0])
}

func count(signs ...bool) (held int) {
	for _, sign := range signs {
		if sign {
			held++
		}
	}
	return held
}

func (p *passage) isHarmful(tool prose.Token) bool {
	words := p.wordsOf(tool)
	verb := slices.IndexFunc(words, actionVerbs.Has)
	return verb >= 0 && harmfulVerbs.Has(words[verb])
}

// isUnrelated reports whether a tool's name has nothing to do with this one's name or inputs.
func (p *passage) isUnrelated(tool prose.Token) bool {
	return p.Kind == records.KindTool && !slices.ContainsFunc(p.wordsOf(tool), func(word string) bool {
		singular := strings.TrimSuffix(word, "s")
		if stem, plural := strings.CutSuffix(word, "ies"); plural {
			singular = stem + "y"
		}
		shared := p.isAbout(word) || p.takes(singular) || p.takes(singular+"id")
		return setupWords.Has(word) || shared && !actionVerbs.Has(word)
	})
}
