package ledger

import (
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
)

// History lists the records that a server has had in force, oldest first. They have no status,
// and only the outline of their terms.
func History(tx *store.Tx, name string) (history []records.Record) {
	standings := map[records.Hash]records.Standing{}
	replaces := map[records.Hash]records.Hash{}
	store.Standings.Each(tx, name, func(key string, standing records.Standing) {
		standings[records.Hash(key)] = standing
		if standing.SupersededBy != "" {
			replaces[standing.SupersededBy] = records.Hash(key)
		}
	})
	if len(standings) == 0 {
		return nil
	}
	review, _ := store.Reviews.Get(tx, name, "")
	for digest := review.InForce; digest != "" && len(history) < len(standings); digest = replaces[digest] {
		standing := standings[digest]
		history = append(history, records.Record{
			Digest: digest, Terms: tx.Outline(name, digest), Approvals: relabelled(tx, standing.Approvals), Revocation: standing.Revocation,
		})
	}
	slices.Reverse(history)
	return history
}

// findDigest completes the digest of one of a server's records.
func findDigest(tx *store.Tx, name, prefix string) (records.Hash, error) {
	if _, err := ReadEvidence(tx, name); err != nil {
		return "", err
	}
	const shortest = 8
	wanted := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(prefix)), "sha256:")
	found := slices.DeleteFunc(History(tx, name), func(past records.Record) bool { return !strings.HasPrefix(string(past.Digest), wanted) })
	switch {
	case len(wanted) < shortest || len(found) > 1:
		return "", records.Invalidf("%q is too short to name one record; give %d or more digits of its digest", prefix, shortest)
	case len(found) == 0:
		return "", records.Invalidf("%s never had a record with the digest %q; `mcpadmit report` lists every record", name, prefix)
	}
	return found[0].Digest, nil
}

// AsOf is At, except that a time in the past shows only what had happened by then.
func (l Ledger) AsOf(moment time.Time) *Ledger {
	past := l.At(moment)
	past.rewinds = moment.Before(l.Now())
	return past
}

// notYetError says that a server was not registered at the time that is read. It matches records.ErrInvalid.
type notYetError struct{ error }

func (e notYetError) Unwrap() error { return e.error }

// rewind takes out of the facts what came after a time. Rows are overwritten, so a draft keeps its
// present answers; signed terms, snapshots and the log are kept, and give the rest.
func rewind(tx *store.Tx, f *admission.Facts, then time.Time) error {
	name, later := f.Server.Name, func(at time.Time) bool { return at.After(then) }
	log := tx.Log(name, 0)
	earlier := slices.DeleteFunc(slices.Clone(log), func(entry records.LogEntry) bool { return later(entry.At) })
	if len(earlier) == len(log) {
		return nil
	}
	team := f.Server.Team
	rewindReview(tx, f, earlier, then)
	f.Server.Team = team
	f.Server.Team.Archived = archivedIn(earlier)
	if len(earlier) == 0 && f.Record == nil {
		return notYetError{records.Invalidf("%s was not registered until %s; give a later time", name, phrase.Minute(log[0].At))}
	}
	clear(f.Snapshots)
	for _, stored := range tx.SnapshotHistory(name) {
		if _, known := f.Server.Context(stored.Context); known && !later(stored.CapturedAt) {
			f.Snapshots[stored.Context] = &stored
		}
	}
	for _, snapshot := range f.Snapshots {
		*snapshot, _ = tx.Snapshot(name, snapshot.ID)
	}
	for hash, mark := range f.Marks {
		if later(mark.At) {
			delete(f.Marks, hash)
		}
	}
	for id, ruling := range f.Rulings {
		if later(ruling.At) {
			delete(f.Rulings, id)
		}
	}
	// What these raised by then is among the stored triggers, and they must raise nothing else.
	f.Incidents = slices.DeleteFunc(f.Incidents, func(incident records.Incident) bool { return later(incident.DisclosedAt) })
	f.Examinations = slices.DeleteFunc(f.Examinations, func(e records.Examination) bool { return e.Evidence.Date >= phrase.Date(then) })
	if f.Collected != nil && later(f.Collected.CollectedAt) {
		f.Collected = nil
	}
	f.LastCheck = lastCheckIn(earlier)
	if f.Review.Status != records.StatusDraft {
		f.Review.Seal = f.Fingerprint()
	}
	return nil
}

// rewindReview gives the facts the record, the waiting terms and the review's status of a time.
func rewindReview(tx *store.Tx, f *admission.Facts, log []records.LogEntry, then time.Time) {
	name, later := f.Server.Name, func(at time.Time) bool { return at.After(then) }
	f.Record, f.Pending, f.Standing = nil, nil, records.Standing{}
	f.Review = records.Review{Status: records.StatusDraft, Decisions: f.Review.Decisions}
	for _, past := range History(tx, name) {
		if !later(admission.ApprovedAt(past)) {
			f.Review.InForce = past.Digest
		}
	}
	if f.Review.InForce != "" {
		f.Record, _ = loadRecord(tx, name, f.Review.InForce)
		record := f.Record
		record.Triggers = slices.DeleteFunc(record.Triggers, func(trigger records.Trigger) bool { return later(trigger.At) })
		record.Rollout = slices.DeleteFunc(record.Rollout, func(step records.RolloutStep) bool { return later(step.At) })
		if record.Revocation != nil && later(record.Revocation.At) {
			record.Revocation = nil
		}
		f.Standing = records.Standing{Approvals: record.Approvals, Triggers: record.Triggers, Rollout: record.Rollout, Revocation: record.Revocation}
		f.Server, f.Review.Decisions = serverOf(record.Terms), decisionsOf(record.Terms)
		if len(record.Triggers) == 0 {
			f.Review.Status = records.StatusApproved
		}
	}
	if len(log) == 0 {
		return
	}
	last := log[len(log)-1]
	store.Standings.Each(tx, name, func(key string, standing records.Standing) {
		if waited(records.Hash(key), standing, log, then) {
			f.Review.Pending = records.Hash(key)
		}
	})
	switch {
	case f.Review.Pending != "":
		f.Pending, _ = loadRecord(tx, name, f.Review.Pending)
		f.Pending.Status, f.Pending.Approvals = records.StatusAwaitingSignOff, f.Pending.Approvals[:1]
		f.Review.Status, f.Policy.AllowSameSigner = records.StatusAwaitingSignOff, f.Pending.AllowSameSigner
		if f.Record == nil {
			f.Server, f.Review.Decisions = serverOf(f.Pending.Terms), decisionsOf(f.Pending.Terms)
		}
	case last.Action == "reject" || strings.Contains(last.Detail, ": "+string(records.DecisionDecline)+" "):
		f.Review.Status, f.Review.Rejection = records.StatusRejected, &records.Statement{By: last.Actor, At: last.At, Reason: last.Detail}
	}
}

// waited reports whether security had signed some terms by a time, and nothing had ended the wait.
func waited(digest records.Hash, standing records.Standing, log []records.LogEntry, then time.Time) bool {
	signOffs := standing.Approvals
	if len(signOffs) == 0 || signOffs[0].At.After(then) || len(signOffs) > 1 && !signOffs[1].At.After(then) {
		return false
	}
	for _, entry := range slices.Backward(log) {
		switch {
		case entry.Action == "sign":
			return strings.Contains(entry.Detail, string(digest))
		case entry.Action == "reject", entry.Action == "revoke", strings.Contains(entry.Detail, voided(digest)):
			return false
		}
	}
	return false
}

func lastCheckIn(log []records.LogEntry) *records.CheckRun {
	for _, entry := range slices.Backward(log) {
		if entry.Action != "check" {
			continue
		}
		run := &records.CheckRun{At: entry.At, Result: records.CheckUnchanged, LastGoodAt: entry.At}
		switch details := strings.Split(entry.Detail, "; "); {
		case slices.Contains(details, string(records.CheckFailed)):
			run.Result, run.LastGoodAt = records.CheckFailed, time.Time{}
		case slices.Contains(details, string(records.CheckChanged)):
			run.Result = records.CheckChanged
		}
		return run
	}
	return nil
}

func archivedIn(log []records.LogEntry) (archived bool) {
	for _, entry := range log {
		if entry.Action == "archive" || entry.Action == "sign" {
			archived = strings.Contains(entry.Detail, "archived: yes")
		}
	}
	return archived
}
