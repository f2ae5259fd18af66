// Package register lists every record that was ever in force, for an auditor.
package register

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/phrase"
)

// Period is a span of time that includes its ends. A zero end is open.
type Period struct {
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// Overlaps reports whether the period has any moment from one time to another.
func (p Period) Overlaps(from, to time.Time) bool {
	return !to.Before(p.Since) && (p.Until.IsZero() || !from.After(p.Until))
}

// Register is the records that were in force at some time in a period, by server and then by age.
type Register struct {
	At      time.Time `json:"at"`
	Period  `json:",inline"`
	Records []Entry `json:"records"`
}

// Concern is a reason why a record in force needs attention.
type Concern string

// The concerns, most urgent first.
const (
	Drifted        Concern = "drifted"
	Expired        Concern = "expired"
	Expiring       Concern = "expiring"
	CheckFailed    Concern = "check-failed"
	MonitorOverdue Concern = "monitor-overdue"
	Unsigned       Concern = "unsigned"
	Unlocked       Concern = "unlocked"
)

// Entry is one record. Its texts can come from outside.
type Entry struct {
	Server      string         `json:"server"`
	Digest      records.Hash   `json:"digest"`
	Status      records.Status `json:"status"`
	Purpose     string         `json:"purpose"`
	Security    Signer         `json:"security"`
	Owner       Signer         `json:"owner"`
	ExpiresAt   time.Time      `json:"expiresAt"`
	Enforcement records.Point  `json:"enforcement"`
	Gaps        []string       `json:"gaps"`
	// EndedAt is when the record was revoked, was superseded or expired, whichever came first.
	EndedAt      time.Time    `json:"endedAt,omitzero"`
	SupersededBy records.Hash `json:"supersededBy,omitzero"`
	// Fate says in words what became of the record.
	Fate      string    `json:"fate"`
	Attention []Concern `json:"attention"`
}

// Signer is who approved a record in one role.
type Signer struct {
	By           string               `json:"by"`
	At           time.Time            `json:"at"`
	Verification records.Verification `json:"verification"`
}

// Read makes the register of a database.
func Read(l *ledger.Ledger, period Period) (Register, error) {
	register := Register{At: l.Now(), Period: period}
	summaries, err := l.Summaries(false)
	if err != nil {
		return register, err
	}
	err = l.Read(func(tx *store.Tx) error {
		for _, summary := range summaries {
			history := ledger.History(tx, summary.Name)
			for i, past := range history {
				entry := newEntry(past)
				if i+1 < len(history) {
					entry.supersede(history[i+1])
				} else {
					entry.follow(past, summary, register.At)
				}
				if period.Overlaps(entry.Owner.At, cmp.Or(entry.EndedAt, entry.ExpiresAt)) {
					register.Records = append(register.Records, entry)
				}
			}
		}
		return nil
	})
	return register, err
}

func newEntry(record records.Record) Entry {
	entry := Entry{
		Server: record.Server, Digest: record.Digest, Purpose: record.Purpose, ExpiresAt: record.ExpiresAt,
		Enforcement: record.Enforcement.Point,
	}
	for _, signOff := range record.Approvals {
		signer := Signer{signOff.By, signOff.At, cmp.Or(signOff.Verification, records.Unverified)}
		if signOff.Role == records.RoleSecurity {
			entry.Security = signer
		} else {
			entry.Owner = signer
		}
	}
	gaps := record.Gaps
	for _, gap := range [][2]string{
		{"no source review", gaps.SourceReview}, {"code passed over", gaps.CodeUnread}, {"not listed live", gaps.LiveCapture},
	} {
		if gap[1] != "" {
			entry.Gaps = append(entry.Gaps, gap[0]+": "+gap[1])
		}
	}
	if revoked := record.Revocation; revoked != nil {
		entry.end(revoked.At, fmt.Sprintf("revoked on %s by %s: %s", phrase.Date(revoked.At), revoked.By, revoked.Reason))
	}
	return entry
}

// end adds one way in which the record ended.
func (e *Entry) end(at time.Time, how string) {
	if e.Fate != "" {
		how = e.Fate + "; " + how
	}
	e.Fate = how
	if e.EndedAt.IsZero() || at.Before(e.EndedAt) {
		e.EndedAt = at
	}
}

func (e *Entry) supersede(next records.Record) {
	at := admission.ApprovedAt(next)
	if e.Fate == "" && e.ExpiresAt.Before(at) {
		e.end(e.ExpiresAt, "expired on "+phrase.Date(e.ExpiresAt))
	}
	e.Status, e.SupersededBy = records.StatusSuperseded, next.Digest
	e.end(at, fmt.Sprintf("superseded on %s by %s", phrase.Date(at), next.Digest.Short()))
}

// follow gives a server's newest record its present state.
func (e *Entry) follow(record records.Record, summary admission.Summary, now time.Time) {
	row := summary.RowAt(now)
	e.Status = row.Status
	switch row.Status {
	case records.StatusRevoked:
		return
	case records.StatusExpired:
		e.end(e.ExpiresAt, "expired on "+phrase.Date(e.ExpiresAt))
		if !row.Archived {
			e.Attention = []Concern{Expired}
		}
		return
	case records.StatusNeedsReReview:
		e.Fate = "needs re-review: " + summary.Changes
	default:
		e.Fate = "in force"
	}
	installed, packaged := record.Launch.Package()
	applies := map[Concern]bool{
		Drifted: row.Status == records.StatusNeedsReReview, Expiring: row.ExpiresSoon, MonitorOverdue: row.MonitorOverdue,
		CheckFailed: row.LastCheck != nil && row.LastCheck.Result == records.CheckFailed,
		Unsigned:    e.Security.Verification != records.Verified || e.Owner.Verification != records.Verified,
		Unlocked:    packaged && installed.Ecosystem != records.EcosystemOCI && record.Launch.Tree == "",
	}
	for _, concern := range concerns {
		if applies[concern.Concern] {
			e.Attention = append(e.Attention, concern.Concern)
		}
	}
}

type describedConcern struct {
	Concern
	title, meaning string
}

var concerns = []describedConcern{
	{Drifted, "Drifted", "changed since approval, and waits for a new review"},
	{Expired, "Expired", "the approval has ended, and was not renewed or revoked"},
	{Expiring, "Expiring", "the approval ends within 14 days"},
	{CheckFailed, "Check failed", "the last check got no answer"},
	{MonitorOverdue, "Monitor overdue", "not checked as often as its record says"},
	{Unsigned, "Unsigned", "a sign-off has no signature by a trusted key"},
	{Unlocked, "Unlocked", "its dependencies can change with no review"},
}

// serversWith names the servers that have a concern.
func (r Register) serversWith(concern Concern) (names []string) {
	for _, entry := range r.Records {
		if slices.Contains(entry.Attention, concern) {
			names = append(names, entry.Server)
		}
	}
	return names
}
