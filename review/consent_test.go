package review_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

func TestConsentIsBoundToTheExactLaunch(t *testing.T) {
	s := newCompany(t).newSite()
	launch := s.command(specOf(search))
	asks := func(name string, as records.Context) bool {
		_, err := s.Capture(t.Context(), name, review.Capture{Context: as})
		_, asked := errors.AsType[*review.ConsentError](err)
		return asked
	}
	s.register("docs", launch)
	s.register("twin", launch)
	if !asks("docs", records.Context{}) || s.captureLive("docs", records.Context{}) == nil || asks("docs", records.Context{}) {
		t.Fatal("consent is not asked exactly once")
	}
	options := map[string]records.Template{"OPTIONS": "other"}
	if !asks("twin", records.Context{}) || !asks("docs", records.Context{Label: "other", Env: options}) {
		t.Error("consent covers another server or context")
	}
	for name, change := range map[string]func(*records.Launch){
		"argument":    func(l *records.Launch) { l.Command = append(l.Command, "more") },
		"environment": func(l *records.Launch) { l.Env = options },
		"folder":      func(l *records.Launch) { l.Dir = t.TempDir() },
		"sandbox":     func(l *records.Launch) { l.Sandbox.Off = true },
		"network":     func(l *records.Launch) { l.Sandbox.Network = true },
	} {
		s.edit("docs", func(server *records.Server) { server.Launch = launch; change(&server.Launch) })
		if !asks("docs", records.Context{}) {
			t.Errorf("consent survives a change of %s", name)
		}
	}
}

func TestNoSecretReachesTheFile(t *testing.T) {
	secret := "ghp_" + strings.Repeat("Zx81Qw", 6)
	t.Setenv("WIKI_TOKEN", secret)
	s := newCompany(t).newSite()
	spec := sample.Spec{RequireToken: true, ToolsByToken: map[string][]records.RawJSON{secret: {search}}}
	_, remote := s.listen(spec)
	local := s.command(spec)
	s.register("docs", remote)
	s.register("local", local)
	s.captureLive("docs", records.Context{BearerEnv: "WIKI_TOKEN"})
	s.captureLive("local", records.Context{Env: map[string]records.Template{"SAMPLE_TOKEN": "${WIKI_TOKEN}"}})
	s.approve("local")
	s.register("in-url", records.Launch{URL: "https://user:" + secret + "@example.com/?token=" + secret, Headers: map[string]records.Template{"X-Key": records.Template(secret)}})
	s.register("in-command", records.Launch{Command: []string{"wiki", "--token", secret}, Env: map[string]records.Template{"KEY": records.Template(secret)}})
	entering(review.InputLaunch, "wiki --api-key="+secret)(s)

	refused := func(err error) {
		t.Helper()
		if failsWith(t, err, records.ErrInvalid, ""); strings.Contains(err.Error(), secret) {
			t.Errorf("the refusal repeats the secret: %v", err)
		}
	}
	for _, change := range []func(*records.Server){
		func(server *records.Server) { server.Contexts[0].BearerEnv = secret },
		func(server *records.Server) { server.Docs = []string{"https://example.com/?token=" + secret} },
		func(server *records.Server) { server.Catalog.Listing = "https://example.com/?token=" + secret },
	} {
		_, err := s.Edit("docs", func(server *records.Server) error { change(server); return nil })
		refused(err)
	}
	_, err := s.Enter("docs", review.InputOutbound, "Bearer "+secret)
	refused(err)
	for _, description := range []string{"OAuth, scopes repo:read https://www.googleapis.com/auth/drive.readonly", "API key: read-only, token=none", "arn:aws:iam::123456789012:role/WikiReader"} {
		if _, err := s.Enter("docs", review.InputOutbound, description); err != nil {
			t.Errorf("%q: %v", description, err)
		}
	}
	for _, path := range got(filepath.Glob(s.Path() + "*")) {
		if strings.Contains(string(got(os.ReadFile(path))), secret) {
			t.Errorf("%s holds the secret", path)
		}
	}
}
