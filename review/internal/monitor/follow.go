package monitor

import (
	"errors"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
)

// refresh says once that the database cannot be read, and goes on trying. Its error is for a
// database that was replaced, which no later try could read.
func (w *watcher) refresh() error {
	switch err := w.catchUp(); {
	case errors.Is(err, store.ErrReplaced):
		return err
	case err == nil:
		w.lastProblem = ""
		_ = w.Checkpoint() // What keeps it from writing is reported by the next check.
	case err.Error() != w.lastProblem:
		w.lastProblem = err.Error()
		w.emit(Event{Kind: EventError, Error: w.lastProblem})
	}
	return nil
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
