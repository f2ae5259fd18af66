package main

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/review"
)

func (a *app) listCommand() *cobra.Command {
	var at time.Time
	command := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the servers, most urgent first",
		Example: "  mcpadmit list\n  mcpadmit list --at 30d --json",
		Args:    takes(0, 0),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, _ []string) error {
			return a.list(asOf(w, at))
		}),
	}
	atFlag(command, &at)
	return command
}

func (a *app) list(w *review.Workbench) error {
	if a.json {
		overviews, err := w.Overviews()
		if err != nil {
			return err
		}
		return printJSON(a.out, struct {
			Servers []review.Overview `json:"servers"`
		}{overviews})
	}
	queue, err := w.Queue()
	if err != nil {
		return err
	}
	if len(queue) == 0 {
		a.out.text("No servers yet. Register one with `mcpadmit add`, take them from your clients with `mcpadmit import`, or try `mcpadmit demo`.")
		return nil
	}
	rows := make([][]cell, len(queue))
	for i, row := range queue {
		tools := "-"
		if row.Captured {
			tools = strconv.Itoa(row.ToolCount)
		}
		expires := cell{text: "-"}
		if !row.ExpiresAt.IsZero() {
			expires.text = row.ExpiresAt.UTC().Format(time.DateOnly)
		}
		if row.ExpiresSoon {
			expires.tone = toneWarn
		}
		rows[i] = []cell{{row.Name, toneStrong}, {string(row.Status), statusTone(row.Status)}, {text: tools}, expires, {text: row.NextStep}}
	}
	a.out.table([]string{"SERVER", "STATUS", "TOOLS", "EXPIRES", "NEXT STEP"}, rows)
	return nil
}
