package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/signature"
)

// Signing is one person's decision.
type Signing struct {
	Role records.Role
	// Decision defaults to approval. Any other needs a Note.
	Decision records.Decision
	Note     string
	// KeyPath is an SSH key to sign with. Without one the sign-off is labelled unverified.
	KeyPath string
	// Seen is Case.Signable of what the signer was shown. If it is set, signing anything else is refused.
	Seen records.Hash
}

// Signable identifies what the next sign-off would cover.
func (c *Case) Signable() records.Hash {
	if c.Review.Pending != "" {
		return c.Review.Pending
	}
	return records.HashValue([]string{string(c.fingerprint()), c.decisions().Execution.PackageDigest, yesOrNo(c.Policy.AllowSameSigner)})
}

// ParseRole reads a role as people write it.
func ParseRole(text string) (records.Role, error) {
	switch strings.ToLower(strings.NewReplacer("-", " ", "_", " ").Replace(strings.TrimSpace(text))) {
	case string(records.RoleSecurity):
		return records.RoleSecurity, nil
	case string(records.RoleOwner), "owner":
		return records.RoleOwner, nil
	}
	return "", records.Invalidf("%q is not a role; use security or domain-owner", text)
}

// signOff makes the sign-off for a digest.
func (s Signing) signOff(by string, digest records.Hash, now time.Time) (records.SignOff, error) {
	signOff := records.SignOff{
		Role: s.Role, By: by, Date: date(now), At: now, Decision: cmp.Or(s.Decision, records.DecisionApprove),
		Digest: digest, Note: strings.TrimSpace(s.Note), Verification: records.Unverified,
	}
	if err := checkIdentity(by); err != nil {
		return signOff, err
	}
	if signOff.Decision != records.DecisionApprove && signOff.Note == "" {
		return signOff, records.Invalidf("this decision needs a reason; say what is wrong, so that security can act on it")
	}
	if s.KeyPath == "" {
		return signOff, nil
	}
	key, err := signature.LoadKey(s.KeyPath)
	if err != nil {
		return signOff, err
	}
	return signOff, key.Sign(&signOff)
}

// Sign records a sign-off. If something blocks it, the error is a *BlockedError.
func (w *Workbench) Sign(name string, signing Signing) (*Case, error) {
	return w.act(name, "sign", func(a *action) error {
		if err := checkIdentity(a.actor); err != nil {
			return err
		}
		if signing.Seen != "" && signing.Seen != a.before.Signable() {
			return records.Refusedf("the review of %s changed after it was shown to you, and nothing was signed; read it again", name)
		}
		switch {
		case a.review.Status == records.StatusApproved:
			return records.Refusedf("%s has no open review (its record is %s); to start one, capture it again and apply a worksheet", name, a.before.Status())
		case signing.Role == records.RoleSecurity:
			return a.signAsSecurity(signing)
		case signing.Role != records.RoleOwner:
			return records.Invalidf("%q is not a role; use security or domain-owner", signing.Role)
		}
		signOff, err := signing.signOff(a.actor, a.review.Pending, a.before.At)
		if err != nil && a.review.Pending != "" {
			return err
		}
		return a.takeOwnersDecision(signOff)
	})
}

func (a *action) signAsSecurity(signing Signing) error {
	c := a.before
	if signing.Decision != "" && signing.Decision != records.DecisionApprove {
		return records.Invalidf("security either signs or rejects; use `mcpadmit reject %s --reason TEXT`", a.name)
	}
	blockers := c.Blockers
	if c.Pending != nil {
		blockers = c.securityBlockers()
	}
	if len(blockers) > 0 {
		return &BlockedError{a.name, blockers}
	}
	digest := a.tx.AddTerms(c.terms())
	signOff, err := signing.signOff(a.actor, digest, c.At)
	if err == nil {
		err = a.verify(&signOff)
	}
	if err != nil {
		return err
	}
	a.bindSourceReviews()
	store.Standings.Put(a.tx, a.name, string(digest), records.Standing{Approvals: []records.SignOff{signOff}})
	a.review.Status, a.review.Pending, a.review.ChangesAsked, a.sealing = records.StatusAwaitingSignOff, digest, nil, true
	a.note("security approves %s (%s)", digest, signOff.Verification)
	return nil
}

// verify labels a sign-off by the local signers, and holds it to the policy.
func (a *action) verify(signOff *records.SignOff) error {
	outcome, err := signature.Check(*signOff, trustedSigners(a.tx, a.alsoTrusted))
	if err != nil {
		return err
	}
	if signOff.Verification = outcome.Verification(); signOff.Verification != records.Verified && a.before.Policy.RequireSignatures {
		return records.Refusedf("the policy require-signatures is set, and the %s sign-off of %s %s; sign with --key, using a key that `mcpadmit signers add` has registered for that person and role",
			signOff.Role, signOff.By, outcome.Reason)
	}
	return nil
}

func (a *action) takeOwnersDecision(signOff records.SignOff) error {
	c := a.before
	if c.Pending == nil {
		unsigned := Blocker{Code: BlockerSecurityNotSigned, Message: "security signs first; an edit since then voids that sign-off"}
		return &BlockedError{a.name, append([]Blocker{unsigned}, c.Blockers...)}
	}
	if !slices.Contains([]records.Decision{records.DecisionApprove, records.DecisionChanges, records.DecisionDecline}, signOff.Decision) {
		return records.Invalidf("%q is not a decision; use approve, changes-requested or decline", signOff.Decision)
	}
	if err := a.verify(&signOff); err != nil {
		return err
	}
	a.note("domain owner %s: %s %s (%s) %s", signOff.By, signOff.Decision, signOff.Digest, signOff.Verification, signOff.Note)
	security := c.Pending.Approvals[0]
	standing := records.Standing{Approvals: []records.SignOff{security, signOff}}
	statement := &records.Statement{By: signOff.By, At: signOff.At, Reason: signOff.Note}
	store.Standings.Put(a.tx, a.name, string(signOff.Digest), standing)
	switch signOff.Decision {
	case records.DecisionChanges:
		c.reopen(&a.review)
		a.review.ChangesAsked = statement
		return nil
	case records.DecisionDecline:
		a.reject(statement)
		return nil
	}
	if len(c.Blockers) > 0 {
		return &BlockedError{a.name, c.Blockers}
	}
	// The policy or the signers may have changed since security signed.
	if err := cmp.Or(a.verify(&security), checkTwoPeople(*c.Pending, signOff)); err != nil {
		return err
	}
	a.putInForce(signOff.Digest, standing)
	return nil
}

func checkTwoPeople(pending records.Record, owner records.SignOff) error {
	switch security := pending.Approvals[0]; {
	case pending.AllowSameSigner:
	case signature.SamePerson(security.By, owner.By):
		return records.Refusedf("%s signed for security, and the domain owner must be a different person; have the owner sign, or set the policy allow-same-signer", security.By)
	case signature.SameKey(security, owner):
		return records.Refusedf("security signed with the same key, and the two roles need different keys; have the owner sign with their own")
	}
	return nil
}

func (a *action) putInForce(digest records.Hash, standing records.Standing) {
	if a.review.InForce != "" {
		a.standing.SupersededBy = digest
		store.Standings.Put(a.tx, a.name, string(a.review.InForce), a.standing)
		a.note("it supersedes %s", a.review.InForce.Short())
	}
	a.review.Status, a.review.InForce, a.review.Pending, a.review.Rejection = records.StatusApproved, digest, "", nil
	a.review.ApprovedThrough, a.standing, a.sealing = a.tx.NewestSnapshot(a.name), standing, true
	store.Checks.Delete(a.tx, a.name, "")
}

func (a *action) reject(statement *records.Statement) {
	a.review.Status, a.review.Pending, a.review.Rejection, a.sealing = records.StatusRejected, "", statement, true
}

// stated runs an action for which a named person must give a reason.
func (w *Workbench) stated(name, verb, reason string, change func(*action, *records.Statement) error) (*Case, error) {
	if blank(reason) {
		return nil, records.Invalidf("a reason is needed; give one with --reason")
	}
	if err := checkIdentity(w.actor()); err != nil {
		return nil, err
	}
	return w.act(name, verb, func(a *action) error {
		a.note("%s", reason)
		return change(a, w.statement(reason))
	})
}

// Reject ends the open review. A record in force stays as it is.
func (w *Workbench) Reject(name, reason string) (*Case, error) {
	return w.stated(name, "reject", reason, func(a *action, statement *records.Statement) error {
		if a.review.Status == records.StatusApproved {
			return records.Invalidf("%s has no open review to reject; `mcpadmit revoke %[1]s --reason TEXT` withdraws its approval", name)
		}
		a.reject(statement)
		return nil
	})
}

// Revoke withdraws the record in force at once. A renewal that was waiting must be signed again.
func (w *Workbench) Revoke(name, reason string) (*Case, error) {
	return w.stated(name, "revoke", reason, func(a *action, statement *records.Statement) error {
		if a.before.Record == nil {
			return records.Invalidf("%s has no approval to revoke; `mcpadmit reject %[1]s --reason TEXT` ends its review", name)
		}
		a.revoke(statement)
		return nil
	})
}

func (a *action) revoke(statement *records.Statement) {
	if a.standing.Revocation == nil && a.review.Pending != "" {
		a.before.reopen(&a.review)
	}
	a.standing.Revocation = cmp.Or(a.standing.Revocation, statement)
}

// RecordFreeze records that the drifted server was denied at its enforcement point.
func (w *Workbench) RecordFreeze(name, note string) (*Case, error) {
	return w.stated(name, "freeze", cmp.Or(strings.TrimSpace(note), "the deny entry was applied"), func(a *action, statement *records.Statement) error {
		if a.before.Record == nil || len(a.standing.Triggers) == 0 {
			return records.Invalidf("%s has not drifted from a record, so there is nothing to freeze; `mcpadmit revoke` withdraws an approval", name)
		}
		a.standing.Freeze = statement
		return nil
	})
}

// RollOut records that an approved server entered a stage. Staging needs the end of its
// probation, and production must wait for that end unless the step's note says why it does not.
func (w *Workbench) RollOut(name string, step records.RolloutStep) (*Case, error) {
	if err := checkIdentity(w.actor()); err != nil {
		return nil, err
	}
	return w.act(name, "rollout", func(a *action) error {
		step.By, step.At, step.ProbationUntil = a.actor, a.before.At, wholeSeconds(step.ProbationUntil)
		var last records.RolloutStep
		if steps := a.standing.Rollout; len(steps) > 0 {
			last = steps[len(steps)-1]
		}
		switch {
		case !slices.Contains([]records.Stage{records.StageStaging, records.StageProduction}, step.Stage):
			return records.Invalidf("%q is not a stage; use staging or production", step.Stage)
		case a.before.Status() != records.StatusApproved:
			return records.Refusedf("%s is %s; only an approved server is rolled out", name, a.before.Status())
		case step.Stage == records.StageStaging && !step.ProbationUntil.After(step.At):
			return records.Invalidf("staging needs a probation that ends in the future; give it with --probation, such as 14d")
		case step.Stage == records.StageProduction && last.Stage == "":
			return records.Refusedf("%s has not been in staging; record that first", name)
		case step.Stage == records.StageProduction && step.At.Before(last.ProbationUntil) && blank(step.Note):
			return records.Refusedf("the probation of %s runs until %s; wait, or say with --note why it ends early", name, date(last.ProbationUntil))
		}
		a.standing.Rollout = append(a.standing.Rollout, step)
		a.note("%s %s", step.Stage, step.Note)
		return nil
	})
}
