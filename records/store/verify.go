package store

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"mcpadmit/records"
)

// Audit is what Verify found.
type Audit struct {
	Entries int64 `json:"entries"`
	// Head is the hash of the newest entry. Whoever can write the file can rebuild the whole
	// chain, so only a head that was kept elsewhere proves that its past is unchanged.
	Head     records.Hash `json:"head"`
	Problems []string     `json:"problems"`
}

// Verify checks the chain, then every stored fact and text against it. If knownHead is given,
// the chain must pass through it.
func (tx *Tx) Verify(knownHead records.Hash) Audit {
	v := verifier{tx: tx, expected: map[rowID]records.Hash{}, blobs: map[records.Hash]bool{}}
	var verdict string
	if tx.row("PRAGMA quick_check(1)", nil, &verdict); verdict != "ok" {
		v.report("SQLite finds the file corrupt: %s", verdict)
	}
	v.walkChain(knownHead)
	v.compareRows()
	v.checkTexts()
	return v.Audit
}

type verifier struct {
	Audit
	tx       *Tx
	expected map[rowID]records.Hash
	// blobs says of each stored text whether it is intact.
	blobs map[records.Hash]bool
}

func (v *verifier) report(format string, args ...any) {
	v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
}

func (v *verifier) walkChain(knownHead records.Hash) {
	var l link
	var lastSeq int64
	passedHead := knownHead == ""
	v.tx.rows("SELECT "+linkColumns+" FROM log ORDER BY seq", nil, func() {
		var writes []write
		switch {
		case l.seq != lastSeq+1:
			v.report("log entries %d to %d were removed", lastSeq+1, l.seq-1)
		case l.hash != l.hashAfter(string(v.Head)):
			v.report("log entry %d (%s %s) was altered", l.seq, l.action, l.server)
		}
		_ = json.Unmarshal([]byte(l.writes), &writes) // Unreadable writes have just failed the hash.
		for _, w := range writes {
			if v.expected[w.rowID] = w.SHA256; w.SHA256 == "" {
				delete(v.expected, w.rowID)
			}
		}
		lastSeq, v.Head = l.seq, records.Hash(l.hash)
		v.Entries++
		passedHead = passedHead || v.Head == knownHead
	}, l.columns()...)
	if !passedHead {
		v.report("the chain does not pass through %s: it was cut short or rebuilt", knownHead)
	}
}

func (id rowID) String() string {
	name := "the row of " + id.Table
	if id.Server != "" {
		name += " for " + id.Server
	}
	if id.Key != "" {
		name += " with key " + id.Key
	}
	return name
}

func (v *verifier) compareRows() {
	for _, table := range chainedTables {
		// A read-only file of an earlier version lacks the later tables.
		if !v.tx.row("SELECT 1 FROM sqlite_schema WHERE name = ?", []any{table}, new(int)) {
			continue
		}
		id := rowID{Table: table}
		var body []byte
		v.tx.rows("SELECT server, key, body FROM "+table, nil, func() {
			switch expected, logged := v.expected[id]; {
			case !logged:
				v.report("%s was added outside mcpadmit", id)
			case expected != records.HashOf(body):
				v.report("%s was altered", id)
			}
			delete(v.expected, id)
		}, &id.Server, &id.Key, &body)
	}
	firstMissing := len(v.Problems)
	for id := range v.expected {
		v.report("%s was removed", id)
	}
	slices.Sort(v.Problems[firstMissing:])
}

func (v *verifier) checkTexts() {
	var hash string
	var body []byte
	v.tx.rows("SELECT sha256, body FROM blobs", nil, func() {
		v.blobs[records.Hash(hash)] = records.HashOf(body) == records.Hash(hash)
	}, &hash, &body)

	var server, key string
	v.tx.rows("SELECT server, CAST(key AS INTEGER), body FROM snapshots", nil, func() {
		var stored storedSnapshot
		if json.Unmarshal(body, &stored) != nil {
			return // compareRows has reported it.
		}
		owner := fmt.Sprintf("snapshot %s of %s", key, server)
		v.checkListing(stored.Listing, owner)
		for _, reply := range stored.Replies {
			v.checkText(reply.Result, fmt.Sprintf("the reply to %s in %s", reply.Method, owner))
		}
	}, &server, &key, &body)
	v.tx.rows("SELECT server, key, body FROM terms", nil, func() {
		var stored storedTerms
		if json.Unmarshal(body, &stored) == nil {
			for _, listing := range stored.Listings {
				v.checkListing(listing, fmt.Sprintf("record %s of %s", records.Hash(key).Short(), server))
			}
		}
	}, &server, &key, &body)
}

func (v *verifier) checkListing(hash records.Hash, owner string) {
	if v.checkText(hash, "the list of definitions in "+owner) {
		for _, entry := range v.tx.manifest(hash) {
			if !v.blobs[entry.SHA256] {
				v.checkText(entry.SHA256, fmt.Sprintf("the text of %s in %s", entry.Label(), owner))
			}
		}
	}
}

func (v *verifier) checkText(hash records.Hash, what string) bool {
	intact, stored := v.blobs[hash]
	if !stored {
		v.report("%s was removed", what)
	} else if !intact {
		v.report("%s was altered", what)
	}
	return intact
}
