package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"

	"mcpadmit/records"
)

// ReadZip reads a zip file, such as a wheel.
func ReadZip(packed []byte) ([]File, error) {
	reader, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damaged(err)
	}
	var set Set
	for _, entry := range reader.File {
		if err := set.addZipped(entry); err != nil {
			return nil, err
		}
	}
	return set.Files(), nil
}

func (s *Set) addZipped(entry *zip.File) error {
	switch entry.Mode().Type() {
	case fs.ModeDir:
		return s.count(0)
	case fs.ModeSymlink:
		return records.Invalidf("its %q is a link", entry.Name)
	}
	content, err := entry.Open()
	if err != nil {
		return damaged(err)
	}
	defer content.Close()
	return s.Add(entry.Name, int64(entry.UncompressedSize64), entry.Mode()&0o111 != 0, content)
}
