package index

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mcpadmit/records"
)

// ObstacleCode names a condition of ranking.
type ObstacleCode string

// The conditions that a server can fail.
const (
	ObstacleRequiredCheck    ObstacleCode = "required-check"
	ObstacleRequiredControl  ObstacleCode = "required-control"
	ObstacleLittleEvidence   ObstacleCode = "too-little-evidence"
	ObstacleAffectedRelease  ObstacleCode = "affected-release"
	ObstacleActiveCompromise ObstacleCode = "active-compromise"
	ObstacleExpired          ObstacleCode = "assessment-expired"
)

// Obstacle is one reason that a server is not ranked.
type Obstacle struct {
	Code ObstacleCode `json:"code"`
	// Subject is the check, control or incident at fault.
	Subject string `json:"subject,omitzero"`
	Message string `json:"message"`
}

func (r *Result) obstacles(total Tally, affected bool, open []records.Incident, at time.Time) []Obstacle {
	found := []Obstacle{}
	if affected {
		found = append(found, Obstacle{ObstacleAffectedRelease, string(CheckAdvisories), "an advisory affects the assessed release"})
	}
	for _, incident := range open {
		found = append(found, Obstacle{ObstacleActiveCompromise, incident.ID, "the incident " + incident.ID + " is open"})
	}
	for i := range r.Release {
		if check := &r.Release[i]; check.Required && check.State != records.StateVerified && check.State != records.StateNotApplicable {
			found = append(found, Obstacle{ObstacleRequiredCheck, string(check.ID),
				string(check.ID) + " is not verified (" + cmp.Or(check.Reason.Text(), string(check.State)) + ")"})
		}
	}
	for _, category := range r.Categories {
		for _, control := range category.Controls {
			if control.RequiredToRank && control.Possible > 0 && control.covered() == 0 {
				found = append(found, Obstacle{ObstacleRequiredControl, control.ID, "no check of " + control.ID + " has evidence"})
			}
		}
	}
	if total.covered() < evidenceFloor*Point {
		found = append(found, Obstacle{Code: ObstacleLittleEvidence,
			Message: fmt.Sprintf("%d points have evidence, and %d must", total.covered()/Point, evidenceFloor)})
	}
	if !r.AssessedAt.IsZero() && at.Sub(r.AssessedAt) > assessmentWindow {
		found = append(found, Obstacle{Code: ObstacleExpired,
			Message: fmt.Sprintf("the newest evidence is more than %d days old", assessmentWindow/day)})
	}
	return found
}

// Entry is a server to be ranked.
type Entry struct {
	Name string `json:"name"`
	// Category is its functional category, or "".
	Category string `json:"category"`
	Summary  `json:",inline"`
}

// Standing is a server's place among those of its cohort and edition.
type Standing struct {
	// Rank counts from 1, and is zero for a server that cannot be ranked. Equal scores share a
	// rank, and the ranks that they would have taken are skipped.
	Rank int `json:"rank,omitzero"`
	// Of is how many servers of the cohort and edition are ranked.
	Of    int `json:"of"`
	Entry `json:",inline"`
}

var cohortOrder = []records.Cohort{records.CohortHosted, records.CohortPackage, records.CohortBridge}

// Rank orders entries by cohort, edition, rank and name, with each cohort's unranked servers last.
// A category other than "" is read by LookupCategory and keeps only its servers, at the ranks that
// they have in the whole cohort.
func Rank(entries []Entry, category string) ([]Standing, error) {
	standings := make([]Standing, len(entries))
	for i, entry := range entries {
		standings[i].Entry = entry
	}
	slices.SortFunc(standings, func(a, b Standing) int {
		return cmp.Or(
			cmp.Compare(slices.Index(cohortOrder, a.Cohort), slices.Index(cohortOrder, b.Cohort)),
			cmp.Compare(a.Edition, b.Edition),
			cmp.Compare(min(len(a.Unranked), 1), min(len(b.Unranked), 1)),
			cmp.Compare(b.Score, a.Score),
			cmp.Compare(a.Name, b.Name),
		)
	})
	for start, end := 0, 0; start < len(standings); start = end {
		for end < len(standings) && standings[end].Cohort == standings[start].Cohort && standings[end].Edition == standings[start].Edition {
			end++
		}
		number(standings[start:end])
	}
	if category == "" {
		return standings, nil
	}
	wanted, err := LookupCategory(category)
	if err != nil {
		return nil, err
	}
	key := categoryKey(wanted.Name)
	return slices.DeleteFunc(standings, func(s Standing) bool { return categoryKey(s.Category) != key }), nil
}

// number ranks one sorted cohort.
func number(cohort []Standing) {
	ranked := 0
	for ; ranked < len(cohort) && len(cohort[ranked].Unranked) == 0; ranked++ {
		cohort[ranked].Rank = ranked + 1
		if ranked > 0 && cohort[ranked].Score == cohort[ranked-1].Score {
			cohort[ranked].Rank = cohort[ranked-1].Rank
		}
	}
	for i := range cohort {
		cohort[i].Of = ranked
	}
}
