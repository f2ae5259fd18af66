package ledger

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
)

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
	rewindReview(tx, f, earlier, then)
	f.Server.Team = teamIn(earlier)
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
	rejection := f.Review.Rejection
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
	// A rejection that is still stored has stood all along. The log tells of earlier ones.
	if rejection == nil || later(rejection.At) {
		rejection = rejectionIn(log)
	}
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
	case rejection != nil:
		f.Review.Status, f.Review.Rejection = records.StatusRejected, rejection
	default:
		f.Review.ChangesAsked = changesAskedIn(log)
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
		if ownerSaid(entry, records.DecisionApprove) != nil {
			return nil // That check was of an earlier record.
		}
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

// These match what Action.noteTeam and Action.takeOwnersDecision write.
var (
	teamNote  = regexp.MustCompile(`(?:^|; )reviewer (\S+), domain owner ([^\s;]+)`)
	ownerNote = regexp.MustCompile(`(?s)(?:^|; )domain owner (\S+): (\S+) \S+ \(\S+\) (.*)`)
)

const nobody = "nobody"

func teamIn(log []records.LogEntry) (team records.Team) {
	person := func(logged string) string {
		if logged == nobody {
			return ""
		}
		return logged
	}
	for _, entry := range log {
		switch entry.Action {
		case "archive":
			team.Archived = strings.Contains(entry.Detail, "archived: yes")
		case "add", "edit", "assign":
			if named := teamNote.FindStringSubmatch(entry.Detail); named != nil {
				team.Reviewer, team.Owner = person(named[1]), person(named[2])
			}
		default:
			team.Archived = team.Archived && ownerSaid(entry, records.DecisionApprove) == nil
		}
	}
	return team
}

// ownerSaid is nil unless the entry records that decision of a domain owner.
func ownerSaid(entry records.LogEntry, decision records.Decision) *records.Statement {
	said := ownerNote.FindStringSubmatch(entry.Detail)
	if entry.Action != "sign" && entry.Action != "import" || said == nil || said[2] != string(decision) {
		return nil
	}
	return &records.Statement{By: said[1], At: entry.At, Reason: said[3]}
}

// rejectionIn finds a rejection that no work on the review has followed.
func rejectionIn(log []records.LogEntry) *records.Statement {
	for _, entry := range slices.Backward(log) {
		switch {
		case slices.Contains([]string{"archive", "assign", "check", "collect", "freeze"}, entry.Action),
			entry.Action == "edit" && entry.Detail != "" && teamNote.FindString(entry.Detail) == entry.Detail:
		// Rejecting an upgrade only brings back the approved launch.
		case entry.Action == "reject" && !strings.Contains(entry.Detail, "; launch "):
			return &records.Statement{By: entry.Actor, At: entry.At, Reason: entry.Detail}
		default:
			return ownerSaid(entry, records.DecisionDecline)
		}
	}
	return nil
}

// changesAskedIn finds a domain owner's request that security has not answered by signing again.
func changesAskedIn(log []records.LogEntry) *records.Statement {
	for _, entry := range slices.Backward(log) {
		if asked := ownerSaid(entry, records.DecisionChanges); asked != nil || entry.Action == "sign" {
			return asked
		}
	}
	return nil
}
