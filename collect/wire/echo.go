package wire

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"

	"mcpadmit/collect/process"
	"mcpadmit/records"
)

// credentials maps each credential that a server was given to what is shown in its place.
type credentials map[string]string

func credentialsOf(launch records.Launch, bearerEnv string) credentials {
	given := credentials{}
	for secret, name := range launch.Credentials(os.LookupEnv) {
		given[secret] = string(records.Variable(name))
	}
	if bearerEnv != "" {
		given[strings.TrimSpace(os.Getenv(bearerEnv))] = string(records.Variable(bearerEnv))
	}
	return given
}

// RefuseEcho fails if saved replies repeat a credential that the launch and context name, as a live
// listing would. Only a credential that is in the environment can be looked for.
func RefuseEcho(launch records.Launch, as records.Context, snapshot records.Snapshot) error {
	return credentialsOf(launch.For(as), as.BearerEnv).refuseEcho(snapshot)
}

// unmistakable reports whether a credential is unlike any word that a listing could have by chance.
func unmistakable(secret string) bool {
	const long, longIfMixed = 20, 12
	mixed := strings.ContainsFunc(secret, unicode.IsLetter) && strings.ContainsFunc(secret, unicode.IsDigit)
	return len(secret) >= long || mixed && len(secret) >= longIfMixed
}

// refuseEcho fails if a snapshot repeats a credential. Its text is hashed, so it cannot be redacted.
func (c credentials) refuseEcho(snapshot records.Snapshot) error {
	for _, secret := range slices.Sorted(maps.Keys(c)) {
		if !unmistakable(secret) {
			continue
		}
		reason := fmt.Sprintf("it repeats the credential %s, which must not be stored", c[secret])
		for _, spelling := range slices.Compact([]string{secret, url.QueryEscape(secret)}) {
			// Pinned text that changed in this way is drift, which a mere failure would hide.
			if label, path, found := findPinned(snapshot.Listing, spelling); found {
				return &records.PinError{Subject: process.Hide(label, c), Path: process.Hide(path, c), Reason: reason}
			}
			at := slices.IndexFunc(snapshot.Replies, func(reply records.Reply) bool { return holds(reply, spelling) })
			if at >= 0 {
				return records.Refusedf("cannot keep the reply to %s: %s; ask the server's operator to take it out",
					snapshot.Replies[at].Method, reason)
			}
		}
	}
	return nil
}

func findPinned(listing records.Listing, text string) (subject, path string, found bool) {
	for _, definition := range listing {
		if !definition.Pinned() || !strings.Contains(definition.Body, text) && !strings.ContainsAny(text, "\"\\\n") {
			continue
		}
		fields := definition.Fields()
		at := slices.IndexFunc(fields, func(field records.Field) bool {
			return strings.Contains(field.Key, text) || strings.Contains(field.Text, text)
		})
		switch {
		case at < 0:
		case definition.Kind == records.KindInstructions:
			return "the instructions", "", true
		default:
			return fmt.Sprintf("%s %q", definition.Kind, definition.Name), fields.Path(at), true
		}
	}
	return "", "", false
}

// holds sees through JSON's optional escapes, such as \/.
func holds(reply records.Reply, text string) bool {
	document := reply.Result
	if bytes.IndexByte(document, '\\') >= 0 {
		if canonical, err := records.Canonical(document); err == nil {
			document = canonical
		}
	}
	return bytes.Contains(document, []byte(text))
}
