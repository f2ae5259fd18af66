package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

// durationFlag takes a length of time as people write it, such as 90s or 2d.
type durationFlag struct{ value *time.Duration }

func (durationFlag) Type() string { return "duration" }

func (f durationFlag) String() string {
	if *f.value == 0 {
		return ""
	}
	return records.Duration(*f.value).String()
}

func (f durationFlag) Set(text string) (err error) {
	if *f.value, err = records.ParseDuration(text); err == nil && *f.value <= 0 {
		return errors.New("it must be longer than zero")
	}
	return err
}

// timeFlag takes a date, an instant, or a length of time from now.
type timeFlag struct{ value *time.Time }

func (timeFlag) Type() string   { return "time" }
func (timeFlag) String() string { return "" }

func (f timeFlag) Set(text string) (err error) {
	*f.value, err = records.ParseTime(text, time.Now())
	return err
}

func atFlag(command *cobra.Command, at *time.Time) {
	command.Flags().Var(timeFlag{at}, "at", "work everything out for this time: a date, an instant, or a length such as 90d")
}

// asAt is the workbench at the time of --at, if that was given.
func asAt(w *review.Workbench, at time.Time) *review.Workbench {
	if at.IsZero() {
		return w
	}
	return w.At(at)
}

// asOf is asAt for a command that shows the past as it was.
func asOf(w *review.Workbench, at time.Time) *review.Workbench {
	if at.IsZero() {
		return w
	}
	return w.AsOf(at)
}

type choice[T ~string] struct {
	value   *T
	choices []T
}

func (choice[T]) Type() string     { return "string" }
func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Set(text string) error {
	if !slices.Contains(c.choices, T(text)) {
		return fmt.Errorf("choose one of %s", join(c.choices))
	}
	*c.value = T(text)
	return nil
}

// choiceFlag adds a flag that takes one of a few words, which its help and completion list.
// What value holds is the default.
func choiceFlag[T ~string](command *cobra.Command, value *T, name, usage string, choices ...T) {
	command.Flags().Var(choice[T]{value, choices}, name, usage+": "+join(choices))
	completeFlag(command, name, choices...)
}

func completeFlag[T ~string](command *cobra.Command, name string, choices ...T) {
	complete := cobra.FixedCompletions(asStrings(choices), cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc(name, complete)
}

func asStrings[T ~string](items []T) []string {
	return mapped(items, func(item T) string { return string(item) })
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func join[T ~string](items []T) string { return strings.Join(asStrings(items), ", ") }

// takes accepts from least to most arguments, and otherwise shows the usage. A most of -1 is no limit.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing: the form is `%s`", command.UseLine())
		case most >= 0 && len(args) > most:
			return fmt.Errorf("there are too many arguments: the form is `%s`", command.UseLine())
		}
		return nil
	}
}

// knownNames lists the servers, if there is a database that can be read. It creates none.
func (a *app) knownNames() (names []string) {
	if review.Exists(a.db) {
		if w, err := a.workbench(); err == nil {
			names, _ = w.Names()
		}
	}
	return names
}

// serverNames completes any argument with the names of the servers.
func (a *app) serverNames(_ *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(a.knownNames(), func(name string) bool {
		return !strings.HasPrefix(name, prefix) || slices.Contains(args, name)
	}), cobra.ShellCompDirectiveNoFileComp
}

// serverName completes the first argument with the name of a server.
func (a *app) serverName(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.serverNames(command, args, prefix)
}
