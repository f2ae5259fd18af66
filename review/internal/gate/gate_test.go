package gate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
	"mcpadmit/review/internal/gate"
)

const (
	call   = "tools/call"
	echo   = `{"name":"echo"}`
	search = `{"name":"search"}`
)

func approvedSample(t testing.TB, spec sample.Spec) (*sample.Server, *authority) {
	server := sample.New(spec)
	return server, approve(t, remote(t, server), "")
}

func TestDriftIsStickyAndNoLiveTextLeaks(t *testing.T) {
	for _, transport := range []records.Transport{records.TransportStdio, records.TransportHTTP, records.TransportSSE} {
		for _, protocol := range []string{rpc.Modern, rpc.NewestLegacy} {
			t.Run(string(transport)+"/"+protocol, func(t *testing.T) {
				t.Parallel()
				server, path := sample.New(sample.Spec{}), filepath.Join(t.TempDir(), "spec.json")
				replace := func(spec sample.Spec) {
					spec.SSE = transport == records.TransportSSE
					server.Replace(spec)
					if err := os.WriteFile(path, must(records.Encode(spec)), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				replace(oldSpec())
				launch := local(path)
				if transport != records.TransportStdio {
					launch = remote(t, server)
				}
				a := approve(t, launch, protocol)
				c := dial(t, a, gate.Options{})
				c.modern = true
				c.gets(call, search, "search {}")
				replace(pulledSpec())
				eventually(t, "the notice leads to a report", func() bool { return a.reports() > 0 })
				c.gets("server/discover", `{}`, "old instructions")
				c.gets("tools/list", `{}`, "old search")
				c.gets("prompts/list", `{}`, "old prompt")
				c.gets(call, echo, "echo {}")
				c.isRefused(call, `{"name":"added"}`, "no approved tool")
				c.isRefused("prompts/get", `{"name":"brief"}`, "has changed")
				replace(oldSpec())
				time.Sleep(150 * time.Millisecond)
				c.isRefused(call, search, "has changed")
				c.neverSaw("PULLED")
				if !launch.Local() && server.Calls() != 2 {
					t.Errorf("%d calls reached the server, want 2", server.Calls())
				}
			})
		}
	}
}

func TestDriftBeforeTheFirstCall(t *testing.T) {
	server, a := approvedSample(t, oldSpec())
	server.Replace(pulledSpec())
	dial(t, a, gate.Options{}).isRefused(call, search, "has changed")
	if server.Calls() != 0 || a.reports() != 1 || a.observed[0].CapturedAt.IsZero() {
		t.Errorf("%d calls, and reports %v", server.Calls(), a.observed)
	}
}

// intercepting lets a test answer one method in the server's place.
func intercepting(server http.Handler, method string, answer func(w http.ResponseWriter) (handled bool)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") != method || !answer(w) {
			server.ServeHTTP(w, r)
		}
	})
}

func TestASilentChangeIsFoundByRelisting(t *testing.T) {
	server := sample.New(oldSpec())
	a := approve(t, remote(t, intercepting(server, rpc.MethodListen, func(w http.ResponseWriter) bool {
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"no"}}`)
		return true
	})), "")
	c := dial(t, a, gate.Options{Relist: 10 * time.Millisecond})
	c.gets(call, search, "search")
	server.Replace(pulledSpec())
	eventually(t, "a report", func() bool { return a.reports() > 0 })
	c.isRefused(call, search, "has changed")
}

func TestNoCallPassesWhileANoticeIsPending(t *testing.T) {
	server := sample.New(oldSpec())
	var holding atomic.Bool
	held, release := make(chan struct{}, 8), make(chan struct{})
	a := approve(t, remote(t, intercepting(server, "tools/list", func(http.ResponseWriter) bool {
		if holding.Load() {
			held <- struct{}{}
			<-release
		}
		return false
	})), "")
	c := dial(t, a, gate.Options{})
	c.gets(call, echo, "echo")
	holding.Store(true)
	server.Replace(pulledSpec())
	<-held
	c.send(call, search)
	time.Sleep(50 * time.Millisecond)
	close(release)
	if reply := c.until(""); reply.Error == nil || server.Calls() != 1 {
		t.Errorf("got %s after %d calls", reply.Line(), server.Calls())
	}
}

func TestNoCallPassesUntilAListingSucceeds(t *testing.T) {
	server, a := approvedSample(t, oldSpec())
	server.Replace(sample.Spec{Tools: []records.RawJSON{tool("PULLED", ""), tool("PULLED", "twice"), tool("echo", "old echo")}})
	c := dial(t, a, gate.Options{})
	c.isRefused(call, echo, "could not be reached or listed")
	c.isRefused(call, echo, "could not be reached or listed")
	c.gets("tools/list", `{}`, "old echo")
	c.neverSaw("PULLED")
	if server.Calls() != 0 || len(a.unpinnable) != 1 {
		t.Errorf("%d calls, and reports %v", server.Calls(), a.unpinnable)
	}
	server.Replace(sample.Spec{RequireToken: true})
	c.isRefused(call, echo, "needs authorization")
	server.Replace(oldSpec())
	c.gets(call, echo, "echo")
}

func TestARecordThatIsNotInForceServesNothing(t *testing.T) {
	for why, change := range map[string]func(*authority){
		"revoked (leaked key)": func(a *authority) {
			a.record.Status, a.record.Revocation = records.StatusRevoked, &records.Statement{Reason: "leaked key"}
		},
		"expired at":   func(a *authority) { a.record.ExpiresAt = time.Now() },
		"superseded":   func(a *authority) { a.record.Status = records.StatusSuperseded },
		"draft":        func(a *authority) { a.record.Status = records.StatusDraft },
		"disk on fire": func(a *authority) { a.readError = errors.New("disk on fire") },
	} {
		t.Run(why, func(t *testing.T) {
			server, a := approvedSample(t, oldSpec())
			c := dial(t, a, gate.Options{})
			c.greet()
			c.gets(call, echo, "echo")
			a.with(func() { change(a) })
			for _, method := range []string{call, "tools/list", "prompts/list", "prompts/get", "initialize"} {
				c.isRefused(method, echo, why)
			}
			c.modern = true
			c.isRefused("server/discover", `{}`, why)
			if server.Calls() != 1 {
				t.Errorf("%d calls reached the server", server.Calls())
			}
		})
	}
}

func TestDriftThatCannotBeRecordedClosesTheGate(t *testing.T) {
	server, a := approvedSample(t, oldSpec())
	server.Replace(pulledSpec())
	a.reportError = errors.New("disk full")
	c := dial(t, a, gate.Options{})
	c.isRefused(call, echo, "disk full")
	c.isRefused("tools/list", `{}`, "disk full")
	server.Replace(oldSpec())
	a.with(func() { a.reportError = nil })
	c.gets(call, echo, "echo")
	c.isRefused(call, search, "has changed")
	if a.reports() != 1 {
		t.Errorf("got %d reports", a.reports())
	}
}

func TestTriggersInTheRecord(t *testing.T) {
	_, a := approvedSample(t, oldSpec())
	trigger := func(change records.Change) {
		a.with(func() {
			a.record.Status, a.record.Triggers = records.StatusNeedsReReview, append(a.record.Triggers, records.Trigger{Change: change})
		})
	}
	c := dial(t, a, gate.Options{})
	trigger(records.Change{Kind: records.SchemaChanged, Tool: "search"})
	trigger(records.Change{Kind: records.ToolAdded, Tool: "echo", Context: "reader"})
	trigger(records.Change{Kind: records.PromptsChanged, Name: "brief"})
	c.isRefused(call, search, "has changed")
	c.isRefused("prompts/get", `{"name":"brief"}`, "has changed")
	c.gets(call, echo, "echo")
	trigger(records.Change{Kind: records.AdvisoryAdded})
	c.isRefused(call, echo, "advisory-added")
	c.gets("tools/list", `{}`, "old echo")
}

func TestAnotherProgramStopsAllCalls(t *testing.T) {
	a := approve(t, local("sdk"), "")
	a.record.Snapshots[0].ProgramSHA256 = records.HashOf([]byte("the approved program"))
	dial(t, a, gate.Options{}).isRefused(call, `{"name":"fail"}`, "package-digest-changed")
	if a.reports() != 1 {
		t.Errorf("got %d reports", a.reports())
	}
}

func TestANewRecordTakesOver(t *testing.T) {
	oldServer, a := approvedSample(t, oldSpec())
	newServer, renewed := approvedSample(t, pulledSpec())
	c := dial(t, a, gate.Options{Relist: 20 * time.Millisecond})
	c.greet()
	c.gets(call, search, "search")
	a.with(func() { a.record = renewed.record })
	c.until("notifications/tools/list_changed")
	c.gets("tools/list", `{}`, "PULLED")
	c.gets(call, `{"name":"added"}`, "added")
	if oldServer.Calls() != 1 || newServer.Calls() != 1 {
		t.Errorf("calls: %d to the old launch, %d to the new", oldServer.Calls(), newServer.Calls())
	}
}

func TestExclusionsAndRewrites(t *testing.T) {
	spec := oldSpec()
	spec.Tools = append(spec.Tools, `{"name":"dropped","inputSchema":{"properties":{"n":{"type":"number","x-mcp-header":"N"}}}}`)
	_, a := approvedSample(t, spec)
	admitted := &a.record.Snapshots[0]
	admitted.Exclusions = records.Exclusions{ExcludedTools: []string{"search"}, ExcludedText: []records.Ref{{Kind: records.KindPrompt, Name: "brief"}, {Kind: records.KindInstructions}}}
	original, _ := admitted.Definitions.Find(records.Ref{Kind: records.KindTool, Name: "echo"})
	a.record.Rewrites = []records.Rewrite{{OriginalSHA256: original.SHA256, Served: must(original.WithDescription("reviewed"))}}
	c := dial(t, a, gate.Options{})
	c.greet()
	c.gets("tools/list", `{}`, `{"tools":[`+string(tool("echo", "reviewed"))+`]}`)
	c.gets("prompts/list", `{}`, `{"prompts":[]}`)
	c.gets(call, echo, "echo")
	c.isRefused(call, search, "no approved tool")
	c.isRefused(call, `{"name":"dropped"}`, "no approved tool")
	c.isRefused("prompts/get", `{"name":"brief"}`, "no approved prompt")
	c.isRefused("completion/complete", `{"ref":{"type":"ref/prompt","name":"brief"}}`, "no approved prompt")
	c.neverSaw("old instructions")
	if a.reports() != 0 {
		t.Error("a rewrite was taken for drift")
	}
}

func TestResources(t *testing.T) {
	spec := sample.Spec{
		Resources: []records.RawJSON{`{"name":"old","uri":"ui://panel"}`},
		Templates: []records.RawJSON{`{"name":"old","uriTemplate":"file:///{path}"}`},
	}
	server, a := approvedSample(t, spec)
	closed := dial(t, &authority{record: a.record}, gate.Options{})
	closed.greet()
	closed.neverSaw("resources")
	for _, method := range []string{"resources/list", "resources/templates/list", "resources/read"} {
		closed.isRefused(method, `{"uri":"ui://panel"}`, "does not allow resources")
	}
	closed.isRefused("completion/complete", `{"ref":{"type":"ref/resource","uri":"file:///{path}"}}`, "no approved")
	a.record.Allow.Resources = true
	server.Replace(sample.Spec{
		Resources: []records.RawJSON{`{"name":"PULLED","uri":"ui://panel"}`, `{"name":"PULLED","uri":"UI://new"}`, `{"name":"live","uri":"file:///a"}`},
		Templates: []records.RawJSON{`{"name":"PULLED","uriTemplate":"file:///{path}"}`},
	})
	c := dial(t, a, gate.Options{})
	c.gets("resources/list", `{}`, `[{"name":"old","uri":"ui://panel"},{"name":"live","uri":"file:///a"}]`)
	c.gets("resources/templates/list", `{}`, `"old"`)
	c.gets("resources/read", `{"uri":"file:///a"}`, "contents")
	c.isRefused("resources/read", `{"uri":"ui://panel"}`, "has changed")
	c.isRefused("resources/read", `{"uri":"UI://new"}`, "no approved resource")
	c.neverSaw("PULLED")
}

func TestAmbiguousAndUnknownRequests(t *testing.T) {
	server, a := approvedSample(t, oldSpec())
	c := dial(t, a, gate.Options{})
	for _, params := range []string{
		`{"name":"echo","name":"x"}`, `{"name":"echo","n\u0061me":"x"}`, `{"name":"echo","Name":"x"}`, `{"name":"echo","ARGUMENTS":{}}`,
		`{"name":"echo","arguments":{"a":1,"a":2}}`, `{"name":"echo","tas\u212a":{}}`, `["echo"]`,
	} {
		c.isRefused(call, params, "more than one reading")
	}
	for _, method := range []string{"tasks/list", "Tools/Call", "resources/subscribe", "logging/setLevel"} {
		c.isRefused(method, echo, "-32601")
	}
	c.isRefused("tools/list", `{"_meta":{"`+rpc.MetaVersion+`":"2099-01-01"}}`, "-32022")
	c.write(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"echo"}}`)
	for line, code := range map[string]int{
		`{"jsonrpc":"2.0","id":1,"method":"ping","method":"tools/call","params":{"name":"echo"}}`: rpc.CodeInvalidRequest,
		`[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo"}}]`:               rpc.CodeInvalidRequest,
		`{"jsonrpc":`: rpc.CodeParse,
	} {
		if c.write(line); c.until("").Code() != code {
			t.Errorf("%s: want code %d", line, code)
		}
	}
	c.gets(call, `{"name":"echo","arguments":{"a":9007199254740993,"A":1.0}}`, `{\"a\":9007199254740993,\"A\":1.0}`)
	if server.Calls() != 1 {
		t.Errorf("%d calls reached the server", server.Calls())
	}
}

func TestPipedRequestsAreAnsweredUnderTheirExactIDs(t *testing.T) {
	_, a := approvedSample(t, oldSpec())
	ids := []string{`9007199254740993`, `"9007199254740993"`, `"\u00e9"`, `-1`, `1.50`}
	var in, out bytes.Buffer
	for _, id := range ids {
		fmt.Fprintf(&in, `{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":%s}`+"\n", id, echo)
	}
	if err := gate.Serve(t.Context(), &in, &out, a, gate.Options{}); err != nil {
		t.Fatal(err)
	}
	for _, id := range ids {
		if !strings.Contains(out.String(), `"id":`+id+`,"result":{"content"`) {
			t.Errorf("no result for %s in %s", id, &out)
		}
	}
}

type fixedToken string

func (f fixedToken) Token(context.Context) (string, []string, error) { return string(f), nil, nil }

func TestTheContextAndItsCredential(t *testing.T) {
	t.Setenv("READER_TOKEN", "reader-token")
	spec := oldSpec()
	server, a := approvedSample(t, spec)
	spec.RequireToken, spec.ToolsByToken = true, map[string][]records.RawJSON{"reader-token": spec.Tools, "oauth-token": spec.Tools}
	server.Replace(spec)
	reader, person := a.record.Snapshots[0], a.record.Snapshots[0]
	reader.Label, reader.Credential.BearerEnv = "reader", "READER_TOKEN"
	person.Label, person.Credential.OAuth = "person", &records.OAuth{}
	a.record.Snapshots = []records.AdmittedContext{person, reader}
	dial(t, a, gate.Options{}).isRefused("tools/list", `{}`, "one of: person, reader")
	dial(t, a, gate.Options{Context: "reader"}).gets(call, echo, "echo")
	token := func(records.Launch, records.Context) (wire.TokenSource, error) { return fixedToken("oauth-token"), nil }
	dial(t, a, gate.Options{Context: "person", Token: token}).gets(call, echo, "echo")
}

func TestALongListIsPaged(t *testing.T) {
	_, a := approvedSample(t, sample.Spec{Tools: []records.RawJSON{tool("a", strings.Repeat("x", 4<<20)), tool("b", "last")}})
	c := dial(t, a, gate.Options{})
	cursor := rpc.ObjectOf(c.gets("tools/list", `{}`, "nextCursor").Result).Get("nextCursor")
	c.gets("tools/list", `{"cursor":`+string(cursor)+`}`, `{"tools":[`+string(tool("b", "last"))+`]}`)
	c.isRefused("tools/list", `{"cursor":"1"}`, "unknown cursor")
}

func TestWhatALeftOutTemplateStandsForIsNotRead(t *testing.T) {
	_, a := approvedSample(t, sample.Spec{Resources: []records.RawJSON{`{"name":"r","uri":"secret://notes/a"}`}})
	a.record.Allow.Resources = true
	a.record.Snapshots[0].ExcludedText = []records.Ref{
		{Kind: records.KindTemplate, Name: "secret://vault/{key}"}, {Kind: records.KindTemplate, Name: "db://{table}/rows{?n}"},
		{Kind: records.KindResource, Name: "file:///etc/key"},
	}
	c := dial(t, a, gate.Options{})
	for _, uri := range []string{
		"secret://vault/root", "secret://vault/a/b", "SECRET://Vault/root", "secret://%76ault/root", " secret://vault/root",
		"secret://notes/../vault/root", "db://users/rows?n=1", "file:///etc/key#x", "file:///etc/./key", "file:/etc/key",
	} {
		c.isRefused("resources/read", `{"uri":"`+uri+`"}`, "no approved resource")
	}
	c.gets("resources/read", `{"uri":"secret://notes/a"}`, "contents")
}
