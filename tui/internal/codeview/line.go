package codeview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mcpadmit/records"
	"mcpadmit/scoring/code"
	"mcpadmit/tui/internal/syntax"
	"mcpadmit/tui/internal/ui"
)

// Line is one entry of a page: the workbench's own words, or a piece of a line of code.
type Line struct {
	// lead and words are the workbench's. Later rows hang from the lead.
	lead, words ui.Line
	// Link is where enter goes, if anywhere.
	Link *Link
	// stop is set where the key for the next item stops.
	stop bool
	// part is set on the title of a hunk.
	part *records.CodePart

	isCode bool
	text   string
	// folded is the text as a search compares it.
	folded string
	marks  []ui.Mark
	sign   sign
	// number is the one that is shown, or 0 on the later pieces of a long line.
	number int
	// Raw and Column are where the piece starts in the raw file.
	Raw, Column int
	items       []code.Item
	// beside is the new side of a changed line, when the two stand side by side.
	beside *Line
}

// sign says what a line of a diff is. A line of a whole file has none.
type sign string

const (
	removed   sign = "-"
	added     sign = "+"
	unchanged sign = " "
)

// longestPiece bounds the work of drawing one entry, as a minified line can take megabytes.
const longestPiece = 1000

// pieces cuts lines of code into entries. Starts has the first entry of each line, and then their count.
// Emphasis counts bytes of the lines joined by line feeds.
func pieces(language string, lines []code.Line, emphasis []ui.Mark) (entries []Line, starts []int) {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	colours, offset := syntax.Marks(language, strings.Join(texts, "\n")), 0
	for i, line := range lines {
		starts = append(starts, len(entries))
		for from, number := 0, i+1; from == 0 || from < len(line.Text); number = 0 {
			to := from + len(prefix(line.Text[from:], longestPiece))
			marks := slices.Concat(take(&colours, offset+from, offset+to), take(&emphasis, offset+from, offset+to))
			entries = append(entries, Line{
				isCode: true, text: line.Text[from:to], folded: Fold(line.Text[from:to]), marks: marks,
				number: number, Raw: line.Raw, Column: line.Column + from,
			})
			from = max(to, 1)
		}
		offset += len(line.Text) + 1
	}
	return entries, append(starts, len(entries))
}

// prefix is at most some bytes of a text, and splits no character.
func prefix(text string, most int) string {
	if len(text) <= most {
		return text
	}
	end := most
	for end > most-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// take gives the sorted marks that touch some bytes, counted from the first, and drops those before them.
func take(marks *[]ui.Mark, from, to int) []ui.Mark {
	for len(*marks) > 0 && (*marks)[0].End <= from {
		*marks = (*marks)[1:]
	}
	touching := 0
	for touching < len(*marks) && (*marks)[touching].Start < to {
		touching++
	}
	return ui.Within((*marks)[:touching], from, to)
}

// Excerpt is what a note quotes of its line, or "" if the line cannot take one.
func (l *Line) Excerpt() string {
	const longest = 120
	return strings.ToValidUTF8(prefix(strings.TrimSpace(l.Current().text), longest), "")
}

// Current is the side of the line that the present release has, if it has one.
func (l *Line) Current() *Line {
	if l.beside != nil && l.beside.isCode {
		return l.beside
	}
	return l
}

// Text is the code of the line.
func (l *Line) Text() string { return l.text }

// Stops reports whether the line has an item or, during a search, its words.
func (l *Line) Stops(query string) bool {
	switch {
	case l.beside != nil && l.beside.Stops(query):
		return true
	case query != "" && l.isCode:
		return strings.Contains(l.folded, query)
	}
	return l.stop || len(l.items) > 0
}

// Style is all that the look of a line depends on.
type Style struct {
	Width int
	// Digits is the room for a line's number.
	Digits     int
	Colourless bool
	// Raw shows tabs and carriage returns as the hidden characters that they are.
	Raw   bool
	Query string
	// Notes are those on the open file.
	Notes []records.CodeNote
	// Box shows whether some parts have been seen.
	Box func(...records.CodePart) ui.Line
}

// Note is the note on the line, or the zero value.
func (l *Line) Note(notes []records.CodeNote) records.CodeNote {
	for _, note := range notes {
		if current := l.Current(); note.Line == current.Raw && note.Code == current.Excerpt() && current.isCode {
			return note
		}
	}
	return records.CodeNote{}
}

// Draw gives at least one row. Code always follows a gutter, and the workbench's words never do.
func (l *Line) Draw(style Style) []ui.Line {
	if l.part != nil {
		return ui.Hanging(ui.Join(ui.Gap(1), style.Box(*l.part)), l.words, style.Width)
	}
	if l.beside == nil && !l.isCode {
		return ui.Hanging(ui.Join(ui.Gap(1), l.lead).Clip(style.Width/2), l.words, style.Width)
	}
	rows := l.codeRows(style, style.Width)
	if l.beside != nil {
		half := style.Width / 2
		rows = ui.Columns(l.codeRows(style, half-1), l.beside.codeRows(style, half), half, nil)
	}
	indent := ui.Gap(style.gutterWidth())
	if items := l.Current().items; len(items) > 0 {
		var words ui.Line
		for _, item := range items {
			words = ui.Separated(ui.Text(ui.Faint, ", "), words, itemWords(item))
		}
		rows = append(rows, ui.Hanging(ui.Join(indent, ui.Text(itemRole(items[0]), "▲ ")), words, style.Width)...)
	}
	if note := l.Note(style.Notes); note.Text != "" {
		words := ui.Join(ui.Text(ui.Accent, note.Text), ui.Text(ui.Faint, "  "+note.By))
		rows = append(rows, ui.Hanging(ui.Join(indent, ui.Text(ui.Heading, "note: ")), words, style.Width)...)
	}
	return rows
}

// addItem keeps new items first.
func (l *Line) addItem(item code.Item) {
	if item.New {
		l.items = slices.Insert(l.items, 0, item)
	} else {
		l.items = append(l.items, item)
	}
}

func itemRole(item code.Item) ui.Role {
	if item.New {
		return ui.Bad
	}
	return ui.Warn
}

// kindNouns replace the names of kinds that would mislead in a sentence, such as "new files".
var kindNouns = map[code.Kind]string{
	code.KindEmail: "address", code.KindEnv: "variable", code.KindSecretPath: "path of secrets",
	code.KindNetwork: "network call", code.KindFiles: "file call", code.KindProcess: "process call",
	code.KindInstallScript: "install script", code.KindNative: "native file", code.KindUnreadable: "unreadable file",
}

func itemWords(item code.Item) ui.Line {
	noun := cmp.Or(kindNouns[item.Kind], string(item.Kind))
	if item.New {
		noun = "new " + noun
	}
	return ui.Text(itemRole(item), noun+": "+valueOf(item))
}

func valueOf(item code.Item) string {
	if item.Kind == code.KindEnv && item.Value == "*" {
		return "* (the whole environment)"
	}
	return item.Value
}

func (s Style) gutterWidth() int { return s.Digits + len("!+| ") }

func (l *Line) codeRows(style Style, width int) (rows []ui.Line) {
	if !l.isCode {
		return nil
	}
	text, marks := l.text, l.highlights(style.Query)
	indent := len(text) - len(strings.TrimLeft(text, " \t"))
	lead := ui.Gap(strings.Count(text[:indent], "\t")) // With the space that it becomes, a tab takes two cells.
	if style.Raw {
		indent, lead = 0, nil
	} else {
		text = strings.ReplaceAll(strings.TrimSuffix(text, "\r"), "\t", " ")
	}
	plain := ui.Plain
	if l.sign == unchanged {
		plain = ui.Faint
	}
	room := width - style.gutterWidth()
	lead = ui.Join(lead, ui.Marked(text[:indent], plain, marks)[0]).Clip(room / 3)
	body := ui.Join(ui.Marked(text[indent:], plain, ui.Within(marks, indent, len(text)))...)
	for i, row := range ui.Hanging(lead, body, room) {
		rows = append(rows, ui.Join(l.gutter(style, row, i == 0), row))
		if under := row.Underline(ui.Carets); style.Colourless && under != nil {
			rows = append(rows, ui.Join(ui.Gap(style.gutterWidth()), under))
		}
	}
	return rows
}

// highlights are the line's marks, with those of its items and of a search on top.
func (l *Line) highlights(query string) []ui.Mark {
	marks := slices.Clone(l.marks)
	for _, item := range l.items {
		role := ui.HitMild
		if item.New {
			role = ui.HitGrave
		}
		if at := strings.Index(l.text, item.Value); at >= 0 {
			marks = append(marks, ui.Mark{Start: at, End: at + len(item.Value), Role: role})
		}
	}
	return append(marks, ui.Matches(l.folded, query, longestPiece)...)
}

func (l *Line) gutter(style Style, row ui.Line, first bool) ui.Line {
	role := ui.Faint
	switch l.sign {
	case added:
		role = ui.Good
	case removed:
		role = ui.Bad
	default:
	}
	var flag, number ui.Line
	switch {
	case row.HasHidden():
		flag = ui.Text(ui.Token, "*")
	case first && len(l.items) > 0:
		flag = ui.Text(itemRole(l.items[0]), "!")
	}
	if first && l.number > 0 {
		number = ui.Text(role, strconv.Itoa(l.number))
	}
	return ui.Join(flag.Fit(1), number.Right(style.Digits), ui.Text(role, string(l.sign)).Fit(1), ui.Text(role, "│ "))
}
