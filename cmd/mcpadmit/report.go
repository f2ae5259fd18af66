package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
	"mcpadmit/review/export"
)

func (a *app) reportCommand() *cobra.Command {
	var period review.Period
	var output string
	format := "table"
	command := &cobra.Command{
		Use:   "report",
		Short: "List every record, past ones too, for an auditor",
		Long: "Write the register: one row for each record that was in force at some time in the period, with its signers, gaps and fate. " +
			"It opens with what needs attention now.",
		Example: "  mcpadmit report\n  mcpadmit report --format html --since 2026-10-01 --output register.html",
		Args:    takes(0, 0),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, _ []string) error {
			if err := checkPeriod(period); err != nil {
				return err
			}
			register, err := w.Register(period)
			render := map[string]func() []byte{"csv": register.CSV, "markdown": register.Markdown, "html": register.HTML}[format]
			switch {
			case err != nil:
				return err
			case render != nil:
				return a.deliver(export.Output{Body: render()}, format, output)
			case output != "":
				return records.Invalidf("a table is for the terminal; give --output with --format csv, markdown or html")
			}
			return result(a, register, func(p *printer) { printRegister(p, register) })
		}),
	}
	choiceFlag(command, &format, "format", "what to write", "table", "csv", "markdown", "html")
	command.Flags().StringVarP(&output, "output", "o", "", "write to `PATH`, in one step, in place of stdout")
	periodFlags(command, &period)
	return command
}

func printRegister(p *printer, register review.Register) {
	p.text("%s", register.Scope())
	var attention []field
	for _, line := range register.Attention() {
		attention = append(attention, field{line.Title, strings.Join(line.Servers, ", "), toneWarn})
	}
	p.fields(attention)
	if p.width == 0 && len(register.Records) > 0 {
		p.blank()
		printRegisterRows(p, register)
		return
	}
	// No terminal is wide enough for a record on one line.
	for _, e := range register.Records {
		p.blank()
		p.toned(statusTone(e.Status), "%s  %s  %s", e.Server, e.Digest.Short(), e.Status)
		p.fields([]field{
			{label: "purpose", text: e.Purpose},
			{label: "security", text: e.Security.By + ", " + moment(e.Security.At) + ", " + string(e.Security.Verification)},
			{label: "owner", text: e.Owner.By + ", " + moment(e.Owner.At) + ", " + string(e.Owner.Verification)},
			{label: "terms", text: "until " + e.ExpiresAt.UTC().Format(time.DateOnly) + ", enforced by " + string(e.Enforcement)},
			{"gaps", strings.Join(e.Gaps, "; "), toneWarn}, {label: "fate", text: e.Fate},
		})
	}
}

func printRegisterRows(p *printer, register review.Register) {
	day := func(at time.Time) string { return at.UTC().Format(time.DateOnly) }
	rows := make([][]cell, len(register.Records))
	for i, e := range register.Records {
		rows[i] = cells(e.Server, e.Digest.Short(), string(e.Status), e.Security.By, day(e.Security.At),
			e.Owner.By, day(e.Owner.At), day(e.ExpiresAt), string(e.Enforcement), cmp.Or(e.Purpose, "-"),
			cmp.Or(strings.Join(e.Gaps, "; "), "-"), safe.Line(e.Fate))
	}
	p.table(strings.Fields("SERVER DIGEST STATUS SECURITY SIGNED OWNER SIGNED EXPIRES POINT PURPOSE GAPS FATE"), rows)
}

// periodEnd takes a date, an instant, or a length of time before now.
type periodEnd struct {
	value *time.Time
	// last makes a date stand for the end of its day.
	last bool
}

func (periodEnd) Type() string   { return "date" }
func (periodEnd) String() string { return "" }

func (f periodEnd) Set(text string) (err error) {
	if ago, err := records.ParseDuration(text); err == nil {
		*f.value = time.Now().Add(-ago)
		return nil
	}
	*f.value, err = records.ParseTime(text, time.Now())
	if f.last && !strings.Contains(text, ":") {
		*f.value = f.value.Add(24*time.Hour - time.Second)
	}
	return err
}

func periodFlags(command *cobra.Command, period *review.Period) {
	command.Flags().Var(periodEnd{&period.Since, false}, "since", "start the period on this `DATE`, or a length such as 30d ago")
	command.Flags().Var(periodEnd{&period.Until, true}, "until", "end the period with this `DATE`")
}

func checkPeriod(period review.Period) error {
	if !period.Until.IsZero() && period.Until.Before(period.Since) {
		return records.Invalidf("--until is before --since, so the period is empty; swap them")
	}
	return nil
}
