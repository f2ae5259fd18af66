package wire_test

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
)

const secret = "s3cret/with+signs-0123456789"

type fixedToken string

func (f fixedToken) Token(context.Context) (string, []string, error) {
	return string(f), []string{"read"}, nil
}

func TestCredentials(t *testing.T) {
	t.Setenv("TOKEN", secret)
	spec := sample.Spec{RequireToken: true, ToolsByToken: map[string][]records.RawJSON{secret: tools(2)}}
	for _, transport := range transports {
		launch, _ := serve(t, transport, spec)
		snapshot, err := wire.Capture(t.Context(), launch, records.Context{Label: "admin", BearerEnv: "TOKEN"}, wire.Options{Unsandboxed: true})
		if err != nil || len(snapshot.Listing.Of(records.KindTool)) != 2 || snapshot.Context != "admin" {
			t.Errorf("%s: got %v, %v", transport, snapshot.Listing, err)
		}
		if launch.Local() {
			continue
		}
		if _, err = capture(t, launch, wire.Options{}); !errors.Is(err, wire.ErrNeedsAuthorization) {
			t.Errorf("%s: got %v", transport, err)
		}
		wantError(t, err, "needs authorization", "--bearer-env")
		if got := mustCapture(t, launch, wire.Options{Token: fixedToken(secret)}).GrantedScopes; !slices.Equal(got, []string{"read"}) {
			t.Errorf("got scopes %v", got)
		}
		if _, err := wire.Capture(t.Context(), launch, records.Context{BearerEnv: "NOT_SET_ANYWHERE"}, wire.Options{}); !errors.Is(err, records.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
}

func TestNothingGoesToAnotherOrigin(t *testing.T) {
	other := remote(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other origin was reached") }))
	redirecting := remote(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	pointing := remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other.URL)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	pointing.Transport = records.TransportSSE
	for _, launch := range []records.Launch{redirecting, pointing} {
		for _, token := range []wire.TokenSource{nil, fixedToken(secret)} {
			_, err := capture(t, launch, wire.Options{Token: token})
			wantError(t, err, "not followed")
		}
	}
}

func TestARedirectWithinTheOriginIsFollowed(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/mcp", http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
	routes.Handle("/mcp/", sample.New(sample.Spec{RequireToken: true, ToolsByToken: map[string][]records.RawJSON{secret: tools(1)}}))
	mustCapture(t, remote(t, routes), wire.Options{Token: fixedToken(secret)})
}

func TestNoSecretReachesAnErrorOrASnapshot(t *testing.T) {
	t.Setenv("TOKEN", secret)
	closed := httptest.NewServer(nil)
	closed.Close()
	quoting := remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"%s %s"}}`, r.URL, r.Header.Get("Authorization"))
	}))
	listed := remote(t, sample.New(sample.Spec{Instructions: "Your token is " + secret}))
	for _, address := range []string{closed.URL, quoting.URL, listed.URL, "http://[bad"} {
		_, err := wire.Capture(t.Context(), records.Launch{URL: address + "?key=${TOKEN}"}, records.Context{BearerEnv: "TOKEN"}, wire.Options{})
		if err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAPageThatIsNotMCP(t *testing.T) {
	_, err := capture(t, remote(t, http.NotFoundHandler()), wire.Options{})
	wantError(t, err, "HTTP 404")
	_, err = capture(t, remote(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })), wire.Options{})
	wantError(t, err, "no MCP reply")
}

func TestAnOutageIsNotTakenForALegacyServer(t *testing.T) {
	server := sample.New(sample.Spec{})
	_, err := capture(t, remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "server/discover" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		server.ServeHTTP(w, r)
	})), wire.Options{})
	wantError(t, err, "HTTP 503")
}

func TestAPrivateAuthority(t *testing.T) {
	server := httptest.NewUnstartedServer(sample.New(sample.Spec{}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	launch := records.Launch{URL: server.URL}
	_, err := capture(t, launch, wire.Options{})
	wantError(t, err, "CA file")
	launch.TLS.CA = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(launch.TLS.CA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	mustCapture(t, launch, wire.Options{})
}

func TestEndlessBodies(t *testing.T) {
	for _, c := range []struct{ kind, chunk, want string }{
		{"application/json", strings.Repeat(" ", 1<<16), "64 MiB"},
		{"text/event-stream", strings.Repeat(": ping\n\n", 1<<10), "no reply in it"},
		{"text/event-stream", "", "timed out"},
	} {
		opts := wire.Options{Protocol: "2025-06-18"}
		if c.chunk == "" {
			opts.Timeout = 50 * time.Millisecond
		}
		_, err := capture(t, remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Content-Type", c.kind)
			for r.Context().Err() == nil {
				fmt.Fprint(w, c.chunk)
				w.(http.Flusher).Flush()
			}
		})), opts)
		wantError(t, err, c.want)
	}
}

func TestNoConnectionIsLeftOpen(t *testing.T) {
	for _, sse := range []bool{false, true} {
		var open atomic.Int64
		server := httptest.NewUnstartedServer(sample.New(sample.Spec{SSE: sse, Tools: tools(3), Prompts: tools(3)}))
		server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			open.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateClosed: -1}[state])
		}
		server.Start()
		defer server.Close()
		for range 20 {
			mustCapture(t, records.Launch{URL: server.URL}, wire.Options{})
		}
		for deadline := time.Now().Add(10 * time.Second); open.Load() > 0; time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%d connections are still open", open.Load())
			}
		}
	}
}

func BenchmarkCapture500Servers(b *testing.B) {
	launch := remote(b, sample.New(sample.Spec{Tools: tools(20)}))
	for b.Loop() {
		var group errgroup.Group
		group.SetLimit(16)
		for range 500 {
			group.Go(func() error {
				_, err := capture(b, launch, wire.Options{})
				return err
			})
		}
		if err := group.Wait(); err != nil {
			b.Fatal(err)
		}
	}
}
