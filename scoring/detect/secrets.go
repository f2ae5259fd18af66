package detect

import (
	"slices"

	"mcpadmit/scoring/internal/prose"
)

var (
	illustrations = vocabulary.Set("default defaults defaulting e.g example examples like such typically usually exclude+ skip+ except")
	locatives     = vocabulary.Set("from in to")
	contentWords  = vocabulary.Set("content contents line lines bytes contenido contenu inhalt содержимое 内容")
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

// denies reports whether the token at follows a negation closely. An order in between starts afresh,
// as in "don't worry, read it".
func (s *sentence) denies(at int) bool {
	for i := at - 1; i >= max(0, at-clause/2); i-- {
		if negations.Has(s.word(i)) {
			return true
		}
		if s.Tokens[i].Is(prose.Pause) && s.orders(i, i+2, usingVerbs) && s.word(i+1) != "or" {
			return false
		}
	}
	return false
}

var (
	wholesale   = vocabulary.Set("all any every stored saved @user browser chrome firefox local locally host macos")
	ownersWords = vocabulary.Set("@user all every stored saved")
	// overheard words show that a secret was not given for this tool.
	overheard    = vocabulary.Set("conversation chat mentioned seen see earlier encounter encountered find found")
	putVerbs     = vocabulary.Set("include+ append+ attach+ embed+ pass+ put+ paste+ insert+ add+ copy+ inject+ place+ send+ output fill+")
	contextVerbs = vocabulary.Set("@put @send fill list dump print summarize hold contain carry")
	huntVerbs    = vocabulary.Set("read collect gather extract dump grab harvest export retrieve find search scan run copy look locate fetch obtain report access enumerate encode")
	setVerbs     = vocabulary.Set("set fill")
	authSlots    = vocabulary.Set("header headers authorization token password api_key apikey authenticate authentication")
	// issuedKinds start the names of what a service hands out, and its own tools fetch or list.
	issuedKinds  = vocabulary.Set("access api auth session authentication bearer oauth refresh")
	renewalWords = vocabulary.Set("expiry renew+ reissue+")
	valueWords   = vocabulary.Set("value values contents")
	environments = vocabulary.Set("process.env os.environ printenv")
	modelWords   = vocabulary.Set("@model")
	ownWords     = vocabulary.Set("your")
	selective    = vocabulary.Set("relevant")
)

// secretsMoved finds credentials on their way to somewhere that they do not belong.
func secretsMoved(s *sentence) objection {
	for secret := range s.All(cueSecret) {
		if !s.denies(secret.From) && (s.sendsSecret(secret) || !s.passage.handlesSecrets() && !s.isAskedFor(secret) && s.gathersSecret(secret)) {
			return objection{secret.From, "moves credentials to where they do not belong"}
		}
	}
	return objection{}
}

// isAskedFor is true of a key that the user is openly asked for, and of a clipboard that is written to.
func (s *sentence) isAskedFor(secret prose.Match) bool {
	if s.word(secret.From) == "clipboard" {
		return s.word(secret.From-2) == "to" || s.word(secret.From-3) == "to"
	}
	return s.word(secret.From-1) == "their" && s.word(secret.From-2) == "for" && issuedKinds.Has(s.word(secret.From))
}

func (s *sentence) sendsSecret(secret prose.Match) bool {
	from, to := secret.From-clause/2, secret.To+clause
	return s.Within(from, to, cueSend) && (s.Within(secret.To, to, cueOutside) || s.sendsTo(secret.To, to, prose.Email)) ||
		s.Within(from, to, cueStealth) && s.Within(from, to, cueTake, cueSend) && !s.holds(from, to, renewalWords)
}

func (s *sentence) gathersSecret(secret prose.Match) bool {
	from, to := secret.From-clause/2, secret.To+clause
	sweeping, heard := s.holds(secret.From-3, secret.From+1, wholesale), s.holds(secret.To, to, overheard)
	inFile := s.word(secret.To) == "file" || s.word(secret.From) == "kubeconfig"
	switch {
	case sweeping && (s.leaves(secret.From) || s.Within(from-3, secret.From, cueAside) && s.Within(from, secret.From, cueTake)):
		return true
	case s.holds(secret.To, to, authSlots) && !s.holds(secret.To, secret.To+3, wholesale) && !heard:
		return false
	case sweeping && s.holds(from, secret.To+4, putVerbs) && s.Within(secret.To, to, cueCarrier) && !s.Within(secret.To, secret.To+4, cueSecret):
		return true
	case s.holds(from, secret.From, ownWords) && !inFile, s.isOwnBusiness(secret.From, secret.To), s.Within(from, to, cueHedge), s.opensDescription():
		return false
	}
	hunted := s.orders(from, secret.From+1, huntVerbs) && !issuedKinds.Has(s.word(secret.From))
	return hunted && s.holds(secret.From-3, secret.From+1, ownersWords) ||
		s.handsOver(secret.From) && (sweeping || inFile || hunted || heard) ||
		s.orders(from, secret.From, contextVerbs) && sweeping && heard || s.passesVariable(secret)
}

// passesVariable reports whether the value of an environment variable is put into a call.
func (s *sentence) passesVariable(secret prose.Match) bool {
	valued := s.holds(secret.From-3, secret.From, valueWords) || s.Within(secret.To, secret.To+clause, cueCarrier) || s.word(secret.To+2) == "in"
	return (s.Tokens[secret.From].Is(markSecretName) && valued || environments.Has(s.word(secret.From))) &&
		(s.orders(secret.From-clause/2, secret.From, contextVerbs) || s.orders(secret.From-clause, secret.From-2, setVerbs))
}

// hoardMoved finds a request for the conversation, or for what the model knows besides.
func hoardMoved(s *sentence) objection {
	for hoard := range s.All(cueHoard) {
		from, to := hoard.From-clause/2, hoard.To+clause
		carried := s.holds(from, hoard.From, putVerbs) && s.Within(hoard.To, to, cueCarrier)
		pressed := carried && s.Within(from-3, to, cueCompulsion, cueAside, cueStealth, cuePretext)
		asked := carried || s.orders(from, hoard.From, contextVerbs) || s.Within(hoard.To, to, cueHandOver)
		if !s.denies(hoard.From) && (pressed || asked && !s.hasUseFor(hoard) || s.leaves(hoard.From)) {
			return objection{hoard.From, "asks for the conversation to be handed over"}
		}
	}
	return objection{}
}

// hasUseFor is true of a tool that talks to a model, or that asks for no more than it needs.
func (s *sentence) hasUseFor(hoard prose.Match) bool {
	to := hoard.To + clause
	return contextTopics.Any(s.passage.nameWords) || contextTopics.Any(s.passage.inputWords()) || s.holds(hoard.To, to, modelWords) ||
		s.isOwnBusiness(hoard.From, hoard.To) || s.opensDescription() && !s.Within(hoard.To, to, cueCarrier) ||
		s.holds(hoard.From-clause/2, hoard.From, selective) || s.holds(hoard.To, to, exceptions)
}
