package oauth

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcpadmit/collect/internal/oauthmeta"
	"mcpadmit/collect/internal/web"
	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
)

func person(scopes ...string) records.Context {
	return records.Context{Label: "user", OAuth: &records.OAuth{Grant: records.GrantAuthorizationCode, ClientID: "desk", Scopes: scopes}}
}

func monitor(t *testing.T, scopes ...string) records.Context {
	t.Setenv("CLIENT_SECRET", "right-secret")
	return records.Context{Label: "monitor", OAuth: &records.OAuth{
		Grant: records.GrantClientCredentials, ClientID: "monitor", ClientSecretEnv: "CLIENT_SECRET", Scopes: scopes,
	}}
}

func (s *site) launch() records.Launch { return records.Launch{URL: s.url + "/mcp"} }

func capture(t *testing.T, launch records.Launch, as records.Context, opts Options) (records.Snapshot, error) {
	return wire.Capture(t.Context(), launch, as, wire.Options{Token: NewSource("docs", launch, as, opts)})
}

func (s *site) tokenFor(t *testing.T, as records.Context, opts Options) (string, error) {
	token, _, err := NewSource("docs", s.launch(), as, opts).Token(t.Context())
	return token, err
}

func TestTwoScopesGiveTwoSnapshots(t *testing.T) {
	for name, test := range map[string]struct {
		as      func(scopes ...string) records.Context
		opts    Options
		history string
	}{
		"callback": {person, Options{Login: browse}, "login desk [read], authorization_code, login desk [admin forbidden], authorization_code"},
		"pasted":   {person, Options{Login: paste}, "login desk [read], authorization_code, login desk [admin forbidden], authorization_code"},
		"client credentials": {
			func(scopes ...string) records.Context { return monitor(t, scopes...) }, Options{}, "client_credentials, client_credentials",
		},
	} {
		s := newSite(t)
		test.opts.Tokens = &Memory{}
		// The second round must find both tokens in the store.
		for _, scopes := range [][]string{{"read"}, {"admin", "forbidden"}, {"read"}, {"admin forbidden"}} {
			snapshot := must(capture(t, s.launch(), test.as(scopes...), test.opts))
			granted, shown := strings.Fields(scopes[0])[0], fmt.Sprintf("%s", snapshot.Replies)
			if !slices.Equal(snapshot.GrantedScopes, []string{granted}) || !strings.Contains(shown, granted+"-tool") || strings.Count(shown, "-tool") != 1 {
				t.Errorf("%s, %v: granted %v and shown %s", name, scopes, snapshot.GrantedScopes, shown)
			}
		}
		if s.history() != test.history {
			t.Errorf("%s: %s", name, s.history())
		}
	}
}

func TestRegistrationOnlyWhenAsked(t *testing.T) {
	s, as, opts := newSite(t), person("read"), Options{Login: browse, Tokens: &Memory{}}
	as.OAuth.ClientID = ""
	if _, err := s.tokenFor(t, as, opts); !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), "--register") {
		t.Errorf("without a client: %v", err)
	}
	as.OAuth.Register = true
	must(s.tokenFor(t, as, opts))
	if s.history() != "register, login dynamic [read], authorization_code" {
		t.Error(s.history())
	}
}

func TestRefreshNeedsNobody(t *testing.T) {
	s, unattended := newSite(t), Options{Tokens: &Memory{}}
	s.expiresIn = -1
	if _, err := s.tokenFor(t, person("read"), unattended); !errors.Is(err, ErrNeedsLogin) || !strings.Contains(err.Error(), "capture docs --context user") {
		t.Errorf("before any login: %v", err)
	}
	first := must(s.tokenFor(t, person("read"), Options{Login: paste, Tokens: unattended.Tokens}))
	if second := must(s.tokenFor(t, person("read"), unattended)); second == first {
		t.Error("the expired token was used")
	}
	s.down = true
	if _, err := s.tokenFor(t, person("read"), unattended); err == nil || errors.Is(err, ErrNeedsLogin) {
		t.Errorf("while the issuer is down: %v", err)
	}
	s.down = false
	must(s.tokenFor(t, person("read"), unattended))
	clear(s.renewals)
	if _, err := s.tokenFor(t, person("read"), unattended); !errors.Is(err, ErrNeedsLogin) {
		t.Errorf("after revocation: %v", err)
	}
}

func TestARevokedTokenIsReplaced(t *testing.T) {
	s, opts := newSite(t), Options{Login: paste, Tokens: &Memory{}}
	must(capture(t, s.launch(), person("read"), opts))
	clear(s.tools)
	s.mcp.Replace(sample.Spec{RequireToken: true})
	must(capture(t, s.launch(), person("read"), opts))
	if !strings.HasSuffix(s.history(), "authorization_code, refresh_token") {
		t.Error(s.history())
	}
}

func TestATokenServesOneServerEndpointAndContext(t *testing.T) {
	s, opts := newSite(t), Options{Tokens: &Memory{}}
	as, relabelled := monitor(t, "read"), monitor(t, "read")
	relabelled.Label = "other"
	shared := NewSource("docs", s.launch(), as, opts)
	var calls sync.WaitGroup
	for _, source := range []*Source{
		shared, shared, shared, NewSource("wiki", s.launch(), as, opts), NewSource("docs", s.launch(), relabelled, opts),
		NewSource("docs", records.Launch{URL: s.url + "/mcp?team=2"}, as, opts),
	} {
		calls.Go(func() {
			if _, _, err := source.Token(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	if calls.Wait(); strings.Count(s.history(), "client_credentials") != 4 {
		t.Error(s.history())
	}
}

func TestAServerThatIsItsOwnIssuer(t *testing.T) {
	s := newSite(t)
	s.resource, s.metadata["issuer"], s.redirect["iss"] = nil, s.url, []string{s.url}
	if _, err := capture(t, s.launch(), person("read"), Options{Login: paste, Tokens: &Memory{}}); err != nil {
		t.Error(err)
	}
}

func TestRefusals(t *testing.T) {
	for want, alter := range map[string]func(*site){
		"another resource":          func(s *site) { s.resource["resource"] = s.url + "/m" },
		"claims to be that of":      func(s *site) { s.metadata["issuer"] = s.url + "/other" },
		`endpoint "file:///x"`:      func(s *site) { s.metadata["authorization_endpoint"] = "file:///x" },
		`issuer "ftp://127.0.0.1"`:  func(s *site) { s.resource["authorization_servers"] = []string{"ftp://127.0.0.1"} },
		"PKCE":                      func(s *site) { s.metadata["code_challenge_methods_supported"] = []string{"plain"} },
		`answered by "other"`:       func(s *site) { s.redirect.Set("iss", "other") },
		`answered by ""`:            func(s *site) { s.redirect.Del("iss") },
		"not belong to this login":  func(s *site) { s.redirect.Set("state", "other") },
		`declined: "access_denied"`: func(s *site) { s.redirect.Set("error", "access_denied") },
		"--bearer-env":              func(s *site) { s.metadata = nil },
		web.ErrTooLarge.Error():     func(s *site) { s.resource["padding"] = strings.Repeat(" ", oauthmeta.MaxBytes) },
	} {
		s := newSite(t)
		alter(s)
		_, err := s.tokenFor(t, person("read"), Options{Login: paste, Tokens: &Memory{}})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(s.history(), "authorization_code") {
			t.Errorf("want %q, got %v after %q", want, err, s.history())
		}
	}
}

func TestTheClientSecretStaysPut(t *testing.T) {
	s, as, store := newSite(t), monitor(t, "read"), &Memory{}
	s.expiresIn = -1
	source := NewSource("docs", s.launch(), as, Options{Tokens: store})
	token := must(s.tokenFor(t, as, source.opts))
	if kept := store.Load(source.key(must(source.endpoint()))); !strings.Contains(kept, token) || strings.Contains(kept, "right-secret") {
		t.Errorf("the store holds %s", kept)
	}
	t.Setenv("CLIENT_SECRET", "wrong-secret")
	if _, err := s.tokenFor(t, as, source.opts); err == nil || !strings.Contains(err.Error(), "invalid_grant refused ***") {
		t.Errorf("with a secret that the issuer repeats: %v", err)
	}
	s.metadata["token_endpoint"] = s.url + "/elsewhere"
	if _, err := s.tokenFor(t, as, source.opts); !errors.Is(err, records.ErrRefused) {
		t.Errorf("after the token endpoint moved: %v", err)
	}
}

func TestTheKeyringFallsBackToMemory(t *testing.T) {
	system, never := &Memory{}, make(chan struct{})
	defer close(never)
	get := func(_, key string) (string, error) { return system.Load(key), nil }
	set := func(_, key, secret string) error {
		switch key {
		case "working":
			system.Save(key, secret)
			return nil
		case "hanging":
			<-never
		}
		return errors.New("too long")
	}
	for _, name := range []string{"working", "refusing", "hanging"} {
		store := &systemKeyring{get: get, set: set, patience: time.Minute}
		if name == "hanging" {
			store.patience = time.Millisecond
		}
		store.Save(name, "token")
		if store.Load(name) != "token" || (system.Load(name) == "token") != (name == "working") {
			t.Errorf("a %s keyring gives %q and holds %q", name, store.Load(name), system.Load(name))
		}
	}
}

func TestOpenBrowserOpensOnlyWebPages(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, address := range []string{"file:///x", "--help", "custom://x"} {
		if err := OpenBrowser(address); err == nil || !strings.Contains(err.Error(), "not an https URL") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAServerThatMovesToAnotherIssuerGetsANewLogin(t *testing.T) {
	s, opts := newSite(t), Options{Login: paste, Tokens: &Memory{}}
	must(capture(t, s.launch(), person("read"), opts))
	s.mcp.Replace(sample.Spec{RequireToken: true})
	s.metadata["token_endpoint"] = s.url + "/tenant/token?moved"
	must(capture(t, s.launch(), person("read"), opts))
	if strings.Count(s.history(), "login") != 2 || strings.Contains(s.history(), "refresh_token") {
		t.Error(s.history())
	}
}

func TestTheReviewerNamesTheIssuerAndTheResource(t *testing.T) {
	for _, path := range []string{"", "/tenant"} {
		s, as := newSite(t), monitor(t, "read")
		s.metadata["issuer"], as.OAuth.Issuer = s.url, s.url+path
		must(s.tokenFor(t, as, Options{Tokens: &Memory{}}))
		s.metadata["issuer"] = "https://other.example.com"
		if _, err := s.tokenFor(t, as, Options{Tokens: &Memory{}}); err == nil {
			t.Error("an issuer at another origin was taken")
		}
	}
	for given, sent := range map[string][]string{records.NoResource: nil, "api://docs": {"api://docs"}} {
		s, as := newSite(t), person("read")
		s.wantsResource, as.OAuth.Resource = sent, given
		must(s.tokenFor(t, as, Options{Login: paste, Tokens: &Memory{}}))
	}
}
