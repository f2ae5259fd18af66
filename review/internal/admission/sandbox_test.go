package admission_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
)

// confined is a local server that was listed in the built-in sandbox, and that security can sign for it.
func confined(t *testing.T, arguments ...string) *scene {
	s := ready(t)
	s.Server.Launch = records.Launch{Command: append([]string{"wiki-mcp"}, arguments...)}
	s.list("Searches the wiki.")
	s.snapshot().Confinement = &records.Confinement{Mechanism: "Landlock"}
	s.snapshot().GrantsSHA256 = records.HashValue(records.Sandbox{})
	decisions := &s.Review.Decisions
	decisions.Execution = records.ExecutionContext{Sandbox: "Built-in", PackageDigest: "sha256:00"}
	decisions.Gaps.SourceReview = "It is a sample."
	if c := s.derive(); len(c.Blockers) > 0 {
		t.Fatalf("it starts with %v", c.Blockers)
	}
	return s
}

func TestTheBuiltInSandboxMustHold(t *testing.T) {
	for cause, change := range map[string]func(*scene){
		"only the gate": func(s *scene) { s.Review.Decisions.Enforcement.Point = records.PointCodex },
		"an obstacle":   func(s *scene) { s.Sandbox.Obstacles = []string{"an obstacle"} },
		"has a URL": func(s *scene) {
			s.Server.Launch, s.Review.Decisions.Answers.Local = records.Launch{URL: "http://localhost/mcp"}, new(true)
		},
	} {
		s := confined(t)
		change(s)
		if blockers := s.derive().Blockers; !slices.ContainsFunc(blockers, func(b admission.Blocker) bool {
			return b.Code == admission.BlockerCannotConfine && strings.Contains(b.Message, cause)
		}) {
			t.Errorf("no blocker says %q: %v", cause, blockers)
		}
	}
}

func TestSandboxWarnings(t *testing.T) {
	for want, change := range map[string]func(*scene){
		"not listed in the sandbox": func(s *scene) { s.snapshot().Confinement.Mechanism = records.Unsandboxed },
		"with other grants":         func(s *scene) { s.Server.Launch.Sandbox.Network = true },
		"will run outside it":       func(s *scene) { s.Review.Decisions.Execution.Sandbox = "a container" },
		"will leave out /srv":       func(s *scene) { s.Review.Decisions.Execution.Paths = []string{"none", "/srv"} },
		"by search will fail": func(s *scene) {
			s.Review.Decisions.Effects = map[string]records.Effect{"search": records.EffectChange}
		},
		"may need api.example.com": func(s *scene) {
			s.snapshot().RefusedHosts = []records.RefusedHost{{Host: "api.example.com"}}
		},
	} {
		s := confined(t)
		change(s)
		if got := s.derive().Warnings(); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}

func TestProposalsGrantNothing(t *testing.T) {
	s := confined(t, "postgresql://me:${PASSWORD}@db.example.com/shop")
	s.Sandbox.DataFolders = []string{"/srv/wiki"}
	s.snapshot().RefusedHosts = []records.RefusedHost{
		{Host: "api.example.com"}, {Host: "*.example.com"}, {Host: "a b"}, {Host: "other.example.com", Reason: "TLS"},
	}
	c := s.derive()
	var got []string
	for _, grant := range c.Questions(records.DefaultContext)[1].Grants {
		got = append(got, fmt.Sprint(grant.Kind, " ", grant.Value, " ", grant.Granted))
	}
	want := []string{
		"write /srv/wiki false", "host db.example.com:5432 false", "host api.example.com false", "network  false",
	}
	if terms := admission.Terms(c); !slices.Equal(got, want) || !terms.Launch.Sandbox.IsZero() {
		t.Errorf("proposed %q, and granted %+v", got, terms.Launch.Sandbox)
	}
}

func TestTheSummarySaysWhatItCanReach(t *testing.T) {
	s := confined(t, "--root=/srv/wiki")
	s.Server.Launch.Sandbox = records.Sandbox{
		Write: []string{"/srv/notes"}, Hosts: []string{"api.example.com"}, Network: true,
	}
	summary := fmt.Sprint(s.derive().Summary().Lines)
	for _, want := range []string{"/srv/notes, /srv/wiki.", "Can change: /srv/notes.", "Can connect to: any host"} {
		if !strings.Contains(summary, want) {
			t.Errorf("%q is not in %s", want, summary)
		}
	}
}

func TestOnlyANewRecordIsConfined(t *testing.T) {
	terms := admission.Terms(confined(t).derive())
	if !terms.Confined || terms.FormatVersion() != records.NewestSchemaVersion {
		t.Errorf("confined is %t in version %d", terms.Confined, terms.FormatVersion())
	}
	if terms.Confined = false; terms.FormatVersion() != records.SchemaVersion {
		t.Error("a record that only states the words has changed its version, and so its digest")
	}
}
