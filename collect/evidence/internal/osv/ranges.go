package osv

import (
	"cmp"
	"slices"
)

type affected struct {
	Package  packageName    `json:"package"`
	Versions []string       `json:"versions"`
	Ranges   []versionRange `json:"ranges"`
}

type versionRange struct {
	Type   string  `json:"type"`
	Events []event `json:"events"`
}

type event struct {
	Introduced   string `json:"introduced"`
	Fixed        string `json:"fixed"`
	LastAffected string `json:"last_affected"`
	Limit        string `json:"limit"`
}

func (e event) version() string { return cmp.Or(e.Introduced, e.Fixed, e.LastAffected, e.Limit) }

// Match is how an advisory bears on one version.
type Match struct {
	Affects bool
	// Undecided is set when nothing shows that the version is affected, and a range could not be read.
	Undecided bool
	// FixedIn is the next fix of an affected version, and the last fix that any other one has.
	FixedIn string
}

// Concerns reports whether the advisory is in force and names the package.
func (s Subject) Concerns(record Record) bool {
	return record.Withdrawn == "" && slices.ContainsFunc(record.Affected, func(a affected) bool { return s.is(a.Package) })
}

// Match evaluates an advisory's ranges as the OSV schema prescribes.
func (s Subject) Match(record Record, version string) Match {
	var match Match
	var fixes []string
	for _, entry := range record.Affected {
		if !s.is(entry.Package) {
			continue
		}
		decided := len(entry.Versions) > 0
		match.Affects = match.Affects || slices.ContainsFunc(entry.Versions, func(listed string) bool {
			return listed == version || s.parses(listed) && s.parses(version) && s.compare(listed, version) == 0
		})
		for _, each := range entry.Ranges {
			if each.Type == "GIT" {
				continue
			}
			if !s.parses(version) || len(each.Events) == 0 || slices.ContainsFunc(each.Events, func(e event) bool { return !s.parses(e.version()) }) {
				match.Undecided = true
				continue
			}
			decided = true
			match.Affects = match.Affects || s.inRange(each.Events, version)
			for _, e := range each.Events {
				fixes = append(fixes, e.Fixed)
			}
		}
		match.Undecided = match.Undecided || !decided
	}
	match.Undecided = match.Undecided && !match.Affects
	match.FixedIn = s.nearestFix(slices.DeleteFunc(fixes, func(fix string) bool { return fix == "" }), version, match.Affects)
	return match
}

func (s Subject) inRange(events []event, version string) bool {
	// Where one interval ends at the version that starts the next, the start must have the last word.
	order := func(e event) int { return min(1, len(e.Introduced)) + 2*min(1, len(e.LastAffected)) }
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b event) int {
		return cmp.Or(s.compare(a.version(), b.version()), order(a)-order(b))
	})
	var inside, limited, belowLimit bool
	for _, e := range events {
		switch position := s.compare(version, e.version()); {
		case e.Limit != "":
			limited, belowLimit = true, belowLimit || position < 0
		case e.Introduced != "" && position >= 0:
			inside = true
		case e.Fixed != "" && position >= 0, e.LastAffected != "" && position > 0:
			inside = false
		}
	}
	return inside && (!limited || belowLimit)
}

func (s Subject) nearestFix(fixes []string, version string, affects bool) string {
	slices.SortFunc(fixes, s.compare)
	next := slices.IndexFunc(fixes, func(fix string) bool { return s.compare(fix, version) > 0 })
	switch {
	case next < 0 && (affects || len(fixes) == 0):
		return ""
	case next < 0:
		return fixes[len(fixes)-1]
	case affects:
		return fixes[next]
	default:
		return fixes[max(0, next-1)]
	}
}

func (s Subject) parses(version string) bool {
	_, err := s.ordering.Parse(version)
	return version == "0" || version == "*" || version != "" && err == nil
}

// compare puts "0" before every version, and "*" after.
func (s Subject) compare(a, b string) int {
	extreme := map[string]int{"0": -1, "*": 1}
	if extreme[a] != 0 || extreme[b] != 0 {
		return extreme[a] - extreme[b]
	}
	return s.ordering.Compare(a, b)
}
