// Mcpadmit is a terminal workbench for admitting MCP servers.
//
// This package holds flags, wiring, printing and exit codes; the rules are in package review.
// Results go to stdout. Progress, prompts, notes and errors go to stderr. All text passes through
// a printer, which makes outside text safe.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"mcpadmit/cmd/mcpadmit/internal/noquery"
	"mcpadmit/records"
)

const (
	exitFine = iota
	exitLook
	exitInvalid
	exitUnfinished
)

// errLook ends a command with exit code 1 when its output has already said why.
var errLook = errors.New("a person must look")

func main() {
	noquery.Restore()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The first signal lets a command end its children. A second one kills.
	context.AfterFunc(ctx, stop)
	os.Exit(newApp(ctx).run(ctx, os.Args[1:]))
}

func exitCode(err error) int {
	switch {
	case err == nil:
		return exitFine
	case errors.Is(err, errLook), errors.Is(err, records.ErrRefused):
		return exitLook
	case errors.Is(err, records.ErrInvalid):
		return exitInvalid
	}
	return exitUnfinished
}
