package monitor

import (
	"context"
	"slices"
	"sync"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/live"
)

// WatchOptions varies a monitor.
type WatchOptions struct {
	// Names limits it to these servers. With none it follows every record, present and future.
	Names []string
	// Listeners is the most servers to which it stays connected for list-changed notices.
	Listeners int
	// Webhook is an address to which alerts are posted, or "". No event or error holds it.
	Webhook string
	// Timeout and Consent are those of each check.
	Timeout time.Duration
	Consent func(*live.ConsentError) error
}

// pulse is how often the monitor looks at the clock and at the end of the log.
const pulse = 200 * time.Millisecond

// watcher is one run of Watch. Only the goroutine of run touches it; work that waits for the
// outside sends its outcome back as a function.
type watcher struct {
	Monitor
	WatchOptions
	emit     func(Event)
	servers  map[string]*watched
	revision int64
	// wake is no later than the first time at which any server has something due.
	wake time.Time
	// due waits for one of the checksAtOnce places, and unheard for one of the Listeners.
	due, unheard       []*watched
	running, listening int
	outcomes           chan func()
	work               sync.WaitGroup
	lastProblem        string
}

// Watch checks every record on its schedule until ctx ends.
func (m Monitor) Watch(ctx context.Context, options WatchOptions, log func(Event)) error {
	for _, name := range options.Names {
		if _, err := m.Case(name); err != nil {
			return err
		}
	}
	var logging sync.Mutex
	dated := func(event Event) Event {
		logging.Lock()
		defer logging.Unlock()
		event.At = m.Now()
		log(event)
		return event
	}
	hook, err := newWebhook(options.Webhook, func(event Event) { dated(event) })
	if err != nil {
		return err
	}
	w := &watcher{Monitor: m, WatchOptions: options, servers: map[string]*watched{}, outcomes: make(chan func())}
	w.emit = func(event Event) { hook.offer(dated(event)) }
	if err = w.start(); err == nil {
		w.run(ctx)
		w.work.Wait()
	}
	hook.close()
	if err == nil {
		dated(Event{Kind: EventStopped})
	}
	return err
}

func (w *watcher) start() (err error) {
	if w.revision, err = w.Revision(); err != nil {
		return err
	}
	summaries, err := w.Summaries(true)
	if err != nil {
		return err
	}
	summaries = slices.DeleteFunc(summaries, func(s admission.Summary) bool { return !w.follows(s.Name) || !s.Monitored() })
	w.emit(Event{Kind: EventStarted, Servers: new(len(summaries))})
	for i, s := range summaries {
		// Advisories that are already due are not all asked for in the same moment.
		w.update(s).notBefore = w.Clock().Add(min(time.Duration(i)*pulse/2, advisoryInterval))
	}
	return nil
}

func (w *watcher) follows(name string) bool {
	return len(w.Names) == 0 || slices.Contains(w.Names, name)
}

func (w *watcher) run(ctx context.Context) {
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	for w.enqueue(); ctx.Err() == nil; {
		w.dispatch(ctx)
		select {
		case <-ctx.Done():
		case outcome := <-w.outcomes:
			outcome()
		case <-ticker.C:
			w.report(w.catchUp())
			w.enqueue()
		}
	}
	// A trigger that was stored a moment ago still gets its event.
	w.work.Wait()
	w.report(w.catchUp())
}

// report says once that the database cannot be read. The monitor goes on trying.
func (w *watcher) report(err error) {
	if err == nil {
		w.lastProblem = ""
	} else if err.Error() != w.lastProblem {
		w.lastProblem = err.Error()
		w.emit(Event{Kind: EventError, Error: w.lastProblem})
	}
}

// catchUp reloads the servers that any process has changed, as the end of the log names them.
func (w *watcher) catchUp() error {
	var changed []admission.Summary
	var revision int64
	err := w.Read(func(tx *store.Tx) error {
		revision = tx.Revision("")
		if revision <= w.revision {
			return nil
		}
		seen := map[string]bool{"": true}
		for _, entry := range tx.Log("", int(revision-w.revision)) {
			if _, exists := store.Servers.Get(tx, entry.Server, ""); exists && !seen[entry.Server] && w.follows(entry.Server) {
				seen[entry.Server] = true
				c, err := w.Load(tx, entry.Server)
				if err != nil {
					return err
				}
				changed = append(changed, admission.Summarize(c))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	w.revision = revision
	for _, s := range changed {
		known := w.servers[s.Name]
		if known != nil && (!s.Monitored() || known.digest != s.Detail.Digest) {
			known.drop()
			delete(w.servers, s.Name)
		}
		switch {
		case !s.Monitored() && known != nil:
			w.emit(Event{Kind: EventRevoked, Server: s.Name, Status: s.Status})
		case s.Monitored() && w.servers[s.Name] == nil:
			w.emit(Event{Kind: EventApproved, Server: s.Name, Status: s.Status, ExpiresAt: s.ExpiresAt})
			fallthrough
		case s.Monitored():
			w.update(s)
		}
	}
	return nil
}

// update takes in a server's present state, and announces the triggers that are new to this run.
func (w *watcher) update(s admission.Summary) *watched {
	server := w.servers[s.Name]
	if server == nil {
		server = newWatched(s)
		w.servers[s.Name], w.unheard = server, append(w.unheard, server)
	}
	if s.LastCheck != nil {
		server.checkedAt, server.failures = latest(server.checkedAt, s.LastCheck.At), s.LastCheck.Failures
	}
	event := Event{Kind: EventTriggered, Server: s.Name, Status: s.Status, Exposed: s.Exposed}
	for _, trigger := range s.Detail.Triggers[min(server.triggers, len(s.Detail.Triggers)):] {
		if trigger.Kind != records.ApprovalExpired {
			event.Changes = append(event.Changes, trigger.Change)
		}
	}
	server.triggers = len(s.Detail.Triggers)
	if len(event.Changes) > 0 {
		w.emit(event)
	}
	w.wake = time.Time{}
	return server
}

// enqueue finds what is due. It does nothing before the first such time, however many servers there are.
func (w *watcher) enqueue() {
	// Wall-clock time goes on while a machine sleeps, and monotonic time may not.
	now := w.Clock().Round(0)
	if now.Before(w.wake) {
		return
	}
	w.wake = now.Add(advisoryInterval)
	for _, server := range w.servers {
		if kind := server.expiryNews(now); kind != "" {
			w.emit(Event{Kind: kind, Server: server.name, ExpiresAt: server.expiresAt})
		}
		next := server.nextExpiryNews()
		if !server.busy {
			if look := server.nextLook(); now.Before(look) {
				next = earliest(next, look)
			} else {
				server.busy, w.due = true, append(w.due, server)
			}
		}
		w.wake = earliest(w.wake, next)
	}
}

func (w *watcher) dispatch(ctx context.Context) {
	for ; len(w.due) > 0 && w.running < checksAtOnce; w.due = w.due[1:] {
		if server := w.due[0]; !server.dropped {
			w.running++
			w.look(ctx, server)
		}
	}
	for ; len(w.unheard) > 0 && w.listening < w.Listeners; w.unheard = w.unheard[1:] {
		if server := w.unheard[0]; !server.dropped {
			w.listening++
			w.listen(ctx, server)
		}
	}
}

// tell has the monitor's own goroutine run outcome, unless the monitor is stopping.
func (w *watcher) tell(ctx context.Context, outcome func()) {
	select {
	case w.outcomes <- outcome:
	case <-ctx.Done():
	}
}

// look runs a whole check if one is due, and otherwise only asks for advisories.
func (w *watcher) look(ctx context.Context, server *watched) {
	now, failures := w.Clock(), server.failures
	whole := !now.Before(server.nextCheck())
	server.begin(now, whole)
	w.work.Go(func() {
		checked, hasPackage, err := CheckResult{}, true, error(nil)
		if whole {
			checked, err = w.Check(ctx, server.name, CheckOptions{Consent: w.Consent, Dialing: live.Dialing{Timeout: w.Timeout}})
		} else {
			checked, hasPackage, err = w.checkAdvisories(ctx, server.name, w.Timeout)
		}
		if ctx.Err() != nil {
			return
		}
		w.tell(ctx, func() {
			w.running--
			server.busy, server.hasPackage, w.wake = false, server.hasPackage && hasPackage, time.Time{}
			switch {
			case err != nil:
				// It may have been revoked or approved anew in the meantime.
				w.report(w.catchUp())
				if !server.dropped {
					w.emit(Event{Kind: EventError, Server: server.name, Error: err.Error()})
				}
			case whole:
				w.emit(checkEvent(checked, failures))
			case checked.Err != nil:
				w.emit(Event{Kind: EventAdvisoriesFailed, Server: server.name, Error: checked.Error})
			}
		})
	})
}

// checkAdvisories is the part of a check that is repeated hourly.
func (m Monitor) checkAdvisories(ctx context.Context, name string, timeout time.Duration) (checked CheckResult, hasPackage bool, err error) {
	c, err := m.Case(name)
	if err != nil || c.Record == nil || c.Record.Provenance.Package == nil {
		return checked, err != nil, err
	}
	var found checkData
	if err = m.refreshProvenance(ctx, c, &found, timeout, records.CollectorAdvisories); err == nil {
		checked, err = m.recordCheck(c, found)
	}
	return checked, true, err
}
