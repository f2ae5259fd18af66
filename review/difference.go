package review

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"mcpadmit/collect/saved"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/scan"
	"mcpadmit/scoring/detect"
)

// Difference is all that changed in one server. Its texts can come from the server.
type Difference struct {
	Name    string              `json:"name"`
	Status  records.Status      `json:"status,omitzero"`
	Result  records.CheckResult `json:"result"`
	Changes []records.Change    `json:"changes"`
	// Error is why the last check failed, so that the stored snapshots may be behind the server.
	Error string `json:"error,omitzero"`
	// Reverted is set when a change is kept evidence that the server no longer shows.
	Reverted bool `json:"reverted,omitzero"`
	Exposed  bool `json:"exposed"`
	// Holding is set when text changed and the enforcement point keeps it from agents.
	Holding   bool               `json:"holding,omitzero"`
	DenyEntry string             `json:"denyEntry,omitzero"`
	Freeze    *records.Statement `json:"freeze,omitzero"`
	Warnings  []string           `json:"warnings,omitempty"`
	// Comparisons hold the changes to text, and OutsideText the rest of Changes.
	Comparisons []Comparison     `json:"-"`
	OutsideText []records.Change `json:"-"`
}

func (d Difference) completed() Difference {
	for _, comparison := range d.Comparisons {
		d.Changes = append(d.Changes, comparison.Diff.Changes(comparison.Context)...)
		d.Reverted = d.Reverted || comparison.Reverted
	}
	switch d.Changes = append(d.Changes, d.OutsideText...); {
	case len(d.Changes) > 0:
		d.Result = records.CheckChanged
	case d.Error != "":
		d.Result = records.CheckFailed
	default:
		d.Result = records.CheckUnchanged
	}
	return d
}

// Difference compares stored snapshots, and contacts nothing. With no versions it compares every
// admitted context, or the one that is named, with the record.
func (w *Workbench) Difference(name, label string, before, after Version) (Difference, error) {
	c, err := w.Case(name)
	if err != nil {
		return Difference{}, err
	}
	d, againstRecord := Difference{Name: name, Status: c.Status(), Exposed: c.Exposed()}, before+after == ""
	for _, compared := range labelsToCompare(c, label, before, after) {
		comparison, err := w.Compare(c, compared, before, after)
		if err != nil {
			return d, err
		}
		d.Comparisons = append(d.Comparisons, comparison)
	}
	if !againstRecord || c.Record == nil {
		return d.completed(), nil
	}
	for _, trigger := range c.Record.Triggers {
		if trigger.Kind.ChangesText() {
			d.Holding = !d.Exposed && d.Status == records.StatusNeedsReReview
		}
	}
	for _, change := range c.OutsideText() {
		if label == "" || change.Context == "" || change.Context == label {
			d.OutsideText = append(d.OutsideText, change)
		}
	}
	d.Freeze = c.Freeze()
	if d.Exposed {
		d.DenyEntry = c.DenyEntry()
	}
	if last := admission.FactsOf(c).LastCheck; last != nil {
		d.Error = last.Error
	}
	return d.completed(), nil
}

func labelsToCompare(c *Case, label string, before, after Version) (labels []string) {
	if label != "" {
		return []string{label}
	}
	for _, context := range admission.Captured(c) {
		if Version(context.Label) == after {
			return []string{context.Label}
		}
		if c.Record == nil || slices.Contains(c.Record.Monitor.Contexts, context.Label) {
			labels = append(labels, context.Label)
		}
	}
	if len(labels) == 0 || before+after != "" && slices.Contains(labels, records.DefaultContext) {
		return []string{records.DefaultContext}
	}
	if before+after != "" {
		return labels[:1]
	}
	return labels
}

// CompareFiles compares two sets of saved replies. "-" is stdin. It needs no database.
func CompareFiles(label string, oldPaths, newPaths []string, stdin io.Reader) (Difference, error) {
	if slices.Contains(oldPaths, "-") && slices.Contains(newPaths, "-") {
		return Difference{}, records.Invalidf("stdin can be only one side; give a path for the other")
	}
	before, oldErr := saved.Read(oldPaths, stdin)
	after, newErr := saved.Read(newPaths, stdin)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return Difference{}, err
	}
	side := func(paths []string, listing records.Listing) Side {
		return Side{Title: strings.Join(paths, ", "), Listing: listing, Findings: detect.Scan(detect.Input{Listing: listing})}
	}
	label = cmp.Or(label, records.DefaultContext)
	return Difference{
		Name: scan.NameOfFiles(newPaths), Warnings: slices.Concat(before.Warnings, after.Warnings),
		Comparisons: []Comparison{admission.CompareSides(label, side(oldPaths, before.Listing), side(newPaths, after.Listing))},
		OutsideText: admission.ChangesSince(
			records.AdmittedContext{Label: label, ProtocolVersion: before.ProtocolVersion, CacheScope: before.CacheScope},
			records.Snapshot{ProtocolVersion: after.ProtocolVersion, CacheScope: after.CacheScope}),
	}.completed(), nil
}
