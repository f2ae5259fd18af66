// Package contact finds a published security contact: in security.txt (RFC 9116), or in the
// SECURITY.md of a GitHub repository.
package contact

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"mcpadmit/collect/evidence/internal/fetch"
)

// Contact is where to report a vulnerability, and the document that says so.
type Contact struct{ Address, Source string }

var (
	contactURI = regexp.MustCompile(`(?i)^(mailto:\S+@\S+|tel:\S+|https://\S+)$`)
	email      = regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}`)
	reportLink = regexp.MustCompile(`(?i)https://[^\s)>\]"]*(secur|advisor|report|vuln|disclos|bounty|hackerone|bugcrowd|msrc)[^\s)>\]"]*|private(ly)? (vulnerability )?report\w*|security advisor(y|ies)`)
	github     = regexp.MustCompile(`^(?:(?:git\+)?(?:https?|ssh|git)://(?:[^@/]+@)?(?:www\.)?github\.com/|git@github\.com:|github:|)([\w-]+)/([\w.-]+?)(?:\.git)?(?:[/#].*)?$`)
)

// SecurityTxt reads the file of one origin. If there is no valid one, the error is fetch.Absent.
func SecurityTxt(ctx context.Context, client fetch.Client, origin string, now time.Time) (Contact, error) {
	addresses := []string{origin + "/.well-known/security.txt", origin + "/security.txt"}
	return first(ctx, client, addresses, 32<<10, func(reply fetch.Reply) (string, string) {
		if fetch.MediaType(reply.Header) != "text/plain" {
			return "", "it is not plain text"
		}
		return parseSecurityTxt(string(reply.Body), now)
	})
}

func parseSecurityTxt(text string, now time.Time) (address, fault string) {
	var expiries []string
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		name, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimSpace(value); {
		case strings.EqualFold(name, "expires"):
			expiries = append(expiries, value)
		case strings.EqualFold(name, "contact") && address == "" && contactURI.MatchString(value):
			address = value
		}
	}
	if address == "" || len(expiries) != 1 {
		return "", "it needs a Contact and exactly one Expires"
	}
	// The RFC's own example ends in a lower-case z.
	expires, err := time.Parse(time.RFC3339, strings.ToUpper(expiries[0]))
	switch {
	case err != nil:
		return "", "its Expires is not a time"
	case !expires.After(now):
		return "", "it expired on " + expires.Format(time.DateOnly)
	}
	return address, ""
}

// GitHubRepository reads the many spellings of a repository's address.
func GitHubRepository(address string) (owner, name string, ok bool) {
	match := github.FindStringSubmatch(address)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// SecurityPolicy reads SECURITY.md from the places where GitHub looks for it. If there is none that
// says how to report, the error is fetch.Absent.
func SecurityPolicy(ctx context.Context, client fetch.Client, base, owner, name string) (Contact, error) {
	root := fetch.Join(base, owner, name, "HEAD")
	addresses := []string{
		root + "/SECURITY.md", root + "/.github/SECURITY.md", root + "/docs/SECURITY.md",
		fetch.Join(base, owner, ".github", "HEAD", "SECURITY.md"),
	}
	return first(ctx, client, addresses, 256<<10, func(reply fetch.Reply) (string, string) {
		if fetch.MediaType(reply.Header) == "text/html" {
			return "", "it is a web page"
		}
		for _, pattern := range []*regexp.Regexp{email, reportLink} {
			if address := pattern.Find(reply.Body); address != nil {
				return strings.TrimRight(string(address), ".,"), ""
			}
		}
		return "", "it names no way to report"
	})
}

func first(ctx context.Context, client fetch.Client, addresses []string, limit int64, read func(fetch.Reply) (address, fault string)) (Contact, error) {
	var firstErr error
	for _, address := range addresses {
		reply, err := client.Do(ctx, fetch.Request{URL: address, Header: fetch.Accept("text/plain"), Limit: limit})
		// Many sites answer every path with their home page, which can be over the limit.
		if fetch.MediaType(reply.Header) == "text/html" {
			err = nil
		}
		if err == nil {
			found, fault := read(reply)
			if fault == "" {
				return Contact{Address: found, Source: reply.URL.String()}, nil
			}
			err = fetch.Malformed(address, fault)
		}
		if !fetch.Absent(err) {
			return Contact{}, err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return Contact{}, firstErr
}
