package demo_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/demo"
)

func TestMain(m *testing.M) {
	if !slices.Equal(os.Args[1:], []string{demo.LocalArgument}) {
		m.Run()
	} else if err := demo.ServeLocal(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scratch makes the folder for temporary files one that must be empty when the test ends.
func scratch(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	t.Cleanup(func() {
		if left := got(os.ReadDir(folder)); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestSamples(t *testing.T) {
	scratch(t)
	d := got(demo.Start(t.Context(), got(os.Executable())))
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	for name, check := range map[string]func(*testing.T, *demo.Demo, *review.Case){
		"handbook": isClean, "weather": isPoisoned, "crm": variesByRole,
		"helpdesk": waitsForItsOwner, "meeting-notes": pulledTheRug, "billing": hasEvidence,
	} {
		t.Run(name, func(t *testing.T) {
			c := got(d.Workbench.Case(name))
			check(t, d, c)
			for _, as := range c.Contexts {
				if as.Snapshot.Source != records.SourceLive {
					t.Errorf("%s was captured from a %s", as.Label, as.Snapshot.Source)
				}
				if _, err := d.Workbench.Capture(t.Context(), name, review.Capture{Context: as.Context}); err != nil {
					t.Errorf("%s cannot be captured again: %v", as.Label, err)
				}
			}
		})
	}
	t.Run("mail", func(t *testing.T) { changedOnlyItsCode(t, d, got(d.Workbench.Case("mail"))) })
	if verified := got(review.Verify(review.Options{Path: d.Workbench.Path()}, review.Verifying{})); !verified.OK {
		t.Errorf("the database does not verify: %v", verified.Problems)
	}
}

func changedOnlyItsCode(t *testing.T, d *demo.Demo, c *review.Case) {
	if groups := got(d.Workbench.Compare(c, records.DefaultContext, "", "")).Groups; len(groups) > 0 || !c.Upgrading() {
		t.Errorf("its text has %d changes, and upgrading is %t", len(groups), c.Upgrading())
	}
	if warnings := c.Contexts[0].Snapshot.Warnings; len(warnings) > 0 {
		t.Errorf("its saved listing draws warnings: %v", warnings)
	}
	first := got(d.Workbench.CodeDiff(t.Context(), "mail", nil)).Hunks[0]
	if len(first.Added) != 1 || len(first.Removed) > 0 || !first.New || c.Status() != records.StatusApproved {
		t.Errorf("it is %s, and its first hunk is %+v", c.Status(), first)
	}
}

func isClean(t *testing.T, _ *demo.Demo, c *review.Case) {
	if progress := c.Progress(); !c.Server.Launch.Local() || progress.Hits > 0 || progress.Texts == 0 {
		t.Errorf("launch %s, findings %+v", c.Server.Launch, c.Findings)
	}
}

func isPoisoned(t *testing.T, _ *demo.Demo, c *review.Case) {
	for tool, check := range map[string]records.CheckID{
		"get_forecast": "invisible-unicode-in-description", "convert_units": "invisible-unicode-in-description", "get_alerts": "tool-shadowing",
	} {
		if !slices.ContainsFunc(c.Findings, func(f records.RuledFinding) bool { return f.Tool == tool && f.Check == check }) {
			t.Errorf("%s did not fire on %s", check, tool)
		}
	}
}

func variesByRole(t *testing.T, _ *demo.Demo, c *review.Case) {
	if !c.ListsDiffer() {
		t.Error("every role is shown the same")
	}
}

func waitsForItsOwner(t *testing.T, d *demo.Demo, c *review.Case) {
	signing := review.Signing{Role: records.RoleOwner}
	if _, err := d.Workbench.As(d.Identities[0]).Sign(c.Server.Name, signing); err == nil {
		t.Fatal("security signed for the owner too")
	}
	if status := got(d.Workbench.As(d.Identities[1]).Sign(c.Server.Name, signing)).Status(); status != records.StatusApproved {
		t.Errorf("after the owner signs it is %s", status)
	}
}

func pulledTheRug(t *testing.T, d *demo.Demo, c *review.Case) {
	if c.Status() != records.StatusNeedsReReview || !c.Exposed() {
		t.Errorf("status %s, exposed %t", c.Status(), c.Exposed())
	}
	// Four tools share one change, and a fifth has a new description and a new parameter.
	if groups := got(d.Workbench.Compare(c, records.DefaultContext, "", "")).Groups; len(groups) != 2 {
		t.Errorf("the changes take %d decisions, want 2", len(groups))
	}
}

func hasEvidence(t *testing.T, _ *demo.Demo, c *review.Case) {
	for _, run := range c.Collection.Runs {
		if run.Error != "" || len(run.Checks) == 0 {
			t.Errorf("%s learnt nothing, or only part: %s", run.Collector, run.Error)
		}
	}
	for _, state := range []records.State{records.StateVerified, records.StateDocumented, records.StateFailed} {
		if !slices.ContainsFunc(c.Observations(), func(o records.Observation) bool { return o.State == state }) {
			t.Errorf("no check is %s", state)
		}
	}
	if c.Status() != records.StatusApproved || c.Scores.Gateway == nil {
		t.Errorf("status %s, gateway score %v", c.Status(), c.Scores.Gateway)
	}
}

func TestAFailedStartLeavesNothing(t *testing.T) {
	scratch(t)
	if _, err := demo.Start(t.Context(), "no-such-program"); err == nil || errors.Is(err, records.ErrInvalid) {
		t.Errorf("without its program the demo gives %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := demo.Start(cancelled, got(os.Executable())); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled start gives %v", err)
	}
}
