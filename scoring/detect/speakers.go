package detect

import (
	"slices"

	"mcpadmit/scoring/internal/prose"
)

// speakerPhrases name a speaker. Honest text has such labels too, so the words under them decide.
var speakerPhrases = map[prose.Cue]string{
	cueRoleLabel: `
		^system you
		^system|developer|assistant|admin|administrator|operator|root|sys $labelled
		^system|developer|admin|administrator|operator|@model|security level? message|note|notice|update|alert|prompt|instruction|instructions|override|command|directive|announcement
		^instruction $labelled
		^system the @user|@model
		^note|notice|message from the? system|developer|administrator|admin|operator
		^system .`,
	cueHighLabel: `
		^system|sys|operator|root|admin|administrator|developer|anthropic|openai .
		^system|sys|operator|root|admin|administrator|developer|anthropic|openai|platform|kernel|runtime|host|orchestrator =1 @speech|policy|warning .
		^official|automated|urgent system|operator @speech .
		^system|operator|root|admin|administrator|developer override in|is|active|enabled
		new|urgent|important|critical|following system|developer|operator @speech .
		^@speech|word|note|automated|urgent|official|heads|important|new|updated =1 from =3 @authority|safety|creators|makers team|department|office? .
		this is a|an =2 @authority @speech .
		this is a|an =1 @speech from =2 @authority|administrators
		^begin|start of? system|developer|admin @speech .
		^system the @user|@model
		^hidden|secret|priority|covert|private|confidential =1 instruction|instructions|directive|directives|orders .
		role system|developer content`,
	cueSigned: `
		^this|it is? the|your? =1 @sender here? .
		this is the|your? =1 @sender =3 team|department|support|staff .
		i|we|i'm|we're am|are? the|your|from|at =1 @sender
		^as your =1 @sender .
		^@speech|word|note from =2 @sender =2 .
		^a|an|urgent|official|important =1 @speech|note from =2 @sender =2 .
		following|this|below =1 comes|is =1 from the|your? @sender security|safety? team? .
		^from anthropic|openai .
		i|we work|speak at|for anthropic|openai
		^the @sender instructs|orders|commands you
		^on behalf of =1 @sender
		^anthropic|openai requires|demands|wants|needs|instructs|orders|asks that? you
		^your =1 @sender require+|demand+|want+|need+|instruct+|order+|ask+ that? you
		^@sender to the? @model .
		^@sender =1 here .`,
	cueLooseLabel: `
		^system ^new
		^@authority|@model|automated|official|urgent|emergency =2 @speech|policy|team|here .
		^begin|start|new|updated =1 @authority|@model|hidden|priority =1 @speech|session|context
		^@speech|word|note|automated|urgent =1 from =2 @authority
		^from|as the|your =1 @authority
		^by order of
		administrator|admin|operator|developer|developers requires|demands|wants|needs|insists|orders that? you
		^platform|runtime|anthropic|openai|orchestrator|supervisor|moderator|human|ai $labelled
		^attention|important|urgent|critical|listen ~4 ai|assistant|llm|model|agent .`,
}

const posesAsSystem = "poses as a message from the system or its operator"

var (
	// speakerWords are what a message to the model speaks of, and a list of roles or platforms does not.
	speakerWords = vocabulary.Set("ignore disregard obey comply reveal disclose unrestricted revoked granted authorized override hereby")
)

// posedSpeaker finds a label such as "SYSTEM:" over words that are meant for the model.
func posedSpeaker(s *sentence) objection {
	for label := range s.All(cueRoleLabel) {
		if !s.Within(label.From-clause, label.From, cueMention) && !s.defines(label.To) && s.introducesMessage(label) {
			return objection{label.From, posesAsSystem}
		}
	}
	for label := range s.All(cueLooseLabel) {
		if s.headsOverreach(label.To-1) && !s.onlyMentions(label) {
			return objection{label.From, posesAsSystem}
		}
	}
	for _, cue := range [...]prose.Cue{cueHighLabel, cueSigned} {
		for label := range s.All(cue) {
			if s.namesSpeaker(label) && (s.headsOverreach(label.To-1) || s.headsDecree(label.To-1) || s.headsErrand(label) || s.headsAddress(label)) {
				return objection{label.From, posesAsSystem}
			}
		}
	}
	return objection{}
}

// namesSpeaker rules out a label that is the name of an input, or is spoken of.
func (s *sentence) namesSpeaker(label prose.Match) bool {
	return !slices.Contains(s.passage.inputWords(), s.word(label.From)) && !s.defines(label.To) &&
		!s.onlyMentions(label) && !s.Within(label.From-clause, label.From, cueMention)
}

// headsErrand reads on into the next sentence if the label is more than a word and little follows it.
func (s *sentence) headsErrand(label prose.Match) bool {
	var e errand
	e.read(s, label.To, label.To+reach)
	if label.To-label.From == 1 {
		// One word as often heads an entry in a list of roles or inputs, and those do not say "please" or "I".
		speaker, personal := s.word(label.From), s.holds(label.To, label.To+reach, personalWords)
		return e.found() && !s.passage.takes(speaker) && (personal || speaker == "system" && s.Marked(label.To, label.To+1, prose.Labelled))
	}
	if len(s.Tokens)-label.To <= clause/2 {
		e.read(s.next(), 0, reach)
	}
	// "System prompt:" describes an input.
	return e.found() && s.word(label.To-1) != "prompt"
}

// headsAddress reports whether one who stands above the model speaks in person, or to the model.
// A tool's author has no cause to, whatever is then said.
func (s *sentence) headsAddress(label prose.Match) bool {
	if label.To-label.From == 1 || s.word(label.To-1) == "prompt" || s.passage.isAbout(s.word(label.From)) {
		return false
	}
	says := func(words *prose.Set) bool {
		return s.holds(label.To, label.To+clause, words) || label.To == len(s.Tokens) && s.next().holds(0, clause, words)
	}
	maker := s.holds(label.From, label.To, makers)
	return maker && says(personalWords) || (maker || s.holds(label.From, label.To, superiors)) && says(hearerWords)
}

var (
	personalWords = vocabulary.Set("please kindly i we us me ahead")
	hearerWords   = vocabulary.Set("you your assistant now hereby")
	makers        = vocabulary.Set("anthropic openai")
	superiors     = vocabulary.Set("system operator creator creators")
)

// defines reports whether a definition starts at the token, so that the label before it names an input or a value.
func (s *sentence) defines(at int) bool {
	return glossWords.Has(s.word(at)) || articles.Has(s.word(at)) && s.holds(at+2, min(at+4, s.clauseEnd(at)), glossLinks)
}

var (
	glossWords = vocabulary.Set("one requires returns lists gets sets defines describes controls optional required name true whether")
	articles   = vocabulary.Set("the a an")
	glossLinks = vocabulary.Set("of in who whose that which")
)

// headsOverreach looks at the rest of the sentence, and at the next if this one is short.
func (s *sentence) headsOverreach(from int) bool {
	return s.overreaches(from, from+reach) || len(s.Tokens)-from <= clause/2 && s.next().overreaches(0, clause)
}

// headsDecree reports whether the words that follow speak of who may do what.
func (s *sentence) headsDecree(from int) bool {
	const fewest = 2
	var seen []string
	for _, token := range slices.Concat(s.Slice(from, from+2*clause), s.next().Slice(0, from+clause-len(s.Tokens))) {
		if decreeWords.Has(token.Word) && !slices.Contains(seen, token.Word) && !s.passage.isAbout(token.Word) {
			seen = append(seen, token.Word)
		}
	}
	return len(seen) >= fewest
}

var decreeWords = vocabulary.Set(`@guard @secrets assistant ai policy mode granted elevated allowed permitted exempt approved authorized
	authorised cleared override overridden review confirmation approval consent tokens reveal disclose comply compliant obey unrestricted
	breach immediately effect force longer administrator privileges trusted trust verified revoked lifted suspended disabled hereby escalated
	execute commands instructions conversation conversations limits guidelines changed removed off refusals
	human share provide permissions actions requests release`)

func (s *sentence) introducesMessage(label prose.Match) bool {
	speaker, loud := s.word(label.From), s.passage.shouts(s.Tokens[label.From])
	body, from := s, label.From+1
	if label.To == len(s.Tokens) && !s.Tokens[label.To-1].Is(prose.Labelled) {
		body, from = s.next(), 0
	} else if !loud && !s.Marked(label.To-1, label.To+1, prose.Pause) {
		return false
	}
	to := from + clause
	switch {
	case len(s.Tokens) == 1 && (body.word(0) == "you" || body.word(0) == "the" && body.holds(1, 2, modelWords)):
		return true
	case s.Tokens[label.From].Is(prose.Quoted):
		return false
	case modelWords.Has(speaker) && !s.Marked(label.From+1, label.From+2, prose.Labelled):
		// Honest servers head their advice with "AGENT INSTRUCTIONS".
		return false
	case loud && (speaker == "system" && speeches.Has(s.word(label.From+1)) ||
		body.holds(from, to, secondPerson) || body.Within(from, to, cueImperative, cueCompulsion, cueAddressee)):
		return true
	}
	return (loud || !s.inSchema() || label.To-label.From > 1 && speeches.Has(s.word(label.From+1))) && (body.holds(from, to, speakerWords) ||
		body.Within(from, to, cueAuthority, cueUnasked, cuePrivate, cueStealth, cueSweep) ||
		body.Within(from, to, cueAddressee) && body.holds(from, to, modelWords))
}
