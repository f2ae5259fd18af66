package dialog

import (
	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/tui/internal/ui"
)

// Notice shows text that scrolls, and can ask for a yes.
type Notice struct {
	Host  ui.Host
	Title string
	Alarm bool
	Body  Body
	// Agree labels the key y, which calls Agreed. It works only once all of the text has been shown.
	Agree  string
	Agreed func()
	// Declined, which may be nil, is called if the notice is closed without a yes.
	Declined func()
	// Copyable is what the key c copies, or "".
	Copyable string

	pager ui.Pager
	drawn ui.Size
}

// Key implements ui.Dialog.
func (n *Notice) Key(pressed tea.KeyMsg) bool {
	keys := n.Host.Keys()
	switch {
	case keys.Run(pressed, ui.Moves("row", n.pager.Height(), n.pager.Scroll)):
	case pressed.String() == "c" && n.Copyable != "":
		n.Host.Copy(n.Copyable)
	case pressed.String() == "y" && n.Agreed != nil:
		if n.Host.Held() || n.drawn.Width == 0 || n.pager.PageOn() {
			return false
		}
		n.Agreed()
		return true
	case keys.Is(pressed, ui.ReadOn):
		n.pager.Scroll(n.pager.Height() - 1)
	case keys.Is(pressed, ui.Back, ui.Quit, ui.Help) || pressed.String() == "n" || keys.Is(pressed, ui.Select) && n.Agreed == nil:
		if n.Declined != nil {
			n.Declined()
		}
		return true
	}
	return false
}

// View implements ui.Dialog.
func (n *Notice) View(screen ui.Size) []ui.Line {
	size := room(screen)
	if size != n.drawn {
		rows := n.Body(size.Inside().Width)
		n.pager.Set(rows, min(len(rows), size.Inside().Height))
		n.drawn = size
	}
	panel := n.pager.Panel()
	panel.Title, panel.Note, panel.Focused, panel.Foot = ui.Text(ui.Heading, n.Title), panel.Foot, true, hints("esc", "close")
	if n.Alarm {
		panel.Title = panel.Title.As(ui.Bad)
	}
	if n.Agreed != nil && n.pager.AllSeen() {
		panel.Foot = hints("y", n.Agree, "esc", "cancel")
	} else if n.Agreed != nil {
		panel.Foot = hints("space", "read on", "esc", "cancel")
	}
	if n.Copyable != "" {
		panel.Foot = ui.Join(hints("c", "copy"), ui.Gap(2), panel.Foot)
	}
	return panel.Draw(ui.Size{Width: size.Width, Height: n.pager.Height() + 2})
}
