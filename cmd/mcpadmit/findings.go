package main

import (
	"fmt"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
)

func classTone(class records.Class) tone {
	switch class {
	case records.ClassPoisoning:
		return toneBad
	case records.ClassHygiene:
		return toneFaint
	}
	return toneWarn
}

// countFindings is a sentence without its full stop. It never says that a server is safe.
func countFindings(findings []records.Finding) string {
	if len(findings) == 0 {
		return "No rule matched"
	}
	byClass := map[records.Class]int{}
	for _, finding := range findings {
		byClass[finding.Class]++
	}
	var parts []string
	for _, class := range records.Classes() {
		if byClass[class] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", byClass[class], class))
		}
	}
	return records.Count(len(findings), "finding") + ": " + join(parts)
}

func unruled(ruled []records.RuledFinding) []records.Finding {
	return mapped(ruled, func(finding records.RuledFinding) records.Finding { return finding.Finding })
}

func printFinding(p *printer, indent string, finding records.RuledFinding) {
	place := "the server as a whole"
	if finding.Kind != "" {
		place = strings.TrimSpace(finding.Ref().Label() + " " + finding.Path)
	}
	inner := indent + "  "
	p.hanging(toneStrong, indent+string(finding.Check), inner, safe.Line(fmt.Sprintf(" (%s) in %s", finding.Severity, place)))
	message := finding.Message
	if finding.Rule != "" {
		message += " [" + safe.Line(string(finding.Rule)) + "]"
	}
	p.hanging(tonePlain, inner, inner, message)
	if finding.Excerpt != "" {
		p.hanging(toneFaint, inner+"> ", inner+"> ", finding.Excerpt)
	}
	if finding.Verdict != "" {
		p.hanging(toneFaint, inner+"verdict: ", inner, strings.TrimSuffix(string(finding.Verdict)+": "+finding.Reason, ": "))
	}
}
