package review

import (
	"cmp"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/scoring"
	"mcpadmit/scoring/detect"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/index"
)

// Observations are the evidence on single checks, collected and entered, for the present launch.
func (c *Case) Observations() []records.Observation {
	var collected []records.Observation
	if c.Collection != nil {
		collected = c.Collection.Observations
	}
	return index.Combine(collected, slices.DeleteFunc(slices.Clone(c.entered), c.masksAdvisory))
}

func (c *Case) gradeFacts() grade.Facts {
	facts := grade.Facts{
		Launch: c.Server.Launch, Listed: len(c.captured()) > 0, Findings: c.Findings,
		Observations:         index.Current(c.Observations(), c.At),
		ChangedSinceApproval: slices.ContainsFunc(c.standing.Triggers, func(trigger records.Trigger) bool { return trigger.Kind.ChangesText() }),
	}
	if c.Collection != nil {
		facts.Reach = c.Collection.Reach
	}
	return facts
}

// catchAll is unknown unless some listing shows the flag, or every context has been listed.
func (c *Case) catchAll() records.CatchAll {
	var standing []records.Finding
	for _, finding := range c.Findings {
		if finding.Verdict != records.VerdictFalsePositive {
			standing = append(standing, finding.Finding)
		}
	}
	switch {
	case detect.CatchAll(standing):
		return records.CatchAllPresent
	case len(c.Contexts) == 0 || len(c.captured()) < len(c.Contexts):
		return records.CatchAllUnknown
	}
	return records.CatchAllAbsent
}

func (c *Case) indexInput(catchAll records.CatchAll) records.IndexInput {
	launch := c.Server.Launch
	input := records.IndexInput{Cohort: records.CohortHosted, HasPackage: launch.Local(), Incidents: c.incidents, CatchAll: catchAll}
	if _, bridged := launch.BridgeURL(); bridged {
		input.Cohort = records.CohortBridge
	} else if launch.Local() {
		input.Cohort = records.CohortPackage
	}
	if c.Collection != nil && c.Collection.Release != nil {
		input.HasPackage = true
	}
	input.Evidence = slices.DeleteFunc(c.Observations(), func(observation records.Observation) bool {
		_, ofGrade := grade.Lookup(observation.Check)
		return ofGrade
	})
	return input
}

func (c *Case) score() (err error) {
	c.Scores, err = scoring.Compute(records.ScoreInput{
		Grade: new(grade.Input(c.gradeFacts())), Index: new(c.indexInput(c.catchAll())), Gateway: c.gateway,
	}, c.At)
	return err
}

// gatewayName is the name under which an enforcement point's MCPSEC results are kept.
func gatewayName(enforcement records.Enforcement) string {
	return cmp.Or(enforcement.Gateway, string(enforcement.Point))
}

// Gateway is the name under which the enforcement point's MCPSEC results are kept, or "".
func (c *Case) Gateway() string { return gatewayName(c.Review.Decisions.Enforcement) }

// Rank orders the servers by index within their cohorts. A category keeps only its servers.
func (w *Workbench) Rank(category string) ([]index.Standing, error) {
	summaries, err := w.summaries(false)
	if err != nil {
		return nil, err
	}
	entries := make([]index.Entry, len(summaries))
	if err := w.store.Read(func(tx *store.Tx) error {
		for i, s := range summaries {
			c, err := w.loadEvidence(tx, s.Name)
			if err != nil {
				return err
			}
			result, err := index.Compute(c.indexInput(s.CatchAll), c.At)
			if err != nil {
				return err
			}
			entries[i] = index.Entry{Name: s.Name, Category: c.Server.Category, Summary: result.Summary}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return index.Rank(entries, category)
}
