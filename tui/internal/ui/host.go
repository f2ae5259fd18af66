package ui

import (
	"context"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/export"
)

// ScreenID names a screen.
type ScreenID int

// The screens, in the order of their number keys.
const (
	Queue ScreenID = iota
	Decide
	Read
	Diff
	Score
	Sign
	Code
)

func (id ScreenID) String() string {
	return []string{"Queue", "Decide", "Read", "Diff", "Score", "Sign", "Code"}[id]
}

// Action opens the screen.
func (id ScreenID) Action() Action { return Action(strings.ToLower(id.String())) }

// Review is a case with what takes too long to work out while drawing.
type Review struct {
	*review.Case
	Progress review.Progress
	Row      review.Row
	Summary  export.Summary
	// Sets holds the set hash of each captured context.
	Sets map[string]records.Hash
}

// State is what a screen is given to show.
type State struct {
	Size Size
	// Rows is nil until the queue has been read.
	Rows []review.Row
	// Review is the open server, or nil. Context is the label of one of its contexts, or "".
	Review  *Review
	Context string
	Actor   string
}

// Target is a place in the workbench. Only Screen is needed.
type Target struct {
	Screen          ScreenID
	Server, Context string
	// Item is a screen's own name for a place, as Screen.Place gives it.
	Item    string
	Finding records.FindingID
}

// Screen is one of the seven. It does no I/O.
type Screen interface {
	// Show is called before the screen is used, and whenever its state changes.
	Show(State)
	Seek(Target)
	Place() string
	Commands() []Command
	// View gives exactly the size.
	View() []Line
}

// Dialog takes every key while it is open.
type Dialog interface {
	// Key reports whether the dialog is finished.
	Key(tea.KeyMsg) (closed bool)
	// View gives a block that fits in the size.
	View(Size) []Line
}

// Task is quick work on the database. Tasks run one at a time, in order, off the screen's goroutine.
type Task struct {
	// Run returns the server's case if it changed it.
	Run func(*review.Workbench) (*review.Case, error)
	// Then and Failed run on the screen's goroutine. Without Failed the error is shown.
	Then   func()
	Failed func(error)
	// Undo names a step that can be taken back.
	Undo string
	// Final names a step that cannot, so that undo says so and does not take an earlier one for it.
	Final string
}

// Job is slow work that can be cancelled. One runs at a time, beside the tasks.
type Job struct {
	Title  string
	Run    func(ctx context.Context, w *review.Workbench, progress func(string)) error
	Then   func()
	Failed func(error)
	// Cancelled may be nil.
	Cancelled func()
}

// Memory is what the workbench remembers until it ends.
type Memory struct {
	// Skipped holds the offers that were turned down.
	Skipped map[string]bool
	// Replies holds, by server, where the reply to a request is expected.
	Replies map[string]string
}

// Host is the root, as screens and dialogs see it. Only Post may be called from a task or a job.
type Host interface {
	Keys() Keymap
	Colourless() bool
	// KeyPath is the SSH key to sign with, or "".
	KeyPath() string
	// OffersKey is false where no key may be made, as in the demo.
	OffersKey() bool
	State() State
	Memory() Memory
	// Identify asks who is at the keyboard, if nobody is named yet, and then goes on.
	Identify(then func())
	// Held reports whether the key being handled is repeating because it is held down.
	Held() bool
	Do(Task)
	Start(Job)
	// Fetch reads something beside the tasks, so that no key waits for it. The function that
	// the work returns then runs on the screen's goroutine.
	Fetch(work func(context.Context, *review.Workbench) func())
	// Post runs a function on the screen's goroutine.
	Post(func())
	Open(Dialog)
	Close(Dialog)
	Go(Target)
	// Say shows a message until the next key.
	Say(role Role, format string, args ...any)
	Fail(error)
	Copy(text string)
	// Edit hands text to the user's editor.
	Edit(text string, done func(edited string, err error))
}
