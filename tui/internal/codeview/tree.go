// Package codeview turns locked code into the pages of the Code screen. Load, Tree.Page and
// Tree.Search are slow, and run off the screen's goroutine. Drawing a line is quick.
package codeview

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/code"
)

// View is a kind of page.
type View int

// The views.
const (
	Overview View = iota
	Matches
	Inventory
	Changes
	Source
	RawSource
)

// Place names a page. Package is nil for those of the whole tree.
type Place struct {
	View    View
	Package *Package
	File    string
}

// Title names the page.
func (place Place) Title() string {
	switch place.View {
	case Overview:
		return "Overview"
	case Matches:
		return "Matches"
	case Inventory:
		return place.Package.Label()
	default:
	}
	if place.Package.Own {
		return place.File
	}
	return place.Package.Name + "/" + place.File
}

// Link is a line of a page: by its place in the raw file, or else by its number as it is shown.
type Link struct {
	Place
	Raw, Column, Shown int
}

// Package is one release of the tree, with what was found in it.
type Package struct {
	code.Package
	Summary code.Summary
	// Change is nil if the approved tree has the same release.
	Change *code.Change
	Items  []code.Item
	// Changed lists the files that have hunks, most important first.
	Changed []string
	Hunks   map[string][]code.Hunk
	// Paths lists all files of own code, and of a dependency those that changed.
	Paths []string
}

// Tree is a server's locked code. It does not change once it is loaded.
type Tree struct {
	// Packages has own code first, then what must be seen, then what else changed.
	Packages []*Package
	Diff     code.Diff
	// Parts holds what can be marked on each page of changes or items, and PlaceOf the page of each part.
	Parts   map[Place][]records.CodePart
	PlaceOf map[records.Hash]Place

	// review is only asked what the parts are, which marks do not change.
	review *review.CodeReview
}

type release struct{ name, version string }

// Load reads a case's locked code, and compares it with the approved code if there is any.
func Load(ctx context.Context, w *review.Workbench, c *review.Case, progress func(string)) (*Tree, error) {
	name := c.Server.Name
	_, present, err := w.CodeTrees(ctx, name)
	if err != nil {
		return nil, err
	}
	inventory, err := w.Inventory(ctx, name, progress)
	if err != nil {
		return nil, err
	}
	tree := &Tree{review: c.Code, Parts: map[Place][]records.CodePart{}, PlaceOf: map[records.Hash]Place{}}
	if approved := c.Code.Approved; approved != nil && approved.TreeSHA256 != c.Code.Lock.TreeSHA256 {
		if tree.Diff, err = w.CodeDiff(ctx, name, progress); err != nil {
			return nil, err
		}
	}
	tree.sort(present, inventory)
	for _, pkg := range tree.Packages {
		var files []code.File
		if pkg.Own {
			if files, err = pkg.files(); err != nil {
				return nil, err
			}
		}
		pkg.Paths = pkg.paths(files)
	}
	return tree, nil
}

// sort files every item and hunk under its package.
func (t *Tree) sort(present code.Tree, inventory code.Inventory) {
	known := map[release]*Package{}
	find := func(name, version string) *Package {
		key := release{name, version}
		if known[key] == nil {
			known[key] = &Package{Package: code.Package{Name: name, Version: version}, Hunks: map[string][]code.Hunk{}}
			t.Packages = append(t.Packages, known[key])
		}
		return known[key]
	}
	for _, pkg := range present {
		find(pkg.Name, pkg.Version).Package = pkg
	}
	for _, summary := range inventory.Packages {
		find(summary.Name, summary.Version).Summary = summary
	}
	for _, item := range inventory.Items {
		pkg := find(item.Package, item.Version)
		pkg.Items = append(pkg.Items, item)
	}
	for _, change := range t.Diff.Packages {
		if change.To != "" {
			find(change.Name, change.To).Change = &change
		}
	}
	for _, hunk := range t.Diff.Hunks {
		pkg := find(hunk.Package, hunk.Version)
		if pkg.Hunks[hunk.File] == nil {
			pkg.Changed = append(pkg.Changed, hunk.File)
		}
		pkg.Hunks[hunk.File] = append(pkg.Hunks[hunk.File], hunk)
		t.addPart(Place{Changes, pkg, hunk.File}, t.review.HunkPart(hunk))
	}
	t.addInventoryParts()
	t.orderPackages()
}

func (t *Tree) addPart(place Place, part records.CodePart) {
	t.Parts[place], t.PlaceOf[part.ID] = append(t.Parts[place], part), place
}

func (t *Tree) addInventoryParts() {
	required := map[records.Hash]bool{}
	for _, part := range t.review.Required {
		required[part.ID] = true
	}
	for _, pkg := range t.Packages {
		place := Place{View: Inventory, Package: pkg}
		if part := t.review.InventoryPart(pkg.Name, pkg.Version); required[part.ID] {
			t.addPart(place, part)
		}
		for _, item := range pkg.Items {
			if part := t.review.ItemPart(item); required[part.ID] {
				t.addPart(place, part)
			}
		}
	}
}

func (t *Tree) orderPackages() {
	rank := map[*Package]int{}
	for _, pkg := range t.Packages {
		if pkg.Change != nil {
			rank[pkg] = 1
		}
	}
	for _, part := range t.review.Required {
		rank[t.PlaceOf[part.ID].Package] = 2
	}
	for _, pkg := range t.Packages {
		if pkg.Own {
			rank[pkg] = 3
		}
	}
	slices.SortStableFunc(t.Packages, func(a, b *Package) int {
		return cmp.Or(rank[b]-rank[a], cmp.Compare(a.Name, b.Name))
	})
}

// Label is the package's name and version.
func (p *Package) Label() string { return p.Name + " " + p.Version }

func (p *Package) files() ([]code.File, error) {
	if p.Load == nil {
		return nil, fmt.Errorf("%s is for another platform: it is locked, and was not downloaded", p.Label())
	}
	return p.Load()
}

// paths lists the files that changed, then code, then the rest.
func (p *Package) paths(files []code.File) []string {
	var programs, rest []string
	for _, file := range files {
		switch {
		case p.Hunks[file.Path] != nil:
		case isProgram(file.Path):
			programs = append(programs, file.Path)
		default:
			rest = append(rest, file.Path)
		}
	}
	slices.Sort(programs)
	slices.Sort(rest)
	return slices.Concat(p.Changed, programs, rest)
}

func isProgram(path string) bool {
	language := code.Language(path)
	return language == "javascript" || language == "python"
}

// PlaceOf is the page that the list opens for a file.
func (p *Package) PlaceOf(path string) Place {
	if p.Hunks[path] != nil {
		return Place{Changes, p, path}
	}
	return Place{Source, p, path}
}

// Match is a file that has the words of a search.
type Match struct {
	// Link is the first place that has them.
	Link
	Count   int
	Excerpt string
}

// Search finds some lower-case words in every file that was downloaded, own code first.
func (t *Tree) Search(ctx context.Context, query string, progress func(string)) (matches []Match, err error) {
	for i, pkg := range t.Packages {
		if pkg.Load == nil {
			continue
		}
		progress(fmt.Sprintf("%d of %d, %s", i+1, len(t.Packages), pkg.Name))
		files, err := pkg.Load()
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		for _, file := range files {
			if match, found := search(file.Data, query); found {
				match.Place = Place{Source, pkg, file.Path}
				matches = append(matches, match)
			}
		}
	}
	return matches, nil
}

func search(data []byte, query string) (Match, bool) {
	const around = 40
	folded := Fold(string(data))
	at := strings.Index(folded, query)
	if at < 0 {
		return Match{}, false
	}
	start := bytes.LastIndexByte(data[:at], '\n') + 1
	excerpt, _, _ := strings.Cut(string(data[max(start, at-around):min(at+len(query)+around, len(data))]), "\n")
	return Match{
		Link:  Link{Raw: bytes.Count(data[:at], []byte("\n")) + 1, Column: at - start + 1},
		Count: strings.Count(folded, query), Excerpt: strings.TrimSpace(strings.ToValidUTF8(excerpt, "")),
	}, true
}

// Fold lowers only ASCII letters, so that every byte keeps its offset.
func Fold(text string) string {
	folded := []byte(text)
	for i, letter := range folded {
		if 'A' <= letter && letter <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}
