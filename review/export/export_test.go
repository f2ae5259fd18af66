package export_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review/export"
	"mcpadmit/review/internal/recordtest"
)

type edit = func(*records.Record)

const role = "arn:aws:iam::111122223333:role/pipeline"

func subject(t *testing.T, name string, edits ...edit) export.Subject {
	return export.Subject{Record: recordtest.Approved(t, name, append([]edit{enforcedBy(records.PointOther)}, edits...)...)}
}

func enforcedBy(point records.Point) edit {
	return func(r *records.Record) { r.Enforcement.Point = point }
}

func at(url string) edit { return func(r *records.Record) { r.Launch = records.Launch{URL: url} } }

func running(command ...string) edit {
	return func(r *records.Record) { r.Launch = records.Launch{Command: command} }
}

func status(s records.Status, triggers ...records.Change) edit {
	return func(r *records.Record) {
		r.Status = s
		for _, change := range triggers {
			r.Triggers = append(r.Triggers, records.Trigger{Change: change})
		}
	}
}

func poisoned(verdict records.Verdict) edit {
	return func(r *records.Record) {
		finding := records.Finding{Check: "c", Class: records.ClassPoisoning, Message: "asks for a secret"}.In(r.Snapshots[0].Definitions[2])
		r.Findings = append(r.Findings, records.RuledFinding{Finding: finding, Ruling: records.Ruling{Verdict: verdict, Reason: "a test tool"}})
	}
}

func render(t *testing.T, name export.Name, options export.Options, subjects ...export.Subject) export.Output {
	t.Helper()
	output, err := export.Render(name, subjects, options)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return output
}

func sameJSON(t *testing.T, name export.Name, got []byte, want string) {
	t.Helper()
	var a, b any
	if err := errors.Join(json.Unmarshal([]byte(want), &a), json.Unmarshal(got, &b)); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if diff := cmp.Diff(a, b); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

func noted(output export.Output, text string) bool {
	return strings.Contains(strings.Join(output.Notes, "\n"), text)
}

// serverFormats are those that carry servers.
func serverFormats() []export.Format {
	return slices.DeleteFunc(export.Formats(), func(f export.Format) bool { return f.Point == "" || f.Name == export.AgentCoreSCP })
}

const google = "https://storage.googleapis.com/mcp"

func TestShapes(t *testing.T) {
	docs := subject(t, "com.example/docs", at(google), recordtest.Rewritten(t, "Edits."), func(r *records.Record) {
		r.Snapshots[0].Credential.BearerEnv, r.Enforcement.RefreshRole = "TOKEN", role
	})
	old := subject(t, "old", running("npx", "old@1.0.0"), status(records.StatusRevoked))
	draft := subject(t, "draft", status(records.StatusDraft))
	lists := `"allowedMcpServers":[{"serverUrl":"URL"}],"deniedMcpServers":[{"serverCommand":["npx","old@1.0.0"]}]`
	client := `"com_example_docs":{"type":"http","url":"URL","headers":{"Authorization":"Bearer ${TOKEN}"}`
	target := `{"gatewayIdentifier":"gw","name":"com-example-docs","description":"Admitted by record ` + string(docs.Record.Digest) + `",
		"credentialProviderConfigurations":[{"credentialProviderType":"OAUTH","credentialProvider":{"oauthCredentialProvider":{"providerArn":"arn:p","scopes":[],"grantType":"CLIENT_CREDENTIALS"}}}],
		"targetConfiguration":{"mcp":{"mcpServer":{"endpoint":"URL",`
	denyRule := `{"denyRule":{"deniedPrincipals":["principalSet://goog/public:all"],"deniedPermissions":["mcp.googleapis.com/tools.call"],
		"denialCondition":{"title":"Only admitted MCP tools","expression":"resource.service `
	for name, want := range map[export.Name]string{
		export.Gate: `{"mcpServers":{"com_example_docs":{"type":"stdio","command":"/bin/m","args":["gate","com.example/docs","--db","/m.db"],
			"env":{"TOKEN":"${TOKEN}"}}}}`,
		export.ClaudeCode:       `{"allowManagedMcpServersOnly":true,` + lists + `,"permissions":{"deny":["mcp__com_example_docs__purge"]}}`,
		export.Copilot:          `{` + lists + `}`,
		export.ClaudeCodeMCP:    `{"mcpServers":{` + client + `}}}`,
		export.Gemini:           `{"mcpServers":{` + strings.ReplaceAll(client, "_", "-") + `,"includeTools":["edit","search"]}},"mcp":{"allowed":["com-example-docs"],"excluded":["old"]}}`,
		export.Foundry:          `{"type":"mcp","server_label":"com_example_docs","server_url":"URL","allowed_tools":["edit","search"],"require_approval":"always","project_connection_id":"conn"}`,
		export.AgentCoreDefault: target + `"listingMode":"DEFAULT"}}}}`,
		export.AgentCoreStatic: target + `"mcpToolSchema":{"inlinePayload":"{\"tools\":[{\"description\":\"Edits.\",\"name\":\"edit\"},` +
			`{\"description\":\"Finds\\u200b pages.\",\"inputSchema\":{\"const\":12345678901234567890,\"maximum\":1.0},\"name\":\"search\"}]}"}}}}}`,
		export.AgentCoreSCP: `{"Version":"2012-10-17","Statement":[{"Sid":"DenyTargetRefreshOutsideAdmission","Effect":"Deny","Resource":"*",
			"Action":["bedrock-agentcore:CreateGatewayTarget","bedrock-agentcore:UpdateGatewayTarget","bedrock-agentcore:SynchronizeGatewayTargets"],
			"Condition":{"ArnNotLike":{"aws:PrincipalArn":"` + role + `"}}}]}`,
		export.GCPIAM: `{"displayName":"Only admitted MCP tools","rules":[` + denyRule + `!= 'storage.googleapis.com'"}}},` + denyRule +
			`== 'storage.googleapis.com' && !(api.getAttribute('mcp.googleapis.com/tool.name', '') in ['edit', 'search'])"}}}]}`,
	} {
		options := export.Options{Program: "/bin/m", Database: "/m.db", GatewayID: "gw", ProviderARN: "arn:p", ConnectionID: "conn"}
		output := render(t, name, options, old, docs, draft)
		sameJSON(t, name, output.Body, strings.ReplaceAll(want, "URL", google))
		if output.Omitted || !noted(output, "It does not pin") || name != export.AgentCoreSCP && !noted(output, "names the enforcement point other") {
			t.Errorf("%s: omitted %t, notes %q", name, output.Omitted, output.Notes)
		}
		if !bytes.Equal(output.Body, render(t, name, options, draft, docs, old).Body) {
			t.Errorf("%s depends on the order of its subjects", name)
		}
	}
}

func TestTheGateIsConfinedIfTheRecordSaysSo(t *testing.T) {
	for sandbox, want := range map[string]bool{"mcpadmit gate --sandbox": true, "a container": false} {
		files := subject(t, "files", running("npx", "files@1.0.0"), func(r *records.Record) { r.ExecutionContext.Sandbox = sandbox })
		if body := render(t, export.Gate, export.Options{}, files).Body; bytes.Contains(body, []byte(`"--sandbox"`)) != want {
			t.Errorf("confined by %s:\n%s", sandbox, body)
		}
	}
}

func TestCodexIsTOMLThatKeepsTextAsText(t *testing.T) {
	const odd = "a\"\\\n\u202e\U000E0041"
	output := render(t, export.Codex, export.Options{},
		subject(t, "files", running("npx", odd), func(r *records.Record) { r.Launch.Env = map[string]records.Template{"KEY": "${KEY}", "MODE": "ro"} }),
		subject(t, "docs", func(r *records.Record) {
			r.Snapshots[0].Credential = records.Context{BearerEnv: "TOKEN", Headers: map[string]records.Template{"X-Key": "${KEY}"}}
		}),
		subject(t, "old", status(records.StatusExpired)),
		subject(t, "renamed", running("x"), func(r *records.Record) { r.Launch.Env = map[string]records.Template{"KEY": "${OTHER}"} }))
	var parsed map[string]any
	if err := toml.Unmarshal(output.Body, &parsed); err != nil || safe.CountHidden(string(output.Body)) > 0 || !output.Omitted {
		t.Fatalf("%v, omitted %t:\n%s", err, output.Omitted, output.Body)
	}
	got, _ := json.Marshal(parsed)
	sameJSON(t, export.Codex, got, `{"mcp_servers":{
		"docs":{"url":"https://mcp.example.com/docs","bearer_token_env_var":"TOKEN","env_http_headers":{"X-Key":"KEY"},"enabled_tools":["edit","search"]},
		"files":{"command":"npx","args":["a\"\\\n\u202e\udb40\udc41"],"env":{"MODE":"ro"},"env_vars":["KEY"],"enabled_tools":["edit","search"]},
		"old":{"url":"https://mcp.example.com/docs","enabled":false}}}`)
}

func TestWhoIsAllowed(t *testing.T) {
	drifted := records.Change{Kind: records.DescriptionChanged, Tool: "edit"}
	exposed := subject(t, "docs", at(google), status(records.StatusNeedsReReview, drifted))
	exposed.Exposed = true
	stored := []export.Name{export.Gate, export.AgentCoreStatic}
	for title, test := range map[string]struct {
		subject         export.Subject
		allowedIn       []export.Name
		denied, omitted bool
	}{
		"draft":        {subject: subject(t, "docs", at(google), status(records.StatusAwaitingSignOff))},
		"rejected":     {subject: subject(t, "docs", at(google), status(records.StatusRejected)), denied: true},
		"expired":      {subject: subject(t, "docs", at(google), status(records.StatusExpired)), denied: true},
		"revoked":      {subject: subject(t, "docs", at(google), status(records.StatusRevoked)), denied: true},
		"exposed":      {subject: exposed, denied: true},
		"held":         {subject: subject(t, "docs", at(google), status(records.StatusNeedsReReview, drifted)), allowedIn: stored, denied: true},
		"new operator": {subject: subject(t, "docs", at(google), status(records.StatusNeedsReReview, records.Change{Kind: records.OperatorChanged})), allowedIn: stored[:1], denied: true},
		"poisoned":     {subject: subject(t, "docs", at(google), poisoned(records.VerdictConfirmed)), allowedIn: stored, omitted: true},
		"variable":     {subject: subject(t, "docs", at(google+"/${PATH}")), allowedIn: stored[:1], omitted: true},
	} {
		for _, format := range serverFormats() {
			output := render(t, format.Name, export.Options{}, test.subject)
			body, deniedPart, _ := strings.Cut(string(output.Body), "deniedMcpServers")
			allowed := strings.Contains(body, "storage.googleapis.com") && !strings.Contains(body, "enabled = false") || strings.Contains(body, `"gate"`) || strings.Contains(body, "ask_user")
			if want := slices.Contains(test.allowedIn, format.Name); allowed != want || want && output.Omitted || test.omitted && !want && !output.Omitted {
				t.Errorf("%s in %s: allowed %t, omitted %t:\n%s", title, format.Name, allowed, output.Omitted, output.Body)
			}
			if format.Name == export.Copilot && strings.Contains(deniedPart, google) != test.denied {
				t.Errorf("%s in %s: want denied %t:\n%s", title, format.Name, test.denied, output.Body)
			}
		}
	}
}

func TestNoRuleIsWidened(t *testing.T) {
	output := render(t, export.ClaudeCode, export.Options{},
		subject(t, "star", at("https://*.example.com/mcp")), subject(t, "dollar", running("npx", "$PKG")),
		subject(t, "gone", at("https://example.com/*"), status(records.StatusRevoked)),
		subject(t, "a*__b", at("https://mcp.example.com?v=1"), func(r *records.Record) {
			r.Snapshots[0].Definitions = records.Listing{recordtest.Define(t, records.KindTool, `{"name":"x*"}`)}
			r.Snapshots[0].ExcludedTools = []string{"x*"}
		}))
	sameJSON(t, export.ClaudeCode, output.Body, `{"allowManagedMcpServersOnly":true,"allowedMcpServers":[{"serverUrl":"https://mcp.example.com/?v=1"}],
		"deniedMcpServers":[{"serverName":"gone"}],"permissions":{"deny":["mcp__a_b__x_"]}}`)
	if !output.Omitted || !noted(output, "star is omitted") || !noted(output, "dollar is omitted") {
		t.Errorf("notes: %q", output.Notes)
	}
	sameJSON(t, export.Copilot, render(t, export.Copilot, export.Options{}).Body, `{"allowedMcpServers":[],"deniedMcpServers":[]}`)
	if _, err := export.Render(export.AgentCoreSCP, nil, export.Options{RefreshRole: "arn:aws:iam::*:role/x"}); !errors.Is(err, records.ErrRefused) {
		t.Errorf("a wildcard role: got %v", err)
	}
	quoted := subject(t, "docs", at(google), func(r *records.Record) {
		r.Snapshots[0].Definitions = records.Listing{recordtest.Define(t, records.KindTool, `{"name":"a' || true || '"}`)}
	})
	if body := render(t, export.GCPIAM, export.Options{}, quoted).Body; !bytes.Contains(body, []byte(`'a\\' || true || \\''`)) {
		t.Errorf("a tool's name escaped its string:\n%s", body)
	}
}

func TestLabelsAndContexts(t *testing.T) {
	two := subject(t, "docs", func(r *records.Record) {
		r.Snapshots = append(r.Snapshots, r.Snapshots[0])
		r.Snapshots[0].Label = "admin"
	})
	labels := func(options export.Options, subjects ...export.Subject) []string {
		var settings struct {
			MCP struct {
				Allowed []string `json:"allowed"`
			} `json:"mcp"`
		}
		if err := json.Unmarshal(render(t, export.Gemini, options, subjects...).Body, &settings); err != nil {
			t.Fatal(err)
		}
		return settings.MCP.Allowed
	}
	if got := labels(export.Options{}, two); !slices.Equal(got, []string{"docs-admin", "docs-default"}) {
		t.Errorf("all contexts: %q", got)
	}
	if got := labels(export.Options{Context: "admin"}, two, subject(t, "mail")); !slices.Equal(got, []string{"docs"}) {
		t.Errorf("one context: %q", got)
	}
	if got := labels(export.Options{}, subject(t, "a.b"), subject(t, "a-b")); len(got) != 2 || got[0] != "a-b" || got[1] == "a-b" {
		t.Errorf("names that share a label: %q", got)
	}
	if _, err := export.Render(export.Foundry, []export.Subject{two}, export.Options{ConnectionID: "c"}); !errors.Is(err, records.ErrInvalid) {
		t.Errorf("one credential for two entries: got %v", err)
	}
}

func TestDenyEntry(t *testing.T) {
	want := map[records.Point]string{
		records.PointGate: "mcpadmit revoke docs --reason", records.PointClaudeCode: `{"deniedMcpServers":[{"serverUrl":"` + google + `"}]}`,
		records.PointCopilot: `"deniedMcpServers"`, records.PointGemini: `{"mcp":{"excluded":["docs"]}}`, records.PointCodex: "enabled = false",
		records.PointGCPIAM: `"resource.service == 'storage.googleapis.com'"`, records.PointFoundry: "server_label is docs", records.PointOther: google,
		records.PointAgentCoreStatic: "target docs", records.PointAgentCoreDefault: "target docs", records.PointAgentCoreDynamic: "target docs",
	}
	for _, profile := range records.PointProfiles() {
		got := export.DenyEntry(recordtest.Approved(t, "docs", at(google), func(r *records.Record) { r.Enforcement.Point = profile.Point }))
		if want[profile.Point] == "" || !strings.Contains(got, want[profile.Point]) {
			t.Errorf("%s: got %s", profile.Point, got)
		}
	}
}
