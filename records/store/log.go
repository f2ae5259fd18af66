package store

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"mcpadmit/records"
)

type rowID struct {
	Table  string `json:"table"`
	Server string `json:"server,omitzero"`
	Key    string `json:"key,omitzero"`
}

// write says what an action left in a row. A deleted row has no hash.
type write struct {
	rowID  `json:",inline"`
	SHA256 records.Hash `json:"sha256,omitzero"`
}

// link is a row of the log, as text.
type link struct {
	seq                                             int64
	at, actor, server, action, detail, writes, hash string
}

const linkColumns = "seq, at, actor, server, action, detail, writes, hash"

func (l *link) columns() []any {
	return []any{&l.seq, &l.at, &l.actor, &l.server, &l.action, &l.detail, &l.writes, &l.hash}
}

// hashAfter puts each field's length before it, so that no two entries give the same bytes.
func (l *link) hashAfter(previous string) string {
	message := fmt.Appendf(nil, "%d", l.seq)
	for _, field := range []string{previous, l.at, l.actor, l.server, l.action, l.detail, l.writes} {
		message = fmt.Appendf(message, " %d:%s", len(field), field)
	}
	return string(records.HashOf(message))
}

func (tx *Tx) appendToLog(entry *records.LogEntry) {
	var last link
	tx.row("SELECT seq, hash FROM log ORDER BY seq DESC LIMIT 1", nil, &last.seq, &last.hash)
	writes, err := json.Marshal(tx.writes)
	tx.fail(err)
	text := func(field string) string { return strings.ToValidUTF8(field, "\uFFFD") }
	next := link{
		seq: last.seq + 1, at: entry.At.UTC().Format(time.RFC3339), actor: text(entry.Actor), server: entry.Server,
		action: entry.Action, detail: text(entry.Detail), writes: string(writes),
	}
	next.hash = next.hashAfter(last.hash)
	tx.exec("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		next.seq, next.at, next.actor, next.server, next.action, next.detail, next.writes, next.hash)
	entry.Seq, entry.Hash = next.seq, records.Hash(next.hash)
}

// Log lists the newest entries, oldest first. An empty server means all, and a limit of 0 none.
func (tx *Tx) Log(server string, limit int) (entries []records.LogEntry) {
	if limit <= 0 {
		limit = -1
	}
	query, args := "SELECT "+linkColumns+" FROM log ORDER BY seq DESC LIMIT ?", []any{limit}
	if server != "" {
		query, args = "SELECT "+linkColumns+" FROM log WHERE server = ? ORDER BY seq DESC LIMIT ?", []any{server, limit}
	}
	var l link
	tx.rows(query, args, func() {
		at, _ := time.Parse(time.RFC3339, l.at)
		entries = append(entries, records.LogEntry{
			Seq: l.seq, At: at, Actor: l.actor, Server: l.server, Action: l.action, Detail: l.detail, Hash: records.Hash(l.hash),
		})
	}, l.columns()...)
	slices.Reverse(entries)
	return entries
}

// Revision grows whenever a fact about the server changes. An empty server means any fact.
func (tx *Tx) Revision(server string) (seq int64) {
	if server == "" {
		tx.row("SELECT seq FROM log ORDER BY seq DESC LIMIT 1", nil, &seq)
	} else {
		tx.row("SELECT seq FROM log WHERE server = ? ORDER BY seq DESC LIMIT 1", []any{server}, &seq)
	}
	return seq
}
