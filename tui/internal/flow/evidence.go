package flow

import (
	"context"
	"fmt"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// Collect gathers evidence on the open server in the background. Next, which may be nil, is called
// if every collector finished and the server is still open.
func Collect(host ui.Host, next func()) {
	name := host.State().Review.Server.Name
	var runs []records.CollectorRun
	host.Start(ui.Job{
		Title: "Collecting evidence on " + name,
		Run: func(ctx context.Context, w *review.Workbench, progress func(string)) (err error) {
			_, runs, err = w.Collect(ctx, name, review.Collecting{Progress: func(run records.CollectorRun, done, total int) {
				progress(fmt.Sprintf("%d of %d, %s", done, total, run.Collector))
			}})
			return err
		},
		Then: func() {
			if len(runs) == 0 {
				host.Say(ui.Plain, "There is nothing to collect: no endpoint, package, registry entry or docs page.")
				return
			}
			var failures []string
			for _, run := range runs {
				if run.Error != "" {
					failures = append(failures, fmt.Sprintf("%s: %s", run.Collector, run.Error))
				}
			}
			if host.Say(ui.Good, "Collectors finished: %d of %d.", len(runs)-len(failures), len(runs)); len(failures) > 0 {
				showNotes(host, "Some evidence stays unknown", false, failures)
			} else if next != nil {
				reload(host, name, next)
			}
		},
	})
}

// Observe asks for a reviewer's evidence on one check.
func Observe(host ui.Host, check records.CheckID, needs string) {
	name := host.State().Review.Server.Name
	_, states, err := scoring.States(string(check))
	if err != nil {
		host.Say(ui.Plain, "%v", err)
		return
	}
	state := dialog.Field{Label: "State", Value: string(states[0])}
	for _, choice := range states {
		state.Choices = append(state.Choices, string(choice))
	}
	host.Open(&dialog.Form{
		Host: host, Title: "Evidence on " + string(check), Intro: dialog.Prose(needs),
		Fields: []dialog.Field{state, {Label: "Source", Required: true, Hint: "A URL, a document, or how you checked"}, {Label: "Note", Hint: "What you saw, or the sentence that says so"}},
		Submit: func(values []string, retry func(error)) {
			entered := records.Observation{Check: check, State: records.State(values[0]), Source: values[1], Note: values[2]}
			host.Do(ui.Task{
				Run:    func(w *review.Workbench) (*review.Case, error) { return w.EnterObservation(name, entered) },
				Failed: retry, Final: "evidence; withdraw it on the Score screen",
			})
		},
	})
}

// Withdraw removes a reviewer's evidence on one check.
func Withdraw(host ui.Host, check string) {
	name := host.State().Review.Server.Name
	host.Do(ui.Task{
		Run:  func(w *review.Workbench) (*review.Case, error) { return w.Withdraw(name, check) },
		Then: func() { host.Say(ui.Good, "The entry on %s is withdrawn.", check) }, Final: "a withdrawal; enter the evidence again",
		Failed: func(err error) { host.Say(ui.Warn, "%v", err) },
	})
}

// ImportReport asks for an outside scanner's report on the open server.
func ImportReport(host ui.Host) {
	name := host.State().Review.Server.Name
	host.Open(&dialog.Form{
		Host: host, Title: "Import a scanner's report", Verb: "import",
		Fields: []dialog.Field{
			{Label: "File", Complete: dialog.Paths, Hint: "SARIF, or the JSON of Snyk Agent Scan or Cisco mcp-scanner"},
			{Label: "Version", Hint: "The scanner's version, where the report does not say"},
			{Label: "Server", Hint: "Its name within a report on several servers"},
		},
		Submit: func(values []string, retry func(error)) {
			var scan records.Evidence
			host.Do(ui.Task{
				Run: func(w *review.Workbench) (c *review.Case, err error) {
					document, err := review.ReadFile(dialog.ExpandPath(values[0]))
					if err == nil {
						c, scan, err = w.ImportReport(name, review.ScannerReport{Document: document, Version: values[1], Server: values[2]})
					}
					return c, err
				},
				Then: func() {
					showNotes(host, scan.Name, scan.Failed, []string{scan.Result, "It cannot see: " + scan.CannotSee})
				},
				Failed: retry,
			})
		},
	})
}

// AssessGateway asks for the MCPSEC results of the open server's enforcement point.
func AssessGateway(host ui.Host, proposed string) {
	r := host.State().Review
	if r.Gateway() == "" {
		host.Say(ui.Plain, "Name the enforcement point first, in question 1.")
		return
	}
	host.Open(&dialog.Form{
		Host: host, Title: "MCPSEC results of " + r.Gateway(), Intro: dialog.Prose("They are shown with every server that names this gateway."),
		Fields: []dialog.Field{
			{Label: "Results", Value: proposed, Hint: "Such as A1.1=pass A2=fail, or P4=80"},
			{Label: "Report", Complete: dialog.Paths, Hint: "The harness's JSON report, which replaces the earlier results"},
		},
		Submit: func(values []string, retry func(error)) {
			host.Do(ui.Task{Failed: retry, Run: func(w *review.Workbench) (_ *review.Case, err error) {
				var report []byte
				if values[1] != "" {
					if report, err = review.ReadFile(dialog.ExpandPath(values[1])); err != nil {
						return nil, err
					}
				}
				if _, err := w.AssessGateway(r.Gateway(), report, values[0]); err != nil {
					return nil, err
				}
				return w.Case(r.Server.Name)
			}})
		},
	})
}
