// Package signature signs and verifies sign-offs with SSH keys, in OpenSSH's SSHSIG format, and
// checks that a record is as it was signed.
//
// Anyone can edit a record and recompute its digest. Trust comes only from the list of signers
// that the caller supplies.
package signature

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"mcpadmit/records"
)

// Namespace keeps a sign-off from passing for any other signature by the same key.
const Namespace = "mcpadmit-sign-off"

// Message is the text that a signature covers. Each line ends in a line feed, the time is
// RFC 3339 in UTC, and only the note may hold further line feeds:
//
//	mcpadmit sign-off v1
//	digest: <digest>
//	role: <role>
//	decision: <decision>
//	signer: <by>
//	time: <at>
//	note: <note>
func Message(signOff records.SignOff) []byte {
	// As in the record's JSON, each invalid byte of a note becomes U+FFFD.
	note := string([]rune(signOff.Note))
	return fmt.Appendf(nil, "mcpadmit sign-off v1\ndigest: %s\nrole: %s\ndecision: %s\nsigner: %s\ntime: %s\nnote: %s\n",
		signOff.Digest, signOff.Role, signOff.Decision, signOff.By, signOff.At.UTC().Format(time.RFC3339Nano), note)
}

// malformed says what is wrong with a sign-off whatever its signature, or returns "".
func malformed(signOff records.SignOff) string {
	decisions := []records.Decision{records.DecisionApprove, records.DecisionChanges, records.DecisionDecline}
	switch {
	case !slices.Contains(bothRoles(), signOff.Role):
		return fmt.Sprintf("has the unknown role %q", signOff.Role)
	case !slices.Contains(decisions, signOff.Decision):
		return fmt.Sprintf("has the unknown decision %q", signOff.Decision)
	case strings.TrimSpace(signOff.By) == "":
		return "names no signer"
	case strings.Contains(signOff.By+string(signOff.Digest), "\n"):
		return "has a line break in its signer or digest"
	case signOff.Date != signOff.At.UTC().Format(time.DateOnly):
		return fmt.Sprintf("is dated %s but was made at %s", signOff.Date, signOff.At.UTC().Format(time.RFC3339))
	}
	return ""
}

func bothRoles() []records.Role { return []records.Role{records.RoleSecurity, records.RoleOwner} }

// State is how far a sign-off can be believed.
type State string

// The states.
const (
	// Unsigned is only a typed address.
	Unsigned State = "unsigned"
	// UnknownKey is a good signature by a key that is not trusted for that signer, role and time.
	UnknownKey State = "unknown-key"
	// Trusted is a good signature by a key that is.
	Trusted State = "trusted"
	// Bad is a sign-off that was altered or is malformed.
	Bad State = "bad"
)

// Outcome is the result of checking one sign-off.
type Outcome struct {
	State State `json:"state"`
	// PublicKey, in the form of records.Signer, and Fingerprint are set for a good signature.
	PublicKey   string `json:"publicKey,omitzero"`
	Fingerprint string `json:"fingerprint,omitzero"`
	// Reason says why the sign-off is not trusted. It continues the words "the sign-off".
	Reason string `json:"reason,omitzero"`
}

// Verification is the label that the sign-off has earned.
func (o Outcome) Verification() records.Verification {
	if o.State == Trusted {
		return records.Verified
	}
	return records.Unverified
}

// Check verifies a sign-off and looks its key up among the signers. The error, which matches
// records.ErrRefused, is set exactly when the state is Bad.
func Check(signOff records.SignOff, signers []records.Signer) (Outcome, error) {
	bad := func(reason string) (Outcome, error) {
		return Outcome{State: Bad, Reason: reason}, records.Refusedf("the sign-off by %s %s; ask the signer to sign again", signOff.By, reason)
	}
	if reason := malformed(signOff); reason != "" {
		return bad(reason)
	}
	if signOff.Signature == "" {
		return Outcome{State: Unsigned, Reason: "carries no signature"}, nil
	}
	signature, err := sshsig.Unarmor([]byte(signOff.Signature))
	if err != nil {
		return bad("has a signature that cannot be read")
	}
	if signature.Namespace != Namespace {
		return bad("has a signature that was made for another purpose")
	}
	if sshsig.Verify(bytes.NewReader(Message(signOff)), signature, signature.PublicKey, signature.HashAlgorithm, Namespace) != nil {
		return bad("does not match its signature, so its digest, role, decision, signer, time or note was altered")
	}
	outcome := Outcome{State: UnknownKey, PublicKey: keyText(signature.PublicKey), Fingerprint: ssh.FingerprintSHA256(signature.PublicKey)}
	if outcome.Reason = distrust(signOff, outcome, signers); outcome.Reason == "" {
		outcome.State = Trusted
	}
	return outcome, nil
}

// distrust says why no signer vouches for the key, or returns "" if one does.
func distrust(signOff records.SignOff, key Outcome, signers []records.Signer) string {
	reason := "was signed with a key that is not among the signers"
	for _, signer := range signers {
		if known, err := Fingerprint(signer.PublicKey); err != nil || known != key.Fingerprint {
			continue
		}
		switch {
		case !SamePerson(signer.Identity, signOff.By):
			reason = "was signed with the key of " + signer.Identity
		case len(signer.Roles) > 0 && !slices.Contains(signer.Roles, signOff.Role):
			reason = "was signed with a key that may not sign as " + string(signOff.Role)
		case signOff.At.Before(signer.ValidAfter) || !signer.ValidBefore.IsZero() && signOff.At.After(signer.ValidBefore):
			reason = "was signed outside the time for which its key is trusted"
		default:
			return ""
		}
	}
	return reason
}

// SamePerson reports whether two addresses differ at most in case and surrounding blanks.
func SamePerson(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

// SameKey reports whether both sign-offs carry a signature by one key.
func SameKey(a, b records.SignOff) bool {
	first, errA := sshsig.Unarmor([]byte(a.Signature))
	second, errB := sshsig.Unarmor([]byte(b.Signature))
	return errA == nil && errB == nil && keyText(first.PublicKey) == keyText(second.PublicKey)
}
