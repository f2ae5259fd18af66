// Package scan hashes and scans saved replies. It needs no database.
package scan

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"mcpadmit/collect/saved"
	"mcpadmit/records"
	"mcpadmit/scoring/detect"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/readfirst"
)

// Hashes is the hashes of saved replies, under the field names of the admission guide's script.
type Hashes struct {
	Context   string                `json:"authorization_context"`
	SetSHA256 records.Hash          `json:"set_sha256"`
	Tools     map[string]HashedTool `json:"tools"`
	// Warnings say what the replies may lack.
	Warnings []string `json:"-"`
}

// Result is what the detectors make of one listing by itself. Its texts can come from the server.
type Result struct {
	Name string `json:"name"`
	// Line is the server's line in a census.
	Line int `json:"line,omitzero"`
	// Error is why the line could not be scanned. There is then no grade, and no list of findings.
	Error    string            `json:"error,omitzero"`
	Grade    *records.Grade    `json:"grade,omitzero"`
	Findings []records.Finding `json:"findings,omitzero"`
	// ReadFirst is an order of reading among the tools. It has no part in the grade or the exit code.
	ReadFirst    []readfirst.Sentence `json:"readFirst,omitzero"`
	ToolCount    int                  `json:"toolCount"`
	SetSHA256    records.Hash         `json:"setSha256,omitzero"`
	RulesVersion string               `json:"rulesVersion"`
	Warnings     []string             `json:"warnings,omitempty"`
}

// HashedTool is one tool's hash, with the format characters that it holds.
type HashedTool struct {
	SHA256      records.Hash `json:"sha256"`
	FormatChars []string     `json:"format_chars"`
}

// HashFiles hashes the one listing that the paths hold. "-" is stdin. It needs no database.
func HashFiles(label string, paths []string, stdin io.Reader) (Hashes, error) {
	snapshot, err := saved.Read(paths, stdin)
	if err != nil {
		return Hashes{}, err
	}
	tools := snapshot.Listing.Of(records.KindTool)
	hashed := Hashes{Context: cmp.Or(label, records.DefaultContext), Tools: make(map[string]HashedTool, len(tools)), Warnings: snapshot.Warnings}
	set := make(chan records.Hash, 1)
	go func() { set <- tools.SetSHA256() }()
	for _, tool := range tools {
		hashed.Tools[tool.Name] = HashedTool{tool.SHA256, tool.FormatChars()}
	}
	hashed.SetSHA256 = <-set
	return hashed, nil
}

// Files scans the one listing that the paths hold, and names it after the first. "-" is stdin.
// It needs no database.
func Files(paths []string, stdin io.Reader) (Result, error) {
	snapshot, err := saved.Read(paths, stdin)
	if err != nil {
		return Result{}, err
	}
	return scanAlone(NameOfFiles(paths), snapshot)
}

// NameOfFiles names a listing after its first file.
func NameOfFiles(paths []string) string {
	if paths[0] == "-" {
		return "stdin"
	}
	return strings.TrimSuffix(filepath.Base(paths[0]), ".json")
}

func scanAlone(name string, snapshot records.Snapshot) (Result, error) {
	findings := detect.Scan(detect.Input{Listing: snapshot.Listing})
	facts := grade.Facts{Listed: true, Findings: make([]records.RuledFinding, len(findings))}
	for i, finding := range findings {
		facts.Findings[i].Finding = finding
	}
	if findings == nil {
		findings = []records.Finding{}
	}
	graded, err := grade.Compute(grade.Input(facts))
	tools := snapshot.Listing.Of(records.KindTool)
	return Result{
		Name: name, Grade: &graded.Grade, Findings: findings, ReadFirst: readfirst.Of(tools), ToolCount: len(tools),
		SetSHA256: snapshot.Listing.SetSHA256(), RulesVersion: detect.RulesVersion, Warnings: snapshot.Warnings,
	}, err
}

// Threshold says which findings fail a scan: those of a class or a severity, and all graver ones.
type Threshold string

// The thresholds that are neither a class nor a severity.
const (
	ThresholdAny  Threshold = "any"
	ThresholdNone Threshold = "none"
)

var severities = []records.Severity{
	records.SeverityCritical, records.SeverityHigh, records.SeverityMedium, records.SeverityLow, records.SeverityInfo,
}

// Thresholds lists every threshold. The first is the default.
func Thresholds() (all []Threshold) {
	for _, class := range records.Classes() {
		all = append(all, Threshold(class))
	}
	for _, severity := range severities {
		all = append(all, Threshold(severity))
	}
	return append(all, ThresholdAny, ThresholdNone)
}

// Fails reports whether any finding reaches the threshold.
func (s Result) Fails(threshold Threshold) bool {
	classes := records.Classes()
	classes = classes[:slices.Index(classes, records.Class(threshold))+1]
	grave := severities[:slices.Index(severities, records.Severity(threshold))+1]
	return slices.ContainsFunc(s.Findings, func(finding records.Finding) bool {
		return threshold == ThresholdAny || slices.Contains(classes, finding.Class) || slices.Contains(grave, finding.Severity)
	})
}
