package ledger

import (
	"errors"
	"fmt"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
)

// AddSnapshot stores a snapshot. A current one is the one under review.
func (a *Action) AddSnapshot(snapshot records.Snapshot, current bool) {
	if context, _ := a.Before.Context(snapshot.Context); context.Snapshot != nil && context.Snapshot.LaunchID == snapshot.LaunchID {
		last := context.Snapshot
		same := last.Listing.PinSHA256() == snapshot.Listing.PinSHA256()
		if snapshot.Source == records.SourceFile {
			snapshot.MatchedLive = same && (last.Source == records.SourceLive || last.MatchedLive)
		} else if last.Source == records.SourceFile && !same {
			snapshot.Warnings = append(snapshot.Warnings, fmt.Sprintf("the live text differs from the saved replies of snapshot %d", last.ID))
		}
	}
	snapshot.LateServerInfo = admission.BringsServerInfo(a.Facts, &snapshot)
	id := a.Tx.AddSnapshot(a.Name, snapshot)
	if current {
		store.CurrentSnapshots.Put(a.Tx, a.Name, snapshot.Context, id)
		a.carryRewrites(snapshot)
	}
	a.Note("snapshot %d of %s (%s): %s, set %s", id, snapshot.Context, snapshot.Source,
		records.Count(len(snapshot.Listing.Of(records.KindTool)), "tool"), snapshot.Listing.SetSHA256())
}

// TakeSnapshot stores a snapshot of the approved launch if it shows something new, or if the
// review needs one that is newer than the one it has.
func (a *Action) TakeSnapshot(approved records.AdmittedContext, snapshot records.Snapshot, newest bool) []records.Change {
	changes := a.Analyses.ChangesSince(a.Review.InForce, approved, snapshot)
	context, _ := a.Before.Context(approved.Label)
	current := newest && snapshot.LaunchID == a.Server.Launch.IDFor(context.Context)
	if current && context.Snapshot != nil {
		under := admission.ContextReview{Context: context.Context, Snapshot: &snapshot}
		differs := admission.BasisOf(a.Server, []admission.ContextReview{under}) != admission.BasisOf(a.Server, []admission.ContextReview{context})
		// What saved replies leave unsaid must not replace a live snapshot of the same text.
		if len(changes) == 0 && len(a.Analyses.ChangesSince(a.Review.InForce, approved, *context.Snapshot)) == 0 {
			differs = false
		}
		current = differs || a.Review.Status == records.StatusDraft && admission.IsStale(a.Before, *context.Snapshot)
	}
	a.KeepEvidence(snapshot, changes, current)
	return changes
}

// mostDriftSnapshots keeps a server that changes at every listing from filling the disk.
const mostDriftSnapshots = 5

// KeepEvidence stores a snapshot, with triggers for its changes, if it is to be current or shows a
// change that is new. Past mostDriftSnapshots it does so only for a new change to approved text, of
// which there can be only so many, or to void a sign-off.
func (a *Action) KeepEvidence(snapshot records.Snapshot, changes []records.Change, current bool) {
	next := a.Tx.NewestSnapshot(a.Name) + 1
	triggers := make([]records.Trigger, len(changes))
	for i, change := range changes {
		triggers[i] = records.Trigger{Change: change, Snapshot: next}
	}
	if a.AtDriftLimit(snapshot.Context) {
		current = current && (len(changes) == 0 || a.Review.Status != records.StatusDraft)
		triggers = slices.DeleteFunc(triggers, func(trigger records.Trigger) bool {
			return trigger.Old == "" && trigger.Tool+trigger.Name != ""
		})
	}
	if !current && len(admission.Unseen(a.Standing.Triggers, triggers, a.Before.At)) == 0 {
		return
	}
	a.AddSnapshot(snapshot, current)
	a.Raise(triggers...)
	if len(changes) > 0 {
		if a.Standing.DriftSnapshots == nil {
			a.Standing.DriftSnapshots = map[string]int{}
		}
		a.Standing.DriftSnapshots[snapshot.Context]++
	}
}

// AtDriftLimit reports whether further changes of a context go unstored.
func (a *Action) AtDriftLimit(label string) bool {
	return a.Standing.DriftSnapshots[label] >= mostDriftSnapshots
}

// carryRewrites keeps the reviewer's wording for a definition that has changed. Dropping it would
// put the server's own back before agents, unseen if the change was to another field.
func (a *Action) carryRewrites(snapshot records.Snapshot) {
	context, _ := a.Before.Context(snapshot.Context)
	rewrites := a.Review.Decisions.Rewrites
	if !context.Admitted || len(rewrites) == 0 {
		return
	}
	earlier := map[records.Ref]records.Hash{}
	if record := a.Before.Record; record != nil { // For a tool that went and has come back.
		for _, rewrite := range record.Rewrites {
			earlier[rewrite.Served.Ref] = rewrite.OriginalSHA256
		}
	}
	for _, text := range context.Texts {
		earlier[text.Ref] = text.SHA256
	}
	for _, definition := range snapshot.Listing.Pinned() {
		wording, rewritten := rewrites[earlier[definition.Ref]]
		if _, err := definition.WithDescription(wording); rewritten && err == nil && wording != definition.Description() {
			rewrites[definition.SHA256] = wording
		}
	}
}

// Unpinnable is the trigger for a listing that has no single canonical text.
func (a *Action) Unpinnable(label string, reason error) records.Trigger {
	change := records.Change{Context: label, Kind: records.ListingUnpinnable, Detail: reason.Error()}
	return records.Trigger{Change: change, Snapshot: a.Tx.NewestSnapshot(a.Name)}
}

// RaiseChanges is Raise for changes that no snapshot shows.
func (a *Action) RaiseChanges(changes []records.Change) {
	for _, change := range changes {
		a.Raise(records.Trigger{Change: change})
	}
}

// Raise stores triggers that were observed, and do not follow from any other stored fact.
func (a *Action) Raise(triggers ...records.Trigger) {
	if raised := admission.Unseen(a.Standing.Triggers, triggers, a.Before.At); len(raised) > 0 && a.Standing.Revocation == nil {
		a.Standing.Triggers = append(a.Standing.Triggers, raised...)
		a.Note("needs re-review: %s", admission.DescribeTriggers(raised))
	}
}

// NoteUnpinnable raises the trigger when the approved server answers with what cannot be pinned.
func (l *Ledger) NoteUnpinnable(f *admission.Facts, label string, live bool, failure error) error {
	pin, unpinnable := errors.AsType[*records.PinError](failure)
	if !unpinnable || !live || f.Record == nil || f.Record.Launch.ID() != f.Server.Launch.ID() {
		return nil
	}
	_, err := l.Act(f.Server.Name, "capture", func(a *Action) error {
		if _, admitted := a.Before.Record.Context(label); admitted {
			a.Raise(a.Unpinnable(label, pin))
		}
		return nil
	})
	return err
}
