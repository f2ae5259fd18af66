package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
)

// action is one change to one server, in one transaction.
type action struct {
	tx *store.Tx
	// before is the case as the action found it.
	before *Case
	name   string
	actor  string
	// server, review and standing start as copies of before's, and are stored afterwards.
	server   records.Server
	review   records.Review
	standing records.Standing
	details  []string
	// sealing makes the review's new status hold for the facts as the action leaves them.
	sealing bool
	// statesExpiry keeps the expiry as given, where a review that the action reopens would get a new term.
	statesExpiry bool
	// alsoTrusted are signers that count for this action, beside the stored ones.
	alsoTrusted []records.Signer
}

func (a *action) note(format string, args ...any) {
	a.details = append(a.details, fmt.Sprintf(format, args...))
}

// act runs change, then stores what it set off: triggers, voided sign-offs and a reopened review.
func (w *Workbench) act(name, verb string, change func(*action) error) (after *Case, err error) {
	entry := w.logEntry(name, verb)
	err = w.store.Write(entry, func(tx *store.Tx) error {
		after, err = w.actIn(tx, entry, name, change)
		return err
	})
	if err != nil {
		return nil, err
	}
	return after, nil
}

func (w *Workbench) actIn(tx *store.Tx, entry *records.LogEntry, name string, change func(*action) error) (*Case, error) {
	before, err := w.load(tx, name)
	if err != nil {
		return nil, err
	}
	a := &action{
		tx: tx, before: before, name: name, actor: entry.Actor,
		server: clone(before.Server), review: clone(before.Review), standing: clone(before.standing),
	}
	a.noteConsequences(before)
	if err := change(a); err != nil {
		return nil, err
	}
	a.save(a.server, a.review, a.standing)
	if a.sealing {
		a.review.Seal = a.savedFingerprint()
	} else if a.statesExpiry && a.review.Status == records.StatusApproved && a.savedFingerprint() != a.review.Seal {
		a.review.Status, a.review.Seal = records.StatusDraft, ""
	}
	store.Reviews.Put(tx, name, "", a.review)
	after, err := w.load(tx, name)
	if err != nil {
		return nil, err
	}
	a.noteConsequences(after)
	a.save(after.Server, after.Review, after.standing)
	if listingKey(listingOf(before.captured())) != listingKey(listingOf(after.captured())) {
		w.analyses.indexNames(tx, after)
	}
	after.summary().put(tx)
	entry.Detail = strings.Join(slices.DeleteFunc(append([]string{entry.Detail}, a.details...), blank), "; ")
	return after, nil
}

func (a *action) save(server records.Server, review records.Review, standing records.Standing) {
	store.Servers.Put(a.tx, a.name, "", server)
	store.Reviews.Put(a.tx, a.name, "", review)
	if review.InForce != "" {
		store.Standings.Put(a.tx, a.name, string(review.InForce), standing)
	}
}

func (a *action) savedFingerprint() records.Hash {
	saved := &Case{Server: a.server}
	saved.loadReview(a.tx)
	return saved.fingerprint()
}

func (a *action) noteConsequences(c *Case) {
	if len(c.raised) > 0 {
		a.note("needs re-review: %s", describeTriggers(c.raised))
	}
	if c.voided != "" {
		a.note("the sign-off of %s is void", c.voided.Short())
	}
}

// clone copies a stored fact through its JSON, which holds all of it.
func clone[T records.Server | records.Review | records.Standing | records.Decisions](fact T) (copied T) {
	encoded, err := records.EncodeLine(fact)
	if err == nil {
		err = records.Decode(encoded, &copied)
	}
	if err != nil {
		panic(fmt.Sprintf("copying a %T: %v", fact, err))
	}
	return copied
}

// settle applies the consequences of the facts. Reading and writing both go through it, so a
// status never depends on whether some process has run since the facts changed.
func (c *Case) settle(analyses *analyses) {
	if c.Record != nil {
		if c.Record.Revocation == nil {
			c.raised = unseen(c.standing.Triggers, c.findTriggers(analyses), c.At)
			for i, trigger := range c.raised {
				if trigger.Kind == records.ApprovalExpired {
					c.raised[i].At = c.Record.ExpiresAt // Not whenever somebody first looked.
				}
			}
			c.standing.Triggers = slices.Concat(c.standing.Triggers, c.raised)
			c.Record.Triggers = c.standing.Triggers
		}
		c.Record.Status = recordStatus(c.Record.Revocation != nil, len(c.Record.Triggers) > 0, c.Record.ExpiresAt, c.At)
	}
	switch status := c.Review.Status; {
	case status == records.StatusDraft:
	case c.fingerprint() != c.Review.Seal,
		status == records.StatusApproved && c.Status() == records.StatusExpired,
		c.Pending != nil && c.Pending.AllowSameSigner != c.Policy.AllowSameSigner:
		c.voided, c.Pending = c.Review.Pending, nil
		c.reopen(&c.Review)
	}
}

// reopen makes a review a draft. One that follows a record starts with a new term.
func (c *Case) reopen(review *records.Review) {
	if review.Status == records.StatusApproved && review.Decisions.ExpiresAt.Equal(c.Record.ExpiresAt) {
		review.Decisions.ExpiresAt = proposedExpiry(c.Policy, c.At)
	}
	review.Status, review.Seal, review.Pending, review.Rejection = records.StatusDraft, "", "", nil
}

// fingerprint covers all that people entered and all text that they decided on. It leaves out
// read marks, evidence and the time of capture, so those can arrive without voiding a sign-off.
func (c *Case) fingerprint() records.Hash {
	server := c.Server
	server.Catalog = records.Catalog{}
	var verdicts []string
	for _, id := range slices.Sorted(maps.Keys(c.rulings)) {
		verdicts = append(verdicts, string(id), string(c.rulings[id].Verdict), c.rulings[id].Reason)
	}
	// The old record running out must not void the signing of its renewal.
	triggers := slices.DeleteFunc(slices.Clone(c.standing.Triggers), func(t records.Trigger) bool { return t.Kind == records.ApprovalExpired })
	return records.HashValue([]records.Hash{
		records.HashValue(server), c.basisOf(c.admitted()), records.HashValue(c.Review.Decisions),
		records.HashValue(verdicts), records.HashValue(len(triggers)), c.Review.InForce,
	})
}
