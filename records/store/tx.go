package store

import (
	"context"
	"database/sql"
	"time"

	"mcpadmit/records"
)

const (
	beginRead  = "BEGIN"
	beginWrite = "BEGIN IMMEDIATE"
)

// connection keeps its statements prepared. It connects on first use.
type connection struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// written is the file's time of change at the last transaction.
	written time.Time
}

func (c *connection) close() {
	for _, statement := range c.statements {
		_ = statement.Close()
	}
	if c.conn != nil {
		_ = c.conn.Close()
	}
	*c = connection{}
}

// Tx is a transaction. After its first failure every read gives nothing and every write is
// skipped, and that failure is the transaction's result, so callers need not check each step.
type Tx struct {
	store      *Store
	connection *connection
	err        error
	writes     []write
}

// Read runs use on one consistent view of the file.
func (s *Store) Read(use func(*Tx) error) error { return s.transact(beginRead, use) }

// Write runs one action. The entry, which use may complete, is appended to the log in the same
// transaction, unless the action changed no fact.
func (s *Store) Write(entry *records.LogEntry, use func(*Tx) error) error {
	return s.transact(beginWrite, func(tx *Tx) error {
		if err := use(tx); err != nil {
			return err
		}
		tx.LogWrites(entry)
		return nil
	})
}

// LogWrites gives the facts that were changed so far an entry of their own, so that an action on
// several servers appears in the history of each.
func (tx *Tx) LogWrites(entry *records.LogEntry) {
	if len(tx.writes) > 0 {
		tx.appendToLog(entry)
		tx.writes = nil
	}
}

func (s *Store) transact(begin string, use func(*Tx) error) error {
	if begin == beginWrite {
		s.writing.Lock()
		defer s.writing.Unlock()
	}
	written, err := s.checkFiles()
	if err != nil {
		return err
	}
	c := <-s.idle
	defer func() { s.idle <- c }()
	if c.conn == nil {
		conn, err := s.db.Conn(context.Background())
		if err != nil {
			return s.explain(err)
		}
		*c = connection{conn, map[string]*sql.Stmt{}, written}
	}
	tx := &Tx{store: s, connection: c}
	if !written.Equal(c.written) {
		// SQLite would go on reading its cached pages of a file that another program has overwritten.
		tx.script("PRAGMA shrink_memory")
		c.written = written
	}
	if tx.exec(begin); tx.err != nil {
		return s.explain(tx.err)
	}
	committed := false
	defer func() {
		if !committed {
			// SQLite has already rolled back after some failures, and then refuses to again.
			_, _ = c.conn.ExecContext(context.Background(), "ROLLBACK")
		}
	}()
	if err := use(tx); err != nil && tx.err == nil {
		return err
	}
	tx.exec("COMMIT")
	committed = tx.err == nil
	return s.explain(tx.err)
}

func (tx *Tx) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

func (tx *Tx) prepare(query string) (*sql.Stmt, bool) {
	statement := tx.connection.statements[query]
	if statement == nil && tx.err == nil {
		if statement, tx.err = tx.connection.conn.PrepareContext(context.Background(), query); tx.err == nil {
			tx.connection.statements[query] = statement
		}
	}
	return statement, tx.err == nil
}

// exec reports whether the statement changed a row.
func (tx *Tx) exec(query string, args ...any) bool {
	statement, ok := tx.prepare(query)
	if !ok {
		return false
	}
	result, err := statement.Exec(args...)
	if tx.fail(err); err != nil {
		return false
	}
	changed, _ := result.RowsAffected()
	return changed > 0
}

func (tx *Tx) script(statements string) {
	if tx.err == nil {
		_, tx.err = tx.connection.conn.ExecContext(context.Background(), statements)
	}
}

// rows scans each row into columns, then calls each.
func (tx *Tx) rows(query string, args []any, each func(), columns ...any) {
	statement, ok := tx.prepare(query)
	if !ok {
		return
	}
	rows, err := statement.Query(args...)
	if tx.fail(err); err != nil {
		return
	}
	defer func() { tx.fail(rows.Close()) }()
	for tx.err == nil && rows.Next() {
		if tx.fail(rows.Scan(columns...)); tx.err == nil {
			each()
		}
	}
	tx.fail(rows.Err())
}

func (tx *Tx) row(query string, args []any, columns ...any) (found bool) {
	tx.rows(query, args, func() { found = true }, columns...)
	return found
}
