package clientconfig

import (
	"slices"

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

// Hides reports whether the entry itself has an enforcement point keep a tool from the model.
func (e Entry) Hides(tool string, at records.Point) bool {
	filter := e.filters[at]
	return slices.Contains(filter.denied, tool) || filter.only != nil && !slices.Contains(filter.only, tool)
}
