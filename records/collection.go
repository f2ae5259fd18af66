package records

import (
	"cmp"
	"slices"
	"time"
)

// Collection is what one run of the collectors found out about a launch.
type Collection struct {
	CollectedAt time.Time `json:"collectedAt"`
	// LaunchID is Launch.ID of the launch that was examined.
	LaunchID Hash `json:"launchId"`
	// Observations has at most one entry for a check, and is sorted by check.
	Observations []Observation `json:"observations"`
	// Reach is "" for a local server, and when the endpoint was not probed.
	Reach    Reach          `json:"reach,omitzero"`
	Registry *RegistryEntry `json:"registry,omitzero"`
	Release  *Release       `json:"release,omitzero"`
	// Advisories are all those of the package, not withdrawn.
	Advisories []Advisory `json:"advisories,omitempty"`
	// Dependencies are the advisories that affect the other packages of a lock.
	Dependencies []DependencyAdvisory `json:"dependencies,omitempty"`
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

// Collectors lists every collector, in the order of Collection.Runs.
func Collectors() []Collector {
	return []Collector{CollectorEndpoint, CollectorRegistry, CollectorPackage, CollectorAdvisories, CollectorDocs, CollectorContact}
}

// CollectorRun says how one collector ended.
type CollectorRun struct {
	Collector Collector `json:"collector"`
	// Error is why it learnt nothing, or only part.
	Error string `json:"error,omitzero"`
	// Checks are those whose entry in Collection.Observations comes from this collector.
	Checks []CheckID `json:"checks,omitempty"`
}

// RegistryEntry is one version of a server in the MCP Registry.
type RegistryEntry struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Status is active, deprecated or deleted.
	Status        string `json:"status"`
	LatestVersion string `json:"latestVersion,omitzero"`
	// Owner identifies who holds the namespace, as far as the latest entry shows it. It is "" if
	// that entry could not be read.
	Owner      string `json:"owner,omitzero"`
	Repository string `json:"repository,omitzero"`
}

// Release is what a package registry says of one exact version. Where the launch is not exact,
// Version is the one that it would install today, and Exact stays unset.
type Release struct {
	Package        `json:",inline"`
	Digest         string    `json:"digest,omitzero"`
	PublishedAt    time.Time `json:"publishedAt,omitzero"`
	InstallScripts bool      `json:"installScripts,omitzero"`
	Provenance     bool      `json:"provenance,omitzero"`
	Repository     string    `json:"repository,omitzero"`
	// ServerNames are the MCP Registry names that the package claims for itself.
	ServerNames []string `json:"serverNames,omitempty"`
	// Withdrawn says why the release is deprecated, yanked or unlisted.
	Withdrawn string `json:"withdrawn,omitzero"`
	// Publishing is set for an npm package.
	Publishing *Publishing `json:"publishing,omitzero"`
}

// Advisory is a published vulnerability of a package.
type Advisory struct {
	ID          string    `json:"id"`
	Aliases     []string  `json:"aliases,omitempty"`
	Summary     string    `json:"summary,omitzero"`
	PublishedAt time.Time `json:"publishedAt,omitzero"`
	// Malware is set when the advisory reports malicious code, and not a flaw.
	Malware bool `json:"malware,omitzero"`
	// Affects is set when the assessed release is inside the advisory's ranges. For malware it is
	// also set when that cannot be ruled out.
	Affects bool      `json:"affects"`
	FixedIn string    `json:"fixedIn,omitzero"`
	FixedAt time.Time `json:"fixedAt,omitzero"`
}

// Merge lays a later run, of all collectors or some, over c. A collector that succeeded replaces
// all that it owned. One that failed adds what it learnt and leaves the rest to grow old, so an
// outage erases nothing. A run on another launch replaces everything.
func (c Collection) Merge(newer Collection) Collection {
	if c.LaunchID != newer.LaunchID {
		return newer
	}
	merged := Collection{
		CollectedAt: newer.CollectedAt, LaunchID: newer.LaunchID, Reach: cmp.Or(newer.Reach, c.Reach),
		Registry: newer.Registry, Release: newer.Release, Advisories: slices.Clone(newer.Advisories),
	}
	if !newer.succeeded(CollectorRegistry) {
		merged.Registry = newer.Registry.over(c.Registry)
	}
	if !newer.succeeded(CollectorPackage) {
		merged.Release = cmp.Or(newer.Release, c.Release)
	}
	for _, old := range c.Advisories {
		if !newer.succeeded(CollectorAdvisories) && !slices.ContainsFunc(newer.Advisories, func(a Advisory) bool { return a.ID == old.ID }) {
			merged.Advisories = append(merged.Advisories, old)
		}
	}
	merged.Dependencies = slices.Clone(newer.Dependencies)
	for _, old := range c.Dependencies {
		repeated := slices.ContainsFunc(newer.Dependencies, func(a DependencyAdvisory) bool { return a.ID == old.ID && a.Package == old.Package })
		if !newer.succeeded(CollectorAdvisories) && !repeated {
			merged.Dependencies = append(merged.Dependencies, old)
		}
	}
	for _, collector := range Collectors() {
		oldRun, old, ranBefore := c.run(collector)
		run, observations, ran := newer.run(collector)
		switch {
		case ran && run.Error == "":
			merged.Add(run, observations)
		case ran:
			merged.Add(run, append(observations, slices.DeleteFunc(old, func(o Observation) bool {
				return slices.ContainsFunc(newer.Observations, func(n Observation) bool { return n.Check == o.Check && n.State != StateUnknown })
			})...))
		case ranBefore:
			merged.Add(oldRun, old)
		}
	}
	return merged
}

// over completes the entry of a failed run, which may lack what only the latest version shows.
func (e *RegistryEntry) over(older *RegistryEntry) *RegistryEntry {
	if e == nil || older == nil || e.Name != older.Name {
		return cmp.Or(e, older)
	}
	completed := *e
	completed.Owner, completed.LatestVersion = cmp.Or(e.Owner, older.Owner), cmp.Or(e.LatestVersion, older.LatestVersion)
	return &completed
}

// Add appends a run and what it observed. Where a check is observed twice the more telling state
// stays: failed, then verified, documented, not applicable and unknown.
func (c *Collection) Add(run CollectorRun, observations []Observation) {
	telling := []State{StateUnknown, StateNotApplicable, StateDocumented, StateVerified, StateFailed}
	run.Checks = nil
	c.Runs = append(c.Runs, run)
	owner := &c.Runs[len(c.Runs)-1]
	for _, observation := range observations {
		at, seen := slices.BinarySearchFunc(c.Observations, observation.Check, func(o Observation, check CheckID) int { return cmp.Compare(o.Check, check) })
		switch {
		case !seen:
			c.Observations = slices.Insert(c.Observations, at, observation)
		case slices.Index(telling, observation.State) > slices.Index(telling, c.Observations[at].State):
			c.Observations[at] = observation
			for i := range c.Runs {
				c.Runs[i].Checks = slices.DeleteFunc(c.Runs[i].Checks, func(check CheckID) bool { return check == observation.Check })
			}
		default:
			continue
		}
		owner.Checks = append(owner.Checks, observation.Check)
	}
	slices.Sort(owner.Checks)
}

func (c Collection) run(collector Collector) (run CollectorRun, owned []Observation, ran bool) {
	at := slices.IndexFunc(c.Runs, func(r CollectorRun) bool { return r.Collector == collector })
	if at < 0 {
		return CollectorRun{}, nil, false
	}
	return c.Runs[at], slices.DeleteFunc(slices.Clone(c.Observations), func(o Observation) bool {
		return !slices.Contains(c.Runs[at].Checks, o.Check)
	}), true
}

func (c Collection) succeeded(collector Collector) bool {
	return slices.ContainsFunc(c.Runs, func(r CollectorRun) bool { return r.Collector == collector && r.Error == "" })
}
