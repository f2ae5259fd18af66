package clientconfig_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
	"mcpadmit/records/seeded"
)

type templates = map[string]records.Template

func parse(t *testing.T, document string) clientconfig.File {
	t.Helper()
	file, err := clientconfig.Parse("config", []byte(document))
	if err != nil {
		t.Fatalf("%s: %v", document, err)
	}
	return file
}

func only(t *testing.T, document string) clientconfig.Entry {
	t.Helper()
	file := parse(t, document)
	if len(file.Entries) != 1 || len(file.Problems) > 0 {
		t.Fatalf("%s: got %+v", document, file)
	}
	return file.Entries[0]
}

func docs(entry string) string { return `{"mcpServers":{"docs":` + entry + `}}` }

const (
	local  = `"command":"npx","args":["-y","docs@1.2.3"]`
	remote = `"https://example.com/mcp"`
)

// spellings has one local and one remote server, as each client writes them.
var spellings = []struct{ client, local, remote string }{
	{"Claude Desktop", docs(`{` + local + `,"env":{"API_KEY":"hunter2"}}`),
		docs(`{"command":"npx","args":["mcp-remote",` + remote + `,"--header","Authorization:${AUTH}"],"env":{"AUTH":"Bearer hunter2"}}`)},
	{"Claude Code", `{"projects":{"/src":{"mcpServers":{"docs":{"type":"stdio",` + local + `,"env":{"API_KEY":"${KEY}"}}}}}}`,
		docs(`{"type":"http","url":` + remote + `,"headers":{"Authorization":"Bearer ${TOKEN}"}}`)},
	{"Cursor", docs(`{` + local + `,"env":{"API_KEY":"${env:KEY}"},"envFile":".env"}`),
		docs(`{"url":` + remote + `,"headers":{"authorization":"Bearer ${env:TOKEN}"}}`)},
	{"VS Code", `{"mcp":{"servers":{"docs":{` + local + `,"env":{"API_KEY":"${input:key}","UNSET":null}}}}}`,
		`{"servers":{"docs":{"type":"http","url":` + remote + `,"headers":{"Authorization":"Bearer ${input:token}"}}}}`},
	{"Windsurf", docs(`{` + local + `,"env":{"API_KEY":"${env:KEY}"},"disabledTools":[]}`),
		docs(`{"serverUrl":` + remote + `,"headers":{"Authorization":"Bearer hunter2"}}`)},
	{"Gemini CLI", docs(`{` + local + `,"env":{"API_KEY":"$KEY"}}`),
		docs(`{"httpUrl":"https://EXAMPLE.com:443/mcp","headers":{"Authorization":"Bearer $TOKEN"}}`)},
	{"Codex", "model = 'any'\n[mcp_servers.docs] # comment\ncommand = 'npx'\nargs = [\n'docs@1.2.3',\n]\n[mcp_servers.docs.env]\nAPI_KEY = 'hunter2'\n",
		"[mcp_servers.docs]\nurl = " + remote + "\nbearer_token_env_var = 'TOKEN'\nstartup_timeout_sec = 1.5\n"},
	{"Zed", `{"context_servers":{"docs":{"command":{"path":"npx","args":["-y","docs@1.2.3"],"env":{"API_KEY":"hunter2"}},"settings":{}}}}`,
		`{"context_servers":{"docs":{"source":"custom","url":` + remote + `,"headers":{"Authorization":"Bearer hunter2"}}}}`},
	{"Cline", docs(`{"command":"cmd","args":["/c","npx.cmd","-y","docs@1.2.3"],"env":{"API_KEY":"hunter2"},"autoApprove":[]}`),
		docs(`{"transport":{"type":"streamableHttp","url":` + remote + `,"headers":{"Authorization":"Bearer hunter2"}},"disabled":false}`)},
	{"Copilot CLI", docs(`{"type":"local",` + local + `,"env":{"API_KEY":"${KEY}"},"tools":["*"]}`),
		`{"docs":{"type":"http","url":` + remote + `,"headers":{"Authorization":"Bearer ${TOKEN}"}}}`},
}

func TestTenClientsAreToldApartAndSpellOneServer(t *testing.T) {
	wantLocal := records.Launch{Command: []string{"npx", "-y", "docs@1.2.3"}, Env: templates{"API_KEY": "${KEY}"}}
	wantRemote := records.Launch{URL: "https://example.com/mcp"}
	for _, spelling := range spellings {
		for document, want := range map[string]records.Launch{spelling.local: wantLocal, spelling.remote: wantRemote} {
			server := only(t, document).Server
			if client := parse(t, document).Client; client != spelling.client {
				t.Errorf("%s: taken for %s's, not %s's", document, client, spelling.client)
			}
			if !clientconfig.Same(server.Launch, want) || server.Name != "docs" || (server.Contexts[0].BearerEnv == "") != want.Local() {
				t.Errorf("%s: got %+v", document, server)
			}
		}
	}
}

func TestThePathOnlyBreaksATie(t *testing.T) {
	for _, c := range [][3]string{
		{`C:\Users\me\.cursor\mcp.json`, docs(`{` + local + `}`), "Cursor"},
		{".gemini/settings.json", docs(`{"url":` + remote + `}`), "Gemini CLI"},
		{".cursor/mcp.json", docs(`{"serverUrl":` + remote + `}`), "Windsurf"},
	} {
		if file, err := clientconfig.Parse(c[0], []byte(c[1])); err != nil || file.Client != c[2] {
			t.Errorf("%s: got %s, %v", c[0], file.Client, err)
		}
	}
}

// respell writes JSON with its members shuffled, and with comments and trailing commas.
func respell(random *rand.Rand, value any) string {
	gap := func() string { return []string{"", " ", "\n\t", "/* \"{ */", "// it's [\n"}[random.IntN(5)] }
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, respell(random, key)+":"+respell(random, value[key])+",")
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return gap() + "{" + strings.Join(parts, "") + gap() + "}"
	case []any:
		for _, element := range value {
			parts = append(parts, respell(random, element)+",")
		}
		return "[" + strings.Join(parts, "") + "]"
	}
	encoded, _ := json.Marshal(value)
	return gap() + strings.ReplaceAll(string(encoded), "$", []string{"$", `\u0024`}[random.IntN(2)]) + gap()
}

const mixed = `{"mcpServers":{"My Docs":{"command":"a","env":{"B_KEY":"one","A_KEY":"two","NAME":"한글"},"autoApprove":["b","a"]},
"my docs!":{"command":"b"},"My/Docs":{"command":"c","env":{"A_KEY":"three"}},"broken":{"args":[]},"web":{"url":"https://example.com/?key=four"}}}`

func TestCommentsOrderAndEncodingChangeNothing(t *testing.T) {
	random := seeded.Rand(t, 1)
	documents := []string{mixed}
	for _, spelling := range spellings {
		documents = append(documents, spelling.local, spelling.remote)
	}
	for _, document := range documents {
		clean := parse(t, document)
		for range 4 {
			var value any
			text := document
			if json.Unmarshal([]byte(document), &value) == nil {
				text = respell(random, value) + "// the end"
			}
			windows := strings.ReplaceAll(text, "\n", "\r\n")
			marked, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
			unmarked, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(text)
			for _, variant := range []string{text, "\uFEFF" + windows, "```json\n" + text + "\n```\n", marked, unmarked} {
				if difference := cmp.Diff(clean, parse(t, variant), cmp.Exporter(func(reflect.Type) bool { return true })); difference != "" {
					t.Fatalf("%s\n%s", text, difference)
				}
			}
		}
	}
}

func TestOneOddByteDoesNotStopDiscovery(t *testing.T) {
	file := parse(t, "// \xc7\xd1\n"+`{"mcpServers":{"a":{"command":"run","args":["한글"]},"b":{"command":"caf`+"\xe9"+`"}}}`)
	if len(file.Entries) != 1 || file.Entries[0].Server.Launch.Command[1] != "한글" || len(file.Problems) != 1 || !strings.Contains(file.Problems[0].Reason, "UTF-8") {
		t.Errorf("got %+v", file)
	}
}

func TestACommandMayHoldItsArguments(t *testing.T) {
	// Words are separated by |.
	for entry, want := range map[string]string{
		`"command":" npx  -y docs@1 'a b'","args":["c d",8080]`:                      `npx|-y|docs@1|a b|c d|8080`,
		`"command":"uvx","args":"docs --root \"a b\""`:                               `uvx|docs|--root|a b`,
		`"command":["uvx","docs"]`:                                                   `uvx|docs`,
		`"command":"DEBUG=1 node server.js"`:                                         `node|server.js`,
		`"command":"/usr/bin/node dist/index.js"`:                                    `/usr/bin/node|dist/index.js`,
		`"command":"/opt/docs/serve stdio --fast"`:                                   `/opt/docs/serve|stdio|--fast`,
		`"command":"/Applications/My App.app/Contents/MacOS/serve"`:                  `/Applications/My App.app/Contents/MacOS/serve`,
		`"command":"/opt/My Server","args":["stdio"]`:                                `/opt/My Server|stdio`,
		`"command":"C:\\Program Files (x86)\\nodejs\\node.exe dist\\index.js"`:       `C:\Program Files (x86)\nodejs\node.exe|dist\index.js`,
		`"command":"\"C:\\Program Files\\nodejs\\npx.cmd\" docs D:\\"`:               `C:\Program Files\nodejs\npx.cmd|docs|D:\`,
		`"command":"C:\\Windows\\System32\\CMD.exe","args":["/d","/C","npx","docs"]`: `npx|docs`,
		`"command":"cmd /c npx docs %APPDATA%\\docs"`:                                `npx|docs|${APPDATA}\docs`,
		`"command":"cmd","args":["/c","npx -y docs"]`:                                `npx|-y|docs`,
		`"command":"cmd","args":["/c","npx docs & other"]`:                           `cmd|/c|npx docs & other`,
	} {
		if got := strings.Join(only(t, docs("{"+entry+"}")).Server.Launch.Command, "|"); got != want {
			t.Errorf("%s\n got %s\nwant %s", entry, got, want)
		}
	}
}

func TestABadEntryIsNamedAndTheRestAreImported(t *testing.T) {
	for entry, cause := range map[string]string{
		`"hunter2"`: "not an object", `{}`: "neither a command nor a url", `{"settings":{"key":"hunter2"}}`: "extension",
		`{"command":"a","url":"https://example.com"}`:     "both",
		`{"command":"a","env":{"KEY":["hunter2"]}}`:       `"env/KEY" has the wrong type`,
		`{"command":"a","args":[{"key":"hunter2"}]}`:      `"args/0" has the wrong type`,
		`{"command":"a","command":"hunter2"}`:             `"command" twice`,
		`{"command":"a --token 'hunter2"}`:                "quote",
		`{"command":"a","args":["hunter2\ud800"]}`:        "Unicode",
		`{"type":"ws","url":"wss://hunter2@example.com"}`: `type "ws"`,
		`{"url":"unix:///run/hunter2.sock"}`:              "not an http",
		`{"command":"a"},"bad":{"command":"b"}`:           "two entries",
	} {
		file := parse(t, `{"mcpServers":{"bad":`+entry+`,"good":{"command":"run"}}}`)
		if len(file.Entries) != 1 || file.Entries[0].Label != "good" || len(file.Problems) != 1 || file.Problems[0].Label != "bad" ||
			!strings.Contains(file.Problems[0].Reason, cause) || strings.Contains(file.Problems[0].Reason, "hunter2") {
			t.Errorf("%s: got %+v, want %q", entry, file, cause)
		}
	}
}

func TestAConfigThatWasNotReadIsNeverEmpty(t *testing.T) {
	for document, cause := range map[string]string{
		"{\"mcpServers\":{\n\"a\":{\"command\":hunter2}}}":               "line 2, column 16",
		"[mcp_servers.a]\ncommand = hunter2\n":                           "line 2",
		"[mcp_servers.a]\n[mcp_servers.a]\n":                             "TOML",
		`{"mcpServers":{},"a":[` + strings.Repeat("0,", 600_000) + `0]}`: "500,000 values",
		`{"mcpServers":["a"]}`:                                           "not an object",
		`{"mcpServers":{},"mcpServers":{}}`:                              "twice",
		`{"mcpServers":` + strings.Repeat(`["]",`, 100_000):              "limit of 200",
		"mcp_servers = " + strings.Repeat(`[`, 1_000_000):                "TOML",
	} {
		_, err := clientconfig.Parse("config", []byte(document))
		if !errors.Is(err, records.ErrInvalid) || errors.Is(err, clientconfig.ErrNotConfig) || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60s: got %v, want %q", document, err, cause)
		}
	}
	for _, document := range []string{"", "{}", "[1]", "some words", `{"editor.fontSize":12}`, `{"servers":[{"name":"a"}]}`,
		`{"schemaVersion":1,"launch":{"command":["a"]}}`, "model = 'any'"} {
		if _, err := clientconfig.Parse("config", []byte(document)); !errors.Is(err, clientconfig.ErrNotConfig) || !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%q: got %v", document, err)
		}
	}
}

func TestNoSecretSurvivesWhereverItStood(t *testing.T) {
	for _, document := range []string{
		docs(`{"command":"docker","args":["run","-e","ANY=hunter2","image"]}`),
		docs(`{"command":"API_KEY=hunter2 run --token hunter2 postgres://a:hunter2@db/b"}`),
		docs(`{"url":"https://example.com/?api_key=hunter2","headers":{"X-Any":"${V:-hunter2}"}}`),
		docs(`{"url":` + remote + `,"auth":{"CLIENT_ID":"app","CLIENT_SECRET":"hunter2"},"headersHelper":"fetch --password hunter2"}`),
		docs(`{"command":"npx","args":["mcp-remote","https://a:hunter2@example.com","--static-oauth-client-info","{\"client_secret\":\"hunter2\"}"],"env":{"ANY":"hunter2"}}`),
		"[mcp_servers.docs]\nurl = " + remote + "\nbearer_token_env_var = 'hunter2'\nhttp_headers = {X-Any = 'hunter2'}",
	} {
		entry := only(t, document)
		if stored, _ := records.Encode(entry); strings.Contains(string(stored), "hunter2") || len(entry.Secrets) == 0 {
			t.Errorf("%s became %s", document, stored)
		}
	}
}

func TestVariablesBecomeTemplates(t *testing.T) {
	project := t.TempDir()
	file, err := clientconfig.Parse(filepath.Join(project, ".vscode", "mcp.json"), []byte(`{"inputs":[{"id":"pick","type":"command"}],"servers":{"docs":{
		"command":"run","args":["${workspaceFolder}${/}a","${workspaceFolderBasename}","${env:A}","${B:-c}","$D","${input:pick}"],"env":{"PORT":8080}}}}`))
	want := clientconfig.Entry{
		Label:   "docs",
		Secrets: []records.SecretReference{{Variable: "MCPADMIT_DOCS_INPUT_PICK", Place: "the client's ${input:pick}"}},
		Server: records.Server{
			Name: "docs", Contexts: []records.Context{{Label: "default"}},
			ClientSettings: []string{"The editor runs a command to fill in ${input:pick}."},
			Launch: records.Launch{
				Command: []string{"run", filepath.Join(project, "a"), filepath.Base(project), "${A}", "${B:-c}", "$D", "${MCPADMIT_DOCS_INPUT_PICK}"},
				Env:     templates{"PORT": "8080"},
			},
		},
	}
	if difference := cmp.Diff([]clientconfig.Entry{want}, file.Entries, cmpopts.IgnoreUnexported(want)); err != nil || difference != "" {
		t.Errorf("%v\n%s", err, difference)
	}
	for document, want := range map[string]records.Launch{
		docs(`{"command":"run $A","env":{"B":"%KEY%"},"trust":false}`):             {Command: []string{"run", "${A}"}, Env: templates{"B": "${KEY}"}},
		"[mcp_servers.a]\ncommand='run'\ncwd='/a'\nenv_vars=['A',{name='B'}]":      {Command: []string{"run"}, Dir: "/a", Env: templates{"A": "${A}", "B": "${B}"}},
		"[mcp_servers.a]\nurl='https://example.com'\nenv_http_headers={X-Key='K'}": {URL: "https://example.com", Headers: templates{"X-Key": "${K}"}},
		docs(`{"url":"https://example.com","type":"sse"}`):                         {URL: "https://example.com", Transport: records.TransportSSE},
	} {
		if difference := cmp.Diff(want, only(t, document).Server.Launch); difference != "" {
			t.Errorf("%s\n%s", document, difference)
		}
	}
}

func TestDifferentServersNeverShareANameOrASecret(t *testing.T) {
	var got []string
	for _, entry := range parse(t, mixed).Entries {
		got = append(got, fmt.Sprint(entry.Server.Name, entry.Server.Launch.Variables(), len(entry.Secrets)))
	}
	want := []string{"My-Docs[MCPADMIT_MY_DOCS_A_KEY MCPADMIT_MY_DOCS_B_KEY] 2", "My-Docs-2[MCPADMIT_MY_DOCS_2_A_KEY] 1", "my-docs[] 0", "web[MCPADMIT_WEB_KEY] 1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	entry := only(t, docs(`{"url":`+remote+`,"headers":{"Authorization":"Bearer hunter2"},"oauth":{"clientId":"app","clientSecret":"hunter2"}}`))
	context := entry.Renamed("wiki").Server.Contexts[0]
	if context.BearerEnv != "MCPADMIT_WIKI_AUTHORIZATION" || context.OAuth.ClientSecretEnv != "MCPADMIT_WIKI_CLIENT_SECRET" ||
		entry.Server.Contexts[0].OAuth.ClientSecretEnv != "MCPADMIT_DOCS_CLIENT_SECRET" {
		t.Errorf("got %+v, %+v from %+v", context, context.OAuth, entry)
	}
}

func TestAnyLabelGivesAUsableName(t *testing.T) {
	for label, want := range map[string]string{
		"Café Docs": "Cafe-Docs", "io.example/docs": "io.example-docs", `--\u001b[2Jdocs `: "2Jdocs",
		"文档": "server-" + records.HashOf([]byte("文档")).Short(), strings.Repeat("a", 99): strings.Repeat("a", 56),
	} {
		if got := only(t, `{"mcpServers":{"`+label+`":{"command":"run"}}}`).Server.Name; got != want {
			t.Errorf("%s: got %s, want %s", label, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(mixed))
	for _, spelling := range spellings {
		f.Add([]byte(spelling.local))
		f.Add([]byte(spelling.remote))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		file, err := clientconfig.Parse("config", document)
		if err != nil && !errors.Is(err, records.ErrInvalid) {
			t.Fatal(err)
		}
		for _, entry := range file.Entries {
			launch := entry.Server.Launch
			_, left := launch.WithoutSecrets(entry.Server.Name)
			if len(left) > 0 || launch.Local() == (launch.URL != "") || entry.Server.Name == "" || !clientconfig.Same(launch, entry.Renamed("other").Server.Launch) {
				t.Fatalf("got %+v, with %v left in it", entry, left)
			}
		}
	})
}
