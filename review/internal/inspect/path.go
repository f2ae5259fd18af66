package inspect

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/collect/source"
	"mcpadmit/records"
	"mcpadmit/scoring/code"
)

// Path reads an archive or a folder. What lies in node_modules is dependencies.
func Path(path string) (code.Tree, error) {
	files, err := readPath(path)
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == path {
			err = cause.Err
		}
		return nil, records.Invalidf("cannot read %s: %w; name a package's archive or folder", path, err)
	}
	if len(files) == 0 {
		return nil, records.Invalidf("%s holds no files; name a package's archive or folder", path)
	}
	byFolder := map[string][]code.File{"": nil}
	for _, file := range files {
		folder := packageFolder.FindString(file.Path)
		byFolder[folder] = append(byFolder[folder], code.File{Path: file.Path[len(folder):], Data: file.Data})
	}
	var tree code.Tree
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		p := describe(byFolder[folder])
		if p.Own = folder == ""; p.Own {
			p.Name = cmp.Or(p.Name, baseName(path))
		} else {
			// Node finds a dependency by its folder, whatever its manifest says.
			p.Name = packageFolder.FindStringSubmatch(folder)[1]
		}
		tree = append(tree, p)
	}
	return tree, nil
}

// packageFolder matches the start of a path up to the innermost package that holds it.
var packageFolder = regexp.MustCompile(`^(?:.*/)?node_modules/((?:@[^/]+/)?[^/@][^/]*)/`)

func baseName(path string) string {
	absolute, _ := filepath.Abs(path)
	return filepath.Base(cmp.Or(absolute, path))
}

func readPath(path string) ([]source.File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return source.ReadFolder(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	return source.ReadArchive(file)
}

// describe names a package by its manifest, and digests its files.
func describe(files []code.File) code.Package {
	var manifest struct{ Name, Version string }
	digest := sha256.New()
	for _, file := range files {
		fmt.Fprintf(digest, "%q %x\n", file.Path, sha256.Sum256(file.Data))
		if file.Path == "package.json" {
			// The inventory lists a manifest that cannot be read.
			_ = json.Unmarshal(bytes.TrimPrefix(file.Data, []byte("\uFEFF")), &manifest)
		}
		info, isWheel := strings.CutSuffix(file.Path, ".dist-info/METADATA")
		if isWheel && !strings.Contains(info, "/") && manifest.Name == "" {
			name, version, _ := strings.Cut(info, "-")
			manifest.Name, manifest.Version = strings.ToLower(strings.ReplaceAll(name, "_", "-")), version
		}
	}
	return code.Package{
		Name: manifest.Name, Version: manifest.Version, Digest: fmt.Sprintf("%x", digest.Sum(nil)),
		Load: func() ([]code.File, error) { return files, nil },
	}
}
