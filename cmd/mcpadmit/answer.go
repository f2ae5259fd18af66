package main

import (
	"cmp"
	"fmt"

	"mcpadmit/records"
	"mcpadmit/review"
)

// answer gives a domain owner's decision on a request, without a terminal or a database.
func (a *app) answer(request *review.Request, signing review.Signing, output string) error {
	request.ReplyTo(cmp.Or(output, request.ReplyPath()))
	by := review.Identity(a.as)
	answered, err := request.Decide(by, signing)
	if err != nil {
		return err
	}
	record := request.Record()
	return result(a, answered, func(p *printer) {
		decision := cmp.Or(signing.Decision, records.DecisionApprove)
		if decision == records.DecisionApprove {
			p.text("%s", request.Summary().OwnerStatement)
		}
		p.fields([]field{
			{label: "record", text: fmt.Sprintf("%s of %s", record.Digest.Short(), record.Server)},
			{label: "decision", text: fmt.Sprintf("%s, by %s", decision, by)}, {label: "key", text: answered.Fingerprint},
		})
		p.line("Your answer is saved as %s; send it to security.", answered.ReplyPath)
		if answered.KeyCreated {
			p.line("A signing key was made for you. Tell security the fingerprint above once, by another way than the reply.")
		}
	})
}
