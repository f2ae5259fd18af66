package store

import (
	"database/sql"

	"github.com/go-json-experiment/json"
)

// PutSummary keeps the queue's summary of a server.
func (tx *Tx) PutSummary(server string, summary []byte) {
	tx.exec("INSERT INTO summaries VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body WHERE body <> excluded.body",
		server, string(summary))
}

// Summary is what PutSummary kept, or nothing if it must be rebuilt.
func (tx *Tx) Summary(server string) (summary []byte) {
	tx.row("SELECT CAST(body AS BLOB) FROM summaries WHERE server = ?", []any{server}, &summary)
	return summary
}

// DropSummary makes one summary be rebuilt.
func (tx *Tx) DropSummary(server string) { tx.exec("DELETE FROM summaries WHERE server = ?", server) }

// DropSummaries makes every summary be rebuilt.
func (tx *Tx) DropSummaries() { tx.exec("DELETE FROM summaries") }

// EachSummary visits every server in the order of their names. A summary is empty if it must be
// rebuilt, and is only valid during the visit.
func (tx *Tx) EachSummary(each func(server string, summary []byte)) {
	var server string
	var summary sql.RawBytes
	tx.rows("SELECT servers.server, CAST(summaries.body AS BLOB) FROM servers LEFT JOIN summaries USING (server) ORDER BY servers.server",
		nil, func() { each(server, summary) }, &server, &summary)
}

// PutBookmark keeps the place where a person left the workbench.
func (tx *Tx) PutBookmark(actor string, bookmark []byte) {
	tx.exec("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)", actor, string(bookmark))
}

// Bookmark is what PutBookmark kept, or nothing.
func (tx *Tx) Bookmark(actor string) (bookmark []byte) {
	tx.row("SELECT body FROM bookmarks WHERE actor = ?", []any{actor}, &bookmark)
	return bookmark
}

// ToolName is an entry in the index of every server's tool names.
type ToolName struct {
	// Key is the same for names that look alike.
	Key, Tool, Server string
}

// IndexNames replaces a server's tool names, and the keys whose owners its findings depend on.
// It drops the summaries that the change can make wrong.
func (tx *Tx) IndexNames(server string, names []ToolName, interests []string) {
	had := map[ToolName]bool{}
	old := ToolName{Server: server}
	tx.rows("SELECT key, tool FROM tool_names WHERE server = ?", []any{server}, func() { had[old] = true }, &old.Key, &old.Tool)
	for _, name := range names {
		name.Server = server
		if !had[name] && tx.exec("INSERT OR IGNORE INTO tool_names VALUES (?, ?, ?)", name.Key, name.Tool, server) {
			tx.dropInterested(name)
		}
		had[name] = false
	}
	for name, gone := range had {
		if gone {
			tx.exec("DELETE FROM tool_names WHERE key = ? AND tool = ? AND server = ?", name.Key, name.Tool, server)
			tx.dropInterested(name)
		}
	}
	tx.exec("DELETE FROM name_interests WHERE server = ?", server)
	tx.exec("INSERT OR IGNORE INTO name_interests SELECT value, ? FROM json_each(?)", server, tx.jsonList(interests))
}

// dropInterested does nothing once three servers have the name: then each of them has a peer
// with or without the one that changed, and a common name costs no more than a rare one.
func (tx *Tx) dropInterested(name ToolName) {
	var owners int
	tx.row("SELECT count(*) FROM (SELECT 1 FROM tool_names WHERE key = ? AND tool = ? LIMIT 3)", []any{name.Key, name.Tool}, &owners)
	if owners < 3 {
		tx.exec("DELETE FROM summaries WHERE server IN (SELECT server FROM name_interests WHERE key = ?)", name.Key)
	}
}

// Peers finds other servers' tools under the keys, one server for each spelling.
func (tx *Tx) Peers(server string, keys []string) (peers []ToolName) {
	var shared []string
	var key string
	tx.rows("SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM tool_names WHERE tool_names.key = value AND server <> ?)",
		[]any{tx.jsonList(keys), server}, func() { shared = append(shared, key) }, &key)
	for _, key := range shared {
		peer := ToolName{Key: key}
		for tx.row("SELECT tool, server FROM tool_names WHERE key = ? AND tool > ? AND server <> ? ORDER BY tool, server LIMIT 1",
			[]any{key, peer.Tool, server}, &peer.Tool, &peer.Server) {
			peers = append(peers, peer)
		}
	}
	return peers
}

func (tx *Tx) jsonList(values []string) string {
	encoded, err := json.Marshal(values)
	tx.fail(err)
	return string(encoded)
}
