package review

import (
	"cmp"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/scoring/detect"
)

func (a *action) addExamination(evidence records.Evidence, findings []records.Finding) {
	a.putExamination(records.Examination{Evidence: evidence, Findings: findings, LaunchID: a.server.Launch.ID()}, a.before.code())
}

func (a *action) putExamination(examination records.Examination, code records.Code) {
	if examination.Evidence.Type == records.EvidenceSourceReview {
		examination.Code = completed(examination.Code, code)
	}
	store.Examinations.Put(a.tx, a.name, string(records.HashValue(examination)), examination)
}

func completed(code, from records.Code) records.Code {
	return records.Code{PackageDigest: cmp.Or(code.PackageDigest, from.PackageDigest), ProgramSHA256: cmp.Or(code.ProgramSHA256, from.ProgramSHA256)}
}

// code is what the captures and the registry say of the launch under review.
func (c *Case) code() (code records.Code) {
	for _, context := range c.captured() {
		if context.Snapshot.LaunchID == c.Server.Launch.IDFor(context.Context) {
			code.ProgramSHA256 = cmp.Or(context.Snapshot.ProgramSHA256, code.ProgramSHA256)
		}
	}
	if c.Collection != nil && c.Collection.Release != nil {
		code.PackageDigest = c.Collection.Release.Digest
	}
	return code
}

// covers reports whether an examination was of the launch, and the code, that is under review.
func (c *Case) covers(examination records.Examination) bool {
	present := c.code()
	return examination.LaunchID == c.Server.Launch.ID() && completed(examination.Code, present) == completed(present, examination.Code)
}

func (c *Case) sourceReview() (newest *records.Evidence) {
	for _, examination := range c.examinations {
		if examination.Evidence.Type == records.EvidenceSourceReview && c.covers(examination) {
			newest = &examination.Evidence
		}
	}
	return newest
}

// bindSourceReviews ties the reviews that were entered before the code was known to the code that is signed for.
func (a *action) bindSourceReviews() {
	code := a.before.code()
	for _, examination := range a.before.examinations {
		if examination.Evidence.Type == records.EvidenceSourceReview && a.before.covers(examination) && completed(examination.Code, code) != examination.Code {
			store.Examinations.Delete(a.tx, a.name, string(records.HashValue(examination)))
			a.putExamination(examination, code)
		}
	}
}

// adoptEvidence stores what an imported record knows and this database cannot find out again, so
// that its next review starts from it: outside scans, people's reviews and incidents.
func (a *action) adoptEvidence(record records.Record) {
	launch, code := record.Launch.ID(), records.Code{PackageDigest: record.Provenance.PackageDigest}
	for _, admitted := range record.Snapshots {
		code.ProgramSHA256 = cmp.Or(admitted.ProgramSHA256, code.ProgramSHA256)
	}
	adopt := func(examination records.Examination) {
		if !slices.ContainsFunc(a.before.examinations, func(e records.Examination) bool { return e.Evidence == examination.Evidence && e.LaunchID == launch }) {
			a.putExamination(examination, code)
		}
	}
	for _, evidence := range record.Evidence {
		if !isDerived(evidence) {
			adopt(records.Examination{Evidence: evidence, LaunchID: launch})
		}
	}
	// A record does not say which scan found what, so its findings are kept together.
	scans := records.Examination{LaunchID: launch, Evidence: records.Evidence{
		Type: records.EvidenceScanner, Name: "outside scans", Input: "the imported record " + record.Digest.Short(), Date: date(signedAt(record)),
	}}
	for _, finding := range record.Findings {
		if finding.Scanner != "" && !a.before.examined(finding.ID, launch) {
			scans.Findings = append(scans.Findings, finding.Finding)
		}
	}
	if scans.Evidence.Result = records.Count(len(scans.Findings), "finding"); len(scans.Findings) > 0 {
		adopt(scans)
	}
	if scored := record.Scores.Index; scored != nil {
		for _, incident := range scored.Input.Incidents {
			if local, known := store.Incidents.Get(a.tx, a.name, incident.ID); !known || local.EndedAt.IsZero() {
				store.Incidents.Put(a.tx, a.name, incident.ID, incident)
			}
		}
	}
}

func (c *Case) examined(id records.FindingID, launch records.Hash) bool {
	return slices.ContainsFunc(c.examinations, func(examination records.Examination) bool {
		return examination.LaunchID == launch && slices.ContainsFunc(examination.Findings, func(finding records.Finding) bool { return finding.ID == id })
	})
}

// isDerived reports whether Case.Evidence works a piece of evidence out from the snapshots and read marks.
func isDerived(evidence records.Evidence) bool {
	return evidence.Type == records.EvidenceCapture || evidence.Type == records.EvidenceManual && evidence.Mode != "" ||
		evidence.Type == records.EvidenceScanner && evidence.Name == detect.Evidence(nil, time.Time{}).Name
}
