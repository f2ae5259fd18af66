package code

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"slices"

	"mcpadmit/scoring/code/internal/syntax"
)

// Inventory is what a tree's code reaches for.
type Inventory struct {
	// Items has the new ones first, then the server's own, each in the order of Kinds.
	Items    []Item    `json:"items"`
	Packages []Summary `json:"packages"`
}

// Item is a kind and value in one file, at its first place there.
type Item struct {
	Kind    Kind   `json:"kind"`
	Value   string `json:"value"`
	Package string `json:"package"`
	Version string `json:"version"`
	File    string `json:"file"`
	// Line and Column count from 1 in the file's own lines. They are 0 for a whole file.
	Line   int `json:"line"`
	Column int `json:"column"`
	// Count is the number of its places in the file.
	Count int  `json:"count"`
	Own   bool `json:"own"`
	// New is set if the package's earlier release did not have the kind and value.
	New bool `json:"new"`
	// Detail is an install script's command, a native file's format, or why a file is unreadable.
	Detail string `json:"detail,omitzero"`
}

// Required reports whether a first review must see the item.
func (i Item) Required() bool { return i.Own || i.Kind == KindInstallScript || i.Kind == KindNative }

// Summary says how much of a package there is.
type Summary struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	Digest    string `json:"digest"`
	Own       bool   `json:"own"`
	Inspected bool   `json:"inspected"`
	Files     int    `json:"files"`
	// Lines counts only those of JavaScript and Python.
	Lines int   `json:"lines"`
	Bytes int64 `json:"bytes"`
	// Lexical is set if some of its code was read by its tokens alone.
	Lexical bool `json:"lexical"`
	// Imports lists the packages and built-in modules that its code loads.
	Imports []string `json:"imports"`
}

// Inventory lists the items of a tree. If before is nil this is a first review, and none is new.
func (in Inspector) Inventory(ctx context.Context, before, after Tree) (Inventory, error) {
	inventory := Inventory{Items: []Item{}, Packages: []Summary{}}
	releases := slices.DeleteFunc(pairReleases(before, after), func(r release) bool { return r.after == nil })
	for done, r := range releases {
		in.report(done, len(releases), r.after.Name)
		isNew := func(File, syntax.Site) bool { return false }
		if before != nil && !r.isUnchanged() {
			files, err := r.before.files()
			if err != nil {
				return Inventory{}, err
			}
			known, err := in.known(ctx, files)
			if err != nil {
				return Inventory{}, err
			}
			isNew = known.lacks
		}
		if err := in.addPackage(ctx, &inventory, r.after, isNew); err != nil {
			return Inventory{}, err
		}
	}
	slices.SortStableFunc(inventory.Items, func(a, b Item) int {
		return cmp.Or(trueFirst(a.New, b.New), trueFirst(a.Own, b.Own), kindOrder(a.Kind)-kindOrder(b.Kind))
	})
	return inventory, nil
}

func (in Inspector) readAll(ctx context.Context, files []File) ([]syntax.Result, error) {
	return inParallel(files, func(file File) (syntax.Result, error) { return in.read(ctx, file, syntax.Options{}) })
}

func (in Inspector) addPackage(
	ctx context.Context, to *Inventory, p *Package, isNew func(File, syntax.Site) bool,
) error {
	files, err := p.files()
	if err != nil {
		return err
	}
	results, err := in.readAll(ctx, files)
	if err != nil {
		return err
	}
	summary := Summary{
		Name: p.Name, Version: p.Version, Digest: p.Digest, Own: p.Own, Inspected: p.Load != nil, Files: len(files),
		Imports: []string{},
	}
	for i, file := range files {
		summary.add(file, results[i])
		to.Items = append(to.Items, itemsOf(p, file, results[i].Sites, isNew)...)
	}
	slices.Sort(summary.Imports)
	summary.Imports = slices.Clone(slices.Compact(summary.Imports))
	to.Packages = append(to.Packages, summary)
	return nil
}

func (s *Summary) add(file File, result syntax.Result) {
	s.Bytes += int64(len(file.Data))
	s.Imports = append(s.Imports, result.Imports...)
	if language := file.language(); readers[language] != nil {
		s.Lexical = s.Lexical || language == languagePython
		for range bytes.Lines(file.Data) {
			s.Lines++
		}
	}
}

func itemsOf(p *Package, file File, sites []syntax.Site, isNew func(File, syntax.Site) bool) (items []Item) {
	if len(sites) == 0 {
		return nil
	}
	starts, indexes := lineStartsOf(file), map[identity]int{}
	for _, site := range sites {
		id := identify(file, site)
		if i, seen := indexes[id]; seen {
			items[i].Count++
			continue
		}
		indexes[id] = len(items)
		line, column := starts.place(site.Offset)
		items = append(items, Item{
			Kind: site.Kind, Value: site.Value, Package: p.Name, Version: p.Version, File: file.Path,
			Line: line, Column: column, Count: 1, Own: p.Own, New: isNew(file, site), Detail: site.Detail,
		})
	}
	return items
}

// identity is what makes two sites the same item.
type identity struct {
	kind           Kind
	value, content string
}

// identify tells whole files by their bytes, and install scripts by their command too.
func identify(file File, site syntax.Site) identity {
	switch {
	case site.Offset == syntax.WholeFile:
		digest := sha256.Sum256(file.Data)
		return identity{site.Kind, site.Value, string(digest[:])}
	case site.Kind == KindInstallScript:
		return identity{site.Kind, site.Value, site.Detail}
	}
	return identity{kind: site.Kind, value: site.Value}
}

// knownItems are the items of an earlier release.
type knownItems map[identity]bool

func (k knownItems) lacks(file File, site syntax.Site) bool { return !k[identify(file, site)] }

func (in Inspector) known(ctx context.Context, files []File) (knownItems, error) {
	results, err := in.readAll(ctx, files)
	known := knownItems{}
	for i, result := range results {
		for _, site := range result.Sites {
			known[identify(files[i], site)] = true
		}
	}
	return known, err
}
