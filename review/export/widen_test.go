package export_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	"mcpadmit/records"
	"mcpadmit/review/export"
	"mcpadmit/review/internal/recordtest"
)

// offering replaces the tools. A name that starts with "-" is left out.
func offering(t *testing.T, names ...string) edit {
	return func(r *records.Record) {
		context := &r.Snapshots[0]
		context.Definitions, context.ExcludedTools = nil, nil
		for _, name := range names {
			name, leftOut := strings.CutPrefix(name, "-")
			context.Definitions = append(context.Definitions, recordtest.Define(t, records.KindTool, `{"name":"`+name+`"}`))
			if leftOut {
				context.ExcludedTools = append(context.ExcludedTools, name)
			}
		}
	}
}

func sending(headers map[string]records.Template) edit {
	return func(r *records.Record) { r.Launch.Headers = headers }
}

// compact is an export's body without white space.
func compact(output export.Output) string {
	return strings.Join(strings.Fields(string(output.Body)), "")
}

func wantIn(t *testing.T, output export.Output, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(compact(output), part) && !noted(output, part) {
			t.Errorf("no %s in\n%s\n%q", part, output.Body, output.Notes)
		}
	}
}

func TestClientsReachAGatesRecordOnlyThroughTheGate(t *testing.T) {
	docs := subject(t, "docs", enforcedBy(records.PointGate), at("https://real.example.com/${TENANT:-a}"),
		poisoned(records.VerdictConfirmed), status(records.StatusNeedsReReview, records.Change{Kind: records.DescriptionChanged, Tool: "edit"}),
		func(r *records.Record) { r.Snapshots[0].Credential.BearerEnv = "TOKEN" })
	entry := `"command":"/bin/m","args":["gate","docs"],"env":{"TENANT":"${TENANT:-}","TOKEN":"${TOKEN}"}`
	rule := `"allowedMcpServers":[{"serverCommand":["/bin/m","gate","docs"]}],"deniedMcpServers":[]`
	for name, want := range map[export.Name]string{
		export.Gate: entry, export.ClaudeCodeMCP: entry, export.Gemini: entry, export.ClaudeCode: rule, export.Copilot: rule,
		export.GeminiPolicy: `mcpName="docs"toolName="edit"`, export.Codex: `args=["gate","docs"]env_vars=["TENANT","TOKEN"]`,
	} {
		output := render(t, name, export.Options{Program: "/bin/m"}, docs)
		wantIn(t, output, want)
		if output.Omitted || noted(output, "Warning") || strings.Contains(string(output.Body), "real.example.com") {
			t.Errorf("%s: %s\n%q", name, output.Body, output.Notes)
		}
		wantIn(t, render(t, name, export.Options{}, docs), "Give --program an absolute path")
	}
	wantIn(t, render(t, export.Copilot, export.Options{CallLog: "/calls"}, docs), `"docs","--log","/calls"]`)
}

func TestGeminiSettingsAdmitNoMoreThanTheRecords(t *testing.T) {
	none := render(t, export.Gemini, export.Options{}, subject(t, "old", status(records.StatusRevoked)))
	sameJSON(t, export.Gemini, none.Body, `{"mcpServers":{},
		"mcp":{"allowed":["mcpadmit-no-server-is-approved"],"excluded":["old","mcpadmit-no-server-is-approved"]}}`)
	brackets := subject(t, "mcp", offering(t, "-drop", "drop(preview)", "later(a)(b)", "read", "read(all)"))
	wantIn(t, render(t, export.Gemini, export.Options{}, brackets),
		`"excludeTools":["drop","later","later(a)"]`, `"allowed":["mcp-server"]`, "Install both")
	if output := render(t, export.Gemini, export.Options{}, subject(t, "a", sending(map[string]records.Template{"X": "$HOME"}))); !output.Omitted {
		t.Errorf("a literal that Gemini CLI would expand:\n%s", output.Body)
	}
}

func TestTheGeminiPolicyAsksAboutApprovedToolsAndDeniesTheRest(t *testing.T) {
	type rule struct {
		MCPName, ToolName, Decision string
		Priority                    int
	}
	long := strings.Repeat("a", 40) + strings.Repeat("b", 30)
	output := render(t, export.GeminiPolicy, export.Options{}, subject(t, "old", status(records.StatusRevoked)),
		subject(t, "docs.v2", offering(t, "*", long, "get 😀", "-purge")), subject(t, strings.Repeat("z", 30), offering(t, long)))
	var policy struct{ Rule []rule }
	if err := toml.Unmarshal(output.Body, &policy); err != nil {
		t.Fatal(err)
	}
	want := []rule{
		{"*", "*", "deny", 100}, {"docs-v2", "_", "ask_user", 200},
		{"docs-v2", long[:18] + "..." + long[40:], "ask_user", 200}, {"docs-v2", "get___", "ask_user", 200},
	}
	if diff := cmp.Diff(want, policy.Rule); diff != "" || !output.Omitted || !noted(output, "stays denied") {
		t.Errorf("%s%q", diff, output.Notes)
	}
}

func TestGoogleRulesNameServicesAndStayWithinTheLimit(t *testing.T) {
	for _, host := range []string{"alloydb.us-central1.rep", "europe-west4-alloydb", "AlloyDB.mtls"} {
		output := render(t, export.GCPIAM, export.Options{}, subject(t, "a", at("https://"+host+".googleapis.com/mcp")))
		wantIn(t, output, "resource.service=='alloydb.googleapis.com'")
	}
	var many []export.Subject
	for i := range 14 {
		tools := offering(t, strings.Split("abcdefghijklmnopqrst", "")...)
		many = append(many, subject(t, fmt.Sprintf("s%02d", i), at(fmt.Sprintf("https://s%d.googleapis.com/mcp", i)), tools))
	}
	output := render(t, export.GCPIAM, export.Options{}, many...)
	for line := range strings.Lines(string(output.Body)) {
		if len(regexp.MustCompile(`&&|\|\||!\(`).FindAllString(line, -1)) > 12 {
			t.Errorf("too many operators: %s", line)
		}
	}
	wantIn(t, output, "s13 is omitted", "'s12.googleapis.com'", "'s','t']")
	shared := render(t, export.GCPIAM, export.Options{},
		subject(t, "a", at(google), offering(t, "drop", "list")), subject(t, "b", at(google), offering(t, "-drop", "read")))
	wantIn(t, shared, "in['list','read']", "b leaves it out")
}

func TestAHeaderIsCarriedRefusedOrNamed(t *testing.T) {
	readOnly := subject(t, "docs", at(google), sending(map[string]records.Template{"X-Readonly": "true", "X-Key": "${KEY}"}))
	for _, format := range serverFormats() {
		if format.Name != export.Gate && format.Name != export.GeminiPolicy {
			wantIn(t, render(t, format.Name, export.Options{}, readOnly), "X-Readonly")
		}
	}
	wantIn(t, render(t, export.Foundry, export.Options{}, readOnly), `"headers":{"X-Readonly":"true"}`, "supply these headers: X-Key")
	wantIn(t, render(t, export.AgentCoreStatic, export.Options{}, readOnly), "docs is omitted")
}

func TestAgentCoreIsToldHowToSendTheCredential(t *testing.T) {
	keyed := subject(t, "docs", sending(map[string]records.Template{"X-Key": "Token ${KEY}"}))
	wantIn(t, render(t, export.AgentCoreStatic, export.Options{ProviderARN: "arn:v/apikeycredentialprovider/k"}, keyed),
		`"credentialLocation":"HEADER","credentialParameterName":"X-Key","credentialPrefix":"Token"`)
	signedIn := subject(t, "docs", func(r *records.Record) {
		r.Snapshots[0].Credential.OAuth = &records.OAuth{Grant: records.GrantAuthorizationCode}
	})
	wantIn(t, render(t, export.AgentCoreStatic, export.Options{ProviderARN: "arn:p"}, signedIn), "Give --return-url")
	wantIn(t, render(t, export.AgentCoreStatic, export.Options{ProviderARN: "arn:p", ReturnURL: "https://example.com/"}, signedIn),
		`"defaultReturnUrl":"https://example.com/"`)
}

func TestAnAllowListSaysWhatItBlocksBesides(t *testing.T) {
	output := render(t, export.ClaudeCode, export.Options{}, subject(t, "a", running("npx", "a@1.0.0"), offering(t, "-get.x", "get_x")))
	wantIn(t, output, "cmd /c", "get_x of a is approved but will be hidden")
}

func TestAGeminiRuleLetsInNoLeftOutToolOfTheSameMappedName(t *testing.T) {
	output := render(t, export.GeminiPolicy, export.Options{}, subject(t, "docs", offering(t, "-get x", "get_x", "read")))
	wantIn(t, output, `toolName="read"`, "its rule would let in get x too")
	if !output.Omitted || strings.Contains(compact(output), "get_x") {
		t.Errorf("got %s", output.Body)
	}
}
