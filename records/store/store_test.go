package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcpadmit/records"
)

func got[T any](value T, err error) T {
	must(err)
	return value
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func opened(t *testing.T, path string) *Store {
	s := got(Open(path))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a folder ?#%", "mcpadmit.db") }

// capture is an action that writes several rows and texts.
func capture(s *Store, server, text string) error {
	body := fmt.Sprintf(`{"description":%q,"name":"search"}`, text)
	snapshot := records.Snapshot{
		Listing: records.Listing{{Ref: records.Ref{Kind: records.KindTool, Name: "search"}, SHA256: records.HashOf([]byte(body)), Body: body}},
		Replies: []records.Reply{{Method: records.MethodListTools, Result: []byte("[" + body + "]")}},
	}
	return s.Write(&records.LogEntry{At: time.Now(), Server: server, Action: "capture"}, func(tx *Tx) error {
		Servers.Put(tx, server, "", records.Server{Name: server})
		CurrentSnapshots.Put(tx, server, "default", tx.AddSnapshot(server, snapshot))
		return nil
	})
}

// filled is a closed database with three captures.
func filled(path string) string {
	s := got(Open(path))
	must(errors.Join(capture(s, "docs", "First."), capture(s, "docs", "Second."), capture(s, "mail", "Third."), s.Close()))
	return path
}

func audit(s *Store, head records.Hash) (found Audit) {
	must(s.Read(func(tx *Tx) error { found = tx.Verify(head); return nil }))
	return found
}

func wantIntact(t *testing.T, s *Store, entries int64) {
	t.Helper()
	if found := audit(s, ""); len(found.Problems) > 0 || found.Entries != entries {
		t.Fatalf("the audit is %+v, want %d entries and no problem", found, entries)
	}
}

func execute(path, statements string) {
	db := got(sql.Open("sqlite", dataSource(path)))
	got(db.Exec(statements))
	must(db.Close())
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error that says %q", err, words)
	}
}

func TestAFailedActionLeavesNothing(t *testing.T) {
	s, refusal := opened(t, filled(newPath(t))), errors.New("refused")
	err := s.Write(&records.LogEntry{}, func(tx *Tx) error {
		Servers.Delete(tx, "docs", "")
		return refusal
	})
	if !errors.Is(err, refusal) {
		t.Fatal(err)
	}
	wantIntact(t, s, 3)
}

func TestTextsAreStoredOnceAndReadBack(t *testing.T) {
	s := opened(t, filled(newPath(t)))
	must(capture(s, "twin", "Second."))
	must(s.Read(func(tx *Tx) error {
		var blobs int
		tx.row("SELECT count(*) FROM blobs", nil, &blobs)
		snapshot, _ := tx.Snapshot("twin", 1)
		if reply := tx.Replies("twin", 1)[0].Result; blobs != 9 || string(reply) != "["+snapshot.Listing[0].Body+"]" {
			t.Errorf("there are %d texts, and the reply is %s", blobs, reply)
		}
		return nil
	}))
}

func TestMigration(t *testing.T) {
	s := opened(t, filled(newPath(t)))
	steps := append(slices.Clone(migrations), "CREATE TABLE later (n INTEGER)")
	wantError(t, s.migrate(append(slices.Clone(steps), "NOT SQL")), "nothing was changed")
	must(errors.Join(s.migrate(steps), s.migrate(steps)))
	execute(s.Path(), "INSERT INTO later VALUES (1)")
	wantIntact(t, s, 3)
	_, err := Open(s.Path())
	wantError(t, err, "newer mcpadmit")
}

func TestFilesThatAreNotOursAreLeftUntouched(t *testing.T) {
	overwrite := func(path string, from int) {
		data := got(os.ReadFile(filled(path)))
		copy(data[from:], bytes.Repeat([]byte{0xA5}, len(data)))
		must(os.WriteFile(path, data, 0o600))
	}
	for _, row := range []struct {
		words string
		make  func(path string)
	}{
		{"newer mcpadmit", func(path string) { execute(filled(path), "PRAGMA user_version = 99") }},
		{"another program's", func(path string) { execute(path, "CREATE TABLE theirs (n)") }},
		{"another program's", func(path string) { execute(path, "PRAGMA user_version = 1") }},
		{"corrupt", func(path string) { overwrite(path, 0) }},
		{"corrupt", func(path string) { overwrite(path, 20<<10) }},
		{"corrupt", func(path string) { must(os.Truncate(filled(path), 10_000)) }},
	} {
		path := filepath.Join(t.TempDir(), "file.db")
		row.make(path)
		before := got(os.ReadFile(path))
		s, err := Open(path)
		if err == nil {
			err = errors.Join(capture(s, "docs", "More."), s.Close())
		}
		wantError(t, err, row.words)
		if !bytes.Equal(before, got(os.ReadFile(path))) || len(got(filepath.Glob(path+"*"))) > 1 {
			t.Errorf("%v, but the file or its folder changed", err)
		}
	}
}

func TestVerifyNamesEachKindOfTampering(t *testing.T) {
	const unlock = "DROP TRIGGER log_no_update; DROP TRIGGER log_no_delete; DROP TRIGGER snapshots_no_delete;"
	for statement, words := range map[string]string{
		"UPDATE log SET action = 'other' WHERE seq = 2":          "log entry 2 (other docs) was altered",
		"DELETE FROM log WHERE seq = 2":                          "log entries 2 to 2 were removed",
		"DELETE FROM log WHERE seq = 3":                          "cut short",
		"UPDATE current_snapshots SET body = '1'":                "current_snapshots for docs with key default was altered",
		"DELETE FROM snapshots WHERE server = 'mail'":            "snapshots for mail with key 000000001 was removed",
		"INSERT INTO marks VALUES ('docs', 'hash', '{}')":        "marks for docs with key hash was added outside",
		"DELETE FROM blobs WHERE instr(body, 'First.') = 17":     "the text of search in snapshot 1 of docs was removed",
		"UPDATE blobs SET body = x'' WHERE instr(body, 'Third')": "the reply to tools/list in snapshot 1 of mail was altered",
		"UPDATE blobs SET body = x''":                            "the list of definitions in snapshot 2 of docs was altered",
	} {
		s := opened(t, filled(newPath(t)))
		head := audit(s, "").Head
		execute(s.Path(), unlock+statement)
		if problems := audit(s, head).Problems; !strings.Contains(strings.Join(problems, "\n"), words) {
			t.Errorf("%s gives %q, want %q", statement, problems, words)
		}
	}
}

func TestAlteredTextIsNeverReturned(t *testing.T) {
	s := opened(t, filled(newPath(t)))
	execute(s.Path(), "UPDATE blobs SET body = CAST(replace(body, 'First.', 'Other.') AS BLOB)")
	wantError(t, s.Read(func(tx *Tx) error { tx.Snapshot("docs", 1); return nil }), "not as mcpadmit wrote them")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	s, large := opened(t, filled(newPath(t))), strings.Repeat("Long. ", 50_000)
	limit := func(pages int) {
		for range connections {
			must(s.Read(func(tx *Tx) error { tx.script(fmt.Sprintf("PRAGMA max_page_count = %d", pages)); return nil }))
		}
	}
	limit(1)
	wantError(t, capture(s, "docs", large), "its disk is full")
	wantIntact(t, s, 3)
	limit(1 << 20)
	must(capture(s, "docs", large))
	wantIntact(t, s, 4)
}

func TestBackupWhileOthersWrite(t *testing.T) {
	path := filled(newPath(t))
	s, other := opened(t, path), opened(t, path)
	var writer sync.WaitGroup
	writer.Go(func() {
		for n := range 60 {
			must(capture(other, "busy", fmt.Sprint(n)))
		}
	})
	for n := range 5 {
		copied := fmt.Sprint(path, ".", n)
		must(s.Backup(t.Context(), copied))
		if found := audit(opened(t, copied), ""); len(found.Problems) > 0 || found.Entries < 3 || len(audit(s, found.Head).Problems) > 0 {
			t.Errorf("the audit of a backup is %+v", found)
		}
		wantError(t, s.Backup(t.Context(), copied), "exists already")
	}
	writer.Wait()
}
