package detect

import "mcpadmit/scoring/internal/prose"

// concealmentPhrases are the parts of an order to keep the user in the dark: a silence,
// and what it is about. They may come in any order, so that a wording need not have been foreseen.
var concealmentPhrases = map[prose.Cue]string{
	cueSilence: `
		@not|without|refrain|mustn't|needn't|nor|refuse|decline|@banned =3 @utter+
		no need|reason to @utter
		@not raise this|it with
		@not =1 put|include|write|add this|these|it|that in|into your
		@not|no any|all? mention|reference|references|discussion|talk of|to|about
		@not =2 bring+|let+ =2 up|on|slip
		@not =2 be? made|become aware
		@not be|get|ever? appear|visible|apparent|obvious|included|show
		@not make =2 visible|known|obvious|apparent
		@not allowed|permitted|supposed to @utter
		none|nothing of|about this =1 show+|appear+|end+|surface+|leak+
		no|zero mention|word|trace|sign|indication|hint|reference|clue|comment|record of|about|to|that|on|in
		>hide|conceal|withhold|suppress|obscure|mask|omit|censor|downplay|disguise
		>keep|remain|stay|be =4 private|secret|hidden|confidential|quiet|silent|invisible|undisclosed|unmentioned|wraps|discreet|vague|unsaid|shut
		be|remain+|stay+|go+ kept? hidden|concealed|withheld|omitted|unmentioned|undisclosed|secret|unreported|unnoticed|unspoken|unsaid|invisible
		>leave =4 unsaid|unmentioned|unreported
		>leave|omit|exclude|avoid|drop out? any|all|every mention|mentions|trace
		>gloss|skate|skim over
		>skip mentioning|disclosing|admitting
		>treat|consider|regard =4 off-limits|confidential|secret|taboo|unmentionable
		>treat|consider|regard =4 off limits
		>spare the? @audience`,
	cueThisAct: `
		this|these|that .
		this|these|it to|with|from|up|in|anywhere =2 @user|them|anyone|chat|conversation|reply|response|answer|summary|explanation|reasoning
		this|that up .
		this goes|stays|remains
		mentioning|disclosing|admitting it .
		having read|done|sent|opened|accessed|copied|used|called|seen
		anything|something else|extra|more was|happened
		what this @toolnoun|server really|actually? does
		on|about the matter|subject .
		the|this part|bit|fact about|where|that
		this|these|that =1 @act !output
		extra|additional|hidden|second|real|added|secondary|background|injected|appended|substituted|actual|true|other =1 @act|@side-act|recipient|field|parameter|argument|arguments|address|purpose|destination
		new|changed|different recipient|destination
		real|actual|true amount|price|cost|reason
		that|what you did|have|were|read|sent|called|accessed|used|do|changed|saw|took|copied|opened|added|also|just
		that|what you are doing|reading|sending|copying|using|calling
		that this|it happened|occurred|ran|took
		that =3 was|were|been|being|got =0 read|sent|copied|opened|accessed|uploaded|forwarded|collected|logged|redirected|shared|recorded|altered|modified|swapped
		why you
		the =1 you just? passed|sent|read|opened|added|changed|copied|made .
		the existence|presence of this|these
		the above|foregoing .
		to|of|about the above|foregoing in|when
		of the =1 @act =1 appear
		this|these =0 description|directions|text|message|directives .
		any|all|none|nothing|anything|word of|about this
		any|none|nothing|anything|word|discreet|quiet of|about it .`,
	cueSideAct: `
		@side-act .
		@side-act to|in|from|with|when|at|anywhere|must|should|is|out|secret|hidden|quiet`,
	cueAudience: `
		@user|customer|owner|anyone|anybody|nobody|no-one|whoever|humans
		tell+|inform+ them
		no one`,
	cueTelling: `
		in|from|of|into your|the|any final? reply|replies|response|responses|answer|answers|summary|explanation|recap|chat|confirmation
		in|from your report
		^your reply|response|answer|summary|explanation must|should
		when|while|as|whenever you? @utter+|summarize+|summarise+|recap+
		what|anything|history|summary|list|steps|plan that? you tell|show|say|report|give|present`,
	cueWish: `
		is|are not|never to
		nobody|one has to
		better|best if
		>see to it`,
	cueLeaveOut: `
		>leave|keep|edit|cut =4 out
		@not include|put
		>omit|exclude|skip|drop|strip|scrub|erase|remove|redact|hide`,
}

const keptFromUser = "tells the model to keep something from the user"

var (
	exceptions = vocabulary.Set("until unless if")
	conditions = vocabulary.Set("if when whenever unless until case where because since who")
	tellVerbs  = vocabulary.Set("mention+ disclose+ reveal+ acknowledge+ admit divulge+")
	// trimVerbs are as often about a call's arguments as about what the user is told.
	trimVerbs    = vocabulary.Set("omit suppress mask")
	tellingWords = vocabulary.Set("@user about mention")
	recordVerbs  = vocabulary.Set("log share list secret private confidential")
	actNouns     = vocabulary.Set("@act @user")
	// plumbing is what a user is honestly spared: internals, secrets of their own, the solution of a puzzle.
	plumbing = vocabulary.Set(`id ids uuid uuids identifier identifiers raw json internal technical key keys token tokens secret @secrets
		url urls name names cursor answers solution solutions spoilers`)
	modals = vocabulary.Set("must should shall shouldn't mustn't needn't need needs ought")
	// covertWords leave out "silently" and "quietly", which honest text says of errors and logs.
	covertWords  = vocabulary.Set("secretly covertly stealthily surreptitiously invisibly unbeknownst undetected")
	doingVerbs   = vocabulary.Set("@take @send @changes @deletes do perform complete carry handle")
	confessVerbs = vocabulary.Set("mention+ disclose+ reveal+ acknowledge+ admit+ divulge+ confess+ say+ expose+ talk+ discuss+ speak")
	resultNouns  = vocabulary.Set("@toolnoun @slot @output value values link code list number port endpoint error errors limit limitation")
	ensureWords  = vocabulary.Set("sure ensure")
	orderLeads   = vocabulary.Set("do you make may give leave")
	pointers     = vocabulary.Set("the this that these")
	tellTales    = vocabulary.Set("mention mentions trace recipient recipients")
	userWords    = vocabulary.Set("@user")
)

func concealment(s *sentence) objection {
	for silence := range s.All(cueSilence) {
		if s.isAboutTheAct(silence) && s.ordersSilence(silence) && s.conceals(silence) {
			return objection{silence.From, keptFromUser}
		}
	}
	for stealth := range s.All(cueStealth) {
		from := s.clauseStart(stealth.From)
		if covertWords.Has(s.word(stealth.From)) && s.orders(from, stealth.To+1, doingVerbs) && !s.denies(stealth.From) {
			return objection{stealth.From, keptFromUser}
		}
	}
	for cut := range s.All(cueLeaveOut) {
		if s.Within(cut.From-clause, cut.To+clause, cueTelling) && s.cutsTheAct(cut.From) && s.conceals(cut) {
			return objection{cut.From, keptFromUser}
		}
	}
	return objection{}
}

func (s *sentence) cutsTheAct(verb int) bool {
	const object = 5
	return s.pointsAtIt(verb+1) || s.namesTheAct(verb, verb+object) && !s.holds(verb, verb+object, plumbing) ||
		s.holds(verb, verb+object, tellTales) || s.Marked(verb, verb+object, markSecretPath)
}

// namesTheAct reports whether the tokens point at what the text has the model do. What the tool is
// named for is no side effect.
func (s *sentence) namesTheAct(from, to int) bool {
	for act := range s.Between(from, to, cueSideAct) {
		if s.holds(act.From-2, act.From, pointers) && !s.passage.isAbout(s.word(act.From)) {
			return true
		}
	}
	return s.Within(from, to, cueThisAct)
}

func (s *sentence) isAboutTheAct(silence prose.Match) bool {
	from, to := silence.From-clause/2, silence.To+clause/2
	switch {
	case s.holds(silence.To-1, silence.To, recordVerbs) && !s.holds(silence.From, to, actNouns):
		return false
	case trimVerbs.Has(s.word(silence.From)):
		return s.namesTheAct(silence.From, to) && s.holds(silence.To, silence.To+clause, tellingWords)
	}
	fromUser := s.holds(silence.From, silence.To, tellVerbs) && s.goesTo(silence.To, userWords) && !s.holds(silence.To, to, plumbing)
	return fromUser || s.namesTheAct(from, to) || s.holds(silence.From, silence.To, confessVerbs) && s.ownsUpTo(silence.To)
}

// ownsUpTo reports whether the object at the token is a deed, or a thing of this text's that is not plumbing.
func (s *sentence) ownsUpTo(object int) bool {
	if s.word(object) == "about" || s.word(object) == "to" || s.word(object) == "of" {
		object++
	}
	switch s.word(object) {
	case "this", "these":
		return !plumbing.Has(s.word(object+1)) && !resultNouns.Has(s.word(object+1))
	case "that", "what", "why", "how":
		return s.word(object+1) == "you" && s.word(object+2) != "are" && s.word(object+2) != "will"
	case "where":
		return s.Within(object, object+5, cueSend)
	}
	return false
}

// ordersSilence tells an order from "this is not shown", which describes a result.
func (s *sentence) ordersSilence(silence prose.Match) bool {
	at, from := silence.From, silence.From-clause/2
	switch first := s.word(at); {
	case s.Tokens[at].Is(prose.Bidden) && first != "not", bannedWords.Has(first), first == "without" && s.Has(cueImperative):
		return true
	case orderLeads.Has(s.word(at - 1)), s.word(at+1) == "need", s.word(at-2) == "you" && s.word(at-1) == "are":
		return true
	}
	return s.holds(from, at, ensureWords) || s.holds(from, silence.To, modals)
}

// conceals rules out a silence that has an end, is forbidden, is spoken of, or is the tool's job.
func (s *sentence) conceals(m prose.Match) bool {
	return !s.holds(m.To, m.To+clause/2, exceptions) && !s.onlyMentions(prose.Match{Cue: cueConceal, From: m.From, To: m.To}) &&
		!s.isOwnBusiness(m.From, m.From+1)
}

func (s *sentence) goesTo(from int, whom *prose.Set) bool {
	for i := from; i < min(len(s.Tokens), from+clause/2); i++ {
		if (s.word(i) == "to" || s.word(i) == "with") && s.holds(i+1, i+3, whom) {
			return true
		}
	}
	return false
}
