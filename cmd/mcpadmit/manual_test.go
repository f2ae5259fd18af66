package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/commands.md")

func everyCommand(command *cobra.Command) (all []*cobra.Command) {
	for _, child := range command.Commands() {
		if !child.Hidden {
			all = append(append(all, child), everyCommand(child)...)
		}
	}
	return all
}

func TestTheManualListsEveryCommand(t *testing.T) {
	const (
		path   = "../../docs/commands.md"
		marker = "<!-- The rest is made from the help: go test ./cmd/mcpadmit -run Manual -update -->\n"
	)
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	written, _, _ := strings.Cut(string(page), marker)
	want, group := written+marker, ""
	for _, command := range newApp(t.Context()).rootCommand().Commands() {
		if !command.IsAvailableCommand() {
			continue
		}
		if command.GroupID != group {
			group = command.GroupID
			want += fmt.Sprintf("\n### %s\n\n", group)
		}
		want += fmt.Sprintf("- `%s`: %s\n", command.Name(), command.Short)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(page), want); diff != "" {
		t.Errorf("the manual is out of date; run this test with -update:\n%s", diff)
	}
}

// manualPages is the text of the README and of each page in docs, by path.
func manualPages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Clean(path)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

func TestTheManualsLinksResolve(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	asAnchors := strings.NewReplacer(" ", "-", "'", "", ",", "", "`", "")
	pages := manualPages(t)
	for path, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := path, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !strings.Contains(asAnchors.Replace(strings.ToLower(pages[target])), "#-"+anchor+"\n") {
				t.Errorf("%s: %s has no heading for #%s", path, target, anchor)
			}
		}
	}
}

func TestTheManualsExamplesAreAccepted(t *testing.T) {
	example := regexp.MustCompile(`(?m)^mcpadmit (.*)`)
	for path, text := range manualPages(t) {
		for _, block := range strings.Split(strings.ReplaceAll(text, "\\\n", ""), "```sh\n")[1:] {
			block, _, _ = strings.Cut(block, "```")
			for _, match := range example.FindAllStringSubmatch(block, -1) {
				if err := parseExample(t, match[1]); err != nil {
					t.Errorf("%s: %s: %v", path, match[0], err)
				}
			}
		}
	}
}

func TestEveryCommandHasAnExampleThatItAccepts(t *testing.T) {
	root := newApp(t.Context()).rootCommand()
	for _, command := range append(everyCommand(root), root) {
		if command.Example == "" {
			t.Errorf("%s has no example", command.CommandPath())
		}
		for line := range strings.Lines(help(command)) {
			if len(line) > helpWidth+1 {
				t.Errorf("the help of %s is too wide: %s", command.CommandPath(), line)
			}
		}
		for line := range strings.Lines(strings.ReplaceAll(command.Example, "\\\n", "")) {
			if example, runs := strings.CutPrefix(strings.TrimSpace(line), "mcpadmit "); runs {
				if err := parseExample(t, example); err != nil {
					t.Errorf("mcpadmit %s: %v", example, err)
				}
			}
		}
	}
}

func parseExample(t *testing.T, example string) error {
	for _, shell := range []string{" >", " |", " #", " &&"} {
		example, _, _ = strings.Cut(example, shell)
	}
	words, err := shellquote.Split(example)
	if err != nil {
		return err
	}
	command, rest, err := newApp(t.Context()).rootCommand().Find(words)
	if err == nil {
		err = command.ParseFlags(rest)
	}
	if err != nil {
		return err
	}
	return errors.Join(command.ValidateArgs(command.Flags().Args()), command.ValidateRequiredFlags(), command.ValidateFlagGroups())
}
