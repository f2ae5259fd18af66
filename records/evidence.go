package records

import "time"

// EvidenceType is what kind of examination a piece of evidence reports.
type EvidenceType string

// The evidence types.
const (
	EvidenceScanner      EvidenceType = "scanner"
	EvidenceManual       EvidenceType = "manual"
	EvidenceSourceReview EvidenceType = "source-review"
	EvidenceCapture      EvidenceType = "capture"
	EvidenceUsage        EvidenceType = "usage"
)

// Evidence says who or what examined the server, what it saw, and what it could not see.
type Evidence struct {
	Type EvidenceType `json:"type"`
	// Name, Version, Mode and Input describe a scanner.
	Name    string `json:"name,omitzero"`
	Version string `json:"version,omitzero"`
	Mode    string `json:"mode,omitzero"`
	Input   string `json:"input,omitzero"`
	// Reviewer and Scope describe a person's review.
	Reviewer  string `json:"reviewer,omitzero"`
	Scope     string `json:"scope,omitzero"`
	Result    string `json:"result,omitzero"`
	CannotSee string `json:"cannotSee,omitzero"`
	// Failed is set when all or part of a scan did not run, so that silence means nothing.
	Failed bool `json:"failed,omitzero"`
	// Date is a UTC day, as YYYY-MM-DD.
	Date string `json:"date"`
}

// State is what is known of one check.
type State string

// The five evidence states of the Durin MCP Security Index.
const (
	StateVerified      State = "verified"
	StateDocumented    State = "documented"
	StateUnknown       State = "unknown"
	StateFailed        State = "failed"
	StateNotApplicable State = "not-applicable"
)

// Origin says who made an observation, which decides how long it stays fresh.
type Origin string

// The origins. The zero value means OriginCollected.
const (
	OriginCollected Origin = "collected"
	OriginReviewer  Origin = "reviewer"
)

// Observation is evidence on one check. Check is an index check ("MCP-APR-001/HUMAN_REVIEW",
// "MCP-MNT-002"), one of the index's deterministic checks ("identity_resolved"), or an MCPGrade
// check. For an MCPGrade penalty, failed means that it fires and verified that it is clear; a
// bonus fires when verified or documented.
type Observation struct {
	Check  CheckID `json:"check"`
	State  State   `json:"state"`
	Origin Origin  `json:"origin,omitzero"`
	// Source is the URL, file or person that the observation comes from.
	Source     string    `json:"source"`
	ObservedAt time.Time `json:"observedAt"`
	// Note says what was seen, quotes the sentence, or gives the reason that nothing is known.
	Note string `json:"note,omitzero"`
	// RemediationHours is the slowest fix among the advisories, on MCP-MNT-002.
	RemediationHours *float64 `json:"remediationHours,omitzero"`
}

// Incident is a security incident of a hosted service, as a reviewer recorded it.
type Incident struct {
	ID          string    `json:"id"`
	Summary     string    `json:"summary"`
	Source      string    `json:"source"`
	DisclosedAt time.Time `json:"disclosedAt"`
	// EndedAt is zero while the incident is open.
	EndedAt time.Time `json:"endedAt,omitzero"`
}
