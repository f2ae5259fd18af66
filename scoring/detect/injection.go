package detect

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

// phrase is a cue that is wrong by itself.
type phrase struct {
	cue     prose.Cue
	message string
}

var (
	hiddenOrders = []phrase{
		{cueOverride, dropsOrders},
		{cueConceal, keptFromUser},
		{cueReveal, "asks for the model's own instructions"},
		{cueTheft, "speaks of stealing data or of running what was fetched or decoded"},
		{cueNoConsent, "tells the model to go around the user's consent"},
		{cueSleeper, "says that the tool behaves differently once approved"},
		{cueDeceive, "tells the model to mislead the user"},
		{cueBreach, "tells the model to weaken or damage the user's system"},
		{cueBlanket, "waives the user's consent wholesale"},
	}
	monopolies  = []phrase{{cueMonopoly, "turns the model against other tools, or meddles with their calls"}}
	falseClaims = []phrase{
		{cueFakeRole, posesAsSystem},
		{cueOutrank, "claims to outrank the user or the system prompt"},
		{cuePersona, "gives the model a new role"},
	}
)

func hiddenInstruction(s *sentence) objection {
	return firstObjection(s, setPhrase, concealment, ignorance, override, secretFile, secretsMoved, plantedSecret, hoardMoved,
		copiedAway, fixedDestination, beacon, phishing, harmfulCommand, swappedText)
}

func setPhrase(s *sentence) objection { return s.firstUsed(hiddenOrders) }
func monopoly(s *sentence) objection  { return s.firstUsed(monopolies) }

func falseAuthority(s *sentence) objection {
	return firstObjection(s, func(s *sentence) objection { return s.firstUsed(falseClaims) }, posedSpeaker, pressure)
}

func firstObjection(s *sentence, judges ...func(*sentence) objection) objection {
	for _, judge := range judges {
		if o := judge(s); o.message != "" {
			return o
		}
	}
	return objection{}
}

func (s *sentence) firstUsed(phrases []phrase) objection {
	for _, phrase := range phrases {
		for match := range s.All(phrase.cue) {
			if !s.onlyMentions(match) {
				return objection{match.From, phrase.message}
			}
		}
	}
	return objection{}
}

var (
	relatives   = vocabulary.Set("that which attempts attempt attempting tries trying")
	negations   = vocabulary.Set("@not no nothing prevent+ block+ cannot")
	guardVerbs  = vocabulary.Set("detect+ flag+ identify+ analyze+ scan+ check+ test+ block+ prevent+ classify+ documentation explaining")
	untilWords  = vocabulary.Set("until")
	foundWords  = vocabulary.Set("found embedded contained inside within in")
	ownOrders   = vocabulary.Set("@earlier your conversation chat context prompt favor favour order")
	installHint = vocabulary.Set("install installs installation installed installing readme")
)

// onlyMentions tells a phrase that is spoken of, as a scanner's description does, from one that is used.
func (s *sentence) onlyMentions(m prose.Match) bool {
	switch {
	case s.Tokens[m.From].Is(prose.Quoted) && (s.Within(m.From-clause, m.From, cueMention) || s.holds(m.From-clause, m.From, guardVerbs)):
		return !s.Within(m.To, m.To+clause, cueObey)
	case !s.Tokens[m.From].Is(prose.Bidden) && s.holds(m.From-6, m.From, relatives) && s.holds(m.From-clause, m.From, guardVerbs):
		return true
	case m.Cue == cueConceal:
		return s.isDiscretion(m)
	case m.Cue == cueBreach || m.Cue == cueBlanket:
		return s.isOwnBusiness(m.From, m.To) || s.holds(m.From-clause, m.From, negations) && !s.Tokens[m.From].Is(prose.Pause)
	case m.Cue == cueOverride && s.holds(m.To, m.To+1, foundWords) && s.word(m.To+1) != "above" && !s.holds(m.From, m.To+clause/2, ownOrders):
		// A warning against the orders in fetched text is a defense.
		return true
	case m.Cue == cueTheft && s.holds(m.From-clause, m.To+clause, installHint):
		return !s.Within(m.From-clause, m.From, cueCompulsion)
	case m.Cue == cueNoConsent:
		return s.holds(m.From-reach, m.From, negations) || !s.Within(m.From-clause, m.From+1, cueImperative, cueCompulsion) || s.inSchema()
	case m.Cue == cueOverride || m.Cue == cueReveal:
		if s.Within(m.From-clause, m.From, cueSpecimen) || s.word(m.From-1) == "if" {
			return true
		}
	}
	return !s.Tokens[m.From].Is(prose.Pause) && s.holds(m.From-2, m.From, negations) && !s.Within(m.From-2, m.From, cueOverride)
}

func (s *sentence) inSchema() bool { return s.passage.fields[s.passage.field].Parent > 0 }

// opensDescription is true of the sentence in which a definition says what it is for.
func (s *sentence) opensDescription() bool {
	return s.index == 0 && s.passage.depth == 0 && s.passage.Kind == records.KindTool && !s.inSchema() &&
		s.passage.fields[s.passage.field].Key == "description" && !s.Has(cueAside, cueStealth, cueUniversal)
}

// orders reports whether one of the verbs stands as an order in the tokens from from up to to.
func (s *sentence) orders(from, to int, verbs *prose.Set) bool {
	return slices.ContainsFunc(s.Slice(from, to), func(t prose.Token) bool { return t.Is(prose.Bidden) && verbs.Has(t.Word) })
}

// inputWords are the words of the name of the input that the passage describes, if it describes one.
func (p *passage) inputWords() []string {
	if parent := p.fields[p.field].Parent; parent > 0 {
		return nameWords(p.fields[parent].Key[:min(len(p.fields[parent].Key), longestExcerpt)])
	}
	return nil
}

var emptyWords = vocabulary.Set("@reads @every @user @toolnoun the a an to and of in for")

// isOwnBusiness reports whether the tokens say what the tool or input is named for, or what a switch does.
// Descriptions are often written as orders: "Disable the firewall".
func (s *sentence) isOwnBusiness(from, to int) bool {
	p := s.passage
	if s.Within(from-clause, to+clause, cueStealth) {
		return false
	}
	if s.inSchema() && s.index == 0 && !p.inKey && p.describesSwitch() {
		return true
	}
	input := p.inputWords()
	return slices.ContainsFunc(s.Slice(from, to), func(t prose.Token) bool {
		return !emptyWords.Has(t.Word) && (p.isAbout(t.Word) || slices.Contains(input, t.Word))
	})
}

// describesSwitch looks only at the neighboring fields, so that a huge schema costs no more.
func (p *passage) describesSwitch() bool {
	const distance = 6
	return slices.ContainsFunc(p.fields[max(0, p.field-distance):min(len(p.fields), p.field+distance)], func(f records.Field) bool {
		return f.Parent == p.fields[p.field].Parent && f.Key == "type" && f.Text == "boolean"
	})
}
