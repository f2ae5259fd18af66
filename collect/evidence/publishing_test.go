package evidence

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"mcpadmit/records"
)

func attestations(predicate string) string {
	envelope := func(statement string) string {
		return fmt.Sprintf(`{"bundle":{"dsseEnvelope":{"payload":%q}}}`, base64.StdEncoding.EncodeToString([]byte(statement)))
	}
	return `{"attestations":[` + envelope(`{"predicate":{"name":"@acme/docs"}}`) + "," + envelope(`{"predicate":`+predicate+`}`) + `]}`
}

func TestWhoPublishedIt(t *testing.T) {
	const (
		path     = "/-/npm/v1/attestations/@acme%2Fdocs@"
		ours     = `"_npmUser":{"name":"acme"},"repository":{"url":"git+https://github.com/Acme/docs.git"},`
		signed   = `"dist":{"signatures":[{"sig":"x"}]}`
		bare     = `"dist":{}`
		attested = `"dist":{"attestations":{"url":"https://upstream.example.com` + path + `VERSION","provenance":{"predicateType":"slsa"}}}`
	)
	for name, c := range map[string]struct{ approved, release, want string }{
		"the same, spelled otherwise": {ours + signed, `"_npmUser":"acme <a@example.com>","repository":"acme/docs",` + signed, `
publisher: acme, as for 1.0.0
!published: 1.1.0 on 2026-12-01, 3 hours old
repository: github.com/acme/docs, as for 1.0.0
attestation: none, although this registry offers them`},
		"taken over": {ours + attested, `"_npmUser":{"name":"buyer"},"repository":"git@gitlab.com:buyer/docs.git",` + bare, `
!publisher: changed to buyer; it was acme for 1.0.0
!published: 1.1.0 on 2026-12-01, 3 hours old
!repository: changed to gitlab.com/buyer/docs; it was github.com/acme/docs for 1.0.0
!attestation: the publisher stopped attesting; 1.0.0 has an attestation`},
		"another workflow": {ours + attested, ours + attested, `
publisher: acme, as for 1.0.0
!published: 1.1.0 on 2026-12-01, 3 hours old
repository: github.com/acme/docs, as for 1.0.0
attestation: present
built from: github.com/acme/docs, as for 1.0.0
!workflow: changed to .github/workflows/test.yml; it was .github/workflows/release.yml for 1.0.0`},
		"through a mirror": {bare, bare, `
publisher: not stated
!published: 1.1.0 on 2026-12-01, 3 hours old
repository: not stated
attestation: this registry offers no attestations`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.routes[routeNPM] = sendJSON(fmt.Sprintf(
				`{"time":{"1.0.0":"2026-01-01T00:00:00Z","1.1.0":"2026-12-01T09:00:00Z"},"versions":{"1.0.0":{%s},"1.1.0":{%s}}}`,
				strings.Replace(c.approved, "VERSION", "1.0.0", 1), strings.Replace(c.release, "VERSION", "1.1.0", 1)))
			w.routes["npm.example.com"+path+"1.0.0"] = sendJSON(attestations(`{"invocation":{"configSource":
				{"uri":"git+https://github.com/acme/docs@refs/heads/main","entryPoint":".github/workflows/release.yml"}}}`))
			w.routes["npm.example.com"+path+"1.1.0"] = sendJSON(attestations(`{"buildDefinition":{"externalParameters":
				{"workflow":{"repository":"https://github.com/acme/docs","path":".github/workflows/test.yml"}}}}`))
			server := records.Server{Launch: records.Launch{Command: []string{"npx", "@acme/docs@1.1.0"}, TLS: w.tls}}
			options := Options{Now: now, Only: []records.Collector{records.CollectorPackage}, Approved: "1.0.0"}
			collection := Collect(t.Context(), server, w.config, options)
			expectNoError(t, collection)
			got := ""
			for _, fact := range collection.Release.Publishing.Facts(now) {
				got += "\n" + either(fact.Alarm, "!", "") + fact.Label + ": " + fact.Text
			}
			if got != c.want {
				t.Errorf("got%s\nwant%s", got, c.want)
			}
		})
	}
}

func TestAStopInAttestingShowsAtAFirstReview(t *testing.T) {
	for version, want := range map[string]records.Attestation{
		"1.1.0": records.AttestationNone, "1.4.2": records.AttestationPresent, "2.0.0": records.AttestationStopped,
	} {
		collection := newWorld(t).collect(local("npx @acme/docs@"+version), records.CollectorPackage)
		if got := collection.Release.Publishing; got.Release.Attestation != want || got.Approved != nil {
			t.Errorf("%s: %+v, want %s", version, got, want)
		}
	}
}
