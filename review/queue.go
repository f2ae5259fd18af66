package review

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/index"
)

// summary is a Case cut down for lists. It is a cache: signing and the gate never read it.
type summary struct {
	brief
	detail Detail
}

// brief is stored on a line of its own, so that the queue need not decode the detail.
type brief struct {
	// Row has the review's own next step, and nothing that depends on the clock.
	Row            `json:",inline"`
	Rules          string           `json:"rules"`
	HoldsFrom      time.Time        `json:"holdsFrom,omitzero"`
	HoldsUntil     time.Time        `json:"holdsUntil,omitzero"`
	Changes        string           `json:"changes,omitzero"`
	Every          records.Duration `json:"every,omitzero"`
	MonitoredSince time.Time        `json:"monitoredSince,omitzero"`
	CatchAll       records.CatchAll `json:"catchAll"`
}

// steadySpan is the time around the case's own in which the clock alone changes neither its
// status nor its findings or blockers. A zero end is open.
func (c *Case) steadySpan() (from, until time.Time) {
	var moments []time.Time
	if c.Record != nil {
		moments = append(moments, c.Record.ExpiresAt)
	}
	if expiresAt := c.Review.Decisions.ExpiresAt; c.Review.Status != records.StatusApproved {
		moments = append(moments, expiresAt, expiresAt.AddDate(0, 0, -c.Policy.MaxExpiryDays))
	}
	if c.Record != nil && c.Review.Status == records.StatusDraft {
		for _, context := range c.admitted() {
			moments = append(moments, context.Snapshot.CapturedAt.Add(snapshotAge+time.Second))
		}
	}
	for _, observation := range c.Observations() {
		// Only the grade turns evidence into findings.
		if _, graded := grade.Lookup(observation.Check); graded {
			moments = append(moments, observation.ObservedAt, index.FreshUntil(&observation).Add(time.Second))
		}
	}
	for _, moment := range moments {
		if !moment.After(c.At) && moment.After(from) {
			from = moment
		} else if moment.After(c.At) && (until.IsZero() || moment.Before(until)) {
			until = moment
		}
	}
	return from, until
}

func (s summary) put(tx *store.Tx) {
	head, headErr := records.EncodeLine(s.brief)
	detail, detailErr := records.EncodeLine(s.detail)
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
func (stored storedSummary) decode(into *summary, now time.Time) bool {
	intact := json.Unmarshal(stored.head, &into.brief) == nil && (stored.detail == nil || json.Unmarshal(stored.detail, &into.detail) == nil)
	into.Name = stored.name
	return intact && into.Rules == summaryRules && !now.Before(into.HoldsFrom) && (into.HoldsUntil.IsZero() || now.Before(into.HoldsUntil))
}

// readSummaries decodes on every core, which is most of the time that a queue takes to open. It
// also gives the places of those that no longer hold.
func readSummaries(tx *store.Tx, withDetail bool, now time.Time) (all []summary, stale []int) {
	var stored []storedSummary
	tx.EachSummary(func(name string, body []byte) {
		head, detail, _ := bytes.Cut(body, []byte("\n"))
		if !withDetail {
			detail = nil
		}
		stored = append(stored, storedSummary{name, bytes.Clone(head), bytes.Clone(detail)})
	})
	all, holds, cores := make([]summary, len(stored)), make([]bool, len(stored)), runtime.GOMAXPROCS(0)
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

// summaries lists every server by name, rebuilding the summaries that no longer hold.
func (w *Workbench) summaries(withDetail bool) (all []summary, err error) {
	var rebuilt []int
	var revision int64
	err = w.store.Read(func(tx *store.Tx) error {
		revision = tx.Revision("")
		all, rebuilt = readSummaries(tx, withDetail, w.Now())
		for _, i := range rebuilt {
			c, err := w.load(tx, all[i].Name)
			if err != nil {
				return err
			}
			all[i] = c.summary()
		}
		return nil
	})
	if err == nil && len(rebuilt) > 0 && !w.lookingAhead {
		// Keeping them only saves time, so a read-only file can still be listed.
		_ = w.store.Write(nil, func(tx *store.Tx) error {
			if tx.Revision("") == revision {
				for _, i := range rebuilt {
					all[i].put(tx)
				}
			}
			return nil
		})
	}
	return all, err
}

// Queue lists every server, most urgent first.
func (w *Workbench) Queue() ([]Row, error) {
	summaries, err := w.summaries(false)
	rows, now := make([]Row, len(summaries)), w.Now()
	for i, s := range summaries {
		rows[i] = s.at(now)
	}
	slices.SortFunc(rows, compareRows)
	return rows, err
}

// Overviews is the Queue with all that Case.Overview gives.
func (w *Workbench) Overviews() ([]Overview, error) {
	summaries, err := w.summaries(true)
	overviews, now := make([]Overview, len(summaries)), w.Now()
	for i, s := range summaries {
		overviews[i] = Overview{s.at(now), s.detail}
	}
	slices.SortFunc(overviews, func(a, b Overview) int { return compareRows(a.Row, b.Row) })
	return overviews, err
}

// Names lists the servers in order.
func (w *Workbench) Names() (names []string, err error) {
	err = w.store.Read(func(tx *store.Tx) error {
		names = store.Servers.Names(tx)
		return nil
	})
	return names, err
}

// Revision grows whenever any process changes a fact.
func (w *Workbench) Revision() (revision int64, err error) {
	err = w.store.Read(func(tx *store.Tx) error {
		revision = tx.Revision("")
		return nil
	})
	return revision, err
}

// Bookmark is the place at which a person left the workbench.
type Bookmark struct {
	Server  string `json:"server"`
	Screen  string `json:"screen"`
	Context string `json:"context"`
	// Item is the place within the screen.
	Item string `json:"item"`
}

// Bookmark is what the actor last gave to KeepBookmark, or the zero value.
func (w *Workbench) Bookmark() (bookmark Bookmark, err error) {
	err = w.store.Read(func(tx *store.Tx) error {
		if json.Unmarshal(tx.Bookmark(w.actor()), &bookmark) != nil {
			bookmark = Bookmark{}
		}
		return nil
	})
	return bookmark, err
}

// KeepBookmark remembers the actor's place. It is not logged.
func (w *Workbench) KeepBookmark(bookmark Bookmark) error {
	encoded, err := records.EncodeLine(bookmark)
	if err != nil {
		return err
	}
	return w.store.Write(nil, func(tx *store.Tx) error {
		tx.PutBookmark(w.actor(), encoded)
		return nil
	})
}
