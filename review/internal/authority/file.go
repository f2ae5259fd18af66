package authority

import (
	"context"
	"os"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/gate"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/internal/trust"
)

// recordFile is the authority of a gate that has a file in place of a database.
type recordFile struct {
	// signers reads the trusted keys anew.
	signers func() ([]records.Signer, error)
	options Options
	record  records.Record
	// read is the state of the files behind record. It is nil when they must be read again.
	read []os.FileInfo
	// withdrawn holds why each record that this gate saw revoked or replaced is never served again.
	withdrawn map[records.Hash]error
	// agreed is the launch that --yes consented to.
	agreed records.Hash
}

// timestampGrain is how far apart two writes can be and still leave the same modification time.
const timestampGrain = 2 * time.Second

func (f *recordFile) Record(context.Context) (records.Record, error) {
	var files []os.FileInfo
	for _, path := range slices.DeleteFunc([]string{f.options.RecordFile, f.options.SignersFile}, phrase.Blank) {
		info, err := os.Stat(path)
		if err != nil {
			return records.Record{}, records.Invalidf("%w; put the file back, or correct the path", err)
		}
		files = append(files, info)
	}
	if !slices.EqualFunc(files, f.read, func(a, b os.FileInfo) bool {
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	}) {
		f.read = nil
		settled := !slices.ContainsFunc(files, func(info os.FileInfo) bool { return time.Since(info.ModTime()).Abs() < timestampGrain })
		if err := f.load(); err != nil {
			return records.Record{}, err
		}
		if settled {
			f.read = files
		}
	}
	record := f.record
	record.Status = trust.StatusInFile(record, time.Now())
	return record, nil
}

// The gate itself remembers drift for as long as it runs, and a file is no place to record it.
func (*recordFile) Observed(context.Context, string, records.Snapshot) error { return nil }

// Unpinnable is the trigger for a listing that has no single canonical text.
func (*recordFile) Unpinnable(context.Context, string, error) error { return nil }

func (f *recordFile) load() error {
	record, err := trust.ReadRecord(f.options.RecordFile, f.options.Name, f.options.Digest)
	if err == nil {
		err = f.believe(record)
	}
	if err != nil {
		return err
	}
	if status := trust.StatusInFile(record, time.Now()); status == records.StatusRevoked || status == records.StatusSuperseded {
		f.withdrawn[record.Digest] = records.Refusedf("the record of %s was %s, and an older copy does not bring it back; ask its reviewer", record.Server, status)
	} else if err := f.withdrawn[record.Digest]; err != nil {
		return err
	} else if err := f.checkConsent(record); err != nil {
		return err
	}
	if last := f.record; last.Digest != "" && last.Digest != record.Digest {
		if record.Server != last.Server || trust.SignedAt(record).Before(trust.SignedAt(last)) {
			return records.Refusedf("the file now holds an older record, or another server's; put the newest record of %s back", last.Server)
		}
		f.withdrawn[last.Digest] = records.Refusedf("record %s of %s was superseded; put the newest record back", last.Digest.Short(), last.Server)
	}
	f.record = record
	return nil
}

func (f *recordFile) believe(record records.Record) (err error) {
	pinned := f.options.Digest != ""
	needsKeys := !pinned || f.options.SignersFile != ""
	var signers []records.Signer
	if needsKeys {
		if signers, err = f.signers(); err != nil {
			return err
		}
	}
	switch file := trust.Assess(record, signers, time.Now()); {
	case file.Level == trust.Altered:
		return trust.Hide("the record file fails verification; `mcpadmit verify` names what was altered", file.Report.Err())
	case file.Level < trust.Approved:
		return records.Refusedf("the file holds a review that both roles have not approved; export the approved record")
	case needsKeys && file.Level < trust.Trusted:
		return records.Refusedf("no trusted keys signed the record, and anyone can write one; pass --signers FILE, or --digest with the digest that its reviewer gave you")
	}
	return trust.CheckDigest(record, f.options.Digest)
}

// checkConsent takes a trusted record of a live capture as its reviewer's consent: they agreed to
// that exact command before it was listed, and then signed it.
func (f *recordFile) checkConsent(record records.Record) error {
	admitted, err := record.ContextToServe(f.options.Context)
	if err != nil || !record.Launch.Local() || f.options.Digest != "" || admitted.Source == records.SourceLive {
		return err
	}
	launch := record.Launch.For(admitted.Credential)
	if f.options.Agree && f.record.Digest == "" {
		f.agreed = records.HashValue(launch)
	}
	if f.agreed != records.HashValue(launch) {
		return records.Invalidf("the record runs a local command that nobody has agreed to: %s; read it, then pass --yes or --digest", launch)
	}
	return nil
}

// FromFile is the authority of a gate that has a record file in place of a database.
func FromFile(options Options, signers func() ([]records.Signer, error)) gate.Authority {
	return &recordFile{options: options, signers: signers, withdrawn: map[records.Hash]error{}}
}
