package gate_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/review/internal/gate"
)

type lockedBuffer struct {
	sync.Mutex
	written []byte
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	b.written = append(b.written, data...)
	return len(data), nil
}

// FuzzMessages holds that whatever a client sends, only the unchanged tool is called, no live text
// comes back, and every line that comes back is JSON.
func FuzzMessages(f *testing.F) {
	server := sample.New(oldSpec())
	var forbidden lockedBuffer
	a := approve(f, remote(f, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		message, _ := rpc.Parse(body)
		for _, member := range rpc.ObjectOf(message.Params) {
			if strings.EqualFold(member.Name, "name") && message.Method != "completion/complete" && !strings.HasPrefix(message.Method, "resources/") && string(member.Value) != `"echo"` {
				_, _ = forbidden.Write(body)
			}
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.ServeHTTP(w, r)
	})), "")
	server.Replace(pulledSpec())
	meta := `"_meta":{"` + rpc.MetaVersion + `":"` + rpc.Modern + `","progressToken":1}`
	for _, rest := range []string{
		`"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{"roots":{}}}`,
		`"server/discover"`, `"tools/list","params":{"cursor":"x"}`, `"prompts/get","params":{"name":"brief"}`,
		`"tools/call","params":{"name":"echo","arguments":{"a":[1]},` + meta + `}`,
		`"tools/call","params":{"name":"echo","Name":"search"}`, `"tools/call","params":{"name":"search"}`,
		`"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + meta + `}`,
		`"completion/complete","params":{"ref":{"type":"ref/prompt","name":"brief"}}`,
	} {
		f.Add(`{"jsonrpc":"2.0","id":1,"method":` + rest + "}\n" + `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var out lockedBuffer
		if err := gate.Serve(t.Context(), strings.NewReader(input), &out, &authority{record: a.record}, gate.Options{Log: io.Discard}); err != nil {
			t.Fatal(err)
		}
		out.Lock()
		defer out.Unlock()
		for line := range bytes.Lines(out.written) {
			if !jsontext.Value(line).IsValid(jsontext.AllowInvalidUTF8(true)) || bytes.Contains(line, []byte("PULLED")) && !strings.Contains(input, "PULLED") {
				t.Errorf("the client was sent %s", line)
			}
		}
		forbidden.Lock()
		defer forbidden.Unlock()
		if len(forbidden.written) > 0 {
			t.Errorf("the server was sent %s", forbidden.written)
		}
	})
}
