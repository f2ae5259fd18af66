package oauth

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is an MCP server at /mcp and its strict authorization server at /tenant.
type site struct {
	url string
	// The documents and the redirect can be altered before a flow starts.
	resource, metadata map[string]any
	redirect           url.Values
	wantsResource      []string
	expiresIn          int
	down               bool

	mu       sync.Mutex
	mcp      *sample.Server
	tools    map[string][]records.RawJSON
	codes    map[string]url.Values
	renewals map[string]string
	// events are the registrations, logins and grants, in order.
	events []string
}

func newSite(t *testing.T) *site {
	s := &site{}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.serveAt(server.URL)
	return s
}

func (s *site) serveAt(address string) {
	issuer := address + "/tenant"
	s.url, s.expiresIn, s.redirect = address, 3600, url.Values{"iss": {issuer}}
	s.tools, s.codes, s.renewals = map[string][]records.RawJSON{}, map[string]url.Values{}, map[string]string{}
	s.wantsResource = []string{address + "/mcp"}
	s.mcp = sample.New(sample.Spec{RequireToken: true})
	s.resource = map[string]any{"resource": address + "/mcp", "authorization_servers": []string{issuer}, "scopes_supported": []string{"read", "admin"}}
	s.metadata = map[string]any{
		"issuer": issuer, "authorization_endpoint": issuer + "/authorize", "token_endpoint": issuer + "/token",
		"registration_endpoint": issuer + "/register", "code_challenge_methods_supported": []string{"S256"},
		"authorization_response_iss_parameter_supported": true,
	}
}

func (s *site) history() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.events, ", ")
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/mcp" && r.Header.Get("Authorization") != "" {
		s.mcp.ServeHTTP(w, r)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch r.URL.Path {
	case "/mcp":
		w.Header().Set("WWW-Authenticate", `Bearer scope="read admin", resource_metadata="`+s.url+`/described"`)
		w.WriteHeader(http.StatusUnauthorized)
	case "/described":
		reply(w, http.StatusOK, s.resource)
	case "/tenant/.well-known/openid-configuration", "/.well-known/oauth-authorization-server":
		reply(w, http.StatusOK, s.metadata)
	case "/tenant/register":
		s.events = append(s.events, "register")
		reply(w, http.StatusCreated, map[string]any{"client_id": "dynamic"})
	case "/tenant/authorize":
		asked, code := r.URL.Query(), rand.Text()
		s.codes[code] = asked
		s.events = append(s.events, fmt.Sprintf("login %s [%s]", asked.Get("client_id"), asked.Get("scope")))
		answer := url.Values{"code": {code}, "state": {asked.Get("state")}}
		maps.Copy(answer, s.redirect)
		http.Redirect(w, r, asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
	case "/tenant/token":
		s.token(w, r)
	default:
		http.NotFound(w, r)
	}
}

// token grants each scope but "forbidden", and shows the token's holder one tool for each.
func (s *site) token(w http.ResponseWriter, r *http.Request) {
	if s.down {
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	}
	var scope string
	var valid bool
	id, secret, _ := r.BasicAuth()
	grant := r.PostFormValue("grant_type")
	switch grant {
	case "client_credentials":
		scope, valid = r.PostFormValue("scope"), id == "monitor" && secret == "right-secret"
	case "refresh_token":
		scope, valid = s.renewals[r.PostFormValue("refresh_token")]
		delete(s.renewals, r.PostFormValue("refresh_token"))
	case "authorization_code":
		asked := s.codes[r.PostFormValue("code")]
		scope, valid = asked.Get("scope"), asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier"))
		for _, repeated := range []string{"redirect_uri", "resource", "client_id"} {
			valid = valid && asked.Get(repeated) == r.PostFormValue(repeated)
		}
	}
	if !valid || !slices.Equal(r.PostForm["resource"], s.wantsResource) {
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": "refused " + secret})
		return
	}
	s.events = append(s.events, grant)
	scope = strings.ReplaceAll(scope, "forbidden", "")
	access, refresh := rand.Text(), rand.Text()
	s.renewals[refresh] = scope
	for name := range strings.FieldsSeq(scope) {
		s.tools[access] = append(s.tools[access], records.RawJSON(`{"name":"`+name+`-tool","inputSchema":{"type":"object"}}`))
	}
	s.mcp.Replace(sample.Spec{RequireToken: true, ToolsByToken: maps.Clone(s.tools)})
	reply(w, http.StatusOK, map[string]any{"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "scope": scope, "expires_in": s.expiresIn})
}

func reply(w http.ResponseWriter, status int, document map[string]any) {
	if document == nil {
		status = http.StatusNotFound
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, document)
}

// browse follows the redirect to the callback, after another page has tried its luck there.
func browse(ctx context.Context, address string) (string, error) {
	callback := must(url.Parse(address)).Query().Get("redirect_uri")
	for _, page := range []string{callback + "?code=forged&state=guess", address} {
		response, err := http.Get(page)
		if err != nil {
			return "", err
		}
		response.Body.Close()
	}
	<-ctx.Done()
	return "", ctx.Err()
}

// paste is a browser on another machine, which cannot reach the callback.
func paste(ctx context.Context, address string) (string, error) {
	response, err := http.DefaultTransport.RoundTrip(must(http.NewRequestWithContext(ctx, http.MethodGet, address, nil)))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	return " " + response.Header.Get("Location") + "\n", nil
}
