package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
)

func (a *app) showCommand() *cobra.Command {
	var (
		at             time.Time
		text           bool
		label, replies string
	)
	command := &cobra.Command{
		Use:   "show NAME",
		Short: "Show a server's status, blockers and next step",
		Long: "Show where a server stands. The exit code is 0 whatever its status.\n\n" +
			"--text prints every field of every definition with its hits, and hidden characters as tokens. It suits a screen reader, and marks nothing as read.",
		Example:           "  mcpadmit show docs\n  mcpadmit show docs --at 90d --json\n  mcpadmit show docs --text\n  mcpadmit show docs --replies replies/",
		ValidArgsFunction: a.serverName,
		Args:              takes(1, 1),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
			if replies != "" {
				return a.saveReplies(w, args[0], label, replies)
			}
			c, err := asOf(w, at).Case(args[0])
			switch {
			case err != nil:
				return err
			case text:
				return a.showText(c, label)
			}
			return a.show(c)
		}),
	}
	atFlag(command, &at)
	command.Flags().BoolVar(&text, "text", false, "print all that the server lists")
	command.Flags().StringVar(&replies, "replies", "", "write the newest snapshot's replies, as they were sent, to a new `FOLDER`; - prints them")
	command.Flags().StringVar(&label, "context", "", "the context of --text or --replies: a `LABEL`")
	command.MarkFlagsMutuallyExclusive("text", "replies")
	return command
}

func (a *app) show(c *review.Case) error {
	overview := c.Overview()
	return result(a, overview, func(p *printer) {
		p.heading("%s", overview.Name)
		p.fields(append(append(append(launchFields(c.Server), codeFields(c)...), reviewFields(c, overview)...), standingFields(overview)...))
		printPublication(p, c)
		for _, context := range overview.Contexts {
			p.blank()
			if context.Admit {
				p.heading("Context %s", context.Label)
			} else {
				p.heading("Context %s (left out)", context.Label)
			}
			p.fields(contextFields(context))
		}
		if len(overview.Triggers) > 0 {
			p.section("Since the approval")
		}
		for _, trigger := range overview.Triggers[:min(len(overview.Triggers), listedChanges)] {
			p.item("%s", safe.Line(describeTrigger(trigger)))
		}
		if more := len(overview.Triggers) - listedChanges; more > 0 {
			p.item("and %d more, which --json lists", more)
		}
		if len(overview.Blockers) > 0 {
			p.blank()
			printBlockers(p, overview.Blockers)
		}
	})
}

func describeTrigger(trigger records.Trigger) string {
	text := strings.TrimSpace(string(trigger.Kind) + " " + cmp.Or(trigger.Tool, trigger.Name))
	if trigger.Context != "" {
		text += " in context " + trigger.Context
	}
	return strings.TrimSuffix(text+": "+trigger.Detail, ": ")
}

func reviewFields(c *review.Case, overview review.Overview) []field {
	var signOffs, rollout []string
	for _, signOff := range overview.SignOffs {
		signOffs = append(signOffs, fmt.Sprintf("%s: %s, %s, %s", signOff.Role, signOff.By, signOff.Date, signOff.Verification))
	}
	for _, step := range overview.Rollout {
		rollout = append(rollout, fmt.Sprintf("%s since %s, by %s", step.Stage, moment(step.At), step.By))
	}
	fields := []field{
		{label: "purpose", text: c.Review.Decisions.Purpose},
		{label: "enforced by", text: string(overview.Enforcement)},
		accessField(c),
		{label: "record", text: string(overview.Digest)},
		{label: "being signed", text: string(overview.PendingDigest)},
		{label: "signed", text: each(signOffs)},
		{label: "expires", text: moment(overview.ExpiresAt)},
		{label: "rollout", text: each(rollout)},
		{"revoked", describeStatement(overview.Revocation), toneBad},
		{"frozen", describeStatement(c.Freeze()), toneWarn},
	}
	if run := overview.LastCheck; run != nil {
		fields = append(fields, field{label: "last check", text: fmt.Sprintf("%s, %s", run.Result, moment(run.At))})
	}
	if progress := c.Progress(); overview.Captured {
		fields = append(fields,
			field{label: "read", text: fmt.Sprintf("%d of %s", progress.Read, records.Count(progress.Texts, "text"))},
			field{label: "findings", text: countFindings(unruled(c.Findings))})
	}
	return append(fields, scoreFields(c.Scores)...)
}

// accessField says what a local server can reach, once a sandbox is named.
func accessField(c *review.Case) field {
	access := field{label: "access"}
	if !c.Server.Launch.Local() || c.Review.Decisions.Execution.Sandbox == "" {
		return access
	}
	if c.Review.Status != records.StatusApproved {
		access.label = "if signed"
	}
	for _, line := range c.Summary().Lines {
		if line.Label == "Access" {
			access.text = each(line.Text)
		}
	}
	return access
}

func describeStatement(statement *records.Statement) string {
	if statement == nil {
		return ""
	}
	return fmt.Sprintf("%s, by %s: %s", moment(statement.At), statement.By, statement.Reason)
}
