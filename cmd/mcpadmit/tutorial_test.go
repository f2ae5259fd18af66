package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// byKeys stands in for the part of the tutorial that is done in the workbench. It names no sandbox,
// so that it runs on any system.
const byKeys = `exits 0 mcpadmit --db tour/mcpadmit.db worksheet handbook
cp stdout sheet.json
jsonset sheet.json /purpose 'Look things up'
jsonset sheet.json /enforcement/point gate
jsonset sheet.json /executionContext/sandbox none
jsonset sheet.json /answers/enforced true
jsonset sheet.json /answers/variesByContext false
jsonset sheet.json /answers/steersAgent false
jsonset sheet.json /answers/undeclaredBehavior false
jsonset sheet.json /gaps/sourceReview 'It is a sample'
jsonset sheet.json /readInFull true
exits 0 mcpadmit --db tour/mcpadmit.db worksheet handbook --apply sheet.json
exits 0 mcpadmit --db tour/mcpadmit.db sign handbook --role security
`

// TestTheTutorial runs each sh block of the page. A command must exit with 0, or as its comment
// says, and print each line of the text block that follows, where … stands for any text.
func TestTheTutorial(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	var script, block string
	for line := range strings.Lines(string(page)) {
		line = strings.TrimSpace(line)
		switch language, isFence := strings.CutPrefix(line, "```"); {
		case isFence:
			block = language
		case line == "<!-- by keys -->":
			script += byKeys
		case block == "sh":
			script += scriptCommand(line)
		case block == "text":
			script += scriptExpectation(line)
		}
	}
	if !strings.Contains(script, "\nstdout ") {
		t.Fatalf("the page gave a script that expects no output:\n%s", script)
	}
	path := filepath.Join(t.TempDir(), "tutorial.txtar")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: []string{path}, Setup: setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "jsonset": jsonSet},
	})
}

func scriptCommand(line string) string {
	if variables, sets := strings.CutPrefix(line, "export "); sets {
		return "env " + variables + "\n"
	}
	command, code, _ := strings.Cut(line, "# exit ")
	command = strings.TrimSuffix(command, " | cat") // A script has no terminal anyway.
	return fmt.Sprintf("exits %s %s\n", cmp.Or(code, "0"), strings.ReplaceAll(command, `"`, "'"))
}

func scriptExpectation(line string) string {
	pattern := strings.Join(strings.Fields(regexp.QuoteMeta(line)), " +")
	return fmt.Sprintf("stdout '%s'\n", strings.NewReplacer("…", ".*", "'", "''").Replace(pattern))
}
