package evidence

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

func TestAReleaseOfEachEcosystem(t *testing.T) {
	published := time.Date(2026, 10, 1, 8, 0, 0, 0, time.UTC)
	bundle := crate()
	bundle.RegistryName = "com.example/bundle"
	for _, c := range []struct {
		server    records.Server
		digest    string
		published time.Time
		want      states
	}{
		{local("npx -y @acme/docs@1.4.2"), "sha512-AAA", published, states{verified: "install_scripts release_age MCP-MNT-003 MCP-SUP-001/PUBLISHER_DOMAIN MCP-SUP-001/PUBLISHER_ATTRIBUTION", documented: "signed-package"}},
		{local("uvx acme-docs==1.4.2"), "sha256:aa", published, states{verified: "install_scripts MCP-SUP-001/PUBLISHER_DOMAIN", documented: "signed-package"}},
		{local("dnx Acme.Docs@1.4.2"), "sha512-Tk4=", published, states{verified: "MCP-SUP-001/PUBLISHER_DOMAIN", unknown: "install_scripts", failed: "signed-package"}},
		{local("docker run -i acme/docs:1.4.2"), digestOf(imageIndex), time.Time{}, states{verified: "MCP-SUP-001/PUBLISHER_DOMAIN", unknown: "release_age MCP-MNT-003 MCP-MNT-002", documented: "signed-package"}},
		{local("podman run acme/docs@" + digestOf(imageManifest)), digestOf(imageManifest), time.Time{}, states{failed: "signed-package"}},
		{crate(), "sha256:cc", published, states{verified: "MCP-SUP-001/PUBLISHER_DOMAIN MCP-MNT-002", documented: "signed-package"}},
		{bundle, "sha256:dd", published, states{unknown: "MCP-SUP-001/PUBLISHER_DOMAIN advisory_match"}},
	} {
		t.Run(c.server.Launch.String(), func(t *testing.T) {
			w := newWorld(t)
			w.serveEntry("bundle", `"packages":[{"registryType":"mcpb","identifier":"https://example.com/docs.mcpb","fileSha256":"dd"}]`)
			collection := w.collect(c.server)
			expectNoError(t, collection)
			expect(t, collection, states{verified: "identity_resolved artifact_integrity unpinned-package pinned-versioned-release"})
			expect(t, collection, c.want)
			if got := collection.Release; got == nil || got.Digest != c.digest || !got.PublishedAt.Equal(c.published) {
				t.Errorf("the release is %+v", got)
			}
		})
	}
}

func TestWhatALaunchWouldInstall(t *testing.T) {
	for command, c := range map[string]struct {
		version, withdrawn string
		want               states
	}{
		"npx @acme/docs":        {"1.4.2", "", states{failed: "unpinned-package pinned-versioned-release identity_resolved"}},
		"npx @acme/docs@>=1":    {"1.4.2", "", states{failed: "unpinned-package"}},
		"npx @acme/docs@next":   {"2.0.0", "", states{failed: "release_age signed-package"}},
		"npx @acme/docs@~1.1":   {"1.1.0", "", states{failed: "artifact_integrity MCP-SUP-001/PUBLISHER_DOMAIN"}},
		"npx @acme/docs@v1.0.0": {"1.0.0", "use 1.1", states{failed: "install_scripts", verified: "MCP-MNT-003"}},
		"uvx acme-docs":         {"1.4.2", "", states{failed: "unpinned-package"}},
		"uvx acme-docs==1.4.*":  {"1.4.2", "", states{failed: "unpinned-package"}},
		"dnx Acme.Docs":         {"1.4.2", "", states{failed: "unpinned-package"}},
		"dnx Acme.Docs@1.0":     {"1.0.0", "unlisted", states{verified: "release_age MCP-MNT-003"}},
	} {
		t.Run(command, func(t *testing.T) {
			collection := newWorld(t).collect(local(command), records.CollectorPackage)
			expectNoError(t, collection)
			expect(t, collection, c.want)
			if got := collection.Release; got == nil || got.Version != c.version || got.Withdrawn != c.withdrawn {
				t.Errorf("the release is %+v", got)
			}
		})
	}
}

func TestReleasesThatCannotBeTrusted(t *testing.T) {
	w := newWorld(t)
	forged := "sha256:" + strings.Repeat("0", 64)
	w.routes["oci.example.com/v2/acme/docs/manifests/"+forged] = sendJSON(imageManifest)
	for command, says := range map[string]string{
		"npx @acme/docs@1.4.3":           "no release",
		"dnx Acme.Docs@1.2.0":            "no release",
		"docker run acme/docs@" + forged: "does not have the digest",
	} {
		if collection := w.collect(local(command), records.CollectorPackage); collection.Release != nil || !strings.Contains(errorsOf(collection), says) {
			t.Errorf("%s: release %+v, error %q", command, collection.Release, errorsOf(collection))
		}
	}
	direct := w.collect(local("npx github:acme/docs#main"), records.CollectorPackage, records.CollectorAdvisories)
	expectNoError(t, direct)
	expect(t, direct, states{failed: "unpinned-package", unknown: "artifact_integrity advisory_match"})
}

func TestAnOldSourceOnlyReleaseWithALongerName(t *testing.T) {
	w := newWorld(t)
	old := sendJSON(`{"info":{"version":"1.4.2","description":"mcp-name: com.example/docs-pro","yanked":true},
		"urls":[{"filename":"a.tar.gz","packagetype":"sdist","digests":{"sha256":"55"},"upload_time_iso_8601":"2025-11-30T00:00:00Z"}]}`)
	w.routes["pypi.example.com/pypi/acme-docs/1.4.2/json"], w.routes["pypi.example.com/pypi/acme-docs/json"] = old, old
	expect(t, w.collect(local("uvx acme-docs==1.4.2"), records.CollectorPackage), states{failed: "install_scripts signed-package MCP-MNT-003 MCP-SUP-001/PUBLISHER_DOMAIN"})
}

func TestALaunchsOwnIndexIsAsked(t *testing.T) {
	w := newWorld(t)
	w.config.NPM, w.config.PyPI = "", web.PublicPyPI
	for _, command := range []string{"npx --registry https://npm.example.com @acme/docs@1.4.2", "uvx --index-url https://pypi.example.com/simple/ acme-docs==1.4.2"} {
		expect(t, w.collect(local(command), records.CollectorPackage), states{verified: "artifact_integrity"})
	}
}

func TestConfig(t *testing.T) {
	t.Setenv("MCPADMIT_GITHUB_RAW_URL", "https://raw.example.com")
	t.Setenv("MCPADMIT_OSV_FILES", "all.zip")
	config := ConfigFromEnvironment()
	if err := config.Set("OSV", "http://127.0.0.1:1"); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"https://raw.example.com", "http://127.0.0.1:1", "all.zip"}, append([]string{config.GitHubRaw, config.OSV}, config.OSVFiles...)); diff != "" {
		t.Error(diff)
	}
	if config.Set("maven", "https://example.com") == nil || config.Set("npm", "example.com") == nil {
		t.Error("a wrong name or address was accepted")
	}
	if reason := errorsOf(Collect(t.Context(), local("uvx acme-docs"), Config{}, Options{})); !strings.Contains(reason, "MCPADMIT_PYPI_URL") {
		t.Errorf("an unset service gives %q", reason)
	}
}

func TestReferrersUnderTheFallbackTag(t *testing.T) {
	w, digest := newWorld(t), digestOf(imageManifest)
	tag := "oci.example.com/v2/acme/docs/manifests/" + strings.Replace(digest, ":", "-", 1)
	for state, route := range map[records.State]http.HandlerFunc{
		documented: sendJSON(`{"manifests":[{"artifactType":"application/vnd.dev.sigstore.bundle.v0.3+json"}]}`),
		failed:     http.NotFound,
		unknown:    sendStatus(http.StatusBadGateway),
	} {
		w.routes[tag] = route
		expect(t, w.collect(local("docker run acme/docs@"+digest), records.CollectorPackage), states{state: "signed-package"})
	}
}
