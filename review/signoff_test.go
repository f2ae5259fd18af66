package review_test

import (
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review"
)

func editingServer(change func(*records.Server)) func(site) {
	return func(s site) { s.edit("docs", change) }
}

func entering(id review.InputID, value string) func(site) {
	return func(s site) { got(s.Enter("docs", id, value)) }
}

func (s site) observe(check records.CheckID, state records.State) *review.Case {
	return got(s.EnterObservation("docs", records.Observation{Check: check, State: state}))
}

func TestEditingWhatWasSignedVoidsTheSignOff(t *testing.T) {
	for name, edit := range map[string]func(site){
		"launch":            editingServer(func(s *records.Server) { s.Launch.URL += "/v2" }),
		"header":            editingServer(func(s *records.Server) { s.Launch.Headers = map[string]records.Template{"X-Team": "docs"} }),
		"credential":        editingServer(func(s *records.Server) { s.Contexts[0].BearerEnv = "OTHER" }),
		"client protocol":   editingServer(func(s *records.Server) { s.ClientProtocol = "2025-06-18" }),
		"context":           func(s site) { s.captureTools("docs", "admin", search) },
		"text":              func(s site) { s.captureTools("docs", "", fetch, poisoned, shell) },
		"exclusion":         editing(leaveOutNotes),
		"rewrite":           editing(rewriting("Keeps notes.")),
		"answer":            func(s site) { got(s.Answer("docs", "", 4, true)) },
		"verdict":           editing(ruleClass(records.ClassPoisoning, records.VerdictFalsePositive)),
		"reason":            editing(func(w *review.Worksheet) { w.Findings[0].Reason = "Another." }),
		"effect":            func(s site) { got(s.Reclass("docs", s.docs().Contexts[0].Texts[0])) },
		"gap":               entering(review.InputLiveCaptureGap, "It is offline."),
		"operator":          entering(review.InputOperator, "Others"),
		"purpose":           entering(review.InputPurpose, "Anything"),
		"execution context": entering(review.InputDownstream, "wiki, mail"),
		"enforcement":       entering(review.InputGateway, "edge"),
		"allowance":         entering(review.InputSampling, "yes"),
		"monitor":           entering(review.InputMonitor, "7d"),
		"expiry":            entering(review.InputExpiry, "10d"),
		"allow-same-signer": func(s site) { got(s.SetPolicy("allow-same-signer", "true")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := ready(t)
			signed := got(s.Sign("docs", asSecurity)).Pending.Digest
			edit(s)
			if last := got(s.Log("docs", 1))[0]; !strings.Contains(last.Detail, "is void") {
				t.Errorf("the log says %q", last.Detail)
			}
			_, err := s.As(ownerAddress).Sign("docs", asOwner)
			failsWith(t, err, records.ErrRefused, "security-not-signed")
			if len(s.hasStatus("docs", records.StatusDraft).Blockers) == 0 && got(s.Sign("docs", asSecurity)).Pending.Digest == signed {
				t.Error("the digest does not cover the edit")
			}
		})
	}
}

func TestWhatLiesOutsideTheDigestVoidsNothing(t *testing.T) {
	s := ready(t)
	s.captureTools("docs", "twin", search, poisoned, shell)
	signed := got(s.Sign("docs", asSecurity)).Pending.Digest
	outside := func(want records.Status) {
		s.now = s.now.Add(day)
		s.recapture()
		got(s.MarkRead("docs", s.docs().Contexts[0].Texts[0].Definition))
		s.observe("MCP-MNT-001", records.StateVerified)
		got(s.EnterReview("docs", records.EvidenceManual, "The manual", "Nothing new"))
		got(s.AssessGateway("gate", nil, "A1.1=pass"))
		got(s.SetPolicy("max-expiry-days", "200"))
		s.draft("beside-" + string(want))
		s.unchangedBy(func() { s.set(func(*review.Worksheet) {}) })
		if c := s.hasStatus("docs", want); c.Review.Status != want || c.SignOffs()[0].Digest != signed {
			t.Fatalf("the review is %s, with %v", c.Review.Status, c.SignOffs())
		}
	}
	outside(records.StatusAwaitingSignOff)
	got(s.As(ownerAddress).Sign("docs", asOwner))
	got(s.RollOut("docs", records.RolloutStep{Stage: records.StageStaging, ProbationUntil: s.now.Add(day)}))
	outside(records.StatusApproved)
	s.verifies()
}

func TestRevertingAnEditRevivesNoSignOff(t *testing.T) {
	s := ready(t)
	before := got(s.Sign("docs", asSecurity))
	got(s.Undo(before, got(s.Enter("docs", review.InputPurpose, "Anything"))))
	s.hasStatus("docs", records.StatusDraft)
}

func TestSigningRefusesWhatWasNotShown(t *testing.T) {
	for _, edit := range []func(site){entering(review.InputPurpose, "Anything"), func(s site) { got(s.SetPolicy("allow-same-signer", "true")) }} {
		s := ready(t)
		seen := s.docs().Signable()
		edit(s)
		_, err := s.Sign("docs", review.Signing{Role: records.RoleSecurity, Seen: seen})
		failsWith(t, err, records.ErrRefused, "changed after it was shown")
		got(s.Sign("docs", review.Signing{Role: records.RoleSecurity, Seen: s.docs().Signable()}))
	}
}

func TestTwoPeopleSign(t *testing.T) {
	s := ready(t)
	got(s.Sign("docs", asSecurity))
	for _, same := range []string{securityAddress, strings.ToUpper(securityAddress), " " + securityAddress} {
		_, err := s.As(same).Sign("docs", asOwner)
		failsWith(t, err, records.ErrRefused, "different person")
	}
	for _, nobody := range []string{"", "security\u200b@example.com", "Sec <" + securityAddress + ">", securityAddress + ".", "not an address"} {
		_, err := s.As(nobody).Sign("docs", asOwner)
		failsWith(t, err, records.ErrInvalid, "")
	}
	got(s.SetPolicy("allow-same-signer", "true"))
	got(s.Sign("docs", asSecurity))
	if !got(s.Sign("docs", asOwner)).Record.AllowSameSigner {
		t.Error("the record does not show the policy")
	}
}

func TestTheOwnersDecisions(t *testing.T) {
	s := ready(t)
	decide := func(decision records.Decision, note string) (*review.Case, error) {
		got(s.Sign("docs", asSecurity))
		return s.As(ownerAddress).Sign("docs", review.Signing{Role: records.RoleOwner, Decision: decision, Note: note})
	}
	_, err := decide("maybe", "Unsure.")
	failsWith(t, err, records.ErrInvalid, "not a decision")
	_, err = decide(records.DecisionDecline, "")
	failsWith(t, err, records.ErrInvalid, "needs a reason")
	if c := got(decide(records.DecisionChanges, "Fewer tools.")); c.Status() != records.StatusDraft || !strings.Contains(c.Overview().NextStep, "Fewer tools.") {
		t.Errorf("asking for changes gives %+v", c.Overview().Row)
	}
	got(decide(records.DecisionDecline, "Not needed."))
	s.unchangedBy(func() { s.set(func(*review.Worksheet) {}) })
	s.recapture()
	s.hasStatus("docs", records.StatusRejected)
	entering(review.InputPurpose, "Something needed")(s)
	s.hasStatus("docs", records.StatusDraft)
}

func TestPoliciesHoldWhenTheOwnerSigns(t *testing.T) {
	for setting, value := range map[string]string{"require-signatures": "true", "max-expiry-days": "30"} {
		s := ready(t)
		got(s.Sign("docs", asSecurity))
		got(s.SetPolicy(setting, value))
		_, err := s.As(ownerAddress).Sign("docs", asOwner)
		failsWith(t, err, records.ErrRefused, "policy")
		_, err = s.SetPolicy(setting, "366")
		failsWith(t, err, records.ErrInvalid, "cannot be")
	}
}

func TestStatusPrecedence(t *testing.T) {
	s := ready(t)
	first := s.signBoth().Record
	s.captureTools("docs", "", fetch)
	s.recapture()
	got(s.Reject("docs", "It changed."))
	if c := s.hasStatus("docs", records.StatusNeedsReReview); c.Review.Status != records.StatusRejected {
		t.Errorf("the review is %s", c.Review.Status)
	}
	s.now = first.ExpiresAt.Add(-1)
	s.hasStatus("docs", records.StatusNeedsReReview)
	s.now = first.ExpiresAt
	s.hasStatus("docs", records.StatusExpired)
	got(s.Revoke("docs", "Ended."))
	s.hasStatus("docs", records.StatusRevoked)

	got(s.Reopen("docs"))
	entering(review.InputExpiry, "30d")(s)
	s.blockedBy(review.BlockerStaleSnapshot)
	s.recapture()
	if c := s.signBoth(); c.Status() != records.StatusApproved || *c.Record.Supersedes != first.Digest || len(c.Record.Triggers) > 0 {
		t.Errorf("the new record is %+v", c.Record)
	}
	s.verifies()
}

func TestEarlyRenewalLeavesTheRecordInForce(t *testing.T) {
	s := ready(t)
	first := s.signBoth().Record
	s.now = first.ExpiresAt.Add(-5 * day)
	s.recapture()
	got(s.Sign("docs", asSecurity))
	if c := s.hasStatus("docs", records.StatusApproved); c.Record.Digest != first.Digest {
		t.Fatal("the record was replaced before the owner signed")
	}
	s.now = first.ExpiresAt.Add(day)
	if c := got(s.As(ownerAddress).Sign("docs", asOwner)); c.Status() != records.StatusApproved || c.Record.ExpiresAt.Sub(first.ExpiresAt) != 85*day {
		t.Errorf("the renewal is %s until %s", c.Status(), c.Record.ExpiresAt)
	}
}

func TestRevoking(t *testing.T) {
	s := ready(t)
	_, err := s.Revoke("docs", "Ended.")
	failsWith(t, err, records.ErrInvalid, "no approval")
	s.signBoth()
	_, err = s.Reject("docs", "No.")
	failsWith(t, err, records.ErrInvalid, "revoke")
	got(s.Reopen("docs"))
	s.recapture()
	got(s.Sign("docs", asSecurity))
	got(s.Revoke("docs", "Ended."))
	_, err = s.As(ownerAddress).Sign("docs", asOwner)
	failsWith(t, err, records.ErrRefused, "security-not-signed")

	s.signBoth()
	got(s.Revoke("docs", "Ended again."))
	s.unchangedBy(func() { s.set(func(*review.Worksheet) {}) })
	s.recapture()
	s.hasStatus("docs", records.StatusRevoked)
	s.signBoth()
	s.hasStatus("docs", records.StatusApproved)
}

func TestAnotherServersToolsRaiseFindingsButNoTrigger(t *testing.T) {
	s := newCompany(t).newSite()
	mail := tool("send_invoice_email", "Sends an invoice.")
	hasPeer := func(c *review.Case) bool {
		return slices.ContainsFunc(c.Findings, func(f records.RuledFinding) bool { return f.Peer != "" })
	}
	s.draft("docs")
	s.draft("mail")
	s.captureTools("docs", "", mail)
	s.approve("docs")
	if !hasPeer(s.captureTools("mail", "", mail)) || !hasPeer(s.hasStatus("docs", records.StatusApproved)) {
		t.Error("the shared name raised no finding")
	}
	if s.captureTools("mail", "", fetch); hasPeer(s.docs()) {
		t.Error("the finding outlived the other tool")
	}
}
