package admission

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
)

// IsOpen reports whether a finding still waits for the reviewer. Hygiene findings never do.
func IsOpen(finding records.RuledFinding) bool {
	return finding.Verdict == "" && finding.Class != records.ClassHygiene
}

// SettledByCheck reports whether one verdict acknowledges every hit of the finding's check.
// Of steering, that holds for the hits that are rated low: advice on what to call first.
func SettledByCheck(finding records.Finding) bool {
	if finding.Class == records.ClassSteering {
		return finding.Severity == records.SeverityLow && finding.Scanner == ""
	}
	return finding.Class != records.ClassPoisoning
}

// Alike lists the finding with those that one verdict can settle along with it: every hit of a
// check that is acknowledged as a whole, or else the hits of its check on the same words.
func (c *Case) Alike(finding records.Finding) []records.RuledFinding {
	return lists.Where(c.Findings, func(other records.RuledFinding) bool {
		sameWords := other.Excerpt == finding.Excerpt && other.Message == finding.Message
		return other.Check == finding.Check && (SettledByCheck(finding) && SettledByCheck(other.Finding) || sameWords)
	})
}

// CheckRuling refuses an unknown verdict, and an acceptance without a reason.
func CheckRuling(finding records.Finding, ruling records.Ruling) error {
	verdicts := []records.Verdict{"", records.VerdictConfirmed, records.VerdictFalsePositive, records.VerdictAccepted}
	switch {
	case !slices.Contains(verdicts, ruling.Verdict):
		return records.Invalidf("%q is not a verdict on %s%s; use confirmed, false-positive, accepted or null", ruling.Verdict, finding.Check, PlaceOf(finding))
	case ruling.Verdict == records.VerdictAccepted && phrase.Blank(ruling.Reason):
		return records.Invalidf("accepting %s%s needs a reason; say why the risk is worth taking", finding.Check, PlaceOf(finding))
	}
	return nil
}
