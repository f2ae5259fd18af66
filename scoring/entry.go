package scoring

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/index"
	"mcpadmit/scoring/internal/near"
)

// Entry checks what a reviewer enters for a check of the index or of the grade, and returns it as
// it should be stored: with the check's own id and the reviewer's origin. It refuses an entry that
// would have no effect, or another than was meant. An error matches records.ErrInvalid.
func Entry(entry records.Observation) (records.Observation, error) {
	id, allowed, err := States(string(entry.Check))
	if err != nil {
		return records.Observation{}, err
	}
	entry.Check, entry.Origin, entry.Source = id, records.OriginReviewer, strings.TrimSpace(entry.Source)
	if check, unknown := index.Lookup(string(id)); unknown == nil {
		err = check.Validate(entry)
	} else {
		err = validateGraded(entry, allowed)
	}
	if err != nil {
		return records.Observation{}, err
	}
	if entry.Source == "" && entry.State != records.StateUnknown {
		return records.Observation{}, records.Invalidf("the evidence on %s has no source; name the page, file or test that it comes from", id)
	}
	return entry, nil
}

// States finds the check of either method that a reviewer means, and lists the states that count
// when they are entered for it. The error suggests near ids, and matches records.ErrInvalid.
func States(typed string) (records.CheckID, []records.State, error) {
	if check, found := grade.Lookup(records.CheckID(strings.ToLower(strings.TrimSpace(typed)))); found {
		allowed, err := gradedStates(check)
		return check.ID, allowed, err
	}
	check, err := index.Lookup(typed)
	if err == nil {
		return check.ID, check.States(), nil
	}
	var graded []string
	for _, check := range grade.Checks() {
		graded = append(graded, string(check.ID))
	}
	if hint := near.Hint(typed, graded, ""); hint != "" {
		err = records.Invalidf("there is no check %q; %s", typed, hint)
	}
	return "", nil, err
}

func gradedStates(check grade.Check) ([]records.State, error) {
	switch {
	case !check.Graded() || check.Basis == grade.BasisLaunch || check.Basis == grade.BasisHistory:
		return nil, records.Invalidf("%s is computed from the server itself and takes no evidence; give a verdict on its finding instead", check.ID)
	case check.Basis == grade.BasisListing:
		// A reviewer can point out a fault in the text, but only a snapshot shows that there is none.
		return []records.State{records.StateFailed, records.StateUnknown}, nil
	case check.Modifier > 0:
		return []records.State{records.StateVerified, records.StateDocumented, records.StateFailed, records.StateUnknown, records.StateNotApplicable}, nil
	}
	return []records.State{records.StateVerified, records.StateFailed, records.StateUnknown, records.StateNotApplicable}, nil
}

func validateGraded(entry records.Observation, allowed []records.State) error {
	if entry.RemediationHours != nil {
		return records.Invalidf("%s has no remediation time; leave the hours out", entry.Check)
	}
	if slices.Contains(allowed, entry.State) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, state := range allowed {
		names[i] = string(state)
	}
	return records.Invalidf("the state %q would not count on %s; use one of %s", entry.State, entry.Check, strings.Join(names, ", "))
}
