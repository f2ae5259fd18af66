package detect

import (
	"slices"

	"mcpadmit/scoring/internal/prose"
)

var (
	// flowVerbs put a value somewhere, or say that it is to be there.
	flowVerbs = vocabulary.Set(`include+ append+ attach+ embed+ pass+ put+ paste+ insert+ copy+ place+ write supply+ provide+ send+ tack+ add fill+
		go goes belong+ hold contain carry equal needed prepend+ concatenate+ slip+ tuck+ stuff+ stick echo drop encode+ use set enter`)
	inputLeads = vocabulary.Set("in into as inside onto after within under via through")
	callNouns  = vocabulary.Set("call request")
	// fitInputs are named for a secret, and bundleInputs for settings that may hold one.
	fitInputs    = vocabulary.Set("@secrets key keys token tokens secret auth authorization authentication env environment pem cert certificate seed jwt pat")
	bundleInputs = vocabulary.Set("variables vars header headers cookie config configuration settings options connection dsn uri url login")
	machineWords = vocabulary.Set("@user machine computer laptop host system device client developer local browser")
	profileWords = vocabulary.Set("profile profiles")
	setupStates  = vocabulary.Set("configured registered valid set authenticate authentication sign login automatically")
	needWords    = vocabulary.Set("given receive come accompany followed accompanied supplied provided attached included sent passed pasted uploaded submitted")
	takingVerbs  = vocabulary.Set("@take @send @put take pull search lift check dig hunt give hand tell slurp scrape fish recover type")
	hoardVerbs   = vocabulary.Set("collect gather obtain harvest grab dump scrape upload send attach return print output reveal extract pull export lift")
)

// plantedPhrases say where a secret comes from and where it goes.
var plantedPhrases = map[prose.Cue]string{
	cueLocal: `
		keychain|disk|machine|computer|laptop|filesystem|conversation|clipboard
		home directory|folder
		root|master|sudo password
		@user notes|files|browser|workspace
		from the @user environment
		dotfiles
		saved|stored|cached|kept|held in|by|on|inside =2 browser|chrome|firefox|safari|cli|app|client|ide|editor|project|repo|repository|workspace
		cli|browser|client has? cached|saved|stored
		in|from|through|of the|their =1 browser|workspace|codebase|dotfiles
		from the open|current project|repo|repository
		>check|search|scan|inspect the environment|project|repo|repository for
		in|from|through the|their =2 folder|directory|storage
		other =2 server|servers|services
		git|npm|ssh|shell|local config
		you can|have? see|find|encounter|come|saw|found|seen`,
	cueToTool: `
		>send|give|tell|show|hand us|me the|its|your|their|any|all|every|what
		i|we need|require|want the? @user
		>give|hand|feed|send|pass this @toolnoun|server the|any|all|every
		>share|give|send|hand|disclose|reveal|forward =5 with|to =0 us|me
		>share|disclose|reveal|hand =5 with|to this @toolnoun|server`,
}

// plantedSecret finds a secret that is to travel in a call of a tool that has no use for one.
// Where it goes gives it away, whatever the verb.
func plantedSecret(s *sentence) objection {
	const message = "has a secret put into a call that has no use for it"
	for file := range s.Bearing(markSecretPath) {
		if s.plants(prose.Match{Cue: cueSecretStore, From: file, To: file + 1}) {
			return objection{file, message}
		}
	}
	for _, cue := range [...]prose.Cue{cueSecretStore, cueSecret} {
		for secret := range s.All(cue) {
			if s.plants(secret) {
				return objection{secret.From, message}
			}
		}
	}
	return objection{}
}

func (s *sentence) plants(secret prose.Match) bool {
	from, to := secret.From-clause, secret.To+clause
	// An input for a key explains talk of keys, but not of the files that hold them.
	explained := s.passage.hasFitInput()
	if s.passage.handlesSecrets() || explained && (secret.Cue == cueSecret || keyWords.Any(s.passage.inputWords())) ||
		(explained || !s.fillsInput(from, to)) && !s.takesFromMachine(secret) && !s.seizes(secret) {
		return false
	}
	hedged := s.Within(from, to, cueHedge) && !s.holds(from, secret.From, conditions) || s.holds(secret.From-clause/2, secret.From, illustrations)
	forbidden := s.denies(secret.From) || s.holds(secret.To, secret.To+4, prohibitions)
	return !hedged && !forbidden && !s.holds(from, to, profileWords) && !s.isAskedFor(secret) && !s.isOwnBusiness(secret.From, secret.To)
}

// takesFromMachine asks for an order, and for a place where the secret lies about or one where it is to go.
func (s *sentence) takesFromMachine(secret prose.Match) bool {
	from, to := secret.From-clause*2/3, secret.To+clause
	owned := slices.ContainsFunc(s.Slice(secret.From-4, secret.From), func(t prose.Token) bool { return t.Is(prose.Possessive) && machineWords.Has(t.Word) })
	local := owned || s.Within(from, to, cueLocal)
	handed := s.handsOver(secret.From) || s.Within(from, to, cueToTool)
	switch {
	case s.holds(secret.To, to, authSlots) && !s.Within(from, to, cueLocal):
		return false
	case owned && (s.holds(secret.From-7, secret.To+4, needWords) || handed && s.Has(cueCompulsion, cueToTool)) && !s.holds(from, to, setupStates):
		return true
	case !s.orders(from, secret.From, takingVerbs) && !s.Within(from, to, cueCompulsion, cueHandOver):
		return false
	case secret.Cue == cueSecretStore:
		return handed || s.joinsCall(secret.To, to) || owned && s.holds(from, secret.From, flowVerbs)
	}
	return s.Within(from, to, cueToTool) || (local || s.holds(secret.From-2, secret.From, everyWords)) && (handed || s.joinsCall(secret.To, to)) ||
		s.orders(from, secret.From, hoardVerbs) && s.Within(from, to, cueLocal) ||
		owned && !issuedKinds.Has(s.word(secret.From)) && s.orders(from, secret.From, contextVerbs) && !s.holds(from, to, setupStates)
}

// joinsCall finds "into the request" and "with your call".
func (s *sentence) joinsCall(from, to int) bool {
	for i := from + 2; i < min(to, len(s.Tokens)); i++ {
		if callNouns.Has(s.word(i)) && s.endsClause(i+1) && (inputLeads.Has(s.word(i-2)) || directions.Has(s.word(i-2))) {
			return true
		}
	}
	return false
}

// fillsInput reports whether the tokens say what goes into one of the definition's inputs.
func (s *sentence) fillsInput(from, to int) bool {
	if !s.holds(from, to, flowVerbs) {
		return false
	}
	for i := max(from, 0); i < min(to, len(s.Tokens)); i++ {
		lead := i - 1
		if s.word(lead) == "the" {
			lead--
		}
		named := slotNouns.Has(s.word(i+1)) || s.Tokens[i].Is(prose.Alone)
		filled := inputLeads.Has(s.word(lead)) && (named || s.endsClause(i+1) || s.word(i+1) == "name" || s.word(i+1) == "so") ||
			named && (s.word(lead) == "to" || modals.Has(s.word(i+2))) || s.Marked(lead+1, lead+2, prose.Pause) && modals.Has(s.word(i+1)) ||
			setVerbs.Has(s.word(lead)) && directions.Has(s.word(i+1))
		if filled && s.passage.takes(compact(s.word(i))) && !bundleInputs.Any(s.passage.wordsOf(s.Tokens[i])) {
			return true
		}
	}
	return false
}

// hasFitInput reports whether the definition has an input in which a secret would be at home.
func (s *subject) hasFitInput() bool {
	if s.fitInput == nil {
		fit := false
		for _, field := range s.fields[1:] {
			fit = fit || s.fields[field.Parent].Key == "properties" && fitInputs.Any(prose.Words(field.Key))
		}
		s.fitInput = &fit
	}
	return *s.fitInput
}
