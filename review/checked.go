package review

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
)

// recordCheck stores what was sighted as one action. A check that finds nothing stores only its time.
func (w *Workbench) recordCheck(checked *Case, found sightings) (Checked, error) {
	result := Checked{Name: checked.Server.Name, Notes: append(found.notes, checked.expiryNotes()...)}
	if checked.Status() == records.StatusApproved && found.nothing() {
		if recorded, err := w.recordQuietCheck(checked); recorded || err != nil {
			result.Status, result.Result = records.StatusApproved, records.CheckUnchanged
			return result, err
		}
	}
	known := len(checked.Record.Triggers) - len(checked.raised)
	after, err := w.act(result.Name, "check", func(a *action) error {
		if a.review.InForce != checked.Review.InForce {
			return fmt.Errorf("a new record of %s was approved during the check; run it again", a.name)
		}
		if found.collection != nil {
			result.Changes = a.takeProvenance(*found.collection)
		}
		for _, listed := range found.listings {
			result.Changes = append(result.Changes, a.takeRelisting(listed)...)
			result.Unstable = result.Unstable || listed.unstable
			if listed.err != nil && !isUnpinnable(listed.err) {
				found.failures = append(found.failures, fmt.Errorf("context %s: %w", listed.approved.Label, listed.err))
			}
		}
		if found.catalog != nil {
			state, changes := a.takeCatalog(*found.catalog, found.listings)
			result.Gateway, result.Changes, found.failures = state, append(result.Changes, changes...), append(found.failures, found.catalog.err)
		}
		if result.Err = errors.Join(found.failures...); result.Err != nil {
			result.Error = result.Err.Error()
		}
		facts := *a.before
		if collection, stored := store.Collections.Get(a.tx, a.name, ""); stored {
			facts.collected = &collection
		}
		if found.collection != nil && found.collection.LaunchID != a.server.Launch.ID() {
			facts.collected = nil // takeProvenance has listed its changes.
		}
		result.Changes = append(result.Changes, facts.changesOutsideText(w.analyses)...)
		result.Result = resultOf(result)
		if a.note("%s", result.Result); found.complete {
			a.putCheckRun(result)
		}
		return nil
	})
	if err != nil {
		return result, err
	}
	result.Status, result.Exposed, result.Raised = after.Status(), after.Exposed(), after.Record.Triggers[min(known, len(after.Record.Triggers)):]
	if result.Unstable {
		result.Notes = append(result.Notes, "the server is unstable: two listings in a row differed from each other")
	}
	return result, nil
}

func (c *Case) expiryNotes() []string {
	if expiresAt := c.Record.ExpiresAt; c.At.Before(expiresAt) && isExpiring(expiresAt, c.At) {
		return []string{"the approval expires on " + date(expiresAt)}
	}
	return nil
}

// nothing reports whether every context was listed as it was approved, and no more was looked at.
func (s sightings) nothing() bool {
	return s.complete && s.collection == nil && s.catalog == nil && !slices.ContainsFunc(s.listings, func(listed relisting) bool {
		return listed.err != nil || listed.differs()
	})
}

// recordQuietCheck stores the time of a check without loading the case twice more, which would
// make a fleet queue for the one writer. It declines if the approval is no longer undisturbed.
func (w *Workbench) recordQuietCheck(checked *Case) (recorded bool, err error) {
	entry := w.logEntry(checked.Server.Name, "check")
	entry.Detail = string(records.CheckUnchanged)
	err = w.store.Write(entry, func(tx *store.Tx) error {
		var s summary
		head, detail, _ := bytes.Cut(tx.Summary(entry.Server), []byte("\n"))
		usable := storedSummary{entry.Server, head, detail}.decode(&s, entry.At)
		recorded = usable && s.Status == records.StatusApproved && s.ReviewStatus == records.StatusApproved && s.detail.Digest == checked.Record.Digest
		if recorded {
			s.LastCheck = &records.CheckRun{At: entry.At, Result: records.CheckUnchanged, LastGoodAt: entry.At}
			store.Checks.Put(tx, entry.Server, "", *s.LastCheck)
			s.put(tx)
		}
		return nil
	})
	return recorded, err
}

func resultOf(result Checked) records.CheckResult {
	switch {
	case len(result.Changes) > 0:
		return records.CheckChanged
	case result.Err != nil:
		return records.CheckFailed
	}
	return records.CheckUnchanged
}

func (a *action) putCheckRun(result Checked) {
	run := records.CheckRun{At: a.before.At, Result: result.Result, LastGoodAt: a.before.At, Unstable: result.Unstable}
	if result.Err != nil {
		last := cmp.Or(a.before.lastCheck, &records.CheckRun{})
		run.Result, run.Error, run.Failures, run.LastGoodAt = records.CheckFailed, result.Error, last.Failures+1, last.LastGoodAt
	}
	store.Checks.Put(a.tx, a.name, "", run)
}

// takeProvenance takes in what the registries say of the approved launch, and returns the changes
// that the stored evidence will not show.
func (a *action) takeProvenance(collection records.Collection) []records.Change {
	changes := a.before.changesSinceLastLook(collection)
	if collection.LaunchID == a.server.Launch.ID() {
		a.addCollection(collection)
	} else {
		// The stored evidence belongs to the review of an edited launch. Agents still use the approved one.
		changes = append(changes, provenanceChanges(a.before.Record.Terms, &collection)...)
	}
	for _, change := range changes {
		a.raise(records.Trigger{Change: change})
	}
	return changes
}

// takeRelisting returns how the context differs from the record, and keeps the evidence.
func (a *action) takeRelisting(listed relisting) []records.Change {
	if isUnpinnable(listed.err) {
		trigger := a.unpinnable(listed.approved.Label, listed.err)
		a.raise(trigger)
		return []records.Change{trigger.Change}
	}
	if listed.err != nil {
		return nil
	}
	changes := a.takeSnapshot(listed.approved, listed.snapshot, true)
	if listed.earlier != nil {
		if earlier := a.takeSnapshot(listed.approved, *listed.earlier, false); len(changes) == 0 {
			return earlier
		}
	}
	return changes
}

// takeSnapshot stores a snapshot of the approved launch if it shows something new, or if the
// review needs one that is newer than the one it has.
func (a *action) takeSnapshot(approved records.AdmittedContext, snapshot records.Snapshot, newest bool) []records.Change {
	changes := changesSince(approved, snapshot)
	triggers := make([]records.Trigger, len(changes))
	for i, change := range changes {
		triggers[i] = records.Trigger{Change: change, Snapshot: a.tx.NewestSnapshot(a.name) + 1}
	}
	context, _ := a.before.Context(approved.Label)
	current := newest && snapshot.LaunchID == a.server.Launch.IDFor(context.Context)
	if current && context.Snapshot != nil {
		under := ContextReview{Context: context.Context, Snapshot: &snapshot}
		differs := a.before.basisOf([]ContextReview{under}) != a.before.basisOf([]ContextReview{context})
		// What saved replies leave unsaid must not replace a live snapshot of the same text.
		if len(changes) == 0 && len(changesSince(approved, *context.Snapshot)) == 0 {
			differs = false
		}
		current = differs || a.review.Status == records.StatusDraft && a.before.isStale(*context.Snapshot)
	}
	if current || len(unseen(a.standing.Triggers, triggers, a.before.At)) > 0 {
		a.addSnapshot(snapshot, current)
		a.raise(triggers...)
	}
	return changes
}
