package records_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
)

func toolsReply(tools string) records.Reply {
	return records.Reply{Method: records.MethodListTools, Result: []byte(`{"tools":` + tools + `}`)}
}

func TestHashesEqualTheReferenceVectors(t *testing.T) {
	type toolHash struct {
		SHA256      records.Hash `json:"sha256"`
		FormatChars []string     `json:"format_chars"`
	}
	type hashes struct {
		Set   records.Hash        `json:"set_sha256"`
		Tools map[string]toolHash `json:"tools"`
	}
	var vectors struct {
		Hashed, Refused []struct {
			Case, Tools string
			Expect      hashes
		}
	}
	document, _ := os.ReadFile("../testdata/hashes.json")
	if err := json.Unmarshal(document, &vectors, json.MatchCaseInsensitiveNames(true)); err != nil || len(vectors.Hashed) == 0 || len(vectors.Refused) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	for _, vector := range vectors.Hashed {
		snapshot, err := records.NewSnapshot([]records.Reply{toolsReply(vector.Tools)})
		got := hashes{snapshot.Listing.SetSHA256(), map[string]toolHash{}}
		for _, tool := range snapshot.Listing {
			got.Tools[tool.Name] = toolHash{tool.SHA256, tool.FormatChars()}
		}
		if difference := cmp.Diff(vector.Expect, got); err != nil || difference != "" {
			t.Errorf("%s: %v\n%s", vector.Case, err, difference)
		}
	}
	for _, vector := range vectors.Refused {
		if _, err := records.NewSnapshot([]records.Reply{toolsReply(vector.Tools)}); !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%s: got %v", vector.Case, err)
		}
	}
}

func TestRefusalsNameTheToolAndThePlace(t *testing.T) {
	nested := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	for tool, want := range map[string]string{
		`{"name":"t","a":{"b/c":1,"b\/c":2}}`:                     `tool "t" at /a/b~1c: duplicate key "b/c"`,
		`{"a":[0,"x\udc00"],"name":"t"}`:                          `tool "t" at /a/1: a lone surrogate`,
		"{\"name\":\"t\",\"title\":\"\xff\"}":                     `tool "t" at /title: invalid UTF-8`,
		`{"name":"t","a":{"max":-1e999}}`:                         `tool "t" at /a/max: a number out of range`,
		`{"name":"t","a":` + strings.Repeat("9", 4301) + `}`:      `tool "t" at /a: a number out of range`,
		`{"name":"t","a":` + nested(records.MaxNesting) + `}`:     `tool "t": nesting is past the limit of 200`,
		`{"name":"t","a":` + nested(100*records.MaxNesting) + `}`: `nesting is past the limit of 200`,
		`{"name":"first","title":"again"}`:                        `tool "first": duplicate name`,
		`{"name":7}`:                                              `tool number 2: it has no "name"`,
		`null`:                                                    `tool number 2`,
	} {
		_, err := records.NewSnapshot([]records.Reply{toolsReply(`[{"name":"first"}]`), toolsReply("[" + tool + "]")})
		if !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %.200v, want %s", tool, err, want)
		}
	}
	pinTool(t, `{"name":"t","a":`+nested(records.MaxNesting-1)+`,"b":`+strings.Repeat("9", 4300)+`}`)
}

func TestMalformedResultsAreRefused(t *testing.T) {
	for _, result := range []string{`[]`, `{}`, `{"tools":{}}`, `{"tools":[],"tools":[]}`, `{"tools":[{"name":"t"}`, `{"tools":[]`} {
		_, err := records.NewSnapshot([]records.Reply{{Method: records.MethodListTools, Result: []byte(result)}})
		if !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%s: got %v", result, err)
		}
	}
}

func TestTheToolLimitIsExact(t *testing.T) {
	tools := make([]string, records.MaxTools+1)
	for i := range tools {
		tools[i] = fmt.Sprintf(`{"name":"t%d"}`, i)
	}
	replies := []records.Reply{toolsReply("[" + strings.Join(tools[1:], ",") + "]"), toolsReply("[" + tools[0] + "]")}
	if snapshot, err := records.NewSnapshot(replies[:1]); err != nil || len(snapshot.Listing) != records.MaxTools {
		t.Errorf("at the limit: %d tools, %v", len(snapshot.Listing), err)
	}
	if _, err := records.NewSnapshot(replies); err == nil || !strings.Contains(err.Error(), "20,000 tools") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestOnlyPinnedTextMovesThePin(t *testing.T) {
	const parts = `{"protocolVersion":"2025-11-25","instructions":"Use\u0020it.","serverInfo":{"name":"info"},"capabilities":{"logging":{}}}
{"tools":[{"name":"tool"}],"cacheScope":"public"}
{"prompts":[{"name":"prompt"}],"cacheScope":"private"}
{"resourceTemplates":[{"uriTemplate":"a://{template}"}]}
{"resources":[{"uri":"ui://panel"},{"uri":"a://data"},{"uri":"a://broken","size":1e999}]}`
	take := func(text string) records.Snapshot {
		results := strings.Split(text, "\n")
		replies := []records.Reply{{Method: records.MethodInitialize, Result: []byte(results[0])}}
		for i, list := range records.Lists() {
			replies = append(replies, records.Reply{Method: list.Method, Result: []byte(results[i+1])})
		}
		snapshot, err := records.NewSnapshot(replies)
		if err != nil {
			t.Fatal(err)
		}
		return snapshot
	}
	base := take(parts)
	if base.Listing.InstructionsSHA256() != records.HashOf([]byte("Use it.")) || base.CacheScope != records.CachePublic ||
		base.ProtocolVersion != "2025-11-25" || len(base.Warnings) != 1 || len(base.Listing) != 8 || len(base.Listing.Pinned()) != 5 {
		t.Errorf("got %+v", base)
	}
	for word, pinned := range map[string]bool{
		"Use": true, `"tool"`: true, `"prompt"`: true, "{template": true, "panel": true, "data": false, "info": false, "logging": false,
	} {
		changed := take(strings.Replace(parts, word, word[:2]+"x"+word[2:], 1)).Listing
		if moved := changed.PinSHA256() != base.Listing.PinSHA256(); moved != pinned || len(records.Merge(base.Listing, changed)) != 9 {
			t.Errorf("changing %s: the pin moved: %v", word, moved)
		}
	}
}

func TestAnEditedDefinitionIsNotIntact(t *testing.T) {
	tool := pinTool(t, `{"name":"t","description":"a\u200b","n":1.0}`)
	encoded, _ := records.Encode(tool)
	for document, intact := range map[string]bool{
		string(encoded): true,
		strings.Replace(string(encoded), `\u200b`, "", 1): false,
		strings.Replace(string(encoded), `1.0`, "1", 1):   false,
		strings.Replace(string(encoded), `"t"`, `"u"`, 1): false,
	} {
		var read records.Definition
		if err := records.Decode([]byte(document), &read); err != nil || read.Intact() != intact || (read == tool) != intact {
			t.Errorf("%s: intact is %v, %v", document, read.Intact(), err)
		}
	}
}
