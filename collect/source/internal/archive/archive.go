// Package archive reads the files of a package into memory. What it reads is hostile: it keeps to
// stated limits, and refuses links and paths that leave the package.
package archive

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcpadmit/records"
)

// The limits on one package.
const (
	MaxBytes = 512 << 20
	MaxFiles = 50_000
)

// File is a regular file. Its Path has slashes, and lies inside the package.
type File struct {
	Path       string
	Data       []byte
	Executable bool
}

// Set gathers files within the limits. A later file replaces an earlier one with its path, as it
// does when a package manager unpacks them.
type Set struct {
	files   map[string]File
	entries int
	bytes   int64
}

// Add reads one file whose size is known beforehand.
func (s *Set) Add(name string, size int64, executable bool, content io.Reader) error {
	clean := path.Clean(name)
	if strings.ContainsAny(name, "\\\x00") || !fs.ValidPath(clean) || !filepath.IsLocal(clean) {
		return leaves(name)
	}
	if err := s.count(size); err != nil {
		return err
	}
	file := File{Path: clean, Data: make([]byte, size), Executable: executable}
	if _, err := io.ReadFull(content, file.Data); err != nil {
		return damaged(err)
	}
	if s.files == nil {
		s.files = map[string]File{}
	}
	s.files[clean] = file
	return nil
}

func (s *Set) count(size int64) error {
	s.entries++
	if s.entries > MaxFiles {
		return records.Invalidf("it has more than %d files, which is the limit", MaxFiles)
	}
	if size < 0 || size > MaxBytes-s.bytes {
		return records.Invalidf("it is larger than %d MB unpacked, which is the limit", MaxBytes>>20)
	}
	s.bytes += size
	return nil
}

// Files is sorted by path.
func (s *Set) Files() []File {
	return slices.SortedFunc(maps.Values(s.files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

func leaves(name string) error {
	return records.Invalidf("its path %q leaves the package's folder", name)
}

func damaged(cause error) error { return records.Invalidf("it is not a whole archive (%w)", cause) }

// ReadTarball reads a gzipped tar file, and drops the first part of each path as npm does.
func ReadTarball(r io.Reader) ([]File, error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, damaged(err)
	}
	var set Set
	// Headers have a size too, which no entry states.
	reader := tar.NewReader(io.LimitReader(unzipped, 2*MaxBytes))
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return set.Files(), nil
		}
		if err != nil {
			return nil, damaged(err)
		}
		if err := set.addEntry(header, reader); err != nil {
			return nil, err
		}
	}
}

func (s *Set) addEntry(header *tar.Header, content io.Reader) error {
	if path.IsAbs(header.Name) || slices.Contains(strings.Split(header.Name, "/"), "..") {
		return leaves(header.Name)
	}
	_, name, _ := strings.Cut(header.Name, "/")
	switch header.Typeflag {
	case tar.TypeSymlink, tar.TypeLink:
		return records.Invalidf("its %q is a link, to %q", header.Name, header.Linkname)
	case tar.TypeDir, tar.TypeXGlobalHeader:
		return s.count(0)
	case tar.TypeReg:
		if name == "" {
			return s.count(header.Size)
		}
		return s.Add(strings.TrimLeft(name, "/"), header.Size, header.Mode&0o111 != 0, content)
	}
	return records.Invalidf("its %q is neither a file nor a folder", header.Name)
}

// ReadFolder follows no link: each becomes a file that says where it points.
func ReadFolder(dir string) ([]File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // Nothing was written.
	var set Set
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return set.addFrom(root, name, entry)
	})
	return set.Files(), err
}

func (s *Set) addFrom(root *os.Root, name string, entry fs.DirEntry) error {
	if entry.Type() == fs.ModeSymlink {
		target, err := root.Readlink(name)
		if err != nil {
			return err
		}
		text := fmt.Sprintf("link to %s\n", target)
		return s.Add(name, int64(len(text)), false, strings.NewReader(text))
	}
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	return s.Add(name, info.Size(), info.Mode()&0o111 != 0, file)
}
