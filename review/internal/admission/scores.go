package admission

import (
	"cmp"
	"slices"

	"mcpadmit/records"
	"mcpadmit/scoring"
	"mcpadmit/scoring/detect"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/index"
)

// Observations are the evidence on single checks, collected and entered, for the present launch.
func (c *Case) Observations() []records.Observation { return c.facts.observations() }

func (f *Facts) observations() []records.Observation {
	var collected []records.Observation
	if collection := f.collection(); collection != nil {
		collected = collection.Observations
	}
	return index.Combine(collected, slices.DeleteFunc(slices.Clone(f.Entered), f.MasksAdvisory))
}

func (c *Case) gradeFacts() grade.Facts {
	facts := grade.Facts{
		Launch: c.Server.Launch, Listed: len(Captured(c)) > 0, Findings: c.Findings,
		Observations:         index.Current(c.Observations(), c.At),
		ChangedSinceApproval: slices.ContainsFunc(c.facts.Standing.Triggers, func(trigger records.Trigger) bool { return trigger.Kind.ChangesText() }),
	}
	if c.Collection != nil {
		facts.Reach = c.Collection.Reach
	}
	return facts
}

// catchAll is unknown unless some listing shows the flag, or every context has been listed.
func (c *Case) catchAll() records.CatchAll {
	var upheld []records.Finding
	for _, finding := range c.Findings {
		if finding.Verdict != records.VerdictFalsePositive {
			upheld = append(upheld, finding.Finding)
		}
	}
	switch {
	case detect.CatchAll(upheld):
		return records.CatchAllPresent
	case len(c.Contexts) == 0 || len(Captured(c)) < len(c.Contexts):
		return records.CatchAllUnknown
	}
	return records.CatchAllAbsent
}

// IndexInput is what the index is computed from.
func (f *Facts) IndexInput(catchAll records.CatchAll) records.IndexInput {
	launch := f.Server.Launch
	input := records.IndexInput{Cohort: records.CohortHosted, HasPackage: launch.Local(), Incidents: f.Incidents, CatchAll: catchAll}
	if _, bridged := launch.BridgeURL(); bridged {
		input.Cohort = records.CohortBridge
	} else if launch.Local() {
		input.Cohort = records.CohortPackage
	}
	if collection := f.collection(); collection != nil && collection.Release != nil {
		input.HasPackage = true
	}
	input.Evidence = slices.DeleteFunc(f.observations(), func(observation records.Observation) bool {
		_, ofGrade := grade.Lookup(observation.Check)
		return ofGrade
	})
	return input
}

func (c *Case) score() (err error) {
	c.Scores, err = scoring.Compute(records.ScoreInput{
		Grade: new(grade.Input(c.gradeFacts())), Index: new(c.facts.IndexInput(c.catchAll())), Gateway: c.facts.Gateway,
	}, c.At)
	return err
}

// GatewayName is the name under which an enforcement point's MCPSEC results are kept.
func GatewayName(enforcement records.Enforcement) string {
	return cmp.Or(enforcement.Gateway, string(enforcement.Point))
}

// Gateway is the name under which the enforcement point's MCPSEC results are kept, or "".
func (c *Case) Gateway() string { return GatewayName(c.Review.Decisions.Enforcement) }

// CheckAdvisoryMatch is the check that no advisory affects the release.
const CheckAdvisoryMatch records.CheckID = "advisory_match"

// MasksAdvisory reports whether a reviewer's entry would hide an advisory that affects the release.
func (f *Facts) MasksAdvisory(entered records.Observation) bool {
	onAdvisories := entered.Check == index.CheckAdvisories || entered.Check == CheckAdvisoryMatch
	return onAdvisories && entered.State != records.StateFailed && f.collection() != nil &&
		len(affecting(f.Collected)) > 0
}
