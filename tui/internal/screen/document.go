package screen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
	"mcpadmit/tui/internal/ui"
)

// highlight is a hit as the document shows it.
type highlight struct {
	records.Finding
	role ui.Role
}

// document lays out every field of a definition: each object under a heading, its short values
// beside that, and its prose below.
type document struct {
	gutter
	fields     records.Fields
	highlights map[int][]highlight
	// query is lower-case text to mark wherever it stands.
	query string
	// repeats counts the tools that have each long description of a parameter.
	repeats map[string]int
	out     []ui.Line
}

func newDocument(definition records.Definition, g gutter, highlights []highlight) *document {
	d := &document{gutter: g, fields: definition.Fields(), highlights: map[int][]highlight{}}
	for _, h := range highlights {
		if field, found := d.fields.Find(0, pointerKeys(h.Path)...); found {
			d.highlights[field] = append(d.highlights[field], h)
		}
	}
	return d
}

var pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")

func pointerKeys(pointer string) []string {
	keys := strings.Split(pointer, "/")[1:]
	for i, key := range keys {
		keys[i] = pointerUnescaper.Replace(key)
	}
	return keys
}

func (d *document) layOut() []ui.Line {
	if d.isScalar(0) {
		d.prose(0, nil, 0)
	} else {
		d.container(0, nil)
	}
	return d.out
}

// raw is the definition as the JSON that was hashed, indented.
func raw(definition records.Definition, g gutter) (rows []ui.Line) {
	value := jsontext.Value(definition.JSON())
	_ = value.Indent(jsontext.WithIndent("  ")) // It is valid, and is shown whole either way.
	for _, paragraph := range ui.Marked(string(value), ui.Plain, nil) {
		rows = append(rows, g.rows(paragraph, 0)...)
	}
	return rows
}

func (d *document) isScalar(i int) bool {
	return d.fields[i].Type == records.FieldString || d.fields[i].Type == records.FieldLiteral
}

// isShort reports whether a value can stand beside its key: a brief scalar, or a list of them.
func (d *document) isShort(i int) bool {
	const brief = 48
	field := d.fields[i]
	switch field.Type {
	case records.FieldObject:
		return field.End == i+1
	case records.FieldArray:
		return !slices.ContainsFunc(d.fields.Children(i), func(child int) bool { return !d.isScalar(child) || !d.isShort(child) })
	default:
		return len(field.Text) <= brief && !strings.Contains(field.Text, "\n") && field.Key != "description"
	}
}

func (d *document) marks(i int, inKey bool) (marks []ui.Mark) {
	field := d.fields[i]
	text := field.Text
	if inKey {
		text = field.Key
	}
	for _, h := range d.highlights[i] {
		// A hit on a whole value shows on its key.
		if whole := h.Start == h.End; whole && inKey {
			marks = append(marks, ui.Mark{Start: 0, End: len(text), Role: h.role})
		} else if !whole && h.InKey == inKey {
			marks = append(marks, ui.Mark{Start: h.Start, End: h.End, Role: h.role})
		}
	}
	// Matches come last, to show inside a hit.
	// Lower-casing changes the length of a few letters, and then the offsets would be wrong.
	if lower := strings.ToLower(text); d.query != "" && len(lower) == len(text) {
		const mostMatches = 200
		marks = append(marks, ui.Matches(lower, d.query, mostMatches)...)
	}
	return marks
}

func (d *document) key(i int, role ui.Role) ui.Line {
	if d.fields[i].Key == "" {
		return ui.Text(role, `""`)
	}
	return ui.Separated(ui.Text(ui.Token, "<U+000A>"), ui.Marked(d.fields[i].Key, role, d.marks(i, true))...)
}

func (d *document) short(i int) ui.Line {
	switch field := d.fields[i]; field.Type {
	case records.FieldObject:
		return ui.Text(ui.Literal, "{}")
	case records.FieldArray:
		var elements []ui.Line
		for _, child := range d.fields.Children(i) {
			elements = append(elements, d.short(child))
		}
		return ui.Join(ui.Text(ui.Faint, "["), ui.Separated(ui.Text(ui.Faint, ", "), elements...), ui.Text(ui.Faint, "]"))
	case records.FieldLiteral:
		return ui.Marked(field.Text, ui.Literal, d.marks(i, false))[0]
	default:
		quote := ui.Text(ui.Faint, `"`)
		return ui.Join(quote, ui.Marked(field.Text, ui.Plain, d.marks(i, false))[0], quote)
	}
}

func (d *document) prose(i int, label ui.Line, indent int) {
	paragraphs := ui.Marked(d.fields[i].Text, ui.Plain, d.marks(i, false))
	if d.fields[i].Text == "" {
		paragraphs[0] = ui.Text(ui.Faint, `""`)
	}
	paragraphs[0] = slices.Insert(paragraphs[0], 0, label...)
	for _, paragraph := range paragraphs {
		d.out = append(d.out, d.rows(paragraph, indent)...)
	}
	if tools := d.repeats[d.fields[i].Text]; tools > 1 {
		d.out = append(d.out, ui.Join(ui.Gap(gutterWidth+indent), ui.Textf(ui.Faint, "(the same words are in %d tools)", tools)))
	}
}

// readingOrder puts first what a model leans on most.
var readingOrder = []string{"name", "title", "description", "type", "inputSchema", "arguments", "properties"}

func (d *document) members(i int) []int {
	members := d.fields.Children(i)
	rank := func(member int) uint { return uint(slices.Index(readingOrder, d.fields[member].Key)) } // Absent is last.
	slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	return members
}

// container draws an object or array. Path leads to it, and ends in its own key.
func (d *document) container(i int, path ui.Line) {
	var shorts []ui.Line
	var long, nested []int
	for _, member := range d.members(i) {
		switch {
		case d.isShort(member):
			shorts = append(shorts, ui.Join(d.key(member, ui.Faint), ui.Text(ui.Faint, ": "), d.short(member)))
		case d.isScalar(member):
			long = append(long, member)
		default:
			nested = append(nested, member)
		}
	}
	// A heading with nothing under it is left to the paths of its members, which must then show it whole.
	const pathRoom = 56
	bare := len(shorts)+len(long) == 0 && len(nested) > 0 && path.Width() <= pathRoom && len(d.marks(i, true)) == 0
	if !bare {
		d.heading(path, shorts)
	}
	for _, member := range long {
		switch label := ui.Join(d.key(member, ui.Faint), ui.Text(ui.Faint, ": ")); {
		case i == 0:
			d.out = append(d.out, d.rows(d.key(member, ui.Heading), 0)...)
			d.prose(member, nil, 2)
		case d.fields[member].Key == "description" && len(d.marks(member, true)) == 0:
			d.prose(member, nil, 2)
		default:
			d.prose(member, label, 2)
		}
	}
	lead := path.As(ui.Faint)
	if lead.Width() > pathRoom {
		lead = ui.Join(ui.Text(ui.Faint, "…"), d.key(i, ui.Faint).Clip(pathRoom/2))
	}
	for _, member := range nested {
		d.container(member, ui.Separated(ui.Text(ui.Faint, "."), lead, d.key(member, ui.Heading)))
	}
}

// heading fills rows with a path and the short members after it, keeping each key with its value.
func (d *document) heading(row ui.Line, shorts []ui.Line) {
	indent := 0
	for _, short := range shorts {
		if len(row) > 0 && gutterWidth+indent+row.Width()+2+short.Width() > d.width {
			d.out, row, indent = append(d.out, d.rows(row, indent)...), nil, 2
		}
		row = ui.Separated(ui.Gap(2), row, short)
	}
	d.out = append(d.out, d.rows(row, indent)...)
}

// repeatedText counts the tools that have each description of a parameter, so that the
// reviewer can skim what they have met before.
func repeatedText(tools records.Listing) map[string]int {
	const worthALabel = 60
	counts := map[string]int{}
	for _, tool := range tools {
		seen := map[string]bool{}
		for _, field := range tool.Fields() {
			if field.Parent > 0 && field.Key == "description" && len(field.Text) >= worthALabel && !seen[field.Text] {
				seen[field.Text] = true
				counts[field.Text]++
			}
		}
	}
	return counts
}
