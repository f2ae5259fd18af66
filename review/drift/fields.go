package drift

import (
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review/internal/lists"
)

// comparison walks the two sides of one definition together.
type comparison struct {
	entry         Entry
	before, after tree
	work          aligner
	fields        []Field
	// room is how many more bytes the paths may take. Every path repeats the keys above it, so
	// without a bound one long key over many values would take quadratic memory.
	room int
}

func compareFields(entry Entry, values int) []Field {
	known, depth := map[string]int{}, min(depthFor(entry.Old, values), depthFor(entry.New, values))
	c := comparison{
		entry: entry, before: newTree(entry.Old, depth, known), after: newTree(entry.New, depth, known),
		room: 1<<20 + 32*(len(entry.Old.Body)+len(entry.New.Body)),
	}
	switch {
	case entry.Added():
		c.record(edit{from: absent, to: 0})
	case entry.Removed():
		c.record(edit{from: 0, to: absent})
	default:
		c.walk(0, 0)
	}
	if c.room < 0 || len(c.fields) == 0 {
		return []Field{c.asWhole()}
	}
	return c.fields
}

// asWhole shows a definition as one field, when it cannot be taken apart.
func (c *comparison) asWhole() Field {
	e := c.entry
	field := Field{
		Label: "(whole definition)", Kind: c.kind(nil), Meaning: "definition changed", Risk: RiskNewText,
		Old:  Side{Present: !e.Added(), Type: records.FieldObject, Text: e.Old.Body},
		New:  Side{Present: !e.Removed(), Type: records.FieldObject, Text: e.New.Body},
		edit: e.Old.SHA256 + e.New.SHA256,
	}
	if addsHidden(e.Old.Body, e.New.Body) {
		field.Risk = RiskHidden
	}
	return field
}

func (c *comparison) walk(from, to int) {
	a, b := c.before.Fields[from], c.after.Fields[to]
	switch {
	case c.before.ids[from] == c.after.ids[to]:
	case a.Text != "" || b.Text != "":
		c.record(edit{from: from, to: to})
	case a.Type == records.FieldObject && b.Type == records.FieldObject:
		c.walkObject(c.before.Children(from), c.after.Children(to))
	case a.Type == records.FieldArray && b.Type == records.FieldArray:
		c.walkArray(c.before.Children(from), c.after.Children(to), isSet(b.Key))
	default:
		c.record(edit{from: from, to: to})
	}
}

// walkObject relies on the canonical order of keys.
func (c *comparison) walkObject(a, b []int) {
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && c.before.Fields[a[0]].Key < c.after.Fields[b[0]].Key:
			c.record(edit{from: a[0], to: absent})
			a = a[1:]
		case len(a) == 0 || c.before.Fields[a[0]].Key != c.after.Fields[b[0]].Key:
			c.record(edit{from: absent, to: b[0]})
			b = b[1:]
		default:
			c.walk(a[0], b[0])
			a, b = a[1:], b[1:]
		}
	}
}

// isSet reports whether an array's elements stand for themselves, so that one is never an edit of another.
func isSet(key string) bool { return key == "enum" || key == "required" || key == "type" }

func (c *comparison) walkArray(a, b []int, set bool) {
	idsOf := func(t tree, elements []int) []int {
		return lists.Map(elements, func(element int) int { return t.ids[element] })
	}
	between := gaps(align(&c.work, idsOf(c.before, a), idsOf(c.after, b)), len(a), len(b))
	movedFrom, moved := c.moves(a, b, between)
	for _, rest := range between {
		gone := slices.DeleteFunc(a[rest.a:rest.endA], func(from int) bool { return moved[from] })
		for set && len(gone) > 0 {
			c.record(edit{from: gone[0], to: absent, inSet: true})
			gone = gone[1:]
		}
		for _, to := range b[rest.b:rest.endB] {
			if from, found := movedFrom[to]; found {
				c.record(edit{from: from, to: to, moved: true})
			} else if len(gone) > 0 {
				c.walk(gone[0], to)
				gone = gone[1:]
			} else {
				c.record(edit{from: absent, to: to, inSet: set})
			}
		}
		for _, from := range gone {
			c.record(edit{from: from, to: absent})
		}
	}
}

// moves pairs the unmatched elements that have the same value.
func (c *comparison) moves(a, b []int, between []gap) (movedFrom map[int]int, moved map[int]bool) {
	unmatched := map[int][]int{}
	for _, rest := range between {
		for _, from := range a[rest.a:rest.endA] {
			unmatched[c.before.ids[from]] = append(unmatched[c.before.ids[from]], from)
		}
	}
	movedFrom, moved = map[int]int{}, map[int]bool{}
	for _, rest := range between {
		for _, to := range b[rest.b:rest.endB] {
			if twins := unmatched[c.after.ids[to]]; len(twins) > 0 {
				movedFrom[to], moved[twins[0]], unmatched[c.after.ids[to]] = twins[0], true, twins[1:]
			}
		}
	}
	return movedFrom, moved
}

// edit replaces, adds, removes or moves one value with all that is inside it.
type edit struct {
	from, to     int
	moved, inSet bool
}

// leaves pairs the values that show an edit.
func (c *comparison) leaves(e edit) []edit {
	var pairs []edit
	if e.from != absent && e.to != absent && (e.moved || c.before.isLeaf(e.from) && c.after.isLeaf(e.to)) {
		for offset := range c.before.Fields[e.from].End - e.from {
			if c.before.isLeaf(e.from + offset) {
				pairs = append(pairs, edit{from: e.from + offset, to: e.to + offset})
			}
		}
		return pairs
	}
	for from := e.from; e.from != absent && from < c.before.Fields[e.from].End; from++ {
		if c.before.isLeaf(from) {
			pairs = append(pairs, edit{from: from, to: absent})
		}
	}
	for to := e.to; e.to != absent && to < c.after.Fields[e.to].End; to++ {
		if c.after.isLeaf(to) {
			pairs = append(pairs, edit{from: absent, to: to})
		}
	}
	return pairs
}

// locate picks the side that says where an edit is.
func (c *comparison) locate(e edit) (tree, int) {
	if e.to != absent {
		return c.after, e.to
	}
	return c.before, e.from
}

func (c *comparison) record(e edit) {
	if c.room < 0 {
		return
	}
	t, at := c.locate(e)
	kind, first := c.kind(t.Keys(at)), len(c.fields)
	meaning, risk := c.explain(e)
	identity := fmt.Appendf(nil, "%q %q", c.entry.Kind, meaning)
	for _, leaf := range c.leaves(e) {
		field := Field{Old: c.before.side(leaf.from), New: c.after.side(leaf.to), Kind: kind, Meaning: meaning, Risk: risk}
		if c.room -= len(field.Old.Path) + len(field.New.Path); c.room < 0 {
			return
		}
		t, at := c.locate(leaf)
		if field.Label = t.label(at); field.Label == "" {
			field.Label = string(c.entry.Kind)
		}
		if field.New.Present && !e.moved {
			field.Risk = max(risk, textRisk(field))
		}
		c.fields = append(c.fields, field)
		for _, side := range []Side{field.Old, field.New} {
			if e.inSet && side.Present && t.Fields[at].Parent == t.Fields[max(e.from, e.to)].Parent {
				// Where in a set an element stands does not make it another edit.
				side.Path = side.Path[:strings.LastIndexByte(side.Path, '/')]
			}
			identity = fmt.Appendf(identity, " %t %q %d %q", side.Present, side.Path, side.Type, side.Text)
		}
	}
	id := records.HashOf(identity)
	for i := first; i < len(c.fields); i++ {
		c.fields[i].edit = id
	}
}

func textRisk(field Field) Risk {
	switch {
	case addsHidden(field.Old.Path+field.Old.Text, field.New.Path+field.New.Text):
		return RiskHidden
	case strings.ContainsAny(field.New.Text, " \n"):
		return RiskNewText
	}
	return RiskNarrowed
}

// addsHidden looks at which hidden characters there are, since a new payload can be as long as the old.
func addsHidden(before, after string) bool {
	onlyHidden := func(r rune) rune {
		if safe.IsHidden(r) && r != '\t' && r != '\r' {
			return r
		}
		return -1
	}
	return !strings.Contains(strings.Map(onlyHidden, before), strings.Map(onlyHidden, after))
}

func (c *comparison) kind(keys []string) records.ChangeKind {
	switch {
	case c.entry.Kind == records.KindInstructions:
		return records.InstructionsChanged
	case c.entry.Kind == records.KindPrompt:
		return records.PromptsChanged
	case c.entry.Kind != records.KindTool:
		return records.ResourcesChanged
	case c.entry.Added():
		return records.ToolAdded
	case c.entry.Removed():
		return records.ToolRemoved
	case len(keys) == 0:
		return records.OtherFieldChanged
	}
	switch keys[0] {
	case "description":
		return records.DescriptionChanged
	case "inputSchema", "outputSchema":
		return records.SchemaChanged
	case "annotations":
		return records.AnnotationsChanged
	}
	return records.OtherFieldChanged
}
