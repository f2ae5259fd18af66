package exchange

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/review/signature"
)

// Request asks the domain owner for a decision on a record that security has approved.
type Request struct {
	Record records.Record `json:"record"`
	// Previous is the terms that the record supersedes. They travel whole, so that their digest
	// can show that the changes which the owner is told of are the real ones.
	Previous *records.Terms `json:"previous,omitzero"`
}

type requestFile struct {
	Type          Type `json:"type"`
	SchemaVersion int  `json:"schemaVersion"`
	Request       `json:",inline"`
}

// Encode writes the request's file. It refuses what ParseRequest would.
func (r Request) Encode() ([]byte, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	version := r.Record.FormatVersion()
	if r.Previous != nil {
		version = max(version, r.Previous.FormatVersion())
	}
	return records.Encode(requestFile{TypeRequest, version, r})
}

// ParseRequest reads a request, and refuses one that was altered or that security has not
// approved. Whether security's key is trusted is for the caller to ask.
func ParseRequest(data []byte) (Request, error) {
	var file requestFile
	data, err := open(data, TypeRequest)
	if err == nil {
		err = decode(data, "sign-off request", &file)
	}
	if err == nil {
		err = file.check()
	}
	if err != nil {
		return Request{}, err
	}
	return file.Request, nil
}

func (r Request) check() error {
	record := r.Record
	if !slices.ContainsFunc(record.Approvals, func(s records.SignOff) bool {
		return s.Role == records.RoleSecurity && s.Decision == records.DecisionApprove
	}) {
		return records.Refusedf("security has not signed the review of %s; run mcpadmit sign %[1]s --role security first", record.Server)
	}
	if r.Previous != nil && (record.Supersedes == nil || *record.Supersedes != r.Previous.ComputeDigest()) {
		return records.Refusedf("the earlier terms in the request are not those that the record supersedes; ask the reviewer for a new request")
	}
	return signature.VerifyRecord(record, nil).Err()
}

// Reply is the domain owner's decision on the terms with one digest.
type Reply struct {
	Server          string `json:"server"`
	records.SignOff `json:",inline"`
}

type replyFile struct {
	Type          Type `json:"type"`
	SchemaVersion int  `json:"schemaVersion"`
	Reply         `json:",inline"`
	// Checksum catches a reply that was edited or damaged. Anyone can recompute it: only a
	// trusted signature says who wrote the reply.
	Checksum records.Hash `json:"checksum,omitzero"`
}

// Encode writes the reply's file. Sign the sign-off first, if it is to be signed.
func (r Reply) Encode() ([]byte, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	r.Verification = records.Unverified
	file := replyFile{Type: TypeReply, SchemaVersion: records.SchemaVersion, Reply: r}
	file.Checksum = records.HashValue(file)
	return records.Encode(file)
}

// ParseReply reads a reply, and refuses one that was altered. The sign-off comes back labelled
// unverified: the caller looks its key up, and compares its digest with the open review's.
func ParseReply(data []byte) (Reply, error) {
	var file replyFile
	data, err := open(data, TypeReply)
	if err == nil {
		err = decode(data, "sign-off reply", &file)
	}
	if err != nil {
		return Reply{}, err
	}
	claimed := file.Checksum
	if file.Checksum = ""; records.HashValue(file) != claimed {
		return Reply{}, records.Refusedf("the reply was altered after it was written, as its checksum does not match; ask the domain owner to send it again")
	}
	if err := file.check(); err != nil {
		return Reply{}, err
	}
	file.Verification = records.Unverified
	return file.Reply, nil
}

func (r Reply) check() error {
	if r.Role != records.RoleOwner {
		return records.Refusedf("a reply carries the domain owner's decision, not that of %q; security signs with mcpadmit sign", r.Role)
	}
	_, err := signature.Check(r.SignOff, nil)
	return err
}
