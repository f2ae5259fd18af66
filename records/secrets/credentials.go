package secrets

import (
	"slices"
	"strings"

	"mcpadmit/records/internal/pattern"
)

var (
	// These end like the name of a credential, and only say which thing is meant.
	identifierName = pattern.New(`(^| )((project|space|repo|issue|public|partition|sort|cache|object) key|` + pathSecret + `)$`)
	// A second secret of one kind gets a number.
	nameNumber = pattern.New(`_\d+$`)
)

// NamesCredential reports whether a variable, header or flag is by its name a proof of identity.
// Other values are withheld only for caution's sake, and may be what tells two servers apart.
func NamesCredential(name string) bool {
	name = nameNumber().ReplaceAllString(name, "")
	return namesSecret(name) && !identifierName.MatchString(strings.Join(nameWords(name), " "))
}

// HasIssuedToken reports whether a text has a token with the prefix of a known issuer.
func HasIssuedToken(text string) bool { return knownToken().MatchString(text) }

// Credentials maps each credential that a command, a URL and named values would take from lookup to its variable.
// A value is one by its variable's name, by its place, or by an issuer's prefix. So is a password within it.
func Credentials[T ~string](lookup func(string) (string, bool), command []string, url string, named ...map[string]T) map[string]string {
	found := map[string]string{}
	search := func(text string, find func(string) []span) {
		masked := maskReferences(text)
		for _, at := range pattern.Variable().FindAllStringSubmatchIndex(text, -1) {
			name := text[at[2]:at[3]]
			value, _ := lookup(name)
			spans := inText(value)
			if couldBeSecret(value) && (NamesCredential(name) || isCredentialPlace(masked[:at[0]], masked[at[1]:], find)) {
				spans = append(spans, wholeSecret("token", value)...)
			}
			for _, s := range spans {
				if NamesCredential(s.name) {
					found[strings.TrimSpace(value[s.start:s.end])] = name
				}
			}
		}
	}
	for i, word := range command {
		search(word, func(text string) []span { return inArgument(command[:i], text) })
	}
	search(url, inAddress)
	for _, values := range named {
		for name, value := range values {
			search(string(value), func(text string) []span { return inValue(name, text) })
		}
	}
	return found
}

// isCredentialPlace reports whether even a dull word between two texts would be taken for a credential.
func isCredentialPlace(before, after string, find func(string) []span) bool {
	const dull = "word"
	return slices.ContainsFunc(find(before+dull+after), func(s span) bool {
		return s.start < len(before)+len(dull) && s.end > len(before) && NamesCredential(s.name)
	})
}
