package store

import (
	"fmt"
	"strings"
)

// applicationID marks a SQLite file as ours. It spells "mcpa".
const applicationID = 0x6d637061

// migrations[n] takes the schema from version n to n+1. A released one is never edited.
var migrations = []string{schemaVersion1(), factTables("locks surveys code_marks code_notes")}

func factTables(names string) string {
	var schema strings.Builder
	for table := range strings.FieldsSeq(names) {
		fmt.Fprintf(&schema, `CREATE TABLE %s (
	server TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (server, key)
) STRICT;
`, table)
	}
	return schema.String()
}

func schemaVersion1() string {
	var schema strings.Builder
	schema.WriteString(`
CREATE TABLE log (
	seq    INTEGER PRIMARY KEY,
	at     TEXT NOT NULL,
	actor  TEXT NOT NULL,
	server TEXT NOT NULL,
	action TEXT NOT NULL,
	detail TEXT NOT NULL,
	writes TEXT NOT NULL,
	hash   TEXT NOT NULL
) STRICT;
CREATE INDEX log_by_server ON log (server);

CREATE TABLE blobs (sha256 TEXT NOT NULL PRIMARY KEY, body BLOB NOT NULL) STRICT;

CREATE TABLE summaries (server TEXT NOT NULL PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE bookmarks (actor TEXT NOT NULL PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE tool_names (
	key TEXT NOT NULL, tool TEXT NOT NULL, server TEXT NOT NULL, PRIMARY KEY (key, tool, server)
) STRICT, WITHOUT ROWID;
CREATE INDEX tool_names_by_server ON tool_names (server);
CREATE TABLE name_interests (
	key TEXT NOT NULL, server TEXT NOT NULL, PRIMARY KEY (key, server)
) STRICT, WITHOUT ROWID;
CREATE INDEX name_interests_by_server ON name_interests (server);
`)
	schema.WriteString(factTables(`servers reviews snapshots current_snapshots marks rulings consents
		terms standings checks collections observations incidents examinations policies signers gateways`))
	for _, table := range []string{"log", "snapshots", "terms"} {
		for _, change := range []string{"UPDATE", "DELETE"} {
			fmt.Fprintf(&schema, "CREATE TRIGGER %[1]s_no_%[2]s BEFORE %[3]s ON %[1]s BEGIN SELECT RAISE(ABORT, '%[1]s is append-only'); END;\n",
				table, strings.ToLower(change), change)
		}
	}
	return schema.String()
}
