package demo

import (
	"cmp"
	"embed"
	"fmt"
	"net/http"
	"strings"
	"time"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
)

const (
	endpointPath = "/mcp"
	docsPath     = "/docs/security"
	resourcePath = "/.well-known/oauth-protected-resource" + endpointPath
)

var (
	//go:embed samples/*.json
	samples embed.FS
	//go:embed samples/gateway-results.json
	gatewayResults []byte
	//go:embed samples/billing-docs.html
	billingDocs string
)

func readSpec(name string) (spec sample.Spec, err error) {
	document, err := samples.ReadFile("samples/" + name + ".json")
	return spec, cmp.Or(err, records.Decode(document, &spec))
}

func newSample(name string) (*sample.Server, error) {
	spec, err := readSpec(name)
	return sample.New(spec), err
}

// bareSite has an endpoint, and nothing for a collector to find.
func bareSite(server http.Handler) http.Handler {
	site := http.NewServeMux()
	site.Handle(endpointPath, server)
	return site
}

// vendorSite publishes what a careful operator would. Nobody can sign in at it: the demo holds a token.
func vendorSite(server http.Handler) http.Handler {
	site := http.NewServeMux()
	site.HandleFunc(endpointPath, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", "https://"+r.Host+resourcePath))
		http.Error(w, "a bearer token is required", http.StatusUnauthorized)
	})
	site.Handle(resourcePath, page("application/json", `{
		"resource": "{{origin}}/mcp", "authorization_servers": ["{{origin}}"],
		"scopes_supported": ["invoices.read", "invoices.send", "refunds.request"]}`))
	site.Handle("/.well-known/oauth-authorization-server", page("application/json", `{
		"issuer": "{{origin}}", "authorization_endpoint": "{{origin}}/authorize", "token_endpoint": "{{origin}}/token",
		"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"],
		"client_id_metadata_document_supported": true}`))
	site.Handle("/.well-known/security.txt", page("text/plain; charset=utf-8",
		"Contact: mailto:disclosure@example.com\nExpires: "+time.Now().AddDate(0, 6, 0).UTC().Format(time.RFC3339)+"\n"))
	site.Handle(docsPath, page("text/html; charset=utf-8", billingDocs))
	return site
}

// page serves a text in which {{origin}} stands for the site's own.
func page(contentType, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, strings.ReplaceAll(text, "{{origin}}", "https://"+r.Host))
	}
}
