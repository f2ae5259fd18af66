package review

import (
	"context"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/ledger"
)

// Policy is the organisation's settings.
func (w *Workbench) Policy() (records.Policy, error) { return ledger.Get(w.ledger, ledger.LoadPolicy) }

// Log lists the newest entries of the audit chain, oldest first. An empty name means every
// server, and a limit of 0 means no limit.
func (w *Workbench) Log(name string, limit int) (entries []records.LogEntry, err error) {
	err = w.ledger.Read(func(tx *store.Tx) error {
		entries = tx.Log(name, limit)
		if name != "" && len(entries) == 0 {
			return ledger.UnknownServer(name, store.Servers.Names(tx))
		}
		return nil
	})
	return entries, err
}

// Backup writes a consistent copy of the database to a new file.
func (w *Workbench) Backup(ctx context.Context, path string) error { return w.ledger.Backup(ctx, path) }

// SetPolicy changes one setting, named as in the policy's JSON. Changing allow-same-signer voids
// the sign-offs that wait for a domain owner, because they covered the old value.
func (w *Workbench) SetPolicy(setting, value string) (policy records.Policy, err error) {
	return w.ledger.SetPolicy(setting, value)
}
