package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpadmit/review"
)

func (a *app) gateCommand() *cobra.Command {
	var gating review.Gating
	command := &cobra.Command{
		Use:   "gate [NAME]",
		Short: "Be an MCP server that serves only what was approved",
		Long: "Speak MCP on stdin and stdout in place of an approved server. A client reads the approved text, and its " +
			"calls are relayed to the launch in the record. Put this command in the client's configuration. " +
			"A record with the sandbox built-in is confined to its grants, with no flag.",
		Example:           "  mcpadmit gate docs\n  mcpadmit gate --record docs.json --signers allowed_signers",
		Args:              takes(0, 1),
		ValidArgsFunction: a.serverName,
		RunE: func(command *cobra.Command, args []string) error {
			gating.Name, gating.Log = strings.Join(args, ""), os.Stderr
			return review.ServeGate(command.Context(), os.Stdin, os.Stdout, a.options(), gating)
		},
	}
	flags := command.Flags()
	flags.StringVar(&gating.RecordFile, "record", "", "serve the record in this `FILE`, which is read again when it changes")
	flags.StringVar(&gating.SignersFile, "signers", "", "trust a record file that the keys in this allowed_signers `FILE` signed")
	flags.StringVar((*string)(&gating.Digest), "digest", "", "serve only the record with this `HASH`, and agree to its command")
	flags.StringVar(&gating.Context, "context", "", "serve the context with this `LABEL`")
	flags.BoolVarP(&gating.Agree, "yes", "y", false, "agree to run the local command of the record that is in force at the start")
	flags.BoolVar(&gating.Sandbox, "sandbox", false,
		"confine a local server as when it was listed, though its record does not demand it")
	flags.StringVar(&gating.CallLog, "log", "", "add a JSON line to this `FILE` for each call and each refusal")
	flags.Var(durationFlag{&gating.Relist}, "relist", "list the server this often (default 5m)")
	flags.Var(durationFlag{&gating.Timeout}, "timeout", "wait this long for each reply of a listing (default 30s, and 120s for a local server's first)")
	a.serviceFlags(command)
	return command
}
