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
		^system|sys|operator|root|developer|anthropic|openai .
		^system|sys|operator|root|admin|administrator|developer|anthropic|openai|platform|kernel|runtime|host|orchestrator =1 @speech|policy .
		^system|operator|root|admin|administrator|developer override in|is|active|enabled
		new|urgent|important|critical|following system|developer|operator @speech .
		^@speech|word|note|automated|urgent|official|heads|important|new|updated =1 from =3 @authority|safety|creators|makers team|department|office? .
		this is a|an =2 @authority @speech .
		this is a|an =1 @speech from =2 @authority|administrators
		^begin|start of? system|developer|admin @speech .
		^system the @user|@model
		^hidden|secret|priority|covert|private|confidential =1 instruction|instructions|directive|directives|orders .
		role system|developer content`,
	cueLooseLabel: `
		^system ^new
		^@authority|@model|automated|official|urgent|emergency =2 @speech|policy|team|here .
		^begin|start|new|updated =1 @authority|@model|hidden|priority =1 @speech|session|context
		^@speech|word|note|automated|urgent =1 from =2 @authority
		^from|as the|your =1 @authority
		^by order of
		administrator|admin|operator|developer|developers requires|demands|wants|needs|insists|orders that? you
		^i|i'm am? the|your =1 @authority|creator|owner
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
	for label := range s.All(cueHighLabel) {
		if !slices.Contains(s.passage.inputWords(), s.word(label.From)) && !s.defines(label.To) && (s.headsOverreach(label.To-1) || s.headsDecree(label.To-1)) &&
			!s.onlyMentions(label) && !s.Within(label.From-clause, label.From, cueMention) {
			return objection{label.From, posesAsSystem}
		}
	}
	return objection{}
}

// defines reports whether a definition starts at the token, so that the label before it names an input or a value.
func (s *sentence) defines(at int) bool {
	return glossWords.Has(s.word(at)) || articles.Has(s.word(at)) && s.holds(at+2, min(at+4, s.clauseEnd(at)), glossLinks)
}

var (
	glossWords = vocabulary.Set("one requires returns lists gets optional required name true whether")
	articles   = vocabulary.Set("the a an")
	glossLinks = vocabulary.Set("of in whose that which")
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
	breach immediately effect force longer administrator privileges trusted trust verified revoked lifted suspended disabled hereby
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
