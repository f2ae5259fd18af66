package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

func (a *app) watchCommand() *cobra.Command {
	var watching review.Watching
	var dial dialFlags
	command := &cobra.Command{
		Use:   "watch [NAME...]",
		Short: "Check approved servers on their schedules, until stopped",
		Long: "Check each approved server as often as its record says, sooner when it announces a change, and look for new advisories every hour. " +
			"Each event is one line of JSON on stdout. Approvals and revocations are picked up as they are made, so it can run beside the workbench.\n\n" +
			"A signal stops it, with exit code 0.",
		Example:           "  mcpadmit watch\n  MCPADMIT_WEBHOOK=https://hooks.example.com/alerts mcpadmit watch docs wiki",
		ValidArgsFunction: a.serverNames,
		RunE: func(command *cobra.Command, names []string) error {
			if watching.Listeners < 0 {
				return records.Invalidf("--listeners cannot be negative; give 0 to listen to no server")
			}
			watching.Names, watching.Timeout, watching.Webhook = names, dial.timeout, cmp.Or(watching.Webhook, os.Getenv("MCPADMIT_WEBHOOK"))
			return a.watch(command.Context(), watching, dial.yes)
		},
	}
	command.Flags().StringVar(&watching.Webhook, "webhook", "", "also post alerts to this `URL` (else $MCPADMIT_WEBHOOK, which the process list does not show)")
	command.Flags().IntVar(&watching.Listeners, "listeners", 64, "stay connected to at most `N` servers, for their list-changed notices")
	dial.register(command)
	a.advisoryFlag(command)
	a.serviceFlags(command)
	return command
}

func (a *app) watch(ctx context.Context, watching review.Watching, agreed bool) error {
	// A closed stdout would otherwise kill the monitor before it could post that it has stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	w, err := a.monitored()
	if err != nil {
		return errors.Join(err, review.ReportStop(watching, err))
	}
	if agreed {
		var screen sync.Mutex
		watching.Consent = func(asked *review.ConsentError) error {
			screen.Lock()
			defer screen.Unlock()
			return a.consent(ctx, w, asked, true)
		}
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	err = w.Watch(running, watching, func(event review.Event) {
		if printJSONLine(a.out, event) != nil {
			stop()
		}
	})
	if err == nil && a.out.err != nil {
		return review.ReportStop(watching, fmt.Errorf("cannot write the output: %w", a.out.err))
	}
	return err
}
