package admission

import (
	"cmp"
	"fmt"
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/grade"
)

// publishedFindings turns advisories, incidents and withdrawn releases into findings.
func (c *Case) publishedFindings() (findings []records.Finding) {
	// A verdict holds for one subject in one release. The summary can be edited at its source.
	add := func(id records.CheckID, subject, summary string) {
		check, _ := grade.Lookup(id)
		finding := check.Finding(subject)
		finding.Excerpt = strings.TrimSpace(c.Server.Launch.String() + " " + c.Server.RegistryVersion)
		finding = finding.In(records.Definition{})
		finding.Message = fmt.Sprintf("%s: %s", subject, cmp.Or(summary, "no details are given"))
		findings = append(findings, finding)
	}
	for _, incident := range c.facts.Incidents {
		if incident.EndedAt.IsZero() {
			add(records.CheckKnownAdvisory, "Incident "+incident.ID+" is open", incident.Summary)
		}
	}
	if c.Collection == nil {
		return findings
	}
	for _, advisory := range affecting(c.Collection) {
		add(records.CheckKnownAdvisory, "Advisory "+advisory.ID+" affects this release", advisory.Summary)
	}
	for _, advisory := range c.Collection.Dependencies {
		add(records.CheckKnownAdvisory, fmt.Sprintf("Advisory %s affects the dependency %s@%s", advisory.ID, advisory.Package, advisory.Version), advisory.Summary)
	}
	if entry := c.Collection.Registry; entry != nil && (entry.Status == "deleted" || entry.Status == "deprecated") {
		add(records.CheckWithdrawnRelease, "The MCP Registry has withdrawn version "+entry.Version, "it is marked "+entry.Status)
	}
	if release := c.Collection.Release; release != nil && release.Withdrawn != "" {
		add(records.CheckWithdrawnRelease, "The package's registry has withdrawn version "+release.Version, release.Withdrawn)
	}
	return findings
}
