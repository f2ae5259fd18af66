package grade

import (
	"cmp"
	"slices"
	"strings"

	"mcpadmit/records"
)

// Algorithm is the newest version of the method, and the one used when an input names none.
const Algorithm = "mcpgrade-1.4.0"

const (
	algorithmPrefix = "mcpgrade-"
	fullScore       = 100
	// bonusGate is the least score, after penalties, to which bonuses are added.
	bonusGate = 90
	// changeFiresSince is the first version in which the change check, listed from the start, can fire.
	changeFiresSince = "1.2.0"
)

// versions are in order, which is also their order as text.
var versions = []string{"1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0"}

type band struct {
	name  string
	floor int
}

// bands are the best first. A+ is not among them, because no score reaches it.
var bands = []band{
	{"A", 90}, {"A-", 85}, {"B+", 80}, {"B", 70}, {"B-", 65}, {"C+", 60},
	{"C", 50}, {"C-", 45}, {"D+", 40}, {"D", 30}, {"D-", 25}, {"F", 0},
}

// State is the outcome of one check.
type State string

// The states.
const (
	Fired         State = "fired"
	Clear         State = "clear"
	NotAssessed   State = "not-assessed"
	NotApplicable State = "not-applicable"
)

// Row is one check's part in a grade.
type Row struct {
	Check `json:",inline"`
	State State `json:"state"`
	// Points is what the check added to the score. A bonus that fired below the gate adds none.
	Points int `json:"points"`
	// Dismissed is set on a fired check that the reviewed grade leaves out.
	Dismissed bool `json:"dismissed,omitzero"`
}

// Result is a grade with its reasons.
type Result struct {
	records.Grade `json:",inline"`
	// Reviewed leaves out the checks whose findings were all ruled false positives.
	Reviewed records.Grade `json:"reviewed"`
	// Rows has every check of the algorithm's version.
	Rows []Row `json:"checks"`
}

// Compute grades an input. A check that is newer than the input's algorithm, or is not MCPGrade's,
// has no effect. An unknown check, algorithm or reach matches records.ErrInvalid.
func Compute(input records.GradeInput) (Result, error) {
	input.Algorithm = cmp.Or(input.Algorithm, Algorithm)
	if err := validate(input); err != nil {
		return Result{}, err
	}
	version := strings.TrimPrefix(input.Algorithm, algorithmPrefix)
	rows := make([]Row, 0, len(catalogue))
	for _, check := range catalogue {
		if check.Graded() && check.Since <= version {
			state := stateIn(input, check, version)
			dismissed := state == Fired && check.Modifier < 0 && slices.Contains(input.Dismissed, check.ID)
			rows = append(rows, Row{Check: check, State: state, Dismissed: dismissed})
		}
	}
	all, bonusesCount := price(input, rows, func(row *Row) bool { return row.State == Fired })
	reviewed, _ := price(input, rows, func(row *Row) bool { return row.State == Fired && !row.Dismissed })
	for i := range rows {
		if row := &rows[i]; row.State == Fired && (row.Modifier < 0 || bonusesCount) {
			row.Points = row.Modifier
		}
	}
	return Result{Grade: all, Reviewed: reviewed, Rows: rows}, nil
}

func validate(input records.GradeInput) error {
	if version, ours := strings.CutPrefix(input.Algorithm, algorithmPrefix); !ours || !slices.Contains(versions, version) {
		return records.Invalidf("unknown grade algorithm %q; use one from %s%s to %s", input.Algorithm, algorithmPrefix, versions[0], Algorithm)
	}
	switch input.Reach {
	case "", records.ReachOpen, records.ReachAuthGated, records.ReachUntrusted, records.ReachUnreachable:
	default:
		return records.Invalidf("unknown reach %q; use open, auth-gated, untrusted or unreachable", input.Reach)
	}
	for _, id := range slices.Concat(input.Fired, input.NotAssessed, input.NotApplicable, input.Dismissed) {
		if _, known := positions[id]; !known {
			return records.Invalidf("unknown check %q; mcpadmit scan --list-checks shows the ids", id)
		}
	}
	return nil
}

func stateIn(input records.GradeInput, check Check, version string) State {
	switch {
	case check.Basis == BasisHistory && version < changeFiresSince:
		return NotApplicable
	case check.Basis == BasisListing && input.Reach == records.ReachAuthGated:
		return NotAssessed
	case slices.Contains(input.Fired, check.ID), check.ID == tlsInvalid && input.Reach == records.ReachUntrusted:
		return Fired
	case slices.Contains(input.NotApplicable, check.ID):
		return NotApplicable
	case slices.Contains(input.NotAssessed, check.ID):
		return NotAssessed
	}
	return Clear
}

// price grades the rows that count, and reports whether bonuses were added.
func price(input records.GradeInput, rows []Row, counts func(*Row) bool) (records.Grade, bool) {
	grade := records.Grade{Algorithm: input.Algorithm}
	if input.Reach == records.ReachAuthGated || input.Reach == records.ReachUnreachable {
		grade.Verdict = input.Reach
	}
	penalties, bonuses, worstCap, everyBonus := 0, 0, 0, true
	for i := range rows {
		row := &rows[i]
		if row.State == NotAssessed {
			grade.NotAssessed++
		}
		switch {
		case !counts(row):
			everyBonus = everyBonus && row.Modifier < 0
		case row.Modifier > 0:
			bonuses += row.Modifier
		case row.ID == tlsInvalid:
			grade.Verdict = records.ReachUntrusted
		default:
			penalties += row.Modifier
			worstCap = max(worstCap, slices.IndexFunc(bands, func(b band) bool { return b.name == row.Cap }))
		}
	}
	if grade.Verdict == records.ReachUntrusted || grade.Verdict == records.ReachUnreachable {
		return grade, false
	}
	score := fullScore + penalties
	bonusesCount := score >= bonusGate
	if bonusesCount {
		score += bonuses
	}
	score = min(max(score, 0), fullScore)
	earned := slices.IndexFunc(bands, func(b band) bool { return score >= b.floor })
	grade.Score, grade.Band = &score, bands[max(earned, worstCap)].name
	if everyBonus && penalties == 0 {
		grade.Band = "A+"
	}
	return grade, bonusesCount
}
