package records

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// PropertyOrder holds, for each tool, the names of each "properties" object that the server did not
// send sorted. The canonical form loses that order, and a model fills in arguments by it.
type PropertyOrder map[string][][]string

// PropertyOrderOf reads the order from the replies of a listing.
func PropertyOrderOf(replies []Reply) (order PropertyOrder) {
	for _, reply := range replies {
		if reply.Method != MethodListTools {
			continue
		}
		var unsorted [][]string
		eachContainer(reply.Result, func(path []string, parts []part, whole []byte) {
			switch {
			case len(path) > 2 && path[len(path)-1] == "properties" && !slices.IsSortedFunc(parts, byName):
				unsorted = append(unsorted, namesOf(parts))
			case len(path) <= 2 && unsorted != nil:
				if name, named := memberString(whole, "name"); named && len(path) == 2 && path[0] == "tools" {
					if order == nil {
						order = PropertyOrder{}
					}
					order[name] = unsorted
				}
				unsorted = nil
			}
		})
	}
	return order
}

// Apply gives a definition's JSON with its properties in the server's order. It only moves members.
func (o PropertyOrder) Apply(d Definition) []byte {
	if d.Kind != KindTool || len(o[d.Name]) == 0 {
		return d.JSON()
	}
	setOf := func(names []string) string { return strings.Join(slices.Sorted(slices.Values(names)), "\x00") }
	ranks := map[string]map[string]int{}
	for _, names := range slices.Backward(o[d.Name]) {
		rank := make(map[string]int, len(names))
		for i, name := range names {
			rank[name] = i
		}
		ranks[setOf(names)] = rank
	}
	return reordered(d, func(path []string, parts []part) {
		if len(path) > 0 && path[len(path)-1] == "properties" {
			rank := ranks[setOf(namesOf(parts))]
			slices.SortStableFunc(parts, func(a, b part) int { return rank[a.name] - rank[b.name] })
		}
	})
}

// withSortedRequired is a tool's JSON with each "required" of its schemas sorted.
func withSortedRequired(tool Definition) []byte {
	return reordered(tool, func(path []string, parts []part) {
		if isRequiredKeyword(path) {
			slices.SortFunc(parts, func(a, b part) int {
				return strings.Compare(tool.Body[a.start:a.end], tool.Body[b.start:b.end])
			})
		}
	})
}

// isRequiredKeyword tells the keyword from a property, or a value in a default, of the same name.
func isRequiredKeyword(path []string) bool {
	if len(path) < 2 || path[0] != "inputSchema" && path[0] != "outputSchema" {
		return false
	}
	for i := 1; i < len(path); i++ {
		switch path[i] {
		case "required":
			return i == len(path)-1
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			i++ // A name follows.
		case "default", "const", "enum", "examples":
			return false
		}
	}
	return false
}

// WithRequiredOrderOf takes from approved each tool that differs from it only in the order of
// "required", which is a set, and names those tools.
func (l Listing) WithRequiredOrderOf(approved Listing) (aligned Listing, tools []string) {
	aligned = l
	for i, live := range l {
		was, _ := approved.Find(live.Ref)
		if live.Kind != KindTool || was.SHA256 == live.SHA256 || len(was.Body) != len(live.Body) {
			continue
		}
		if bytes.Equal(withSortedRequired(was), withSortedRequired(live)) {
			if tools == nil {
				aligned = slices.Clone(l)
			}
			aligned[i], tools = was, append(tools, live.Name)
		}
	}
	return aligned, tools
}

// part locates a member of an object, with its name, or an element of an array.
type part struct {
	name       string
	start, end int
}

func byName(a, b part) int { return strings.Compare(a.name, b.name) }

func namesOf(parts []part) []string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.name
	}
	return names
}

// reordered lets arrange sort the parts of each container of a definition. Canonical JSON has one
// comma between parts, so a container keeps its length and place.
func reordered(d Definition, arrange func(path []string, parts []part)) []byte {
	out := d.JSON()
	eachContainer(d.JSON(), func(path []string, parts []part, _ []byte) {
		if len(parts) < 2 {
			return
		}
		start := parts[0].start
		arrange(path, parts)
		if slices.IsSortedFunc(parts, func(a, b part) int { return a.start - b.start }) {
			return
		}
		texts := make([][]byte, len(parts))
		for i, part := range parts {
			texts[i] = out[part.start:part.end]
		}
		copy(out[start:], bytes.Join(texts, []byte(",")))
	})
	return out
}

// eachContainer visits the objects and arrays of valid JSON, innermost first. In a path, an element
// of an array has the name "". To save memory, only objects and "required" are given their parts.
func eachContainer(document []byte, visit func(path []string, parts []part, whole []byte)) {
	decoder := lenientDecoder(document)
	offset := func() int { return int(decoder.InputOffset()) }
	var walk func(path []string) (start int, err error)
	walk = func(path []string) (int, error) {
		kind := decoder.PeekKind()
		if kind != '{' && kind != '[' {
			value, err := decoder.ReadValue()
			return offset() - len(value), err
		}
		_, _ = decoder.ReadToken()
		start, keep := offset()-1, kind == '{' || len(path) > 0 && path[len(path)-1] == "required"
		var parts []part
		for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
			var member part
			if kind == '{' {
				quoted, _ := decoder.ReadValue()
				name, _ := jsontext.AppendUnquote(nil, quoted)
				member = part{name: string(name), start: offset() - len(quoted)}
			}
			valueStart, err := walk(append(path, member.name))
			if err != nil {
				return start, err
			}
			if kind == '[' {
				member.start = valueStart
			}
			member.end = offset()
			if keep {
				parts = append(parts, member)
			}
		}
		_, err := decoder.ReadToken()
		visit(path, parts, document[start:offset()])
		return start, err
	}
	_, _ = walk(make([]string, 0, MaxNesting))
}
