package scoring_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
	"mcpadmit/scoring"
	"mcpadmit/scoring/gateway"
	"mcpadmit/scoring/index"
)

var noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// answer is the JSON of a report, read the way that a script would read it.
type answer map[string]map[string]any

func answerTo(t *testing.T, document []byte, at time.Time) answer {
	t.Helper()
	input, _, err := scoring.ParseInput(document)
	if err != nil {
		t.Fatal(err)
	}
	var got answer
	if err := json.Unmarshal(must(records.Encode(must(scoring.Compute(input, at)))), &got); err != nil {
		t.Fatal(err)
	}
	return got
}

func (got answer) mustHold(t *testing.T, want answer) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("the answer has %d parts, want %d", len(got), len(want))
	}
	for part, fields := range want {
		for field, value := range fields {
			if got[part][field] != value {
				t.Errorf("%s.%s = %v, want %v", part, field, got[part][field], value)
			}
		}
	}
}

func TestWorkedCases(t *testing.T) {
	var vectors struct {
		At    time.Time `json:"at"`
		Cases []struct {
			Case   string         `json:"case"`
			Input  jsontext.Value `json:"input"`
			Expect answer         `json:"expect"`
		} `json:"cases"`
	}
	if err := records.Decode(must(os.ReadFile("../testdata/scores.json")), &vectors); err != nil || len(vectors.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, worked := range vectors.Cases {
		t.Run(worked.Case, func(t *testing.T) {
			got := answerTo(t, worked.Input, vectors.At)
			got.mustHold(t, worked.Expect)
			if grade := got["grade"]; grade["verdict"] == "untrusted" && (grade["score"] != nil || grade["band"] != nil) {
				t.Errorf("an untrusted server has the score %v and the band %v", grade["score"], grade["band"])
			}
		})
	}
}

func TestTheGatewayPartMayBeAWholeReport(t *testing.T) {
	document := `{"gateway": {"framework": "MCPSEC", "tier": 0, "properties": [{"property_id": "P1", "score": 50}]}}`
	answerTo(t, []byte(document), noon).mustHold(t, answer{"gateway": {"score": 7.5, "tier": 0.0}})
}

// fullInput has evidence on every check, and a result for every test.
func fullInput() records.ScoreInput {
	evidence := records.IndexInput{Cohort: records.CohortHosted, CatchAll: records.CatchAllAbsent}
	states := []records.State{records.StateVerified, records.StateDocumented, records.StateFailed, records.StateUnknown}
	for i, check := range index.Checks() {
		evidence.Evidence = append(evidence.Evidence, records.Observation{
			Check: check.ID, State: states[i%len(states)], Source: "https://example.com/docs", ObservedAt: noon.Add(-time.Hour),
		})
	}
	return records.ScoreInput{
		Grade:   &records.GradeInput{Fired: []records.CheckID{"no-pkce-s256", "tool-shadowing"}, Dismissed: []records.CheckID{"tool-shadowing"}},
		Index:   &evidence,
		Gateway: new(must(gateway.ParseResults(records.GatewayInput{}, "A1=pass A2=fail A3=pass A4=pass A5=fail A6=pass A7=pass A8=pass A9=fail A10=pass A11=pass A12=pass"))),
	}
}

func TestARecordsScoresCanBeRecomputed(t *testing.T) {
	stored := must(scoring.Compute(fullInput(), noon)).Scores()
	if stored.Grade.Input.Algorithm == "" || stored.Index.Input.Edition != index.Edition {
		t.Errorf("the inputs name the versions %q and %q", stored.Grade.Input.Algorithm, stored.Index.Input.Edition)
	}
	for form, document := range map[string][]byte{
		"record": must(records.Encode(records.Record{Terms: records.Terms{Server: "docs", Scores: stored}})),
		"scores": must(records.Encode(stored)),
	} {
		input, at, err := scoring.ParseInput(document)
		if err != nil {
			t.Fatalf("%s: %v", form, err)
		}
		if diff := cmp.Diff(stored, must(scoring.Compute(input, at)).Scores()); diff != "" {
			t.Errorf("%s (-stored +recomputed):\n%s", form, diff)
		}
	}
}

func TestAStoredFigureIsNeverTakenOnTrust(t *testing.T) {
	stored := must(scoring.Compute(records.ScoreInput{Index: fullInput().Index}, noon)).Scores()
	honest := stored.Index.Score
	stored.Index.Score = 100
	answerTo(t, must(records.Encode(stored)), noon).mustHold(t, answer{"index": {"score": float64(honest)}})
}

func wantInvalid(t *testing.T, subject string, err error, words string) {
	t.Helper()
	if !errors.Is(err, records.ErrInvalid) || !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("%s: got %v, want invalid input with %q", subject, err, words)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for document, words := range map[string]string{
		``:                                  "cannot read",
		`[]`:                                "cannot read",
		`{}`:                                "nothing to score",
		`{"gateway": null}`:                 "nothing to score",
		`{"scores": {}}`:                    "nothing to score",
		`{"grades": {}}`:                    "grades",
		`{"index": {"evidense": []}}`:       "evidense",
		`{"index": {"cohort": "remote"}}`:   "hosted, package or bridge",
		`{"grade": {"fired": ["no-such"]}}`: "no-such",
		`{"gateway": {"tier": 5}}`:          "neither attacks nor properties",
		`{"index": {"cohort": "hosted", "edition": "v1"}}`:                                       "edition",
		`{"index": {"cohort": "hosted", "catchAll": "no"}}`:                                      "catchAll",
		`{"index": {"cohort": "hosted", "evidence": [{"check": "MCP-MNT-001", "state": "ok"}]}}`: `"ok"`,
	} {
		input, _, err := scoring.ParseInput([]byte(document))
		if err == nil {
			_, err = scoring.Compute(input, noon)
		}
		wantInvalid(t, document, err, words)
	}
}

func TestEntryNamesTheCheckExactly(t *testing.T) {
	for typed, want := range map[records.CheckID]records.CheckID{
		"human_review":                "MCP-APR-001/HUMAN_REVIEW",
		"mcp-mnt-002":                 "MCP-MNT-002",
		"Token-Passthrough-Suspected": "token-passthrough-suspected",
		"advisory_match":              "advisory_match",
	} {
		got, err := scoring.Entry(records.Observation{Check: typed, State: records.StateVerified, Source: "sandbox test"})
		if err != nil || got.Check != want || got.Origin != records.OriginReviewer {
			t.Errorf("%q: got %+v, %v", typed, got, err)
		}
	}
}

func TestEntryRefusesWhatWouldNotCount(t *testing.T) {
	for words, entry := range map[string]records.Observation{
		"did you mean MCP-APR-001/HUMAN_REVIEW":    {Check: "HUMAN_REVIIW"},
		"did you mean token-passthrough-suspected": {Check: "token-passthrough"},
		"MCP-APR-005/PENDING_EXPIRY, MCP-APR-005/": {Check: "mcp-apr-005"},
		"lists them":                    {Check: "zzzzzz"},
		"takes no evidence":             {Check: "unpinned-package", State: records.StateVerified},
		"use one of failed, unknown":    {Check: "tool-shadowing", State: records.StateVerified},
		"would not count on no-pkce":    {Check: "no-pkce-s256", State: records.StateDocumented},
		"has no remediation time":       {Check: "no-pkce-s256", State: records.StateFailed, RemediationHours: new(1.0)},
		"would count as unknown":        {Check: "VERIFIED_TLS", State: records.StateDocumented},
		"FILESYSTEM_BOUNDARY not appli": {Check: "REPLAY", State: records.StateNotApplicable},
		"belong only to":                {Check: "REPLAY", State: records.StateVerified, RemediationHours: new(1.0)},
		"cannot be negative":            {Check: "MCP-MNT-002", State: records.StateVerified, RemediationHours: new(-1.0)},
		"has no source":                 {Check: "REPLAY", State: records.StateVerified, Source: " "},
		`the state "passed"`:            {Check: "REPLAY", State: "passed"},
	} {
		_, err := scoring.Entry(entry)
		wantInvalid(t, string(entry.Check), err, words)
	}
}

func BenchmarkAllThreeScores(b *testing.B) {
	input := fullInput()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := scoring.Compute(input, noon); err != nil {
			b.Fatal(err)
		}
	}
}
