package records

import (
	"slices"
	"time"
)

// Source says how a snapshot was obtained.
type Source string

// A submitter could have forged a snapshot from a file.
const (
	SourceLive Source = "live"
	SourceFile Source = "file"
)

// CacheScope is who may be served a cached list. Revisions before 2026-07-28 state none.
type CacheScope string

// The cache scopes.
const (
	CachePublic  CacheScope = "public"
	CachePrivate CacheScope = "private"
)

// Method is a request whose result goes into a snapshot.
type Method string

// The methods of a listing. No other is ever sent outside the gate.
const (
	MethodDiscover      Method = "server/discover"
	MethodInitialize    Method = "initialize"
	MethodListTools     Method = "tools/list"
	MethodListPrompts   Method = "prompts/list"
	MethodListResources Method = "resources/list"
	MethodListTemplates Method = "resources/templates/list"
)

// List describes one of the paged lists.
type List struct {
	Method Method
	// Field is the array in the result.
	Field string
	Kind  Kind
}

// Lists returns the paged lists of the protocol.
func Lists() []List {
	return []List{
		{MethodListTools, "tools", KindTool},
		{MethodListPrompts, "prompts", KindPrompt},
		{MethodListTemplates, "resourceTemplates", KindTemplate},
		{MethodListResources, "resources", KindResource},
	}
}

// Reply is the result of one request, byte for byte as the server sent it.
type Reply struct {
	Method Method
	Result []byte
}

// Snapshot is what one authorization context was shown at one time.
type Snapshot struct {
	// ID counts a server's snapshots from 1. The store sets it.
	ID         int       `json:"id"`
	Context    string    `json:"context"`
	Source     Source    `json:"source"`
	CapturedAt time.Time `json:"capturedAt"`
	// LaunchID is Launch.IDFor of the launch and context that were listed.
	LaunchID           Hash       `json:"launchId"`
	Transport          Transport  `json:"transport,omitzero"`
	ProtocolVersion    string     `json:"protocolVersion,omitzero"`
	ClientCapabilities RawJSON    `json:"clientCapabilities,omitzero"`
	CacheScope         CacheScope `json:"cacheScope,omitzero"`
	// MatchedLive is set on a snapshot from a file whose pinned text a live one also had.
	MatchedLive  bool `json:"matchedLive,omitzero"`
	ListingNotes `json:",inline"`
	// LateServerInfo is set if its serverInfo is not the one that the review began with.
	LateServerInfo bool `json:"lateServerInfo,omitzero"`
	// Banners are the lines on stdout that were not protocol messages.
	Banners []string `json:"banners,omitempty"`
	// Warnings say what the snapshot may lack.
	Warnings      []string     `json:"warnings,omitempty"`
	GrantedScopes []string     `json:"grantedScopes,omitempty"`
	Confinement   *Confinement `json:"confinement,omitzero"`
	// GrantsSHA256 is the hash of the Sandbox that a local server was given, where that is known.
	GrantsSHA256 Hash `json:"grantsSha256,omitzero"`
	// RefusedHosts are those that a local server asked its sandbox for in vain.
	RefusedHosts []RefusedHost `json:"refusedHosts,omitempty"`
	// ProgramSHA256 is the hash of an unpackaged local program's file, or of the script it was given.
	ProgramSHA256 Hash `json:"programSha256,omitzero"`

	Listing Listing `json:"-"`
	Replies []Reply `json:"-"`
}

// ListingNotes is what a listing showed about the server besides its text. No change of it is drift.
type ListingNotes struct {
	// FailedLists are the lists that could not be read. Nothing is known of what they hold.
	FailedLists []Method `json:"failedLists,omitempty"`
	// Settle is the wait after which the lists had changed, or 0 if none was needed.
	Settle        Duration      `json:"settle,omitzero"`
	PropertyOrder PropertyOrder `json:"propertyOrder,omitempty"`
}

// Failed reports whether the list of a kind could not be read.
func (n ListingNotes) Failed(kind Kind) bool {
	return slices.ContainsFunc(Lists(), func(list List) bool {
		return list.Kind == kind && slices.Contains(n.FailedLists, list.Method)
	})
}

// Confinement is what really restricted a local server while it was listed.
type Confinement struct {
	// Mechanism is "unsandboxed", "wrapper", or the kernel features used.
	Mechanism string `json:"mechanism"`
	// Enforced lists the restrictions that took effect, and NotEnforced those that did not.
	Enforced    []string `json:"enforced"`
	NotEnforced []string `json:"notEnforced"`
	// FixedHome is set if the path of the scratch home did not depend on TMPDIR.
	FixedHome bool `json:"fixedHome,omitzero"`
}

// The Mechanism of a launch that nothing restricted, and of one under the user's own wrapper command.
const (
	Unsandboxed = "unsandboxed"
	Wrapped     = "wrapper"
)

// BuiltIn reports whether the built-in sandbox took effect. It is false for nil.
func (c *Confinement) BuiltIn() bool {
	return c != nil && c.Mechanism != Unsandboxed && c.Mechanism != Wrapped
}
