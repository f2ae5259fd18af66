package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/phrase"
)

// recordCheck stores what was fetched as one action. A check that finds nothing stores only its time.
func (m Monitor) recordCheck(checked *admission.Case, found checkData) (CheckResult, error) {
	base := CheckResult{Name: checked.Server.Name, Notes: slices.Concat(found.notes, expiryNotes(checked)), advisoriesError: found.advisoriesError}
	base.Notices = slices.Concat(found.packages.notices, advisoryNotices(found.collection),
		findingNotices(checked), reorderNotices(found.listings))
	result := base
	if checked.Status() == records.StatusApproved && found.isQuiet() {
		if recorded, err := m.recordQuietCheck(checked); recorded || err != nil {
			result.Status, result.Result = records.StatusApproved, records.CheckUnchanged
			return result, err
		}
	}
	raised, _ := admission.Unstored(checked)
	known := len(checked.Record.Triggers) - len(raised)
	after, err := m.Act(result.Name, "check", func(a *ledger.Action) error {
		if a.Review.InForce != checked.Review.InForce {
			return fmt.Errorf("a new record of %s was approved during the check; run it again", a.Name)
		}
		result = takeCheck(a, base, found)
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

// takeCheck stores what was fetched, and completes the result.
func takeCheck(a *ledger.Action, result CheckResult, found checkData) CheckResult {
	if found.collection != nil {
		result.Changes = takeProvenance(a, *found.collection)
	}
	a.RaiseChanges(found.packages.changes)
	result.Changes = append(result.Changes, found.packages.changes...)
	for _, listed := range found.listings {
		result.Changes = append(result.Changes, takeRelisting(a, listed)...)
		if listed.differs() && a.AtDriftLimit(listed.approved.Label) {
			result.Notes = append(result.Notes, fmt.Sprintf("context %s keeps changing, so no more of its listings are stored; capture it to review its newest text", listed.approved.Label))
		}
		result.Unstable = result.Unstable || listed.unstable
		if listed.err != nil && !isUnpinnable(listed.err) {
			found.failures = append(found.failures, fmt.Errorf("context %s: %w", listed.approved.Label, listed.err))
		}
	}
	if found.catalog != nil {
		state, changes := takeCatalog(a, *found.catalog, found.listings)
		result.Gateway, result.Changes, found.failures = state, append(result.Changes, changes...), append(found.failures, found.catalog.err)
	}
	result.Err = errors.Join(found.failures...)
	if result.Err != nil {
		result.Error = result.Err.Error()
	}
	// takeProvenance has listed the changes of a collection that it did not store.
	var collected *records.Collection
	if found.collection == nil || found.collection.LaunchID == a.Server.Launch.ID() {
		stored, _ := store.Collections.Get(a.Tx, a.Name, "")
		collected = &stored
	}
	result.Changes = append(result.Changes, admission.ChangesOutsideText(a.Before, collected, a.Analyses)...)
	result.Result = resultOf(result)
	a.Note("%s", result.Result)
	if found.complete {
		putCheckRun(a, result)
	}
	return result
}

func expiryNotes(c *admission.Case) []string {
	if expiresAt := c.Record.ExpiresAt; c.At.Before(expiresAt) && admission.IsExpiring(expiresAt, c.At) {
		return []string{"the approval expires on " + phrase.Date(expiresAt)}
	}
	return nil
}

// isQuiet reports whether every context was listed as it was approved, and no more was looked at.
func (s checkData) isQuiet() bool {
	return s.complete && errors.Join(s.failures...) == nil && s.collection == nil && s.catalog == nil && !slices.ContainsFunc(s.listings, func(listed relisting) bool {
		return listed.err != nil || listed.differs()
	})
}

// recordQuietCheck stores the time of a check without loading the case twice more, which would
// make a fleet queue for the one writer. It stores nothing if the status or the record has changed.
func (m Monitor) recordQuietCheck(checked *admission.Case) (recorded bool, err error) {
	entry := m.LogEntry(checked.Server.Name, "check")
	entry.Detail = string(records.CheckUnchanged)
	err = m.Write(entry, func(tx *store.Tx) error {
		s, usable := ledger.ReadSummary(tx, entry.Server, entry.At)
		recorded = usable && s.Status == records.StatusApproved && s.ReviewStatus == records.StatusApproved && s.Detail.Digest == checked.Record.Digest
		if recorded {
			s.LastCheck = &records.CheckRun{At: entry.At, Result: records.CheckUnchanged, LastGoodAt: entry.At}
			store.Checks.Put(tx, entry.Server, "", *s.LastCheck)
			ledger.PutSummary(tx, s)
		}
		return nil
	})
	return recorded, err
}

func resultOf(result CheckResult) records.CheckResult {
	switch {
	case len(result.Changes) > 0:
		return records.CheckChanged
	case result.Err != nil:
		return records.CheckFailed
	}
	return records.CheckUnchanged
}

func putCheckRun(a *ledger.Action, result CheckResult) {
	run := records.CheckRun{At: a.Before.At, Result: result.Result, LastGoodAt: a.Before.At, Unstable: result.Unstable}
	if result.Err != nil {
		last := cmp.Or(a.Facts.LastCheck, &records.CheckRun{})
		run.Result, run.Error, run.Failures, run.LastGoodAt = records.CheckFailed, result.Error, last.Failures+1, last.LastGoodAt
	}
	store.Checks.Put(a.Tx, a.Name, "", run)
}

// takeProvenance takes in what the registries say of the approved launch, and returns the changes
// that the stored evidence will not show.
func takeProvenance(a *ledger.Action, collection records.Collection) []records.Change {
	changes := admission.ChangesSinceLastCollection(a.Before, collection)
	if collection.LaunchID == a.Server.Launch.ID() {
		a.AddCollection(collection)
	} else {
		// The stored evidence belongs to the review of an edited launch. Agents still use the approved one.
		changes = append(changes, admission.ProvenanceChanges(a.Before.Record.Terms, &collection)...)
	}
	a.RaiseChanges(changes)
	return changes
}

// takeRelisting returns how the context differs from the record, and keeps the evidence.
func takeRelisting(a *ledger.Action, listed relisting) []records.Change {
	if isUnpinnable(listed.err) {
		trigger := a.Unpinnable(listed.approved.Label, listed.err)
		a.Raise(trigger)
		return []records.Change{trigger.Change}
	}
	if listed.err != nil {
		return nil
	}
	changes := a.TakeSnapshot(listed.approved, listed.snapshot, true)
	if listed.earlier != nil {
		if earlier := a.TakeSnapshot(listed.approved, *listed.earlier, false); len(changes) == 0 {
			return earlier
		}
	}
	return changes
}
