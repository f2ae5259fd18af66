package admission

import (
	"slices"
	"strings"

	"github.com/hashicorp/golang-lru/v2"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/scoring/detect"
)

// Cache remembers what is costly to work out from text. Every key is a hash of the whole
// input, so an entry is never out of date.
type Cache struct {
	texts    *lru.Cache[records.Hash, textTraits]
	peerKeys *lru.Cache[records.Hash, []string]
	scans    *lru.Cache[records.Hash, []records.Finding]
	changes  *lru.Cache[records.Hash, []records.Change]
}

type textTraits struct {
	kind          records.Kind
	words, hidden int
	effect        records.Effect
	headerProblem string
}

// NewCache is empty.
func NewCache() *Cache {
	const listings = 64
	texts, _ := lru.New[records.Hash, textTraits](2 * records.MaxTools)
	peerKeys, _ := lru.New[records.Hash, []string](listings)
	scans, _ := lru.New[records.Hash, []records.Finding](listings)
	changes, _ := lru.New[records.Hash, []records.Change](listings)
	return &Cache{texts, peerKeys, scans, changes}
}

func remembered[T any](cache *lru.Cache[records.Hash, T], key records.Hash, compute func() T) T {
	value, found := cache.Get(key)
	if !found {
		value = compute()
		cache.Add(key, value)
	}
	return value
}

func (a *Cache) text(definition records.Definition) Text {
	traits := remembered(a.texts, definition.SHA256, func() textTraits { return measure(definition) })
	if traits.kind != definition.Kind {
		traits = measure(definition)
	}
	return Text{Definition: definition, Words: traits.words, Hidden: traits.hidden, Effect: traits.effect, HeaderProblem: traits.headerProblem}
}

func measure(definition records.Definition) textTraits {
	traits := textTraits{kind: definition.Kind}
	for _, field := range definition.Fields() {
		traits.hidden += safe.CountHidden(field.Key) + safe.CountHidden(field.Text)
		for range strings.FieldsSeq(field.Text) {
			traits.words++
		}
	}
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
	return remembered(a.peerKeys, ListingKey(listing), func() []string { return detect.PeerKeys(listing) })
}

// Scan runs the detectors.
func (a *Cache) Scan(input detect.Input) []records.Finding {
	key := ListingKey(input.Listing) + input.Launch.ID() + records.HashValue(input.Peers)
	return remembered(a.scans, key, func() []records.Finding { return detect.Scan(input) })
}

func (a *Cache) changesSince(record records.Hash, approved records.AdmittedContext, live records.Snapshot) []records.Change {
	facts := []string{approved.Label, string(live.Source), live.ProtocolVersion, string(live.CacheScope), string(live.ProgramSHA256)}
	key := record + ListingKey(live.Listing) + records.HashValue(facts)
	return remembered(a.changes, key, func() []records.Change { return ChangesSince(approved, live) })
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
	admitted := map[records.Hash]bool{"": true}
	for _, definition := range input.Listing {
		admitted[definition.SHA256] = true
	}
	input.Listing = all
	others := slices.DeleteFunc(slices.Clone(a.Scan(input)), func(finding records.Finding) bool { return admitted[finding.SHA256] })
	return slices.Concat(findings, others)
}
