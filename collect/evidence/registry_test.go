package evidence

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
)

func TestTheEntryShowsNewVersionsAndOwners(t *testing.T) {
	w := newWorld(t)
	w.routes[routeLatest] = sendJSON(entry("com.example/docs", "1.5.0", "deprecated", `"repository":{"url":"https://github.com/Buyer/docs","id":"7"}`))
	want := &records.RegistryEntry{
		Name: "com.example/docs", Version: "1.4.2", Status: "active", LatestVersion: "1.5.0",
		Owner: "github.com/buyer (repository 7)", Repository: "https://github.com/acme/docs.git",
	}
	first := w.collect(hosted(), records.CollectorRegistry)
	w.routes[routeLatest] = sendStatus(http.StatusInternalServerError)
	for _, collection := range []records.Collection{first, first.Merge(w.collect(hosted(), records.CollectorRegistry))} {
		if diff := cmp.Diff(want, collection.Registry); diff != "" {
			t.Error(diff)
		}
	}
}

func TestDeletedEntriesAreFound(t *testing.T) {
	w := newWorld(t)
	deleted := entry("com.example/docs", "1.4.2", "deleted", entryFields)
	onlyIfAsked := func(pages ...string) http.HandlerFunc {
		return func(reply http.ResponseWriter, request *http.Request) {
			if request.FormValue("include_deleted") != "true" {
				http.NotFound(reply, request)
				return
			}
			fmt.Fprint(reply, pages[len(request.FormValue("cursor"))])
		}
	}
	delete(w.routes, routeLatest)
	w.routes[routeEntry] = onlyIfAsked(deleted)
	w.routes["registry.example.com/v0.1/servers"] = onlyIfAsked(
		`{"servers":[`+entry("com.example/docs-pro", "9.0.0", "active", entryFields)+`],"metadata":{"nextCursor":"x"}}`,
		`{"servers":[`+deleted+`],"metadata":{}}`)
	for _, version := range []string{"1.4.2", ""} {
		server := hosted()
		server.RegistryVersion = version
		collection := w.collect(server, records.CollectorRegistry)
		expectNoError(t, collection)
		expect(t, collection, states{failed: string(checkPublisher)})
		if got := collection.Registry; got == nil || got.Status != "deleted" || got.Version != "1.4.2" || got.LatestVersion != "" {
			t.Errorf("version %q: %+v", version, got)
		}
	}
}

func TestAttribution(t *testing.T) {
	const domains = "MCP-SUP-001/PUBLISHER_DOMAIN MCP-SUP-002/DOMAIN_ATTRIBUTION"
	w := newWorld(t)
	w.serveEntry("tenants", `"remotes":[{"url":"https://{tenant}.example.com/mcp"},{"url":"https://mcp.notexample.com/mcp"}]`)
	tenants := func(address string) records.Collection {
		return w.collect(records.Server{Launch: records.Launch{URL: address}, RegistryName: "com.example/tenants"}, records.CollectorRegistry)
	}
	expect(t, tenants("https://acme.example.com/mcp/"), states{verified: domains})
	expect(t, tenants("https://mcp.notexample.com/mcp"), states{verified: string(checkPublisher), unknown: domains})
	expect(t, tenants("https://acme.example.com/other"), states{failed: string(checkPublisher), unobserved: domains})
	expect(t, w.collect(local("npx @acme/lookalike@1.4.2"), records.CollectorRegistry), states{failed: string(checkPublisher)})

	server := hosted()
	expect(t, w.collect(server, records.CollectorDocs), states{unobserved: domains})
	server.Operator = "Docs team"
	expect(t, w.collect(server, records.CollectorDocs), states{documented: domains + " " + string(checkPublisher)})
	server.Launch.URL = "https://mcp.example.com/m"
	expect(t, w.collect(server, records.CollectorDocs), states{unobserved: domains})
}

func TestFromRegistry(t *testing.T) {
	const environment = `"environmentVariables":[{"name":"KEY","isRequired":true,"isSecret":true},{"name":"REGION","default":"eu"},{"name":"DEBUG"}]`
	for fields, want := range map[string]string{
		entryFields: "https://mcp.example.com/mcp map[] [https://docs.example.com/mcp]",
		`"websiteUrl":"https://inside.example.com","remotes":[{"type":"sse","url":"https://{region}.example.com/sse","variables":{"region":{"default":"eu"}},
		"headers":[{"name":"Authorization","value":"Bearer ${HOME}"},{"name":"X-Key","isRequired":true},{"name":"X-Trace"}]}]`: "https://${MCP_REGION:-eu}.example.com/sse map[Authorization:Bearer ${MCP_HOME} X-Key:${MCP_X_KEY}] []",
		`"packages":[{"registryType":"cargo","identifier":"docs"},{"registryType":"npm","identifier":"@acme/docs","version":"1.4.2",` + environment + `,
		"packageArguments":[{"type":"named","name":"--root","isRequired":true},{"type":"positional","value":"stdio"},{"type":"named","name":"--port","default":"80"}]}]`: "npx -y @acme/docs@1.4.2 --root '${MCP_ROOT}' stdio map[DEBUG:${DEBUG:-} KEY:${KEY} REGION:${REGION:-eu}] []",
		`"packages":[{"registryType":"pypi","identifier":"docs","version":"1.4.2"}]`:                                                       "uvx docs==1.4.2 map[] []",
		`"packages":[{"registryType":"nuget","identifier":"Docs","version":"1.4.2","packageArguments":[{"value":"mcp"}]}]`:                 "dnx --yes Docs@1.4.2 -- mcp map[] []",
		`"packages":[{"registryType":"oci","identifier":"acme/docs","version":"1.4.2","environmentVariables":[{"name":"A","value":"b"}]}]`: "docker run -i --rm -e A acme/docs:1.4.2 map[A:b] []",
		`"packages":[{"registryType":"npm","identifier":"docs","version":"1.4.2","runtimeArguments":[{"value":"other"}]}]`:                 "something other than docs@1.4.2",
		`"packages":[{"registryType":"mcpb","identifier":"https://example.com/d.mcpb"}]`:                                                   "no command starts its mcpb package",
	} {
		w := newWorld(t)
		w.config.Registry = "http://registry.example.com"
		w.serveEntry("new", fields)
		server, err := FromRegistry(t.Context(), w.config, "com.example/new")
		values := server.Launch.Headers
		if server.Launch.Local() {
			values = server.Launch.Env
		}
		got := fmt.Sprint(server.Launch, " ", values, " ", server.Docs)
		if got != want && (!errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), want)) || server.RegistryVersion != "1.4.2" {
			t.Errorf("got %s (%v)\nwant %s", got, err, want)
		}
	}
}

func TestFromRegistryRefusals(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/v0.1/servers/{name}/versions/1.0.0", sendJSON(entry("com.example/docs", "1.0.0", "deleted", entryFields)))
	registry := httptest.NewServer(routes)
	defer registry.Close()
	for name, want := range map[string]error{"com.example/docs@1.0.0": records.ErrRefused, "com.example/docs@2.0.0": records.ErrInvalid, "../docs/x": records.ErrInvalid} {
		if _, err := FromRegistry(t.Context(), Config{Registry: registry.URL}, name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestEntriesThatSpellOutTheirCommand(t *testing.T) {
	const (
		image = `"registryType":"oci","identifier":"docker.io/acme/docs:1.4.2",`
		npm   = `"registryType":"npm","identifier":"docs","version":"1.4.2",`
		pypi  = `"registryType":"pypi","identifier":"docs","version":"1.4.2",`
	)
	// runtime makes a named argument with no value of each word that ends in a colon.
	runtime := func(words string) string {
		var inputs []string
		for word := range strings.FieldsSeq(words) {
			name, named := strings.CutSuffix(word, ":")
			inputs = append(inputs, fmt.Sprintf(either(named, `{"type":"named","name":%q}`, `{"value":%q}`), name))
		}
		return `"runtimeArguments":[` + strings.Join(inputs, ",") + `]`
	}
	for fields, want := range map[string]string{
		image + runtime("run -i: --rm: -e: KEY acme/docs:1.4.2") + `,"environmentVariables":[{"name":"KEY"},{"name":"X-Id"}]`: "docker run -i --rm -e X-Id -e KEY acme/docs:1.4.2 map[KEY:${KEY:-} X-Id:${X_Id:-}]",
		image + runtime("run --name: acme/docs acme/docs"):                                                                    "docker run -i --rm --name acme/docs docker.io/acme/docs:1.4.2 map[]",
		image + runtime("run acme/other:1.4.2"):                                                                               "something other than",
		npm + runtime("--yes docs@latest serve"):                                                                              "npx -y docs@1.4.2 serve map[]",
		npm + runtime("-p: docs docs-mcp"):                                                                                    "npx -y -p docs@1.4.2 docs-mcp map[]",
		npm + runtime("--registry: https://example.net docs"):                                                                 "something other than",
		npm + runtime("-p: docs -p: other@1.0.0 docs"):                                                                        "something other than",
		pypi + runtime("docs[cli]@1.4.2"):                                                                                     "uvx 'docs[cli]@1.4.2' map[]",
		pypi + runtime("--from: docs"):                                                                                        "uvx --from docs==1.4.2 docs map[]",
		npm + `"packageArguments":[{"type":"named","name":"root","value":"."}]`:                                               "npx -y docs@1.4.2 --root . map[]",
	} {
		w := newWorld(t)
		w.config.Registry = "http://registry.example.com"
		w.serveEntry("new", `"packages":[{`+fields+`}]`)
		server, err := FromRegistry(t.Context(), w.config, "com.example/new")
		if got := fmt.Sprint(server.Launch, " ", server.Launch.Env); got != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %s (%v)\nwant %s", got, err, want)
		}
	}
}
