package evidence

import (
	"net/http"
	"strings"
	"testing"

	"mcpadmit/records"
)

func TestPagesAreWeighedTogether(t *testing.T) {
	w := newWorld(t)
	w.routes["docs.example.com/more.md"] = send("text/markdown", "# Limits\n- Approval requests for **payouts** expire\n  after 3 days.\n- The `run_sql` tool executes arbitrary SQL.\n")
	server := hosted()
	server.Docs = append(server.Docs, "https://docs.example.com/more.md", "https://docs.example.com/gone")
	collection := w.collect(server, records.CollectorDocs)
	expect(t, collection, states{failed: "MCP-APR-005/BOUNDED_LIFETIME catch_all_execution", documented: "MCP-APR-005/PENDING_EXPIRY"})
	if errorsOf(collection) == "" {
		t.Error("the missing page is not reported")
	}
}

func TestOnlyWhatAReaderSeesOnTheNamedSiteCounts(t *testing.T) {
	const claim = "Unapproved requests expire after 1 hour."
	for name, serve := range map[string]http.HandlerFunc{
		"hidden":     send("text/html", `<!-- `+claim+` --><script>`+claim+`</script><p hidden>`+claim+`</p><p style="display: none">`+claim+`</p>`),
		"other site": sendStatus(http.StatusFound, "Location", "http://example.org/mcp"),
		"too long":   send("text/plain", strings.Repeat(claim+" ", 20_000)),
		"not text":   send("application/pdf", claim),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.routes[routeDocs], w.routes["example.org/mcp"] = serve, send("text/plain", claim)
			expect(t, w.collect(records.Server{Docs: []string{"http://" + routeDocs}}), states{unknown: "MCP-APR-005/PENDING_EXPIRY"})
		})
	}
}

func TestSecurityContact(t *testing.T) {
	const valid = "Contact: https://example.com/report\nExpires: 2027-01-01T00:00:00Z\n"
	for name, c := range map[string]struct{ route, text, source string }{
		"signed":           {routeSecurity, "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n" + valid + "-----BEGIN PGP SIGNATURE-----\n", routeSecurity},
		"legacy path":      {"mcp.example.com/security.txt", valid, "mcp.example.com/security.txt"},
		"publisher domain": {"example.com/.well-known/security.txt", valid, "example.com/.well-known/security.txt"},
		"expired":          {routeSecurity, "Contact: mailto:security@example.com\nExpires: 2026-11-30T00:00:00Z\n", routePolicy},
		"no expiry":        {routeSecurity, "Contact: mailto:security@example.com\n", routePolicy},
		"commented out":    {routeSecurity, "# " + valid, routePolicy},
	} {
		w := newWorld(t)
		delete(w.routes, routeSecurity)
		w.routes[c.route] = send("text/plain", c.text)
		if got := observed(w.collect(hosted(), records.CollectorContact), checkContact); got.State != documented || got.Source != "https://"+c.source {
			t.Errorf("%s: %+v", name, got)
		}
	}
	w := newWorld(t)
	w.routes[routePolicy] = send("text/plain", "# Security\nWe take it seriously.\n")
	expect(t, w.collect(local("npx @acme/docs@1.4.2"), records.CollectorContact), states{failed: "MCP-MNT-001"})
}
