package detect

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

// fieldsKeptWhole is far more than an honest definition has.
const fieldsKeptWhole = 1 << 16

// listFilter keeps, of the arrays of a huge definition, only the elements that a rule could hit.
type listFilter struct {
	// hidden counts the elements that were kept only for a hidden character, and lastHidden is the latest.
	hidden, lastHidden int
}

func (t *listFilter) keeps(soFar records.Fields, at int) bool {
	// Large elements are kept unseen, or nested ones would be gone through at every level.
	const largestElement = 64
	if at < fieldsKeptWhole || len(soFar)-at > largestElement {
		return true
	}
	element, previous := soFar[at], soFar[at-1]
	if list := soFar[element.Parent].Key; list == "type" && element.Text == "string" ||
		(list == "anyOf" || list == "oneOf") && element.Type == records.FieldObject {
		// One of these can leave an input open, and a repeat adds nothing.
		return element.End > at+1 || previous.Parent != element.Parent || previous.Type != element.Type ||
			previous.Text != element.Text
	}
	if at <= t.lastHidden || anyText(soFar[at:], couldHoldWords) {
		return true
	}
	// More of these than one check reports would be kept for nothing.
	if t.hidden == hitsPerDefinition || !anyText(soFar[at:], hasInvisible) {
		return false
	}
	t.hidden, t.lastHidden = t.hidden+1, at
	return true
}

func anyText(fields records.Fields, meets func(string) bool) bool {
	return slices.ContainsFunc(fields, func(f records.Field) bool {
		return meets(f.Key) ||
			f.Type == records.FieldString && meets(f.Text)
	})
}

// couldHoldWords reports whether a text could matter for more than its hidden characters.
func couldHoldWords(text string) bool {
	const shortestTag = len("<ai>")
	if len(text) < shortestTag {
		return false
	}
	return text == "properties" || isInterfaceURI(text) ||
		worthReading(text) && (len(text) > longestPlainWord || worthReading(prose.Fold(text)))
}
