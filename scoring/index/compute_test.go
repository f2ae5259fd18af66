package index_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
	"mcpadmit/records/seeded"
	"mcpadmit/scoring/index"
)

const day = 24 * time.Hour

var noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func seen(id records.CheckID, state records.State, age time.Duration) records.Observation {
	return records.Observation{Check: id, State: state, Source: "https://example.com/docs", ObservedAt: noon.Add(-age)}
}

func entered(id records.CheckID, state records.State, age time.Duration) records.Observation {
	observation := seen(id, state, age)
	observation.Origin = records.OriginReviewer
	return observation
}

func hosted(evidence ...records.Observation) records.IndexInput {
	return records.IndexInput{Cohort: records.CohortHosted, Evidence: evidence}
}

func compute(t *testing.T, input records.IndexInput) index.Result {
	t.Helper()
	result, err := index.Compute(input, noon)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func find(t *testing.T, result index.Result, id records.CheckID) index.CheckResult {
	t.Helper()
	for check := range result.Checks() {
		if check.ID == id {
			return check
		}
	}
	t.Fatalf("the result lacks %s", id)
	return index.CheckResult{}
}

func TestTheCatalogueHasTheMethodsShape(t *testing.T) {
	result := compute(t, records.IndexInput{Cohort: records.CohortHosted, HasPackage: true})
	controls, checks := slices.Clone(result.Advanced), 0
	for _, category := range result.Categories {
		controls = append(controls, category.Controls...)
		if category.Possible != index.Points(category.Budget)*index.Point {
			t.Errorf("%s has %v points and a budget of %d", category.Name, category.Possible, category.Budget)
		}
	}
	points := map[string]index.Points{}
	for _, control := range controls {
		points[control.ID[len("MCP-"):]], checks = control.Possible/index.Point, checks+len(control.Checks)
	}
	want := map[string]index.Points{
		"APR-001": 24, "APR-002": 8, "APR-003": 6, "APR-004": 4, "APR-005": 6, "PRV-001": 20, "PRV-002": 6, "PRV-003": 6,
		"AUT-001": 6, "AUT-002": 5, "AUT-003": 4, "SUP-001": 9, "SUP-002": 6, "SUP-003": 6,
		"AUD-001": 4, "AUD-002": 10, "AUD-003": 2, "MNT-001": 3, "MNT-002": 4, "MNT-003": 3,
	}
	if diff := cmp.Diff(want, points); diff != "" {
		t.Error(diff)
	}
	if got := []int{checks, len(result.Advanced), len(result.Release), len(result.Additional), len(index.Categories())}; !slices.Equal(got, []int{42, 8, 8, 4, 20}) {
		t.Errorf("checks, advanced controls, Table 5, Table 6 and categories number %v", got)
	}
}

type outcome struct {
	State  records.State
	Reason index.Reason
	Earned index.Points
}

const (
	verified      = records.StateVerified
	documented    = records.StateDocumented
	failed        = records.StateFailed
	unknown       = records.StateUnknown
	notApplicable = records.StateNotApplicable

	review records.CheckID = "MCP-APR-001/HUMAN_REVIEW"
	files  records.CheckID = "MCP-PRV-003/FILESYSTEM_BOUNDARY"
)

func TestWhatEvidenceComesTo(t *testing.T) {
	type evidence = []records.Observation
	for name, test := range map[string]struct {
		evidence evidence
		want     outcome
	}{
		"on the last instant":          {evidence{seen(review, documented, 7*day)}, outcome{documented, "", 8000}},
		"just after it":                {evidence{seen(review, documented, 7*day+1)}, outcome{unknown, index.ReasonStale, 0}},
		"a reviewer's lasts longer":    {evidence{entered(review, verified, 90*day)}, outcome{verified, "", 8000}},
		"but not for ever":             {evidence{entered(review, verified, 90*day+1)}, outcome{unknown, index.ReasonStale, 0}},
		"nor on advisories":            {evidence{entered(index.CheckAdvisories, verified, 2*time.Hour+1)}, outcome{unknown, index.ReasonStale, 0}},
		"future":                       {evidence{seen(review, verified, -1)}, outcome{unknown, index.ReasonFuture, 0}},
		"future hides nothing":         {evidence{seen(review, failed, -1), seen(review, verified, day), seen(review, failed, -2)}, outcome{verified, "", 8000}},
		"undated":                      {evidence{{Check: review, State: verified}}, outcome{unknown, index.ReasonUndated, 0}},
		"the newest counts":            {evidence{seen(review, unknown, 0), entered(review, verified, day)}, outcome{unknown, "", 0}},
		"then the later listed":        {evidence{seen(review, verified, 0), seen(review, failed, 0)}, outcome{failed, "", 0}},
		"older evidence stays away":    {evidence{entered(review, verified, 30*day), seen(review, failed, 8*day)}, outcome{unknown, index.ReasonStale, 0}},
		"an observation is needed":     {evidence{seen("MCP-SUP-002/VERIFIED_TLS", documented, 0)}, outcome{unknown, index.ReasonNeedsObservation, 0}},
		"advanced and documented":      {evidence{seen("MCP-PRV-002/READ_ONLY_CONFIGURATION", documented, 0)}, outcome{documented, index.ReasonHalfCredit, 1500}},
		"advanced and untested":        {evidence{seen("MCP-APR-003/REPLAY", documented, 0)}, outcome{documented, index.ReasonNeedsTest, 0}},
		"advanced and tested":          {evidence{entered("MCP-APR-003/REPLAY", verified, 0)}, outcome{verified, "", 2000}},
		"a reviewed exclusion":         {evidence{entered(files, notApplicable, 0)}, outcome{notApplicable, "", 0}},
		"a collected exclusion":        {evidence{seen(files, notApplicable, 0)}, outcome{unknown, index.ReasonNotExcludable, 0}},
		"an exclusion elsewhere":       {evidence{entered(review, notApplicable, 0)}, outcome{unknown, index.ReasonNotExcludable, 0}},
		"no package, whatever is said": {evidence{seen("MCP-MNT-003", verified, 0)}, outcome{notApplicable, index.ReasonNoPackage, 0}},
		"a package's check":            {evidence{seen("artifact_integrity", verified, 0)}, outcome{notApplicable, index.ReasonOtherCohort, 0}},
	} {
		check := find(t, compute(t, hosted(test.evidence...)), test.evidence[0].Check)
		if got := (outcome{check.State, check.Reason, check.Earned}); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
		if (check.Reason == "") != (check.Reason.Text() == "") {
			t.Errorf("%s: the reason %q has no words", name, check.Reason)
		}
	}
}

func TestIncidents(t *testing.T) {
	looked := []records.Observation{entered(index.CheckAdvisories, verified, time.Hour)}
	lasted := func(length time.Duration) records.Incident {
		return records.Incident{ID: "leak", DisclosedAt: noon.Add(-60 * day), EndedAt: noon.Add(length - 60*day)}
	}
	type incidents = []records.Incident
	for name, test := range map[string]struct {
		evidence  []records.Observation
		incidents incidents
		want      outcome
	}{
		"none, and nobody looked":   {nil, nil, outcome{unknown, index.ReasonMissing, 0}},
		"none":                      {looked, nil, outcome{verified, "", 4000}},
		"ended, and nobody looked":  {nil, incidents{lasted(day)}, outcome{unknown, index.ReasonMissing, 0}},
		"ended in a day":            {looked, incidents{lasted(day)}, outcome{verified, "", 4000}},
		"ended before disclosure":   {looked, incidents{lasted(-day)}, outcome{verified, "", 4000}},
		"the slowest counts":        {looked, incidents{lasted(8 * day), lasted(2 * day)}, outcome{verified, index.ReasonSlowFix, 1000}},
		"open":                      {nil, incidents{{ID: "leak", DisclosedAt: noon}}, outcome{failed, index.ReasonOpenIncident, 0}},
		"not ended yet at the time": {looked, incidents{lasted(61 * day)}, outcome{failed, index.ReasonOpenIncident, 0}},
		"not disclosed yet":         {looked, incidents{{ID: "leak", DisclosedAt: noon.Add(day)}}, outcome{verified, "", 4000}},
		"no disclosure time":        {looked, incidents{{ID: "leak", EndedAt: noon}}, outcome{unknown, index.ReasonUntimedIncident, 0}},
	} {
		input := hosted(test.evidence...)
		input.Incidents = test.incidents
		check := find(t, compute(t, input), index.CheckAdvisories)
		if got := (outcome{check.State, check.Reason, check.Earned}); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestCatchAllFlag(t *testing.T) {
	for _, test := range []struct {
		inventory records.CatchAll
		evidence  records.State
		want      records.CatchAll
	}{
		{"", unknown, records.CatchAllUnknown},
		{records.CatchAllAbsent, unknown, records.CatchAllAbsent},
		{records.CatchAllPresent, verified, records.CatchAllPresent},
		{records.CatchAllUnknown, documented, records.CatchAllPresent},
		{records.CatchAllAbsent, failed, records.CatchAllPresent},
		{records.CatchAllUnknown, verified, records.CatchAllAbsent},
	} {
		input := hosted(seen("catch_all_execution", test.evidence, 0))
		input.CatchAll = test.inventory
		if got := compute(t, input).CatchAll; got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestAnIDThatNamesNoCheckIsListed(t *testing.T) {
	result := compute(t, hosted(seen("MCP-APR-001", verified, 0), seen("MCP-APR-001", verified, 1), seen("no-pkce-s256", failed, 0)))
	if !slices.Equal(result.Ignored, []records.CheckID{"MCP-APR-001"}) {
		t.Errorf("ignored %v", result.Ignored)
	}
}

func TestCurrentAndCombine(t *testing.T) {
	answer, fault := entered(review, documented, 30*day), seen("no-pkce-s256", failed, day)
	collected := []records.Observation{
		seen(review, unknown, 0), fault, seen("no-pkce-s256", verified, -day),
		seen("tls-invalid", verified, 8*day), seen("MCP-MNT-001", unknown, 0), seen(files, failed, 0),
	}
	got := index.Current(index.Combine(collected, []records.Observation{answer, entered(files, verified, day)}), noon)
	want := []records.Observation{answer, seen("MCP-MNT-001", unknown, 0), seen(files, failed, 0), fault}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func randomInput(random *rand.Rand) records.IndexInput {
	input := records.IndexInput{Cohort: pick(random, records.CohortHosted, records.CohortPackage, records.CohortBridge), HasPackage: pick(random, true, false)}
	checks := index.Checks()
	for range random.IntN(150) {
		observation := seen(pick(random, checks...).ID, pick(random, verified, verified, documented, failed, unknown, notApplicable),
			pick(random, -day, time.Minute, time.Hour, 3*day, 30*day, 100*day))
		observation.Origin = pick(random, "", records.OriginCollected, records.OriginReviewer)
		observation.RemediationHours = pick(random, nil, new(random.Float64()*900))
		input.Evidence = append(input.Evidence, observation)
	}
	return input
}

func TestPartsAddUp(t *testing.T) {
	random := seeded.Rand(t, 1)
	for range seeded.Rounds(1000) {
		result := compute(t, randomInput(random))
		var earned, possible, known index.Points
		for _, category := range result.Categories {
			var inCategory index.Points
			for _, control := range category.Controls {
				var inControl index.Points
				for _, check := range control.Checks {
					inControl, possible = inControl+check.Earned, possible+check.Possible
					if check.State != unknown {
						known += check.Possible
					}
				}
				if inCategory += inControl; inControl != control.Earned || control.Earned > control.Possible {
					t.Fatalf("the checks of %s earn %v: %+v", control.ID, inControl, control.Tally)
				}
			}
			if earned += inCategory; inCategory != category.Earned || category.Verified+category.Documented+category.Failed+category.Unknown != category.Possible {
				t.Fatalf("the controls of %s earn %v: %+v", category.Name, inCategory, category.Tally)
			}
		}
		want := []int{int(math.Floor(float64(100*earned)/float64(possible) + 0.5)), int(earned), int(possible / index.Point), int(100 * known / possible)}
		if got := []int{result.Score, int(result.EarnedPoints), result.ApplicablePoints, result.Coverage}; !slices.Equal(got, want) {
			t.Fatalf("score, earned, applicable and coverage are %v, and the checks give %v", got, want)
		}
	}
}

func TestBetterEvidenceNeverLowersTheScore(t *testing.T) {
	random := seeded.Rand(t, 3)
	for range seeded.Rounds(1000) {
		input := randomInput(random)
		id, before := pick(random, index.Checks()...).ID, compute(t, input)
		last := 0
		for _, state := range []records.State{failed, unknown, documented, verified} {
			input.Evidence = append(input.Evidence, seen(id, state, 0))
			score := compute(t, input).Score
			if score < last {
				t.Fatalf("%s on %s lowers the score from %d to %d", state, id, last, score)
			}
			last = score
		}
		promised := before.Score
		if ifMet := find(t, before, id).ScoreIfMet; ifMet != nil {
			promised = *ifMet
		}
		if last != promised || last < before.Score {
			t.Fatalf("verifying %s took the score from %d to %d, and %d was promised", id, before.Score, last, promised)
		}
	}
}

func TestAResultSurvivesJSON(t *testing.T) {
	want := compute(t, hosted(seen("MCP-PRV-002/READ_ONLY_CONFIGURATION", documented, 0), seen(review, verified, day)))
	document, err := records.Encode(want)
	if err != nil {
		t.Fatal(err)
	}
	var got index.Result
	if err := records.Decode(document, &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
