package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

func (a *app) rolloutCommand() *cobra.Command {
	var step records.RolloutStep
	command := &cobra.Command{
		Use:   "rollout NAME staging|production",
		Short: "Record that an approved server entered a stage",
		Long: "Record the operator's rollout: staging with a probation, then production. " +
			"Ending the probation early needs a note, " +
			"and so does a call log that shows a refused host.",
		Example:           "  mcpadmit rollout docs staging --probation 14d\n  mcpadmit rollout docs production",
		ValidArgsFunction: a.serverName,
		Args: cobra.MatchAll(takes(1, 2), func(_ *cobra.Command, args []string) error {
			if (len(args) == 2) == (step.Stage != "") {
				return errors.New("name one stage: staging or production")
			}
			return nil
		}),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
			if len(args) == 2 {
				step.Stage = records.Stage(args[1])
			}
			c, err := w.RollOut(args[0], step)
			if err != nil {
				return err
			}
			return a.printOutcome(c, "Recorded that %s is in %s", args[0], step.Stage)
		}),
	}
	choiceFlag(command, &step.Stage, "stage", "the stage, in place of the argument", records.StageStaging, records.StageProduction)
	command.Flags().Var(timeFlag{&step.ProbationUntil}, "probation", "when the probation in staging ends: a date, or a length such as 14d")
	command.Flags().StringVar(&step.Note, "note", "", "a `TEXT` for the record")
	return command
}

func (a *app) freezeCommand() *cobra.Command {
	var applied bool
	var note string
	command := &cobra.Command{
		Use:   "freeze NAME",
		Short: "Print what denies a drifted server, or record that it was applied",
		Long: "Print the entry that denies a server at its enforcement point. mcpadmit applies nothing: " +
			"once you have, --applied records the freeze.",
		Example:           "  mcpadmit freeze docs\n  mcpadmit freeze docs --applied --note \"denied in the managed settings\"",
		ValidArgsFunction: a.serverName,
		Args:              takes(1, 1),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
			if applied || note != "" {
				c, err := w.RecordFreeze(args[0], note)
				if err != nil {
					return err
				}
				return a.printOutcome(c, "Recorded the freeze of %s", args[0])
			}
			c, err := w.Case(args[0])
			if err != nil {
				return err
			}
			return result(a, struct {
				review.Overview `json:",inline"`
				DenyEntry       string `json:"denyEntry"`
			}{c.Overview(), c.DenyEntry()}, func(p *printer) {
				p.verbatim(c.DenyEntry())
				a.log.text("Nothing was changed. Apply this at the enforcement point, then run `mcpadmit freeze %s --applied`.", args[0])
			})
		}),
	}
	command.Flags().BoolVar(&applied, "applied", false, "record that the entry was applied")
	command.Flags().StringVar(&note, "note", "", "record it, with this `TEXT`")
	return command
}
