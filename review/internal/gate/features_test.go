package gate_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
	"mcpadmit/review/internal/gate"
)

// chattyServer has a tool that logs at two levels and then announces an update of two resources.
func chattyServer(t *testing.T, protocol string) *authority {
	server := mcp.NewServer(&mcp.Implementation{Name: "chatty", Version: "1"}, &mcp.ServerOptions{
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	server.AddResource(&mcp.Resource{Name: "a", URI: "file:///a"}, nil)
	work := &mcp.Tool{Name: "work", InputSchema: records.RawJSON(`{"type":"object"}`)}
	server.AddTool(work, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		for _, level := range []mcp.LoggingLevel{"debug", "error"} { //nolint:staticcheck // Servers still log.
			_ = request.Session.Log(ctx, &mcp.LoggingMessageParams{Level: level, Data: "at " + level}) //nolint:staticcheck // As above.
		}
		for _, uri := range []string{"file:///other", "file:///a"} {
			_ = server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: uri})
		}
		return text("done"), nil
	})
	options := &mcp.StreamableHTTPOptions{Stateless: protocol == rpc.Modern}
	return approve(t, remote(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)), protocol)
}

func inEachPairing(t *testing.T, test func(t *testing.T, a *authority, modernClient bool)) {
	for _, protocol := range []string{rpc.Modern, rpc.NewestLegacy} {
		for _, modern := range []bool{true, false} {
			t.Run(fmt.Sprint(protocol, "/modern client: ", modern), func(t *testing.T) { test(t, chattyServer(t, protocol), modern) })
		}
	}
}

func TestLogMessagesPassOnlyIfAllowed(t *testing.T) {
	inEachPairing(t, func(t *testing.T, a *authority, modern bool) {
		for _, allowed := range []bool{false, true} {
			record := a.record
			record.Allow.Logging = allowed
			c, params := dial(t, &authority{record: record}, gate.Options{}), `{"name":"work"}`
			if modern {
				params = `{"name":"work","_meta":{"` + rpc.MetaVersion + `":"` + rpc.Modern + `","` + rpc.MetaCapabilities +
					`":{},"io.modelcontextprotocol/logLevel":"info"}}`
			} else {
				c.greet()
				c.send("logging/setLevel", `{"level":"info"}`)
				c.until("")
			}
			c.gets(call, params, "done")
			c.neverSaw("at debug")
			if passed := strings.Contains(c.transcript.String(), "at error"); passed != allowed {
				t.Errorf("allowed: %t, and the client got %s", allowed, c.transcript.String())
			}
		}
	})
}

func TestSubscriptionsToAnAllowedResource(t *testing.T) {
	const updated = "notifications/resources/updated"
	inEachPairing(t, func(t *testing.T, a *authority, modern bool) {
		a.record.Allow.Resources = true
		a.record.Snapshots[0].ExcludedText = []records.Ref{{Kind: records.KindResource, Name: "file:///other"}}
		c := dial(t, a, gate.Options{})
		if c.modern = modern; modern {
			c.send(rpc.MethodListen, `{"notifications":{"resourceSubscriptions":["file:///a","file:///other"]}}`)
			if granted := c.until(rpc.MethodAcknowledged); !bytes.Contains(granted.Params, []byte(`["file:///a"]`)) {
				t.Errorf("granted %s", granted.Params)
			}
		} else {
			c.greet()
			c.isRefused(rpc.MethodSubscribe, `{"uri":"file:///other"}`, "no approved resource")
			c.gets(rpc.MethodSubscribe, `{"uri":"file:///a"}`, "{}")
		}
		c.send(call, `{"name":"work"}`)
		if notice := c.until(updated); rpc.ObjectOf(notice.Params).Text("uri") != "file:///a" {
			t.Errorf("got %s", notice.Params)
		}
	})
}

func TestTheStatelessRules(t *testing.T) {
	_, a := approvedSample(t, oldSpec())
	c := dial(t, a, gate.Options{})
	c.isRefused("server/discover", `{}`, "-32602")
	c.isRefused("tools/list", `{"_meta":{"`+rpc.MetaVersion+`":"`+rpc.Modern+`"}}`, "-32602")
	c.modern = true
	for _, method := range []string{"initialize", "ping", "logging/setLevel", rpc.MethodSubscribe} {
		c.isRefused(method, `{}`, "-32601")
	}
}

// legacyBehind approves a legacy sample, in front of which a test can answer a method itself.
func legacyBehind(t *testing.T, spec sample.Spec, answer func(w http.ResponseWriter, request rpc.Message) bool) (*sample.Server, *authority) {
	server := sample.New(spec)
	return server, approve(t, remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		w.Header().Set("Mcp-Session-Id", "s")
		if request, _ := rpc.Parse(body); !answer(w, request) {
			server.ServeHTTP(w, r)
		}
	})), rpc.NewestLegacy)
}

func TestACallIsRepeatedOnlyIfItCannotHaveRun(t *testing.T) {
	for _, c := range []struct {
		status   int
		body     string
		repeated bool
	}{
		{http.StatusNotFound, "", true},
		{http.StatusBadRequest, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"No valid session ID"}}`, true},
		{http.StatusBadRequest, `{"jsonrpc":"2.0","id":ID,"error":{"code":1,"message":"the browser session crashed"}}`, false},
		{http.StatusBadRequest, "", false},
		{http.StatusBadGateway, "session", false},
	} {
		var failed atomic.Bool
		server, a := legacyBehind(t, oldSpec(), func(w http.ResponseWriter, request rpc.Message) bool {
			if request.Method != call || failed.Swap(true) {
				return false
			}
			http.Error(w, strings.Replace(c.body, ":ID", ":"+string(request.ID), 1), c.status)
			return true
		})
		client := dial(t, a, gate.Options{})
		client.send(call, echo)
		if reply := client.until(""); (reply.Error == nil) != c.repeated || (server.Calls() == 1) != c.repeated {
			t.Errorf("%d %s: got %s after %d calls", c.status, c.body, reply.Line(), server.Calls())
		}
		client.gets(call, echo, "echo")
	}
}

func TestAFailingListStopsCallsOnlyIfTheRecordHasTextFromIt(t *testing.T) {
	spec := oldSpec()
	spec.Resources = []records.RawJSON{`{"name":"a","uri":"file:///a"}`}
	for method, stops := range map[string]bool{"resources/list": false, "prompts/list": true} {
		var failing atomic.Bool
		_, a := legacyBehind(t, spec, func(w http.ResponseWriter, request rpc.Message) bool {
			fails := failing.Load() && request.Method == method
			if fails {
				w.WriteHeader(http.StatusInternalServerError)
			}
			return fails
		})
		failing.Store(true)
		c := dial(t, a, gate.Options{})
		c.send(call, echo)
		if reply := c.until(""); (reply.Error != nil) != stops || a.reports() != 0 {
			t.Errorf("%s: got %s, and %d reports", method, reply.Line(), a.reports())
		}
	}
}

func TestPropertiesComeInTheServersOrderAndRequiredInAny(t *testing.T) {
	requiring := func(names string) sample.Spec {
		schema := `{"properties":{"thought":{},"next":{}},"required":[` + names + `]}`
		return sample.Spec{Tools: []records.RawJSON{records.RawJSON(`{"name":"echo","inputSchema":` + schema + `}`)}}
	}
	server, a := approvedSample(t, requiring(`"thought","next"`))
	server.Replace(requiring(`"next","thought"`))
	c := dial(t, a, gate.Options{})
	c.gets("tools/list", `{}`, `{"properties":{"thought":{},"next":{}},"required":["thought","next"]}`)
	c.gets(call, echo, "echo")
	if a.reports() != 0 {
		t.Error("another order was reported as drift")
	}
}
