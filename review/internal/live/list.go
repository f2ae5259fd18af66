// Package live lists servers and asks outside services. It starts no command without consent.
package live

import (
	"context"
	"io"
	"time"

	"mcpadmit/collect/evidence"
	"mcpadmit/collect/oauth"
	"mcpadmit/collect/saved"
	"mcpadmit/collect/wire"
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
	return snapshot, err
}

// ReadSaved takes a snapshot from saved replies.
func (c Client) ReadSaved(launch records.Launch, as records.Context, files []string, stdin io.Reader) (records.Snapshot, error) {
	snapshot, err := saved.Read(files, stdin)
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

// Offer is what a capture offers the server: what the approved one did, if there is one.
func Offer(c *admission.Case, label string) wire.Options {
	options := wire.Options{Protocol: c.Server.ClientProtocol}
	if c.Record != nil {
		approved, _ := c.Record.Context(label)
		options.Capabilities = approved.ClientCapabilities
	}
	return options
}

// ApprovedOffer is what was offered to the server when it was approved.
func ApprovedOffer(terms records.Terms, approved records.AdmittedContext) wire.Options {
	return wire.Options{Protocol: terms.ClientProtocol, Capabilities: approved.ClientCapabilities}
}
