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
	fmt.Fprintf(&out, "Edition `%s`.\n\n| Control | Checks, with points and proof |\n|---|---|\n", result.Edition)
	for _, category := range result.Categories {
		fmt.Fprintf(&out, "| **%s** | **%d** |\n", category.Name, category.Budget)
		for _, control := range category.Controls {
			title := control.Title
			if control.RequiredToRank {
				title += " (required to rank)"
			}
			var checks []string
			for _, check := range control.Checks {
				checks = append(checks, fmt.Sprintf("`%s` %d, %s", check.Name(), check.Weight, proof(check.Check)))
			}
			fmt.Fprintf(&out, "| %s %s | %s |\n", control.ID, title, strings.Join(checks, "; "))
		}
	}
	var required, categories []string
	for _, check := range result.Release {
		if check.Required {
			required = append(required, fmt.Sprintf("`%s` (%s)", check.ID, proof(check.Check)))
		}
	}
	for _, category := range index.Categories() {
		categories = append(categories, category.Name)
	}
	fmt.Fprintf(&out, "\nTable 5 requires %s.\n", strings.Join(required, ", "))
	return out.String() + "\nA server's `--category` is one of " + strings.Join(categories, ", ") + ".\n"
}

func proof(check index.Check) string {
	words := string(check.Proof)
	if check.Scope != index.ScopeAll {
		words += ", " + string(check.Scope)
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
