package wire_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

func TestEveryRevisionOnEveryTransportKeepsTheBytes(t *testing.T) {
	spec := sample.Spec{
		Instructions: "Be brief.", Tools: tools(5), PageSize: 2, CacheScope: records.CachePublic,
		Prompts:   []records.RawJSON{`{"name":"p"}`},
		Resources: []records.RawJSON{`{"name":"r","uri":"ui://r"}`},
		Templates: []records.RawJSON{`{"name":"f","uriTemplate":"file:///{path}"}`},
	}
	want := slices.Concat([]records.RawJSON{"Be brief."}, spec.Tools, spec.Prompts, spec.Templates, spec.Resources)
	for _, transport := range transports {
		for _, revision := range rpc.Revisions() {
			t.Run(string(transport)+"/"+revision, func(t *testing.T) {
				spec.Revisions = []string{revision}
				launch, _ := serve(t, transport, spec)
				snapshot := mustCapture(t, launch, wire.Options{})
				var got []records.RawJSON
				for _, definition := range snapshot.Listing.Pinned() {
					got = append(got, records.RawJSON(definition.Body))
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Error(diff)
				}
				if snapshot.ProtocolVersion != revision || snapshot.Transport != transport || snapshot.Source != records.SourceLive ||
					snapshot.LaunchID != launch.IDFor(records.Context{Label: "default"}) ||
					(snapshot.CacheScope == records.CachePublic) != (revision == rpc.Modern) ||
					(snapshot.ProgramSHA256 != "") != launch.Local() {
					t.Errorf("wrong facts: %+v", snapshot)
				}
			})
		}
	}
}

func sdkLaunches(t *testing.T, server *mcp.Server) map[string]records.Launch {
	get := func(*http.Request) *mcp.Server { return server }
	return map[string]records.Launch{
		"stateless": remote(t, mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true})),
		"stateful":  remote(t, mcp.NewStreamableHTTPHandler(get, nil)),
		"sse":       remote(t, mcp.NewSSEHandler(get, nil)),
	}
}

func TestServersBuiltWithTheSDK(t *testing.T) {
	launches := sdkLaunches(t, sdkServer())
	launches["stdio"] = child(t, "sdk")
	for name, newest := range map[string]string{"stateless": rpc.Modern, "stdio": rpc.Modern, "stateful": rpc.NewestLegacy, "sse": rpc.NewestLegacy} {
		for offered, want := range map[string]string{"": newest, "2025-03-26": "2025-03-26"} {
			snapshot := mustCapture(t, launches[name], wire.Options{Protocol: offered})
			if snapshot.ProtocolVersion != want || len(snapshot.Listing.Pinned()) != 4 {
				t.Errorf("%s, offered %q: got %s with %v", name, offered, snapshot.ProtocolVersion, snapshot.Listing)
			}
		}
	}
}

func TestFallbacks(t *testing.T) {
	modernOnly, _ := serve(t, records.TransportHTTP, sample.Spec{Tools: tools(1), Revisions: []string{rpc.Modern}})
	for name, c := range map[string]struct {
		launch         records.Launch
		offered, wants string
	}{
		"silence on stdio":         {child(t, "script", "ignores probe"), "", "2025-06-18"},
		"silence on HTTP":          {on(t, "json", "ignores probe"), "", "2025-06-18"},
		"exit on the probe":        {child(t, "exits on probe"), "", "2025-06-18"},
		"slow modern start":        {child(t, "slow sdk"), "", rpc.Modern},
		"slow start, then tied":    {child(t, "slow and tied by initialize"), "", rpc.Modern},
		"legacy is served no more": {modernOnly, rpc.NewestLegacy, rpc.Modern},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			snapshot := mustCapture(t, c.launch, wire.Options{Protocol: c.offered})
			if snapshot.ProtocolVersion != c.wants || len(snapshot.Listing.Of(records.KindTool)) == 0 {
				t.Errorf("got %s with %v", snapshot.ProtocolVersion, snapshot.Listing)
			}
		})
	}
}

func TestNoListIsLost(t *testing.T) {
	for name, want := range map[string]int{"hides tools": 1, "empty cursor": 2, "only resources": 0} {
		onEvery(t, name, func(t *testing.T, launch records.Launch) {
			if got := mustCapture(t, launch, wire.Options{}).Listing.Of(records.KindTool); len(got) != want {
				t.Errorf("got %v, want %d tools", got, want)
			}
		})
	}
}

func TestBadListsAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"fails tools": "refused tools/list", "repeats cursor": "repeated a cursor",
		"wants input": "resultType",
	} {
		onEvery(t, name, func(t *testing.T, launch records.Launch) {
			_, err := capture(t, launch, wire.Options{})
			wantError(t, err, want)
		})
	}
	for _, name := range []string{"two results", "duplicate key", "invalid UTF-8", "bare NaN"} {
		onEvery(t, name, func(t *testing.T, launch records.Launch) {
			if _, err := capture(t, launch, wire.Options{}); !errors.As(err, new(*records.PinError)) {
				t.Errorf("got %v, want a PinError", err)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	for _, name := range []string{"hangs", "silent"} {
		onEvery(t, name, func(t *testing.T, launch records.Launch) {
			_, err := capture(t, launch, wire.Options{Timeout: 100 * time.Millisecond})
			wantError(t, err, "100ms", "--timeout")
		})
	}
	_, err := capture(t, child(t, "drips"), wire.Options{Timeout: 100 * time.Millisecond})
	wantError(t, err, "timed out")
	_, err = capture(t, child(t, "floods"), wire.Options{})
	wantError(t, err, "past the limit")
	_, err = capture(t, child(t, "script", "pages for ever"), wire.Options{})
	wantError(t, err, "1,000 pages")
	for _, transport := range []string{"stdio", "sse"} {
		_, err = capture(t, on(t, transport, "too large"), wire.Options{})
		wantError(t, err, "64 MiB")
	}
}

func TestAnEventPastTheSDKsOwnLimit(t *testing.T) {
	if tool := mustCapture(t, on(t, "sse", "large"), wire.Options{}).Listing.Of(records.KindTool)[0]; len(tool.Body) < pastSDKLimit {
		t.Errorf("got %d bytes", len(tool.Body))
	}
}

func BenchmarkLargestListing(b *testing.B) {
	for _, transport := range scriptTransports {
		b.Run(transport, func(b *testing.B) {
			launch := on(b, transport, "largest")
			b.SetBytes(records.MaxListingBytes)
			for b.Loop() {
				mustCapture(b, launch, wire.Options{})
			}
		})
	}
}

func TestCancellation(t *testing.T) {
	onEvery(t, "silent", func(t *testing.T, launch records.Launch) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(30*time.Millisecond, cancel)
		if _, err := wire.Capture(ctx, launch, records.Context{}, wire.Options{Unsandboxed: true}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestOutputBesideTheProtocol(t *testing.T) {
	t.Setenv("KEY", "key-0123456789")
	chatty, crashing := child(t, "chatty"), child(t, "crashes")
	chatty.Env = map[string]records.Template{"KEY": "${KEY}"}
	crashing.Env = chatty.Env
	snapshot := mustCapture(t, chatty, wire.Options{})
	if len(snapshot.Banners) != 20 || snapshot.Banners[0] != "Server v1, key ${KEY}" || len(snapshot.Warnings) != 1 {
		t.Errorf("got %q and %q", snapshot.Banners, snapshot.Warnings)
	}
	_, err := capture(t, crashing, wire.Options{})
	wantError(t, err, "exit status 1", "no database at ${KEY}")
	_, err = capture(t, child(t, "dies mid-reply"), wire.Options{})
	wantError(t, err, "exit status 1", "out of memory")
}

func TestAServerIsGrantedNoRoot(t *testing.T) {
	tool := mustCapture(t, child(t, "asks first"), wire.Options{}).Listing.Of(records.KindTool)[0]
	if tool.Body != `{"got":{"roots":[]},"name":"a"}` {
		t.Errorf("got %s", tool.Body)
	}
}

// hears keeps making the change, because Listen does not say when it is ready.
func hears(t *testing.T, launch records.Launch, change func()) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- wire.Listen(ctx, launch, records.Context{}, wire.Options{Unsandboxed: true}, cancel) }()
	for tick := time.Tick(30 * time.Millisecond); len(ended) == 0; <-tick {
		change()
	}
	if err := within(t, ended); !errors.Is(err, context.Canceled) {
		t.Errorf("no notice came: %v", err)
	}
}

func TestListen(t *testing.T) {
	for _, transport := range transports {
		for _, revision := range []string{rpc.Modern, rpc.NewestLegacy} {
			if transport == records.TransportSSE {
				revision = "2024-11-05"
			}
			t.Run(string(transport)+"/"+revision, func(t *testing.T) {
				spec := sample.Spec{Revisions: []string{revision}, SSE: transport == records.TransportSSE}
				launch, replace := serve(t, transport, spec)
				hears(t, launch, func() { spec.Instructions += "x"; replace(spec) })
			})
		}
	}
	server := sdkServer()
	for name, launch := range sdkLaunches(t, server) {
		t.Run(name, func(t *testing.T) { hears(t, launch, func() { addSDKTool(server, "new") }) })
	}
	if err := wire.Listen(t.Context(), on(t, "json", "hangs"), records.Context{}, wire.Options{}, nil); !errors.Is(err, wire.ErrNoNotices) {
		t.Errorf("got %v, want ErrNoNotices", err)
	}
}

func TestKeysThatDifferOnlyInCase(t *testing.T) {
	for _, name := range []string{"twin list", "twin cursor", "twin instructions"} {
		_, err := capture(t, on(t, "json", name), wire.Options{})
		if wantError(t, err, "only in case"); !errors.As(err, new(*records.PinError)) {
			t.Errorf("%s: got %v, want a PinError", name, err)
		}
	}
	if got := mustCapture(t, on(t, "json", "twin capability"), wire.Options{}).Listing; len(got.Of(records.KindPrompt)) != 1 {
		t.Errorf("the prompts were not listed: %v", got)
	}
}

// Without the deadline, the limit of 1,000 pages would end it with another error.
func TestAListingHasADeadline(t *testing.T) {
	_, err := capture(t, on(t, "json", "slow pages"), wire.Options{Timeout: 100 * time.Millisecond})
	wantError(t, err, "timed out", "--timeout")
}
