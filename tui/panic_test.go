//go:build unix

package tui

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/term"

	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

type brokenScreen struct{ ui.Screen }

func (brokenScreen) View() []ui.Line { panic("on purpose") }

var faults = map[string]func(*root){
	"screen":  func(r *root) { r.screens[ui.Queue] = brokenScreen{r.screen()} },
	"message": func(r *root) { r.Post(func() { panic("on purpose") }) },
	"task": func(r *root) {
		r.Do(ui.Task{Run: func(*review.Workbench) (*review.Case, error) { panic("on purpose") }})
	},
	"job": func(r *root) {
		r.Start(ui.Job{Run: func(context.Context, *review.Workbench, func(string)) error { panic("on purpose") }})
	},
}

const reported = "The panic came back as an error."

func runWithFault(args []string) {
	r := got(newWorkbench(context.Background(), got(review.Open(review.Options{Path: args[1], Actor: security})), Options{}))
	faults[args[0]](r)
	if err := r.run(); errors.Is(err, errCrashed) {
		fmt.Println(reported, err)
	}
}

func init() { children["fault"] = runWithFault }

func TestAPanicRestoresTheTerminal(t *testing.T) {
	for place := range faults {
		t.Run(place, func(t *testing.T) {
			outer, inner, err := pty.Open()
			must(err)
			defer func() { _ = outer.Close() }()
			must(pty.Setsize(outer, &pty.Winsize{Rows: 24, Cols: 80}))
			before := got(term.GetState(int(outer.Fd())))

			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			command := childCommand("fault", place, newOffice(t).Path())
			child := exec.CommandContext(ctx, command[0], command[1:]...)
			// Bubble Tea asks any other kind of terminal for its colours as it loads.
			child.Stdin, child.Stdout, child.Stderr, child.Env = inner, inner, inner, append(os.Environ(), "TERM=screen")
			must(errors.Join(child.Start(), inner.Close()))
			output, _ := io.ReadAll(outer)
			if err := child.Wait(); err != nil || !bytes.Contains(output, []byte(reported)) {
				t.Errorf("it ended with %v after %q", err, output)
			}
			entered := bytes.LastIndex(output, []byte(ansi.SetModeAltScreenSaveCursor))
			left := bytes.LastIndex(output, []byte(ansi.ResetModeAltScreenSaveCursor))
			if entered < 0 || left < entered || !bytes.Contains(output[left:], []byte("on purpose")) {
				t.Errorf("the panic cannot be read on the ordinary screen: %q", output)
			}
			if !reflect.DeepEqual(got(term.GetState(int(outer.Fd()))), before) {
				t.Error("the terminal's modes were not restored")
			}
		})
	}
}
