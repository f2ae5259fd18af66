package tui

import (
	"regexp"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"mcpadmit/tui/internal/ui"
)

// driver plays Bubble Tea's part on one goroutine: it feeds the real root, draws after every
// message, and runs the commands until there are none. No timer runs, so nothing waits.
type driver struct {
	testing.TB
	*root
	frame   string
	pending []tea.Cmd
	// clock is when the last key was pressed. It runs ahead of the real one.
	clock time.Time
}

func drive(tb testing.TB, r *root, width, height int) *driver {
	r.spinning = true // The spinner's timer is then never set.
	r.clipboard = new(strings.Builder)
	tb.Cleanup(r.stop)
	return (&driver{TB: tb, root: r, frame: r.View(), clock: time.Now().Add(time.Hour)}).resize(width, height)
}

// send is one turn of the event loop. It leaves the commands pending.
func (d *driver) send(message tea.Msg) {
	if batch, is := message.(tea.BatchMsg); is {
		d.pending = append(d.pending, batch...)
		return
	}
	if _, command := d.Update(message); command != nil {
		d.pending = append(d.pending, command)
	}
	d.frame = d.View()
	if err := d.crashed(); err != nil {
		d.Fatal(err)
	}
}

func (d *driver) step() {
	command := d.pending[0]
	d.pending = d.pending[1:]
	d.send(command())
}

func (d *driver) settle() *driver {
	for len(d.pending) > 0 {
		d.step()
	}
	return d
}

func (d *driver) resize(width, height int) *driver {
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d.settle()
}

// tick is what happens twice a second.
func (d *driver) tick() *driver {
	d.send(apply(func() { d.catchUp(func() {}) }))
	return d.settle()
}

var namedKeys = func() map[string]tea.KeyMsg {
	keys := map[string]tea.KeyMsg{"space": {Type: tea.KeySpace, Runes: []rune{' '}}}
	for key := tea.KeyF20; key <= tea.KeyBackspace; key++ {
		if key != tea.KeyRunes {
			keys[key.String()] = tea.KeyMsg{Type: key}
		}
	}
	return keys
}()

func keyOf(name string) tea.KeyMsg {
	if key, named := namedKeys[name]; named {
		return key
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// strike sends a key some time after the last one, and leaves its work pending.
func (d *driver) strike(key tea.KeyMsg, after time.Duration) {
	d.clock = d.clock.Add(after)
	d.receive(key, d.clock)
	d.send(nil)
}

// press takes the names of keys, separated by spaces.
func (d *driver) press(names string) *driver {
	for name := range strings.FieldsSeq(names) {
		d.strike(keyOf(name), time.Second)
		d.settle()
	}
	return d
}

// keepDown repeats the last key, as a keyboard does.
func (d *driver) keepDown(repeats int) *driver {
	for range repeats {
		d.strike(d.last.key, 30*time.Millisecond)
		d.settle()
	}
	return d
}

// fill types into a form's fields in turn, and submits it.
func (d *driver) fill(values ...string) *driver {
	for i, value := range values {
		if i > 0 {
			d.press("tab")
		}
		if value != "" {
			d.strike(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(value), Paste: true}, time.Second)
		}
	}
	return d.press("enter")
}

func cursorOn(label string) *regexp.Regexp {
	return regexp.MustCompile(`│ > [^│┃\n]*` + regexp.QuoteMeta(label))
}

// moveTo walks down a menu until the cursor is on a row with the label.
func (d *driver) moveTo(label string) *driver {
	d.Helper()
	d.press("g")
	for row, steps := cursorOn(label), 0; !row.MatchString(d.text()); steps++ {
		if d.press("j"); steps > 150 {
			d.Fatalf("the cursor never reached %q:\n%s", label, d.press("g").text())
		}
	}
	return d
}

func (d *driver) choose(label string) *driver {
	d.Helper()
	return d.moveTo(label).press("enter")
}

// until presses a key until the screen has some words.
func (d *driver) until(words, key string) *driver {
	d.Helper()
	for steps := 0; !d.has(words); steps++ {
		if d.press(key); steps > 200 {
			d.Fatalf("%s never led to %q:\n%s", key, words, d.text())
		}
	}
	return d
}

func (d *driver) text() string { return ansi.Strip(d.frame) }

func (d *driver) has(words string) bool {
	return strings.Contains(strings.ToLower(strings.Join(strings.Fields(d.text()), " ")), strings.ToLower(words))
}

func (d *driver) shows(phrases ...string) *driver {
	d.Helper()
	for _, words := range phrases {
		d.require(d.has(words), "the screen lacks %q", words)
	}
	return d
}

func (d *driver) lacks(words string) *driver {
	d.Helper()
	return d.require(!d.has(words), "the screen has %q", words)
}

func (d *driver) isOn(id ui.ScreenID) *driver {
	d.Helper()
	return d.require(d.current == id && len(d.dialogs) == 0, "want the %s screen with no dialog", id)
}

// require ends the test with the screen as it stands.
func (d *driver) require(holds bool, format string, args ...any) *driver {
	d.Helper()
	if !holds {
		d.Fatalf(format+"\n%s", append(args, d.text())...)
	}
	return d
}
