package records

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Listing is all that a server shows to one authorization context, sorted by kind and name.
type Listing []Definition

// Of is the part of the listing that has one kind.
func (l Listing) Of(kind Kind) Listing {
	start, _ := slices.BinarySearchFunc(l, Ref{Kind: kind}, Definition.Compare)
	end := start
	for end < len(l) && l[end].Kind == kind {
		end++
	}
	return l[start:end:end]
}

// Find looks a definition up by kind and name.
func (l Listing) Find(ref Ref) (Definition, bool) {
	if at, found := slices.BinarySearchFunc(l, ref, Definition.Compare); found {
		return l[at], true
	}
	return Definition{}, false
}

// Pinned is the part of the listing whose change counts as drift.
func (l Listing) Pinned() Listing {
	return slices.DeleteFunc(slices.Clone(l), func(d Definition) bool { return !d.Pinned() })
}

// Hashes maps the names of one kind to their hashes.
func (l Listing) Hashes(kind Kind) map[string]Hash {
	hashes := map[string]Hash{}
	for _, definition := range l.Of(kind) {
		hashes[definition.Name] = definition.SHA256
	}
	return hashes
}

// SetSHA256 is the hash of the canonical map from tool names to their hashes.
func (l Listing) SetSHA256() Hash {
	set := []byte{'{'}
	for i, tool := range l.Of(KindTool) {
		if i > 0 {
			set = append(set, ',')
		}
		set, _ = jsontext.AppendQuote(set, tool.Name)
		set = append(append(append(set, `:"`...), tool.SHA256...), '"')
	}
	return HashOf(append(set, '}'))
}

// InstructionsSHA256 is the hash of the instructions' UTF-8 bytes, or "" if there are none.
func (l Listing) InstructionsSHA256() Hash {
	instructions, _ := l.Find(Ref{Kind: KindInstructions})
	return instructions.SHA256
}

// PinSHA256 is one hash for all pinned text. Two listings differ exactly when it does.
func (l Listing) PinSHA256() Hash {
	var pinned []byte
	for _, definition := range l {
		if definition.Pinned() {
			pinned = append(append(pinned, definition.Kind...), definition.SHA256...)
		}
	}
	return HashOf(pinned)
}

// Merge joins listings. A name appears once for each distinct text that it has.
func Merge(listings ...Listing) Listing {
	if len(listings) == 1 {
		return listings[0]
	}
	merged := slices.Concat(listings...)
	slices.SortFunc(merged, compareDefinitions)
	return slices.CompactFunc(merged, func(a, b Definition) bool { return a.Kind == b.Kind && a.SHA256 == b.SHA256 })
}

func compareDefinitions(a, b Definition) int {
	return cmp.Or(a.Compare(b.Ref), cmp.Compare(a.SHA256, b.SHA256))
}
