package osv

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/internal/web"
)

const fileLimit = 64 << 20

// ReadFiles finds the packages' advisories in JSON files, zip archives and folders of both. A file
// holds one record, an array of them or a reply of the API. With an error it gives those that it has read.
func ReadFiles(ctx context.Context, paths []string, subjects ...Subject) ([]Record, error) {
	search := search{subject: subjects[0], names: map[string]bool{}}
	for _, subject := range subjects {
		search.names[strings.ToLower(subject.Name)] = true
	}
	if len(subjects) == 1 {
		words := regexp.MustCompile(`[^a-z0-9]+`).Split(strings.ToLower(subjects[0].Name), -1)
		search.word = []byte(slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))
	}
	for _, root := range paths {
		// The separator makes the walk follow a root that is a link to a folder.
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			root += string(filepath.Separator)
		}
		search.note(root, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch extension := strings.ToLower(filepath.Ext(path)); {
			case err != nil || entry.IsDir():
				return err
			case extension == ".zip":
				search.note(path, search.readArchive(ctx, path))
			case extension == ".json" || path == root:
				search.note(path, search.read(func() (io.ReadCloser, error) { return os.Open(path) }))
			}
			return ctx.Err()
		}))
	}
	if search.err == nil && !search.sawEcosystem {
		return nil, fmt.Errorf("the OSV files hold no %s advisory at all, so their silence means nothing", search.subject.Ecosystem)
	}
	return search.found, search.err
}

type search struct {
	// subject stands for the ecosystem, which all the packages share.
	subject Subject
	names   map[string]bool
	// word is in every record of a single package, which spares decoding the many others.
	word         []byte
	sawEcosystem bool
	found        []Record
	err          error
}

// note keeps the first failure and lets the search go on, since a later file may still match.
func (s *search) note(path string, err error) {
	if s.err == nil && err != nil {
		s.err = fmt.Errorf("cannot read the OSV file %s: %w", path, err)
	}
}

func (s *search) readArchive(ctx context.Context, path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	for _, file := range archive.File {
		if ctx.Err() == nil && strings.HasSuffix(file.Name, ".json") {
			s.note(path+":"+file.Name, s.read(file.Open))
		}
	}
	return ctx.Err()
}

func (s *search) read(open func() (io.ReadCloser, error)) error {
	file, err := open()
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := web.ReadBody(file, fileLimit)
	if err != nil {
		return err
	}
	if !jsontext.Value(content).IsValid() {
		return errors.New("it is not JSON")
	}
	s.sawEcosystem = s.sawEcosystem || bytes.Contains(content, []byte(`"`+s.subject.Ecosystem+`"`))
	if !bytes.Contains(bytes.ToLower(content), s.word) {
		return nil
	}
	var document struct {
		Record  `json:",inline"`
		Records []Record `json:"vulns"`
	}
	if jsontext.Value(content).Kind() == '[' {
		err = json.Unmarshal(content, &document.Records)
	} else {
		err = json.Unmarshal(content, &document)
	}
	wanted := func(a affected) bool { return s.names[strings.ToLower(s.subject.normalize(a.Package.Name))] }
	for _, record := range append(document.Records, document.Record) {
		if slices.ContainsFunc(record.Affected, wanted) {
			s.found = append(s.found, record)
		}
	}
	return err
}
