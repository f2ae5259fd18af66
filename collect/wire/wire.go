// Package wire speaks MCP to a server and keeps the bytes that it sends. It knows stdio, Streamable
// HTTP and the old HTTP+SSE transport, and revision 2026-07-28 with the four before it.
//
// Capture and Listen never call a tool. Open gives the session that the gate relays over.
package wire

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// Options say how a server is reached. The zero value is what a first capture uses.
type Options struct {
	// Name is the server's name, for the next step that an error offers.
	Name string
	// Timeout is the wait for each reply. With 0 it is records.ReplyTimeout, and
	// records.FirstReplyTimeout for a local server's first.
	Timeout time.Duration
	// Protocol is the revision to offer, or "" for the newest. The server may settle on another.
	Protocol string
	// Capabilities are the client capabilities to offer. "" offers roots, sampling and elicitation.
	Capabilities records.RawJSON
	// Approved, if set, is the listing on record. It supplies Protocol, Capabilities and Settle where
	// those are zero. A server that was approved as modern is never taken for legacy because it is slow.
	Approved *records.AdmittedContext
	// Settle is how long a server that announces changes gets to finish its lists, after the first
	// listing of a session.
	Settle time.Duration
	// Unsandboxed starts a local server unconfined, whatever its launch says.
	Unsandboxed bool
	// Confined starts a local server for use, in the built-in sandbox or not at all.
	Confined bool
	// Refused, if set, is told of each host that the sandbox refuses.
	Refused func(records.RefusedHost)
	// Prepare gives the launch that runs in place of a locked one. It is asked before each start.
	Prepare func(ctx context.Context, locked records.Launch, progress func(string)) (records.Launch, error)
	// Progress is told what is being waited for, by one goroutine at a time.
	Progress func(string)
	// Token, if set, gives the Authorization header in place of the context's BearerEnv.
	Token TokenSource
	// Transport, if set, carries HTTP requests in place of one that is built from the launch's TLS files.
	Transport http.RoundTripper
}

// TokenSource gives an OAuth access token. It is asked before every HTTP request, so it must cache.
type TokenSource interface {
	Token(ctx context.Context) (accessToken string, grantedScopes []string, err error)
}

var (
	// ErrNeedsAuthorization marks an HTTP 401 or 403.
	ErrNeedsAuthorization = errors.New("the server needs authorization")
	// ErrNotRun marks a request that the server turned away before running it, because its session
	// or token had ended. It can safely be repeated.
	ErrNotRun = errors.New("the server did not run the request")
	// ErrNoNotices marks a server that does not announce changes.
	ErrNoNotices = errors.New("the server offers no list-changed notices")
)

const defaultCapabilities = `{"elicitation":{"form":{},"url":{}},"roots":{},"sampling":{}}`

func (o Options) withDefaults() (Options, error) {
	if approved := o.Approved; approved != nil {
		o.Capabilities = cmp.Or(o.Capabilities, approved.ClientCapabilities)
		o.Settle = cmp.Or(o.Settle, time.Duration(approved.Settle))
		if slices.Contains(rpc.Revisions(), approved.ProtocolVersion) {
			o.Protocol = cmp.Or(o.Protocol, approved.ProtocolVersion)
		}
	}
	o.Protocol = cmp.Or(o.Protocol, rpc.Modern)
	if !slices.Contains(rpc.Revisions(), o.Protocol) {
		return o, records.Invalidf("%q is not a known protocol revision; use one of %v", o.Protocol, rpc.Revisions())
	}
	capabilities, err := records.Canonical([]byte(cmp.Or(o.Capabilities, defaultCapabilities)))
	if err != nil || capabilities[0] != '{' {
		return o, records.Invalidf("the client capabilities are not a JSON object; give one such as {}")
	}
	o.Capabilities = records.RawJSON(capabilities)
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	return o, nil
}

// Capture lists all that a server shows to one context. The caller sets CapturedAt.
// A listing that has no single text gives a *records.PinError.
func Capture(
	ctx context.Context, launch records.Launch, as records.Context, opts Options,
) (snapshot records.Snapshot, err error) {
	refused := noteRefusals(&opts)
	defer func() { err = refused.explain(opts.Name, err) }()
	snapshot, interrupted, err := captureOnce(ctx, launch, as, opts)
	if interrupted {
		// Opening gets a new token, outside the wait for any reply.
		snapshot, _, err = captureOnce(ctx, launch, as, opts)
	}
	return snapshot, err
}

// captureOnce also reports whether the session or the token ended on the way.
func captureOnce(ctx context.Context, launch records.Launch, as records.Context, opts Options) (records.Snapshot, bool, error) {
	session, err := openToList(ctx, launch, as, opts, Peer{})
	if err != nil {
		return records.Snapshot{}, errors.Is(err, ErrNotRun), err
	}
	defer session.Close()
	snapshot, err := session.List(ctx)
	return snapshot, session.interrupted.Load(), err
}

// Listen calls changed at each list-changed notice, until ctx ends or the connection is lost.
// It gives ErrNoNotices at once if the server offers none.
func Listen(ctx context.Context, launch records.Launch, as records.Context, opts Options, changed func()) error {
	session, err := openToList(ctx, launch, as, opts, Peer{Notify: func(notice rpc.Message) {
		if notice.IsListChanged() {
			changed()
		}
	}})
	if err != nil {
		return err
	}
	defer session.Close()
	if !session.announcesChanges() {
		return ErrNoNotices
	}
	return session.Watch(ctx, func() {})
}

// openToList turns the sandbox off in the launch, because a server that is started for listing
// has no work to finish and is ended without a wait.
func openToList(ctx context.Context, launch records.Launch, as records.Context, opts Options, peer Peer) (*Session, error) {
	if opts.Unsandboxed {
		launch.Sandbox, opts.Unsandboxed = records.Sandbox{Off: true}, false
	}
	return Open(ctx, launch, as, opts, peer)
}
