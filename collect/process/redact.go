package process

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A shorter value, such as "1" or "true", is no secret, and hiding it would garble every message.
const shortestSecret = 5

// redactor maps each spelling of a secret to what is shown in its place.
type redactor map[string]string

func (r redactor) add(secret, shown string) {
	quoted := strconv.Quote(secret)
	spellings := []string{secret, url.QueryEscape(secret), url.PathEscape(secret), quoted[1 : len(quoted)-1]}
	for _, spelling := range append(spellings, strings.Split(secret, "\n")...) {
		if spelling = strings.TrimSpace(spelling); len(spelling) >= shortestSecret && len(secret) >= shortestSecret {
			r[spelling] = shown
		}
	}
}

func (r redactor) redact(text string) string {
	// The longest goes first, in case one secret starts with another.
	secrets := slices.SortedFunc(maps.Keys(r), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, r[secret])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (r redactor) redactEach(texts []string) []string {
	redacted := make([]string, len(texts))
	for i, text := range texts {
		redacted[i] = r.redact(text)
	}
	return redacted
}

// trimCutSecret drops the remains of a secret whose start was cut from the text.
func (r redactor) trimCutSecret(text string) string {
	longest := 0
	for secret := range r {
		for at := 1; at < len(secret)-longest; at++ {
			if strings.HasPrefix(text, secret[at:]) {
				longest = len(secret) - at
			}
		}
	}
	return text[longest:]
}

const tailBytes = 4 << 10

// tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	if excess := len(t.kept) - tailBytes; excess > 0 {
		t.kept, t.cut = slices.Delete(t.kept, 0, excess), true
	}
	return len(data), nil
}

func (t *tail) text(secrets redactor) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.kept)
	if t.cut {
		text = "…" + secrets.trimCutSecret(text)
	}
	return strings.TrimSpace(secrets.redact(text))
}

// Hide replaces each spelling of the secrets, which are the map's keys, by the text that it gives.
func Hide(text string, secrets map[string]string) string {
	hidden := redactor{}
	for secret, shown := range secrets {
		hidden.add(secret, shown)
	}
	return hidden.redact(text)
}
