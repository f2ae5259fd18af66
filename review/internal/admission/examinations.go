package admission

import (
	"cmp"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/scoring/detect"
)

// CompleteCode fills what code lacks from another description of it.
func CompleteCode(code, from records.Code) records.Code {
	return records.Code{PackageDigest: cmp.Or(code.PackageDigest, from.PackageDigest), ProgramSHA256: cmp.Or(code.ProgramSHA256, from.ProgramSHA256)}
}

// CodeOf is what the captures and the registry say of the launch under review.
func CodeOf(c *Case) (code records.Code) {
	for _, context := range Captured(c) {
		if context.Snapshot.LaunchID == c.Server.Launch.IDFor(context.Context) {
			code.ProgramSHA256 = cmp.Or(context.Snapshot.ProgramSHA256, code.ProgramSHA256)
		}
	}
	if c.Collection != nil && c.Collection.Release != nil {
		code.PackageDigest = c.Collection.Release.Digest
	}
	if c.Code != nil && len(c.Code.Lock.Own()) > 0 {
		code.PackageDigest = c.Code.Lock.Own()[0].Integrity
	}
	return code
}

// Covers reports whether an examination was of the launch, and the code, that is under review.
func Covers(c *Case, examination records.Examination) bool {
	present := CodeOf(c)
	return examination.LaunchID == c.Server.Launch.ID() && CompleteCode(examination.Code, present) == CompleteCode(present, examination.Code)
}

func (c *Case) sourceReview() (newest *records.Evidence) {
	for _, examination := range c.facts.Examinations {
		if examination.Evidence.Type == records.EvidenceSourceReview && Covers(c, examination) {
			newest = &examination.Evidence
		}
	}
	return newest
}

// Examined reports whether an outside scan of a launch has a finding.
func Examined(c *Case, id records.FindingID, launch records.Hash) bool {
	return slices.ContainsFunc(c.facts.Examinations, func(examination records.Examination) bool {
		return examination.LaunchID == launch && slices.ContainsFunc(examination.Findings, func(finding records.Finding) bool { return finding.ID == id })
	})
}

// IsDerived reports whether Case.Evidence works a piece of evidence out from other facts.
func IsDerived(evidence records.Evidence) bool {
	return evidence.Type == records.EvidenceCapture || evidence.Type == records.EvidenceUsage ||
		evidence.Type == records.EvidenceManual && evidence.Mode != "" ||
		evidence.Type == records.EvidenceScanner && evidence.Name == detect.Evidence(nil, time.Time{}).Name
}

// outsideFindings are what outside scans found in some texts, or in a launch as a whole.
func (c *Case) outsideFindings(texts map[records.Hash]bool, launch records.Launch) (findings []records.Finding) {
	id := launch.ID()
	for _, examination := range c.facts.Examinations {
		for _, finding := range examination.Findings {
			if texts[finding.SHA256] || finding.SHA256 == "" && examination.LaunchID == id {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}
