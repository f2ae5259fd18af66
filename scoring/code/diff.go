package code

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync/atomic"

	"mcpadmit/records"
	"mcpadmit/scoring/code/internal/align"
)

// Diff is all the code that differs between two trees.
type Diff struct {
	// ChangedLines counts the lines removed and added, as they are shown.
	ChangedLines int      `json:"changedLines"`
	Packages     []Change `json:"packages"`
	// Hunks has the most important first.
	Hunks []Hunk `json:"hunks"`
}

// Change is a package that differs. From is empty if it was added, and To if it was removed.
type Change struct {
	Name       string `json:"name"`
	From       string `json:"from"`
	To         string `json:"to"`
	FromDigest string `json:"fromDigest"`
	ToDigest   string `json:"toDigest"`
	Own        bool   `json:"own"`
	// Inspected is not set for a package that was removed, or is for another platform.
	Inspected    bool `json:"inspected"`
	ChangedLines int  `json:"changedLines"`
}

// Hunk is a run of changed lines. Its text is outside text, and not yet safe for a terminal.
type Hunk struct {
	// ID is the same wherever these two releases are compared, and for no other bytes.
	ID      string `json:"id"`
	Package string `json:"package"`
	Version string `json:"version"`
	Own     bool   `json:"own"`
	File    string `json:"file"`
	// OldFile is set if the file was renamed.
	OldFile string `json:"oldFile,omitzero"`
	// Line is in the new file's own lines, or in the old file's if it was removed.
	Line int `json:"line"`
	// Removed is spelled with the new file's names for variables, if the hunk is re-printed.
	Removed []string `json:"removed"`
	Added   []string `json:"added"`
	// Before and After are the unchanged lines around it.
	Before []string `json:"before"`
	After  []string `json:"after"`
	// OldStart and NewStart count from 1 in the lines that are shown.
	OldStart  int      `json:"oldStart"`
	NewStart  int      `json:"newStart"`
	Reprinted bool     `json:"reprinted"`
	Notes     []string `json:"notes"`
	// Items are those on the added lines.
	Items []HunkItem `json:"items"`
	// New is set if it brings a new item.
	New bool `json:"new"`

	isProse, inAddedPackage bool
}

// HunkItem is an item on an added line.
type HunkItem struct {
	Kind  Kind   `json:"kind"`
	Value string `json:"value"`
	New   bool   `json:"new"`
	// At is an index into Added.
	At int `json:"at"`
}

// Required reports whether the review of an upgrade must see the hunk.
func (h Hunk) Required() bool { return h.Own || h.New }

// Compare gives every difference between two trees. Every changed file has at least one hunk,
// except in a package that was removed or is not inspected.
func (in Inspector) Compare(ctx context.Context, before, after Tree) (Diff, error) {
	diff := Diff{Packages: []Change{}, Hunks: []Hunk{}}
	releases := slices.DeleteFunc(pairReleases(before, after), release.isUnchanged)
	for done, r := range releases {
		in.report(done, len(releases), r.latest().Name)
		change := r.change()
		if change.Inspected {
			hunks, err := in.comparePackages(ctx, r, diff.ChangedLines)
			if err != nil {
				return Diff{}, err
			}
			for _, hunk := range hunks {
				hunk.ID = hunk.identify(change)
				change.ChangedLines += len(hunk.Removed) + len(hunk.Added)
				diff.Hunks = append(diff.Hunks, hunk)
			}
		}
		diff.Packages = append(diff.Packages, change)
		diff.ChangedLines += change.ChangedLines
	}
	rank(diff.Hunks)
	return diff, nil
}

func (r release) change() Change {
	change := Change{Name: r.latest().Name, Own: r.latest().Own}
	if r.before != nil {
		change.From, change.FromDigest = r.before.Version, r.before.Digest
	}
	if r.after != nil {
		change.To, change.ToDigest, change.Inspected = r.after.Version, r.after.Digest, r.after.Load != nil
	}
	return change
}

func (h Hunk) identify(change Change) string {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q %q %d %d %q %q",
		change.FromDigest, change.ToDigest, h.OldFile, h.File, h.OldStart, h.NewStart, h.Removed, h.Added)
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

// mostChangedLines bounds the memory of a diff.
const mostChangedLines = 10_000_000

func (in Inspector) comparePackages(ctx context.Context, r release, changedSoFar int) ([]Hunk, error) {
	before, err := r.before.files()
	if err != nil {
		return nil, err
	}
	after, err := r.after.files()
	if err != nil {
		return nil, err
	}
	known, err := in.known(ctx, before)
	if err != nil {
		return nil, err
	}
	var changed atomic.Int64
	changed.Store(int64(changedSoFar))
	perFile, err := inParallel(changedFiles(before, after), func(pair filePair) ([]Hunk, error) {
		hunks, err := in.compareFiles(ctx, pair, known)
		for _, h := range hunks {
			if changed.Add(int64(len(h.Removed)+len(h.Added))) > mostChangedLines {
				return nil, records.Invalidf("with %s, more than %d lines changed, which is the limit; "+
					"choose another release",
					r.after.Name, mostChangedLines)
			}
		}
		return hunks, err
	})
	hunks := slices.Concat(perFile...)
	for i := range hunks {
		h := &hunks[i]
		h.Package, h.Version, h.Own, h.inAddedPackage = r.after.Name, r.after.Version, r.after.Own, r.before == nil
	}
	return hunks, err
}

// filePair is a file in two releases. Either is nil for a file that was added or removed.
type filePair struct{ before, after *File }

var metadataVersion = regexp.MustCompile(`^([^/-]+)-[^/]+\.dist-info/`)

// onlyFollowsVersion is true of an unchanged file in a wheel's metadata folder, which is named by the version.
func (p filePair) onlyFollowsVersion() bool {
	unversioned := func(f *File) string { return metadataVersion.ReplaceAllString(f.Path, "$1-*.dist-info/") }
	return p.before != nil && unversioned(p.before) == unversioned(p.after) && bytes.Equal(p.before.Data, p.after.Data)
}

// changedFiles pairs files by path, and the rest by content, since bundlers put a hash in the name.
func changedFiles(before, after []File) (pairs []filePair) {
	unpaired := map[string]*File{}
	for i := range before {
		unpaired[before[i].Path] = &before[i]
	}
	var removed, added []*File
	for i, file := range after {
		if old := unpaired[file.Path]; old == nil {
			added = append(added, &after[i])
		} else if !bytes.Equal(old.Data, file.Data) {
			pairs = append(pairs, filePair{old, &after[i]})
		}
		delete(unpaired, file.Path)
	}
	for _, path := range slices.Sorted(maps.Keys(unpaired)) {
		removed = append(removed, unpaired[path])
	}
	renamed, earlier := align.Renamed(contents(removed), contents(added)), map[int]*File{}
	var gone []filePair
	for i, file := range removed {
		if j, found := renamed[i]; found {
			earlier[j] = file
		} else {
			gone = append(gone, filePair{before: file})
		}
	}
	for j, file := range added {
		if pair := (filePair{earlier[j], file}); !pair.onlyFollowsVersion() {
			pairs = append(pairs, pair)
		}
	}
	return append(pairs, gone...)
}

func contents(files []*File) (plain []align.File) {
	for _, file := range files {
		plain = append(plain, align.File{Path: file.Path, Data: file.Data})
	}
	return plain
}
