// Package store keeps everything in one SQLite file that several processes share.
//
// Facts are JSON rows, addressed by table, server and key. Each action is one transaction that
// also appends an entry to a hash chain, and the entry holds the hash of every row written, so
// Verify can hold the file's contents against the chain. Definitions and raw replies are stored
// once, by hash. Summaries, bookmarks and the name index are caches outside the chain.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	sqlite3 "modernc.org/sqlite/lib"

	"mcpadmit/records"
)

const (
	lockWait       = 60 * time.Second
	cachedListings = 64
	connections    = 4
)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	path string
	// file is what path named when it was opened, and wal its write-ahead log at walPath, or nil.
	file, wal fs.FileInfo
	walPath   string
	db        *sql.DB
	// writing queues this process's writers, which is fairer than SQLite's polling.
	writing  sync.Mutex
	idle     chan *connection
	listings *lru.Cache[records.Hash, records.Listing]
}

// Open opens the database at path, creating or migrating it as needed.
func Open(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("cannot create the database: %w; choose another place with --db", err)
	}
	db, err := sql.Open("sqlite", dataSource(path))
	if err != nil {
		return nil, err
	}
	listings, _ := lru.New[records.Hash, records.Listing](cachedListings)
	s := &Store{path: path, db: db, idle: make(chan *connection, connections), listings: listings}
	for range connections {
		s.idle <- &connection{}
	}
	if err = s.migrate(migrations); err == nil {
		err = s.noteFiles()
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// createPrivate makes the file before SQLite does, which gives its side files the same mode.
func createPrivate(path string) error {
	if info, err := os.Stat(path); err == nil {
		if info.Mode().IsRegular() && info.Size() == 0 {
			// An empty file, as mktemp or touch leaves, is about to become ours. One that is not the user's stays as it is.
			_ = os.Chmod(path, info.Mode()&0o600)
		}
		freeSideFiles(path, info.Mode())
		return fs.ErrExist
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// freeSideFiles mends those that were made while the database was read-only, and would keep it so.
func freeSideFiles(path string, mode fs.FileMode) {
	const ownerWrites = 0o200
	for _, side := range []string{path + "-wal", path + "-shm"} {
		if info, err := os.Lstat(side); err == nil && info.Mode().IsRegular() && mode&^info.Mode()&ownerWrites != 0 {
			_ = os.Chmod(side, info.Mode()|ownerWrites)
		}
	}
}

func dataSource(path string) string {
	pragmas := url.Values{"_pragma": {
		fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "synchronous(FULL)", "journal_size_limit(1048576)",
	}}
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: pragmas.Encode()}
	return location.String()
}

// Path is where the database is.
func (s *Store) Path() string { return s.path }

// Close waits for the transactions in progress and releases the file.
func (s *Store) Close() error {
	for range connections {
		(<-s.idle).close()
	}
	err := s.db.Close()
	// A late caller gets an error from the closed pool, and does not wait for ever.
	for range connections {
		s.idle <- &connection{}
	}
	return err
}

func (s *Store) migrate(steps []string) (err error) {
	var version int
	readVersion := func(tx *Tx) error {
		var application, tables int
		tx.row("PRAGMA user_version", nil, &version)
		tx.row("PRAGMA application_id", nil, &application)
		tx.row("SELECT count(*) FROM sqlite_schema", nil, &tables)
		switch {
		case application != applicationID && (application != 0 || version != 0 || tables > 0):
			return fmt.Errorf("%s is another program's database, and was left untouched; name a different file with --db", s.path)
		case version > len(steps):
			return fmt.Errorf("%s was written by a newer mcpadmit (schema %d; this one reads up to %d), and was left untouched; upgrade mcpadmit",
				s.path, version, len(steps))
		}
		return nil
	}
	if err := s.Read(readVersion); err != nil || version == len(steps) {
		return err
	}
	// A read-only file of an earlier version can be read as it is: nothing in it refers to the later tables.
	defer func() {
		if version > 0 && resultCode(err) == sqlite3.SQLITE_READONLY {
			err = nil
		}
	}()
	if err := s.enterWAL(); err != nil {
		return s.explain(err)
	}
	return s.transact(beginWrite, func(tx *Tx) error {
		// Another process may have migrated while this one waited for the lock.
		if err := readVersion(tx); err != nil {
			return err
		}
		for _, step := range steps[version:] {
			tx.script(step)
		}
		tx.script(fmt.Sprintf("PRAGMA user_version = %d; PRAGMA application_id = %d", len(steps), applicationID))
		return nil
	})
}

// enterWAL retries because SQLite does not wait for the lock that this change needs.
func (s *Store) enterWAL() error {
	for deadline := time.Now().Add(lockWait); ; time.Sleep(5 * time.Millisecond) {
		_, err := s.db.Exec("PRAGMA journal_mode = WAL")
		if resultCode(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

// Checkpoint moves what it can of the write-ahead log into the file, and waits for nobody. What stays in
// that log would hide a copy that is written over the file, and later damage it.
func (s *Store) Checkpoint() error {
	if _, err := s.checkFiles(); err != nil {
		return err
	}
	_, err := s.db.Exec("PRAGMA wal_checkpoint(PASSIVE)")
	return s.explain(err)
}

// Backup writes a consistent copy to a new file, while others go on writing.
func (s *Store) Backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return records.Invalidf("%s exists already; name a new file for the backup", path)
	}
	// The copy gets its name only when it is whole.
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return fmt.Errorf("cannot write the backup: %w; choose another place", err)
	}
	defer func() { _, _ = partial.Close(), os.Remove(partial.Name()) }()
	if _, err := s.db.ExecContext(ctx, "VACUUM INTO ?", partial.Name()); err != nil {
		if code := resultCode(err); code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR {
			return fmt.Errorf("cannot write the backup %s: its disk failed or is full (%w); choose another place", path, err)
		}
		return s.explain(err)
	}
	copied, err := sql.Open("sqlite", dataSource(absolute(partial.Name())))
	if err == nil {
		_, err = copied.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		err = errors.Join(err, copied.Close())
	}
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return s.explain(err)
	}
	return os.Rename(partial.Name(), path)
}

func absolute(path string) string {
	if resolved, err := filepath.Abs(path); err == nil {
		return resolved
	}
	return path
}
