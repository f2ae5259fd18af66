package review

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"mcpadmit/collect/oauth"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/live"
)

// Capture says which snapshot to take.
type Capture struct {
	// Context names the authorization context. With no credential, one that exists keeps its own.
	Context records.Context
	// Files are saved replies to read in place of the server. "-" is Stdin.
	Files []string
	Stdin io.Reader
	// Settle is how long a server that announces changes gets to finish its lists. The command and
	// the workbench give records.DefaultSettle.
	Settle time.Duration
	Dialing
}

// OpenBrowser shows a sign-in address in the user's browser.
func OpenBrowser(address string) error { return oauth.OpenBrowser(address) }

// Capture takes a snapshot of one context. A local command that nobody has agreed to gives a
// *ConsentError, and nothing is started.
func (w *Workbench) Capture(ctx context.Context, name string, capture Capture) (Registered, error) {
	facts, err := w.ledger.Facts(name)
	if err != nil {
		return Registered{}, err
	}
	as, secrets := capture.Context.WithoutSecrets(name)
	as.Label = cmp.Or(as.Label, records.DefaultContext)
	if known, exists := facts.Server.Context(as.Label); exists && !as.HasCredential() {
		as = known
	}
	if err := admission.CheckContext(as); err != nil {
		return Registered{}, err
	}
	var analysing sync.WaitGroup
	if w.live().RequireConsent(name, facts.Server.Launch.For(as)) == nil {
		// The rules load, and the present text is analysed, while the server starts.
		analysing.Go(func() { _, _ = w.Case(name) })
		defer analysing.Wait()
	}
	var snapshot records.Snapshot
	if len(capture.Files) > 0 {
		snapshot, err = w.live().ReadSaved(facts.Server.Launch, as, capture.Files, capture.Stdin)
	} else {
		offer := live.Offer(&facts, as.Label)
		offer.Settle = capture.Settle
		snapshot, err = w.live().List(ctx, name, facts.Server.Launch, as, capture.Dialing, offer)
	}
	if err != nil {
		return Registered{Secrets: secrets}, errors.Join(err, w.ledger.NoteUnpinnable(&facts, as.Label, len(capture.Files) == 0, err))
	}
	analysing.Wait()
	after, err := w.ledger.Act(name, "capture", func(a *ledger.Action) error {
		admission.SetContext(&a.Server, as)
		if _, err := admission.Normalize(&a.Server); err != nil {
			return err
		}
		if known, _ := a.Before.Context(as.Label); known.Snapshot == nil && len(a.Facts.Snapshots) > 0 {
			a.Review.Decisions.Answers.VariesByContext = nil // The snapshots answer it from now on.
		}
		a.AddSnapshot(snapshot, true)
		a.Standing.DriftSnapshots = nil
		if record := a.Before.Record; record != nil && a.Review.Status == records.StatusApproved &&
			(record.Revocation != nil || admission.IsExpiring(record.ExpiresAt, a.Before.At)) {
			a.ReopenIfClosed()
		}
		return nil
	})
	return Registered{Case: after, Secrets: secrets}, err
}

// Snapshots lists every snapshot of a server, oldest first, without their listings.
func (w *Workbench) Snapshots(name string) (history []records.Snapshot, err error) {
	err = w.ledger.Read(func(tx *store.Tx) error {
		_, err := ledger.ReadEvidence(tx, name)
		history = tx.SnapshotHistory(name)
		return err
	})
	return history, err
}

// Replies gives the results that the server sent for a context's newest snapshot, byte for byte.
func (w *Workbench) Replies(name, label string) (replies []records.Reply, err error) {
	err = w.ledger.Read(func(tx *store.Tx) error {
		id, found := store.CurrentSnapshots.Get(tx, name, cmp.Or(label, records.DefaultContext))
		if !found {
			return records.Invalidf("%s has no snapshot of context %s; `mcpadmit show %[1]s` lists its contexts", name, cmp.Or(label, records.DefaultContext))
		}
		replies = tx.Replies(name, id)
		return nil
	})
	return replies, err
}

// Agree records a person's consent to exactly the command, environment and grants that were shown.
func (w *Workbench) Agree(asked *ConsentError) error {
	return w.live().Agree(asked)
}
