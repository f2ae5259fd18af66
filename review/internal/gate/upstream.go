package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpadmit/collect/oauth"
	"mcpadmit/collect/process"
	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// upstream is the real server of one approval. It connects when first needed, and again after a loss.
type upstream struct {
	gate     *gate
	approved *approval
	life     context.Context
	end      context.CancelCauseFunc

	mu      sync.Mutex
	session *wire.Session
	// staleMarks counts the events after which the last listing may be out of date. clearedMarks is
	// that count when the last successful listing began.
	staleMarks, clearedMarks int
	latest                   *listing
	calls                    []*call
	// questions cancels each open request of the server, by id.
	questions map[string]context.CancelFunc
	// failing are the lists that have failed and that the record has nothing from. They are not asked
	// for again, because one that hangs or ends the server would hold up every call.
	failing []records.Method

	configuring sync.Mutex
	settings    sessionSettings
}

// listing is one attempt to list. Its other fields are set before done is closed.
type listing struct {
	done    chan struct{}
	endedAt time.Time
	err     error
}

// listingGap keeps a server that announces a change after every listing from keeping the gate busy.
const listingGap = 50 * time.Millisecond

func newUpstream(g *gate, approved *approval) *upstream {
	u := &upstream{gate: g, approved: approved, staleMarks: 1, questions: map[string]context.CancelFunc{}}
	u.failing = slices.Clone(approved.context.FailedLists)
	u.life, u.end = context.WithCancelCause(g.life)
	return u
}

// stop ends the server and its calls for good. Once it returns, no listing can begin.
func (u *upstream) stop(why error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.end(why)
}

// ready is the session if its listing is up to date, and otherwise nil.
func (u *upstream) ready() *wire.Session {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.session == nil || u.staleMarks != u.clearedMarks || u.session.Err() != nil {
		return nil
	}
	return u.session
}

func (u *upstream) markStale() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.staleMarks++
}

// listEarly starts the first listing ahead of the first call.
func (u *upstream) listEarly() {
	u.mu.Lock()
	first := u.latest == nil
	u.mu.Unlock()
	if first {
		u.relist()
	}
}

// relistIfDue keeps the periodic listing apart from calls, for servers that take one request at a
// time: it waits up to one more period for open calls, and new calls wait for it.
func (u *upstream) relistIfDue() {
	u.mu.Lock()
	due := false
	if last := u.latest; last != nil && !last.endedAt.IsZero() {
		age, period := time.Since(last.endedAt), u.gate.opts.Relist
		if age >= 2*period || age >= period && len(u.calls) == 0 {
			u.staleMarks++
			due = true
		}
		due = due || last.err == nil && u.staleMarks != u.clearedMarks
	}
	u.mu.Unlock()
	if due {
		u.relist()
	}
}

// relist starts a listing, or joins the one under way.
func (u *upstream) relist() *listing {
	u.mu.Lock()
	defer u.mu.Unlock()
	var notBefore time.Time
	if u.latest != nil {
		if u.latest.endedAt.IsZero() {
			return u.latest
		}
		notBefore = u.latest.endedAt.Add(listingGap)
	}
	attempt := &listing{done: make(chan struct{})}
	attempt.err = context.Cause(u.life)
	if attempt.err != nil {
		close(attempt.done)
		return attempt
	}
	u.latest = attempt
	u.gate.servers.Go(func() {
		defer close(attempt.done)
		time.Sleep(time.Until(notBefore))
		err := u.listAndCompare()
		u.mu.Lock()
		defer u.mu.Unlock()
		attempt.endedAt, attempt.err = time.Now(), err
	})
	return attempt
}

func (u *upstream) listAndCompare() error {
	label := u.approved.context.Label
	live, cleared, err := u.list()
	if err != nil {
		u.markStale()
		if u.life.Err() == nil {
			u.gate.logf("no call is relayed until %s can be listed: %v", u.approved.server, err)
		}
		if errors.As(err, new(*records.PinError)) && u.approved.isNewDifference(err.Error()) {
			u.gate.report(func(ctx context.Context) error { return u.gate.authority.Unpinnable(ctx, label, err) })
		}
		return err
	}
	if u.approved.isOtherProgram(live.ProgramSHA256) {
		u.approved.stopCalls(records.PackageDigestChanged)
	}
	live.CapturedAt = time.Now().UTC()
	if u.approved.compare(live) {
		u.gate.logf("%s differs from its record; "+
			"the approved text is still served, and calls to what changed are refused", u.approved.server)
		u.gate.report(func(ctx context.Context) error { return u.gate.authority.Observed(ctx, label, live) })
	}
	if err := u.noteFailedLists(live); err != nil {
		u.markStale()
		u.gate.logf("no call is relayed until %s can be listed: %v", u.approved.server, err)
		return err
	}
	u.mu.Lock()
	u.clearedMarks = cleared
	session := u.session
	u.mu.Unlock()
	if session != nil && session.Err() == nil {
		u.syncSubscriptions(u.life, session)
	}
	return nil
}

// noteFailedLists fails if approved text could not be compared.
func (u *upstream) noteFailedLists(live records.Snapshot) error {
	for _, list := range records.Lists() {
		switch {
		case !live.Failed(list.Kind) || slices.Contains(u.failing, list.Method):
		case len(u.approved.context.Definitions.Of(list.Kind)) > 0:
			return errors.New(strings.Join(live.Warnings, "; "))
		default:
			u.gate.logf("%s failed; the record has nothing from it, so calls go on", list.Method)
			u.failing = append(u.failing, list.Method)
		}
	}
	return nil
}

// list also gives the count of stale marks from before it began, which are those that it clears.
func (u *upstream) list() (live records.Snapshot, cleared int, err error) {
	u.mu.Lock()
	session, cleared := u.session, u.staleMarks
	u.mu.Unlock()
	if session != nil && session.Err() == nil {
		live, err = session.ListExcept(u.life, u.failing)
		_, unpinnable := errors.AsType[*records.PinError](err)
		u.mu.Lock()
		// A server that is busy with a long call must not be restarted under it.
		keep := err == nil || unpinnable || len(u.calls) > 0 && session.Err() == nil
		u.mu.Unlock()
		if keep {
			return live, cleared, err
		}
	}
	u.markStale()
	if session != nil {
		session.Close()
	}
	opts, launch, err := u.options()
	if err != nil {
		return live, 0, err
	}
	as := u.approved.context.Credential
	if u.approved.context.ProgramSHA256 != "" {
		if program, err := process.ProgramSHA256(launch.For(as)); err == nil && u.approved.isOtherProgram(program) {
			// A program that nobody approved runs only as a check would run it: to be listed.
			opts.Unsandboxed = false
			if live, err = wire.Capture(u.life, launch, as, opts); err != nil {
				u.approved.stopCalls(records.PackageDigestChanged)
			}
			return live, 0, err
		}
	}
	if session, err = u.connect(launch, opts); err != nil {
		return live, 0, err
	}
	u.mu.Lock()
	u.session, cleared = session, u.staleMarks
	u.mu.Unlock()
	live, err = session.ListExcept(u.life, u.failing)
	return live, cleared, err
}

// options are those of the approved capture, because a server lists differently to other clients.
func (u *upstream) options() (opts wire.Options, launch records.Launch, err error) {
	admitted, given := u.approved.context, u.gate.opts
	opts = wire.Options{Name: u.approved.server, Timeout: given.Timeout, Approved: &admitted}
	u.confine(&opts)
	launch = u.approved.launch
	launch.Sandbox.Off = launch.Sandbox.Off && !given.Sandbox
	if lock := u.approved.lock; lock != nil && given.Prepare != nil {
		opts.Prepare = func(ctx context.Context, locked records.Launch, progress func(string)) (records.Launch, error) {
			return given.Prepare(ctx, locked, *lock, progress)
		}
	}
	if admitted.Credential.OAuth != nil && given.Token != nil {
		opts.Token, err = given.Token(launch, admitted.Credential)
	}
	return opts, launch, err
}

func (u *upstream) connect(launch records.Launch, opts wire.Options) (*wire.Session, error) {
	session, err := wire.Open(u.life, launch, u.approved.context.Credential, opts,
		wire.Peer{Notify: u.notified, Request: u.answerServer})
	if err != nil {
		return nil, err
	}
	listening := make(chan struct{})
	u.gate.servers.Go(func() {
		defer session.Close()
		u.watch(session, sync.OnceFunc(func() { close(listening) }))
		<-session.Done()
	})
	// Listening comes before listing, so that no change falls between them.
	select {
	case <-listening:
	case <-time.After(time.Second):
	}
	return session, nil
}

// watch marks the listing stale at each break in the notices, because one may have been missed.
func (u *upstream) watch(session *wire.Session, listening func()) {
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		began := time.Now()
		err := session.Watch(u.life, func() {
			u.markStale()
			listening()
		})
		listening()
		if errors.Is(err, wire.ErrNoNotices) || session.Err() != nil {
			return
		}
		u.markStale()
		if time.Since(began) > pause {
			pause = time.Second
		}
		select {
		case <-time.After(pause):
		case <-session.Done():
			return
		}
	}
}

// notified passes on only the notices that belong to a call or that the record allows.
// A list-changed notice is made anew.
func (u *upstream) notified(notice rpc.Message) {
	params := rpc.ObjectOf(notice.Params)
	switch {
	case u.life.Err() != nil:
	case notice.IsListChanged():
		u.markStale()
		u.relist()
		if resources := rpc.Topic("resources"); notice.Method == resources.Notice() && u.approved.allow.Resources {
			u.gate.client.announce(resources)
		}
	case notice.Method == methodLog:
		u.passLog(params)
	case notice.Method == methodUpdated:
		u.passUpdate(params.Text("uri"))
	case notice.Method == methodProgress:
		u.passProgress(notice, params)
	case notice.Method == rpc.MethodCancelled:
		u.mu.Lock()
		defer u.mu.Unlock()
		if cancel, open := u.questions[keyOf(params.Get("requestId"))]; open {
			cancel()
		}
	case notice.Method == methodElicitationComplete && u.gate.client.legacyCapabilities().Get("elicitation") != nil:
		u.gate.client.send(notice)
	}
}

// unavailable words a failure for the client, whose model may read it. The cause can hold live
// server text, so it goes only to the log.
func (u *upstream) unavailable(cause error) error {
	if stopped := context.Cause(u.life); stopped != nil {
		return stopped
	}
	what := "could not be reached or listed"
	if errors.Is(cause, wire.ErrNeedsAuthorization) || errors.Is(cause, oauth.ErrNeedsLogin) {
		what = "needs authorization"
	}
	return fmt.Errorf("%s %s; see the gate's log on stderr", u.approved.server, what)
}
