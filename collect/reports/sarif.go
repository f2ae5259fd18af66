package reports

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

type sarifRun struct {
	Tool struct {
		Driver     sarifComponent   `json:"driver"`
		Extensions []sarifComponent `json:"extensions"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Artifacts   []struct {
		Location sarifArtifact `json:"location"`
	} `json:"artifacts"`
	Results    []sarifResult `json:"results"`
	Properties sarifBag      `json:"properties"`
}

type sarifComponent struct {
	Name            string                  `json:"name"`
	Version         string                  `json:"version"`
	SemanticVersion string                  `json:"semanticVersion"`
	Rules           []sarifRule             `json:"rules"`
	Messages        map[string]sarifMessage `json:"globalMessageStrings"`
}

type sarifRule struct {
	ID       string                  `json:"id"`
	Name     string                  `json:"name"`
	Short    sarifMessage            `json:"shortDescription"`
	Messages map[string]sarifMessage `json:"messageStrings"`
	Default  struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
	Properties sarifBag `json:"properties"`
}

type sarifInvocation struct {
	Successful    *bool         `json:"executionSuccessful"`
	Start         string        `json:"startTimeUtc"`
	End           string        `json:"endTimeUtc"`
	Execution     []sarifResult `json:"toolExecutionNotifications"`
	Configuration []sarifResult `json:"toolConfigurationNotifications"`
}

// sarifResult leaves out snippets, where a secret scanner puts what it found.
type sarifResult struct {
	RuleID    string `json:"ruleId"`
	RuleIndex *int   `json:"ruleIndex"`
	Rule      struct {
		ID string `json:"id"`
	} `json:"rule"`
	Kind         string          `json:"kind"`
	Level        string          `json:"level"`
	Baseline     string          `json:"baselineState"`
	Message      sarifMessage    `json:"message"`
	Locations    []sarifLocation `json:"locations"`
	Suppressions []struct {
		Status string `json:"status"`
	} `json:"suppressions"`
	Properties sarifBag `json:"properties"`
}

type sarifMessage struct {
	Text      string   `json:"text"`
	ID        string   `json:"id"`
	Arguments []string `json:"arguments"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

type sarifLocation struct {
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   struct {
			Line int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Logical []struct {
		Name string `json:"name"`
		Kind string `json:"kind"`
	} `json:"logicalLocations"`
}

// sarifBag is a property bag, in which a producer may put a value of any type.
type sarifBag map[string]jsontext.Value

// text is a string or a number of the bag, or "".
func (b sarifBag) text(name string) string {
	if b[name].Kind() == '0' {
		return string(b[name])
	}
	var text string
	if decode(b[name], &text) != nil {
		return ""
	}
	return text
}

func readSARIF(document []byte) (scan, error) {
	var log struct {
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	if err := decode(document, &log); err != nil {
		return scan{}, err
	}
	if log.Version != "2.1.0" {
		return scan{}, fmt.Errorf("its SARIF version is %q", log.Version)
	}
	var read scan
	var tools []string
	for _, run := range log.Runs {
		driver := run.Tool.Driver
		if driver.Name == "" {
			return scan{}, errors.New("a run does not name its tool")
		}
		read.scanner, read.version = driver.Name, cmp.Or(driver.Version, driver.SemanticVersion)
		tools = append(tools, strings.TrimSpace(read.scanner+" "+read.version))
		if mode := run.Properties.text("mode"); blindSpots[mode] != "" {
			read.modes = append(read.modes, mode)
		}
		for _, invocation := range run.Invocations {
			if at, err := time.Parse(time.RFC3339, cmp.Or(invocation.End, invocation.Start)); err == nil && (read.date.IsZero() || at.Before(read.date)) {
				read.date = at
			}
		}
		read.targets = append(read.targets, run.target())
	}
	if tools = distinct(tools); len(tools) != 1 {
		read.scanner, read.version = cmp.Or(strings.Join(tools, ", "), "SARIF"), ""
	}
	return read, nil
}

func (r sarifRun) target() target {
	var scanned target
	if r.Results == nil {
		scanned.problems = []string{r.Tool.Driver.Name + " produced no list of results"}
	}
	for _, invocation := range r.Invocations {
		if invocation.Successful != nil && !*invocation.Successful {
			scanned.problems = append(scanned.problems, r.Tool.Driver.Name+" did not finish")
		}
		for _, notice := range slices.Concat(invocation.Execution, invocation.Configuration) {
			if notice.Level == "error" {
				scanned.problems = append(scanned.problems, r.Tool.Driver.Name+" reported an error: "+r.text(notice.Message, sarifRule{}))
			}
		}
	}
	var inputs []string
	for _, artifact := range r.Artifacts {
		inputs = append(inputs, artifact.Location.URI)
	}
	rules := map[string]sarifRule{}
	for _, component := range append(slices.Clone(r.Tool.Extensions), r.Tool.Driver) {
		for _, rule := range component.Rules {
			rules[rule.ID] = rule
		}
	}
	for _, result := range r.Results {
		for _, location := range result.Locations {
			inputs = append(inputs, location.Physical.Artifact.URI)
		}
		if result.Kind != "pass" && result.Kind != "notApplicable" && result.Baseline != "absent" {
			scanned.hits = append(scanned.hits, r.hit(result, r.ruleOf(result, rules)))
		}
	}
	scanned.input = some(slices.DeleteFunc(inputs, func(uri string) bool { return uri == "" }), ", ")
	return scanned
}

func (r sarifRun) ruleOf(result sarifResult, byID map[string]sarifRule) sarifRule {
	id := cmp.Or(result.RuleID, result.Rule.ID)
	rule, found := byID[id]
	if at := result.RuleIndex; !found && at != nil && *at >= 0 && *at < len(r.Tool.Driver.Rules) {
		rule = r.Tool.Driver.Rules[*at]
	}
	rule.ID = cmp.Or(id, rule.ID)
	return rule
}

func (r sarifRun) hit(result sarifResult, rule sarifRule) hit {
	found := hit{scanner: r.Tool.Driver.Name, rule: rule.ID, severity: result.severity(rule), in: result.entity()}
	found.message = cmp.Or(r.text(result.Message, rule), rule.Short.Text)
	switch class := records.Class(rule.Properties.text("class")); {
	case class == records.ClassHygiene:
		found.class = records.ClassPosture
	case slices.Contains(records.Classes(), class):
		found.class = class
	default:
		found.class = classify(strings.Join([]string{rule.ID, rule.Name, rule.Short.Text, string(rule.Properties["tags"]), found.message}, " "))
	}
	if len(result.Locations) > 0 {
		if place := result.Locations[0].Physical; place.Region.Line > 0 {
			found.message += fmt.Sprintf(" (%s:%d)", place.Artifact.URI, place.Region.Line)
		} else if place.Artifact.URI != "" && found.in.Kind == "" {
			found.message += " (" + place.Artifact.URI + ")"
		}
	}
	// Whoever ran the scan chose what to suppress, and that choice is the reviewer's to make.
	for _, suppression := range result.Suppressions {
		if suppression.Status != "rejected" {
			found.message += " (suppressed in the report)"
			break
		}
	}
	return found
}

var placeholder = regexp.MustCompile(`\{\{|\}\}|\{\d+\}`)

func (r sarifRun) text(message sarifMessage, rule sarifRule) string {
	if message.Text != "" && len(message.Arguments) == 0 {
		return message.Text
	}
	template := cmp.Or(message.Text, rule.Messages[message.ID].Text, r.Tool.Driver.Messages[message.ID].Text, message.ID)
	// A template can repeat a long argument without end, so filling stops at what would be kept.
	room := longestText
	return placeholder.ReplaceAllStringFunc(template, func(match string) string {
		if match == "{{" || match == "}}" {
			return match[:1]
		}
		at, err := strconv.Atoi(match[1 : len(match)-1])
		if err != nil || at >= len(message.Arguments) || room < 0 {
			return match
		}
		room -= len(message.Arguments[at])
		return message.Arguments[at]
	})
}

var sarifLevels = map[string]records.Severity{
	"error": records.SeverityHigh, "warning": records.SeverityMedium, "note": records.SeverityLow, "none": records.SeverityInfo,
}

func (r sarifResult) severity(rule sarifRule) records.Severity {
	if r.Kind != "" && r.Kind != "fail" {
		return cmp.Or(sarifLevels[r.Level], records.SeverityInfo)
	}
	if named := severityNamed(r.Properties.text("severity")); named != "" {
		return named
	}
	// This is the CVSS-like figure that code scanning services rank by.
	if score, err := strconv.ParseFloat(cmp.Or(r.Properties.text("security-severity"), rule.Properties.text("security-severity")), 64); err == nil {
		return severityOn(score, 0.1, 4, 7, 9)
	}
	return cmp.Or(sarifLevels[r.Level], sarifLevels[rule.Default.Level], records.SeverityMedium)
}

// entity looks where producers put an MCP name, since SARIF sets no field aside for one.
func (r sarifResult) entity() entity {
	for _, location := range r.Locations {
		for _, logical := range location.Logical {
			if named := entityOf(logical.Kind, logical.Name, ""); named.Kind != "" {
				return named
			}
		}
	}
	if tool := cmp.Or(r.Properties.text("toolName"), r.Properties.text("tool_name")); tool != "" {
		return entityOf("tool", tool, "")
	}
	return entity{}
}
