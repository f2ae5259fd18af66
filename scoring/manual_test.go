package scoring_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
	"mcpadmit/scoring"
	"mcpadmit/scoring/gateway"
	"mcpadmit/scoring/index"
)

const manualPath = "../docs/scoring.md"

var update = flag.Bool("update", false, "rewrite the tables of docs/scoring.md")

// manual is the page with the line ends that it was written with, whatever the checkout's are.
func manual() string { return strings.ReplaceAll(string(must(os.ReadFile(manualPath))), "\r\n", "\n") }

func TestTheManualsExampleIsTrue(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```json\n(.*?)```").FindAllStringSubmatch(manual(), 2)
	var want answer
	if err := json.Unmarshal([]byte(blocks[1][1]), &want); err != nil {
		t.Fatal(err)
	}
	_, at, err := scoring.ParseInput([]byte(blocks[0][1]))
	if err != nil {
		t.Fatal(err)
	}
	answerTo(t, []byte(blocks[0][1]), at).mustHold(t, want)
}

func TestTheManualsTablesAreCurrent(t *testing.T) {
	page := manual()
	for name, table := range map[string]string{"index": indexTables(), "gateway": gatewayTable()} {
		mark := "<!-- generated: " + name + " -->\n"
		before, rest, found := strings.Cut(page, mark)
		_, after, ended := strings.Cut(rest, "<!-- end -->")
		if !found || !ended {
			t.Fatalf("the page has no place for the %s table", name)
		}
		page = before + mark + table + "<!-- end -->" + after
	}
	if *update {
		if err := os.WriteFile(manualPath, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(page, manual()); diff != "" {
		t.Errorf("run go test ./scoring -update:\n%s", diff)
	}
}

func indexTables() string {
	result := must(index.Compute(records.IndexInput{Cohort: records.CohortHosted, HasPackage: true}, noon))
	var out strings.Builder
	fmt.Fprintf(&out, "Edition `%s`.\n\n| Check | Points | Proof | Needs |\n|---|--:|---|---|\n", result.Edition)
	controls := func(controls []index.ControlResult) {
		for _, control := range controls {
			title := control.Title
			if control.RequiredToRank {
				title += " (required to rank)"
			}
			fmt.Fprintf(&out, "| %s | %v | | *%s* |\n", control.ID, control.Possible, title)
			for _, check := range control.Checks {
				fmt.Fprintf(&out, "| `%s` | %d | %s | %s |\n", check.Name(), check.Weight, proof(check.Check), check.Needs)
			}
		}
	}
	for _, category := range result.Categories {
		fmt.Fprintf(&out, "| **%s** | **%d** | | |\n", category.Name, category.Budget)
		controls(category.Controls)
	}
	out.WriteString("| **Advanced, not scored** | | | |\n")
	controls(result.Advanced)
	out.WriteString("\nThe method's Tables 5 and 6 carry no points.\n\n| Check | Proof | Needs |\n|---|---|---|\n")
	for _, check := range slices.Concat(result.Release, result.Additional) {
		fmt.Fprintf(&out, "| `%s` | %s | %s |\n", check.ID, proof(check.Check), check.Needs)
	}
	var names []string
	for _, category := range index.Categories() {
		names = append(names, category.Name)
	}
	return out.String() + "\nThe functional categories are " + strings.Join(names, ", ") + ".\n"
}

func proof(check index.Check) string {
	words := string(check.Proof)
	if check.Scope != index.ScopeAll {
		words += ", " + string(check.Scope)
	}
	if check.Required {
		words += ", required"
	}
	return words
}

func gatewayTable() string {
	var out strings.Builder
	out.WriteString("| Property | Weight | Classes of test | Tests |\n|---|--:|---|--:|\n")
	for _, property := range must(gateway.Compute(records.GatewayInput{})).Properties {
		var classes []string
		for _, test := range property.Tests {
			class, _, _ := strings.Cut(test.ID, ".")
			classes = append(classes, class)
		}
		fmt.Fprintf(&out, "| %s %s | %d | %s | %d |\n", property.ID, property.Name, property.Weight, strings.Join(slices.Compact(classes), ", "), len(property.Tests))
	}
	return out.String()
}
