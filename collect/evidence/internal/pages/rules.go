package pages

import (
	"regexp"
	"strings"
	"sync"

	"mcpadmit/records"
)

// The checks that Claims treats apart from the others.
const (
	// CheckLifetime comes with the lifetime of an approval request.
	CheckLifetime records.CheckID = "MCP-APR-005/BOUNDED_LIFETIME"
	// CheckCatchAll is a finding, not a safeguard: the page declares a generic execution tool.
	CheckCatchAll records.CheckID = "catch_all_execution"
)

// rule describes a sentence, in lower case, that claims one safeguard.
type rule struct {
	check records.CheckID
	// all must match the sentence, and unless must not.
	all    []phrase
	unless phrase
	// despite matches the parts that would wrongly disqualify it, as in "the agent cannot approve".
	despite phrase
}

// phrase is compiled on first use, or every command would pay for it at its start.
type phrase func() *regexp.Regexp

func words(pattern string) phrase {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:` + pattern + `)\b`) })
}

func all(patterns ...string) []phrase {
	compiled := make([]phrase, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = words(pattern)
	}
	return compiled
}

const (
	approval   = `(?:un)?approv\w+|confirm(?:s|ed|ation|ations)?|sign[- ]off|human review`
	person     = `humans?|person|people|admins?|administrators?|reviewers?|approvers?|owners?|operators?|managers?|team members?|users?|you`
	reviewSite = `dashboard|console|portal|(?:approval|review|confirmation|approvals) (?:page|url|link|queue|screen|inbox|interface|app)|web (?:app|ui|interface)|admin (?:panel|page|ui)`
	action     = `refund\w*|payments?|payouts?|transfers?|charges?|delet\w+|remov\w+|drop\w*|deploy\w*|merg\w+|publish\w*|send\w*|cancel\w*|purchas\w+|terminat\w+|export\w*|shar(?:e|es|ing)|[a-z]+_[a-z_]+`
	agent      = `agents?|models?|clients?|assistants?|llms?`
	expiry     = `expir\w+|laps\w+|times? out|timed out|valid for|lifetime|(?:cancell?ed|discarded|rejected|denied) (?:automatically )?after`
	credential = `tokens?|keys?|credentials?|sessions?|connections?|grants?|authori[sz]ations?`
	permission = `scopes?|permissions?|roles?`
	boundary   = `accounts?|tenants?|workspaces?|organi[sz]ations?|environments?|projects?|teams?`
	auditLog   = `audit (?:logs?|trails?|records?|events?|entry|entries)|(?:activity|action|request) (?:logs?|records?)`

	// A prompt in the client, a flag that the agent sets and OAuth consent are not independent approval.
	clientPrompt = `(?:mcp |your |the )client(?:'s)? (?:\w+ ){0,3}(?:asks?|prompts?|shows?|displays?|dialogs?|confirm\w*|approv\w+|settings?)|` +
		`(?:in|by|from|through|via) (?:your|the|an?) (?:mcp |ai |chat )?(?:client|chat|editor|ide|agent)|` +
		`(?:client|tool)[- ](?:side )?(?:prompts?|confirmation)|claude|cursor|vs code|chatgpt|` +
		`consent|oauth|sign[- ]in|confirm\w*\W{1,3}true|(?:confirm\w*|approv\w+) (?:flag|parameter|argument)|auto\w*[- ]approv\w+|approved automatically|` +
		`recommend\w*|should|consider|^require`
	// These are what expires in a sentence that is about something other than an approval request.
	otherExpiry = `(?:access|refresh|bearer|api|oauth|session|id) (?:tokens?|keys?)|(?:tokens?|sessions?|keys?|cookies?|codes?) (?:\w+ ){0,2}(?:expir\w+|valid|times? out)|oauth|consent|` +
		`(?:your|the|mcp) client|once approved|after approval`
	pendingRequest = `unapproved|(?:approval|confirmation) (?:requests?|links?|urls?)|pending (?:\w+ )?(?:approvals?|confirmations?)|` +
		`(?:awaiting|waiting for|without|for) (?:human |an? )?(?:approval|confirmation)|(?:not|isn't|aren't) (?:been )?(?:approved|confirmed)|(?:nobody|no one) approves`

	// "Cannot run without approval" and "nothing happens until it is approved" both claim approval.
	notUnlessApproved = `(?:not|cannot|never|no|nothing|\w+n't)\b[^.;,]{0,60}\b(?:without|until|unless)`
	agentCannot       = `(?:` + agent + `)\b[^.;,]{0,30}\b(?:cannot|can't|can never|is not able to|has no way to) (?:\w+ ){0,2}(?:approve|self-approve|confirm|bypass|skip|override)`
	notTheClient      = `not (?:in|by|from|through|on|the same as) (?:your|the|an?) (?:mcp )?(?:` + agent + `)|(?:does not|doesn't) (?:depend|rely) on`
	apartFromClient   = `(?:independent(?:ly)? (?:of|from)|separate(?:ly)? from|regardless of|` + notTheClient + `|` + agentCannot + `)\b[^.;,]*`
	notYetApproved    = `(?:not|isn't|aren't) (?:been )?(?:approved|confirmed)|(?:nobody|no one) approves|without (?:human |an? )?(?:approval|confirmation)|` +
		`and (?:cannot|can't|can no longer) be \w+|and (?:is|are) never \w+`
	noLongerWorks = `no longer|(?:cannot|can't) (?:be used|access|reach)|(?:does not|doesn't) affect|(?:are|is) not affected`
	nothingElse   = `(?:cannot|can't|never|not) (?:\w+ ){0,3}(?:any )?(?:other|another|outside|beyond)|and no other`
	noPersonalKey = `(?:no|without|never|not) (?:\w+ ){0,4}(?:personal|long-lived|api|static) (?:\w+ )?(?:keys?|tokens?|secrets?)`
)

var negation = words(`not|no|never|none|neither|nor|nothing|nobody|cannot|\w+n't|without|unable|unsupported|unavailable|impossible|lacks?|` +
	// A promise or a thing of the past is no safeguard either.
	`coming soon|planned|plan to|roadmap|in (?:the|a) future|will (?:soon|eventually|be added)|used to (?:be|require|support|offer)|previously|deprecated|discontinued`)

// topics has a part of a word that each rule needs. Most sentences have none, and skip the rules.
var topics = strings.Fields(`approv confirm sign review scope permission role token key credential session connection grant
	authori oauth revo read log record audit upgrade update fixed patched rotate arbitrary any raw unrestricted`)

var rules = []rule{
	{check: "MCP-APR-001/HUMAN_REVIEW", all: all(approval, person, reviewSite), unless: words(clientPrompt), despite: words(notUnlessApproved + `|` + apartFromClient)},
	{
		check:  "MCP-APR-001/COVERED_ACTIONS",
		all:    all(action, `(?:requires?|needs?|waits? for|held (?:for|until)|subject to|until|(?:not|cannot|never|no|\w+n't)\b[^.;,]{0,60}\bwithout|must be|only after|covered by)\b[^.;]{0,50}\b(?:`+approval+`)|must (?:approve|confirm)|(?:approval|confirmation) (?:is (?:required|needed)|covers|applies)`),
		unless: words(clientPrompt), despite: words(notUnlessApproved + `|` + apartFromClient),
	},
	{
		check: "MCP-APR-001/INDEPENDENT_GATE",
		all: all(approval, `(?:independent(?:ly)? (?:of|from)|separate(?:ly)? from|regardless of|outside(?: of)?|even (?:if|when))\b[^.;]{0,40}\b(?:`+agent+`)|`+
			agentCannot+`|(?:`+notTheClient+`)`),
		unless: words(`consent|oauth|recommend\w*|should`), despite: words(agentCannot + `|` + notTheClient),
	},
	{check: "MCP-APR-005/PENDING_EXPIRY", all: all(pendingRequest, expiry), unless: words(otherExpiry), despite: words(notYetApproved)},
	{check: CheckLifetime, all: all(pendingRequest, expiry), unless: words(otherExpiry), despite: words(notYetApproved)},
	{
		check: "MCP-PRV-001/PERMISSION_INVENTORY",
		all:   all(permission, `[a-z_]+[:.](?:read|write|admin|readonly|manage|delete)|(?:read|write|admin):[a-z_]+|(?:read|read-only|viewer)\b[^.;]{0,30}\b(?:write|read-write|editor|admin)`),
	},
	{
		check: "MCP-PRV-001/PERMISSION_SELECTION",
		all: all(`(?:select|choose|pick|limit|restrict|narrow|configure|grant only|request only)s?\b[^.;]{0,50}\b(?:`+permission+`)|(?:`+permission+`) (?:can be|are) (?:selected|chosen|limited|restricted)`,
			`connect\w*|mcp|agents?|authori[sz]\w+|install\w*|`+credential),
	},
	{
		check: "MCP-AUT-002/TENANT_SCOPE",
		all: all(credential, `(?:scoped|limited|bound|restricted|tied|confined|specific) to (?:[\w-]+ ){0,3}(?:`+boundary+`)|`+
			`(?:access(?:es)?|reach(?:es)?|covers?|applies to) (?:only|one|a single) (?:[\w-]+ ){0,3}(?:`+boundary+`)|only (?:access|reach) (?:[\w-]+ ){0,3}(?:`+boundary+`)`),
		despite: words(nothingElse),
	},
	{
		check:   "MCP-AUT-003/DELEGATED_AUTHENTICATION",
		all:     all(`oauth\w*`, `mcp|agents?|clients?|server`, `uses?|supports?|authenticat\w+|authori[sz]\w+|signs? in|connects?|delegat\w+`),
		despite: words(noPersonalKey),
	},
	{
		check: "MCP-AUT-003/CONSTRAINED_CREDENTIALS",
		all: all(`(?:restricted|short-lived|fine-grained|scoped|least-privilege|narrowly scoped) (?:[\w-]+ ){0,2}(?:tokens?|keys?|credentials?)|` +
			`(?:tokens?|keys?|credentials?) (?:are|is) short-lived|(?:tokens?|keys?|credentials?)\b[^.;]{0,40}\b(?:only|limited to|restricted to) the (?:\w+ )?(?:scopes|permissions)`),
		despite: words(noPersonalKey),
	},
	{
		check:  "MCP-AUD-002/REVOCATION_PROCEDURE",
		all:    all(`revoke\w*`, credential+`|access`, `click|select|choose|open|go to|navigate|run|call|post|settings|`+reviewSite),
		unless: words(`(?:delete|close) your account|log ?out|sign out|we (?:may|can)`),
	},
	{
		check: "MCP-AUD-002/REVOCATION_SCOPE",
		all: all(`revok\w+|revocation`, `invalidat\w+|removes?|ends|terminates?|loses?|stops? working|no longer|disconnects?`,
			`sessions?|`+boundary),
		unless: words(`(?:delete|close) your account|we (?:may|can)`), despite: words(noLongerWorks),
	},
	{check: "MCP-PRV-002/READ_ONLY_CONFIGURATION", all: all(`read-?only`, `set|pass|enable|start|configure|add|append|flag|option`, `mode|access|server|mcp|tools`), unless: words(`false`)},
	{check: "MCP-AUD-001/ATTRIBUTABLE_ACTOR", all: all(auditLog, `actors?|principals?|who|(?:requesting|calling|acting|the|which) (?:user|agent)|user id`)},
	{check: "MCP-AUD-001/ACTION_CONTEXT", all: all(auditLog, `operations?|actions?|tools?`, `timestamps?|time`, `results?|outcomes?|status`)},
	{check: "MCP-AUD-003/FIXED_RELEASE_GUIDANCE", all: all(`(?:upgrade|update) to (?:version )?v?\d[\w.]*|(?:fixed|patched) in (?:version )?v?\d[\w.]*`, `vulnerab\w+|cve-[\d-]+|ghsa-[\w-]+|security|advisory`)},
	{check: "MCP-AUD-003/CREDENTIAL_RECOVERY", all: all(`rotate|revoke`, credential+`|secrets?`, `exposed|leak\w*|compromised|stolen`)},
	{
		check: CheckCatchAll,
		all: all(`tools?|[a-z]+_[a-z_]+`, `(?:runs?|executes?|makes?|sends?|calls?|performs?|issues?) (?:an? )?(?:arbitrary|any|raw|unrestricted) (?:\w+ ){0,2}`+
			`(?:code|commands?|sql|quer(?:y|ies)|scripts?|requests?|endpoints?|api (?:calls?|methods?)|javascript|python)`),
	},
}
