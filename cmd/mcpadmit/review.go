package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui"
)

type reviewFlags struct {
	decisionFlags
	theme, output string
}

func (a *app) reviewCommand() *cobra.Command {
	var flags reviewFlags
	command := &cobra.Command{
		Use:   "review [NAME | FILE]",
		Short: "Open the workbench: the queue, a server, or a sign-off request",
		Long: "Open the workbench at the queue or at one server. A FILE is a sign-off request, which the domain owner answers with no database.\n\n" +
			"Without a terminal it prints the queue, the server's status or the request's summary. --decision answers a request without opening it.",
		Example:           "  mcpadmit review docs\n  mcpadmit review docs.request.json\n  mcpadmit review docs.request.json --decision approve --as owner@example.com",
		ValidArgsFunction: a.serverNameOrFile,
		Args:              takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			target := cmp.Or(args...)
			if a.isFile(target) {
				return a.reviewRequest(command.Context(), target, flags)
			}
			if flags.decision+flags.note+flags.output != "" {
				return records.Invalidf("--decision, --note and --output answer a request file; for a server in the database, use `mcpadmit sign`")
			}
			w, err := a.workbench()
			if err != nil {
				return err
			}
			return a.review(command.Context(), w, target, flags)
		},
	}
	flags.register(command)
	command.Flags().StringVarP(&flags.output, "output", "o", "", "write the reply to `PATH` (default: beside the request)")
	themeFlag(command, &flags.theme)
	return command
}

func themeFlag(command *cobra.Command, theme *string) {
	choiceFlag(command, theme, "theme", "the colours, in place of $MCPADMIT_THEME", "auto", "light", "dark")
}

// isFile tells a file from the name of a server, which wins where a word is both.
func (a *app) isFile(word string) bool {
	info, err := os.Stat(word)
	looksSo := err == nil && !info.IsDir() || strings.HasSuffix(word, ".json")
	return looksSo && !slices.Contains(a.knownNames(), word)
}

func (a *app) serverNameOrFile(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names, _ := a.serverName(command, args, prefix)
	return names, cobra.ShellCompDirectiveDefault
}

func (a *app) review(ctx context.Context, w *review.Workbench, name string, flags reviewFlags) error {
	if a.canDraw() {
		if name != "" {
			// A mistyped name is better refused here than behind a screen.
			if _, err := w.Case(name); err != nil {
				return err
			}
		}
		return tui.Run(ctx, w, tui.Options{Server: name, KeyPath: flags.key, Theme: flags.theme})
	}
	if name == "" {
		return a.list(w, review.Filter{})
	}
	c, err := w.Case(name)
	if err != nil {
		return err
	}
	return a.show(c)
}

func (a *app) reviewRequest(ctx context.Context, path string, flags reviewFlags) error {
	request, err := review.OpenRequest(path)
	if err != nil {
		return err
	}
	if flags.decision != "" {
		signing, err := flags.signing(records.RoleOwner)
		if err != nil {
			return err
		}
		return a.answer(request, signing, flags.output)
	}
	if a.canDraw() {
		request.ReplyTo(cmp.Or(flags.output, request.ReplyPath()))
		return tui.RunRequest(ctx, request, tui.Options{Actor: review.Identity(a.as), KeyPath: flags.key, Theme: flags.theme})
	}
	return result(a, request.Record(), func(p *printer) {
		summary := request.Summary()
		p.heading("%s", summary.Question)
		var fields []field
		for _, line := range summary.Lines {
			fields = append(fields, field{label: line.Label, text: each(line.Text)})
		}
		p.blank()
		p.fields(append(fields, field{label: "Security's key", text: request.SecurityTrust()}))
		for _, tools := range summary.Tools {
			p.section("%s", tools.Title)
			p.hanging(tonePlain, "  ", "  ", each([]string{join(tools.Names)}))
		}
		p.blank()
		p.text("To approve is to say: %s", summary.OwnerStatement)
		p.text("Answer with --decision approve, or with --decision changes or decline and a --note.")
	})
}
