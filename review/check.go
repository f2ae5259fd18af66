package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcpadmit/collect/wire"
	"mcpadmit/records"
	"mcpadmit/records/store"
)

// Checking varies a check. The zero value lists every admitted context live.
type Checking struct {
	// Context limits the check to one context.
	Context string
	// Files are saved replies of that context to compare in place of the server. "-" is Stdin.
	Files []string
	Stdin io.Reader
	Dialing
}

// Checked is what a check found. Its texts can come from the server.
type Checked struct {
	Name   string              `json:"name"`
	Status records.Status      `json:"status"`
	Result records.CheckResult `json:"result"`
	// Changes is how the server differs from its record now. One that has reverted has none, and
	// still needs its re-review.
	Changes  []records.Change `json:"changes"`
	Exposed  bool             `json:"exposed"`
	Unstable bool             `json:"unstable,omitzero"`
	// Error is what could not be checked. It can be set although something else changed.
	Error string `json:"error,omitzero"`
	// Notes are warnings that change no result.
	Notes []string `json:"notes,omitempty"`
	// Err is the error itself, which may be a *ConsentError.
	Err error `json:"-"`
	// Raised are the triggers that this check was the first to find.
	Raised []records.Trigger `json:"-"`
}

// NeedsPerson reports whether somebody must look at the server.
func (c Checked) NeedsPerson() bool {
	return c.Result == records.CheckChanged || c.Status == records.StatusNeedsReReview || c.Status == records.StatusExpired
}

// relisting is what listing one approved context again gave.
type relisting struct {
	approved records.AdmittedContext
	snapshot records.Snapshot
	// earlier is the first of two listings that differed from each other.
	earlier *records.Snapshot
	err     error
}

// Monitored lists the servers that have a record which was not revoked.
func (w *Workbench) Monitored() (names []string, err error) {
	summaries, err := w.summaries(false)
	for _, s := range summaries {
		if !s.ExpiresAt.IsZero() && s.Status != records.StatusRevoked {
			names = append(names, s.Name)
		}
	}
	return names, err
}

// checksAtOnce is how many servers are listed together. Most of a check is waiting.
const checksAtOnce = 32

// CheckAll checks several servers at once, and returns their results in the order of the names.
// It calls done, which may be nil, from any goroutine as each ends.
func (w *Workbench) CheckAll(ctx context.Context, names []string, checking Checking, done func(Checked)) ([]Checked, error) {
	results := make([]Checked, len(names))
	var group errgroup.Group
	group.SetLimit(checksAtOnce)
	for i, name := range names {
		group.Go(func() (err error) {
			if results[i], err = w.Check(ctx, name, checking); err == nil && done != nil {
				done(results[i])
			}
			return err
		})
	}
	return results, group.Wait()
}

// Check looks for reasons to review an approved server again. A server that cannot be listed
// gives a failed result; the error is for a wrong request, a cancelled one, or storage.
func (w *Workbench) Check(ctx context.Context, name string, checking Checking) (Checked, error) {
	c, err := w.Case(name)
	if err != nil {
		return Checked{}, err
	}
	contexts, err := c.contextsToCheck(checking)
	if err != nil {
		return Checked{}, err
	}
	var found sightings
	var group errgroup.Group
	if len(checking.Files) == 0 {
		group.Go(func() error { return w.refreshProvenance(ctx, c, &found, provenanceCollectors...) })
	}
	for _, approved := range contexts {
		found.listings = append(found.listings, w.relist(ctx, c, approved, checking))
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return Checked{}, err
	}
	if failure := found.listings[0].err; len(checking.Files) > 0 && failure != nil && !isUnpinnable(failure) {
		return Checked{}, failure
	}
	found.complete = len(contexts) == len(c.Record.Snapshots)
	return w.recordCheck(c, found)
}

func (c *Case) contextsToCheck(checking Checking) ([]records.AdmittedContext, error) {
	name := c.Server.Name
	switch {
	case c.Record == nil:
		return nil, records.Invalidf("%s has no approved record to compare with; `mcpadmit capture %[1]s` takes a snapshot for its review", name)
	case c.Record.Revocation != nil:
		return nil, records.Invalidf("the approval of %s was revoked, so there is nothing to check; capture it to start a new review", name)
	case checking.Context == "" && (len(checking.Files) == 0 || len(c.Record.Snapshots) == 1):
		return c.Record.Snapshots, nil
	}
	if approved, admitted := c.Record.Context(cmp.Or(checking.Context, records.DefaultContext)); admitted {
		return []records.AdmittedContext{approved}, nil
	}
	return nil, records.Invalidf("the record of %s admits the contexts %s; name one with --context", name, strings.Join(c.Record.Monitor.Contexts, ", "))
}

// approvedLaunch is what agents use. Grants and certificates, which only concern how it is
// listed, may have been corrected since.
func (c *Case) approvedLaunch() records.Launch {
	if c.Server.Launch.ID() == c.Record.Launch.ID() {
		return c.Server.Launch
	}
	return c.Record.Launch
}

func approvedOffer(terms records.Terms, approved records.AdmittedContext) wire.Options {
	return wire.Options{Protocol: terms.ClientProtocol, Capabilities: approved.ClientCapabilities}
}

// relist lists a second time when the first listing differs, because pages need not be
// consistent with each other and some servers never give the same text twice.
func (w *Workbench) relist(ctx context.Context, c *Case, approved records.AdmittedContext, checking Checking) relisting {
	result, launch := relisting{approved: approved}, c.approvedLaunch()
	if len(checking.Files) > 0 {
		result.snapshot, result.err = w.readSaved(launch, approved.Credential, checking.Files, checking.Stdin)
		return result
	}
	list := func() (records.Snapshot, error) {
		return w.list(ctx, c.Server.Name, launch, approved.Credential, checking.Dialing, approvedOffer(c.Record.Terms, approved))
	}
	result.snapshot, result.err = list()
	if isUnpinnable(result.err) {
		if second, err := list(); err == nil {
			result.snapshot, result.err = second, nil
		}
	}
	if first := result.snapshot; result.err == nil && first.Listing.PinSHA256() != approved.Definitions.PinSHA256() {
		if second, err := list(); err == nil && second.Listing.PinSHA256() != first.Listing.PinSHA256() {
			result.snapshot, result.earlier = second, &first
		}
	}
	return result
}

func isUnpinnable(err error) bool {
	_, unpinnable := errors.AsType[*records.PinError](err)
	return unpinnable
}

// sightings is all that one look at the outside gave.
type sightings struct {
	listings []relisting
	// complete is set when every admitted context was tried, so that the monitor counts as run.
	complete   bool
	collection *records.Collection
	// changes were observed directly, and follow from no stored fact.
	changes  []records.Change
	failures []error
	notes    []string
}

var provenanceCollectors = []records.Collector{records.CollectorRegistry, records.CollectorPackage, records.CollectorAdvisories}

// refreshProvenance asks the registries about the approved launch. A source that the approval
// relied on must answer. One that it did not rely on is only tried.
func (w *Workbench) refreshProvenance(ctx context.Context, c *Case, found *sightings, collectors ...records.Collector) error {
	terms := c.Record.Terms
	// Evidence on an edited launch belongs to its review, and must not be replaced.
	if terms.Provenance.Package == nil && terms.RegistryName == "" || terms.Launch.ID() != c.Server.Launch.ID() {
		return nil
	}
	server := c.Server
	server.RegistryName, server.RegistryVersion = terms.RegistryName, terms.RegistryVersion
	collection, err := w.collect(ctx, server, Collecting{}, collectors...)
	found.collection = &collection
	for _, run := range collection.Runs {
		switch {
		case run.Error == "":
		case c.reliesOn(run.Collector):
			found.failures = append(found.failures, fmt.Errorf("%s: %s", run.Collector, run.Error))
		default:
			found.notes = append(found.notes, fmt.Sprintf("%s not checked: %s", run.Collector, run.Error))
		}
	}
	return err
}

func (c *Case) reliesOn(collector records.Collector) bool {
	switch collector {
	case records.CollectorRegistry:
		return c.Record.RegistryName != ""
	case records.CollectorPackage:
		return c.Record.Provenance.PackageDigest != ""
	}
	scored := c.Record.Scores.Index
	return scored != nil && slices.ContainsFunc(scored.Input.Evidence, func(observation records.Observation) bool {
		return observation.Check == "advisory_match" && observation.Origin != records.OriginReviewer && observation.State != records.StateUnknown
	})
}

// recordCheck stores what was sighted as one action. A check that finds nothing stores only its time.
func (w *Workbench) recordCheck(checked *Case, found sightings) (Checked, error) {
	result := Checked{Name: checked.Server.Name, Notes: found.notes}
	known := len(checked.Record.Triggers) - len(checked.raised)
	after, err := w.act(result.Name, "check", func(a *action) error {
		if a.review.InForce != checked.Review.InForce {
			return fmt.Errorf("a new record of %s was approved during the check; run it again", a.name)
		}
		if found.collection != nil {
			a.addCollection(*found.collection)
		}
		for _, change := range found.changes {
			a.raise(records.Trigger{Change: change})
		}
		result.Changes = found.changes
		for _, listed := range found.listings {
			result.Changes = append(result.Changes, a.takeRelisting(listed)...)
			result.Unstable = result.Unstable || listed.earlier != nil
			if listed.err != nil && !isUnpinnable(listed.err) {
				found.failures = append(found.failures, fmt.Errorf("context %s: %w", listed.approved.Label, listed.err))
			}
		}
		if result.Err = errors.Join(found.failures...); result.Err != nil {
			result.Error = result.Err.Error()
		}
		facts := *a.before
		if collection, stored := store.Collections.Get(a.tx, a.name, ""); stored {
			facts.collected = &collection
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
	if expiresAt := after.Record.ExpiresAt; after.At.Before(expiresAt) && isExpiring(expiresAt, after.At) {
		result.Notes = append(result.Notes, "the approval expires on "+date(expiresAt))
	}
	return result, nil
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
