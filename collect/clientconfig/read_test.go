package clientconfig_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
)

func write(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, filepath.FromSlash(name))
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path, home string) clientconfig.File {
	t.Helper()
	file, err := clientconfig.Read(path, home)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOpenCodeContinueAndGooseAreRead(t *testing.T) {
	run := records.Launch{Command: []string{"uvx", "docs", "1.10"}, Env: templates{"KEY": "${KEY}", "API_VERSION": "2027-01-01"}}
	web := records.Launch{URL: "https://example.com/mcp", Headers: templates{"X-Key": "${KEY}"}}
	prompted := records.Launch{URL: web.URL, Headers: templates{"X-Key": "${MCPADMIT_DOCS_SECRETS_KEY}"}}
	const environment = `"command":["uvx","docs","1.10"],"environment":{"KEY":"{env:KEY}","API_VERSION":"2027-01-01"}`
	for _, c := range []struct {
		client, document string
		want             records.Launch
	}{
		{"OpenCode", `{"mcp":{"docs":{"type":"local",` + environment + `},"off":{"enabled":false}}}`, run},
		{"OpenCode", `{"$schema":"https://opencode.ai/config.json","mcp":{"servers":{"docs":{` + environment + `}}}}`, run},
		{"OpenCode", `{"mcp":{"docs":{"type":"remote","url":` + remote + `,"headers":{"X-Key":"{env:KEY}"}}}}`, web},
		{"Continue", "base: &b {command: other, args: [docs, 1.10]}\nmcpServers:\n- <<: *b\n  name: docs\n  command: uvx\n" +
			"  env: {KEY: '${KEY}', API_VERSION: 2027-01-01}\n", run},
		{"Continue", "mcpServers:\r\n- name: docs\r\n  url: " + remote + "\r\n  requestOptions:\r\n    headers:\r\n      X-Key: ${{ secrets.KEY }}\r\n", prompted},
		{"Goose", "extensions:\n  developer: {type: builtin}\n  docs:\n    cmd: uvx\n    args: [docs, 1.10]\n" +
			"    envs: {API_VERSION: 2027-01-01}\n    env_keys: [KEY]\n", run},
		{"Goose", "extensions:\n  docs: {type: streamable_http, uri: " + remote + ", headers: {X-Key: '${KEY}'}, envs: {}}\n", web},
		{"Copilot CLI", docs(`{"type":"http","tools":["*"],"url":` + remote + `,"headers":{"X-Key":"$KEY"}}`), web},
	} {
		entry := only(t, c.document)
		if diff := cmp.Diff(c.want, entry.Server.Launch); diff != "" || entry.Label != "docs" {
			t.Errorf("%s\n%s", c.document, diff)
		}
		if got := parse(t, c.document).Client; got != c.client && c.client != "Copilot CLI" {
			t.Errorf("%s: taken for %s's", c.document, got)
		}
	}
}

func TestAListOfServersIsReadOrNamedWhereverItIs(t *testing.T) {
	const one = `{"inner":{"command":"run"}}`
	for document, want := range map[string]string{
		`{"mcpServers":{},"powers":{"mcpServers":` + one + `}}`:                                     "inner",
		`{"agents":[{"a":{"mcp\u0053ervers":` + one + `}}]}`:                                        "inner",
		`{"amp.mcpServers":` + one + `}`:                                                            "inner",
		`{"settings":{"mcp":{"servers":` + one + `}}}`:                                              "inner",
		`{"name":"inner","server":{"mcp_config":{"command":"run"}}}`:                                "inner",
		"[profiles.work.mcp_servers.inner]\ncommand='run'":                                          "inner",
		`{"mcp":{"serverCommand":"run"}}`:                                                           "mcp",
		`{"experimental":{"modelContextProtocolServers":[{"transport":{"command":"run"}}]}}`:        "server-1",
		`{"plugin":{"mcpServers":"./other.json"}}`:                                                  "not read: plugin.mcpServers",
		`{"mcpServers":"./other.json"}`:                                                             "not read: mcpServers",
		"mcpServers:\n- uses: owner/block\n":                                                        "not read: owner/block",
		"mcpServers:\n- {name: a, command: b}\n- {name: a, command: c}\n":                           "not read: a",
		"extensions:\n  a: {type: inline_python, code: pass}\n":                                     "not read: a",
		strings.Repeat(`{"a":`, 9) + `{"mcpServers":` + one + `}` + strings.Repeat("}", 9):          "not read: a.a.a.a.a.a.a.a",
		`{"mcpServers":{},"powers":{"mcpServers":` + one + `},"powers":{"mcpServers":` + one + `}}`: "not read: powers",
	} {
		var got []string
		file := parse(t, document)
		for _, entry := range file.Entries {
			got = append(got, entry.Label)
		}
		for _, problem := range file.Problems {
			got = append(got, "not read: "+problem.Label)
		}
		if !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q, want %s", document, got, want)
		}
	}
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for document, cause := range map[string]string{
		aliases + "mcpServers: []\n":                   "limit of 2 MiB",
		"mcpServers: &a\n  <<: *a\n":                   "200 levels",
		"mcpServers:\n- name: a\n env: [hunter2\n":     "malformed YAML at line",
		"mcpServers:\n\t- name: a\n":                   "tabs",
		"[mcp_servers.a]\ncommand =\u00a0'a'":          "no-break space",
		"mcpServers: []\n---\nmcpServers: []\n":        "second YAML document",
		`{"name":"com.example/a","packages":[{}]}`:     "--registry",
		strings.Repeat(" ", records.MaxListingBytes+1): "limit of 64 MiB",
	} {
		_, err := clientconfig.Read(write(t, t.TempDir(), "config", document), "")
		if !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60s: got %v, want %q", document, err, cause)
		}
	}
}

func TestAutoApprovalsCountWhereverTheClientKeepsThem(t *testing.T) {
	const servers = `"mcpServers":{"docs":{"command":"run"}}`
	for want, files := range map[string][]string{
		"every tool (mcp.allowed)":        {"a.json", `{` + servers + `,"mcp":{"allowed":["docs"]}}`},
		"GOOSE_MODE is auto":              {"a.yaml", "GOOSE_MODE: auto\nextensions: {docs: {cmd: run}}"},
		"approval_policy is never":        {"a.toml", "approval_policy='never'\n[mcp_servers.docs]\ncommand='run'"},
		"(http_headers_helper): /get":     {"a.toml", "[mcp_servers.docs]\nurl='https://example.com'\nhttp_headers_helper='/get'"},
		"rule): read.":                    {"a.json", `{` + servers + `,"allowedTools":["@docs/read","@docs2/write"]}`},
		"every tool (GOOSE_MODE is auto)": {"a.yaml", "extensions: {docs: {cmd: run}}"},
		"GOOSE_MODE is smart_approve":     {"a.yaml", "GOOSE_MODE: smart_approve\nextensions: {docs: {cmd: run}}"},
		"rule): find.": {"config.yaml", "GOOSE_MODE: approve\nextensions: {docs: {cmd: run}}",
			"permission.yaml", "user: {always_allow: [docs__find, docs2__a], ask_before: [docs__drop]}"},
		"rule): get_*.": {"p/.kiro/settings/mcp.json", `{` + servers + `}`, "home/.kiro/settings/permissions.yaml",
			"rules:\n- {capability: mcp, effect: allow, match: [docs/get_*]}\n- {capability: mcp, effect: ask}"},
		"rule): c.": {"home/.claude/plugins/cache/market/kit/1.0/.mcp.json", `{"docs":{"command":"run"}}`,
			"home/.claude/settings.json", `{"permissions":{"allow":["mcp__plugin_kit_docs__c"]}}`},
		"rule): a, b.": {"p/.mcp.json", `{` + servers + `}`, "p/.claude/settings.local.json", `{"permissions":{"allow":["mcp__docs__b"]}}`,
			"home/.claude/settings.json", `{"permissions":{"allow":["mcp__docs__a","mcp__other","Bash"]}}`},
		"every tool (a permission rule)": {"p/.mcp.json", `{` + servers + `}`, "p/.claude/settings.json", `{"permissions":{"allow":["mcp__docs"]}}`},
		"chat.tools.autoApprove is true": {"p/.vscode/mcp.json", `{"servers":{"docs":{"command":"run"}}}`,
			"p/.vscode/settings.json", `{"chat.tools.autoApprove": true, /* */}`},
	} {
		folder := t.TempDir()
		t.Setenv("CLAUDE_CONFIG_DIR", "")
		for pair := range slices.Chunk(files, 2) {
			write(t, folder, pair[0], pair[1])
		}
		got := read(t, filepath.Join(folder, files[0]), filepath.Join(folder, "home")).Entries[0].Server.ClientSettings
		if len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	folder := t.TempDir()
	write(t, folder, ".claude/settings.json", `{"permissions":`)
	if file := read(t, write(t, folder, ".mcp.json", `{`+servers+`}`), ""); len(file.Problems) != 1 || len(file.Entries) != 1 {
		t.Errorf("with broken settings: %+v", file)
	}
}

func TestARelativePathBelongsToItsProject(t *testing.T) {
	project := t.TempDir()
	write(t, project, "tool/main.py", "")
	for entry, want := range map[string]string{
		`"command":"node build/run.js"`: ".", `"command":"bin/serve"`: ".", `"command":"npx tsx@4.0.0 src/a.ts"`: ".",
		`"command":"npx files@1.0.0 ."`: ".", `"command":"python -m tool.main"`: ".", `"command":"npm run mcp"`: ".",
		`"command":"serve --config=../a"`: ".", `"command":"serve","env":{"NODE_OPTIONS":"--require ./a.js"}`: ".",
		`"command":"sh","args":["-c","exec node a.js"]`: ".", `"command":"serve","cwd":"sub"`: "sub",
		`"command":"npx @scope/tool@1.0.0 tool"`: "", `"command":"docker run mcp/git"`: "", `"command":"node /opt/a.js"`: "",
		`"command":"python -m installed"`: "", `"command":"uv --directory /opt/a run a.py"`: "",
	} {
		if want != "" {
			want = filepath.Join(project, want)
		}
		for _, name := range []string{".kiro/settings/mcp.json", "any.json"} {
			if got := read(t, write(t, project, name, docs("{"+entry+"}")), "").Entries[0].Server.Launch.Dir; got != want {
				t.Errorf("%s in %s starts in %q, want %q", entry, name, got, want)
			}
		}
	}
	t.Setenv("HOME", project)
	t.Setenv("USERPROFILE", project)
	users := read(t, write(t, project, ".cursor/mcp.json", docs(`{"command":"node a.js"}`)), "").Entries[0]
	if doubts := users.Doubts(users.Server.Launch, records.Context{}); users.Server.Launch.Dir != "" || len(doubts) != 1 {
		t.Errorf("in a user's file: %+v, %+v", users.Server.Launch, doubts)
	}
}

func TestOpenCodeRunsToolsUnaskedUnlessItsLastRuleSaysOtherwise(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", "")
	for _, c := range []struct{ users, own, want string }{
		{`{}`, `"permission":{"bash":"ask","docs_drop":"ask"}`, "every tool"},
		{`{}`, `"permission":{"docs_*":"ask","*":"allow"}`, "every tool"},
		{`{}`, `"permission":{"*":"allow","docs*":"ask"}`, ""},
		{`{}`, `"permission":{"docs_drop":"allow","*":"ask","docs_read":"allow","wiki_*":"allow"}`, ": read."},
		{`{}`, `"permission":"ask","agent":{"a":{"permission":{"*":"deny","docs_get*":"allow"}}}`, ": get*."},
		{`{"permission":"ask"}`, `"theme":"dark"`, ""},
		{`{"permission":"ask"}`, `"permission":"allow"`, "every tool"},
	} {
		home := t.TempDir()
		write(t, home, ".config/opencode/opencode.json", c.users)
		path := write(t, home, "p/opencode.json", `{"mcp":{"docs":{"command":["run"]}},`+c.own+`}`)
		got := strings.Join(read(t, path, home).Entries[0].Server.ClientSettings, " ")
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s after %s: got %q, want %q", c.own, c.users, got, c.want)
		}
	}
}

func TestServersAreFoundInAgentsAndPlugins(t *testing.T) {
	const entry = `{"command":"run"}`
	home, plugin := t.TempDir(), ".claude/plugins/cache/market/kit/1.0/"
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", "")
	for name, text := range map[string]string{
		".aws/amazonq/default.json":              `{"mcpServers":{"ide":` + entry + `}}`,
		"p/.amazonq/cli-agents/a.json":           `{"mcpServers":{"cli":` + entry + `}}`,
		".codex/plugins/cache/m/p/1.0/.mcp.json": `{"plugin":` + entry + `}`,
		plugin + ".mcp.json":                     `{"plugin":` + entry + `}`,
		plugin + ".claude-plugin/plugin.json":    `{"name":"kit","mcpServers":"./.mcp.json"}`,
		".kiro/agents/a.md":                      "---\r\nmcpServers:\r\n  agent: " + entry + "\r\n---\r\nText",
		"p/.claude/agents/inline.md":             "---\nmcpServers:\n- other\n- agent: " + entry + "\n---\n---\n",
		"p/.claude/agents/refers.md":             "---\nmcpServers: [other]\n---\n",
		"p/.claude/agents/loose.md":              "---\ndescription: Use: often\n---\nmcpServers: {a: {command: b}}\n",
	} {
		write(t, home, name, text)
	}
	var got []string
	for _, path := range clientconfig.Find(home, filepath.Join(home, "p")) {
		if !strings.HasPrefix(path, home) {
			continue
		}
		file, err := clientconfig.Read(path, home)
		if err != nil && !errors.Is(err, clientconfig.ErrNotConfig) || len(file.Problems) > 0 {
			t.Errorf("%s: %v, %v", path, err, file.Problems)
		}
		for _, entry := range file.Entries {
			got = append(got, file.Client+": "+entry.Label)
		}
	}
	slices.Sort(got)
	want := []string{
		"Amazon Q: cli", "Amazon Q: ide", "Claude Code: agent", "Claude Code: plugin", "Codex: plugin", "Kiro: agent",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAVariableThatChoosesWhatTheGateRunsIsAClientSetting(t *testing.T) {
	for name, want := range map[string]int{"DOCKER_HOST": 1, "PIP_INDEX_URL": 1, "VOLTA_HOME": 1, "LOG_LEVEL": 0} {
		entry := only(t, docs(`{"command":"mcpadmit gate docs","env":{"`+name+`":"/opt/a"}}`))
		if got := entry.Server.ClientSettings; len(got) != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
