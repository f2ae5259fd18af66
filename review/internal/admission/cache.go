package admission

import (
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/scoring/detect"
)

// Cache remembers what is costly to work out from text. Every key is a hash of the whole
// input, so an entry is never out of date.
type Cache struct {
	texts    memo[textTraits]
	peerKeys memo[[]string]
	scans    memo[[]records.Finding]
	changes  memo[[]records.Change]
	// postponed is nil unless the cache came from Postponing.
	postponed *[]func()
}

type memo[T any] struct {
	shared *lru.Cache[records.Hash, T]
	// kept holds what a postponing cache has been asked for, which must not be evicted.
	kept map[records.Hash]T
}

func newMemo[T any](size int) memo[T] {
	shared, _ := lru.New[records.Hash, T](size)
	return memo[T]{shared: shared}
}

func (m memo[T]) keeping() memo[T] { return memo[T]{m.shared, map[records.Hash]T{}} }

type textTraits struct {
	words, hidden int
	effect        records.Effect
	headerProblem string
}

// NewCache is empty.
func NewCache() *Cache {
	const listings = 64
	return &Cache{
		texts: newMemo[textTraits](2 * records.MaxTools), peerKeys: newMemo[[]string](listings),
		scans: newMemo[[]records.Finding](listings), changes: newMemo[[]records.Change](listings),
	}
}

// Postponing is a view of the cache, for one goroutine, that analyses nothing. Where it lacks a
// result it gives the zero value, so discard what was derived if Postponed has grown.
func (a *Cache) Postponing() *Cache {
	return &Cache{a.texts.keeping(), a.peerKeys.keeping(), a.scans.keeping(), a.changes.keeping(), new([]func())}
}

// Postponed counts the analyses that wait for CatchUp.
func (a *Cache) Postponed() int {
	if a.postponed == nil {
		return 0
	}
	return len(*a.postponed)
}

// CatchUp does the analyses that were postponed.
func (a *Cache) CatchUp() {
	for _, analyse := range *a.postponed {
		analyse()
	}
	*a.postponed = nil
}

func remembered[T any](cache *Cache, m memo[T], key records.Hash, compute func() T) T {
	if value, kept := m.kept[key]; kept {
		return value
	}
	value, found := m.shared.Get(key)
	switch {
	case found:
	case cache.postponed == nil:
		value = compute()
		m.shared.Add(key, value)
	default:
		*cache.postponed = append(*cache.postponed, func() {
			m.kept[key] = compute()
			m.shared.Add(key, m.kept[key])
		})
	}
	if m.kept != nil {
		m.kept[key] = value
	}
	return value
}

func (a *Cache) text(definition records.Definition) Text {
	traits := remembered(a, a.texts, records.Hash(definition.Kind)+definition.SHA256, func() textTraits { return measure(definition) })
	return Text{Definition: definition, Words: traits.words, Hidden: traits.hidden, Effect: traits.effect, HeaderProblem: traits.headerProblem}
}

func measure(definition records.Definition) (traits textTraits) {
	count := func(fields records.Fields) {
		for _, field := range fields {
			traits.hidden += safe.CountHidden(field.Key) + safe.CountHidden(field.Text)
			for range strings.FieldsSeq(field.Text) {
				traits.words++
			}
		}
	}
	// Elements are counted as they are read, because an array can have millions.
	count(definition.FieldsWhere(func(soFar records.Fields, element int) bool {
		count(soFar[element:])
		return false
	}))
	if definition.Kind == records.KindTool {
		traits.effect, traits.headerProblem = detect.ProposeEffect(definition), definition.HeaderProblem()
	}
	return traits
}

// ListingKey identifies all of a listing, pinned or not.
func ListingKey(listing records.Listing) records.Hash {
	key := make([]byte, 0, 72*len(listing))
	for _, definition := range listing {
		key = append(append(key, definition.Kind...), definition.SHA256...)
	}
	return records.HashOf(key)
}

// PeerKeys are the keys under which other servers' tools bear on a listing's findings.
func (a *Cache) PeerKeys(listing records.Listing) []string {
	return remembered(a, a.peerKeys, ListingKey(listing), func() []string { return detect.PeerKeys(listing) })
}

// Scan runs the detectors.
func (a *Cache) Scan(input detect.Input) []records.Finding {
	key := ListingKey(input.Listing) + input.Launch.ID() + records.HashValue(input.Peers)
	return remembered(a, a.scans, key, func() []records.Finding { return detect.Scan(input) })
}

// ChangesSince compares a snapshot with the one that the record with a digest approved.
func (a *Cache) ChangesSince(record records.Hash, approved records.AdmittedContext, live records.Snapshot) []records.Change {
	facts := []string{approved.Label, string(live.Source), live.ProtocolVersion, string(live.CacheScope), string(live.ProgramSHA256)}
	key := record + ListingKey(live.Listing) + records.HashValue(facts)
	return remembered(a, a.changes, key, func() []records.Change { return ChangesSince(approved, live) })
}

// findings scans the admitted contexts by themselves, because those are all that agents will read
// and all that a later scan of the record sees. Then it adds what only the others have.
func (a *Cache) findings(c *Case) []records.Finding {
	all := listingOf(Captured(c))
	input := detect.Input{Listing: listingOf(c.admitted()), Launch: c.Server.Launch, Peers: c.facts.Peers}
	findings := a.Scan(input)
	if len(all) == len(input.Listing) {
		return findings
	}
	admitted := hashesOf(input.Listing)
	admitted[""] = true // The findings on the server as a whole.
	input.Listing = all
	others := slices.DeleteFunc(slices.Clone(a.Scan(input)), func(finding records.Finding) bool { return admitted[finding.SHA256] })
	return slices.Concat(findings, others)
}
