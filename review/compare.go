package review

import (
	"cmp"
	"fmt"
	"strconv"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/drift"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/scoring/detect"
)

// Compare compares two versions of a context. Empty versions mean approved against live, or
// against the text that raised a trigger if the server has reverted since.
func (w *Workbench) Compare(c *Case, label string, before, after Version) (comparison Comparison, err error) {
	context, err := admission.KnownContext(c, label)
	if err != nil {
		return comparison, err
	}
	err = w.ledger.Read(func(tx *store.Tx) error {
		oldSide, oldErr := side(w.ledger, tx, c, context, cmp.Or(before, admission.VersionApproved))
		newSide, newErr := side(w.ledger, tx, c, context, cmp.Or(after, admission.VersionLive))
		if err := cmp.Or(oldErr, newErr); err != nil {
			return err
		}
		if _, isLabel := c.Context(string(after)); after == admission.VersionGateway && !isLabel && cmp.Or(before, admission.VersionApproved) == admission.VersionApproved {
			approved, _ := c.Record.Context(label)
			oldSide.Listing = c.Record.Served(approved).Of(records.KindTool)
		}
		comparison = admission.CompareSides(label, oldSide, newSide)
		comparison.Reviewable = context.Snapshot != nil && newSide.Listing.PinSHA256() == context.Snapshot.Listing.PinSHA256()
		if evidence := admission.TriggerSnapshot(c, label, records.ChangeKind.ChangesText); before+after == "" && len(comparison.Diff) == 0 && evidence != "" {
			newSide, err = side(w.ledger, tx, c, context, evidence)
			comparison = admission.CompareSides(label, oldSide, newSide)
			comparison.Reverted = true
		}
		return err
	})
	return comparison, err
}

func isCatalogChange(kind records.ChangeKind) bool { return kind == records.CatalogChanged }

func side(l *ledger.Ledger, tx *store.Tx, c *Case, context ContextReview, version Version) (Side, error) {
	name := c.Server.Name
	if version == admission.VersionApproved {
		if c.Record == nil {
			return Side{}, records.Invalidf("%s has no approved record to compare with; compare two of its contexts or snapshots instead", name)
		}
		approved, _ := c.Record.Context(context.Label)
		title := "approved " + phrase.Date(admission.ApprovedAt(*c.Record))
		return Side{Title: title, Listing: approved.Definitions, Findings: withoutVerdicts(c.Record.Findings)}, nil
	}
	if other, isLabel := c.Context(string(version)); isLabel || version == admission.VersionLive {
		if version != admission.VersionLive {
			context = other
		}
		if context.Snapshot == nil {
			return Side{}, records.Invalidf("context %s of %s has no snapshot; capture it first", context.Label, name)
		}
		title := snapshotTitle(*context.Snapshot)
		return Side{Title: title, Listing: context.Snapshot.Listing, Findings: withoutVerdicts(c.Findings)}, nil
	}
	if version == admission.VersionGateway {
		version = admission.TriggerSnapshot(c, context.Label, isCatalogChange)
		if version == "" {
			return Side{}, records.Invalidf("no check has found the gateway's tools for %s changed; run `mcpadmit check %[1]s`", name)
		}
	}
	id, _ := strconv.Atoi(string(version))
	snapshot, found := tx.Snapshot(name, id)
	if !found {
		return Side{}, records.Invalidf("%s has no version %q; give approved, live, a context's label, or a snapshot from 1 to %d", name, version, tx.NewestSnapshot(name))
	}
	return Side{Title: snapshotTitle(snapshot), Listing: snapshot.Listing, Findings: l.Analyses.Scan(detect.Input{Listing: snapshot.Listing})}, nil
}

func withoutVerdicts(ruled []records.RuledFinding) []records.Finding {
	return lists.Map(ruled, func(finding records.RuledFinding) records.Finding { return finding.Finding })
}

func snapshotTitle(snapshot records.Snapshot) string {
	return fmt.Sprintf("%s #%d, %s, %s", snapshot.Source, snapshot.ID, snapshot.Context, phrase.Minute(snapshot.CapturedAt))
}

// SettleChange records that a group of changes was displayed in full. A definition whose old text
// had been read, and all of whose changes now have, counts as read. Verdicts on hits that the
// change left as they were go with it.
func (w *Workbench) SettleChange(name string, comparison Comparison, group drift.Group) (*Case, error) {
	return w.ledger.Act(name, "read-change", func(a *ledger.Action) error { return a.SettleChange(comparison, group) })
}
