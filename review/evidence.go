package review

import (
	"cmp"
	"context"
	"time"

	"mcpadmit/collect/evidence"
	"mcpadmit/collect/reports"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/scoring/gateway"
)

func serviceConfig(options Options) (evidence.Config, error) {
	config := evidence.ConfigFromEnvironment()
	for name, address := range options.BaseURLs {
		if err := config.Set(name, address); err != nil {
			return config, err
		}
	}
	if len(options.AdvisoryFiles) > 0 {
		config.OSVFiles = options.AdvisoryFiles
	}
	return config, nil
}

// Collect gathers evidence about a server. A collector that fails is no error: the runs say why
// it learnt nothing.
func (w *Workbench) Collect(ctx context.Context, name string, collecting Collecting) (*Case, []records.CollectorRun, error) {
	c, err := w.Case(name)
	if err != nil {
		return nil, nil, err
	}
	collection, err := w.live().CollectForReview(ctx, c, collecting)
	if err != nil {
		return nil, nil, err
	}
	c, err = w.ledger.Act(name, "collect", func(a *ledger.Action) error {
		a.AddCollection(collection)
		return nil
	})
	return c, collection.Runs, err
}

// EnterObservation records a reviewer's evidence on one check of the index or the grade.
// ObservedAt defaults to now, and Source to the reviewer.
func (w *Workbench) EnterObservation(name string, observation records.Observation) (*Case, error) {
	return w.ledger.Act(name, "evidence", func(a *ledger.Action) error { return a.EnterObservation(observation) })
}

// EnterReview records a manual or source review of the present launch.
func (w *Workbench) EnterReview(name string, kind records.EvidenceType, scope, result string) (*Case, error) {
	return w.ledger.Act(name, "evidence", func(a *ledger.Action) error { return a.AddReview(kind, scope, result) })
}

// ScannerReport is another scanner's output, with what the output itself leaves unsaid.
type ScannerReport struct {
	Document []byte
	// Server is the server's name within a report on several. It defaults to its name here.
	Server        string
	Version, Mode string
	Date          time.Time
}

// ImportReport records an outside scan. Its findings join the ones to settle.
func (w *Workbench) ImportReport(name string, report ScannerReport) (c *Case, scan records.Evidence, err error) {
	c, err = w.ledger.Act(name, "evidence", func(a *ledger.Action) error {
		parsed, err := reports.Parse(report.Document, reports.Options{
			Server: cmp.Or(report.Server, name), Listing: a.Facts.Listing(),
			Version: report.Version, Mode: report.Mode, Date: report.Date, Today: a.Before.At,
		})
		if err != nil {
			return err
		}
		scan = parsed.Evidence
		a.AddExamination(scan, parsed.Findings)
		a.Note("%s: %s", scan.Name, scan.Result)
		return nil
	})
	return c, scan, err
}

// EnterIncident records a hosted service's incident, or updates the one with its ID.
func (w *Workbench) EnterIncident(name string, incident records.Incident) (*Case, error) {
	return w.ledger.Act(name, "incident", func(a *ledger.Action) error { return a.EnterIncident(incident) })
}

// AssessGateway keeps MCPSEC results under a gateway's name, for every server that names it.
// A harness report replaces the earlier results, and typed ones such as "A1.1=pass" add to them.
func (w *Workbench) AssessGateway(name string, report []byte, typed string) (result gateway.Result, err error) {
	if err := admission.CheckLabel("gateway name", name); err != nil {
		return result, err
	}
	entry := w.ledger.LogEntry("", "assess-gateway")
	entry.Detail = name
	err = w.ledger.Write(entry, func(tx *store.Tx) error {
		input, _ := store.Gateways.Get(tx, "", name)
		if report != nil {
			input, err = gateway.ParseReport(report)
		}
		if err == nil && (typed != "" || report == nil) {
			input, err = gateway.ParseResults(input, typed)
		}
		if err == nil {
			result, err = gateway.Compute(input)
			store.Gateways.Put(tx, "", name, input)
		}
		return err
	})
	return result, err
}

// Withdraw removes evidence that a reviewer entered. The id is that of a check or an incident, a
// scanner's name, or a type of review. The log keeps that it was entered and withdrawn.
func (w *Workbench) Withdraw(name, id string) (*Case, error) {
	return w.ledger.Act(name, "evidence", func(a *ledger.Action) error { return a.Withdraw(id) })
}
