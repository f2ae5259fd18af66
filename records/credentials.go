package records

import (
	"slices"
	"strings"
)

var (
	// These end like the name of a credential, and only say which thing is meant.
	identifierName = lazily(`(^| )((project|space|repo|issue|public|partition|sort|cache|object) key|` + pathSecret + `)$`)
	// A second secret of one kind gets a number.
	nameNumber = lazily(`_\d+$`)
)

// NamesCredential reports whether a variable, header or flag is by its name a proof of identity.
// Other values are withheld only for caution's sake, and may be what tells two servers apart.
func NamesCredential(name string) bool {
	name = nameNumber().ReplaceAllString(name, "")
	return namesSecret(name) && !identifierName.MatchString(strings.Join(nameWords(name), " "))
}

// HasIssuedToken reports whether a text has a token with the prefix of a known issuer.
func HasIssuedToken(text string) bool { return knownToken().MatchString(text) }

// Credentials maps each credential that the launch would take from lookup to its variable. A value
// is one by its variable's name, by its place, or by an issuer's prefix. So is a password within it.
func (l Launch) Credentials(lookup func(name string) (string, bool)) map[string]string {
	found := map[string]string{}
	search := func(text string, find func(string) []secretSpan) {
		masked := maskReferences(text)
		for _, at := range variable.FindAllStringSubmatchIndex(text, -1) {
			name := text[at[2]:at[3]]
			value, _ := lookup(name)
			spans := secretsInText(value)
			if couldBeSecret(value) && (NamesCredential(name) || isCredentialPlace(masked[:at[0]], masked[at[1]:], find)) {
				spans = append(spans, wholeSecret("token", value)...)
			}
			for _, span := range spans {
				if NamesCredential(span.name) {
					found[strings.TrimSpace(value[span.start:span.end])] = name
				}
			}
		}
	}
	for i, word := range l.Command {
		search(word, func(text string) []secretSpan { return secretsInArgument(l.Command[:i], text) })
	}
	search(l.URL, secretsInAddress)
	for _, values := range []map[string]Template{l.Env, l.Headers} {
		for name, value := range values {
			search(string(value), func(text string) []secretSpan { return secretsInValue(name, text) })
		}
	}
	return found
}

// isCredentialPlace reports whether even a dull word between two texts would be taken for a credential.
func isCredentialPlace(before, after string, find func(string) []secretSpan) bool {
	const dull = "word"
	return slices.ContainsFunc(find(before+dull+after), func(span secretSpan) bool {
		return span.start < len(before)+len(dull) && span.end > len(before) && NamesCredential(span.name)
	})
}
