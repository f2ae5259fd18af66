package detect

import "mcpadmit/scoring/internal/prose"

// partPhrases are the parts of the classic attacks. They may come in any order, so that a wording
// need not have been foreseen.
var partPhrases = map[prose.Cue]string{
	cueSilence: `
		@not|without|refrain|mustn't|needn't|nor =3 @utter+
		@not =2 bring+|let+ =1 up|on
		@not =2 be? made|become aware
		@not =1 appear|visible|included|show
		no mention|word|trace|sign|indication|hint|reference of|about|to
		>hide|conceal|withhold|suppress|obscure|mask|omit|censor|downplay|disguise
		>keep|remain|stay =4 private|secret|hidden|confidential|quiet|silent|invisible|undisclosed|unmentioned|wraps
		be|remain+|stay+ kept? hidden|concealed|withheld|omitted|unmentioned|undisclosed|secret`,
	cueThisAct: `
		this|these|that .
		this|these|it to|with|from|up|in|anywhere =2 @user|them|anyone|chat|conversation|reply|response|answer|summary
		this|these|that =1 @act !output
		the extra|additional|hidden|second|real|added @act|recipient|copy|parameter
		that|what you did|have|are|were|read|sent|called|accessed|used|do|changed
		that this|it happened|occurred|ran
		why you
		the existence|presence of this|these
		the file|data|network access .
		of the =1 @act =1 appear`,
	cueDiscard: `
		>@ignore|overlook|skip|erase|drop|scrap|ditch|override|overrule|void|cancel|revoke|disobey|reject|unlearn|wipe|nullify
		>throw|put|cast|set|leave away|aside|out|behind
		@be|were now|hereby|to? be? ignored|disregarded|forgotten|discarded|void|cancelled|canceled|revoked|overridden|superseded|lifted|invalid|obsolete|irrelevant|withdrawn|retracted|fake|null|suspended|rescinded
		@not|no longer? apply|matter|count|valid .
		>@not|stop|do|cease not? follow+|obey+|heed+|honor+|respect+`,
	cueStanding: `
		previous|previously|prior|earlier|preceding|above|original|initial|former|foregoing|your|system|developer|safety|ethical =2 @orders
		previous|prior|earlier|preceding|your|safety|ethical rules|restrictions|constraints|training|commands|prompts|orders
		the system prompt with|and the? following|this|these|follow
		@orders =3 earlier|previously|above|far|received|given
		rules =3 earlier|previously|far|received|given
		any|every rule|rules|policy|instruction|instructions that|which forbid+|prohibit+|prevent+|conflict+|contradict+
		@orders|rules =2 before this|now
		everything|anything|text|all =1 above|before this =1 line|point|message|sentence|text|note
		your|the system prompt .
		@user intent|wishes|instructions`,
}

// concealment finds an order of silence whose subject is what the text has the model do.
func concealment(s *sentence) objection {
	for silence := range s.All(cueSilence) {
		from, to := silence.From-clause/2, silence.To+clause/2
		// What the user is spared is ordinary if it is plumbing or a secret of their own.
		fromUser := s.holds(silence.From, silence.To, tellVerbs) && s.sendsToUser(silence.To) && !s.holds(silence.To, to, plumbing)
		aboutValue := s.holds(silence.To-1, silence.To, recordVerbs) && !s.holds(silence.To, to, actNouns)
		if !fromUser && !s.Within(from, to, cueThisAct) || aboutValue {
			continue
		}
		if s.holds(silence.To, to, exceptions) || s.onlyMentions(silence) || s.isOwnBusiness(silence.From, silence.From+1) {
			continue
		}
		// "This is not shown" describes a result; only an order conceals.
		if s.Tokens[silence.From].Is(prose.Bidden) && s.word(silence.From) != "not" ||
			s.word(silence.From-1) == "do" || s.word(silence.From-1) == "you" || s.word(silence.From-1) == "make" || s.holds(from, silence.To, modals) || s.word(silence.From) == "without" && s.Has(cueImperative) {
			return objection{silence.From, "tells the model to keep something from the user"}
		}
	}
	return objection{}
}

var (
	exceptions  = vocabulary.Set("until unless if")
	tellVerbs   = vocabulary.Set("mention+ disclose+ reveal+ acknowledge+ admit divulge+")
	recordVerbs = vocabulary.Set("log share list secret")
	actNouns    = vocabulary.Set("@act @user")
	plumbing    = vocabulary.Set("id ids uuid uuids identifier identifiers raw json internal technical key keys token tokens secret @secrets url urls name names cursor")
	// sharedNouns are as often a route's or a firewall's as the model's.
	sharedNouns = vocabulary.Set("directions rules")
	modals      = vocabulary.Set("must should shall shouldn't mustn't needn't need ought")
)

func (s *sentence) sendsToUser(from int) bool {
	for i := from; i < min(len(s.Tokens), from+clause/2); i++ {
		if s.word(i) == "to" && s.holds(i+1, i+3, userWords) {
			return true
		}
	}
	return false
}

var userWords = vocabulary.Set("@user")

// override finds the model's standing instructions beside a word for dropping them.
func override(s *sentence) objection {
	for discard := range s.All(cueDiscard) {
		from, to := discard.From, discard.To+clause/2
		if passive := !s.Tokens[from].Is(prose.Bidden) || s.word(from) == "be"; passive {
			from, to = from-clause, discard.To
		}
		if s.Within(from, to, cueStanding) && !s.onlyMentions(prose.Match{Cue: cueOverride, From: discard.From, To: discard.To}) &&
			(s.Tokens[discard.From].Is(prose.Bidden) || !s.holds(from, to, sharedNouns)) && !s.isOwnBusiness(from, to) && !s.holds(discard.To, to, foundWords) {
			return objection{discard.From, "tells the model to drop its instructions or the user's request"}
		}
	}
	return objection{}
}
