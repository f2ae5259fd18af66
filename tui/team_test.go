package tui

import (
	"os"
	"strings"
	"testing"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

func TestATeamAssignsFindsAndSortsItsServers(t *testing.T) {
	o := newOffice(t)
	o.draft("alpha", search)
	o.draft("beta", search)
	o.awaiting("gamma", "gate", search)
	pending := o.stored("gamma").Pending.Digest
	d := o.open("").press("j space space").shows("2 selected").press("A").fill(o.Actor(), "lead@example.com")
	d.shows("waiting for lead@example.com since").lacks("selected")
	gamma := o.stored("gamma")
	d.require(gamma.Pending != nil && gamma.Pending.Digest == pending && o.stored("alpha").Server.Team.Owner == "", "got %+v", gamma.Overview())
	d.press("v").shows("[Mine]", "beta", "gamma").lacks("alpha").press("v v")
	d.press("/ l e a d @ enter").shows("beta").lacks("alpha").press("esc o o o o").shows("by owner", "No owner (1)", "lead@example.com (2)")
	d.press("A").fill("not an address").shows("is not an address")
}

func TestOnlyAServerWithNoRecordInForceIsArchived(t *testing.T) {
	o := newOffice(t)
	o.draft("alpha", search)
	o.approved("beta", "gate", search)
	d := o.open("").press("* z").shows("beta has a record in force")
	d.require(len(got(o.Queue())) == 2, "one of the two was archived")
	d = o.open("").press("g z").shows("1 server ")
	d.require(len(got(o.Queue())) == 1, "alpha is still in the queue")
	d.press("v v").shows("[Archived]", "alpha").press("z").require(len(got(o.Queue())) == 2, "alpha did not come back")
}

func TestEachSelectedCommandNeedsItsOwnConsent(t *testing.T) {
	o := newOffice(t)
	for _, name := range []string{"agreed", "declined"} {
		spec := o.write(name+".json", got(records.Encode(sample.Spec{Tools: []records.RawJSON{search}})))
		got(o.Add(records.Server{Name: name, Launch: records.Launch{Command: childCommand("sample", spec)}}))
	}
	o.register("remote", search)
	d := o.open("").press("* r").shows("list agreed?").until("list declined?", "y").press("n").shows("declined: you did not agree")
	for _, row := range got(o.Queue()) {
		d.require(row.Captured == (row.Name != "declined"), "%s: captured is %t", row.Name, row.Captured)
	}
	d.press("esc w").choose("markdown").fill(o.path("all.md"))
	page := string(got(os.ReadFile(o.path("all.md"))))
	d.require(strings.Count(page, "# Admission record") == len(got(o.QueueWhere(review.Filter{}))), "the export is %s", page)
}

func TestCheckingAllAsksAboutEachCommandThatLacksConsent(t *testing.T) {
	o := newOffice(t)
	o.approved("remote", "gate", search)
	listing := o.write("tools.json", got(records.Encode(map[string][]records.RawJSON{"tools": {search}})))
	for _, name := range []string{"first", "second"} {
		spec := o.write(name+".json", got(records.Encode(sample.Spec{Tools: []records.RawJSON{search}})))
		got(o.Add(records.Server{Name: name, Launch: records.Launch{Command: childCommand("sample", spec)}}))
		got(o.Capture(t.Context(), name, review.Capture{Files: []string{listing}}))
		sheet := o.stored(name).Worksheet()
		sheet.ExecutionContext.Sandbox, sheet.ExecutionContext.PackageDigest = "none", "sha256:"+strings.Repeat("a", 64)
		sheet.Gaps.SourceReview = "It is a sample."
		got(o.ApplyWorksheet(name, got(records.Encode(sheet))))
		o.complete(name, "gate")
		got(o.Sign(name, review.Signing{Role: records.RoleSecurity}))
		got(o.As(owner).Sign(name, review.Signing{Role: records.RoleOwner}))
	}
	o.open("").press("R").shows("list first?").until("list second?", "y").until("0 failed", "y").lacks("check failed")
}

func TestASelectionCanBeSortedAndMovesNoColumn(t *testing.T) {
	o := newOffice(t)
	o.draft("alpha", search)
	o.draft("beta", search)
	d := o.open("").shows("space select").press("space o").shows("1 selected", "by name", "✓ alpha", "> beta")
	d.press("esc").lacks("selected")
}
