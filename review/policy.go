package review

import (
	"context"
	"strconv"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
)

// longestTermDays is the limit on an approval, which a policy can only lower.
const longestTermDays = 365

func loadPolicy(tx *store.Tx) records.Policy {
	if policy, set := store.Policies.Get(tx, "", ""); set {
		return policy
	}
	return records.Policy{MaxExpiryDays: longestTermDays}
}

// Policy is the organisation's settings.
func (w *Workbench) Policy() (policy records.Policy, err error) {
	err = w.store.Read(func(tx *store.Tx) error {
		policy = loadPolicy(tx)
		return nil
	})
	return policy, err
}

// SetPolicy changes one setting, named as in the policy's JSON. Changing allow-same-signer voids
// the sign-offs that wait for a domain owner, because they covered the old value.
func (w *Workbench) SetPolicy(setting, value string) (policy records.Policy, err error) {
	entry := w.logEntry("", "policy")
	entry.Detail = setting + " = " + value
	err = w.store.Write(entry, func(tx *store.Tx) error {
		before := loadPolicy(tx)
		if policy, err = withSetting(before, setting, value); err != nil || policy == before {
			return err
		}
		store.Policies.Put(tx, "", "", policy)
		tx.LogWrites(entry)
		for _, name := range store.Reviews.Names(tx) {
			if review, _ := store.Reviews.Get(tx, name, ""); review.Pending != "" {
				voiding := w.logEntry(name, "policy")
				if _, err := w.actIn(tx, voiding, name, func(*action) error { return nil }); err != nil {
					return err
				}
				tx.LogWrites(voiding)
			}
		}
		if policy.MaxExpiryDays != before.MaxExpiryDays {
			tx.DropSummaries()
		}
		return nil
	})
	return policy, err
}

func withSetting(policy records.Policy, setting, value string) (_ records.Policy, err error) {
	switch setting {
	case "allow-same-signer":
		policy.AllowSameSigner, err = parseSwitch(setting, value)
	case "require-signatures":
		policy.RequireSignatures, err = parseSwitch(setting, value)
	case "max-expiry-days":
		days, notNumber := strconv.Atoi(value)
		if term, notTerm := records.ParseDuration(value); notNumber != nil && notTerm == nil {
			days = int(term / day)
		}
		if policy.MaxExpiryDays = days; days < 1 || days > longestTermDays {
			err = records.Invalidf("max-expiry-days cannot be %q; give a number from 1 to %d", value, longestTermDays)
		}
	default:
		err = records.Invalidf("there is no policy %q; the policies are allow-same-signer, require-signatures and max-expiry-days", setting)
	}
	return policy, err
}

func parseSwitch(setting, value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, records.Invalidf("%s cannot be %q; give true or false", setting, value)
}

// Log lists the newest entries of the audit chain, oldest first. An empty name means every
// server, and a limit of 0 means no limit.
func (w *Workbench) Log(name string, limit int) (entries []records.LogEntry, err error) {
	err = w.store.Read(func(tx *store.Tx) error {
		if entries = tx.Log(name, limit); name != "" && len(entries) == 0 {
			return unknownServer(name, store.Servers.Names(tx))
		}
		return nil
	})
	return entries, err
}

// Backup writes a consistent copy of the database to a new file.
func (w *Workbench) Backup(ctx context.Context, path string) error { return w.store.Backup(ctx, path) }
