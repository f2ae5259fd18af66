package review

import (
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/register"
	"mcpadmit/review/signature"
)

// Period is a span of time that includes its ends. A zero end is open.
type Period = register.Period

// Register lists every record, superseded and revoked ones too.
type Register = register.Register

// Register lists the records that were in force at some time in a period.
func (w *Workbench) Register(period Period) (Register, error) { return register.Read(w.ledger, period) }

// AsOf is At, except that a time in the past shows only what had happened by then.
func (w *Workbench) AsOf(moment time.Time) *Workbench {
	past := *w
	past.ledger = w.ledger.AsOf(moment)
	return &past
}

// LogFilter picks entries of the log. The zero value picks all.
type LogFilter struct {
	Server string
	// By is a person who acted, or whose decision as a domain owner was imported.
	By string
	Period
	// Limit keeps only the newest entries that are picked, unless it is 0.
	Limit int
}

// FilterLog lists entries of the log, oldest first.
func (w *Workbench) FilterLog(filter LogFilter) ([]records.LogEntry, error) {
	if filter.By == "" && filter.Period == (Period{}) {
		return w.Log(filter.Server, filter.Limit)
	}
	entries, err := w.Log(filter.Server, 0)
	decided := strings.ToLower("domain owner " + filter.By + ":")
	entries = slices.DeleteFunc(entries, func(entry records.LogEntry) bool {
		byThem := filter.By == "" || signature.SamePerson(entry.Actor, filter.By) ||
			entry.Action == "import" && strings.Contains(strings.ToLower(entry.Detail), decided)
		return !byThem || !filter.Overlaps(entry.At, entry.At)
	})
	if filter.Limit > 0 {
		entries = entries[max(len(entries)-filter.Limit, 0):]
	}
	return entries, err
}
