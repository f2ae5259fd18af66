package tui

import (
	"os"
	"strings"
	"testing"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

func TestTheNextStepOffersToCollectOnce(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	d := o.open("wiki").press("5").shows("index not assessed").press("s").shows("collect evidence on wiki")
	d.choose("Go on without").isOn(ui.Decide).press("s").isOn(ui.Decide)
	d.require(o.stored("wiki").Collection == nil, "it collected unasked")
	o.open("wiki").press("s enter").require(o.stored("wiki").Collected(), "nothing was collected")
}

func TestAFailedCheckComesFirstOnDecideAndSignUntilItIsWithdrawn(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	o.complete("wiki", "gate")
	got(o.EnterObservation("wiki", records.Observation{Check: "HUMAN_REVIEW", State: records.StateFailed, Note: "No prompt."}))
	first := o.stored("wiki").Questions("default")[4].Evidence[0]
	d := o.open("wiki").isOn(ui.Sign).shows("! failed")
	d.require(strings.HasSuffix(first.Text, "No prompt.") && !strings.Contains(first.Text, "HUMAN_REVIEW"), "question 5 starts with %v", first)
	d.press("5 tab").until("No prompt.", "j").press("x").shows("withdrawn").press("6").lacks("! failed")
}

func TestWithDefaultsOnlyWhatNobodyKnowsIsTyped(t *testing.T) {
	o := newOffice(t)
	for setting, value := range map[string]string{"default-point": "gate", "default-monitor": "6h", "default-term": "30d"} {
		got(o.SetPolicy(setting, value))
	}
	address := o.serve(sample.New(sample.Spec{Tools: []records.RawJSON{search}}))
	d := o.open("").press("a").fill("", address, "", "Platform team").choose("Outbound").fill("none")
	d.press("enter").isOn(ui.Read).readAll().choose("No").choose("No").isOn(ui.Sign)
	d.press("enter enter").shows("in a sentence for the domain owner").fill("Look things up").press("tab enter")
	pending := o.stored("127.0.0.1").Pending
	d.require(pending != nil && pending.Purpose == "Look things up" && !o.stored("127.0.0.1").ListsDiffer(), "signed: %+v", pending)
	d.require(pending.Monitor.Every.String() == "6h" && pending.ExpiresAt.Before(o.Now().AddDate(0, 0, 31)), "the terms are %+v", pending.Terms)
}

func TestTabCompletesAPathAndTheReplyIsProposed(t *testing.T) {
	o := newOffice(t)
	o.awaiting("wiki", "gate", search)
	must(os.Mkdir(o.path("outbox"), 0o700))
	o.write("outline.txt", nil)
	d := o.open("wiki").choose("request").press(o.path("ou") + " tab").shows("outbox outline.txt")
	d.press("b tab").fill("wiki.request.json").press("esc")
	request := got(review.OpenRequest(o.path("outbox/wiki.request.json")))
	got(request.Decide(owner, review.Signing{}))
	d.choose("Import the reply").press("enter").require(o.stored("wiki").Record != nil, "the reply was not imported")
}

func TestSecurityIsOfferedAKey(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	o.complete("wiki", "gate")
	r := o.root("wiki")
	r.options.Identities = nil
	_, fingerprint, err := review.SecurityKey()
	must(err)
	d := drive(t, r, 140, 44).choose("Sign as security").fill("wiki").shows("signers add", fingerprint)
	got(o.AddSigner(security, fingerprint, []records.Role{records.RoleSecurity}))
	d.require(o.stored("wiki").SignOffs()[0].Verification == records.Verified, "it stays unverified")
}

func TestUndoTakesBackAnEditOfTheLaunch(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	before := o.stored("wiki").Server.Launch.URL
	d := o.open("wiki").choose("Yes").choose("gate").choose("Launch").fill("/v2").press("esc u")
	c := o.stored("wiki")
	d.require(c.Server.Launch.URL == before && c.Answers().Enforced != nil, "the launch is %s", c.Server.Launch)
}

func TestTheReminderToExportEnds(t *testing.T) {
	o := newOffice(t)
	o.approved("wiki", "gate", search)
	o.open("").shows("export it").press("R").lacks("export it").shows("nothing to do")
}
