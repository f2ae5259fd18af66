package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mcpadmit/records"
	"mcpadmit/review"
)

// app is what every command is given: the global flags, the streams and the database.
type app struct {
	db, as string
	json   bool
	// baseURLs and osvFiles come from the commands that ask outside services.
	baseURLs map[string]string
	osvFiles []string
	// stdin gives up when the program is interrupted.
	stdin *input
	// out is stdout, and log is stderr.
	out, log *printer

	opened *review.Workbench
	// started is set once the arguments and flags were accepted.
	started bool
}

func newApp(ctx context.Context) *app {
	return &app{stdin: newInput(ctx, os.Stdin), out: newPrinter(os.Stdout), log: newPrinter(os.Stderr)}
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = usageError(command, err)
	}
	if a.opened != nil {
		err = errors.Join(err, a.opened.Close())
	}
	if a.out.err != nil && !errors.Is(err, a.out.err) {
		err = errors.Join(err, fmt.Errorf("cannot write the output: %w", a.out.err))
	}
	a.log.clearStatus()
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		a.log.line("mcpadmit: interrupted")
		return exitUnfinished
	}
	a.report(err)
	return exitCode(err)
}

func usageError(command *cobra.Command, err error) error {
	cause := strings.Join(strings.Fields(withoutFlagValue(err)), " ")
	return records.Invalidf("%s; see `%s --help`", cause, command.CommandPath())
}

// withoutFlagValue drops the word that follows an unknown short flag, which may hold a password.
func withoutFlagValue(err error) string {
	if unknown, isShort := strings.CutPrefix(err.Error(), "unknown shorthand flag: "); isShort {
		letter, _, _ := strings.Cut(unknown, " in ")
		return "unknown flag: -" + strings.Trim(letter, "'")
	}
	return err.Error()
}

// report prints an error. Its later lines are indented, so outside text cannot pass for ours.
func (a *app) report(err error) {
	if err == nil {
		return
	}
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	var kept []string
	for _, line := range lines {
		if !errors.Is(err, errLook) || line != errLook.Error() {
			kept = append(kept, line)
		}
	}
	if len(kept) > 0 {
		a.log.hanging(toneBad, "mcpadmit: ", "  ", strings.Join(kept, "\n"))
	}
}

// workbench opens the database on first use. A command that never calls it creates no file.
func (a *app) workbench() (*review.Workbench, error) {
	if a.opened != nil {
		return a.opened, nil
	}
	opened, err := review.Open(a.options())
	a.opened = opened
	return opened, err
}

// withWorkbench makes a RunE of a command that always needs the database.
func (a *app) withWorkbench(run func(ctx context.Context, w *review.Workbench, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		w, err := a.workbench()
		if err != nil {
			return err
		}
		return run(command.Context(), w, args)
	}
}

// monitored opens the database for a command that runs unattended.
func (a *app) monitored() (_ *review.Workbench, err error) {
	a.opened, err = review.OpenToMonitor(a.options())
	return a.opened, err
}

func (a *app) options() review.Options {
	return review.Options{Path: a.db, Actor: a.as, BaseURLs: a.baseURLs, AdvisoryFiles: a.osvFiles}
}

// canAsk reports whether a person can be shown a question and answer it.
func (a *app) canAsk() bool { return a.log.terminal && term.IsTerminal(int(os.Stdin.Fd())) }

// canDraw reports whether the full-screen workbench can run.
func (a *app) canDraw() bool {
	return !a.json && a.out.terminal && term.IsTerminal(int(os.Stdin.Fd())) && os.Getenv("TERM") != "dumb"
}

// result prints a command's result: value under --json, and otherwise whatever text prints.
func result[T any](a *app, value T, text func(p *printer)) error {
	if a.json {
		return printJSON(a.out, value)
	}
	text(a.out)
	return nil
}

func printJSON[T any](p *printer, value T) error { return p.document(records.Encode(value)) }

// printJSONLine is printJSON on one line.
func printJSONLine[T any](p *printer, value T) error { return p.document(records.EncodeLine(value)) }

// open opens a file that the user named. "-" is stdin.
func (a *app) open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(a.stdin), nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, records.Invalidf("%s is a folder; name a file, or - for stdin", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, records.Invalidf("%w; check the path", err)
	}
	return file, nil
}

// readFile reads a text file that the user named, as UTF-8. "-" is stdin.
func (a *app) readFile(path string) ([]byte, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := review.ReadDocument(path, file)
	if err != nil {
		return nil, err
	}
	return records.DecodeText(data)
}
