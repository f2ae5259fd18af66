// Package screen has the workbench's screens. Each draws a ui.State and turns keys into tasks.
package screen

import (
	"fmt"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/grade"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// base is what every screen has.
type base struct {
	host  ui.Host
	state ui.State
}

// Begin opens the server at its next step. Drift, and the changed text of an upgrade, start at the diff.
func Begin(host ui.Host) {
	r := host.State().Review
	if r.Status() == records.StatusNeedsReReview && r.Review.Status == records.StatusDraft && (len(r.Blockers) > 0 || r.Exposed()) {
		host.Go(ui.Target{Screen: ui.Diff})
		return
	}
	if r.Upgrading() && len(r.Blockers) > 0 && r.Blockers[0].Code == review.BlockerUnread {
		host.Go(ui.Target{Screen: ui.Diff})
		return
	}
	if len(r.Blockers) > 0 && r.Blockers[0].NeedsCapture() {
		host.Go(ui.Target{Screen: ui.Decide})
	}
	flow.NextStep(host)
}

// mark runs a use case on the open server, as a step that can be undone.
func (b *base) mark(undo string, use func(w *review.Workbench, name string) (*review.Case, error), then func()) {
	name := b.state.Review.Server.Name
	b.host.Do(ui.Task{Run: func(w *review.Workbench) (*review.Case, error) { return use(w, name) }, Then: then, Undo: undo})
}

// save is mark for a step that changes a decision.
func (b *base) save(undo string, use func(w *review.Workbench, name string) (*review.Case, error), then func()) {
	flow.Amend(b.host, func() { b.mark(undo, use, then) })
}

// context is the one being looked at. It is the zero value before the first capture.
func (b *base) context() review.ContextReview {
	context, _ := b.state.Review.Context(b.state.Context)
	return context
}

func (b *base) key(action ui.Action) string { return b.host.Keys().Name(action) }

// askQuery asks for words to find, and gives them to search in lower case.
func (b *base) askQuery(last string, search func(query string)) {
	b.host.Open(&dialog.Form{
		Host: b.host, Title: "Find", Verb: "find", Fields: []dialog.Field{{Label: "Text", Value: last, Proposed: true}},
		Submit: func(values []string, _ func(error)) { search(strings.ToLower(values[0])) },
	})
}

// nextWhere finds the nearest item in a direction, going round, that passes a test. The one that it
// starts from comes last.
func nextWhere[T any](items []T, from, direction int, passes func(T) bool) (int, bool) {
	for step := 1; step <= len(items); step++ {
		if at := (from + direction*step + len(items)) % len(items); passes(items[at]) {
			return at, true
		}
	}
	return 0, false
}

// StatusWord is a status in its colour.
func StatusWord(status records.Status) ui.Line { return ui.Text(StatusRole(status), string(status)) }

// StatusRole is a status's colour.
func StatusRole(status records.Status) ui.Role {
	switch status {
	case records.StatusApproved:
		return ui.Good
	case records.StatusDraft:
		return ui.Plain
	case records.StatusAwaitingSignOff:
		return ui.Accent
	case records.StatusNeedsReReview:
		return ui.Warn
	}
	return ui.Bad
}

// GradeWords is the grade with the reviewed grade, and how much of it is not assessed.
func GradeWords(result grade.Result, spelt bool) ui.Line {
	text := "grade " + band(result.Grade)
	if band(result.Reviewed) != band(result.Grade) {
		text += " → " + band(result.Reviewed)
	}
	switch {
	case result.NotAssessed == 0:
		return ui.Text(ui.Plain, text)
	case spelt:
		return ui.Join(ui.Text(ui.Plain, text), ui.Textf(ui.Faint, " (%d not assessed)", result.NotAssessed))
	}
	return ui.Join(ui.Text(ui.Plain, text), ui.Textf(ui.Faint, " (%d unassessed)", result.NotAssessed))
}

func band(g records.Grade) string {
	if g.Score == nil {
		return string(g.Verdict)
	}
	return fmt.Sprintf("%s %d", g.Band, *g.Score)
}

func day(moment time.Time) string { return moment.Format("2 Jan 2006") }

func age(since, now time.Time) string {
	switch elapsed := now.Sub(since); {
	case since.IsZero():
		return ""
	case elapsed < time.Hour:
		return fmt.Sprintf("%dm old", int(elapsed.Minutes()))
	case elapsed < 48*time.Hour:
		return fmt.Sprintf("%dh old", int(elapsed.Hours()))
	default:
		return fmt.Sprintf("%dd old", int(elapsed.Hours()/24))
	}
}

func heading(title string) ui.Item { return ui.Item{Rows: []ui.Line{ui.Text(ui.Heading, title)}} }

var blankItem = ui.Item{Rows: []ui.Line{nil}}

func title(text string) ui.Line { return ui.Text(ui.Strong, text) }

// stack divides a height between two panels, the lower of which has a fixed one.
func stack(size ui.Size, lower int) (ui.Size, ui.Size) {
	if lower = min(lower, size.Height-4); lower < 3 {
		lower = 0 // There would be no row between its borders.
	}
	return ui.Size{Width: size.Width, Height: size.Height - lower}, ui.Size{Width: size.Width, Height: lower}
}

// columns divides a width between two panels, the left of which has a fixed one.
func columns(size ui.Size, left int) (ui.Size, ui.Size) {
	return ui.Size{Width: left, Height: size.Height}, ui.Size{Width: size.Width - left, Height: size.Height}
}

func checkbox(done bool) ui.Line {
	if done {
		return ui.Text(ui.Good, "[✓] ")
	}
	return ui.Text(ui.Faint, "[ ] ")
}

// inputItem is a field of the review as an entry of a menu.
func inputItem(input review.Input, width int, do func()) ui.Item {
	const column = 21
	value := ui.Text(ui.Plain, input.Value)
	switch {
	case input.Value != "":
	case input.Required:
		value = ui.Text(ui.Warn, "required")
	default:
		value = ui.Text(ui.Faint, "not given")
	}
	detail := input.Hint
	for _, choice := range input.Choices {
		if choice.Value == input.Value {
			detail = choice.Meaning
		}
	}
	return ui.Item{
		Key: string(input.ID), Do: do, Detail: ui.Paragraphs(ui.Plain, detail, width),
		Rows: ui.Labelled(ui.Text(ui.Accent, input.Label), column, value, width-2),
	}
}
