//go:build unix

package main

import (
	"os"
	"syscall"
	"testing"
)

func TestDemoOpensTheWorkbenchAndLeavesNothing(t *testing.T) {
	d := newDesk(t)
	d.env = append(d.env, "TMPDIR="+d.dir)
	requireNoQuery(t, d.start("demo", "--theme", "light").await("meeting-notes").press("q").exits(exitFine))

	hungUp := d.start("demo").await("meeting-notes")
	if err := hungUp.command.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	hungUp.exits(exitFine)
	if left, err := os.ReadDir(d.dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v (%v)", left, err)
	}
}
