// Package live lists servers and asks outside services. It starts no command without consent.
package live

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"mcpadmit/collect/evidence"
	"mcpadmit/collect/oauth"
	"mcpadmit/collect/saved"
	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
)

// Client reaches servers and outside services.
type Client struct {
	Ledger *ledger.Ledger
	// Services gives the addresses of the outside services.
	Services func() (evidence.Config, error)
	// Cache is the folder of locked packages, or "" for the default.
	Cache string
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

// List is the only way by which a server is listed live, so nothing starts without consent.
func (c Client) List(ctx context.Context, name string, launch records.Launch, as records.Context, dialing Dialing, offer wire.Options) (records.Snapshot, error) {
	if launch.Local() && (as.BearerEnv != "" || as.OAuth != nil || len(as.Headers) > 0) {
		return records.Snapshot{}, records.Invalidf("%s is a local command, which takes no bearer token, OAuth or header; give it its credential with --env VAR", name)
	}
	if !launch.Local() && len(as.Env) > 0 {
		return records.Snapshot{}, records.Invalidf("%s is a URL, which takes no environment; give it its credential with --bearer-env VAR or --header", name)
	}
	var snapshot records.Snapshot
	err := c.RequireConsent(name, launch.For(as))
	if err == nil {
		snapshot, err = wire.Capture(ctx, launch, as, c.WithLock(name, Options(dialing, name, launch, as, offer)))
	}
	if err != nil {
		err = c.explainLocked(ctx, name, launch.For(as), err)
	}
	snapshot.CapturedAt = c.Ledger.Now()
	if launch.Local() {
		snapshot.GrantsSHA256 = records.HashValue(launch.Sandbox)
	}
	return snapshot, err
}

// ReadSaved takes a snapshot from saved replies.
func (c Client) ReadSaved(launch records.Launch, as records.Context, files []string, stdin io.Reader) (records.Snapshot, error) {
	snapshot, err := saved.Read(files, stdin)
	if err == nil {
		err = wire.RefuseEcho(launch, as, snapshot)
	}
	snapshot.PropertyOrder = records.PropertyOrderOf(snapshot.Replies)
	snapshot.Context, snapshot.LaunchID, snapshot.CapturedAt = as.Label, launch.IDFor(as), c.Ledger.Now()
	return snapshot, err
}

// Options completes an offer with the waits and the source of tokens.
func Options(d Dialing, name string, launch records.Launch, as records.Context, offer wire.Options) wire.Options {
	offer.Name, offer.Timeout, offer.Progress = name, d.Timeout, d.Progress
	if as.OAuth != nil {
		offer.Token = oauth.NewSource(name, launch, as, oauth.Options{Login: d.Login})
	}
	return offer
}

// Offer is what a capture offers the server: the newest revision that the organisation's client
// speaks, so that a new review can move to it, and otherwise what the approved capture offered.
func Offer(f *admission.Facts, label string) wire.Options {
	options := wire.Options{Protocol: cmp.Or(f.Server.ClientProtocol, rpc.Modern)}
	if f.Record == nil {
		return options
	}
	approved, admitted := f.Record.Context(label)
	options.Capabilities = approved.ClientCapabilities
	if admitted && f.Record.Launch.ID() == f.Server.Launch.ID() {
		options.Approved = &approved
	}
	return options
}

// ApprovedOffer speaks to a server as it was spoken to when it was approved.
func ApprovedOffer(terms records.Terms, approved records.AdmittedContext) wire.Options {
	options := wire.Options{Approved: &approved, Confined: terms.Confined}
	if !slices.Contains(rpc.Revisions(), approved.ProtocolVersion) {
		options.Protocol = terms.ClientProtocol
	}
	return options
}
