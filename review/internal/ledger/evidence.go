package ledger

import (
	"cmp"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/internal/trust"
	"mcpadmit/scoring"
	"mcpadmit/scoring/index"
)

// AddCollection merges what the collectors found into what is stored.
func (a *Action) AddCollection(collection records.Collection) {
	var failed []string
	for _, run := range collection.Runs {
		if run.Error != "" {
			failed = append(failed, string(run.Collector))
		}
	}
	a.Note("%s ran", records.Count(len(collection.Runs), "collector"))
	if len(failed) > 0 {
		a.Note("failed: %s", strings.Join(failed, ", "))
	}
	if a.Facts.Collected != nil {
		collection = a.Facts.Collected.Merge(collection)
	}
	store.Collections.Put(a.Tx, a.Name, "", collection)
}

// observationKey binds what a reviewer entered to the launch that it was about.
func observationKey(launch records.Hash, check records.CheckID) string {
	return string(launch) + " " + string(check)
}

// EnterObservation checks and stores a reviewer's evidence.
func (a *Action) EnterObservation(observation records.Observation) error {
	if observation.ObservedAt.IsZero() {
		observation.ObservedAt = a.Before.At
	}
	if observation.ObservedAt.After(a.Before.At) {
		return records.Invalidf("evidence dated %s lies in the future and would not count; give the day that it was seen", phrase.Date(observation.ObservedAt))
	}
	observation.Source = cmp.Or(strings.TrimSpace(observation.Source), a.actor)
	entered, err := scoring.Entry(observation)
	if err != nil {
		return err
	}
	if a.Facts.MasksAdvisory(entered) {
		return records.Refusedf("the collectors found an advisory that affects this release, and no entry outranks that; launch a fixed release, then collect again")
	}
	a.addObservation(entered)
	// No collector can search for a hosted service's incidents, so the reviewer's search is the comparison.
	if entered.Check == index.CheckAdvisories && entered.State == records.StateVerified && !a.Server.Launch.Local() {
		entered.Check, entered.RemediationHours = admission.CheckAdvisoryMatch, nil
		a.addObservation(entered)
	}
	return nil
}

func (a *Action) addObservation(entered records.Observation) {
	store.Observations.Put(a.Tx, a.Name, observationKey(a.Server.Launch.ID(), entered.Check), entered)
	a.Note("%s: %s", entered.Check, entered.State)
}

// AddReview stores a person's manual or source review.
func (a *Action) AddReview(kind records.EvidenceType, scope, result string) error {
	if kind != records.EvidenceManual && kind != records.EvidenceSourceReview {
		return records.Invalidf("%q is not a kind of review; use manual or source-review", kind)
	}
	if phrase.Blank(scope) {
		return records.Invalidf("a review needs its scope; say what was read, and at which version")
	}
	a.AddExamination(records.Evidence{Type: kind, Reviewer: a.actor, Scope: scope, Result: result, Date: phrase.Date(a.Before.At)}, nil)
	a.Note("%s: %s", kind, scope)
	return trust.CheckIdentity(a.actor)
}

// EnterIncident stores an incident, keeping what an earlier entry said and this one does not.
func (a *Action) EnterIncident(incident records.Incident) error {
	earlier, _ := store.Incidents.Get(a.Tx, a.Name, incident.ID)
	incident.Summary, incident.Source = cmp.Or(incident.Summary, earlier.Summary), cmp.Or(incident.Source, earlier.Source, a.actor)
	incident.DisclosedAt = cmp.Or(incident.DisclosedAt, earlier.DisclosedAt)
	if phrase.Blank(incident.ID) || incident.DisclosedAt.IsZero() {
		return records.Invalidf("an incident needs an id and the time of its disclosure; give both")
	}
	if err := admission.CheckLabel("incident id", incident.ID); err != nil {
		return err
	}
	store.Incidents.Put(a.Tx, a.Name, incident.ID, incident)
	a.Note("%s: %s", incident.ID, incident.Summary)
	return nil
}

// AddExamination stores a scan or review of the present launch.
func (a *Action) AddExamination(evidence records.Evidence, findings []records.Finding) {
	a.putExamination(records.Examination{Evidence: evidence, Findings: findings, LaunchID: a.Server.Launch.ID()}, admission.CodeOf(a.Before))
}

func (a *Action) putExamination(examination records.Examination, code records.Code) {
	if examination.Evidence.Type == records.EvidenceSourceReview {
		examination.Code = admission.CompleteCode(examination.Code, code)
	}
	store.Examinations.Put(a.Tx, a.Name, string(records.HashValue(examination)), examination)
}

// bindSourceReviews ties the reviews that were entered before the code was known to the code that is signed for.
func (a *Action) bindSourceReviews() {
	code := admission.CodeOf(a.Before)
	for _, examination := range a.Facts.Examinations {
		if examination.Evidence.Type == records.EvidenceSourceReview && admission.Covers(a.Before, examination) && admission.CompleteCode(examination.Code, code) != examination.Code {
			store.Examinations.Delete(a.Tx, a.Name, string(records.HashValue(examination)))
			a.putExamination(examination, code)
		}
	}
}
