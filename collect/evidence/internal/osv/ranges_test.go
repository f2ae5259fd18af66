package osv

import (
	"fmt"
	"slices"
	"testing"

	"mcpadmit/records"
	"mcpadmit/records/seeded"
)

func recordOf(subject Subject, kind string, events ...event) Record {
	return Record{Affected: []affected{{Package: subject.packageName, Ranges: []versionRange{{Type: kind, Events: events}}}}}
}

func TestMatch(t *testing.T) {
	npm, _ := SubjectOf(records.Package{Ecosystem: records.EcosystemNPM, Name: "a"})
	pypi, _ := SubjectOf(records.Package{Ecosystem: records.EcosystemPyPI, Name: "A_b"})
	branches := recordOf(npm, "SEMVER", event{Introduced: "0"}, event{Fixed: "0.6.3"}, event{Introduced: "2025.1.14"}, event{Fixed: "2025.7.1"})
	python := recordOf(pypi, "ECOSYSTEM", event{Introduced: "1.0"}, event{Fixed: "1.10"})
	python.Affected[0].Package.Name, python.Affected[0].Versions = "a.B", []string{"0.5"}
	for _, c := range []struct {
		subject Subject
		record  Record
		version string
		want    Match
	}{
		{npm, branches, "0.0.0-a", Match{Affects: true, FixedIn: "0.6.3"}},
		{npm, branches, "0.6.3", Match{FixedIn: "0.6.3"}},
		{npm, branches, "2025.7.1-rc.1", Match{Affects: true, FixedIn: "2025.7.1"}},
		{npm, branches, "2025.11.25", Match{FixedIn: "2025.7.1"}},
		{npm, recordOf(npm, "SEMVER", event{LastAffected: "1.0.0"}, event{Introduced: "1.0.0"}), "1.0.0", Match{Affects: true}},
		{npm, recordOf(npm, "SEMVER", event{LastAffected: "1.0.0"}, event{Introduced: "1.0.0"}), "1.0.1", Match{}},
		{npm, recordOf(npm, "SEMVER", event{Introduced: "0"}, event{Limit: "2.0.0"}), "2.0.0", Match{}},
		{npm, recordOf(npm, "SEMVER", event{Introduced: "0"}, event{Limit: "*"}), "2.0.0", Match{Affects: true}},
		{npm, recordOf(npm, "GIT", event{Introduced: "0"}, event{Fixed: "abc"}), "1.0.0", Match{Undecided: true}},
		{pypi, python, "1.9.post1", Match{Affects: true, FixedIn: "1.10"}},
		{pypi, python, "1.10rc1", Match{Affects: true, FixedIn: "1.10"}},
		{pypi, python, "0.5.0", Match{Affects: true, FixedIn: "1.10"}},
		{pypi, python, "1!0.1", Match{FixedIn: "1.10"}},
	} {
		if got := c.subject.Match(c.record, c.version); got != c.want {
			t.Errorf("%s in %+v: got %+v, want %+v", c.version, c.record.Affected, got, c.want)
		}
	}
}

func TestShuffledEventsMeanTheirIntervals(t *testing.T) {
	subject, _ := SubjectOf(records.Package{Ecosystem: records.EcosystemNPM, Name: "a"})
	random := seeded.Rand(t, 1)
	version := func(minor int) string { return fmt.Sprintf("1.%d.0", minor) }
	for range seeded.Rounds(100) {
		var events []event
		var inside []int
		for start := random.IntN(4); start < 12; start += random.IntN(4) {
			events = append(events, event{Introduced: version(start)})
			for range 1 + random.IntN(3) {
				inside, start = append(inside, start), start+1
			}
			events = append(events, []event{{Fixed: version(start)}, {LastAffected: version(start - 1)}}[random.IntN(2)])
		}
		random.Shuffle(len(events), func(a, b int) { events[a], events[b] = events[b], events[a] })
		for minor := range 16 {
			if got := subject.Match(recordOf(subject, "SEMVER", events...), version(minor)); got.Affects != slices.Contains(inside, minor) {
				t.Fatalf("%s in %+v: %+v", version(minor), events, got)
			}
		}
	}
}
