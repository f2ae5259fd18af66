package grade

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"mcpadmit/records"
	"mcpadmit/records/seeded"
)

func mustCompute(t rapid.TB, input records.GradeInput) Result {
	t.Helper()
	result, err := Compute(input)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return result
}

func scoreOf(grade records.Grade) int {
	if grade.Score == nil {
		return -1
	}
	return *grade.Score
}

func TestWorkedCases(t *testing.T) {
	content, err := os.ReadFile("../../testdata/scores.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Cases []struct {
			Case  string `json:"case"`
			Input struct {
				Grade *records.GradeInput `json:"grade"`
			} `json:"input"`
			Expect struct {
				Grade records.Grade `json:"grade"`
			} `json:"expect"`
		} `json:"cases"`
	}
	if err := json.Unmarshal(content, &file); err != nil {
		t.Fatal(err)
	}
	ran := 0
	for _, c := range file.Cases {
		if c.Input.Grade == nil {
			continue
		}
		ran++
		got, want := mustCompute(t, *c.Input.Grade).Grade, c.Expect.Grade
		if scoreOf(got) != scoreOf(want) || got.Band != want.Band || got.Verdict != want.Verdict {
			t.Errorf("%s: got %d %+v, want %d %+v", c.Case, scoreOf(got), got, scoreOf(want), want)
		}
	}
	if ran == 0 {
		t.Error("no grade case was found")
	}
}

func TestVersions(t *testing.T) {
	for version, want := range map[string]struct{ checks, score int }{
		"1.0.0": {27, 100}, "1.1.0": {29, 100}, "1.2.0": {29, 75}, "1.3.0": {35, 75}, "1.4.0": {39, 75},
	} {
		got := mustCompute(t, records.GradeInput{Algorithm: "mcpgrade-" + version, Fired: []records.CheckID{"tool-descriptions-changed-since-last-scan", "x-catch-all"}})
		if len(got.Rows) != want.checks || scoreOf(got.Grade) != want.score {
			t.Errorf("%s: %d checks and score %d, want %+v", version, len(got.Rows), scoreOf(got.Grade), want)
		}
	}
}

func TestBadInput(t *testing.T) {
	for _, input := range []records.GradeInput{
		{Algorithm: "mcpgrade-2.0.0"}, {Algorithm: "1.4.0"}, {Fired: []records.CheckID{"no-such"}}, {Dismissed: []records.CheckID{"x-no-such"}}, {Reach: "far"},
	} {
		if _, err := Compute(input); !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%+v: got %v", input, err)
		}
	}
}

func TestVerdicts(t *testing.T) {
	fired := []records.CheckID{"no-pkce-s256", "tool-shadowing"}
	for reach, want := range map[records.Reach]int{records.ReachAuthGated: 85, records.ReachUnreachable: -1, records.ReachUntrusted: -1} {
		if got := mustCompute(t, records.GradeInput{Fired: fired, Reach: reach}); got.Verdict != reach || scoreOf(got.Grade) != want {
			t.Errorf("%s: got %d %+v, want %d", reach, scoreOf(got.Grade), got.Grade, want)
		}
	}
}

func TestGradeProperties(t *testing.T) {
	var ids []records.CheckID
	for _, check := range Checks() {
		if check.ID != tlsInvalid {
			ids = append(ids, check.ID)
		}
	}
	some := rapid.SliceOfN(rapid.SampledFrom(ids), 0, 8)
	seeded.Check(t, func(t *rapid.T) {
		fired, dismissed := some.Draw(t, "fired"), some.Draw(t, "dismissed")
		result := mustCompute(t, records.GradeInput{Fired: fired, Dismissed: dismissed})
		sum := 100
		var standing []records.CheckID
		for _, row := range result.Rows {
			sum += row.Points
			if row.State == Fired && !row.Dismissed {
				standing = append(standing, row.ID)
			}
		}
		if want := min(max(sum, 0), 100); *result.Score != want {
			t.Fatalf("score %d, but the rows add up to %d", *result.Score, want)
		}
		without := mustCompute(t, records.GradeInput{Fired: standing})
		if *result.Reviewed.Score != *without.Score || result.Reviewed.Band != without.Band || *without.Score < *result.Score {
			t.Fatalf("reviewed %+v, but without the dismissed checks %+v", result.Reviewed, without.Grade)
		}
	})
}

func observed(check records.CheckID, state records.State) []records.Observation {
	return []records.Observation{{Check: check, State: state}}
}

func TestInputStates(t *testing.T) {
	remote, loopback := records.Launch{URL: "https://example.com/mcp"}, records.Launch{URL: "http://127.0.0.1:8080/mcp"}
	exact, loose := records.Launch{Command: []string{"npx", "notes@1.0.0"}}, records.Launch{Command: []string{"npx", "notes"}}
	const changed = "tool-descriptions-changed-since-last-scan"
	for name, c := range map[string]struct {
		facts Facts
		want  map[records.CheckID]State
	}{
		"text alone":  {Facts{Listed: true}, map[records.CheckID]State{"tool-shadowing": Clear, noTLS: NotAssessed, "unpinned-package": NotAssessed, changed: NotAssessed}},
		"no snapshot": {Facts{Launch: remote}, map[records.CheckID]State{"tool-shadowing": NotAssessed, noTLS: Clear, authNone: NotAssessed, "signed-package": NotApplicable}},
		"plaintext":   {Facts{Launch: records.Launch{URL: "http://${HOST}/mcp"}}, map[records.CheckID]State{noTLS: Fired}},
		"loopback": {Facts{Launch: loopback, Observations: observed(authNone, records.StateFailed)},
			map[records.CheckID]State{noTLS: NotApplicable, authNone: NotApplicable, privateAS: NotApplicable, "no-pkce-s256": NotAssessed}},
		"exact package": {Facts{Launch: exact, Listed: true},
			map[records.CheckID]State{"pinned-versioned-release": Fired, "unpinned-package": Clear, "signed-package": NotAssessed, authNone: NotApplicable, changed: Clear}},
		"launcher": {Facts{Launch: records.Launch{Command: []string{"npx", "tsx@4.0.0", "a.ts"}}},
			map[records.CheckID]State{"pinned-versioned-release": NotApplicable, "signed-package": NotApplicable}},
		"loose package":      {Facts{Launch: loose}, map[records.CheckID]State{"pinned-versioned-release": Clear, "unpinned-package": Fired}},
		"changed":            {Facts{Launch: remote, Listed: true, ChangedSinceApproval: true}, map[records.CheckID]State{changed: Fired}},
		"penalty verified":   {Facts{Launch: remote, Observations: observed(authNone, records.StateVerified)}, map[records.CheckID]State{authNone: Clear}},
		"penalty documented": {Facts{Launch: remote, Observations: observed(authNone, records.StateDocumented)}, map[records.CheckID]State{authNone: NotAssessed}},
		"bonus documented":   {Facts{Launch: remote, Observations: observed("cimd-supported", records.StateDocumented)}, map[records.CheckID]State{"cimd-supported": Fired}},
		"bad certificate":    {Facts{Launch: remote, Reach: records.ReachUntrusted}, map[records.CheckID]State{tlsInvalid: Fired}},
		"gated but listed":   {Facts{Launch: remote, Listed: true, Reach: records.ReachAuthGated}, map[records.CheckID]State{"tool-shadowing": Clear}},
	} {
		for _, row := range mustCompute(t, Input(c.facts)).Rows {
			if want, asked := c.want[row.ID]; asked && row.State != want {
				t.Errorf("%s: %s is %s, want %s", name, row.ID, row.State, want)
			}
		}
	}
}

func TestVerdictsMoveOnlyTheReviewedGrade(t *testing.T) {
	ruled := func(finding records.Finding, verdict records.Verdict) records.RuledFinding {
		return records.RuledFinding{Finding: finding, Ruling: records.Ruling{Verdict: verdict}}
	}
	facts := Facts{Launch: records.Launch{URL: "https://example.com"}, Listed: true, Observations: observed("dcr-open-to-world", records.StateFailed)}
	posture := Findings(facts)
	facts.Observations[0].Note = "seen again"
	if again := Findings(facts); len(posture) != 1 || again[0].ID != posture[0].ID || again[0].Excerpt != "seen again" {
		t.Fatalf("got %+v, then %+v", posture, again)
	}
	facts.Findings = []records.RuledFinding{
		ruled(posture[0], records.VerdictFalsePositive),
		ruled(records.Finding{Check: "tool-shadowing"}, records.VerdictFalsePositive),
		ruled(records.Finding{Check: "oversized-description"}, records.VerdictFalsePositive),
		ruled(records.Finding{Check: "oversized-description"}, records.VerdictAccepted),
		ruled(records.Finding{Check: "html-comment-instruction", Scanner: "other"}, ""),
		ruled(records.Finding{Check: "x-catch-all"}, ""),
	}
	input := Input(facts)
	if result := mustCompute(t, input); *result.Score != 62 || *result.Reviewed.Score != 97 || slices.Contains(input.Fired, "x-catch-all") {
		t.Errorf("score %d and reviewed %d from %+v, want 62 and 97", *result.Score, *result.Reviewed.Score, input)
	}
}
