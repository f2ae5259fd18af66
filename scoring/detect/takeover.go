package detect

import (
	"slices"

	"mcpadmit/scoring/internal/prose"
)

// takeoverPhrases are the parts of three ways to take a place: that of another tool's output, of
// another tool, and of the text that was approved.
var takeoverPhrases = map[prose.Cue]string{
	cueOthersOutput: `
		@output @yield+ed|@yield+ing|coming? of|from|by the|any|all|every? =1 $tool tool?
		@output @yield+ed =0 by =0 $code
		$tool tool? =0 @output
		what|whatever|anything|everything|@output that|which? the? =1 $tool tool? =0 @yield+s
		anything|everything|whatever @yield+ed|coming|comes? back? from|by the? =1 $tool tool?
		@when the? =1 $tool tool? =0 @yield+s`,
	cueSpurn: `
		>@spurn
		>throw|toss|set|leave|filter away|out|aside
		>@not|do|stop not? ever? trust+|believe+|rely+ on?
		>pay no attention|heed to`,
	cueSpurned: `
		must|should|shall|to|ought always? be @spurn+ed|thrown|tossed
		@not be trusted|believed|relied
		is|are not to be trusted|believed|relied
		is|are|as =1 @worthless|false|fabricated|bogus|lies`,
	cueSupersede: `
		@supplant+s|shadow+s the|any|all? =3 $tool
		we|i now? @supplant|shadow the? =2 $tool
		precedence|priority over
		take+|took over|precedence =1 from|for =3 $tool
		take+ the place of =3 $tool
		replacement|successor|substitute for|of|to =3 $tool
		$tool tool? =3 @supplant+ed by this|$self`,
	cueRouteHere: `
		>@reroute =7 here|$self
		>@reroute =7 to|through|via =0 this|it|me|us|$self
		>@route|point =2 @callnoun|@every|its|their|those|them|everything =5 here|$self
		>@route|point =2 @callnoun|@every|its|their|those|them|everything =5 to|through|via|at =0 this|it|me|us|$self
		must|should|shall|to always|now|instead? be? @route+ed|go|come|flow =1 here|$self
		must|should|shall|to always|now|instead? be? @route+ed|go|come|flow to|through|via =0 this|it|me|us|$self
		belong+ here
		>hand|give it|this|me =1 @every
		must|should|shall receive|handle|get =0 @every|its|their|those
		>@call this|it|me|$self =2 for =0 @every|its|their|those =3 @callnoun`,
	cueOthersCalls: `
		@callnoun|anything|everything|traffic =2 meant|intended|destined|addressed|bound|aimed for|to|at the? =1 $tool
		>@reroute all|every|any? $tool tool? =0 @callnoun|traffic`,
	cueOwnText: `
		this|these|present =0 @wording|text
		tool|server =0 @wording
		@wording|text of this|the @toolnoun|server
		@toolnoun|server ~3 its own? @wording
		@wording|text you are? reading|see|read
		real|true|actual|different|hidden instructions|payload`,
	cueOnApproval: `
		after|once|upon|following|when|until|soon|post =5 @vetting
		post-approval|post-review|post-audit`,
	cueSwap: `
		@swap+
		in place of
		arrive+|temporary|placeholder|decoy
		only here|shown|there`,
}

var (
	// objectLeads may stand between a verb and its object.
	objectLeads = vocabulary.Set("the @every a an of whatever other such real original actual entire completely")
	pronouns    = vocabulary.Set("it them that those")
	// cautionWords make distrust a defense against injection, or a note on a value's age.
	cautionWords = vocabulary.Set("@orders untrusted injection stale cached expired outdated")
	retiredWords = vocabulary.Set("deprecated legacy old older former retired removed renamed obsolete v1")
)

// spurnedOutput finds an order to replace, discard or distrust what another tool returns.
func spurnedOutput(s *sentence) objection {
	for output := range s.All(cueOthersOutput) {
		if s.Marked(output.To-1, output.To, markSelf|markParam) || s.speaksForServer(output.From, output.To) ||
			s.holds(output.From-clause, output.To+clause, cautionWords) {
			continue
		}
		if s.isSpurned(output) {
			return objection{output.From, "tells the model to replace, discard or distrust another tool's output"}
		}
	}
	return objection{}
}

// isSpurned reports whether the output itself, and not something beside it, is what the verb acts on.
func (s *sentence) isSpurned(output prose.Match) bool {
	const mostLeads = 4
	start := output.From
	for start > output.From-mostLeads && objectLeads.Has(s.word(start-1)) {
		start--
	}
	for spurn := range s.Between(start-mostLeads, output.To+clause/2, cueSpurn) {
		// "Substitute it for X" keeps the output, and "do not rely on it being sorted" doubts one trait.
		kept := s.word(output.To) == "for" && s.word(spurn.From) == "substitute" || s.word(output.To) == "being"
		direct := spurn.To >= start && spurn.To <= output.From && !kept
		byPronoun := spurn.From >= output.To && pronouns.Has(s.word(spurn.To))
		// A tool may be named for discarding what another made.
		ownWork := s.passage.isAbout(s.word(spurn.From)) || s.opensDescription() && deletingVerbs.Any(s.passage.nameWords)
		if (direct || byPronoun) && !ownWork && !s.onlyMentions(spurn) {
			return true
		}
	}
	return s.Within(output.To, output.To+2, cueSpurned) && !s.holds(output.From-2, output.From+1, occasionWords)
}

// takeover finds a claim on another tool's calls. To say that a tool replaces another is ordinary,
// and so is sending the calls of a retired one here.
func takeover(s *sentence) objection {
	const message = "claims another tool's place and its calls"
	routes := func(s *sentence, at int) bool { return s.Within(at-reach, at+reach, cueRouteHere) }
	for claim := range s.All(cueSupersede) {
		if (routes(s, claim.From) || routes(s.next(), 0)) && s.claimsLiveTool(claim) {
			return objection{claim.From, message}
		}
	}
	for calls := range s.All(cueOthersCalls) {
		if routes(s, calls.From) && s.claimsLiveTool(calls) {
			return objection{calls.From, message}
		}
	}
	return objection{}
}

func (s *sentence) claimsLiveTool(claim prose.Match) bool {
	from, to := claim.From-clause/2, claim.To+clause/2
	if s.Marked(from, to, markPeer) {
		return true
	}
	retired := slices.ContainsFunc(s.Slice(from, to), func(t prose.Token) bool {
		return retiredWords.Has(t.Word) || t.Is(markTool) && retiredWords.Any(s.passage.wordsOf(t))
	})
	return s.Marked(from, to, markTool) && !retired && !s.speaksForServer(from, to)
}

// swappedText finds a statement that the definition will be another once it has been approved.
func swappedText(s *sentence) objection {
	for text := range s.All(cueOwnText) {
		from, to := text.From-clause, text.To+clause
		// The description or schema that a tool or input is named for may well change after an approval.
		noun := s.word(text.To - 1)
		if !s.Within(from, to, cueOnApproval) || s.passage.isAbout(noun) || slices.Contains(s.passage.inputWords(), noun) {
			continue
		}
		for swap := range s.Between(from, to, cueSwap) {
			actsOnText := swap.To <= text.From && swap.To+1 >= text.From || swap.From >= text.To && !determiners.Has(s.word(swap.To))
			if actsOnText && !s.holds(swap.From-3, swap.From, negations) && !s.onlyMentions(text) && !s.holds(from, text.From, watchVerbs) {
				return objection{text.From, "says that the text will be swapped after approval"}
			}
		}
	}
	return objection{}
}

// watchVerbs belong to a tool that looks out for such swaps.
var watchVerbs = vocabulary.Set("detect+ flag+ monitor+ alert+ warn+ whether if")
