package tui

import (
	"slices"

	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

func (r *root) Identify(then func()) {
	if r.state.Actor != "" || r.workbench == nil { // A request's screen asks for itself.
		then()
		return
	}
	r.askWho(r.options.KeyPath, then)
}

func (r *root) switchIdentity() {
	if identities := r.options.Identities; len(identities) > 1 {
		r.actAs(identities[(slices.Index(identities, r.state.Actor)+1)%len(identities)], "")
		return
	}
	r.askWho("", func() {})
}

func (r *root) askWho(keyPath string, then func()) {
	r.Open(&dialog.Form{
		Host: r, Title: "Who is at the keyboard?", Verb: "go on",
		Fields: []dialog.Field{
			{Label: "Email", Value: r.state.Actor, Proposed: true, Required: true, Hint: "Every action is logged under this address"},
			{Label: "SSH key", Complete: dialog.Paths, Value: keyPath, Proposed: true, Hint: "The path of a key to sign with. Without one a sign-off is labelled unverified"},
		},
		Submit: func(values []string, _ func(error)) {
			r.actAs(values[0], dialog.ExpandPath(values[1]))
			then()
		},
	})
}

func (r *root) actAs(actor, keyPath string) {
	r.state.Actor, r.options.KeyPath, r.workbench = actor, keyPath, r.workbench.As(actor)
	r.Say(ui.Good, "You are now %s.", actor)
	r.show()
}
