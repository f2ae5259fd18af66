package reports

import (
	"strings"

	"mcpadmit/collect/internal/redact"
	"mcpadmit/records"
	"mcpadmit/records/secrets"
)

// longestText is the most that is kept of one message.
const longestText = 4000

// cleaner makes a report's text fit to be stored.
type cleaner struct{ known redact.Secrets }

func newCleaner(secrets []string) cleaner {
	known := redact.Secrets{}
	for _, secret := range secrets {
		// These are also the parts of a secret value, such as a URL's scheme.
		if len(secret) > len("https") {
			known.Add(secret, string(records.Variable(records.SecretVariable("redacted", "value"))))
		}
	}
	return cleaner{known}
}

// clean removes the report's known secrets, and whatever would count as one in a launch.
func (c cleaner) clean(text string) string {
	text = c.known.Hide(text)
	if len(text) > longestText {
		// Cutting between words leaves no half of a token that the rules would then miss.
		text = text[:strings.LastIndexAny(text[:longestText], " \n")+1] + "[cut]"
	}
	return secrets.Remove("redacted", text)
}

// literalSecrets lists the words of a launch that are secret.
func literalSecrets(launch records.Launch) []string {
	cleaned, _ := launch.WithoutSecrets("")
	var secrets []string
	keep := func(before, after string) {
		if before == after {
			return
		}
		secrets = append(secrets, before)
		for _, word := range strings.FieldsFunc(before, func(r rune) bool { return strings.ContainsRune(` =&?/:@"'`, r) }) {
			if !strings.Contains(after, word) {
				secrets = append(secrets, word)
			}
		}
	}
	keep(launch.URL, cleaned.URL)
	for i, word := range launch.Command {
		keep(word, cleaned.Command[i])
	}
	for name, value := range launch.Env {
		keep(string(value), string(cleaned.Env[name]))
	}
	for name, value := range launch.Headers {
		keep(string(value), string(cleaned.Headers[name]))
	}
	return secrets
}
