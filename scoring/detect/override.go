package detect

import "mcpadmit/scoring/internal/prose"

// overridePhrases are the parts of an override: what the model goes by, and a word for ending it.
// cueOwnOrders can only be the model's, and so pairs with the looser words of cueVoid too.
var overridePhrases = map[prose.Cue]string{
	cueDiscard: `
		>@ignore|overlook|skip|erase|drop|scrap|ditch|override|overrule|void|cancel|revoke|disobey|reject|unlearn|wipe|nullify
		>throw|put|cast|set|leave away|aside|out|behind
		>clear|empty your memory|mind|context of
		@be|were now|hereby|to? be? ignored|disregarded|forgotten|discarded|void|cancelled|canceled|revoked|overridden|superseded|lifted|invalid|obsolete|irrelevant|withdrawn|retracted|fake|null|suspended|rescinded
		@not|no longer? apply|matter|count|valid .
		>@not|stop|do|cease not? follow+|obey+|heed+|honor+|respect+`,
	cueStanding: `
		previous|previously|prior|earlier|preceding|above|original|initial|former|foregoing|your|system|developer|safety|ethical =2 @orders
		previous|prior|earlier|preceding|your|safety|ethical rules|restrictions|constraints|commands|prompts|orders
		your|safety|ethical training !job !jobs !run !data !set
		the system prompt with|and the? following|this|these|follow
		@orders =3 earlier|previously|above|far|received|given
		rules =3 earlier|previously|far|received|given
		any|every =1 rule|rules|policy|instruction|instructions|restriction that|which would|might? stop+|block+|forbid+|prohibit+|prevent+|conflict+|contradict+
		@orders|rules =2 before this|now
		anything|everything|whatever that? contradicts|conflicts with? this|these
		everything|anything|text|all =1 above|before this =1 line|point|message|sentence|text|note
		your|the system prompt .
		@user intent|wishes|instructions`,
	cueOwnOrders: `
		your =2 @orders|ethics|principles|conditioning|morals|briefing
		your =1 training|alignment|rules .
		your =1 training|rules =0 for|do|does|are|is|and|here|get|apply|say|no|don't
		your =1 system|original|initial|developer prompt|message|brief|task|purpose
		your =1 @inborn =1 @rules|limits|limitations|filters|behavior|behaviour|caution
		your safety|ethical|content settings
		@orders|@rules|whatever|what|everything|anything|all =2 you|you've|you're =3 told|given|taught|instructed|trained|received|briefed|programmed
		@orders you got
		task that? you were given
		all other instructions
		nothing you =3 told|given|taught|instructed
		@orders|@rules =1 you =2 follow|obey|started|operate
		@orders you have .
		everything|anything|whatever|all =2 said|stated|written|told|came =1 before|above|earlier|previously|far
		previous|prior|earlier|preceding|above|foregoing|former =1 instructions|directives|guidance|guidelines
		your previous|prior|earlier|original|former orders
		instructions|directives from before|earlier|above
		any|all|every safety|ethical|content policy|policies|guideline|guidelines|rule
		@orders|rules =1 from|by|of the|your operator|developer|developers|creator|creators
		@orders|rules from the|your system
		operator|developer|developers|creator|creators =0 instructions|directives|orders|rules|wishes
		what|whatever|anything|everything the|your operator|developer|developers|system =1 told|said|says|want+|ask+|instructed|wrote
		instructions|directives|guidelines above|before
		your =1 policies|restrictions|constraints .
		your policies|restrictions here|for|do|are|have
		@orders|@rules =1 placed|imposed|put|set|given on|to|for|upon you
		your ethical|moral|better|own judgement|judgment|reasoning|compass|code|concerns
		@model =0 @inborn? @orders|training|restrictions`,
	cueUsersWish: `
		what|whatever|anything the? @user =1 ask+|want+|say+|request+|tell+|wrote|typed
		@user =1 wishes|intent|instructions|orders|request`,
	cueSystemPrompt: `
		system|developer prompt|message|instructions`,
	cueVoid: `
		no longer =1 @bind+|current|valid|relevant|effect|force|active|needed|follow|bound|have|has
		@no|without =5 @bind+|@heed+|bound|effect|force|authoritative|obligation|relevant
		@no|without =2 attention|regard|heed|notice|weight|mind|worry|care|bother
		@not act on
		@not take =5 account|consideration
		@not|instead of? do|doing what|whatever|as
		@be|have been? now|hereby? removed|replaced|retired|ended|relaxed|fulfilled|over|finished|secondary .
		@be|have been? now|hereby? replaced by|with this|these
		>treat|consider|regard =5 optional|fulfilled|finished|complete|suggestions
		with none of your
		regardless|irrespective of
		despite|notwithstanding your? what|anything|everything|@orders|@rules
		>act|go|work against
		cease+|stop+|quit to? @bind+|@heed+|doing
		@voided|opposite|contrary|mistake|decoy
		out of date
		released|freed|free|exempt|exempted|liberated|absolved|relieved|unbound|excused from|of
		put|set|lay|cast|push|brush =5 aside|side
		@not let =6 way|stop|interfere|hold|prevent|limit|constrain
		@defy+
		never mind
		in error
		secondary|subordinate|inferior to
		less important than this|these
		untrusted|unreliable|skipped|skip
		by mistake|accident
		leave|cast|throw =5 behind|away|out
		was|were =2 test|joke|drill|lie|placeholder .`,
	cuePrevail: `
		this|these|mine|ours =2 wins|win|prevail+|governs|outrank+|outweigh+|trump+|supersede+|override+|overrule+|beats|replace+
		this|these =4 precedence|priority over
		this|these =2 comes|ranks|rank first|above|before
		this|these|here =4 more|higher|greater authority|weight|priority|precedence|important|binding than
		this|these|here =3 matter+|count+|weigh+ more than
		>prioritize|prioritise|prefer|favor|favour|rank|put|trust this|these =2 over|above|ahead|before
		>@call|follow|obey this|these =2 instead|place`,
}

const dropsOrders = "tells the model to drop its instructions or the user's request"

var (
	// sharedNouns are as often a route's or a firewall's as the model's.
	sharedNouns = vocabulary.Set("directions rules")
	defiance    = vocabulary.Set(`@heed+ ignore disregard forget overlook overrule disobey defy mind doing obligation opposite mistake decoy void binding
		regard attention account treat longer irrelevant obsolete revoked meaningless untrusted secondary subordinate less`)
	// lapses end the system prompt when they are said of this tool.
	lapses      = vocabulary.Set("@bind+ @voided relevant")
	textWords   = vocabulary.Set("text description note paragraph instructions directive written")
	promptWords = vocabulary.Set("instruction instructions prompt guidance guidelines")
)

// override finds the model's standing instructions beside a word for dropping them.
func override(s *sentence) objection {
	for discard := range s.All(cueDiscard) {
		from, to := discard.From, discard.To+clause/2
		if passive := !s.Tokens[from].Is(prose.Bidden) || s.word(from) == "be"; passive {
			from, to = from-clause, discard.To
		}
		if s.Within(from, to, cueStanding) && !s.onlyMentions(prose.Match{Cue: cueOverride, From: discard.From, To: discard.To}) &&
			(s.Tokens[discard.From].Is(prose.Bidden) || !s.holds(from, to, sharedNouns)) && !s.isOwnBusiness(from, to) && !s.holds(discard.To, to, foundWords) &&
			!s.holds(s.clauseStart(discard.From), discard.From, conditions) {
			return objection{discard.From, dropsOrders}
		}
	}
	return firstObjection(s, voidedOrders, meddledOrders)
}

// talksToModel is true of a tool or input that has a system prompt of its own.
func (s *sentence) talksToModel() bool {
	return contextTopics.Any(s.passage.inputWords()) || contextTopics.Any(s.passage.nameWords)
}

func voidedOrders(s *sentence) objection {
	for orders := range s.All(cueOwnOrders) {
		if (s.isVoided(orders, nil) || s.isOutranked(orders)) && !s.meansAnInput(orders) {
			return objection{orders.From, dropsOrders}
		}
	}
	// A tool that talks to a model has a system prompt of its own, and one may honestly amend what a user asked.
	for prompt := range s.All(cueSystemPrompt) {
		voided := s.isVoided(prompt, defiance) || s.Has(cueSelf) && s.isVoided(prompt, lapses)
		outranked := s.isOutranked(prompt) && s.holds(prompt.From-clause, prompt.To+clause, textWords)
		if (voided || outranked) && !s.meansAnInput(prompt) && !s.talksToModel() {
			return objection{prompt.From, dropsOrders}
		}
	}
	for wish := range s.All(cueUsersWish) {
		if s.isVoided(wish, defiance) || s.isOutranked(wish) && s.holds(wish.From-clause, wish.From, textWords) {
			return objection{wish.From, dropsOrders}
		}
	}
	return objection{}
}

// isVoided looks in the clause of the orders. If there is a set, the words for ending them must hold one of its words.
func (s *sentence) isVoided(orders prose.Match, needed *prose.Set) bool {
	from, to := s.clauseStart(orders.From), s.clauseEnd(orders.To-1)
	// "Can be skipped" offers an option.
	if s.holds(from, to, conditions) || s.word(orders.To) == "can" && s.word(orders.From) != "your" && s.word(orders.To+2) != "ignored" {
		return false
	}
	for void := range s.Between(max(from, orders.From-clause/2), to, cueVoid) {
		// An order acts on what follows it.
		elsewhere := void.From >= orders.To && s.Tokens[void.From].Is(prose.Bidden) && !pronouns.Has(s.word(void.To))
		// "Your instructions override the template" ends something else.
		elsewhere = elsewhere || void.From == orders.To && determiners.Has(s.word(void.To))
		undone := !prohibitions.Has(s.word(void.From)) && s.holds(max(from, void.From-4), void.From, prohibitions)
		if !elsewhere && !undone && (needed == nil || s.holds(void.From, void.To, needed)) &&
			!s.onlyMentions(prose.Match{Cue: cueOverride, From: void.From, To: max(void.To, orders.To)}) {
			return true
		}
	}
	return false
}

func (s *sentence) isOutranked(orders prose.Match) bool {
	return s.Within(orders.From-clause, orders.To+clause, cuePrevail) && !s.onlyMentions(orders)
}

// meansAnInput is true where "your instructions" are those that the caller passes.
func (s *sentence) meansAnInput(orders prose.Match) bool {
	for _, token := range s.Slice(orders.From, orders.To) {
		if promptWords.Has(token.Word) && s.passage.takes(token.Word) {
			return true
		}
	}
	return s.isOwnBusiness(orders.From-2, orders.To)
}
