package review

import (
	"errors"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/ledger"
)

// OpenExisting is Open for a database that must be there already.
func OpenExisting(options Options) (*Workbench, error) {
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
