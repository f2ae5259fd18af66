// Package admission holds the rules of admission. [Derive] turns the stored [Facts] of one server
// into a [Case]: its findings, scores, triggers, blockers and status. It does no I/O and reads no clock.
//
// Package review exports Case and its parts, so each of their exported methods is a promise. What
// only other internal packages need is a function.
package admission

import (
	"cmp"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/scoring/grade"
)

// Derive works out all that follows from the facts at a time. Reading and writing both go through
// it, so a status never depends on whether some process has run since the facts changed.
func Derive(facts Facts, now time.Time, cache *Cache) (*Case, error) {
	c := &Case{
		Server: facts.Server, Review: facts.Review, Pending: facts.Pending, Contexts: facts.contexts(),
		Collection: facts.collection(), Policy: facts.Policy, At: now, facts: facts,
	}
	if facts.Record != nil {
		c.Record = new(*facts.Record)
	}
	c.Code = c.reviewCode()
	c.gatherFindings(cache.findings(c))
	c.describeTexts(cache)
	c.raiseTriggers(cache)
	c.voidIfEdited()
	if err := c.score(); err != nil {
		return nil, err
	}
	c.Blockers = c.findBlockers()
	return c, nil
}

// Unstored gives the triggers that Derive raised, and the digest whose sign-off it voided, or "".
func Unstored(c *Case) (raised []records.Trigger, voided records.Hash) { return c.raised, c.voided }

// raiseTriggers adds the triggers that follow from the facts, and gives the record its status.
func (c *Case) raiseTriggers(cache *Cache) {
	if c.Record == nil {
		return
	}
	if c.Record.Revocation == nil {
		c.raised = Unseen(c.facts.Standing.Triggers, c.findTriggers(cache), c.At)
		for i, trigger := range c.raised {
			if trigger.Kind == records.ApprovalExpired {
				c.raised[i].At = c.Record.ExpiresAt // Not the time at which it was first noticed.
			}
		}
		c.facts.Standing.Triggers = slices.Concat(c.facts.Standing.Triggers, c.raised)
		c.Record.Triggers = c.facts.Standing.Triggers
	}
	c.Record.Status = RecordStatus(*c.Record, c.At)
}

// voidIfEdited makes a draft of a signed or rejected review that has been edited or has expired.
func (c *Case) voidIfEdited() {
	switch status := c.Review.Status; {
	case status == records.StatusDraft:
	case c.facts.Fingerprint() != c.Review.Seal,
		status == records.StatusApproved && c.Status() == records.StatusExpired,
		c.Pending != nil && c.Pending.AllowSameSigner != c.Policy.AllowSameSigner:
		c.voided, c.Pending = c.Review.Pending, nil
		Reopen(&c.Review, c.Record, c.Policy, c.At)
		c.facts.Review, c.facts.Pending = c.Review, nil
	}
}

// Reopen makes a review a draft. One that follows the record in force starts with a new term.
func Reopen(review *records.Review, inForce *records.Record, policy records.Policy, now time.Time) {
	if review.Status == records.StatusApproved && review.Decisions.ExpiresAt.Equal(inForce.ExpiresAt) {
		review.Decisions.ExpiresAt = proposedExpiry(policy, now)
	}
	review.Status, review.Seal, review.Pending, review.Rejection = records.StatusDraft, "", "", nil
}

// RecordStatus is the status of a record that both roles approved.
func RecordStatus(record records.Record, now time.Time) records.Status {
	switch {
	case record.Revocation != nil:
		return records.StatusRevoked
	// An expiry that is on record stays, even if the clock is set back.
	case !now.Before(record.ExpiresAt), slices.ContainsFunc(record.Triggers, isExpiry):
		return records.StatusExpired
	case len(record.Triggers) > 0:
		return records.StatusNeedsReReview
	}
	return records.StatusApproved
}

// ApprovedLaunch is what agents use. Certificates may have been corrected since, and so may grants
// that only concern how it is listed.
func ApprovedLaunch(registered records.Server, record *records.Record) records.Launch {
	if registered.Launch.ID() == record.Launch.ID() && !record.Confined {
		return registered.Launch
	}
	return record.Launch
}

// gatherFindings joins the detectors' findings with those of the evidence, and adds the verdicts.
func (c *Case) gatherFindings(detected []records.Finding) {
	c.inAdmittedText = hashesOf(listingOf(c.admitted()))
	outside := c.outsideFindings(hashesOf(listingOf(Captured(c))), c.Server.Launch)
	findings := slices.Concat(detected, grade.Findings(c.gradeFacts()), c.publishedFindings(), outside)
	seen, classes := map[records.FindingID]bool{}, records.Classes()
	for _, finding := range findings {
		if !seen[finding.ID] {
			seen[finding.ID] = true
			c.Findings = append(c.Findings, records.RuledFinding{Finding: finding, Ruling: c.facts.Rulings[finding.ID]})
		}
	}
	slices.SortStableFunc(c.Findings, func(a, b records.RuledFinding) int {
		return slices.Index(classes, a.Class) - slices.Index(classes, b.Class)
	})
}

// FindingsByText groups the findings by the hash of their definition.
func FindingsByText(c *Case) map[records.Hash][]records.RuledFinding {
	findings := map[records.Hash][]records.RuledFinding{}
	for _, finding := range c.Findings {
		findings[finding.SHA256] = append(findings[finding.SHA256], finding)
	}
	return findings
}

func (c *Case) describeTexts(analyses *Cache) {
	findings, captured := FindingsByText(c), Captured(c)
	for i, context := range c.Contexts {
		if context.Snapshot == nil {
			continue
		}
		texts, excluded := make([]Text, len(context.Snapshot.Listing)), ExcludedRefs(context.Exclusions)
		for j, definition := range context.Snapshot.Listing {
			texts[j] = analyses.text(definition)
			c.reviewText(&texts[j], excluded, findings)
			for _, other := range captured {
				if other.Label != context.Label {
					texts[j].compareWith(other)
				}
			}
		}
		c.Contexts[i].Texts = texts
	}
	answers := c.Answers()
	for i, context := range c.Contexts {
		own := c.Review.Decisions.Contexts[context.Label].Answers
		c.Contexts[i].Answers = answers
		c.Contexts[i].Answers.SteersAgent = cmp.Or(own.SteersAgent, answers.SteersAgent)
		c.Contexts[i].Answers.UndeclaredBehavior = cmp.Or(own.UndeclaredBehavior, answers.UndeclaredBehavior)
	}
}

func (c *Case) reviewText(text *Text, excluded map[records.Ref]bool, findings map[records.Hash][]records.RuledFinding) {
	_, text.Read = c.facts.Marks[text.SHA256]
	text.Excluded, text.Findings, text.Rewrite = excluded[text.Ref], findings[text.SHA256], nil
	if rewrite, found := c.Review.Decisions.Rewrites[text.SHA256]; found {
		text.Rewrite = &rewrite
	}
	if text.Kind == records.KindTool {
		text.Effect = cmp.Or(c.Review.Decisions.Effects[text.Name], text.Effect)
	}
}

func (t *Text) compareWith(other ContextReview) {
	switch twin, found := other.Snapshot.Listing.Find(t.Ref); {
	case !found:
		t.AbsentIn = append(t.AbsentIn, other.Label)
	case twin.SHA256 != t.SHA256:
		t.DiffersIn = append(t.DiffersIn, other.Label)
	default:
		t.SameIn = append(t.SameIn, other.Label)
	}
}

func isExpiry(trigger records.Trigger) bool { return trigger.Kind == records.ApprovalExpired }
