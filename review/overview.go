package review

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/scoring/detect"
)

// Urgency is a section of the queue.
type Urgency string

// The sections, most urgent first.
const (
	UrgencyExposed   Urgency = "exposed"
	UrgencyUnknown   Urgency = "unknown"
	UrgencyReReview  Urgency = "re-review"
	UrgencyExpiring  Urgency = "expiring"
	UrgencyAdmission Urgency = "admission"
	UrgencyWaiting   Urgency = "waiting"
	UrgencyApproved  Urgency = "approved"
	UrgencyClosed    Urgency = "closed"
)

var urgencies = []Urgency{
	UrgencyExposed, UrgencyUnknown, UrgencyReReview, UrgencyExpiring, UrgencyAdmission, UrgencyWaiting, UrgencyApproved, UrgencyClosed,
}

// Row is a server's line in the queue. NextStep can hold server text.
type Row struct {
	Name         string         `json:"name"`
	Status       records.Status `json:"status"`
	ReviewStatus records.Status `json:"reviewStatus"`
	NextStep     string         `json:"nextStep"`
	Urgency      Urgency        `json:"urgency"`
	// Exposed is set when agents can meet what changed, and Frozen once the server was denied.
	Exposed bool `json:"exposed"`
	Frozen  bool `json:"frozen,omitzero"`
	// ExpiresAt is that of the record in force. ExpiresSoon is set for its last 14 days.
	ExpiresAt   time.Time `json:"expiresAt,omitzero"`
	ExpiresSoon bool      `json:"expiresSoon,omitzero"`
	// LastCheck is the newest check of the record in force.
	LastCheck      *records.CheckRun `json:"lastCheck,omitzero"`
	MonitorOverdue bool              `json:"monitorOverdue,omitzero"`
	// Launch is the URL or the command.
	Launch   string `json:"launch"`
	Operator string `json:"operator,omitzero"`
	// Captured is false while the counts are unknown.
	Captured    bool `json:"captured"`
	ToolCount   int  `json:"toolCount"`
	UnreadWords int  `json:"unreadWords"`
	OpenHits    int  `json:"openHits"`
}

// Overview is what `show` and `list` say of a server.
type Overview struct {
	Row    `json:",inline"`
	Detail `json:",inline"`
}

// Detail is the part of an Overview that the queue does not need.
type Detail struct {
	Blockers []Blocker         `json:"blockers"`
	Contexts []ContextOverview `json:"contexts"`
	// Digest is that of the record in force, and PendingDigest that of the one being signed.
	Digest        records.Hash          `json:"digest,omitzero"`
	PendingDigest records.Hash          `json:"pendingDigest,omitzero"`
	Enforcement   records.Point         `json:"enforcement,omitzero"`
	SignOffs      []records.SignOff     `json:"signOffs"`
	Triggers      []records.Trigger     `json:"triggers"`
	Rollout       []records.RolloutStep `json:"rollout,omitempty"`
	Revocation    *records.Statement    `json:"revocation,omitzero"`
	Rejection     *records.Statement    `json:"rejection,omitzero"`
	ChangesAsked  *records.Statement    `json:"changesAsked,omitzero"`
}

// ContextOverview describes a context's newest snapshot.
type ContextOverview struct {
	Label              string               `json:"label"`
	Admit              bool                 `json:"admit"`
	SetSHA256          records.Hash         `json:"setSha256"`
	InstructionsSHA256 records.Hash         `json:"instructionsSha256,omitzero"`
	ToolCount          int                  `json:"toolCount"`
	ProtocolVersion    string               `json:"protocolVersion"`
	Transport          records.Transport    `json:"transport,omitzero"`
	CacheScope         records.CacheScope   `json:"cacheScope,omitzero"`
	Source             records.Source       `json:"source,omitzero"`
	Snapshot           int                  `json:"snapshot,omitzero"`
	CapturedAt         time.Time            `json:"capturedAt,omitzero"`
	GrantedScopes      []string             `json:"grantedScopes,omitempty"`
	Confinement        *records.Confinement `json:"confinement,omitzero"`
	// NotInEveryContext and DiffersByContext name the pinned texts that another context lacks,
	// or has in other words.
	NotInEveryContext []string `json:"notInEveryContext,omitempty"`
	DiffersByContext  []string `json:"differsByContext,omitempty"`
	// DroppedOverHTTP maps each tool that an HTTP client must drop to the reason.
	DroppedOverHTTP map[string]string `json:"droppedOverHttp,omitempty"`
	Banners         []string          `json:"banners,omitempty"`
	Warnings        []string          `json:"warnings,omitempty"`
}

func (context ContextReview) overview() ContextOverview {
	s := context.Snapshot
	if s == nil {
		return ContextOverview{Label: context.Label, Admit: context.Admitted}
	}
	overview := ContextOverview{
		Label: context.Label, Admit: context.Admitted, SetSHA256: s.Listing.SetSHA256(), InstructionsSHA256: s.Listing.InstructionsSHA256(),
		ToolCount: len(s.Listing.Of(records.KindTool)), ProtocolVersion: s.ProtocolVersion, Transport: s.Transport, CacheScope: s.CacheScope,
		Source: s.Source, Snapshot: s.ID, CapturedAt: s.CapturedAt, GrantedScopes: s.GrantedScopes, Confinement: s.Confinement,
		DroppedOverHTTP: map[string]string{}, Banners: s.Banners, Warnings: s.Warnings,
	}
	for _, text := range context.Texts {
		if text.Pinned() && len(text.AbsentIn) > 0 {
			overview.NotInEveryContext = append(overview.NotInEveryContext, text.Label())
		}
		if text.Pinned() && len(text.DiffersIn) > 0 {
			overview.DiffersByContext = append(overview.DiffersByContext, text.Label())
		}
		if text.HeaderProblem != "" {
			overview.DroppedOverHTTP[text.Name] = text.HeaderProblem
		}
	}
	return overview
}

// Overview describes the case at its own time.
func (c *Case) Overview() Overview {
	s := c.summary()
	return Overview{s.at(c.At), s.detail}
}

// SignOffs are those of the record being signed, or else of the one that the review became.
func (c *Case) SignOffs() []records.SignOff {
	switch {
	case c.Pending != nil:
		return c.Pending.Approvals
	case c.Review.Status == records.StatusApproved:
		return c.Record.Approvals
	}
	return nil
}

func (c *Case) summary() summary {
	progress := c.Progress()
	s := summary{
		brief: brief{
			Row: Row{
				Name: c.Server.Name, Status: c.Status(), ReviewStatus: c.Review.Status, NextStep: c.reviewStep(),
				Exposed: c.Exposed(), Frozen: c.standing.Freeze != nil, LastCheck: c.lastCheck, Launch: c.Server.Launch.String(),
				Operator: c.Server.Operator, Captured: len(c.captured()) > 0, ToolCount: len(listingOf(c.captured()).Hashes(records.KindTool)),
				UnreadWords: progress.UnreadWords, OpenHits: progress.Open + progress.OpenChecks,
			},
			Rules: summaryRules, CatchAll: c.catchAll(),
		},
		detail: Detail{
			Blockers: c.Blockers, PendingDigest: c.Review.Pending, Digest: c.Review.InForce, Enforcement: c.Review.Decisions.Enforcement.Point,
			SignOffs: c.SignOffs(), Rejection: c.Review.Rejection, ChangesAsked: c.Review.ChangesAsked,
		},
	}
	s.HoldsFrom, s.HoldsUntil = c.steadySpan()
	for _, context := range c.Contexts {
		s.detail.Contexts = append(s.detail.Contexts, context.overview())
	}
	if record := c.Record; record != nil {
		s.ExpiresAt, s.Changes, s.Every = record.ExpiresAt, describeTriggers(record.Triggers), record.Monitor.Every
		s.MonitoredSince = approvedAt(*record)
		s.detail.Triggers, s.detail.Rollout, s.detail.Revocation = record.Triggers, record.Rollout, record.Revocation
	}
	return s
}

// approvedAt is when the last of the sign-offs was given.
func approvedAt(record records.Record) (moment time.Time) {
	for _, signOff := range record.Approvals {
		if signOff.At.After(moment) {
			moment = signOff.At
		}
	}
	return moment
}

func (c *Case) reviewStep() string {
	switch status := c.Review.Status; {
	case status == records.StatusRejected:
		return "rejected: " + c.Review.Rejection.Reason
	case c.Status() == records.StatusRevoked && status == records.StatusApproved:
		return "revoked: " + c.Record.Revocation.Reason
	case status == records.StatusApproved:
		return rolloutStep(c.Record.Rollout)
	case c.Review.ChangesAsked != nil:
		return "the domain owner asks: " + c.Review.ChangesAsked.Reason
	case len(c.Blockers) > 0:
		return c.Blockers[0].Message
	case status == records.StatusAwaitingSignOff:
		return "waiting for the domain owner since " + c.Pending.Approvals[0].Date
	}
	return "nothing blocks: security can sign"
}

func rolloutStep(steps []records.RolloutStep) string {
	if len(steps) == 0 {
		return "signed by both: export it to the enforcement point"
	}
	if last := steps[len(steps)-1]; last.Stage == records.StageStaging {
		return "in staging; probation until " + date(last.ProbationUntil)
	}
	return "in production"
}

// expiryWarning is how long before an approval ends that its renewal comes up.
const expiryWarning = 14 * day

func isExpiring(expiresAt, now time.Time) bool { return expiresAt.Sub(now) <= expiryWarning }

// summaryRules changes whenever the same facts can give another summary.
const summaryRules = "3/" + detect.RulesVersion

// at completes the row for a time before HoldsUntil. What depends on the clock alone is worked
// out here, so that a quiet fleet never needs its summaries rebuilt.
func (b brief) at(now time.Time) Row {
	row, step := b.Row, b.NextStep
	inForce := row.Status == records.StatusApproved || row.Status == records.StatusNeedsReReview
	row.ExpiresSoon = inForce && isExpiring(row.ExpiresAt, now)
	// A tenth of the interval, and at least a minute, allows for the time that a run takes.
	grace := max(time.Duration(b.Every)/10, time.Minute)
	row.MonitorOverdue = inForce && now.After(b.lastRun().Add(time.Duration(b.Every)+grace))
	failed := inForce && row.LastCheck != nil && row.LastCheck.Result == records.CheckFailed
	switch {
	case row.Exposed && !row.Frozen:
		row.Urgency, row.NextStep = UrgencyExposed, fmt.Sprintf("EXPOSED: %s; freeze it first", b.Changes)
	case failed:
		row.Urgency, row.NextStep = UrgencyUnknown, fmt.Sprintf("check failed (last good: %s): %s", lastGood(row.LastCheck), row.LastCheck.Error)
	case row.Status == records.StatusExpired && row.ReviewStatus == records.StatusDraft:
		row.Urgency, row.NextStep = UrgencyReReview, fmt.Sprintf("expired on %s; %s", date(row.ExpiresAt), step)
	case row.Status == records.StatusNeedsReReview && row.ReviewStatus != records.StatusAwaitingSignOff:
		row.Urgency, row.NextStep = UrgencyReReview, b.Changes+"; "+step
	case row.MonitorOverdue:
		row.Urgency, row.NextStep = UrgencyUnknown, fmt.Sprintf("monitor overdue (last good check: %s); run check or watch", lastGood(row.LastCheck))
	case row.ReviewStatus == records.StatusAwaitingSignOff:
		row.Urgency = UrgencyWaiting
	case row.ExpiresSoon && row.ReviewStatus == records.StatusApproved:
		row.Urgency, row.NextStep = UrgencyExpiring, fmt.Sprintf("expires on %s: capture it again to renew", date(row.ExpiresAt))
	case row.ExpiresSoon:
		row.Urgency = UrgencyExpiring
	case row.ReviewStatus == records.StatusDraft:
		row.Urgency = UrgencyAdmission
	case inForce:
		row.Urgency = UrgencyApproved
	default:
		row.Urgency = UrgencyClosed
	}
	return row
}

// lastRun is when the record in force was last checked, or else approved.
func (b brief) lastRun() time.Time {
	if b.LastCheck != nil {
		return b.LastCheck.At
	}
	return b.MonitoredSince
}

func lastGood(run *records.CheckRun) string {
	if run == nil || run.LastGoodAt.IsZero() {
		return "none since approval"
	}
	return minute(run.LastGoodAt)
}

func compareRows(a, b Row) int {
	if a.Urgency != b.Urgency {
		return slices.Index(urgencies, a.Urgency) - slices.Index(urgencies, b.Urgency)
	}
	return cmp.Or(a.ExpiresAt.Compare(b.ExpiresAt), cmp.Compare(a.Name, b.Name))
}
