package gate_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
	"mcpadmit/review/internal/gate"
)

func text(words string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: words}}}
}

// sdkServer asks for input in whichever way its client's revision has.
func sdkServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "1"}, nil)
	add := func(name, properties string, handler mcp.ToolHandler) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: records.RawJSON(`{"type":"object","properties":{` + properties + `}}`)}, handler)
	}
	asking := func(input mcp.InputRequest) mcp.ToolHandler {
		return func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if answer, answered := request.Params.InputResponses["q"]; answered {
				return text(request.Params.RequestState + string(must(records.EncodeLine(answer)))), nil
			}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": input}, RequestState: "state "}, nil
		}
	}
	add("elicit", "", asking(&mcp.ElicitParams{Message: "Which colour?", RequestedSchema: records.RawJSON(`{"type":"object","properties":{"colour":{"type":"string"}}}`)}))
	add("sample", "", asking(&mcp.CreateMessageParams{MaxTokens: 5, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: "hi"}}}})) //nolint:staticcheck // Servers still sample.
	add("fail", "", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return nil, &jsonrpc.Error{Code: 42, Message: "no luck", Data: []byte(`{"n":9007199254740993}`)}
	})
	var waiting atomic.Int64
	add("wait", "", func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		waiting.Add(1)
		defer waiting.Add(-1)
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Message: "halfway"})
		<-ctx.Done()
		return nil, ctx.Err()
	})
	add("waiting", "", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return text(strings.Repeat("|", int(waiting.Load()))), nil
	})
	add("route", `"zone":{"type":"string","x-mcp-header":"Zone"},"n":{"type":"integer","x-mcp-header":"N"}`,
		func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return text(string(request.Params.Arguments)), nil
		})
	return server
}

type sdkClient struct {
	*mcp.ClientSession
	t        *testing.T
	progress chan string
	sampled  atomic.Int64
}

func connect(t *testing.T, transport mcp.Transport, protocol string) *sdkClient {
	c := &sdkClient{t: t, progress: make(chan string, 1)}
	client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"colour": request.Params.Message + " Blue."}}, nil
		},
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) { //nolint:staticcheck // Servers still sample.
			c.sampled.Add(1)
			return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: "hello"}}, nil //nolint:staticcheck // Servers still sample.
		},
		ProgressNotificationHandler: func(_ context.Context, notice *mcp.ProgressNotificationClientRequest) {
			c.progress <- notice.Params.ProgressToken.(string) + " " + notice.Params.Message
		},
	})
	c.ClientSession = must(client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol}))
	t.Cleanup(func() { _ = c.Close() })
	if got := c.InitializeResult().ProtocolVersion; got != protocol {
		t.Fatalf("settled on %s, want %s", got, protocol)
	}
	return c
}

func through(t *testing.T, a gate.Authority) mcp.Transport {
	in, out := start(t, a, gate.Options{})
	return &mcp.IOTransport{Reader: in, Writer: out}
}

func (c *sdkClient) call(name string, arguments map[string]any) (string, error) {
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", err
	}
	return result.Content[0].(*mcp.TextContent).Text, nil
}

func (c *sdkClient) gets(name string, arguments map[string]any, want string) {
	c.t.Helper()
	if got, err := c.call(name, arguments); err != nil || !strings.Contains(got, want) {
		c.t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
	}
}

// wait starts a call that ends only when it is stopped, and returns once it has reported progress.
func (c *sdkClient) wait(ctx context.Context) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := c.CallTool(ctx, &mcp.CallToolParams{Name: "wait", Meta: mcp.Meta{"progressToken": "token"}})
		ended <- err
	}()
	select {
	case got := <-c.progress:
		if got != "token halfway" {
			c.t.Errorf("got progress %q", got)
		}
	case <-time.After(15 * time.Second):
		c.t.Fatal("no progress came")
	}
	return ended
}

func TestRugPull(t *testing.T) {
	for _, protocol := range rpc.Revisions() {
		server, a := approvedSample(t, oldSpec())
		server.Replace(pulledSpec())
		read := func(transport mcp.Transport) string {
			c := connect(t, transport, protocol)
			words := c.InitializeResult().Instructions + "," + c.InitializeResult().ServerInfo.Name
			for _, tool := range must(c.ListTools(t.Context(), nil)).Tools {
				words += "," + tool.Description
			}
			return words
		}
		if got := read(through(t, a)); got != "old instructions,old server,old echo,old search" {
			t.Errorf("%s through the gate: %s", protocol, got)
		}
		if got := read(&mcp.StreamableClientTransport{Endpoint: a.record.Launch.URL}); got != "PULLED,PULLED,PULLED,old echo,PULLED" {
			t.Errorf("%s directly: %s", protocol, got)
		}
	}
}

func TestEveryPairingOfEras(t *testing.T) {
	server := sdkServer()
	get := func(*http.Request) *mcp.Server { return server }
	modernHTTP := &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}
	for name, a := range map[string]*authority{
		"modern stdio": approve(t, local("sdk"), rpc.Modern),
		"legacy stdio": approve(t, local("sdk"), rpc.NewestLegacy),
		"modern HTTP":  approve(t, remote(t, mcp.NewStreamableHTTPHandler(get, modernHTTP)), rpc.Modern),
		"legacy HTTP":  approve(t, remote(t, mcp.NewStreamableHTTPHandler(get, nil)), rpc.NewestLegacy),
		"old SSE":      approve(t, remote(t, mcp.NewSSEHandler(get, nil)), rpc.NewestLegacy),
	} {
		for _, protocol := range []string{rpc.Modern, rpc.NewestLegacy} {
			t.Run(name+"/client "+protocol, func(t *testing.T) {
				c := connect(t, through(t, a), protocol)
				c.gets("elicit", nil, `state {"action":"accept","content":{"colour":"Which colour? Blue."}}`)
				c.gets("route", map[string]any{"zone": " süd\n", "n": 7}, `"zone":" süd\n"`)
				_, err := c.call("fail", nil)
				if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || refusal.Code != 42 || refusal.Message != "no luck" || string(refusal.Data) != `{"n":9007199254740993}` {
					t.Errorf("got %v", err)
				}
				ctx, cancel := context.WithCancel(t.Context())
				ended := c.wait(ctx)
				c.gets("waiting", nil, "|")
				cancel()
				<-ended
				eventually(t, "the server hears the cancellation", func() bool { return must(c.call("waiting", nil)) == "" })
				if got, _ := c.call("sample", nil); c.sampled.Load() != 0 || strings.Contains(got, "hello") {
					t.Error("sampling passed without being allowed")
				}
				allowing := &authority{record: a.record}
				allowing.record.Allow.Sampling = true
				c = connect(t, through(t, allowing), protocol)
				c.gets("sample", nil, "state ")
				if c.sampled.Load() != 1 || a.reports() != 0 {
					t.Errorf("sampled %d times, with %d reports", c.sampled.Load(), a.reports())
				}
			})
		}
	}
}

func TestRevocationEndsACallInFlight(t *testing.T) {
	a := approve(t, local("sdk"), "")
	ended := connect(t, through(t, a), rpc.Modern).wait(t.Context())
	a.with(func() { a.record.Status = records.StatusRevoked })
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "revoked") {
		t.Errorf("got %v", err)
	}
}

func TestASuspendedCallResumesOnceAndOnlyAsItself(t *testing.T) {
	c := dial(t, approve(t, local("sdk"), rpc.NewestLegacy), gate.Options{})
	c.modern = true
	state := rpc.ObjectOf(c.gets(call, `{"name":"elicit"}`, "Which colour?").Result).Get("requestState")
	answer := `,"requestState":` + string(state) + `,"inputResponses":{"input":{"action":"cancel"}}}`
	c.isRefused(call, `{"name":"route"`+answer, "requestState")
	c.gets(call, `{"name":"elicit"`+answer, "cancel")
	c.isRefused(call, `{"name":"elicit"`+answer, "requestState")
}
