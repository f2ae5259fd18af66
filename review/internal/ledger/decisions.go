package ledger

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
)

// Decide runs an action that changes the reviewer's decisions.
func (l *Ledger) Decide(name, verb string, change func(*Action, *records.Decisions) error) (*admission.Case, error) {
	return l.Act(name, verb, func(a *Action) error {
		return a.decide(func(decisions *records.Decisions) error { return change(a, decisions) })
	})
}

// decide changes the reviewer's decisions, and refuses any that make no sense.
func (a *Action) decide(change func(*records.Decisions) error) error {
	if err := change(&a.Review.Decisions); err != nil {
		return err
	}
	admission.ForgetPrefilled(a.Before, &a.Review.Decisions)
	return admission.CheckDecisions(a.Review.Decisions)
}

// ReopenIfClosed makes a draft of a review that was approved or rejected.
func (a *Action) ReopenIfClosed() {
	if a.Review.Status == records.StatusApproved || a.Review.Status == records.StatusRejected {
		a.reopen()
	}
}

// SetPolicy changes one setting, and stores what that voids.
func (l *Ledger) SetPolicy(setting, value string) (policy records.Policy, err error) {
	entry := l.LogEntry("", "policy")
	entry.Detail = setting + " = " + value
	err = l.Change(entry, func(l *Ledger, tx *store.Tx) error {
		before := LoadPolicy(tx)
		if policy, err = admission.WithSetting(before, setting, value); err != nil || policy == before {
			return err
		}
		store.Policies.Put(tx, "", "", policy)
		tx.LogWrites(entry)
		waiting := slices.DeleteFunc(store.Reviews.Names(tx), func(name string) bool {
			review, _ := store.Reviews.Get(tx, name, "")
			return review.Pending == ""
		})
		if err := l.actOnEachIn(tx, waiting, "policy", func(*Action) error { return nil }); err != nil {
			return err
		}
		if policy.MaxExpiryDays != before.MaxExpiryDays || policy.RequireLock != before.RequireLock {
			tx.DropSummaries()
		}
		return nil
	})
	return policy, err
}

// Undo reverses the step from before to after.
func (a *Action) Undo(before, after *admission.Case) error {
	was, is := admission.FactsOf(before), admission.FactsOf(after)
	undone := takeBack(&a.Review.Decisions, before.Review.Decisions, after.Review.Decisions) &&
		takeBack(&a.Server.Operator, before.Server.Operator, after.Server.Operator) &&
		takeBack(&a.Server.Launch, before.Server.Launch, after.Server.Launch)
	for _, rulings := range []map[records.FindingID]records.Ruling{was.Rulings, is.Rulings} {
		for id := range rulings {
			if ruling := a.Facts.Rulings[id]; was.Rulings[id] != is.Rulings[id] {
				undone = undone && takeBack(&ruling, was.Rulings[id], is.Rulings[id])
				a.putRuling(id, ruling)
			}
		}
	}
	if !undone {
		return records.Refusedf("the review has changed since that step; set it right by hand")
	}
	a.unmarkCode(was.Code, is.Code)
	for hash := range is.Marks {
		if _, had := was.Marks[hash]; !had {
			store.Marks.Delete(a.Tx, a.Name, string(hash))
		}
	}
	return nil
}

// takeBack reverses one step's change to a value, unless the value has moved on since.
func takeBack[T any](present *T, before, after T) bool {
	left := records.HashValue(after)
	if left == records.HashValue(before) {
		return true
	}
	untouched := left == records.HashValue(*present)
	if untouched {
		*present = before
	}
	return untouched
}
