package index_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
	"mcpadmit/scoring/index"
)

func TestEveryObstacleToRankingIsListed(t *testing.T) {
	// These are exactly the 20 points that ranking needs.
	var least []records.Observation
	for _, id := range []records.CheckID{
		"identity_resolved", "advisory_match", "remote_transport", "MCP-AUT-001/PKCE_S256", "MCP-SUP-001/PUBLISHER_DOMAIN",
		"MCP-PRV-001/PERMISSION_INVENTORY", "MCP-MNT-001",
	} {
		least = append(least, entered(id, verified, day))
	}
	with := func(more ...records.Observation) records.IndexInput { return hosted(slices.Concat(least, more)...) }
	compromised, local, old := with(), with(), with()
	compromised.Incidents = []records.Incident{{ID: "leak", DisclosedAt: noon}}
	local.Cohort = records.CohortPackage
	for i := range old.Evidence {
		old.Evidence[i].ObservedAt = noon.Add(-7*day - 1)
	}
	for want, input := range map[string]records.IndexInput{
		"":                                with(),
		"too-little-evidence":             with(seen("MCP-MNT-001", unknown, 0)),
		"required-check remote_transport": with(seen("remote_transport", failed, 0)),
		"required-control MCP-AUT-001":    with(seen("MCP-AUT-001/PKCE_S256", documented, 0), seen(review, failed, 0)),
		"affected-release MCP-MNT-002":    with(seen(index.CheckAdvisories, failed, day)),
		"active-compromise leak":          compromised,
		"assessment-expired":              old,
		"required-check artifact_integrity, too-little-evidence": local,
		"required-check identity_resolved, required-check advisory_match, required-check remote_transport, " +
			"required-control MCP-AUT-001, required-control MCP-SUP-001, too-little-evidence": hosted(),
	} {
		var got []string
		for _, obstacle := range compute(t, input).Unranked {
			got = append(got, strings.TrimSpace(string(obstacle.Code)+" "+obstacle.Subject))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRank(t *testing.T) {
	entry := func(name, category string, cohort records.Cohort, edition string, score int, obstacles ...index.Obstacle) index.Entry {
		return index.Entry{Name: name, Category: category, Summary: index.Summary{Cohort: cohort, Edition: edition, Score: score, Unranked: obstacles}}
	}
	entries := []index.Entry{
		entry("files", "Developer Tools", records.CohortPackage, index.Edition, 10),
		entry("wiki", "", records.CohortHosted, index.Edition, 70),
		entry("leaky", "Developer Tools", records.CohortHosted, index.Edition, 99, index.Obstacle{Code: index.ObstacleActiveCompromise}),
		entry("git", "developer tools", records.CohortHosted, index.Edition, 40),
		entry("older", "", records.CohortHosted, "earlier", 5),
		entry("mail", "Communication & Messaging", records.CohortHosted, index.Edition, 70),
	}
	for category, want := range map[string][]string{
		"":    {"mail 1/3", "wiki 1/3", "git 3/3", "leaky 0/3", "older 1/1", "files 1/1"},
		"dev": {"git 3/3", "leaky 0/3", "files 1/1"},
	} {
		standings, err := index.Rank(entries, category)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, standing := range standings {
			got = append(got, fmt.Sprintf("%s %d/%d", standing.Name, standing.Rank, standing.Of))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("category %q:\n%s", category, diff)
		}
	}
	if _, err := index.Rank(entries, "games"); !errors.Is(err, records.ErrInvalid) {
		t.Errorf("an unknown category gives %v", err)
	}
}

func TestLookupCategory(t *testing.T) {
	names := map[string]string{"crm": "Sales & CRM", "data-and-analytics": "Data & Analytics", "AI": "AI & Machine Learning", "search": "Search & Research"}
	for _, category := range index.Categories() {
		names[category.Name] = category.Name
	}
	for typed, want := range names {
		if got, err := index.LookupCategory(typed); got.Name != want {
			t.Errorf("%q: got %q, %v", typed, got.Name, err)
		}
	}
	for typed, words := range map[string]string{"management": "more than one", "Develper Tools": "did you mean Developer Tools?", "&": "choose one of"} {
		if _, err := index.LookupCategory(typed); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("%q: got %v, want %q", typed, err, words)
		}
	}
}

func TestEveryCheckIsFoundByItsShortName(t *testing.T) {
	for _, want := range index.Checks() {
		if got, err := index.Lookup(strings.ToLower(want.Name())); got != want {
			t.Errorf("%s: got %s, %v", want.ID, got.ID, err)
		}
	}
}

func TestTheStatesOnOfferAreThoseThatCount(t *testing.T) {
	for _, check := range index.Checks() {
		input := records.IndexInput{Cohort: records.CohortHosted, HasPackage: true}
		if check.Scope == index.ScopePackage {
			input.Cohort = records.CohortPackage
		}
		for _, state := range []records.State{verified, documented, failed, unknown, notApplicable} {
			input.Evidence = []records.Observation{entered(check.ID, state, 0)}
			counts := find(t, compute(t, input), check.ID).State == state
			if counts != slices.Contains(check.States(), state) || counts != (check.Validate(input.Evidence[0]) == nil) {
				t.Errorf("%s on %s: counts is %t, and the states are %v", state, check.ID, counts, check.States())
			}
		}
	}
}
