package evidence

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"

	"mcpadmit/records"
)

// The replies below are composed from each service's published format.
const (
	routeMCP      = "mcp.example.com/mcp"
	routeResource = "mcp.example.com/.well-known/oauth-protected-resource/mcp"
	routeIssuer   = "login.example.com/.well-known/oauth-authorization-server/tenant"
	routeSecurity = "mcp.example.com/.well-known/security.txt"
	routePolicy   = "github-raw.example.com/acme/docs/HEAD/SECURITY.md"
	routeDocs     = "docs.example.com/mcp"
	routeEntry    = "registry.example.com/v0.1/servers/com.example%2Fdocs/versions/1.4.2"
	routeLatest   = "registry.example.com/v0.1/servers/com.example%2Fdocs/versions/latest"
	routeNPM      = "npm.example.com/@acme%2Fdocs"
	routeOSV      = "osv.example.com/v1/query"

	documentation = `<html><head><title>MCP</title></head><body><h1>Security</h1>
<p>Connect to <code>https://mcp.example.com/mcp</code>. The MCP server uses OAuth to sign you in.
When you connect, choose the scopes that the agent gets. Tokens are short-lived and rotate hourly.
Each connection is limited to one workspace.</p>
<ul><li>Refunds and deletions require approval.<li>An administrator approves each request in the Dashboard.
<li>That approval is independent of the agent and of its client.<li>Unapproved requests expire after 24 hours.</ul>
<p>To revoke a connection, open Settings and choose Revoke. Revoking invalidates every token of that workspace.</p></body></html>`
)

func (w *world) serveHosted() {
	w.routes[routeMCP] = sendStatus(http.StatusUnauthorized, "WWW-Authenticate", `Bearer resource_metadata="https://`+routeResource+`"`)
	w.routes[routeResource] = resourceMetadata("https://mcp.example.com/mcp", "https://login.example.com/tenant", `"docs.read","docs.write"`)
	w.routes[routeIssuer] = issuerMetadata(`"code_challenge_methods_supported":["S256"],"client_id_metadata_document_supported":true`)
	w.routes[routeSecurity] = send("text/plain; charset=utf-8", "# Ours\r\nCONTACT: mailto:security@example.com\r\nExpires: 2027-06-01T00:00:00z\r\n")
	w.routes[routePolicy] = send("text/plain", "# Security\nWrite to disclosure@example.com.\n")
	w.routes[routeDocs] = send("text/html", documentation)
}

func resourceMetadata(resource, issuer, scopes string) http.HandlerFunc {
	return sendJSON(fmt.Sprintf(`{"resource":%q,"authorization_servers":[%q],"scopes_supported":[%s]}`, resource, issuer, scopes))
}

func issuerMetadata(fields string) http.HandlerFunc {
	return sendJSON(`{"issuer":"https://login.example.com/tenant","token_endpoint":"https://login.example.com/token",` + fields + `}`)
}

func entry(name, version, status, fields string) string {
	return fmt.Sprintf(`{"server":{"name":%q,"version":%q,%s},"_meta":{"io.modelcontextprotocol.registry/official":
		{"status":%q,"publishedAt":"2026-10-01T08:00:00Z"}}}`, name, version, fields, status)
}

const entryFields = `"repository":{"url":"https://github.com/acme/docs.git","source":"github"},"websiteUrl":"https://docs.example.com/mcp",
	"remotes":[{"type":"sse","url":"https://mcp.example.com/sse"},{"type":"streamable-http","url":"https://mcp.example.com/mcp"}],
	"packages":[{"registryType":"npm","identifier":"@acme/docs","version":"1.4.2"},{"registryType":"pypi","identifier":"acme_docs","version":"1.4.2"},
	{"registryType":"nuget","identifier":"Acme.Docs","version":"1.4.2"},{"registryType":"oci","identifier":"docker.io/acme/docs:1.4.2"}]`

func (w *world) serveRegistry() {
	w.routes[routeEntry] = sendJSON(entry("com.example/docs", "1.4.2", "active", entryFields))
	w.routes[routeLatest] = sendJSON(entry("com.example/docs", "1.5.0", "active", entryFields))
	w.serveEntry("crate", `"packages":[{"registryType":"cargo","identifier":"docs-mcp","version":"1.4.2"}]`)
}

func (w *world) serveEntry(name, fields string) {
	w.routes["registry.example.com/v0.1/servers/com.example%2F"+name+"/versions/latest"] = sendJSON(entry("com.example/"+name, "1.4.2", "active", fields))
}

func (w *world) servePackages() {
	w.routes[routeNPM] = sendJSON(`{"dist-tags":{"latest":"1.4.2","next":"2.0.0"},
	"time":{"modified":"2026-12-01T11:59:00Z","1.0.0":"2024-01-01T00:00:00Z","1.1.0":"2024-03-02T06:00:00.000Z","1.4.2":"2026-10-01T08:00:00Z","2.0.0":"2026-12-01T11:30:00Z"},
	"versions":{"1.0.0":{"dist":{"shasum":"abc"},"deprecated":"use 1.1","scripts":{"postinstall":"node setup.js"},"repository":"acme/docs"},
	"1.1.0":{"dist":{},"deprecated":false,"mcpName":"com.example/other"},"2.0.0":{"dist":{"integrity":"sha512-BBB"}},
	"1.4.2":{"mcpName":"com.example/docs","scripts":{"test":"jest"},"repository":{"url":"git+https://github.com/acme/docs.git"},
	"dist":{"integrity":"sha512-AAA","attestations":{"provenance":{"predicateType":"https://slsa.dev/provenance/v1"}}}}}}`)
	w.routes[routeOSV] = sendJSON(`{}`)

	project := sendJSON(`{"info":{"version":"1.4.2","description":"<!-- mcp-name: com.example/docs-->","yanked_reason":null,"project_urls":null},"urls":[
	{"filename":"acme_docs-1.4.2.tar.gz","packagetype":"sdist","digests":{"sha256":"55"},"upload_time_iso_8601":"2026-10-01T08:00:00.000000Z"},
	{"filename":"acme_docs-1.4.2-py3-none-any.whl","packagetype":"bdist_wheel","digests":{"sha256":"aa"},"upload_time_iso_8601":"2026-10-01T08:00:05Z"}]}`)
	w.routes["pypi.example.com/pypi/acme-docs/1.4.2/json"], w.routes["pypi.example.com/pypi/acme-docs/json"] = project, project
	w.routes["pypi.example.com/integrity/acme-docs/1.4.2/acme_docs-1.4.2-py3-none-any.whl/provenance"] = sendJSON(`{"attestation_bundles":[{"publisher":{"kind":"GitHub"}}]}`)

	w.routes["cargo.example.com/api/v1/crates/docs-mcp/1.4.2"] = sendJSON(`{"version":{"num":"1.4.2","checksum":"cc","created_at":"2026-10-01T08:00:00+00:00","yank_message":null,"trustpub_data":{"run_id":"1"}}}`)
	w.routes["cargo.example.com/api/v1/crates/docs-mcp/1.4.2/readme"] = sendJSON(`{"url":"https://static.example.com/readme.html"}`)
	w.routes["static.example.com/readme.html"] = send("text/html", "<p>mcp-name: com.example/crate</p>")
	w.serveNuGet()
	w.serveImage()
}

func (w *world) serveNuGet() {
	w.routes["nuget.example.com/v3/index.json"] = sendJSON(`{"resources":[{"@id":"https://nuget.example.com/reg/","@type":"RegistrationsBaseUrl/3.6.0"},
	{"@id":"https://nuget.example.com/flat/{lower_id}/{lower_version}/readme","@type":"ReadmeUriTemplate/6.13.0"}]}`)
	w.routes["nuget.example.com/reg/acme.docs/index.json"] = func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(reply)
		fmt.Fprint(compressed, `{"items":[{"items":[{"catalogEntry":{"@id":"https://nuget.example.com/leaf.json","version":"1.0.0","published":"1900-01-01T00:00:00+00:00"}}]},
		{"@id":"https://nuget.example.com/reg/page2.json"}]}`)
		_ = compressed.Close()
	}
	w.routes["nuget.example.com/reg/page2.json"] = sendJSON(`{"items":[{"catalogEntry":{"@id":"https://nuget.example.com/leaf.json","version":"1.4.2","published":"2026-10-01T08:00:00+00:00"}}]}`)
	w.routes["nuget.example.com/leaf.json"] = sendJSON(`{"packageHash":"Tk4=","packageHashAlgorithm":"SHA512","created":"2024-01-01T00:00:00Z"}`)
	w.routes["nuget.example.com/flat/acme.docs/1.4.2/readme"] = send("text/markdown", "mcp-name: com.example/docs\n")
}

const imageConfig = `{"config":{"Labels":{"io.modelcontextprotocol.server.name":"com.example/docs"}}}`

var (
	imageManifest = `{"config":{"digest":"` + digestOf(imageConfig) + `"}}`
	imageIndex    = `{"manifests":[{"digest":"sha256:00","platform":{"os":"unknown"},"annotations":{"vnd.docker.reference.type":"attestation-manifest"}},
	{"digest":"` + digestOf(imageManifest) + `","platform":{"os":"linux"}}]}`
)

func digestOf(content string) string { return "sha256:" + string(records.HashOf([]byte(content))) }

func (w *world) serveImage() {
	w.routes["auth.example.com/token"] = func(reply http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(reply, `{"access_token":%q}`, request.FormValue("scope"))
	}
	for route, content := range map[string]string{
		"manifests/1.4.2": imageIndex, "manifests/" + digestOf(imageManifest): imageManifest, "blobs/" + digestOf(imageConfig): imageConfig,
	} {
		w.routes["oci.example.com/v2/acme/docs/"+route] = func(reply http.ResponseWriter, request *http.Request) {
			if request.Header.Get("Authorization") != "Bearer repository:acme/docs:pull,list" {
				sendStatus(http.StatusUnauthorized, "WWW-Authenticate", `Bearer realm="https://auth.example.com/token",service="oci",scope="repository:acme/docs:pull,list"`)(reply, request)
				return
			}
			reply.Header().Set("Docker-Content-Digest", digestOf(content))
			fmt.Fprint(reply, content)
		}
	}
}

func advisory(id, published, events, fields string) string {
	return fmt.Sprintf(`{"id":%q,"published":%q,%s"affected":[{"package":{"ecosystem":"npm","name":"@acme/docs"},"ranges":[{"type":"SEMVER","events":[%s]}]}]}`, id, published, fields, events)
}

// serveAdvisories gives each a page of its own, after a page that holds only a token.
func (w *world) serveAdvisories(advisories ...string) {
	w.routes[routeOSV] = func(reply http.ResponseWriter, request *http.Request) {
		query, _ := io.ReadAll(request.Body)
		if !strings.Contains(string(query), `{"package":{"ecosystem":"npm","name":"@acme/docs"}`) {
			fmt.Fprint(reply, `{}`)
			return
		}
		page := strings.Count(string(query), "+")
		token := either(page < len(advisories), strings.Repeat("+", page+1), "")
		fmt.Fprintf(reply, `{"vulns":[%s],"next_page_token":%q}`, append([]string{""}, advisories...)[page], token)
	}
}
