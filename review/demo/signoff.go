package demo

import (
	"mcpadmit/records"
	"mcpadmit/review"
)

// terms are what differs between the reviews that the demo has already made.
type terms struct {
	purpose, credential string
	// sandbox is set for a local server.
	sandbox       string
	enforcement   records.Enforcement
	data, leftOut []string
}

func (d *Demo) signForSecurity(name string, agreed terms) error {
	c, err := d.Workbench.Case(name)
	if err != nil {
		return err
	}
	sheet := c.Worksheet()
	sheet.Purpose, sheet.Enforcement, sheet.ExcludedTools, sheet.ReadInFull = agreed.purpose, agreed.enforcement, agreed.leftOut, true
	sheet.ExecutionContext.OutboundCredential, sheet.ExecutionContext.DownstreamData = agreed.credential, agreed.data
	if c.Code != nil {
		sheet.ExecutionContext.Sandbox, sheet.CodeRead = agreed.sandbox, new(true)
	}
	sheet.Answers = records.Answers{
		Enforced: new(true), Local: new(c.Server.Launch.Local()), VariesByContext: new(false), SteersAgent: new(false), UndeclaredBehavior: new(false),
	}
	for i, finding := range sheet.Findings {
		if review.IsOpen(finding) && review.SettledByCheck(finding.Finding) {
			sheet.Findings[i].Verdict, sheet.Findings[i].Reason = records.VerdictAccepted, "Expected for this purpose."
		}
	}
	document, err := records.Encode(sheet)
	if err != nil {
		return err
	}
	if _, err := d.Workbench.ApplyWorksheet(name, document); err != nil {
		return err
	}
	_, err = d.Workbench.Sign(name, review.Signing{Role: records.RoleSecurity})
	return err
}

func (d *Demo) approve(name string, agreed terms) error {
	if err := d.signForSecurity(name, agreed); err != nil {
		return err
	}
	_, err := d.Workbench.As(owner).Sign(name, review.Signing{Role: records.RoleOwner})
	return err
}
