package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/signature"
)

// adoption is the import of one intact record.
type adoption struct {
	record records.Record
	report signature.Report
	// status and revocation are what the file claims. No signature covers them, so they are
	// believed only where they take something away.
	status     records.Status
	revocation *records.Statement
	notes      []string
}

func (d *adoption) say(a *action, format string, args ...any) {
	a.note(format, args...)
	d.notes = append(d.notes, a.name+": "+fmt.Sprintf(format, args...))
}

// signedAt is when security signed, which its signature covers.
func signedAt(record records.Record) time.Time { return lastApproval(record, records.RoleSecurity).At }

// statusInFile is the least favourable status that a file's fields and the clock give.
func statusInFile(record records.Record, now time.Time) records.Status {
	switch {
	case record.Revocation != nil:
		return records.StatusRevoked
	case record.Status == records.StatusApproved, record.Status == records.StatusNeedsReReview:
		return recordStatus(false, record.Status == records.StatusNeedsReReview || len(record.Triggers) > 0, record.ExpiresAt, now)
	}
	return record.Status
}

func (w *Workbench) importRecord(record records.Record, alsoTrusted []records.Signer) ([]string, error) {
	entry := w.logEntry(record.Server, "import")
	d := adoption{record: record, status: statusInFile(record, entry.At)}
	if d.status == records.StatusRevoked {
		d.revocation = new(*cmp.Or(record.Revocation, w.statement("the imported record is marked as revoked")))
		if d.revocation.At.After(entry.At) {
			d.revocation.At = entry.At
		}
	}
	err := w.store.Write(entry, func(tx *store.Tx) error {
		d.report = signature.VerifyRecord(record, trustedSigners(tx, alsoTrusted))
		if err := d.report.Err(); err != nil {
			return fmt.Errorf("%s: %w", record.Server, err)
		}
		server := serverOf(record.Terms)
		if secrets, err := normalize(&server); err != nil || len(secrets) > 0 {
			return cmp.Or(err, records.Refusedf("the record of %s holds a literal secret (%s), and was not stored; replace the secret, and register the server with `mcpadmit add`",
				record.Server, secrets[0].Variable))
		}
		var err error
		if _, exists := store.Servers.Get(tx, record.Server, ""); exists {
			_, err = w.actIn(tx, entry, record.Server, func(a *action) error { return d.take(a, false) })
		} else {
			_, err = w.addIn(tx, entry, server, func(a *action) error { return d.take(a, true) })
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return d.notes, nil
}

func (d *adoption) take(a *action, isNew bool) error {
	digest, inForce := d.record.Digest, a.before.Record
	known, _ := store.Standings.Get(a.tx, a.name, string(digest))
	approved := d.report.Trusted && slices.Contains([]records.Status{
		records.StatusApproved, records.StatusNeedsReReview, records.StatusExpired, records.StatusRevoked,
	}, d.status)
	switch {
	case inForce != nil && inForce.Digest == digest:
		return d.update(a)
	case d.status == records.StatusSuperseded && !isNew:
		d.say(a, "record %s is superseded; nothing changed", digest.Short())
		return nil
	case known.SupersededBy != "" || inForce != nil && inForce.Supersedes != nil && *inForce.Supersedes == digest:
		return records.Refusedf("record %s of %s was superseded, and an import never revives it; replace the file with an export of %s", digest.Short(), a.name, inForce.Digest.Short())
	case known.Revocation != nil && d.revocation == nil:
		return revivalRefused(d.record, known.Revocation)
	case approved:
		return d.putInForce(a)
	}
	if d.revocation != nil && known.Revocation == nil {
		// Kept, so that a copy with the revocation cut out is refused later.
		known.Revocation = d.revocation
		store.Standings.Put(a.tx, a.name, string(a.tx.AddTerms(d.record.Terms)), known)
		d.say(a, "record %s is noted as revoked", digest.Short())
	}
	switch {
	case isNew:
		d.makeDraft(a)
	case d.revocation != nil || inForce == nil && a.before.holdsTextOf(d.record.Terms):
		d.say(a, "it is in the database already, and its review was left as it is; %s", d.whyNotInForce())
	default:
		return records.Refusedf("%s is in the database already and was left as it is, because %s; to take a signed record, register its keys with `mcpadmit signers add` or pass --signers",
			a.name, d.whyNotInForce())
	}
	return nil
}

func revivalRefused(record records.Record, revocation *records.Statement) error {
	return records.Refusedf("record %s of %s was revoked on %s (%s), and an import never revives it; replace the file with a fresh export",
		record.Digest.Short(), record.Server, date(revocation.At), revocation.Reason)
}

func (d *adoption) whyNotInForce() string {
	if d.report.Trusted || !d.report.Approved {
		return fmt.Sprintf("the file's record has the status %s", d.status)
	}
	var reasons []string
	for _, signOff := range d.report.SignOffs {
		if signOff.State != signature.Trusted {
			reasons = append(reasons, fmt.Sprintf("the sign-off of %s %s", signOff.By, signOff.Reason))
		}
	}
	return strings.Join(reasons, ", and ")
}

func (c *Case) holdsTextOf(terms records.Terms) bool {
	return c.Server.Launch.ID() == terms.Launch.ID() && !slices.ContainsFunc(terms.Snapshots, func(admitted records.AdmittedContext) bool {
		context, _ := c.Context(admitted.Label)
		return context.Snapshot == nil || context.Snapshot.Listing.PinSHA256() != admitted.Definitions.PinSHA256()
	})
}

// update takes what has happened elsewhere to the record in force. It never takes anything back.
func (d *adoption) update(a *action) error {
	digest, before := d.record.Digest.Short(), records.HashValue(a.standing)
	if a.standing.Revocation != nil && d.revocation == nil {
		return revivalRefused(d.record, a.standing.Revocation)
	}
	if d.status == records.StatusSuperseded {
		return records.Refusedf("the file says that record %s of %s, which is in force here, was superseded; import the record that replaces it", digest, a.name)
	}
	if d.report.Trusted {
		a.raise(fromElsewhere(unseen(a.standing.Triggers, d.record.Triggers, a.before.At))...)
		if len(d.record.Rollout) > len(a.standing.Rollout) {
			a.standing.Rollout = d.record.Rollout
		}
	}
	switch {
	case d.revocation != nil && a.standing.Revocation == nil:
		a.revoke(d.revocation)
		d.say(a, "record %s is revoked: %s", digest, d.revocation.Reason)
	case records.HashValue(a.standing) != before:
		d.say(a, "record %s gained the triggers and rollout steps in the file", digest)
	default:
		d.say(a, "record %s is here already; nothing changed", digest)
	}
	return nil
}

// checkFit holds a trusted record to this database's policy and history.
func (d *adoption) checkFit(c *Case) error {
	record, held := d.record, d.record
	held.AllowSameSigner, held.Approvals = c.Policy.AllowSameSigner, []records.SignOff{lastApproval(record, records.RoleSecurity)}
	if err := checkTwoPeople(held, lastApproval(record, records.RoleOwner)); err != nil {
		return fmt.Errorf("%s: %w", record.Server, err)
	}
	switch inForce := c.Record; {
	case record.ExpiresAt.After(latestExpiry(c.Policy, c.At).Add(time.Hour)): // The signer's clock may be ahead.
		return records.Refusedf("the record of %s runs until %s, and the policy here allows %s; ask for a shorter term",
			record.Server, date(record.ExpiresAt), records.Count(c.Policy.MaxExpiryDays, "day"))
	case inForce == nil:
	case inForce.Revocation != nil && d.revocation == nil && signedAt(record).Before(inForce.Revocation.At):
		return records.Refusedf("%s was revoked on %s, after record %s was signed; only a record that is signed since can approve it again",
			record.Server, minute(inForce.Revocation.At), record.Digest.Short())
	case record.Supersedes != nil && *record.Supersedes == inForce.Digest:
	case !signedAt(record).After(signedAt(*inForce)):
		return records.Refusedf("record %s of %s neither supersedes %s, which is in force, nor was signed after it; replace the file with the newest export",
			record.Digest.Short(), record.Server, inForce.Digest.Short())
	}
	return nil
}

func (d *adoption) putInForce(a *action) error {
	if err := d.checkFit(a.before); err != nil {
		return err
	}
	record, security := d.record, lastApproval(d.record, records.RoleSecurity)
	registered := a.server
	a.server, a.review.Decisions, a.review.ChangesAsked = serverOf(record.Terms), decisionsOf(record.Terms), nil
	a.server.Catalog = registered.Catalog
	for _, label := range record.LeftOutContexts {
		if context, exists := registered.Context(label); exists {
			SetContext(&a.server, context)
		}
	}
	if _, err := normalize(&a.server); err != nil {
		return err
	}
	for _, admitted := range record.Snapshots {
		snapshot := snapshotOf(record, admitted)
		snapshot.MatchedLive, snapshot.ProgramSHA256 = admitted.Source == records.SourceLive, admitted.ProgramSHA256
		a.addSnapshot(snapshot, true)
		if execution := &a.review.Decisions.Execution; execution.PackageDigest == fileDigest(admitted.ProgramSHA256) {
			execution.PackageDigest = "" // It was prefilled, and must follow the program.
		}
		for _, definition := range admitted.Definitions.Pinned() {
			if _, read := a.before.marks[definition.SHA256]; !read {
				store.Marks.Put(a.tx, a.name, string(definition.SHA256), records.ReadMark{By: security.By, At: security.At, Attested: true})
			}
		}
	}
	for _, finding := range record.Findings {
		if finding.Verdict != "" {
			store.Rulings.Put(a.tx, a.name, string(finding.ID), finding.Ruling)
		}
	}
	a.adoptEvidence(record)
	a.putInForce(a.tx.AddTerms(record.Terms), records.Standing{
		Approvals: []records.SignOff{security, lastApproval(record, records.RoleOwner)},
		Triggers:  fromElsewhere(record.Triggers), Rollout: record.Rollout, Revocation: d.revocation,
	})
	if len(record.Triggers) > 0 {
		(&Case{Record: &record, Policy: a.before.Policy, At: a.before.At}).reopen(&a.review)
		a.sealing = false
	}
	d.say(a, "record %s was signed by trusted keys; its status is %s", record.Digest.Short(),
		recordStatus(d.revocation != nil, len(record.Triggers) > 0, record.ExpiresAt, a.before.At))
	if record.Launch.Local() && d.revocation == nil {
		d.notes = append(d.notes, fmt.Sprintf("%s: its command starts only with consent on this machine; `mcpadmit check %[1]s` asks for it", a.name))
	}
	return nil
}

// fromElsewhere drops the numbers of snapshots, which would name other ones in this database.
func fromElsewhere(triggers []records.Trigger) []records.Trigger {
	triggers = slices.Clone(triggers)
	for i := range triggers {
		triggers[i].Snapshot = 0
	}
	return triggers
}

// makeDraft keeps what describes the server, and nothing that stands for a reviewer's judgement.
func (d *adoption) makeDraft(a *action) {
	theirs, ours := decisionsOf(d.record.Terms), &a.review.Decisions
	ours.Purpose, ours.Enforcement, ours.Execution, ours.Exclusions = theirs.Purpose, theirs.Enforcement, theirs.Execution, theirs.Exclusions
	ours.Answers = records.Answers{Enforced: theirs.Answers.Enforced, VariesByContext: theirs.Answers.VariesByContext}
	for _, admitted := range d.record.Snapshots {
		a.addSnapshot(snapshotOf(d.record, admitted), true)
	}
	d.say(a, "imported as a draft, because %s", d.whyNotInForce())
}

func serverOf(terms records.Terms) records.Server {
	server := records.Server{
		Name: terms.Server, Launch: terms.Launch, Operator: terms.Operator, Category: terms.Category, Submitter: terms.Submitter,
		Docs: terms.Docs, ClientProtocol: terms.ClientProtocol, RegistryName: terms.RegistryName, RegistryVersion: terms.RegistryVersion,
		ClientSettings: terms.ExecutionContext.ClientSettings,
	}
	for _, admitted := range terms.Snapshots {
		admitted.Credential.Label = admitted.Label
		SetContext(&server, admitted.Credential)
	}
	return server
}

func snapshotOf(record records.Record, admitted records.AdmittedContext) records.Snapshot {
	return records.Snapshot{
		Context: admitted.Label, Source: records.SourceFile, CapturedAt: admitted.CapturedAt, LaunchID: record.Launch.IDFor(admitted.Credential),
		Transport: admitted.Transport, ProtocolVersion: admitted.ProtocolVersion, ClientCapabilities: admitted.ClientCapabilities,
		CacheScope: admitted.CacheScope, GrantedScopes: admitted.GrantedScopes, Listing: admitted.Definitions,
		Warnings: []string{"taken from the imported record " + record.Digest.Short()},
	}
}

// decisionsOf gives the decisions from which the next review of a record starts.
func decisionsOf(terms records.Terms) records.Decisions {
	decisions := records.Decisions{
		Purpose: terms.Purpose, Enforcement: terms.Enforcement, Execution: terms.ExecutionContext, Answers: terms.Answers,
		Contexts: map[string]records.ContextDecisions{}, Rewrites: map[records.Hash]string{}, Effects: terms.Effects,
		Allow: terms.Allow, Gaps: terms.Gaps, Notes: terms.Notes, MonitorEvery: terms.Monitor.Every, ExpiresAt: terms.ExpiresAt,
	}
	for _, rewrite := range terms.Rewrites {
		decisions.Rewrites[rewrite.OriginalSHA256] = rewrite.Served.Description()
	}
	for _, label := range terms.LeftOutContexts {
		decisions.Contexts[label] = records.ContextDecisions{LeftOut: true}
	}
	for _, admitted := range terms.Snapshots {
		if len(terms.Snapshots) == 1 {
			decisions.Exclusions = admitted.Exclusions
			break
		}
		answers := records.Answers{SteersAgent: admitted.Answers.SteersAgent, UndeclaredBehavior: admitted.Answers.UndeclaredBehavior}
		decisions.Contexts[admitted.Label] = records.ContextDecisions{Answers: answers, Exclusions: admitted.Exclusions}
	}
	return decisions
}
