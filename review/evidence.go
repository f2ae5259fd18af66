package review

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/evidence"
	"mcpadmit/collect/reports"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/scoring"
	"mcpadmit/scoring/gateway"
	"mcpadmit/scoring/index"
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

// Collecting varies one run of the collectors.
type Collecting struct {
	// Timeout is the wait for each reply, or 0 for the default.
	Timeout time.Duration
	// Progress is called as each collector ends. It may be nil.
	Progress func(run records.CollectorRun, done, total int)
}

// Collect gathers evidence about a server. A collector that fails is no error: the runs say why
// it learnt nothing.
func (w *Workbench) Collect(ctx context.Context, name string, collecting Collecting) (*Case, []records.CollectorRun, error) {
	c, err := w.Case(name)
	if err != nil {
		return nil, nil, err
	}
	collection, err := w.collect(ctx, c.Server, collecting)
	if err != nil {
		return nil, nil, err
	}
	c, err = w.act(name, "collect", func(a *action) error {
		a.addCollection(collection)
		return nil
	})
	return c, collection.Runs, err
}

// collect runs every collector, or only those named.
func (w *Workbench) collect(ctx context.Context, server records.Server, collecting Collecting, only ...records.Collector) (records.Collection, error) {
	config, err := w.services()
	if err != nil {
		return records.Collection{}, err
	}
	config.Timeout = cmp.Or(collecting.Timeout, config.Timeout)
	collection := evidence.Collect(ctx, server, config, evidence.Options{Now: w.Now(), Only: only, Progress: collecting.Progress})
	return collection, ctx.Err()
}

func (a *action) addCollection(collection records.Collection) {
	var failed []string
	for _, run := range collection.Runs {
		if run.Error != "" {
			failed = append(failed, string(run.Collector))
		}
	}
	if a.note("%s ran", records.Count(len(collection.Runs), "collector")); len(failed) > 0 {
		a.note("failed: %s", strings.Join(failed, ", "))
	}
	if a.before.collected != nil {
		collection = a.before.collected.Merge(collection)
	}
	store.Collections.Put(a.tx, a.name, "", collection)
}

// observationKey binds what a reviewer entered to the launch that it was about.
func observationKey(launch records.Hash, check records.CheckID) string {
	return string(launch) + " " + string(check)
}

// EnterObservation records a reviewer's evidence on one check of the index or the grade.
// ObservedAt defaults to now, and Source to the reviewer.
func (w *Workbench) EnterObservation(name string, observation records.Observation) (*Case, error) {
	return w.act(name, "evidence", func(a *action) error {
		if observation.ObservedAt.IsZero() {
			observation.ObservedAt = a.before.At
		}
		if observation.ObservedAt.After(a.before.At) {
			return records.Invalidf("evidence dated %s lies in the future and would not count; give the day that it was seen", date(observation.ObservedAt))
		}
		observation.Source = cmp.Or(strings.TrimSpace(observation.Source), a.actor)
		entered, err := scoring.Entry(observation)
		if err != nil {
			return err
		}
		if a.before.masksAdvisory(entered) {
			return records.Refusedf("the collectors found an advisory that affects this release, and no entry outranks that; launch a fixed release, then collect again")
		}
		a.addObservation(entered)
		// No collector can search for a hosted service's incidents, so the reviewer's search is the comparison.
		if entered.Check == index.CheckAdvisories && entered.State == records.StateVerified && !a.server.Launch.Local() {
			entered.Check, entered.RemediationHours = checkAdvisoryMatch, nil
			a.addObservation(entered)
		}
		return nil
	})
}

func (a *action) addObservation(entered records.Observation) {
	store.Observations.Put(a.tx, a.name, observationKey(a.server.Launch.ID(), entered.Check), entered)
	a.note("%s: %s", entered.Check, entered.State)
}

const checkAdvisoryMatch records.CheckID = "advisory_match"

// masksAdvisory reports whether a reviewer's entry would hide an advisory that affects the release.
func (c *Case) masksAdvisory(entered records.Observation) bool {
	onAdvisories := entered.Check == index.CheckAdvisories || entered.Check == checkAdvisoryMatch
	return onAdvisories && entered.State != records.StateFailed && c.Collection != nil &&
		slices.ContainsFunc(c.Collection.Advisories, func(advisory records.Advisory) bool { return advisory.Affects })
}

// EnterReview records a manual or source review of the present launch.
func (w *Workbench) EnterReview(name string, kind records.EvidenceType, scope, result string) (*Case, error) {
	return w.act(name, "evidence", func(a *action) error { return a.addReview(kind, scope, result) })
}

func (a *action) addReview(kind records.EvidenceType, scope, result string) error {
	if kind != records.EvidenceManual && kind != records.EvidenceSourceReview {
		return records.Invalidf("%q is not a kind of review; use manual or source-review", kind)
	}
	if blank(scope) {
		return records.Invalidf("a review needs its scope; say what was read, and at which version")
	}
	a.addExamination(records.Evidence{Type: kind, Reviewer: a.actor, Scope: scope, Result: result, Date: date(a.before.At)}, nil)
	a.note("%s: %s", kind, scope)
	return checkIdentity(a.actor)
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
	c, err = w.act(name, "evidence", func(a *action) error {
		parsed, err := reports.Parse(report.Document, reports.Options{
			Server: cmp.Or(report.Server, name), Listing: listingOf(a.before.captured()),
			Version: report.Version, Mode: report.Mode, Date: report.Date, Today: a.before.At,
		})
		if err != nil {
			return err
		}
		scan = parsed.Evidence
		a.addExamination(scan, parsed.Findings)
		a.note("%s: %s", scan.Name, scan.Result)
		return nil
	})
	return c, scan, err
}

// EnterIncident records a hosted service's incident, or updates the one with its ID.
func (w *Workbench) EnterIncident(name string, incident records.Incident) (*Case, error) {
	return w.act(name, "incident", func(a *action) error {
		earlier, _ := store.Incidents.Get(a.tx, name, incident.ID)
		incident.Summary, incident.Source = cmp.Or(incident.Summary, earlier.Summary), cmp.Or(incident.Source, earlier.Source, a.actor)
		incident.DisclosedAt = cmp.Or(incident.DisclosedAt, earlier.DisclosedAt)
		if blank(incident.ID) || incident.DisclosedAt.IsZero() {
			return records.Invalidf("an incident needs an id and the time of its disclosure; give both")
		}
		if err := checkLabel("incident id", incident.ID); err != nil {
			return err
		}
		store.Incidents.Put(a.tx, name, incident.ID, incident)
		a.note("%s: %s", incident.ID, incident.Summary)
		return nil
	})
}

// AssessGateway keeps MCPSEC results under a gateway's name, for every server that names it.
// A harness report replaces the earlier results, and typed ones such as "A1.1=pass" add to them.
func (w *Workbench) AssessGateway(name string, report []byte, typed string) (result gateway.Result, err error) {
	if err := checkLabel("gateway name", name); err != nil {
		return result, err
	}
	entry := w.logEntry("", "assess-gateway")
	entry.Detail = name
	err = w.store.Write(entry, func(tx *store.Tx) error {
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
