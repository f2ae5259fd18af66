// Package monitor checks approved servers for changes, once or on a schedule, and sends alerts.
package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/live"
	"mcpadmit/review/internal/phrase"
)

// Monitor checks the records of one database.
type Monitor struct {
	*ledger.Ledger
	Live live.Client
}

// CheckOptions varies a check. The zero value lists every admitted context live.
type CheckOptions struct {
	// Context limits the check to one context.
	Context string
	// Files are saved replies of that context to compare in place of the server. "-" is Stdin.
	Files []string
	Stdin io.Reader
	// Catalog overrides, field by field, where the server says that its gateway is.
	Catalog records.Catalog
	// Consent is asked about a command that nobody has agreed to, and returns nil once it has called
	// Agree. Without it such a check fails. CheckAll calls it from several goroutines.
	Consent func(*live.ConsentError) error
	live.Dialing
}

// CheckResult is what a check found. Its texts can come from the server.
type CheckResult struct {
	Name   string              `json:"name"`
	Status records.Status      `json:"status"`
	Result records.CheckResult `json:"result"`
	// Changes is how the server differs from its record now. One that has reverted has none, and
	// still needs its re-review.
	Changes  []records.Change `json:"changes"`
	Exposed  bool             `json:"exposed"`
	Unstable bool             `json:"unstable,omitzero"`
	Gateway  GatewayState     `json:"gateway,omitzero"`
	// Error is what could not be checked. It can be set although something else changed.
	Error string `json:"error,omitzero"`
	// Notes are warnings that change no result.
	Notes   []string `json:"notes,omitempty"`
	Notices []Notice `json:"notices"`
	// Err is the error itself, which may be a *ConsentError.
	Err error `json:"-"`
	// Raised are the triggers that this check was the first to find.
	Raised []records.Trigger `json:"-"`

	advisoriesError string
}

// NeedsPerson reports whether somebody must look at the server.
func (c CheckResult) NeedsPerson() bool {
	return c.Result == records.CheckChanged || c.Status == records.StatusNeedsReReview || c.Status == records.StatusExpired
}

// relisting is what listing one approved context again gave.
type relisting struct {
	approved records.AdmittedContext
	snapshot records.Snapshot
	changes  []records.Change
	// earlier is the first of two listings that differed from each other.
	earlier  *records.Snapshot
	unstable bool
	err      error
}

func (r relisting) differs() bool {
	return isUnpinnable(r.err) || r.unstable || len(r.changes) > 0
}

// pin is the hash of a snapshot's text, without the differences that are not drift.
func (r relisting) pin(snapshot records.Snapshot) records.Hash {
	aligned, _ := r.approved.Align(snapshot)
	return aligned.PinSHA256()
}

// failedLists keeps a listing that lacks a list from counting as unchanged.
func (r relisting) failedLists() error {
	if len(r.snapshot.FailedLists) == 0 {
		return nil
	}
	return fmt.Errorf("context %s: %s", r.approved.Label, strings.Join(r.snapshot.Warnings, "; "))
}

func reorderNotices(listings []relisting) (notices []Notice) {
	for _, listed := range listings {
		if _, tools := listed.approved.Align(listed.snapshot); len(tools) > 0 {
			detail := fmt.Sprintf(`only the order of "required" differs in %s (%s)`, phrase.Some(tools), listed.approved.Label)
			notices = append(notices, Notice{Kind: NoticeRequiredReordered, Detail: detail})
		}
	}
	return notices
}

// unsavedText warns when saved replies may have lost a list only because it was not saved.
func (r relisting) unsavedText() []string {
	lacks := func(kind records.Kind) bool {
		return len(r.approved.Definitions.Of(kind)) > 0 && len(r.snapshot.Listing.Of(kind)) == 0
	}
	if r.snapshot.Source != records.SourceFile || !lacks(records.KindInstructions) && !lacks(records.KindPrompt) {
		return nil
	}
	return []string{"what the saved replies leave out counts as removed; save every list, with the reply to initialize or server/discover"}
}

// checksAtOnce is how many servers are listed together. Most of a check is waiting.
const checksAtOnce = 32

// CheckAll runs Check on several servers at once.
func (m Monitor) CheckAll(ctx context.Context, names []string, options CheckOptions, done func(CheckResult)) ([]CheckResult, error) {
	results, refusals := make([]CheckResult, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(checksAtOnce)
	for i, name := range names {
		group.Go(func() error {
			results[i], refusals[i] = m.Check(ctx, name, options)
			if refusals[i] != nil {
				results[i] = CheckResult{Name: name, Result: records.CheckFailed, Error: refusals[i].Error(), Err: refusals[i]}
			}
			if done != nil && ctx.Err() == nil {
				done(results[i])
			}
			return ctx.Err()
		})
	}
	return results, cmp.Or(group.Wait(), errors.Join(refusals...))
}

// Check lists a server again, asks its registries, and stores what they showed.
func (m Monitor) Check(ctx context.Context, name string, options CheckOptions) (CheckResult, error) {
	if err := ctx.Err(); err != nil {
		return CheckResult{}, err
	}
	c, err := m.Case(name)
	if err != nil {
		return CheckResult{}, err
	}
	contexts, err := contextsToCheck(c, options)
	if err != nil {
		return CheckResult{}, err
	}
	var found checkData
	var group errgroup.Group
	if len(options.Files) == 0 {
		group.Go(func() error { return m.refreshProvenance(ctx, c, &found, options.Timeout, provenanceCollectors...) })
	} else if c.Record.Provenance.Package != nil || c.Record.RegistryName != "" {
		found.notes = []string{"registries and advisories were not looked at; a check without --file does that"}
	}
	group.Go(func() error {
		found.catalog = m.readCatalog(ctx, c, options)
		return nil
	})
	if len(options.Files) == 0 {
		found.packages = m.checkPackages(ctx, c, options.Progress)
	}
	for _, approved := range contexts {
		listed := m.relist(ctx, c, approved, options, &found.packages)
		if listed.err == nil {
			listed.changes = m.Analyses.ChangesSince(c.Record.Digest, approved, listed.snapshot)
		}
		found.listings = append(found.listings, listed)
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return CheckResult{}, err
	}
	if failure := found.listings[0].err; len(options.Files) > 0 && failure != nil && !isUnpinnable(failure) {
		return CheckResult{}, failure
	}
	// A wrong flag is not stored as the server's failure. If drift was seen, that is stored all the same.
	if options.Catalog != (records.Catalog{}) && found.catalog != nil && errors.Is(found.catalog.err, records.ErrInvalid) && !slices.ContainsFunc(found.listings, relisting.differs) {
		return CheckResult{}, found.catalog.err
	}
	found.notes = append(found.notes, found.listings[0].unsavedText()...)
	found.notes, found.failures = append(found.notes, found.packages.notes...), append(found.failures, found.packages.err)
	for _, listed := range found.listings {
		if err := listed.failedLists(); err != nil {
			found.failures = append(found.failures, err)
		}
	}
	found.complete = len(contexts) == len(c.Record.Snapshots)
	return m.recordCheck(c, found)
}

func contextsToCheck(c *admission.Case, options CheckOptions) ([]records.AdmittedContext, error) {
	name := c.Server.Name
	switch {
	case c.Record == nil:
		return nil, records.Invalidf("%s has no approved record to compare with; `mcpadmit capture %[1]s` takes a snapshot for its review", name)
	case c.Record.Revocation != nil:
		return nil, records.Invalidf("the approval of %s was revoked, so there is nothing to check; capture it to start a new review", name)
	case options.Context == "" && (len(options.Files) == 0 || len(c.Record.Snapshots) == 1):
		return c.Record.Snapshots, nil
	}
	if approved, admitted := c.Record.Context(cmp.Or(options.Context, records.DefaultContext)); admitted {
		return []records.AdmittedContext{approved}, nil
	}
	return nil, records.Invalidf("the record of %s admits the contexts %s; name one with --context", name, strings.Join(c.Record.Monitor.Contexts, ", "))
}

// relist lists a second time when the first listing differs, because pages need not be
// consistent with each other and some servers never give the same text twice.
func (m Monitor) relist(ctx context.Context, c *admission.Case, approved records.AdmittedContext, options CheckOptions, packages *packageData) relisting {
	result, launch := relisting{approved: approved}, admission.ApprovedLaunch(c.Server, c.Record)
	if len(options.Files) > 0 {
		result.snapshot, result.err = m.Live.ReadSaved(launch, approved.Credential, options.Files, options.Stdin)
		return result
	}
	list := func() (records.Snapshot, error) {
		name, as, offer := c.Server.Name, approved.Credential, live.ApprovedOffer(c.Record.Terms, approved)
		if packages.moved != nil {
			snapshot, err := m.Live.ListMoved(ctx, name, launch, *packages.moved, as, live.Options(options.Dialing, name, launch, as, offer))
			if !errors.Is(err, live.ErrUnconfined) {
				return snapshot, err
			}
			packages.moved, packages.notes = nil, append(packages.notes, "the locked tree was listed, not the one that clients run: "+err.Error())
		}
		return m.Live.List(ctx, name, launch, as, options.Dialing, offer)
	}
	result.snapshot, result.err = list()
	if asked, needed := errors.AsType[*live.ConsentError](result.err); needed && options.Consent != nil {
		result.err = options.Consent(asked)
		if result.err == nil {
			result.snapshot, result.err = list()
		}
	}
	if first := result.snapshot; result.err == nil && result.pin(first) != approved.Definitions.PinSHA256() {
		if second, err := list(); err == nil && result.pin(second) != result.pin(first) {
			result.snapshot, result.earlier, result.unstable = second, &first, true
		}
	}
	return result
}

func isUnpinnable(err error) bool {
	_, unpinnable := errors.AsType[*records.PinError](err)
	return unpinnable
}

// checkData is all that one check fetched.
type checkData struct {
	listings []relisting
	// complete is set when every admitted context was tried, so that the monitor counts as run.
	complete   bool
	collection *records.Collection
	catalog    *catalogData
	packages   packageData
	failures   []error
	// advisoriesError is why advisories could not be fetched, whether or not that is among the failures.
	advisoriesError string
	notes           []string
}

var provenanceCollectors = []records.Collector{records.CollectorRegistry, records.CollectorPackage, records.CollectorAdvisories}

// refreshProvenance asks the registries about the approved launch. A source that the approval
// relied on must answer. One that it did not rely on is only tried.
func (m Monitor) refreshProvenance(ctx context.Context, c *admission.Case, found *checkData, timeout time.Duration, collectors ...records.Collector) error {
	terms := c.Record.Terms
	if terms.Provenance.Package == nil && terms.RegistryName == "" {
		return nil
	}
	server := c.Server
	server.Launch, server.RegistryName, server.RegistryVersion = admission.ApprovedLaunch(c.Server, c.Record), terms.RegistryName, terms.RegistryVersion
	collection, err := m.Live.Collect(ctx, server, live.CollectOptions{Timeout: timeout}, collectors...)
	found.collection = &collection
	for _, run := range collection.Runs {
		if run.Collector == records.CollectorAdvisories {
			found.advisoriesError = run.Error
		}
		switch {
		case run.Error == "":
		case reliesOn(c, run.Collector):
			found.failures = append(found.failures, fmt.Errorf("%s: %s", run.Collector, run.Error))
		default:
			found.notes = append(found.notes, fmt.Sprintf("%s not checked: %s", run.Collector, run.Error))
		}
	}
	return err
}

func reliesOn(c *admission.Case, collector records.Collector) bool {
	switch collector {
	case records.CollectorRegistry:
		return c.Record.RegistryName != ""
	case records.CollectorPackage:
		// The gate runs the locked bytes, whatever the registry has now.
		gatesLock := c.Record.Lock != nil && c.Record.Enforcement.Point == records.PointGate
		return c.Record.Provenance.PackageDigest != "" && !gatesLock
	}
	scored := c.Record.Scores.Index
	return scored != nil && slices.ContainsFunc(scored.Input.Evidence, func(observation records.Observation) bool {
		return observation.Check == "advisory_match" && observation.Origin != records.OriginReviewer && observation.State != records.StateUnknown
	})
}
