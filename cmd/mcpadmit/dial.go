package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
)

// dialFlags are the flags of every command that lists a live server.
type dialFlags struct {
	timeout time.Duration
	yes     bool
}

func (f *dialFlags) register(command *cobra.Command) {
	command.Flags().Var(durationFlag{&f.timeout}, "timeout", "wait this long for each reply (default 30s, and 120s for a local server's first)")
	command.Flags().BoolVarP(&f.yes, "yes", "y", false, "agree to run the local command, which is still printed")
}

// dialing shows progress and, where a person is there, lets them sign in.
func (a *app) dialing(flags dialFlags) review.Dialing {
	dialing := review.Dialing{Timeout: flags.timeout, Progress: a.log.step}
	if a.canAsk() {
		dialing.Login = a.login
	}
	return dialing
}

func (a *app) login(ctx context.Context, address string) (string, error) {
	a.log.step("")
	defer a.log.step("Signing in")
	a.log.text("Sign in at this address:")
	a.log.line("  %s", address)
	if review.OpenBrowser(address) != nil {
		a.log.text("No browser could be opened here, so open it yourself.")
	}
	a.log.text("If the browser is on another machine, paste the address at which it ends up.")
	return a.ask(ctx, "Address: ")
}

func (a *app) ask(ctx context.Context, question string) (string, error) {
	a.log.put(question)
	answer, err := a.stdin.readLine(ctx)
	if err != nil {
		a.log.blank()
	}
	return answer, err
}

// withConsent runs try. Each time that it meets a command which nobody has agreed to, the command
// is shown and agreed to by --yes or at a prompt, and try runs again.
func (a *app) withConsent(ctx context.Context, w *review.Workbench, yes bool, try func() error) error {
	for {
		err := try()
		asked, needed := errors.AsType[*review.ConsentError](err)
		if !needed {
			return err
		}
		if err := a.consent(ctx, w, asked, yes); err != nil {
			return err
		}
	}
}

// consent shows a whole command, and records the agreement to it. Without one it returns an error.
func (a *app) consent(ctx context.Context, w *review.Workbench, asked *review.ConsentError, yes bool) error {
	a.log.heading("Listing %s runs this command on your machine:", asked.Server)
	a.log.blank()
	a.log.line("  %s", asked.Command)
	a.log.blank()
	a.log.fields(factFields(asked.Facts))
	a.log.blank()
	switch {
	case yes:
	case !a.canAsk():
		return records.Invalidf("nobody has agreed to the command of %s, so nothing was started; read it, then pass --yes", asked.Server)
	default:
		answer, err := a.ask(ctx, "Run it? [y/N] ")
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if answer = strings.ToLower(answer); answer != "y" && answer != "yes" {
			return records.Refusedf("the command of %s was not run; to review it without running it, use `mcpadmit capture %[1]s --file PATH`", asked.Server)
		}
	}
	return w.Agree(asked)
}

func factFields(facts []review.Fact) (fields []field) {
	for _, fact := range facts {
		shown := field{label: fact.Label, text: fact.Text}
		if fact.Alarm {
			shown.tone = toneWarn
		}
		fields = append(fields, shown)
	}
	return fields
}
