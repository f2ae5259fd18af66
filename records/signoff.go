package records

import "time"

// Role is the capacity in which a person signs.
type Role string

// An approval needs both roles.
const (
	RoleSecurity Role = "security"
	RoleOwner    Role = "domain owner"
)

// Decision is what a signer decided.
type Decision string

// The decisions.
const (
	DecisionApprove Decision = "approve"
	DecisionChanges Decision = "changes-requested"
	DecisionDecline Decision = "decline"
)

// SignOff is one person's decision on the terms with one digest.
type SignOff struct {
	Role Role   `json:"role"`
	By   string `json:"by"`
	// Date is the UTC day of At, as YYYY-MM-DD.
	Date     string    `json:"date"`
	At       time.Time `json:"at"`
	Decision Decision  `json:"decision"`
	Digest   Hash      `json:"digest"`
	Note     string    `json:"note,omitzero"`
	// Signature is an armored SSH signature.
	Signature string `json:"signature,omitzero"`
	// Verification is what the database that took the sign-off made of it. A reader of an
	// exported record must verify it afresh.
	Verification Verification `json:"verification"`
}

// Verification says whether a sign-off is more than a typed address.
type Verification string

// Verified needs a good signature by a key that is trusted for the signer and role.
const (
	Verified   Verification = "verified"
	Unverified Verification = "unverified"
)

// Signer is a key that is trusted to sign for a person.
type Signer struct {
	Identity string `json:"identity"`
	Roles    []Role `json:"roles"`
	// PublicKey is in the form of authorized_keys, without a comment.
	PublicKey   string    `json:"publicKey"`
	ValidAfter  time.Time `json:"validAfter,omitzero"`
	ValidBefore time.Time `json:"validBefore,omitzero"`
}
