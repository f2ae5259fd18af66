package review

import (
	"mcpadmit/records"
	"mcpadmit/review/internal/ledger"
)

// MarkRead records that a text was displayed in full. The mark belongs to its hash.
func (w *Workbench) MarkRead(name string, text records.Definition) (*Case, error) {
	return w.ledger.Act(name, "read", func(a *ledger.Action) error {
		a.Mark(text.SHA256, false)
		a.Note("%s %s", text.Label(), text.SHA256.Short())
		return nil
	})
}

// Rule gives findings a verdict. A verdict on a check that is acknowledged as a whole also goes
// to that check's open findings.
func (w *Workbench) Rule(name string, ids []records.FindingID, verdict records.Verdict, reason string) (*Case, error) {
	return w.ledger.Act(name, "verdict", func(a *ledger.Action) error {
		rulings := map[records.FindingID]records.Ruling{}
		for _, id := range ids {
			rulings[id] = records.Ruling{Verdict: verdict, Reason: reason}
		}
		return a.Rule(rulings)
	})
}

// Undo takes back the marks, verdicts, decisions, operator and launch by which after differs from
// before. It refuses if any of those has changed again since. A sign-off or a trigger is never undone.
func (w *Workbench) Undo(before, after *Case) (*Case, error) {
	return w.ledger.Act(after.Server.Name, "undo", func(a *ledger.Action) error { return a.Undo(before, after) })
}
