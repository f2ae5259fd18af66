package clientconfig_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
)

func TestSettingsThatWidenAServerAreRecorded(t *testing.T) {
	for document, want := range map[string]string{
		docs(`{` + local + `,"autoApprove":["write","read"]}`):                        "(autoApprove): read, write",
		docs(`{` + local + `,"trust":true}`):                                          "every tool (trust)",
		docs(`{` + local + `,"sandboxEnabled":true}`):                                 "every tool (sandboxEnabled)",
		docs(`{` + local + `,"envFile":"prod.env"}`):                                  "prod.env",
		docs(`{"url":` + remote + `,"headersHelper":"/opt/get-headers.sh -v"}`):       "(headersHelper): /opt/get-headers.sh -v",
		docs(`{"url":` + remote + `,"oauth":{"scopes":"write read"}}`):                "scopes: read, write",
		"[mcp_servers.a]\ncommand='a'\ndefault_tools_approval_mode='approve'":         "default_tools_approval_mode is approve",
		"[mcp_servers.a]\ncommand='a'\n[mcp_servers.a.tools.b]\napproval_mode='auto'": "the tool b",
	} {
		if got := only(t, document).Server.ClientSettings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s: got %q, want %q", document, got, want)
		}
	}
	if got := only(t, docs(`{`+local+`,"autoApprove":[],"trust":false}`)).Server.ClientSettings; len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestAPreRegisteredClientIsKept(t *testing.T) {
	want := records.OAuth{Grant: records.GrantAuthorizationCode, ClientID: "app", Scopes: []string{"read", "write"}, ClientSecretEnv: "S", CallbackPort: 8123}
	for _, settings := range []string{
		`"oauth":{"clientId":"app","clientSecret":"${S}","callbackPort":8123,"scopes":"write read"}`,
		`"auth":{"CLIENT_ID":"app","CLIENT_SECRET":"${env:S}","callbackPort":8123,"scopes":["read","write"]}`,
	} {
		if difference := cmp.Diff(&want, only(t, docs(`{"url":`+remote+`,`+settings+`}`)).Server.Contexts[0].OAuth); difference != "" {
			t.Errorf("%s\n%s", settings, difference)
		}
	}
}

func TestOffSwitchesAreSeen(t *testing.T) {
	const two = `"mcpServers":{"off":{"command":"a"},"on":{"command":"b"}}`
	for _, document := range []string{
		`{"mcpServers":{"off":{"command":"a","disabled":true},"on":{"command":"b","disabled":false}}}`,
		"[mcp_servers.off]\ncommand='a'\nenabled=false\n[mcp_servers.on]\ncommand='b'\nenabled=true",
		`{` + two + `,"mcp":{"excluded":["off"]}}`, `{` + two + `,"mcp":{"allowed":["on"]}}`,
		`{"projects":{"/a":{` + two + `,"disabledMcpServers":["off"]},"/b":{"disabledMcpServers":["on"]}}}`,
	} {
		if entries := parse(t, document).Entries; len(entries) != 2 || !entries[0].Disabled || entries[1].Disabled {
			t.Errorf("%s: got %+v", document, entries)
		}
	}
}

func TestOnlyThePublishedBridgeIsLookedThrough(t *testing.T) {
	server := only(t, docs(`{"command":"cmd /c npx -y mcp-remote@0.1.2 --header \"X-Team: ${TEAM}\" https://example.com/sse 3334 --transport sse-only",
		"env":{"NODE_OPTIONS":"--require /a.js"}}`)).Server
	want := records.Launch{URL: "https://example.com/sse", Transport: records.TransportSSE, Headers: templates{"X-Team": "${TEAM}"}}
	if settings := strings.Join(server.ClientSettings, ""); !cmp.Equal(server.Launch, want) ||
		!strings.Contains(settings, "mcp-remote@0.1.2") || !strings.Contains(settings, "NODE_OPTIONS=--require /a.js") {
		t.Errorf("got %+v", server)
	}
	for _, runner := range []string{"npx --registry=https://example.org mcp-remote", "npx -p other -p mcp-remote mcp-remote", "npx mcp-remote@npm:other", "npx mcp-remote-plus"} {
		if launch := only(t, docs(`{"command":"`+runner+` https://example.com"}`)).Server.Launch; !launch.Local() {
			t.Errorf("%s was taken for the bridge", runner)
		}
	}
}

func TestTheGateIsRecognised(t *testing.T) {
	for command, want := range map[string]*clientconfig.Gate{
		"mcpadmit gate docs": {Name: "docs"},
		"/usr/bin/mcpadmit --db a.db gate --context=admin docs":      {Name: "docs", Context: "admin", Database: "a.db"},
		"mcpadmit.exe gate --record docs.json":                       {Record: "docs.json"},
		"mcpadmit gate --sandbox docs --record all.json --digest 00": {Name: "docs", Record: "all.json", Digest: "00", Sandbox: true},
		"mcpadmit gate":      nil,
		"mcpadmit show gate": nil,
		"other gate docs":    nil,
	} {
		if got := only(t, docs(`{"command":"`+command+`"}`)).Gate; !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestSameNoticesWhatCanMatter(t *testing.T) {
	run := []string{"npx", "docs@1.2.3"}
	launches := []records.Launch{
		{Command: run}, {Command: []string{"npx", "docs@1.2.4"}}, {Command: []string{"/tmp/npx", "docs@1.2.3"}},
		{Command: append(slices.Clone(run), "-y")}, {Command: run, Dir: "/a"},
		{Command: run, Env: templates{"A": "${B}"}}, {Command: run, Env: templates{"A": "${C}"}}, {Command: run, Env: templates{"A": "${B:-d}"}},
		{Command: run, Env: templates{"A": "x${MCPADMIT_DOCS_A}"}}, {Command: run, Env: templates{"B": "${MCPADMIT_DOCS_A}"}},
		{URL: "https://example.com/mcp"}, {URL: "https://example.com/MCP"}, {URL: "http://example.com/mcp"}, {URL: "https://example.com:80/mcp"},
		{URL: "https://example.com/mcp?a=1"}, {URL: "https://example.com/mcp", Headers: templates{"X-Readonly": "true"}},
	}
	for i, a := range launches {
		for j, b := range launches {
			if clientconfig.Same(a, b) != (i == j) {
				t.Errorf("Same(%+v, %+v) is %v", a, b, i != j)
			}
		}
	}
}
