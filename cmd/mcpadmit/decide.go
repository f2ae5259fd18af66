package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

func (a *app) worksheetCommand() *cobra.Command {
	var apply string
	command := &cobra.Command{
		Use:   "worksheet NAME",
		Short: "Print the open review as JSON, or take it back edited",
		Long: "Print the open review as one JSON document, for pipelines and screen readers. --apply takes it back, all of it or none, and lists what still blocks. " +
			"A worksheet of an earlier launch or snapshot is refused. Read the text itself with `mcpadmit show NAME --text`.",
		Example:           "  mcpadmit worksheet docs > docs.json\n  mcpadmit worksheet docs --apply docs.json",
		ValidArgsFunction: a.serverName,
		Args:              takes(1, 1),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
			if apply != "" {
				return a.applyWorksheet(w, args[0], apply)
			}
			c, err := w.Case(args[0])
			if err != nil {
				return err
			}
			return printJSON(a.out, c.Worksheet())
		}),
	}
	command.Flags().StringVar(&apply, "apply", "", "take the edited worksheet in `FILE`; - is stdin")
	return command
}

func (a *app) applyWorksheet(w *review.Workbench, name, path string) error {
	document, err := a.readFile(path)
	if err != nil {
		return err
	}
	c, err := w.ApplyWorksheet(name, document)
	if err != nil {
		return err
	}
	if err = a.printOutcome(c, "Applied the worksheet of %s", name); !a.json && len(c.Blockers) > 0 {
		a.out.blank()
		printBlockers(a.out, c.Blockers)
	}
	return err
}

// decisionFlags are what a signer states.
type decisionFlags struct{ decision, note, key string }

func (f *decisionFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.key, "key", "", "sign with the SSH key at `PATH`; a public key is looked for in ssh-agent")
	command.Flags().StringVar(&f.decision, "decision", "", "the domain owner's `DECISION`: approve, changes or decline")
	command.Flags().StringVar(&f.note, "note", "", "a `TEXT` that goes with the decision; any but approve needs one")
	completeFlag(command, "decision", records.DecisionApprove, records.DecisionChanges, records.DecisionDecline)
}

func (f *decisionFlags) signing(role records.Role) (signing review.Signing, err error) {
	signing = review.Signing{Role: role, Decision: records.DecisionApprove, Note: f.note, KeyPath: f.key}
	if f.decision != "" {
		signing.Decision, err = review.ParseDecision(f.decision)
	}
	return signing, err
}

func (a *app) signCommand() *cobra.Command {
	var role, output string
	var ownKey bool
	var flags decisionFlags
	command := &cobra.Command{
		Use:   "sign NAME --role security|domain-owner",
		Short: "Sign off a review",
		Long: "Sign the review as it stands: security first, then the domain owner, who must be another person. It never prompts. " +
			"If something blocks, the blockers are printed and the exit code is 1. Without a key the sign-off is labelled unverified.\n\n" +
			"NAME can also be the file of a sign-off request, which needs no database.",
		Example: "  mcpadmit sign docs --role security --key ~/.ssh/id_ed25519\n" +
			"  mcpadmit sign docs --role domain-owner --as owner@example.com",
		ValidArgsFunction: a.serverName,
		Args:              takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			parsed, err := review.ParseRole(role)
			if err != nil {
				return err
			}
			signing, err := flags.signing(parsed)
			if err != nil {
				return err
			}
			if ownKey {
				return a.signWithOwnKey(args[0], signing)
			}
			if !a.isFile(args[0]) {
				return a.sign(args[0], signing)
			}
			request, err := review.OpenRequest(args[0])
			if err != nil {
				return err
			}
			return a.answer(request, signing, output)
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "write the reply to a request to `PATH` (default: beside it)")
	command.Flags().StringVar(&role, "role", "", "the `ROLE` that you sign in: security or domain-owner")
	_ = command.MarkFlagRequired("role")
	completeFlag(command, "role", "security", "domain-owner")
	flags.register(command)
	command.Flags().BoolVar(&ownKey, "own-key", false, "sign as security with the key in your data directory, which is made if need be")
	return command
}

func (a *app) signWithOwnKey(name string, signing review.Signing) error {
	if signing.Role != records.RoleSecurity || signing.KeyPath != "" {
		return records.Invalidf("--own-key is for --role security, in place of --key; a domain owner's reply always has a key")
	}
	w, err := a.workbench()
	if err != nil {
		return err
	}
	signers, err := w.Signers()
	if err != nil {
		return err
	}
	var fingerprint string
	if signing.KeyPath, fingerprint, err = review.SecurityKey(); err != nil {
		return err
	}
	if !slices.ContainsFunc(signers, func(signer review.KnownSigner) bool { return signer.Fingerprint == fingerprint }) {
		a.log.line("Your key is not trusted yet: mcpadmit signers add %s %s --role security", w.Actor(), fingerprint)
	}
	return a.sign(name, signing)
}

func (a *app) sign(name string, signing review.Signing) error {
	w, err := a.workbench()
	if err != nil {
		return err
	}
	c, err := w.Sign(name, signing)
	if err == nil {
		return a.printOutcome(c, "Signed %s as %s (%s): %s", name, signing.Role, w.Actor(), signing.Decision)
	}
	blocked, isBlocked := errors.AsType[*review.BlockedError](err)
	if !isBlocked {
		return err
	}
	if c, err = w.Case(name); err != nil {
		return errors.Join(blocked, err)
	}
	overview := c.Overview()
	overview.Blockers = blocked.Blockers
	return errors.Join(result(a, overview, func(p *printer) { printBlockers(p, blocked.Blockers) }),
		records.Refusedf("%s cannot be signed, and has %s; clear that with `mcpadmit review %[1]s` or a worksheet", name, records.Count(len(blocked.Blockers), "blocker")))
}

func (a *app) rejectCommand() *cobra.Command {
	return a.reasonCommand("Rejected", (*review.Workbench).Reject, &cobra.Command{
		Use:     "reject NAME --reason TEXT",
		Short:   "End the open review with a refusal",
		Long:    "End the open review with a refusal. A record that is in force stays so: revoke withdraws it.",
		Example: `  mcpadmit reject notes --reason "add_note gives orders about send_email"`,
	})
}

func (a *app) revokeCommand() *cobra.Command {
	return a.reasonCommand("Revoked", (*review.Workbench).Revoke, &cobra.Command{
		Use:     "revoke NAME --reason TEXT",
		Short:   "Withdraw an approval at once",
		Long:    "Withdraw the record in force. A running gate obeys at once. Any other enforcement point needs a new export.",
		Example: `  mcpadmit revoke docs --reason "the operator reported a breach"`,
	})
}

func (a *app) reasonCommand(verb string, act func(w *review.Workbench, name, reason string) (*review.Case, error), command *cobra.Command) *cobra.Command {
	reason := command.Flags().String("reason", "", "why: a `TEXT` that is kept in the log")
	_ = command.MarkFlagRequired("reason")
	command.Args, command.ValidArgsFunction = takes(1, 1), a.serverName
	command.RunE = a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
		c, err := act(w, args[0], *reason)
		if err != nil {
			return err
		}
		return a.printOutcome(c, "%s %s", verb, args[0])
	})
	return command
}
