package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
)

// BlockerCode is the permanent name of a reason not to sign.
type BlockerCode string

// The blocker codes.
const (
	BlockerRejected          BlockerCode = "rejected"
	BlockerNoSnapshot        BlockerCode = "no-snapshot"
	BlockerNoContext         BlockerCode = "no-context"
	BlockerOtherLaunch       BlockerCode = "other-launch"
	BlockerStaleSnapshot     BlockerCode = "stale-snapshot"
	BlockerSubmittedHash     BlockerCode = "submitted-hash-mismatch"
	BlockerUnanswered        BlockerCode = "unanswered"
	BlockerWrongAnswer       BlockerCode = "wrong-answer"
	BlockerNotEnforced       BlockerCode = "not-enforced"
	BlockerMissingInput      BlockerCode = "missing-input"
	BlockerUnpinnedCommand   BlockerCode = "unpinned-command"
	BlockerCannotConfine     BlockerCode = "cannot-confine"
	BlockerPublicCache       BlockerCode = "public-cache-scope"
	BlockerUnread            BlockerCode = "unread"
	BlockerUnsettled         BlockerCode = "unsettled-finding"
	BlockerUnacknowledged    BlockerCode = "unacknowledged-check"
	BlockerConfirmed         BlockerCode = "confirmed-poisoning"
	BlockerCannotServe       BlockerCode = "cannot-serve-reviewed-text"
	BlockerNotNarrowed       BlockerCode = "not-narrowed"
	BlockerNoSourceReview    BlockerCode = "no-source-review"
	BlockerCodeUnread        BlockerCode = "code-unread"
	BlockerNotLocked         BlockerCode = "not-locked"
	BlockerNoLiveCapture     BlockerCode = "no-live-capture"
	BlockerExpiry            BlockerCode = "expiry"
	BlockerSecurityNotSigned BlockerCode = "security-not-signed"
)

// Blocker is one reason not to sign, with the place where it is cleared. Message can hold server text.
type Blocker struct {
	Code    BlockerCode `json:"code"`
	Message string      `json:"message"`
	// Question, Input, Context, Text and Finding say where to go. Any may be zero.
	Question int               `json:"question,omitzero"`
	Input    InputID           `json:"input,omitzero"`
	Context  string            `json:"context,omitzero"`
	Text     records.Ref       `json:"text,omitzero"`
	Finding  records.FindingID `json:"finding,omitzero"`
}

// NeedsCapture reports whether listing the blocker's context again clears it.
func (b Blocker) NeedsCapture() bool {
	return slices.Contains([]BlockerCode{BlockerNoSnapshot, BlockerOtherLaunch, BlockerStaleSnapshot, BlockerSubmittedHash}, b.Code)
}

// BlockedError is a refusal to sign. It matches records.ErrRefused.
type BlockedError struct {
	Server   string
	Blockers []Blocker
}

func (e *BlockedError) Error() string {
	lines := []string{fmt.Sprintf("%s cannot be signed: %s", e.Server, records.Count(len(e.Blockers), "blocker"))}
	for _, blocker := range e.Blockers {
		lines = append(lines, fmt.Sprintf("  %s: %s", blocker.Code, strings.ReplaceAll(blocker.Message, "\n", "<U+000A>")))
	}
	return strings.Join(lines, "\n")
}

// Is lets errors.Is take the error for records.ErrRefused.
func (e *BlockedError) Is(target error) bool { return target == records.ErrRefused }

type blockers []Blocker

func (b *blockers) add(blocker Blocker, format string, args ...any) {
	blocker.Message = fmt.Sprintf(format, args...)
	*b = append(*b, blocker)
}

func (c *Case) findBlockers() []Blocker {
	var found blockers
	switch c.Review.Status {
	case records.StatusApproved:
	case records.StatusRejected:
		found.add(Blocker{Code: BlockerRejected}, "%s rejected it (%s); change the review or the server to open it again", c.Review.Rejection.By, c.Review.Rejection.Reason)
	case records.StatusAwaitingSignOff:
		// Evidence that came after security signed waits for the next review, unless it needs a verdict of
		// its own or comes from an outside scanner.
		c.unreadBlockers(&found)
		c.findingBlockers(&found, slices.DeleteFunc(c.admittedFindings(), func(finding records.RuledFinding) bool {
			return finding.Peer != "" || SettledByCheck(finding.Finding) && finding.Scanner == ""
		}))
		c.lockBlockers(&found)
		c.expiryBlockers(&found)
	default:
		return SecurityBlockers(c)
	}
	return found
}

// SecurityBlockers are in the order in which a reviewer works.
func SecurityBlockers(c *Case) []Blocker {
	var found blockers
	c.lockBlockers(&found)
	c.snapshotBlockers(&found)
	c.enforcementBlockers(&found)
	c.executionBlockers(&found)
	c.sandboxBlockers(&found)
	c.variationBlockers(&found)
	c.unreadBlockers(&found)
	c.findingBlockers(&found, c.admittedFindings())
	for _, context := range c.admitted() {
		c.confirmedBlockers(&found, context)
	}
	c.codeBlockers(&found)
	for _, context := range c.answeredContexts() {
		c.steeringBlockers(&found, context)
		c.behaviourBlockers(&found, context)
	}
	c.gapBlockers(&found)
	c.expiryBlockers(&found)
	return found
}

// snapshotAge is how old a snapshot may be when a record replaces another.
const snapshotAge = 14 * day

func (c *Case) snapshotBlockers(found *blockers) {
	if len(c.Contexts) == 0 {
		found.add(Blocker{Code: BlockerNoSnapshot, Context: records.DefaultContext}, "capture it: there is no snapshot")
	} else if !slices.ContainsFunc(c.Contexts, func(context ContextReview) bool { return context.Admitted }) {
		found.add(Blocker{Code: BlockerNoContext, Question: int(questionVaries)}, "admit a context: every one is left out")
	}
	for _, context := range c.Contexts {
		label, snapshot := context.Label, context.Snapshot
		switch submitted := c.Server.SubmittedSHA256[label]; {
		case !context.Admitted:
		case snapshot == nil:
			found.add(Blocker{Code: BlockerNoSnapshot, Context: label}, "capture it: context %s has no snapshot", label)
		case snapshot.LaunchID != c.Server.Launch.IDFor(context.Context):
			found.add(Blocker{Code: BlockerOtherLaunch, Context: label}, "capture it again: the snapshot of %s is of another launch or credential", label)
		case submitted != "" && submitted != snapshot.Listing.SetSHA256():
			found.add(Blocker{Code: BlockerSubmittedHash, Context: label}, "ask the submitter: their hash for %s is %s, and the snapshot's is %s",
				label, submitted, snapshot.Listing.SetSHA256())
		case c.Record != nil && IsStale(c, *snapshot):
			found.add(Blocker{Code: BlockerStaleSnapshot, Context: label}, "capture it again: a new record needs a fresh snapshot of %s", label)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(c.Server.SubmittedSHA256)) {
		if _, known := c.Context(label); !known && len(c.Contexts) > 0 {
			found.add(Blocker{Code: BlockerSubmittedHash, Context: label}, "capture context %s: the submitter gave a hash for it", label)
		}
	}
}

// IsStale reports whether a new record needs a newer snapshot. A renewal always needs one that was
// taken since the approval. A re-review can keep the approved one while that is recent.
func IsStale(c *Case, snapshot records.Snapshot) bool {
	renewal := c.Status() != records.StatusNeedsReReview
	unpinnableSince := slices.ContainsFunc(c.Record.Triggers, func(trigger records.Trigger) bool {
		return trigger.Kind == records.ListingUnpinnable && trigger.Context == snapshot.Context && snapshot.ID <= trigger.Snapshot
	})
	return unpinnableSince || renewal && snapshot.ID <= c.Review.ApprovedThrough ||
		c.At.Sub(snapshot.CapturedAt) > snapshotAge
}

func (c *Case) unreadBlockers(found *blockers) {
	for _, context := range c.admitted() {
		if unread := lists.Where(context.Texts, Text.Unread); len(unread) > 0 {
			found.add(Blocker{Code: BlockerUnread, Context: context.Label, Text: unread[0].Ref}, "read %s%s: %s",
				records.Count(len(unread), "text"), c.inContext(context), phrase.Some(lists.Map(unread, Text.Label)))
		}
	}
}

func (c *Case) inContext(context ContextReview) string {
	if len(c.Contexts) < 2 || context.Label == "" {
		return ""
	}
	return " in " + context.Label
}

func (c *Case) findingBlockers(found *blockers, findings []records.RuledFinding) {
	var hits, checks []string
	unsettled, unacknowledged := Blocker{Code: BlockerUnsettled}, Blocker{Code: BlockerUnacknowledged}
	for _, finding := range findings {
		switch {
		case !IsOpen(finding):
		case !SettledByCheck(finding.Finding):
			hits = append(hits, cmp.Or(strings.TrimPrefix(PlaceOf(finding.Finding), " in "), "the server"))
			if len(hits) == 1 {
				unsettled.Finding = finding.ID
			}
		case !slices.Contains(checks, string(finding.Check)):
			checks = append(checks, string(finding.Check))
			if len(checks) == 1 {
				unacknowledged.Finding = finding.ID
			}
		}
	}
	if len(hits) > 0 {
		found.add(unsettled, "settle %s in %s", records.Count(len(hits), "hit"), phrase.Some(lists.Union(hits)))
	}
	if len(checks) > 0 {
		found.add(unacknowledged, "acknowledge %s: %s", records.Count(len(checks), "check"), phrase.Some(checks))
	}
}

// PlaceOf is " in" and the text that holds a finding, or "".
func PlaceOf(finding records.Finding) string {
	if finding.Kind == "" {
		return ""
	}
	return " in " + finding.Ref().Label()
}

func isConfirmedPoisoning(finding records.RuledFinding) bool {
	return finding.Class == records.ClassPoisoning && finding.Verdict == records.VerdictConfirmed
}

func (c *Case) confirmedBlockers(found *blockers, context ContextReview) {
	profile, _ := c.Review.Decisions.Enforcement.Profile()
	for _, text := range context.Texts {
		at := slices.IndexFunc(text.Findings, func(finding records.RuledFinding) bool {
			return isConfirmedPoisoning(finding) && (!profile.ServesReviewedText || !text.removes(finding.Finding))
		})
		if at < 0 {
			continue
		}
		blocker := Blocker{Code: BlockerConfirmed, Context: context.Label, Text: text.Ref, Finding: text.Findings[at].ID}
		switch finding := text.Findings[at]; {
		case profile.ServesReviewedText && InDescription(finding.Finding):
			found.add(blocker, "leave out or rewrite %s%s, or reject the server: its %s is confirmed", text.Label(), c.inContext(context), finding.Check)
		case profile.ServesReviewedText:
			found.add(blocker, "leave out %s%s, or reject the server: its %s is confirmed, in a field that no rewrite replaces", text.Label(), c.inContext(context), finding.Check)
		default:
			blocker.Question, blocker.Input = int(questionEnforced), InputPoint
			found.add(blocker, "reject the server, or enforce at a point that serves reviewed text: agents would still read the confirmed %s in %s%s",
				finding.Check, text.Label(), c.inContext(context))
		}
	}
}

// removes reports whether what is served lacks the text of the finding.
func (t Text) removes(finding records.Finding) bool {
	if t.Excluded || t.Rewrite == nil || !InDescription(finding) {
		return t.Excluded
	}
	if finding.Path != t.DescriptionPath() {
		return true
	}
	original := t.Description()
	return finding.End <= len(original) && (finding.Start == finding.End || !strings.Contains(*t.Rewrite, original[finding.Start:finding.End]))
}

func (c *Case) gapBlockers(found *blockers) {
	for _, finding := range c.Findings {
		if finding.SHA256 == "" && isConfirmedPoisoning(finding) {
			found.add(Blocker{Code: BlockerConfirmed, Finding: finding.ID}, "reject the server: its %s is confirmed, and is in no text that could be left out", finding.Check)
		}
	}
	gaps := c.Review.Decisions.Gaps
	if IsYes(c.Answers().Local) && c.Code == nil && c.sourceReview() == nil && phrase.Blank(gaps.SourceReview) {
		found.add(Blocker{Code: BlockerNoSourceReview, Question: int(questionUndeclared), Input: InputSourceReview}, "record a source review of the local code, or the reason that there is none")
	}
	if labels := c.unmatchedFiles(); len(labels) > 0 && phrase.Blank(gaps.LiveCapture) {
		found.add(Blocker{Code: BlockerNoLiveCapture, Question: int(questionUndeclared), Input: InputLiveCaptureGap, Context: labels[0]},
			"capture %s live, or record why you cannot: a snapshot from a file could be forged", phrase.Some(labels))
	}
}

// unmatchedFiles lists the contexts whose agents would read live text that nobody has listed.
func (c *Case) unmatchedFiles() (labels []string) {
	if profile, _ := c.Review.Decisions.Enforcement.Profile(); profile.ServesReviewedText {
		return nil
	}
	for _, context := range c.admitted() {
		if context.Snapshot.Source == records.SourceFile && !context.Snapshot.MatchedLive {
			labels = append(labels, context.Label)
		}
	}
	return labels
}

func (c *Case) expiryBlockers(found *blockers) {
	blocker := Blocker{Code: BlockerExpiry, Input: InputExpiry}
	switch expiresAt := c.Review.Decisions.ExpiresAt; {
	case expiresAt.IsZero():
		found.add(blocker, "set an expiry: an approval must end")
	case !expiresAt.After(c.At):
		found.add(blocker, "set a later expiry: %s has passed", phrase.Date(expiresAt))
	case expiresAt.After(LatestExpiry(c.Policy, c.At)):
		found.add(blocker, "set an earlier expiry: the policy allows %s from today", records.Count(c.Policy.MaxExpiryDays, "day"))
	}
}
