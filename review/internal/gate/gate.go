// Package gate is the built-in enforcement point: an MCP server that shows a client only the text
// of an approved record, and relays the calls that the record permits to the real server.
// Whatever it cannot establish, it refuses.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"mcpadmit/collect/process"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
	"mcpadmit/records/safe"
)

// Authority is where the record comes from and where drift is reported. The gate makes one call
// to it at a time, and serves nothing while any of them fails. A report that fails is made again.
type Authority interface {
	// Record is the record in force now, with its Status and Triggers. It is called before every
	// request and about once a second, so it must be cheap. The gate does not verify its digest.
	Record(ctx context.Context) (records.Record, error)
	// Observed is told of a listing that differs from the approved one, once for each difference.
	Observed(ctx context.Context, label string, live records.Snapshot) error
	// Unpinnable is told of a listing that cannot be pinned.
	Unpinnable(ctx context.Context, label string, reason error) error
}

// Options adjust a gate. The zero value serves the record's only or default context.
type Options struct {
	// Context is the label of the authorization context to serve.
	Context string
	// Relist is the time between listings of the real server. With 0 it is five minutes.
	Relist time.Duration
	// Log takes one line for each refusal and each change of state.
	Log io.Writer
	// Timeout is the wait for each reply of a listing, as in wire.Options. Calls have no limit.
	Timeout time.Duration
	// Sandbox confines a local server as when it is listed, even if its record does not demand that.
	Sandbox bool
	// Protected is what a server in the built-in sandbox must not be able to change.
	Protected []process.Protected
	// CallLog is the path of the call log, or "".
	CallLog string
	// Prepare verifies a locked tree, and gives the launch that runs it.
	Prepare func(ctx context.Context, launch records.Launch, lock records.Lock, progress func(string)) (records.Launch, error)
	// Token gives the token source of a context that uses OAuth.
	Token func(launch records.Launch, as records.Context) (wire.TokenSource, error)
}

const (
	defaultRelist = 5 * time.Minute
	// pollEvery bounds how long a call in flight outlives a revocation.
	pollEvery = time.Second
)

type gate struct {
	life      context.Context
	opts      Options
	authority Authority
	client    *client
	// servers counts the goroutines that must end before no local server is left.
	servers sync.WaitGroup
	logging sync.Mutex
	calls   callLog

	mu sync.Mutex
	// approvals keeps each digest's drift, even while another record is in force.
	approvals map[records.Hash]*approval
	upstream  *upstream
	// refusal is why nothing was served at the last refresh, or "".
	refusal    string
	unreported []func(context.Context) error
}

// Serve speaks MCP on in and out until in or ctx ends, and then stops the real server.
// A record that is not in force does not end it: each request is refused with the reason.
func Serve(ctx context.Context, in io.Reader, out io.Writer, authority Authority, opts Options) error {
	opts.Relist = cmp.Or(max(opts.Relist, 0), defaultRelist)
	life, end := context.WithCancelCause(ctx)
	g := &gate{life: life, opts: opts, authority: authority, approvals: map[records.Hash]*approval{}}
	g.openCallLog()
	g.client = newClient(life, out, end)
	defer func() {
		end(nil)
		g.mu.Lock()
		g.disconnect()
		g.mu.Unlock()
		g.servers.Wait()
	}()
	g.servers.Go(g.supervise)
	finished := make(chan error, 1)
	go func() { finished <- g.readRequests(in) }()
	select {
	case err := <-finished:
		return err
	case <-life.Done():
		if ctx.Err() != nil {
			return nil
		}
		return context.Cause(life)
	}
}

// supervise notices what happens between requests.
func (g *gate) supervise() {
	for tick := time.Tick(min(pollEvery, g.opts.Relist)); g.life.Err() == nil; {
		if now, err := g.refresh(); err == nil && now.stopped == nil {
			now.upstream.relistIfDue()
		}
		select {
		case <-tick:
		case <-g.life.Done():
		}
	}
}

func (g *gate) logf(format string, args ...any) {
	if g.opts.Log == nil {
		return
	}
	g.logging.Lock()
	defer g.logging.Unlock()
	fmt.Fprintln(g.opts.Log, "mcpadmit gate:", safe.Line(fmt.Sprintf(format, args...)))
}

func (g *gate) replyTimeout() time.Duration { return cmp.Or(g.opts.Timeout, records.ReplyTimeout) }
