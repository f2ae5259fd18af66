package review

import (
	"errors"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/ledger"
)

// OpenToMonitor is Open for unattended checks, where a mistyped path would look like a quiet fleet.
// It refuses a database that is missing or has no server.
func OpenToMonitor(options Options) (*Workbench, error) {
	w, err := openExisting(options)
	if err != nil {
		return nil, err
	}
	names, err := w.Names()
	if err == nil && len(names) == 0 {
		err = records.Invalidf("the database %s is empty, so there is nothing to check; name yours with --db", w.Path())
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// openExisting never creates a database.
func openExisting(options Options) (*Workbench, error) {
	if !Exists(options.Path) {
		path, _ := options.path()
		return nil, records.Invalidf("there is no database at %s; name one with --db", path)
	}
	return Open(options)
}

// readIfExists reads the database if there is one, and otherwise does nothing.
func readIfExists(options Options, use func(*ledger.Ledger, *store.Tx) error) error {
	if !Exists(options.Path) {
		return nil
	}
	w, err := Open(options)
	if err != nil {
		return err
	}
	return errors.Join(w.ledger.Read(func(tx *store.Tx) error { return use(w.ledger, tx) }), w.Close())
}
