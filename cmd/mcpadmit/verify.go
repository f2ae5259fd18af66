package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

func (a *app) verifyCommand() *cobra.Command {
	var verifying review.Verifying
	command := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check the database's audit chain, or a record, request or reply",
		Long: "Check the database's audit chain and its contents against the chain, or the hashes, digest and signatures " +
			"of a file, and name what was altered. A file needs no database. Intact sign-offs without a trusted " +
			"signature pass, labelled unverified, unless --signers is given.",
		Example: "  mcpadmit verify\n  mcpadmit verify --head \"$(cat last-head)\"\n  mcpadmit verify docs.json --signers allowed_signers",
		Args:    takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			verifying.Path = strings.Join(args, "")
			verified, err := review.Verify(a.options(), verifying)
			if err != nil {
				return err
			}
			a.log.warnAll(verified.Notes)
			if err := result(a, verified, func(p *printer) { printVerified(p, verified) }); err != nil || verified.OK {
				return err
			}
			return errLook
		},
	}
	command.Flags().StringVar(&verifying.SignersFile, "signers", "", "require sign-offs by the keys in this allowed_signers `FILE`")
	command.Flags().StringVar(&verifying.Head, "head", "", "require the chain to pass through this `HASH`, kept from an earlier run")
	return command
}

func printVerified(p *printer, verified review.Verified) {
	for _, record := range verified.Records {
		label := toneWarn
		if record.Verification == records.Verified {
			label = toneGood
		}
		p.heading("%s", record.Server)
		fields := []field{{label: "digest", text: string(record.Digest)}, {"status", string(record.Status), statusTone(record.Status)}}
		for _, signOff := range record.SignOffs {
			how := signOff.Reason
			if how == "" {
				how = "is signed with the trusted key " + signOff.Fingerprint
			}
			fields = append(fields, field{label: string(signOff.Role), text: fmt.Sprintf("%s, %s: the sign-off %s", signOff.By, signOff.Decision, how)})
		}
		p.fields(append(fields, field{"sign-offs", string(record.Verification), label}))
		p.blank()
	}
	if verified.Head != "" {
		p.line("Head of the chain: %s (entry %d)", verified.Head, verified.Entries)
	}
	if verified.OK {
		p.toned(toneGood, "The %s is intact.", verified.Subject)
		return
	}
	p.toned(toneBad, "The %s fails verification:", verified.Subject)
	for _, problem := range verified.Problems {
		p.item("%s", problem)
	}
}
