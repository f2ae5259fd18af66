package review_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring"
)

func statesOf(c *review.Case, check records.CheckID) (states []records.State) {
	for _, observation := range c.Observations() {
		if observation.Check == check {
			states = append(states, observation.State)
		}
	}
	return states
}

func TestARecordsScoresRecomputeFromTheirInputs(t *testing.T) {
	s := ready(t)
	bare := s.docs().Scores.Index.Score
	got(s.AssessGateway("gate", nil, "A1.1=pass"))
	if c := s.observe("MCP-MNT-002", records.StateVerified); c.Scores.Index.Score <= bare ||
		!slices.Equal(statesOf(c, "advisory_match"), []records.State{records.StateVerified}) {
		t.Errorf("the reviewer's search gives %v", c.Observations())
	}
	record := s.signBoth().Record
	s.now = s.now.Add(day)
	input, at, err := scoring.ParseInput(s.exported("docs", "record"))
	must(err)
	if diff := cmp.Diff(string(got(records.Encode(record.Scores))), string(got(records.Encode(got(scoring.Compute(input, at)).Scores())))); diff != "" || input.Gateway == nil {
		t.Errorf("the scores do not recompute: %s", diff)
	}
	if s.docs().Scores.Index.Score != bare {
		t.Error("stale evidence still counts in the live score")
	}
	s.relaunch(records.Launch{URL: "https://other.example.com/mcp"})
	if len(s.docs().Observations()) > 0 {
		t.Error("evidence about one launch counts for another")
	}
}

func TestNoEntryHidesAnAdvisory(t *testing.T) {
	const advisory = `{"id":"GHSA-test","published":"2026-01-01T00:00:00Z","affected":[{"package":{"ecosystem":"npm","name":"wiki"},"versions":["1.0.0"]}]}`
	osv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if strings.Contains(r.URL.Path, "query") {
			_, _ = fmt.Fprintf(w, `{"vulns":[%s]}`, advisory)
		} else {
			_, _ = fmt.Fprint(w, advisory)
		}
	}))
	defer osv.Close()
	t.Setenv("MCPADMIT_OSV_URL", osv.URL)
	s := ready(t)
	s.relaunch(records.Launch{Command: []string{"npx", "wiki@1.0.0"}})
	if len(statesOf(s.observe("MCP-MNT-002", records.StateVerified), "advisory_match")) > 0 {
		t.Error("a reviewer's word stands for the search of a package")
	}
	c, _, err := s.Collect(t.Context(), "docs", review.Collecting{})
	if states := statesOf(got(c, err), "MCP-MNT-002"); !slices.Equal(states, []records.State{records.StateFailed}) {
		t.Errorf("the check has the states %v", states)
	}
	_, err = s.EnterObservation("docs", records.Observation{Check: "MCP-MNT-002", State: records.StateVerified})
	failsWith(t, err, records.ErrRefused, "affects this release")
}
