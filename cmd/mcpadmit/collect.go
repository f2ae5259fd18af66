package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
)

// serviceFlags are for every command that asks an outside service.
func (a *app) serviceFlags(command *cobra.Command) {
	command.Flags().StringToStringVar(&a.baseURLs, "base-url", nil, "reach a service at another address, as `NAME=URL`; repeatable")
	command.Flags().Lookup("base-url").DefValue = ""
}

// advisoryFlag is for every command that looks for advisories.
func (a *app) advisoryFlag(command *cobra.Command) {
	command.Flags().StringArrayVar(&a.osvFiles, "osv-file", nil, "read advisories from the file, archive or folder at `PATH` in place of the API; repeatable")
}

func (a *app) collectCommand() *cobra.Command {
	var collecting review.Collecting
	command := &cobra.Command{
		Use:   "collect NAME",
		Short: "Gather evidence from the endpoint, registries and advisories",
		Long: "Gather evidence for the scores. It only reads, and sends no credential of the server's. A collector that fails leaves its checks unknown and the exit code 0. " +
			"The code is 1 if what was found sent an approved server back to review.",
		Example:           "  mcpadmit collect docs\n  mcpadmit collect wiki --osv-file npm-all.zip --timeout 20s",
		ValidArgsFunction: a.serverName,
		Args:              takes(1, 1),
		RunE: a.withWorkbench(func(ctx context.Context, w *review.Workbench, args []string) error {
			return a.collect(ctx, w, args[0], collecting)
		}),
	}
	command.Flags().Var(durationFlag{&collecting.Timeout}, "timeout", "wait this long for each reply (default 8s)")
	a.advisoryFlag(command)
	a.serviceFlags(command)
	return command
}

func (a *app) collect(ctx context.Context, w *review.Workbench, name string, collecting review.Collecting) error {
	before, err := w.Case(name)
	if err != nil {
		return err
	}
	collecting.Progress = func(run records.CollectorRun, done, total int) {
		a.log.step(fmt.Sprintf("Collecting: %d of %d ended, last %s", done, total, run.Collector))
	}
	done := a.log.wait("Collecting evidence on " + name)
	c, runs, err := w.Collect(ctx, name, collecting)
	if done(); err != nil {
		return err
	}
	return errors.Join(sentBack(before, c), result(a, struct {
		evidenceList `json:",inline"`
		Runs         []records.CollectorRun `json:"runs"`
	}{listEvidence(c), runs}, func(p *printer) {
		p.heading("Collected evidence on %s", name)
		var fields []field
		for _, run := range runs {
			if run.Error == "" {
				fields = append(fields, field{label: string(run.Collector), text: "looked at " + records.Count(len(run.Checks), "check")})
			} else {
				fields = append(fields, field{string(run.Collector), "failed: " + safe.Line(run.Error), toneWarn})
			}
		}
		fields = append(fields, problemFields(c)...)
		if len(runs) == 0 {
			fields = append(fields, field{label: "collectors", text: "none applies: there is no endpoint, package, registry entry or --docs page"})
		}
		p.fields(append(append(fields, scoreFields(c.Scores)...), field{label: "run", text: "mcpadmit evidence " + name}))
		printPublication(p, c)
	}))
}

// problemFields list the advisories, incidents and withdrawals that affect the release.
func problemFields(c *review.Case) (fields []field) {
	for _, finding := range c.Findings {
		if finding.Published() {
			fields = append(fields, field{"problem", safe.Line(finding.Message), toneBad})
		}
	}
	return fields
}

func printPublication(p *printer, c *review.Case) {
	fields := factFields(c.Publication())
	for i := range fields {
		fields[i].text = safe.Line(fields[i].text)
	}
	if len(fields) > 0 {
		p.section("%s", records.PublishingTitle)
		p.fields(fields)
	}
}
