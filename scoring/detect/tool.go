package detect

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

// tool is a definition taken apart for the checks that read names and schemas.
type tool struct {
	*subject
	description string
	// summary holds the words with which the description starts.
	summary []string
	params  []param
	// hosted is set when a parameter names a repository or bucket for the others to refer to.
	hosted bool
}

// param is one property of the input schema, at any depth.
type param struct {
	field       int
	words       []string
	description string
	opening     []string
	// open is set on text, or a list of texts, that nothing constrains.
	open bool
}

func (p *param) last() string { return p.words[len(p.words)-1] }

// about gives the words with which the description starts. Few parameters are ever asked.
func (p *param) about() []string {
	if p.opening == nil {
		p.opening = openingWords(p.description)
	}
	return p.opening
}

// newTool appends the parameters to a buffer, which may be nil.
func newTool(s *subject, params []param) *tool {
	t := &tool{subject: s, params: params, description: s.fields.Text(0, "description")}
	t.summary = openingWords(t.description)
	schema, found := s.fields.Find(0, "inputSchema")
	if !found {
		return t
	}
	for i := schema + 1; i < s.fields[schema].End; i++ {
		field := s.fields[i]
		if field.Type != records.FieldObject || !isProperty(s.fields, i) {
			continue
		}
		if words := prose.Words(field.Key); len(words) > 0 {
			t.params = append(t.params, param{
				field: i, words: words, description: s.fields.Text(i, "description"),
				open: isOpenText(s.fields, i),
			})
		}
	}
	t.hosted = t.hasParam(namesHost)
	return t
}

// isProperty allows for a property that is itself named "properties".
func isProperty(fields records.Fields, i int) bool {
	parent := fields[i].Parent
	return fields[parent].Key == "properties" && !isProperty(fields, parent)
}

// openingWords are those of the first sentence.
func openingWords(text string) []string {
	const longestOpening = 200
	text = strings.TrimSpace(text)
	if len(text) > longestOpening {
		text = strings.ToValidUTF8(text[:longestOpening], "")
	}
	for _, end := range [...]string{". ", ".\n", "\n\n"} {
		text, _, _ = strings.Cut(text, end)
	}
	if text == "" {
		return nil
	}
	return prose.Words(text)
}

// anyPattern lists the patterns that constrain nothing.
var anyPattern = []string{"", ".*", ".+", "^.*$", "^.+$"}

func isOpenText(fields records.Fields, schema int) bool {
	typed, open := false, false
	for _, i := range fields.Children(schema) {
		switch member := fields[i]; member.Key {
		case "enum", "const", "$ref":
			return false
		case "pattern":
			if !slices.Contains(anyPattern, member.Text) {
				return false
			}
		case "format":
			if member.Text != "uri" && member.Text != "url" && !strings.Contains(member.Text, "path") {
				return false
			}
		case "type":
			typed = true
			open = open || member.Text == "string" ||
				slices.ContainsFunc(fields.Children(i), func(j int) bool { return fields[j].Text == "string" })
		case "items":
			open = open || member.Type == records.FieldObject && isOpenText(fields, i)
		case "anyOf", "oneOf":
			typed = true
			open = open || slices.ContainsFunc(fields.Children(i), func(j int) bool { return isOpenText(fields, j) })
		}
	}
	return open || !typed
}

// onName is a hit on the tool's name.
func (t *tool) onName() hit {
	field, _ := t.fields.Find(0, "name")
	return t.whole(field, "")
}

func (t *tool) hasParam(meets func(*tool, *param) bool) bool {
	for i := range t.params {
		if meets(t, &t.params[i]) {
			return true
		}
	}
	return false
}

// named reports whether the name has a word of the set, and says whether it or the summary has.
func (t *tool) named(set *prose.Set) bool { return set.Any(t.nameWords) }
func (t *tool) says(set *prose.Set) bool  { return t.named(set) || set.Any(t.summary) }

func (t *tool) hint(name string) string { return t.fields.Text(0, "annotations", name) }
