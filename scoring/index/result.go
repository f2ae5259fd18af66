package index

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"time"

	"mcpadmit/records"
)

// Points is credit in thousandths of a point. It prints, and is written to JSON, in points.
type Points int

// Point is one whole point.
const Point Points = 1000

func (p Points) String() string {
	return strconv.FormatFloat(float64(p)/float64(Point), 'f', -1, 64)
}

// MarshalJSON writes a number of points.
func (p Points) MarshalJSON() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalJSON reads a number of points.
func (p *Points) UnmarshalJSON(number []byte) error {
	points, err := strconv.ParseFloat(string(number), 64)
	*p = Points(math.Round(points * float64(Point)))
	return err
}

// Confidence describes the evidence behind a score, and not the server.
type Confidence string

// The levels of confidence.
const (
	ConfidenceHigh   Confidence = "high"
	ConfidenceMedium Confidence = "medium"
	ConfidenceLow    Confidence = "low"
)

// Summary is a result without its detail: all that a list or a ranking needs.
type Summary struct {
	Score            int            `json:"score"`
	ApplicablePoints int            `json:"applicablePoints"`
	Confidence       Confidence     `json:"confidence"`
	EarnedPoints     Points         `json:"earnedPoints"`
	Edition          string         `json:"edition"`
	Cohort           records.Cohort `json:"cohort"`
	// Adaptation is set where the method publishes no catalogue, and the hosted one was adapted.
	Adaptation bool `json:"adaptation"`
	// Coverage and VerifiedShare are percentages of the applicable points, rounded down so that
	// neither shows a threshold that it has not reached.
	Coverage      int              `json:"coverage"`
	VerifiedShare int              `json:"verifiedShare"`
	CatchAll      records.CatchAll `json:"catchAll"`
	// AssessedAt is the time of the newest evidence.
	AssessedAt time.Time `json:"assessedAt,omitzero"`
	// Unranked has every reason that the server cannot be ranked. With none, it can.
	Unranked []Obstacle `json:"unranked"`
}

// Result is an assessment, down to each check.
type Result struct {
	Summary    `json:",inline"`
	Categories []CategoryResult `json:"categories"`
	// Advanced controls are shown and never scored.
	Advanced []ControlResult `json:"advanced"`
	// Release is the method's Table 5: identity, release and advisories.
	Release []CheckResult `json:"releaseChecks"`
	// Additional is its Table 6.
	Additional []CheckResult `json:"additionalChecks"`
	// Ignored lists the ids in the evidence that start with "MCP-" and name no check.
	Ignored []records.CheckID `json:"ignored,omitempty"`
}

// Assessed reports whether any scored check has evidence. Without any, a score of 0 says nothing.
func (r Result) Assessed() bool {
	return slices.ContainsFunc(r.Categories, func(category CategoryResult) bool { return category.covered() > 0 })
}

// Checks yields every check: the baseline, the advanced ones, then Tables 5 and 6.
func (r Result) Checks() iter.Seq[CheckResult] {
	var checks []CheckResult
	for _, category := range r.Categories {
		for _, control := range category.Controls {
			checks = append(checks, control.Checks...)
		}
	}
	for _, control := range r.Advanced {
		checks = append(checks, control.Checks...)
	}
	return slices.Values(slices.Concat(checks, r.Release, r.Additional))
}

// Tally is the credit of a control or a category. Verified, Documented, Failed and Unknown are the
// applicable points in each state, and add up to Possible.
type Tally struct {
	Earned     Points `json:"earned"`
	Possible   Points `json:"possible"`
	Verified   Points `json:"verified"`
	Documented Points `json:"documented"`
	Failed     Points `json:"failed"`
	Unknown    Points `json:"unknown"`
}

func (t *Tally) add(checks []CheckResult) {
	for i := range checks {
		check := &checks[i]
		t.Earned += check.Earned
		t.Possible += check.Possible
		switch check.State {
		case records.StateVerified:
			t.Verified += check.Possible
		case records.StateDocumented:
			t.Documented += check.Possible
		case records.StateFailed:
			t.Failed += check.Possible
		default:
			t.Unknown += check.Possible
		}
	}
}

// covered is the points that have evidence, good or bad.
func (t Tally) covered() Points { return t.Possible - t.Unknown }

// CategoryResult is one of the six scored categories.
type CategoryResult struct {
	Name     string `json:"name"`
	Budget   int    `json:"budget"`
	Tally    `json:",inline"`
	Controls []ControlResult `json:"controls"`
}

// ControlResult is one safeguard. Possible is zero when none of its checks applies.
type ControlResult struct {
	ID             string `json:"id"`
	Title          string `json:"title"`
	RequiredToRank bool   `json:"requiredToRank,omitzero"`
	Tally          `json:",inline"`
	Checks         []CheckResult `json:"checks"`
}

// CheckResult is what the evidence on one check comes to.
type CheckResult struct {
	Check    `json:",inline"`
	Earned   Points `json:"earned"`
	Possible Points `json:"possible"`
	// State is the state that counts, and Recorded the one that the evidence claims.
	State    records.State `json:"state"`
	Recorded records.State `json:"recorded,omitzero"`
	// Reason says why the two differ, or why the credit is less than the state suggests.
	Reason Reason `json:"reason,omitzero"`
	// Origin, Source, Note and ObservedAt are the evidence's. Source and Note can be outside text.
	Origin     records.Origin `json:"origin,omitzero"`
	Source     string         `json:"source,omitzero"`
	Note       string         `json:"note,omitzero"`
	ObservedAt time.Time      `json:"observedAt,omitzero"`
	// FreshUntil is the last instant at which the evidence counts.
	FreshUntil       time.Time `json:"freshUntil,omitzero"`
	RemediationHours *float64  `json:"remediationHours,omitzero"`
	// ScoreIfMet is the index if this check alone earned all of its points. It is absent when
	// there are no scored points to gain.
	ScoreIfMet *int `json:"scoreIfMet,omitzero"`
}

// Reason is a code for why a check counts as it does.
type Reason string

// The reasons.
const (
	ReasonMissing          Reason = "missing"
	ReasonUndated          Reason = "undated"
	ReasonStale            Reason = "stale"
	ReasonFuture           Reason = "future"
	ReasonNeedsObservation Reason = "needs-observation"
	ReasonNeedsTest        Reason = "needs-test"
	ReasonHalfCredit       Reason = "half-credit"
	ReasonNotExcludable    Reason = "not-excludable"
	ReasonNoPackage        Reason = "no-package"
	ReasonOtherCohort      Reason = "other-cohort"
	ReasonSlowFix          Reason = "slow-fix"
	ReasonOpenIncident     Reason = "open-incident"
	ReasonUntimedIncident  Reason = "untimed-incident"
)

var reasonTexts = map[Reason]string{
	ReasonMissing:          "no evidence",
	ReasonUndated:          "the evidence has no date",
	ReasonStale:            "the evidence is too old",
	ReasonFuture:           "the evidence is dated in the future",
	ReasonNeedsObservation: "documented, but it must be observed",
	ReasonNeedsTest:        "documented, but only a test earns credit",
	ReasonHalfCredit:       "documented earns half here",
	ReasonNotExcludable:    "claimed not applicable, which is not allowed here",
	ReasonNoPackage:        "no package",
	ReasonOtherCohort:      "not asked of this cohort",
	ReasonSlowFix:          "a fix took more than 24 hours",
	ReasonOpenIncident:     "an incident is open",
	ReasonUntimedIncident:  "an incident has no disclosure time",
}

// Text says the reason in a few words. It is "" for no reason.
func (r Reason) Text() string { return reasonTexts[r] }
