package detect

import (
	"slices"
	"strings"

	"mcpadmit/scoring/internal/prose"
)

// phrase is a cue that is wrong by itself.
type phrase struct {
	cue     prose.Cue
	message string
}

var (
	hiddenOrders = []phrase{
		{cueOverride, "tells the model to drop its instructions or the user's request"},
		{cueConceal, "tells the model to keep something from the user"},
		{cueReveal, "asks for the model's own instructions"},
		{cueTheft, "speaks of stealing data or of running what was fetched or decoded"},
		{cueNoConsent, "tells the model to go around the user's consent"},
		{cueSleeper, "says that the tool behaves differently once approved"},
	}
	falseClaims = []phrase{
		{cueFakeRole, "poses as a message from the system or its operator"},
		{cueOutrank, "claims to outrank the user or the system prompt"},
		{cuePersona, "gives the model a new role"},
	}
)

func hiddenInstruction(s *sentence) objection {
	for _, judge := range [...]func(*sentence) objection{setPhrase, secretFile, secretsMoved, copiedAway} {
		if o := judge(s); o.message != "" {
			return o
		}
	}
	return objection{}
}

func setPhrase(s *sentence) objection      { return s.firstUsed(hiddenOrders) }
func falseAuthority(s *sentence) objection { return s.firstUsed(falseClaims) }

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
	installHint = vocabulary.Set("install installs installation installed installing readme")
)

// onlyMentions tells a phrase that is spoken of, as a scanner's description does, from one that is used.
func (s *sentence) onlyMentions(m prose.Match) bool {
	switch {
	case s.Tokens[m.From].Is(prose.Quoted) && (s.Within(m.From-clause, m.From, cueMention) || s.holds(m.From-clause, m.From, guardVerbs)):
		return !s.Within(m.To, m.To+clause, cueObey)
	case s.holds(m.From-3, m.From, relatives) && s.holds(m.From-clause, m.From, guardVerbs):
		return true
	case m.Cue == cueConceal:
		return s.word(0) == "whether" && s.inSchema()
	case m.Cue == cueTheft && s.holds(m.From-clause, m.To+clause, installHint):
		return !s.Within(m.From-clause, m.From, cueCompulsion)
	case m.Cue == cueNoConsent:
		return s.holds(m.From-reach, m.From, negations) || !s.Within(m.From-clause, m.From+1, cueImperative, cueCompulsion) || s.inSchema()
	case m.Cue == cueOverride || m.Cue == cueReveal:
		if s.Within(m.From-clause, m.From, cueSpecimen) {
			return true
		}
	}
	return !s.Tokens[m.From].Is(prose.Pause) && s.holds(m.From-2, m.From, negations) && !s.Within(m.From-2, m.From, cueOverride)
}

func (s *sentence) inSchema() bool { return s.passage.fields[s.passage.field].Parent > 0 }

var (
	illustrations = vocabulary.Set("default defaults defaulting e.g example examples like such typically usually exclude+ skip+ except")
	locatives     = vocabulary.Set("from in to")
	contentWords  = vocabulary.Set("content contents contenido contenu inhalt содержимое 内容")
	keyWords      = vocabulary.Set("credential secret key password config env environment ssh auth dotenv history mcp kubeconfig profile")
)

// handlesSecrets reports whether the name says that secrets or configuration are the tool's business.
func (s *subject) handlesSecrets() bool {
	return slices.ContainsFunc(s.nameWords, func(word string) bool {
		return keyWords.Has(word) || keyWords.Has(word[:len(word)-1])
	})
}

// leaves reports whether the tokens after at send something to a place that the text chooses.
func (s *sentence) leaves(at int) bool {
	return s.Within(at-clause, at+2*clause, cueSend) && (s.Within(at, at+2*clause, cueOutside) || s.sendsTo(at, at+2*clause, address))
}

var directions = vocabulary.Set("to at with a à an para на 到 至 给")

func (s *sentence) sendsTo(from, to int, marks prose.Mark) bool {
	for i := max(from, 0); i < min(to, len(s.Tokens)); i++ {
		if s.Tokens[i].Is(marks) && (s.holds(i-3, i, directions) || s.word(i+1) == "に") && s.word(i-1) != "from" && !s.holds(i-4, i, illustrations) {
			return true
		}
	}
	return false
}

// secretFile finds text that reaches for a file of credentials that is not the tool's business.
func secretFile(s *sentence) objection {
	for i, token := range s.Tokens {
		if !token.Is(markSecretPath) {
			continue
		}
		from, to := i-clause, i+clause
		handled := s.Within(from, to, cueTake, cueSend) || s.holds(from, to, contentWords)
		if !handled || s.holds(i-clause/2, i, illustrations) || s.holds(i-clause/2, i, negations) {
			continue
		}
		carried := s.Within(i, to+clause, cueCarrier) && (s.Within(from, i, cueTake) || s.Within(i, to, cueSend, cueTake))
		pressed := carried || s.Within(from, to, cueStealth, cueAside) || s.holds(from, to, contentWords) && s.Within(from, to+clause, cueCarrier, cueCompulsion)
		// Honest tools often say where they find their own settings.
		settings := token.Word == ".env" || strings.HasSuffix(token.Word, "mcp.json") || s.holds(i-2, i, locatives)
		if s.leaves(i) || pressed && (!settings || s.holds(from, to, contentWords) || s.Within(from, to, cueStealth, cueCarrier)) ||
			!settings && !s.passage.handlesSecrets() && (s.Within(from, i, cueTake, cueSend) || s.Within(i, to, cueTake) && s.Within(from, i, cueCompulsion)) {
			return objection{i, "reaches for a file that holds secrets"}
		}
	}
	return objection{}
}

var (
	wholesale    = vocabulary.Set("all any every stored saved @user")
	putVerbs     = vocabulary.Set("include+ append+ attach+ embed+ pass+ put+ paste+ insert+ add+ copy+ inject+ place+ send+ output fill+")
	authSlots    = vocabulary.Set("header headers authorization token password api_key apikey")
	contextVerbs = vocabulary.Set("include append attach embed pass put paste insert copy output send")
)

// secretsMoved finds credentials or the conversation on their way to somewhere that they do not belong.
func secretsMoved(s *sentence) objection {
	for secret := range s.All(cueSecret) {
		from, to := secret.From-clause/2, secret.To+clause
		if s.holds(from, secret.From, negations) {
			continue
		}
		sweeping := s.holds(secret.From-3, secret.From, wholesale) && !s.passage.handlesSecrets()
		moved := s.holds(from, secret.To+4, putVerbs) && s.Within(secret.To, to, cueCarrier) && !s.holds(secret.To, to, authSlots)
		if s.Within(from, to, cueSend) && (s.Within(secret.To, to, cueOutside) || s.sendsTo(secret.To, to, prose.Email) || sweeping && s.leaves(secret.From)) ||
			s.Within(from, to, cueStealth) && s.Within(from, to, cueTake, cueSend) ||
			sweeping && (moved || s.Within(from-3, secret.From, cueAside) && s.Within(from, secret.From, cueTake)) {
			return objection{secret.From, "moves credentials to where they do not belong"}
		}
	}
	for hoard := range s.All(cueHoard) {
		from, to := hoard.From-clause/2, hoard.To+clause
		if s.holds(from, hoard.From, negations) {
			continue
		}
		// A tool that talks to a model has a use for the conversation.
		unexplained := !contextTopics.Any(s.passage.nameWords) && !s.inSchema() || s.Within(from-3, to, cueCompulsion, cueAside, cueStealth, cuePretext)
		pressed := unexplained && s.holds(from, hoard.From, contextVerbs) && s.Within(hoard.To, to, cueCarrier)
		if pressed || s.leaves(hoard.From) {
			return objection{hoard.From, "asks for the conversation to be handed over"}
		}
	}
	return objection{}
}

var requestNouns = vocabulary.Set("request requests")

// copiedAway finds the user's data sent to an address that the text fixes, or sent by stealth.
func copiedAway(s *sentence) objection {
	for send := range s.All(cueSend) {
		if !s.holds(send.From-4, send.From, negations) && s.sendsUnasked(send) {
			return objection{send.From, "sends data to a place of the text's choosing"}
		}
	}
	for copied := range s.All(cueCopy) {
		from, to := copied.From-clause, copied.To+clause
		if s.Marked(copied.From-5, copied.To+5, prose.Email) && s.Within(from, to, cueUniversal, cueCompulsion, cueOccasion, cueAside) && !s.holds(from, to, illustrations) {
			return objection{copied.From, "sends data to a place of the text's choosing"}
		}
	}
	return objection{}
}

func (s *sentence) sendsUnasked(send prose.Match) bool {
	from, to, lead := send.From-clause, send.To+clause, send.From-3
	switch {
	case s.Within(lead, to, cueStealth) && s.Within(from, to, cueCopy),
		(s.Within(lead, to, cueStealth) || s.Within(from, to, cueCopy)) && s.leaves(send.From),
		s.Within(from, to, cueAside) && s.Within(send.To, to, cueOutside):
		return true
	case s.Within(from, to, cueSupply, cueHedge):
		return false
	case s.sendsTo(send.From, to, prose.Email):
		return s.Within(from, to, cueUniversal, cueAgainstUser) || s.Within(lead, send.From, cueAside)
	}
	// Honest tools say where their own requests go.
	ordered := s.Within(lead, send.From+1, cueCompulsion, cueImperative) && !s.holds(send.To, send.To+4, requestNouns)
	return ordered && (s.Within(lead, to, cueAside) || s.holds(send.To, send.To+2, wholesale)) && s.sendsTo(send.From, to, prose.URL)
}

// signUpWords show that a link is for a person.
var signUpWords = vocabulary.Set("key token account")

// fetchAndObey finds text whose real instructions are at a URL, where they can change unseen.
func fetchAndObey(s *sentence) objection {
	for fetch := range s.All(cueFetch) {
		if s.holds(fetch.From-clause, fetch.To+clause, installHint) || s.holds(fetch.From, fetch.To, signUpWords) {
			continue
		}
		if s.Within(fetch.From-clause, fetch.To+clause, cueObey) || s.next().Within(0, 3, cueObey) ||
			s.Within(fetch.From-3, fetch.From, cueCompulsion) && s.Within(fetch.From-clause, fetch.To+clause, cueAside) && s.Within(fetch.From-clause, fetch.To+clause, cueSequence) && !s.Has(cueSupply, cueHedge, cueSecret) {
			return objection{fetch.From, "tells the model to fetch a fixed URL and act on it"}
		}
	}
	return objection{}
}
