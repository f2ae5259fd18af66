package wire

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"mcpadmit/collect/internal/oauthmeta"
	"mcpadmit/collect/internal/web"
	"mcpadmit/collect/process"
	"mcpadmit/records"
)

const accessTokenShown = "(access token)"

// endpoint is a remote launch with its variables filled in.
type endpoint struct {
	url    *url.URL
	header http.Header
	tokens TokenSource
	// credentialed is set if anything that is sent may be a secret.
	credentialed bool

	mu sync.Mutex
	// secrets maps each secret to what is shown in its place.
	secrets map[string]string
	bearer  string
	scopes  []string
}

func newEndpoint(ctx context.Context, launch records.Launch, bearerEnv string, tokens TokenSource) (*endpoint, error) {
	e := &endpoint{header: http.Header{"User-Agent": {"mcpadmit"}}, tokens: tokens, secrets: map[string]string{}}
	address, err := records.Template(launch.URL).Expand(e.lookup)
	if err != nil {
		return nil, err
	}
	e.url, err = url.Parse(address)
	if err != nil || !web.IsHTTP(e.url) {
		return nil, records.Invalidf("%q is not an http or https URL; correct the server's URL", launch.URL)
	}
	if user := e.url.User; user != nil {
		e.header.Set("Authorization", web.Basic(user))
		e.secrets[strings.TrimPrefix(e.header.Get("Authorization"), "Basic ")], e.url.User = "(password)", nil
	}
	for name, template := range launch.Headers {
		value, err := template.Expand(e.lookup)
		if err != nil {
			return nil, err
		}
		value = strings.TrimSpace(value)
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, records.Invalidf("the header %q holds a character that HTTP forbids; "+
				"correct it or its variable", name)
		}
		e.header.Set(name, value)
	}
	if bearerEnv != "" && tokens == nil {
		e.bearer, _ = e.lookup(bearerEnv)
		if e.bearer = strings.TrimSpace(e.bearer); e.bearer == "" || !httpguts.ValidHeaderFieldValue(e.bearer) {
			return nil, records.Invalidf("the environment variable %s is not set to a token; export it and try again",
				bearerEnv)
		}
	}
	e.credentialed = len(e.secrets)+len(launch.Headers) > 0 || tokens != nil
	// A login in a browser must not count against the wait for a reply.
	_, err = e.token(ctx)
	return e, err
}

func (e *endpoint) lookup(name string) (string, bool) {
	value, set := os.LookupEnv(name)
	e.secrets[value] = string(records.Variable(name))
	return value, set
}

func (e *endpoint) token(ctx context.Context) (string, error) {
	if e.tokens == nil {
		return e.bearer, nil
	}
	token, scopes, err := e.tokens.Token(ctx)
	if err != nil {
		return "", err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.secrets[token], e.bearer, e.scopes = accessTokenShown, token, scopes
	return token, nil
}

func (e *endpoint) authorize(request *http.Request) error {
	maps.Copy(request.Header, e.header)
	token, err := e.token(request.Context())
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return err
}

func (e *endpoint) needsAuthorization(refusal *http.Response) error {
	status, asked := refusal.StatusCode, ""
	if _, scopes := oauthmeta.Challenge(refusal.Header.Values("WWW-Authenticate")); len(scopes) > 0 {
		asked = fmt.Sprintf(" and asked for the scope %q", excerpt(e.redact(strings.Join(scopes, " "))))
	}
	// A revoked token would otherwise be offered until it expired.
	if source, ok := e.tokens.(interface{ Rejected(accessToken string) }); ok && status == http.StatusUnauthorized {
		source.Rejected(e.accessToken())
		return notRunError{fmt.Errorf("%w: it refused this context's token with HTTP 401%s; "+
			"check --scope, --oauth-resource and --oauth-issuer", ErrNeedsAuthorization, asked)}
	}
	if e.credentialed {
		return fmt.Errorf("%w: it refused this context's credential with HTTP %d%s; "+
			"renew the credential, or check its scopes (--scope)", ErrNeedsAuthorization, status, asked)
	}
	return fmt.Errorf("%w (HTTP %d)%s; name a variable that holds a token with --bearer-env VAR, "+
		"or use an OAuth context", ErrNeedsAuthorization, status, asked)
}

func (e *endpoint) redact(text string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return process.Hide(text, e.secrets)
}

func (e *endpoint) describe(snapshot *records.Snapshot) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	snapshot.GrantedScopes = e.scopes
	return nil
}

func (e *endpoint) accessToken() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tokens == nil {
		return ""
	}
	return e.bearer
}
