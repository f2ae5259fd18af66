package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
)

// setting is one policy, as the command shows it.
type setting struct {
	name, meaning string
	value         func(records.Policy) string
}

var settings = []setting{
	{"allow-same-signer", "one person may sign in both roles", func(p records.Policy) string { return strconv.FormatBool(p.AllowSameSigner) }},
	{"require-signatures", "every sign-off needs a trusted SSH key", func(p records.Policy) string { return strconv.FormatBool(p.RequireSignatures) }},
	{"require-lock", "a server from npm or PyPI must be locked", func(p records.Policy) string { return strconv.FormatBool(p.RequireLock) }},
	{"max-expiry-days", "the longest term of an approval, in days", func(p records.Policy) string { return strconv.Itoa(p.MaxExpiryDays) }},
	{"default-point", "the enforcement point that a new review starts with", func(p records.Policy) string { return cmp.Or(string(p.DefaultPoint), "none") }},
	{"default-monitor", "how often a new review proposes to check", func(p records.Policy) string {
		return cmp.Or(p.DefaultMonitor, records.Duration(24*time.Hour)).String()
	}},
	{"default-term", "the days for which a new review proposes to approve", func(p records.Policy) string { return strconv.Itoa(cmp.Or(p.DefaultTermDays, 90)) }},
}

func (a *app) policyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "policy [NAME [VALUE]]",
		Short:   "Show or change the organisation's settings",
		Long:    "Show the settings, or change one. They are kept in the database, and each change is logged. `policy set NAME VALUE`, NAME=VALUE and the flags do the same.",
		Example: "  mcpadmit policy\n  mcpadmit policy max-expiry-days 180\n  mcpadmit policy --require-signatures",
	}
	flags := command.Flags()
	for _, s := range settings {
		if s.value(records.Policy{}) == "false" {
			flags.Bool(s.name, false, s.meaning)
		} else {
			flags.String(s.name, "", "set to `VALUE` "+s.meaning)
		}
		command.ValidArgs = append(command.ValidArgs, s.name)
	}
	command.RunE = a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
		changes, shown, err := policyRequest(args)
		if err != nil {
			return err
		}
		for _, s := range settings {
			if flags.Changed(s.name) {
				changes = append(changes, s.name, flags.Lookup(s.name).Value.String())
			}
		}
		for change := range slices.Chunk(changes, 2) {
			if _, err := w.SetPolicy(change[0], change[1]); err != nil {
				return err
			}
		}
		policy, err := w.Policy()
		if err != nil {
			return err
		}
		return result(a, policy, func(p *printer) {
			var rows [][]cell
			for _, s := range shown {
				rows = append(rows, []cell{{text: s.name}, {s.value(policy), toneStrong}, {text: s.meaning}})
			}
			p.table([]string{"POLICY", "VALUE", "MEANING"}, rows)
		})
	})
	return command
}

// policyRequest reads the arguments as names and values in turn, or as the one setting to show.
func policyRequest(args []string) (changes []string, shown []setting, err error) {
	writing := len(args) > 0 && args[0] == "set"
	if len(args) > 0 && slices.Contains([]string{"set", "get", "show", "list"}, args[0]) {
		args = args[1:]
	}
	for _, arg := range args {
		changes = append(changes, strings.SplitN(arg, "=", 2)...)
	}
	if len(changes)%2 == 0 {
		return changes, settings, nil
	}
	for i, s := range settings {
		if len(changes) == 1 && !writing && s.name == changes[0] {
			return nil, settings[i : i+1], nil
		}
	}
	return nil, nil, records.Invalidf("%q is not a policy with its value; write NAME VALUE, with a name that `mcpadmit policy` lists", changes[len(changes)-1])
}

func (a *app) logCommand() *cobra.Command {
	var limit uint
	var filter review.LogFilter
	command := &cobra.Command{
		Use:               "log [NAME]",
		Short:             "Show the history of one server, or of all",
		Long:              "Show the entries of the hash-chained log, oldest first. `mcpadmit verify` checks the chain.",
		Example:           "  mcpadmit log docs\n  mcpadmit log --by owner@example.com --since 2026-10-01 --json",
		ValidArgsFunction: a.serverName,
		Args:              takes(0, 1),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
			filter.Server, filter.Limit = cmp.Or(args...), int(limit)
			entries, err := w.FilterLog(filter)
			if err := cmp.Or(checkPeriod(filter.Period), err); err != nil {
				return err
			}
			return result(a, struct {
				Entries []records.LogEntry `json:"entries"`
			}{entries}, func(p *printer) { printLog(p, entries) })
		}),
	}
	command.Flags().UintVarP(&limit, "limit", "n", 0, "show only the newest `N` entries")
	command.Flags().StringVar(&filter.By, "by", "", "show only what the person with this `EMAIL` did")
	periodFlags(command, &filter.Period)
	return command
}

func printLog(p *printer, entries []records.LogEntry) {
	if len(entries) == 0 {
		p.text("There is no such entry in the log.")
	}
	for _, entry := range entries {
		what := strings.TrimSpace(entry.Action + " " + entry.Server)
		if entry.Actor != "" {
			what += ", by " + entry.Actor
		}
		p.hanging(toneFaint, fmt.Sprintf("%4d  %s  ", entry.Seq, moment(entry.At)), "      ", safe.Line(what))
		if entry.Detail != "" {
			p.hanging(tonePlain, "      ", "      ", safe.Line(entry.Detail))
		}
	}
}

func (a *app) backupCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:     "backup PATH",
		Short:   "Copy the database safely while it is in use",
		Long:    "Write a consistent copy of the database to a new file. To use the copy, pass it as --db.",
		Example: "  mcpadmit backup mcpadmit-copy.db",
		Args: cobra.MatchAll(takes(0, 1), func(_ *cobra.Command, args []string) error {
			if (len(args) == 1) == (output != "") {
				return errors.New("name one file for the copy")
			}
			return nil
		}),
		RunE: func(command *cobra.Command, args []string) error {
			if !review.Exists(a.db) {
				return records.Invalidf("there is no database to copy; name it with --db")
			}
			path := cmp.Or(append(args, output)...)
			w, err := a.workbench()
			if err == nil {
				err = w.Backup(command.Context(), path)
			}
			if err != nil {
				return err
			}
			return result(a, struct {
				Output string `json:"output"`
			}{path}, func(p *printer) { p.text("Copied the database to %s", path) })
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `PATH` of the copy, in place of the argument")
	return command
}
