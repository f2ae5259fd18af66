package saved_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcpadmit/collect/saved"
	"mcpadmit/records"
	"mcpadmit/records/seeded"
)

const (
	search = `{"name":"search","description":"Find a page 😀","inputSchema":{"type":"object","maximum":1e2}}`
	write  = `{"name":"write","inputSchema":{},"x-vendor":1}`
	both   = `{"tools":[` + search + `,` + write + `]}`
	first  = `{"tools":[` + search + `],"nextCursor":"two"}`
	last   = `{"tools":[` + write + `]}`
	hello  = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"docs"},"instructions":"Search first."}`
)

func reply(id int, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":%s}`+"\n", id, result)
}

func request(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
}

func failure(id, code int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"error":{"code":%d,"message":"Not for you"}}`+"\n", id, code)
}

func mustParse(t *testing.T, document string) records.Snapshot {
	t.Helper()
	snapshot, err := parse([]byte(document))
	if err != nil {
		t.Fatalf("%s: %v", document, err)
	}
	return snapshot
}

func wantInvalid(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), word) {
			t.Errorf("got %.300v, want a refusal that says %q", err, word)
		}
	}
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

var forms = map[string]string{
	"bare result":    both,
	"bare array":     "[" + write + ", " + search + "]",
	"bare arrays":    "[" + write + "][" + search + "]",
	"a tool a line":  search + "\n" + write + "\n",
	"pages":          reply(1, first) + reply(2, last),
	"pages reversed": last + first,
	"null cursor":    first + `{"nextCursor":null,"tools":[` + write + `]}`,
	"batch":          "[" + reply(2, last) + "," + reply(1, first) + "]",
	"slurped pages":  "[" + first + "," + last + "]",
	"pasted":         "```json\n" + both + "\n```\n",
	"joined files":   "\uFEFF" + first + "\n\uFEFF" + last,
	"event stream": ": ping\n\nevent: endpoint\ndata: /messages?session=1\n\nid: 0\ndata:\n\nevent: message\ndata: " + reply(1, first) +
		"\ndata:{\"id\":2,\ndata: \"result\":" + last + "}",
	"curl --include": "HTTP/1.1 200 OK\nContent-Type: text/event-stream\n\ndata: " + reply(1, both),
	"transcript": request(0, "server/discover", "{}") + failure(0, -32601) + `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
		request(1, "tools/list", "{}") + request(1, "roots/list", "{}") + reply(1, `{"roots":[]}`) + reply(1, first) +
		request(2, "tools/list", `{"cursor":"two"}`) + reply(2, last) + request(3, "prompts/list", "{}") + failure(3, -32601) +
		request(4, "tools/list", "{}") + reply(4, first) + request(5, "tools/call", "{}") + reply(5, `{"content":[]}`),
}

func TestEveryFormAndEncodingGivesTheCleanListing(t *testing.T) {
	clean := mustParse(t, reply(1, both))
	if len(clean.Listing) != 2 || clean.Source != records.SourceFile || string(clean.Replies[0].Result) != both {
		t.Fatalf("got %+v", clean)
	}
	for name, form := range forms {
		windows := strings.ReplaceAll(form, "\n", "\r\n")
		marked, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		unmarked, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(form)
		for _, document := range []string{form, windows, "\uFEFF" + form, marked, unmarked} {
			if got := mustParse(t, document); !slices.Equal(got.Listing, clean.Listing) || len(got.Warnings) > 0 {
				t.Errorf("%s: got %v, warning of %q", name, got.Listing, got.Warnings)
			}
		}
	}
}

func TestTheInspectorsOutputIsTakenWithAWarning(t *testing.T) {
	for _, document := range []string{
		"{\r\n  \"tools\": [\n    " + search + ",\n    " + write + "\n  ]\n}\n",
		`[{"request":{"method":"tools/list"},"response":` + both + `}]`,
	} {
		got := mustParse(t, document)
		if !slices.Equal(got.Listing, mustParse(t, both).Listing) || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "Inspector") {
			t.Errorf("got %v, warning of %q", got.Listing, got.Warnings)
		}
	}
}

func TestHandshakesAndOtherListsJoinTheSnapshot(t *testing.T) {
	lists := both + `{"prompts":[{"name":"p"}]}{"resources":[{"uri":"ui://r"}]}{"resourceTemplates":[{"uriTemplate":"a://{b}"}]}`
	discover := `{"supportedVersions":["2026-07-28","2025-11-25"],"capabilities":{"tools":{}},"instructions":"Search first.",` +
		`"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"docs"}}}`
	older, newer := mustParse(t, reply(0, hello)+lists), mustParse(t, lists+reply(0, discover))
	inOne := mustParse(t, strings.ReplaceAll(hello+lists, "}{", ","))
	if len(older.Listing) != 8 || !slices.Equal(older.Listing, newer.Listing) || !slices.Equal(older.Listing, inOne.Listing) ||
		older.ProtocolVersion != "2025-11-25" || newer.ProtocolVersion != "2026-07-28" {
		t.Errorf("got\n%+v\n%+v\n%+v", older.Listing, newer.Listing, inOne.Listing)
	}
	if warnings := mustParse(t, hello).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "tools/list") {
		t.Errorf("a handshake alone warns of %q", warnings)
	}
}

func TestAPartialListIsNeverPinned(t *testing.T) {
	for _, document := range []string{
		first,
		`{"tools":[],"nextCursor":""}`,
		both + `{"prompts":[],"nextCursor":"more"}`,
		request(1, "tools/list", "{}") + reply(1, first) + request(3, "tools/list", `{"cursor":"three"}`) + reply(3, last),
		request(2, "tools/list", `{"cursor":"two"}`) + reply(2, last),
	} {
		_, err := parse([]byte(document))
		wantInvalid(t, err, "incomplete", "standard input")
	}
}

func TestPagesCountWhateverTheirFilesAreCalled(t *testing.T) {
	random := seeded.Rand(t, 1)
	for range 5 {
		files := map[string]string{"notes.txt": "not JSON", "._tools-1.json": "\x00\x05"}
		var lastFile string
		for page, number := range random.Perm(12) {
			lastFile = fmt.Sprintf("tools-%d.json", number)
			files[lastFile] = fmt.Sprintf(`{"tools":[{"name":"t%d"}],"nextCursor":"%d"}`, page, page+1)
		}
		_, err := saved.Read([]string{folderOf(t, files)}, nil)
		wantInvalid(t, err, "incomplete")
		files[lastFile] = last
		if snapshot, err := saved.Read([]string{folderOf(t, files), "-"}, strings.NewReader(hello)); err != nil || len(snapshot.Listing.Of(records.KindTool)) != 12 {
			t.Errorf("got %v, %v", snapshot.Listing, err)
		}
	}
}

func TestWhatIsNoListingIsRefusedByName(t *testing.T) {
	for document, cause := range map[string]string{
		"":                                   "is empty",
		"\uFEFF \r\n":                        "is empty",
		`{"name":"a-package","version":"1"}`: "no MCP listing",
		reply(1, `{"content":[]}`):           "no MCP listing",
		`{"protocolVersion":"2025-11-25"}`:   "no MCP listing",
		failure(1, -32001):                   "error reply, not a listing: Not for you (-32001)",
		`{"error":"invalid_token"}`:          "invalid_token",
		both + request(2, "prompts/list", "{}") + failure(2, -32603): "error reply",
		`{"result":` + last + `,"r\u0065sult":` + both + `}`:         `duplicate key "result"`,
		`{"result":` + last + `,"tools":[]}`:                         "both in a result and beside it",
		`{"tools":[],"tools":[` + write + `]}`:                       `duplicate key "tools"`,
		`{"tools":"none"}`:                                           "not an array",
		both + "\n\nand more":                                        "line 3",
		"{\n\"tools\":[\n{\"name\":NaN}]}":                           "line 3: malformed JSON at /tools/0/name",
		both[:len(both)-5]:                                           "cut short",
		"data: hello\n\n":                                            "not JSON",
		both + last:                                                  `tool "write": duplicate name`,
		first + first + last:                                         "repeats a cursor",
		`[{"name":"t","title":"\ud800"}]`:                            `tool "t" at /title`,
		"\xFF\xFE[\x00\"\x00\x00\xD8\"\x00]\x00":                     "lone surrogate",
		strings.Repeat("{}", 100_001):                                "100,000 messages",
		strings.Repeat("[", 50_000):                                  "limit of 200",
		strings.Repeat("[]", records.MaxPages+1):                     "1,000 pages",
	} {
		_, err := parse([]byte(document))
		wantInvalid(t, err, "standard input", cause)
	}
	_, err := saved.Read([]string{"absent.json"}, nil)
	wantInvalid(t, err, "cannot read absent.json")
	_, err = saved.Read([]string{t.TempDir()}, nil)
	wantInvalid(t, err, "no .json files")
}

type endless struct{ served int }

func (e *endless) Read(buffer []byte) (int, error) {
	e.served += len(buffer)
	return len(buffer), nil
}

func TestNoMoreThanTheLimitIsRead(t *testing.T) {
	folder := folderOf(t, map[string]string{"a.json": both})
	var stdin endless
	_, err := saved.Read([]string{folder, "-"}, &stdin)
	wantInvalid(t, err, "standard input", "64 MiB")
	if stdin.served != records.MaxListingBytes-len(both)+1 {
		t.Errorf("%d bytes were read", stdin.served)
	}
	if err := os.Truncate(filepath.Join(folder, "a.json"), records.MaxListingBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err = saved.Read([]string{folder}, nil)
	wantInvalid(t, err, "a.json", "64 MiB")
}

func TestALineIsOneServer(t *testing.T) {
	line := []byte(`{"stars":3,"error":"none","name":"docs","instructions":"Hi","prompts":[{"name":"p"}],"resources":null,` + both[1:] + "\r")
	name, snapshot, err := saved.Line(line)
	clear(line)
	want := mustParse(t, both+`{"prompts":[{"name":"p"}]}{"instructions":"Hi"}`)
	if err != nil || name != "docs" || !slices.Equal(snapshot.Listing, want.Listing) || string(snapshot.Replies[0].Result) != both {
		t.Errorf("got %q, %+v, %v", name, snapshot, err)
	}
	for line, cause := range map[string]string{
		`{"name":"docs"}`: `no "tools"`, `{"name":"docs","tools":[{}]}`: "tool number 1", `{"name":"docs","tools":[`: "cut short",
		`{"name":"docs","tools":[]} {}`: "goes on", `{"name":"docs","tools":[],"nextCursor":"a"}`: "incomplete",
	} {
		name, _, err := saved.Line([]byte(line))
		if wantInvalid(t, err, cause); name != "docs" {
			t.Errorf("%s: the name is %q", line, name)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, form := range forms {
		f.Add([]byte(form))
		f.Add([]byte(form[:len(form)/2]))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		if _, _, err := saved.Line(document); err != nil && !errors.Is(err, records.ErrInvalid) {
			t.Fatalf("Line: %v", err)
		}
		snapshot, err := parse(document)
		if err != nil {
			wantInvalid(t, err, "standard input")
			return
		}
		again, err := records.NewSnapshot(snapshot.Replies)
		if err != nil || !slices.Equal(again.Listing, snapshot.Listing) || slices.ContainsFunc(snapshot.Listing, func(d records.Definition) bool { return !d.Intact() }) {
			t.Fatalf("the kept replies give %v, %v, not %v", again.Listing, err, snapshot.Listing)
		}
	})
}

// parse reads a document from standard input.
func parse(document []byte) (records.Snapshot, error) {
	return saved.Read([]string{"-"}, bytes.NewReader(document))
}
