package flow

import (
	"context"
	"errors"
	"fmt"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// Lock locks the open server's code, or asks what to do with the lock that it has.
func Lock(host ui.Host) {
	r := host.State().Review
	name := r.Server.Name
	switch {
	case !r.Lockable():
		host.Say(ui.Plain, "Only a package that a runner such as npx starts can be locked.")
	case r.Code == nil:
		Amend(host, func() { lock(host, name, false) })
	default:
		host.Open(&dialog.Picker{
			Host: host, Title: name + " is locked",
			Options: []dialog.Option{
				{Label: "Lock again", Meaning: "resolves the dependencies of the same release anew"},
				{Label: "Remove the lock", Meaning: "for a server that needs its install scripts; its dependencies then float"},
			},
			Picked: func(index int) {
				Amend(host, []func(){func() { lock(host, name, false) }, func() { unlock(host, name) }}[index])
			},
		})
	}
}

func unlock(host ui.Host, name string) {
	host.Memory().Skipped[lockOffer.key(host)] = true
	host.Do(ui.Task{
		Run:  func(w *review.Workbench) (*review.Case, error) { return w.Unlock(name) },
		Then: func() { NextStep(host) }, Final: "removing the lock; lock it again",
	})
}

func lock(host ui.Host, name string, pin bool) {
	host.Start(ui.Job{
		Title: "Locking " + name,
		Run: func(ctx context.Context, w *review.Workbench, progress func(string)) error {
			_, err := w.Lock(ctx, name, review.LockOptions{Pin: pin, Progress: progress})
			return err
		},
		Then: func() { locked(host, name) },
		Failed: func(err error) {
			unpinned, needsPin := errors.AsType[*review.UnpinnedError](err)
			if !needsPin {
				host.Fail(err)
				return
			}
			host.Open(&dialog.Notice{
				Host: host, Title: "Pin " + name + " to " + unpinned.Version + "?", Agree: "pin and lock",
				Body: dialog.Prose(fmt.Sprintf("Its launch names no exact version of %s, and would install %s today. "+
					"Only an exact version can be approved.", unpinned.Package, unpinned.Version)),
				Agreed: func() { lock(host, name, true) },
			})
		},
	})
}

// locked goes on to the capture that a new lock needs.
func locked(host ui.Host, name string) {
	host.Say(ui.Good, "%s is locked.", name)
	reload(host, name, func() {
		r := host.State().Review
		if r.Record != nil && len(r.LaunchChanges()) == 0 {
			host.Say(ui.Good, "That is the approved code of %s. There is nothing new to review.", name)
			return
		}
		NextStep(host)
	})
}

// Upgrade asks for another release of the open server, locks it and captures it.
func Upgrade(host ui.Host) {
	r := host.State().Review
	name := r.Server.Name
	if !r.Lockable() {
		host.Say(ui.Plain, "Only a package that a runner such as npx starts can be upgraded here. Edit any other launch under question 2.")
		return
	}
	present, _ := r.Server.Launch.Package()
	intro := fmt.Sprintf("It is at %s %s.", present.Name, present.Version)
	if r.Record != nil {
		intro += " The approved release stays in force until the new one is approved."
	}
	if r.Review.Status == records.StatusAwaitingSignOff {
		intro += " Security's sign-off of the open review will be void."
	}
	host.Open(&dialog.Form{
		Host: host, Title: "Upgrade " + name, Verb: "lock and review", Intro: dialog.Prose(intro),
		Fields: []dialog.Field{{
			Label: "Version", Value: "latest", Proposed: true, Hint: "A version or a tag. The same version resolves its dependencies anew",
		}},
		Submit: func(values []string, retry func(error)) {
			host.Start(ui.Job{
				Title: "Upgrading " + name, Failed: retry, Then: func() { locked(host, name) },
				Run: func(ctx context.Context, w *review.Workbench, progress func(string)) error {
					_, err := w.Upgrade(ctx, name, values[0], review.LockOptions{Progress: progress})
					return err
				},
			})
		},
	})
}

// PassOver asks why not all of the code that must be seen was read.
func PassOver(host ui.Host) {
	r := host.State().Review
	if len(r.Code.Unseen()) == 0 && r.Code.PassedOver == "" {
		host.Say(ui.Plain, "All that must be seen is seen, so there is nothing to pass over.")
		return
	}
	Amend(host, func() { Enter(host, r.Input(review.InputCodeUnreadGap), nil) })
}
