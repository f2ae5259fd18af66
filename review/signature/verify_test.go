package signature_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review/internal/recordtest"
	"mcpadmit/review/signature"
)

func TestVerifyNamesWhatWasAltered(t *testing.T) {
	key := newKey(t)
	for want, alter := range map[string]func(*records.Record){
		"the text of edit was altered": func(r *records.Record) { r.Snapshots[0].Definitions[1].Body = `{"name":"edit"}` },
		"repeated or out of order":     func(r *records.Record) { slices.Reverse(r.Snapshots[0].Definitions) },
		"the entry for extra":          func(r *records.Record) { r.Snapshots[0].Tools["extra"] = r.Digest },
		"setSha256":                    func(r *records.Record) { r.Snapshots[0].SetSHA256 = r.Digest },
		"instructionsSha256":           func(r *records.Record) { r.Snapshots[0].Definitions = r.Snapshots[0].Definitions[1:] },
		"the rewrite of edit": func(r *records.Record) {
			r.Rewrites[0].Served = recordtest.Define(t, records.KindTool, `{"name":"edit","description":"Edits.","title":"x"}`)
		},
		"the terms were altered":     func(r *records.Record) { r.ExpiresAt = r.ExpiresAt.AddDate(1, 0, 0) },
		"until security signs":       func(r *records.Record) { r.Status, r.Digest, r.Approvals = records.StatusDraft, "", nil },
		"is for other terms":         func(r *records.Record) { r.Purpose = "other"; r.Digest = r.ComputeDigest() },
		"no approval in the role":    func(r *records.Record) { r.Approvals[1].Decision = records.DecisionDecline },
		"signed in both roles":       func(r *records.Record) { r.Approvals[1].By = strings.ToUpper(recordtest.Security) },
		"one key signed":             func(r *records.Record) { must(t, errors.Join(key.Sign(&r.Approvals[0]), key.Sign(&r.Approvals[1]))) },
		"labelled verified":          func(r *records.Record) { r.Approvals[0].Verification = records.Verified },
		`status "active" is unknown`: func(r *records.Record) { r.Status = "active" },
	} {
		record := recordtest.Approved(t, "docs", recordtest.Rewritten(t, "Edits."))
		alter(&record)
		report := signature.VerifyRecord(record, nil)
		if err := report.Err(); !errors.Is(err, records.ErrRefused) || !strings.Contains(err.Error(), want) || report.Approved {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyTwoTrustedKeysMakeARecordTrusted(t *testing.T) {
	record := recordtest.Approved(t, "docs", recordtest.Rewritten(t, "Edits."))
	if report := signature.VerifyRecord(record, nil); !report.Approved || report.Trusted {
		t.Errorf("an unsigned record: %+v", report)
	}
	var signers []records.Signer
	for i := range record.Approvals {
		key := newKey(t)
		must(t, key.Sign(&record.Approvals[i]))
		signers = append(signers, records.Signer{Identity: record.Approvals[i].By, PublicKey: key.PublicKey()})
	}
	for known := range 3 {
		if report := signature.VerifyRecord(record, signers[:known]); !report.Approved || report.Trusted != (known == 2) {
			t.Errorf("with %d known keys: %+v", known, report)
		}
	}
	record.Status, record.Approvals = records.StatusAwaitingSignOff, record.Approvals[:1]
	if report := signature.VerifyRecord(record, signers); !report.Intact() || report.Approved || report.Trusted {
		t.Errorf("a record that awaits the owner: %+v", report)
	}
	alone := recordtest.Approved(t, "docs", func(r *records.Record) { r.AllowSameSigner = true })
	alone.Approvals[1].By = recordtest.Security
	must(t, signature.VerifyRecord(alone, nil).Err())
}
