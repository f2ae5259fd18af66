package screen

import (
	"path"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/export"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// signing is what the Sign screen and an offline request share: the summary in plain words,
// beside or above the choices.
type signing struct {
	base
	pager     ui.Pager
	menu      ui.Menu
	inSummary bool
	menuTitle string
	// summarized identifies the summary that the pager has.
	summarized records.Hash
}

func (s *signing) areas() (summary, choices ui.Size) {
	size := s.state.Size
	if size.Wide() {
		return columns(size, size.Width*11/20)
	}
	return stack(size, min(s.menu.Rows()+2, size.Height/2))
}

func (s *signing) choiceWidth() int {
	_, size := s.areas()
	return size.Inside().Width
}

func (s *signing) layOut(summary export.Summary, id records.Hash, signOffs []signOffRow, items []ui.Item) {
	s.menu.Set(items, 1)
	size, choices := s.areas()
	s.menu.Set(items, choices.Inside().Height)
	const labelColumn = 15
	width := size.Inside().Width
	rows := ui.Paragraphs(ui.Strong, summary.Question, width)
	for _, line := range summary.Lines {
		label := ui.Text(ui.Accent, line.Label)
		if size.Height > 30 {
			rows = append(rows, nil)
		}
		for _, text := range line.Text {
			rows, label = append(rows, ui.Labelled(label, labelColumn, ui.Text(ui.Plain, text), width)...), nil
		}
	}
	rows = append(rows, nil)
	for _, line := range signOffs {
		rows = append(rows, ui.Labelled(ui.Text(ui.Accent, line.label), labelColumn, line.state, width)...)
	}
	if id != s.summarized {
		s.summarized = id
		s.pager.Reset()
	}
	s.pager.Set(rows, size.Inside().Height)
}

type signOffRow struct {
	label string
	state ui.Line
}

func signOffRows(signOffs []records.SignOff, digest records.Hash) (rows []signOffRow) {
	for _, role := range []records.Role{records.RoleSecurity, records.RoleOwner} {
		state := ui.Text(ui.Faint, "not signed")
		for _, signOff := range signOffs {
			if signOff.Role == role {
				state = ui.Join(ui.Text(ui.Good, "SIGNED "), ui.Textf(ui.Plain, "%s, %s", signOff.By, day(signOff.At)), ui.Text(ui.Faint, ", "+string(signOff.Verification)))
			}
		}
		rows = append(rows, signOffRow{strings.ToUpper(string(role[:1])) + string(role[1:]), state})
	}
	if digest != "" {
		rows = append(rows, signOffRow{"Record", ui.Join(ui.Text(ui.Plain, string(digest[:16])), ui.Text(ui.Faint, "  any edit voids the sign-offs"))})
	}
	return rows
}

// choice is an entry of the menu.
func (s *signing) choice(key string, role ui.Role, label, meaning string, do func()) ui.Item {
	const column = 21
	rows := ui.Text(role, label).Wrap(s.choiceWidth() - 2)
	if meaning != "" {
		rows = ui.Labelled(ui.Text(role, label), column, ui.Text(ui.Faint, meaning), s.choiceWidth()-2)
	}
	return ui.Item{Key: key, Rows: rows, Do: do}
}

func (s *signing) toolsChoice(summary export.Summary) ui.Item {
	return s.choice("tools", ui.Accent, "→ See the tools", "by what they do", func() {
		s.host.Open(&dialog.Notice{Host: s.host, Title: "What agents may do", Body: func(width int) (rows []ui.Line) {
			for _, list := range summary.Tools {
				rows = append(append(rows, ui.Text(ui.Heading, list.Title)), ui.Hanging(ui.Gap(2), ui.Text(ui.Plain, strings.Join(list.Names, ", ")), width)...)
			}
			return append(rows, ui.Paragraphs(ui.Faint, "Each class was proposed from the tool's name, inputs and hints. Security corrects it, and confirms it by signing.", width)...)
		}})
	})
}

// confirm asks for the server's name, so that no stray or held key can sign.
func (s *signing) confirm(title, statement, server string, more []dialog.Field, sign func(more []string, retry func(error))) {
	s.host.Identify(func() {
		word, intro := path.Base(server), statement
		if s.state.Actor != "" {
			intro += "\n\nYou sign as " + s.state.Actor + "."
		}
		s.host.Open(&dialog.Form{
			Host: s.host, Title: title, Verb: "sign", Intro: dialog.Prose(intro),
			Fields: append([]dialog.Field{{Label: "Type " + word, Complete: dialog.Word(word)}}, more...),
			Submit: func(values []string, retry func(error)) {
				if !strings.EqualFold(values[0], word) {
					retry(records.Invalidf("type %s to sign, or press esc", word))
					return
				}
				sign(values[1:], retry)
			},
		})
	})
}

// ownerChoices never start on a decision.
func (s *signing) ownerChoices(summary export.Summary, server string, decide func(review.Signing, func(error))) []ui.Item {
	signing := func(decision records.Decision, note string) review.Signing {
		return review.Signing{Role: records.RoleOwner, KeyPath: s.host.KeyPath(), Decision: decision, Note: note}
	}
	reasoned := func(decision records.Decision, title, hint string) func() {
		return func() {
			s.host.Identify(func() {
				s.host.Open(&dialog.Form{
					Host: s.host, Title: title, Verb: "send", Fields: []dialog.Field{{Label: "Reason", Hint: hint}},
					Submit: func(values []string, retry func(error)) { decide(signing(decision, values[0]), retry) },
				})
			})
		}
	}
	return []ui.Item{
		s.toolsChoice(summary),
		s.choice("approve", ui.Plain, "( ) Approve", "you will confirm the server's name", func() {
			if s.pager.PageOn() {
				s.host.Say(ui.Warn, "There is more of the summary. Read on, then choose again.")
				return
			}
			s.confirm("Approve "+server, summary.OwnerStatement, server, nil, func(_ []string, retry func(error)) {
				decide(signing(records.DecisionApprove, ""), retry)
			})
		}),
		s.choice("changes", ui.Plain, "( ) Ask for changes", "it returns to security", reasoned(records.DecisionChanges, "Ask for changes", "Such as fewer tools, or a shorter term")),
		s.choice("decline", ui.Plain, "( ) Decline", "the server is not admitted", reasoned(records.DecisionDecline, "Decline "+server, "Why your team should not have it")),
	}
}

// Commands implements ui.Screen.
func (s *signing) Commands() []ui.Command {
	moves := ui.Moves("choice", s.state.Size.Height/2, s.menu.Move)
	if s.inSummary {
		moves = ui.Moves("row", s.pager.Height()-1, s.pager.Scroll)
	}
	return slices.Concat([]ui.Command{
		{Action: ui.Select, Short: "select", Help: "do this, or go to this blocker's cure", Do: func() {
			if !s.inSummary && !s.host.Held() {
				s.menu.Choose()
			}
			s.inSummary = false
		}},
		{Action: ui.ReadOn, Short: "read on", Help: "page through the summary", Do: func() {
			if top := s.pager.Top(); !s.pager.PageOn() {
				if s.pager.Scroll(s.pager.Height() - 1); s.pager.Top() == top {
					s.pager.Scroll(-top)
				}
			}
		}},
		{Action: ui.Pane, Short: "pane", Help: "switch between the summary and the choices", Do: func() { s.inSummary = !s.inSummary }},
	}, moves)
}

// Seek implements ui.Screen.
func (s *signing) Seek(ui.Target) {
	s.inSummary = false
	s.menu.Rewind()
}

// Place is always the first choice, so that a decision is never preselected.
func (s *signing) Place() string { return "" }

// View implements ui.Screen.
func (s *signing) View() []ui.Line {
	size, choiceSize := s.areas()
	summary, choices := s.pager.Panel(), s.menu.Panel(choiceSize.Inside().Width, !s.inSummary)
	summary.Title, summary.Focused, choices.Title = title("In plain words"), s.inSummary, title(s.menuTitle)
	if s.state.Size.Wide() {
		return ui.Beside(summary.Draw(size), choices.Draw(choiceSize))
	}
	return append(summary.Draw(size), choices.Draw(choiceSize)...)
}
