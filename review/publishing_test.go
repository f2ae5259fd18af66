package review_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/collect/source/npmtest"
	"mcpadmit/review"
)

func TestThePublisherIsSignedAndComparedAtTheNextRelease(t *testing.T) {
	registry := npmtest.New(t)
	registry.Intercept(func(reply http.ResponseWriter, request *http.Request) bool {
		refused := request.Header.Get("Authorization") != "Bearer team-token"
		if refused {
			reply.WriteHeader(http.StatusUnauthorized)
		}
		return refused
	})
	settings := filepath.Join(t.TempDir(), "npmrc")
	must(os.WriteFile(settings, []byte(strings.TrimPrefix(registry.URL, "http:")+"/:_authToken=team-token\n"), 0o600))
	t.Setenv("npm_config_userconfig", settings)
	t.Setenv("MCPADMIT_NPM_URL", registry.URL)
	t.Setenv("MCPADMIT_OSV_URL", registry.URL)
	publish := func(version, account string) {
		served := fmt.Sprintf(`{"_npmUser": {"name": %q}}`, account)
		registry.Publish(npmtest.Package{Name: "mail-mcp", Version: version, Served: served})
	}
	s := lockingSite(t)
	collect := func() *review.Case {
		c, _, err := s.Collect(t.Context(), "mail", review.Collecting{})
		return got(c, err)
	}

	publish("1.0.0", "acme")
	s.register("mail", mailLaunch("1.0.0"))
	if facts := collect().Publication(); len(facts) > 0 {
		t.Errorf("the token was sent for a launch that nobody had locked: %v", facts)
	}
	s.lockSaved("mail", mailArchive("1.0.0", plainMail))
	collect()
	s.approve("mail", readCode)

	// The registry's word on the approved release no longer counts once a record holds it.
	publish("1.0.0", "buyer")
	publish("1.0.1", "buyer")
	s.lockSaved("mail", mailArchive("1.0.1", copiedMail))
	const change = "changed to buyer; it was acme for 1.0.0"
	if facts := collect().Publication(); facts[0].Text != change || !facts[0].Alarm {
		t.Errorf("got %v", facts)
	}
	s.approve("mail", readCode)
	wantText(t, s.exported("mail", "markdown"), "the registry's word", change, "this registry offers no attestations")
}
