package admission

import (
	"fmt"
	"slices"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
)

// Usage adds up the call logs that were imported for the record in force. It is nil if there are none.
func (c *Case) Usage() *records.Usage {
	if c.Record == nil {
		return nil
	}
	return records.UsageOf(c.Record.Terms, c.facts.Standing.Usage)
}

// RefusedInUse names the hosts that the call logs show to have been refused.
func RefusedInUse(c *Case) []string {
	if usage := c.Usage(); usage != nil {
		return lists.Map(usage.RefusedHosts, records.RefusedHost.String)
	}
	return nil
}

// usageEvidence gives counts only: the server chose the names of the hosts, and a record is widely read.
func (c *Case) usageEvidence() []records.Evidence {
	usage := c.Usage()
	if usage == nil {
		return nil
	}
	return []records.Evidence{{
		Type: records.EvidenceUsage, Name: "call log", Date: phrase.Date(usage.To), Result: usage.String(),
		Scope:     fmt.Sprintf("%s to %s", phrase.Date(usage.From), phrase.Date(usage.To)),
		CannotSee: "Arguments, results, and the calls of gates whose logs were not imported.",
	}}
}

func (c *Case) usageWarnings() (warnings []string) {
	usage := c.Usage()
	if usage == nil {
		return nil
	}
	unused := c.servedTools(func(tool Text, _ records.Fields) bool {
		_, found := slices.BinarySearch(usage.NeverCalled, tool.Name)
		return found
	})
	if len(unused) > 0 {
		warnings = append(warnings, fmt.Sprintf("the call log shows no call to %s since %s; "+
			"leave out what nobody needs",
			phrase.Some(unused), phrase.Date(usage.From)))
	}
	if hosts := RefusedInUse(c); len(hosts) > 0 {
		warnings = append(warnings,
			"in use it was refused "+phrase.Some(hosts)+"; find out why it asks, before you grant any")
	}
	return warnings
}
