package admission

import (
	"slices"
	"strconv"

	"mcpadmit/records"
	"mcpadmit/review/drift"
)

// Side is one of two listings that are compared.
type Side struct {
	Title    string
	Listing  records.Listing
	Findings []records.Finding
}

// Comparison is how two listings differ, arranged into decisions.
type Comparison struct {
	Context  string
	Old, New Side
	Diff     drift.Diff
	Groups   []drift.Group
	// Reviewable is set when New is the text under review, so that a decision on it counts.
	Reviewable bool
	// Reverted is set when New is kept evidence of text that the server no longer shows.
	Reverted bool
}

// CompareSides compares two listings.
func CompareSides(label string, before, after Side) Comparison {
	diff := drift.Compare(before.Listing, after.Listing)
	return Comparison{Context: label, Old: before, New: after, Diff: diff, Groups: diff.Groups(slices.Concat(before.Findings, after.Findings))}
}

// TriggerSnapshot is the newest snapshot that raised a trigger of a wanted kind in a context, or "".
func TriggerSnapshot(c *Case, label string, wanted func(records.ChangeKind) bool) (version Version) {
	for _, trigger := range c.facts.Standing.Triggers {
		if trigger.Context == label && wanted(trigger.Kind) && trigger.Snapshot > 0 {
			version = Version(strconv.Itoa(trigger.Snapshot))
		}
	}
	return version
}

// ChangeSettled reports whether a group of changes needs no more reading.
func (c *Case) ChangeSettled(group drift.Group) bool {
	if _, marked := c.facts.Marks[ChangeMark(group.ID)]; marked {
		return true
	}
	return !slices.ContainsFunc(group.Entries, func(entry drift.Entry) bool {
		_, read := c.facts.Marks[entry.New.SHA256]
		return !read
	})
}

// ChangeMark is the key of the read mark of a group, whose ID covers every hash in it.
func ChangeMark(id drift.GroupID) records.Hash { return records.Hash("change " + id) }

// Version names one listing of a server: "approved", "live", a context's label, or a snapshot's ID.
type Version string

// The versions that have a name.
const (
	VersionApproved Version = "approved"
	VersionLive     Version = "live"
	// VersionGateway is the gateway's catalog as a check last found it changed.
	VersionGateway Version = "gateway"
)
