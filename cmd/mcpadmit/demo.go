package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"mcpadmit/review"
	"mcpadmit/review/demo"
	"mcpadmit/tui"
)

func (a *app) demoCommand() *cobra.Command {
	var theme, keep string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Try the workbench on bundled sample servers",
		Long: "Try the workbench on bundled sample servers, as security and as the domain owner. " +
			"It needs no network, and its database is deleted when it ends; yours is never opened. Without a terminal it prints the queue.",
		Example: "  mcpadmit demo\n  mcpadmit demo --keep tour\n  mcpadmit --db tour/mcpadmit.db diff mail --code",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			program, err := os.Executable()
			if err != nil {
				return fmt.Errorf("cannot find this program's file, which is also the local sample: %w", err)
			}
			started, err := demo.StartIn(command.Context(), program, keep)
			if err != nil {
				return err
			}
			if keep != "" {
				defer a.log.text("The database is kept: use it with --db %s. The remote samples have stopped.", started.Workbench.Path())
			}
			if a.canDraw() {
				return errors.Join(tui.Run(command.Context(), started.Workbench, tui.Options{Identities: started.Identities, Theme: theme}), started.Close())
			}
			return errors.Join(a.list(started.Workbench, review.Filter{}), started.Close())
		},
	}
	command.Flags().StringVar(&keep, "keep", "", "keep the database in the folder `DIR`, for other commands")
	themeFlag(command, &theme)
	return command
}

// demoServerCommand is the demo's local sample.
func (a *app) demoServerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    demo.LocalArgument,
		Hidden: true,
		Args:   takes(0, 0),
		RunE:   func(*cobra.Command, []string) error { return demo.ServeLocal(a.stdin, os.Stdout) },
	}
}
