package evidence

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

func TestAWellRunServiceEarnsEveryBaselineCheck(t *testing.T) {
	w := newWorld(t)
	server := hosted()
	server.Launch.TLS = w.tls
	var progress []string
	collection := Collect(t.Context(), server, w.config, Options{Now: now, Progress: func(_ records.CollectorRun, done, total int) {
		progress = append(progress, fmt.Sprint(done, "/", total))
	}})
	expectNoError(t, collection)
	expect(t, collection, states{
		verified: `MCP-AUT-001/UNAUTHENTICATED_REFUSAL MCP-AUT-001/OAUTH_DISCOVERY MCP-AUT-001/PKCE_S256 MCP-AUT-002/RESOURCE_IDENTIFIER
			MCP-AUT-003/DELEGATED_AUTHENTICATION MCP-SUP-001/PUBLISHER_ATTRIBUTION MCP-SUP-001/PUBLISHER_DOMAIN MCP-SUP-002/VERIFIED_TLS
			MCP-SUP-002/DOMAIN_ATTRIBUTION MCP-MNT-002 MCP-MNT-003 identity_resolved advisory_match remote_transport
			no-tls-remote tls-invalid auth-none-on-public-remote as-url-private-ip scopes-wildcard-or-omnibus no-pkce-s256
			no-protected-resource-metadata dcr-open-to-world unpinned-package pkce-s256-enforced cimd-supported pinned-versioned-release`,
		documented: `MCP-APR-001/HUMAN_REVIEW MCP-APR-001/COVERED_ACTIONS MCP-APR-001/INDEPENDENT_GATE MCP-APR-005/PENDING_EXPIRY
			MCP-APR-005/BOUNDED_LIFETIME MCP-PRV-001/PERMISSION_INVENTORY MCP-PRV-001/PERMISSION_SELECTION MCP-AUT-002/TENANT_SCOPE
			MCP-AUT-003/CONSTRAINED_CREDENTIALS MCP-AUD-002/REVOCATION_PROCEDURE MCP-AUD-002/REVOCATION_SCOPE MCP-MNT-001
			public_documentation human_approval signed-package`,
		unknown:    "session-id-predictable deployed_code",
		unobserved: "catch_all_execution server-identity-impersonation",
	})
	if got := observed(collection, "MCP-APR-005/BOUNDED_LIFETIME"); got.Note != `"Unapproved requests expire after 24 hours." (24 hours)` || got.Source != server.Docs[0] || got.ObservedAt != now {
		t.Errorf("the lifetime is %+v", got)
	}
	if collection.Reach != records.ReachAuthGated || strings.Join(progress, " ") != "1/6 2/6 3/6 4/6 5/6 6/6" {
		t.Errorf("reach %q, progress %v", collection.Reach, progress)
	}
}

func TestAuthorizationMetadata(t *testing.T) {
	const issuer = "https://login.example.com/tenant"
	for name, c := range map[string]struct {
		route string
		serve http.HandlerFunc
		want  states
	}{
		"resource is a parent":        {routeResource, resourceMetadata("https://MCP.example.com:443/", issuer, ""), states{verified: string(checkResource), unknown: string(checkPermissions)}},
		"resource is a string prefix": {routeResource, resourceMetadata("https://mcp.example.com/mc", issuer, ""), states{failed: string(checkResource)}},
		"resource is elsewhere":       {routeResource, resourceMetadata("https://mcp.example.com.example.org/mcp", issuer, ""), states{failed: string(checkResource)}},
		"omnibus scope":               {routeResource, resourceMetadata("https://mcp.example.com", issuer, `"openid","read","full-access"`), states{failed: "scopes-wildcard-or-omnibus", unknown: string(checkPermissions)}},
		"scope that only ends in all": {routeResource, resourceMetadata("https://mcp.example.com", issuer, `"install","Files.Read.All"`), states{verified: "scopes-wildcard-or-omnibus"}},
		"plain PKCE too":              {routeIssuer, issuerMetadata(`"code_challenge_methods_supported":["plain","S256"]`), states{verified: "no-pkce-s256", failed: "pkce-s256-enforced cimd-supported"}},
		"open registration, no PKCE":  {routeIssuer, issuerMetadata(`"registration_endpoint":"https://login.example.com/register"`), states{failed: "no-pkce-s256 dcr-open-to-world MCP-AUT-001/PKCE_S256"}},
		"another issuer's document":   {routeIssuer, sendJSON(`{"issuer":"https://example.org","code_challenge_methods_supported":["S256"]}`), states{failed: "no-pkce-s256"}},
		"403 and no challenge":        {routeMCP, sendStatus(http.StatusForbidden), states{unknown: string(checkRefusal), verified: "auth-none-on-public-remote MCP-AUT-001/OAUTH_DISCOVERY"}},
		"private issuer":              {routeResource, resourceMetadata("https://mcp.example.com", "https://inside.example.com", ""), states{failed: "as-url-private-ip", unknown: "no-pkce-s256"}},
		"private key set":             {routeIssuer, issuerMetadata(`"jwks_uri":"https://10.0.0.5/keys"`), states{failed: "as-url-private-ip"}},
		"private metadata":            {routeMCP, sendStatus(http.StatusUnauthorized, "WWW-Authenticate", `Bearer resource_metadata="https://inside.example.com/m"`), states{failed: "as-url-private-ip"}},
		"redirect to a private host":  {routeIssuer, sendStatus(http.StatusFound, "Location", "https://inside.example.com/m"), states{failed: "as-url-private-ip"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.routes[c.route] = c.serve
			expect(t, w.collect(hosted(), records.CollectorEndpoint), c.want)
			if slices.ContainsFunc(w.dialled, func(address string) bool {
				return strings.HasPrefix(address, "10.") || strings.HasPrefix(address, "inside.")
			}) {
				t.Errorf("a private address was dialled: %v", w.dialled)
			}
			if slices.ContainsFunc(w.requests, func(r *http.Request) bool { return r.URL.Path == "/register" }) {
				t.Error("a client was registered")
			}
		})
	}
}

func sdkServer(sessionID func() string) func(*http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "docs", Version: "1"}, &mcp.ServerOptions{GetSessionID: sessionID})
	return func(*http.Request) *mcp.Server { return server }
}

func TestOpenServersOfEachTransport(t *testing.T) {
	var counter atomic.Int32
	counting := func() string { return fmt.Sprintf("9f1c2e7a-55b0-4c1e-8d3a-%012d", counter.Add(1)) }
	options := func(stateless bool) *mcp.StreamableHTTPOptions {
		return &mcp.StreamableHTTPOptions{Stateless: stateless, DisableLocalhostProtection: true}
	}
	modern := mcp.NewStreamableHTTPHandler(sdkServer(nil), options(true))
	for name, c := range map[string]struct {
		handler http.Handler
		session records.State
	}{
		"random ids":  {mcp.NewStreamableHTTPHandler(sdkServer(nil), options(false)), verified},
		"counted ids": {mcp.NewStreamableHTTPHandler(sdkServer(counting), options(false)), failed},
		"SSE":         {mcp.NewSSEHandler(sdkServer(nil), &mcp.SSEOptions{DisableLocalhostProtection: true}), verified},
		"2026-07-28 only": {http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
			if request.Header.Get("Mcp-Method") == "" {
				reply.WriteHeader(http.StatusBadRequest)
				return
			}
			modern.ServeHTTP(reply, request)
		}), notApplicable},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.routes[routeMCP] = c.handler.ServeHTTP
			collection := w.collect(records.Server{Launch: records.Launch{URL: "http://" + routeMCP}}, records.CollectorEndpoint)
			expectNoError(t, collection)
			expect(t, collection, states{failed: "no-tls-remote auth-none-on-public-remote remote_transport MCP-AUT-001/UNAUTHENTICATED_REFUSAL MCP-SUP-002/VERIFIED_TLS"})
			expect(t, collection, states{c.session: "session-id-predictable"})
			if collection.Reach != records.ReachOpen {
				t.Errorf("reach is %q", collection.Reach)
			}
		})
	}
}

func TestAServerThatGreetsEverybodyAndGuardsItsList(t *testing.T) {
	w := newWorld(t)
	refuse := w.routes[routeMCP]
	w.routes[routeMCP] = func(reply http.ResponseWriter, request *http.Request) {
		if body, _ := io.ReadAll(request.Body); strings.Contains(string(body), "tools/list") {
			refuse(reply, request)
			return
		}
		fmt.Fprint(reply, `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}`)
	}
	expect(t, w.collect(hosted(), records.CollectorEndpoint), states{failed: string(checkRefusal), verified: "auth-none-on-public-remote"})
}

func TestLoopbackIsNoPublicRemote(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/mcp", mcp.NewStreamableHTTPHandler(sdkServer(nil), nil))
	server := httptest.NewServer(routes)
	defer server.Close()
	collection := Collect(t.Context(), records.Server{Launch: records.Launch{URL: server.URL + "/mcp"}}, Config{}, Options{})
	expectNoError(t, collection)
	expect(t, collection, states{
		notApplicable: "no-tls-remote auth-none-on-public-remote as-url-private-ip no-pkce-s256",
		failed:        "no-protected-resource-metadata MCP-MNT-001",
		unobserved:    "MCP-MNT-002 advisory_match",
	})
}

func TestBadCertificates(t *testing.T) {
	w := newWorld(t)
	misnamed := w.collect(records.Server{Launch: records.Launch{URL: "https://mcp.example.org/mcp"}}, records.CollectorEndpoint)
	expect(t, misnamed, states{failed: "tls-invalid server-identity-impersonation MCP-SUP-002/VERIFIED_TLS", unknown: string(checkRefusal)})
	unknownIssuer := Collect(t.Context(), hosted(), w.config, Options{Only: []records.Collector{records.CollectorEndpoint}})
	expect(t, unknownIssuer, states{failed: "tls-invalid", unobserved: "server-identity-impersonation"})
	if misnamed.Reach != records.ReachUntrusted || unknownIssuer.Reach != records.ReachUntrusted {
		t.Errorf("reach is %q and %q", misnamed.Reach, unknownIssuer.Reach)
	}
}

func TestAServerThatWantsAClientCertificateIsGated(t *testing.T) {
	w := newWorld(t)
	server := httptest.NewUnstartedServer(w)
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	w.config.network = web.Guard{}
	collection := w.collect(records.Server{Launch: records.Launch{URL: server.URL}}, records.CollectorEndpoint)
	if collection.Reach != records.ReachAuthGated {
		t.Errorf("reach is %q: %s", collection.Reach, errorsOf(collection))
	}
}

func TestNoCredentialIsSentOrKept(t *testing.T) {
	const secret = "s3cr3t"
	t.Setenv("TOKEN", secret)
	w := newWorld(t)
	w.config.Registry, w.config.NPM = "https://me:"+secret+"@registry.example.com", "https://me:"+secret+"@npm.example.com"
	server := hosted()
	server.Docs = []string{"https://me:" + secret + "@docs.example.com/mcp"}
	server.Launch = records.Launch{
		URL: "https://me:" + secret + "@mcp.example.com/mcp?key=${TOKEN}", Headers: map[string]records.Template{"Authorization": "${TOKEN}"},
		TLS: records.TLSFiles{CA: w.tls.CA, Cert: filepath.Join(t.TempDir(), "never-read.pem")},
	}
	collection := w.collect(server)
	expectNoError(t, collection)
	stored, err := records.Encode(collection)
	if err != nil || strings.Contains(string(stored), secret) {
		t.Errorf("the secret is kept (%v): %s", err, stored)
	}
	for _, request := range w.requests {
		if request.Header.Get("Authorization") != "" || strings.Contains(request.URL.String(), secret) {
			t.Errorf("%s got a credential", request.URL)
		}
	}
	server.Launch.URL = "https://mcp.example.com/${TOKEN}/mcp"
	expect(t, w.collect(server, records.CollectorEndpoint), states{unknown: string(checkRefusal)})
}

func TestABridgeHasAPackageAndAnEndpoint(t *testing.T) {
	w := newWorld(t)
	w.routes["npm.example.com/mcp-remote"] = w.routes[routeNPM]
	collection := w.collect(local("npx -y mcp-remote@1.4.2 https://mcp.example.com/mcp"))
	expectNoError(t, collection)
	expect(t, collection, states{verified: "artifact_integrity no-pkce-s256 MCP-SUP-001/PUBLISHER_ATTRIBUTION", unknown: string(checkPublisherDomain)})
}

func TestACancelledRunGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if collection := Collect(ctx, hosted(), newWorld(t).config, Options{}); collection.Reach != "" || errorsOf(collection) == "" {
		t.Errorf("reach is %q", collection.Reach)
	}
}
