package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/oauth"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/gate"
	"mcpadmit/review/signature"
)

// Gating says which record a gate serves, and why it is believed.
type Gating struct {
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
}

// ServeGate speaks MCP on in and out until in or ctx ends. It creates no database. A record that
// is missing, untrusted or not consented to is an error at once. One that is revoked or expired
// is not, so that the client is told why.
func ServeGate(ctx context.Context, in io.Reader, out io.Writer, options Options, gating Gating) (err error) {
	if gating.Digest, err = parseHash("digest", string(gating.Digest)); err != nil {
		return err
	}
	var authority gate.Authority = &recordFile{options: options, gating: gating, withdrawn: map[records.Hash]error{}}
	if gating.RecordFile == "" {
		if gating.Name == "" || gating.SignersFile != "" {
			return records.Invalidf("a gate serves a server of the database, or a file; use `gate NAME`, or `gate --record FILE --signers FILE`")
		}
		w, err := openExisting(options)
		if err != nil {
			return err
		}
		defer func() { _ = w.Close() }()
		authority = &storedRecord{w: w, gating: gating}
	}
	record, err := authority.Record(ctx)
	if hidden, found := errors.AsType[*hiddenCause](err); found {
		return hidden.cause // Only a person reads this.
	}
	if err != nil {
		return err
	}
	return gate.Serve(ctx, in, out, authority, gate.Options{
		Context: gating.Context, Relist: gating.Relist, Log: gating.Log, Timeout: gating.Timeout, Sandbox: gating.Sandbox,
		Token: func(launch records.Launch, as records.Context) (wire.TokenSource, error) {
			return oauth.NewSource(record.Server, launch, as, oauth.Options{}), nil
		},
	})
}

// parseHash reads a SHA-256 as people paste it. It leaves "" as it is.
func parseHash(what, text string) (records.Hash, error) {
	hash := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "sha256:")
	if text != "" && !sha256Hex.MatchString(hash) {
		return "", records.Invalidf("the %s %q is not 64 hex digits; give all of it, as `mcpadmit verify` prints it", what, text)
	}
	return records.Hash(hash), nil
}

func (g Gating) checkDigest(record records.Record) error {
	if g.Digest != "" && g.Digest != record.Digest {
		return records.Refusedf("the record has the digest %s, and --digest allows only %s; ask its reviewer which is right", record.Digest.Short(), g.Digest.Short())
	}
	return nil
}

// storedRecord is the authority of a gate on a database. It reads the record again only when a
// fact about the server has changed.
type storedRecord struct {
	w      *Workbench
	gating Gating
	file   os.FileInfo
	record records.Record
	// revision is that of the facts behind record, or 0 when they must be read again.
	revision int64
}

func (s *storedRecord) Record(context.Context) (records.Record, error) {
	// An open database outlives its name, and would never show a revocation made in its successor.
	file, err := os.Stat(s.w.Path())
	if err != nil || s.file != nil && !os.SameFile(file, s.file) {
		return records.Record{}, errors.New("the database was removed or replaced; start the gate again")
	}
	s.file = file
	var revision int64
	var fresh *records.Record
	var registered records.Server
	if err := s.w.store.Read(func(tx *store.Tx) (err error) {
		if revision = tx.Revision(s.gating.Name); revision == 0 || revision != s.revision {
			registered, _ = store.Servers.Get(tx, s.gating.Name, "")
			fresh, err = recordInForce(tx, s.gating.Name)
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
	record.Status = recordStatus(record.Revocation != nil, len(record.Triggers) > 0, record.ExpiresAt, s.w.Now())
	return record, nil
}

func recordInForce(tx *store.Tx, name string) (*records.Record, error) {
	review, found := store.Reviews.Get(tx, name, "")
	switch {
	case !found:
		return nil, unknownServer(name, store.Servers.Names(tx))
	case review.InForce == "":
		return nil, records.Refusedf("%s is not approved: its status is %s; `mcpadmit show %[1]s` gives the next step", name, review.Status)
	}
	record, _ := loadRecord(tx, name, review.InForce)
	record.Status = records.StatusApproved
	return record, nil
}

// admit checks a record that was just read, and that its command may start.
func (s *storedRecord) admit(record records.Record, registered records.Server) error {
	if err := signature.VerifyRecord(record, nil).Err(); err != nil {
		return &hiddenCause{"the stored record fails verification; run `mcpadmit verify`", err}
	}
	if err := s.gating.checkDigest(record); err != nil {
		return err
	}
	admitted, err := record.ContextToServe(s.gating.Context)
	if err != nil || s.gating.Digest != "" || record.Revocation != nil {
		return err
	}
	// The grants of the sandbox may have been corrected, and agreed to, since the approval.
	relaunched := (&Case{Server: registered, Record: &record}).approvedLaunch()
	sameWrapper := slices.Equal(relaunched.Sandbox.Wrapper, record.Launch.Sandbox.Wrapper)
	if sameWrapper && s.w.requireConsent(record.Server, relaunched.For(admitted.Credential)) == nil {
		return nil
	}
	err = s.w.requireConsent(record.Server, record.Launch.For(admitted.Credential))
	if asked, needed := errors.AsType[*ConsentError](err); needed && s.gating.Agree && s.record.Digest == "" {
		return s.w.Agree(asked)
	}
	return err
}

func (s *storedRecord) Observed(_ context.Context, label string, live records.Snapshot) error {
	return s.report(label, func(a *action, approved records.AdmittedContext) {
		// The listing can be of a record that has just been replaced.
		if live.LaunchID == a.before.Record.Launch.IDFor(approved.Credential) {
			live.CapturedAt = a.before.At
			a.takeSnapshot(approved, live, true)
		}
	})
}

func (s *storedRecord) Unpinnable(_ context.Context, label string, reason error) error {
	return s.report(label, func(a *action, _ records.AdmittedContext) { a.raise(a.unpinnable(label, reason)) })
}

func (s *storedRecord) report(label string, take func(*action, records.AdmittedContext)) error {
	_, err := s.w.act(s.gating.Name, "gate", func(a *action) error {
		if a.before.Record == nil {
			return fmt.Errorf("%s has no record; run `mcpadmit verify`", a.name)
		}
		if approved, admitted := a.before.Record.Context(label); admitted {
			take(a, approved)
		}
		return nil
	})
	return err
}
