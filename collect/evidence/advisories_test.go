package evidence

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/records"
)

const (
	fixedIn110 = `{"introduced":"0"},{"fixed":"1.1.0"}`
	// Release 1.1.0 came out 30 hours after this.
	disclosed = "2024-03-01T00:00:00Z"
)

func TestAdvisories(t *testing.T) {
	for name, c := range map[string]struct {
		spec       string
		advisories []string
		want       states
		hours      string
	}{
		"none":                    {"1.4.2", nil, states{verified: "MCP-MNT-002 advisory_match"}, ""},
		"affected":                {"1.0.0", []string{advisory("A", disclosed, fixedIn110, "")}, states{failed: "MCP-MNT-002 advisory_match"}, ""},
		"by a tag":                {"next", []string{advisory("A", disclosed, `{"introduced":"2.0.0"}`, "")}, states{failed: "MCP-MNT-002"}, ""},
		"withdrawn":               {"1.0.0", []string{advisory("A", disclosed, fixedIn110, `"withdrawn":"2024-04-01T00:00:00Z",`)}, states{verified: "MCP-MNT-002"}, ""},
		"fixed before disclosure": {"1.4.2", []string{advisory("A", "2024-04-01T00:00:00Z", fixedIn110, "")}, states{verified: "MCP-MNT-002"}, "0"},
		"the slowest counts": {"1.4.2", []string{
			advisory("A", "2024-03-02T00:00:00Z", fixedIn110, ""), advisory("B", disclosed, fixedIn110, ""),
		}, states{verified: "MCP-MNT-002"}, "30"},
		"an alias dates it": {"1.4.2", []string{
			advisory("A", "", fixedIn110, `"aliases":["CVE-1"],`), advisory("B", disclosed, fixedIn110, `"aliases":["CVE-1"],`),
		}, states{verified: "MCP-MNT-002"}, "30"},
		"no disclosure time":    {"1.4.2", []string{advisory("A", "", fixedIn110, "")}, states{unknown: "MCP-MNT-002", verified: "advisory_match"}, ""},
		"fix never published":   {"1.4.2", []string{advisory("A", disclosed, `{"introduced":"0"},{"fixed":"1.2.0"}`, "")}, states{unknown: "MCP-MNT-002"}, ""},
		"unreadable range":      {"1.4.2", []string{advisory("A", disclosed, `{"introduced":"yesterday"}`, "")}, states{unknown: "MCP-MNT-002 advisory_match"}, ""},
		"broken second page":    {"1.4.2", []string{advisory("A", disclosed, fixedIn110, ""), "{"}, states{unknown: "MCP-MNT-002 advisory_match"}, ""},
		"affected, then broken": {"1.0.0", []string{advisory("A", disclosed, fixedIn110, ""), "{"}, states{failed: "MCP-MNT-002"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.serveAdvisories(c.advisories...)
			collection := w.collect(local("npx @acme/docs@"+c.spec), records.CollectorAdvisories)
			expect(t, collection, c.want)
			hours := ""
			if found := observed(collection, checkRemediation).RemediationHours; found != nil {
				hours = fmt.Sprint(*found)
			}
			if hours != c.hours {
				t.Errorf("remediation took %q hours, want %q", hours, c.hours)
			}
		})
	}
}

func TestOfflineAdvisories(t *testing.T) {
	folder := t.TempDir()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	if file, err := writer.Create("A.json"); err == nil {
		fmt.Fprint(file, advisory("A", disclosed, fixedIn110, ""))
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(folder, "all.zip"), archive.String())
	writeFile(t, filepath.Join(folder, "reply.json"), `{"vulns":[`+advisory("B", disclosed, `{"introduced":"1.4.0"}`, "")+`]}`)
	writeFile(t, filepath.Join(folder, "list.json"), `[`+advisory("C", disclosed, `{"introduced":"0"}`, `"withdrawn":"2024-04-01T00:00:00Z",`)+`]`)
	writeFile(t, filepath.Join(folder, "notes.txt"), "not an advisory")

	for path, c := range map[string]struct {
		state      records.State
		advisories int
	}{
		folder: {failed, 2}, filepath.Join(folder, "all.zip"): {verified, 1}, filepath.Join(folder, "list.json"): {verified, 0},
		filepath.Join(folder, "notes.txt"): {unknown, 0}, filepath.Join(folder, "missing"): {unknown, 0}, t.TempDir(): {unknown, 0},
	} {
		w := newWorld(t)
		w.config.OSV, w.config.OSVFiles = "", []string{path}
		collection := w.collect(local("npx @acme/docs@1.4.2"), records.CollectorAdvisories)
		if got := observed(collection, checkRemediation); got.State != c.state || len(collection.Advisories) != c.advisories {
			t.Errorf("%s: %+v with %+v", path, got, collection.Advisories)
		}
	}
}

func TestMalwareIsNeverDropped(t *testing.T) {
	const since = `{"introduced":"1.0.16"}`
	listed := advisory("MAL-2025-1", disclosed, since, "")
	classed := advisory("GHSA-1", disclosed, since, `"database_specific":{"cwe_ids":["CWE-506"]},`)
	unpublished := sendJSON(`{"time":{"unpublished":{"time":"2025-09-25T03:31:54Z"}}}`)
	placeholder := sendJSON(`{"dist-tags":{"latest":"0.0.1-security"},"versions":{"0.0.1-security":{}}}`)
	for name, c := range map[string]struct {
		spec, advisory string
		registry       http.HandlerFunc
		affects        bool
	}{
		"unpublished":        {"@acme/docs", listed, unpublished, true},
		"gone":               {"@acme/docs@^1", classed, http.NotFound, true},
		"registry down":      {"@acme/docs@latest", listed, sendStatus(http.StatusBadGateway), true},
		"placeholder":        {"@acme/docs", listed, placeholder, true},
		"pinned and gone":    {"@acme/docs@1.0.16", listed, http.NotFound, true},
		"unreadable range":   {"@acme/docs@1.0.16", advisory("MAL-2025-1", disclosed, `{"introduced":"then"}`, ""), unpublished, true},
		"a second package":   {"-p other@1.0.0 -p @acme/docs@1.0.16 run", listed, unpublished, true},
		"an earlier release": {"@acme/docs@1.0.15", listed, unpublished, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.serveAdvisories(c.advisory)
			w.routes[routeNPM] = c.registry
			collection := w.collect(local("npx "+c.spec), records.CollectorAdvisories)
			if got := collection.Advisories; len(got) != 1 || !got[0].Malware || got[0].Affects != c.affects {
				t.Fatalf("the advisories are %+v", got)
			}
			if got := observed(collection, checkAdvisoryMatch); (got.State == failed) != c.affects {
				t.Errorf("the check is %+v", got)
			}
		})
	}
}

func TestMalwareThatALaunchAddsToAPythonServerIsFound(t *testing.T) {
	w := newWorld(t)
	listed := strings.NewReplacer("npm", "PyPI", "@acme/docs", "extra", "SEMVER", "ECOSYSTEM").
		Replace(advisory("MAL-2025-1", disclosed, `{"introduced":"0"}`, ""))
	w.routes[routeOSV] = sendJSON(`{"vulns":[` + listed + `]}`)
	collection := w.collect(local("uvx --with extra docs==1.0"), records.CollectorAdvisories)
	if got := collection.Advisories; len(got) != 1 || !got[0].Malware || !got[0].Affects {
		t.Errorf("the advisories are %+v", got)
	}
}
