package review

import (
	"cmp"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/trust"
)

// ParseRole reads a role as people write it.
func ParseRole(text string) (records.Role, error) {
	switch strings.ToLower(strings.NewReplacer("-", " ", "_", " ").Replace(strings.TrimSpace(text))) {
	case string(records.RoleSecurity):
		return records.RoleSecurity, nil
	case string(records.RoleOwner), "owner":
		return records.RoleOwner, nil
	}
	return "", records.Invalidf("%q is not a role; use security or domain-owner", text)
}

// Sign records a sign-off. If something blocks it, the error is a *BlockedError.
func (w *Workbench) Sign(name string, signing Signing) (*Case, error) {
	return w.ledger.Act(name, "sign", func(a *ledger.Action) error { return a.Sign(signing) })
}

// Reject ends the open review. A record in force stays as it is, and a launch that was to replace
// its own is dropped and denied.
func (w *Workbench) Reject(name, reason string) (*Case, error) {
	return w.ledger.Stated(name, "reject", reason, func(a *ledger.Action, statement *records.Statement) error {
		if a.Review.Status == records.StatusApproved {
			return records.Invalidf("%s has no open review to reject; `mcpadmit revoke %[1]s --reason TEXT` withdraws its approval", name)
		}
		a.Reject(statement)
		return nil
	})
}

// Revoke withdraws the record in force at once. A renewal that was waiting must be signed again.
func (w *Workbench) Revoke(name, reason string) (*Case, error) {
	return w.ledger.Stated(name, "revoke", reason, func(a *ledger.Action, statement *records.Statement) error {
		if a.Before.Record == nil {
			return records.Invalidf("%s has no approval to revoke; `mcpadmit reject %[1]s --reason TEXT` ends its review", name)
		}
		a.Revoke(statement)
		return nil
	})
}

// RecordFreeze records that the drifted server was denied at its enforcement point.
func (w *Workbench) RecordFreeze(name, note string) (*Case, error) {
	return w.ledger.Stated(name, "freeze", cmp.Or(strings.TrimSpace(note), "the deny entry was applied"), func(a *ledger.Action, statement *records.Statement) error {
		if a.Before.Record == nil || len(a.Standing.Triggers) == 0 {
			return records.Invalidf("%s has not drifted from a record, so there is nothing to freeze; `mcpadmit revoke` withdraws an approval", name)
		}
		a.Standing.Freeze = statement
		return nil
	})
}

// RollOut records that an approved server entered a stage. Staging needs the end of its
// probation, and production must wait for that end unless the step's note says why it does not.
func (w *Workbench) RollOut(name string, step records.RolloutStep) (*Case, error) {
	if err := trust.CheckIdentity(w.ledger.Actor()); err != nil {
		return nil, err
	}
	return w.ledger.Act(name, "rollout", func(a *ledger.Action) error { return a.RollOut(step) })
}
