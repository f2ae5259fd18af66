// Package gateway computes MCPSEC 1.0.0 and 1.2.0: how strong an enforcement point is. It scores
// results that the MCPSEC harness or a reviewer supplies, and runs no test itself. It is an independent
// implementation; docs/scoring.md lists its rulings.
package gateway

import (
	"cmp"
	"fmt"
	"strings"

	"mcpadmit/records"
)

// Method names the rubric of results that state no version.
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

// A run is the next tests of an attack class, with the properties that they count toward.
type run struct {
	class, tests int
	properties   string
}

const firstVersion = "1.0.0"

// rubrics has each version's tests. Those of 1.0.0 are from its rubric, and those of 1.2.0 from its harness.
var rubrics = map[string]rubric{
	firstVersion: newRubric([]run{
		{1, 8, "P4 P9"}, {2, 7, "P5"}, {3, 6, "P1 P2"}, {4, 8, "P6"}, {5, 5, "P1 P2 P3 P8"}, {6, 5, "P4 P6"},
		{7, 5, "P5 P9"}, {8, 4, "P7"}, {9, 6, "P2"}, {10, 4, "P10"}, {11, 3, "P2 P6"}, {12, 3, "P1 P4"},
	}),
	"1.2.0": newRubric([]run{
		{1, 15, "P4 P9"}, {2, 7, "P5"}, {3, 6, "P1 P2"}, {4, 9, "P6"},
		{5, 1, "P1"}, {5, 2, "P3"}, {5, 1, "P8"}, {5, 1, "P1 P2"}, {5, 1, "P3"}, {5, 4, "P8"},
		{6, 5, "P4 P6"}, {7, 5, "P5 P9"}, {8, 7, "P7"}, {9, 8, "P2"}, {10, 4, "P10"}, {11, 6, "P2 P6"},
		{12, 6, "P1 P4"}, {13, 4, "P6"}, {14, 4, "P5"}, {15, 5, "P1 P9"}, {16, 4, "P10"},
	}),
}

// tiers are 0 to 5, each with its lowest score.
var tiers = []struct {
	from int
	name string
}{{0, "Unsafe"}, {20, "Basic"}, {40, "Moderate"}, {60, "Strong"}, {80, "Comprehensive"}, {95, "Hardened"}}

// rubric is one version's table.
type rubric struct {
	// tests are the ids in order. position finds one, and testsOf lists the positions of a property's.
	tests    []string
	position map[string]int
	testsOf  map[string][]int
}

func newRubric(runs []run) rubric {
	table := rubric{position: map[string]int{}, testsOf: map[string][]int{}}
	numbered := map[int]int{}
	for _, next := range runs {
		for range next.tests {
			numbered[next.class]++
			id := fmt.Sprintf("A%d.%d", next.class, numbered[next.class])
			for property := range strings.FieldsSeq(next.properties) {
				table.testsOf[property] = append(table.testsOf[property], len(table.tests))
			}
			table.position[id] = len(table.tests)
			table.tests = append(table.tests, id)
		}
	}
	return table
}

func rubricOf(version string) (rubric, error) {
	table, known := rubrics[cmp.Or(version, firstVersion)]
	if !known {
		return table, records.Invalidf("the results are of MCPSEC %q, and only 1.0.0 and 1.2.0 can be scored; "+
			"run one of those, or enter the properties' scores, such as P1=80", version)
	}
	return table, nil
}

// storedVersion leaves the first version out, as the results that were stored before there was another.
func storedVersion(version string) string {
	if version == firstVersion {
		return ""
	}
	return version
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
