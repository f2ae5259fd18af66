package tui

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/scoring/grade"
	"mcpadmit/tui/internal/ui"
)

func annotated(count int, readOnly bool) (tools []records.RawJSON) {
	for i := range count {
		tools = append(tools, records.RawJSON(fmt.Sprintf(
			`{"name":"page_%d","description":"Shows page %[1]d.","inputSchema":{"type":"object"},"annotations":{"idempotentHint":%t}}`, i, readOnly)))
	}
	return tools
}

func TestDriftIsFoundFrozenSettledOnceAndApprovedAgain(t *testing.T) {
	o := newOffice(t)
	server := o.approved("wiki", "claude-code", annotated(14, true)...)
	first := o.stored("wiki").Record.Digest
	d := o.open("").press("r").shows("1 unchanged")
	server.Replace(sample.Spec{Tools: annotated(14, false)})
	d.press("r").shows("1 changed", "exposed").press("enter").isOn(ui.Diff).shows("exposed", "idempotentHint", "14 tools")

	d.press("b").shows(o.stored("wiki").Server.Launch.URL).press("esc").require(o.stored("wiki").Freeze() == nil, "looking at the entry froze it")
	d.press("b y esc").require(o.stored("wiki").Freeze() == nil, "the key that copies elsewhere froze it")
	d.press("b y enter").shows("frozen").require(o.stored("wiki").Freeze() != nil, "no freeze is recorded")

	d.press("space").require(len(o.stored("wiki").Blockers) == 0, "one decision left %v", o.stored("wiki").Blockers)
	d.press("space").signAsSecurity("wiki").press("I").approve("wiki")
	record := o.stored("wiki").Record
	d.require(record.Status == records.StatusApproved && record.Digest != first && *record.Supersedes == first, "the record is %s", record.Status)
}

func TestAGateHoldsDriftAndTheRiskiestChangeComesFirst(t *testing.T) {
	o := newOffice(t)
	o.approved("wiki", "gate", tool("about", "Shows ten pages."), tool("weather", "Gives the forecast.")).
		Replace(sample.Spec{Tools: []records.RawJSON{tool("about", "Shows twenty pages."), poisoned}})
	d := o.open("").press("R enter").isOn(ui.Diff).shows("holding", "<IMPORTANT>").lacks("exposed")
	d.press("l").shows("Shows ten pages", "Shows twenty pages").press("v").shows("Shows ten pages", "Shows twenty pages")
	d.readAll().isOn(ui.Sign).require(len(o.stored("wiki").Blockers) == 0, "the diff left %v", o.stored("wiki").Blockers)
}

func TestAChangeIsSettledOnlyOnceDrawnAndNeverByAHeldKey(t *testing.T) {
	o := newOffice(t)
	o.drifted("wiki", []records.RawJSON{search}, []records.RawJSON{search, tool("long", longText(150))})
	d := o.open("wiki").isOn(ui.Diff).press("G space").keepDown(30)
	d.require(!o.wikiText("long").Read, "a held key settled it")
	d.press("space").require(o.wikiText("long").Read, "it cannot be settled")
}

func TestAnyTwoSnapshotsCanBeCompared(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", tool("lookup", "The earlier words."))
	o.captureSaved("wiki", "default", tool("lookup", "The later words."))
	o.open("wiki").press("4 p").choose("#1").choose("#2").shows("earlier words", "later words")
}

func TestVerdictsMoveTheReviewedGradeAndChecksJumpToTheirHits(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search, poisoned)
	before := *o.stored("wiki").Scores.Grade
	check, _ := grade.Lookup(o.wikiText("weather").Findings[0].Check)
	d := o.open("wiki").press("3 l 5").choose(check.Title).isOn(ui.Read).shows("<IMPORTANT>")
	d.press(strings.Repeat("f ", len(o.wikiText("weather").Findings)))
	after := o.stored("wiki").Scores.Grade
	d.require(*after.Reviewed.Score > *before.Reviewed.Score && *after.Score == *before.Score, "the grade went from %+v to %+v", before.Reviewed, after.Reviewed)
	reviewed := fmt.Sprintf("%s %d", after.Reviewed.Band, *after.Reviewed.Score)
	d.press("5").shows("reviewed "+reviewed, "ruled false").press("2").shows(reviewed)
}

func TestEvidenceEnteredInPlaceMovesTheTotals(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	o.complete("wiki", "gate")
	before := o.stored("wiki").Scores.Index.Score
	d := o.open("wiki").press("5 tab").choose("There is a place to review").fill("", "The operator's manual", "A person approves each write.").isOn(ui.Score)
	after := o.stored("wiki").Scores.Index.Score
	d.require(after > before, "the index stays at %d", after).shows(fmt.Sprintf("%d/100", after))
	d.press("2").shows(fmt.Sprint("index ", after))

	d.press("5 tab enter").fill("P4=80").isOn(ui.Score)
	result := o.stored("wiki").Scores.Gateway
	d.require(result != nil && result.Score > 0, "the gateway has %+v", result).shows("80%")
}

func TestEvidenceIsCollectedOnAKey(t *testing.T) {
	o := newOffice(t)
	o.draft("wiki", search)
	d := o.open("wiki").press("5 r")
	d.require(o.stored("wiki").Collection != nil && strings.Contains(d.text(), "Collectors"), "nothing was collected")
}

func TestAChangeCanBeFoundAndCopied(t *testing.T) {
	o := newOffice(t)
	o.drifted("wiki", []records.RawJSON{search, summary}, []records.RawJSON{tool("search_pages", "Searches the tracker."), tool("page_summary", "Gives the gist.")})
	d := o.open("wiki").isOn(ui.Diff)
	for _, word := range []string{"tracker", "gist"} {
		d.clipboard = new(strings.Builder)
		d.press("/").fill(word).press("y")
		encoded := strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(d.clipboard), "\x1b]52;c;"), "\a")
		d.require(strings.Contains(string(got(base64.StdEncoding.DecodeString(encoded))), word), "another change was copied")
	}
	d.press("/").fill("absent").shows("no changed text")
}
