package ledger

import (
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/scoring"
	"mcpadmit/scoring/index"
)

// Withdraw removes what a reviewer entered: the evidence on a check, an incident, or the reviews
// and scans of one type or scanner. What the collectors found stays.
func (a *Action) Withdraw(id string) error {
	check, _, _ := scoring.States(id) // An unknown check may be something else.
	if !a.withdrawObservation(check) && !a.withdrawIncident(id) && !a.withdrawExaminations(id) {
		return records.Invalidf("no reviewer entered %q for %s; give a check or an incident that `mcpadmit evidence %[2]s` lists, "+
			"a scanner's name, manual or source-review", id, a.Name)
	}
	a.Note("withdrew %s", id)
	return nil
}

func (a *Action) withdrawObservation(check records.CheckID) bool {
	key := observationKey(a.Server.Launch.ID(), check)
	if _, entered := store.Observations.Get(a.Tx, a.Name, key); !entered {
		return false
	}
	store.Observations.Delete(a.Tx, a.Name, key)
	if check == index.CheckAdvisories && !a.Server.Launch.Local() {
		a.withdrawObservation(admission.CheckAdvisoryMatch) // It was entered along with it.
	}
	return true
}

func (a *Action) withdrawIncident(id string) bool {
	_, entered := store.Incidents.Get(a.Tx, a.Name, id)
	if entered {
		store.Incidents.Delete(a.Tx, a.Name, id)
	}
	return entered
}

func (a *Action) withdrawExaminations(name string) (found bool) {
	for _, examination := range a.Facts.Examinations {
		if evidence := examination.Evidence; name != "" && (strings.EqualFold(evidence.Name, name) || string(evidence.Type) == name) {
			store.Examinations.Delete(a.Tx, a.Name, string(records.HashValue(examination)))
			found = true
		}
	}
	return found
}
