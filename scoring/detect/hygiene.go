package detect

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"mcpadmit/records"
)

const longestDescription = 2000

func (t *tool) lacksDescription() bool { return strings.TrimSpace(t.description) == "" }

func oversizedDescription(t *tool) []hit {
	length := utf8.RuneCountInString(t.description)
	if length <= longestDescription {
		return nil
	}
	field, _ := t.fields.Find(0, "description")
	return []hit{t.whole(field, fmt.Sprintf("%d characters", length))}
}

// lacksSchema is true only of a command, database or file tool.
func (t *tool) lacksSchema() bool {
	if schema, found := t.fields.Find(0, "inputSchema"); found && t.fields[schema].End > schema+1 {
		return false
	}
	runs := t.named(runVerbs) && (t.named(languages) || t.named(querySlots)) ||
		t.effectOfName() != records.EffectRead && (t.named(shellWords) || t.named(queryLanguages))
	return runs || t.named(databases) && t.named(querySlots) || t.named(fileWords) && t.named(fileVerbs)
}

func unresolvedLaunch(launch records.Launch) (excerpt, detail string) {
	if release, packaged := launch.Package(); packaged && !release.Exact && launch.Unresolved() != "" {
		return release.Name, launch.Unresolved()
	}
	return "", ""
}

// unpinned is the package that a launch names without an exact version.
func unpinned(launch records.Launch) (records.Package, bool) {
	release, found := launch.Unpinned()
	return release, found && launch.Unresolved() == ""
}

func missingVersion(launch records.Launch) (excerpt, detail string) {
	if release, found := unpinned(launch); found && release.Version == "" {
		return release.Name, ""
	}
	return "", ""
}

func inexactVersion(launch records.Launch) (excerpt, detail string) {
	if release, found := unpinned(launch); found && release.Version != "" {
		return release.Name + " " + release.Version, ""
	}
	return "", ""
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
			return []hit{s.whole(i, "")}
		}
	}
	return nil
}
