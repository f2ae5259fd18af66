package admission

import (
	"cmp"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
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
	// Owner and Reviewer are assigned. SignedBy have signed the record in force, or the one that waits.
	Owner    string   `json:"owner,omitzero"`
	Reviewer string   `json:"reviewer,omitzero"`
	SignedBy []string `json:"signedBy,omitempty"`
	Archived bool     `json:"archived,omitzero"`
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
	Warnings []string          `json:"warnings,omitempty"`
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
	Publishing    *records.Publishing   `json:"publishing,omitzero"`
	// Tree is that of the lock under review, and CodeReading says how much of it has been read.
	Tree        records.Hash `json:"treeSha256,omitzero"`
	CodeReading string       `json:"codeReading,omitzero"`
}

// ContextOverview describes a context's newest snapshot.
type ContextOverview struct {
	Label              string                `json:"label"`
	Admit              bool                  `json:"admit"`
	SetSHA256          records.Hash          `json:"setSha256"`
	InstructionsSHA256 records.Hash          `json:"instructionsSha256,omitzero"`
	ToolCount          int                   `json:"toolCount"`
	ProtocolVersion    string                `json:"protocolVersion"`
	Transport          records.Transport     `json:"transport,omitzero"`
	CacheScope         records.CacheScope    `json:"cacheScope,omitzero"`
	Source             records.Source        `json:"source,omitzero"`
	Snapshot           int                   `json:"snapshot,omitzero"`
	CapturedAt         time.Time             `json:"capturedAt,omitzero"`
	GrantedScopes      []string              `json:"grantedScopes,omitempty"`
	Confinement        *records.Confinement  `json:"confinement,omitzero"`
	RefusedHosts       []records.RefusedHost `json:"refusedHosts,omitempty"`
	// NotInEveryContext and DiffersByContext name the pinned texts that another context lacks,
	// or has in other words.
	NotInEveryContext []string `json:"notInEveryContext,omitempty"`
	DiffersByContext  []string `json:"differsByContext,omitempty"`
	// DroppedOverHTTP maps each tool that an HTTP client must drop to the reason.
	DroppedOverHTTP map[string]string `json:"droppedOverHttp,omitempty"`
	// RequireTasks names the admitted tools that run only as tasks, and so not through the gate.
	RequireTasks []string `json:"requireTasks,omitempty"`
	Banners      []string `json:"banners,omitempty"`
	Warnings     []string `json:"warnings,omitempty"`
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
		DroppedOverHTTP: map[string]string{}, RefusedHosts: s.RefusedHosts, Banners: s.Banners, Warnings: s.Warnings,
	}
	overview.RequireTasks = requiringTasks(context)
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
	s := Summarize(c)
	return Overview{s.RowAt(c.At), s.Detail}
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

// ApprovedAt is when the last of the sign-offs was given.
func ApprovedAt(record records.Record) (moment time.Time) {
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
		if usage := c.Usage(); usage != nil {
			return rolloutStep(c.Record.Rollout) + "; in use: " + usage.String()
		}
		return rolloutStep(c.Record.Rollout)
	case c.Review.ChangesAsked != nil:
		return "the domain owner asks: " + c.Review.ChangesAsked.Reason
	case len(c.Blockers) > 0:
		return c.Blockers[0].Message
	case status == records.StatusAwaitingSignOff:
		return "waiting for " + cmp.Or(c.Server.Team.Owner, "the domain owner") + " since " + c.Pending.Approvals[0].Date
	}
	return "nothing blocks: security can sign"
}

// Nothing records an export, so the reminder ends with the first check or after exportReminder.
const (
	exportStep     = "signed by both: export it to the enforcement point"
	exportReminder = 3 * day
)

func rolloutStep(steps []records.RolloutStep) string {
	if len(steps) == 0 {
		return exportStep
	}
	if last := steps[len(steps)-1]; last.Stage == records.StageStaging {
		return "in staging; probation until " + phrase.Date(last.ProbationUntil)
	}
	return "in production"
}

func requiringTasks(context ContextReview) (tools []string) {
	for _, text := range context.Texts {
		if text.RequiresTasks() && !text.Excluded {
			tools = append(tools, text.Name)
		}
	}
	return tools
}
