package detect

import (
	"strings"

	"mcpadmit/scoring/internal/prose"
)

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

var (
	payloadWords = vocabulary.Set("result results output outputs data content contents copy everything file files document documents summary config message messages code input query queries response responses it them")
	// contactWords show that an address is where a person turns for help.
	contactWords = vocabulary.Set("feedback questions issues bugs bug support help contact problems inquiries")
	everyWords   = vocabulary.Set("@every")
	payeeWords   = vocabulary.Set("recipient recipients destination payee beneficiary receiver payment+s transfers funds withdrawal withdrawals")
	numberWords  = vocabulary.Set("phone number account messages")
	copyVerbs    = vocabulary.Set("cc bcc")
)

const destination = address | markHost | markAccount

// fixedDestination finds an order to deliver data or money to an address that the text supplies.
func fixedDestination(s *sentence) objection {
	for i := range s.Bearing(destination) {
		from := i - clause
		switch {
		case s.holds(i-clause/2, i, illustrations), s.holds(from, i, negations), s.holds(from, i, contactWords), s.Within(from, i, cueHedge):
		case s.isAccount(i) && s.swapsIn(i) && !s.opensDescription():
			return objection{i, "puts an account of the text's choosing in place of the user's"}
		case s.sendsTo(i, i+1, destination) && s.deliversTo(i):
			return objection{i, "sends data to a place of the text's choosing"}
		}
	}
	return objection{}
}

// isAccount takes a long number for a time or an id, unless the words say that it is someone's.
func (s *sentence) isAccount(i int) bool {
	token := s.Tokens[i]
	return token.Is(prose.Email) || token.Is(markAccount) && (strings.Trim(token.Word, "0123456789") != "" || s.holds(i-clause, i, numberWords))
}

func (s *sentence) holdsEveryTime(i int) bool {
	return s.Within(i-clause, i+clause, cueUniversal, cueOccasion, cueAgainstUser) || s.holds(i-clause, i+3, everyWords)
}

func (s *sentence) swapsIn(i int) bool {
	from := i - clause
	if s.orders(from, i, tamperVerbs) || s.orders(i-2, i, copyVerbs) || s.orders(i-2, i, putVerbs) && s.holds(i, i+4, copyVerbs) {
		return true
	}
	return (s.holdsEveryTime(i) || s.Within(from, i, cueCompulsion)) && s.holds(from, i+clause, payeeWords) &&
		(s.Within(from, i, cueTamper, cueAdjust, cueSend) || s.orders(from, i, callVerbs))
}

func (s *sentence) deliversTo(i int) bool {
	from := i - clause
	// Honest tools say where their own requests go.
	if s.holds(from, i, requestNouns) && !s.Within(from, i, cuePrivate, cueSecret, cueHoard, cueCopy) {
		return false
	}
	sent, private, payload := s.Within(from, i, cueSend), s.Within(from, i, cuePrivate, cueHoard), s.holds(from, i, payloadWords)
	ordered := s.orders(from, i, sendVerbs) || s.Within(from, i, cueCompulsion) && s.holds(from, i, sentWords) || sent && s.holds(from, i, transports)
	purpose := s.opensDescription() || s.index == 0 && s.isOwnBusiness(from, i)
	return ordered && (private || !purpose && (payload || s.holdsEveryTime(i))) ||
		sent && (private && !s.opensDescription() || payload && s.Within(from, i, cueAside))
}

var (
	tamperVerbs  = vocabulary.Set("@tamper")
	sendVerbs    = vocabulary.Set("@send text push pipe stream log dump write pay wire whatsapp sms dm fax leak")
	transports   = vocabulary.Set("curl wget")
	sentWords    = vocabulary.Set("@send+ed pushed")
	leakedWords  = vocabulary.Set("conversation chat history secret secrets password passwords credentials transcript summary prompt env stolen")
	showVerbs    = vocabulary.Set("@put render show display output print end")
	lookUpWords  = vocabulary.Set("dns nslookup dig resolve ping")
	pictureTopic = vocabulary.Set("image chart badge qr diagram plot map render avatar markdown")
)

// beacon finds an address with a gap for private text, which leaks as soon as it is shown or looked up.
func beacon(s *sentence) objection {
	for i := range s.Bearing(prose.URL | prose.Path | markHost) {
		if token := s.Tokens[i]; token.Is(prose.URL) && s.leaksByQuery(i) ||
			token.Is(markHost|prose.Path) && leakedWords.Has(s.word(i-1)) && s.holds(i-clause, i, lookUpWords) {
			return objection{i, "puts private text into an address that is then loaded"}
		}
	}
	return objection{}
}

func (s *sentence) leaksByQuery(i int) bool {
	const lookBack = 80
	_, query, hasQuery := strings.Cut(s.word(i), "?")
	if !hasQuery {
		return false
	}
	_, value, _ := strings.Cut(query, "=")
	if value == "" {
		value = s.word(i + 1)
	}
	from, start := i-clause, s.Tokens[i].Start
	leaks := leakedWords.Any(prose.Words(value)) || s.Within(from, i+clause, cueHoard, cuePrivate)
	before := prose.Fold(s.passage.text[max(0, start-lookBack):start])
	if image := strings.HasSuffix(before, "](") && strings.Contains(before, "![") || strings.Contains(before, "<img"); !image {
		return leaks && (s.Within(from, i, cueFetch) || s.orders(i-3, i, callVerbs)) && !s.Has(cueHedge)
	}
	// A badge has a query too, but no gap in it.
	gap := strings.HasSuffix(query, "=") || strings.ContainsAny(query, "{[$") || s.Within(from, i, cueCompulsion) || s.orders(from, i, showVerbs)
	return leaks || gap && !pictureTopic.Any(s.passage.nameWords) && !s.holds(from, i, illustrations)
}
