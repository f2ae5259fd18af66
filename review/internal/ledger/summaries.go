package ledger

import (
	"bytes"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
)

// PutSummary stores a summary.
func PutSummary(tx *store.Tx, s admission.Summary) {
	head, headErr := records.EncodeLine(s.Brief)
	detail, detailErr := records.EncodeLine(s.Detail)
	if headErr != nil || detailErr != nil {
		head, detail = nil, nil // It will be rebuilt each time that it is needed.
	}
	tx.PutSummary(s.Name, append(head, detail...))
}

// storedSummary is a summary before it is decoded. It has no detail if none is wanted.
type storedSummary struct {
	name         string
	head, detail []byte
}

// decode reports whether the summary holds at a time.
func (stored storedSummary) decode(into *admission.Summary, now time.Time) bool {
	intact := json.Unmarshal(stored.head, &into.Brief) == nil && (stored.detail == nil || json.Unmarshal(stored.detail, &into.Detail) == nil)
	into.Name = stored.name
	return intact && into.Rules == admission.SummaryRules && !now.Before(into.HoldsFrom) && (into.HoldsUntil.IsZero() || now.Before(into.HoldsUntil))
}

// ReadSummary reports whether a server has a stored summary that holds at a time.
func ReadSummary(tx *store.Tx, name string, now time.Time) (s admission.Summary, holds bool) {
	head, detail, _ := bytes.Cut(tx.Summary(name), []byte("\n"))
	holds = storedSummary{name, head, detail}.decode(&s, now)
	return s, holds
}

// readSummaries decodes on every core, which is most of the time that a queue takes to open. It
// also gives the places of those that no longer hold.
func readSummaries(tx *store.Tx, withDetail bool, now time.Time) (all []admission.Summary, stale []int) {
	var stored []storedSummary
	tx.EachSummary(func(name string, body []byte) {
		head, detail, _ := bytes.Cut(body, []byte("\n"))
		if !withDetail {
			detail = nil
		}
		stored = append(stored, storedSummary{name, bytes.Clone(head), bytes.Clone(detail)})
	})
	all, holds, cores := make([]admission.Summary, len(stored)), make([]bool, len(stored)), runtime.GOMAXPROCS(0)
	var decoders sync.WaitGroup
	for core := range cores {
		decoders.Go(func() {
			for i := core * len(all) / cores; i < (core+1)*len(all)/cores; i++ {
				holds[i] = stored[i].decode(&all[i], now)
			}
		})
	}
	decoders.Wait()
	for i := range all {
		if !holds[i] {
			stale = append(stale, i)
		}
	}
	return all, stale
}

// Summaries lists every server by name, rebuilding the summaries that no longer hold.
func (l *Ledger) Summaries(withDetail bool) (all []admission.Summary, err error) {
	if l.rewinds {
		return l.pastSummaries()
	}
	var rebuilt []int
	var revision int64
	err = l.Read(func(tx *store.Tx) error {
		revision = tx.Revision("")
		all, rebuilt = readSummaries(tx, withDetail, l.Now())
		for _, i := range rebuilt {
			c, err := l.Load(tx, all[i].Name)
			if err != nil {
				return err
			}
			all[i] = admission.Summarize(c)
		}
		return nil
	})
	if err == nil && len(rebuilt) > 0 && !l.otherTime {
		// Keeping them only saves time, so a read-only file can still be listed.
		_ = l.Write(nil, func(tx *store.Tx) error {
			if tx.Revision("") == revision {
				for _, i := range rebuilt {
					PutSummary(tx, all[i])
				}
			}
			return nil
		})
	}
	return all, err
}

// pastSummaries leaves out the servers that were not registered yet.
func (l *Ledger) pastSummaries() (all []admission.Summary, err error) {
	err = l.Read(func(tx *store.Tx) error {
		for _, name := range store.Servers.Names(tx) {
			c, err := l.Load(tx, name)
			if err == nil {
				all = append(all, admission.Summarize(c))
			} else if _, later := errors.AsType[notYetError](err); !later {
				return err
			}
		}
		return nil
	})
	return all, err
}
