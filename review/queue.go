package review

import (
	"github.com/go-json-experiment/json"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/scoring/index"
)

// Queue lists every server that is not archived, most urgent first.
func (w *Workbench) Queue() ([]Row, error) { return w.QueueWhere(Filter{}) }

// Overviews is the Queue with all that Case.Overview gives.
func (w *Workbench) Overviews() ([]Overview, error) { return w.OverviewsWhere(Filter{}) }

// Names lists the servers in order.
func (w *Workbench) Names() ([]string, error) { return ledger.Get(w.ledger, store.Servers.Names) }

// Revision grows whenever any process changes a fact.
func (w *Workbench) Revision() (int64, error) { return w.ledger.Revision() }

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
	err = w.ledger.Read(func(tx *store.Tx) error {
		if json.Unmarshal(tx.Bookmark(w.ledger.Actor()), &bookmark) != nil {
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
	return w.ledger.Write(nil, func(tx *store.Tx) error {
		tx.PutBookmark(w.ledger.Actor(), encoded)
		return nil
	})
}

// Case loads one server.
func (w *Workbench) Case(name string) (c *Case, err error) {
	return w.ledger.Case(name)
}

// Rank orders the servers by index within their cohorts. A category keeps only its servers.
func (w *Workbench) Rank(category string) ([]index.Standing, error) {
	summaries, err := w.ledger.Summaries(false)
	if err != nil {
		return nil, err
	}
	entries := make([]index.Entry, len(summaries))
	if err := w.ledger.Read(func(tx *store.Tx) error {
		for i, s := range summaries {
			facts, err := ledger.ReadEvidence(tx, s.Name)
			if err != nil {
				return err
			}
			result, err := index.Compute(facts.IndexInput(s.CatchAll), w.Now())
			if err != nil {
				return err
			}
			entries[i] = index.Entry{Name: s.Name, Category: facts.Server.Category, Summary: result.Summary}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return index.Rank(entries, category)
}

// HasRecord reports whether a server was ever approved. Unlike Case, it analyses nothing.
func (w *Workbench) HasRecord(name string) (bool, error) {
	facts, err := w.ledger.Facts(name)
	return facts.Record != nil, err
}
