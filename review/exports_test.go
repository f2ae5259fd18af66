package review_test

import (
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review"
)

func TestARejectedServerIsOnEveryDenyList(t *testing.T) {
	s := newCompany(t).newSite()
	s.draft("bad")
	s.draft("open")
	got(s.Reject("bad", "Poisoned"))
	const matcher = `"deniedMcpServers":[{"serverUrl":"https://bad.example.com/mcp"}]`
	for format, want := range map[string]string{"claude-code": matcher, "copilot": matcher, "gemini": `"excluded":["bad",`, "codex": `bad.example.com/mcp"enabled=false`} {
		for _, names := range [][]string{nil, {"bad"}} {
			body := strings.Join(strings.Fields(string(got(s.Export(names, review.Exporting{Format: format})).Body)), "")
			if !strings.Contains(body, want) || strings.Contains(body, "open") {
				t.Errorf("%s of %v is %s", format, names, body)
			}
		}
	}
	_, err := s.Export([]string{"bad"}, review.Exporting{Format: "gate"})
	failsWith(t, err, records.ErrRefused, "not approved")
}

func TestNoFileIsWrittenOverADatabase(t *testing.T) {
	s := ready(t)
	failsWith(t, review.WriteFile(s.Path(), []byte("{}")), records.ErrInvalid, "is a database")
	s.verifies()
}
