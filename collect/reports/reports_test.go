package reports_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/collect/reports"
	"mcpadmit/records"
)

var today = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func define(kind records.Kind, body string) records.Definition {
	definition, err := records.NewDefinition(kind, []byte(body))
	if err != nil {
		panic(err)
	}
	return definition
}

var docs = reports.Options{Server: "docs", Today: today, Listing: records.Listing{
	define(records.KindTool, `{"name": "fetch", "description": "Get a page"}`),
	define(records.KindTool, `{"name": "search", "description": "Find pages"}`),
	define(records.KindPrompt, `{"name": "search", "description": "Ask well"}`),
	define(records.KindResource, `{"uri": "ui://panel", "name": "panel"}`),
}}

func parse(t *testing.T, document string, opts reports.Options) reports.Report {
	t.Helper()
	report, err := reports.Parse([]byte(document), opts)
	if err != nil {
		t.Fatalf("%v\n%s", err, document)
	}
	return report
}

// wantFindings compares findings, each written as "check class severity place: message".
func wantFindings(t *testing.T, report reports.Report, want ...string) {
	t.Helper()
	var got []string
	for _, finding := range report.Findings {
		got = append(got, fmt.Sprintf("%s %s %s %s/%s: %s", finding.Check, finding.Class, finding.Severity, finding.Kind, finding.Name, finding.Message))
		if definition, _ := docs.Listing.Find(finding.Ref()); definition.SHA256 != finding.SHA256 || finding.Scanner == "" || finding.ID == "" {
			t.Errorf("not bound to its text and scanner: %+v", finding)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

const sarifLog = `{"version": "2.1.0", "runs": [{
	"tool": {"driver": {"name": "Code Scan", "semanticVersion": "3.1.0", "globalMessageStrings": {"g": {"text": "Global {0}"}}, "rules": [
		{"id": "R1", "name": "PromptInjection", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "{1} in {{{0}}} {7}"}}},
		{"id": "R2", "properties": {"security-severity": 9.1, "class": 4}}]},
		"extensions": [{"name": "pack", "rules": [{"id": "R9", "defaultConfiguration": {"level": "note"}}]}]},
	"invocations": [{"executionSuccessful": true, "endTimeUtc": "2026-11-20T23:00:00Z"}],
	"results": [
		{"ruleIndex": 0, "message": {"id": "m", "arguments": ["text", "Orders"]}, "locations": [{"logicalLocations": [{"name": "search", "kind": "tool"}]}]},
		{"ruleId": "R2", "message": {"text": "SQL injection"}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": "db.js"}, "region": {"startLine": 3}}}]},
		{"ruleId": "R3", "ruleIndex": 99, "message": {"id": "g", "arguments": ["note"]}, "suppressions": [{"kind": "inSource"}]},
		{"ruleId": "R4", "kind": "review", "message": {"text": "Look"}, "properties": {"toolName": "gone"}},
		{"ruleId": "R9", "message": {"text": "Shadowed variable"}},
		{"ruleId": "R9", "message": {"text": "Shadowed variable"}},
		{"ruleId": "R1", "kind": "pass", "message": {"text": "Fine"}},
		{"ruleId": "R1", "baselineState": "absent", "message": {"text": "Fixed"}}]}]}`

func TestSARIF(t *testing.T) {
	report := parse(t, "\ufeff"+sarifLog, docs)
	wantFindings(t, report,
		"x-code-scan-r1 poisoning high tool/search: Orders in {text} {7}",
		"x-code-scan-r2 capability critical /: SQL injection (db.js:3)",
		"x-code-scan-r3 posture medium /: Global note (suppressed in the report)",
		`x-code-scan-r4 posture info /: Look (in the tool "gone", which is in no snapshot)`,
		"x-code-scan-r9 posture low /: Shadowed variable")
	want := records.Evidence{
		Type: records.EvidenceScanner, Name: "Code Scan", Version: "3.1.0", Mode: "not stated", Input: "db.js", Result: "5 findings", Date: "2026-11-20",
		CannotSee: "anything outside the scanner's input and rules, which the report does not describe",
	}
	if diff := cmp.Diff(want, report.Evidence); diff != "" {
		t.Error(diff)
	}
}

func TestOptionsReplaceWhatTheReportSays(t *testing.T) {
	got := parse(t, sarifLog, reports.Options{Version: "4", Mode: "source", Date: today.AddDate(0, 0, -1), Today: today}).Evidence
	if got.Version != "4" || got.Mode != "source" || got.Date != "2026-11-30" || !strings.Contains(got.CannotSee, "whether this code is what runs") {
		t.Errorf("got %+v", got)
	}
	if got := parse(t, sarifLog, reports.Options{Today: today.AddDate(0, -1, 0)}).Evidence; got.Date != "2026-11-01" {
		t.Errorf("a report from the future is dated %s", got.Date)
	}
}

const snykEntities = `"entities": [{"name": "panel", "type": "resource"}, {"name": "search", "type": "tool"}, {"name": "fetch", "type": "tool"}]`

const snykRisks = `{"scan_path_responses": [
	{"path": "other.json", "error": {"message": "no such file"}, "server_risks": [{"name": "mail", "error": {"message": "refused"}}]},
	{"path": "mcp.json", "server_risks": [{"name": "Docs", ` + snykEntities + `, "risk_indexes": {
		"prompt_injection_tool_desc": {"score": 1000, "evidence": "Orders", "affected_tools": [0, 1, 9]},
		"private_data": {"score": 300, "evidence": "Reads the wiki"}, "dangerous_words": null}}]}]}`

func TestSnykRisks(t *testing.T) {
	report := parse(t, snykRisks, docs)
	wantFindings(t, report,
		"x-snyk-agent-scan-private-data capability medium /: Reads the wiki",
		"x-snyk-agent-scan-prompt-injection-tool-desc poisoning critical resource/ui://panel: Orders",
		"x-snyk-agent-scan-prompt-injection-tool-desc poisoning critical tool/search: Orders",
		"x-snyk-agent-scan-prompt-injection-tool-desc poisoning critical /: Orders")
	if got := report.Evidence; got.Failed || got.Input != "Docs in mcp.json" || got.Mode != "metadata" || got.Version != "not stated" || got.Date != "2026-12-01" {
		t.Errorf("got %+v", got)
	}
}

const snykServer = `{"name": "docs", "signature": {"tools": [{"name": "search", "description": "Find pages"}, {"name": "fetch"}],
	"prompts": [{"name": "search"}], "resources": [{"name": "panel"}], "resource_templates": []}}`

const snykIssues = `{"mcp.json": {"path": "mcp.json", "labels": [], "servers": [{"name": "mail", "signature": null}, ` + snykServer + `], "issues": [
	{"code": "E001", "message": "In the prompt", "reference": [1, 0], "extra_data": {"severity": "critical"}},
	{"code": "E002", "message": "In the tool", "reference": [1, 2]},
	{"code": "W015", "message": "A flow", "reference": null},
	{"code": "W099", "message": "Unheard of", "reference": [1, null]},
	{"code": "W003", "message": "Internal", "reference": [1, 2]},
	{"code": "E001", "message": "Another server's", "reference": [0, null]}]}}`

func TestSnykIssuesCountPromptsBeforeTools(t *testing.T) {
	report := parse(t, snykIssues, docs)
	wantFindings(t, report,
		"x-snyk-agent-scan-e001 poisoning critical prompt/search: In the prompt",
		"x-snyk-agent-scan-e002 poisoning high tool/search: In the tool",
		"x-snyk-agent-scan-w015 capability medium /: A flow",
		"x-snyk-agent-scan-w099 posture medium /: Unheard of")
	if report.Evidence.Failed {
		t.Errorf("another server's failure counts: %s", report.Evidence.Result)
	}
}

func ciscoTool(name, rest string) string {
	return `{"item_type": "tool", "tool_name": "` + name + `", ` + rest + `}`
}

const ciscoClean = `"status": "completed", "is_safe": true, "findings": {"yara_analyzer": {"severity": "SAFE", "total_findings": 0}}`

var ciscoResults = `[` + ciscoTool("fetch", ciscoClean) + `,` + ciscoTool("search", `"tool_description": "Find pages", "status": "completed", "is_safe": false, "findings": {
	"yara_analyzer": {"severity": "HIGH", "threat_names": ["PROMPT INJECTION", "CODE EXECUTION"], "threat_summary": "Prompt injection and more", "total_findings": 2},
	"llm_analyzer": {"severity": "SAFE", "threat_summary": "A remark", "total_findings": 1}}`) + `,
	{"item_type": "prompt", "prompt_name": "search", "status": "completed", "is_safe": false, "findings": {"yara_analyzer": {"severity": "SAFE"}}}]`

func TestCiscoWrappersAgree(t *testing.T) {
	for input, document := range map[string]string{
		"not stated":                  ciscoResults,
		"mcp.json":                    `{"mcp.json": ` + ciscoResults + `, "empty.json": []}`,
		"https://mcp.example.com/mcp": `{"server_url": "https://mcp.example.com/mcp", "requested_analyzers": ["yara", "llm"], "scan_results": ` + ciscoResults + `}`,
	} {
		report := parse(t, document, docs)
		wantFindings(t, report,
			"x-cisco-mcp-scanner-llm posture info tool/search: llm (llm): A remark",
			"x-cisco-mcp-scanner-prompt-injection poisoning high tool/search: PROMPT INJECTION (yara): Prompt injection and more",
			"x-cisco-mcp-scanner-code-execution capability high tool/search: CODE EXECUTION (yara): Prompt injection and more",
			"x-cisco-mcp-scanner-flagged posture medium prompt/search: the scanner flagged prompt search and gave no finding")
		if got := report.Evidence; got.Failed || got.Input != input || got.Mode != "metadata (llm, yara)" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAFindingOnOtherTextSaysSo(t *testing.T) {
	report := parse(t, strings.Replace(snykIssues, "Find pages", "Find other things", 1), docs)
	if got := report.Findings[1]; got.Tool != "search" || !strings.Contains(got.Message, "another description") || !report.Evidence.Failed {
		t.Errorf("got %+v and %+v", got, report.Evidence)
	}
}

func TestOnlyAWholeScanReadsAsClean(t *testing.T) {
	const clean = "no rule matched"
	sarif := func(rest string) string {
		return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scan"}}` + rest + `}]}`
	}
	risks := func(path, server string) string {
		return `{"scan_path_responses": [{"path": "mcp.json", ` + path + `"server_risks": [{"name": "docs", ` + server + `}]}]}`
	}
	issues := func(rest string) string { return `{"mcp.json": {"servers": [` + snykServer + `]` + rest + `}}` }
	cisco := func(search string) string {
		return `[` + ciscoTool("fetch", ciscoClean) + `,` + ciscoTool("search", search) + `]`
	}
	for _, test := range [][2]string{
		{clean, sarif(`, "results": []`)},
		{"no list of results", sarif(``)},
		{"no list of results", sarif(`, "results": null`)},
		{"did not finish", sarif(`, "results": [], "invocations": [{"executionSuccessful": false}]`)},
		{"out of memory", sarif(`, "results": [], "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": [{"level": "error", "message": {"text": "out of memory"}}]}]`)},
		{"no scanned server", `{"version": "2.1.0", "runs": null}`},

		{clean, risks(``, snykEntities+`, "risk_indexes": {}`)},
		{"no analysis", risks(``, snykEntities)},
		{"no analysis", risks(``, `"entities": [], "risk_indexes": {}`)},
		{"1 of 2 tools (fetch)", risks(``, `"entities": [{"name": "search", "type": "tool"}], "risk_indexes": {}`)},
		{"401", risks(``, snykEntities+`, "risk_indexes": {}, "error": {"message": "401", "is_failure": false}`)},
		{"analysis_error", risks(`"error": {"category": "analysis_error"}, `, snykEntities+`, "risk_indexes": {}`)},
		{"no such file", `{"scan_path_responses": [{"path": "mcp.json", "error": {"message": "no such file"}}]}`},

		{clean, issues(`, "issues": [], "labels": [[{"destructive": 0}]]`)},
		{"inspect", issues(`, "issues": [], "labels": []`)},
		{"inspect", issues(``)},
		{"X001: no backend", issues(`, "issues": [{"code": "X001", "message": "no backend", "reference": null}]`)},
		{"not inspected", `{"mcp.json": {"servers": [{"name": "docs", "signature": null}], "issues": [], "labels": [[]]}}`},
		{"bad JSON", `{"mcp.json": {"servers": null, "issues": [], "error": {"message": "bad JSON"}}}`},

		{clean, cisco(ciscoClean)},
		{"status failed", cisco(strings.Replace(ciscoClean, "completed", "failed", 1))},
		{"status skipped", cisco(strings.Replace(ciscoClean, "completed", "skipped", 1))},
		{"no verdict", cisco(strings.Replace(ciscoClean, "SAFE", "UNKNOWN", 1))},
		{"no analyzer", cisco(`"status": "completed", "is_safe": true, "findings": {}`)},
		{"1 of 2 tools (search)", cisco(`"tool_description": "Older text", ` + ciscoClean)},
		{"no scanned server", `[]`},
		{"no scanned server", `{"scan_target": "pkg", "scan_results": []}`},
	} {
		words, document := test[0], test[1]
		got := parse(t, document, docs).Evidence
		if !strings.Contains(got.Result, words) || got.Failed == (words == clean) || got.Failed == strings.Contains(got.Result, clean) {
			t.Errorf("%s\ngot %q with failed %t, want %q", document, got.Result, got.Failed, words)
		}
	}
}

func TestSecretsAreNeverKept(t *testing.T) {
	secrets := []string{"envvalue42", "headervalue42", "argvalue42", "urlvalue42", "ghp_" + strings.Repeat("a1", 18)}
	leak := strings.Join(secrets, " then ")
	for _, document := range []string{
		`{"mcp.json": {"servers": [{"name": "docs", "error": {"message": "` + leak + `", "traceback": "` + leak + `"}, "server": {
			"url": "https://mcp.example.com/mcp?token=urlvalue42", "args": ["serve", "--api-key", "argvalue42"],
			"env": {"WIKI_TOKEN": "envvalue42"}, "headers": {"Authorization": "Bearer headervalue42"}}}],
			"issues": [{"code": "W001", "message": "` + leak + `"}]}}`,
		`{"server_url": "https://ops:envvalue42@mcp.example.com/mcp?api_key=urlvalue42", "scan_results": ` + ciscoResults + `}`,
		`{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scan"}}, "invocations": [{"commandLine": "` + leak + `"}], "results": [
			{"message": {"text": "Found ` + secrets[4] + `"}, "locations": [{"physicalLocation": {"region": {"snippet": {"text": "` + leak + `"}}}}]}]}]}`,
	} {
		report := parse(t, document, docs)
		kept := fmt.Sprintf("%+v", report)
		for _, secret := range secrets {
			if strings.Contains(kept, secret) || len(report.Findings) == 0 {
				t.Errorf("%s is kept, or the findings are not, in %s", secret, kept)
			}
		}
	}
}

func TestALongMessageIsCut(t *testing.T) {
	document := strings.Replace(sarifLog, `["text", "Orders"]`, `["text", "`+strings.Repeat("word ", 50_000)+`"]`, 1)
	if got := parse(t, document, docs).Findings[0].Message; len(got) > 4100 || !strings.HasSuffix(got, "word [cut]") {
		t.Errorf("the message has %d bytes", len(got))
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for document, words := range map[string]string{
		``: "cannot read", `<html>`: "cannot read", `null`: "no format", `{}`: "no format", `{"tools": [{"name": "search"}]}`: "no format",
		`[{"name": "search"}]`: "no format", `{"mcpServers": {"docs": {}}}`: "no format",
		`{"version": "1.0.0", "runs": []}`: `version is "1.0.0"`, `{"version": "2.1.0", "runs": [{"results": []}]}`: "name its tool",
		snykRisks: "name one of: Docs, mail", snykIssues: "name one of: docs, mail",
		`[{"server_name": "a", ` + ciscoClean + `}, {"server_name": "b", ` + ciscoClean + `}]`: "name one of: a, b",
	} {
		_, err := reports.Parse([]byte(document), reports.Options{Server: "wiki", Today: today})
		if !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %q", document, err, words)
		}
	}
	if _, err := reports.Parse([]byte(sarifLog), reports.Options{Date: today.AddDate(0, 0, 1), Today: today}); !errors.Is(err, records.ErrInvalid) {
		t.Errorf("a date in the future gives %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{sarifLog, snykRisks, snykIssues, ciscoResults} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		report, err := reports.Parse(document, docs)
		if err != nil && !errors.Is(err, records.ErrInvalid) {
			t.Fatalf("not marked as bad input: %v", err)
		}
		for _, finding := range report.Findings {
			if finding.Class == "" || finding.Class == records.ClassHygiene || finding.Severity == "" || finding.Scanner == "" {
				t.Fatalf("a reviewer would not have to settle %+v", finding)
			}
		}
	})
}

func TestCiscosOtherCommands(t *testing.T) {
	const done = `"status": "completed", `
	const two = `"is_safe": false, "findings": [
		{"severity": "HIGH", "summary": "An order", "analyzer": "YARA", "details": {"threat_type": "PROMPT INJECTION"}},
		{"severity": "LOW", "summary": "A remark", "analyzer": "YARA", "details": null, "mcp_taxonomy": null}]`
	wantFindings(t, parse(t, `[{"prompt_name": "search", `+done+two+`}]`, docs),
		"x-cisco-mcp-scanner-prompt-injection poisoning high prompt/search: PROMPT INJECTION (yara): An order",
		"x-cisco-mcp-scanner-yara posture low prompt/search: yara (yara): A remark")
	for item, want := range map[string]string{
		`"instructions": null, ` + done + `"is_safe": true, "findings": []`:                                            "instructions: no rule matched",
		`"instructions": "Use it", "server_name": "d", ` + done + two:                                                  "instructions (yara): 2 findings",
		`"resource_uri": "ui://panel", ` + done + `"is_safe": true, "findings": []`:                                    "resource: no rule matched",
		`"resource_uri": "ui://panel", "status": "skipped", "is_safe": null, "findings": []`:                           "resource: incomplete: the scan of resource ui://panel has the status skipped",
		`"tool_name": "d@1.0.0", "tool_description": "npm package scan of d@1.0.0", ` + done + `"findings": {}`:        "source: no rule matched",
		`"tool_name": "f", ` + done + `"findings": {"behavioral_analyzer": {"severity": "SAFE", "total_findings": 1}}`: "source (behavioral): no rule matched",
	} {
		if got := parse(t, "[{"+item+"}]", docs).Evidence; got.Mode+": "+got.Result != want {
			t.Errorf("got %s: %s, want %s", got.Mode, got.Result, want)
		}
	}
}
