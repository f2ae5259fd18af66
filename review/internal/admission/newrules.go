package admission

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
)

// NewFindings lists what today's rules find in approved text, and the record lacks. Poisoning is left
// out, because it is a trigger. The rest changes no status, and waits for the next review.
func NewFindings(c *Case) (findings []records.Finding) {
	if c.Record == nil {
		return nil
	}
	type place struct {
		check records.CheckID
		text  records.Hash
		path  string
	}
	known, approved := map[place]bool{}, hashesOf(approvedListing(c.Record))
	for _, finding := range c.Record.Findings {
		known[place{finding.Check, finding.SHA256, finding.Path}] = true
	}

	for _, finding := range c.admittedFindings() {
		ownRule := finding.Rule != "" && finding.Peer == "" && finding.Class != records.ClassPoisoning
		if ownRule && approved[finding.SHA256] && !known[place{finding.Check, finding.SHA256, finding.Path}] {
			findings = append(findings, finding.Finding)
		}
	}
	return findings
}

// withoutRules keeps rule ids out of a record, so that an earlier release can still verify it.
// The rule's sentence stays, as the finding's message.
func withoutRules(findings []records.RuledFinding) []records.RuledFinding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Rule = ""
	}
	return findings
}

// approvedListing is the text of all the contexts of a record.
func approvedListing(record *records.Record) records.Listing {
	definitions := func(context records.AdmittedContext) records.Listing { return context.Definitions }
	return records.Merge(lists.Map(record.Snapshots, definitions)...)
}

func hashesOf(listing records.Listing) map[records.Hash]bool {
	hashes := make(map[records.Hash]bool, len(listing))
	for _, definition := range listing {
		hashes[definition.SHA256] = true
	}
	return hashes
}
