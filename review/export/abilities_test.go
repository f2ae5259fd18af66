package export_test

import (
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review/export"
	"mcpadmit/scoring/detect"
)

func TestTheOwnerIsToldWhatRunsCodeAndWhySecurityAcceptedIt(t *testing.T) {
	terms := records.Terms{Effects: map[string]records.Effect{}, Snapshots: make([]records.AdmittedContext, 1)}
	var listing records.Listing
	for _, body := range []string{
		`{"name":"open_page","description":"Opens a page.","inputSchema":{"properties":{"url":{"type":"string"}}}}`,
		`{"name":"sendMail","description":"Sends a message.","inputSchema":{}}`,
		`{"name":"zip","description":"Packs data.","inputSchema":{"properties":{"data":{"format":"uri"}}}}`,
		`{"name":"run_code","description":"Runs any JavaScript code.","inputSchema":{"properties":{"code":{"type":"string"}}}}`,
	} {
		tool, err := records.NewDefinition(records.KindTool, []byte(body))
		if err != nil {
			t.Fatal(err)
		}
		listing, terms.Effects[tool.Name] = append(listing, tool), detect.ProposeEffect(tool)
	}
	terms.Snapshots[0].Definitions = listing
	for _, finding := range detect.Scan(detect.Input{Listing: listing}) {
		accepted := records.Ruling{Verdict: records.VerdictAccepted, Reason: "It runs on test sites only"}
		terms.Findings = append(terms.Findings, records.RuledFinding{Finding: finding, Ruling: accepted})
	}
	var text string
	for _, line := range export.Summarize(records.Record{Terms: terms}, nil).Lines {
		text += strings.Join(line.Text, "\n") + "\n"
	}
	for _, want := range []string{
		"runs any command or code that they write (run_code)", "Delete things: no other tool.", "that they choose: 3 tools (open_page, sendMail, zip)",
		"Agents can have it run whatever they write (run_code).", ": It runs on test sites only.",
	} {
		if strings.Count(text, want) != 1 {
			t.Errorf("want %q once in:\n%s", want, text)
		}
	}
}
