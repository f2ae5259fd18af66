package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
)

func (a *app) lockFlags(command *cobra.Command, options *review.LockOptions) {
	command.Flags().Var(periodEnd{value: &options.Before}, "before", "use only releases published before this "+
		"`DATE`, or this long ago, such as 7d")
	a.advisoryFlag(command)
	a.serviceFlags(command)
}

func (a *app) lockCommand() *cobra.Command {
	var options review.LockOptions
	var remove bool
	command := &cobra.Command{
		Use:   "lock NAME",
		Short: "Pin a local server's whole dependency tree by digest",
		Long: "Resolve the packages that the launch installs, download and verify them, " +
			"and list what their code does. None of it is run. " +
			"From then on capture, check and gate start the server from those files. " +
			"A record in force stays approved.\n\n" +
			"The exit code is 1 if the launch names no exact version, or an archive has the wrong digest.",
		Example:           "  mcpadmit lock mail\n  mcpadmit lock mail --pin --before 7d",
		ValidArgsFunction: a.serverName,
		Args:              takes(1, 1),
		RunE: a.withWorkbench(func(ctx context.Context, w *review.Workbench, args []string) error {
			if remove {
				c, err := w.Unlock(args[0])
				if err != nil {
					return err
				}
				return a.printOutcome(c, "%s is not locked", args[0])
			}
			options.Progress = a.log.step
			return a.lock(args[0], func() (*review.Case, error) { return w.Lock(ctx, args[0], options) })
		}),
	}
	command.Flags().BoolVar(&options.Pin, "pin", false, "write the version that a tag or range stands for into "+
		"the launch")
	a.lockFlags(command, &options)
	command.Flags().BoolVar(&remove, "remove", false, "take the lock off, for a server that needs its install scripts")
	return command
}

func (a *app) upgradeCommand() *cobra.Command {
	var options review.LockOptions
	command := &cobra.Command{
		Use:   "upgrade NAME [VERSION]",
		Short: "Open the review of another release, and lock it",
		Long: "Lock another release of a server: by default the latest. " +
			"With the present version, its dependencies are resolved anew. " +
			"The record in force stays approved, served and exported until the new one is approved. " +
			"`reject` drops the candidate.",
		Example: "  mcpadmit upgrade mail\n  mcpadmit upgrade mail --before 7d\n" +
			"  mcpadmit upgrade mail 1.0.1",
		ValidArgsFunction: a.serverName,
		Args:              takes(1, 2),
		RunE: a.withWorkbench(func(ctx context.Context, w *review.Workbench, args []string) error {
			options.Progress = a.log.step
			version := strings.Join(args[1:], "")
			return a.lock(args[0], func() (*review.Case, error) { return w.Upgrade(ctx, args[0], version, options) })
		}),
	}
	a.lockFlags(command, &options)
	return command
}

func (a *app) lock(name string, lock func() (*review.Case, error)) error {
	done := a.log.wait("Locking " + name)
	c, err := lock()
	done()
	if err != nil {
		return err
	}
	overview := c.Overview()
	return result(a, struct {
		Name         string `json:"name"`
		records.Lock `json:",inline"`
		Status       records.Status `json:"status"`
		ReviewStatus records.Status `json:"reviewStatus"`
		Launch       string         `json:"launch"`
	}{name, c.Code.Lock, overview.Status, overview.ReviewStatus, overview.Launch}, func(p *printer) {
		if approved := c.Code.Approved; approved != nil && approved.TreeSHA256 == c.Code.Lock.TreeSHA256 {
			p.heading("%s resolves to the code that is approved", name)
		} else {
			p.heading("Locked %s", name)
		}
		fields := append([]field{{label: "command", text: overview.Launch}}, codeFields(c)...)
		fields = append(fields, advisoryFields(c)...)
		p.fields(append(fields, standingFields(overview)...))
		printPublication(p, c)
	})
}

// codeFields say whether a server is locked, and what is left to read.
func codeFields(c *review.Case) []field {
	fields := factFields([]review.Fact{c.LockFact()})
	if c.Code == nil {
		return fields
	}
	var scripted []string
	for _, p := range c.Code.Lock.Releases() {
		if p.InstallScript {
			scripted = append(scripted, p.Name)
		}
	}
	if len(scripted) > 0 {
		fields = append(fields, field{"not run", "the install scripts of " + join(scripted), toneWarn})
	}
	fields = append(fields, field{label: "code", text: c.Code.Reading.String()})
	if c.Upgrading() {
		fields = append(fields, field{label: "in force", text: c.Record.Launch.String()})
	}
	if len(c.Code.Unseen()) > 0 {
		format := "mcpadmit code %s"
		if c.Code.Approved != nil {
			format = "mcpadmit diff %s --code"
		}
		fields = append(fields, field{label: "to read", text: fmt.Sprintf(format, c.Server.Name)})
	}
	return fields
}

// advisoryFields say what the registries know against a tree, or that they did not answer.
func advisoryFields(c *review.Case) []field {
	fields := problemFields(c)
	if c.Collection != nil {
		for _, run := range c.Collection.Runs {
			if run.Error != "" {
				fields = append(fields, field{string(run.Collector), "not known: " + safe.Line(run.Error), toneWarn})
			}
		}
	}
	return fields
}
