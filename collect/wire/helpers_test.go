package wire_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

const childFlag = "-be-server"

// TestMain lets the test binary be a local server.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == childFlag {
		children[os.Args[2]](os.Args[3:])
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func child(t testing.TB, name string, args ...string) records.Launch {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return records.Launch{Command: append([]string{self, childFlag, name}, args...)}
}

func writeSpec(t testing.TB, path string, spec sample.Spec) {
	t.Helper()
	file, err := records.Encode(spec)
	if err == nil {
		err = os.WriteFile(path, file, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func remote(t testing.TB, handler http.Handler) records.Launch {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return records.Launch{URL: server.URL + "/mcp"}
}

var transports = []records.Transport{records.TransportStdio, records.TransportHTTP, records.TransportSSE}

// serve runs a sample on a transport.
func serve(t testing.TB, transport records.Transport, spec sample.Spec) (launch records.Launch, replace func(sample.Spec)) {
	if transport == records.TransportStdio {
		path := filepath.Join(t.TempDir(), "spec.json")
		writeSpec(t, path, spec)
		return child(t, "sample", path), func(spec sample.Spec) { writeSpec(t, path, spec) }
	}
	spec.SSE = transport == records.TransportSSE
	server := sample.New(spec)
	return remote(t, server), server.Replace
}

func capture(t testing.TB, launch records.Launch, opts wire.Options) (records.Snapshot, error) {
	opts.Unsandboxed = true
	return wire.Capture(t.Context(), launch, records.Context{Label: "default"}, opts)
}

func mustCapture(t testing.TB, launch records.Launch, opts wire.Options) records.Snapshot {
	t.Helper()
	snapshot, err := capture(t, launch, opts)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func tools(count int) (list []records.RawJSON) {
	for i := range count {
		list = append(list, records.RawJSON(fmt.Sprintf(`{"inputSchema":{"maximum":9007199254740993,"type":"object"},"name":"t%d","x":1.0}`, i)))
	}
	return list
}

// script answers a request with the text after its id, or with "" for silence.
type script func(request rpc.Message) string

const (
	unknownMethod  = `"error":{"code":-32601,"message":"no such method"}`
	legacyGreeting = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}`
	modernGreeting = `"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`
	oneTool        = `"result":{"tools":[{"name":"a"}]}`
)

func replies(byMethod map[string]string) script {
	return func(request rpc.Message) string { return byMethod[request.Method] }
}

// listing is a legacy server that answers tools/list by the script.
func listing(list script) script {
	return func(request rpc.Message) string {
		if request.Method == "tools/list" {
			return list(request)
		}
		return map[string]string{"server/discover": unknownMethod, "initialize": legacyGreeting}[request.Method]
	}
}

func always(text string) script { return func(rpc.Message) string { return text } }

func (s script) line(request rpc.Message) string {
	if text := s(request); text != "" && request.ID != nil {
		return `{"jsonrpc":"2.0","id":` + string(request.ID) + "," + text + "} \n"
	}
	return ""
}

func (s script) stdio([]string) {
	for reader := bufio.NewReader(os.Stdin); ; {
		line, err := rpc.ReadLine(reader)
		if err != nil {
			return
		}
		request, _ := rpc.Parse(line)
		fmt.Print(s.line(request))
	}
}

var scriptTransports = []string{"stdio", "json", "events", "sse"}

// on runs the named script on a transport. Streamable HTTP comes with either kind of body.
func on(t testing.TB, transport, name string) records.Launch {
	if transport == "stdio" {
		return child(t, "script", name)
	}
	stream := make(chan string, 8)
	return remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := rpc.ReadLine(bufio.NewReader(r.Body))
		request, _ := rpc.Parse(body)
		line := scripts[name].line(request)
		switch {
		case transport == "sse" && r.Method == http.MethodGet:
			w.Header().Set("Content-Type", "text/event-stream")
			for event := "event: endpoint\ndata: /post\n\n"; ; {
				fmt.Fprint(w, event)
				w.(http.Flusher).Flush()
				select {
				case line := <-stream:
					event = "data: " + line + "\n"
				case <-r.Context().Done():
					return
				}
			}
		case transport == "sse" && r.URL.Path != "/post":
			http.NotFound(w, r)
		case transport == "sse":
			stream <- line
		case request.ID == nil:
			w.WriteHeader(http.StatusAccepted)
		case line == "":
			<-r.Context().Done()
		case transport == "json":
			fmt.Fprint(w, line)
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, ": comment\r\n\r\nid: 0\ndata:\n\ndata: "+line+"\n")
		}
	}))
}

func onEvery(t *testing.T, name string, test func(t *testing.T, launch records.Launch)) {
	for _, transport := range scriptTransports {
		t.Run(name+"/"+transport, func(t *testing.T) { test(t, on(t, transport, name)) })
	}
}

func within[T any](t *testing.T, coming <-chan T) T {
	t.Helper()
	select {
	case value := <-coming:
		return value
	case <-time.After(20 * time.Second):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}
