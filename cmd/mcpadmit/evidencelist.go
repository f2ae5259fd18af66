package main

import (
	"cmp"
	"fmt"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
)

// evidenceList is all that is known of a server, apart from its text.
type evidenceList struct {
	Name         string                 `json:"name"`
	Status       records.Status         `json:"status"`
	Evidence     []records.Evidence     `json:"evidence"`
	Observations []records.Observation  `json:"observations"`
	Incidents    []records.Incident     `json:"incidents"`
	Advisories   []records.Advisory     `json:"advisories"`
	Usage        *records.Usage         `json:"usage,omitzero"`
	Release      *records.Release       `json:"release,omitzero"`
	Registry     *records.RegistryEntry `json:"registry,omitzero"`
}

func listEvidence(c *review.Case) evidenceList {
	list := evidenceList{
		Name: c.Server.Name, Status: c.Status(), Evidence: c.Evidence(), Observations: c.Observations(),
		Incidents: c.Scores.Scores().Index.Input.Incidents, Usage: c.Usage(),
	}
	if collection := c.Collection; collection != nil {
		list.Advisories, list.Release, list.Registry = collection.Advisories, collection.Release, collection.Registry
	}
	return list
}

func (list evidenceList) print(p *printer) {
	p.heading("Evidence on %s", list.Name)
	if len(list.Evidence)+len(list.Observations)+len(list.Incidents) == 0 {
		p.text("None yet. `mcpadmit capture` and `mcpadmit collect` gather it.")
	}
	entry := func(title string, fields ...field) {
		p.section("%s", strings.TrimSpace(title))
		p.fields(fields)
	}
	for _, e := range list.Evidence {
		outcome := field{label: "result", text: e.Result}
		if e.Failed {
			outcome = field{"result", "the scan failed, in whole or part. " + e.Result, toneBad}
		}
		entry(fmt.Sprintf("%s, %s: %s %s", e.Type, e.Date, cmp.Or(e.Name, e.Reviewer), e.Version),
			field{label: "mode", text: e.Mode}, field{label: "covers", text: cmp.Or(e.Input, e.Scope)}, outcome, field{label: "cannot see", text: e.CannotSee})
	}
	if list.Usage != nil {
		entry("use of the record in force", usageFields(*list.Usage)...)
	}
	if r := list.Release; r != nil {
		entry(fmt.Sprintf("%s package %s %s", r.Ecosystem, r.Name, r.Version),
			field{label: "digest", text: r.Digest}, field{label: "published", text: moment(r.PublishedAt)}, field{"withdrawn", r.Withdrawn, toneBad})
	}
	if r := list.Registry; r != nil {
		entry(fmt.Sprintf("registry entry %s %s", r.Name, r.Version),
			field{label: "status", text: r.Status}, field{label: "latest", text: r.LatestVersion}, field{label: "owner", text: r.Owner})
	}
	for _, advisory := range list.Advisories {
		affects := field{label: "affects", text: "other releases"}
		if advisory.Affects {
			affects = field{"affects", "this release", toneBad}
		}
		if advisory.Malware {
			affects.text += ", as malware"
		}
		entry("advisory "+advisory.ID, field{label: "summary", text: advisory.Summary}, affects, field{label: "fixed in", text: advisory.FixedIn})
	}
	for _, incident := range list.Incidents {
		entry("incident "+incident.ID, field{label: "summary", text: incident.Summary}, field{label: "source", text: incident.Source},
			field{label: "disclosed", text: moment(incident.DisclosedAt)}, field{label: "ended", text: cmp.Or(moment(incident.EndedAt), "still open")})
	}
	if len(list.Observations) > 0 {
		p.section("Checks")
	}
	var rows [][]cell
	for _, o := range list.Observations {
		lines := []string{string(o.Check), fmt.Sprintf("  %s, %s", o.Source, moment(o.ObservedAt))}
		if o.Note != "" {
			lines = append(lines, "  "+o.Note)
		}
		rows = append(rows, []cell{{string(o.State), stateTone(o.State)}, {text: each(lines)}})
	}
	p.columns("  ", rows)
}
