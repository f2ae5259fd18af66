package review

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/exchange"
	"mcpadmit/review/signature"
)

// Importing varies an import.
type Importing struct {
	// SignersFile is an allowed_signers file whose keys count beside the stored ones. It is not stored.
	SignersFile string
}

// IsConfig reports whether a path goes to FindConfigured, and not to ImportFile: it is no record,
// request or reply.
func IsConfig(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return true // A pipe can be read only once.
	}
	data, err := ReadFile(path)
	return err != nil || exchange.Sniff(data) == exchange.TypeOther
}

// ImportFile is ImportFiles for one file.
func (w *Workbench) ImportFile(path string, options Importing) (notes []string, err error) {
	return w.ImportFiles([]string{path}, options)
}

// ImportFiles takes in domain owners' replies and files of records, and starts nothing. The notes
// say what was done, and can hold outside text. Each reply and record is its own action, so there
// can be notes beside an error.
func (w *Workbench) ImportFiles(paths []string, options Importing) (notes []string, err error) {
	signers, notes, err := readSigners(options.SignersFile)
	if err != nil {
		return nil, err
	}
	took := func(path string, more []string, failure error) {
		if notes = append(notes, more...); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", path, failure))
		}
	}
	type filed struct {
		path   string
		record records.Record
	}
	var found []filed
	for _, path := range paths {
		var list []records.Record
		var more []string
		data, failure := ReadFile(path)
		if failure == nil && exchange.Sniff(data) == exchange.TypeReply {
			more, failure = w.importReply(data, signers)
		} else if failure == nil {
			if list, failure = exchange.ReadRecords(data); failure == nil && len(list) == 0 {
				more = []string{path + " holds no record"}
			}
		}
		took(path, more, failure)
		for _, record := range list {
			found = append(found, filed{path, record})
		}
	}
	// The order of the files must not decide which record ends up in force.
	slices.SortStableFunc(found, func(a, b filed) int { return signedAt(a.record).Compare(signedAt(b.record)) })
	for _, next := range found {
		more, failure := w.importRecord(next.record, signers)
		took(next.path, more, failure)
	}
	return notes, err
}

// errTaken ends an action that would repeat an earlier one.
var errTaken = errors.New("the reply was taken before")

func (w *Workbench) importReply(data []byte, signers []records.Signer) ([]string, error) {
	reply, err := exchange.ParseReply(data)
	if err != nil {
		return nil, err
	}
	var outcome signature.Outcome
	after, err := w.act(reply.Server, "import", func(a *action) error {
		if err := a.checkReply(reply.SignOff); err != nil {
			return err
		}
		a.alsoTrusted = signers
		outcome, _ = signature.Check(reply.SignOff, trustedSigners(a.tx, signers)) // ParseReply has refused a bad one.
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
		notes = append(notes, fmt.Sprintf("the sign-off %s; once they have confirmed the fingerprint %s, run: mcpadmit signers add %s --role domain-owner '%s'",
			outcome.Reason, outcome.Fingerprint, records.Launch{Command: []string{reply.By}}, outcome.PublicKey))
	}
	return notes, nil
}

func (a *action) checkReply(reply records.SignOff) error {
	standing, _ := store.Standings.Get(a.tx, a.name, string(reply.Digest))
	switch pending := a.before.Pending; {
	case slices.ContainsFunc(standing.Approvals, func(taken records.SignOff) bool {
		taken.Verification = reply.Verification
		return records.HashValue(taken) == records.HashValue(reply)
	}):
		return errTaken
	case pending == nil:
		return records.Refusedf("the reply is stale: the review of %s is %s, and waits for no domain owner; if it was edited, sign it again and send a new request",
			a.name, a.review.Status)
	case pending.Digest != reply.Digest:
		return records.Refusedf("the reply is stale: it answers %s, and the terms of %s are now %s; send a new request", reply.Digest.Short(), a.name, pending.Digest.Short())
	case reply.At.Before(signedAt(*pending)):
		// The same terms can be put twice, and the first answer must not count for the second time.
		return records.Refusedf("the reply is stale: it was written before security last signed %s; send a new request", a.name)
	}
	return cmp.Or(checkIdentity(reply.By), checkTwoPeople(*a.before.Pending, reply))
}
