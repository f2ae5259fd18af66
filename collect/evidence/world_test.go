package evidence

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

var now = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func TestMain(m *testing.M) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		_ = os.Unsetenv(name)
	}
	m.Run()
}

// world is an internet on loopback. Every name resolves to a documentation address, or to a private
// one if it starts with "inside.", and every connection ends at the same two servers.
type world struct {
	config Config
	tls    records.TLSFiles

	mutex sync.Mutex
	// routes are keyed by host and escaped path.
	routes   map[string]http.HandlerFunc
	requests []*http.Request
	dialled  []string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{routes: map[string]http.HandlerFunc{}, tls: records.TLSFiles{CA: filepath.Join(t.TempDir(), "ca.pem")}}
	secure, plain := httptest.NewUnstartedServer(w), httptest.NewServer(w)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	t.Cleanup(secure.Close)
	t.Cleanup(plain.Close)
	writeFile(t, w.tls.CA, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	w.config = Config{Timeout: 30 * time.Second, network: web.Guard{
		Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(either(strings.HasPrefix(host, "inside."), "10.0.0.5", "203.0.113.7"))}, nil
		},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			w.mutex.Lock()
			w.dialled = append(w.dialled, address)
			w.mutex.Unlock()
			listener := either(strings.HasSuffix(address, ":80"), plain.Listener.Addr().String(), secure.Listener.Addr().String())
			return new(net.Dialer).DialContext(ctx, network, listener)
		},
	}}
	for name, base := range w.config.bases() {
		*base = "https://" + name + ".example.com"
	}
	w.serveHosted()
	w.serveRegistry()
	w.servePackages()
	return w
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (w *world) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	w.mutex.Lock()
	w.requests = append(w.requests, request.Clone(context.Background()))
	route := w.routes[request.Host+request.URL.EscapedPath()]
	w.mutex.Unlock()
	if route == nil {
		route = http.NotFound
	}
	route(reply, request)
}

func send(mediaType, body string) http.HandlerFunc {
	return func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("Content-Type", mediaType)
		fmt.Fprint(reply, body)
	}
}

func sendJSON(body string) http.HandlerFunc { return send("application/json", body) }

func sendStatus(status int, header ...string) http.HandlerFunc {
	return func(reply http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			reply.Header().Set(pair[0], pair[1])
		}
		reply.WriteHeader(status)
	}
}

func (w *world) collect(server records.Server, only ...records.Collector) records.Collection {
	if server.Launch.TLS.CA == "" {
		server.Launch.TLS = w.tls
	}
	return Collect(context.Background(), server, w.config, Options{Now: now, Only: only})
}

func hosted() records.Server {
	return records.Server{
		Launch: records.Launch{URL: "https://mcp.example.com/mcp"}, Docs: []string{"https://docs.example.com/mcp"},
		RegistryName: "com.example/docs", RegistryVersion: "1.4.2",
	}
}

func local(command string) records.Server {
	return records.Server{Launch: records.Launch{Command: strings.Fields(command)}, RegistryName: "com.example/docs", RegistryVersion: "1.4.2"}
}

func crate() records.Server {
	server := local("/usr/local/bin/docs-mcp")
	server.RegistryName, server.RegistryVersion = "com.example/crate", ""
	return server
}

func observed(collection records.Collection, check records.CheckID) records.Observation {
	for _, observation := range collection.Observations {
		if observation.Check == check {
			return observation
		}
	}
	return records.Observation{}
}

// states lists the checks that are expected in each state, separated by spaces.
type states map[records.State]string

func expect(t *testing.T, collection records.Collection, want states) {
	t.Helper()
	for state, checks := range want {
		for check := range strings.FieldsSeq(checks) {
			if got := observed(collection, records.CheckID(check)); got.State != state {
				t.Errorf("%s is %q (%s), want %q", check, got.State, got.Note, state)
			}
		}
	}
}

func errorsOf(collection records.Collection) string {
	var all string
	for _, run := range collection.Runs {
		all += run.Error
	}
	return all
}

func expectNoError(t *testing.T, collection records.Collection) {
	t.Helper()
	if failures := errorsOf(collection); failures != "" {
		t.Errorf("a collector failed: %s", failures)
	}
}

const (
	verified      = records.StateVerified
	documented    = records.StateDocumented
	failed        = records.StateFailed
	unknown       = records.StateUnknown
	notApplicable = records.StateNotApplicable
	unobserved    = records.State("")
)
