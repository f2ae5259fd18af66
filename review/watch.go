package review

import (
	"context"
	"slices"
	"sync"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
)

// Watching varies a monitor.
type Watching struct {
	// Names limits it to these servers. With none it follows every record, present and future.
	Names []string
	// Listeners is the most servers to which it stays connected for list-changed notices.
	Listeners int
	// Webhook is an address to which alerts are posted, or "". No event or error holds it.
	Webhook string
	// Timeout and Consent are those of each check.
	Timeout time.Duration
	Consent func(*ConsentError) error
}

// pulse is how often the monitor looks at the clock and at the end of the log.
const pulse = 200 * time.Millisecond

// monitor is one run of Watch. Only the goroutine of run touches it; work that waits for the
// outside sends its outcome back as a function.
type monitor struct {
	*Workbench
	Watching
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

// Watch checks every record on its schedule until ctx ends, which is no error. It calls log for
// each event, never twice at once.
func (w *Workbench) Watch(ctx context.Context, watching Watching, log func(Event)) error {
	for _, name := range watching.Names {
		if _, err := w.Case(name); err != nil {
			return err
		}
	}
	var logging sync.Mutex
	dated := func(event Event) Event {
		logging.Lock()
		defer logging.Unlock()
		event.At = w.Now()
		log(event)
		return event
	}
	hook, err := newWebhook(watching.Webhook, func(event Event) { dated(event) })
	if err != nil {
		return err
	}
	m := &monitor{Workbench: w, Watching: watching, servers: map[string]*watched{}, outcomes: make(chan func())}
	m.emit = func(event Event) { hook.offer(dated(event)) }
	if err = m.start(); err == nil {
		m.run(ctx)
		m.work.Wait()
	}
	if hook.close(); err == nil {
		dated(Event{Kind: EventStopped})
	}
	return err
}

func (m *monitor) start() (err error) {
	if m.revision, err = m.Revision(); err != nil {
		return err
	}
	summaries, err := m.summaries(true)
	if err != nil {
		return err
	}
	summaries = slices.DeleteFunc(summaries, func(s summary) bool { return !m.follows(s.Name) || !s.monitored() })
	m.emit(Event{Kind: EventStarted, Servers: new(len(summaries))})
	for i, s := range summaries {
		// Advisories that are already due are not all asked for in the same moment.
		m.update(s).notBefore = m.clock().Add(min(time.Duration(i)*pulse/2, advisoryInterval))
	}
	return nil
}

func (m *monitor) follows(name string) bool {
	return len(m.Watching.Names) == 0 || slices.Contains(m.Watching.Names, name)
}

func (m *monitor) run(ctx context.Context) {
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	for m.enqueue(); ctx.Err() == nil; {
		m.dispatch(ctx)
		select {
		case <-ctx.Done():
		case outcome := <-m.outcomes:
			outcome()
		case <-ticker.C:
			m.report(m.catchUp())
			m.enqueue()
		}
	}
	// A trigger that was stored a moment ago still gets its event.
	m.work.Wait()
	m.report(m.catchUp())
}

// report says once that the database cannot be read. The monitor goes on trying.
func (m *monitor) report(err error) {
	if err == nil {
		m.lastProblem = ""
	} else if err.Error() != m.lastProblem {
		m.lastProblem = err.Error()
		m.emit(Event{Kind: EventError, Error: m.lastProblem})
	}
}

// catchUp reloads the servers that any process has changed, as the end of the log names them.
func (m *monitor) catchUp() error {
	var changed []summary
	var revision int64
	err := m.store.Read(func(tx *store.Tx) error {
		if revision = tx.Revision(""); revision <= m.revision {
			return nil
		}
		seen := map[string]bool{"": true}
		for _, entry := range tx.Log("", int(revision-m.revision)) {
			if _, exists := store.Servers.Get(tx, entry.Server, ""); exists && !seen[entry.Server] && m.follows(entry.Server) {
				seen[entry.Server] = true
				c, err := m.load(tx, entry.Server)
				if err != nil {
					return err
				}
				changed = append(changed, c.summary())
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	m.revision = revision
	for _, s := range changed {
		known := m.servers[s.Name]
		if known != nil && (!s.monitored() || known.digest != s.detail.Digest) {
			known.drop()
			delete(m.servers, s.Name)
		}
		switch {
		case !s.monitored() && known != nil:
			m.emit(Event{Kind: EventRevoked, Server: s.Name, Status: s.Status})
		case s.monitored() && m.servers[s.Name] == nil:
			m.emit(Event{Kind: EventApproved, Server: s.Name, Status: s.Status, ExpiresAt: s.ExpiresAt})
			fallthrough
		case s.monitored():
			m.update(s)
		}
	}
	return nil
}

// update takes in a server's present state, and announces the triggers that are new to this run.
func (m *monitor) update(s summary) *watched {
	server := m.servers[s.Name]
	if server == nil {
		server = newWatched(s)
		m.servers[s.Name], m.unheard = server, append(m.unheard, server)
	}
	if s.LastCheck != nil {
		server.checkedAt, server.failures = latest(server.checkedAt, s.LastCheck.At), s.LastCheck.Failures
	}
	event := Event{Kind: EventTriggered, Server: s.Name, Status: s.Status, Exposed: s.Exposed}
	for _, trigger := range s.detail.Triggers[min(server.triggers, len(s.detail.Triggers)):] {
		if trigger.Kind != records.ApprovalExpired {
			event.Changes = append(event.Changes, trigger.Change)
		}
	}
	if server.triggers = len(s.detail.Triggers); len(event.Changes) > 0 {
		m.emit(event)
	}
	m.wake = time.Time{}
	return server
}

// enqueue finds what is due. It does nothing before the first such time, however many servers there are.
func (m *monitor) enqueue() {
	// Wall-clock time goes on while a machine sleeps, and monotonic time may not.
	now := m.clock().Round(0)
	if now.Before(m.wake) {
		return
	}
	m.wake = now.Add(advisoryInterval)
	for _, server := range m.servers {
		if kind := server.expiryNews(now); kind != "" {
			m.emit(Event{Kind: kind, Server: server.name, ExpiresAt: server.expiresAt})
		}
		next := server.nextExpiryNews()
		if !server.busy {
			if look := server.nextLook(); now.Before(look) {
				next = earliest(next, look)
			} else {
				server.busy, m.due = true, append(m.due, server)
			}
		}
		m.wake = earliest(m.wake, next)
	}
}

func (m *monitor) dispatch(ctx context.Context) {
	for ; len(m.due) > 0 && m.running < checksAtOnce; m.due = m.due[1:] {
		if server := m.due[0]; !server.dropped {
			m.running++
			m.look(ctx, server)
		}
	}
	for ; len(m.unheard) > 0 && m.listening < m.Listeners; m.unheard = m.unheard[1:] {
		if server := m.unheard[0]; !server.dropped {
			m.listening++
			m.listen(ctx, server)
		}
	}
}

// tell has the monitor's own goroutine run outcome, unless the monitor is stopping.
func (m *monitor) tell(ctx context.Context, outcome func()) {
	select {
	case m.outcomes <- outcome:
	case <-ctx.Done():
	}
}

// look runs a whole check if one is due, and otherwise only asks for advisories.
func (m *monitor) look(ctx context.Context, server *watched) {
	now, failures := m.clock(), server.failures
	whole := !now.Before(server.nextCheck())
	server.begin(now, whole)
	m.work.Go(func() {
		checked, hasPackage, err := Checked{}, true, error(nil)
		if whole {
			checked, err = m.Check(ctx, server.name, Checking{Consent: m.Consent, Dialing: Dialing{Timeout: m.Timeout}})
		} else {
			checked, hasPackage, err = m.checkAdvisories(ctx, server.name, m.Timeout)
		}
		if ctx.Err() != nil {
			return
		}
		m.tell(ctx, func() {
			m.running--
			server.busy, server.hasPackage, m.wake = false, server.hasPackage && hasPackage, time.Time{}
			switch {
			case err != nil:
				// It may have been revoked or approved anew in the meantime.
				if m.report(m.catchUp()); !server.dropped {
					m.emit(Event{Kind: EventError, Server: server.name, Error: err.Error()})
				}
			case whole:
				m.emit(checkEvent(checked, failures))
			case checked.Err != nil:
				m.emit(Event{Kind: EventAdvisoriesFailed, Server: server.name, Error: checked.Error})
			}
		})
	})
}

// checkAdvisories is the part of a check that is repeated hourly.
func (w *Workbench) checkAdvisories(ctx context.Context, name string, timeout time.Duration) (checked Checked, hasPackage bool, err error) {
	c, err := w.Case(name)
	if err != nil || c.Record == nil || c.Record.Provenance.Package == nil {
		return checked, err != nil, err
	}
	var found sightings
	if err = w.refreshProvenance(ctx, c, &found, timeout, records.CollectorAdvisories); err == nil {
		checked, err = w.recordCheck(c, found)
	}
	return checked, true, err
}
