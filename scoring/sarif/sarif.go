// Package sarif writes the findings of a scan as a SARIF 2.1.0 log, for code scanning services.
package sarif

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/scoring/grade"
)

// Scan is the outcome for one server.
type Scan struct {
	// Artifact is the path of the file that was scanned, or the server's name.
	Artifact string
	// Files are those that were scanned. A finding that is in none of them points at Artifact's first line.
	Files    []File
	Findings []records.Finding
	// Error is why the server could not be scanned. It marks the whole run as unsuccessful.
	Error string
}

// Encode writes one run of mcpadmit at a version, with every check as a rule. The same scans give
// the same bytes.
func Encode(version string, scans ...Scan) ([]byte, error) {
	out := run{
		Tool:        tool{driver{Name: "mcpadmit", Version: version}},
		Invocations: []invocation{{Successful: true}},
		Properties:  runProperties{Mode: "metadata", Algorithm: grade.Algorithm},
	}
	ruleIndex := map[records.CheckID]int{}
	addRule := func(r rule) {
		ruleIndex[r.ID], out.Tool.Driver.Rules = len(out.Tool.Driver.Rules), append(out.Tool.Driver.Rules, r)
	}
	for _, check := range grade.Checks() {
		// A bonus is never a finding.
		if check.Modifier <= 0 {
			addRule(ruleFor(check))
		}
	}
	listed := map[artifactLocation]bool{}
	for _, scan := range scans {
		file := artifactLocation{URI: uriOf(scan.Artifact)}
		if !listed[file] {
			listed[file], out.Artifacts = true, append(out.Artifacts, artifact{file})
		}
		if scan.Error != "" {
			call := &out.Invocations[0]
			call.Successful, call.Notifications = false, append(call.Notifications, notification{"error", message{plain(scan.Artifact + ": " + scan.Error)}})
		}
		places := locate(scan.Files)
		for _, finding := range scan.Findings {
			place := cmp.Or(places[placeKey(finding.Kind, finding.Name)], physicalLocation{file, region{1}})
			if _, known := ruleIndex[finding.Check]; !known {
				addRule(ruleFor(grade.Check{ID: finding.Check, Title: string(finding.Check), Class: finding.Class, Severity: finding.Severity}))
			}
			out.Results = append(out.Results, resultFor(finding, ruleIndex[finding.Check], place))
		}
	}
	return records.Encode(log{Schema: schemaURI, Version: "2.1.0", Runs: []run{out}})
}

func uriOf(path string) string {
	address := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}
	return address.String()
}

// ratings give each severity's SARIF level, and the figure that code scanning services rank by.
var ratings = map[records.Severity]struct{ level, figure string }{
	records.SeverityCritical: {"error", "9.5"},
	records.SeverityHigh:     {"error", "8.0"},
	records.SeverityMedium:   {"warning", "5.5"},
	records.SeverityLow:      {"note", "2.0"},
	records.SeverityInfo:     {"note", "0.0"},
}

func ruleFor(check grade.Check) rule {
	made := rule{
		ID: check.ID, Short: message{check.Title}, Full: message{cmp.Or(check.Catches, check.Title)},
		Default:    configuration{ratings[check.Severity].level},
		Properties: ruleProperties{Class: check.Class, Tags: []string{"security", string(check.Class)}, Figure: ratings[check.Severity].figure},
	}
	made.Help = made.Full
	if check.CannotSee != "" {
		made.Help.Text = "What this check cannot see: " + check.CannotSee
	}
	if check.OWASP != "" {
		made.Properties.Tags = append(made.Properties.Tags, "OWASP "+check.OWASP)
	}
	return made
}

func resultFor(finding records.Finding, ruleIndex int, inFile physicalLocation) result {
	place := location{Physical: inFile}
	text := finding.Message
	if finding.Kind != "" {
		text = finding.Ref().Label() + ": " + text
		place.Logical = []logicalLocation{{
			Name: finding.Name, Kind: finding.Kind, Qualified: string(finding.Kind) + ":" + finding.Name + "#" + finding.Path,
		}}
	}
	return result{
		RuleID: finding.Check, RuleIndex: ruleIndex, Level: ratings[finding.Severity].level,
		Message: message{plain(text)}, Locations: []location{place},
		Fingerprints: fingerprints{finding.ID, finding.ID},
		Properties: resultProperties{
			Severity: finding.Severity, SHA256: finding.SHA256,
			Path: finding.Path, InKey: finding.InKey, Start: finding.Start, End: finding.End, Excerpt: finding.Excerpt,
		},
	}
}

// A viewer takes [text](target) in a message for a link.
var brackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

// plain keeps a server's text from hiding, or from becoming a link, where the log is shown.
func plain(text string) string {
	if text = safe.Line(text); strings.Contains(text, "](") {
		return brackets.Replace(text)
	}
	return text
}
