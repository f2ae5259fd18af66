package index

import (
	"math"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/near"
)

var states = []records.State{
	records.StateVerified, records.StateDocumented, records.StateFailed, records.StateUnknown, records.StateNotApplicable,
}

// Checks lists the catalogue: the baseline, the advanced checks, then Tables 5 and 6.
func Checks() []Check { return slices.Clone(allChecks) }

// Lookup finds a check by its id or its Name, in any case. The error suggests what was meant.
func Lookup(id string) (Check, error) {
	id = strings.TrimSpace(id)
	var all, children []string
	for _, check := range allChecks {
		if strings.EqualFold(id, string(check.ID)) || strings.EqualFold(id, check.Name()) {
			return check, nil
		}
		all = append(all, string(check.ID))
		if strings.HasPrefix(string(check.ID), strings.ToUpper(id)+"/") {
			children = append(children, string(check.ID))
		}
	}
	if len(children) > 0 {
		return Check{}, records.Invalidf("%s is a control, and each of its checks takes evidence of its own; name one of %s",
			strings.ToUpper(id), strings.Join(children, ", "))
	}
	return Check{}, records.Invalidf("there is no check %q; %s", id, near.Hint(id, all, "`mcpadmit score NAME` lists them"))
}

// States lists the states that count when a reviewer enters them for the check.
func (c Check) States() []records.State {
	return slices.DeleteFunc(slices.Clone(states), func(state records.State) bool {
		return c.refuses(state, records.OriginReviewer) != ""
	})
}

// Validate refuses a reviewer's entry that would not count as the reviewer means it to.
func (c Check) Validate(entry records.Observation) error {
	if err := checkObservation(entry); err != nil {
		return err
	}
	switch refusal := c.refuses(entry.State, records.OriginReviewer); {
	case refusal == ReasonNeedsObservation:
		return records.Invalidf("documented would count as unknown, because %s needs %s; enter verified or failed once you have seen it", c.ID, c.Needs)
	case refusal == ReasonNotExcludable:
		return records.Invalidf("a reviewer can rule only %s not applicable; enter failed or unknown for %s", checkFilesystem, c.ID)
	case entry.RemediationHours == nil:
	case c.ID != CheckAdvisories || entry.State != records.StateVerified:
		return records.Invalidf("remediation hours belong only to a verified %s; leave them out", CheckAdvisories)
	case *entry.RemediationHours < 0:
		return records.Invalidf("remediation hours cannot be negative; enter 0 for a fix that came before the disclosure")
	}
	return nil
}

func checkInput(input records.IndexInput) error {
	if input.Edition != "" && input.Edition != Edition {
		return records.Invalidf("the index edition %q is not the one that this version computes, %s; use the version of mcpadmit that wrote it", input.Edition, Edition)
	}
	switch input.Cohort {
	case records.CohortHosted, records.CohortPackage, records.CohortBridge:
	default:
		return records.Invalidf("the index has no cohort %q; use hosted, package or bridge", input.Cohort)
	}
	switch input.CatchAll {
	case "", records.CatchAllPresent, records.CatchAllAbsent, records.CatchAllUnknown:
	default:
		return records.Invalidf("catchAll cannot be %q; use present, absent or unknown", input.CatchAll)
	}
	for _, observation := range input.Evidence {
		if err := checkObservation(observation); err != nil {
			return err
		}
	}
	return nil
}

func checkObservation(observation records.Observation) error {
	hours := observation.RemediationHours
	switch {
	case !slices.Contains(states, observation.State):
		return records.Invalidf("the evidence on %s has the state %q; use verified, documented, failed, unknown or not-applicable", observation.Check, observation.State)
	case observation.Origin != "" && observation.Origin != records.OriginCollected && observation.Origin != records.OriginReviewer:
		return records.Invalidf("the evidence on %s has the origin %q; use collected or reviewer", observation.Check, observation.Origin)
	case hours != nil && (math.IsNaN(*hours) || math.IsInf(*hours, 0)):
		return records.Invalidf("the remediation hours of %s are not a number; give the hours from disclosure to fix", observation.Check)
	}
	return nil
}
