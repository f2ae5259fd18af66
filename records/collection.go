package records

import "time"

// Collection is what one run of the collectors found out about a launch.
type Collection struct {
	CollectedAt time.Time `json:"collectedAt"`
	// LaunchID is Launch.ID of the launch that was examined.
	LaunchID     Hash          `json:"launchId"`
	Observations []Observation `json:"observations"`
	// Reach is "" for a local server, and when the endpoint was not probed.
	Reach    Reach          `json:"reach,omitzero"`
	Registry *RegistryEntry `json:"registry,omitzero"`
	Release  *Release       `json:"release,omitzero"`
	// Advisories are all those of the package, not withdrawn.
	Advisories []Advisory `json:"advisories,omitempty"`
	// Runs has one entry for each collector that applied.
	Runs []CollectorRun `json:"runs"`
}

// Reach is how an endpoint met a request with no credential.
type Reach string

// The ways that an endpoint can meet such a request.
const (
	ReachOpen        Reach = "open"
	ReachAuthGated   Reach = "auth-gated"
	ReachUntrusted   Reach = "untrusted"
	ReachUnreachable Reach = "unreachable"
)

// Collector names one source of evidence.
type Collector string

// The collectors.
const (
	CollectorEndpoint   Collector = "endpoint"
	CollectorRegistry   Collector = "registry"
	CollectorPackage    Collector = "package"
	CollectorAdvisories Collector = "advisories"
	CollectorDocs       Collector = "docs"
	CollectorContact    Collector = "security-contact"
)

// CollectorRun says how one collector ended.
type CollectorRun struct {
	Collector Collector `json:"collector"`
	// Error is why it learnt nothing, or only part.
	Error string `json:"error,omitzero"`
}

// RegistryEntry is one version of a server in the MCP Registry.
type RegistryEntry struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Status is active, deprecated or deleted.
	Status        string `json:"status"`
	LatestVersion string `json:"latestVersion,omitzero"`
	// Owner identifies who holds the namespace, as far as the latest entry shows it.
	Owner      string `json:"owner,omitzero"`
	Repository string `json:"repository,omitzero"`
}

// Release is what a package registry says of one exact version.
type Release struct {
	Package        `json:",inline"`
	Digest         string    `json:"digest,omitzero"`
	PublishedAt    time.Time `json:"publishedAt,omitzero"`
	InstallScripts bool      `json:"installScripts,omitzero"`
	Provenance     bool      `json:"provenance,omitzero"`
	Repository     string    `json:"repository,omitzero"`
}

// Advisory is a published vulnerability of a package.
type Advisory struct {
	ID          string    `json:"id"`
	Aliases     []string  `json:"aliases,omitempty"`
	Summary     string    `json:"summary,omitzero"`
	PublishedAt time.Time `json:"publishedAt,omitzero"`
	// Affects is set when the assessed release is inside the advisory's ranges.
	Affects bool      `json:"affects"`
	FixedIn string    `json:"fixedIn,omitzero"`
	FixedAt time.Time `json:"fixedAt,omitzero"`
}
