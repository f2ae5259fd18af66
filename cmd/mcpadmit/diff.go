package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

type diffFlags struct {
	label              string
	from, to           review.Version
	oldPaths, newPaths []string
	layout             layout
	code               bool
}

func (a *app) diffCommand() *cobra.Command {
	flags := diffFlags{layout: layoutAuto}
	command := &cobra.Command{
		Use:   "diff NAME | --old PATH --new PATH",
		Short: "Show what changed",
		Long: "Compare a server's record with its newest snapshot, which check and capture take, or compare any two versions or sets of saved replies. " +
			"The riskiest change comes first, and one that many tools share is shown once. Nothing is contacted.\n\n" +
			"A version is approved, live, gateway, a context's label or a snapshot's number. The exit code is 1 if anything changed.\n\n" +
			"With --code, compare the locked code with the approved code, or two packages' archives or folders. " +
			"Hunks that bring a new item come first, and minified code is re-printed.",
		Example: "  mcpadmit diff docs\n  mcpadmit diff docs --from default --to admin\n  mcpadmit diff --old last-release/ --new tools.json\n" +
			"  mcpadmit diff mail --code\n  mcpadmit diff --code --old mail-1.0.0.tgz --new mail-1.0.1.tgz",
		ValidArgsFunction: a.serverName,
		Args:              takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if flags.code {
				return a.diffCode(command.Context(), args, flags)
			}
			difference, err := a.difference(args, flags)
			if err != nil {
				return err
			}
			err = result(a, serverResults[review.Difference]{[]review.Difference{difference}}, func(p *printer) { printDifference(p, difference, flags.layout) })
			a.log.warnAll(difference.Warnings)
			if difference.Error != "" {
				err = errors.Join(err, fmt.Errorf("the last check failed (%s); run `mcpadmit check %s` to learn what it lists now", difference.Error, difference.Name))
			}
			if difference.Result == records.CheckChanged {
				err = errors.Join(err, errLook)
			}
			return err
		},
	}
	set := command.Flags()
	set.StringVar(&flags.label, "context", "", "compare only the context with this `LABEL`")
	set.StringVar((*string)(&flags.from), "from", "", "the older `VERSION` (default approved)")
	set.StringVar((*string)(&flags.to), "to", "", "the newer `VERSION` (default live)")
	set.StringArrayVar(&flags.oldPaths, "old", nil, "the older saved replies or package, at `PATH`; repeatable")
	set.StringArrayVar(&flags.newPaths, "new", nil, "the newer saved replies or package, at `PATH`; repeatable")
	choiceFlag(command, &flags.layout, "layout", "how the two sides are arranged", layoutAuto, layoutSideBySide, layoutUnified)
	set.BoolVar(&flags.code, "code", false, "compare the code instead of the text")
	for _, textOnly := range []string{"context", "from", "to"} {
		command.MarkFlagsMutuallyExclusive("code", textOnly)
	}
	return command
}

func (a *app) difference(args []string, flags diffFlags) (review.Difference, error) {
	switch {
	case len(args) == 0 && len(flags.oldPaths) > 0 && len(flags.newPaths) > 0 && flags.from+flags.to == "":
		return review.CompareFiles(flags.label, flags.oldPaths, flags.newPaths, a.stdin)
	case len(args) == 0 || len(flags.oldPaths)+len(flags.newPaths) > 0:
		return review.Difference{}, records.Invalidf("diff compares one server's versions, or two sets of saved replies; give a name, or both --old and --new")
	}
	w, err := a.workbench()
	if err != nil {
		return review.Difference{}, err
	}
	return w.Difference(args[0], flags.label, flags.from, flags.to)
}

func printDifference(p *printer, d review.Difference, arrangement layout) {
	if d.Status == "" {
		p.heading("%s: %s", d.Name, d.Result)
	} else {
		p.heading("%s: %s (%s)", d.Name, d.Result, d.Status)
	}
	switch {
	case d.Freeze != nil:
		p.text("Frozen at the enforcement point by %s, %s.", d.Freeze.By, moment(d.Freeze.At))
	case d.DenyEntry != "":
		p.toned(toneBad, "EXPOSED: agents can meet what changed. Apply this, then record it with `mcpadmit freeze %s --applied`:", d.Name)
		p.blank()
		p.verbatim(d.DenyEntry)
	case d.Holding:
		p.toned(toneGood, "Holding: the enforcement point keeps the changed text from agents.")
	}
	if len(d.OutsideText) > 0 {
		p.section("Outside the server's text")
		printChanges(p, d.OutsideText)
	}
	if slices.ContainsFunc(d.OutsideText, func(change records.Change) bool { return change.Kind == records.CatalogChanged && change.Tool != "" }) {
		p.line("  `mcpadmit diff %s --to gateway` shows the catalog's text.", d.Name)
	}
	for _, comparison := range d.Comparisons {
		p.blank()
		newDiffView(p, arrangement, comparison).print()
	}
}
