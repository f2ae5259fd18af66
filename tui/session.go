package tui

import (
	"cmp"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/screen"
	"mcpadmit/tui/internal/ui"
)

const (
	pollPeriod = 500 * time.Millisecond
	// clockPeriod is how often all is read again although nothing was written, because statuses age.
	clockPeriod = time.Minute
)

// session follows the open server, and what other processes do to the database.
type session struct {
	// newer is the open server with text that arrived during reading and is not shown yet, or nil.
	newer *ui.Review
	undo  []step

	revision    int64
	refreshedAt time.Time
	kept        review.Bookmark
	resumed     ui.Target
}

// step has no cases if it cannot be undone.
type step struct {
	name          string
	before, after *review.Case
}

// resume opens the named server, or else the place that was left.
func (r *root) resume(name string) error {
	bookmark, err := r.workbench.Bookmark()
	if err != nil {
		return err
	}
	r.kept = bookmark
	target := ui.Target{Context: bookmark.Context, Item: bookmark.Item}
	for id := range r.screens {
		if string(id.Action()) == bookmark.Screen {
			target.Screen = id
		}
	}
	left := target.Screen != ui.Queue && (name == "" || name == bookmark.Server)
	if name == "" && !left {
		r.Go(target)
		return nil
	}
	c, err := r.workbench.Case(cmp.Or(name, bookmark.Server))
	if err != nil {
		return err
	}
	if r.take(describe(c), &queuedTask{}); left {
		r.resumed = target
		r.Go(target)
	} else {
		screen.Begin(r)
	}
	return nil
}

func (r *root) bookmark() review.Bookmark {
	bookmark := review.Bookmark{Screen: string(r.current.Action()), Context: r.state.Context, Item: r.screen().Place()}
	if r.state.Review != nil {
		bookmark.Server = r.state.Review.Server.Name
	}
	return bookmark
}

func (r *root) poll() { r.after(pollPeriod, func() { r.catchUp(r.poll) }) }

// catchUp notices other processes' writes, and keeps the place.
func (r *root) catchUp(then func()) {
	w, bookmark := r.workbench, r.bookmark()
	moved := bookmark != r.kept
	r.kept = bookmark
	r.later(func() func() {
		if moved {
			_ = w.KeepBookmark(bookmark) // Losing the place is not worth an error.
		}
		revision, err := w.Revision()
		return func() {
			if err == nil && (revision != r.revision || time.Since(r.refreshedAt) > clockPeriod) {
				r.revision = revision
				r.refresh()
			}
			then()
		}
	})
}

// refresh reads again what the screen shows.
func (r *root) refresh() {
	if r.workbench == nil {
		return
	}
	r.refreshedAt = time.Now()
	failed := func(err error) { r.Say(ui.Bad, "%v", err) }
	if r.current != ui.Queue {
		name := r.state.Review.Server.Name
		r.enqueue(ui.Task{Run: func(w *review.Workbench) (*review.Case, error) { return w.Case(name) }, Failed: failed}, true)
		return
	}
	// The queue can be long, so it is read beside the tasks and no key waits for it.
	w, asked := r.workbench, r.refreshedAt
	r.later(func() func() {
		rows, err := w.QueueWhere(review.Filter{AlsoArchived: true})
		return func() {
			if err != nil {
				failed(err)
			} else if asked.Equal(r.refreshedAt) || r.state.Rows == nil {
				r.state.Rows = rows
				r.show()
			}
		}
	})
}

// take shows the result of a task.
func (r *root) take(result *ui.Review, task *queuedTask) {
	shown := r.state.Review
	same := shown != nil && shown.Server.Name == result.Server.Name
	switch {
	case !same && task.refresh:
		return
	case !same:
		r.undo, r.state.Context = nil, ""
	case shown.Review.Status != result.Review.Status:
		r.undo = nil // Undo reaches back past no sign-off or rejection.
	}
	if same && task.Undo != "" {
		r.undo = append(r.undo, step{task.Undo, shown.Case, result.Case})
	} else if task.Final != "" {
		r.undo = append(r.undo, step{name: task.Final})
	}
	r.newer = nil
	if reading := r.current == ui.Read || r.current == ui.Diff || r.current == ui.Sign; same && reading && shown.Basis() != result.Basis() {
		r.newer, result = result, &ui.Review{Case: result.Holding(shown.Case), Row: result.Row, Summary: shown.Summary, Sets: shown.Sets}
		result.Progress = result.Case.Progress()
	}
	r.state.Review = result
	r.chooseContext(r.state.Context)
	r.show()
}

func (r *root) announceReopening(before, after *ui.Review) {
	if was := before.Review.Status; before.Server.Name == after.Server.Name && was != records.StatusDraft && after.Review.Status == records.StatusDraft {
		r.Say(ui.Warn, "The review was %s. It is a draft again, and needs both sign-offs.", was)
	}
}

// loadNewer shows the text that was held back.
func (r *root) loadNewer() {
	if r.newer != nil {
		r.state.Review, r.newer = r.newer, nil
		r.chooseContext(r.state.Context)
	}
}

// chooseContext falls back on the first context that is admitted and captured.
func (r *root) chooseContext(label string) {
	contexts := r.state.Review.Contexts
	at := slices.IndexFunc(contexts, func(context review.ContextReview) bool { return context.Label == label })
	if at < 0 {
		at = slices.IndexFunc(contexts, func(context review.ContextReview) bool { return context.Admitted && context.Snapshot != nil })
	}
	if r.state.Context = ""; len(contexts) > 0 {
		r.state.Context = contexts[max(at, 0)].Label
	}
}

func (r *root) Go(target ui.Target) {
	if target.Screen != r.current {
		r.loadNewer()
	}
	if r.current = target.Screen; r.state.Review != nil {
		r.chooseContext(cmp.Or(target.Context, r.state.Context))
	}
	r.show()
	r.screen().Seek(target)
	if target.Screen == ui.Queue {
		r.refresh()
	}
}

// goToScreen opens a screen on the server that the queue's cursor is on, or else on the open one.
func (r *root) goToScreen(id ui.ScreenID) {
	switch name := r.screen().Place(); {
	case r.current != ui.Queue || id == ui.Queue:
		r.Go(ui.Target{Screen: id})
	case name == "":
		r.Say(ui.Plain, "There is no server to open. Press %s to add one.", r.keys.Name(ui.Add))
	default:
		flow.Open(r, name, func() { r.Go(ui.Target{Screen: id}) })
	}
}

func (r *root) nextContext() {
	contexts := r.state.Review.Contexts
	if len(contexts) < 2 {
		r.Say(ui.Plain, "There is no other context. Press %s to capture one.", r.keys.Name(ui.CaptureContext))
		return
	}
	at := slices.IndexFunc(contexts, func(context review.ContextReview) bool { return context.Label == r.state.Context })
	r.state.Context = contexts[(at+1)%len(contexts)].Label
	r.show()
}

func (r *root) undoLast() {
	if len(r.undo) == 0 {
		r.Say(ui.Plain, "There is nothing to undo.")
		return
	}
	last := r.undo[len(r.undo)-1]
	if r.undo = r.undo[:len(r.undo)-1]; last.before == nil {
		r.Say(ui.Warn, "Undo does not take back %s.", last.name)
		return
	}
	r.Do(ui.Task{
		Run:  func(w *review.Workbench) (*review.Case, error) { return w.Undo(last.before, last.after) },
		Then: func() { r.Say(ui.Good, "Undone: %s.", last.name) },
	})
}
