package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/internal/trust"
)

// adoption is the import of one intact record.
type adoption struct {
	record records.Record
	file   trust.Assessment
	// revocation is set if the file says that the record was revoked.
	revocation *records.Statement
	notes      []string
}

func (d *adoption) say(a *Action, format string, args ...any) {
	a.Note(format, args...)
	d.notes = append(d.notes, a.Name+": "+fmt.Sprintf(format, args...))
}

// ImportRecord takes in an exported record, and says what came of it.
func (l *Ledger) ImportRecord(record records.Record, alsoTrusted []records.Signer) ([]string, error) {
	entry := l.LogEntry(record.Server, "import")
	d := adoption{record: record}
	if trust.StatusInFile(record, entry.At) == records.StatusRevoked {
		d.revocation = new(*cmp.Or(record.Revocation, l.Statement("the imported record is marked as revoked")))
		if d.revocation.At.After(entry.At) {
			d.revocation.At = entry.At
		}
	}
	err := l.Change(entry, func(l *Ledger, tx *store.Tx) error {
		d.notes = nil
		d.file = trust.Assess(record, TrustedSigners(tx, alsoTrusted), entry.At)
		if err := d.file.Report.Err(); err != nil {
			return fmt.Errorf("%s: %w", record.Server, err)
		}
		server := serverOf(record.Terms)
		if secrets, err := admission.Normalize(&server); err != nil || len(secrets) > 0 {
			return cmp.Or(err, records.Refusedf("the record of %s holds a literal secret (%s), and was not stored; replace the secret, and register the server with `mcpadmit add`",
				record.Server, secrets[0].Variable))
		}
		var err error
		if _, exists := store.Servers.Get(tx, record.Server, ""); exists {
			_, err = l.ActIn(tx, entry, record.Server, func(a *Action) error { return d.take(a, false) })
		} else {
			adoptLock(tx, record.Terms, false)
			_, err = l.AddIn(tx, entry, server, func(a *Action) error { return d.take(a, true) })
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return d.notes, nil
}

func (d *adoption) take(a *Action, isNew bool) error {
	digest, inForce := d.record.Digest, a.Before.Record
	known, _ := store.Standings.Get(a.Tx, a.Name, string(digest))
	approved := d.file.Level == trust.Trusted && slices.Contains([]records.Status{
		records.StatusApproved, records.StatusNeedsReReview, records.StatusExpired, records.StatusRevoked,
	}, d.file.Status)
	switch {
	case inForce != nil && inForce.Digest == digest:
		return d.update(a)
	case d.file.Status == records.StatusSuperseded && !isNew:
		d.say(a, "record %s is superseded; nothing changed", digest.Short())
		return nil
	case known.SupersededBy != "" || inForce != nil && inForce.Supersedes != nil && *inForce.Supersedes == digest:
		return records.Refusedf("record %s of %s was superseded, and an import never revives it; replace the file with an export of %s", digest.Short(), a.Name, inForce.Digest.Short())
	case known.Revocation != nil && d.revocation == nil:
		return revivalRefused(d.record, known.Revocation)
	case approved:
		return d.putInForce(a)
	}
	if d.revocation != nil && known.Revocation == nil {
		// Kept, so that a copy with the revocation cut out is refused later.
		known.Revocation = d.revocation
		store.Standings.Put(a.Tx, a.Name, string(a.Tx.AddTerms(d.record.Terms)), known)
		d.say(a, "record %s is noted as revoked", digest.Short())
	}
	switch {
	case isNew:
		d.makeDraft(a)
	case d.revocation != nil || inForce == nil && holdsTextOf(a.Before, d.record.Terms):
		d.say(a, "it is in the database already, and its review was left as it is; %s", d.whyNotInForce())
	default:
		return records.Refusedf("%s is in the database already and was left as it is, because %s; to take a signed record, register its keys with `mcpadmit signers add` or pass --signers",
			a.Name, d.whyNotInForce())
	}
	return nil
}

func revivalRefused(record records.Record, revocation *records.Statement) error {
	return records.Refusedf("record %s of %s was revoked on %s (%s), and an import never revives it; replace the file with a fresh export",
		record.Digest.Short(), record.Server, phrase.Date(revocation.At), revocation.Reason)
}

func (d *adoption) whyNotInForce() string {
	if d.file.Level != trust.Approved {
		return fmt.Sprintf("the file's record has the status %s", d.file.Status)
	}
	return strings.Join(trust.WhyNotTrusted(d.file.Report.SignOffs), ", and ")
}

func holdsTextOf(c *admission.Case, terms records.Terms) bool {
	return c.Server.Launch.ID() == terms.Launch.ID() && !slices.ContainsFunc(terms.Snapshots, func(admitted records.AdmittedContext) bool {
		context, _ := c.Context(admitted.Label)
		return context.Snapshot == nil || context.Snapshot.Listing.PinSHA256() != admitted.Definitions.PinSHA256()
	})
}

// update adds the file's triggers, rollout steps and revocation to the record in force. It removes none.
func (d *adoption) update(a *Action) error {
	digest, before := d.record.Digest.Short(), records.HashValue(a.Standing)
	if a.Standing.Revocation != nil && d.revocation == nil {
		return revivalRefused(d.record, a.Standing.Revocation)
	}
	if d.file.Status == records.StatusSuperseded {
		return records.Refusedf("the file says that record %s of %s, which is in force here, was superseded; import the record that replaces it", digest, a.Name)
	}
	if d.file.Level == trust.Trusted {
		a.Raise(fromElsewhere(admission.Unseen(a.Standing.Triggers, d.record.Triggers, a.Before.At))...)
		if len(d.record.Rollout) > len(a.Standing.Rollout) {
			a.Standing.Rollout = d.record.Rollout
		}
	}
	switch {
	case d.revocation != nil && a.Standing.Revocation == nil:
		a.Revoke(d.revocation)
		d.say(a, "record %s is revoked: %s", digest, d.revocation.Reason)
	case records.HashValue(a.Standing) != before:
		d.say(a, "record %s gained the triggers and rollout steps in the file", digest)
	default:
		d.say(a, "record %s is here already; nothing changed", digest)
	}
	return nil
}

// checkFit refuses a trusted record that this database's policy or history rules out.
func (d *adoption) checkFit(c *admission.Case) error {
	record, held := d.record, d.record
	held.AllowSameSigner, held.Approvals = c.Policy.AllowSameSigner, []records.SignOff{trust.LastApproval(record, records.RoleSecurity)}
	if err := trust.CheckTwoPeople(held, trust.LastApproval(record, records.RoleOwner)); err != nil {
		return fmt.Errorf("%s: %w", record.Server, err)
	}
	switch inForce := c.Record; {
	case record.ExpiresAt.After(admission.LatestExpiry(c.Policy, c.At).Add(time.Hour)): // The signer's clock may be ahead.
		return records.Refusedf("the record of %s runs until %s, and the policy here allows %s; ask for a shorter term",
			record.Server, phrase.Date(record.ExpiresAt), records.Count(c.Policy.MaxExpiryDays, "day"))
	case admission.MustLock(c.Policy, record.Launch) && d.revocation == nil:
		return records.Refusedf("the record of %s has no lock, and the policy require-lock is set here; ask for a locked one", record.Server)
	case inForce == nil:
	case inForce.Revocation != nil && d.revocation == nil && trust.SignedAt(record).Before(inForce.Revocation.At):
		return records.Refusedf("%s was revoked on %s, after record %s was signed; only a record that is signed since can approve it again",
			record.Server, phrase.Minute(inForce.Revocation.At), record.Digest.Short())
	case record.Supersedes != nil && *record.Supersedes == inForce.Digest:
	case !trust.SignedAt(record).After(trust.SignedAt(*inForce)):
		return records.Refusedf("record %s of %s neither supersedes %s, which is in force, nor was signed after it; replace the file with the newest export",
			record.Digest.Short(), record.Server, inForce.Digest.Short())
	}
	return nil
}

func (d *adoption) putInForce(a *Action) error {
	if err := d.checkFit(a.Before); err != nil {
		return err
	}
	record, security := d.record, trust.LastApproval(d.record, records.RoleSecurity)
	registered := a.Server
	a.Server, a.Review.Decisions, a.Review.ChangesAsked = serverOf(record.Terms), decisionsOf(record.Terms), nil
	a.Server.Catalog, a.Server.Team, a.Review.Code = registered.Catalog, registered.Team, records.Code{}
	adoptLock(a.Tx, record.Terms, true)
	for _, label := range record.LeftOutContexts {
		if context, exists := registered.Context(label); exists {
			admission.SetContext(&a.Server, context)
		}
	}
	if _, err := admission.Normalize(&a.Server); err != nil {
		return err
	}
	for _, admitted := range record.Snapshots {
		snapshot := snapshotOf(record, admitted)
		snapshot.MatchedLive, snapshot.ProgramSHA256 = admitted.Source == records.SourceLive, admitted.ProgramSHA256
		a.AddSnapshot(snapshot, true)
		if execution := &a.Review.Decisions.Execution; execution.PackageDigest == admission.FileDigest(admitted.ProgramSHA256) {
			execution.PackageDigest = "" // It was prefilled, and must follow the program.
		}
		for _, definition := range admitted.Definitions.Pinned() {
			if _, read := a.Facts.Marks[definition.SHA256]; !read {
				store.Marks.Put(a.Tx, a.Name, string(definition.SHA256), records.ReadMark{By: security.By, At: security.At, Attested: true})
			}
		}
	}
	for _, finding := range record.Findings {
		if finding.Verdict != "" {
			store.Rulings.Put(a.Tx, a.Name, string(finding.ID), finding.Ruling)
		}
	}
	a.adoptEvidence(record)
	a.putInForce(a.Tx.AddTerms(record.Terms), records.Standing{
		Approvals: []records.SignOff{security, trust.LastApproval(record, records.RoleOwner)},
		Triggers:  fromElsewhere(record.Triggers), Rollout: record.Rollout, Revocation: d.revocation,
	})
	if len(record.Triggers) > 0 {
		admission.Reopen(&a.Review, &record, a.Before.Policy, a.Before.At)
	}
	record.Revocation = d.revocation
	d.say(a, "record %s was signed by trusted keys; its status is %s", record.Digest.Short(), admission.RecordStatus(record, a.Before.At))
	if record.Launch.Local() && d.revocation == nil {
		d.notes = append(d.notes, fmt.Sprintf("%s: its command starts only with consent on this machine; `mcpadmit check %[1]s` asks for it", a.Name))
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
func (d *adoption) makeDraft(a *Action) {
	theirs, ours := decisionsOf(d.record.Terms), &a.Review.Decisions
	ours.Purpose, ours.Enforcement, ours.Execution, ours.Exclusions = theirs.Purpose, theirs.Enforcement, theirs.Execution, theirs.Exclusions
	ours.Answers = records.Answers{Enforced: theirs.Answers.Enforced, VariesByContext: theirs.Answers.VariesByContext}
	for _, admitted := range d.record.Snapshots {
		a.AddSnapshot(snapshotOf(d.record, admitted), true)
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
		admission.SetContext(&server, admitted.Credential)
	}
	return server
}

func snapshotOf(record records.Record, admitted records.AdmittedContext) records.Snapshot {
	return records.Snapshot{
		Context: admitted.Label, Source: records.SourceFile, CapturedAt: admitted.CapturedAt, LaunchID: record.Launch.IDFor(admitted.Credential),
		Transport: admitted.Transport, ProtocolVersion: admitted.ProtocolVersion, ClientCapabilities: admitted.ClientCapabilities,
		CacheScope: admitted.CacheScope, GrantedScopes: admitted.GrantedScopes, Listing: admitted.Definitions,
		ListingNotes: admitted.ListingNotes,
		Warnings:     []string{"taken from the imported record " + record.Digest.Short()},
	}
}

// decisionsOf gives the decisions from which the next review of a record starts.
func decisionsOf(terms records.Terms) records.Decisions {
	decisions := records.Decisions{
		Purpose: terms.Purpose, Enforcement: terms.Enforcement, Execution: terms.ExecutionContext, Answers: terms.Answers,
		Contexts: map[string]records.ContextDecisions{}, Rewrites: map[records.Hash]string{}, Effects: terms.Effects,
		Allow: terms.Allow, Gaps: terms.Gaps, Notes: terms.Notes, MonitorEvery: terms.Monitor.Every, ExpiresAt: terms.ExpiresAt,
	}
	if terms.Confined { // These follow from the grants.
		decisions.Execution.Paths, decisions.Execution.Egress = nil, nil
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

// adoptEvidence stores what an imported record knows and this database cannot find out again, so
// that its next review starts from it: outside scans, people's reviews and incidents.
func (a *Action) adoptEvidence(record records.Record) {
	launch, code := record.Launch.ID(), records.Code{PackageDigest: record.Provenance.PackageDigest}
	for _, admitted := range record.Snapshots {
		code.ProgramSHA256 = cmp.Or(admitted.ProgramSHA256, code.ProgramSHA256)
	}
	adopt := func(examination records.Examination) {
		if !slices.ContainsFunc(a.Facts.Examinations, func(e records.Examination) bool { return e.Evidence == examination.Evidence && e.LaunchID == launch }) {
			a.putExamination(examination, code)
		}
	}
	for _, evidence := range record.Evidence {
		if !admission.IsDerived(evidence) {
			adopt(records.Examination{Evidence: evidence, LaunchID: launch})
		}
	}
	// A record does not say which scan found what, so its findings are kept together.
	scans := records.Examination{LaunchID: launch, Evidence: records.Evidence{
		Type: records.EvidenceScanner, Name: "outside scans", Input: "the imported record " + record.Digest.Short(), Date: phrase.Date(trust.SignedAt(record)),
	}}
	for _, finding := range record.Findings {
		if finding.Scanner != "" && !admission.Examined(a.Before, finding.ID, launch) {
			scans.Findings = append(scans.Findings, finding.Finding)
		}
	}
	scans.Evidence.Result = records.Count(len(scans.Findings), "finding")
	if len(scans.Findings) > 0 {
		adopt(scans)
	}
	if scored := record.Scores.Index; scored != nil {
		for _, incident := range scored.Input.Incidents {
			if local, known := store.Incidents.Get(a.Tx, a.Name, incident.ID); !known || local.EndedAt.IsZero() {
				store.Incidents.Put(a.Tx, a.Name, incident.ID, incident)
			}
		}
	}
}
