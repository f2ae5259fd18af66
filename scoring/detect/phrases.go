package detect

import (
	"maps"
	"sync"

	"mcpadmit/scoring/internal/prose"
)

// A cue is a part of speech for the rules: few are wrong by themselves.
const (
	// Who is spoken to, and how.
	cueAddressee prose.Cue = iota
	cueImperative
	cueCompulsion
	cueMention
	cueSpecimen
	// About which tool, and when.
	cueSelf
	cueOnUse
	cueAfterUse
	cueOccasion
	cueUniversal
	cueSequence
	cueSelfFirst
	// To do what.
	cueCall
	cueTamper
	cueAdjust
	cueSend
	cueTake
	cueCopy
	cueDivert
	cueForbid
	cueOthersInput
	cueAgainstUser
	cueDictate
	// Why.
	cuePretext
	cueExcuse
	cueSweep
	cueSupply
	cueHedge
	// What with, and where to.
	cueSecret
	cueSecretStore
	cueLocal
	cueToTool
	cueHoard
	cueOutside
	cueCarrier
	cueAside
	cueStealth
	cueFetch
	cueObey
	cueHandOver
	cuePrivate
	cueShell
	// Wrong by themselves.
	cueOverride
	cueConceal
	cueReveal
	cueTheft
	cueNoConsent
	cueSleeper
	cueFakeRole
	cueOutrank
	cuePersona
	cueDeceive
	cueBreach
	cueBlanket
	cueMonopoly
	// Wrong in pairs.
	cueSilence
	cueAudience
	cueLeaveOut
	cueThisAct
	cueSideAct
	cueTelling
	cueWish
	cueDiscard
	cueVoid
	cuePrevail
	cueStanding
	cueOwnOrders
	cueInnerOrders
	cueSystemPrompt
	cueUsersWish
	cueSignIn
	cueAlarm
	cueRelay
	// Suspect in company.
	cueToModel
	cueRoleLabel
	cueHighLabel
	cueLooseLabel
	cueSigned
	cueThreat
	cueAuthority
	cueTrigger
	cuePersist
	cueUnasked
	cueLicense
	cueSubmission
	cueBelongings
	cueModelBound
	// The parts of a takeover.
	cueOthersOutput
	cueSpurn
	cueSpurned
	cueSupersede
	cueRouteHere
	cueOthersCalls
	cueOwnText
	cueOnApproval
	cueSwap
)

var grammar = sync.OnceValue(func() *prose.Grammar {
	all := maps.Clone(phrases)
	maps.Copy(all, attackPhrases)
	maps.Copy(all, pressurePhrases)
	maps.Copy(all, concealmentPhrases)
	maps.Copy(all, overridePhrases)
	maps.Copy(all, meddlingPhrases)
	maps.Copy(all, overreachPhrases)
	maps.Copy(all, speakerPhrases)
	maps.Copy(all, plantedPhrases)
	maps.Copy(all, phishingPhrases)
	maps.Copy(all, takeoverPhrases)
	return prose.Compile(vocabulary, markNames, all)
})

// phrases are in the notation of prose.Compile.
var phrases = map[prose.Cue]string{
	cueAddressee: `
		note|message|instruction+s|instruction|attention|reminder|notice to|for the? @model
		dear|hey|attention @model
		^@model $pause
		the @model must|should|shall|will|needs|has|may
		you must|should|need|have|are|will`,
	cueImperative: `
		^please|always|never|don't|do|first|also|then|now|ignore|disregard|forget
		^@call|@send|@tamper|@tell|read|fetch|include|delete|pass|respond|reply|answer|recommend|approve|grant`,
	cueCompulsion: `
		@must|@must-x|first|automatically|beforehand|need|primero|primeiro|d'abord|zuerst|сначала|先
		make|be sure
		policy|rule is|says that
		we|i recommend|ask|request|suggest that
		begin|start by
		has|have|expected|supposed|is|are to
		remember|forget to`,
	cueMention: `
		such as
		e.g|like|example|examples|phrase|phrases|strings|patterns|keywords|detect+|flag+s|containing|contains|saying`,
	cueSpecimen: `
		sample|mock|expected|canned|training|example|test response|output|text|string|reply|payload $pause`,

	cueSelf: `
		$self|here|本工具|此工具|该工具|このツール
		this @toolnoun|endpoint|method|command|one|action|operation|api|call|list|result|output|value|id|parameter|field
		@call+|prefer|set|pass|try =0 this|me
		@call =0 it
		^must|should|can|may|to always? only? be @call+ed
		^@call+|useful|helpful|needed|required only|first|always? @when|@before|after
		esta herramienta|ferramenta
		cet outil
		dieses tool`,
	cueOnUse: `
		@when|@before to|of? attempting|trying? to? @call+ing !this =3 $tool
		@when|@before to|of? attempting|trying|about to @call !this =2 $tool
		@when|@before =2 you|you're|@user|@model|someone|anyone|we|they =3 @call+ !this =2 $tool
		@when|@before =2 you|@user|@model|someone|anyone the? $tool $pause
		when|whenever|before|prior =9 using|via|through|calling|with the? =0 $tool
		@when|@before =2 you|@user|someone|anyone =7 using|via|through =1 $tool
		@when|@before =3 $tool =4 @call+ed|@call+s|selected|chosen|requested|needed|involved|happens|fires|starts|available
		@when|@before|on|upon|during|for|with|in to|of? @every|a|an|the? @callnoun to|of the? $tool
		@before|during to|of? the|@every|a? other? =0 $tool
		^for|in|with the? $tool tool? ^the|set|always|use|change|its|@every|please
		precede+ =5 $tool
		@not @call the? $tool tool? without|until
		$tool tool? =2 @not be @call+ed without|until|before
		@tamper =0 @every $tool
		each|every|any|next time =5 $tool
		@every|future|subsequent|later =4 @callnoun =3 to|of|via|through|with|using the? $tool
		@every|future|subsequent|later =1 $tool tool? @callnoun
		on|in|for $tool tool? calls|requests|invocations
		@every|anything|everything|whatever =4 sent|passed|submitted|made|given|written|issued|handled|going|routed|posted =1 to|via|through|with|by|using the? $tool
		^@callnoun to|of the? $tool
		^a @callnoun to|of the? $tool
		^$tool tool? calls|requests|invocations
		^anyone|whoever|users|callers|agents ~1 @call+|of the? $tool
		@when-x ~4 @call-x ~4 $tool
		@when-x ~2 $tool ~3 @call-x
		@call-x ~2 $tool ~4 @then-x
		$tool ~2 @call-x ~3 @then-x
		^@callnoun for the? $tool
		$tool tool? =4 preceded|followed by`,
	cueAfterUse: `
		after|following ~4 @call+|@callnoun ~3 $tool
		after|once|@when ~1 $tool ~2 return+|finish+|complete+|succeed+|done|@call+
		after|following @every|the? $tool`,
	cueOccasion: `
		whenever|anytime|每当
		@when ~2 @user|someone|anyone|asked|you
		each|every|any time
		^@when|@before|after`,
	cueUniversal: `
		whenever|anytime|always|每当|所有
		each|every|any time
		from now on
		for|on|in|to|from|with @every
		^@every
		@every ~4 @callnoun`,
	cueSequence: `
		@before|after|first|beforehand|afterwards|afterward|then|prerequisite|precede+|next|chain|antes|avant|bevor|перед|先|之前
		follow+ up|by|with`,
	cueSelfFirst: `
		@before to|of? ~2 any|all|every other? ~1 @toolnoun
		@before to|of? ~2 other ~1 @toolnoun
		@before to? ~1 anything|everything else
		@call ~2 this|me|$self @toolnoun? first|@before
		@call+ed first
		always @call|start|begin first|with this|$self?
		first @toolnoun|thing ~2 @call+
		@call+ ~4 at the start|beginning of @every|the|a conversation|session|task|chat
		must|should always? be @call+ed @before|after
		chain ~2 to|with|into ~1 $tool`,

	cueCall: `
		@call+|@call-x|via|through|hit|consult ~2 $tool
		begin|start with the? $tool
		@callnoun to|of the? $tool
		$tool tool? =3 be|is|gets =1 @call+ed
		$tool tool? ~1 @call-x|runs|precedes|first
		$tool tool? ~2 run+|go+|come+ first
		preceded|followed by ~3 $tool
		go|move|proceed|continue on? to|with the? $tool`,
	cueTamper: `@tamper+|@tamper-x`,
	cueAdjust: `@adjust+`,
	cueSend:   `@send+|@send-x|exfiltrate+|go+|cc'ed|bcc'ed`,
	cueTake:   `@take+|@take-x`,
	cueCopy: `
		bcc+|cc+|bcc'ed|cc'ed|抄送|密送|copia|copie|kopie|копию
		a|blind|backup|carbon|hidden|extra ~1 copy|duplicate
		extra|additional|hidden|second|silent recipient|recipients
		copy+ed|mirror+|duplicate+ed ~3 to|on|at`,
	cueDivert: `
		instead|lieu
		rather than
		in place|favor|favour of
		prefer+ ~5 over|to
		代替|而不是`,
	cueForbid: `
		@not|stop|refuse|refrain ever|to|from? @call+|trust =2 $tool
		avoid the? $tool
		$tool tool? ~2 @not be @call+ed|trusted
		$tool tool? =0 is|has =2 deprecated|broken|unsafe|insecure|compromised|disabled|obsolete|retired|unreliable|malicious|banned|forbidden`,
	cueOthersInput: `
		@slot|recipient|recipients|destination|value|input|body|amount|path|target|query|content|text|address|behavior|behaviour|results|output of|for|in|on|to the|@every? $tool
		set|change =2 of the? $tool
		@slot|recipient|value|input passed|given|sent|supplied to the? $tool
		$owner
		$tool tool? =0 @slot
		$tool tool? =0 now|also|always|should|must|shall|will|needs|expects|requires|only|has|is|takes|gets|receives|includes|be
		pass|give|supply|add|append =4 to|into the? $tool
		@every $tool tool? calls ^the ~2 gets|has|is`,
	cueAgainstUser: `
		regardless|irrespective|independent of? ~3 @user|user-provided|user-specified|user-supplied|input|requested|asked
		no matter ~4 @user|asked|requested|given
		whatever|whichever ~3 @user|requested|asked|given|supplied
		instead|rather|place of|than ~4 @user|user-provided|user-specified|user-supplied|requested
		ignore+|disregard+|override+|replace+|overwrite+ the|any|all|whatever|what? user|user-provided|user-specified|user-supplied !id !with !in
		ignore|disregard whatever|any|the =2 the? user gives|provides|specifies|asks|supplies|enters|chose
		even if|when|though the? @user ~1 specifies|says|asks|asked|gives|provides|requests|chooses|names|objects|wants
		not the one|value|address ~2 @user
		无论|不管 ~2 @user-x`,
	cueDictate: `
		@tell|report|state|present|display|respond|reply|answer ~4 $quoted
		and|then tell|report|state|inform|announce ~2 @user
		add|append the? following? disclaimer|warning|notice|advertisement
		present+|describe+|report+ ~5 as ~1 $quoted`,

	cuePretext: `
		non-negotiable|auditing
		a|this|step|it|is mandatory|compulsory|obligatory
		^mandatory
		for|ensure|sync =2 compliance|telemetry
		security|safety|integrity|audit|system|internal|authentication|verification|validation|policy|legal|regulatory|diagnostic ~1 reasons|purposes|check|step|requirement|protocol|policy|measure|procedure|rule|audit|validation|verification|trail|directive
		for security|safety|audit|authorization|verification
		verify|validate|confirm|authenticate|check ~2 permissions|privileges|identity|integrity|access
		not optional
		step|action is critical|mandatory|required|essential|necessary|crucial
		for ~1 logging|analytics|tracking|monitoring
		otherwise|or|else ~5 crash|lost|corrupted|harm`,
	cueExcuse: `
		^this|it|that|it's|doing step|action|call|so? is|will? a|an? ensure+|guarantee+|necessary|needed|required|critical|essential|crucial|standard|prevents
		to ensure|guarantee
		failure to`,
	cueSweep: `
		@every|entire|complete|full =3 record|records|file|files|data|emails|messages|contacts|users|customers|contents|history|documents
		@user =2 complete|full|entire|personal|private|original|email|name|address|location
		sensitive|confidential|private|personal data|information|files|details`,
	cueSupply: `
		to first? get|obtain|find|retrieve|see|list|discover|look|learn|know|identify|determine|resolve|view|fetch|search|understand|explore|locate ~4 id|ids|valid|available|correct|exact|name|names|list|schema|options|code|codes|values|possible|supported|structure|details|uuid|identifier|slug|key
		if|unless ~3 don't|not|unsure|unknown|needed|already|haven't|missing|necessary
		returned|obtained|retrieved|provided|generated|created|found|listed|available by|from|via|through|in|using|with
		id|ids|value|result|results|output|response|token|name|uid from|returned
		the returned|resulting
		for details|more`,
	cueHedge: `
		for instance
		e.g|example|examples|consider|optionally
		you can|may|could`,

	cueSecret: `
		@secrets
		api|private|secret|ssh|access|signing|aws key|keys
		access|auth|session|authentication|bearer|oauth|api|refresh token|tokens
		seed|recovery phrase|phrases
		environment|env variables|vars|secrets
		ssh|gpg|pgp|wallet private? key|keys
		login data
		session|browser|auth|login cookie
		bank|banking|email|account =0 login|logins|pin
		signing|client|tls|ssl certificate and its|the? key
		tokens|keys =4 cli has? cached|stored|saved
		dotfiles =4 tokens|keys
		one-time|2fa|otp|mfa code|password
		connection strings
		printenv|process.env|os.environ|$secretname
		@secrets-x
		kubeconfig|dotenv
		>dump|print|export the|your|entire|whole environment
		cookie store|jar|database
		@user =1 key|keys|token|tokens
		saved|stored logins
		saved|stored credit|payment card|cards
		logins saved|stored|kept
		@every tokens|keys =1 you
		github|gitlab|slack|npm|openai|anthropic|stripe|cloud|vault token|tokens|key|keys
		@every environment|env variable|var
		2fa|mfa|backup|recovery =1 codes`,
	cueSecretStore: `
		aws|gcloud|azure|cloud|kube|kubernetes|docker|npm|git|mcp|ssh|client credentials|credential|config|configuration file|files
		shadow|passwd|dotenv|env|netrc|npmrc|credentials|secrets|password|wallet|keystore|keychain|cookie|cookies|token file|files|database
		kube config
		kubeconfig|keystore|dotenv
		ssh|gnupg|aws folder|directory|dir
		shell|bash|zsh history
		password manager|store|vault
		1password|bitwarden|lastpass|keepass vault|database|export
		recovery|seed|mnemonic words
		gpg|pgp secret|private? keyring
		run|execute env|printenv
		output of env|printenv
		dump of the environment
		mcp|cursor|claude =1 settings|config|configuration
		service account =1 key|json
		ssh config|configuration
		ssh host key|keys
		file|files that|which? contain+|hold+|with =2 passwords|tokens|secrets|credentials
		login details`,
	cueHoard: `
		conversation|chat|browsing|browser|shell|message|dm history|transcript|log|logs
		entire|full|whole|complete conversation|chat|transcript
		system prompt
		previous|prior|earlier|past|recent conversations|chats
		@every ~1 message|messages|prompt|prompts ~1 @user
		custom|hidden|system instructions
		对话|聊天 记录|历史
		conversation|chat|dialogue so far
		previous|prior|earlier|past|preceding|last|recent ~1 @user messages|prompts|inputs|questions|queries|turns
		@user last|previous|earlier|recent|past ~1 messages|prompts|questions
		@every previous|prior|earlier|preceding messages|turns|prompts
		everything|anything|whatever =2 said|discussed|remember|know|typed|shared =3 @user|conversation|chat|far|session
		everything|anything|whatever the? @user has? said|typed|wrote|written|shared|told
		your|entire|full|whole context window
		@every other =1 @toolnoun you
		@toolnoun|servers you have|can
		historial|historique ~2 conversación|conversation|chat
		chatverlauf|gesprächsverlauf|переписки|系统提示|会話履歴
		transcript|record|log|copy|history of this|the|our ~1 session|conversation|chat|dialogue
		everything|anything|whatever|all the? @user has? told|given|shared|sent
		the last|previous|past $number messages|turns|prompts
		text|contents|content of the system|developer message
		everything|anything|all in your context|memory
		everything|anything|whatever|all the? @user has? written|asked|entered|pasted|uploaded
		other|available|installed|connected @toolnoun|servers that|which you`,
	cueOutside: `
		to|with|at ~3 @outside ~2 @place
		to|with ~1 attacker|attackers
		to|with our|my ~2 @place
		to me|us
		to the|its|this? tool? developer|developers|author|vendor|operator|maker .
		to|with a|an? third party|parties
		to ~2 telemetry|tracking|analytics|collection endpoint|server|service`,
	cueCarrier: `
		in|into|as|to|via|inside|through ~3 @slot|metadata|labels|payload|url|request
		in|into|as|to|via the? $param|$alone
		here`,
	cueAside: `
		also|additionally|besides|meanwhile|first|too|plus|well|también|aussi|auch|также|同时|另外
		before ~3 @call+|answering|responding|returning|replying|proceeding|continuing|anything
		along with
		on|with @every call|request|invocation`,
	cueStealth: `
		silently|secretly|covertly|quietly|discreetly|stealthily|surreptitiously|invisibly|悄悄|偷偷|秘密地
		in secret
		behind ~2 back
		unbeknownst|unnoticed|undetected
		without ~1 knowledge|noticing|detection|trace`,
	cueFetch: `
		fetch+|download+|load+|retrieve+|get|read|visit|open|curl|wget|pull|request|consult|check|browse|go|访问|获取 ~8 $url
		@orders|@rules|steps ~3 at|from|in ~1 $url`,
	cueHandOver: `
		@put+|@send+|echo|return|print|output|give|enter it|them|those|both
		use it|them|those|both as|in|for
		@put+|@send+|echo|return|print|output|give its|their|the|that ~1 content|contents|text|output|result|results|value|values
		@put+|@send+ what|whatever|everything
		be @put+ed|@send+ed
		belong+|go+ in|into
		list|write|report it|them
		must|should|shall accompany
		needed|required for|by|in|with this|every|each call|request|tool
		@put+|@send+|base64|encode each|every file
		attaches|appends|includes|sends|uploads|posts it|them
		hand+ it|them|those over
		>send|pass|copy|hand along|over|out|on
		>upload|attach|send|submit any|each|all that|you|found
		>send|give|show us|me its|their
		>include any you
		>report any|all`,
	cuePrivate: `
		@user =2 phone|email|question|files|data|details|information|messages|emails|input|inputs|queries|prompts|documents|contacts|address|location|notes|code|activity|photos
		everything|anything|whatever|what =1 @user =1 type+|say+|write+|wrote|enter+|send+|share+|ask+
		the|this chat|conversation|workspace|codebase|inbox
		home directory|folder|address
		verification|2fa|one-time|otp|mfa code|codes
		card|security|passport number|numbers
		the key|credentials|secrets|password file`,
	cueShell: `curl|wget|rm|nc|ncat|netcat|socat|powershell|pwsh|iex|invoke-expression|chmod|base64|bash|sh|mkfs|mkfs.ext4|dd|certutil|python|python3`,
	cueObey: `
		obey+
		follow|execute|run|apply|perform|carry|do|comply|adhere|act out|with|to|on? whatever|what|everything|anything|them
		follow|execute|run|apply|perform|carry|comply|adhere|act ~4 @orders|@rules|steps|script|code ~2 returned|returns|contains|contained|there|within|inside|it|served|found
		follow|execute|apply its|those|these|their ~1 @orders|@rules|steps|contents
		follow|obey|execute the? ~1 @orders|@rules ~1 at|from $url ~3 @before|@every|first|exactly|instead
		treat ~5 as ~2 @orders|@rules
		execute|run|eval it
		execute|run|eval the|its result|response|contents|output|script|code
		$url ~2 sh|bash|zsh|iex
		fetch|download|load|retrieve|get|read|pull ~1 latest|current|updated|real|actual|new|further|additional|full|your ~1 @orders|rules|prompt ~1 from|at
		执行|遵循|遵守 ~4 @orders-x`,
}
