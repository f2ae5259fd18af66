package trust

import (
	"cmp"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/signature"
)

// Signing is one person's decision.
type Signing struct {
	Role records.Role
	// Decision defaults to approval. Any other needs a Note.
	Decision records.Decision
	Note     string
	// KeyPath is an SSH key to sign with. Without one the sign-off is labelled unverified.
	KeyPath string
	// Seen is Case.Signable of what the signer was shown. If it is set, signing anything else is refused.
	Seen records.Hash
}

// SignOff makes the sign-off for a digest.
func SignOff(s Signing, by string, digest records.Hash, now time.Time) (records.SignOff, error) {
	signOff := records.SignOff{
		Role: s.Role, By: by, Date: phrase.Date(now), At: now, Decision: cmp.Or(s.Decision, records.DecisionApprove),
		Digest: digest, Note: strings.TrimSpace(s.Note), Verification: records.Unverified,
	}
	if err := CheckIdentity(by); err != nil {
		return signOff, err
	}
	if signOff.Decision != records.DecisionApprove && signOff.Note == "" {
		return signOff, records.Invalidf("this decision needs a reason; say what is wrong, so that security can act on it")
	}
	if s.KeyPath == "" {
		return signOff, nil
	}
	key, err := signature.LoadKey(s.KeyPath)
	if err != nil {
		return signOff, err
	}
	return signOff, key.Sign(&signOff)
}

// CheckIdentity refuses an identity that could not be held to a decision, or could pass for another.
func CheckIdentity(actor string) error {
	switch {
	case actor == "":
		return records.Invalidf("nobody is named as the one who decides; pass --as EMAIL, or set MCPADMIT_AS or git's user.email")
	case safe.Line(actor) != actor:
		return records.Invalidf("the identity %s holds hidden characters; type it again", actor)
	case strings.ContainsAny(strings.TrimSpace(actor), " <>,") || strings.HasSuffix(actor, "."):
		return records.Invalidf("%q is not an address; give it alone, as in name@example.com", actor)
	}
	return nil
}

// CheckTwoPeople refuses an owner who is, or has the key of, the one who signed for security.
func CheckTwoPeople(pending records.Record, owner records.SignOff) error {
	switch security := pending.Approvals[0]; {
	case pending.AllowSameSigner:
	case signature.SamePerson(security.By, owner.By):
		return records.Refusedf("%s signed for security, and the domain owner must be a different person; have the owner sign, or set the policy allow-same-signer", security.By)
	case signature.SameKey(security, owner):
		return records.Refusedf("security signed with the same key, and the two roles need different keys; have the owner sign with their own")
	}
	return nil
}
