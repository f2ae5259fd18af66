package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/shell"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/exchange"
	"mcpadmit/review/internal/trust"
	"mcpadmit/review/signature"
)

// errTaken ends an action that would repeat an earlier one.
var errTaken = errors.New("the reply was taken before")

// ImportReply takes in a domain owner's reply, and says what came of it.
func (l *Ledger) ImportReply(data []byte, signers []records.Signer) ([]string, error) {
	reply, err := exchange.ParseReply(data)
	if err != nil {
		return nil, err
	}
	var outcome signature.Outcome
	after, err := l.Act(reply.Server, "import", func(a *Action) error {
		if err := a.checkReply(reply.SignOff); err != nil {
			return err
		}
		a.alsoTrusted = signers
		outcome, _ = signature.Check(reply.SignOff, TrustedSigners(a.Tx, signers)) // ParseReply has refused a bad one.
		return a.takeOwnersDecision(reply.SignOff)
	})
	switch {
	case errors.Is(err, errTaken):
		return []string{fmt.Sprintf("%s: the reply of %s was imported before; nothing changed", reply.Server, reply.By)}, nil
	case err != nil:
		return nil, err
	}
	did := map[records.Decision]string{
		records.DecisionApprove: "approves", records.DecisionChanges: "asks for changes", records.DecisionDecline: "declines",
	}[reply.Decision]
	notes := []string{fmt.Sprintf("%s: %s %s (%s); the status is %s", reply.Server, reply.By, did, outcome.Verification(), after.Status())}
	if reply.Note != "" {
		notes = append(notes, "their note: "+reply.Note)
	}
	if outcome.State == signature.UnknownKey {
		notes = append(notes, fmt.Sprintf("the sign-off %s; once they have confirmed the fingerprint %s, run: mcpadmit signers add %s %[2]s --role domain-owner",
			outcome.Reason, outcome.Fingerprint, shell.Quote(reply.By)))
	}
	return notes, nil
}

func (a *Action) checkReply(reply records.SignOff) error {
	standing, _ := store.Standings.Get(a.Tx, a.Name, string(reply.Digest))
	switch pending := a.Before.Pending; {
	case slices.ContainsFunc(standing.Approvals, func(taken records.SignOff) bool {
		taken.Verification = reply.Verification
		return records.HashValue(taken) == records.HashValue(reply)
	}):
		return errTaken
	case pending == nil:
		return records.Refusedf("the reply is stale: the review of %s is %s, and waits for no domain owner; if it was edited, sign it again and send a new request",
			a.Name, a.Review.Status)
	case pending.Digest != reply.Digest:
		return records.Refusedf("the reply is stale: it answers %s, and the terms of %s are now %s; send a new request", reply.Digest.Short(), a.Name, pending.Digest.Short())
	case reply.At.Before(trust.SignedAt(*pending)):
		// The same terms can be put twice, and the first answer must not count for the second time.
		return records.Refusedf("the reply is stale: it was written before security last signed %s; send a new request", a.Name)
	}
	return cmp.Or(trust.CheckIdentity(reply.By), trust.CheckTwoPeople(*a.Before.Pending, reply))
}
