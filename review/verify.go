package review

import (
	"fmt"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/exchange"
	"mcpadmit/review/internal/files"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/trust"
	"mcpadmit/review/signature"
)

// Verifying says what is verified.
type Verifying struct {
	// Path is a record, request or reply. Without one the database is verified.
	Path string
	// SignersFile takes the place of the database's signers, and every sign-off must be by one of its keys.
	SignersFile string
	// Head is a hash from an earlier verification, through which the database's chain must pass.
	Head string
}

// Verified is what a verification found. Its texts can come from the file.
type Verified struct {
	// Subject is database, record, request or reply.
	Subject string `json:"subject"`
	OK      bool   `json:"ok"`
	// Problems names each thing that was altered or is missing.
	Problems []string `json:"problems"`
	// Entries and Head describe the database's chain.
	Entries int64            `json:"entries,omitzero"`
	Head    records.Hash     `json:"head,omitzero"`
	Records []VerifiedRecord `json:"records"`
	// Notes are warnings that change no result.
	Notes []string `json:"notes,omitempty"`
}

// VerifiedRecord is one record with its sign-offs. For a reply there is no status.
type VerifiedRecord struct {
	Server string         `json:"server"`
	Digest records.Hash   `json:"digest"`
	Status records.Status `json:"status,omitzero"`
	// Verification is verified if the record is intact and every sign-off is by a trusted key.
	Verification records.Verification       `json:"verification"`
	SignOffs     []signature.CheckedSignOff `json:"signOffs"`
}

// Verify checks a file, or the database's chain and its contents against the chain. It creates no
// database and needs none for a file. What was altered is in the result, not in the error.
func Verify(options Options, verifying Verifying) (Verified, error) {
	head, err := admission.ParseHash("head", verifying.Head)
	if err != nil {
		return Verified{}, err
	}
	v := verification{demandsKeys: verifying.SignersFile != ""}
	if v.signers, v.Notes, err = trust.ReadSigners(verifying.SignersFile); err != nil {
		return Verified{}, err
	}
	switch {
	case verifying.Path == "":
		err = v.database(options, head)
	case head != "":
		err = records.Invalidf("--head applies to the database's chain; leave out the file")
	default:
		err = v.file(options, verifying.Path)
	}
	v.OK = err == nil && len(v.Problems) == 0
	return v.Verified, err
}

type verification struct {
	Verified
	signers     []records.Signer
	demandsKeys bool
}

func (v *verification) problemf(format string, args ...any) {
	v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
}

func (v *verification) database(options Options, head records.Hash) error {
	w, err := openExisting(options)
	if err != nil {
		return err
	}
	defer func() { _ = w.Close() }()
	var names []string
	err = w.ledger.Read(func(tx *store.Tx) error {
		chain := tx.Verify(head)
		v.Subject, v.Entries, v.Head, v.Problems = "database", chain.Entries, chain.Head, chain.Problems
		names = store.Standings.Names(tx)
		if !v.demandsKeys {
			v.signers = ledger.TrustedSigners(tx, nil)
		}
		return nil
	})
	if err != nil && len(v.Problems) == 0 {
		return err
	}
	// A row that cannot be read ends its transaction, so each server has its own.
	for _, name := range names {
		var stored []records.Record
		if err := w.ledger.Read(func(tx *store.Tx) error {
			stored = ledger.SignedRecords(tx, name, w.Now())
			return nil
		}); err != nil {
			v.problemf("%s: %v", name, err)
			continue
		}
		for _, record := range stored {
			v.record(record, record.Status, record.Status == records.StatusSuperseded || record.Status == records.StatusRevoked)
		}
	}
	return nil
}

func (v *verification) file(options Options, path string) error {
	data, err := files.Read(path)
	if err == nil && !v.demandsKeys {
		v.signers, err = signersFor(options, "")
	}
	if err != nil {
		return err
	}
	var list []records.Record
	switch exchange.Sniff(data) {
	case exchange.TypeOther:
		return records.Invalidf("%s is not a record, a request or a reply of mcpadmit; check the path", path)
	case exchange.TypeRecord:
		v.Subject = "record"
		list, err = exchange.ReadRecords(data)
	case exchange.TypeRequest:
		var request exchange.Request
		request, err = exchange.ParseRequest(data)
		v.Subject, list = "request", []records.Record{request.Record}
	case exchange.TypeReply:
		v.Subject, err = "reply", v.reply(data)
	}
	if err != nil {
		// The file says that it is ours, so failing to read it is failing to verify.
		v.problemf("%v", err)
		return nil
	}
	if len(list) == 0 && v.Subject == "record" {
		v.problemf("%s holds no record", path)
	}
	for _, record := range list {
		v.record(record, trust.StatusInFile(record, time.Now()), false)
		if v.demandsKeys && v.Subject == "record" && len(record.Approvals) == 1 {
			v.problemf("record %s of %s: the domain owner has not signed", record.Digest.Short(), record.Server)
		}
	}
	return nil
}

func (v *verification) reply(data []byte) error {
	reply, err := exchange.ParseReply(data)
	if err != nil {
		return err
	}
	outcome, err := signature.Check(reply.SignOff, v.signers)
	checked := signature.CheckedSignOff{Role: reply.Role, By: reply.By, Decision: reply.Decision, Outcome: outcome}
	v.add(VerifiedRecord{Server: reply.Server, Digest: reply.Digest, SignOffs: []signature.CheckedSignOff{checked}}, true, false)
	return err
}

// record checks one record. One that is past may have been signed by keys that are gone.
func (v *verification) record(record records.Record, status records.Status, past bool) {
	report := signature.VerifyRecord(record, v.signers)
	for _, problem := range report.Problems {
		v.problemf("record %s of %s: %s", record.Digest.Short(), record.Server, problem)
	}
	v.add(VerifiedRecord{Server: record.Server, Digest: record.Digest, Status: status, SignOffs: report.SignOffs}, report.Intact(), past)
}

func (v *verification) add(record VerifiedRecord, intact, past bool) {
	record.Verification = records.Unverified
	if intact && len(record.SignOffs) > 0 && len(trust.WhyNotTrusted(record.SignOffs)) == 0 {
		record.Verification = records.Verified
	} else if intact && v.demandsKeys && !past {
		v.problemf("record %s of %s: not every sign-off is by a key of the signers file", record.Digest.Short(), record.Server)
	}
	v.Records = append(v.Records, record)
}
