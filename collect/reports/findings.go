package reports

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
)

// entity is a definition as a scanner names it. Its description is "" if the report has none.
type entity struct {
	records.Ref
	description string
}

// hit is a scanner's finding. A hit on the whole server has the zero entity.
type hit struct {
	scanner, rule, message string
	// class is "" where only the words of the rule and the message tell it.
	class    records.Class
	severity records.Severity
	in       entity
}

// listing finds the server's definitions by the names that scanners use. Contexts can give one
// name several texts.
type listing struct {
	tools records.Listing
	named map[records.Ref][]records.Definition
}

func indexListing(definitions records.Listing) listing {
	named := map[records.Ref][]records.Definition{}
	for _, definition := range definitions {
		named[definition.Ref] = append(named[definition.Ref], definition)
		// We know a resource by its URI, and some scanners by its name.
		if definition.Kind == records.KindResource || definition.Kind == records.KindTemplate {
			alias := records.Ref{Kind: definition.Kind, Name: definition.Fields().Text(0, "name")}
			named[alias] = append(named[alias], definition)
		}
	}
	return listing{definitions.Of(records.KindTool), named}
}

// describes is false when the scanner is known to have read other text than the definition's.
func (e entity) describes(definition records.Definition) bool {
	if e.description == "" {
		return true
	}
	ours := definition.Description()
	return ours == "" || strings.TrimSpace(ours) == strings.TrimSpace(e.description)
}

// uncovered reports the listed tools that the scanner did not read as they are now.
func (l listing) uncovered(seen []entity) []string {
	if seen == nil {
		return nil
	}
	covered := map[records.Hash]bool{}
	for _, examined := range seen {
		for _, definition := range l.named[examined.Ref] {
			covered[definition.SHA256] = covered[definition.SHA256] || examined.describes(definition)
		}
	}
	var missed []string
	for _, tool := range l.tools {
		if !covered[tool.SHA256] {
			missed = append(missed, tool.Name)
		}
	}
	if len(missed) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the scanner did not read the captured text of %d of %d tools (%s)", len(missed), len(l.tools), some(missed, ", "))}
}

func (l listing) findings(hits []hit, text cleaner) []records.Finding {
	var findings []records.Finding
	known := map[records.FindingID]bool{}
	for _, hit := range hits {
		places, remark := l.places(hit.in)
		finding := records.Finding{
			Check:    records.CheckID("x-" + slug(text.clean(hit.scanner)) + "-" + cmp.Or(slug(text.clean(hit.rule)), "finding")),
			Class:    cmp.Or(hit.class, classify(hit.rule+" "+hit.message)),
			Severity: hit.severity,
			Scanner:  text.clean(hit.scanner),
			Message:  text.clean(cmp.Or(hit.message, hit.rule, "the scanner gave no message") + remark),
		}
		for _, place := range places {
			if placed := finding.In(place); !known[placed.ID] {
				known[placed.ID], findings = true, append(findings, placed)
			}
		}
	}
	return findings
}

// places lists the definitions that a hit is about, with a remark for its message. A hit on
// something that we have not captured is kept, as one on the whole server.
func (l listing) places(in entity) ([]records.Definition, string) {
	named := l.named[in.Ref]
	switch {
	case in.Kind == "":
		return []records.Definition{{}}, ""
	case len(named) == 0:
		return []records.Definition{{}}, fmt.Sprintf(" (in the %s %q, which is in no snapshot)", in.Kind, in.Name)
	}
	if same := slices.DeleteFunc(slices.Clone(named), func(d records.Definition) bool { return !in.describes(d) }); len(same) > 0 {
		return same, ""
	}
	return named, " (the scanner read another description than the captured one)"
}

var (
	notSlug = regexp.MustCompile(`[^a-z0-9]+`)
	// Command and SQL injection are flaws of code, so "injection" alone is not poisoning.
	poisoningWords = regexp.MustCompile(`prompt-?injection|poison|tool-?shadow|jailbreak|impersonat|coerci|invisible|` +
		`hidden-(instruction|content|text|prompt)|instruction-(override|injection)`)
	capabilityWords = regexp.MustCompile(`injection|\bexec|command|shell|exfiltrat|destructive|toxic|harvest|` +
		`private-data|untrusted-content|permission|privilege|system-(access|manipulation)|file-access`)
)

func slug(text string) string {
	return strings.Trim(notSlug.ReplaceAllString(strings.ToLower(text), "-"), "-")
}

// classify never answers hygiene, which a reviewer could leave unsettled.
func classify(words string) records.Class {
	switch words = slug(words); {
	case poisoningWords.MatchString(words):
		return records.ClassPoisoning
	case capabilityWords.MatchString(words):
		return records.ClassCapability
	}
	return records.ClassPosture
}

// severityNamed is "" for a word that is not one of our severities.
func severityNamed(word string) records.Severity {
	switch severity := records.Severity(strings.ToLower(word)); severity {
	case records.SeverityCritical, records.SeverityHigh, records.SeverityMedium, records.SeverityLow, records.SeverityInfo:
		return severity
	}
	return ""
}

// severityOn reads a score on a scale, given the least that is low, medium, high and critical.
func severityOn(score, low, medium, high, critical float64) records.Severity {
	switch {
	case score >= critical:
		return records.SeverityCritical
	case score >= high:
		return records.SeverityHigh
	case score >= medium:
		return records.SeverityMedium
	case score >= low:
		return records.SeverityLow
	}
	return records.SeverityInfo
}

var entityKinds = map[string]records.Kind{
	"tool": records.KindTool, "prompt": records.KindPrompt, "resource": records.KindResource, "instructions": records.KindInstructions,
	"resource_template": records.KindTemplate, "resourceTemplate": records.KindTemplate,
}

// entityOf is the zero entity for a kind that is not a definition.
func entityOf(kind, name, description string) entity {
	switch known := entityKinds[kind]; known {
	case "":
		return entity{}
	case records.KindInstructions:
		return entity{Ref: records.Ref{Kind: known}}
	default:
		return entity{records.Ref{Kind: known, Name: name}, description}
	}
}
