package grade

import (
	"cmp"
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
		tables.WriteString("| Check | Points | Cap | Severity | OWASP | Since | Catches | Cannot see |\n|---|--:|---|---|---|---|---|---|\n")
		for _, c := range Checks() {
			if c.Class != class {
				continue
			}
			points := "none"
			if c.Graded() {
				points = fmt.Sprintf("%+d", c.Modifier)
			}
			fmt.Fprintf(&tables, "| `%s` | %s | %s | %s | %s | %s | %s | %s |\n",
				c.ID, points, c.Cap, c.Severity, c.OWASP, cmp.Or(c.Since, "ours"), strings.ReplaceAll(c.Catches, "*", `\*`), c.CannotSee)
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
