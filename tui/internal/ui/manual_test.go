package ui

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheManualListsEveryDefaultKey(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/reviewer.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "| Action | Keys | Does |")
	code := regexp.MustCompile("`([^`]+)`")
	documented := map[Action]string{}
	for row := range strings.SplitSeq(table, "\n") {
		if cells := strings.Split(row, "|"); len(cells) > 3 {
			keys := code.FindAllStringSubmatch(cells[2], -1)
			for i, action := range code.FindAllStringSubmatch(cells[1], len(keys)) {
				documented[Action(action[1])] = keys[i][1]
			}
		}
	}
	keymap, err := NewKeymap("")
	if err != nil {
		t.Fatal(err)
	}
	bound := map[Action]string{}
	for action := range keymap {
		bound[action] = keymap.Name(action)
	}
	if difference := cmp.Diff(bound, documented); difference != "" {
		t.Errorf("docs/reviewer.md differs from the bindings (-bound +documented):\n%s", difference)
	}
}
