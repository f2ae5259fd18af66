package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpadmit/records"
	"mcpadmit/review"
)

func (a *app) addCommand() *cobra.Command {
	var flags serverFlags
	command := &cobra.Command{
		Use:   "add NAME {--url URL | --registry ENTRY | -- COMMAND ARG...}",
		Short: "Register a server; starts nothing",
		Long: "Register a server for review. Nothing is started, and only --registry uses the network.\n\n" +
			"A literal secret in a URL, argument, header or variable is never stored: it becomes the name of a variable that you export. " +
			"--env and --header apply to every context, or with --context to that one.",
		Example: "  mcpadmit add docs --url https://docs.example.com/mcp --operator \"Docs team\"\n" +
			"  mcpadmit add wiki --env WIKI_TOKEN -- npx -y @example/wiki-mcp@1.4.0\n" +
			"  mcpadmit add crm --registry com.example/crm@2.1.0",
		Args: takes(1, -1),
		RunE: a.withWorkbench(func(ctx context.Context, w *review.Workbench, args []string) error {
			entry, err := flags.entry(ctx, w)
			if err != nil {
				return err
			}
			server := records.Server{Name: args[0]}
			if err := flags.apply(&server, entry, args[1:]); err != nil {
				return err
			}
			added, err := w.Add(server)
			if err != nil {
				return err
			}
			return a.printRegistered("Added", added)
		}),
	}
	flags.register(command)
	command.Args = cobra.MatchAll(command.Args, nameBeforeDash)
	a.serviceFlags(command)
	return command
}

func (a *app) editCommand() *cobra.Command {
	var flags serverFlags
	command := &cobra.Command{
		Use:   "edit NAME [-- COMMAND ARG...]",
		Short: "Change how a server is registered",
		Long: "Change a server, with the flags of add. What is not named stays, and an empty value clears a setting.\n\n" +
			"An edit voids a sign-off that is waiting, unless it is of --owner or --reviewer. A new launch, operator or client protocol sends an approved server back to review.",
		Example: "  mcpadmit edit docs --category knowledge --docs https://docs.example.com/mcp\n" +
			"  mcpadmit edit wiki -- npx -y @example/wiki-mcp@1.5.0",
		ValidArgsFunction: a.serverName,
		Args:              cobra.MatchAll(takes(1, -1), nameBeforeDash, somethingToChange),
		RunE: a.withWorkbench(func(ctx context.Context, w *review.Workbench, args []string) error {
			entry, err := flags.entry(ctx, w)
			if err != nil {
				return err
			}
			edited, err := w.Edit(args[0], func(server *records.Server) error { return flags.apply(server, entry, args[1:]) })
			if err != nil {
				return err
			}
			return a.printRegistered("Edited", edited)
		}),
	}
	flags.register(command)
	command.Flags().StringArrayVar(&flags.unset, "unset", nil, "take the variable or header `NAME` out of the launch; repeatable")
	a.serviceFlags(command)
	return command
}

func nameBeforeDash(command *cobra.Command, _ []string) error {
	if dash := command.ArgsLenAtDash(); dash == 0 || dash > 1 {
		return errors.New("the server's name, and nothing else, goes before --")
	}
	return nil
}

func somethingToChange(command *cobra.Command, args []string) error {
	given := len(args) > 1
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) { given = given || flag.Changed })
	if !given {
		return errors.New("no change was given")
	}
	return nil
}

func (f *serverFlags) entry(ctx context.Context, w *review.Workbench) (records.Server, error) {
	if f.registry == "" {
		return records.Server{}, nil
	}
	return w.FromRegistry(ctx, f.registry)
}

// changed is the JSON of a command that changed a server.
type changed struct {
	review.Overview `json:",inline"`
	Secrets         []records.SecretReference `json:"secrets,omitempty"`
}

func (a *app) printRegistered(verb string, registered review.Registered) error {
	a.printSecrets(registered.Secrets)
	overview := registered.Overview()
	return result(a, changed{overview, registered.Secrets}, func(p *printer) {
		p.heading("%s %s", verb, overview.Name)
		p.fields(append(launchFields(registered.Server), standingFields(overview)...))
	})
}

func (a *app) printSecrets(secrets []records.SecretReference) {
	if len(secrets) == 0 {
		return
	}
	a.log.toned(toneWarn, "Secrets are never stored. Export these variables, with the values that were taken out:")
	fields := make([]field, len(secrets))
	for i, secret := range secrets {
		fields[i] = field{label: secret.Variable, text: "from " + secret.Place}
	}
	a.log.fields(fields)
}
