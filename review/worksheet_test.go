package review_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"mcpadmit/records"
	"mcpadmit/review"
)

func TestAWorksheetWrittenByHandApplies(t *testing.T) {
	s := newCompany(t).newSite()
	s.now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	s.draft("docs")
	c := s.captureTools("docs", "", search, poisoned)
	sheet := fmt.Sprintf(`{"server": "docs", "basis": %q, "operator": "Docs team", "purpose": "Search the wiki",
		"enforcement": {"point": "gate"},
		"executionContext": {"type": "remote", "outboundCredential": "OAuth, scope docs.read", "downstreamData": ["wiki"]},
		"answers": {"enforced": true, "local": false, "variesByContext": false, "steersAgent": false, "undeclaredBehavior": false},
		"findings": [{"id": %q, "check": "tool-shadowing", "tool": "search", "verdict": null, "reason": ""}],
		"contexts": [{"label": "default", "admit": true}], "gaps": {},
		"excludedTools": [], "readInFull": false, "monitor": {"every": "24h"}, "expiresAt": "2027-03-25"}`, c.Basis(), c.Findings[0].ID)
	if c = got(s.ApplyWorksheet("docs", []byte(sheet))); !c.Review.Decisions.ExpiresAt.Equal(time.Date(2027, 3, 25, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("it expires at %s", c.Review.Decisions.ExpiresAt)
	}
	s.blockedBy(review.BlockerUnread, review.BlockerUnsettled)

	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(sheet)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, same := range []string{"\uFEFF" + sheet, strings.ReplaceAll(sheet, "\n", "\r\n"), string(wide), fmt.Sprintf(`{"basis":%q}`, c.Basis())} {
		s.unchangedBy(func() { got(s.ApplyWorksheet("docs", []byte(same))) })
	}
}

func TestABadWorksheetChangesNothing(t *testing.T) {
	s := ready(t)
	stale := got(records.Encode(s.docs().Worksheet()))
	basis := s.captureTools("docs", "", fetch, poisoned).Basis()
	refused := func(document, words string) {
		t.Helper()
		s.unchangedBy(func() {
			_, err := s.ApplyWorksheet("docs", []byte(document))
			failsWith(t, err, records.ErrInvalid, words)
		})
	}
	for document, words := range map[string]string{string(stale): "stale", "": "", "null": "no basis", "[]": "cannot read", `{"basis"`: "cannot read"} {
		refused(document, words)
	}
	for field, words := range map[string]string{
		`"server": "other"`:                                        "is for other",
		`"purpse": "x"`:                                            "purpse",
		`"purpose": "twice"`:                                       "duplicate",
		`"enforcement": {"point": "hope"}`:                         "not an enforcement point",
		`"excludedTools": ["ntoes"]`:                               "ntoes",
		`"contexts": [{"label": "admin"}]`:                         "no context",
		`"findings": [{"id": "none"}]`:                             "no finding",
		`"effects": {"fetch": "burn"}`:                             "not an effect",
		`"monitor": {}`:                                            "monitor",
		`"expiresAt": "soon"`:                                      "soon",
		`"executionContext": {"credentials": ["KEY=value"]}`:       "only its name",
		`"rewrites": [{"tool": "ntoes", "description": ""}]`:       "ntoes",
		`"rewrites": [{"tool": "notes", "description": "\u200b"}]`: "hidden",
	} {
		refused(fmt.Sprintf(`{"basis": %q, "purpose": "New", "readInFull": true, %s}`, basis, field), words)
	}
}

func TestAWorksheetThatReopensKeepsItsExpiry(t *testing.T) {
	s := ready(t)
	entering(review.InputExpiry, "30d")(s)
	record := s.signBoth().Record
	c := s.set(func(w *review.Worksheet) { w.Purpose = "More" })
	if c.Review.Status != records.StatusDraft || !c.Review.Decisions.ExpiresAt.Equal(record.ExpiresAt) {
		t.Errorf("the review is %s until %s", c.Review.Status, c.Review.Decisions.ExpiresAt)
	}
}

func TestUndo(t *testing.T) {
	s := ready(t)
	s.captureTools("docs", "", fetch, poisoned)
	state := func(c *review.Case) string { return string(got(records.Encode(c.Worksheet()))) }
	for name, step := range map[string]func(site){
		"mark":     func(s site) { got(s.MarkRead("docs", s.docs().Contexts[0].Texts[0].Definition)) },
		"verdict":  editing(confirm),
		"left out": editing(leaveOutNotes),
		"operator": entering(review.InputOperator, "Others"),
		"launch":   entering(review.InputLaunch, "npx wiki@1.0.0"),
	} {
		before := s.docs()
		step(s)
		after := s.docs()
		if state(after) == state(before) || state(got(s.Undo(before, after))) != state(before) {
			t.Errorf("the %s was not made and taken back", name)
		}
	}
	before, after := s.docs(), s.set(ruleClass(records.ClassPoisoning, records.VerdictFalsePositive))
	s.set(ruleClass(records.ClassPoisoning, records.VerdictConfirmed))
	s.unchangedBy(func() {
		_, err := s.Undo(before, after)
		failsWith(t, err, records.ErrRefused, "changed since")
	})
}
