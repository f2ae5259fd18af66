package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/drift"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/scoring/detect"
)

// ChangesOutsideText lists every reason to review again other than a changed listing.
// A new kind of trigger is one more function in this list.
func ChangesOutsideText(c *Case, collected *records.Collection, analyses *Cache) []records.Change {
	return slices.Concat(c.registrationChanges(), c.openIncidents(), ProvenanceChanges(c.Record.Terms, collected),
		c.findingChanges(analyses), c.expiry())
}

// findTriggers compares the stored facts with the record in force.
func (c *Case) findTriggers(analyses *Cache) []records.Trigger {
	triggers := c.snapshotTriggers(analyses)
	for _, change := range ChangesOutsideText(c, c.facts.Collected, analyses) {
		triggers = append(triggers, records.Trigger{Change: change})
	}
	return triggers
}

// Unseen dates the triggers that are not yet known. A text that changes again and again is one
// trigger, whose first snapshot is the evidence.
func Unseen(known, found []records.Trigger, now time.Time) (raised []records.Trigger) {
	type identity struct {
		context, tool, name, value string
		kind                       records.ChangeKind
	}
	identify := func(t records.Trigger) identity {
		id := identity{context: t.Context, tool: t.Tool, name: t.Name, kind: t.Kind}
		if t.Snapshot == 0 {
			id.value = t.New
		}
		return id
	}
	seen := map[identity]bool{}
	for _, trigger := range known {
		seen[identify(trigger)] = true
	}
	for _, trigger := range found {
		if id := identify(trigger); !seen[id] {
			seen[id], trigger.At = true, now
			raised = append(raised, trigger)
		}
	}
	return raised
}

// snapshotTriggers passes over the snapshots of an edited launch. The edit is the trigger, and the
// text of a release under review says nothing about the approved one that agents still use.
func (c *Case) snapshotTriggers(analyses *Cache) (triggers []records.Trigger) {
	for _, approved := range c.Record.Snapshots {
		if context, _ := c.Context(approved.Label); context.Snapshot != nil && context.Snapshot.LaunchID == c.Record.Launch.IDFor(approved.Credential) {
			for _, change := range analyses.ChangesSince(c.Record.Digest, approved, *context.Snapshot) {
				triggers = append(triggers, records.Trigger{Change: change, Snapshot: context.Snapshot.ID})
			}
		}
	}
	return triggers
}

// ChangesSince compares a snapshot with the approved one. A fact that either does not state,
// as saved replies often do not, is no change.
func ChangesSince(approved records.AdmittedContext, live records.Snapshot) []records.Change {
	listing, _ := approved.Align(live)
	changes := drift.Changes(approved.Definitions, listing, approved.Label)
	add := func(kind records.ChangeKind, what, before, after string) {
		for _, change := range Changed(kind, what, before, after) {
			change.Context = approved.Label
			changes = append(changes, change)
		}
	}
	bothLive := approved.Source == records.SourceLive && live.Source == records.SourceLive
	if approved.ProtocolVersion != "" && live.ProtocolVersion != "" {
		add(records.ProtocolChanged, "the protocol revision", approved.ProtocolVersion, live.ProtocolVersion)
	}
	if bothLive || live.CacheScope == records.CachePublic || approved.CacheScope != "" && live.CacheScope != "" {
		add(records.CacheScopeChanged, "cacheScope", string(approved.CacheScope), string(live.CacheScope))
	}
	if approved.ProgramSHA256 != "" && (live.ProgramSHA256 != "" || bothLive) {
		add(records.PackageDigestChanged, "the program's file", FileDigest(approved.ProgramSHA256), FileDigest(live.ProgramSHA256))
	}
	return changes
}

// Changed is one change if the two values differ, and otherwise none.
func Changed(kind records.ChangeKind, what, before, after string) []records.Change {
	if before == after {
		return nil
	}
	detail := fmt.Sprintf("%s went from %s to %s", what, cmp.Or(before, "none"), cmp.Or(after, "none"))
	return []records.Change{{Kind: kind, Old: before, New: after, Detail: detail}}
}

func (c *Case) registrationChanges() []records.Change {
	terms, server := c.Record.Terms, c.Server
	var edits []records.Change
	if !c.Review.Upgrading {
		edits = c.LaunchChanges()
	}
	changes := slices.Concat(
		edits,
		Changed(records.OperatorChanged, "the operator", terms.Operator, server.Operator),
		Changed(records.ClientProtocolChanged, "the client's protocol revision", terms.ClientProtocol, server.ClientProtocol),
		Changed(records.RegistryVersionChanged, "the registry version", terms.RegistryVersion, server.RegistryVersion),
	)
	if entered := c.Review.Decisions.Execution.PackageDigest; entered != "" && terms.Launch.ID() == server.Launch.ID() {
		changes = append(changes, Changed(records.PackageDigestChanged, "the package digest", terms.ExecutionContext.PackageDigest, entered)...)
	}
	for _, context := range server.Contexts {
		switch approved, admitted := terms.Context(context.Label); {
		case !admitted && !slices.Contains(terms.LeftOutContexts, context.Label):
			changes = append(changes, records.Change{Context: context.Label, Kind: records.ContextAdded, Detail: "the record does not know the context " + context.Label})
		case admitted && records.HashValue(approved.Credential) != records.HashValue(context):
			changes = append(changes, records.Change{Context: context.Label, Kind: records.ContextChanged, Detail: "the context " + context.Label + " takes another credential"})
		}
	}
	return changes
}

func launchChanges(before, after records.Launch) []records.Change {
	if before.ID() == after.ID() {
		return nil
	}
	if before.Unlocked().ID() == after.Unlocked().ID() {
		return Changed(records.LockChanged, "the locked tree", before.Tree.Short(), after.Tree.Short())
	}
	kind, what := records.EndpointChanged, "the endpoint"
	if after.Local() {
		kind, what = records.CommandChanged, "the command"
	}
	changes := Changed(kind, what, before.String(), after.String())
	if changes == nil {
		changes = []records.Change{{
			Kind: kind, Old: string(before.ID()), New: string(after.ID()), Detail: what + " has another environment, folder or headers",
		}}
	}
	oldPackage, _ := before.Package()
	if newPackage, found := after.Package(); found && newPackage.Name == oldPackage.Name {
		changes = append(changes, Changed(records.PackageVersionChanged, newPackage.Name, oldPackage.Version, newPackage.Version)...)
	}
	return changes
}

func (c *Case) openIncidents() (changes []records.Change) {
	for _, incident := range c.facts.Incidents {
		if incident.EndedAt.IsZero() && !slices.Contains(c.Record.Provenance.Advisories, incident.ID) {
			changes = append(changes, records.Change{Kind: records.AdvisoryAdded, Name: incident.ID, Detail: "open incident " + incident.ID + ": " + incident.Summary})
		}
	}
	return changes
}

// ProvenanceChanges compares what outside registries say now with what they said at approval.
func ProvenanceChanges(terms records.Terms, collected *records.Collection) (changes []records.Change) {
	if collected == nil || collected.LaunchID != terms.Launch.ID() {
		return nil
	}
	was := terms.Provenance
	ifKnown := func(kind records.ChangeKind, what, before, after string) {
		changes = append(changes, changedIfKnown(kind, what, before, after)...)
	}
	if entry := collected.Registry; entry != nil {
		ifKnown(records.RegistryVersionChanged, "the registry's latest version", cmp.Or(was.RegistryLatest, terms.RegistryVersion), entry.LatestVersion)
		ifKnown(records.NamespaceOwnerChanged, "the namespace's owner", was.NamespaceOwner, entry.Owner)
		if entry.Status == "deleted" && was.RegistryStatus != entry.Status {
			changes = append(changes, records.Change{Kind: records.RegistryDeleted, Detail: "the registry marks version " + entry.Version + " as deleted"})
		}
	}
	// A later release of mcpadmit may find another package in the same launch, whose digest is no change.
	installed, _ := terms.Launch.Package()
	if release := collected.Release; release != nil && (was.Package == nil || was.Package.Name == installed.Name) {
		digest := was.PackageDigest
		if typed := terms.ExecutionContext.PackageDigest; digest == "" && sameDigestKind(typed, release.Digest) {
			digest = typed
		}
		ifKnown(records.PackageDigestChanged, "the package digest", digest, release.Digest)
	}
	for _, advisory := range collected.Dependencies {
		if advisory.Malware && !slices.Contains(was.Advisories, advisory.ID) {
			changes = append(changes, records.Change{Kind: records.AdvisoryAdded, Name: advisory.ID, Detail: advisory.String()})
		}
	}
	for _, advisory := range affecting(collected) {
		if !slices.Contains(was.Advisories, advisory.ID) {
			changes = append(changes, records.Change{Kind: records.AdvisoryAdded, Name: advisory.ID, Detail: advisory.ID + " affects this release: " + advisory.Summary})
		}
	}
	return changes
}

// ChangesSinceLastCollection compares a collection with the one before it. That is for a record which
// was approved before the registries were asked, and so names no owner or digest.
func ChangesSinceLastCollection(c *Case, newer records.Collection) (changes []records.Change) {
	last, was := c.facts.Collected, c.Record.Provenance
	if last == nil || last.LaunchID != newer.LaunchID {
		return nil
	}
	if was.NamespaceOwner == "" && last.Registry != nil && newer.Registry != nil {
		changes = changedIfKnown(records.NamespaceOwnerChanged, "the namespace's owner", last.Registry.Owner, newer.Registry.Owner)
	}
	if was.PackageDigest == "" && last.Release != nil && newer.Release != nil && last.Release.Version == newer.Release.Version {
		changes = append(changes, changedIfKnown(records.PackageDigestChanged, "the package digest", last.Release.Digest, newer.Release.Digest)...)
	}
	return changes
}

func changedIfKnown(kind records.ChangeKind, what, before, after string) []records.Change {
	if before == "" || after == "" {
		return nil
	}
	return Changed(kind, what, before, after)
}

// sameDigestKind reports whether two digests are spelt alike, so that a difference means other bytes.
func sameDigestKind(a, b string) bool {
	const algorithm = len("sha256:")
	return len(a) == len(b) && len(a) > algorithm && a[:algorithm] == b[:algorithm]
}

// findingChanges scans the approved text with today's rules and without other servers, so that
// adding a server never sends another back to review.
func (c *Case) findingChanges(analyses *Cache) (changes []records.Change) {
	type place struct {
		check         records.CheckID
		text          records.Hash
		path, scanner string
	}
	known, listing := map[place]bool{}, approvedListing(c.Record)
	for _, finding := range c.Record.Findings {
		known[place{finding.Check, finding.SHA256, finding.Path, finding.Scanner}] = true
	}
	detected := analyses.Scan(detect.Input{Listing: listing, Launch: c.Record.Launch})
	findings := lists.Where(detected, func(f records.Finding) bool { return f.Class == records.ClassPoisoning })
	findings = append(findings, c.outsideFindings(hashesOf(listing), c.Record.Launch)...)
	for _, finding := range findings {
		if !known[place{finding.Check, finding.SHA256, finding.Path, finding.Scanner}] {
			changes = append(changes, records.Change{
				Kind: records.FindingAdded, Tool: finding.Tool, New: string(finding.ID), Detail: fmt.Sprintf("%s: %s", finding.Check, finding.Message),
			})
		}
	}
	return changes
}

func (c *Case) expiry() []records.Change {
	if c.At.Before(c.Record.ExpiresAt) {
		return nil
	}
	return []records.Change{{Kind: records.ApprovalExpired, Detail: "the approval ran out on " + phrase.Date(c.Record.ExpiresAt)}}
}

// Exposed reports whether agents can meet what changed, because the enforcement point does not
// hold it back.
func (c *Case) Exposed() bool {
	if c.Status() != records.StatusNeedsReReview {
		return false
	}
	profile, _ := c.Record.Enforcement.Profile()
	return slices.ContainsFunc(c.Record.Triggers, func(trigger records.Trigger) bool {
		switch kind := trigger.Kind; {
		case kind == records.CatalogChanged, kind == records.DependenciesMoved:
			return true
		case profile.Pins == records.PinsDefinitions, kind == records.ToolRemoved:
			return false
		case kind == records.ToolAdded:
			return profile.Pins != records.PinsToolNames
		default:
			return kind.ChangesText() || kind.StopsAllCalls() || kind == records.ListingUnpinnable || kind == records.FindingAdded
		}
	})
}

// Freeze says that the server was denied at the enforcement point, or is nil.
func (c *Case) Freeze() *records.Statement { return c.facts.Standing.Freeze }

// DescribeTriggers says in a few words what changed.
func DescribeTriggers(triggers []records.Trigger) string {
	tools := map[string]bool{}
	var others []string
	for _, trigger := range triggers {
		if kind := strings.ReplaceAll(string(trigger.Kind), "-", " "); trigger.Tool != "" && trigger.Kind.ChangesText() {
			tools[trigger.Tool] = true
		} else if !slices.Contains(others, kind) {
			others = append(others, kind)
		}
	}
	if len(tools) > 0 {
		others = slices.Insert(others, 0, records.Count(len(tools), "tool")+" changed")
	}
	return phrase.Some(others)
}
