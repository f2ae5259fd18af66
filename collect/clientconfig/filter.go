package clientconfig

import (
	"slices"
	"strings"

	"mcpadmit/records"
)

// toolFilter is an entry's own choice among a server's tools.
type toolFilter struct {
	// only is nil where the entry allows every tool that it does not deny.
	only, denied []string
}

// filtersOf reads the filters of the clients that can be an enforcement point.
func filtersOf(entry object) map[records.Point]toolFilter {
	filter := func(only, denied string) toolFilter {
		return toolFilter{optional[[]string](entry[only]), optional[[]string](entry[denied])}
	}
	return map[records.Point]toolFilter{
		records.PointGemini: filter("includeTools", "excludeTools"),
		records.PointCodex:  filter("enabled_tools", "disabled_tools"),
	}
}

// Hides reports whether the entry, or the settings beside it, have an enforcement point keep a tool from the model.
func (e Entry) Hides(tool string, at records.Point) bool {
	filter := e.filters[at]
	if at == records.PointClaudeCode {
		tool = notInRule.ReplaceAllString(tool, "_")
	}
	return slices.Contains(filter.denied, tool) || filter.only != nil && !slices.Contains(filter.only, tool)
}

// Matches reports whether a client's allow rule for a launch matches the entry, which it does word for word.
func (e Entry) Matches(launch records.Launch) bool {
	hasVariable := func(word string) bool { return strings.Contains(word, "${") }
	// No rule is exported for a launch with a variable.
	return slices.ContainsFunc(launch.Command, hasVariable) || slices.Equal(e.written, launch.Command)
}
