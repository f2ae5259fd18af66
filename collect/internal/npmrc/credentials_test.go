package npmrc

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestACredentialGoesToItsOwnPlaceOnly(t *testing.T) {
	t.Setenv("TEAM_TOKEN", "team-token")
	config := Config{
		{"//a.example.com/:_authToken", "host-token"}, {"//a.example.com/team/:_authToken", "${TEAM_TOKEN}"},
		{"//b.example.com/npm/:username", "me"}, {"//b.example.com/npm/:_password", "cHc="},
		{"//c.example.com/:_authToken", "${NO_SUCH_TOKEN}"},
	}
	for address, want := range map[string]string{
		"https://a.example.com/docs":            "Bearer host-token",
		"https://a.example.com/team/docs/-/d":   "Bearer team-token",
		"https://a.example.com/teams/docs":      "Bearer host-token",
		"https://b.example.com/npm/docs":        "Basic bWU6cHc=",
		"https://b.example.com/npm/../other":    "",
		"http://a.example.com/docs":             "",
		"https://a.example.com:8443/docs":       "",
		"https://a.example.com.example.net/doc": "",
		"https://c.example.com/docs":            "",
	} {
		parsed, _ := url.Parse(address)
		if got := config.authorization(parsed); got != want {
			t.Errorf("%s gets %q, want %q", address, got, want)
		}
	}
	if got := config.Secrets().Hide("host-token team-token"); got != "*** ***" {
		t.Errorf("npm's output would read %q", got)
	}
}

func TestNoCredentialFollowsARedirect(t *testing.T) {
	sent := make(chan string, 2)
	storage := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		sent <- request.Header.Get("Authorization")
	}))
	defer storage.Close()
	registry := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		sent <- request.Header.Get("Authorization")
		http.Redirect(reply, request, storage.URL, http.StatusFound)
	}))
	defer registry.Close()
	config := Config{{strings.TrimPrefix(registry.URL, "http:") + "/:_authToken", "token"}}
	reply, err := (&http.Client{Transport: config.Transport(http.DefaultTransport)}).Get(registry.URL + "/docs.tgz")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if first, second := <-sent, <-sent; first != "Bearer token" || second != "" {
		t.Errorf("the registry got %q and the storage %q", first, second)
	}
}
