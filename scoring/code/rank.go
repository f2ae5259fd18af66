package code

import (
	"cmp"
	"slices"
)

// tier is how important a hunk is. The lowest comes first.
type tier int

const (
	bringsNewItem tier = iota
	repeatsNewItem
	// Every item of an added package is new, so these would bury the rest.
	inAddedPackage
	hasKnownItem
	hasNoItem
	isProse
)

// rank sorts hunks by tier, then by the kind of their most important item, with the server's own first.
func rank(hunks []Hunk) {
	type standing struct {
		tier tier
		kind int
		hunk Hunk
	}
	type packageItem struct {
		name  string
		kind  Kind
		value string
	}
	seen := map[packageItem]bool{}
	standings := make([]standing, len(hunks))
	for i, h := range hunks {
		s := standing{tier: h.tierWithoutItems(), hunk: h}
		if s.tier == repeatsNewItem {
			s.kind = len(Kinds)
		}
		for _, item := range h.Items {
			key := packageItem{h.Package, item.Kind, item.Value}
			t, kind := h.tierOf(item, seen[key]), kindOrder(item.Kind)
			seen[key] = true
			if t < s.tier || t == s.tier && kind < s.kind {
				s.tier, s.kind = t, kind
			}
		}
		standings[i] = s
	}
	slices.SortStableFunc(standings, func(a, b standing) int {
		return cmp.Or(cmp.Compare(a.tier, b.tier), a.kind-b.kind, trueFirst(a.hunk.Own, b.hunk.Own))
	})
	for i, s := range standings {
		hunks[i] = s.hunk
	}
}

func (h Hunk) tierWithoutItems() tier {
	switch {
	case h.New && h.inAddedPackage:
		return inAddedPackage
	case h.New:
		return repeatsNewItem
	case h.isProse:
		return isProse
	}
	return hasNoItem
}

func (h Hunk) tierOf(item HunkItem, isRepeat bool) tier {
	switch {
	case !item.New:
		return hasKnownItem
	case h.inAddedPackage && item.Kind != KindInstallScript:
		return inAddedPackage
	case isRepeat:
		return repeatsNewItem
	}
	return bringsNewItem
}
