package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
	"mcpadmit/scoring"
	"mcpadmit/scoring/gateway"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/index"
)

func (a *app) scoreCommand() *cobra.Command {
	var (
		at    time.Time
		input string
		brief bool
	)
	command := &cobra.Command{
		Use:   "score {NAME | --input FILE}",
		Short: "Show the three scores, down to each check",
		Long: "Show the grade (MCPGrade), the index (Durin MCP Security Index) and the gateway's score (MCPSEC). None of them approves a server.\n\n" +
			"--input needs no database. It takes an exported record, or a document with any of the parts grade, index and gateway.",
		Example:           "  mcpadmit score docs\n  mcpadmit score docs --at 30d --brief\n  mcpadmit score --input docs.record.json --json",
		ValidArgsFunction: a.serverName,
		Args: cobra.MatchAll(takes(0, 1), func(_ *cobra.Command, args []string) error {
			if (len(args) == 1) == (input != "") {
				return errors.New("name a server, or give --input FILE")
			}
			return nil
		}),
		RunE: func(command *cobra.Command, args []string) error {
			if input != "" {
				return a.scoreInput(input, at, brief)
			}
			return a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
				c, err := asAt(w, at).Case(args[0])
				if err != nil {
					return err
				}
				return result(a, c.Scores, func(p *printer) { printScores(p, args[0], c.At, c.Scores, brief) })
			})(command, args)
		},
	}
	command.Flags().StringVar(&input, "input", "", "score the document in `FILE`; - is stdin")
	atFlag(command, &at)
	command.Flags().BoolVar(&brief, "brief", false, "print the headline figures only")
	return command
}

func (a *app) scoreInput(path string, at time.Time, brief bool) error {
	document, err := a.readFile(path)
	if err != nil {
		return err
	}
	input, stated, err := scoring.ParseInput(document)
	if err != nil {
		return err
	}
	at = cmp.Or(at, stated, time.Now())
	report, err := scoring.Compute(input, at)
	if err != nil {
		return err
	}
	return result(a, report, func(p *printer) { printScores(p, path, at, report, brief) })
}

func scoreFields(report scoring.Report) (fields []field) {
	if g := report.Grade; g != nil {
		text := describeGrade(g.Grade)
		if reviewed := describeGrade(g.Reviewed); reviewed != text {
			text += "; after review " + reviewed
		}
		if g.NotAssessed > 0 {
			text += "; " + records.Count(g.NotAssessed, "check") + " not assessed"
		}
		fields = append(fields, field{label: "grade", text: text})
	}
	if i := report.Index; i != nil && !i.Assessed() {
		fields = append(fields, field{label: "index", text: "not assessed, as there is no evidence"})
	} else if i != nil {
		fields = append(fields, field{label: "index", text: fmt.Sprintf("%d of 100; %s confidence, %d%% coverage", i.Score, i.Confidence, i.Coverage)})
	}
	if g := report.Gateway; g != nil {
		fields = append(fields, field{label: "gateway", text: fmt.Sprintf("%g of 100; tier %d, %s", g.Score, g.Tier, g.TierName)})
	}
	return fields
}

func printScores(p *printer, name string, at time.Time, report scoring.Report, brief bool) {
	p.heading("Scores of %s at %s", name, moment(at))
	p.fields(scoreFields(report))
	if brief {
		return
	}
	if report.Grade != nil {
		printGrade(p, *report.Grade)
	}
	if report.Index != nil {
		printIndex(p, *report.Index)
	}
	if report.Gateway != nil {
		p.blank()
		printGateway(p, *report.Gateway)
	}
}

func printGrade(p *printer, result grade.Result) {
	p.section("Grade: %s", result.Algorithm)
	var rows [][]cell
	for _, state := range []grade.State{grade.Fired, grade.NotAssessed, grade.Clear, grade.NotApplicable} {
		for _, row := range result.Rows {
			if row.State == state {
				rows = append(rows, gradeRow(row))
			}
		}
	}
	p.columns("  ", rows)
}

func gradeRow(row grade.Row) []cell {
	points, state, check := "", cell{string(row.State), toneFaint}, string(row.ID)
	if row.State == grade.Fired {
		if points, state.tone = fmt.Sprintf("%+3d", row.Points), toneBad; row.Modifier > 0 {
			state.tone = toneGood
		}
		if row.Cap != "" {
			check += " (at best " + row.Cap + ")"
		}
		if row.Dismissed {
			check += " (ruled a false positive)"
		}
	}
	return []cell{state, {text: points}, {text: check}}
}

func printIndex(p *printer, result index.Result) {
	p.section("Index: %s, %s cohort, %s of %d applicable points",
		result.Edition, result.Cohort, result.EarnedPoints, result.ApplicablePoints)
	if result.Adaptation {
		p.text("The method has no catalogue for this cohort, so the hosted one is adapted.")
	}
	p.text("Catch-all tool: %s", result.CatchAll)
	for _, category := range result.Categories {
		p.section("%s: %s of %s", category.Name, category.Earned, category.Possible)
		printControls(p, category.Controls)
	}
	p.section("Advanced controls, shown and not scored")
	printControls(p, result.Advanced)
	p.section("Identity, release and other checks, not scored")
	for _, check := range slices.Concat(result.Release, result.Additional) {
		printIndexCheck(p, check)
	}
	if len(result.Unranked) > 0 {
		p.section("Not ranked")
	}
	for _, obstacle := range result.Unranked {
		p.item("%s", safe.Line(obstacle.Message))
	}
}

func printControls(p *printer, controls []index.ControlResult) {
	for _, control := range controls {
		p.hanging(tonePlain, "  ", "    ", control.ID+" "+control.Title)
		for _, check := range control.Checks {
			printIndexCheck(p, check)
		}
	}
}

func printIndexCheck(p *printer, check index.CheckResult) {
	const indent = "                    "
	text := string(check.ID)
	if check.Possible > 0 {
		text += fmt.Sprintf(": %s of %s", check.Earned, check.Possible)
	}
	if check.ScoreIfMet != nil {
		text += fmt.Sprintf("; index %d if met", *check.ScoreIfMet)
	}
	if check.Reason != "" && check.Reason != index.ReasonMissing {
		text += "\n" + check.Reason.Text()
	}
	if check.Source != "" {
		text += "\n" + safe.Line(check.Source)
		if !check.ObservedAt.IsZero() {
			text += ", " + moment(check.ObservedAt)
		}
	}
	if check.Note != "" {
		text += "\n" + safe.Line(check.Note)
	}
	p.hanging(stateTone(check.State), fmt.Sprintf("    %-16s", check.State), indent, text)
}

func stateTone(state records.State) tone {
	switch state {
	case records.StateVerified, records.StateDocumented:
		return toneGood
	case records.StateFailed:
		return toneBad
	}
	return toneFaint
}

func printGateway(p *printer, result gateway.Result) {
	p.heading("Gateway: %s, %g of 100, tier %d (%s)", result.Method, result.Score, result.Tier, result.TierName)
	var rows [][]cell
	for _, property := range result.Properties {
		byOutcome := map[gateway.Outcome][]string{}
		for _, test := range property.Tests {
			byOutcome[test.Outcome] = append(byOutcome[test.Outcome], test.ID)
		}
		lines := []string{property.Name}
		for _, outcome := range []gateway.Outcome{gateway.Passed, gateway.Failed, gateway.Missing} {
			if tests := byOutcome[outcome]; len(tests) > 0 {
				lines = append(lines, fmt.Sprintf("  %s: %s", outcome, strings.Join(tests, " ")))
			}
		}
		rows = append(rows, cells(property.ID, fmt.Sprintf("%g of %d", property.Earned, property.Weight), each(lines)))
	}
	p.columns("  ", rows)
	if result.Availability != nil {
		p.text("The harness saw %.0f%% of its legitimate requests let through, which the score leaves out.", *result.Availability)
	}
	if len(result.Unscored) > 0 {
		p.text("Not in the rubric, so not scored: %s", join(result.Unscored))
	}
}
