package review

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/export"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/exchange"
	"mcpadmit/review/internal/files"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/internal/trust"
	"mcpadmit/review/signature"
)

// Request is a sign-off request as the domain owner has it: one file, and no database.
type Request struct {
	path, replyPath string
	file            exchange.Request
}

// Answered says where a decision was saved, and which key signed it.
type Answered struct {
	ReplyPath   string `json:"replyPath"`
	Fingerprint string `json:"fingerprint"`
	// PublicKeyPath is the file to give to security. It is "" for a key that has none beside it.
	PublicKeyPath string `json:"publicKeyPath,omitzero"`
	KeyCreated    bool   `json:"keyCreated"`
}

// OpenRequest reads a request, and refuses one that was altered.
func OpenRequest(path string) (*Request, error) {
	data, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	file, err := exchange.ParseRequest(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Request{path: path, replyPath: ReplyPathOf(path), file: file}, nil
}

// ReplyPathOf is where the reply to a request is written by default.
func ReplyPathOf(requestPath string) string {
	return strings.TrimSuffix(strings.TrimSuffix(requestPath, ".json"), ".request") + ".reply.json"
}

// Summary is the request in plain words.
func (r *Request) Summary() export.Summary { return export.Summarize(r.file.Record, r.file.Previous) }

// Record is what the owner is asked to approve.
func (r *Request) Record() records.Record { return r.file.Record }

// ReplyPath is where Decide writes: beside the request, unless ReplyTo named another place.
func (r *Request) ReplyPath() string { return r.replyPath }

// ReplyTo makes Decide write to another path.
func (r *Request) ReplyTo(path string) { r.replyPath = path }

// SecurityTrust says in a few words how far security's sign-off can be believed. The owner has no
// list of keys, and the label in the file could be anyone's.
func (r *Request) SecurityTrust() string {
	if outcome, _ := signature.Check(trust.LastApproval(r.file.Record, records.RoleSecurity), nil); outcome.Fingerprint != "" {
		return "signed; confirm with security that their key is " + outcome.Fingerprint
	}
	return "unverified: a typed address, with no signature"
}

// ParseDecision reads a domain owner's decision as people write it.
func ParseDecision(text string) (records.Decision, error) {
	switch decision := records.Decision(strings.ToLower(strings.TrimSpace(text))); decision {
	case records.DecisionApprove, records.DecisionChanges, records.DecisionDecline:
		return decision, nil
	case "changes":
		return records.DecisionChanges, nil
	}
	return "", records.Invalidf("%q is not a decision; use approve, changes or decline", text)
}

// Decide signs the owner's decision and writes the reply. Without a KeyPath it uses the key in the user's data directory,
// which it makes if there is none.
func (r *Request) Decide(by string, signing Signing) (Answered, error) {
	signOff, err := r.signOff(by, signing)
	if err != nil {
		return Answered{}, err
	}
	answered, keyPath := Answered{ReplyPath: r.replyPath}, signing.KeyPath
	var key signature.Key
	if keyPath != "" {
		key, err = signature.LoadKey(keyPath)
	} else if keyPath, err = inDataDirectory(defaultKeyName); err == nil {
		key, answered.KeyCreated, err = signature.EnsureKey(keyPath)
	}
	if err != nil {
		return Answered{}, err
	}
	if err := cmp.Or(key.Sign(&signOff), trust.CheckTwoPeople(r.file.Record, signOff)); err != nil {
		return Answered{}, err
	}
	reply, err := exchange.Reply{Server: r.file.Record.Server, SignOff: signOff}.Encode()
	if err != nil {
		return Answered{}, err
	}
	if err := files.Write(r.replyPath, reply); err != nil {
		return Answered{}, fmt.Errorf("your answer was not saved: %w", err)
	}
	answered.Fingerprint, answered.PublicKeyPath = key.Fingerprint(), files.IfExists(strings.TrimSuffix(keyPath, ".pub")+".pub")
	return answered, nil
}

// signOff applies every rule that needs no key, so that a refusal leaves no new key behind.
func (r *Request) signOff(by string, signing Signing) (records.SignOff, error) {
	record, now := r.file.Record, admission.WholeSeconds(time.Now())
	switch {
	case signing.Role != "" && signing.Role != records.RoleOwner:
		return records.SignOff{}, records.Invalidf("only the domain owner answers a request; use --role domain-owner")
	case signing.Seen != "" && signing.Seen != record.Digest:
		return records.SignOff{}, records.Refusedf("this is not the request that was shown to you, and nothing was signed; open it again")
	case !now.Before(record.ExpiresAt):
		return records.SignOff{}, records.Refusedf("the approval that is asked for ended on %s; ask security for a new request", phrase.Date(record.ExpiresAt))
	case files.Same(r.path, r.replyPath):
		return records.SignOff{}, records.Invalidf("the reply would overwrite the request; choose another path")
	}
	// A reply dated before security's sign-off is stale, and this machine's clock may be slow.
	if asked := trust.LastApproval(record, records.RoleSecurity).At; now.Before(asked) {
		now = asked
	}
	signing.Role, signing.KeyPath = records.RoleOwner, ""
	signOff, err := trust.SignOff(signing, by, record.Digest, now)
	return signOff, cmp.Or(err, trust.CheckTwoPeople(record, signOff))
}

const defaultKeyName = "signing-key"
