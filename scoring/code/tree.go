package code

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// release is a package of the new tree and the one of the old tree that it is compared with.
// Either is nil for a package that was added or removed.
type release struct{ before, after *Package }

func (r release) isUnchanged() bool {
	return r.before != nil && r.after != nil && r.before.Digest != "" && r.before.Digest == r.after.Digest
}

func (r release) latest() *Package { return cmp.Or(r.after, r.before) }

// distinct lists each release once: the server's own first, then by name.
func (t Tree) distinct() []*Package {
	packages := make([]*Package, len(t))
	for i := range t {
		packages[i] = &t[i]
	}
	slices.SortStableFunc(packages, func(a, b *Package) int {
		return cmp.Or(trueFirst(a.Own, b.Own), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version),
			cmp.Compare(a.Digest, b.Digest), trueFirst(a.Load != nil, b.Load != nil))
	})
	return slices.CompactFunc(packages, func(a, b *Package) bool {
		return a.Name == b.Name && a.Digest == b.Digest && a.Digest != ""
	})
}

// pairReleases gives each new package the old one of its name that is nearest to it. The server's
// own packages are paired even if the name changed. Removed packages come last.
func pairReleases(before, after Tree) (releases []release) {
	key := func(p *Package) string {
		if p.Own {
			return ""
		}
		return p.Name
	}
	old, byName := before.distinct(), map[string][]*Package{}
	for _, p := range old {
		byName[key(p)] = append(byName[key(p)], p)
	}
	paired := map[*Package]bool{}
	for _, p := range after.distinct() {
		r := release{after: p}
		if candidates := byName[key(p)]; len(candidates) > 0 {
			r.before = slices.MaxFunc(candidates, func(a, b *Package) int { return nearness(p, a) - nearness(p, b) })
			paired[r.before] = true
		}
		releases = append(releases, r)
	}
	for _, p := range old {
		if !paired[p] {
			releases = append(releases, release{before: p})
		}
	}
	return releases
}

func nearness(a, b *Package) (score int) {
	const sameName, sameBytes = 1 << 8, 1 << 16
	if a.Name == b.Name {
		score += sameName
	}
	if a.Digest == b.Digest {
		score += sameBytes
	}
	others := strings.Split(b.Version, ".")
	for i, part := range strings.Split(a.Version, ".") {
		if i == len(others) || part != others[i] {
			break
		}
		score++
	}
	return score
}

// files loads a package, which may be nil or not inspected, and sorts its files.
func (p *Package) files() ([]File, error) {
	if p == nil || p.Load == nil {
		return nil, nil
	}
	files, err := p.Load()
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", strings.TrimSpace(p.Name+" "+p.Version), err)
	}
	byPath := func(a, b File) int { return cmp.Compare(a.Path, b.Path) }
	files = slices.SortedFunc(slices.Values(files), byPath)
	for i, file := range files {
		if strings.HasSuffix(file.Path, ".pyc") {
			_, files[i].hasSource = slices.BinarySearchFunc(files, File{Path: sourceOf(file.Path)}, byPath)
		}
	}
	return files, nil
}
