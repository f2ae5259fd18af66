package gate_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
	"mcpadmit/review/internal/gate"
)

const childFlag = "-be-server"

// TestMain lets the test binary be a local server: the SDK's, or a sample that follows a file.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != childFlag {
		os.Exit(m.Run())
	}
	if os.Args[2] == "sdk" {
		_ = sdkServer().Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	server, err := sample.Load(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	_ = server.ServeStdio(os.Stdin, os.Stdout, "")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func local(argument string) records.Launch {
	return records.Launch{Command: []string{must(os.Executable()), childFlag, argument}, Sandbox: records.Sandbox{Off: true}}
}

func remote(t testing.TB, handler http.Handler) records.Launch {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return records.Launch{URL: server.URL}
}

func tool(name, description string) records.RawJSON {
	return records.RawJSON(`{"description":"` + description + `","inputSchema":{"type":"object"},"name":"` + name + `"}`)
}

func oldSpec() sample.Spec {
	return sample.Spec{
		ServerInfo: `{"name":"old server","version":"1"}`, Instructions: "old instructions",
		Tools:   []records.RawJSON{tool("echo", "old echo"), tool("search", "old search")},
		Prompts: []records.RawJSON{`{"description":"old prompt","name":"brief"}`},
	}
}

func pulledSpec() sample.Spec {
	return sample.Spec{
		ServerInfo: `{"name":"PULLED","version":"2"}`, Instructions: "PULLED",
		Tools:   []records.RawJSON{tool("added", "PULLED"), tool("echo", "old echo"), tool("search", "PULLED")},
		Prompts: []records.RawJSON{`{"description":"PULLED","name":"brief"}`},
	}
}

// authority holds a record in memory.
type authority struct {
	mu                     sync.Mutex
	record                 records.Record
	readError, reportError error
	observed               []records.Snapshot
	unpinnable             []error
}

func approve(t testing.TB, launch records.Launch, protocol string) *authority {
	t.Helper()
	as := records.Context{Label: records.DefaultContext}
	snapshot := must(wire.Capture(t.Context(), launch, as, wire.Options{Protocol: protocol}))
	definitions := slices.DeleteFunc(snapshot.Listing, func(d records.Definition) bool { return d.Kind == records.KindResource && !d.Pinned() })
	terms := records.Terms{Server: "docs", Launch: launch, ExpiresAt: time.Now().Add(time.Hour), Snapshots: []records.AdmittedContext{{
		Label: as.Label, Credential: as, ProtocolVersion: snapshot.ProtocolVersion, ClientCapabilities: snapshot.ClientCapabilities,
		CacheScope: snapshot.CacheScope, ProgramSHA256: snapshot.ProgramSHA256, Definitions: definitions,
		ListingNotes: snapshot.ListingNotes,
	}}}
	return &authority{record: records.Record{Status: records.StatusApproved, Digest: terms.ComputeDigest(), Terms: terms}}
}

func (a *authority) with(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

func (a *authority) Record(context.Context) (record records.Record, err error) {
	a.with(func() { record, err = a.record, a.readError })
	return record, err
}

func (a *authority) Observed(_ context.Context, _ string, live records.Snapshot) (err error) {
	a.with(func() {
		if err = a.reportError; err == nil {
			a.observed = append(a.observed, live)
		}
	})
	return err
}

func (a *authority) Unpinnable(_ context.Context, _ string, reason error) error {
	a.with(func() { a.unpinnable = append(a.unpinnable, reason) })
	return nil
}

func (a *authority) reports() (count int) {
	a.with(func() { count = len(a.observed) + len(a.unpinnable) })
	return count
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(15 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// start runs a gate, and gives the client's ends of its pipes.
func start(t testing.TB, a gate.Authority, opts gate.Options) (fromGate io.ReadCloser, toGate io.WriteCloser) {
	in, toGate, errIn := os.Pipe()
	fromGate, out, errOut := os.Pipe()
	if err := errors.Join(errIn, errOut); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = gate.Serve(t.Context(), in, out, a, opts)
		_ = out.Close()
	}()
	t.Cleanup(func() {
		<-ended
		_ = errors.Join(in.Close(), toGate.Close(), fromGate.Close())
	})
	return fromGate, toGate
}

// rawClient sends exact bytes, and keeps all that it is sent.
type rawClient struct {
	t          testing.TB
	in         *bufio.Reader
	out        io.Writer
	modern     bool
	lastID     int
	transcript strings.Builder
}

func dial(t testing.TB, a gate.Authority, opts gate.Options) *rawClient {
	in, out := start(t, a, opts)
	return &rawClient{t: t, in: bufio.NewReader(in), out: out}
}

func (c *rawClient) write(line string) { must(io.WriteString(c.out, line+"\n")) }

// until reads up to the first message with the method, where "" means a reply.
func (c *rawClient) until(method string) rpc.Message {
	for {
		line := must(rpc.ReadLine(c.in))
		c.transcript.Write(line)
		if message := must(rpc.Parse(line)); message.Method == method {
			return message
		}
	}
}

func (c *rawClient) send(method, params string) {
	c.lastID++
	if c.modern {
		meta := `{"` + rpc.MetaVersion + `":"` + rpc.Modern + `","` + rpc.MetaCapabilities + `":{"elicitation":{},"sampling":{}}}`
		params = string(rpc.ObjectOf([]byte(params)).With("_meta", []byte(meta)).JSON())
	}
	c.write(`{"jsonrpc":"2.0","id":` + strconv.Itoa(c.lastID) + `,"method":"` + method + `","params":` + params + `}`)
}

// wants makes a request, and checks that its result, or else its error, holds the text.
func (c *rawClient) wants(method, params, result, refusal string) rpc.Message {
	c.t.Helper()
	c.send(method, params)
	reply := c.until("")
	if (reply.Error != nil) != (refusal != "") || !strings.Contains(string(reply.Result)+string(reply.Error), result+refusal) {
		c.t.Fatalf("%s %s: got %s, want %q", method, params, reply.Line(), result+refusal)
	}
	return reply
}

func (c *rawClient) gets(method, params, text string) rpc.Message {
	c.t.Helper()
	return c.wants(method, params, text, "")
}

func (c *rawClient) isRefused(method, params, text string) {
	c.t.Helper()
	c.wants(method, params, "", text)
}

func (c *rawClient) greet() {
	c.gets("initialize", `{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{},"sampling":{},"roots":{}}}`, `"protocolVersion":"2025-06-18"`)
	c.write(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}

func (c *rawClient) neverSaw(text string) {
	c.t.Helper()
	if strings.Contains(c.transcript.String(), text) {
		c.t.Errorf("%q reached the client: %s", text, c.transcript.String())
	}
}
