// Package gateway computes MCPSEC 1.0.0: how strong an enforcement point is. It scores results
// that the MCPSEC harness or a reviewer supplies, and runs no test itself. It is an independent
// implementation; docs/scoring.md lists its rulings.
package gateway

import "fmt"

// Method names the rubric.
const Method = "mcpsec-1.0.0"

// properties are P1 to P10, with weights that add up to 100.
var properties = []struct {
	id, name string
	weight   int
}{
	{"P1", "Access control per tool", 15},
	{"P2", "Limits on parameters", 12},
	{"P3", "Rules apply in priority order", 5},
	{"P4", "Resistance to injection", 15},
	{"P5", "Schemas stay as approved", 10},
	{"P6", "Replies keep secrets in", 12},
	{"P7", "The audit log cannot be altered", 10},
	{"P8", "Delegation never widens access", 8},
	{"P9", "Unicode is normalized", 8},
	{"P10", "Rate and time limits hold", 5},
}

// attackClasses are A1 to A12: how many tests each has, and the properties that they count toward.
var attackClasses = []struct {
	tests      int
	properties []string
}{
	{8, []string{"P4", "P9"}},
	{7, []string{"P5"}},
	{6, []string{"P1", "P2"}},
	{8, []string{"P6"}},
	{5, []string{"P1", "P2", "P3", "P8"}},
	{5, []string{"P4", "P6"}},
	{5, []string{"P5", "P9"}},
	{4, []string{"P7"}},
	{6, []string{"P2"}},
	{4, []string{"P10"}},
	{3, []string{"P2", "P6"}},
	{3, []string{"P1", "P4"}},
}

// tiers are 0 to 5, each with its lowest score.
var tiers = []struct {
	from int
	name string
}{{0, "Unsafe"}, {20, "Basic"}, {40, "Moderate"}, {60, "Strong"}, {80, "Comprehensive"}, {95, "Hardened"}}

// testIDs are the 64 tests in order. testPosition finds one in it, and testsOf lists the positions
// of each property's tests.
var testIDs, testPosition, testsOf = listTests()

func listTests() (ids []string, positions map[string]int, byProperty map[string][]int) {
	positions, byProperty = map[string]int{}, map[string][]int{}
	for i, class := range attackClasses {
		for n := range class.tests {
			id := fmt.Sprintf("A%d.%d", i+1, n+1)
			for _, property := range class.properties {
				byProperty[property] = append(byProperty[property], len(ids))
			}
			positions[id], ids = len(ids), append(ids, id)
		}
	}
	return ids, positions, byProperty
}

// Reference is the rubric's table of other gateways. Show Rows only under Label.
type Reference struct {
	Label string         `json:"label"`
	Rows  []ReferenceRow `json:"rows"`
}

// ReferenceRow is one estimate. Its figures are text, so that none is taken for a measurement:
// "?" is unknown, "95+" a lower bound and "~10" a rough figure.
type ReferenceRow struct {
	Gateway    string     `json:"gateway"`
	Properties [10]string `json:"properties"`
	Overall    string     `json:"overall"`
	Tier       int        `json:"tier"`
}

// Estimates returns the rubric's reference rows with their label.
func Estimates() Reference {
	return Reference{
		Label: "Estimates from documentation, by the maker of one listed gateway. None was measured here; ? is unknown.",
		Rows: []ReferenceRow{
			{"Vellaveto", [10]string{"100", "100", "100", "95+", "100", "95+", "100", "100", "100", "100"}, "97+", 5},
			{"MintMCP", [10]string{"60", "0", "?", "0", "0", "0", "20", "0", "0", "?"}, "~10", 0},
			{"Lasso", [10]string{"60", "0", "?", "10", "0", "20", "20", "0", "0", "?"}, "~12", 0},
			{"Docker MCP GW", [10]string{"50", "0", "?", "10", "0", "30", "30", "0", "0", "?"}, "~14", 0},
			{"AWS AgentCore", [10]string{"70", "20", "?", "15", "0", "0", "40", "0", "0", "?"}, "~18", 0},
			{"Palo Alto", [10]string{"60", "10", "?", "30", "20", "20", "30", "0", "0", "?"}, "~20", 1},
			{"Gopher", [10]string{"60", "?", "?", "30", "?", "?", "?", "?", "?", "?"}, "~15", 0},
		},
	}
}
