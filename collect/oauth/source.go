// Package oauth obtains the access token of an authorization context, by the authorization code
// flow with PKCE or by client credentials. It asks for exactly the context's scopes.
package oauth

import (
	"context"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/oauth2"

	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// ErrNeedsLogin marks a token that only a person at a browser can obtain.
var ErrNeedsLogin = errors.New("needs authorization")

// Options say how a person is asked to log in, and where tokens are kept.
type Options struct {
	// Login shows the address at which a person logs in, and returns the address that the browser
	// ended on, if that is pasted. The loopback callback listens meanwhile and ends ctx if it comes
	// first. With "" and no error the callback is awaited. Without Login nobody is asked.
	Login func(ctx context.Context, authorizationURL string) (pastedURL string, err error)
	// Tokens defaults to the operating system's keyring. What that cannot take is kept in the
	// memory of the process. MCPADMIT_KEYRING=off leaves the keyring alone.
	Tokens Store
}

// Source gives the token of one context of one server. It is safe for concurrent use.
type Source struct {
	name, label string
	launch      records.Launch
	settings    records.OAuth
	opts        Options

	mu   sync.Mutex
	held session
}

// NewSource prepares a source for a context that has OAuth. It contacts nobody.
func NewSource(serverName string, launch records.Launch, as records.Context, opts Options) *Source {
	if opts.Tokens == nil {
		opts.Tokens = sharedKeyring()
	}
	source := &Source{name: serverName, label: as.Label, launch: launch.For(as), opts: opts}
	if as.OAuth != nil {
		source.settings = *as.OAuth
	}
	source.settings.Scopes = splitScopes(strings.Join(source.settings.Scopes, " "))
	return source
}

// Token returns a kept token while it lasts, then a refreshed one, and last of all a new one.
func (s *Source) Token(ctx context.Context) (accessToken string, grantedScopes []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.held.usable() {
		if err := s.obtain(ctx); err != nil {
			return "", nil, err
		}
	}
	return s.held.AccessToken, slices.Clone(s.held.Scopes), nil
}

// Rejected drops an access token that the server refused, so that the next Token gets another.
func (s *Source) Rejected(accessToken string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held.AccessToken = ""
	if endpoint, err := s.endpoint(); err == nil {
		if kept := s.load(endpoint); kept.AccessToken == accessToken {
			kept.AccessToken = ""
			s.save(endpoint, kept)
		}
	}
}

func (s *Source) obtain(ctx context.Context) error {
	endpoint, err := s.endpoint()
	if err != nil {
		return err
	}
	secret, err := s.clientSecret()
	if err != nil {
		return err
	}
	// Another process may have renewed it, which can retire the refresh token that we hold.
	if s.held = s.load(endpoint); s.held.usable() {
		return nil
	}
	client, err := web.Guard{Server: endpoint.String(), TLS: s.launch.TLS}.Client()
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	attempt := &flow{Source: s, http: client, server: endpoint, secret: secret}
	renewed, err := attempt.run(context.WithValue(ctx, oauth2.HTTPClient, client), s.held)
	if err != nil {
		return err
	}
	s.held = renewed
	s.save(endpoint, renewed)
	return nil
}

func (s *Source) endpoint() (*url.URL, error) {
	expanded, err := records.Template(s.launch.URL).Expand(os.LookupEnv)
	if err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(expanded)
	if err != nil || !protected(endpoint) {
		return nil, records.Invalidf("OAuth needs a server with an https URL, or one on this machine; "+
			"correct it with mcpadmit edit %s --url URL", s.name)
	}
	return endpoint, nil
}

// clientSecret also checks that the context says enough for its grant.
func (s *Source) clientSecret() (string, error) {
	switch settings := s.settings; {
	case settings.Grant == records.GrantClientCredentials &&
		(settings.ClientID == "" || settings.ClientSecretEnv == ""):
		return "", records.Invalidf("client credentials need a client; give --client-id ID and --client-secret-env VAR")
	case settings.Grant != records.GrantClientCredentials && settings.Grant != records.GrantAuthorizationCode:
		return "", records.Invalidf("context %q has no known OAuth grant; "+
			"give --oauth authorization-code or --oauth client-credentials", s.label)
	case settings.ClientID == "" && !settings.Register:
		return "", records.Invalidf("context %q has no OAuth client; "+
			"give --client-id ID, or --register to let mcpadmit register one", s.label)
	case settings.ClientSecretEnv == "":
		return "", nil
	}
	return records.Variable(s.settings.ClientSecretEnv).Expand(os.LookupEnv)
}

// protected reports whether a credential sent to an address stays off the open network.
func protected(address *url.URL) bool {
	return web.IsHTTP(address) && (address.Scheme == "https" || records.IsLoopback(address.Hostname()))
}
