package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"mcpadmit/records/safe"
	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// root is the Bubble Tea model, and the ui.Host of every screen.
type root struct {
	options   Options
	theme     ui.Theme
	keys      ui.Keymap
	workbench *review.Workbench
	clipboard io.Writer

	screens map[ui.ScreenID]ui.Screen
	current ui.ScreenID
	dialogs []ui.Dialog
	state   ui.State
	memory  ui.Memory
	message ui.Line
	sized   bool

	session
	work
	keyboard
	ctx   context.Context
	stop  context.CancelFunc
	crash atomic.Pointer[error]
	// posted carries functions from other goroutines, and commands what Update returns next.
	posted   chan func()
	commands []tea.Cmd
}

// apply is the one message of our own: the end of some work, to be run on the screen's goroutine.
type apply func()

func (r *root) Init() tea.Cmd {
	defer r.rescue()
	r.listen()
	if r.workbench != nil {
		r.poll()
	}
	return r.flush()
}

func (r *root) Update(message tea.Msg) (tea.Model, tea.Cmd) { return r, r.update(message) }

func (r *root) update(message tea.Msg) tea.Cmd {
	defer r.rescue()
	if r.crashed() != nil {
		return nil
	}
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		r.state.Size = bodySize(ui.Size{Width: message.Width, Height: message.Height})
		if r.show(); !r.sized && r.resumed.Item != "" {
			r.screen().Seek(r.resumed) // What is folded away depends on the size.
		}
		r.sized = true
	case tea.KeyMsg:
		r.receive(message, time.Now())
	case apply:
		covered := r.topDialog()
		message()
		if _, typing := covered.(*dialog.Form); typing && slices.Contains(r.dialogs, covered) {
			r.Open(covered) // What opened by itself waits beneath it.
		} else if r.topDialog() != covered && r.asksForYes() {
			r.ignoreKeys(time.Now())
		}
	}
	r.replay()
	return r.flush()
}

func (r *root) flush() tea.Cmd {
	commands := r.commands
	r.commands = nil
	return tea.Batch(commands...)
}

// later runs work off the screen's goroutine, and then the function that it returns on it.
func (r *root) later(work func() func()) {
	r.commands = append(r.commands, func() tea.Msg {
		defer r.rescue()
		return apply(work())
	})
}

func (r *root) after(wait time.Duration, then func()) {
	r.commands = append(r.commands, tea.Tick(wait, func(time.Time) tea.Msg { return apply(then) }))
}

func (r *root) listen() {
	r.later(func() func() {
		select {
		case posted := <-r.posted:
			return func() { posted(); r.listen() }
		case <-r.ctx.Done():
			return func() {}
		}
	})
}

func (r *root) screen() ui.Screen { return r.screens[r.current] }

func (r *root) show() { r.screen().Show(r.state) }

func (r *root) Keys() ui.Keymap   { return r.keys }
func (r *root) Colourless() bool  { return r.theme.Colourless }
func (r *root) KeyPath() string   { return r.options.KeyPath }
func (r *root) OffersKey() bool   { return len(r.options.Identities) == 0 }
func (r *root) Memory() ui.Memory { return r.memory }
func (r *root) State() ui.State   { return r.state }

func (r *root) Post(posted func()) {
	select {
	case r.posted <- posted:
	case <-r.ctx.Done():
	}
}

// topDialog has the keyboard. It is nil when the screen has.
func (r *root) topDialog() ui.Dialog {
	if len(r.dialogs) == 0 {
		return nil
	}
	return r.dialogs[len(r.dialogs)-1]
}

func (r *root) Open(opened ui.Dialog) {
	r.Close(opened)
	r.dialogs = append(r.dialogs, opened)
}

func (r *root) Close(closed ui.Dialog) {
	r.dialogs = slices.DeleteFunc(r.dialogs, func(open ui.Dialog) bool { return open == closed })
}

func (r *root) Say(role ui.Role, format string, args ...any) {
	r.message = ui.Textf(role, format, args...)
}

func (r *root) Fail(err error) {
	if errors.Is(err, errBusy) {
		r.Say(ui.Warn, "%v.", err)
		return
	}
	r.Open(&dialog.Notice{Host: r, Title: "That did not work", Alarm: true, Body: dialog.Prose(err.Error()), Copyable: err.Error()})
}

// Copy asks the terminal to set the clipboard, which works over SSH too.
func (r *root) Copy(text string) {
	r.Say(ui.Good, "Copied, if your terminal lets programs set the clipboard.")
	r.later(func() func() {
		fmt.Fprint(r.clipboard, ansi.SetSystemClipboard(safe.Block(text)))
		return func() {}
	})
}
