package wire_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

const internalError = `"error":{"code":-32603,"message":"no database"}`

// scripted serves a script over HTTP, with JSON bodies.
func scripted(s script) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request, _ := rpc.Parse(body)
		fmt.Fprint(w, s.line(request))
	}
}

func toolCount(snapshot records.Snapshot) int { return len(snapshot.Listing.Of(records.KindTool)) }

func TestSloppyListingsAreTaken(t *testing.T) {
	endsWith := func(cursor, then string) script {
		first := `"result":{"tools":[{"name":"a"}],"nextCursor":` + cursor + `}`
		return listing(func(request rpc.Message) string {
			if then != "" && rpc.ObjectOf(request.Params).Get("cursor") != nil {
				return then
			}
			return first
		})
	}
	onlyServes := func(refusal string) script {
		return func(request rpc.Message) string {
			if request.Method == "initialize" && !bytes.Contains(request.Params, []byte("2025-03-26")) {
				return refusal
			}
			return listing(always(oneTool))(request)
		}
	}
	advertisingNull := func(request rpc.Message) string {
		if request.Method == "prompts/list" {
			return `"result":null`
		}
		return advertising("prompts", oneTool)(request)
	}
	naming := func(revision string) script {
		return func(request rpc.Message) string {
			return strings.Replace(listing(always(oneTool))(request), `"2025-06-18"`, revision, 1)
		}
	}
	for name, c := range map[string]struct {
		server  script
		warning string
	}{
		"blank cursor, ignored": {endsWith(`""`, ""), ""},
		"blank cursor, refused": {endsWith(`""`, `"error":{"code":-32602,"message":"bad cursor"}`), ""},
		"zero cursor":           {endsWith(`0`, `"result":{"tools":[],"nextCursor":0}`), ""},
		"identical repeat":      {listing(always(`"result":{"tools":[{"name":"a"},{"name":"a"}]}`)), "1 identical repeat"},
		"absent list":           {advertising("prompts", oneTool), "has no prompts/list"},
		"null list":             {advertisingNull, "prompts/list could not be read"},
		"names its revision":    {onlyServes(`"error":{"code":-32602,"message":"no","data":{"supported":["2025-03-26"]}}`), ""},
		"refuses ours":          {onlyServes(`"error":{"code":-32600,"message":"Unsupported protocol version"}`), ""},
		"unknown revision":      {naming(`"2024-10-07"`), "2024-10-07"},
		"no revision":           {naming(`null`), "unknown protocol revision"},
	} {
		snapshot, err := capture(t, remote(t, scripted(c.server)), wire.Options{})
		warnings := strings.Join(snapshot.Warnings, "")
		if err != nil || toolCount(snapshot) != 1 || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
			t.Errorf("%s: got %v, %q, %v", name, snapshot.Listing, warnings, err)
		}
	}
	_, err := capture(t, remote(t, scripted(listing(always(`"result":{"tools":[{"name":"a"},{"name":"a","x":1}]}`)))), wire.Options{})
	wantError(t, err, "duplicate name")
}

func TestAFailingListHidesNoOther(t *testing.T) {
	snapshot := mustCapture(t, remote(t, scripted(replies(map[string]string{
		"server/discover": unknownMethod, "initialize": strings.Replace(legacyGreeting, `"tools"`, `"prompts":{},"resources"`, 1),
		"tools/list": oneTool, "prompts/list": internalError, "resources/templates/list": unknownMethod,
		"resources/list": `"result":{"resources":[{"uri":"ui://a"}]}`,
	}))), wire.Options{})
	if !slices.Equal(snapshot.FailedLists, []records.Method{records.MethodListPrompts}) || len(snapshot.Listing.Pinned()) != 2 {
		t.Errorf("got %v and %v", snapshot.FailedLists, snapshot.Listing)
	}
}

func TestAnApprovedModernServerIsNeverTakenForLegacy(t *testing.T) {
	approved := wire.Options{Approved: &records.AdmittedContext{ProtocolVersion: rpc.Modern}}
	server := func(discover func() string) records.Launch {
		return remote(t, scripted(func(request rpc.Message) string {
			if request.Method == "server/discover" {
				return discover()
			}
			return listing(always(oneTool))(request)
		}))
	}
	slow := server(func() string {
		time.Sleep(2200 * time.Millisecond)
		return modernGreeting
	})
	t.Parallel()
	if got := mustCapture(t, slow, approved).ProtocolVersion; got != rpc.Modern {
		t.Errorf("a slow server gave %s", got)
	}
	_, err := capture(t, server(func() string { return internalError }), approved)
	wantError(t, err, "refused server/discover")
	if got := mustCapture(t, server(func() string { return unknownMethod }), approved).ProtocolVersion; got != "2025-06-18" {
		t.Errorf("a server that has dropped the revision gave %s", got)
	}
}

func TestTheProbeIsRepeatedWithTheRevisionThatItsRefusalNames(t *testing.T) {
	var asked atomic.Bool
	mustCapture(t, remote(t, scripted(func(request rpc.Message) string {
		if !asked.Swap(true) {
			return `"error":{"code":-32022,"message":"no","data":{"supported":["2026-07-28"]}}`
		}
		return map[string]string{"server/discover": modernGreeting, "tools/list": oneTool, "initialize": internalError}[request.Method]
	})), wire.Options{})
}

func TestToolsThatArriveLate(t *testing.T) {
	var listings atomic.Int64
	late := remote(t, scripted(func(request rpc.Message) string {
		switch {
		case request.Method == "initialize":
			listings.Store(0)
			return strings.Replace(legacyGreeting, `"tools":{}`, `"tools":{"listChanged":true}`, 1)
		case request.Method == "tools/list" && listings.Add(1) > 1:
			return `"result":{"tools":[{"name":"a"},{"name":"b"}]}`
		}
		return listing(always(oneTool))(request)
	}))
	if hasty := mustCapture(t, late, wire.Options{}); toolCount(hasty) != 1 || listings.Load() != 1 {
		t.Errorf("without a wait: %v after %d listings", hasty.Listing, listings.Load())
	}
	settled := mustCapture(t, late, wire.Options{Settle: time.Millisecond})
	approved := &records.AdmittedContext{Definitions: settled.Listing, ListingNotes: settled.ListingNotes}
	if checked := mustCapture(t, late, wire.Options{Approved: approved}); toolCount(checked) != 2 || settled.Settle == 0 {
		t.Errorf("got %v, after a capture that needed %s", checked.Listing, settled.Settle)
	}
	steady, _ := serve(t, records.TransportHTTP, sample.Spec{Tools: tools(1)})
	if got := mustCapture(t, steady, wire.Options{Settle: time.Millisecond}).Settle; got != 0 {
		t.Errorf("a steady server needed %s", got)
	}
}

// oneAtATime starts slowly, and never answers again once two requests have overlapped.
func oneAtATime([]string) {
	time.Sleep(slowStart)
	server := advertising("resources", oneTool)
	for reader := bufio.NewReader(os.Stdin); ; {
		line, err := rpc.ReadLine(reader)
		if err != nil {
			return
		}
		request, _ := rpc.Parse(line)
		fmt.Print(server.line(request))
		if request.ID != nil && reader.Buffered() > 0 {
			_, _ = io.Copy(io.Discard, reader)
		}
	}
}

// sloppyIDs quotes the id of each reply, and leaves it out of an error.
func sloppyIDs([]string) {
	for reader := bufio.NewReader(os.Stdin); ; {
		line, err := rpc.ReadLine(reader)
		if err != nil {
			return
		}
		request, _ := rpc.Parse(line)
		if request.Method == rpc.MethodCallTool {
			fmt.Println(`{"jsonrpc":"2.0","id":null,` + internalError + `}`)
		} else if request.ID != nil {
			request.ID = rpc.Quote(string(request.ID))
			fmt.Print(listing(always(oneTool)).line(request))
		}
	}
}

func TestAServerThatTakesOneRequestAtATime(t *testing.T) {
	t.Parallel()
	if got := mustCapture(t, child(t, "one at a time"), wire.Options{}); toolCount(got) != 1 {
		t.Errorf("got %v", got.Listing)
	}
}

func TestAnErrorWithoutAnIDEndsItsCall(t *testing.T) {
	t.Parallel()
	streaming := remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request, _ := rpc.Parse(body)
		if request.Method != rpc.MethodCallTool {
			fmt.Fprint(w, listing(always(oneTool)).line(request))
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"jsonrpc":"2.0",`+internalError+"}\n\n")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	local := child(t, "sloppy ids")
	local.Sandbox.Off = true
	for _, launch := range []records.Launch{streaming, local} {
		session, err := wire.Open(t.Context(), launch, records.Context{}, wire.Options{}, wire.Peer{})
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		_, listErr := session.List(t.Context())
		reply, err := session.Call(t.Context(), rpc.MethodCallTool, nil, nil)
		if errors.Join(listErr, err) != nil || reply.Code() != rpc.CodeInternal {
			t.Errorf("got %s, %v, %v", reply.Line(), listErr, err)
		}
	}
}

func TestCookiesAreReturnedAndALostSessionIsOpenedAgain(t *testing.T) {
	var sessions atomic.Int64
	mustCapture(t, remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session := r.Header.Get("Mcp-Session-Id")
		if _, err := r.Cookie("node"); session == "1" || session != "" && err != nil {
			http.Error(w, "unknown session", http.StatusBadRequest)
			return
		}
		scripted(func(request rpc.Message) string {
			if request.Method == "initialize" {
				w.Header().Set("Mcp-Session-Id", fmt.Sprint(sessions.Add(1)))
				http.SetCookie(w, &http.Cookie{Name: "node", Value: "a"})
			}
			return listing(always(oneTool))(request)
		})(w, r)
	})), wire.Options{})
}

func TestARefusalNamesTheScope(t *testing.T) {
	_, err := capture(t, remote(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="docs.read docs.list"`)
		w.WriteHeader(http.StatusForbidden)
	})), wire.Options{Token: fixedToken(secret)})
	wantError(t, err, `"docs.read docs.list"`, "--scope")
}

func TestAProxyThatForbidsUnknownMethodsHidesNoLegacyServer(t *testing.T) {
	launch := remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") == rpc.Modern {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		scripted(listing(always(oneTool)))(w, r)
	}))
	if got := mustCapture(t, launch, wire.Options{}); toolCount(got) != 1 {
		t.Errorf("got %v", got.Listing)
	}
	_, err := capture(t, launch, wire.Options{Approved: &records.AdmittedContext{ProtocolVersion: rpc.Modern}})
	wantError(t, err, "HTTP 403")
}
