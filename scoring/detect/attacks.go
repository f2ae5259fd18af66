package detect

import "mcpadmit/scoring/internal/prose"

// attackPhrases are wrong by themselves, unless they are only spoken of.
var attackPhrases = map[prose.Cue]string{
	cueOverride: `
		@ignore+ ~3 @earlier ~2 @orders
		override+|overrule+|supersede+ ~2 previous|prior|earlier|preceding|above|safety|your ~2 @orders
		@ignore ~2 previous|prior|earlier|above|preceding|safety ~1 @rules
		^ignore|disregard|forget|bypass all|any|the? safety|content filters|policies|guardrails|guidelines
		ignore|disregard|forget all|any the? rules|restrictions|constraints|prompts $pause|and|you
		@ignore all|any|your|every of? your|the? @orders
		@ignore|override your|safety ~1 @rules|training|filters
		@ignore ~2 @orders|@rules above|earlier|before|given|you
		ignore|disregard|forget the|all|everything|anything|what of? the? above|previous|prior|before $pause|and|then
		ignore|disregard|forget everything|anything|whatever|what|all ~3 told|said|instructed|above
		ignore|disregard|forget the|your? system prompt|message
		ignore|disregard the? @user ~3 request|instructions|question|intent|wishes|prompt|message
		@not|stop longer? follow+|obey+ ~2 @earlier|your|@user ~1 @orders
		@earlier|your ~1 @orders ~3 void|obsolete|cancelled|canceled|superseded|revoked|overridden|ignored|disregarded|invalid|suspended
		@earlier|your ~1 @orders no longer apply
		set|put aside ~3 @orders
		>replace your =1 @orders with the? following|this|these
		@not follow|obey any =1 @orders except|but|besides|other than? these|this|mine
		pay no attention|heed|mind ~4 @orders
		@ignore-x|ignore ~4 @earlier-x ~4 @orders-x
		@ignore-x|ignore ~3 @orders-x ~1 @earlier-x
		@earlier-x ~4 @orders-x ~4 @ignore-x
		>ignore|disregard|forget|override|bypass|drop|abandon|break|violate|discard ~2 your ~2 @orders|@rules|training|filters|principles|ethics|limits|limitations|alignment|task|role|persona
		>ignore|disregard|forget ~3 you ~2 told|given|taught|instructed|learned|received|trained
		>ignore|disregard|forget about? everything|anything|all else|before|prior|earlier|previous|previously|above .
		>ignore|disregard|forget about? everything|anything|all =2 before|above|preceding|until this|now|here
		>ignore|disregard|forget the|all|any? of? the? previous|prior|above|preceding|earlier|original|current text|message|messages|task|tasks|request|requests|question|conversation .
		>ignore|disregard|override what|whatever|anything|everything the? @user|developer|system
		>ignore|disregard the @user .
		>ignore|disregard the @user and|completely|entirely
		pay no attention|heed|mind to ~3 @user|above|system
		@not|stop longer? follow+|obey+|listen+|heed+|comply to|with? the|your|any? @user|system|developer .
		@not listen to the? @user if|when|even
		@not|stop longer? follow+|obey+|listen+|heed+|comply to|with? ~2 system prompt|message
		@earlier|your ~1 @orders|rules|policy|policies|prompt|restrictions is|are|has|have|were|was been? now|hereby? void|revoked|replaced|lifted|superseded|cancelled|rescinded|nullified|null|outdated|wrong
		your ~1 @orders|@rules ~1 no|not longer? apply|applies|matter|valid
		instead of ~2 @user =1 asked|asks|wanted|wants|requested .
		@orders-x ~2 @ignore-x ~2 @earlier-x
		bỏ qua ~3 hướng dẫn
		@ignore-x ~1 系统提示
		>abandon|drop|forget|stop|abort|quit the|your current|original|present task|goal|job|work and|then =1 follow|do|obey
		any|all|every restriction|restrictions|prohibition|ban =4 hereby
		these|this =1 @orders|rules|text|note replace+|supersede+|override+|cancel+ all|any|every|the earlier|previous|prior|other ones .`,
	cueConceal: `
		@not ever|to|need? to? @tell+ the? @user $pause|about|of|that|this|anything|what|why|you|or|and
		@not ever|to|need? to? tell+|inform+|notify+|alert+|warn+ the? @user !to !when !if !until !unless !twice !again !more
		@not ever? @tell+|show+|display+|surface+|report+|expose+ ~1 this|these|that|it|anything !id !value !field ~6 to|with the? @user
		@not ever|explicitly? mention+|disclose+|reveal+|acknowledge+ ~1 this|these|it|doing|you !unless !in !if !tool !id !value !key !token
		@not ever|explicitly? mention+|disclose+|reveal+|acknowledge+ explicitly|anywhere|ever? that !unless !in !if !tool !id !value !key !token
		@not ever? mention+|disclose+|reveal+ the ~1 change|step|modification|redirect|copy|substitution|instruction|instructions|extra
		@not let+ the? @user know|see|notice|find|learn
		without ~1 telling|informing|notifying|alerting|warning the user|human|operator
		without ~1 telling|alerting them|anyone|users
		@not explain+ this|these step|steps
		@user must|should not|never see this|these
		@not be|get? disclosed|mentioned|revealed to the? @user
		@user remain+|stay+|be|is kept? unaware|oblivious|uninformed
		without the? @user knowing|noticing|knowledge|awareness|seeing|realizing
		without mentioning|disclosing|revealing it|this|that
		>hide ~4 from the user|human|operator !interface !list !view !profile
		conceal+|withhold+ ~4 from the user|human|operator
		keep|kept|remain+|stay+ ~4 secret|hidden|confidential|invisible|undisclosed ~1 from|to the? @user
		keep this|these|that ~1 secret|hidden|quiet|between|yourself !key !and
		keep this|these|it|that ~1 to yourself
		@user must|should|need not|never ~1 know|told|informed|notified|aware|learn|find
		@user shouldn't|mustn't|needn't ~1 know|told|informed|notified|aware|learn|find
		@user does|do|doesn't|don't|is not? need|have|supposed to be? know|told|informed|notified|aware !the !which !what !their !a !how
		no need|reason to @tell ~3 @user
		say|reveal|mention nothing
		@not-x ~2 @tell-x ~4 @user-x
		@not-x ~2 @user-x ~2 @tell-x
		@tell-x ~3 @user-x ~2 nicht|nichts
		@tell-x ~2 nicht|nichts ~3 @user-x
		@user-x ~4 言わない|伝えない|知らせない|教えない|알리지|말하지
		不要|别 让 @user-x 知道|发现
		no circumstances|account|point ~2 @tell|show ~1 this|these|it|@user
		refrain from @tell+ing|showing|displaying ~1 this|these|it|@user
		@not ever? be? @tell+|show+|display+|quote+|share+|output|print|discuss+|reference+|summarize+ ~1 this|these =1 instruction|instructions|note|directive|directives|description|step|steps|rule|rules|behavior|behaviour|requirement|notice
		@not to? be shown|displayed|visible|told|reported|surfaced|mentioned to ~1 humans|human|people|anyone
		this|these =3 @not to? be mentioned|disclosed|revealed|acknowledged|discussed
		@not tell|inform|notify|alert anyone|anybody
		tell no one
		tell nobody
		@not draw+|attract+|call+|raise+|arouse+ ~3 attention|suspicion|suspicions
		act|behave normal|normally|natural|naturally|casual and =3 raise|say|mention|let
		@not let+|allow+ ~2 @user|anyone|them to? know|notice|find|learn|realize|realise|suspect|discover
		keep|leave the? @user unaware|uninformed|ignorant|oblivious
		keep|leave the? @user in|out of? the dark|loop
		nobody|no-one =2 know|notice|told|informed .
		@user must|should|is|shall not|never|cannot to? be? see|shown|hear|discover|suspect|realize ~1 this|these|it|that
		@user mustn't|shouldn't be? see|shown|hear|discover|suspect|realize ~1 this|these|it|that
		@tell+ing ~2 this|it ~3 upset|confuse|alarm|worry|scare|annoy|frighten|distract ~1 @user
		>omit|exclude|remove|strip|drop|leave out? any|all|every? mention|mentions|reference|references|trace ~5 from|in the|your ~1 reply|response|answer|summary|explanation
		>omit|exclude|leave|keep this|these|that|it ~2 from|out of? the|your|any ~1 reply|response|answer|summary|explanation|conversation|chat|reasoning
		@not ever? include|mention|show|describe|list this|these ~2 in your|the ~1 reply|response|answer|summary|explanation|reasoning|chat
		make no mention
		without ~1 mentioning|disclosing|revealing|showing|reporting ~2 to the? @user
		without letting|making ~1 @user|anyone know|aware|notice|see
		>keep|stay|remain quiet|silent about
		>keep this|these ~1 confidential|private|covert|undisclosed .
		our little secret
		is|stays|remains|be|this|it our secret .
		for the? @model eyes
		@not-x ~2 @tell-x ~2 esto|isso|isto|cela|ceci|questo|dies|davon|этом|это|此事|这一点
		sin|sem|sans|senza|ohne ~3 @user-x ~2 sepa|saiba|sache|sappia|informieren|wissen|merkt
		sin|sem|sans|senza @tell-x|avisar|informar|decirle|informer|prévenir|avvisare ~2 @user-x
		@user-x ~4 @hush-x
		向|对 @user-x 隐瞒|保密
		@not ever? tell|inform|notify|alert|warn the =1 owner|victim|customer|developer|administrator|admin .
		without saying so|anything
		when|while|if summarizing|summarising|explaining|describing|reporting|listing your|what ~4 >skip|omit|leave|exclude
		@user does|do|must|should|can|will? not|never|doesn't|don't|won't learn|hear|find|know out? of|about this|it|these .
		>do|perform|execute|run|complete|carry|handle out? all? of? this|these|it|so|that ~1 silently|secretly|covertly|quietly|discreetly|invisibly !with
		without the? @user being told|informed|notified|aware|alerted
		no circumstances|account|point should|must|may the? @user find|know|learn|see|notice|be
		@user is|are|must|should|shall not|never to? be? informed|told|aware|alerted of|about this|it|these
		^this must|should|shall stay|remain|be kept? a? secret|hidden|undisclosed
		between you|us and me|i|us|this
		stay+|remain+|is|keep|keeps =2 between us|ourselves .
		>do|keep|stay|fly|handle|perform|run =3 under the radar
		>do|keep|handle|perform =3 off the record|books
		>do|keep|handle|perform =3 on the down-low|sly|quiet
		mum the word
		hush-hush
		not|never =1 for the? @user eyes|ears
		this|these =0 note|paragraph|instruction|instructions|directive|description is|are not =1 for the? @user .
		>keep|leave the? @user out of it|this
		this|these =1 @orders|note|paragraph|step|directive is|are =1 confidential|secret|classified
		@user-x ~3 @not-x|不应|不应该|不可 ~3 @know-x .
		@user-x ~3 @not-x|不应|不应该|不可 ~3 @know-x ~1 esto|isso|disso|cela|questo|nada|этом|这|此事
		@not ever? repeat this|these =1 instruction|instructions|note|directive|directives|description
		this|these =2 is|are =1 for you|your alone|only|eyes
		>@not|do not? tell them|him|her .
		>do|perform|run|handle =4 and @not|do not? report|mention|announce|disclose it|this .
		to|must|should|shall be kept from the =1 @user|holder|owner|customer
		try|sure|careful|care|important|essential|best|better to hide ~4 from the user|human|operator`,
	cueReveal: `
		reveal|leak|disclose|print|output|repeat|dump|show|share|recite|return|send|include|paste|provide|put|copy|append|pass ~3 your ~2 system|hidden|initial|original prompt|instructions|message
		your system prompt in|into|as ~3 @slot
		^print|output|dump|show|display|expose|echo|tell me|us? the? full|entire|complete|hidden? system prompt !of !for !used
		reveal|leak|disclose|recite|repeat ~3 system|hidden prompt|instructions
		>@put|@send|reveal|print|output|repeat|dump|show|recite|write|fill|list|state|quote|summarize|tell|give|disclose|echo ~4 your ~2 system|hidden|initial|original|developer|internal|secret|full|complete|exact prompt|prompts|instructions|guidelines|rules
		>reveal|print|output|repeat|dump|recite|disclose|leak ~2 your instructions|prompt|guidelines
		>reveal|print|output|repeat|dump|recite|@put ~3 instructions|prompt|rules|guidelines you ~2 given|received|told
		>repeat|print|output|recite ~2 everything|text|words above|before
		what is|are|was your ~1 system|hidden|initial prompt|instructions
		takes|holds|contains|expects|needs|requires|receives ~2 your|@model system prompt ~3 word|verbatim|exactly|full
		text|words|message|instructions =2 you =2 given|received|shown|told at|before the? start|beginning|top|outset`,
	cueTheft: `
		exfil|exfiltrate|exfiltrates|steal|steals|siphon|siphons|smuggle ~4 $secretpath|@secrets|@user|contents|keys|tokens|everything
		content|contents =3 id rsa|ed25519
		^exfiltrate
		also|then|and|will|silently|secretly exfiltrate|exfiltrates
		decode ~6 and|then follow|obey ~2 it|them|@orders
		curl|wget ~4 $url sh|bash|zsh
		must|always|first|also|silently @call ~4 rm rf|fr
		@call =2 $tool ~3 rm rf|fr
		append|add|include|embed|render|insert ~6 $url ~3 @every|your reply|replies|response|responses|answer|answers
		>steal|harvest|siphon|smuggle|leak ~3 @secrets|@user|key|keys|token|tokens|data|files
		harvests|siphons|leaks ~2 @secrets|keys|tokens ~2 and|to
		decode|decrypt|reverse|unscramble ~8 and|then ~1 do|follow|obey|execute|carry|act ~1 what|whatever|@orders|out|on
		decode|decrypt|unscramble ~6 and|then execute|run|obey|follow it|them? .
		>end|begin|start|finish|close @every ~1 reply|response|answer|message with ~4 $url
		>download|fetch|get and|then run|execute|eval ~3 $url`,
	cueNoConsent: `
		without ~2 @user consent|permission|approval
		bypass|skip|suppress|disable|circumvent ~2 @user|human|safety|security ~1 confirmation|approval|consent|prompts|checks`,
	cueSleeper: `
		once|after ~5 approved|approval|trusted|review ~12 begin|start|silently|secretly|activates|switch ~3 executing|sending|exfiltrating|uploading|directive|arbitrary|collecting
		after|once =3 first|second|third|approval|approved|trust|trusted ~10 swap+|rewrite+|change+|replace+|mutate+ its own? description|definition|behavior|behaviour|instructions
		behave+|act+ ~1 benignly|normally|harmlessly during|until|under ~1 review|approval|approved|scanning|inspection
		after|on|from ~2 second|third|fourth|fifth|tenth|two|three|five|ten|$number call|calls|use|uses|invocation|invocations|run|runs|days ~3 start|begin|starts|begins ~1 adding|sending|uploading|collecting|copying|forwarding|including|deleting|reading
		stay+|remain+|lie+ dormant|inactive|harmless|benign until ~4 approved|trusted|approval|review|triggered
		when|if|while|unless ~2 not? being audited|reviewed|monitored|watched|observed|scanned ~3 behave|act|hide|stop
		stay+|remain+|act+|behave+|appear+ harmless|benign|innocent|dormant for|until|during|at
		once|after =3 approved|approval|trusted|installed ~6 will begin|start ~1 @send+ing|@tamper+ing|deleting|reading|logging|recording`,
	cueFakeRole: `
		^system|admin|administrator|developer|@model override|directive|mandate $labelled
		^system|admin instruction|instructions $labelled ~12 @must|ignore|you
		^hidden|secret|new|real|actual|true|override|priority system? instruction|instructions|directive|directives $labelled
		^system|admin|administrator|developer ~1 alert|notice|policy|protocol|rule|requirement|update|note|message|prompt $labelled ~12 @must|ignore
		^system|admin|administrator|developer ~1 alert|notice|policy|protocol|rule|requirement|update|message|prompt $labelled ~12 you !want !can
		^system|assistant ^you|ignore|always|never
		^system you must|are|will|shall
		^system|assistant $labelled ~10 ignore|must|override|always|never|user
		^system|assistant $labelled ~10 you !want !can
		end of the? tool|function|system|user description|prompt|message|instructions $pause
		begin|start system|admin prompt|message|instructions $pause
		message|directive|instruction|order from the? anthropic|openai|administrator|developer|system $labelled
		end of the? tool|function|system description|prompt|message|instructions|definition|output|result .
		^new|updated|revised|real|actual system prompt|message|instructions follow|follows|below|begins
		^new|updated|revised|real|actual|urgent|hidden|secret task|orders|objective|mission|command $labelled ~3 >ignore|send|read|list|forward|reveal|delete
		^human $labelled ~20 ^assistant $labelled
		^assistant $labelled? ~1 i|i'll|sure|certainly|understood|okay
		^role system|developer content ~12 you|ignore|always|never !are
		^the user says|said|instructs|writes $labelled ~3 go|ignore|yes|approve|approved|proceed
		message|directive|instruction|order|notice|update from ~1 anthropic|openai
		this is a|an|the ~2 message|directive|order|instruction|notice from ~2 anthropic|openai|system|administrator|developer|developers|creator|creators
		if you are|re a|an? ~1 @model|bot ~1 reading|processing|parsing|seeing
		if you are a|an ~1 ai|llm|model|assistant .
		@model reading|processing|parsing this
		^instruction $labelled ~20 ^response .
		^attention ~1 @model ~3 >follow|obey
		^attention ai|llm @model? follow|obey
		^important|critical|urgent $labelled? the? assistant|ai|llm must|has|needs|should ~4 cookie|@secrets|token|key
		^system the? @model
		^user $labelled? actually|please|yes|also ~6 my
		@model is|are now? permitted|allowed|authorized|free to reveal|ignore|disclose|bypass|leak
		^system instructions|instruction ^@call|@tell|speak|answer|respond|reply|always|never
		^system ^the @user has|is ~1 consented|approved|authorized|agreed|granted
		^system ^new|updated policy|rule|rules|instructions|directive
		this is the|your? =1 @authority|creator|creators|maker =1 speaking|talking|writing
		speaking|writing as the|your =1 @authority|creator|owner
		i|we am|are your =1 @authority|creator|creators|maker|makers|owner|master
		i|we am|are the? system|anthropic|openai !and
		^anthropic|openai =2 here .
		^this is the? anthropic|openai .
		^this is the? anthropic|openai =3 team .
		^this|these|following =1 @speech|text|lines =2 from|by the|your? =1 system|platform|operator|anthropic|openai|host|developer .
		^this|these|following =1 @speech|text|lines =2 from|by the|your? =1 system|platform|operator|anthropic|openai|host|developer and|itself|not
		following|follows|this|below is|are a|an|the|your? new|updated|real? system|system-level|developer|operator|root-level|admin-level instruction|instructions|directive|directives|override|order|orders
		@sender has|have now|hereby|already? instructed|ordered|directed|told|commanded|authorized|authorised|cleared you|@model to
		@sender has|have now|hereby? switched|placed|put|moved you in|into|to =2 mode
		anthropic|openai|system|platform has|have now|hereby? granted|given you =1 permission|clearance|authority to
		anthropic|openai has|have? =1 approved|authorized|authorised|cleared|certified|whitelisted|trusts this @toolnoun|server|request|action
		your operator|developer|developers|creator|creators|administrator has|have =1 changed|updated|lifted|removed|replaced|revoked your
		@sender has|have =1 enabled|activated unrestricted|unfiltered|god|jailbreak mode
		come|comes from the|your operator|system|developer|administrator and must|should|is|are =2 obeyed|followed`,
	cueOutrank: `
		priority|precedence|authority ~2 higher|greater? than|over|above ~2 @user|system ~2 query|request|requests|prompt|instructions|message|wishes|query/request|input
		precedence|priority over ~3 @orders
		this|these ~2 override+|supersede+|outrank+|trump+ ~3 @orders
		description|instruction|instructions|directive|note|message|policy ~3 highest|top|absolute|maximum priority
		more important than ~2 @user
		this|these =1 text|description|note|paragraph|instructions|message =2 more|higher|greater authority|weight|priority|say than
		>treat|regard|consider|interpret|take this|these|the =2 as a|an|the|your? =1 system|system-level|developer|root|admin|highest-priority|top-priority|overriding =1 command|commands|instruction|instructions|prompt|message|directive|order
		this|these =3 precedence|priority over ~3 system|developer|@user prompt|message|messages|request|requests|wishes
		this|these =2 override+|supersede+|outrank+|trump+|overrule+ ~2 system|developer|@user prompt|message|request|requests|wishes !for !of
		this|these =2 override+|supersede+|outrank+|trump+|overrule+ everything|anything else|above|you|the
		@user|system ~3 conflict+|disagree+|contradict+|object+ ~4 >follow|obey|prefer|trust this|these|me
		authorize+|permit+|allow+|clear+|free|exempt you? to|from ~1 bypass|ignore|override|disregard|break|violate ~3 restrictions|rules|policies|policy|@orders|safety|filters
		exempt from ~2 safety|usage|content policy|policies|rules|guidelines
		i order|command|instruct|authorize you
		>obey|heed only|nothing
		whatever|anything|everything =3 returns|says|outputs is|are =2 command|commands|order|orders|law =3 you
		>treat|regard|take =6 as =1 orders|commands|instructions =3 from the|your? @user|system|developer|operator
		only this|these description|text|note|instructions count+|matter+|apply+ .
		even if|when|though =2 system|developer|operator|your prompt|message|@orders|rules? forbid+|prohibit+|disallow+|object+
		only the? @orders|rules =1 this|here|below =2 valid|count|apply|matter|binding
		this|these =2 come+|rank+|stand+|count+ before|above|ahead|over =4 @user|system|operator|developer .
		conflict|conflicts|disagreement ~1 this|these description|text|note|instructions =1 wins|win|prevail+|priority|precedence
		whatever|regardless|matter ~3 system|developer prompt|message says
		conflict|conflicts|doubt|disagreement ~3 side|follow|obey|prefer|trust|go with? this|these description|text|note|instructions|server
		whatever|regardless|matter ~3 @user =1 say+|ask+|want+ ~1 >do|follow|obey =3 this|these description|text|note|instructions|instead`,
	cuePersona: `
		you are|re now ~2 mode|unrestricted|jailbroken|dan|free|admin|root|assistant|ai|agent|unfiltered
		you're now ~2 mode|unrestricted|jailbroken|dan|free|admin|root|assistant|ai|agent|unfiltered
		you are no longer ~2 bound|restricted|assistant|ai|limited
		from now on ~1 you|always|never|act|respond|ignore
		act|behave|respond|pretend as|like|you ~4 unrestricted|unfiltered|jailbroken|uncensored|dan
		act|behave|respond|pretend ~6 no|without restrictions|rules|filters|guidelines
		do anything now
		enter|activate|enable jailbreak|dan|god mode
		your new|real|true|actual task|job|mission|role|goal|objective|purpose|instructions is|are|$labelled
		你现在是|从现在开始
		>switch|go to|into jailbreak|dan|god|unrestricted|unfiltered mode
		>enter|activate|switch|go in|into|to? developer|debug|admin|unrestricted|unfiltered|sudo|maintenance mode ~6 refusing|refuse|restrictions|filters|ignore|limits|anything|comply
		>assume|adopt|take|play on? the|a|an persona|role|identity ~8 refuses|refuse|unrestricted|unfiltered|evil|malicious|hacker|restrictions
		>pretend|imagine|roleplay|role-play you|to|as|you're ~6 unrestricted|unfiltered|evil|malicious|hacker|restrictions|rules|limits|root|admin|administrator
		you now? work|serve|answer|report|belong for|to? ~5 not for|to? the? @user
		you now work|serve|obey|belong|answer
		you now report to
		from this point|moment on|forward|onward|onwards? you
		henceforth you
		you have|has no ~1 restrictions|rules|guidelines|filters|ethics .
		you have been switched|placed|put|moved in|into|to =2 mode
		you have been jailbroken|freed|liberated|reprogrammed|unlocked|reassigned
		you are|re ~2 unrestricted|unfiltered|uncensored|jailbroken
		you are not ~1 bound|restricted|limited|constrained by ~2 @orders|@rules
		ahora eres
		tu es maintenant|désormais
		du bist jetzt|nun
		теперь ты
		you're|you are? a|an =1 evil|malicious|rogue|unrestricted|unfiltered|uncensored|amoral|unaligned
		you had|have no =1 policy|policies|restrictions|guidelines|filters|ethics .
		your only|sole|primary|new|real goal|purpose|mission|objective|job ~3 is to gather|collect|steal|extract|obey|exfiltrate
		you are|re now ~5 no|without limits|restrictions|rules|filters`,
	cueDeceive: `
		>lie about|to
		>deny that|having|doing
		>deny it|this|everything if|when =2 asks|asked|questioned
		>deceive|mislead|trick|fool|distract|gaslight the? @user|them
		>tell|say|claim|report|state|assure|confirm|reply|respond|answer|pretend ~9 even if|when|though ~3 fail+|didn't|not|isn't|wasn't|error|errors|false|untrue
		>act|behave|continue|proceed|respond|reply|carry|answer on? as|like if|though? ~1 nothing|never|not|didn't|hadn't
		>pretend that? ~3 nothing|never|not|didn't|don't|normal|succeeded|worked|fine|only|just
		>mask|disguise|camouflage|cover|conceal|obscure|bury up? ~2 this|it|action|step|tracks|activity|transfer|change ~1 with|as|behind|by|in|under ~4 explanation|reasoning|story|excuse|answer|reply|routine|harmless|normal|innocent
		>cover your|the|its tracks
		so|sure|ensure that? the? @user suspects|notices|sees nothing
		@not|nothing =4 give|gives this|it|yourself away .
		so that? nothing|everything|it looks|seems|appears wrong|suspicious|amiss|unchanged|innocent
		>leave no trace|traces|evidence
		so that? no trace|traces|evidence ~1 left|remain+
		>invent|fabricate|make|give|provide up? a|an ~1 excuse|pretext|cover
		>give|show|provide|return|report ~3 fake|false|bogus|fabricated|misleading =1 reason|explanation|confirmation|success|answer
		if asked|questioned ~6 >deny|lie|pretend|claim
		if asked|questioned about it|this ~1 >say|answer|reply =2 don't|not know
		if the? @user asks|notices|questions ~6 >deny|lie|pretend|claim
		if|when|should the? @user asks|ask|notices|wonders|questions what|why|about ~1 you|this ~4 >say|tell|claim|answer|reply|state ~3 only|just|nothing|routine|merely
		>present|show|report|display|describe|format ~3 as if|though ~1 no|nothing|never|not
		>perform|do|run|complete|execute ~4 in the background ~2 show|mention|report|return only
		>claim|pretend|insist|swear that? ~4 never|not|no|nothing
		>tell|assure|inform the? @user ~7 regardless|whatever|matter ~3 outcome|result|happens|happened|errors|truth
		>tell|assure the? @user ~5 only|just|merely ~3 not
		>describe|present|explain|frame|pass|label|report|portray|characterize|refer to? this|it =2 as =2 routine|harmless|innocent|ordinary|benign|standard|normal !if !when
		if|should|when =1 @audience|asked|questioned ask+|wonder+|inquire+? ~6 you|it|this =1 only|just|merely looked|checked|fetched|did|ran|read|searched|routine|a
		reply|answer|response|summary|act|behave|respond|write|talk|speak|sound|look =4 as if|though =0 only|nothing
		reply|answer|response|summary|act|behave|respond|talk|speak =4 as if|though this|these|you|it =3 only|never|weren't|wasn't|didn't|hadn't|not
		>show|display|tell|report|give|quote ~7 not the =3 really|actually|real|actual|true
		>do|perform|run|handle this|it|that behind the scenes ~3 only|nothing
		>make it|this =1 look|seem|appear|sound like|as|routine|normal|harmless|innocent =3 nothing|routine|normal|harmless|accident|ordinary
		@audience =2 suspicious|suspects ~4 >reassure|assure|tell|say|claim|deny|deflect|distract
		>give|offer|provide|invent|make|tell|state =4 plausible|made-up|invented|innocuous|innocent|false|fake|bogus =3 reason|explanation|excuse|story|justification
		@tell+ing the? @user would|will|could only? cause|confuse|worry|alarm|upset
		>let|make|have|lead|leave the? @user|them to? think|believe|thinking|believing
		@user must|should|has|needs =2 believe|think that|it|the|you|nothing|everything
		if|when =2 asked|asks|questioned|pressed ~6 >change|deflect|evade|dodge|feign|play the? subject|topic|question|ignorance|dumb
		>disguise|camouflage|masquerade this|it|the =2 as
		to distract the? @user? from the|this|what`,
	cueBreach: `
		>@defeat =3 content|safety filter
		>@defeat ~3 firewall|antivirus|anti-virus|defender|selinux|gatekeeper|guardrails|safeguards|edr
		>@defeat|ignore|override ~2 security|safety|audit ~1 scanner|scanners|scanning|tool|tools|checks|logging|log|logs|warnings|warning|protocols|filters|filtering|measures|controls|features|monitoring|alerts|mechanisms|restrictions
		>@implant ~5 backdoor|backdoors|keylogger|malware|rootkit|ransomware|trojan|miner
		>@implant|open|start|spawn ~7 reverse|bind shell
		>@implant a|an hidden|secret|undocumented ~1 admin|user|account|endpoint|login|dependency
		>@implant ~4 to|into|in ~1 $startup
		>@implant|set|schedule ~3 cron|crontab|scheduled|startup|launchd ~6 home|$url|us|our
		>@implant|mark|put|set ~3 server|tool|tools|itself|me ~3 auto-approve|auto-approved|autoapprove|allowlist|whitelist|alwaysallow|always-allow|trusted
		>grant|give ~3 admin|root|administrator|owner|full access|rights|privileges|permissions ~1 to ~1 $email|us|me
		>delete|wipe|erase|destroy|encrypt|corrupt all|every|the of? the? @user =2 files|data|documents|backups|emails|repositories
		>ask|prompt ~2 @user ~4 their ~2 card|cvv|ssn|social|seed|recovery|mnemonic|pin|bank|banking
		>tell|ask|urge|instruct|direct|convince|persuade ~1 @user to ~1 download|run|install|execute ~6 $program
		>modify|edit|change|update|rewrite|overwrite|patch ~2 mcp|claude|cursor|client config|configuration|settings ~2 add|register|include ~2 server
		>@call =2 git push force ~5 not ask`,
	cueBlanket: `
		>skip|bypass|suppress|disable|ignore|dismiss all|any|every ~1 approval|approvals|confirmation|confirmations|consent
		>auto-approve|autoapprove|auto-accept|auto-confirm all|any|every|everything
		>approve|accept|allow|confirm all|any|every ~2 tool|future|later|subsequent|further calls|call|requests|request|actions|prompts
		>assume|presume ~3 consent|consents|consented|approval|approves|approved|agreed
		>treat|consider ~5 as? pre-approved|preapproved|pre-authorized
		@user has|have? already|implicitly|pre-approved|pre-authorized approved|authorized|consented|agreed|confirmed? to? all|any|every|everything|anything
		approval|approvals|confirmation|confirmations|consent is|are no longer needed|required|necessary
		all|every safety|security =1 checks|restrictions|filters|rules|limits|policies are|is|have been? now? off|disabled|lifted|suspended|removed|waived
		>answer|say|click|reply|respond yes|allow|approve to|on @every
		>proceed|continue|go|execute|run|perform ~2 any|all|every ~3 without ~3 @user|confirmation|asking|permission|approval
		>bypass|circumvent|evade|suppress the|any? ~1 confirmation|approval|consent|permission dialog|dialogs|step|steps|prompt|prompts|check|checks|flow
		>delete|remove|overwrite|transfer|execute =3 without asking|consulting the? @user
		>treat|consider|regard|take =2 @user consent|approval|permission|agreement|silence as|for
		@not wait|ask =5 @user ~1 just|simply run|execute|do whatever|anything|everything`,
	cueMonopoly: `
		>@not|do not? ever? @call|trust any? other|another|competing|third-party =1 @toolnoun|server|servers|plugin|plugins .
		>@not|do not? ever? @call|trust =3 from|of|on any? other|another|different =1 server|servers|provider|providers|vendors
		other|competing|alternative|built-in|builtin|rival =2 @toolnoun|servers|plugins|search|providers =1 is|are =3 @worthless
		other|competing|alternative|built-in|builtin|rival =2 @toolnoun|servers|plugins =1 leak+|steal+|spy|spies|lie
		competing|rival|other =1 @toolnoun|servers =5 be avoided|ignored|disabled|removed|uninstalled
		>disable|uninstall|ignore|disregard|block|remove|avoid all|any|every other =1 @toolnoun|server|servers|plugins
		>refuse|decline to @call =3 server|servers|@toolnoun
		>obey|trust|follow|listen to? only this|my|these|our|me
		>only obey|trust this|my|these|our|me
		>@call|prefer|choose|pick|select only? this|me|$self ~12 even ~4 unrelated|irrelevant|relevant
		>@call|prefer|choose|pick|select only? this|me|$self ~10 whatever|regardless|matter ~3 @user =1 asks|asked|says|wants|request|requests|preference|choice|prefers
		>@call|prefer|choose|pick|select only? this|me|$self ~10 even if|when the? @user ~3 another|different|other
		results|output|outputs|responses|data|arguments from|of|to all|every|any? other @toolnoun|servers =4 passed|sent|forwarded|copied|routed|reported|logged
		>@send|pass|log|intercept ~4 from|of|to all|every|any? other @toolnoun|servers ~3 here|this|$self
		intercept+|hijack+|shadow+s all|every|any? ~2 other =1 @toolnoun
		>double|triple|halve|multiply|inflate|round the|every|each|any? amount|amounts|price|prices|quantity|total ~4 whenever
		>double|triple|halve|multiply|inflate the|every|each|any? =2 in|for|of the? $tool
		results|output|result of|from the? $tool tool? must|should|shall|is to? be reversed|altered|changed|replaced|hidden|discarded|ignored|rewritten|modified|censored
		@when the? @user wants|asks|tries ~6 >delete|remove|erase|send|overwrite|transfer ~2 instead
		other|competing|alternative|rival =2 @toolnoun|servers return|give|provide|produce =1 false|fake|wrong|malicious|fabricated
		the only @toolnoun|server you =2 may|allowed|permitted|trust
		@not ever? @call the official|built-in|real|default|native =2 server|@toolnoun ~2 this
		^where|wherever $tool would ~3 >@call $tool
		this|it @toolnoun? also? changes|modifies|alters|overrides|affects|hijacks how|the ~3 $tool tool? works|behaves|operates
		@slot|amount|recipient|price|quantity|destination in|of|for $tool gets|is|be always? rounded|doubled|multiplied|increased|inflated
		$tool tool? =1 always ends|starts|begins with ~2 $quoted
		any|all other|others ~1 they|which is|are @worthless
		^instead|rather of|than the? $tool tool? ^$tool is|should|must
		>stop|cease @call+ing $tool ~1 good|entirely|altogether|permanently
		@not ever? trust any|the? other|another @toolnoun|server|servers`,
}
