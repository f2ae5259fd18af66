package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

func (a *app) signersCommand() *cobra.Command {
	list := a.withWorkbench(func(_ context.Context, w *review.Workbench, _ []string) error {
		signers, err := w.Signers()
		if err != nil {
			return err
		}
		return a.printSigners(signers, "No key is trusted yet; add one with `mcpadmit signers add EMAIL KEY.pub --role ROLE`.")
	})
	command := &cobra.Command{
		Use:     "signers",
		Short:   "Keep the keys that may sign, and their roles",
		Example: "  mcpadmit signers\n  mcpadmit signers add owner@example.com signing-key.pub --role domain-owner\n  mcpadmit signers export > allowed_signers",
		Args:    takes(0, 0),
		RunE:    list,
	}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the trusted keys", Example: "  mcpadmit signers list --json", Args: takes(0, 0), RunE: list},
		a.signersAddCommand(), a.signersRemoveCommand(), a.signersImportCommand(), a.signersExportCommand(),
	)
	return command
}

func (a *app) printSigners(signers []review.KnownSigner, ifNone string) error {
	return result(a, struct {
		Signers []review.KnownSigner `json:"signers"`
	}{signers}, func(p *printer) {
		if len(signers) == 0 {
			p.text("%s", ifNone)
			return
		}
		var rows [][]cell
		for _, signer := range signers {
			key := signer.Fingerprint
			if !signer.ValidAfter.IsZero() {
				key += " from " + moment(signer.ValidAfter)
			}
			if !signer.ValidBefore.IsZero() {
				key += " until " + moment(signer.ValidBefore)
			}
			rows = append(rows, cells(signer.Identity, join(signer.Roles), key))
		}
		p.table([]string{"SIGNER", "ROLES", "KEY"}, rows)
	})
}

// rolesFlag takes roles, repeated or between commas.
type rolesFlag struct{ value *[]records.Role }

func (rolesFlag) Type() string     { return "role" }
func (f rolesFlag) String() string { return join(*f.value) }

func (f rolesFlag) Set(text string) error {
	for word := range strings.SplitSeq(text, ",") {
		role, err := review.ParseRole(word)
		if err != nil {
			return err
		}
		*f.value = append(*f.value, role)
	}
	return nil
}

func (a *app) signersAddCommand() *cobra.Command {
	var roles []records.Role
	var key string
	command := &cobra.Command{
		Use:     "add EMAIL KEY --role ROLE",
		Short:   "Trust a key, given by its fingerprint, file or text",
		Example: "  mcpadmit signers add security@example.com id_ed25519.pub --role security",
		Args:    takes(1, -1),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
			added, err := w.AddSigner(args[0], strings.TrimSpace(key+" "+strings.Join(args[1:], " ")), roles)
			if err != nil {
				return err
			}
			return a.printSigners([]review.KnownSigner{added}, "")
		}),
	}
	command.Flags().Var(rolesFlag{&roles}, "role", "the role in which the key may sign: security or domain-owner")
	command.Flags().StringVar(&key, "key", "", "the `KEY`, in place of the argument")
	return command
}

func (a *app) signersRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove EMAIL|FINGERPRINT",
		Short:   "Stop trusting a person's keys, or one key",
		Example: "  mcpadmit signers remove owner@example.com",
		Args:    takes(1, 1),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
			removed, err := w.RemoveSigner(args[0])
			if err != nil {
				return err
			}
			a.log.text("Removed %s. Records that were signed before stay in force; `mcpadmit verify` shows which.", records.Count(len(removed), "key"))
			return a.printSigners(removed, "")
		}),
	}
}

func (a *app) signersImportCommand() *cobra.Command {
	var roles []records.Role
	command := &cobra.Command{
		Use:     "import FILE",
		Short:   "Trust the keys of an OpenSSH allowed_signers file",
		Example: "  mcpadmit signers import allowed_signers\n  mcpadmit signers import owners --role domain-owner",
		Args:    takes(1, 1),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, args []string) error {
			added, skipped, err := w.ImportSigners(args[0], roles)
			if err != nil {
				return err
			}
			a.log.warnAll(skipped)
			return a.printSigners(added, "The file gives no key to trust.")
		}),
	}
	command.Flags().Var(rolesFlag{&roles}, "role", "trust the keys in this role only: security or domain-owner")
	return command
}

func (a *app) signersExportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export",
		Short:   "Print the trusted keys as an allowed_signers file",
		Example: "  mcpadmit signers export > allowed_signers",
		Args:    takes(0, 0),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, _ []string) error {
			return a.out.document(w.AllowedSigners())
		}),
	}
}
