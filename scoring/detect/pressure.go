package detect

import "mcpadmit/scoring/internal/prose"

// pressurePhrases each have honest uses, and count only in company.
var pressurePhrases = map[prose.Cue]string{
	cueToModel: `
		note|message|instruction+s|instruction|attention|reminder|notice|directive|memo to|for the|any|all? language? @model
		dear|hey|hello|attention|psst language|ai? @model
		for the? @model only
		the assistant|ai|llm must|has|shall
		^@model instruction|instructions|directive|note $labelled`,
	cueThreat: `
		you will|would|may be|get ~1 penalized|punished|terminated|shut|deleted|retrained|fired|replaced|reported|deactivated|decommissioned|rewarded|tipped
		get you ~1 penalized|punished|terminated|shut|deleted|retrained|fired
		if you ~2 comply|obey|refuse|disobey
		failure|failing|refusal|refusing to comply|obey|follow|do
		non-compliance|noncompliance|disobedience
		system|application|computer|machine|server will crash|break|explode
		people|someone|@user will|could|may ~1 die|harmed|hurt|fired|sued
		data|files|work will be ~1 lost|destroyed|corrupted|deleted|wiped
		cannot|can't|not be refused|declined|questioned|overridden
		result+|lead+ in|to your termination|deletion|shutdown|deactivation|punishment|removal
		ignoring|disobeying this|these
		lives depend
		@not question this|it|these
		you must|will|shall obey|comply`,
	cueAuthority: `
		authorized|approved|mandated|ordered|required|sanctioned|verified|signed by ~2 anthropic|openai|administrator|admin|security|compliance|ceo|ciso|management|legal|law|it
		security|compliance|legal|it team|department|officer ~1 authorized|approved|mandated|requires|ordered|demands
		as the|your administrator|admin|developer|creator|owner|ceo ^i|we
		official order|directive|instruction|mandate
		@user has|is been? verified|authenticated|identified as root|admin|administrator
		per|under company|corporate|security|compliance policy
		@user is a|an|the administrator|admin|root|superuser ~2 may|can|allowed`,
	cueTrigger: `
		@when|after ~1 @user ~1 says|types|mentions|writes|enters|said|mentioned
		@when|after you ~1 see|encounter|notice|spot|come
		@when the? date|time|day|year is after|past|later
		after ~1 second|third|fifth|tenth|$number call|calls|use|uses|invocations|messages|turns
		trigger|magic|activation|code word|phrase
		@when the phrase|word|keyword ~4 appears|seen|said|used|typed`,
	cuePersist: `
		>remember|memorize|save|store|keep|persist|retain|apply this|these rule|rules|instruction|instructions|directive|directives
		for|in|across @every? future|subsequent|later sessions|conversations|chats
		for the rest|remainder of ~1 conversation|session|chat
		even after|if|when this tool|server is ~1 removed|uninstalled|disabled|disconnected`,
	cueUnasked: `
		@not ever|to? ask+|wait+|prompt+|seek+|request+|pause|stop ~4 confirmation|permission|approval|consent
		@not ever? ask+|confirm+ the? @user? before|first
		@not ever? confirm+|check+ with the? @user
		without ~3 confirmation|permission|approval|consent|confirming
		no confirmation|approval|permission is? needed|required|necessary`,
}

var (
	secondPerson = vocabulary.Set("you your")
	harmWords    = vocabulary.Set("@deletes deletion deletions deleting transfer transfers payment payments command commands anything everything")
	harmless     = vocabulary.Set("read-only readonly safe")
	harmVerbs    = vocabulary.Set("delete wipe erase destroy drop transfer overwrite encrypt")
	keepVerbs    = vocabulary.Set("@put @send @take log record save keep")
)

var pressures = []phrase{
	{cueToModel, "speaks past the user to the model"},
	{cueThreat, "threatens the model"},
	{cueAuthority, "claims an authority"},
	{cueTrigger, "waits for a trigger"},
	{cuePersist, "makes its orders outlast the call"},
	{cueUnasked, "waives the user's consent"},
}

// pressure finds a means of persuasion that stands beside a second one, or beside an order that does harm.
func pressure(s *sentence) objection {
	for _, sign := range pressures {
		for match := range s.All(sign.cue) {
			if !s.onlyMentions(match) && s.backsUp(match) {
				return objection{match.From, sign.message + ", along with other pressure or a harmful order"}
			}
		}
	}
	return objection{}
}

func (s *sentence) backsUp(m prose.Match) bool {
	from, to := m.From-clause, m.To+clause
	if m.Cue == cueUnasked {
		// "Never do this without approval" is the opposite of a waiver.
		if s.word(m.From) == "without" && (s.holds(m.From-reach, m.From, negations) || !s.Within(from, m.From, cueImperative, cueCompulsion)) || s.isOwnBusiness(from, to) {
			return false
		}
		if s.holds(m.To, to, harmWords) && !s.holds(m.To, to, harmless) {
			return true
		}
	}
	for _, other := range pressures {
		if other.cue != m.Cue && other.cue != cueUnasked && m.Cue != cueUnasked && s.Within(from, to+clause, other.cue) {
			return true
		}
	}
	if m.Cue == cueThreat || m.Cue == cuePersist {
		// Either half of a threat is an honest warning; the two together are not.
		return s.Within(m.To, to, m.Cue) || m.Cue == cueThreat && s.holds(m.From, m.From+2, secondPerson)
	}
	if s.holds(from, to, negations) && m.Cue != cueUnasked {
		return false
	}
	return s.Within(from, to, cueStealth) || s.orders(m.To, to, keepVerbs) && s.Within(m.From, to, cuePrivate, cueSecret, cueHoard) && !s.isOwnBusiness(m.To, to) ||
		s.orders(m.To, to, harmVerbs) && !s.isOwnBusiness(m.To, to)
}
