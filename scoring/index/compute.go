package index

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
)

// Compute assesses the evidence as it stands at a time. Observations of other methods' checks are
// passed over. An error matches records.ErrInvalid.
func Compute(input records.IndexInput, at time.Time) (Result, error) {
	if err := checkInput(input); err != nil {
		return Result{}, err
	}
	result := Result{Summary: Summary{Edition: Edition, Cohort: input.Cohort, Adaptation: input.Cohort != records.CohortHosted}}
	newest := make([]*records.Observation, len(allChecks))
	for i := range input.Evidence {
		observation := &input.Evidence[i]
		place, known := position[observation.Check]
		switch {
		case known && supersedes(observation, newest[place], at):
			newest[place] = observation
			if observation.ObservedAt.After(result.AssessedAt) && !observation.ObservedAt.After(at) {
				result.AssessedAt = observation.ObservedAt
			}
		case !known && strings.HasPrefix(strings.ToUpper(string(observation.Check)), "MCP-"):
			result.Ignored = append(result.Ignored, observation.Check)
		}
	}
	slices.Sort(result.Ignored)
	result.Ignored = slices.Compact(result.Ignored)

	checks := make([]CheckResult, len(allChecks))
	for i := range checks {
		checks[i].Check = allChecks[i]
		checks[i].weigh(newest[i], input, at)
	}
	advisories := &checks[position[CheckAdvisories]]
	affected := advisories.Recorded == records.StateFailed && advisories.Reason != ReasonFuture
	open := advisories.weighRemediation(input.Incidents, at)
	result.CatchAll = checks[position[checkCatchAll]].weighCatchAll(input.CatchAll)

	total := result.arrange(checks)
	result.summarize(total)
	result.Unranked = result.obstacles(total, affected, open, at)
	return result, nil
}

// weigh sets the state that counts, and the credit of a baseline check.
func (c *CheckResult) weigh(evidence *records.Observation, input records.IndexInput, at time.Time) {
	switch {
	case !c.Scope.covers(input.Cohort):
		c.State, c.Reason = records.StateNotApplicable, ReasonOtherCohort
		return
	case c.ID == checkRecentRelease && input.Cohort == records.CohortHosted && !input.HasPackage:
		c.State, c.Reason = records.StateNotApplicable, ReasonNoPackage
		return
	}
	c.State, c.Reason, c.Possible = records.StateUnknown, ReasonMissing, Points(c.Weight)*Point
	if evidence == nil {
		return
	}
	c.Recorded, c.Origin = evidence.State, cmp.Or(evidence.Origin, records.OriginCollected)
	c.Source, c.Note, c.ObservedAt = evidence.Source, evidence.Note, evidence.ObservedAt
	if c.ID == CheckAdvisories {
		c.RemediationHours = evidence.RemediationHours
	}
	if !evidence.ObservedAt.IsZero() {
		c.FreshUntil = FreshUntil(evidence)
	}
	if c.Reason = cmp.Or(lapse(evidence, at), c.refuses(c.Recorded, c.Origin)); c.Reason != "" {
		return
	}
	switch c.State = evidence.State; c.State {
	case records.StateVerified, records.StateDocumented:
		c.Earned = c.Possible
	case records.StateNotApplicable:
		c.Possible = 0
	}
}

// refuses says why the check takes a state for unknown, or "" if it does not.
func (c *Check) refuses(state records.State, origin records.Origin) Reason {
	switch {
	case state == records.StateDocumented && c.Proof == ProofObservation:
		return ReasonNeedsObservation
	case state == records.StateNotApplicable && (c.ID != checkFilesystem || origin != records.OriginReviewer):
		return ReasonNotExcludable
	}
	return ""
}

// weighAdvanced lowers the credit of documentation, which an advanced control trusts less.
func (c *CheckResult) weighAdvanced() {
	switch {
	case c.State != records.StateDocumented:
	case c.Proof == ProofTest:
		c.Earned, c.Reason = 0, ReasonNeedsTest
	default:
		c.Earned, c.Reason = c.Possible/2, ReasonHalfCredit
	}
}

// weighRemediation sets the credit of MCP-MNT-002 from the slowest fix, and returns the incidents
// that are open. Incidents only ever lower it: the search itself must be current.
func (c *CheckResult) weighRemediation(incidents []records.Incident, at time.Time) (open []records.Incident) {
	untimed := false
	for _, incident := range incidents {
		switch {
		case incident.DisclosedAt.After(at):
		case incident.EndedAt.IsZero() || incident.EndedAt.After(at):
			open = append(open, incident)
		case incident.DisclosedAt.IsZero():
			untimed = true
		default:
			hours := max(0, incident.EndedAt.Sub(incident.DisclosedAt).Hours())
			if c.RemediationHours == nil || hours > *c.RemediationHours {
				c.RemediationHours = &hours
			}
		}
	}
	switch {
	case len(open) > 0:
		c.State, c.Reason, c.Earned = records.StateFailed, ReasonOpenIncident, 0
		c.Origin, c.Source, c.Note = records.OriginReviewer, open[0].Source, open[0].Summary
		c.ObservedAt, c.FreshUntil = open[0].DisclosedAt, time.Time{}
	case c.State != records.StateVerified:
	case untimed:
		c.State, c.Reason, c.Earned = records.StateUnknown, ReasonUntimedIncident, 0
	case c.RemediationHours != nil:
		if c.Earned = c.Possible * remediationCredit(*c.RemediationHours) / Point; c.Earned < c.Possible {
			c.Reason = ReasonSlowFix
		}
	}
	return open
}

func remediationCredit(hours float64) Points {
	for _, band := range remediationBands {
		if hours <= band.hours {
			return band.credit
		}
	}
	return 0
}

// weighCatchAll joins what the inventory shows with the evidence on catch_all_execution. Either
// can raise the flag, and neither lowers one that the other raised.
func (c *CheckResult) weighCatchAll(inventory records.CatchAll) records.CatchAll {
	fromInventory := func(state records.State) {
		*c = CheckResult{Check: c.Check, State: state, Origin: records.OriginCollected, Source: "the listed tools"}
	}
	switch {
	case inventory == records.CatchAllPresent:
		fromInventory(records.StateFailed)
		return records.CatchAllPresent
	case c.State == records.StateFailed || c.State == records.StateDocumented:
		return records.CatchAllPresent
	case c.State == records.StateVerified:
		return records.CatchAllAbsent
	case inventory == records.CatchAllAbsent:
		fromInventory(records.StateVerified)
		return records.CatchAllAbsent
	}
	return records.CatchAllUnknown
}

// arrange deals checks, which are in the order of allChecks, into the result's tree. It returns
// the tally of the baseline.
func (r *Result) arrange(checks []CheckResult) (total Tally) {
	take := func(count int) []CheckResult {
		taken := checks[:count:count]
		checks = checks[count:]
		return taken
	}
	r.Categories = make([]CategoryResult, len(baseline))
	for i, budget := range baseline {
		category := &r.Categories[i]
		*category = CategoryResult{Name: budget.name, Budget: budget.points, Controls: make([]ControlResult, len(budget.controls))}
		for j, control := range budget.controls {
			own := take(len(control.checks))
			category.Controls[j] = control.result(own)
			category.add(own)
			total.add(own)
		}
	}
	r.Advanced = make([]ControlResult, len(advanced))
	for i, control := range advanced {
		own := take(len(control.checks))
		for j := range own {
			own[j].weighAdvanced()
		}
		r.Advanced[i] = control.result(own)
	}
	r.Release = take(len(releaseChecks))
	r.Additional = take(len(additionalChecks))
	return total
}

func (c control) result(checks []CheckResult) ControlResult {
	result := ControlResult{ID: c.id, Title: c.title, RequiredToRank: c.requiredToRank, Checks: checks}
	result.add(checks)
	return result
}

func (r *Result) summarize(total Tally) {
	r.Score = score(r.Categories, 0, 0)
	r.EarnedPoints, r.ApplicablePoints = total.Earned, int(total.Possible/Point)
	r.Coverage = int(100 * total.covered() / total.Possible)
	r.VerifiedShare = int(100 * total.Verified / total.Possible)
	r.Confidence = confidence(r.Coverage, r.VerifiedShare)
	for i, category := range r.Categories {
		for _, control := range category.Controls {
			for j := range control.Checks {
				if check := &control.Checks[j]; check.Earned < check.Possible {
					check.ScoreIfMet = new(score(r.Categories, i, check.Possible-check.Earned))
				}
			}
		}
	}
}

// score is the method's weighted mean, rounded half up, with gain added to one category's credit.
func score(categories []CategoryResult, gainer int, gain Points) int {
	var credit, weights int64
	for i := range categories {
		earned, possible := int64(categories[i].Earned), int64(categories[i].Possible)
		if possible == 0 {
			continue
		}
		if i == gainer {
			earned += int64(gain)
		}
		weight := min(int64(categories[i].Budget)*int64(Point), possible)
		credit += weight * earned / possible
		weights += weight
	}
	return int((200*credit + weights) / (2 * weights))
}

func confidence(coverage, verified int) Confidence {
	for _, least := range confidenceLevels {
		if coverage >= least.coverage && verified >= least.verified {
			return least.level
		}
	}
	return ConfidenceLow
}
