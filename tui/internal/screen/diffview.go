package screen

import (
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/drift"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// banner says whether agents are exposed, and lists what changed outside the text.
func (d *Diff) banner(width int) (rows []ui.Line) {
	r := d.state.Review
	if r.Record == nil || len(r.Record.Triggers) == 0 && !r.Upgrading() {
		return nil
	}
	line := ui.Textf(ui.Good, " HOLDING: %s keeps what changed from agents.", r.Record.Enforcement.Point)
	switch freeze := r.Freeze(); {
	case r.Status() == records.StatusApproved:
		line = ui.Text(ui.Good, " UPGRADE: the approved release stays in force during this review.")
	case r.Status() != records.StatusNeedsReReview:
		line = ui.Textf(ui.Warn, " The approval is %s.", r.Status())
	case r.Exposed() && freeze != nil:
		line = ui.Textf(ui.Warn, " FROZEN: %s denied it at %s on %s.", freeze.By, r.Record.Enforcement.Point, day(freeze.At))
	case r.Exposed():
		line = ui.Textf(ui.Banner, " EXPOSED: %s lets agents meet this. Press %s for the deny entry.", r.Record.Enforcement.Point, d.key(ui.Freeze)).Fit(width).As(ui.Banner)
	}
	rows = append(rows, line.Fit(width))
	if code := d.codeChange(); code != "" && len(d.changes) > 0 {
		rows = append(rows, ui.Text(ui.Bad, " "+code).Fit(width))
	}
	if d.comparison.Reverted {
		rows = append(rows, ui.Text(ui.Warn, " The server has reverted. This is the text that it showed.").Fit(width))
	}
	if outside := d.outsideText(); len(outside) > 0 && len(d.changes) > 0 {
		also := ui.Hanging(ui.Text(ui.Warn, " Also: "), ui.Text(ui.Warn, strings.Join(outside, "; ")), width)
		if last := d.state.Size.Height / 8; len(also) > last+1 {
			also = append(also[:last], ui.Join(also[last:]...))
		}
		for _, row := range also {
			rows = append(rows, row.Fit(width))
		}
	}
	return rows
}

func (d *Diff) outsideText() (details []string) {
	for _, change := range d.state.Review.OutsideText() {
		details = append(details, change.Detail)
	}
	// A whole command would push the rest off a small screen.
	slices.SortStableFunc(details, func(a, b string) int { return len(a) - len(b) })
	return details
}

// codeChange says that the code is not the approved code, or is "".
func (d *Diff) codeChange() string {
	r := d.state.Review
	switch {
	case r.Record == nil || d.from != "" || !r.CodeChanged():
		return ""
	case r.Code == nil && r.Lockable():
		return fmt.Sprintf("The code is not the approved code, and is not locked. %s locks it.", d.key(ui.Lock))
	case r.Code == nil:
		return "The code is not the approved code. It cannot be compared here."
	case r.Code.Approved == nil:
		return fmt.Sprintf("The approved code was not locked, so it cannot be compared. %s shows the new code.", d.key(ui.Code.Action()))
	}
	required := 0
	for _, part := range r.Code.Required {
		required += part.Lines
	}
	return fmt.Sprintf("The code changed: %s, of which %d must be seen. %s shows them.",
		records.Count(r.Code.Reading.ChangedLines.Of, "line"), required, d.key(ui.Code.Action()))
}

func publisherRows(r *ui.Review, width int) []ui.Line {
	facts := r.Publication()
	if len(facts) == 0 {
		return nil
	}
	return append([]ui.Line{nil, ui.Text(ui.Heading, records.PublishingTitle)}, dialog.FactRows(facts, width)...)
}

// roomy is the height from which the lists of changes and hits show more than the present one.
const roomy = 24

func (d *Diff) areas() (list, text, hitList ui.Size) {
	size := d.state.Size
	size.Height -= len(d.banner(size.Width))
	listed, forHits := max(2, size.Height/6), d.hits.height(d.state.Size)
	if size.Height < roomy { // The text needs the rows more.
		listed, forHits = 1, min(forHits, 3+d.hits.detailRows(d.state.Size))
	}
	if d.inList {
		listed = max(listed, size.Height/3)
	}
	text, list = stack(size, 2+min(len(d.changes), listed))
	text, hitList = stack(text, min(forHits, text.Height/2))
	return list, text, hitList
}

func (d *Diff) sideBySide() bool { return d.state.Size.Wide() != d.unified && d.state.Size.Width >= 80 }

func (d *Diff) layOut() {
	if len(d.changes) == 0 {
		d.hits.set(nil)
		return
	}
	c := d.changes[d.at]
	entry := c.Entries[0]
	d.hits.set(slices.DeleteFunc(d.newHits(c), func(finding records.RuledFinding) bool { return finding.SHA256 != entry.New.SHA256 }))
	_, size, _ := d.areas()
	wanted := fmt.Sprint(c.ID, size.Width, d.sideBySide(), d.hits.appearance(), d.rewritten(entry))
	if wanted != d.drawn {
		if !strings.HasPrefix(d.drawn, string(c.ID)) {
			d.pager.Reset()
		}
		d.drawn, d.rows = wanted, d.draw(c, size.Inside().Width)
	}
	d.pager.Set(d.rows, size.Inside().Height)
}

func (d *Diff) rewritten(entry drift.Entry) bool {
	_, rewritten := d.state.Review.Review.Decisions.Rewrites[entry.New.SHA256]
	return rewritten
}

func highlightsIn(findings []records.Finding, definition records.Definition) (highlights []highlight) {
	for _, finding := range findings {
		if finding.SHA256 == definition.SHA256 {
			highlights = append(highlights, highlight{finding, ui.HitMild})
		}
	}
	return highlights
}

// foldOver is the size in bytes from which unchanged text is folded away.
const foldOver = 2000

func (d *Diff) draw(c change, width int) (rows []ui.Line) {
	entry, g := c.Entries[0], gutter{width: width, colourless: d.host.Colourless()}
	if len(c.Entries) > 1 {
		names := make([]string, len(c.Entries))
		for i, other := range c.Entries {
			names[i] = other.Label()
		}
		rows = ui.Hanging(ui.Text(ui.Faint, "The same change is in "), ui.Text(ui.Plain, strings.Join(names, ", ")), width)
	}
	if d.rewritten(entry) {
		rows = append(rows, ui.Paragraphs(ui.Good, "The reviewer's rewrite is served in place of the description of "+entry.Label()+".", width)...)
	}
	oldHits := highlightsIn(d.comparison.Old.Findings, entry.Old)
	newHits := append(highlightsIn(d.comparison.New.Findings, entry.New), d.hits.highlights()...)
	// In a changed field the colours of the change matter more, so there the sentence is quoted.
	rows = append(rows, c.first.lead(entry.New, g, !entry.Added() || c.first.isBuried(entry.New))...)
	switch {
	case entry.Added():
		g.change = "+"
		return append(rows, newDocument(entry.New, g, c.first.under(newHits, entry.New)).layOut()...)
	case entry.Removed():
		g.change = "-"
		return append(rows, newDocument(entry.Old, g, oldHits).layOut()...)
	}
	layout := sides{
		draw: func(paragraph ui.Line, sign string) []ui.Line {
			if !d.sideBySide() {
				g.change = sign
			}
			return g.rows(paragraph, 2)
		},
	}
	if d.sideBySide() {
		g.width = (width - 1) / 2
		layout.column = g.width + 1
	}
	for to := 0; to < len(entry.Fields); {
		from := to
		for to++; to < len(entry.Fields) && together(entry.Fields[from], entry.Fields[to]); {
			to++
		}
		fields := entry.Fields[from:to]
		shared := sharedLabel(fields)
		rows = append(rows, gutter{width: width}.rows(ui.Join(ui.Text(ui.Heading, shared), ui.Text(ui.Warn, "  "+fields[0].Meaning)), 0)...)
		layout.absent = ui.Text(ui.Faint, "      (not present)")
		for i, field := range fields {
			before := sideOf(field.Old, c.spans[from+i][0], ui.Removed, oldHits, foldOver)
			after := sideOf(field.New, c.spans[from+i][1], ui.Added, newHits, foldOver)
			if rest := strings.TrimPrefix(field.Label[len(shared):], "."); rest != "" {
				before.label(rest)
				after.label(rest)
			}
			rows = append(rows, layout.pair(before, after)...)
			layout.absent = nil
		}
	}
	return rows
}

// together reports whether two fields are values of one object that was added or removed.
func together(a, b drift.Field) bool {
	return a.Meaning == b.Meaning && a.Old.Present != a.New.Present && a.Old.Present == b.Old.Present && a.New.Present == b.New.Present
}

// sharedLabel is the whole steps with which the labels of all the fields begin.
func sharedLabel(fields []drift.Field) string {
	shared := fields[0].Label
	for _, field := range fields[1:] {
		for shared != "" && !strings.HasPrefix(field.Label, shared+".") && !strings.HasPrefix(field.Label, shared+"[") {
			shared = shared[:max(0, strings.LastIndexAny(shared, ".["))]
		}
	}
	return shared
}

// View implements ui.Screen.
func (d *Diff) View() []ui.Line {
	size := d.state.Size
	rows := d.banner(size.Width)
	if len(d.changes) == 0 {
		size.Height -= len(rows)
		d.pager.Set(d.nothing(size.Inside().Width), size.Inside().Height)
		panel := d.pager.Panel()
		panel.Title, panel.Focused = title("Diff"), true
		return append(rows, panel.Draw(size)...)
	}
	list, textSize, hitSize := d.areas()
	text := d.pager.Panel()
	text.Focused = !d.inList
	text.Title, text.Note = ui.Text(ui.Bad, "- "+d.comparison.Old.Title), ui.Text(ui.Good, "+ "+d.comparison.New.Title)
	if text.Foot == nil {
		text.Foot = ui.Text(ui.Faint, "end, all changes shown")
	}
	return slices.Concat(rows, d.listPanel(list.Inside()).Draw(list), text.Draw(textSize), d.hits.draw(hitSize, size))
}

func (d *Diff) nothing(width int) (rows []ui.Line) {
	switch {
	case d.state.Review.Record == nil && d.from == "":
		return ui.Paragraphs(ui.Plain, "There is no approved record to compare with yet. "+d.key(ui.PickVersions)+" compares any two snapshots.", width)
	case d.problem != nil:
		return ui.Paragraphs(ui.Warn, d.problem.Error(), width)
	case d.comparison.Old.Title == "":
		return []ui.Line{ui.Text(ui.Faint, "Comparing…")}
	}
	same := fmt.Sprintf("The pinned text is the same in %s and %s.", d.comparison.Old.Title, d.comparison.New.Title)
	if code := d.codeChange(); code != "" {
		rows, same = ui.Paragraphs(ui.Bad, code, width), "No pinned text changed with it, so only the code can show what is new."
	}
	rows = append(rows, ui.Paragraphs(ui.Plain, same, width)...)
	if outside := d.outsideText(); len(outside) > 0 {
		rows = append(rows, nil, ui.Text(ui.Heading, "Changed outside the text"))
		for _, detail := range outside {
			rows = append(rows, ui.Hanging(ui.Text(ui.Warn, "! "), ui.Text(ui.Plain, detail), width)...)
		}
	}
	return append(rows, publisherRows(d.state.Review, width)...)
}

func (d *Diff) listPanel(inside ui.Size) ui.Panel {
	d.top = ui.Follow(d.top, d.at, d.at, len(d.changes), inside.Height)
	panel := ui.Panel{
		Title: title("Changes, riskiest first"), Note: ui.Textf(ui.Faint, "%d of %d", d.at+1, len(d.changes)),
		Focused: d.inList, Top: d.top, Total: len(d.changes),
	}
	for i, c := range d.changes[d.top:min(d.top+inside.Height, len(d.changes))] {
		var box, marks ui.Line
		if d.comparison.Reviewable {
			box = checkbox(d.state.Review.ChangeSettled(c.Group))
		}
		if len(c.Findings) > 0 {
			marks = ui.Text(ui.Bad, records.Count(len(c.Findings), "hit"))
		} else if c.Risk == drift.RiskHidden {
			marks = ui.Text(ui.Token, "hidden")
		}
		if len(c.first) > 0 {
			marks = ui.Separated(ui.Gap(1), ui.Text(ui.Accent, readFirstMark), marks)
		}
		row := ui.Spread(ui.Join(box, ui.Text(ui.Strong, c.Subject).Fit(inside.Width/4), ui.Gap(1), ui.Text(ui.Plain, c.Title)), marks, inside.Width-2)
		panel.Rows = append(panel.Rows, ui.Cursored(row, d.top+i == d.at, d.inList, inside.Width))
	}
	return panel
}
