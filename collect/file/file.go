// Package file reads files up to a limit, so that a wrong path cannot use up the memory.
package file

import (
	"io"
	"os"

	"mcpadmit/records"
)

// Limit is a number of bytes.
type Limit int64

// The limits. docs/formats.md states them.
const (
	// Settings is for keys, certificates and other programs' settings.
	Settings Limit = 8 << 20
	// Document is for a worksheet, a report or a saved reply.
	Document Limit = records.MaxListingBytes
	// Records leaves room for several listings, each at the limit.
	Records Limit = 4 * records.MaxListingBytes
)

// Read reads a file. Its errors match records.ErrInvalid.
func Read(path string, limit Limit) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, records.Invalidf("%w; check the path", err)
	}
	defer func() { _ = file.Close() }()
	return ReadFrom(path, file, limit)
}

// ReadFrom is Read for what is open already. It refuses a large file without reading it.
func ReadFrom(name string, from io.Reader, limit Limit) ([]byte, error) {
	tooLarge := records.Invalidf("%s is over the limit of %d MiB; check that it is the right file", name, limit>>20)
	if file, isFile := from.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Size() > int64(limit) {
			return nil, tooLarge
		}
	}
	data, err := io.ReadAll(io.LimitReader(from, int64(limit)+1))
	switch {
	case err != nil:
		return nil, records.Invalidf("%w; name a file", err)
	case len(data) > int(limit):
		return nil, tooLarge
	}
	return data, nil
}
