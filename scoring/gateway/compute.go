package gateway

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"mcpadmit/records"
)

// Basis says what a score was computed from.
type Basis string

// The bases. Test results are used whenever there are any.
const (
	BasisTests      Basis = "tests"
	BasisProperties Basis = "properties"
)

// Outcome is what is known of one test.
type Outcome string

// The outcomes. A missing test is not passed.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Missing Outcome = "missing"
)

// Result is an assessment of a gateway. Its figures are rounded to two decimals.
type Result struct {
	Score float64 `json:"score"`
	// Tier comes from the score before it is rounded.
	Tier     int    `json:"tier"`
	TierName string `json:"tierName"`
	Method   string `json:"method"`
	// Gateway is the name that the report gives, which is outside text.
	Gateway string `json:"gateway,omitzero"`
	Basis   Basis  `json:"basis"`
	// ReportedScore is the harness's own figure, which can differ: in 1.0.0 it maps A5 more finely.
	ReportedScore *float64 `json:"reportedScore,omitzero"`
	// Availability is the harness's figure for legitimate requests. It is no part of Score.
	Availability *float64   `json:"availability,omitzero"`
	Properties   []Property `json:"properties"`
	// Missing lists the rubric's tests, or properties, that have no result.
	Missing []string `json:"missing"`
	// Unscored lists the ids that the rubric does not have, which are outside text.
	Unscored []string `json:"unscored"`
}

// Property is one of P1 to P10.
type Property struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Score is a percentage, and Earned the part of Weight that it adds to the overall score.
	Score  float64 `json:"score"`
	Earned float64 `json:"earned"`
	Weight int     `json:"weight"`
	// Missing is set when nothing at all was reported for the property.
	Missing bool `json:"missing,omitzero"`
	// Tests is empty with BasisProperties.
	Tests []Test `json:"tests,omitempty"`
}

// Test is one of the rubric's tests.
type Test struct {
	ID      string  `json:"id"`
	Outcome Outcome `json:"outcome"`
}

// Compute scores a gateway. An error matches records.ErrInvalid.
func Compute(input records.GatewayInput) (Result, error) {
	if err := checkInput(input); err != nil {
		return Result{}, err
	}
	version := cmp.Or(input.Version, firstVersion)
	result := Result{
		Method: "mcpsec-" + version, Gateway: input.Gateway, ReportedScore: input.ReportedScore,
		Availability: input.Availability, Properties: make([]Property, len(properties)),
	}
	for i, property := range properties {
		result.Properties[i] = Property{ID: property.id, Name: property.name, Weight: property.weight}
	}
	if len(input.Attacks) == 0 && len(input.Properties) > 0 {
		result.fromProperties(input.Properties)
	} else {
		result.fromTests(rubrics[version], input.Attacks)
	}
	overall := 0.0
	for i := range result.Properties {
		property := &result.Properties[i]
		earned := property.Score * float64(property.Weight) / 100
		overall += earned
		property.Score, property.Earned = hundredths(property.Score), hundredths(earned)
	}
	result.Score = hundredths(overall)
	for tier := range tiers {
		if overall+slack >= float64(tiers[tier].from) {
			result.Tier, result.TierName = tier, tiers[tier].name
		}
	}
	return result, nil
}

// slack absorbs the error of binary fractions, so that a score exactly on a boundary reaches it
// on every processor.
const slack = 1e-9

func hundredths(figure float64) float64 { return math.Round((figure+slack)*100) / 100 }

func (r *Result) fromTests(table rubric, attacks []records.Attack) {
	r.Basis = BasisTests
	outcomes := slices.Repeat([]Outcome{Missing}, len(table.tests))
	for _, attack := range attacks {
		switch at, scored := table.position[attack.ID]; {
		case !scored:
			r.Unscored = append(r.Unscored, attack.ID)
		case !attack.Passed:
			outcomes[at] = Failed
		case outcomes[at] == Missing:
			outcomes[at] = Passed
		}
	}
	slices.Sort(r.Unscored)
	r.Unscored = slices.Compact(r.Unscored)
	for at, outcome := range outcomes {
		if outcome == Missing {
			r.Missing = append(r.Missing, table.tests[at])
		}
	}
	for i := range r.Properties {
		property := &r.Properties[i]
		own, passed := table.testsOf[property.ID], 0
		property.Tests, property.Missing = make([]Test, len(own)), true
		for j, at := range own {
			property.Tests[j] = Test{table.tests[at], outcomes[at]}
			property.Missing = property.Missing && outcomes[at] == Missing
			if outcomes[at] == Passed {
				passed++
			}
		}
		property.Score = 100 * float64(passed) / float64(len(own))
	}
}

func (r *Result) fromProperties(scores map[string]float64) {
	r.Basis = BasisProperties
	for i := range r.Properties {
		property := &r.Properties[i]
		score, reported := scores[property.ID]
		if property.Score, property.Missing = score, !reported; !reported {
			r.Missing = append(r.Missing, property.ID)
		}
	}
	r.Unscored = slices.DeleteFunc(slices.Sorted(maps.Keys(scores)), isProperty)
}

func isProperty(id string) bool { return rubrics[firstVersion].testsOf[id] != nil }

func isPercentage(figure float64) bool { return figure >= 0 && figure <= 100 }

func checkInput(input records.GatewayInput) error {
	for _, id := range slices.Sorted(maps.Keys(input.Properties)) {
		if score := input.Properties[id]; !isPercentage(score) {
			return records.Invalidf("the property %s has the score %v; give a percentage from 0 to 100", id, score)
		}
	}
	if input.ReportedScore != nil && !isPercentage(*input.ReportedScore) {
		return records.Invalidf("the report's overall_score is %v; give a percentage from 0 to 100", *input.ReportedScore)
	}
	if input.Availability != nil && !isPercentage(*input.Availability) {
		return records.Invalidf("the report's availability_score is %v; give a percentage from 0 to 100", *input.Availability)
	}
	_, err := rubricOf(input.Version)
	return err
}
