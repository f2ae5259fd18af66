package screen

import (
	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/export"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// Request is the Sign screen for a domain owner who has only a request's file.
type Request struct {
	signing
	request  *review.Request
	summary  export.Summary
	answered *review.Answered
}

// NewRequest makes the screen.
func NewRequest(host ui.Host, request *review.Request) *Request {
	return &Request{signing: signing{base: base{host: host}}, request: request, summary: request.Summary()}
}

// Show implements ui.Screen.
func (r *Request) Show(state ui.State) {
	r.state = state
	record, width := r.request.Record(), r.choiceWidth()
	note := func(role ui.Role, text string) ui.Item { return ui.Item{Rows: ui.Paragraphs(role, text, width)} }
	var items []ui.Item
	if answered := r.answered; answered == nil {
		r.menuTitle = "Your decision on " + record.Server
		items = append(r.ownerChoices(r.summary, record.Server, r.decide), note(ui.Faint, "Nothing is signed yet. Your answer will be saved as "+r.request.ReplyPath()))
	} else {
		r.menuTitle = "Your answer is saved"
		items = append(items, note(ui.Good, "Send this file to security: "+answered.ReplyPath))
		if answered.KeyCreated {
			items = append(items, note(ui.Plain, "A key was made for you. Tell security its fingerprint once, by another way than the reply: "+answered.Fingerprint))
		}
		items = append(items, note(ui.Faint, "Press "+r.key(ui.Quit)+" to quit."))
	}
	security := record.Approvals[0]
	security.Verification = records.Verification(r.request.SecurityTrust())
	signOffs := signOffRows([]records.SignOff{security}, record.Digest)
	if r.answered != nil {
		signOffs[1].state = ui.Text(ui.Good, "ANSWERED in "+r.answered.ReplyPath)
	}
	r.layOut(r.summary, record.Digest, signOffs, items)
}

func (r *Request) decide(signing review.Signing, retry func(error)) {
	if r.state.Actor != "" {
		r.decideAs(r.state.Actor, signing, retry)
		return
	}
	r.host.Open(&dialog.Form{
		Host: r.host, Title: "Who are you?", Verb: "sign", Fields: []dialog.Field{{Label: "Email", Hint: "The address that security knows you by"}},
		Submit: func(values []string, retry func(error)) { r.decideAs(values[0], signing, retry) },
	})
}

func (r *Request) decideAs(actor string, signing review.Signing, retry func(error)) {
	var answered review.Answered
	r.host.Do(ui.Task{
		Run: func(*review.Workbench) (_ *review.Case, err error) {
			answered, err = r.request.Decide(actor, signing)
			return nil, err
		},
		Then: func() {
			r.answered = &answered
			r.Show(r.state)
		},
		Failed: retry,
	})
}
