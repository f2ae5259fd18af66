package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

func (a *app) listCommand() *cobra.Command {
	var at time.Time
	var filter review.Filter
	var statuses []string
	command := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the servers, most urgent first",
		Example: "  mcpadmit list\n  mcpadmit list --owner owner@example.com --expires-before 30d --json",
		Args:    takes(0, 0),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, _ []string) error {
			for _, status := range statuses {
				if !slices.Contains(listedStatuses, records.Status(status)) {
					return records.Invalidf("%q is not a status; choose from %s", status, join(listedStatuses))
				}
				filter.Statuses = append(filter.Statuses, records.Status(status))
			}
			return a.list(asOf(w, at), filter)
		}),
	}
	atFlag(command, &at)
	flags := command.Flags()
	flags.StringSliceVar(&statuses, "status", nil, "list only servers with this `STATUS`; repeatable")
	completeFlag(command, "status", listedStatuses...)
	flags.StringVar(&filter.Owner, "owner", "", "only those whose domain owner is `EMAIL`")
	flags.StringVar(&filter.Reviewer, "reviewer", "", "only those that `EMAIL` is to review")
	flags.StringVar(&filter.SignedBy, "signed-by", "", "only those whose present record `EMAIL` has signed")
	flags.Var(timeFlag{&filter.ExpiresBefore}, "expires-before", "only those whose record ends before a date, or within a length such as 30d")
	flags.BoolVar(&filter.OnlyArchived, "archived", false, "list the archived servers in place of the others")
	return command
}

var listedStatuses = []records.Status{
	records.StatusDraft, records.StatusAwaitingSignOff, records.StatusRejected, records.StatusApproved,
	records.StatusNeedsReReview, records.StatusExpired, records.StatusRevoked,
}

func (a *app) list(w *review.Workbench, filter review.Filter) error {
	if a.json {
		overviews, err := w.OverviewsWhere(filter)
		if err != nil {
			return err
		}
		return printJSON(a.out, struct {
			Servers []review.Overview `json:"servers"`
		}{overviews})
	}
	queue, err := w.QueueWhere(filter)
	if err != nil {
		return err
	}
	if len(queue) == 0 && len(a.knownNames()) > 0 {
		a.out.text("No server matches.")
		return nil
	}
	if len(queue) == 0 {
		a.out.text("No servers yet. Register one with `mcpadmit add`, take them from your clients with `mcpadmit import`, or try `mcpadmit demo`.")
		return nil
	}
	header := []string{"SERVER", "STATUS", "TOOLS", "EXPIRES", "NEXT STEP"}
	assigned := slices.ContainsFunc(queue, func(row review.Row) bool { return row.Owner+row.Reviewer != "" })
	if assigned {
		header = slices.Insert(header, 4, "REVIEWER", "OWNER")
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
		if assigned {
			rows[i] = slices.Insert(rows[i], 4, cells(cmp.Or(row.Reviewer, "-"), cmp.Or(row.Owner, "-"))...)
		}
	}
	a.out.table(header, rows)
	return nil
}
