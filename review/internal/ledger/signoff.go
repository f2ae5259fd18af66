package ledger

import (
	"cmp"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/internal/trust"
	"mcpadmit/review/signature"
)

// Sign records the sign-off of either role.
func (a *Action) Sign(signing trust.Signing) error {
	if err := trust.CheckIdentity(a.actor); err != nil {
		return err
	}
	if signing.Seen != "" && signing.Seen != a.Before.Signable() {
		return records.Refusedf("the review of %s changed after it was shown to you, and nothing was signed; read it again", a.Name)
	}
	switch {
	case a.Review.Status == records.StatusApproved:
		return records.Refusedf("%s has no open review (its record is %s); to start one, capture it again and apply a worksheet", a.Name, a.Before.Status())
	case signing.Role == records.RoleSecurity:
		return a.signAsSecurity(signing)
	case signing.Role != records.RoleOwner:
		return records.Invalidf("%q is not a role; use security or domain-owner", signing.Role)
	}
	signOff, err := trust.SignOff(signing, a.actor, a.Review.Pending, a.Before.At)
	if err != nil && a.Review.Pending != "" {
		return err
	}
	return a.takeOwnersDecision(signOff)
}

func (a *Action) signAsSecurity(signing trust.Signing) error {
	c := a.Before
	if signing.Decision != "" && signing.Decision != records.DecisionApprove {
		return records.Invalidf("security either signs or rejects; use `mcpadmit reject %s --reason TEXT`", a.Name)
	}
	blockers := c.Blockers
	if c.Pending != nil {
		blockers = admission.SecurityBlockers(c)
	}
	if len(blockers) > 0 {
		return &admission.BlockedError{Server: a.Name, Blockers: blockers}
	}
	terms := admission.Terms(c)
	digest := a.Tx.AddTerms(terms)
	signOff, err := trust.SignOff(signing, a.actor, digest, c.At)
	if err == nil {
		err = a.verify(&signOff)
	}
	if err != nil {
		return err
	}
	a.bindSourceReviews()
	a.consentToGrants(terms)
	store.Standings.Put(a.Tx, a.Name, string(digest), records.Standing{Approvals: []records.SignOff{signOff}})
	a.Review.Status, a.Review.Pending, a.Review.ChangesAsked, a.Review.Seal = records.StatusAwaitingSignOff, digest, nil, ""
	a.Note("security approves %s (%s)", digest, signOff.Verification)
	return nil
}

// verify labels a sign-off by the local signers, and refuses an unverified one if the policy says so.
func (a *Action) verify(signOff *records.SignOff) error {
	outcome, err := signature.Check(*signOff, TrustedSigners(a.Tx, a.alsoTrusted))
	if err != nil {
		return err
	}
	signOff.Verification = outcome.Verification()
	if signOff.Verification != records.Verified && a.Before.Policy.RequireSignatures {
		return records.Refusedf("the policy require-signatures is set, and the %s sign-off of %s %s; sign with --key, using a key that `mcpadmit signers add` has registered for that person and role",
			signOff.Role, signOff.By, outcome.Reason)
	}
	return nil
}

func (a *Action) takeOwnersDecision(signOff records.SignOff) error {
	c := a.Before
	if c.Pending == nil {
		unsigned := admission.Blocker{Code: admission.BlockerSecurityNotSigned, Message: "security signs first; an edit since then voids that sign-off"}
		return &admission.BlockedError{Server: a.Name, Blockers: append([]admission.Blocker{unsigned}, c.Blockers...)}
	}
	if !slices.Contains([]records.Decision{records.DecisionApprove, records.DecisionChanges, records.DecisionDecline}, signOff.Decision) {
		return records.Invalidf("%q is not a decision; use approve, changes-requested or decline", signOff.Decision)
	}
	if err := a.verify(&signOff); err != nil {
		return err
	}
	a.Note("domain owner %s: %s %s (%s) %s", signOff.By, signOff.Decision, signOff.Digest, signOff.Verification, signOff.Note)
	security := c.Pending.Approvals[0]
	standing := records.Standing{Approvals: []records.SignOff{security, signOff}}
	statement := &records.Statement{By: signOff.By, At: signOff.At, Reason: signOff.Note}
	store.Standings.Put(a.Tx, a.Name, string(signOff.Digest), standing)
	switch signOff.Decision {
	case records.DecisionChanges:
		a.reopen()
		a.Review.ChangesAsked = statement
		return nil
	case records.DecisionDecline:
		a.Reject(statement)
		return nil
	}
	if len(c.Blockers) > 0 {
		return &admission.BlockedError{Server: a.Name, Blockers: c.Blockers}
	}
	// The policy or the signers may have changed since security signed.
	if err := cmp.Or(a.verify(&security), trust.CheckTwoPeople(*c.Pending, signOff)); err != nil {
		return err
	}
	a.putInForce(signOff.Digest, standing)
	return nil
}

func (a *Action) putInForce(digest records.Hash, standing records.Standing) {
	if a.Review.InForce != "" {
		a.Standing.SupersededBy = digest
		store.Standings.Put(a.Tx, a.Name, string(a.Review.InForce), a.Standing)
		a.Note("it supersedes %s", a.Review.InForce.Short())
	}
	a.Review.Status, a.Review.InForce, a.Review.Pending, a.Review.Rejection = records.StatusApproved, digest, "", nil
	a.Review.ApprovedThrough, a.Review.Seal, a.Standing = a.Tx.NewestSnapshot(a.Name), "", standing
	a.Review.Upgrading = false
	a.Review.Rejected = slices.DeleteFunc(a.Review.Rejected, func(r records.RejectedLaunch) bool { return r.Launch.String() == a.Server.Launch.String() })
	a.Server.Team.Archived = false // The queue must list every record in force.
	store.Checks.Delete(a.Tx, a.Name, "")
}

// Reject ends the open review.
func (a *Action) Reject(statement *records.Statement) {
	if len(a.Before.LaunchChanges()) > 0 && a.Standing.Revocation == nil {
		a.dropCandidate(statement)
		return
	}
	a.Review.Status, a.Review.Pending, a.Review.Rejection, a.Review.Seal = records.StatusRejected, "", statement, ""
}

// Revoke withdraws the record in force, and voids a renewal that waits.
func (a *Action) Revoke(statement *records.Statement) {
	if a.Standing.Revocation == nil && a.Review.Pending != "" {
		a.reopen()
	}
	a.Standing.Revocation = cmp.Or(a.Standing.Revocation, statement)
}

// RollOut adds a step to the rollout of the record in force.
func (a *Action) RollOut(step records.RolloutStep) error {
	step.By, step.At, step.ProbationUntil = a.actor, a.Before.At, admission.WholeSeconds(step.ProbationUntil)
	refused := admission.RefusedInUse(a.Before)
	var last records.RolloutStep
	if steps := a.Standing.Rollout; len(steps) > 0 {
		last = steps[len(steps)-1]
	}
	switch {
	case !slices.Contains([]records.Stage{records.StageStaging, records.StageProduction}, step.Stage):
		return records.Invalidf("%q is not a stage; use staging or production", step.Stage)
	case a.Before.Status() != records.StatusApproved:
		return records.Refusedf("%s is %s; only an approved server is rolled out", a.Name, a.Before.Status())
	case step.Stage == records.StageStaging && !step.ProbationUntil.After(step.At):
		return records.Invalidf("staging needs a probation that ends in the future; give it with --probation, such as 14d")
	case step.Stage == records.StageProduction && last.Stage == "":
		return records.Refusedf("%s has not been in staging; record that first", a.Name)
	case step.Stage == records.StageProduction && len(refused) > 0 && phrase.Blank(step.Note):
		return records.Refusedf("on probation, %s was refused %s; find out why it asks, and say so with --note",
			a.Name, phrase.Some(refused))
	case step.Stage == records.StageProduction && step.At.Before(last.ProbationUntil) && phrase.Blank(step.Note):
		return records.Refusedf("the probation of %s runs until %s; wait, or say with --note why it ends early", a.Name, phrase.Date(last.ProbationUntil))
	}
	a.Standing.Rollout = append(a.Standing.Rollout, step)
	a.Note("%s %s", step.Stage, step.Note)
	return nil
}
