package tui

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

const (
	// repeatGap is longer than a keyboard's repeat interval, and shorter than two presses.
	repeatGap = 100 * time.Millisecond
	// repeatDelay is longer than a keyboard waits before its first repeat.
	repeatDelay = 700 * time.Millisecond
	// ignoreKeysFor is how long a notice that opens by itself ignores keys, which were meant for what it covers.
	ignoreKeysFor = 250 * time.Millisecond
)

// keyboard keeps keys in order with the saves that they cause: a key that arrives during a save
// waits for it, and so acts on the screen that the save leads to.
type keyboard struct {
	waiting     []press
	handling    press
	last        press
	ignoreUntil time.Time
}

type press struct {
	key  tea.KeyMsg
	at   time.Time
	held bool
	// mayRepeat is set on what could be a second press or a held key's first repeat.
	mayRepeat bool
	// steps is how many could be undone before the key was handled.
	steps int
}

func (r *root) Held() bool { return r.handling.held }

func (r *root) receive(key tea.KeyMsg, now time.Time) {
	if key.Type == tea.KeyCtrlC {
		r.commands = append(r.commands, tea.Quit)
		return
	}
	if key.Type == tea.KeyRunes && len(key.Runes) > 1 && !key.Paste {
		// Letters that are typed quickly arrive together.
		for _, letter := range key.Runes {
			r.receive(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{letter}}, now)
		}
		return
	}
	// A repeat behind one that still waits would act on text that nobody has had time to see.
	same, gap := key.String() == r.last.key.String(), now.Sub(r.last.at)
	held := same && (gap < repeatGap || len(r.waiting) > 0)
	r.last = press{key: key, at: now, held: held, mayRepeat: same && !held && gap < repeatDelay}
	r.waiting = append(r.waiting, r.last)
}

func (r *root) replay() {
	for len(r.waiting) > 0 && (!r.saving() || r.savingSlowly() && r.onlyMoves(r.waiting[0].key)) {
		previous := r.handling
		r.handling, r.waiting = r.waiting[0], r.waiting[1:]
		r.handling.steps = len(r.undo)
		switch {
		case previous.mayRepeat && r.handling.held && r.handling.at.Sub(previous.at) < repeatGap && len(r.undo) > previous.steps:
			// Only the second repeat shows what the first was, so its step is taken back.
			r.undoLast()
		case r.handling.at.After(r.ignoreUntil):
			r.handle(r.handling.key)
		}
	}
}

func (r *root) onlyMoves(key tea.KeyMsg) bool {
	return r.keys.Is(key, ui.Up, ui.Down, ui.Left, ui.Right, ui.Top, ui.Bottom, ui.PageUp, ui.PageDown, ui.Pane, ui.Help, ui.Back)
}

// asksForYes reports whether a stray key could agree to the top dialog. A form or a pick list needs more.
func (r *root) asksForYes() bool {
	notice, isNotice := r.topDialog().(*dialog.Notice)
	return isNotice && notice.Agreed != nil
}

func (k *keyboard) ignoreKeys(now time.Time) { k.ignoreUntil = now.Add(ignoreKeysFor) }

func (r *root) handle(key tea.KeyMsg) {
	r.message = nil
	if top := r.topDialog(); top != nil {
		if top.Key(key) {
			r.Close(top)
		}
		return
	}
	if r.job != nil && r.keys.Is(key, ui.Back) {
		r.job.cancel()
		return
	}
	if r.Held() && r.keys.Is(key, ui.Exclude, ui.Undo) {
		return
	}
	_ = r.keys.Run(key, r.screen().Commands()) || r.keys.Run(key, r.globalCommands())
}
