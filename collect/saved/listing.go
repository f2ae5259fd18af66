package saved

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// listing gathers the replies of all documents, and judges whether they are complete.
type listing struct {
	replies []records.Reply
	pages   map[records.Method][]page
	// answers holds the results that a transcript pairs with their requests.
	answers   map[request][]byte
	handshake object
	warnings  []string
}

type page struct {
	file string
	next string
}

func isHandshake(result object) bool { return slices.ContainsFunc(handshakeKeys, result.has) }

// partsOf counts the replies that an object amounts to: one for each list, and one for a handshake.
func partsOf(result object) (parts int) {
	for _, list := range records.Lists() {
		if result.has(list.Field) {
			parts++
		}
	}
	if isHandshake(result) {
		parts++
	}
	return parts
}

// addResult keeps a real reply byte for byte, and takes apart an object that someone put together.
func (l *listing) addResult(file string, result object) error {
	if partsOf(result) > 1 {
		return l.addParts(file, result)
	}
	for _, list := range records.Lists() {
		if result.has(list.Field) {
			return l.addPage(file, list.Method, result)
		}
	}
	return l.addHandshake(file, result)
}

func (l *listing) addParts(file string, whole object) error {
	for _, list := range records.Lists() {
		if !whole.has(list.Field) {
			continue
		}
		if err := l.addPage(file, list.Method, whole.only(list.Field, "nextCursor", "cacheScope")); err != nil {
			return err
		}
	}
	if isHandshake(whole) {
		return l.addHandshake(file, whole.only(slices.Concat(handshakeKeys, []string{"_meta"})...))
	}
	return nil
}

// only is a copy of the object that has no other members.
func (o object) only(keys ...string) object {
	var kept rpc.Object
	members := map[string][]byte{}
	for _, key := range keys {
		if o.has(key) {
			kept = kept.With(key, o.members[key])
			members[key] = o.members[key]
		}
	}
	return object{raw: kept.JSON(), members: members}
}

func (l *listing) addHandshake(file string, result object) error {
	method := records.MethodInitialize
	if result.has("supportedVersions") {
		method = records.MethodDiscover
	}
	l.handshake = result
	return l.addPage(file, method, object{raw: result.raw})
}

func (l *listing) addPage(file string, method records.Method, result object) error {
	added := page{file, cursorOf(result, "nextCursor")}
	if len(l.pages[method]) == records.MaxPages {
		return records.Invalidf("%s takes %s past the limit of 1,000 pages; ask the operator for larger pages", file,
			method)
	}
	if added.next != "" && slices.ContainsFunc(l.pages[method], func(p page) bool { return p.next == added.next }) {
		return records.Invalidf("%s repeats a cursor of %s, so a page is there twice or the list never ends; "+
			"save each page once", file, method)
	}
	if l.pages == nil {
		l.pages = map[records.Method][]page{}
	}
	l.pages[method] = append(l.pages[method], added)
	l.replies = append(l.replies, records.Reply{Method: method, Result: result.raw})
	return nil
}

// repeats notes an answer, and reports whether the same request already had the same one.
func (l *listing) repeats(asked request, result object) bool {
	if l.answers == nil {
		l.answers = map[request][]byte{}
	}
	earlier := l.answers[asked]
	l.answers[asked] = result.raw
	return bytes.Equal(earlier, result.raw)
}

func (l *listing) warn(warning string) {
	if !slices.Contains(l.warnings, warning) {
		l.warnings = append(l.warnings, warning)
	}
}

// checkComplete needs no order: cursors are opaque, but only a list's last page has none.
func (l *listing) checkComplete(method records.Method) error {
	pages := l.pages[method]
	incomplete := func(p page) error {
		return records.Invalidf("the %s listing is incomplete: %s has a nextCursor, and the page after it is missing; save every page", method, p.file)
	}
	if !slices.ContainsFunc(pages, func(p page) bool { return p.next == "" }) {
		return incomplete(pages[len(pages)-1])
	}
	// A transcript of every page also shows a gap before the last one.
	answered := 0
	for asked := range l.answers {
		if asked.method == method {
			answered++
		}
	}
	if answered < len(pages) {
		return nil
	}
	for _, p := range pages {
		if p.next != "" && l.answers[request{method, p.next}] == nil {
			return incomplete(p)
		}
	}
	if l.answers[request{method: method}] == nil {
		return records.Invalidf("the %s listing is incomplete: %s lacks the first page; save every page", method,
			pages[0].file)
	}
	return nil
}

func (l *listing) snapshot(name string) (records.Snapshot, error) {
	hasText := l.handshake.has("instructions")
	offered := l.handshake.child("capabilities")
	for _, list := range records.Lists() {
		if len(l.pages[list.Method]) > 0 {
			hasText = true
			if err := l.checkComplete(list.Method); err != nil {
				return records.Snapshot{}, err
			}
		} else if offered.has(list.Field) {
			l.warn(fmt.Sprintf("the server offers %s, but no reply to %s was saved", list.Field, list.Method))
		}
	}
	if !hasText {
		return records.Snapshot{}, records.Invalidf("%s holds a handshake but no MCP listing; "+
			"add the server's reply to tools/list", name)
	}
	snapshot, err := records.NewSnapshot(l.replies)
	if err != nil {
		return records.Snapshot{}, fmt.Errorf("%s: %w", name, err)
	}
	snapshot.Source, snapshot.Warnings = records.SourceFile, append(l.warnings, snapshot.Warnings...)
	var versions []string
	if snapshot.ProtocolVersion == "" && json.Unmarshal(l.handshake.members["supportedVersions"], &versions) == nil &&
		len(versions) > 0 {
		snapshot.ProtocolVersion = slices.Max(versions)
	}
	return snapshot, nil
}
