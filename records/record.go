package records

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// The versions of the record, and of the rule that gives its digest.
const (
	// SchemaVersion is that of a record which every release can enforce.
	SchemaVersion = 1
	// NewestSchemaVersion is that of a record whose terms an older release would not apply.
	NewestSchemaVersion = 2
)

// Status is where a server, a review or a record stands.
type Status string

// The statuses. Only a record can be superseded.
const (
	StatusDraft           Status = "draft"
	StatusAwaitingSignOff Status = "awaiting-sign-off"
	StatusRejected        Status = "rejected"
	StatusApproved        Status = "approved"
	StatusNeedsReReview   Status = "needs-re-review"
	StatusExpired         Status = "expired"
	StatusRevoked         Status = "revoked"
	StatusSuperseded      Status = "superseded"
)

// Record is an admission: its terms, their digest, and what has happened to it since.
type Record struct {
	SchemaVersion int    `json:"schemaVersion"`
	Status        Status `json:"status"`
	Digest        Hash   `json:"digest"`
	Terms         `json:",inline"`
	Approvals     []SignOff     `json:"approvals"`
	Triggers      []Trigger     `json:"triggers,omitempty"`
	Rollout       []RolloutStep `json:"rollout,omitempty"`
	Revocation    *Statement    `json:"revocation,omitzero"`
}

// Terms is all that a sign-off covers.
type Terms struct {
	Server string `json:"server"`
	// Supersedes is the digest of the record that this one replaces.
	Supersedes      *Hash     `json:"supersedes"`
	RegistryName    string    `json:"registryName,omitzero"`
	RegistryVersion string    `json:"registryVersion"`
	Transport       Transport `json:"transport"`
	// Endpoint is the URL of a remote server, and "" for a local one.
	Endpoint         string           `json:"endpoint"`
	Launch           Launch           `json:"launch"`
	Operator         string           `json:"operator"`
	Purpose          string           `json:"purpose"`
	Category         string           `json:"category,omitzero"`
	Submitter        string           `json:"submitter,omitzero"`
	Docs             []string         `json:"docs,omitempty"`
	ProtocolVersion  string           `json:"protocolVersion"`
	ClientProtocol   string           `json:"clientProtocol,omitzero"`
	ExecutionContext ExecutionContext `json:"executionContext"`
	Provenance       Provenance       `json:"provenance,omitzero"`
	// Confined is set when the gate must run the server in the built-in sandbox, with Launch.Sandbox.
	Confined bool `json:"confined,omitzero"`
	// Lock is what Launch.Tree stands for, and Code says what was read of it.
	Lock *Lock        `json:"lock,omitzero"`
	Code *CodeReading `json:"codeReading,omitzero"`
	// Snapshots has one entry for each admitted context, sorted by label.
	Snapshots       []AdmittedContext `json:"snapshots"`
	LeftOutContexts []string          `json:"leftOutContexts,omitempty"`
	Answers         Answers           `json:"answers"`
	Allow           Allowances        `json:"allow"`
	Rewrites        []Rewrite         `json:"rewrites,omitempty"`
	// Effects is what each tool does, as the reviewer classed it.
	Effects         map[string]Effect `json:"effects"`
	Findings        []RuledFinding    `json:"findings"`
	Gaps            Gaps              `json:"gaps"`
	Notes           string            `json:"notes,omitzero"`
	Evidence        []Evidence        `json:"evidence"`
	Scores          Scores            `json:"scores"`
	Enforcement     Enforcement       `json:"enforcement"`
	Monitor         Monitor           `json:"monitor"`
	AllowSameSigner bool              `json:"allowSameSigner"`
	ExpiresAt       time.Time         `json:"expiresAt"`
}

// ComputeDigest is the SHA-256 of the canonical JSON of the terms and their schema version.
func (t Terms) ComputeDigest() Hash {
	return HashValue(struct {
		SchemaVersion int `json:"schemaVersion"`
		Terms         `json:",inline"`
	}{t.FormatVersion(), t})
}

// FormatVersion is the lowest schema version that can hold the terms.
func (t Terms) FormatVersion() int {
	if t.Lock != nil || t.Launch.Tree != "" || t.Confined || len(t.Launch.Sandbox.Hosts) > 0 {
		return NewestSchemaVersion
	}
	return SchemaVersion
}

// Context finds an admitted context by label.
func (t Terms) Context(label string) (AdmittedContext, bool) {
	for _, context := range t.Snapshots {
		if context.Label == label {
			return context, true
		}
	}
	return AdmittedContext{}, false
}

// ContextToServe finds the context that a gate serves. With no label it is the only one, or the default.
func (t Terms) ContextToServe(label string) (AdmittedContext, error) {
	if label == "" && len(t.Snapshots) == 1 {
		label = t.Snapshots[0].Label
	}
	label = cmp.Or(label, DefaultContext)
	admitted, found := t.Context(label)
	if !found {
		var labels []string
		for _, other := range t.Snapshots {
			labels = append(labels, other.Label)
		}
		return admitted, Invalidf("the record of %s does not admit the context %q; give --context one of: %s", t.Server, label, strings.Join(labels, ", "))
	}
	admitted.Credential.Label = label
	return admitted, nil
}

// Served is what agents may read in a context: its definitions without those left out, and
// with the reviewer's rewrites.
func (t Terms) Served(context AdmittedContext) Listing {
	type original struct {
		Ref
		hash Hash
	}
	rewritten := map[original]Definition{}
	for _, rewrite := range t.Rewrites {
		rewritten[original{rewrite.Served.Ref, rewrite.OriginalSHA256}] = rewrite.Served
	}
	excluded := map[Ref]bool{}
	for _, tool := range context.ExcludedTools {
		excluded[Ref{KindTool, tool}] = true
	}
	for _, ref := range context.ExcludedText {
		excluded[ref] = true
	}
	var served Listing
	for _, definition := range context.Definitions {
		if !excluded[definition.Ref] {
			served = append(served, cmp.Or(rewritten[original{definition.Ref, definition.SHA256}], definition))
		}
	}
	return served
}

// NeedsReviewedText reports whether the approval holds only where left-out and rewritten text
// is kept from the model.
func (t Terms) NeedsReviewedText() bool {
	return slices.ContainsFunc(t.Findings, func(f RuledFinding) bool {
		return f.Class == ClassPoisoning && f.Verdict == VerdictConfirmed
	})
}

// AdmittedContext is the approved snapshot of one authorization context.
type AdmittedContext struct {
	Label              string          `json:"authorizationContext"`
	Credential         Context         `json:"credential"`
	GrantedScopes      []string        `json:"grantedScopes,omitempty"`
	CapturedAt         time.Time       `json:"capturedAt"`
	Source             Source          `json:"source"`
	Transport          Transport       `json:"transport,omitzero"`
	ProtocolVersion    string          `json:"protocolVersion"`
	ClientCapabilities RawJSON         `json:"clientCapabilities"`
	CacheScope         CacheScope      `json:"cacheScope"`
	Confinement        *Confinement    `json:"confinement,omitzero"`
	ProgramSHA256      Hash            `json:"programSha256,omitzero"`
	SetSHA256          Hash            `json:"setSha256"`
	Tools              map[string]Hash `json:"tools"`
	InstructionsSHA256 Hash            `json:"instructionsSha256"`
	ListingNotes       `json:",inline"`
	// DroppedOverHTTP lists the tools that an HTTP client must drop for an invalid x-mcp-header.
	DroppedOverHTTP []string `json:"droppedOverHttp,omitempty"`
	Answers         Answers  `json:"answers"`
	Exclusions      `json:",inline"`
	// Definitions is the pinned text as the server sent it, with serverInfo and capabilities.
	Definitions Listing `json:"definitions"`
}

// Align gives the listing of a snapshot as it is compared with the approved one. Approved text stands
// in for a list that failed, and for each tool that only reordered "required", which is named.
func (c AdmittedContext) Align(live Snapshot) (aligned Listing, reordered []string) {
	aligned, reordered = live.Listing.WithRequiredOrderOf(c.Definitions)
	for _, list := range Lists() {
		if live.Failed(list.Kind) {
			aligned = Merge(aligned, c.Definitions.Of(list.Kind))
		}
	}
	return aligned, reordered
}

// Rewrite is a definition whose description the reviewer replaced.
type Rewrite struct {
	OriginalSHA256 Hash       `json:"originalSha256"`
	Served         Definition `json:"served"`
}

// Provenance is what outside registries said at approval, for later checks to compare with.
type Provenance struct {
	Package        *Package `json:"package,omitzero"`
	PackageDigest  string   `json:"packageDigest,omitzero"`
	NamespaceOwner string   `json:"namespaceOwner,omitzero"`
	RegistryLatest string   `json:"registryLatest,omitzero"`
	RegistryStatus string   `json:"registryStatus,omitzero"`
	// Advisories are the ids of those that were known to affect the release.
	Advisories []string `json:"advisories,omitempty"`
	// Publishing is kept only beside a lock, so that other records stay in format version 1.
	Publishing *Publishing `json:"publishing,omitzero"`
}

// IsZero lets JSON leave out a provenance with nothing in it.
func (p Provenance) IsZero() bool {
	return p.Package == nil && p.Publishing == nil &&
		p.PackageDigest+p.NamespaceOwner+p.RegistryLatest+p.RegistryStatus == "" && len(p.Advisories) == 0
}

// Statement is a person's reason for an action.
type Statement struct {
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`
}

// Stage is a step of the operator's rollout.
type Stage string

// The stages, in order.
const (
	StageStaging    Stage = "staging"
	StageProduction Stage = "production"
)

// RolloutStep records that an approved server entered a stage.
type RolloutStep struct {
	Stage          Stage     `json:"stage"`
	By             string    `json:"by"`
	At             time.Time `json:"at"`
	ProbationUntil time.Time `json:"probationUntil,omitzero"`
	Note           string    `json:"note,omitzero"`
}
