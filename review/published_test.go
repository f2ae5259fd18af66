package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review"
)

// ownerReads requires words in the owner's summary of docs, or with false that they are absent.
func (s site) ownerReads(words string, want bool) {
	s.t.Helper()
	if summary := fmt.Sprint(s.docs().Summary().Lines); strings.Contains(summary, words) != want {
		s.t.Errorf("%q is in the summary: %t, want %t\n%s", words, !want, want, summary)
	}
}

func TestAPublishedFaultMustBeAcknowledgedAndReachesTheOwner(t *testing.T) {
	for words, publish := range map[string]func(site, *registries){
		"GHSA-test-0001 affects this release: Runs its input": func(_ site, r *registries) { r.advisories = packageAdvisory },
		"it is marked deleted":                                func(_ site, r *registries) { r.status = "deleted" },
		"INC-7 is open": func(s site, _ *registries) {
			got(s.EnterIncident("docs", records.Incident{ID: "INC-7", Summary: "A breach", DisclosedAt: s.now}))
		},
	} {
		t.Run(words, func(t *testing.T) {
			outside, s := playRegistries(t), newCompany(t).newSite()
			s.admitPackage()
			s.ownerReads("Known problem", false)
			outside.set(func(r *registries) { publish(s, r) })
			got(s.Check(t.Context(), "docs", review.Checking{}))
			s.blockedBy(review.BlockerUnacknowledged)
			s.set(complete)
			s.blockedBy()
			s.ownerReads("Newly known problem", true)
			s.ownerReads(words, true)
			s.set(ruleClass(records.ClassPosture, records.VerdictFalsePositive))
			s.ownerReads(words, false)
		})
	}
}

func TestAVerdictOnAnAdvisoryHoldsForOneRelease(t *testing.T) {
	outside, s := playRegistries(t), newCompany(t).newSite()
	outside.set(func(r *registries) { r.advisories = strings.Replace(packageAdvisory, `"1.0.1"`, `"9.0.0"`, 1) })
	s.admitPackage()
	s.edit("docs", func(server *records.Server) { server.Launch.Command[2] = "docs-mcp@2.0.0" })
	s.captureTools("docs", "", wikiSpec.Tools...)
	c, _, err := s.Collect(t.Context(), "docs", review.Collecting{})
	if !slices.ContainsFunc(got(c, err).Findings, func(f records.RuledFinding) bool { return f.Check == records.CheckKnownAdvisory && f.Verdict == "" }) {
		t.Errorf("the findings are %+v", c.Findings)
	}
}

func TestASourceReviewEnteredEarlyIsBoundAtSigning(t *testing.T) {
	outside, s := playRegistries(t), newCompany(t).newSite()
	s.register("docs", records.Launch{Command: []string{"npx", "-y", "docs-mcp@1.0.0"}})
	got(s.EnterReview("docs", records.EvidenceSourceReview, "src/ at 1.0.0", "Nothing found."))
	s.captureTools("docs", "", wikiSpec.Tools...)
	_, _, err := s.Collect(t.Context(), "docs", review.Collecting{})
	must(err)
	s.approve("docs", func(sheet *review.Worksheet) { sheet.Gaps.SourceReview = "" })
	outside.set(func(r *registries) { r.integrity = "Q" })
	s.checkFinds("docs", records.CheckChanged, records.PackageDigestChanged)
	s.blockedBy(review.BlockerUnanswered, review.BlockerNoSourceReview)
	s.verifies()
	if notes := got(s.Check(t.Context(), "docs", review.Checking{Files: []string{s.write(got(records.Encode(wikiSpec.Tools)))}})).Notes; !strings.Contains(fmt.Sprint(notes), "not looked at") {
		t.Errorf("a check of saved replies notes %q", notes)
	}
}

func TestASourceReviewHoldsForOneDigest(t *testing.T) {
	outside, s := playRegistries(t), newCompany(t).newSite()
	s.admitPackage()
	got(s.EnterReview("docs", records.EvidenceSourceReview, "src/ at 1.0.0", "Nothing found."))
	s.captureTools("docs", "", wikiSpec.Tools...)
	s.approve("docs", func(sheet *review.Worksheet) { sheet.Gaps.SourceReview = "" })
	outside.set(func(r *registries) { r.integrity = "Q" })
	s.checkFinds("docs", records.CheckChanged, records.PackageDigestChanged)
	s.blockedBy(review.BlockerUnanswered, review.BlockerNoSourceReview)
	s.ownerReads("The code behind the same command has changed", true)
	s.ownerReads("Nobody reviewed its code", true)
}
