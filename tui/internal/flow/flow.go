// Package flow holds the steps that more than one screen can start, such as adding, capturing
// and exporting: each asks in a dialog, then calls a use case of package review.
package flow

import (
	"slices"
	"strconv"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// Open loads a server and then calls next. A server that is open already is loaded again.
func Open(host ui.Host, name string, next func()) {
	host.Do(ui.Task{Run: func(w *review.Workbench) (*review.Case, error) { return w.Case(name) }, Then: next})
}

// reload loads a server again after a job, and calls next, unless the reviewer has gone on to another.
func reload(host ui.Host, name string, next func()) {
	if open := host.State().Review; open != nil && open.Server.Name == name {
		Open(host, name, next)
	}
}

// NextStep goes to what the open server needs first.
func NextStep(host ui.Host) {
	r := host.State().Review
	if len(r.Blockers) == 0 || r.Review.Status == records.StatusRejected {
		host.Go(ui.Target{Screen: ui.Sign})
		return
	}
	Cure(host, r.Blockers[0])
}

// Cure goes to where a blocker is cleared.
func Cure(host ui.Host, blocker review.Blocker) {
	r := host.State().Review
	switch {
	case blocker.NeedsCapture():
		captureLocked(host, blocker.Context)
	case blocker.Code == review.BlockerNotLocked:
		Amend(host, func() { lock(host, r.Server.Name, false) })
	case blocker.Code == review.BlockerCodeUnread:
		host.Go(ui.Target{Screen: ui.Code, Item: FirstUnread})
	case blocker.Code == review.BlockerRejected:
		Amend(host, func() { Reopen(host) })
	case blocker.Finding != "" && blocker.Question == 0:
		host.Go(ui.Target{Screen: ui.Read, Context: contextWith(r.Case, blocker), Finding: blocker.Finding})
	case blocker.Code == review.BlockerUnread:
		host.Go(ui.Target{Screen: ui.Read, Context: blocker.Context, Item: FirstUnread})
	case blocker.Question > 0:
		host.Go(ui.Target{Screen: ui.Decide, Context: blocker.Context, Item: QuestionItem(blocker.Question, blocker.Input)})
	default:
		Enter(host, r.Input(blocker.Input), nil)
	}
	if blocker.Code == review.BlockerConfirmed { // The place alone does not say what is left to do.
		host.Say(ui.Warn, "%s", blocker.Message)
	}
}

// ShowFinding opens the reader on a hit.
func ShowFinding(host ui.Host, id records.FindingID) { Cure(host, review.Blocker{Finding: id}) }

// contextWith finds a context whose text has the blocker's finding, an admitted one if it can.
func contextWith(c *review.Case, blocker review.Blocker) string {
	label := blocker.Context
	for _, context := range c.Contexts {
		has := slices.ContainsFunc(context.Texts, func(text review.Text) bool {
			return slices.ContainsFunc(text.Findings, func(finding records.RuledFinding) bool { return finding.ID == blocker.Finding })
		})
		if has && blocker.Context == "" {
			if label = context.Label; context.Admitted {
				break
			}
		}
	}
	return label
}

// FirstUnread is the reader's name for the first text that needs work.
const FirstUnread = "first unread"

// TextItem is the reader's name for a definition.
func TextItem(ref records.Ref) string { return string(ref.Kind) + " " + ref.Name }

// QuestionItem is the decision tree's name for a question, or for one of its inputs.
func QuestionItem(question int, input review.InputID) string {
	return strconv.Itoa(question) + " " + string(input)
}

// Amend runs a step that changes the review. If that is signed or rejected, it asks first.
func Amend(host ui.Host, step func()) {
	cost := map[records.Status]string{
		records.StatusAwaitingSignOff: "Security has signed. A change voids that sign-off, and any request that was sent.",
		records.StatusApproved:        "The review is approved. A change opens a new one, which needs a fresh snapshot and both sign-offs. The record stays as it is until then.",
		records.StatusRejected:        "The server is rejected. A change opens its review again, and takes it off the deny lists.",
	}[host.State().Review.Review.Status]
	if cost == "" {
		step()
		return
	}
	host.Open(&dialog.Notice{Host: host, Title: "Change this review?", Alarm: true, Body: dialog.Prose(cost), Agree: "change it", Agreed: step})
}

// Enter asks for the value of an input, saves it, and then calls next, which may be nil.
func Enter(host ui.Host, input review.Input, next func()) {

	name := host.State().Review.Server.Name
	save := func(value string, failed func(error)) {
		task := ui.Task{
			Run:  func(w *review.Workbench) (*review.Case, error) { return w.Enter(name, input.ID, value) },
			Then: next, Failed: failed, Undo: input.Label,
		}
		if input.ID == review.InputSourceReview { // It is evidence, and not a decision.
			task.Undo, task.Final = "", "a source review; withdraw it with mcpadmit evidence"
		}
		host.Do(task)
	}
	ask := func(value string) {
		host.Open(&dialog.Form{
			Host: host, Title: input.Label,
			Fields: []dialog.Field{{
				Label: input.Label, Hint: input.Hint, Value: value, Long: input.ID == review.InputNotes,
				Required: input.Required && input.ID == review.InputPurpose,
				Proposed: input.ID == review.InputExpiry || input.ID == review.InputMonitor,
			}},
			Submit: func(values []string, retry func(error)) { save(values[0], retry) },
		})
	}
	choices, typed := slices.Concat(input.Choices, input.Suggestions), input.Value
	if len(choices) == 0 {
		ask(typed)
		return
	}
	picker := &dialog.Picker{Host: host, Title: input.Label}
	for i, choice := range choices {
		picker.Options = append(picker.Options, dialog.Option{Label: choice.Value, Meaning: choice.Meaning})
		if choice.Value == input.Value {
			picker.Start, typed = i, ""
		}
	}
	if len(input.Suggestions) > 0 { // Free text will do as well.
		picker.Options = append(picker.Options, dialog.Option{Label: "another", Meaning: "one that you describe"})
		if typed != "" {
			picker.Start = len(choices)
		}
	}
	picker.Picked = func(i int) {
		if i < len(choices) {
			save(choices[i].Value, nil)
		} else {
			ask(typed)
		}
	}
	host.Open(picker)
}

// Reasoned asks for a reason, and gives it to a use case.
func Reasoned(host ui.Host, title, intro, verb string, use func(w *review.Workbench, reason string) (*review.Case, error), next func()) {
	form := &dialog.Form{
		Host: host, Title: title, Intro: dialog.Prose(intro), Verb: verb, Fields: []dialog.Field{{Label: "Reason"}},
		Submit: func(values []string, retry func(error)) {
			if values[0] == "" {
				retry(records.Invalidf("type a reason"))
				return
			}
			host.Do(ui.Task{Run: func(w *review.Workbench) (*review.Case, error) { return use(w, values[0]) }, Then: next, Failed: retry})
		},
	}
	host.Identify(func() { host.Open(form) })
}

// Reject ends the open review.
func Reject(host ui.Host) {
	name := host.State().Review.Server.Name
	Reasoned(host, "Reject "+name, "The review ends. The reason is logged, and is yours to send to the submitter.", "reject",
		func(w *review.Workbench, reason string) (*review.Case, error) { return w.Reject(name, reason) },
		func() {
			host.Go(ui.Target{Screen: ui.Queue})
			host.Say(ui.Warn, "%s is rejected.", name)
		})
}

// Reopen starts a new review of the open server.
func Reopen(host ui.Host) {
	name := host.State().Review.Server.Name
	host.Do(ui.Task{Run: func(w *review.Workbench) (*review.Case, error) { return w.Reopen(name) }, Then: func() { NextStep(host) }})
}

// Freeze shows the deny entry of the open server, and records that it was applied.
func Freeze(host ui.Host) {
	r := host.State().Review
	if r.Status() != records.StatusNeedsReReview {
		host.Say(ui.Plain, "%s has not drifted from a record, so there is nothing to freeze.", r.Server.Name)
		return
	}
	entry := r.DenyEntry()
	host.Open(&dialog.Notice{
		Host: host, Title: "Freeze " + r.Server.Name, Copyable: entry, Agree: "I have applied it",
		Body:   dialog.Prose("Apply this at " + string(r.Record.Enforcement.Point) + ". mcpadmit changes nothing there, and only records that you did.\n\n" + entry),
		Agreed: func() { recordFreeze(host, r.Server.Name) },
	})
}

// recordFreeze takes a second key, because a freeze ends the alarm and cannot be undone.
func recordFreeze(host ui.Host, name string) {
	form := &dialog.Form{
		Host: host, Title: "Record the freeze of " + name, Verb: "record", Intro: dialog.Prose("The queue will no longer list it as exposed."),
		Fields: []dialog.Field{{Label: "Note", Hint: "Where you applied the entry, or a ticket"}},
		Submit: func(values []string, retry func(error)) {
			host.Do(ui.Task{
				Run:  func(w *review.Workbench) (*review.Case, error) { return w.RecordFreeze(name, values[0]) },
				Then: func() { host.Say(ui.Good, "The freeze is recorded.") }, Failed: retry,
			})
		},
	}
	host.Identify(func() { host.Open(form) })
}
