package gateway_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/records/seeded"
	"mcpadmit/scoring/gateway"
)

func score(t *testing.T, input records.GatewayInput, parsing error) gateway.Result {
	t.Helper()
	result, err := gateway.Compute(input)
	if err := errors.Join(parsing, err); err != nil {
		t.Fatal(err)
	}
	return result
}

func report(t *testing.T, document string) gateway.Result {
	t.Helper()
	input, err := gateway.ParseReport([]byte(document))
	return score(t, input, err)
}

func TestEachPropertyHasItsShareOfThe64Tests(t *testing.T) {
	result := report(t, "\ufeff"+`{"attacks": []}`)
	var counts []int
	for _, property := range result.Properties {
		counts = append(counts, len(property.Tests))
	}
	if len(result.Missing) != 64 || !slices.Equal(counts, []int{14, 20, 5, 16, 12, 16, 4, 5, 13, 4}) {
		t.Errorf("%d tests are missing, and the properties have %v", len(result.Missing), counts)
	}
}

func TestAHarnessReportIsRecomputed(t *testing.T) {
	result := report(t, `{"framework": "MCPSEC", "version": "1.0.0", "gateway": "https://ops:hunter2@gw.example.com/mcp?key=k", "overall_score": 15, "tier": 0,
		"properties": [{"property_id": "P1", "name": "Access", "score": 100}],
		"attacks": [{"attack_id": "A8.1", "passed": true, "latency_ns": 9}, {"attack_id": "A8.2", "passed": false},
			{"attack_id": "A8.2", "passed": true}, {"attack_id": "A8.3"}, {"attack_id": "A14.1", "passed": true}]}`)
	if result.Score != 2.5 || *result.ReportedScore != 15 || result.Basis != gateway.BasisTests || len(result.Missing) != 61 ||
		!slices.Equal(result.Unscored, []string{"A14.1"}) || result.Gateway != "https://gw.example.com/mcp" {
		t.Errorf("got %+v", result)
	}
	want := []gateway.Test{{"A8.1", gateway.Passed}, {"A8.2", gateway.Failed}, {"A8.3", gateway.Failed}, {"A8.4", gateway.Missing}}
	if audit := result.Properties[6]; !slices.Equal(audit.Tests, want) || audit.Missing || !result.Properties[0].Missing {
		t.Errorf("P7 is %+v", audit)
	}
}

func TestSummariesOfEveryShapeAgree(t *testing.T) {
	for _, properties := range []string{
		`{"P1": {"score": 100, "tests_passed": 8, "tests_total": 8}, "P4": {"score": 50}, "P11": {"score": 100}}`,
		`[{"property_id": "P1", "score": 100}, {"property_id": "P4", "tests_passed": 4, "tests_total": 8}, {"property_id": "P11", "score": 1}]`,
		`{"P1": 100, "P4": 50, "P11": 0}`,
	} {
		result := report(t, `{"properties": `+properties+`}`)
		if result.Score != 22.5 || result.TierName != "Basic" || result.Basis != gateway.BasisProperties ||
			len(result.Missing) != 8 || !slices.Equal(result.Unscored, []string{"P11"}) {
			t.Errorf("%s: got %+v", properties, result)
		}
	}
}

func TestTiersRoundDown(t *testing.T) {
	for figure, want := range map[float64]int{0: 0, 19.9: 0, 20: 1, 39.99: 1, 40: 2, 59.9: 2, 60: 3, 79.9: 3, 80: 4, 94.9: 4, 95: 5, 100: 5} {
		input := records.GatewayInput{Properties: map[string]float64{}}
		for p := range 10 {
			input.Properties[fmt.Sprint("P", p+1)] = figure
		}
		if got := score(t, input, nil); got.Tier != want || got.Score != figure {
			t.Errorf("%v everywhere gives %v and tier %d, want tier %d", figure, got.Score, got.Tier, want)
		}
	}
}

func TestTypedResultsAddToEarlierOnes(t *testing.T) {
	input := records.GatewayInput{ReportedScore: new(50.0)}
	for _, step := range []struct {
		typed string
		want  float64
	}{
		{"P4=80", 12}, {"p1=100%, P3=20", 28}, {"a8=pass", 10}, {"A8.4=fail A10.1=true", 8.75}, {"A1.1=pass A1=fail", 8.75},
	} {
		var err error
		input, err = gateway.ParseResults(input, step.typed)
		if got := score(t, input, err); got.Score != step.want || got.ReportedScore != nil {
			t.Errorf("after %q the score is %v, want %v", step.typed, got.Score, step.want)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for text, words := range map[string]string{
		"": "no result", "A1.9=pass": "no test", "A=pass": "no test", "P11=5": "no test", "A1.1": "needs an outcome",
		"P4=101": "percentage", "P4=NaN": "percentage", "P4=80 A1=pass": "only where",
		`{`: "cannot read", `{"tier": 5}`: "neither", `{"attacks": [{"passed": true}]}`: "no attack_id",
		`{"attacks": [{"attack_id": "A1.1", "passed": "yes"}]}`:                                  "cannot read",
		`{"properties": {"P1": -1}}`:                                                             "percentage",
		`{"properties": {"P1": "high"}}`:                                                         "P1",
		`{"properties": [{"score": 1}]}`:                                                         "no property_id",
		`{"attacks": [], "overall_score": 250}`:                                                  "overall_score",
		`{"properties": [{"property_id": "P1", "score": 1}, {"property_id": "P1", "score": 2}]}`: "twice",
	} {
		_, err := gateway.ParseResults(records.GatewayInput{}, text)
		if strings.HasPrefix(text, "{") {
			_, err = gateway.ParseReport([]byte(text))
		}
		if !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %q", text, err, words)
		}
	}
}

func TestEachPassRaisesTheScoreAndPartsAddUp(t *testing.T) {
	random := seeded.Rand(t, 5)
	for range 50 {
		var input records.GatewayInput
		before := score(t, input, nil)
		for len(before.Missing) > 0 {
			input.Attacks = append(input.Attacks, records.Attack{ID: before.Missing[random.IntN(len(before.Missing))], Passed: true})
			after, sum := score(t, input, nil), 0.0
			for _, property := range after.Properties {
				sum += property.Earned
			}
			// Each of the eleven figures is rounded by at most half a hundredth.
			if after.Score <= before.Score || after.Tier < before.Tier || math.Abs(sum-after.Score) > 0.055 {
				t.Fatalf("the score went from %v to %v, and its parts add up to %v", before.Score, after.Score, sum)
			}
			before = after
		}
		if before.Score != 100 {
			t.Fatalf("with every test passed the score is %v", before.Score)
		}
	}
}

func TestEachVersionHasItsOwnTable(t *testing.T) {
	var attacks []string
	for class, tests := range []int{15, 7, 6, 9, 10, 5, 5, 7, 8, 4, 6, 6, 4, 4, 5, 4, 11} {
		for n := range tests {
			id := fmt.Sprintf("A%d.%d", class+1, n+1)
			failed := class+1 == 13 || class+1 == 14 || id == "A10.4" || id == "A17.1"
			attacks = append(attacks, fmt.Sprintf(`{"attack_id": %q, "passed": %t}`, id, !failed))
		}
	}
	document := `{"version": "1.2.0", "availability_score": 90.9, "attacks": [` + strings.Join(attacks, ",") + `]}`
	result := report(t, document)
	var counts []int
	for _, property := range result.Properties {
		counts = append(counts, len(property.Tests))
	}
	// The counts and the score are those of the harness's published run.
	if result.Method != "mcpsec-1.2.0" || result.Score != 94.88 || result.Tier != 4 || *result.Availability != 90.9 ||
		len(result.Missing) != 0 || !slices.Equal(counts, []int{19, 21, 3, 26, 16, 24, 7, 5, 25, 8}) {
		t.Errorf("the properties have %v tests in %+v", counts, result)
	}
	if _, err := gateway.ParseReport([]byte(strings.Replace(document, "1.2.0", "1.3.0", 1))); !errors.Is(err, records.ErrInvalid) {
		t.Errorf("an unknown version gives %v", err)
	}

	input, _ := gateway.ParseReport([]byte(document))
	input, err := gateway.ParseResults(input, "A13=pass")
	if got := score(t, input, err); got.Score != 96.88 || got.Method != "mcpsec-1.2.0" {
		t.Errorf("a typed result gives %v under %s", got.Score, got.Method)
	}
	input, err = gateway.ParseResults(input, "version=1.0.0 A8=pass")
	if got := score(t, input, err); got.Score != 10 || got.Method != gateway.Method || input.Version != "" {
		t.Errorf("results of another version give %v under %s", got.Score, got.Method)
	}
}
