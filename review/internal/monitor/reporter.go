package monitor

import (
	"sync"
	"time"
)

// reporter logs every event, and posts those that a person should hear of. A failure that goes on
// is posted once in a run.
type reporter struct {
	log  func(Event) Event
	hook *webhook
	// failing holds the servers whose failure was posted, and faults the errors that were.
	failing, faults map[string]bool
	// noAdvisories holds the servers whose advisories cannot be fetched.
	noAdvisories map[string]bool
}

func newReporter(address string, now func() time.Time, log func(Event)) (r *reporter, err error) {
	var logging sync.Mutex
	r = &reporter{failing: map[string]bool{}, faults: map[string]bool{}, noAdvisories: map[string]bool{}}
	r.log = func(event Event) Event {
		logging.Lock()
		defer logging.Unlock()
		event.At = now()
		log(event)
		return event
	}
	r.hook, err = newWebhook(address, func(event Event) { r.log(event) })
	return r, err
}

func (r *reporter) emit(event Event) { r.hook.offer(r.log(event)) }

func (r *reporter) emitOnce(event Event, posted bool) {
	if posted {
		r.log(event)
	} else {
		r.emit(event)
	}
}

// checked reports a check that was stored.
func (r *reporter) checked(event Event) {
	clear(r.faults)
	r.emitOnce(event, event.Kind == EventFailed && r.failing[event.Server])
	r.failing[event.Server] = event.Kind == EventFailed
}

// failed reports a fault of the monitor's own, such as a full disk, which every server would meet.
func (r *reporter) failed(event Event) {
	r.emitOnce(event, r.faults[event.Error])
	r.faults[event.Error] = true
}

// advisories reports why a server's advisories could not be fetched, unless that is "".
func (r *reporter) advisories(server, failure string) {
	if failure == "" {
		delete(r.noAdvisories, server)
		return
	}
	r.emitOnce(Event{Kind: EventAdvisoriesFailed, Server: server, Error: failure}, len(r.noAdvisories) > 0)
	r.noAdvisories[server] = true
}

// stop reports the end of a run, and waits a moment for the posts that are left.
func (r *reporter) stop(cause error) {
	if cause != nil {
		r.hook.offer(Event{At: time.Now().UTC().Truncate(time.Second), Kind: EventError, Error: cause.Error(), Notes: []string{stopped}})
	}
	r.hook.close()
	if cause == nil {
		r.log(Event{Kind: EventStopped})
	}
}

const stopped = "the monitor has stopped"

// ReportStop posts that a monitor cannot run, for a cause that Watch itself does not meet.
func ReportStop(webhook string, cause error) error {
	events, err := newReporter(webhook, time.Now, func(Event) {})
	if err == nil {
		events.stop(cause)
	}
	return err
}
