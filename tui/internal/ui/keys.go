package ui

import (
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/records"
)

// Action is something that a key asks for. Its value is its name in $MCPADMIT_KEYS.
type Action string

// The actions.
const (
	Up       Action = "up"
	Down     Action = "down"
	Left     Action = "left"
	Right    Action = "right"
	Top      Action = "top"
	Bottom   Action = "bottom"
	PageUp   Action = "page-up"
	PageDown Action = "page-down"
	Pane     Action = "pane"
	Select   Action = "select"
	Back     Action = "back"
	Find     Action = "find"
	Help     Action = "help"
	Quit     Action = "quit"

	ReadOn         Action = "read-on"
	NextHit        Action = "next-hit"
	PreviousHit    Action = "previous-hit"
	Confirm        Action = "confirm"
	Dismiss        Action = "dismiss"
	Accept         Action = "accept"
	ConfirmAlike   Action = "confirm-alike"
	DismissAlike   Action = "dismiss-alike"
	AcceptAlike    Action = "accept-alike"
	Exclude        Action = "exclude"
	Rewrite        Action = "rewrite"
	Reclass        Action = "reclass"
	NextContext    Action = "context"
	OtherView      Action = "view"
	PickVersions   Action = "versions"
	Note           Action = "note"
	Undo           Action = "undo"
	NextStep       Action = "next-step"
	LoadNew        Action = "load-new"
	Add            Action = "add"
	Import         Action = "import"
	Relist         Action = "relist"
	CheckAll       Action = "check-all"
	CaptureContext Action = "capture-context"
	Freeze         Action = "freeze"
	Export         Action = "export"
	Copy           Action = "copy"
	Reject         Action = "reject"
	Lock           Action = "lock"
	Upgrade        Action = "upgrade"
	PassOver       Action = "pass-over"
	SwitchIdentity Action = "identity"
	Tick           Action = "tick"
	TickAll        Action = "tick-all"
	Assign         Action = "assign"
	Collect        Action = "collect"
	Archive        Action = "archive"
	Sort           Action = "sort"
)

// Keymap gives each action its keys.
type Keymap map[Action]key.Binding

// NewKeymap is the default keys with overrides such as "undo=z,find=/ f3".
func NewKeymap(overrides string) (Keymap, error) {
	keys := map[Action]string{
		Up: "k up", Down: "j down", Left: "h left shift+tab", Right: "l right", Top: "g home", Bottom: "G end",
		PageUp: "pgup ctrl+u", PageDown: "pgdown ctrl+d", Pane: "tab", Select: "enter", Back: "esc", Find: "/", Help: "?", Quit: "q",
		ReadOn: "space", NextHit: "n", PreviousHit: "N", Confirm: "t", Dismiss: "f", Accept: "o",
		ConfirmAlike: "T", DismissAlike: "F", AcceptAlike: "O", Exclude: "x", Rewrite: "E", Reclass: "m", NextContext: "c",
		OtherView: "v", PickVersions: "p", Note: "e", Undo: "u", NextStep: "s", LoadNew: "L", Add: "a", Import: "i", Relist: "r",
		CheckAll: "R", CaptureContext: "C", Freeze: "b", Export: "w", Copy: "y", Reject: "X", SwitchIdentity: "I",
		Lock: "K", Upgrade: "U", PassOver: "P", Tick: "space", TickAll: "*", Assign: "A", Collect: "c", Archive: "z", Sort: "o",
	}
	for id := Queue; id <= Code; id++ {
		keys[id.Action()] = string(rune('1' + id))
	}
	for override := range strings.SplitSeq(overrides, ",") {
		name, names, _ := strings.Cut(strings.TrimSpace(override), "=")
		if _, known := keys[Action(name)]; known && strings.TrimSpace(names) != "" {
			keys[Action(name)] = names
		} else if strings.TrimSpace(override) != "" {
			return nil, records.Invalidf("MCPADMIT_KEYS cannot have %q; write ACTION=KEY, with an action from %v", override, slices.Sorted(maps.Keys(keys)))
		}
	}
	keymap := Keymap{}
	for action, names := range keys {
		listed := strings.Fields(names)
		binding := key.NewBinding(key.WithHelp(listed[0], strings.Join(listed[:min(2, len(listed))], ", ")))
		if at := slices.Index(listed, "space"); at >= 0 {
			listed[at] = " "
		}
		binding.SetKeys(listed...)
		keymap[action] = binding
	}
	return keymap, nil
}

// Name is the first key of an action, as people write it.
func (k Keymap) Name(action Action) string { return k[action].Help().Key }

// Names is the usual keys of an action.
func (k Keymap) Names(action Action) string { return k[action].Help().Desc }

// Is reports whether the key asks for any of the actions.
func (k Keymap) Is(pressed tea.KeyMsg, actions ...Action) bool {
	return slices.ContainsFunc(actions, func(action Action) bool { return key.Matches(pressed, k[action]) })
}

// Run does the first command that the key asks for, and reports whether there was one.
func (k Keymap) Run(pressed tea.KeyMsg, commands []Command) bool {
	for _, command := range commands {
		if k.Is(pressed, command.Action) {
			command.Do()
			return true
		}
	}
	return false
}

// Command is what an action does in one place. The footer, the help and the dispatch of keys
// all read the same commands, so they cannot disagree.
type Command struct {
	Action Action
	// Short is the label in the footer. Without one the command is only in the help.
	Short, Help string
	Do          func()
}

// Hints lists as many of the commands as fit.
func (k Keymap) Hints(commands []Command, width int) (hints Line) {
	for _, command := range commands {
		if command.Short == "" {
			continue
		}
		longer := Separated(Gap(2), hints, Hint(k.Name(command.Action), command.Short))
		if longer.Width() > width {
			break
		}
		hints = longer
	}
	return hints
}

// Hint is a key with its label.
func Hint(key, label string) Line { return Join(Text(Heading, key), Gap(1), Text(Faint, label)) }

// far is a move to either end.
const far = 1 << 30

// Moves are the commands that move through a list or a text.
func Moves(what string, page int, move func(by int)) []Command {
	return []Command{
		{Action: Down, Help: "next " + what, Do: func() { move(1) }},
		{Action: Up, Help: "previous " + what, Do: func() { move(-1) }},
		{Action: PageDown, Help: "page down", Do: func() { move(max(page, 2)) }},
		{Action: PageUp, Help: "page up", Do: func() { move(-max(page, 2)) }},
		{Action: Top, Help: "to the start", Do: func() { move(-far) }},
		{Action: Bottom, Help: "to the end", Do: func() { move(far) }},
	}
}
