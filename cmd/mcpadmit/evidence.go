package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring"
)

type evidenceFlags struct {
	observation           records.Observation
	remediation           float64
	review, scope, result string
	reportPath, usagePath string
	report                review.ScannerReport
	incident              records.Incident
	date                  time.Time
	mcpsec, mcpsecResults string
	gateway, withdraw     string
}

func (a *app) evidenceCommand() *cobra.Command {
	var f evidenceFlags
	command := &cobra.Command{
		Use:   "evidence NAME",
		Short: "List, enter or import evidence",
		Long: "List what is known of a server, or add one thing: the state of a check, a review, another scanner's report, " +
			"an incident, a gate's call log, or MCPSEC results for its gateway. " +
			"`mcpadmit score NAME` lists the checks. The exit code is 1 if the evidence sent an approved server back to review.",
		Example: "  mcpadmit evidence docs\n" +
			"  mcpadmit evidence docs --check HUMAN_REVIEW --state documented \\\n    --source https://docs.example.com/approvals\n" +
			"  mcpadmit evidence wiki --review source --scope \"src/ at 1.4.0\"\n" +
			"  mcpadmit evidence wiki --import scan.sarif\n" +
			"  mcpadmit evidence docs --incident INC-7 --date 2026-11-02\n" +
			"  mcpadmit evidence docs --usage calls.jsonl\n" +
			"  mcpadmit evidence --gateway gate --mcpsec report.json",
		ValidArgsFunction: a.serverName,
		Args:              f.check,
	}
	flags := command.Flags()
	flags.StringVar((*string)(&f.observation.Check), "check", "", "enter evidence on the check with this `ID`")
	choiceFlag(command, &f.observation.State, "state", "the check's state",
		records.StateVerified, records.StateDocumented, records.StateFailed, records.StateUnknown, records.StateNotApplicable)
	flags.StringVar(&f.observation.Source, "source", "", "where it comes from: a `URL`, file or person (default: you)")
	flags.StringVar(&f.observation.Note, "note", "", "a `TEXT` on what was seen, or what the incident was")
	flags.Var(timeFlag{&f.date}, "date", "when it was seen, scanned or disclosed")
	flags.Float64Var(&f.remediation, "remediation-hours", 0, "the slowest fix of an advisory, in `HOURS`")
	choiceFlag(command, &f.review, "review", "record a review that you made", "source", "source-review", "manual")
	flags.StringVar(&f.scope, "scope", "", "a `TEXT` on what the review covered, and at which version")
	flags.StringVar(&f.result, "result", "", "a `TEXT` on what the review found")
	flags.StringVar(&f.reportPath, "import", "", "import the SARIF, Snyk Agent Scan or Cisco mcp-scanner report in `FILE`")
	flags.StringVar(&f.report.Version, "scanner-version", "", "the scanner's `VERSION`, if the report lacks it")
	flags.StringVar(&f.report.Mode, "mode", "", "the `MODE` in which the scanner ran, if the report lacks it")
	flags.StringVar(&f.report.Server, "report-server", "", "the server's `NAME` within a report on several")
	flags.StringVar(&f.incident.ID, "incident", "", "record or update the incident with this `ID`")
	flags.Var(timeFlag{&f.incident.EndedAt}, "ended", "when the incident ended")
	flags.StringVar(&f.usagePath, "usage", "", "import the call log in `FILE`: tools never called, hosts refused")
	flags.StringVar(&f.mcpsec, "mcpsec", "", "import the MCPSEC harness report in `FILE`")
	flags.StringVar(&f.mcpsecResults, "mcpsec-results", "", "add MCPSEC `RESULTS`, such as \"A1.1=pass A2=fail\"")
	flags.StringVar(&f.gateway, "gateway", "", "keep MCPSEC results under this `NAME` (default: the server's enforcement point)")
	flags.StringVar(&f.withdraw, "withdraw", "", "remove what was entered under this `ID`: a check, an incident, a scanner, manual or source-review")
	command.MarkFlagsRequiredTogether("check", "state")
	command.RunE = a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
		if flags.Changed("remediation-hours") {
			f.observation.RemediationHours = &f.remediation
		}
		if f.mcpsec+f.mcpsecResults != "" {
			return a.assessGateway(w, args, f)
		}
		return a.evidence(w, args[0], f)
	})
	return command
}

// check refuses a flag that would be ignored, so that nobody takes its evidence for recorded.
func (f *evidenceFlags) check(command *cobra.Command, args []string) error {
	kinds := [][]string{
		{"check", "state", "source", "note", "date", "remediation-hours"},
		{"withdraw"},
		{"review", "scope", "result"},
		{"import", "scanner-version", "mode", "report-server", "date"},
		{"incident", "source", "note", "date", "ended"},
		{"usage"},
		{"mcpsec", "mcpsec-results", "gateway"},
		{"mcpsec-results", "gateway"},
	}
	var allowed []string
	if at := slices.IndexFunc(kinds, func(kind []string) bool { return command.Flags().Changed(kind[0]) }); at >= 0 {
		allowed = kinds[at]
	}
	for _, name := range slices.Concat(kinds...) {
		switch {
		case !command.Flags().Changed(name) || slices.Contains(allowed, name):
		case allowed == nil:
			return fmt.Errorf("--%s needs one of --check, --review, --import, --incident and --mcpsec", name)
		default:
			return fmt.Errorf("--%s does not go with --%s", name, allowed[0])
		}
	}
	if f.gateway != "" && f.mcpsec+f.mcpsecResults != "" {
		return takes(0, 1)(command, args)
	}
	return takes(1, 1)(command, args)
}

func (a *app) evidence(w *review.Workbench, name string, f evidenceFlags) error {
	before, err := w.Case(name)
	if err != nil {
		return err
	}
	var c *review.Case
	var what string
	switch {
	case f.observation.Check != "":
		f.observation.ObservedAt, what = f.date, fmt.Sprintf("%s as %s", f.observation.Check, f.observation.State)
		c, err = w.EnterObservation(name, f.observation)
	case f.withdraw != "":
		c, err = w.Withdraw(name, f.withdraw)
		what = "the withdrawal of " + f.withdraw
	case f.review == "manual":
		c, err = w.EnterReview(name, records.EvidenceManual, f.scope, f.result)
		what = "a manual review"
	case f.review != "":
		c, err = w.EnterReview(name, records.EvidenceSourceReview, f.scope, f.result)
		what = "a source review"
	case f.incident.ID != "":
		f.incident.Summary, f.incident.Source, f.incident.DisclosedAt = f.observation.Note, f.observation.Source, f.date
		c, err = w.EnterIncident(name, f.incident)
		what = "the incident " + f.incident.ID
	case f.usagePath != "":
		return a.importUsage(w, name, f.usagePath)
	case f.reportPath != "":
		c, what, err = a.importReport(w, name, f)
	default:
		list := listEvidence(before)
		return result(a, list, list.print)
	}
	if err != nil {
		return err
	}
	return errors.Join(sentBack(before, c), result(a, listEvidence(c), func(p *printer) {
		p.heading("Recorded for %s: %s", name, what)
		p.fields(append(scoreFields(c.Scores), standingFields(c.Overview())...))
	}))
}

func (a *app) importReport(w *review.Workbench, name string, f evidenceFlags) (c *review.Case, what string, err error) {
	if f.report.Document, err = a.readFile(f.reportPath); err != nil {
		return nil, "", err
	}
	f.report.Date = f.date
	c, scan, err := w.ImportReport(name, f.report)
	if scan.Failed {
		a.log.warn("all or part of this scan did not run, so its silence means nothing")
	}
	return c, fmt.Sprintf("a scan by %s, %s", scan.Name, scan.Result), err
}

func (a *app) assessGateway(w *review.Workbench, args []string, f evidenceFlags) (err error) {
	if len(args) == 1 {
		c, err := w.Case(args[0])
		if err != nil {
			return err
		}
		if f.gateway = cmp.Or(f.gateway, c.Gateway()); f.gateway == "" {
			return records.Invalidf("%s names no enforcement point yet; name one in its review, or pass --gateway NAME", args[0])
		}
	}
	var report []byte
	if f.mcpsec != "" {
		if report, err = a.readFile(f.mcpsec); err != nil {
			return err
		}
	}
	assessed, err := w.AssessGateway(f.gateway, report, f.mcpsecResults)
	if err != nil {
		return err
	}
	return result(a, scoring.Report{Gateway: &assessed}, func(p *printer) {
		p.text("Recorded for every server whose gateway is %s.", f.gateway)
		printGateway(p, assessed)
	})
}
