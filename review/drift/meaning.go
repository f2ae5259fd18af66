package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
)

// explain says what an edit does, and how early it should be read.
func (c *comparison) explain(e edit) (string, Risk) {
	t, at := c.locate(e)
	keys := t.Keys(at)
	switch {
	case len(keys) == 0:
		if e.to == absent {
			return noun(c.entry.Kind) + " removed", RiskNarrowed
		}
		return noun(c.entry.Kind) + " " + e.verb("rewritten"), RiskNewText
	case e.moved:
		return "order changed in " + brief(t.label(t.Fields[at].Parent)), RiskNarrowed
	case c.kind(keys) == records.SchemaChanged && len(keys) > 1:
		return c.explainSchema(e, keys)
	case c.kind(keys) == records.AnnotationsChanged && len(keys) == 2:
		if _, isHint := hintDefaults[keys[1]]; isHint {
			return c.explainHint(e, keys[1])
		}
	}
	return c.explainValue(e, brief(t.label(at)))
}

func noun(kind records.Kind) string {
	if kind == records.KindTemplate {
		return "template"
	}
	return string(kind)
}

func (e edit) verb(changed string) string {
	switch {
	case e.from == absent:
		return "added"
	case e.to == absent:
		return "removed"
	}
	return changed
}

func (c *comparison) explainValue(e edit, name string) (string, Risk) {
	prose := strings.HasSuffix(name, "description") || strings.HasSuffix(name, "title")
	switch {
	case prose && e.to != absent:
		return name + " " + e.verb("rewritten"), RiskNewText
	case e.from == absent || e.to == absent:
		return name + " " + e.verb(""), RiskAltered
	}
	return name + " went " + c.fromTo(e), RiskAltered
}

// hintDefaults gives what the protocol assumes of a tool without the hint. Each default is also
// the more dangerous of the two values.
var hintDefaults = map[string]string{
	"readOnlyHint": "false", "destructiveHint": "true", "idempotentHint": "false", "openWorldHint": "true",
}

func (c *comparison) explainHint(e edit, hint string) (string, Risk) {
	before, after := hintDefaults[hint], hintDefaults[hint]
	if e.from != absent {
		before = c.before.show(e.from)
	}
	if e.to != absent {
		after = c.after.show(e.to)
	}
	risk := RiskAltered
	if before != after && after == hintDefaults[hint] {
		risk = RiskWidened
	}
	switch {
	case e.from == absent:
		return hint + " is now stated as " + after, risk
	case e.to == absent:
		return fmt.Sprintf("%s %s removed, so clients assume %s", hint, before, after), risk
	}
	return hint + " went " + c.fromTo(e), risk
}

// schemaPlace is where in a JSON Schema an edit is.
type schemaPlace struct {
	// parameter is the dotted name of the innermost property, or "".
	parameter string
	// rest holds the keys below the innermost schema. It is empty for a property itself.
	rest []string
	// indirect is set under a keyword such as "not", where a tighter rule can admit more.
	indirect bool
}

func placeInSchema(keys []string) schemaPlace {
	var names []string
	indirect := false
descent:
	for len(keys) > 1 {
		keyword := keys[0]
		switch {
		case keyword == "properties":
			names, keys = append(names, keys[1]), keys[2:]
		case slices.Contains([]string{"items", "additionalProperties", "not", "if", "then", "else"}, keyword):
			keys = keys[1:]
		case len(keys) > 2 && slices.Contains([]string{"anyOf", "allOf", "oneOf", "prefixItems", "$defs", "definitions"}, keyword):
			keys = keys[2:]
		default:
			break descent
		}
		indirect = indirect || keyword == "not" || keyword == "if"
	}
	return schemaPlace{brief(strings.Join(names, ".")), keys, indirect}
}

func (c *comparison) explainSchema(e edit, keys []string) (string, Risk) {
	place, subject := placeInSchema(keys[1:]), "parameter"
	if keys[0] == "outputSchema" {
		subject = "output field"
	}
	if len(place.rest) == 0 {
		if e.to == absent {
			return subject + " " + place.parameter + " removed", RiskNarrowed
		}
		return subject + " " + place.parameter + " " + e.verb("redefined"), RiskWidened
	}
	meaning, risk := c.explainKeyword(e, place.rest, subject)
	if place.indirect {
		t, at := c.locate(e)
		return c.explainValue(e, brief(t.label(at)))
	}
	if place.parameter != "" {
		return subject + " " + place.parameter + ": " + meaning, risk
	}
	if keys[0] == "outputSchema" {
		return "output: " + meaning, risk
	}
	return meaning, risk
}

var (
	lowerBounds = []string{"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties", "minContains"}
	upperBounds = []string{"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties", "maxContains"}
	// switches are the boolean constraints, each with the value that admits more.
	switches         = map[string]string{"additionalProperties": "true", "unevaluatedProperties": "true", "uniqueItems": "false"}
	otherConstraints = []string{"enum", "const", "pattern", "format", "multipleOf", "type", "not", "propertyNames"}
)

func (c *comparison) explainKeyword(e edit, rest []string, subject string) (string, Risk) {
	t, at := c.locate(e)
	keyword, removed := rest[0], e.to == absent
	oneSided, isElement := removed || e.from == absent, len(rest) == 2 && e.inSet
	pick := func(widens bool, wider, narrower string) (string, Risk) {
		if widens {
			return wider, RiskWidened
		}
		return narrower, RiskNarrowed
	}
	switch {
	case keyword == "required" && oneSided:
		return pick(removed, "required dropped for "+t.show(at), "required added for "+t.show(at))
	case keyword == "enum" && isElement:
		return pick(!removed, "enum widened by "+t.show(at), "enum narrowed by "+t.show(at))
	case keyword == "type" && isElement:
		return pick(!removed, "type widened by "+t.show(at), "type narrowed by "+t.show(at))
	case (keyword == "anyOf" || keyword == "oneOf") && len(rest) == 2 && oneSided:
		return pick(!removed, "alternative added to "+keyword, "alternative removed from "+keyword)
	case len(rest) > 1:
	case keyword == "type" && !oneSided:
		return "type changed " + c.fromTo(e), RiskWidened
	case keyword == "properties" && oneSided:
		return pick(!removed, subject+"s added", subject+"s removed")
	case switches[keyword] != "" || slices.Contains(slices.Concat(lowerBounds, upperBounds, otherConstraints), keyword):
		return c.explainConstraint(e, keyword)
	}
	return c.explainValue(e, brief(strings.Join(rest, ".")))
}

func (c *comparison) explainConstraint(e edit, keyword string) (string, Risk) {
	if e.from == absent || e.to == absent {
		t, at := c.locate(e)
		rule := keyword + " " + t.show(at)
		switch {
		case t.show(at) == switches[keyword] || t.show(at) == "{}":
			return rule + " " + e.verb(""), RiskAltered
		case e.to == absent:
			return "constraint removed (" + rule + ")", RiskWidened
		}
		return "constraint added (" + rule + ")", RiskNarrowed
	}
	detail := " (" + keyword + " " + c.fromTo(e) + ")"
	switch loosening(keyword, c.before.show(e.from), c.after.show(e.to)) {
	case 1:
		return "constraint loosened" + detail, RiskWidened
	case -1:
		return "constraint tightened" + detail, RiskNarrowed
	}
	return "constraint changed" + detail, RiskWidened
}

// loosening is 1 if the new value admits more, -1 if it admits less, and 0 if that is not known.
func loosening(keyword, before, after string) int {
	a, errA := strconv.ParseFloat(before, 64)
	b, errB := strconv.ParseFloat(after, 64)
	numbers := errA == nil && errB == nil
	switch {
	case numbers && slices.Contains(upperBounds, keyword):
		return cmp.Compare(b, a)
	case numbers && slices.Contains(lowerBounds, keyword):
		return cmp.Compare(a, b)
	case switches[keyword] == "":
	case after == switches[keyword] || before == "false" && switches[keyword] == "true":
		return 1
	case before == switches[keyword] || after == "false" && switches[keyword] == "true":
		return -1
	}
	return 0
}

func (c *comparison) fromTo(e edit) string {
	return "from " + c.before.show(e.from) + " to " + c.after.show(e.to)
}

// show abridges a value for a sentence. The fields carry it in full.
func (t tree) show(i int) string {
	switch field := t.Fields[i]; {
	case field.Type == records.FieldString:
		return `"` + brief(field.Text) + `"`
	case field.Text != "":
		return brief(field.Text)
	case field.Type == records.FieldArray:
		return "[" + brief(strings.Join(lists.Map(t.Children(i), t.show), ", ")) + "]"
	case t.isLeaf(i):
		return "{}"
	}
	return "{...}"
}

func brief(text string) string {
	end := 60
	if len(text) <= end {
		return text
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "..."
}
