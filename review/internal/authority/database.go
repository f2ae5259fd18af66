// Package authority gives a gate the record to serve, from a database or from a file.
package authority

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/gate"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/live"
	"mcpadmit/review/internal/trust"
	"mcpadmit/review/signature"
)

// Options says which record a gate serves, and why it is believed.
type Options struct {
	// Name is a server in the database, or picks a record from a RecordFile that has several.
	Name       string
	RecordFile string
	// SignersFile holds the keys that a RecordFile must be signed by, in place of the database's.
	SignersFile string
	// Digest is the only record that may be served. It also consents to that record's command.
	Digest records.Hash
	// Context can be "" if the record admits one context, or one with the default label.
	Context string
	// Agree consents to the local command of the record that is in force when the gate starts.
	Agree   bool
	Sandbox bool
	// Relist is the time between listings, and Timeout the wait for each reply of one. Either can be 0.
	Relist, Timeout time.Duration
	// Log takes a line for each refusal and each change of state.
	Log io.Writer
	// CallLog is a file to which a JSON line is added for each call and each refusal, or "".
	CallLog string
}

// storedRecord is the authority of a gate on a database. It reads the record again only when a
// fact about the server has changed.
type storedRecord struct {
	client  live.Client
	options Options
	record  records.Record
	// revision is that of the facts behind record, or 0 when they must be read again.
	revision int64
}

// FromDatabase is the authority of a gate that follows the record in force.
func FromDatabase(options Options, client live.Client) gate.Authority {
	return &storedRecord{client: client, options: options}
}

func (s *storedRecord) Record(context.Context) (records.Record, error) {
	var revision int64
	var fresh *records.Record
	var registered records.Server
	if err := s.client.Ledger.Read(func(tx *store.Tx) (err error) {
		revision = tx.Revision(s.options.Name)
		if revision == 0 || revision != s.revision {
			registered, _ = store.Servers.Get(tx, s.options.Name, "")
			fresh, err = ledger.RecordInForce(tx, s.options.Name)
		}
		return err
	}); err != nil {
		return records.Record{}, err
	}
	if fresh != nil {
		if err := s.admit(*fresh, registered); err != nil {
			return records.Record{}, err
		}
		s.record, s.revision = *fresh, revision
	}
	record := s.record
	record.Status = admission.RecordStatus(record, s.client.Ledger.Now())
	return record, nil
}

// admit checks a record that was just read, and that its command may start.
func (s *storedRecord) admit(record records.Record, registered records.Server) error {
	if err := signature.VerifyRecord(record, nil).Err(); err != nil {
		return trust.Hide("the stored record fails verification; run `mcpadmit verify`", err)
	}
	if err := trust.CheckDigest(record, s.options.Digest); err != nil {
		return err
	}
	admitted, err := record.ContextToServe(s.options.Context)
	if err != nil || s.options.Digest != "" || record.Revocation != nil {
		return err
	}
	// The grants of the sandbox may have been corrected, and agreed to, since the approval.
	relaunched := admission.ApprovedLaunch(registered, &record)
	sameWrapper := slices.Equal(relaunched.Sandbox.Wrapper, record.Launch.Sandbox.Wrapper)
	if sameWrapper && s.client.RequireConsent(record.Server, relaunched.For(admitted.Credential)) == nil {
		return nil
	}
	err = s.client.RequireConsent(record.Server, record.Launch.For(admitted.Credential))
	if asked, needed := errors.AsType[*live.ConsentError](err); needed && s.options.Agree && s.record.Digest == "" {
		return s.client.Agree(asked)
	}
	return err
}

func (s *storedRecord) Observed(_ context.Context, label string, listed records.Snapshot) error {
	return s.report(label, func(a *ledger.Action, approved records.AdmittedContext) {
		// The listing can be of a record that has just been replaced.
		if listed.LaunchID == a.Before.Record.Launch.IDFor(approved.Credential) {
			listed.CapturedAt = a.Before.At
			a.TakeSnapshot(approved, listed, true)
		}
	})
}

// Unpinnable is the trigger for a listing that has no single canonical text.
func (s *storedRecord) Unpinnable(_ context.Context, label string, reason error) error {
	return s.report(label, func(a *ledger.Action, _ records.AdmittedContext) { a.Raise(a.Unpinnable(label, reason)) })
}

func (s *storedRecord) report(label string, take func(*ledger.Action, records.AdmittedContext)) error {
	_, err := s.client.Ledger.Act(s.options.Name, "gate", func(a *ledger.Action) error {
		if a.Before.Record == nil {
			return fmt.Errorf("%s has no record; run `mcpadmit verify`", a.Name)
		}
		if approved, admitted := a.Before.Record.Context(label); admitted {
			take(a, approved)
		}
		return nil
	})
	return err
}
