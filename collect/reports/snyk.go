package reports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

const snykName = "snyk-agent-scan"

// snykError leaves out the traceback and the server's output, which can hold anything.
type snykError struct {
	Message  string `json:"message"`
	Category string `json:"category"`
}

func (e *snykError) problems(place string) []string {
	if e == nil {
		return nil
	}
	return []string{place + " was not scanned: " + cmp.Or(e.Message, e.Category, "no reason given")}
}

var snykClasses = map[string]records.Class{
	"prompt_injection_tool_desc": records.ClassPoisoning, "dangerous_words": records.ClassPoisoning,
	"E001": records.ClassPoisoning, "E002": records.ClassPoisoning, "W001": records.ClassPoisoning, "W021": records.ClassPoisoning,
	"untrusted_content": records.ClassCapability, "private_data": records.ClassCapability, "destructive_capabilities": records.ClassCapability,
	"W015": records.ClassCapability, "W016": records.ClassCapability, "W017": records.ClassCapability,
	"W018": records.ClassCapability, "W019": records.ClassCapability, "W020": records.ClassCapability,
}

// snykRisks is one server in the shape of version 0.6 and later.
type snykRisks struct {
	Name     string     `json:"name"`
	Error    *snykError `json:"error"`
	Entities []struct {
		Name string `json:"name"`
		Type string `json:"type"`
	} `json:"entities"`
	Risks map[string]*struct {
		Score    float64 `json:"score"`
		Evidence string  `json:"evidence"`
		Affected []int   `json:"affected_tools"`
	} `json:"risk_indexes"`
}

func readSnykRisks(document []byte) (scan, error) {
	var report struct {
		Paths []struct {
			Path    string      `json:"path"`
			Error   *snykError  `json:"error"`
			Servers []snykRisks `json:"server_risks"`
		} `json:"scan_path_responses"`
	}
	if err := decode(document, &report); err != nil {
		return scan{}, err
	}
	read := scan{scanner: snykName, modes: []string{modeMetadata}}
	for _, path := range report.Paths {
		problems := path.Error.problems(path.Path)
		read.problems = append(read.problems, problems...)
		for _, server := range path.Servers {
			scanned := server.target()
			scanned.input, scanned.problems = path.Path, append(scanned.problems, problems...)
			read.targets = append(read.targets, scanned)
		}
	}
	return read, nil
}

func (s snykRisks) target() target {
	scanned := target{name: s.Name, problems: s.Error.problems("the server")}
	for _, listed := range s.Entities {
		scanned.seen = append(scanned.seen, entityOf(listed.Type, listed.Name, ""))
	}
	if s.Error == nil && (s.Risks == nil || len(s.Entities) == 0) {
		scanned.problems = append(scanned.problems, "the report has no analysis of the server's text")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Risks)) {
		risk := s.Risks[name]
		if risk == nil {
			continue
		}
		found := hit{scanner: snykName, rule: name, message: risk.Evidence, class: snykClasses[name], severity: severityOn(risk.Score, 100, 300, 600, 1000)}
		if len(risk.Affected) == 0 {
			scanned.hits = append(scanned.hits, found)
		}
		for _, at := range risk.Affected {
			found.in = entityAt(scanned.seen, at)
			scanned.hits = append(scanned.hits, found)
		}
	}
	return scanned
}

// entityAt takes an index that points nowhere for the whole server.
func entityAt(entities []entity, at int) entity {
	if at < 0 || at >= len(entities) {
		return entity{}
	}
	return entities[at]
}

// snykPath is one configuration file in the shape of version 0.5, and of `inspect --json`.
type snykPath struct {
	Path    string           `json:"path"`
	Error   *snykError       `json:"error"`
	Servers []snykServer     `json:"servers"`
	Issues  []snykIssue      `json:"issues"`
	Labels  []jsontext.Value `json:"labels"`
}

type snykServer struct {
	Name   string     `json:"name"`
	Error  *snykError `json:"error"`
	Config struct {
		URL     string                      `json:"url"`
		Args    []string                    `json:"args"`
		Env     map[string]records.Template `json:"env"`
		Headers map[string]records.Template `json:"headers"`
	} `json:"server"`
	Signature *struct {
		Prompts   []snykEntity `json:"prompts"`
		Resources []snykEntity `json:"resources"`
		Templates []snykEntity `json:"resource_templates"`
		Tools     []snykEntity `json:"tools"`
	} `json:"signature"`
}

type snykEntity struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type snykIssue struct {
	Code      string `json:"code"`
	Message   string `json:"message"`
	Reference []*int `json:"reference"`
	Extra     struct {
		Severity string `json:"severity"`
	} `json:"extra_data"`
}

func readSnykIssues(document []byte) (scan, error) {
	var paths map[string]snykPath
	if err := decode(document, &paths); err != nil {
		return scan{}, err
	}
	read := scan{scanner: snykName, modes: []string{modeMetadata}}
	// Listing alone gives this same shape, so only a label or an issue shows that analysis ran.
	analysed := slices.ContainsFunc(slices.Collect(maps.Values(paths)), func(path snykPath) bool { return len(path.Issues)+len(path.Labels) > 0 })
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		path := paths[name]
		if path.Path == "" && path.Servers == nil && path.Issues == nil && path.Error == nil {
			return scan{}, errUnknownFormat
		}
		problems := path.Error.problems(name)
		read.problems = append(read.problems, problems...)
		if !analysed || path.Issues == nil {
			problems = append(problems, "nothing shows that the text was analysed, and inspect writes the same report")
		}
		for _, scanned := range path.targets() {
			scanned.input, scanned.problems = name, append(scanned.problems, problems...)
			read.targets = append(read.targets, scanned)
		}
		for _, server := range path.Servers {
			config := server.Config
			read.secrets = append(read.secrets, literalSecrets(records.Launch{URL: config.URL, Command: config.Args, Env: config.Env, Headers: config.Headers})...)
		}
	}
	return read, nil
}

func (p snykPath) targets() []target {
	targets := make([]target, len(p.Servers))
	for i, server := range p.Servers {
		targets[i] = server.target()
	}
	if len(targets) == 0 && len(p.Issues) > 0 {
		targets = []target{{name: p.Path, problems: []string{"the report lists no server"}}}
	}
	for _, issue := range p.Issues {
		// An issue that names no server of the file is every server's.
		about, entityIndex := targets, -1
		if server := issue.referenced(0); server >= 0 && server < len(targets) {
			about, entityIndex = targets[server:server+1], issue.referenced(1)
		}
		for i := range about {
			about[i].addIssue(issue, entityIndex)
		}
	}
	return targets
}

func (s snykServer) target() target {
	scanned := target{name: s.Name, problems: s.Error.problems("the server")}
	if s.Signature == nil {
		if s.Error == nil {
			scanned.problems = []string{"the server was not inspected"}
		}
		return scanned
	}
	add := func(kind records.Kind, entities []snykEntity) {
		for _, listed := range entities {
			scanned.seen = append(scanned.seen, entity{records.Ref{Kind: kind, Name: listed.Name}, listed.Description})
		}
	}
	// This is the order that an issue's reference counts in.
	add(records.KindPrompt, s.Signature.Prompts)
	add(records.KindResource, s.Signature.Resources)
	add(records.KindTemplate, s.Signature.Templates)
	add(records.KindTool, s.Signature.Tools)
	if len(scanned.seen) == 0 {
		scanned.problems = append(scanned.problems, "the server showed the scanner nothing")
	}
	return scanned
}

// referenced is one part of the issue's reference, or -1.
func (i snykIssue) referenced(part int) int {
	if part >= len(i.Reference) || i.Reference[part] == nil {
		return -1
	}
	return *i.Reference[part]
}

// snykInternal are the codes of the scanner's own bookkeeping.
var snykInternal = []string{"W003", "W004", "W005", "W006"}

func (t *target) addIssue(issue snykIssue, entityIndex int) {
	severity := records.SeverityMedium
	switch {
	case slices.Contains(snykInternal, issue.Code):
		return
	case strings.HasPrefix(issue.Code, "X"):
		t.problems = append(t.problems, "the scanner reported "+issue.Code+": "+issue.Message)
		return
	case strings.HasPrefix(issue.Code, "E"):
		severity = records.SeverityHigh
	}
	t.hits = append(t.hits, hit{
		scanner: snykName, rule: issue.Code, message: issue.Message, class: snykClasses[issue.Code],
		severity: cmp.Or(severityNamed(issue.Extra.Severity), severity), in: entityAt(t.seen, entityIndex),
	})
}
