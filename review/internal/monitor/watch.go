package monitor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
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

// clockSlack is how far the clock can be set back before every server is checked anew.
const clockSlack = time.Second

// watcher is one run of Watch. Only the goroutine of run touches it; work that waits for the
// outside sends its outcome back as a function.
type watcher struct {
	Monitor
	WatchOptions
	*reporter
	servers map[string]*watched
	// head is the newest entry of the log that has been taken in.
	head records.LogEntry
	// wake is no later than the first time at which any server has something due.
	wake time.Time
	// due waits for one of the checksAtOnce places, and unheard for one of the Listeners.
	due, unheard       []*watched
	running, listening int
	outcomes           chan func()
	work               sync.WaitGroup
	lastProblem        string
	// now is the clock as it was last read.
	now time.Time
}

// Watch checks every record on its schedule until ctx ends, which is no error, or until the database
// is replaced.
func (m Monitor) Watch(ctx context.Context, options WatchOptions, log func(Event)) error {
	events, err := newReporter(options.Webhook, m.Now, log)
	if err != nil {
		return err
	}
	w := &watcher{Monitor: m, WatchOptions: options, reporter: events, servers: map[string]*watched{}, outcomes: make(chan func())}
	if err = w.start(); err == nil {
		err = w.run(ctx)
	}
	events.stop(err)
	return err
}

func (w *watcher) start() (err error) {
	for _, name := range w.Names {
		if _, err := w.Case(name); err != nil {
			return err
		}
	}
	if w.head, err = ledger.Get(w.Ledger, newestEntry); err != nil {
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

func (w *watcher) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer w.work.Wait()
	defer cancel()
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	w.enqueue()
	for ctx.Err() == nil {
		w.dispatch(ctx)
		select {
		case <-ctx.Done():
		case outcome := <-w.outcomes:
			outcome()
		case <-ticker.C:
			if err := w.refresh(); err != nil {
				return err
			}
			w.enqueue()
		}
	}
	// A trigger that was stored a moment ago still gets its event.
	w.work.Wait()
	return w.refresh()
}

// refresh says once that the database cannot be read, and goes on trying. Its error is for a
// database that was replaced, which no later try could read.
func (w *watcher) refresh() error {
	switch err := w.catchUp(); {
	case errors.Is(err, store.ErrReplaced):
		return err
	case err == nil:
		w.lastProblem = ""
	case err.Error() != w.lastProblem:
		w.lastProblem = err.Error()
		w.emit(Event{Kind: EventError, Error: w.lastProblem})
	}
	return nil
}

func newestEntry(tx *store.Tx) (entry records.LogEntry) {
	if newest := tx.Log("", 1); len(newest) > 0 {
		entry = newest[0]
	}
	return entry
}

// readChanged gives the summaries of the servers that the log names after w.head, and its new head.
func (w *watcher) readChanged(tx *store.Tx) (changed []admission.Summary, head records.LogEntry, err error) {
	head = newestEntry(tx)
	if head.Hash == w.head.Hash {
		return nil, head, nil
	}
	entries := tx.Log("", int(max(head.Seq-w.head.Seq, 0))+1)
	if w.head.Seq > 0 {
		// A copy that is written over the file has another log.
		if len(entries) == 0 || entries[0].Hash != w.head.Hash {
			return nil, head, w.Replaced()
		}
		entries = entries[1:]
	}
	seen := map[string]bool{"": true}
	for _, entry := range entries {
		if _, exists := store.Servers.Get(tx, entry.Server, ""); !exists || seen[entry.Server] || !w.follows(entry.Server) {
			continue
		}
		seen[entry.Server] = true
		// The stored summary spares an analysis, during which no other server would be reported.
		s, holds := ledger.ReadSummary(tx, entry.Server, w.Now())
		if !holds {
			c, err := w.Load(tx, entry.Server)
			if err != nil {
				return nil, head, err
			}
			s = admission.Summarize(c)
		}
		changed = append(changed, s)
	}
	return changed, head, nil
}

// catchUp reloads the servers that any process has changed, as the end of the log names them.
func (w *watcher) catchUp() error {
	var changed []admission.Summary
	var head records.LogEntry
	if err := w.Read(func(tx *store.Tx) (err error) {
		changed, head, err = w.readChanged(tx)
		return err
	}); err != nil {
		return err
	}
	w.head = head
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
	// A check dated in the future must not postpone the next.
	if s.LastCheck != nil && !s.LastCheck.At.After(w.Clock()) {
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
	if now.Before(w.now.Add(-clockSlack)) {
		for _, server := range w.servers {
			server.forgetTimes()
		}
		w.wake = time.Time{}
	}
	w.now = now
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
			if err != nil {
				w.unstored(server, err)
			} else if whole {
				w.checked(checkEvent(checked, failures))
			}
			if err == nil && server.hasPackage {
				w.advisories(server.name, checked.advisoriesError)
			}
		})
	})
}

// unstored reports a check that could not be run or stored, and has it tried again soon.
func (w *watcher) unstored(server *watched, err error) {
	// The server may have been revoked or approved anew in the meantime.
	if w.refresh() == nil && !server.dropped {
		server.failures++
		w.failed(Event{Kind: EventError, Server: server.name, Error: err.Error()})
	}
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
