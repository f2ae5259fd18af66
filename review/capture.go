package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"mcpadmit/collect/oauth"
	"mcpadmit/collect/saved"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
	"mcpadmit/records/store"
)

// Capture says which snapshot to take.
type Capture struct {
	// Context names the authorization context. With no credential, one that exists keeps its own.
	Context records.Context
	// Files are saved replies to read in place of the server. "-" is Stdin.
	Files []string
	Stdin io.Reader
	Dialing
}

// Dialing says how long to wait for a server, and how to reach the person who is waiting.
type Dialing struct {
	// Timeout is the wait for each reply, or 0 for the defaults.
	Timeout time.Duration
	// Progress is told what is being waited for. It may be nil.
	Progress func(string)
	// Login shows an address at which a person must sign in, and returns the address that they
	// paste back. Its context ends if the browser comes back first. Without it nobody is asked.
	Login func(ctx context.Context, address string) (pasted string, err error)
}

// OpenBrowser shows a sign-in address in the user's browser.
func OpenBrowser(address string) error { return oauth.OpenBrowser(address) }

// Capture takes a snapshot of one context. A local command that nobody has agreed to gives a
// *ConsentError, and nothing is started.
func (w *Workbench) Capture(ctx context.Context, name string, capture Capture) (Registered, error) {
	c, err := w.Case(name)
	if err != nil {
		return Registered{}, err
	}
	as, secrets := capture.Context.WithoutSecrets(name)
	as.Label = cmp.Or(as.Label, records.DefaultContext)
	if known, exists := c.Server.Context(as.Label); exists && !as.HasCredential() {
		as = known
	}
	if err := checkContext(as); err != nil {
		return Registered{}, err
	}
	var snapshot records.Snapshot
	if len(capture.Files) > 0 {
		snapshot, err = w.readSaved(c.Server.Launch, as, capture.Files, capture.Stdin)
	} else {
		snapshot, err = w.list(ctx, name, c.Server.Launch, as, capture.Dialing, c.offer(as.Label))
	}
	if err != nil {
		return Registered{Secrets: secrets}, errors.Join(err, w.noteUnpinnable(c, as.Label, len(capture.Files) == 0, err))
	}
	if err := w.scanAhead(c, snapshot); err != nil {
		return Registered{Secrets: secrets}, err
	}
	after, err := w.act(name, "capture", func(a *action) error {
		SetContext(&a.server, as)
		if _, err := normalize(&a.server); err != nil {
			return err
		}
		if known, _ := a.before.Context(as.Label); known.Snapshot == nil && len(a.before.captured()) > 0 {
			a.review.Decisions.Answers.VariesByContext = nil // The snapshots answer it from now on.
		}
		a.addSnapshot(snapshot, true)
		if record := a.before.Record; record != nil && a.review.Status == records.StatusApproved &&
			(record.Revocation != nil || isExpiring(record.ExpiresAt, a.before.At)) {
			a.reopenIfClosed()
		}
		return nil
	})
	return Registered{after, secrets}, err
}

// scanAhead does the slow part of taking in a snapshot before other writers are made to wait.
func (w *Workbench) scanAhead(c *Case, snapshot records.Snapshot) error {
	others := slices.DeleteFunc(c.captured(), func(context ContextReview) bool { return context.Label == snapshot.Context })
	arrived := ContextReview{Snapshot: &snapshot, Admitted: !c.Review.Decisions.Contexts[snapshot.Context].LeftOut}
	return w.store.Read(func(tx *store.Tx) error {
		w.analyses.findings(tx, &Case{Server: c.Server, Contexts: append(others, arrived)})
		return nil
	})
}

// offer is what a capture offers the server: what the approved one did, if there is one.
func (c *Case) offer(label string) wire.Options {
	options := wire.Options{Protocol: c.Server.ClientProtocol}
	if c.Record != nil {
		approved, _ := c.Record.Context(label)
		options.Capabilities = approved.ClientCapabilities
	}
	return options
}

func (w *Workbench) readSaved(launch records.Launch, as records.Context, files []string, stdin io.Reader) (records.Snapshot, error) {
	snapshot, err := saved.Read(files, stdin)
	snapshot.Context, snapshot.LaunchID, snapshot.CapturedAt = as.Label, launch.IDFor(as), w.Now()
	return snapshot, err
}

// list is the only way by which a server is listed live, so nothing starts without consent.
func (w *Workbench) list(ctx context.Context, name string, launch records.Launch, as records.Context, dialing Dialing, offer wire.Options) (records.Snapshot, error) {
	if launch.Local() && (as.BearerEnv != "" || as.OAuth != nil || len(as.Headers) > 0) {
		return records.Snapshot{}, records.Invalidf("%s is a local command, which takes no bearer token, OAuth or header; give it its credential with --env VAR", name)
	}
	if !launch.Local() && len(as.Env) > 0 {
		return records.Snapshot{}, records.Invalidf("%s is a URL, which takes no environment; give it its credential with --bearer-env VAR or --header", name)
	}
	if err := w.requireConsent(name, launch.For(as)); err != nil {
		return records.Snapshot{}, err
	}
	snapshot, err := wire.Capture(ctx, launch, as, dialing.options(name, launch, as, offer))
	snapshot.CapturedAt = w.Now()
	return snapshot, err
}

func (d Dialing) options(name string, launch records.Launch, as records.Context, offer wire.Options) wire.Options {
	offer.Name, offer.Timeout, offer.Progress = name, d.Timeout, d.Progress
	if as.OAuth != nil {
		offer.Token = oauth.NewSource(name, launch, as, oauth.Options{Login: d.Login})
	}
	return offer
}

// noteUnpinnable raises the trigger when the approved server answers with what cannot be pinned.
func (w *Workbench) noteUnpinnable(c *Case, label string, live bool, failure error) error {
	pin, unpinnable := errors.AsType[*records.PinError](failure)
	if !unpinnable || !live || c.Record == nil || c.Record.Launch.ID() != c.Server.Launch.ID() {
		return nil
	}
	_, err := w.act(c.Server.Name, "capture", func(a *action) error {
		if _, admitted := a.before.Record.Context(label); admitted {
			a.raise(a.unpinnable(label, pin))
		}
		return nil
	})
	return err
}

func (a *action) unpinnable(label string, reason error) records.Trigger {
	change := records.Change{Context: label, Kind: records.ListingUnpinnable, Detail: reason.Error()}
	return records.Trigger{Change: change, Snapshot: a.tx.NewestSnapshot(a.name)}
}

// raise stores triggers that were observed, and do not follow from any other stored fact.
func (a *action) raise(triggers ...records.Trigger) {
	if raised := unseen(a.standing.Triggers, triggers, a.before.At); len(raised) > 0 && a.standing.Revocation == nil {
		a.standing.Triggers = append(a.standing.Triggers, raised...)
		a.note("needs re-review: %s", describeTriggers(raised))
	}
}

// addSnapshot stores a snapshot. A current one is the one under review.
func (a *action) addSnapshot(snapshot records.Snapshot, current bool) {
	if context, _ := a.before.Context(snapshot.Context); context.Snapshot != nil && context.Snapshot.LaunchID == snapshot.LaunchID {
		last := context.Snapshot
		same := last.Listing.PinSHA256() == snapshot.Listing.PinSHA256()
		if snapshot.Source == records.SourceFile {
			snapshot.MatchedLive = same && (last.Source == records.SourceLive || last.MatchedLive)
		} else if last.Source == records.SourceFile && !same {
			snapshot.Warnings = append(snapshot.Warnings, fmt.Sprintf("the live text differs from the saved replies of snapshot %d", last.ID))
		}
	}
	id := a.tx.AddSnapshot(a.name, snapshot)
	if current {
		store.CurrentSnapshots.Put(a.tx, a.name, snapshot.Context, id)
		a.carryRewrites(snapshot)
	}
	a.note("snapshot %d of %s (%s): %s, set %s", id, snapshot.Context, snapshot.Source,
		records.Count(len(snapshot.Listing.Of(records.KindTool)), "tool"), snapshot.Listing.SetSHA256())
}

// Snapshots lists every snapshot of a server, oldest first, without their listings.
func (w *Workbench) Snapshots(name string) (history []records.Snapshot, err error) {
	err = w.store.Read(func(tx *store.Tx) error {
		_, err := w.loadEvidence(tx, name)
		history = tx.SnapshotHistory(name)
		return err
	})
	return history, err
}

// Replies gives the results that the server sent for a context's newest snapshot, byte for byte.
func (w *Workbench) Replies(name, label string) (replies []records.Reply, err error) {
	err = w.store.Read(func(tx *store.Tx) error {
		id, found := store.CurrentSnapshots.Get(tx, name, cmp.Or(label, records.DefaultContext))
		if !found {
			return records.Invalidf("%s has no snapshot of context %s; `mcpadmit show %[1]s` lists its contexts", name, cmp.Or(label, records.DefaultContext))
		}
		replies = tx.Replies(name, id)
		return nil
	})
	return replies, err
}
