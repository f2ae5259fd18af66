package records

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// NewSnapshot pins the replies of one listing, in any order. It fills in Listing, Replies,
// CacheScope, Warnings and, from an initialize reply, ProtocolVersion.
// A listing that has no single text gives a *PinError.
func NewSnapshot(replies []Reply) (Snapshot, error) { return newSnapshot(replies, nil) }

// NewLiveSnapshot is NewSnapshot, except that a byte-identical repeat is kept once, with a warning.
// Clients take such a listing, though the guide's script refuses it.
func NewLiveSnapshot(replies []Reply) (Snapshot, error) {
	return newSnapshot(replies, map[itemKey]bool{})
}

func newSnapshot(replies []Reply, seen map[itemKey]bool) (Snapshot, error) {
	reader := replyReader{snapshot: Snapshot{Replies: replies}, seen: seen}
	size := 0
	for _, reply := range replies {
		if size += len(reply.Result); size > MaxListingBytes {
			return Snapshot{}, Invalidf("the listing is past the limit of %d MiB; ask the operator to split the server", MaxListingBytes>>20)
		}
		if err := reader.read(reply); err != nil {
			return Snapshot{}, err
		}
	}
	if repeats := reader.repeats; len(repeats) > 0 {
		name, _ := memberString(repeats[0].value, nameField[repeats[0].kind])
		reader.snapshot.Warnings = []string{fmt.Sprintf("the listing has %s, kept once; the first is the %s %.80q",
			Count(len(repeats), "identical repeat"), repeats[0].kind, name)}
	}
	err := reader.pin()
	return reader.snapshot, err
}

type replyReader struct {
	snapshot Snapshot
	items    []item
	counts   map[Kind]int
	// seen is nil where repeats are refused.
	seen    map[itemKey]bool
	repeats []item
}

type itemKey struct {
	kind Kind
	hash Hash
}

func (r *replyReader) add(listed item) {
	if r.seen != nil {
		key := itemKey{listed.kind, HashOf(listed.value)}
		if r.seen[key] {
			r.repeats = append(r.repeats, listed)
			return
		}
		r.seen[key] = true
	}
	r.items = append(r.items, listed)
}

type item struct {
	kind  Kind
	value []byte
}

const serverInfoMetaKey = "io.modelcontextprotocol/serverInfo"

// protocolKeys are the members of a result that decide what a client is shown.
var protocolKeys = []string{
	"tools", "prompts", "resources", "resourceTemplates", "nextCursor", "cacheScope", "resultType",
	"instructions", "capabilities", "serverInfo", "protocolVersion", "supportedVersions", "_meta",
}

// protocolKeyLike ignores case, as the JSON readers of Go and .NET do.
func protocolKeyLike(key string) string {
	if at := slices.IndexFunc(protocolKeys, func(known string) bool { return strings.EqualFold(known, key) }); at >= 0 {
		return protocolKeys[at]
	}
	return ""
}

func (r *replyReader) read(reply Reply) error {
	refuse := func(reason string) error {
		return &PinError{Subject: fmt.Sprintf("the reply to %s", reply.Method), Reason: reason}
	}
	decoder := lenientDecoder(reply.Result)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return refuse("its result is not a JSON object")
	}
	lists := Lists()
	listAt := slices.IndexFunc(lists, func(list List) bool { return list.Method == reply.Method })
	seen := map[string]bool{}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return asPinError(err)
		}
		key := token.String()
		if seen[key] {
			return refuse(fmt.Sprintf("duplicate key %q", key))
		}
		if meant := protocolKeyLike(key); meant != "" && meant != key {
			return refuse(fmt.Sprintf("the key %q differs only in case from %q, which some clients take it for", key, meant))
		}
		seen[key] = true
		if listAt >= 0 && key == lists[listAt].Field && decoder.PeekKind() != 'n' {
			if decoder.PeekKind() != '[' {
				return refuse(fmt.Sprintf("%q is not an array", key))
			}
			err = r.readItems(decoder, reply.Result, lists[listAt].Kind)
		} else {
			var value []byte
			if value, err = nextValue(decoder, reply.Result); err != nil {
				return asPinError(err)
			}
			r.readMember(listAt >= 0, key, value)
		}
		if err != nil {
			return err
		}
	}
	if reply.Method == MethodListTools && !seen["tools"] {
		return refuse(`it has no "tools"`)
	}
	return nil
}

func (r *replyReader) readItems(decoder *jsontext.Decoder, result []byte, kind Kind) error {
	if r.counts == nil {
		r.counts = map[Kind]int{}
	}
	_, _ = decoder.ReadToken()
	for decoder.PeekKind() != ']' {
		value, err := nextValue(decoder, result)
		if err != nil {
			return asPinError(err)
		}
		if r.counts[kind]++; r.counts[kind] > MaxTools {
			return Invalidf("the listing is past the limit of 20,000 %ss; ask the operator to split the server", kind)
		}
		r.add(item{kind, value})
	}
	_, _ = decoder.ReadToken()
	return nil
}

func (r *replyReader) readMember(inList bool, key string, value []byte) {
	switch {
	case string(value) == "null":
	case inList:
		// One public page is enough for a shared cache to pass it on.
		if key == "cacheScope" && r.snapshot.CacheScope != CachePublic {
			_ = json.Unmarshal(value, &r.snapshot.CacheScope)
		}
	case key == "protocolVersion":
		_ = json.Unmarshal(value, &r.snapshot.ProtocolVersion)
	case key == "instructions":
		r.items = append(r.items, item{KindInstructions, value})
	case key == "capabilities":
		r.items = append(r.items, item{KindCapabilities, value})
	case key == "serverInfo":
		r.items = append(r.items, item{KindServerInfo, value})
	case key == "_meta":
		if info, found := memberValue(value, serverInfoMetaKey); found {
			r.items = append(r.items, item{KindServerInfo, info})
		}
	}
}

func (r *replyReader) pin() error {
	definitions, failures := pinAll(r.items)
	listing := definitions[:0]
	for i, failure := range failures {
		if failure == nil {
			listing = append(listing, definitions[i])
			continue
		}
		uri, _ := memberString(r.items[i].value, "uri")
		pin, _ := errors.AsType[*PinError](failure)
		if (Ref{Kind: r.items[i].kind, Name: uri}).Pinned() {
			if pin.Subject == "the "+string(KindTool) {
				pin.Subject = fmt.Sprintf("tool number %d", 1+countKind(r.items[:i], KindTool))
			}
			return pin
		}
		r.snapshot.Warnings = append(r.snapshot.Warnings, fmt.Sprintf("%s is neither shown nor scanned: %s", pin.Subject, pin.Reason))
	}
	slices.SortFunc(listing, compareDefinitions)
	for i := 1; i < len(listing); i++ {
		switch twin := listing[i]; {
		case twin.Ref != listing[i-1].Ref || !twin.Pinned():
		case twin.Kind != KindInstructions:
			return &PinError{Subject: fmt.Sprintf("%s %q", twin.Kind, twin.Name), Reason: "duplicate name in the listing"}
		case twin != listing[i-1]:
			return &PinError{Subject: "the instructions", Reason: "the replies hold two different texts"}
		}
	}
	r.snapshot.Listing = slices.Compact(listing)
	return nil
}

func countKind(items []item, kind Kind) (count int) {
	for _, it := range items {
		if it.kind == kind {
			count++
		}
	}
	return count
}

// pinAll spreads a long listing over the cores.
func pinAll(items []item) (Listing, []error) {
	const itemsPerWorker = 512
	definitions, failures := make(Listing, len(items)), make([]error, len(items))
	workers := min(runtime.GOMAXPROCS(0), 1+len(items)/itemsPerWorker)
	share := func(worker int) {
		for i := worker * len(items) / workers; i < (worker+1)*len(items)/workers; i++ {
			definitions[i], failures[i] = NewDefinition(items[i].kind, items[i].value)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { share(worker) })
	}
	share(0)
	group.Wait()
	return definitions, failures
}
