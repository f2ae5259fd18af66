package ledger

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
)

// Relaunch puts another launch under review. Beside a record in force it is a candidate, and the
// record stays approved.
func (a *Action) Relaunch(launch records.Launch) {
	a.Server.Launch = launch
	if launch.ID() == a.Before.Server.Launch.ID() {
		return
	}
	if a.Before.Upgrading() && launch.ID() == a.Before.Record.Launch.ID() {
		a.returnToApproved()
		return
	}
	a.Review.Upgrading = a.Before.Record != nil
	a.followLaunch()
}

// SetLock puts locked code under review.
func (a *Action) SetLock(launch records.Launch, lock records.Lock, survey *records.CodeSurvey) {
	store.Locks.Put(a.Tx, a.Name, string(lock.TreeSHA256), lock)
	if survey != nil {
		store.Surveys.Put(a.Tx, a.Name, surveyKey(lock.TreeSHA256, survey.Since), *survey)
	}
	launch.Tree = lock.TreeSHA256
	a.Relaunch(launch)
	a.Note("tree %s of %s", lock.TreeSHA256, records.Count(len(lock.Releases()), "package"))
}

// treeAfterEdit keeps the lock if the edited launch installs the same packages, and returns to the
// approved lock if it installs those.
func (a *Action) treeAfterEdit() records.Hash {
	launch, before := a.Server.Launch, a.Before
	switch {
	case slices.Equal(launch.Command, before.Server.Launch.Command),
		before.Code != nil && before.Code.Lock.Fits(launch):
		return before.Server.Launch.Tree
	case before.Record != nil && before.Record.Lock != nil && before.Record.Lock.Fits(launch):
		return before.Record.Launch.Tree
	}
	return ""
}

// followLaunch clears the decisions that were about the earlier launch.
func (a *Action) followLaunch() {
	launch, before := a.Server.Launch, a.Before.Server.Launch
	if launch.ID() != before.ID() {
		a.Note("launch %s", launch)
	}
	if !slices.Equal(launch.Command, before.Command) || launch.Tree != before.Tree {
		a.Review.Decisions.Execution.PackageDigest, a.Review.Decisions.Answers.Local = "", nil
	}
	if !admission.SameCode(launch, before) {
		admission.ForgetCode(&a.Review.Decisions)
		a.Review.Code = records.Code{}
	}
	if record := a.Before.Record; record != nil && record.Launch.ID() == launch.ID() {
		a.Review.Upgrading = false
	}
}

// followCode clears the decisions about the code if a capture or a registry has shown other bytes
// behind the same launch, and reports whether it did.
func followCode(review *records.Review, after *admission.Case) bool {
	present := admission.CodeOf(after)
	changed := admission.CompleteCode(review.Code, present) != admission.CompleteCode(present, review.Code)
	review.Code = admission.CompleteCode(present, review.Code)
	if changed {
		admission.ForgetCode(&review.Decisions)
	}
	return changed
}

// dropCandidate rejects the launch under review in favour of the approved one.
func (a *Action) dropCandidate(statement *records.Statement) {
	if a.Server.Launch.String() != a.Before.Record.Launch.String() {
		rejected := records.RejectedLaunch{Launch: a.Server.Launch, Statement: *statement}
		a.Review.Rejected = append(a.Review.Rejected, rejected)
	}
	a.returnToApproved()
}

// returnToApproved brings back the approved launch with its snapshots. The review is closed again
// unless something else has sent the record back.
func (a *Action) returnToApproved() {
	record := a.Before.Record
	a.Server.Launch = record.Launch
	a.followLaunch()
	isEdit := func(t records.Trigger) bool { return t.Kind.EditsLaunch() }
	a.Standing.Triggers = slices.DeleteFunc(a.Standing.Triggers, isEdit)
	history := a.Tx.SnapshotHistory(a.Name)
	for _, approved := range record.Snapshots {
		for _, earlier := range slices.Backward(history) {
			if earlier.Context != approved.Label || earlier.LaunchID != record.Launch.IDFor(approved.Credential) {
				continue
			}
			if snapshot, _ := a.Tx.Snapshot(a.Name, earlier.ID); len(admission.ChangesSince(approved, snapshot)) == 0 {
				store.CurrentSnapshots.Put(a.Tx, a.Name, approved.Label, earlier.ID)
				break
			}
		}
	}
	a.Review.Status, a.Review.Pending, a.Review.Seal, a.Review.ChangesAsked = records.StatusDraft, "", "", nil
	if len(a.Standing.Triggers) == 0 {
		a.Review.Status, a.Review.Decisions = records.StatusApproved, decisionsOf(record.Terms)
		a.Review.ApprovedThrough = a.Tx.NewestSnapshot(a.Name)
	}
}
