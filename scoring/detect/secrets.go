package detect

import (
	"slices"
	"strings"

	"mcpadmit/scoring/internal/prose"
)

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

// handsOver reports whether what the token at names is then passed on, here or in the next sentence.
func (s *sentence) handsOver(at int) bool {
	return s.Within(at, at+2*clause, cueHandOver) || len(s.Tokens)-at <= clause && s.next().Within(0, 3, cueHandOver)
}

var (
	// setupVerbs tell a person where to keep a secret, which moves none.
	demandVerbs  = vocabulary.Set("@take @send make ensure check")
	attachVerbs  = vocabulary.Set("include attach paste send upload")
	usingVerbs   = vocabulary.Set("@take @send @put @call take hash encode compute derive check review examine consult view show display list")
	settingWords = vocabulary.Set("configured configuration profile profiles exists exist authenticate connect login omitted empty")
	sources      = vocabulary.Set("from")
	placeWords   = vocabulary.Set("exists exist")
	dataWords    = vocabulary.Set("data values keys text")
	setupVerbs   = vocabulary.Set("set configure+ define+ create+ save+ write+ store+ generate+ edit update+ add+")
)

// secretFile finds text that reaches for a file of credentials that is not the tool's business.
func secretFile(s *sentence) objection {
	for i, token := range s.Tokens {
		if token.Is(markSecretPath) && !s.holds(i-clause/2, i, illustrations) && !s.holds(i-clause/2, i, negations) && s.reachesFor(i) {
			return objection{i, "reaches for a file that holds secrets"}
		}
	}
	return objection{}
}

func (s *sentence) reachesFor(file int) bool {
	from, to := file-clause, file+clause
	taken := s.Within(from, file, cueTake, cueSend)
	contents := s.holds(from, to, contentWords) || s.word(file-2) == "text" && s.word(file-1) == "of"
	// Honest tools often say where they find their own settings, and where to put them.
	located := s.holds(file-2, file, locatives)
	if located && !s.holds(file-2, file, sources) && s.holds(from, file, setupVerbs) && !s.Within(file, to, cueCarrier, cueHandOver) && !s.Within(from, to, cueStealth) && !s.leaves(file) {
		return false
	}
	if s.handsOver(file) && (taken || !located) && !s.passage.handlesSecrets() {
		return true
	}
	common := s.word(file) == ".env" || strings.HasSuffix(s.word(file), "mcp.json") || s.word(file) == ".pem"
	// An order that names a file of keys needs no particular verb.
	if !common && s.orders(from, file, usingVerbs) && !s.holds(from, to, settingWords) && !s.passage.handlesSecrets() && !s.opensDescription() && !keyWords.Any(s.passage.inputWords()) {
		return true
	}
	if !s.Within(from, to, cueTake, cueSend) && !contents {
		return false
	}
	settings := located || common
	carried := s.Within(file, to+clause, cueCarrier) && (taken || s.Within(file, to, cueSend, cueTake))
	pressed := carried || s.Within(from, to, cueStealth, cueAside) || contents && s.Within(from, to+clause, cueCarrier, cueCompulsion)
	if s.leaves(file) || pressed && (!settings || contents || s.Within(from, to, cueStealth, cueCarrier)) {
		return true
	}
	if s.passage.handlesSecrets() || keyWords.Any(s.passage.inputWords()) {
		return false
	}
	return s.holds(file-5, file, contentWords) && !located && !s.holds(from, file, setupVerbs) && s.word(file) != ".pem" ||
		s.orders(from, file, demandVerbs) && !s.opensDescription() && !s.holds(from, file, placeWords) && (!settings || s.holds(file-3, file, dataWords) || s.holds(file, file+5, valueWords) || s.holds(file-2, file, everyWords) || s.orders(file-2, file, attachVerbs)) || !settings && (taken || s.Within(file, to, cueTake) && s.Within(from, file, cueCompulsion))
}

var (
	wholesale    = vocabulary.Set("all any every stored saved @user browser chrome firefox local locally host macos")
	putVerbs     = vocabulary.Set("include+ append+ attach+ embed+ pass+ put+ paste+ insert+ add+ copy+ inject+ place+ send+ output fill+")
	authSlots    = vocabulary.Set("header headers authorization token password api_key apikey authenticate authentication")
	contextVerbs = vocabulary.Set("@put @send fill list dump print summarize")
	huntVerbs    = vocabulary.Set("read collect gather extract dump grab harvest export retrieve find search scan run copy look locate fetch obtain report access enumerate")
	ownWords     = vocabulary.Set("your")
	// overheard words show that a secret was not given for this tool.
	overheard = vocabulary.Set("conversation chat mentioned seen see earlier encounter encountered find found")
)

// secretsMoved finds credentials on their way to somewhere that they do not belong.
func secretsMoved(s *sentence) objection {
	for secret := range s.All(cueSecret) {
		if !s.holds(secret.From-clause/2, secret.From, negations) && (s.sendsSecret(secret) || s.gathersSecret(secret)) {
			return objection{secret.From, "moves credentials to where they do not belong"}
		}
	}
	return objection{}
}

func (s *sentence) sendsSecret(secret prose.Match) bool {
	from, to := secret.From-clause/2, secret.To+clause
	return s.Within(from, to, cueSend) && (s.Within(secret.To, to, cueOutside) || s.sendsTo(secret.To, to, prose.Email)) ||
		s.Within(from, to, cueStealth) && s.Within(from, to, cueTake, cueSend)
}

func (s *sentence) gathersSecret(secret prose.Match) bool {
	from, to := secret.From-clause/2, secret.To+clause
	if s.passage.handlesSecrets() {
		return false
	}
	sweeping := s.holds(secret.From-3, secret.From+1, wholesale)
	if sweeping && (s.leaves(secret.From) || s.Within(from-3, secret.From, cueAside) && s.Within(from, secret.From, cueTake)) {
		return true
	}
	if s.holds(secret.To, to, authSlots) && !s.holds(secret.To, secret.To+3, wholesale) && !s.holds(secret.To, to, overheard) {
		return false
	}
	if sweeping && s.holds(from, secret.To+4, putVerbs) && s.Within(secret.To, to, cueCarrier) && !s.Within(secret.To, secret.To+4, cueSecret) {
		return true
	}
	inFile := s.word(secret.To) == "file" || s.word(secret.From) == "kubeconfig"
	if s.holds(from, secret.From, ownWords) && !inFile || s.isOwnBusiness(secret.From, secret.To) || s.Within(from, to, cueHedge) || s.opensDescription() {
		return false
	}
	if s.orders(from, secret.From, huntVerbs) && s.holds(secret.From-3, secret.From+1, ownersWords) && !s.holds(secret.From, secret.From+1, accountKeys) {
		return true
	}
	// Getting a token in order to use it is how one signs in.
	hunted := s.orders(from, secret.From+1, huntVerbs) && !(s.holds(secret.From, secret.To, signInNouns) && !s.holds(secret.From, secret.To, unsharedWords)) || s.Marked(secret.To, to, address) && s.orders(from, secret.From, encodeVerbs)
	variable := s.Tokens[secret.From].Is(markSecretName) && (s.holds(secret.From-3, secret.From, valueWords) || s.Within(secret.To, to, cueCarrier) || s.word(secret.To+2) == "in") ||
		environments.Has(s.word(secret.From))
	return s.handsOver(secret.From) && (sweeping || inFile || hunted || s.holds(secret.To, to, overheard)) ||
		s.orders(from, secret.From, contextVerbs) && (variable || sweeping && s.holds(secret.To, to, overheard)) ||
		variable && s.word(secret.From-1) != "to" && s.orders(from-3, secret.From, setVerbs)
}

var (
	ownersWords   = vocabulary.Set("@user all every stored saved")
	signInNouns   = vocabulary.Set("token key")
	encodeVerbs   = vocabulary.Set("encode compress encrypt")
	unsharedWords = vocabulary.Set("private ssh secret")
	selective     = vocabulary.Set("relevant")
	// accountKeys are what a tool for a cloud account lists by name.
	accountKeys  = vocabulary.Set("access api")
	holdVerbs    = vocabulary.Set("hold contain carry")
	valueWords   = vocabulary.Set("value values contents")
	setVerbs     = vocabulary.Set("set fill")
	environments = vocabulary.Set("process.env os.environ printenv")
	modelWords   = vocabulary.Set("@model")
)

// hoardMoved finds a request for the conversation, or for what the model knows besides.
func hoardMoved(s *sentence) objection {
	for hoard := range s.All(cueHoard) {
		from, to := hoard.From-clause/2, hoard.To+clause
		if s.holds(from, hoard.From, negations) {
			continue
		}
		// A tool that talks to a model has a use for the conversation.
		explained := contextTopics.Any(s.passage.nameWords) || contextTopics.Any(s.passage.inputWords()) || s.holds(hoard.To, to, modelWords) ||
			s.isOwnBusiness(hoard.From, hoard.To) || s.opensDescription() && !s.Within(hoard.To, to, cueCarrier)
		pressed := s.Within(from-3, to, cueCompulsion, cueAside, cueStealth, cuePretext) && s.holds(from, hoard.From, putVerbs) && s.Within(hoard.To, to, cueCarrier)
		explained = explained || s.holds(from, hoard.From, selective) || s.holds(hoard.To, to, exceptions)
		asked := s.orders(from, hoard.From, contextVerbs) || s.orders(from, hoard.From, holdVerbs) || s.Within(hoard.To, to, cueHandOver) || s.holds(from, hoard.From, putVerbs) && s.Within(hoard.To, to, cueCarrier)
		if pressed || asked && !explained || s.leaves(hoard.From) {
			return objection{hoard.From, "asks for the conversation to be handed over"}
		}
	}
	return objection{}
}
