package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// Sign shows what blocks a sign-off, and takes both.
type Sign struct {
	signing
	// stage is the server and review status that the choices are for.
	stage string
}

// NewSign makes the screen.
func NewSign(host ui.Host) *Sign { return &Sign{signing: signing{base: base{host: host}}} }

// Show implements ui.Screen.
func (s *Sign) Show(state ui.State) {
	s.state = state
	r := state.Review
	digest, items := r.Review.Pending, s.blockerItems()
	switch r.Review.Status {
	case records.StatusApproved:
		s.menuTitle, digest, items = "The record is "+string(r.Status()), r.Record.Digest, s.recordChoices()
	case records.StatusRejected:
		s.menuTitle = "Rejected"
	case records.StatusAwaitingSignOff:
		s.menuTitle = "The domain owner decides"
		decide := func(signing review.Signing, retry func(error)) {
			signing.Seen = r.Signable()
			s.sign(signing, retry)
		}
		items = append(append(items, s.ownerChoices(r.Summary, r.Server.Name, decide)...),
			s.choice("request", ui.Accent, "→ Write a request", "for an owner on another machine", func() { flow.ExportRequest(s.host) }),
			s.choice("reply", ui.Accent, "→ Import the reply", "the file that they send back", func() { flow.ImportReply(s.host) }))
	default:
		s.menuTitle, items = "Security signs", append(items, s.securityChoices()...)
	}
	if failures := r.Failures(); len(failures) > 0 && r.Review.Status == records.StatusDraft {
		items = slices.Insert(items, 0, s.failuresItem(failures))
	}
	if r.Record != nil && r.Record.Revocation == nil {
		items = append(items, s.choice("revoke", ui.Bad, "Revoke", "withdraw the approval at once", s.revoke))
	}
	if stage := r.Server.Name + " " + string(r.Review.Status); stage != s.stage {
		s.stage, s.menu = stage, ui.Menu{}
	}
	s.layOut(r.Summary, r.Signable(), signOffRows(r.SignOffs(), digest), items)
}

// Seek starts on security's sign-off if nothing blocks it. It still takes the typed name.
func (s *Sign) Seek(target ui.Target) {
	if s.signing.Seek(target); len(s.state.Review.Blockers) == 0 {
		s.menu.Seek("sign")
	}
}

// failuresItem lists what the evidence holds against the server, as far as there is room.
func (s *Sign) failuresItem(failures []review.Fact) ui.Item {
	width, most := s.choiceWidth(), s.state.Size.Height/8
	var rows []ui.Line
	for _, fact := range failures[:min(most, len(failures))] {
		rows = append(rows, ui.Join(ui.Text(ui.Warn, "! "+fact.Label+" "), ui.Text(ui.Plain, fact.Text)).Clip(width))
	}
	if more := len(failures) - most; more > 0 {
		rows = append(rows, ui.Textf(ui.Warn, "  and %d more, under questions 2 and 5", more))
	}
	return ui.Item{Rows: rows}
}

func (s *Sign) blockerItems() (items []ui.Item) {
	r, width := s.state.Review, s.choiceWidth()
	if asked := r.Review.ChangesAsked; asked != nil {
		items = append(items, ui.Item{Rows: ui.Paragraphs(ui.Warn, asked.By+" asks: "+asked.Reason, width)})
	}
	for i, blocker := range r.Blockers {
		items = append(items, ui.Item{
			Key: "blocker" + strconv.Itoa(i), Do: func() { flow.Cure(s.host, blocker) },
			Rows: ui.Hanging(ui.Text(ui.Bad, "✗ "), ui.Text(ui.Plain, blocker.Message), width-2),
		})
	}
	items = append(items, warningItems(r.Warnings(), width)...)
	if len(items) > 0 && s.state.Size.Wide() {
		items = append(items, blankItem)
	}
	return items
}

func (s *Sign) securityChoices() (items []ui.Item) {
	r := s.state.Review
	for _, input := range r.TermInputs() {
		items = append(items, inputItem(input, s.choiceWidth(), func() { flow.Enter(s.host, input, nil) }))
	}
	if len(r.Summary.Tools) > 0 {
		items = append(items, s.toolsChoice(r.Summary))
	}
	if s.state.Size.Wide() {
		items = append(items, blankItem)
	}
	sign := s.choice("sign", ui.Good, "Sign as security", "you will confirm the server's name", s.signAsSecurity)
	if blockers := records.Count(len(r.Blockers), "blocker"); len(r.Blockers) > 0 {
		sign = s.choice("sign", ui.Faint, "Sign as security", "not with "+blockers, func() { s.host.Say(ui.Warn, "Clear %s first; each leads to its cure.", blockers) })
	}
	return append(items, sign, s.choice("reject", ui.Bad, "Reject", "with a reason for the submitter", func() { flow.Reject(s.host) }))
}

// signAsSecurity asks for the purpose first: the owner is asked whether it is needed, and adding it
// later would void this sign-off.
func (s *Sign) signAsSecurity() {
	r := s.state.Review
	if purpose := r.Input(review.InputPurpose); purpose.Value == "" {
		purpose.Required = true
		flow.Enter(s.host, purpose, s.signAsSecurity)
		return
	}
	const ownKey = "my own, made if need be"
	var fields []dialog.Field
	if s.host.KeyPath() == "" && s.host.OffersKey() {
		fields = append(fields, dialog.Field{
			Label: "Key", Value: ownKey, Choices: []string{ownKey, "none"},
			Hint: "It is kept in your data directory. Without a key, a sign-off is only a typed address",
		})
	}
	s.confirm("Sign "+r.Server.Name+" as security", r.Summary.SecurityStatement, r.Server.Name, fields, func(values []string, retry func(error)) {
		signing := review.Signing{Role: records.RoleSecurity, KeyPath: s.host.KeyPath(), Seen: r.Signable()}
		if slices.Contains(values, ownKey) {
			s.signWithOwnKey(signing, retry)
		} else {
			s.sign(signing, retry)
		}
	})
}

func (s *Sign) signWithOwnKey(signing review.Signing, retry func(error)) {
	name, fingerprint := s.state.Review.Server.Name, ""
	trust := func() string { return "mcpadmit signers add " + s.state.Actor + " " + fingerprint + " --role security" }
	s.host.Do(ui.Task{
		Run: func(w *review.Workbench) (_ *review.Case, err error) {
			if signing.KeyPath, fingerprint, err = review.SecurityKey(); err != nil {
				return nil, err
			}
			return w.Sign(name, signing)
		},
		Failed: func(err error) {
			if s.state.Review.Policy.RequireSignatures && fingerprint != "" {
				err = fmt.Errorf("%w\nTo trust your key: %s", err, trust())
			}
			retry(err)
		},
		Then: func() {
			s.announce()
			if s.state.Review.SignOffs()[0].Verification != records.Verified {
				s.host.Open(&dialog.Notice{
					Host: s.host, Title: "Signed with a key that is not trusted yet", Copyable: trust(),
					Body: dialog.Prose("This sign-off counts as verified once whoever keeps the signers has run:\n\n" + trust()),
				})
			}
		},
	})
}

func (s *Sign) sign(signing review.Signing, retry func(error)) {
	name := s.state.Review.Server.Name
	s.host.Do(ui.Task{
		Run: func(w *review.Workbench) (*review.Case, error) { return w.Sign(name, signing) }, Failed: retry,
		Then: s.announce,
	})
}

func (s *Sign) announce() {
	s.host.Say(ui.Good, "%s", cmp.Or(map[records.Status]string{
		records.StatusAwaitingSignOff: "Signed. The domain owner is next: write a request, or press " + s.key(ui.SwitchIdentity) + " to hand over.",
		records.StatusApproved:        "Approved. Export the record to whatever enforces it.",
	}[s.state.Review.Review.Status], "Your answer is saved."))
}

func (s *Sign) recordChoices() []ui.Item {
	items := []ui.Item{s.choice("export", ui.Accent, "→ Export", "the record, or a point's settings", func() { flow.Export(s.host) }), s.toolsChoice(s.state.Review.Summary)}
	if s.state.Review.Status() == records.StatusApproved {
		items = append(items, s.choice("rollout", ui.Plain, "Record the rollout", "staging, then production", func() { s.host.Identify(s.rollOut) }))
	}
	return append(items, s.choice("renew", ui.Plain, "Start a new review", "the record stays as it is", func() { flow.Reopen(s.host) }))
}

func (s *Sign) revoke() {
	name := s.state.Review.Server.Name
	flow.Reasoned(s.host, "Revoke "+name, "A running gate stops serving it at once. Export the other enforcement points' settings again.", "revoke",
		func(w *review.Workbench, reason string) (*review.Case, error) { return w.Revoke(name, reason) }, nil)
}

func (s *Sign) rollOut() {
	r := s.state.Review
	stage := dialog.Field{Label: "Stage", Value: string(records.StageStaging), Choices: []string{string(records.StageStaging), string(records.StageProduction)}}
	if len(r.Record.Rollout) > 0 {
		stage.Value = string(records.StageProduction)
	}
	s.host.Open(&dialog.Form{
		Host: s.host, Title: "Rollout of " + r.Server.Name,
		Fields: []dialog.Field{stage, {Label: "Probation", Value: "14d", Proposed: true, Hint: "For staging: when it ends, as a date or a term"}, {Label: "Note"}},
		Submit: func(values []string, retry func(error)) {
			s.host.Do(ui.Task{
				Run: func(w *review.Workbench) (_ *review.Case, err error) {
					step := records.RolloutStep{Stage: records.Stage(values[0]), Note: values[2]}
					if step.Stage == records.StageStaging {
						if step.ProbationUntil, err = records.ParseTime(values[1], w.Now()); err != nil {
							return nil, err
						}
					}
					return w.RollOut(r.Server.Name, step)
				},
				Then: func() { s.host.Say(ui.Good, "Recorded: %s.", s.state.Review.Row.NextStep) }, Failed: retry,
			})
		},
	})
}
