//go:build unix

package main

import (
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/term"
)

func TestASignalRestoresTheTerminal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			workbench := newDesk(t).start("review").await("Queue")
			untouched, inner, err := pty.Open()
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = untouched.Close(), inner.Close() }()
			modesAreUsual := func() bool {
				usual, usualErr := term.GetState(int(untouched.Fd()))
				now, err := term.GetState(int(workbench.tty.Fd()))
				return usualErr == nil && err == nil && reflect.DeepEqual(now, usual)
			}
			if modesAreUsual() {
				t.Fatal("the workbench did not take the terminal")
			}
			if err := workbench.command.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			output := workbench.exits(exitFine)
			requireNoQuery(t, output)
			for set, reset := range map[string]string{
				ansi.SetModeAltScreenSaveCursor: ansi.ResetModeAltScreenSaveCursor, ansi.SetModeBracketedPaste: ansi.ResetModeBracketedPaste, ansi.HideCursor: ansi.ShowCursor,
			} {
				if strings.LastIndex(output, reset) <= strings.LastIndex(output, set) {
					t.Errorf("%q was not undone in %q", set, output)
				}
			}
			if !modesAreUsual() {
				t.Error("the terminal's modes were not restored")
			}
		})
	}
}
