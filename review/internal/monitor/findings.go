package monitor

import (
	"fmt"

	"mcpadmit/review/internal/admission"
)

// findingNotices tell of hits that the rules did not have when the text was approved.
func findingNotices(c *admission.Case) (notices []Notice) {
	for _, finding := range admission.NewFindings(c) {
		notices = append(notices, Notice{
			Kind: NoticeNewFinding,
			Detail: fmt.Sprintf("a newer rule finds %s%s: %s; it waits for the next review",
				finding.Check, admission.PlaceOf(finding), finding.Message),
		})
	}
	return notices
}
