package reports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

const ciscoName = "cisco-mcp-scanner"

// ciscoResult is the scan of one item. IsSafe is true for a failed scan too, so it clears nothing.
type ciscoResult struct {
	Type              string         `json:"item_type"`
	Tool              string         `json:"tool_name"`
	ToolDescription   string         `json:"tool_description"`
	Prompt            string         `json:"prompt_name"`
	PromptDescription string         `json:"prompt_description"`
	Resource          string         `json:"resource_uri"`
	Server            string         `json:"server_name"`
	Status            string         `json:"status"`
	IsSafe            *bool          `json:"is_safe"`
	Instructions      jsontext.Value `json:"instructions"`
	Findings          ciscoFindings  `json:"findings"`
}

// ciscoFindings is an object with an entry for each analyzer that ran. The commands that scan
// only prompts, resources or instructions give a list instead, with an entry for each finding.
type ciscoFindings struct {
	analyses        []ciscoAnalysis
	present, listed bool
}

func (f *ciscoFindings) UnmarshalJSON(value []byte) error {
	f.present, f.listed = true, jsontext.Value(value).Kind() == '['
	if f.listed {
		var list []struct {
			Analyzer string `json:"analyzer"`
			Severity string `json:"severity"`
			Summary  string `json:"summary"`
			Details  struct {
				Threat string `json:"threat_type"`
			} `json:"details"`
		}
		err := decode(value, &list)
		for _, found := range list {
			analyzer := strings.ToLower(cmp.Or(found.Analyzer, "unnamed"))
			threats := []string{cmp.Or(found.Details.Threat, analyzer)}
			f.analyses = append(f.analyses, ciscoAnalysis{analyzer, found.Severity, threats, found.Summary, 1})
		}
		return err
	}
	var byAnalyzer map[string]ciscoAnalysis
	err := decode(value, &byAnalyzer)
	for _, key := range slices.Sorted(maps.Keys(byAnalyzer)) {
		analysis := byAnalyzer[key]
		analysis.analyzer = strings.TrimSuffix(key, "_analyzer")
		f.analyses = append(f.analyses, analysis)
	}
	return err
}

type ciscoAnalysis struct {
	analyzer string
	Severity string   `json:"severity"`
	Threats  []string `json:"threat_names"`
	Summary  string   `json:"threat_summary"`
	Total    int      `json:"total_findings"`
}

// ciscoModes has the analyzers that read something other than the server's text.
var ciscoModes = map[string]string{"behavioral": modeSource, "virustotal": modeDependencies, "vulnerable_package": modeDependencies}

func readCiscoList(document []byte) (scan, error) {
	var results []ciscoResult
	if err := decode(document, &results); err != nil {
		return scan{}, err
	}
	return readCisco(map[string][]ciscoResult{"": results})
}

func readCiscoConfigs(document []byte) (scan, error) {
	var byPath map[string][]ciscoResult
	if err := decode(document, &byPath); err != nil {
		return scan{}, err
	}
	return readCisco(byPath)
}

func readCiscoWrapped(document []byte) (scan, error) {
	var report struct {
		URL     string        `json:"server_url"`
		Target  string        `json:"scan_target"`
		Results []ciscoResult `json:"scan_results"`
	}
	if err := decode(document, &report); err != nil {
		return scan{}, err
	}
	return readCisco(map[string][]ciscoResult{cmp.Or(report.URL, report.Target): report.Results})
}

// readCisco makes a target of each result, which choose then joins by server.
func readCisco(byInput map[string][]ciscoResult) (scan, error) {
	read := scan{scanner: ciscoName}
	for _, input := range slices.Sorted(maps.Keys(byInput)) {
		read.secrets = append(read.secrets, literalSecrets(records.Launch{URL: input})...)
		for _, result := range byInput[input] {
			if result.Status == "" && !result.Findings.present {
				return scan{}, errUnknownFormat
			}
			scanned := target{name: result.Server, input: input}
			if result.Server == "" && len(byInput) > 1 {
				scanned.name, scanned.input = input, ""
			}
			read.addCisco(&scanned, result)
			read.targets = append(read.targets, scanned)
		}
	}
	return read, nil
}

func (s *scan) addCisco(scanned *target, result ciscoResult) {
	item, label := result.item()
	// wholeMode is set where an empty list of findings means that the scan ran and found nothing.
	wholeMode := ""
	switch {
	case result.Findings.listed && item.Kind != records.KindTool:
		wholeMode = string(item.Kind)
	case strings.HasSuffix(result.ToolDescription, " package scan of "+result.Tool):
		wholeMode, scanned.input = modeSource, cmp.Or(scanned.input, result.Tool)
	}
	if wholeMode != "" {
		s.modes = append(s.modes, wholeMode)
	}
	for _, analysis := range result.Findings.analyses {
		mode := cmp.Or(wholeMode, ciscoModes[analysis.analyzer], modeMetadata)
		s.analyzers = append(s.analyzers, analysis.analyzer)
		s.modes = append(s.modes, mode)
		if mode == modeMetadata {
			scanned.seen = []entity{item}
		}
		scanned.addAnalysis(analysis, item, label)
	}
	switch {
	case result.Status != "completed":
		scanned.problems = append(scanned.problems, "the scan of "+label+" has the status "+cmp.Or(result.Status, "none"))
	case len(result.Findings.analyses) == 0 && wholeMode == "":
		scanned.problems = append(scanned.problems, "no analyzer reported on "+label)
	}
	if result.IsSafe != nil && !*result.IsSafe && len(scanned.hits) == 0 && result.Status == "completed" {
		scanned.hits = append(scanned.hits, hit{
			scanner: ciscoName, rule: "flagged", severity: records.SeverityMedium, in: item, class: records.ClassPosture,
			message: "the scanner flagged " + label + " and gave no finding",
		})
	}
}

// item is what was scanned, with words for it.
func (r ciscoResult) item() (entity, string) {
	name := cmp.Or(r.Prompt, r.Resource, r.Tool)
	kind := r.Type
	switch {
	case kind != "":
	case r.Instructions != nil:
		kind = "instructions"
	case r.Prompt != "":
		kind = "prompt"
	case r.Resource != "":
		kind = "resource"
	default:
		kind = "tool"
	}
	return entityOf(kind, name, cmp.Or(r.PromptDescription, r.ToolDescription)), strings.TrimSpace(kind + " " + name)
}

func (t *target) addAnalysis(analysis ciscoAnalysis, item entity, label string) {
	analyzer, severity := analysis.analyzer, severityNamed(analysis.Severity)
	// The behavioral analyzer counts its verdict on a clean function as a finding.
	if strings.EqualFold(analysis.Severity, "SAFE") && (analysis.Total == 0 || analyzer == "behavioral") {
		return
	}
	if analysis.Total == 0 && (severity == "" || severity == records.SeverityInfo) {
		if severity == "" {
			t.problems = append(t.problems, "the "+analyzer+" analyzer reached no verdict on "+label)
		}
		return
	}
	threats := analysis.Threats
	if len(threats) == 0 {
		threats = []string{analyzer}
	}
	for _, threat := range threats {
		found := hit{
			scanner: ciscoName, rule: threat, severity: cmp.Or(severity, records.SeverityInfo), in: item,
			message: threat + " (" + analyzer + "): " + cmp.Or(analysis.Summary, "no summary"),
		}
		if len(threats) > 1 {
			// The summary speaks of all the threats, so it cannot class one of them.
			found.class = classify(threat)
		}
		if item.Kind == "" {
			found.message += " (in " + label + ")"
		}
		t.hits = append(t.hits, found)
	}
}
