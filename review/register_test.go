package review_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/internal/exchange"
)

const aDay = 24 * time.Hour

// aQuarter has one server that is added, signed, approved, drifts, is approved anew and is revoked,
// ten days apart. It gives the time just after each step, and the two records.
func aQuarter(t *testing.T, purpose string) (s site, after []time.Time, first, second records.Record) {
	s = newCompany(t).trustingSite()
	s.now = goldenTime
	withPurpose := func(sheet *review.Worksheet) { sheet.Purpose = purpose }
	for _, step := range []func(){
		func() { s.draft("docs") },
		func() { s.signForSecurity("docs", withPurpose) },
		func() {
			first = *got(s.As(ownerAddress).Sign("docs", review.Signing{Role: records.RoleOwner, KeyPath: s.ownerKey})).Record
		},
		func() { s.captureSaved("docs", "Searches every wiki.") },
		func() { second = s.approve("docs", withPurpose) },
		func() { got(s.Revoke("docs", "The contract ended.")) },
	} {
		step()
		after, s.now = append(after, s.now.Add(time.Hour)), s.now.Add(10*aDay)
	}
	return s, after, first, second
}

func TestThePastIsShownAsItWas(t *testing.T) {
	s, after, first, _ := aQuarter(t, "Search the wiki")
	if rows := got(s.AsOf(goldenTime.Add(-aDay)).Queue()); len(rows) > 0 {
		t.Errorf("before it was added, the queue has %+v", rows)
	}
	_, err := s.AsOf(goldenTime.Add(-aDay)).Case("docs")
	failsWith(t, err, records.ErrInvalid, "was not registered until 2026-12-01")
	for i, want := range []records.Status{
		records.StatusDraft, records.StatusAwaitingSignOff, records.StatusApproved,
		records.StatusNeedsReReview, records.StatusApproved, records.StatusRevoked,
	} {
		if row := got(s.AsOf(after[i]).Queue())[0]; row.Status != want {
			t.Errorf("after step %d it is %s, want %s", i, row.Status, want)
		}
	}
	if c := got(s.AsOf(after[2]).Case("docs")); c.Record.Digest != first.Digest || c.Contexts[0].Snapshot.ID != 1 || len(c.Blockers) > 0 {
		t.Errorf("after the first approval it has %+v", c.Overview())
	}
	s.hasStatus("docs", records.StatusRevoked)
}

func TestThePastKeepsItsRefusalsAndItsPeople(t *testing.T) {
	s := newCompany(t).trustingSite()
	s.now = goldenTime
	decide := func(decision records.Decision) func() {
		return func() {
			s.signForSecurity("docs")
			signing := review.Signing{Role: records.RoleOwner, KeyPath: s.ownerKey, Decision: decision, Note: "Too much."}
			got(s.As(ownerAddress).Sign("docs", signing))
		}
	}
	assign := func(owner string) func() {
		return func() { s.edit("docs", func(server *records.Server) { server.Team.Owner = owner }) }
	}
	rename := func(operator string) func() {
		return func() { s.edit("docs", func(server *records.Server) { server.Operator = operator }) }
	}
	archive := func(archived bool) func() {
		return func() { got(0, s.Archive([]string{"docs"}, archived)) }
	}
	describe := func(w *review.Workbench) string {
		c := got(w.Case("docs"))
		text := fmt.Sprint(c.Status(), c.Server.Team)
		for _, said := range []*records.Statement{c.Review.Rejection, c.Review.ChangesAsked} {
			if said != nil {
				text += said.By + said.Reason
			}
		}
		return text
	}
	var was []string
	for _, step := range []func(){
		func() {
			team := records.Team{Reviewer: "first@example.com"}
			got(s.Add(records.Server{Name: "docs", Launch: records.Launch{URL: "https://example.com/mcp"}, Team: team}))
		},
		func() { s.captureSaved("docs", "Searches the wiki.") },
		func() { got(s.Reject("docs", "Not needed.")) },
		assign("lead@example.com"), archive(true), archive(false), rename("Wiki team"),
		decide(records.DecisionChanges), assign(""), decide(records.DecisionDecline), assign(ownerAddress),
		rename("Another team"), decide(records.DecisionApprove),
	} {
		step()
		was, s.now = append(was, describe(s.At(s.now))), s.now.Add(aDay)
	}
	for i, want := range was {
		if shown := describe(s.AsOf(goldenTime.Add(time.Duration(i)*aDay + time.Hour))); shown != want {
			t.Errorf("after step %d it was %q, and is shown as %q", i, want, shown)
		}
	}
}

func TestTheRegisterHasEveryRecordWithItsFate(t *testing.T) {
	s, after, first, second := aQuarter(t, "Search the wiki")
	all := got(s.Register(review.Period{})).Records
	if len(all) != 2 || all[0].Digest != first.Digest || all[0].Status != records.StatusSuperseded || all[0].SupersededBy != second.Digest ||
		all[0].Owner.By != ownerAddress || !strings.HasSuffix(all[1].Fate, "The contract ended.") || len(all[1].Attention) > 0 {
		t.Fatalf("got %+v", all)
	}
	for period, want := range map[review.Period]int{
		{Until: after[1]}: 0, {Until: after[2]}: 1, {Since: after[3], Until: after[4]}: 2, {Since: after[4]}: 1, {Since: after[5]}: 0,
	} {
		if found := got(s.Register(period)).Records; len(found) != want {
			t.Errorf("%v has %d records, want %d", period, len(found), want)
		}
	}
	s.draft("wiki")
	s.securityKey = ""
	s.approve("wiki")
	s.now = s.now.Add(80 * aDay)
	var titles []string
	for _, line := range got(s.Register(review.Period{})).Attention() {
		titles = append(titles, line.Title+": "+strings.Join(line.Servers, " "))
	}
	if text := strings.Join(titles, "; "); text != "Expiring: wiki; Monitor overdue: wiki; Unsigned: wiki" {
		t.Errorf("got %s", text)
	}
}

func TestAnyPastRecordCanBeExported(t *testing.T) {
	s, _, first, _ := aQuarter(t, "Search the wiki")
	exported := got(s.Export([]string{"docs"}, review.Exporting{Digest: first.Digest.Short()})).Body
	if record := got(exchange.ReadRecords(exported))[0]; record.ComputeDigest() != first.Digest || record.Status != records.StatusSuperseded {
		t.Errorf("got %s, which is %s", record.Digest, record.Status)
	}
	if verified := got(review.Verify(review.Options{Path: s.Path()}, review.Verifying{Path: s.write(exported)})); !verified.OK {
		t.Error(verified.Problems)
	}
	for words, options := range map[string]review.Exporting{
		"never had": {Digest: "00000000"}, "too short": {Digest: "0"}, "is superseded": {Digest: string(first.Digest), Format: "gate"},
	} {
		_, err := s.Export([]string{"docs"}, options)
		failsWith(t, err, records.ErrInvalid, words)
	}
}

func TestOutsideTextStaysTextInEveryPage(t *testing.T) {
	const hostile = "=1+1 <script>x</script> [a](https://example.com) \u202e"
	s, _, _, _ := aQuarter(t, hostile)
	register := got(s.Register(review.Period{}))
	if cell := got(csv.NewReader(bytes.NewReader(register.CSV())).ReadAll())[1][2]; !strings.HasPrefix(cell, "'=1+1") {
		t.Errorf("the cell is %q", cell)
	}
	for name, page := range map[string][]byte{"html": register.HTML(), "record": s.exported("docs", "html"), "markdown": register.Markdown()} {
		text := string(page)
		if !strings.Contains(text, "U+202E") || strings.Contains(text, "<script>") || name == "markdown" && strings.Contains(text, "[a](") {
			t.Errorf("%s: %s", name, text)
		}
	}
}

func TestTheLogIsFilteredByPersonAndDate(t *testing.T) {
	s, after, _, _ := aQuarter(t, "Search the wiki")
	for filter, want := range map[review.LogFilter]string{
		{By: "Owner@example.com"}:                                  "sign sign",
		{By: ownerAddress, Period: review.Period{Since: after[2]}}: "sign",
		{Period: review.Period{Since: after[4]}}:                   "revoke",
		{Period: review.Period{Until: after[0]}, Limit: 1}:         "capture",
	} {
		var actions []string
		for _, entry := range got(s.FilterLog(filter)) {
			actions = append(actions, entry.Action)
		}
		if strings.Join(actions, " ") != want {
			t.Errorf("%+v gives %v, want %s", filter, actions, want)
		}
	}
}
