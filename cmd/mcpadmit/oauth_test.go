//go:build unix

package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
)

// guardedServer is an MCP server and its authorization server. The admin scope shows a second tool.
func guardedServer(t *testing.T) (endpoint string) {
	const search, purge = `{"name":"search","inputSchema":{"type":"object"}}`, `{"name":"purge","inputSchema":{"type":"object"}}`
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	reply := func(w http.ResponseWriter, format string, args ...any) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, format, args...)
	}
	mux.Handle("/mcp", sample.New(sample.Spec{
		RequireToken: true, ToolsByToken: map[string][]records.RawJSON{"hush-read": {search}, "hush-admin": {search, purge}},
	}))
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, `{"issuer": "%s", "authorization_endpoint": "%[1]s/authorize", "token_endpoint": "%[1]s/token",
			"code_challenge_methods_supported": ["S256"]}`, server.URL)
	})
	// The code carries the challenge and the scope, so that the server needs no memory.
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		answer := url.Values{"code": {r.FormValue("code_challenge") + "." + r.FormValue("scope")}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		scope, valid := strings.CutPrefix(r.FormValue("code"), oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))+".")
		if _, secret, _ := r.BasicAuth(); r.FormValue("grant_type") == "client_credentials" {
			scope, valid = r.FormValue("scope"), secret == "hush-client"
		}
		if !valid {
			http.Error(w, "refused", http.StatusBadRequest)
			return
		}
		reply(w, `{"access_token": "hush-%s", "token_type": "Bearer", "scope": "%[1]s"}`, scope)
	})
	return server.URL + "/mcp"
}

func TestBothOAuthFlowsCaptureTheirOwnScopes(t *testing.T) {
	d := newDesk(t)
	// In a remote session no browser is opened.
	d.env = append(d.env, "SSH_CONNECTION=remote", "NO_COLOR=1", "CLIENT_SECRET=hush-client")
	d.start("add", "docs", "--url", guardedServer(t)).exits(exitFine)

	login := d.start("capture", "docs", "--context", "reader", "--oauth", "authorization-code", "--client-id", "desk", "--scope", "read")
	page, err := http.Get(string(regexp.MustCompile(`http://\S+/authorize\S+`).Find(login.await("Address: ").seen)))
	if err != nil {
		t.Fatal(err)
	}
	_ = page.Body.Close()
	reader := login.exits(exitFine)
	admin := d.start("capture", "docs", "--context", "admin", "--oauth", "client-credentials", "--client-id", "monitor",
		"--client-secret-env", "CLIENT_SECRET", "--scope", "admin").exits(exitFine)
	for output, want := range map[string]string{reader: `(?s)1 tool,.*scopes +read`, admin: `(?s)2 tools,.*scopes +admin`} {
		if !regexp.MustCompile(want).MatchString(output) || strings.Contains(output, "hush-") {
			t.Errorf("want %s and no secret in %q", want, output)
		}
	}
	stored, err := os.ReadFile(filepath.Join(d.dir, "db", "mcpadmit.db"))
	if err != nil || !bytes.Contains(stored, []byte("CLIENT_SECRET")) || bytes.Contains(stored, []byte("hush-")) {
		t.Errorf("the database must hold the variable's name and no secret (%v)", err)
	}
}
