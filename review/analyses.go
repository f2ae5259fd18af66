package review

import (
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/records/store"
	"mcpadmit/scoring/detect"
)

// analyses remembers what is costly to work out from text. Every key is a hash of the whole
// input, so an entry is never out of date.
type analyses struct {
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

func newAnalyses() *analyses {
	const listings = 64
	texts, _ := lru.New[records.Hash, textTraits](2 * records.MaxTools)
	peerKeys, _ := lru.New[records.Hash, []string](listings)
	scans, _ := lru.New[records.Hash, []records.Finding](listings)
	changes, _ := lru.New[records.Hash, []records.Change](listings)
	return &analyses{texts, peerKeys, scans, changes}
}

func remembered[T any](cache *lru.Cache[records.Hash, T], key records.Hash, compute func() T) T {
	value, found := cache.Get(key)
	if !found {
		value = compute()
		cache.Add(key, value)
	}
	return value
}

func (a *analyses) text(definition records.Definition) Text {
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

func listingKey(listing records.Listing) records.Hash {
	key := make([]byte, 0, 72*len(listing))
	for _, definition := range listing {
		key = append(append(key, definition.Kind...), definition.SHA256...)
	}
	return records.HashOf(key)
}

func (a *analyses) keysOfInterest(listing records.Listing) []string {
	return remembered(a.peerKeys, listingKey(listing), func() []string { return detect.PeerKeys(listing) })
}

func (a *analyses) scan(input detect.Input) []records.Finding {
	key := listingKey(input.Listing) + input.Launch.ID() + records.HashValue(input.Peers)
	return remembered(a.scans, key, func() []records.Finding { return detect.Scan(input) })
}

func (a *analyses) changesSince(record records.Hash, approved records.AdmittedContext, live records.Snapshot) []records.Change {
	facts := []string{approved.Label, string(live.Source), live.ProtocolVersion, string(live.CacheScope), string(live.ProgramSHA256)}
	key := record + listingKey(live.Listing) + records.HashValue(facts)
	return remembered(a.changes, key, func() []records.Change { return changesSince(approved, live) })
}

// findings scans the admitted contexts by themselves, because those are all that agents will read
// and all that a later scan of the record sees. Then it adds what only the others have.
func (a *analyses) findings(tx *store.Tx, c *Case) []records.Finding {
	all := listingOf(c.captured())
	input := detect.Input{Listing: listingOf(c.admitted()), Launch: c.Server.Launch}
	for _, peer := range tx.Peers(c.Server.Name, a.keysOfInterest(all)) {
		input.Peers = append(input.Peers, detect.Peer{Server: peer.Server, Tool: peer.Tool})
	}
	findings := a.scan(input)
	if len(all) == len(input.Listing) {
		return findings
	}
	admitted := map[records.Hash]bool{"": true}
	for _, definition := range input.Listing {
		admitted[definition.SHA256] = true
	}
	input.Listing = all
	others := slices.DeleteFunc(slices.Clone(a.scan(input)), func(finding records.Finding) bool { return admitted[finding.SHA256] })
	return slices.Concat(findings, others)
}

// indexNames lets other servers' scans find this one's tools.
func (a *analyses) indexNames(tx *store.Tx, c *Case) {
	listing := listingOf(c.captured())
	var names []store.ToolName
	for _, tool := range listing.Of(records.KindTool) {
		names = append(names, store.ToolName{Key: detect.NameKey(tool.Name), Tool: tool.Name})
	}
	tx.IndexNames(c.Server.Name, names, a.keysOfInterest(listing))
}
