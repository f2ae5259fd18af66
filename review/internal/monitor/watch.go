package monitor

import (
	"context"
	"slices"
	"sync"
	"time"

	"mcpadmit/records"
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
			wasIdle := w.running == 0
			outcome()
			if wasIdle || w.running > 0 {
				continue // Only the end of the last running check does not wait for the next pulse.
			}
		case <-ticker.C:
		}
		if err := w.refresh(); err != nil {
			return err
		}
		w.enqueue()
	}
	// A trigger that was stored a moment ago still gets its event.
	w.work.Wait()
	return w.refresh()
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
