package signature

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
)

// Report is what verifying a record found. It says nothing of expiry or revocation, and the
// record's status is not covered by any signature.
type Report struct {
	// Problems names each thing that was altered or is missing. They can hold server text.
	Problems []string         `json:"problems"`
	SignOffs []CheckedSignOff `json:"signOffs"`
	// Approved is set for an intact record that both roles approved, with signatures or without.
	Approved bool `json:"approved"`
	// Trusted is set when, in addition, both did so with trusted keys.
	Trusted bool `json:"trusted"`
}

// CheckedSignOff is one of a record's sign-offs with its outcome.
type CheckedSignOff struct {
	Role     records.Role     `json:"role"`
	By       string           `json:"by"`
	Decision records.Decision `json:"decision"`
	Outcome  `json:",inline"`
}

// Intact reports whether nothing is wrong with the record.
func (r Report) Intact() bool { return len(r.Problems) == 0 }

// Err names the problems in an error that matches records.ErrRefused. It is nil for an intact record.
func (r Report) Err() error {
	if r.Intact() {
		return nil
	}
	return records.Refusedf("the record fails verification: %s; get a fresh export from the reviewer", strings.Join(r.Problems, ", and "))
}

func (r *Report) problemf(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

// VerifyRecord recomputes every hash and the digest, and checks each sign-off. Sign-offs may be
// missing only while the record's status does not claim that it was approved.
func VerifyRecord(record records.Record, signers []records.Signer) Report {
	var report Report
	for _, context := range record.Snapshots {
		report.checkContext(context)
	}
	report.checkRewrites(record.Terms)
	report.checkLock(record)
	switch digest := record.ComputeDigest(); {
	case record.Digest == "":
		report.problemf("it has no digest, as is the case until security signs")
	case digest != record.Digest:
		report.problemf("the terms were altered: their digest is %s, not %s", digest, record.Digest)
	}
	approvals, trusted := report.checkSignOffs(record, signers)
	security, owner := approvals[records.RoleSecurity], approvals[records.RoleOwner]
	if len(approvals) == 2 && !record.AllowSameSigner {
		if SamePerson(security.By, owner.By) {
			report.problemf("%s signed in both roles, which the record does not allow", owner.By)
		} else if SameKey(security, owner) {
			report.problemf("one key signed in both roles, which the record does not allow")
		}
	}
	switch record.Status {
	case records.StatusDraft, records.StatusAwaitingSignOff, records.StatusRejected:
	case records.StatusApproved, records.StatusNeedsReReview, records.StatusExpired, records.StatusRevoked, records.StatusSuperseded:
		for _, role := range bothRoles() {
			if _, approved := approvals[role]; !approved {
				report.problemf("the status is %s, but there is no approval in the role %s", record.Status, role)
			}
		}
	default:
		report.problemf("the status %q is unknown", record.Status)
	}
	report.Approved = report.Intact() && len(approvals) == 2
	report.Trusted = report.Approved && trusted[records.RoleSecurity] && trusted[records.RoleOwner]
	return report
}

func (r *Report) checkContext(context records.AdmittedContext) {
	problemf := func(format string, args ...any) {
		r.problemf("in context %s, %s", context.Label, fmt.Sprintf(format, args...))
	}
	listing, before := context.Definitions, len(r.Problems)
	for i, definition := range listing {
		if !definition.Intact() {
			problemf("the text of %s was altered: it does not match its name and hash", definition.Label())
		}
		if i == 0 {
			continue
		}
		if order := listing[i-1].Compare(definition.Ref); order > 0 || order == 0 && definition.Pinned() {
			problemf("%s is repeated or out of order", definition.Label())
		}
	}
	if len(r.Problems) > before {
		// The sums below would only repeat what has been said.
		return
	}
	hashes := listing.Hashes(records.KindTool)
	names := lists.Union(slices.Collect(maps.Keys(hashes)), slices.Collect(maps.Keys(context.Tools)))
	for _, name := range names {
		if hashes[name] != context.Tools[name] {
			problemf("the entry for %s under tools does not match the definitions", name)
		}
	}
	if listing.SetSHA256() != context.SetSHA256 {
		problemf("setSha256 does not match the tools")
	}
	if listing.InstructionsSHA256() != context.InstructionsSHA256 {
		problemf("instructionsSha256 does not match the instructions")
	}
}

func (r *Report) checkRewrites(terms records.Terms) {
	for _, rewrite := range terms.Rewrites {
		faithful := rewrite.Served.Intact()
		for _, context := range terms.Snapshots {
			if original, _ := context.Definitions.Find(rewrite.Served.Ref); original.SHA256 == rewrite.OriginalSHA256 {
				expected, err := original.WithDescription(rewrite.Served.Description())
				faithful = faithful && err == nil && expected == rewrite.Served
			}
		}
		if !faithful {
			r.problemf("the rewrite of %s was altered: it does not match its hash, or changes more than the description", rewrite.Served.Label())
		}
	}
}

// checkSignOffs returns the roles whose last word is an approval, and those whose last key is trusted.
func (r *Report) checkSignOffs(record records.Record, signers []records.Signer) (map[records.Role]records.SignOff, map[records.Role]bool) {
	approvals, trusted := map[records.Role]records.SignOff{}, map[records.Role]bool{}
	for _, signOff := range record.Approvals {
		outcome, err := Check(signOff, signers)
		switch {
		case err != nil:
		case signOff.Digest != record.Digest:
			outcome = Outcome{State: Bad, Reason: "is for other terms, with the digest " + string(signOff.Digest)}
		case outcome.State == Unsigned && signOff.Verification == records.Verified:
			outcome = Outcome{State: Bad, Reason: "is labelled verified but carries no signature"}
		}
		if outcome.State == Bad {
			r.problemf("the sign-off by %s (%s) %s", signOff.By, signOff.Role, outcome.Reason)
		}
		r.SignOffs = append(r.SignOffs, CheckedSignOff{signOff.Role, signOff.By, signOff.Decision, outcome})
		trusted[signOff.Role] = outcome.State == Trusted
		if approvals[signOff.Role] = signOff; signOff.Decision != records.DecisionApprove {
			delete(approvals, signOff.Role)
		}
	}
	return approvals, trusted
}

func (r *Report) checkLock(record records.Record) {
	if version := record.FormatVersion(); record.SchemaVersion != version && record.SchemaVersion != 0 {
		r.problemf("its schemaVersion is %d, and its terms are of version %d", record.SchemaVersion, version)
	}
	switch lock := record.Lock; {
	case lock == nil && record.Launch.Tree == "":
	case lock == nil || lock.TreeSHA256 != record.Launch.Tree || !lock.Fits(record.Launch):
		r.problemf("its lock is not that of its launch")
	case lock.ComputeTreeSHA256() != lock.TreeSHA256:
		r.problemf("the packages of its lock were altered")
	}
}
