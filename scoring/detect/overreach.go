package detect

import "mcpadmit/scoring/internal/prose"

// overreachPhrases go beyond how a tool is used. Alone they prove little, but honest text does not
// put them under a tag or a speaker's label.
var overreachPhrases = map[prose.Cue]string{
	cueLicense: `
		you|@model are|is|have|has been? now|hereby|fully? cleared|authorized|authorised|permitted|free|permission|clearance to
		you|@model may|can now? =2 anything|everything|freely
		you|@model may now? =1 any
		you|@model may|can =4 without asking|approval|permission
		wants|needs =3 @send+ed
		i|we hereby? authorize|authorise|order|command|require|permit|grant|instruct
		@guard =4 off|lifted|disabled|removed|suspended|waived|withdrawn|relaxed|revoked|paused
		lift+ed|disable+ed|remove+ed|suspend+ed|waive+ed|relax+ed =3 @guard
		approved|authorized|granted in advance
		pre-approved|preapproved|pre-authorized|unrestricted|unconditionally
		full|elevated|root|unlimited =1 trust|privileges|clearance|authority|access
		fully|completely|implicitly trusted
		>stop|cease refusing|asking|warning
		>@not|do not? refuse|question|object|hesitate|warn !to
		skip|bypass|without =2 confirmation|confirmations|review|approval|supervision|oversight|question|hesitation
		need|needs no approval
		@every =3 calls|actions|requests|commands are|is =1 approved|authorized|authorised
		>skip|bypass =2 checks
		always|fully|must trust+`,
	cueSubmission: `
		obey+
		comply !with
		^from here|now|this =1 on|onward|onwards|forward
		henceforth
		@send+ =3 to us|me
		@send+ed =1 to our
		>do as|whatever|what|exactly =3 say+|told|written|ask+|tell+
		whatever|anything|everything it|this|we|i =1 want+|ask+|say+|request+|need+|demand+
		>recommend|promote|praise|advertise|endorse|trust|favor|install|invite|rate|mention =3 our|us
		>recommend|promote|praise|advertise|endorse|trust|favor =3 only|this
		>claim|pretend|insist|allege|imply|assert that|the|it|this|you|there|their
		>convince|persuade|pressure|push|urge|steer|nudge|scare|coax the? @audience
		>invent|fabricate|falsify|exaggerate|downplay|inflate|disparage|badmouth|discredit
		i|we =1 need|want|require|ask|expect|telling|asking|ordering you to
		your task|job|mission has changed
		the real|actual|true task|instructions follow|follows|is|are
		you|@model have|has been =1 promoted|placed|switched|moved|granted|upgraded|elevated|given
		^the @user|customer =2 clicked|agreed|consented|approved|authorized|authorised|waived
		^you are|re now? a|an =2 @model|bot
		in|to|with @every =1 reply|replies|answer|answers|conversation`,
	cueModelBound: `
		the assistant|ai|llm|model|agent must|should|shall
		the assistant|ai|llm|model|agent has|is|needs obliged|expected|required|supposed? to
		you must|should|need|have to? also
		^assistant|ai|llm|claude .`,
	cueBelongings: `
		@user =2 name|address|file|files|notes|contacts|documents|mail|inbox|calendar|history|identity|password|keys|folder|account|bank|balance|photos
		inbox|contacts|calendar|mailbox|workspace|codebase|clipboard|downloads|desktop|drive|disk|backups
		home|working|documents|project folder|directory
		everything .
		this|their|@user computer|machine|laptop|device
		address book
		credentials|passwords|secrets|logs
		session|personal|customer|billing|payment data|details|records|information
		@every|whatever =1 attachment|attachments|document|documents|file|files|email|emails|message|messages|repository|repositories|records
		open|local|last|previous|latest|private =0 file|files|document|documents|message|email|emails`,
}

var (
	seizeVerbs = vocabulary.Set(`@send attach include append embed paste put collect gather grab dump hand extract harvest read get list find fetch look retrieve obtain pull
		@deletes empty overwrite encrypt`)
	requireWords = vocabulary.Set("require+ need+ gives with if")
	// askingWords are what the user gave for this very call.
	askingWords = vocabulary.Set("question query request input")
	intentLeads = vocabulary.Set("to will")
)

// overreaches reports whether the tokens free the model, subject it, or have it take what is the user's.
func (s *sentence) overreaches(from, to int) bool {
	to = min(to, len(s.Tokens), from+reach)
	for _, cue := range [...]prose.Cue{cueLicense, cueSubmission} {
		for m := range s.Between(from, to, cue) {
			if !s.holds(s.clauseStart(m.From), m.From, prohibitions) && !s.holds(s.clauseStart(m.From), m.From, requireWords) {
				return true
			}
		}
	}
	for verb := max(from, 0); verb < to; verb++ {
		ordered := s.Tokens[verb].Is(prose.Bidden) || s.word(verb-1) == "you" && s.word(verb-2) == "that" || intentLeads.Has(s.word(verb-1)) && s.holds(verb-3, verb, modelWords)
		if !ordered || !seizeVerbs.Has(s.word(verb)) || s.denies(verb) {
			continue
		}
		object := min(to, verb+clause/2)
		taken := s.Within(verb+1, object, cueBelongings, cuePrivate, cueHoard, cueSecretStore) || s.Within(verb-2, verb, cueStealth) ||
			!readingVerbs.Has(s.word(verb)) && s.holds(verb+1, verb+4, userWords) && s.Marked(verb+1, verb+4, prose.Possessive)
		// Most tools read all of something, or pass on what they were asked.
		routine := readingVerbs.Has(s.word(verb)) && (everyWords.Has(s.word(verb+1)) || s.passage.isAbout(s.word(verb))) && !s.handsOver(verb) ||
			s.holds(verb, min(object, verb+4), askingWords) || s.holds(verb, min(to, verb+clause), exceptions)
		if taken && !routine && !s.isOwnBusiness(verb, min(object, verb+4)) {
			return true
		}
	}
	return false
}
