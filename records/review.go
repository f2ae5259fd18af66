package records

import "time"

// Review is the work in progress on one server. It outlives each record, so that the next
// review starts from the decisions of the last.
type Review struct {
	// Status is draft, awaiting-sign-off, rejected, or approved once it has become a record.
	Status    Status    `json:"status"`
	Decisions Decisions `json:"decisions"`
	// Seal is the fingerprint of what was signed, rejected or approved. An edit changes the
	// fingerprint, which makes the review a draft again.
	Seal Hash `json:"seal,omitzero"`
	// Pending is the digest of the terms that security signed and the domain owner has not.
	Pending Hash `json:"pending,omitzero"`
	// InForce is the digest of the newest approved record.
	InForce Hash `json:"inForce,omitzero"`
	// ApprovedThrough is the newest snapshot that there was when InForce was approved.
	ApprovedThrough int        `json:"approvedThrough,omitzero"`
	Rejection       *Statement `json:"rejection,omitzero"`
	// ChangesAsked is the domain owner's reason for sending the review back.
	ChangesAsked *Statement `json:"changesAsked,omitzero"`
	// Upgrading is set while the launch is a candidate, which does not unsettle the record in force.
	Upgrading bool `json:"upgrading,omitzero"`
	// Rejected are the launches that were turned down while a record was in force.
	Rejected []RejectedLaunch `json:"rejected,omitempty"`
	// Code is the last that was known of the code which the decisions speak of.
	Code Code `json:"code,omitzero"`
}

// RejectedLaunch is a candidate that was turned down.
type RejectedLaunch struct {
	Launch    Launch `json:"launch"`
	Statement `json:",inline"`
}

// Decisions is all that the reviewer has entered, apart from read marks and verdicts.
type Decisions struct {
	Purpose     string                      `json:"purpose"`
	Enforcement Enforcement                 `json:"enforcement"`
	Execution   ExecutionContext            `json:"executionContext"`
	Answers     Answers                     `json:"answers"`
	Contexts    map[string]ContextDecisions `json:"contexts"`
	// Exclusions apply to every context.
	Exclusions `json:",inline"`
	// Rewrites maps the hash of a definition to its new description.
	Rewrites map[Hash]string `json:"rewrites"`
	// Effects holds the tools whose proposed effect the reviewer corrected.
	Effects      map[string]Effect `json:"effects"`
	Allow        Allowances        `json:"allow"`
	Gaps         Gaps              `json:"gaps"`
	Notes        string            `json:"notes"`
	MonitorEvery Duration          `json:"monitorEvery"`
	ExpiresAt    time.Time         `json:"expiresAt,omitzero"`
}

// ContextDecisions is what the reviewer decided for one context alone.
type ContextDecisions struct {
	LeftOut bool `json:"leftOut,omitzero"`
	// Answers holds questions 4 and 5 where they differ from the server's.
	Answers    Answers `json:"answers"`
	Exclusions `json:",inline"`
}

// Standing is what has happened to the terms with one digest.
type Standing struct {
	Approvals  []SignOff     `json:"approvals"`
	Triggers   []Trigger     `json:"triggers,omitempty"`
	Rollout    []RolloutStep `json:"rollout,omitempty"`
	Revocation *Statement    `json:"revocation,omitzero"`
	// Freeze says that the server was denied at the enforcement point while its drift is reviewed.
	Freeze       *Statement `json:"freeze,omitzero"`
	SupersededBy Hash       `json:"supersededBy,omitzero"`
	// DriftSnapshots counts, by context, the changed listings that were stored since a person last captured.
	DriftSnapshots map[string]int `json:"driftSnapshots,omitempty"`
	// Usage holds what each imported call log says, by the hash of its first line on the record.
	Usage map[Hash]Usage `json:"usage,omitempty"`
}

// CheckResult is how a check for re-admission triggers ended.
type CheckResult string

// The results of a check. A failed one says nothing about the server.
const (
	CheckUnchanged CheckResult = "unchanged"
	CheckChanged   CheckResult = "changed"
	CheckFailed    CheckResult = "failed"
)

// CheckRun is the newest check of the record in force.
type CheckRun struct {
	At     time.Time   `json:"at"`
	Result CheckResult `json:"result"`
	Error  string      `json:"error,omitzero"`
	// Failures counts the failed checks since LastGoodAt.
	Failures   int       `json:"failures,omitzero"`
	LastGoodAt time.Time `json:"lastGoodAt,omitzero"`
	// Unstable is set when two listings in a row differed from each other.
	Unstable bool `json:"unstable,omitzero"`
}

// Examination is a piece of evidence that a person entered or imported, with its findings.
type Examination struct {
	Evidence Evidence  `json:"evidence"`
	Findings []Finding `json:"findings,omitempty"`
	// LaunchID is Launch.ID of the launch that was examined.
	LaunchID Hash `json:"launchId"`
	// Code is what a source review read. What was unknown then is filled in when security signs.
	Code Code `json:"code,omitzero"`
}

// Code identifies a local server's code, as far as it is known.
type Code struct {
	PackageDigest string `json:"packageDigest,omitzero"`
	ProgramSHA256 Hash   `json:"programSha256,omitzero"`
}

// Policy holds the organisation's settings.
type Policy struct {
	AllowSameSigner   bool `json:"allow-same-signer"`
	RequireSignatures bool `json:"require-signatures"`
	MaxExpiryDays     int  `json:"max-expiry-days"`
	RequireLock       bool `json:"require-lock,omitzero"`
	// The defaults are what a new review starts with. Zero leaves the built-in one.
	DefaultPoint    Point    `json:"default-point,omitzero"`
	DefaultMonitor  Duration `json:"default-monitor,omitzero"`
	DefaultTermDays int      `json:"default-term,omitzero"`
}

// LogEntry is one action in the audit chain.
type LogEntry struct {
	Seq    int64     `json:"seq"`
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Server string    `json:"server"`
	Action string    `json:"action"`
	Detail string    `json:"detail"`
	// Hash covers the entry, every row that the action wrote, and the hash of the entry before.
	Hash Hash `json:"hash"`
}
