package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
)

// serverResults is the JSON of check and diff.
type serverResults[T review.Checked | review.Difference] struct {
	Servers []T `json:"servers"`
}

func (a *app) checkCommand() *cobra.Command {
	var checking review.Checking
	var dial dialFlags
	command := &cobra.Command{
		Use:   "check [NAME...]",
		Short: "Look once for reasons to review approved servers again",
		Long: "List each approved server again in every admitted context, and compare it with its record. Registries, advisories and a gateway's catalog " +
			"are looked at too, where the server has them; with --file, only the catalog is. With no name, every server that has a record is checked. No tool is called, and no gateway is synchronized.\n\n" +
			"The exit code is 1 if a server needs a re-review, and otherwise 3 if one could not be checked.",
		Example: "  mcpadmit check\n  mcpadmit check docs --context admin --file replies/\n" +
			"  mcpadmit check docs --gateway-listing list.json --gateway-target target.json",
		ValidArgsFunction: a.serverNames,
		RunE: func(command *cobra.Command, names []string) error {
			w, err := a.monitored()
			if err != nil {
				return err
			}
			return a.check(command.Context(), w, names, checking, dial)
		},
	}
	command.Flags().StringVar(&checking.Context, "context", "", "check only the context with this `LABEL`")
	command.Flags().StringArrayVar(&checking.Files, "file", nil, "compare saved replies at `PATH` in place of the server; repeatable")
	dial.register(command)
	catalogFlags(command.Flags(), &checking.Catalog)
	a.advisoryFlag(command)
	a.serviceFlags(command)
	return command
}

func (a *app) check(ctx context.Context, w *review.Workbench, given []string, checking review.Checking, dial dialFlags) (err error) {
	var names []string
	for _, name := range given {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		if names, err = w.Monitored(); err != nil {
			return err
		}
	}
	if len(names) != 1 && (len(checking.Files) > 0 || checking.Catalog.Target+checking.Catalog.Prefix != "") {
		return records.Invalidf("--file, --gateway-prefix and --gateway-target describe one server; give one name, and repeat --file for each path")
	}
	early := &earlyReport{app: a, printed: map[string]bool{}}
	results, refused := a.checkAll(ctx, w, names, checking, dial, early)
	if ctx.Err() != nil || refused != nil && len(names) == 1 {
		return refused
	}
	return errors.Join(refused, checkOutcome(results), result(a, serverResults[review.Checked]{results}, func(p *printer) { printChecks(p, results, early.printed) }))
}

func (a *app) checkAll(ctx context.Context, w *review.Workbench, names []string, checking review.Checking, dial dialFlags, early *earlyReport) ([]review.Checked, error) {
	checking.Stdin, checking.Timeout = a.stdin, dial.timeout
	if len(names) == 1 {
		checking.Dialing = a.dialing(dial)
	}
	// One question is asked at a time, and no progress is drawn over it.
	var screen sync.Mutex
	ended := 0
	progress := func() string { return fmt.Sprintf("Checking: %d of %d done", ended, len(names)) }
	checking.Consent = func(asked *review.ConsentError) error {
		screen.Lock()
		defer screen.Unlock()
		a.log.step("")
		defer a.log.step(progress())
		if err := a.consent(ctx, w, asked, dial.yes); err != nil {
			return noConsent{err}
		}
		return nil
	}
	defer a.log.wait(progress())()
	defer every(time.Second, func() {
		screen.Lock()
		defer screen.Unlock()
		early.print()
	})()
	return w.CheckAll(ctx, names, checking, func(checked review.Checked) {
		screen.Lock()
		defer screen.Unlock()
		ended++
		early.waiting = append(early.waiting, checked)
		a.log.step(progress())
	})
}

// earlyReport prints the results that need attention while slower servers are still being checked.
type earlyReport struct {
	*app
	waiting []review.Checked
	printed map[string]bool
}

func (e *earlyReport) print() {
	to := e.out
	if e.json {
		to = e.log // The JSON is one document, which must wait for the last server.
	}
	for _, checked := range e.waiting {
		if checked.NeedsPerson() {
			e.log.clearStatus()
			printChecked(to, checked)
			e.printed[checked.Name] = true
		}
	}
	e.waiting = nil
}

// noConsent is a check's failure for want of consent, which keeps the exit code that capture gives it.
type noConsent struct{ error }

func checkOutcome(results []review.Checked) (outcome error) {
	var failed []string
	for _, checked := range results {
		if checked.NeedsPerson() {
			outcome = errors.Join(outcome, errLook)
		}
		if refusal, found := errors.AsType[noConsent](checked.Err); found {
			outcome = errors.Join(outcome, refusal.error)
		} else if checked.Err != nil && checked.Status != "" {
			failed = append(failed, checked.Name)
		}
	}
	if len(failed) > 0 {
		return errors.Join(outcome, fmt.Errorf("%s could not be checked in full: %s; put the cause right and check again", records.Count(len(failed), "server"), join(failed)))
	}
	return outcome
}

func printChecks(p *printer, results []review.Checked, printed map[string]bool) {
	if len(results) == 0 {
		p.text("No server has an approved record, so nothing was checked.")
	}
	byResult := map[records.CheckResult]int{}
	for _, checked := range results {
		byResult[checked.Result]++
		if !printed[checked.Name] {
			printChecked(p, checked)
		}
	}
	if len(results) > 1 {
		p.blank()
		p.text("%s: %d changed, %d failed, %d unchanged", records.Count(len(results), "server"),
			byResult[records.CheckChanged], byResult[records.CheckFailed], byResult[records.CheckUnchanged])
	}
}

// listedChanges is how many of a server's changes check and show print. diff and --json have them all.
const listedChanges = 20

func printChecked(p *printer, checked review.Checked) {
	t := map[records.CheckResult]tone{records.CheckChanged: toneBad, records.CheckFailed: toneWarn}[checked.Result]
	if checked.Status == "" {
		p.toned(t, "%s: %s", checked.Name, checked.Result)
		return
	}
	p.toned(t, "%s: %s (%s)", checked.Name, checked.Result, checked.Status)
	printChanges(p, checked.Changes[:min(len(checked.Changes), listedChanges)])
	if more := len(checked.Changes) - listedChanges; more > 0 {
		p.item("and %d more", more)
	}
	fields := []field{{label: "gateway", text: checked.Gateway.Sentence()}, {"error", checked.Error, toneWarn}}
	for _, notice := range checked.Notices {
		fields = append(fields, field{label: "notice", text: safe.Line(notice.Detail)})
	}
	for _, note := range checked.Notes {
		fields = append(fields, field{"note", safe.Line(note), toneWarn})
	}
	if checked.NeedsPerson() && checked.Result == records.CheckUnchanged {
		fields = append(fields, field{label: "note", text: "an earlier trigger stands, and only a new record clears it"})
	}
	if checked.Exposed {
		fields = append(fields, field{"EXPOSED", "agents can meet what changed", toneBad})
	}
	if checked.NeedsPerson() {
		fields = append(fields, field{label: "run", text: "mcpadmit diff " + checked.Name})
	}
	p.fields(fields)
}

func printChanges(p *printer, changes []records.Change) {
	for _, change := range changes {
		p.item("%s", safe.Line(describeTrigger(records.Trigger{Change: change})))
	}
}
