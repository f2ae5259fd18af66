package main

import (
	"context"

	"github.com/spf13/cobra"

	"mcpadmit/review"
)

func (a *app) archiveCommand() *cobra.Command {
	var undo bool
	command := &cobra.Command{
		Use:   "archive NAME...",
		Short: "Hide servers that have no record in force",
		Long: "Take servers off the queue and the monitor. Their history stays, in show, log and report, and so do their entries on deny lists. " +
			"`mcpadmit list --archived` lists them.",
		Example:           "  mcpadmit archive old-wiki\n  mcpadmit archive old-wiki --undo",
		ValidArgsFunction: a.serverNames,
		Args:              takes(1, -1),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, names []string) error {
			if err := w.Archive(names, !undo); err != nil {
				return err
			}
			return result(a, struct {
				Servers  []string `json:"servers"`
				Archived bool     `json:"archived"`
			}{names, !undo}, func(p *printer) {
				if undo {
					p.text("Back in the queue: %s", join(names))
				} else {
					p.text("Archived: %s. To take that back, add --undo.", join(names))
				}
			})
		}),
	}
	command.Flags().BoolVar(&undo, "undo", false, "bring them back")
	return command
}
