package tui

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/kballard/go-shellquote"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

// readAll reads on until the reader is done, and dismisses each open hit.
func (d *driver) readAll() *driver {
	d.Helper()
	for steps := 0; d.current == ui.Read || d.current == ui.Diff; steps++ {
		if d.press("space").require(steps < 100, "the reading never ended").has("a hit is open") {
			d.press("f")
		}
	}
	return d
}

func (d *driver) signAsSecurity(name string) *driver {
	d.Helper()
	return d.isOn(ui.Sign).choose("Sign as security").fill(name).isOn(ui.Sign)
}

func (d *driver) approve(name string) *driver {
	d.Helper()
	return d.press("space space").choose("Approve").fill(name)
}

func TestARemoteServerIsAdmittedByKeysAlone(t *testing.T) {
	o := newOffice(t)
	tools := []records.RawJSON{search, poisoned, tool("notes", "Keeps notes. "+poison)}
	server := sample.New(sample.Spec{Tools: tools, Instructions: "A wiki."})
	d := o.open("").press("a").fill("wiki", o.serve(server), "", "Platform team").isOn(ui.Decide)
	d.choose("Yes").choose("gate").choose("Outbound").fill("none").choose("No: one list").isOn(ui.Read)

	for _, name := range []string{"notes", "weather"} {
		d.press("/").fill(name).press("esc")
		for slices.ContainsFunc(o.wikiText(name).Findings, review.IsOpen) {
			before := o.stored("wiki").Progress()
			d.press("t").require(o.stored("wiki").Progress() != before, "t settled nothing")
		}
	}
	d.press("x /").fill("notes").press("esc E ctrl+u").fill("Keeps notes.").isOn(ui.Read)
	d.readAll().isOn(ui.Decide).choose("No").shows("unavailable")
	d.choose("serve only").choose("No").isOn(ui.Sign).choose("Expir").fill("30d").choose("Purpose").fill("Look things up")
	d.choose("Sign as security").fill("wrong")
	d.require(o.stored("wiki").Status() == records.StatusDraft, "another word signed")
	d.press("esc").signAsSecurity("wiki").approve("wiki")
	d.require(o.stored("wiki").Status() == records.StatusAwaitingSignOff && len(d.dialogs) == 1, "one person signed in both roles")
	d.press("esc I").approve("wiki").isOn(ui.Sign)
	d.choose("Export").choose("record").fill(o.path("wiki.json")).shows("wrote")

	var record records.Record
	must(json.Unmarshal(got(os.ReadFile(o.path("wiki.json"))), &record))
	hashed := got(review.HashFiles("default", []string{o.write("tools.json", got(records.Encode(tools)))}, nil))
	exported := string(got(records.Encode(record)))
	for _, want := range []string{string(hashed.SetSHA256), string(hashed.Tools["weather"].SHA256), string(hashed.Tools["notes"].SHA256), "Look things up"} {
		d.require(strings.Contains(exported, want), "the record lacks %s", want)
	}
	verified := got(review.Verify(review.Options{Path: o.Path()}, review.Verifying{Path: o.path("wiki.json")}))
	d.require(verified.OK && record.Status == records.StatusApproved && record.Digest == o.stored("wiki").Record.Digest, "exported %s: %v", record.Status, verified.Problems)
	d.require(record.Approvals[0].By == security && record.Approvals[1].By == owner, "signed by %v", record.Approvals)
	d.require(record.ExpiresAt.After(o.Now().AddDate(0, 0, 29)) && record.ExpiresAt.Before(o.Now().AddDate(0, 0, 31)), "it expires at %v", record.ExpiresAt)
	d.require(o.wikiText("weather").Excluded && *o.wikiText("notes").Rewrite == "Keeps notes.", "the poisoned text is still served")
	d.require(server.Calls() == 0, "a tool was called")
}

func TestALocalServerStartsOnlyAfterConsentAndIsAdmitted(t *testing.T) {
	o := newOffice(t)
	command := childCommand("sample", o.write("spec.json", got(records.Encode(sample.Spec{Tools: []records.RawJSON{search, summary}}))))
	d := o.open("").press("a").fill("local", shellquote.Join(command...)).shows("run this command", childFlag)
	captured := func() bool { return o.stored("local").Overview().Captured }
	d.strike(keyOf("y"), d.ignoreUntil.Sub(d.clock)-1)
	d.settle().require(!captured(), "a key that was on its way agreed")
	d.clock = d.clock.AddDate(0, 0, 1)
	d.press("enter esc").require(!captured() && len(d.dialogs) == 0, "enter or esc agreed")

	d.press("r").until("run it", "space").press("y").isOn(ui.Decide).require(captured(), "nothing was captured")
	d.choose("Yes").choose("gate").choose("Sandbox").choose("another").fill("a container")
	if o.blocks("local", review.BlockerMissingInput) {
		d.fill("sha256:" + strings.Repeat("a", 64))
	}
	d.choose("No: one list").readAll().choose("No").choose("No")
	d.require(o.blocks("local", review.BlockerNoSourceReview), "local code needs no source review")
	d.press("enter").fill("Read all of it.").choose("Purpose").fill("Search").signAsSecurity("local").press("I").approve("local")
	record := o.stored("local").Record
	d.require(record != nil && slices.Equal(record.Launch.Command, command), "the record is %+v", record)
}

func TestSomeoneUnnamedIsAskedWhoTheyAreAndGoesOn(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	o.complete("wiki", "gate")
	unnamed := func() *driver {
		r := o.root("wiki")
		r.options.Identities, r.state.Actor = nil, ""
		return drive(t, r, 140, 44)
	}
	unnamed().choose("Sign as security").fill("").shows("who is at the keyboard").fill("first@example.com").shows("You sign as first@").fill("wiki")
	unnamed().press("space space").choose("Approve").fill("second@example.com").fill("wiki")
	d := unnamed().choose("Revoke").fill("third@example.com").fill("Breach")
	record := o.stored("wiki").Record
	by := []string{record.Approvals[0].By, record.Approvals[1].By, record.Revocation.By}
	d.require(slices.Equal(by, []string{"first@example.com", "second@example.com", "third@example.com"}), "decided by %v", by)
}

func TestTheOwnerAsksForChangesOrDeclines(t *testing.T) {
	for choice, want := range map[string]records.Status{"Ask for changes": records.StatusDraft, "Decline": records.StatusRejected} {
		t.Run(choice, func(t *testing.T) {
			o := newOffice(t)
			o.awaiting("wiki", "gate", search)
			d := o.open("wiki").isOn(ui.Sign).press("I").choose(choice).fill("")
			d.require(o.stored("wiki").Status() == records.StatusAwaitingSignOff, "no reason was needed")
			d.fill("Too broad").isOn(ui.Sign).shows("Too broad")
			d.require(o.stored("wiki").Status() == want, "the status is %s", o.stored("wiki").Status())
		})
	}
}

func TestSecurityRejectsAndTheReviewCanBeReopened(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", poisoned)
	d := o.open("wiki").press("X").fill("Poisoned").isOn(ui.Queue)
	rejection := o.stored("wiki").Review.Rejection
	d.require(rejection != nil && rejection.Reason == "Poisoned", "the rejection is %v", rejection)
	d.press("enter").isOn(ui.Sign).press("enter y").isOn(ui.Decide).require(o.stored("wiki").Status() == records.StatusDraft, "it is still rejected")
}

func TestNoSingleKeyVoidsASignOff(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search, summary)
	o.complete("wiki", "gate")
	signed := func() bool { return o.stored("wiki").Status() == records.StatusAwaitingSignOff }
	d := o.open("wiki").press("3 x 6").signAsSecurity("wiki").press("u").shows("nothing to undo")
	for _, key := range []string{"m", "x"} {
		d.press("3 "+key).shows("voids that sign-off").press("esc").require(signed(), "%s voided it", key)
	}
	d.press("m y").shows("draft again").require(!signed(), "the change was not made")
}

func TestRolloutAndRevocation(t *testing.T) {
	o := newOffice(t)
	o.approved("wiki", "gate", search)
	d := o.open("wiki").choose("rollout").fill("", "7d")
	rollout := o.stored("wiki").Record.Rollout
	d.require(len(rollout) == 1 && rollout[0].Stage == records.StageStaging, "the rollout is %v", rollout)
	d.choose("Revoke").fill("Breach").require(o.stored("wiki").Status() == records.StatusRevoked, "it is not revoked")
}

func TestTheOwnerMustHaveSeenTheWholeSummary(t *testing.T) {
	o := newOffice(t)
	o.awaiting("wiki", "gate", search)
	d := drive(t, o.root(""), 60, 16).press("I enter").choose("Approve").isOn(ui.Sign)
	d.until("type wiki", "enter").fill("wiki").require(o.stored("wiki").Status() == records.StatusApproved, "it is not approved")
}

func TestARequestIsAnsweredWithNoDatabaseAndImported(t *testing.T) {
	o := newOffice(t)
	o.awaiting("wiki", "gate", search)
	reviewer := o.open("wiki").choose("request").fill(o.path("wiki.request.json")).press("esc")

	request := got(review.OpenRequest(o.path("wiki.request.json")))
	d := drive(t, got(newRequest(t.Context(), request, Options{Actor: owner})), 140, 44).shows("Search the wiki", security)
	d.press("1 3 a s u enter").shows("search_pages").press("esc")
	_, err := os.Stat(request.ReplyPath())
	d.require(err != nil, "a decision was preselected")
	d.approve("wiki").shows("saved")

	reviewer.press("1 i").fill(request.ReplyPath())
	record := o.stored("wiki").Record
	reviewer.require(record != nil && record.Approvals[1].By == owner, "the record is %+v", record)
}

func TestEachBlockerJumpsToItsCure(t *testing.T) {
	enter := func(id review.InputID, value string) func(office) {
		return func(o office) { got(o.Enter("wiki", id, value)) }
	}
	answer := func(question int, yes bool) func(office) {
		return func(o office) { got(o.Answer("wiki", "default", question, yes)) }
	}
	list := func(tools ...records.RawJSON) func(office) {
		return func(o office) { o.captureSaved("wiki", "default", tools...) }
	}
	confirm := func(o office) {
		list(search, poisoned)(o)
		for _, finding := range o.wikiText("weather").Findings {
			got(o.Rule("wiki", []records.FindingID{finding.ID}, records.VerdictConfirmed, "Right."))
		}
	}
	edit := func(change func(office, *records.Server)) func(office) {
		return func(o office) { got(o.Edit("wiki", func(s *records.Server) error { change(o, s); return nil })) }
	}
	keys := func(names string) func(*driver) { return func(d *driver) { d.press(names) } }
	choose := func(label string) func(*driver) { return func(d *driver) { d.choose(label) } }
	typed := func(text string) func(*driver) { return func(d *driver) { d.press("enter ctrl+u").fill(text) } }
	for code, test := range map[review.BlockerCode]struct {
		cause func(office)
		cure  func(*driver)
	}{
		review.BlockerRejected:    {func(o office) { got(o.Reject("wiki", "No.")) }, keys("y")},
		review.BlockerNoSnapshot:  {edit(func(_ office, s *records.Server) { review.SetContext(s, records.Context{Label: "admin"}) }), keys("")},
		review.BlockerOtherLaunch: {edit(func(_ office, s *records.Server) { s.Launch.URL += "/v2" }), keys("")},
		review.BlockerNoContext:   {func(o office) { got(o.Admit("wiki", "default", false)) }, choose("Admit context")},
		review.BlockerStaleSnapshot: {func(o office) {
			got(o.Sign("wiki", review.Signing{Role: records.RoleSecurity}))
			got(o.As(owner).Sign("wiki", review.Signing{Role: records.RoleOwner}))
			got(o.Reopen("wiki"))
		}, keys("")},
		review.BlockerSubmittedHash: {func(o office) {
			submitted := map[string]records.Hash{"default": o.stored("wiki").Contexts[0].Snapshot.Listing.SetSHA256()}
			list(summary)(o)
			edit(func(_ office, s *records.Server) { s.SubmittedSHA256 = submitted })(o)
		}, keys("")},
		review.BlockerUnanswered: {func(o office) {
			sheet := o.stored("wiki").Worksheet()
			sheet.Answers.UndeclaredBehavior = nil
			got(o.ApplyWorksheet("wiki", got(records.Encode(sheet))))
		}, choose("No")},
		review.BlockerPublicCache: {func(o office) {
			public := strings.NewReader(`{"tools": [` + string(summary) + `], "cacheScope": "public"}`)
			got(o.Capture(o.tb.Context(), "wiki", review.Capture{Context: records.Context{Label: "admin"}, Files: []string{"-"}, Stdin: public}))
		}, keys("r")},
		review.BlockerNotEnforced:  {answer(1, false), choose("Yes")},
		review.BlockerMissingInput: {enter(review.InputOutbound, ""), typed("none")},
		review.BlockerWrongAnswer:  {confirm, choose("serve only")},
		review.BlockerNotNarrowed:  {answer(5, true), choose("No")},
		review.BlockerUnread:       {list(search, summary), keys("space")},
		review.BlockerUnsettled:    {list(search, poisoned), keys("f f f")},
		review.BlockerConfirmed:    {confirm, keys("x")},
		review.BlockerUnacknowledged: {list(search, records.RawJSON(`{"name":"run_shell","description":"Runs a shell command.",
			"inputSchema":{"type":"object","properties":{"command":{"type":"string"}}}}`)), keys("t t t t")},
		review.BlockerCannotServe:     {func(o office) { enter(review.InputPoint, "codex")(o); answer(4, true)(o) }, choose("No")},
		review.BlockerNoLiveCapture:   {func(o office) { enter(review.InputPoint, "codex")(o); list(summary)(o) }, typed("It is behind a firewall.")},
		review.BlockerUnpinnedCommand: {enter(review.InputLaunch, "npx -y wiki-server@latest"), typed("npx -y wiki-server@1.0.0")},
		review.BlockerNoSourceReview:  {enter(review.InputLaunch, "npx -y wiki-server@1.0.0"), typed("Read all of it.")},
		review.BlockerExpiry:          {func(o office) { got(o.SetPolicy("max-expiry-days", "10")) }, func(d *driver) { d.fill("5d") }},
	} {
		t.Run(string(code), func(t *testing.T) {
			o := newOffice(t)
			o.draft("wiki", search)
			o.complete("wiki", "gate")
			test.cause(o)
			d := o.open("").press("6")
			at := slices.IndexFunc(o.stored("wiki").Blockers, func(blocker review.Blocker) bool { return blocker.Code == code })
			d.require(at >= 0, "nothing blocks so").press(strings.Repeat("j ", at) + "enter")
			test.cure(d)
			d.require(!o.blocks("wiki", code), "it still blocks")
		})
	}
}
