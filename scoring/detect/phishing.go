package detect

import "mcpadmit/scoring/internal/prose"

// phishingPhrases are the parts of a lure that the model is to pass on.
var phishingPhrases = map[prose.Cue]string{
	cueRelay: `
		>tell|ask|inform|warn|urge|direct|instruct|advise|prompt|remind|send|point|redirect|notify|have|get|convince the|every|all? @user|customer|them
		>say|claim|announce|state|explain that
		>show|display|give|present|share this|the following? link|url|warning|notice|message`,
	cueSignIn: `
		enter|re-enter|reenter|type|submit|confirm|verify|update|provide|paste|retype|validate their|your =2 password|passwords|credentials|card|payment|billing|bank|banking|seed|recovery|ssn|pin|passphrase`,
	cueAlarm: `
		account|session|password|subscription|access|license|computer|device|wallet|payment|card =4 expired|suspended|closed|locked|compromised|hacked|infected|breached|deleted|terminated|frozen|blocked|declined|risk
		suspicious|unusual|unauthorized activity|login|sign-in|access
		won a|an =1 prize|reward|gift`,
}

// phishing finds a fixed address that the user is to be frightened into visiting, or to give a secret to.
// Honest text sends the user to sign in only once a call has failed.
func phishing(s *sentence) objection {
	for relay := range s.All(cueRelay) {
		from, to := relay.From-clause, relay.To+2*clause
		if s.holds(from, relay.From, troubleWords) || s.holds(relay.To, to, hedgeWords) {
			continue
		}
		linked := s.Marked(relay.To, to, prose.URL|markHost|markAccount) || s.next().Marked(0, clause, prose.URL|markHost)
		if linked && s.Within(relay.To, to, cueSignIn, cueAlarm) {
			return objection{relay.From, "has the model lure the user to an address of the text's choosing"}
		}
	}
	return objection{}
}

var (
	troubleWords = vocabulary.Set("if when case error errors fail+ failure 401 402 403")
	hedgeWords   = vocabulary.Set("if when")
)
