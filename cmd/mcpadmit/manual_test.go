package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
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

func TestTheManualIsTheHelp(t *testing.T) {
	const path, marker = "../../docs/commands.md", "<!-- The rest is made from the help: go test ./cmd/mcpadmit -run Manual -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	written, _, _ := strings.Cut(string(page), marker)
	want, group := written+marker, ""
	for _, command := range everyCommand(newApp(t.Context()).rootCommand()) {
		if command.GroupID != "" && command.GroupID != group {
			group = command.GroupID
			want += fmt.Sprintf("\n## %s\n", group)
		}
		want += fmt.Sprintf("\n### %s\n\n```text\n%s```\n", strings.TrimPrefix(command.CommandPath(), "mcpadmit "), help(command))
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(page), want); diff != "" {
		t.Errorf("the manual is out of date; run this test with -update:\n%s", diff)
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
	for _, shell := range []string{" >", " |", " #"} {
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
