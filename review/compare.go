package review

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/drift"
	"mcpadmit/scoring/detect"
)

// Version names one listing of a server: "approved", "live", a context's label, or a snapshot's ID.
type Version string

// The versions that have a name.
const (
	VersionApproved Version = "approved"
	VersionLive     Version = "live"
	// VersionGateway is the gateway's catalog as a check last found it changed.
	VersionGateway Version = "gateway"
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

func compareSides(label string, before, after Side) Comparison {
	diff := drift.Compare(before.Listing, after.Listing)
	return Comparison{Context: label, Old: before, New: after, Diff: diff, Groups: diff.Groups(slices.Concat(before.Findings, after.Findings))}
}

// Compare compares two versions of a context. Empty versions mean approved against live, or
// against the text that raised a trigger if the server has reverted since.
func (w *Workbench) Compare(c *Case, label string, before, after Version) (comparison Comparison, err error) {
	context, err := c.knownContext(label)
	if err != nil {
		return comparison, err
	}
	err = w.store.Read(func(tx *store.Tx) error {
		oldSide, oldErr := w.side(tx, c, context, cmp.Or(before, VersionApproved))
		newSide, newErr := w.side(tx, c, context, cmp.Or(after, VersionLive))
		if err := cmp.Or(oldErr, newErr); err != nil {
			return err
		}
		if _, isLabel := c.Context(string(after)); after == VersionGateway && !isLabel && cmp.Or(before, VersionApproved) == VersionApproved {
			approved, _ := c.Record.Context(label)
			oldSide.Listing = c.Record.Served(approved).Of(records.KindTool)
		}
		comparison = compareSides(label, oldSide, newSide)
		comparison.Reviewable = context.Snapshot != nil && newSide.Listing.PinSHA256() == context.Snapshot.Listing.PinSHA256()
		if evidence := c.evidence(label, records.ChangeKind.ChangesText); before+after == "" && len(comparison.Diff) == 0 && evidence != "" {
			newSide, err = w.side(tx, c, context, evidence)
			comparison = compareSides(label, oldSide, newSide)
			comparison.Reverted = true
		}
		return err
	})
	return comparison, err
}

func isCatalogChange(kind records.ChangeKind) bool { return kind == records.CatalogChanged }

// evidence is the newest snapshot that raised a trigger of a wanted kind in a context, or "".
func (c *Case) evidence(label string, wanted func(records.ChangeKind) bool) (version Version) {
	for _, trigger := range c.standing.Triggers {
		if trigger.Context == label && wanted(trigger.Kind) && trigger.Snapshot > 0 {
			version = Version(strconv.Itoa(trigger.Snapshot))
		}
	}
	return version
}

func (w *Workbench) side(tx *store.Tx, c *Case, context ContextReview, version Version) (Side, error) {
	name := c.Server.Name
	if version == VersionApproved {
		if c.Record == nil {
			return Side{}, records.Invalidf("%s has no approved record to compare with; compare two of its contexts or snapshots instead", name)
		}
		approved, _ := c.Record.Context(context.Label)
		side := Side{Title: "approved " + date(approvedAt(*c.Record)), Listing: approved.Definitions}
		for _, finding := range c.Record.Findings {
			side.Findings = append(side.Findings, finding.Finding)
		}
		return side, nil
	}
	if other, isLabel := c.Context(string(version)); isLabel || version == VersionLive {
		if version != VersionLive {
			context = other
		}
		if context.Snapshot == nil {
			return Side{}, records.Invalidf("context %s of %s has no snapshot; capture it first", context.Label, name)
		}
		side := Side{Title: snapshotTitle(*context.Snapshot), Listing: context.Snapshot.Listing}
		for _, finding := range c.Findings {
			side.Findings = append(side.Findings, finding.Finding)
		}
		return side, nil
	}
	if version == VersionGateway {
		if version = c.evidence(context.Label, isCatalogChange); version == "" {
			return Side{}, records.Invalidf("no check has found the gateway's tools for %s changed; run `mcpadmit check %[1]s`", name)
		}
	}
	id, _ := strconv.Atoi(string(version))
	snapshot, found := tx.Snapshot(name, id)
	if !found {
		return Side{}, records.Invalidf("%s has no version %q; give approved, live, a context's label, or a snapshot from 1 to %d", name, version, tx.NewestSnapshot(name))
	}
	return Side{snapshotTitle(snapshot), snapshot.Listing, w.analyses.scan(detect.Input{Listing: snapshot.Listing})}, nil
}

func snapshotTitle(snapshot records.Snapshot) string {
	return fmt.Sprintf("%s #%d, %s, %s", snapshot.Source, snapshot.ID, snapshot.Context, minute(snapshot.CapturedAt))
}

// ChangeSettled reports whether a group of changes needs no more reading.
func (c *Case) ChangeSettled(group drift.Group) bool {
	if _, marked := c.marks[changeMark(group.ID)]; marked {
		return true
	}
	return !slices.ContainsFunc(group.Entries, func(entry drift.Entry) bool {
		_, read := c.marks[entry.New.SHA256]
		return !read
	})
}

// changeMark is the key of the read mark of a group, whose ID covers every hash in it.
func changeMark(id drift.GroupID) records.Hash { return records.Hash("change " + id) }

// SettleChange records that a group of changes was displayed in full. A definition whose old text
// had been read, and all of whose changes now have, counts as read. Verdicts on hits that the
// change left as they were go with it.
func (w *Workbench) SettleChange(name string, comparison Comparison, group drift.Group) (*Case, error) {
	return w.act(name, "read-change", func(a *action) error {
		c := a.before
		a.mark(changeMark(group.ID), false)
		a.note("%s: %s", group.Subject, group.Title)
		settled := map[drift.GroupID]bool{group.ID: true}
		for _, other := range comparison.Groups {
			settled[other.ID] = settled[other.ID] || c.ChangeSettled(other)
		}
		oldFindings, newFindings := map[records.Hash][]records.Finding{}, c.findingsByText()
		for _, finding := range comparison.Old.Findings {
			oldFindings[finding.SHA256] = append(oldFindings[finding.SHA256], finding)
		}
		for _, definition := range drift.Reviewed(comparison.Groups, func(id drift.GroupID) bool { return settled[id] }) {
			old, existed := comparison.Old.Listing.Find(definition.Ref)
			mark, read := c.marks[old.SHA256]
			if existed && !read {
				continue
			}
			a.mark(definition.SHA256, mark.Attested)
			a.carryVerdicts(old, definition, oldFindings[old.SHA256], newFindings[definition.SHA256])
		}
		return nil
	})
}

// carryVerdicts keeps a verdict only where the whole field that holds the hit is as it was.
func (a *action) carryVerdicts(old, changed records.Definition, before []records.Finding, after []records.RuledFinding) {
	touched := map[string]bool{}
	for _, entry := range drift.Compare(records.Listing{old}, records.Listing{changed}) {
		for _, field := range entry.Fields {
			touched[field.New.Path] = touched[field.New.Path] || field.New.Present
		}
	}
	for _, finding := range after {
		twin := slices.IndexFunc(before, func(was records.Finding) bool { return was.In(changed).ID == finding.ID })
		if twin >= 0 && finding.Verdict == "" && !touched[finding.Path] {
			a.putRuling(finding.ID, a.before.rulings[before[twin].ID])
		}
	}
}
