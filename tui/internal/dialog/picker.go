package dialog

import (
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/tui/internal/ui"
)

// Option is an entry of a Picker.
type Option struct {
	Label, Meaning string
	Ticked         bool
}

// Picker asks for one option or, with PickedMany, for several.
type Picker struct {
	Host    ui.Host
	Title   string
	Intro   Body
	Options []Option
	// Start is the option that the cursor starts on.
	Start      int
	Picked     func(index int)
	PickedMany func(indices []int)

	menu ui.Menu
	laid ui.Size
}

// Key implements ui.Dialog.
func (p *Picker) Key(pressed tea.KeyMsg) bool {
	keys := p.Host.Keys()
	p.layOut(p.Host.State().Size, false)
	current, _ := strconv.Atoi(p.menu.Current().Key)
	switch {
	case keys.Run(pressed, ui.Moves("option", p.laid.Height, p.menu.Move)):
	case p.Host.Held():
	case keys.Is(pressed, ui.ReadOn) && p.PickedMany != nil:
		p.Options[current].Ticked = !p.Options[current].Ticked
		p.layOut(p.laid, true)
	case keys.Is(pressed, ui.Select) && p.PickedMany != nil:
		var ticked []int
		for i, option := range p.Options {
			if option.Ticked {
				ticked = append(ticked, i)
			}
		}
		p.PickedMany(ticked)
		return true
	case keys.Is(pressed, ui.Select):
		p.Picked(current)
		return true
	}
	return keys.Is(pressed, ui.Back, ui.Quit)
}

func (p *Picker) layOut(screen ui.Size, again bool) {
	if p.laid.Width != 0 && !again {
		return
	}
	inside := room(screen).Inside()
	var items []ui.Item
	if p.Intro != nil {
		items = append(items, ui.Item{Rows: append(p.Intro(inside.Width), nil)})
	}
	labels := make([]int, len(p.Options))
	for i, option := range p.Options {
		labels[i] = ui.Text(ui.Plain, option.Label).Width()
	}
	column := slices.Max(labels) + 2
	for i, option := range p.Options {
		label, tick := ui.Text(ui.Strong, option.Label), 0
		if p.PickedMany != nil {
			label, tick = ui.Join(ui.Text(ui.Accent, map[bool]string{true: "[x] ", false: "[ ] "}[option.Ticked]), label), 4
		}
		rows := label.Wrap(inside.Width - 2)
		if option.Meaning != "" {
			rows = ui.Labelled(label, min(column+tick, inside.Width/3), ui.Text(ui.Faint, option.Meaning), inside.Width-2)
		}
		items = append(items, ui.Item{Key: strconv.Itoa(i), Rows: rows})
	}
	if p.menu.Set(items, inside.Height); p.laid.Width == 0 {
		p.menu.Seek(strconv.Itoa(p.Start))
	}
	p.laid = screen
}

// View implements ui.Dialog.
func (p *Picker) View(screen ui.Size) []ui.Line {
	p.layOut(screen, screen != p.laid)
	size := room(screen)
	panel := p.menu.Panel(size.Inside().Width, true)
	panel.Title, panel.Note, panel.Foot = ui.Text(ui.Heading, p.Title), panel.Foot, hints("enter", "select", "esc", "cancel")
	if p.PickedMany != nil {
		panel.Foot = hints("space", "tick", "enter", "go on", "esc", "cancel")
	}
	return panel.Draw(ui.Size{Width: size.Width, Height: len(panel.Rows) + 2})
}
