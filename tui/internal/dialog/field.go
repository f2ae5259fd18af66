package dialog

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/records/safe"
	"mcpadmit/tui/internal/ui"
)

// Field is one value of a Form.
type Field struct {
	Label, Hint, Value string
	// Choices limits the value to one of these.
	Choices []string
	// Long allows several lines, and the user's editor.
	Long bool
	// Proposed makes the first character that is typed replace the value.
	Proposed bool
	// Required makes enter come here, and not submit, while the value is empty.
	Required bool
	// Complete lists what the value could become. Tab then completes it before it moves on.
	Complete func(typed string) []string

	// offers are the completions that the last tab could not choose among.
	offers []string
	// editor is used for its editing keys. Its own view would not make hidden characters visible.
	editor *textarea.Model
}

func (f *Field) edited() *textarea.Model {
	if f.editor == nil {
		editor := textarea.New()
		editor.CharLimit, editor.MaxHeight, editor.MaxWidth, editor.ShowLineNumbers, editor.Prompt = 0, 0, 0, false, ""
		editor.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter")
		editor.KeyMap.InsertNewline.SetEnabled(f.Long)
		editor.KeyMap.Paste.SetEnabled(false)
		editor.Cursor.SetMode(cursor.CursorStatic)
		editor.SetValue(safe.Block(f.Value))
		editor.Focus()
		f.editor = &editor
	}
	return f.editor
}

func (f *Field) set(value string) { f.Value, f.editor, f.Proposed, f.offers = value, nil, false, nil }

func (f *Field) key(pressed tea.KeyMsg) {
	if len(f.Choices) > 0 {
		if step, moves := map[string]int{"left": len(f.Choices) - 1, "right": 1, " ": 1}[pressed.String()]; moves {
			f.Value = f.Choices[(slices.Index(f.Choices, f.Value)+step)%len(f.Choices)]
		}
		return
	}
	if f.Proposed && (pressed.Type == tea.KeyRunes || pressed.Type == tea.KeyBackspace) {
		f.set("")
	}
	if f.Proposed = false; !f.Long && pressed.Type == tea.KeyRunes {
		pressed.Runes = []rune(strings.NewReplacer("\r", " ", "\n", " ").Replace(string(pressed.Runes)))
	}
	*f.edited(), _ = f.edited().Update(pressed)
	f.Value, f.offers = f.editor.Value(), nil
}

// rows draws the value, and says which row has the caret.
func (f *Field) rows(width int, focused bool) (rows []ui.Line, caretRow int) {
	if len(f.Choices) > 0 {
		var line ui.Line
		for _, choice := range f.Choices {
			option := ui.Text(ui.Faint, "( ) "+choice)
			if choice == f.Value {
				option = ui.Text(ui.Strong, "(•) "+choice)
			}
			line = ui.Separated(ui.Gap(2), line, option)
		}
		return line.Wrap(width), 0
	}
	if !focused {
		return ui.Paragraphs(ui.Plain, f.Value, width), 0
	}
	role, editor := ui.Plain, f.edited()
	if f.Proposed {
		role = ui.Match
	}
	editor.SetWidth(width)
	for i, paragraph := range strings.Split(editor.Value(), "\n") {
		line := ui.Text(role, paragraph)
		if i == editor.Line() {
			runes, info := []rune(paragraph+" "), editor.LineInfo()
			at := min(info.StartColumn+info.ColumnOffset, len(runes)-1)
			line = ui.Join(ui.Text(role, string(runes[:at])), ui.Text(ui.Caret, string(runes[at])), ui.Text(role, string(runes[at+1:])))
		}
		for _, row := range line.Wrap(width) {
			if row.Has(ui.Caret) {
				caretRow = len(rows)
			}
			rows = append(rows, row)
		}
	}
	return rows, caretRow
}
