// Package tui is the terminal workbench. The root routes keys and results and holds the dialogs;
// each screen is its own model with its own keys. Every rule is in package review.
package tui

import (
	"context"
	"errors"
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/review"
	"mcpadmit/tui/internal/screen"
	"mcpadmit/tui/internal/ui"
)

// Options vary the workbench.
type Options struct {
	// Server is opened at its next step. Without one the workbench opens where it was left.
	Server string
	// Actor is who answers a request. With a database it is the workbench's own.
	Actor string
	// KeyPath is the SSH key that sign-offs are signed with.
	KeyPath string
	// Theme is auto, light or dark. It defaults to $MCPADMIT_THEME.
	Theme string
	// Identities lets one person switch between several, as in the demo.
	Identities []string
}

// Run shows the workbench until the user quits or ctx ends.
func Run(ctx context.Context, w *review.Workbench, options Options) error {
	root, err := newWorkbench(ctx, w, options)
	if err != nil {
		return err
	}
	return root.run()
}

// RunRequest shows a sign-off request to a domain owner who has no database.
func RunRequest(ctx context.Context, request *review.Request, options Options) error {
	root, err := newRequest(ctx, request, options)
	if err != nil {
		return err
	}
	return root.run()
}

func newWorkbench(ctx context.Context, w *review.Workbench, options Options) (*root, error) {
	r, err := newRoot(ctx, options)
	if err != nil {
		return nil, err
	}
	if len(options.Identities) > 0 {
		w = w.As(options.Identities[0])
	}
	r.workbench, r.state.Actor = w, w.Actor()
	r.screens = map[ui.ScreenID]ui.Screen{
		ui.Queue: screen.NewQueue(r), ui.Decide: screen.NewDecide(r), ui.Read: screen.NewRead(r),
		ui.Diff: screen.NewDiff(r), ui.Score: screen.NewScore(r), ui.Sign: screen.NewSign(r), ui.Code: screen.NewCode(r),
	}
	return r, r.resume(options.Server)
}

func newRequest(ctx context.Context, request *review.Request, options Options) (*root, error) {
	r, err := newRoot(ctx, options)
	if err != nil {
		return nil, err
	}
	r.state.Actor, r.current = review.Identity(options.Actor), ui.Sign
	r.screens = map[ui.ScreenID]ui.Screen{ui.Sign: screen.NewRequest(r, request)}
	r.show()
	return r, nil
}

func newRoot(ctx context.Context, options Options) (*root, error) {
	theme, themeErr := ui.NewTheme(options.Theme)
	keys, keysErr := ui.NewKeymap(os.Getenv("MCPADMIT_KEYS"))
	r := &root{options: options, theme: theme, keys: keys, clipboard: os.Stdout, posted: make(chan func(), 16)}
	r.memory = ui.Memory{Skipped: map[string]bool{}, Replies: map[string]string{}}
	r.ctx, r.stop = context.WithCancel(ctx)
	r.state.Size = bodySize(ui.Size{Width: 80, Height: 24})
	return r, errors.Join(themeErr, keysErr)
}

func (r *root) run() error {
	// Signals end the context. Bubble Tea's own handler would race with that, and can then block for ever.
	program := tea.NewProgram(r, tea.WithAltScreen(), tea.WithoutSignalHandler())
	// Given the context, it would take its end as a kill, and close its input while still reading it.
	defer context.AfterFunc(r.ctx, program.Quit)()
	_, err := program.Run()
	if r.ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, r.finish())
}
