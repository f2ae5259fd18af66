// Package redact takes known secrets out of text that is about to be shown or stored.
package redact

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A shorter value, such as "1" or "true", is no secret, and hiding it would garble every message.
const shortestSecret = 5

// htmlInJSON escapes as Go's JSON does by default.
var htmlInJSON = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`)

// Secrets maps each spelling of a secret to what is shown in its place.
type Secrets map[string]string

// Add notes a secret as it is, as a URL, a quoted string or JSON would spell it, and line by line.
func (s Secrets) Add(secret, shown string) {
	spellings := []string{secret, url.QueryEscape(secret), url.PathEscape(secret)}
	for _, quoted := range []string{strconv.Quote(secret), strconv.QuoteToASCII(secret)} {
		quoted = quoted[1 : len(quoted)-1]
		spellings = append(spellings, quoted, htmlInJSON.Replace(quoted), strings.ReplaceAll(quoted, "/", `\/`))
	}
	for _, spelling := range append(spellings, strings.Split(secret, "\n")...) {
		if spelling = strings.TrimSpace(spelling); min(len(spelling), len(secret)) >= shortestSecret {
			s[spelling] = shown
		}
	}
}

type span struct {
	start, end int
	shown      string
}

// Hide replaces every secret in the text.
func (s Secrets) Hide(text string) string { return s.hideFrom(0, text) }

// HideInTail is Hide for text whose start was cut off, maybe in the middle of a secret.
func (s Secrets) HideInTail(text string) string {
	remains := 0
	for secret := range s {
		for at := 1; at < len(secret)-remains; at++ {
			if strings.HasPrefix(text, secret[at:]) {
				remains = len(secret) - at
			}
		}
	}
	return s.hideFrom(remains, text)
}

// hideFrom drops the text before done. Secrets can overlap each other and themselves, so all are
// found before any is replaced.
func (s Secrets) hideFrom(done int, text string) string {
	var spans []span
	for secret, shown := range s {
		for from := 0; ; from++ {
			skipped := strings.Index(text[from:], secret)
			if skipped < 0 {
				break
			}
			from += skipped
			spans = append(spans, span{from, from + len(secret), shown})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var hidden strings.Builder
	for _, found := range spans {
		if found.start >= done {
			hidden.WriteString(text[done:found.start] + found.shown)
		}
		done = max(done, found.end)
	}
	return hidden.String() + text[done:]
}
