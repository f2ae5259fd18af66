package review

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

	"mcpadmit/collect/wire"
	"mcpadmit/records"
)

// Checking varies a check. The zero value lists every admitted context live.
type Checking struct {
	// Context limits the check to one context.
	Context string
	// Files are saved replies of that context to compare in place of the server. "-" is Stdin.
	Files []string
	Stdin io.Reader
	// Catalog overrides, field by field, where the server says that its gateway is.
	Catalog records.Catalog
	// Consent is asked about a command that nobody has agreed to, and returns nil once it has called
	// Agree. Without it such a check fails. CheckAll calls it from several goroutines.
	Consent func(*ConsentError) error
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
	Gateway  GatewayState     `json:"gateway,omitzero"`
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
	earlier  *records.Snapshot
	unstable bool
	err      error
}

func (r relisting) differs() bool {
	return isUnpinnable(r.err) || r.unstable || r.err == nil && len(changesSince(r.approved, r.snapshot)) > 0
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

// Monitored lists the servers that have a record which was not revoked.
func (w *Workbench) Monitored() (names []string, err error) {
	summaries, err := w.summaries(false)
	for _, s := range summaries {
		if s.monitored() {
			names = append(names, s.Name)
		}
	}
	return names, err
}

func (b brief) monitored() bool { return !b.ExpiresAt.IsZero() && b.Status != records.StatusRevoked }

// checksAtOnce is how many servers are listed together. Most of a check is waiting.
const checksAtOnce = 32

// CheckAll checks several servers at once, and returns their results in the order of the names.
// It calls done, which may be nil, from any goroutine as each ends. A name that Check refuses has a
// failed result, and the error joins every such refusal.
func (w *Workbench) CheckAll(ctx context.Context, names []string, checking Checking, done func(Checked)) ([]Checked, error) {
	results, refusals := make([]Checked, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(checksAtOnce)
	for i, name := range names {
		group.Go(func() error {
			if results[i], refusals[i] = w.Check(ctx, name, checking); refusals[i] != nil {
				results[i] = Checked{Name: name, Result: records.CheckFailed, Error: refusals[i].Error(), Err: refusals[i]}
			}
			if done != nil && ctx.Err() == nil {
				done(results[i])
			}
			return ctx.Err()
		})
	}
	return results, cmp.Or(group.Wait(), errors.Join(refusals...))
}

// Check looks for reasons to review an approved server again. A server that cannot be listed
// gives a failed result; the error is for a wrong request, a cancelled one, or storage.
func (w *Workbench) Check(ctx context.Context, name string, checking Checking) (Checked, error) {
	if err := ctx.Err(); err != nil {
		return Checked{}, err
	}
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
		group.Go(func() error { return w.refreshProvenance(ctx, c, &found, checking.Timeout, provenanceCollectors...) })
	} else if c.Record.Provenance.Package != nil || c.Record.RegistryName != "" {
		found.notes = []string{"registries and advisories were not looked at; a check without --file does that"}
	}
	group.Go(func() error {
		found.catalog = w.readCatalog(ctx, c, checking)
		return nil
	})
	for _, approved := range contexts {
		found.listings = append(found.listings, w.relist(ctx, c, approved, checking))
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return Checked{}, err
	}
	if failure := found.listings[0].err; len(checking.Files) > 0 && failure != nil && !isUnpinnable(failure) {
		return Checked{}, failure
	}
	// A wrong flag is no failure of the server's, but it must not cost drift that was seen.
	if checking.Catalog != (records.Catalog{}) && found.catalog != nil && errors.Is(found.catalog.err, records.ErrInvalid) && !slices.ContainsFunc(found.listings, relisting.differs) {
		return Checked{}, found.catalog.err
	}
	found.notes = append(found.notes, found.listings[0].unsavedText()...)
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
	if asked, needed := errors.AsType[*ConsentError](result.err); needed && checking.Consent != nil {
		if result.err = checking.Consent(asked); result.err == nil {
			result.snapshot, result.err = list()
		}
	}
	if isUnpinnable(result.err) {
		if second, err := list(); err == nil {
			result.snapshot, result.err, result.unstable = second, nil, true
		}
	}
	if first := result.snapshot; result.err == nil && first.Listing.PinSHA256() != approved.Definitions.PinSHA256() {
		if second, err := list(); err == nil && second.Listing.PinSHA256() != first.Listing.PinSHA256() {
			result.snapshot, result.earlier, result.unstable = second, &first, true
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
	catalog    *catalogSighting
	failures   []error
	notes      []string
}

var provenanceCollectors = []records.Collector{records.CollectorRegistry, records.CollectorPackage, records.CollectorAdvisories}

// refreshProvenance asks the registries about the approved launch. A source that the approval
// relied on must answer. One that it did not rely on is only tried.
func (w *Workbench) refreshProvenance(ctx context.Context, c *Case, found *sightings, timeout time.Duration, collectors ...records.Collector) error {
	terms := c.Record.Terms
	if terms.Provenance.Package == nil && terms.RegistryName == "" {
		return nil
	}
	server := c.Server
	server.Launch, server.RegistryName, server.RegistryVersion = c.approvedLaunch(), terms.RegistryName, terms.RegistryVersion
	collection, err := w.collect(ctx, server, Collecting{Timeout: timeout}, collectors...)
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
