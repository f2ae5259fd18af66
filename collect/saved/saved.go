// Package saved turns replies that someone saved from an MCP server into a snapshot.
//
// A document holds JSON-RPC replies, bare results or bare arrays of tools, one after another, in
// batches, or as a server-sent event stream. Requests and notifications may lie between them.
// Encoding, layout and the order of pages never change the hashes.
package saved

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpadmit/records"
)

// Read takes one listing from paths, each a file, a folder of .json files, or "-" for stdin.
// Every failure matches records.ErrInvalid.
func Read(paths []string, stdin io.Reader) (records.Snapshot, error) {
	if len(paths) == 0 {
		return records.Snapshot{}, records.Invalidf("no saved replies were named; give a file, a folder or -")
	}
	var replies listing
	room := int64(records.MaxListingBytes)
	for _, path := range paths {
		files, err := expand(path)
		if err != nil {
			return records.Snapshot{}, err
		}
		for _, file := range files {
			document, err := load(file, stdin, room)
			if err == nil {
				err = replies.add(displayName(file), document)
			}
			if err != nil {
				return records.Snapshot{}, err
			}
			room -= int64(len(document))
		}
	}
	if len(paths) > 1 {
		return replies.snapshot(fmt.Sprintf("%s and %d more", displayName(paths[0]), len(paths)-1))
	}
	return replies.snapshot(displayName(paths[0]))
}

// Line reads one server of a census: {"name": "...", "tools": [...]}, which may also have
// instructions, prompts, resources and resourceTemplates. Other fields are ignored.
// The name is returned with an error too, if it could be read. The snapshot does not refer to line.
func Line(line []byte) (name string, snapshot records.Snapshot, err error) {
	const subject = "the line"
	const advice = `write each server on one line as {"name": "...", "tools": [...]}`
	if len(line) > records.MaxListingBytes {
		return "", snapshot, tooLarge(subject)
	}
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	var values scanner
	values.reset(line)
	if values.decoder.PeekKind() != '{' {
		return "", snapshot, records.Invalidf("%s is not a JSON object; %s", subject, advice)
	}
	server, err := values.object(0)
	name = server.text("name")
	switch {
	case err != nil:
		return name, snapshot, records.Invalidf("%s: %s; %s", subject, describe(err), advice)
	case len(bytes.TrimSpace(line[values.offset():])) > 0:
		return name, snapshot, records.Invalidf("%s goes on after its object; %s", subject, advice)
	}
	var replies listing
	// Parts are copied out of the line, so the caller can use its buffer again.
	if err := replies.addParts(subject, server); err != nil {
		return name, snapshot, err
	}
	if len(replies.replies) == 0 {
		return name, snapshot, records.Invalidf(`%s has no "tools"; %s`, subject, advice)
	}
	snapshot, err = replies.snapshot(subject)
	return name, snapshot, err
}

func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

func expand(path string) ([]string, error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Opening it gives the error again.
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	var files []string
	for _, entry := range entries {
		// macOS leaves a hidden ._NAME beside each file in an archive.
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && strings.EqualFold(filepath.Ext(name), ".json") {
			files = append(files, filepath.Join(path, name))
		}
	}
	if len(files) == 0 {
		return nil, records.Invalidf("%s has no .json files; name the folder or the file that holds the replies", path)
	}
	// Shorter first keeps tools-2.json ahead of tools-10.json.
	slices.SortStableFunc(files, func(a, b string) int { return len(a) - len(b) })
	return files, nil
}

// load reads at most one byte more than there is room for.
func load(path string, stdin io.Reader, room int64) ([]byte, error) {
	source, name := stdin, displayName(path)
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, unreadable(name, err)
		}
		defer func() { _ = file.Close() }()
		source = file
	} else if stdin == nil {
		return nil, records.Invalidf("standard input cannot be read here; name a file or a folder")
	}
	var document bytes.Buffer
	if file, isFile := source.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			if info.Size() > room {
				return nil, tooLarge(name)
			}
			document.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	switch size, err := document.ReadFrom(io.LimitReader(source, room+1)); {
	case err != nil:
		return nil, unreadable(name, err)
	case size > room:
		return nil, tooLarge(name)
	}
	return document.Bytes(), nil
}

func unreadable(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return records.Invalidf("cannot read %s: %w; check the path", name, err)
}

func tooLarge(name string) error {
	return records.Invalidf("%s takes the listing past the limit of %d MiB; ask the operator to split the server", name,
		records.MaxListingBytes>>20)
}
