package reports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcpadmit/records"
)

const ciscoName = "cisco-mcp-scanner"

// ciscoResult is the scan of one item. IsSafe is true for a failed scan too, so it clears nothing.
type ciscoResult struct {
	Type              string                   `json:"item_type"`
	Tool              string                   `json:"tool_name"`
	ToolDescription   string                   `json:"tool_description"`
	Prompt            string                   `json:"prompt_name"`
	PromptDescription string                   `json:"prompt_description"`
	Resource          string                   `json:"resource_uri"`
	Server            string                   `json:"server_name"`
	Status            string                   `json:"status"`
	IsSafe            *bool                    `json:"is_safe"`
	Findings          map[string]ciscoAnalysis `json:"findings"`
}

type ciscoAnalysis struct {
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
			if result.Status == "" && result.Findings == nil {
				return scan{}, errUnknownFormat
			}
			scanned := target{name: result.Server, input: input}
			if result.Server == "" && len(byInput) > 1 {
				scanned.name, scanned.input = input, ""
			}
			item, label := result.item()
			readsText := false
			for _, key := range slices.Sorted(maps.Keys(result.Findings)) {
				analyzer := strings.TrimSuffix(key, "_analyzer")
				mode := cmp.Or(ciscoModes[analyzer], modeMetadata)
				read.analyzers, read.modes = append(read.analyzers, analyzer), append(read.modes, mode)
				readsText = readsText || mode == modeMetadata
				scanned.addAnalysis(analyzer, result.Findings[key], item, label)
			}
			if readsText {
				scanned.seen = []entity{item}
			}
			scanned.addStatus(result, item, label)
			read.targets = append(read.targets, scanned)
		}
	}
	return read, nil
}

// item is what was scanned, with words for it.
func (r ciscoResult) item() (entity, string) {
	name := cmp.Or(r.Prompt, r.Resource, r.Tool)
	kind := r.Type
	switch {
	case kind != "":
	case r.Prompt != "":
		kind = "prompt"
	case r.Resource != "":
		kind = "resource"
	default:
		kind = "tool"
	}
	return entityOf(kind, name, cmp.Or(r.PromptDescription, r.ToolDescription)), strings.TrimSpace(kind + " " + name)
}

func (t *target) addAnalysis(analyzer string, analysis ciscoAnalysis, item entity, label string) {
	severity := severityNamed(analysis.Severity)
	if analysis.Total == 0 && (severity == "" || severity == records.SeverityInfo) {
		if severity == "" && !strings.EqualFold(analysis.Severity, "SAFE") {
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

func (t *target) addStatus(result ciscoResult, item entity, label string) {
	switch {
	case result.Status != "completed":
		t.problems = append(t.problems, "the scan of "+label+" has the status "+cmp.Or(result.Status, "none"))
	case len(result.Findings) == 0:
		t.problems = append(t.problems, "no analyzer reported on "+label)
	}
	if result.IsSafe != nil && !*result.IsSafe && len(t.hits) == 0 && result.Status == "completed" {
		t.hits = append(t.hits, hit{
			scanner: ciscoName, rule: "flagged", severity: records.SeverityMedium, in: item, class: records.ClassPosture,
			message: "the scanner flagged " + label + " and gave no finding",
		})
	}
}
