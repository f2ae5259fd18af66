package store

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"

	"mcpadmit/records"
)

// Table holds facts of one type, each under a server's name and a key. A table with one row for
// each server leaves the key empty, and one that concerns no server leaves the name empty.
type Table[T any] string

// The tables, with what their keys are.
const (
	Servers          Table[records.Server]       = "servers"
	Reviews          Table[records.Review]       = "reviews"
	Checks           Table[records.CheckRun]     = "checks"
	Collections      Table[records.Collection]   = "collections"
	CurrentSnapshots Table[int]                  = "current_snapshots" // context label
	Marks            Table[records.ReadMark]     = "marks"             // definition hash
	Rulings          Table[records.Ruling]       = "rulings"           // finding ID
	Consents         Table[records.Statement]    = "consents"          // hash of what was agreed to
	Standings        Table[records.Standing]     = "standings"         // digest
	Observations     Table[records.Observation]  = "observations"      // launch ID and check
	Incidents        Table[records.Incident]     = "incidents"         // incident ID
	Examinations     Table[records.Examination]  = "examinations"      // content hash
	Policies         Table[records.Policy]       = "policies"
	Signers          Table[records.Signer]       = "signers"    // identity and key
	Gateways         Table[records.GatewayInput] = "gateways"   // gateway name
	Locks            Table[records.Lock]         = "locks"      // tree
	Surveys          Table[records.CodeSurvey]   = "surveys"    // tree, and the tree that it was compared with
	CodeMarks        Table[records.ReadMark]     = "code_marks" // package and part
	CodeNotes        Table[records.CodeNote]     = "code_notes" // package and place

	snapshots Table[storedSnapshot] = "snapshots" // zero-padded ID
	terms     Table[storedTerms]    = "terms"     // digest
)

// chainedTables are those whose every row the log accounts for.
var chainedTables = []string{
	string(Servers), string(Reviews), string(Checks), string(Collections), string(CurrentSnapshots), string(Marks),
	string(Rulings), string(Consents), string(Standings), string(Observations), string(Incidents), string(Examinations),
	string(Policies), string(Signers), string(Gateways), string(snapshots), string(terms),
	string(Locks), string(Surveys), string(CodeMarks), string(CodeNotes),
}

// Get reads one row.
func (t Table[T]) Get(tx *Tx, server, key string) (value T, found bool) {
	var body []byte
	if found = tx.row("SELECT body FROM "+string(t)+" WHERE server = ? AND key = ?", []any{server, key}, &body); found {
		t.decode(tx, server, body, &value)
	}
	return value, found
}

// Each reads a server's rows in the order of their keys.
func (t Table[T]) Each(tx *Tx, server string, each func(key string, value T)) {
	var key string
	var body []byte
	tx.rows("SELECT key, body FROM "+string(t)+" WHERE server = ? ORDER BY key", []any{server}, func() {
		var value T
		t.decode(tx, server, body, &value)
		each(key, value)
	}, &key, &body)
}

// EachUnder reads the rows that concern no server and whose keys start with one of the prefixes.
func (t Table[T]) EachUnder(tx *Tx, prefixes []string, each func(key string, value T)) {
	var key string
	var body []byte
	tx.rows("SELECT t.key, t.body FROM (SELECT DISTINCT value FROM json_each(?)) AS prefix CROSS JOIN "+string(t)+
		" AS t ON t.server = '' AND t.key >= prefix.value AND t.key < prefix.value || char(127)", []any{tx.jsonList(prefixes)}, func() {
		var value T
		t.decode(tx, "", body, &value)
		each(key, value)
	}, &key, &body)
}

// All reads a server's rows in the order of their keys.
func (t Table[T]) All(tx *Tx, server string) (values []T) {
	t.Each(tx, server, func(_ string, value T) { values = append(values, value) })
	return values
}

// Names lists, in order, the servers that have a row.
func (t Table[T]) Names(tx *Tx) (names []string) {
	var name string
	tx.rows("SELECT DISTINCT server FROM "+string(t)+" ORDER BY server", nil, func() { names = append(names, name) }, &name)
	return names
}

// Put writes one row. Writing what is there already changes nothing and is not logged.
func (t Table[T]) Put(tx *Tx, server, key string, value T) {
	body, err := records.EncodeLine(value)
	tx.fail(err)
	body = bytes.TrimSpace(body)
	if tx.exec("INSERT INTO "+string(t)+" VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body WHERE body <> excluded.body",
		server, key, string(body)) {
		tx.writes = append(tx.writes, write{rowID{string(t), server, key}, records.HashOf(body)})
	}
}

// Delete removes one row, if it is there.
func (t Table[T]) Delete(tx *Tx, server, key string) {
	if tx.exec("DELETE FROM "+string(t)+" WHERE server = ? AND key = ?", server, key) {
		tx.writes = append(tx.writes, write{rowID: rowID{string(t), server, key}})
	}
}

func (t Table[T]) decode(tx *Tx, server string, body []byte, into *T) {
	if err := json.Unmarshal(body, into); err != nil {
		tx.fail(fmt.Errorf("a row of %s for %q is %w: %w", string(t), server, errAltered, err))
	}
}
