package reports

import (
	"cmp"
	"slices"
	"strings"

	"mcpadmit/records"
)

const (
	// longestText is the most that is kept of one message.
	longestText = 4000
	// shortestSecret keeps a value such as "1" from being cut out of every message.
	shortestSecret = 6
)

// redactor takes secrets out of a report's text, which is about to be stored.
type redactor struct{ known *strings.Replacer }

func newRedactor(secrets []string) redactor {
	secrets = slices.DeleteFunc(distinct(secrets), func(secret string) bool { return len(secret) < shortestSecret })
	slices.SortStableFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, string(records.Variable(records.SecretVariable("redacted", "value"))))
	}
	return redactor{strings.NewReplacer(pairs...)}
}

// clean removes the report's known secrets, and whatever would count as one in a launch.
func (r redactor) clean(text string) string {
	if r.known != nil {
		text = r.known.Replace(text)
	}
	if len(text) > longestText {
		// Cutting between words leaves no half of a token that the rules would then miss.
		text = text[:strings.LastIndexAny(text[:longestText], " \n")+1] + "[cut]"
	}
	launch, _ := records.Launch{Command: []string{text}}.WithoutSecrets("redacted")
	return launch.Command[0]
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
