package grade

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"mcpadmit/records"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/checks.md")

func manualTables() string {
	var tables strings.Builder
	for _, class := range records.Classes() {
		fmt.Fprintf(&tables, "\n## %s%s\n\n", strings.ToUpper(string(class[:1])), class[1:])
		for _, c := range Checks() {
			if c.Class != class {
				continue
			}
			cost := "no points"
			if c.Graded() {
				cost = fmt.Sprintf("%+d", c.Modifier)
			}
			if c.Cap != "" {
				cost += fmt.Sprintf(", cap %s", c.Cap)
			}
			fmt.Fprintf(&tables, "- `%s`: %s\n", c.ID, cost)
		}
	}
	return tables.String()
}

func TestManualListsTheDeclarations(t *testing.T) {
	const (
		page   = "../../docs/checks.md"
		marker = "<!-- The rest is generated: go test ./scoring/grade -update -->\n"
	)
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	introduction, tables, _ := strings.Cut(strings.ReplaceAll(string(content), "\r\n", "\n"), marker)
	if *update {
		if err := os.WriteFile(page, []byte(introduction+marker+manualTables()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if tables != manualTables() {
		t.Error("docs/checks.md differs from the declarations; run go test ./scoring/grade -update")
	}
}
