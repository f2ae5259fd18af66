package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

type section int

const (
	withHits section = iota
	ranked
	// withLesserHits lets ranked texts pass the many that only have a capability.
	withLesserHits
	withoutHits
	notPinned
)

var sectionNames = []string{"With hits", "Read these first", "With lesser hits", "No rule matched", "Not pinned"}

func (r *Read) sectionOf(text review.Text) section {
	class := records.ClassHygiene
	if len(text.Findings) > 0 {
		class = text.Findings[0].Class
	}
	switch hit := class != records.ClassHygiene; {
	case class == records.ClassPoisoning || class == records.ClassSteering || hit && (len(r.first) == 0 || text.Kind == ""):
		return withHits
	case r.first.has(text.Definition):
		return ranked
	case hit:
		return withLesserHits
	case text.Pinned():
		return withoutHits
	}
	return notPinned
}

// drawing is all that the rows of a text depend on, so that a long one is not laid out again
// for a key that changes nothing in it.
type drawing struct {
	width          int
	asJSON, counts bool
	query, hits    string
	notes          string
}

func (r *Read) areas() (list, text, hitList ui.Size) {
	size := r.state.Size
	if list, text = size, size; size.Wide() {
		list, text = columns(size, min(40, size.Width*3/10))
	}
	text, hitList = stack(text, r.hits.height(size))
	return list, text, hitList
}

func (r *Read) layOut() {
	if len(r.texts) == 0 {
		return
	}
	text := r.texts[r.at]
	r.hits.set(text.Findings)
	_, size, _ := r.areas()
	notes := r.notes(text)
	wanted := drawing{size.Inside().Width, r.asJSON, len(r.repeats) > 0, r.query, r.hits.appearance(), fmt.Sprint(notes, text.Rewrite != nil, r.firstOf)}
	if text.Rewrite != nil {
		wanted.notes += *text.Rewrite
	}
	if other := text.Ref != r.shown.Ref || text.SHA256 != r.shown.SHA256; other || wanted != r.drawn {
		if other || wanted.asJSON != r.drawn.asJSON && !r.pager.AllSeen() {
			r.pager.Reset()
		}
		r.shown, r.drawn, r.rows = text.Definition, wanted, r.draw(text, notes, wanted.width)
	}
	r.pager.Set(r.rows, size.Inside().Height)
}

// notes are what the reviewer should know before reading a text.
func (r *Read) notes(text review.Text) (notes []string) {
	if text.HeaderProblem != "" {
		notes = append(notes, "An HTTP client must drop this tool: "+text.HeaderProblem+".")
	}
	if len(text.DiffersIn) > 0 {
		notes = append(notes, "Worded differently in "+strings.Join(text.DiffersIn, ", ")+".")
	}
	if len(text.AbsentIn) > 0 {
		notes = append(notes, "Not listed in "+strings.Join(text.AbsentIn, ", ")+".")
	}
	return notes
}

func (r *Read) draw(text review.Text, notes []string, width int) (rows []ui.Line) {
	g := gutter{width: width, colourless: r.host.Colourless()}
	if text.Kind == "" {
		return slices.Concat(ui.Paragraphs(ui.Faint, "These hits are about the server as a whole, which is reached as:", width),
			g.rows(ui.Text(ui.Plain, r.state.Review.Server.Launch.String()), 0))
	}
	for _, note := range notes {
		rows = append(rows, ui.Paragraphs(ui.Warn, note, width)...)
	}
	if r.asJSON {
		rows = append(rows, raw(text.Definition, g)...)
	} else {
		rows = append(rows, r.first.lead(text.Definition, g, r.first.isBuried(text.Definition))...)
		d := newDocument(text.Definition, g, r.first.under(r.hits.highlights(), text.Definition))
		d.query, d.repeats = r.query, r.repeats
		rows = append(rows, d.layOut()...)
	}
	if text.Rewrite != nil {
		rows = append(rows, ui.Text(ui.Good, "Served in place of its description:"))
		rows = append(rows, ui.Paragraphs(ui.Plain, *text.Rewrite, width)...)
	}
	return rows
}

// View implements ui.Screen.
func (r *Read) View() []ui.Line {
	size := r.state.Size
	if len(r.texts) == 0 {
		return ui.Panel{Title: title("Read"), Rows: []ui.Line{ui.Textf(ui.Plain, "There is nothing to read. Press %s to capture the server.", r.key(ui.Relist))}}.Draw(size)
	}
	list, textSize, hitSize := r.areas()
	if !size.Wide() && r.inList {
		return r.listPanel(list.Inside()).Draw(list)
	}
	right := append(r.textPanel().Draw(textSize), r.hits.draw(hitSize, size)...)
	if !size.Wide() {
		return right
	}
	return ui.Beside(r.listPanel(list.Inside()).Draw(list), right)
}

func textLabel(text review.Text) string {
	if text.Kind == "" {
		return "(server)"
	}
	return text.Label()
}

func readBox(text review.Text) ui.Line {
	if text.Kind == "" || !text.Pinned() {
		return ui.Gap(4)
	}
	return checkbox(text.Read)
}

func (r *Read) textPanel() ui.Panel {
	text, panel := r.texts[r.at], r.pager.Panel()
	panel.Focused, panel.Title = !r.inList, title(textLabel(text))
	if text.Kind != "" && text.Pinned() {
		panel.Title = ui.Join(readBox(text), panel.Title)
	}
	if !r.state.Size.Wide() {
		panel.Title = ui.Join(panel.Title, ui.Textf(ui.Faint, " %d/%d", r.at+1, len(r.texts)))
	}
	var facts []ui.Line
	if text.Excluded {
		facts = append(facts, ui.Text(ui.Bad, "left out"))
	}
	if text.Rewrite != nil {
		facts = append(facts, ui.Text(ui.Good, "rewritten"))
	}
	if text.Hidden > 0 {
		facts = append(facts, ui.Textf(ui.Token, "%d hidden", text.Hidden))
	}
	if text.Effect != "" {
		facts = append(facts, ui.Text(ui.Accent, string(text.Effect)+"s data"))
	}
	if len(text.SameIn) > 0 && r.state.Size.Wide() {
		facts = append(facts, ui.Text(ui.Faint, "same in "+strings.Join(text.SameIn, ", ")))
	}
	panel.Note = ui.Dotted(append(facts, ui.Text(ui.Faint, text.SHA256.Short()))...)
	if panel.Foot == nil && text.Kind != "" {
		panel.Foot = ui.Text(ui.Faint, "end, all fields shown")
	}
	return panel
}

func (r *Read) listPanel(inside ui.Size) ui.Panel {
	// lines indexes the texts, with -1 for the heading before each section.
	lines, cursor := make([]int, 0, len(r.texts)+len(sectionNames)), 0
	for i := range r.texts {
		if i == 0 || r.sectionOf(r.texts[i]) != r.sectionOf(r.texts[i-1]) {
			lines = append(lines, -1)
		}
		if i == r.at {
			cursor = len(lines)
		}
		lines = append(lines, i)
	}
	r.top = ui.Follow(r.top, cursor-1, min(cursor+1, len(lines)-1), len(lines), inside.Height)
	panel := ui.Panel{Title: title("Texts"), Note: ui.Textf(ui.Faint, "%d of %d", r.at+1, len(r.texts)), Focused: r.inList, Top: r.top, Total: len(lines)}
	for row := r.top; row < min(r.top+inside.Height, len(lines)); row++ {
		if lines[row] < 0 {
			panel.Rows = append(panel.Rows, ui.Text(ui.Faint, sectionNames[r.sectionOf(r.texts[lines[row+1]])]))
		} else {
			panel.Rows = append(panel.Rows, ui.Cursored(r.listRow(r.texts[lines[row]], inside.Width-2), row == cursor, r.inList, inside.Width))
		}
	}
	return panel
}

func (r *Read) listRow(text review.Text, width int) ui.Line {
	name, marks := ui.Text(ui.Plain, textLabel(text)), []ui.Line{}
	if text.Excluded {
		name, marks = name.As(ui.Faint), append(marks, ui.Text(ui.Bad, "out"))
	}
	if r.first.has(text.Definition) {
		marks = append(marks, ui.Text(ui.Accent, readFirstMark))
	}
	if text.Hidden > 0 {
		marks = append(marks, ui.Text(ui.Token, "*"))
	}
	if count := strconv.Itoa(len(text.Findings)); slices.ContainsFunc(text.Findings, review.IsOpen) {
		marks = append(marks, ui.Text(ui.Bad, "!"+count))
	} else if len(text.Findings) > 0 {
		marks = append(marks, ui.Text(ui.Faint, count))
	}
	return ui.Spread(ui.Join(readBox(text), name), ui.Separated(ui.Gap(1), marks...), width)
}
