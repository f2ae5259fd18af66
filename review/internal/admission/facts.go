package admission

import (
	"maps"
	"slices"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
	"mcpadmit/scoring/detect"
)

// Facts are all that is stored about one server, with the settings that bear on it.
type Facts struct {
	Server records.Server
	Review records.Review
	Policy records.Policy
	// Record is the record in force, and Pending the one that waits for the domain owner. Either can be nil.
	Record, Pending *records.Record
	// Standing is what has happened to Record since it was approved.
	Standing  records.Standing
	LastCheck *records.CheckRun
	// Snapshots holds the snapshot under review of each context that has one.
	Snapshots    map[string]*records.Snapshot
	Marks        map[records.Hash]records.ReadMark
	Rulings      map[records.FindingID]records.Ruling
	Examinations []records.Examination
	// Collected is the newest collection. After an edit it can be of the earlier launch.
	Collected *records.Collection
	// Entered is the evidence that reviewers entered for the present launch.
	Entered   []records.Observation
	Incidents []records.Incident
	Gateway   *records.GatewayInput
	// Code is nil unless the launch is locked.
	Code *CodeFacts
	// Sandbox is filled in only if WantsBuiltIn.
	Sandbox SandboxFacts
	// Peers are other servers' tools, for the keys that Cache.PeerKeys gives.
	Peers []detect.Peer
}

// FactsOf gives the facts behind a case, with the new triggers and the review as Derive left them.
func FactsOf(c *Case) *Facts { return &c.facts }

// Listing is all captured text.
func (f *Facts) Listing() records.Listing { return listingOf(withSnapshot(f.contexts())) }

// Fingerprint covers all that people entered and all text that they decided on. It leaves out
// read marks, evidence and the time of capture, so those can arrive without voiding a sign-off.
func (f *Facts) Fingerprint() records.Hash { return f.fingerprint(admittedOf(f.contexts())) }

func (f *Facts) fingerprint(admitted []ContextReview) records.Hash {
	server := f.Server
	server.Catalog, server.Team = records.Catalog{}, records.Team{}
	var verdicts []string
	for _, id := range slices.Sorted(maps.Keys(f.Rulings)) {
		verdicts = append(verdicts, string(id), string(f.Rulings[id].Verdict), f.Rulings[id].Reason)
	}
	// The expiry of the old record must not void the signing of its renewal.
	triggers := slices.DeleteFunc(slices.Clone(f.Standing.Triggers), isExpiry)
	return records.HashValue([]records.Hash{
		records.HashValue(server), BasisOf(f.Server, admitted), records.HashValue(f.Review.Decisions),
		records.HashValue(verdicts), records.HashValue(len(triggers)), f.Review.InForce,
	})
}

// collection is nil unless it is of the present launch.
func (f *Facts) collection() *records.Collection {
	if f.Collected == nil || f.Collected.LaunchID != f.Server.Launch.ID() {
		return nil
	}
	return f.Collected
}

func (f *Facts) contexts() (contexts []ContextReview) {
	for _, context := range f.Server.Contexts {
		contexts = append(contexts, ContextReview{
			Context: context, Snapshot: f.Snapshots[context.Label],
			Admitted: !f.Review.Decisions.Contexts[context.Label].LeftOut, Exclusions: f.exclusionsFor(context.Label),
		})
	}
	return contexts
}

func (f *Facts) exclusionsFor(label string) records.Exclusions {
	all, own := f.Review.Decisions.Exclusions, f.Review.Decisions.Contexts[label].Exclusions
	tools, text := lists.Union(all.ExcludedTools, own.ExcludedTools), slices.Concat(all.ExcludedText, own.ExcludedText)
	slices.SortFunc(text, records.Ref.Compare)
	return records.Exclusions{ExcludedTools: tools, ExcludedText: slices.Compact(text)}
}
