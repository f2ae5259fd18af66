// Package trust decides whether a record may be believed, and who may sign one.
package trust

import (
	"fmt"
	"slices"
	"time"

	"mcpadmit/collect/file"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/exchange"
	"mcpadmit/review/internal/files"
	"mcpadmit/review/signature"
)

// Level is how far a record can be believed. Each level includes those below it.
type Level int

// The levels.
const (
	Altered Level = iota
	// Intact records match their hashes, digest and sign-offs.
	Intact
	// Approved records have the approval of both roles, with signatures or without.
	Approved
	// Trusted records were signed by trusted keys in both roles.
	Trusted
)

// Assessment says whether a record that came from outside may be believed.
type Assessment struct {
	Level Level
	// Status is the least favourable one that the record's fields and the clock give. No signature
	// covers it, so it is believed only where it takes something away.
	Status records.Status
	Report signature.Report
}

// Assess verifies a record against the trusted signers.
func Assess(record records.Record, signers []records.Signer, now time.Time) Assessment {
	a := Assessment{Status: StatusInFile(record, now), Report: signature.VerifyRecord(record, signers)}
	switch {
	case a.Report.Trusted:
		a.Level = Trusted
	case a.Report.Approved:
		a.Level = Approved
	case a.Report.Intact():
		a.Level = Intact
	}
	return a
}

// WhyNotTrusted gives the reason of each sign-off that is not by a trusted key.
func WhyNotTrusted(signOffs []signature.CheckedSignOff) (reasons []string) {
	for _, signOff := range signOffs {
		if signOff.State != signature.Trusted {
			reasons = append(reasons, fmt.Sprintf("the sign-off of %s %s", signOff.By, signOff.Reason))
		}
	}
	return reasons
}

// ReadRecord reads the one record of a file, or the one with a server's name or a digest.
func ReadRecord(path, name string, digest records.Hash) (records.Record, error) {
	data, err := files.Read(path)
	if err != nil {
		return records.Record{}, err
	}
	list, err := exchange.ReadRecords(data)
	if err != nil {
		return records.Record{}, Hide("the record file cannot be read; `mcpadmit verify` says why", err)
	}
	several := len(list) > 1
	list = slices.DeleteFunc(list, func(record records.Record) bool {
		return name != "" && record.Server != name || several && digest != "" && record.Digest != digest
	})
	if len(list) != 1 {
		return records.Record{}, records.Invalidf("the file holds %s to choose from, and a gate serves one; name its server: mcpadmit gate NAME --record FILE", records.Count(len(list), "record"))
	}
	return list[0], nil
}

// CheckDigest refuses a record that is not the one that --digest named, if it named one.
func CheckDigest(record records.Record, only records.Hash) error {
	if only != "" && only != record.Digest {
		return records.Refusedf("the record has the digest %s, and --digest allows only %s; ask its reviewer which is right", record.Digest.Short(), only.Short())
	}
	return nil
}

// StatusInFile is the least favourable status that a file's fields and the clock give.
func StatusInFile(record records.Record, now time.Time) records.Status {
	derived := admission.RecordStatus(record, now)
	if derived == records.StatusRevoked || record.Status == records.StatusApproved ||
		record.Status == records.StatusNeedsReReview && derived == records.StatusExpired {
		return derived
	}
	return record.Status
}

// SignedAt is when security signed, which its signature covers.
func SignedAt(record records.Record) time.Time { return LastApproval(record, records.RoleSecurity).At }

// LastApproval is a role's newest approval, or the zero value.
func LastApproval(record records.Record, role records.Role) records.SignOff {
	for _, signOff := range slices.Backward(record.Approvals) {
		if signOff.Role == role && signOff.Decision == records.DecisionApprove {
			return signOff
		}
	}
	return records.SignOff{}
}

// HiddenCause keeps text that nobody approved out of a refusal, which a model may read.
type HiddenCause struct {
	message string
	cause   error
}

func (e *HiddenCause) Error() string { return e.message }

func (e *HiddenCause) Unwrap() error { return e.cause }

// Hide gives an error that says only the message. Its cause is for a person.
func Hide(message string, cause error) error { return &HiddenCause{message, cause} }

// ReadSigners reads an allowed_signers file, or nothing if the path is "".
func ReadSigners(path string) (signers []records.Signer, skipped []string, err error) {
	if path == "" {
		return nil, nil, nil
	}
	data, err := file.Read(path, file.Settings)
	if err != nil {
		return nil, nil, err
	}
	return signature.ParseAllowedSigners(data)
}
