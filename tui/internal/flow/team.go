package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// NamesOf lists the servers of some rows.
func NamesOf(rows []review.Row) (names []string) {
	for _, row := range rows {
		names = append(names, row.Name)
	}
	return names
}

func subjectOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return records.Count(len(names), "server")
}

// Assign asks for the reviewer and the domain owner of some servers, and then calls done.
func Assign(host ui.Host, rows []review.Row, done func()) {
	const mixed = "(as they are)"
	field := func(label string, person func(review.Row) string) dialog.Field {
		value := person(rows[0])
		if slices.ContainsFunc(rows, func(row review.Row) bool { return person(row) != value }) {
			value = mixed
		}
		return dialog.Field{
			Label: label, Value: value, Proposed: value != "", Complete: people(host),
			Hint: "An address, or nothing for nobody. Tab completes. It voids no sign-off",
		}
	}
	given := func(value string) *string {
		if value == mixed {
			return nil
		}
		return &value
	}
	names := NamesOf(rows)
	host.Open(&dialog.Form{
		Host: host, Title: "Assign " + subjectOf(names), Verb: "assign",
		Fields: []dialog.Field{
			field("Reviewer", func(row review.Row) string { return row.Reviewer }),
			field("Domain owner", func(row review.Row) string { return row.Owner }),
		},
		Submit: func(values []string, retry func(error)) {
			host.Do(ui.Task{
				Run: func(w *review.Workbench) (*review.Case, error) {
					return nil, w.Assign(names, given(values[1]), given(values[0]))
				},
				Failed: retry, Then: func() {
					host.Say(ui.Good, "Assigned %s.", subjectOf(names))
					done()
				},
			})
		},
	})
}

// people completes the addresses that the queue already has.
func people(host ui.Host) func(string) []string {
	known := []string{host.State().Actor}
	for _, row := range host.State().Rows {
		known = append(append(known, row.Owner, row.Reviewer), row.SignedBy...)
	}
	slices.Sort(known)
	known = slices.Compact(known)
	return func(typed string) []string {
		return slices.DeleteFunc(slices.Clone(known), func(person string) bool {
			return typed == "" || len(person) <= len(typed) || person[:len(typed)] != typed
		})
	}
}

// Archive hides servers, or brings back archived ones, and then calls done.
func Archive(host ui.Host, rows []review.Row, done func()) {
	names, archived := NamesOf(rows), !rows[0].Archived
	host.Do(ui.Task{
		Run: func(w *review.Workbench) (*review.Case, error) { return nil, w.Archive(names, archived) },
		Then: func() {
			if archived {
				keys := host.Keys()
				host.Say(ui.Good, "Archived %s. %s shows the archive, where %s brings one back.", subjectOf(names), keys.Name(ui.OtherView), keys.Name(ui.Archive))
			} else {
				host.Say(ui.Good, "Back in the queue: %s.", subjectOf(names))
			}
			done()
		},
	})
}

// batch does one job for each of several servers. A failure costs only its own server.
type batch struct {
	host  ui.Host
	verb  string
	names []string
	run   func(ctx context.Context, w *review.Workbench, name string, progress func(string)) error
	// failures has a line for each server that failed.
	failures []string
}

func (b *batch) from(i int) {
	if i == len(b.names) {
		tone := ui.Good
		if len(b.failures) > 0 {
			tone = ui.Warn
			showNotes(b.host, b.verb+": what failed", true, b.failures)
		}
		b.host.Say(tone, "%s: %d of %d done.", b.verb, i-len(b.failures), i)
		return
	}
	name := b.names[i]
	skip := func(reason string) {
		b.failures = append(b.failures, name+": "+reason)
		b.from(i + 1)
	}
	b.host.Start(ui.Job{
		Title: fmt.Sprintf("%s %s (%d of %d)", b.verb, name, i+1, len(b.names)),
		Run: func(ctx context.Context, w *review.Workbench, progress func(string)) error {
			return b.run(ctx, w, name, progress)
		},
		Then: func() { b.from(i + 1) },
		Cancelled: func() {
			b.host.Say(ui.Warn, "Cancelled at %s, with %d of %d done and stored.", name, i-len(b.failures), len(b.names))
		},
		Failed: func(err error) {
			asked, needed := errors.AsType[*review.ConsentError](err)
			if !needed {
				skip(err.Error())
				return
			}
			consent := consentNotice(b.host, asked, func() { b.from(i) })
			consent.Declined = func() { skip("you did not agree to its command") }
			b.host.Open(consent)
		},
	})
}

// CaptureEach captures every context of several servers. Each command needs a consent of its own.
func CaptureEach(host ui.Host, names []string) {
	(&batch{host: host, verb: "Capturing", names: names, run: func(ctx context.Context, w *review.Workbench, name string, progress func(string)) error {
		c, err := w.Case(name)
		if err != nil {
			return err
		}
		contexts := c.Server.Contexts
		if len(contexts) == 0 {
			contexts = []records.Context{{}}
		}
		for _, as := range contexts {
			request := review.Capture{Context: as, Dialing: dialing(host, progress)}
			request.Settle = records.DefaultSettle
			if _, err := w.Capture(ctx, name, request); err != nil {
				return err
			}
		}
		return nil
	}}).from(0)
}

// CollectEach gathers evidence on several servers.
func CollectEach(host ui.Host, names []string) {
	(&batch{host: host, verb: "Collecting evidence", names: names, run: func(ctx context.Context, w *review.Workbench, name string, _ func(string)) error {
		_, runs, err := w.Collect(ctx, name, review.Collecting{})
		for _, run := range runs {
			if run.Error != "" {
				err = errors.Join(err, fmt.Errorf("%s: %s", run.Collector, run.Error))
			}
		}
		return err
	}}).from(0)
}
