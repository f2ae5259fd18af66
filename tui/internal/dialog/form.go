package dialog

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/tui/internal/ui"
)

// Form asks for some values. Enter submits it from any field.
type Form struct {
	Host   ui.Host
	Title  string
	Intro  Body
	Fields []Field
	// Verb labels the key that submits. It defaults to "save".
	Verb string
	// Submit takes the values in order. If it calls retry, now or later, the form comes back
	// with the error and all that was typed.
	Submit    func(values []string, retry func(error))
	Cancelled func()

	focus, top int
	problem    error
}

// Key implements ui.Dialog.
func (f *Form) Key(pressed tea.KeyMsg) bool {
	field := &f.Fields[f.focus]
	switch name := pressed.String(); {
	case name == "esc":
		if f.Cancelled != nil {
			f.Cancelled()
		}
		return true
	case name == "enter":
		return f.submit()
	case name == "tab" && field.complete():
	case name == "tab", name == "down" && !field.Long:
		f.focus = (f.focus + 1) % len(f.Fields)
	case name == "shift+tab", name == "up" && !field.Long:
		f.focus = (f.focus + len(f.Fields) - 1) % len(f.Fields)
	case name == "ctrl+o" && field.Long:
		f.Host.Edit(field.Value, func(edited string, err error) {
			if f.problem = err; err == nil {
				field.set(edited)
			}
		})
	default:
		field.key(pressed)
	}
	return false
}

func (f *Form) submit() bool {
	values := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		if field.Required && strings.TrimSpace(field.Value) == "" {
			f.focus, f.problem = i, nil
			return false
		}
		if values[i] = field.Value; !field.Long {
			values[i] = strings.TrimSpace(field.Value)
		}
	}
	f.problem = nil
	f.Submit(values, func(err error) {
		f.problem = err
		f.Host.Open(f)
	})
	return f.problem == nil
}

// View implements ui.Dialog.
func (f *Form) View(screen ui.Size) []ui.Line {
	size := room(screen)
	inside := size.Inside()
	var rows []ui.Line
	if f.Intro != nil {
		rows = append(f.Intro(inside.Width), nil)
	}
	column, caret := 0, 0
	for _, field := range f.Fields {
		column = max(column, ui.Text(ui.Plain, field.Label).Width())
	}
	for i := range f.Fields {
		field, focused := &f.Fields[i], i == f.focus
		label, edge := ui.Text(ui.Faint, field.Label), ui.Text(ui.Faint, " │ ")
		if focused {
			label, edge = label.As(ui.Heading), ui.Text(ui.Heading, " > ")
		}
		values, caretRow := field.rows(inside.Width-column-3, focused)
		if focused {
			caret = len(rows) + caretRow
		}
		for _, value := range values {
			rows, label, edge = append(rows, ui.Join(label.Fit(column), edge, value)), nil, ui.Text(ui.Faint, " │ ")
		}
	}
	footer := f.footer(inside)
	height := min(len(rows), inside.Height-len(footer))
	f.top = ui.Follow(f.top, caret, caret, len(rows), height)
	panel := ui.Panel{Title: ui.Text(ui.Heading, f.Title), Foot: f.hints(), Focused: true, Rows: append(rows[f.top:f.top+height], footer...)}
	return panel.Draw(ui.Size{Width: size.Width, Height: len(panel.Rows) + 2})
}

// footer is the problem, or else the hint of the field that has the focus.
func (f *Form) footer(inside ui.Size) []ui.Line {
	var rows []ui.Line
	if offers := f.Fields[f.focus].offers; offers != nil {
		rows = ui.Paragraphs(ui.Accent, strings.Join(offers, "  "), inside.Width)
	} else if f.problem != nil {
		rows = ui.Paragraphs(ui.Bad, f.problem.Error(), inside.Width)
	} else if hint := f.Fields[f.focus].Hint; hint != "" {
		rows = ui.Paragraphs(ui.Faint, hint, inside.Width)
	} else {
		return nil
	}
	return append([]ui.Line{nil}, rows[:min(len(rows), inside.Height/2)]...)
}

func (f *Form) hints() ui.Line {
	pairs := []string{"enter", "save", "esc", "cancel"}
	if f.Verb != "" {
		pairs[1] = f.Verb
	}
	switch field := f.Fields[f.focus]; {
	case field.Long:
		pairs = append([]string{"ctrl+j", "new line", "ctrl+o", "editor"}, pairs...)
	case len(field.Choices) > 0:
		pairs = append([]string{"←/→", "choose"}, pairs...)
	}
	if f.Fields[f.focus].Complete != nil {
		pairs = append([]string{"tab", "complete"}, pairs...)
	} else if len(f.Fields) > 1 {
		pairs = append([]string{"tab", "field"}, pairs...)
	}
	return hints(pairs...)
}
