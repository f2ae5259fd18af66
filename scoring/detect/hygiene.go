package detect

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"mcpadmit/records"
)

const longestDescription = 2000

func missingDescription(t *tool) []hit {
	if strings.TrimSpace(t.description) != "" {
		return nil
	}
	return t.onName("the tool has no description")
}

func oversizedDescription(t *tool) []hit {
	length := utf8.RuneCountInString(t.description)
	if length <= longestDescription {
		return nil
	}
	field, _ := t.fields.Find(0, "description")
	return []hit{t.whole(field, fmt.Sprintf("the description has %d characters, in which an order is easy to miss", length))}
}

func missingSchema(t *tool) []hit {
	if schema, found := t.fields.Find(0, "inputSchema"); found && t.fields[schema].End > schema+1 {
		return nil
	}
	runs := t.named(runVerbs) && (t.named(languages) || t.named(querySlots)) || t.effectOfName() != records.EffectRead && (t.named(shellWords) || t.named(queryLanguages))
	if runs || t.named(databases) && t.named(querySlots) || t.named(fileWords) && t.named(fileVerbs) {
		return t.onName("a command, database or file tool declares no input schema")
	}
	return nil
}

func isInterfaceURI(text string) bool {
	const scheme = "ui://"
	return len(text) >= len(scheme) && strings.EqualFold(text[:len(scheme)], scheme)
}

func renderedInterface(s *subject) []hit {
	meta, hasMeta := s.fields.Find(0, "_meta")
	for i, field := range s.fields {
		if !isInterfaceURI(field.Text) {
			continue
		}
		listed := (s.Kind == records.KindResource || s.Kind == records.KindTemplate) && field.Text == s.Name
		if listed || hasMeta && i > meta && i < s.fields[meta].End {
			return []hit{s.whole(i, "a ui:// resource is rendered inside the client")}
		}
	}
	return nil
}
