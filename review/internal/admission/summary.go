package admission

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/scoring/detect"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/index"
)

// Summary is a Case cut down for lists. It is a cache: signing and the gate never read it.
type Summary struct {
	Brief
	Detail Detail
}

// Brief is stored on a line of its own, so that the queue need not decode the detail.
type Brief struct {
	// Row has the review's own next step, and nothing that depends on the clock.
	Row            `json:",inline"`
	Rules          string           `json:"rules"`
	HoldsFrom      time.Time        `json:"holdsFrom,omitzero"`
	HoldsUntil     time.Time        `json:"holdsUntil,omitzero"`
	Changes        string           `json:"changes,omitzero"`
	Every          records.Duration `json:"every,omitzero"`
	MonitoredSince time.Time        `json:"monitoredSince,omitzero"`
	CatchAll       records.CatchAll `json:"catchAll"`
}

// Summarize makes the summary of a case.
func Summarize(c *Case) Summary {
	progress := c.Progress()
	s := Summary{
		Brief: Brief{
			Row: Row{
				Name: c.Server.Name, Status: c.Status(), ReviewStatus: c.Review.Status, NextStep: c.reviewStep(),
				Exposed: c.Exposed(), Frozen: c.facts.Standing.Freeze != nil, LastCheck: c.facts.LastCheck, Launch: c.Server.Launch.String(),
				Operator: c.Server.Operator, Captured: len(Captured(c)) > 0, ToolCount: len(listingOf(Captured(c)).Hashes(records.KindTool)),
				UnreadWords: progress.UnreadWords, OpenHits: progress.Open + progress.OpenChecks,
			},
			Rules: SummaryRules, CatchAll: c.catchAll(),
		},
		Detail: Detail{
			Blockers: c.Blockers, Warnings: c.Warnings(),
			PendingDigest: c.Review.Pending, Digest: c.Review.InForce,
			Enforcement: c.Review.Decisions.Enforcement.Point,
			SignOffs:    c.SignOffs(), Rejection: c.Review.Rejection, ChangesAsked: c.Review.ChangesAsked,
			Publishing: publishing(c),
		},
	}
	s.Owner, s.Reviewer, s.Archived, s.SignedBy = c.Server.Team.Owner, c.Server.Team.Reviewer, c.Server.Team.Archived, c.signers()
	s.HoldsFrom, s.HoldsUntil = c.validSpan()
	if c.Code != nil {
		s.Detail.Tree, s.Detail.CodeReading = c.Server.Launch.Tree, c.Code.Reading.String()
	}
	if c.Upgrading() && c.Review.Status == records.StatusDraft {
		s.NextStep = "upgrade: " + s.NextStep
	}
	for _, context := range c.Contexts {
		s.Detail.Contexts = append(s.Detail.Contexts, context.overview())
	}
	if record := c.Record; record != nil {
		s.ExpiresAt, s.Changes, s.Every = record.ExpiresAt, DescribeTriggers(record.Triggers), record.Monitor.Every
		s.MonitoredSince = ApprovedAt(*record)
		s.Detail.Triggers, s.Detail.Rollout, s.Detail.Revocation = record.Triggers, record.Rollout, record.Revocation
	}
	return s
}

func (c *Case) signers() (people []string) {
	for _, record := range []*records.Record{c.Record, c.Pending} {
		for _, signOff := range cmp.Or(record, &records.Record{}).Approvals {
			if !slices.Contains(people, signOff.By) {
				people = append(people, signOff.By)
			}
		}
	}
	return people
}

// validSpan is the time around the case's own in which the clock alone changes neither its
// status nor its findings or blockers. A zero end is open.
func (c *Case) validSpan() (from, until time.Time) {
	var moments []time.Time
	if c.Record != nil {
		moments = append(moments, c.Record.ExpiresAt)
	}
	if expiresAt := c.Review.Decisions.ExpiresAt; c.Review.Status != records.StatusApproved {
		moments = append(moments, expiresAt, expiresAt.AddDate(0, 0, -c.Policy.MaxExpiryDays))
	}
	if c.Record != nil && c.Review.Status == records.StatusDraft {
		for _, context := range c.admitted() {
			moments = append(moments, context.Snapshot.CapturedAt.Add(snapshotAge+time.Second))
		}
	}
	for _, observation := range c.Observations() {
		// Only the grade turns evidence into findings.
		if _, graded := grade.Lookup(observation.Check); graded {
			moments = append(moments, observation.ObservedAt, index.FreshUntil(&observation).Add(time.Second))
		}
	}
	for _, moment := range moments {
		if !moment.After(c.At) && moment.After(from) {
			from = moment
		} else if moment.After(c.At) && (until.IsZero() || moment.Before(until)) {
			until = moment
		}
	}
	return from, until
}

// SummaryRules changes whenever the same facts can give another summary.
const SummaryRules = "5/" + detect.RulesVersion

// ExpiryWarning is how long before an approval ends that its renewal comes up.
const ExpiryWarning = 14 * day

// IsExpiring reports whether a renewal is due.
func IsExpiring(expiresAt, now time.Time) bool { return expiresAt.Sub(now) <= ExpiryWarning }

// RowAt completes the row for a time before HoldsUntil. What depends on the clock alone is worked
// out here, so that a quiet fleet never needs its summaries rebuilt.
func (b Brief) RowAt(now time.Time) Row {
	row, step := b.Row, b.NextStep
	inForce := row.Status == records.StatusApproved || row.Status == records.StatusNeedsReReview
	row.ExpiresSoon = inForce && IsExpiring(row.ExpiresAt, now)
	// A tenth of the interval, and at least a minute, allows for the time that a run takes.
	grace := max(time.Duration(b.Every)/10, time.Minute)
	// A check dated in the future says nothing about the present.
	age := now.Sub(b.lastRun())
	row.MonitorOverdue = inForce && (age > time.Duration(b.Every)+grace || row.LastCheck != nil && age < -time.Minute)
	failed := inForce && row.LastCheck != nil && row.LastCheck.Result == records.CheckFailed
	switch {
	case row.Exposed && !row.Frozen:
		row.Urgency, row.NextStep = UrgencyExposed, fmt.Sprintf("EXPOSED: %s; freeze it first", b.Changes)
	case failed:
		row.Urgency, row.NextStep = UrgencyUnknown, fmt.Sprintf("check failed (last good: %s): %s", lastGood(row.LastCheck), row.LastCheck.Error)
	case row.Status == records.StatusExpired && row.ReviewStatus == records.StatusDraft:
		row.Urgency, row.NextStep = UrgencyReReview, fmt.Sprintf("expired on %s; %s", phrase.Date(row.ExpiresAt), step)
	case row.Status == records.StatusNeedsReReview && row.ReviewStatus != records.StatusAwaitingSignOff:
		row.Urgency, row.NextStep = UrgencyReReview, b.Changes+"; "+step
	case row.MonitorOverdue:
		row.Urgency, row.NextStep = UrgencyUnknown, fmt.Sprintf("monitor overdue (last good check: %s); run check or watch", lastGood(row.LastCheck))
	case row.ReviewStatus == records.StatusAwaitingSignOff:
		row.Urgency = UrgencyWaiting
	case row.ExpiresSoon && row.ReviewStatus == records.StatusApproved:
		row.Urgency, row.NextStep = UrgencyExpiring, fmt.Sprintf("expires on %s: capture it again to renew", phrase.Date(row.ExpiresAt))
	case row.ExpiresSoon:
		row.Urgency = UrgencyExpiring
	case row.ReviewStatus == records.StatusDraft:
		row.Urgency = UrgencyAdmission
	case inForce && step == exportStep && (row.LastCheck != nil || now.Sub(b.MonitoredSince) > exportReminder):
		row.Urgency, row.NextStep = UrgencyApproved, "nothing to do; approved on "+phrase.Date(b.MonitoredSince)
	case inForce:
		row.Urgency = UrgencyApproved
	default:
		row.Urgency = UrgencyClosed
	}
	return row
}

// lastRun is when the record in force was last checked, or else approved.
func (b Brief) lastRun() time.Time {
	if b.LastCheck != nil {
		return b.LastCheck.At
	}
	return b.MonitoredSince
}

// Monitored reports whether there is a record that was not revoked or archived.
func (b Brief) Monitored() bool {
	return !b.ExpiresAt.IsZero() && b.Status != records.StatusRevoked && !b.Archived
}

func lastGood(run *records.CheckRun) string {
	if run == nil || run.LastGoodAt.IsZero() {
		return "none since approval"
	}
	return phrase.Minute(run.LastGoodAt)
}

// CompareRows puts the most urgent first.
func CompareRows(a, b *Row) int {
	if a.Urgency != b.Urgency {
		return slices.Index(urgencies, a.Urgency) - slices.Index(urgencies, b.Urgency)
	}
	return cmp.Or(a.ExpiresAt.Compare(b.ExpiresAt), cmp.Compare(a.Name, b.Name))
}
