package review_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

const clientSecret, tokenPrefix = "the-monitors-secret", "token-for-"

// behindOAuth serves a server that is its own authorization server, with one token for each scope.
func behindOAuth(t *testing.T, server *sample.Server) records.Launch {
	routes := http.NewServeMux()
	listener := httptest.NewServer(routes)
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	document := func(path, body string) {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, body, listener.URL)
		})
	}
	document("/.well-known/oauth-protected-resource/mcp", `{"resource": "%[1]s/mcp", "authorization_servers": ["%[1]s"]}`)
	document("/.well-known/oauth-authorization-server", `{"issuer": "%[1]s", "token_endpoint": "%[1]s/token"}`)
	routes.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		if _, secret, _ := r.BasicAuth(); secret != clientSecret {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "%s%s", "token_type": "Bearer", "scope": "%[2]s"}`, tokenPrefix, r.PostFormValue("scope"))
	})
	routes.Handle("/mcp", server)
	return records.Launch{URL: listener.URL + "/mcp"}
}

func TestClientCredentialsServeCaptureCheckAndGate(t *testing.T) {
	t.Setenv("MONITOR_SECRET", clientSecret)
	home, search := newCompany(t).newSite(), tool("search", "Searches the wiki.")
	server := sample.New(sample.Spec{RequireToken: true, ToolsByToken: map[string][]records.RawJSON{
		tokenPrefix + "read": {search}, tokenPrefix + "admin": {search, tool("page_summary", "Gives the summary of a page.")},
	}})
	home.register("docs", behindOAuth(t, server))
	for scope, tools := range map[string]int{"read": 1, "admin": 2} {
		context, _ := home.captureLive("docs", records.Context{Label: scope, OAuth: &records.OAuth{
			Grant: records.GrantClientCredentials, Scopes: []string{scope}, ClientID: "monitor", ClientSecretEnv: "MONITOR_SECRET",
		}}).Context(scope)
		if s := context.Snapshot; len(s.Listing.Of(records.KindTool)) != tools || !slices.Equal(s.GrantedScopes, []string{scope}) {
			t.Fatalf("the scope %s gives %+v", scope, s)
		}
	}
	home.approve("docs")
	if checked := got(home.Check(t.Context(), "docs", review.Checking{})); checked.Result != records.CheckUnchanged {
		t.Errorf("the check gives %+v", checked)
	}
	if connectGate(t, home.Path(), review.Gating{Name: "docs", Context: "read"}).calls(""); server.Calls() != 1 {
		t.Errorf("the server had %d calls", server.Calls())
	}
	for _, path := range got(filepath.Glob(home.Path() + "*")) {
		if stored := got(os.ReadFile(path)); bytes.Contains(stored, []byte(clientSecret)) || bytes.Contains(stored, []byte(tokenPrefix)) {
			t.Errorf("%s holds a credential", filepath.Base(path))
		}
	}
}
