// Package files reads and writes the files that a person names.
package files

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"mcpadmit/collect/file"
	"mcpadmit/records"
)

// Read reads a file that may hold records.
func Read(path string) ([]byte, error) { return file.Read(path, file.Records) }

// Write replaces a file in one step, so that no reader meets half of it. A file that exists
// keeps its permissions, and a link keeps pointing at it.
func Write(path string, body []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := os.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode()
		switch {
		case mode.IsDir():
			return records.Invalidf("%s is a folder; name a file in it", path)
		case !mode.IsRegular():
			// A device or a pipe must not be replaced.
			return os.WriteFile(path, body, mode.Perm())
		case isDatabase(path):
			return records.Invalidf("%s is a database, and would be lost; name another file", path)
		}
	}
	if err := atomicwriter.WriteFile(path, body, mode.Perm()); err != nil {
		return fmt.Errorf("cannot write %s: %w; it was left as it was. Check that its folder exists and is yours to write", path, err)
	}
	return nil
}

func isDatabase(path string) bool {
	const magic = "SQLite format 3\x00"
	opened, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = opened.Close() }()
	start, _ := io.ReadAll(io.LimitReader(opened, int64(len(magic))))
	return string(start) == magic
}

// Same reports whether two paths name one file.
func Same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// IfExists is the path, or "" if nothing is there.
func IfExists(path string) string {
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}
