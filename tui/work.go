package tui

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

const (
	// slowSave is when a save starts to show, and stops holding back keys that only move.
	slowSave      = 150 * time.Millisecond
	spinnerPeriod = 100 * time.Millisecond
)

var errBusy = errors.New("is still running")

// work runs tasks one after another, and one job beside them.
type work struct {
	// tasks[0] is running.
	tasks     []*queuedTask
	startedAt time.Time
	job       *runningJob
	spinning  bool
}

type queuedTask struct {
	ui.Task
	// refresh marks the workbench's own rereading, which no key waits for.
	refresh bool
	// run does the task's work the first time that it is called, and waits for it after that.
	run func() (*ui.Review, error)
}

type runningJob struct {
	title     string
	startedAt time.Time
	progress  atomic.Pointer[string]
	cancel    context.CancelFunc
	run       func() error
}

func (w *work) saving() bool {
	for _, task := range w.tasks {
		if !task.refresh {
			return true
		}
	}
	return false
}

func (w *work) savingSlowly() bool { return w.saving() && time.Since(w.startedAt) > slowSave }

func (r *root) Do(task ui.Task) { r.enqueue(task, false) }

func (r *root) enqueue(task ui.Task, refresh bool) {
	w := r.workbench
	r.tasks = append(r.tasks, &queuedTask{task, refresh, sync.OnceValues(func() (*ui.Review, error) {
		defer r.rescue()
		c, err := task.Run(w)
		if err != nil {
			return nil, err
		}
		return describe(c), nil
	})})
	if len(r.tasks) == 1 {
		r.runNext()
	}
	if !refresh {
		r.spin()
	}
}

func describe(c *review.Case) *ui.Review {
	if c == nil {
		return nil
	}
	overview, sets := c.Overview(), map[string]records.Hash{}
	for _, context := range overview.Contexts {
		sets[context.Label] = context.SetSHA256
	}
	return &ui.Review{Case: c, Progress: c.Progress(), Row: overview.Row, Summary: c.Summary(), Sets: sets}
}

func (r *root) runNext() {
	task := r.tasks[0]
	r.startedAt = time.Now()
	r.later(func() func() {
		result, err := task.run()
		return func() {
			if r.tasks = r.tasks[1:]; len(r.tasks) > 0 {
				r.runNext()
			}
			shown := r.state.Review
			if result != nil {
				r.take(result, task)
			}
			if r.conclude(err, task.Then, task.Failed); task.Undo != "" && result != nil {
				r.announceReopening(shown, result)
			}
			// After a failure, a screen may have drawn a step that was not saved.
			if !task.refresh && (r.current == ui.Queue || err != nil) {
				r.refresh()
			}
		}
	})
}

func (r *root) conclude(err error, then func(), failed func(error)) {
	switch {
	case errors.Is(err, context.Canceled):
		r.Say(ui.Warn, "Cancelled. Nothing was stored.")
	case err != nil && failed != nil:
		failed(err)
	case err != nil:
		r.Fail(err)
	case then != nil:
		then()
	}
}

func (r *root) Start(job ui.Job) {
	if r.job != nil {
		busy := fmt.Errorf("%s %w; wait for it, or cancel it with %s", r.job.title, errBusy, r.keys.Name(ui.Back))
		r.conclude(busy, nil, job.Failed)
		return
	}
	ctx, cancel := context.WithCancel(r.ctx)
	running, w := &runningJob{title: job.Title, startedAt: time.Now(), cancel: cancel}, r.workbench
	running.run = sync.OnceValue(func() error {
		defer r.rescue()
		defer cancel()
		err := job.Run(ctx, w, func(text string) { running.progress.Store(&text) })
		if err != nil && ctx.Err() != nil {
			return context.Canceled
		}
		return err
	})
	r.job = running
	r.spin()
	r.later(func() func() {
		err := running.run()
		return func() {
			r.job = nil
			r.conclude(err, job.Then, job.Failed)
			if errors.Is(err, context.Canceled) && job.Cancelled != nil {
				job.Cancelled()
			}
			r.refresh()
		}
	})
}

func (r *root) Fetch(work func(context.Context, *review.Workbench) func()) {
	w := r.workbench
	r.later(func() func() { return work(r.ctx, w) })
}

// spin keeps the screen redrawn while there is work to show.
func (r *root) spin() {
	if r.spinning {
		return
	}
	r.spinning = true
	r.after(spinnerPeriod, func() {
		if r.spinning = false; r.job != nil || r.saving() {
			r.spin()
		}
	})
}

// finish ends the job, with any process that it started, and completes the saves that were asked for.
func (r *root) finish() error {
	r.stop()
	if r.job != nil {
		_ = r.job.run()
	}
	var failures []error
	for _, task := range r.tasks {
		if _, err := task.run(); !task.refresh {
			failures = append(failures, err)
		}
	}
	if r.workbench != nil && r.crashed() == nil {
		// Losing the place is not worth an error, as on a read-only database.
		_ = r.workbench.KeepBookmark(r.bookmark())
	}
	return errors.Join(append(failures, r.crashed())...)
}
