package review_test

import (
	"testing"

	"mcpadmit/records"
	"mcpadmit/review"
)

func TestAdmission(t *testing.T) {
	home := newCompany(t).trustingSite()
	spec := specOf(tool("search", "Searches the wiki."), tool("fetch", "Gives one page."))
	spec.Instructions, spec.PageSize = "A wiki.", 1
	remote, url := home.listen(spec)
	command := home.command(spec)
	for name, launch := range map[string]records.Launch{"remote": url, "local": command} {
		home.register(name, launch)
		listing := home.captureLive(name, records.Context{}).Contexts[0].Snapshot.Listing
		home.hasStatus(name, records.StatusDraft)
		record := home.approve(name)
		if c := home.hasStatus(name, records.StatusApproved); len(c.Blockers) > 0 || len(record.Approvals) != 2 {
			t.Errorf("%s has blockers %v and sign-offs %v", name, c.Blockers, record.Approvals)
		}
		if approved := record.Snapshots[0]; len(approved.Tools) != 2 || approved.SetSHA256 != listing.SetSHA256() ||
			approved.InstructionsSHA256 != records.HashOf([]byte("A wiki.")) || record.Digest != record.ComputeDigest() {
			t.Errorf("the record of %s is %+v", name, record)
		}
	}
	if remote.Calls() != 0 {
		t.Error("a tool was called")
	}
	home.verifies()
}

func (s site) verifies() {
	s.t.Helper()
	if verified := got(review.Verify(review.Options{Path: s.Path()}, review.Verifying{})); !verified.OK {
		s.t.Fatalf("verify finds %q", verified.Problems)
	}
}
