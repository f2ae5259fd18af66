package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// errAltered marks contents that SQLite reads well but that we did not write.
var errAltered = errors.New("damaged or altered")

func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xFF
	}
	return sqlite3.SQLITE_OK
}

// explain adds the cause and the next step to a storage failure.
func (s *Store) explain(err error) error {
	var cause, next string
	switch code := resultCode(err); {
	case err == nil:
		return nil
	case code == sqlite3.SQLITE_FULL:
		cause, next = "its disk is full", "free some space and try again"
	case code == sqlite3.SQLITE_READONLY:
		cause, next = "it is read-only", "give yourself write access to the file and its folder, or use another with --db"
	case code == sqlite3.SQLITE_CANTOPEN || code == sqlite3.SQLITE_PERM:
		cause, next = "it cannot be opened", "check that it is a file and that you may read and write it and its folder, or use another with --db"
	case code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB:
		cause, next = "it is corrupt, or not a database", "restore a copy made by `mcpadmit backup`, or use another with --db"
	case code == sqlite3.SQLITE_BUSY:
		cause, next = fmt.Sprintf("another program has held it for %s", lockWait), "close that program and try again"
	case code == sqlite3.SQLITE_IOERR:
		cause, next = "its disk failed or is full", "check the disk and its free space, then try again"
	case errors.Is(err, errAltered):
		cause, next = "its contents are not as mcpadmit wrote them", "run `mcpadmit verify`, and restore a backup"
	default:
		cause, next = "storage failed", "run `mcpadmit verify`"
	}
	return fmt.Errorf("cannot use the database %s: %s (%w); nothing was changed; %s", s.path, cause, err, next)
}

// ErrReplaced is matched by the error of a store whose file is no longer the one that it opened.
var ErrReplaced = errors.New("was removed, emptied or replaced while it was open")

func (s *Store) noteFiles() error {
	target, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return err
	}
	s.walPath = target + "-wal"
	s.wal, _ = os.Stat(s.walPath) // A read-only database may have none.
	s.file, err = os.Stat(s.path)
	return err
}

// checkFiles gives the time at which the file was last written. An open database outlives its name: it
// would show nothing that is written to its successor, and what it stored would be lost.
func (s *Store) checkFiles() (written time.Time, err error) {
	if s.file == nil {
		return written, nil
	}
	now, err := os.Stat(s.path)
	if err != nil || !os.SameFile(now, s.file) || now.Size() == 0 && s.file.Size() > 0 {
		return written, s.Replaced()
	}
	if s.wal != nil {
		if wal, err := os.Stat(s.walPath); err != nil || !os.SameFile(wal, s.wal) {
			return written, s.Replaced()
		}
	}
	return now.ModTime(), nil
}

// Replaced is the error for a file that is no longer the one that was opened.
func (s *Store) Replaced() error {
	return fmt.Errorf("the database %s %w; start again", s.path, ErrReplaced)
}
