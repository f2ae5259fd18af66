// Package ledger reads facts from the database, applies one change at a time as a logged [Action],
// and keeps the summaries that the queue reads.
package ledger

import (
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
)

// Ledger is one person's access to one database. It is safe for concurrent use.
type Ledger struct {
	*store.Store
	Analyses *admission.Cache
	Actor    func() string
	Clock    func() time.Time
	// InspectSandbox looks at the files that a launch in the built-in sandbox would use.
	InspectSandbox func(records.Launch) admission.SandboxFacts
	// otherTime is set when the clock is not the present, so nothing derived may be stored.
	otherTime bool
	// rewinds is set when facts that came after that time are left out.
	rewinds bool
}

// Open opens the database at a path, creating it on first use.
func Open(path string, actor func() string, clock func() time.Time) (*Ledger, error) {
	opened, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	return &Ledger{Store: opened, Analyses: admission.NewCache(), Actor: actor, Clock: clock}, nil
}

// As is the same database under another identity.
func (l Ledger) As(actor string) *Ledger {
	l.Actor = func() string { return actor }
	return &l
}

// At is the same database, for reading at another time.
func (l Ledger) At(moment time.Time) *Ledger {
	l.Clock, l.otherTime = func() time.Time { return moment }, true
	return &l
}

// Now is the ledger's time, in whole seconds of UTC.
func (l *Ledger) Now() time.Time { return admission.WholeSeconds(l.Clock()) }

// Get gives what one read transaction finds.
func Get[T any](l *Ledger, find func(*store.Tx) T) (found T, err error) {
	err = l.Read(func(tx *store.Tx) error {
		found = find(tx)
		return nil
	})
	return found, err
}

// Revision grows whenever any process changes a fact.
func (l *Ledger) Revision() (int64, error) {
	return Get(l, func(tx *store.Tx) int64 { return tx.Revision("") })
}

// LogEntry starts an entry for the log.
func (l *Ledger) LogEntry(server, action string) *records.LogEntry {
	return &records.LogEntry{At: l.Now(), Actor: l.Actor(), Server: server, Action: action}
}

// Statement is the actor's reason, dated now.
func (l *Ledger) Statement(reason string) *records.Statement {
	return &records.Statement{By: l.Actor(), At: l.Now(), Reason: strings.TrimSpace(reason)}
}
