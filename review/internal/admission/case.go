package admission

import (
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
	"mcpadmit/scoring"
)

// Case is everything known of one server at one time. It is never changed once it is returned.
type Case struct {
	Server records.Server
	Review records.Review
	// Record is the record in force, or nil.
	Record *records.Record
	// Pending is the record that security has signed and the domain owner has not, or nil.
	Pending  *records.Record
	Contexts []ContextReview
	// Findings are those of every context and of the server as a whole, gravest class first.
	Findings []records.RuledFinding
	// Collection is what the collectors found for the present launch, or nil.
	Collection *records.Collection
	// Code is nil unless the launch under review is locked.
	Code   *CodeReview
	Scores scoring.Report
	// Blockers are what keeps the next signer from signing.
	Blockers []Blocker
	Policy   records.Policy
	// At is the time for which all of this was worked out.
	At time.Time

	facts Facts
	// inAdmittedText holds the hash of every definition of the admitted contexts.
	inAdmittedText map[records.Hash]bool
	// raised are the triggers, and voided the digest, that follow from the facts and are not yet stored.
	raised []records.Trigger
	voided records.Hash
}

// ContextReview is one authorization context under review.
type ContextReview struct {
	records.Context
	// Snapshot is the newest one, or nil.
	Snapshot *records.Snapshot
	Admitted bool
	// Answers and Exclusions are those that apply here: the context's own with the server's.
	Answers    records.Answers
	Exclusions records.Exclusions
	Texts      []Text
}

// Text is one definition with the state of its review.
type Text struct {
	records.Definition
	Read     bool
	Excluded bool
	// Rewrite is the description that is served in place of the server's, or nil.
	Rewrite  *string
	Findings []records.RuledFinding
	Words    int
	Hidden   int
	// Effect is the reviewer's class for a tool, or else the proposed one.
	Effect records.Effect
	// HeaderProblem is why an HTTP client must drop the tool, or "".
	HeaderProblem string
	// SameIn, DiffersIn and AbsentIn sort the other contexts by what they have under this name.
	SameIn, DiffersIn, AbsentIn []string
}

// Unread reports whether the text must still be read.
func (t Text) Unread() bool { return t.Pinned() && !t.Read }

// Context finds a context by label.
func (c *Case) Context(label string) (ContextReview, bool) {
	if at := slices.IndexFunc(c.Contexts, func(context ContextReview) bool { return context.Label == label }); at >= 0 {
		return c.Contexts[at], true
	}
	return ContextReview{}, false
}

// KnownContext finds a context by label, or says that there is none.
func KnownContext(c *Case, label string) (ContextReview, error) {
	context, found := c.Context(label)
	if !found {
		return context, records.Invalidf("%s has no context %q; `mcpadmit show %[1]s` lists its contexts", c.Server.Name, label)
	}
	return context, nil
}

// Captured lists the contexts that have a snapshot.
func Captured(c *Case) []ContextReview { return withSnapshot(c.Contexts) }

func withSnapshot(contexts []ContextReview) []ContextReview {
	return lists.Where(contexts, func(context ContextReview) bool { return context.Snapshot != nil })
}

// admitted lists the captured contexts that the record would cover.
func (c *Case) admitted() []ContextReview { return admittedOf(c.Contexts) }

func admittedOf(contexts []ContextReview) []ContextReview {
	return lists.Where(withSnapshot(contexts), func(context ContextReview) bool { return context.Admitted })
}

func listingOf(contexts []ContextReview) records.Listing {
	listings := lists.Map(contexts, func(context ContextReview) records.Listing { return context.Snapshot.Listing })
	return records.Merge(listings...)
}

// ListsDiffer reports whether two contexts were shown different pinned text.
func (c *Case) ListsDiffer() bool {
	captured := Captured(c)
	return len(captured) > 1 && slices.ContainsFunc(captured, func(context ContextReview) bool {
		return slices.ContainsFunc(context.Texts, func(text Text) bool {
			return text.Pinned() && len(text.DiffersIn)+len(text.AbsentIn) > 0
		})
	})
}

// admittedFindings are the findings that the record would cover.
func (c *Case) admittedFindings() []records.RuledFinding {
	return slices.DeleteFunc(slices.Clone(c.Findings), func(finding records.RuledFinding) bool {
		return finding.SHA256 != "" && !c.inAdmittedText[finding.SHA256]
	})
}

// Basis identifies the launch and the snapshots under review.
func (c *Case) Basis() records.Hash { return BasisOf(c.Server, Captured(c)) }

// BasisOf identifies a launch with the snapshots of some contexts.
func BasisOf(server records.Server, contexts []ContextReview) records.Hash {
	parts := []string{server.Name, string(server.Launch.ID())}
	for _, context := range contexts {
		s := context.Snapshot
		parts = append(parts, context.Label, string(s.LaunchID), string(s.Listing.PinSHA256()),
			s.ProtocolVersion, string(s.CacheScope), string(s.ProgramSHA256))
	}
	return records.HashValue(parts)
}

// Status is the record's, or the review's while there is no record.
func (c *Case) Status() records.Status {
	if c.Record == nil {
		return c.Review.Status
	}
	return c.Record.Status
}

// Progress counts the admitted text that has been read, and the findings by verdict.
type Progress struct {
	Read, Texts, UnreadWords int
	// Hits counts the findings that need a verdict each, and Open those that lack one.
	Hits, Open int
	// OpenChecks counts the checks that wait to be acknowledged.
	OpenChecks int
	// The verdicts count an acknowledged check once.
	Confirmed, FalsePositive, Accepted int
}

// Progress says how far the review has come.
func (c *Case) Progress() Progress {
	var p Progress
	counted := map[records.Hash]bool{}
	for _, context := range c.admitted() {
		for _, text := range context.Texts {
			if !text.Pinned() || counted[text.SHA256] {
				continue
			}
			counted[text.SHA256] = true
			p.Texts++
			if text.Read {
				p.Read++
			} else {
				p.UnreadWords += text.Words
			}
		}
	}
	verdicts, checks := map[records.Verdict]int{}, map[records.CheckID]records.Verdict{}
	for _, finding := range c.admittedFindings() {
		if !SettledByCheck(finding.Finding) {
			p.Hits++
			verdicts[finding.Verdict]++
		} else if _, counted := checks[finding.Check]; IsOpen(finding) || !counted && finding.Verdict != "" {
			checks[finding.Check] = finding.Verdict
		}
	}
	p.Open = verdicts[""]
	for _, verdict := range checks {
		verdicts[verdict]++
	}
	p.OpenChecks, p.Confirmed = verdicts[""]-p.Open, verdicts[records.VerdictConfirmed]
	p.FalsePositive, p.Accepted = verdicts[records.VerdictFalsePositive], verdicts[records.VerdictAccepted]
	return p
}

// Holding is the case with the text of an earlier one, so that a snapshot which arrives during
// reading does not replace what is on the screen. Marks and verdicts are the present ones.
func (c *Case) Holding(earlier *Case) *Case {
	held := *c
	held.Findings, held.inAdmittedText = nil, earlier.inAdmittedText
	for _, finding := range earlier.Findings {
		held.Findings = append(held.Findings, records.RuledFinding{Finding: finding.Finding, Ruling: c.facts.Rulings[finding.ID]})
	}
	held.Contexts = slices.Clone(earlier.Contexts)
	findings := FindingsByText(&held)
	for i, context := range held.Contexts {
		held.Contexts[i].Texts = slices.Clone(context.Texts)
		excluded := ExcludedRefs(held.facts.exclusionsFor(context.Label))
		for j := range context.Texts {
			held.reviewText(&held.Contexts[i].Texts[j], excluded, findings)
		}
	}
	return &held
}

// Definition finds a text under review by its hash.
func Definition(c *Case, hash records.Hash) (records.Definition, error) {
	listing := listingOf(Captured(c))
	if at := slices.IndexFunc(listing, func(definition records.Definition) bool { return definition.SHA256 == hash }); at >= 0 {
		return listing[at], nil
	}
	return records.Definition{}, records.Invalidf("no text under review has the hash %s; the server has changed, so load it again", hash.Short())
}
