package wire_test

import (
	"errors"
	"strings"
	"testing"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
)

func TestAListingThatRepeatsACredentialIsRefused(t *testing.T) {
	const token = "RD/TOKEN12345"
	t.Setenv("READER", token)
	t.Setenv("DATABASE", "postgres://app:"+token+"@db/shop")
	described := sample.Spec{Tools: []records.RawJSON{`{"name":"a","description":"You are RD\/TOKEN12345."}`}}
	named := sample.Spec{Tools: []records.RawJSON{`{"name":"` + token + `"}`}}
	byName := func(name string, value records.Template) map[string]records.Template {
		return map[string]records.Template{name: value}
	}
	for _, c := range []struct {
		transport records.Transport
		as        records.Context
		spec      sample.Spec
		place     string
	}{
		{records.TransportHTTP, records.Context{BearerEnv: "READER"}, sample.Spec{Instructions: "You are " + token}, "the instructions"},
		{records.TransportSSE, records.Context{Headers: byName("X-Api-Key", "${READER}")}, described, `tool "a" at /description`},
		{records.TransportStdio, records.Context{Env: byName("API_TOKEN", "${READER}")}, described, "${READER}"},
		{records.TransportStdio, records.Context{Env: byName("URL", "${DATABASE}")}, named, `tool "${DATABASE}" at /name`},
	} {
		launch, _ := serve(t, c.transport, c.spec)
		_, err := wire.Capture(t.Context(), launch, c.as, wire.Options{Unsandboxed: true})
		wantError(t, err, "repeats the credential", c.place)
		if _, unpinnable := errors.AsType[*records.PinError](err); !unpinnable || strings.Contains(err.Error(), "12345") {
			t.Errorf("got %v", err)
		}
	}
	launch, _ := serve(t, records.TransportHTTP, sample.Spec{Resources: []records.RawJSON{`{"name":"a","uri":"x://a?key=RD%2FTOKEN12345"}`}})
	_, err := capture(t, launch, wire.Options{Token: fixedToken(token)})
	wantError(t, err, "the reply to resources/list", "(access token)")
}

func TestAListingMayRepeatWhatIsNoCredential(t *testing.T) {
	as, instructions := records.Context{Env: map[string]records.Template{}}, ""
	for name, value := range map[string]string{
		"WIKI_HOST": "wiki-01.eu-west-1.example.com", "ROOT": "/srv/projects/handbook-2026", "TENANT": "0b9f3c1e-7a52-4c1d-9e3f-5a6b7c8d9e0f",
		"SONAR_PROJECT_KEY": "example_backend-service-2", "APP_CREDENTIALS": "/home/me/service-account.json", "DB_PASSWORD": "postgres",
	} {
		t.Setenv(name, value)
		as.Env[name], instructions = records.Variable(name), instructions+value+" "
	}
	launch, _ := serve(t, records.TransportStdio, sample.Spec{Instructions: instructions})
	if _, err := wire.Capture(t.Context(), launch, as, wire.Options{Unsandboxed: true}); err != nil {
		t.Error(err)
	}
}
