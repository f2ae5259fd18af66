package records_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
	"mcpadmit/records/seeded"
)

func collectionOf(source string, run records.CollectorRun, states map[records.CheckID]records.State) records.Collection {
	var observations []records.Observation
	for check, state := range states {
		observations = append(observations, records.Observation{Check: check, State: state, Source: source})
	}
	var collection records.Collection
	collection.Add(run, observations)
	return collection
}

func TestMergeReplacesOnlyWhatACollectorOwns(t *testing.T) {
	type states = map[records.CheckID]records.State
	old := collectionOf("old", records.CollectorRun{Collector: records.CollectorEndpoint}, states{"tls": "verified"}).
		Merge(collectionOf("old", records.CollectorRun{Collector: records.CollectorAdvisories}, states{"a": "failed", "b": "verified"}))
	old.Reach, old.Advisories = records.ReachOpen, []records.Advisory{{ID: "A"}}
	for failure, want := range map[string]string{
		"":        "a verified new, b unknown new, tls verified old, open with 0 advisories",
		"timeout": "a verified new, b verified old, tls verified old, open with 1 advisories",
	} {
		merged := old.Merge(collectionOf("new", records.CollectorRun{Collector: records.CollectorAdvisories, Error: failure}, states{"a": "verified", "b": "unknown"}))
		var got string
		for _, observation := range merged.Observations {
			got += fmt.Sprintf("%s %s %s, ", observation.Check, observation.State, observation.Source)
		}
		if got += fmt.Sprintf("%s with %d advisories", merged.Reach, len(merged.Advisories)); got != want || merged.Runs[1].Error != failure {
			t.Errorf("after %q: got %s, want %s", failure, got, want)
		}
	}
	if other := (records.Collection{LaunchID: "other"}); !cmp.Equal(old.Merge(other), other) {
		t.Error("evidence carried over to another launch")
	}
}

func TestMergeKeepsOneOwnerForEachCheck(t *testing.T) {
	random := seeded.Rand(t, 3)
	var merged records.Collection
	for range seeded.Rounds(500) {
		run := records.CollectorRun{Collector: records.Collectors()[random.IntN(6)], Error: []string{"", "timeout"}[random.IntN(2)]}
		states := map[records.CheckID]records.State{}
		for range 3 {
			states[records.CheckID(fmt.Sprint(random.IntN(6)))] = []records.State{"unknown", "documented", "verified", "failed"}[random.IntN(4)]
		}
		merged = merged.Merge(collectionOf(string(run.Collector), run, states))
		owners, sources := map[records.CheckID]string{}, map[records.CheckID]string{}
		for _, each := range merged.Runs {
			for _, check := range each.Checks {
				owners[check] += string(each.Collector)
			}
		}
		for _, observation := range merged.Observations {
			sources[observation.Check] += observation.Source
		}
		if diff := cmp.Diff(sources, owners); diff != "" {
			t.Fatal(diff)
		}
	}
}
