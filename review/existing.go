package review

import (
	"errors"
	"io"
	"os"

	"mcpadmit/records"
	"mcpadmit/records/store"
)

// openExisting never creates a database.
func openExisting(options Options) (*Workbench, error) {
	if !Exists(options.Path) {
		path, _ := options.path()
		return nil, records.Invalidf("there is no database at %s; name one with --db", path)
	}
	return Open(options)
}

// readIfExists reads the database if there is one, and otherwise does nothing.
func readIfExists(options Options, use func(*Workbench, *store.Tx) error) error {
	if !Exists(options.Path) {
		return nil
	}
	w, err := Open(options)
	if err != nil {
		return err
	}
	return errors.Join(w.store.Read(func(tx *store.Tx) error { return use(w, tx) }), w.Close())
}

// largestFile leaves room for a record of several listings, each at the limit.
const largestFile = 256 << 20

// readFile reads a file that a person named.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, records.Invalidf("%w; check the path", err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	switch {
	case err != nil:
		return nil, records.Invalidf("%w; name a file", err)
	case len(data) > largestFile:
		return nil, records.Invalidf("%s is over the limit of %d MiB; check the path", path, largestFile>>20)
	}
	return data, nil
}
