package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

// defaultSettle is a variable so that the script tests need not wait at each capture.
var defaultSettle = records.DefaultSettle

type captureFlags struct {
	files      []string
	settle     time.Duration
	dial       dialFlags
	credential credentialFlags
	sandbox    sandboxFlags
}

func (a *app) captureCommand() *cobra.Command {
	var flags captureFlags
	command := &cobra.Command{
		Use:   "capture NAME",
		Short: "Take a snapshot of what a server lists",
		Long: "List a server's tools, prompts, resources and instructions in one authorization context, and store them. No tool is called. " +
			"A local command is shown in full, and runs only once you have agreed to it. A context keeps its credential, and a server its grants, for the next capture.\n\n" +
			"The exit code is 0 once the snapshot is stored, with findings or without, and 1 if it sent an approved server back to review.",
		Example: "  mcpadmit capture docs\n  mcpadmit capture docs --context admin --bearer-env DOCS_ADMIN_TOKEN\n" +
			"  mcpadmit capture docs --file page-1.json --file page-2.json",
		ValidArgsFunction: a.serverName,
		Args: func(command *cobra.Command, args []string) error {
			// A shell pattern after --file leaves its other files as arguments.
			if len(flags.files) > 0 {
				return takes(1, -1)(command, args)
			}
			return takes(1, 1)(command, args)
		},
		RunE: a.withWorkbench(func(ctx context.Context, w *review.Workbench, args []string) error {
			flags.files = append(flags.files, args[1:]...)
			return a.capture(ctx, w, args[0], flags)
		}),
	}
	command.Flags().StringArrayVar(&flags.files, "file", nil, "read saved replies at `PATH` in place of the server; repeatable")
	command.Flags().DurationVar(&flags.settle, "settle", defaultSettle, "give a server that announces changes this long to finish its lists")
	flags.dial.register(command)
	flags.credential.register(command)
	flags.sandbox.register(command)
	a.serviceFlags(command)
	return command
}

func (a *app) capture(ctx context.Context, w *review.Workbench, name string, flags captureFlags) error {
	if flags.settle < 0 {
		return records.Invalidf("--settle is negative; give a wait such as 2s, or 0 for none")
	}
	as, err := flags.credential.context()
	if err != nil {
		return err
	}
	// Only a record can be sent back, and a first capture need not wait for the rules to load.
	before := &review.Case{}
	approved, err := w.HasRecord(name)
	if approved {
		before, err = w.Case(name)
	}
	if err == nil && flags.sandbox.given() {
		_, err = w.Edit(name, flags.sandbox.apply)
	}
	if err != nil {
		return err
	}
	var captured review.Registered
	err = a.withConsent(ctx, w, flags.dial.yes, func() (err error) {
		if len(flags.files) == 0 {
			defer a.log.wait("Listing " + name)()
		}
		captured, err = w.Capture(ctx, name, review.Capture{
			Context: as, Files: flags.files, Stdin: a.stdin, Settle: flags.settle, Dialing: a.dialing(flags.dial),
		})
		return err
	})
	a.printSecrets(captured.Secrets)
	if err != nil {
		// A listing that can no longer be pinned is both a failure and a trigger.
		if after, unread := w.Case(name); unread == nil {
			err = errors.Join(err, sentBack(before, after))
		}
		return err
	}
	overview := captured.Overview()
	err = result(a, changed{overview, captured.Secrets}, func(p *printer) {
		for _, context := range overview.Contexts {
			if context.Label == cmp.Or(as.Label, records.DefaultContext) {
				p.heading("Captured %s in context %s", name, context.Label)
				findings := field{label: "findings", text: countFindings(unruled(captured.Findings))}
				p.fields(append(append(contextFields(context), findings), standingFields(overview)...))
			}
		}
	})
	return errors.Join(err, sentBack(before, captured.Case))
}

// sentBack is an error, of exit code 1, if an action raised a trigger.
func sentBack(before, after *review.Case) error {
	if before.Record == nil || after.Record == nil || len(after.Record.Triggers) <= len(before.Record.Triggers) {
		return nil
	}
	return records.Refusedf("%s no longer matches its approval, and needs a re-review; `mcpadmit show %[1]s` says why", after.Server.Name)
}
