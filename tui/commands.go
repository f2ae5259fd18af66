package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// globalCommands apply wherever the screen has no use for the key.
func (r *root) globalCommands() []ui.Command {
	var commands []ui.Command
	if r.newer != nil {
		commands = append(commands, ui.Command{Action: ui.LoadNew, Help: "show the text that has arrived", Do: func() { r.loadNewer(); r.show() }})
	}
	if r.workbench != nil && r.current != ui.Queue {
		commands = append(commands, r.serverCommands()...)
	}
	for id := ui.Queue; id <= ui.Code && r.workbench != nil; id++ {
		commands = append(commands, ui.Command{Action: id.Action(), Help: id.String(), Do: func() { r.goToScreen(id) }})
	}
	return append(commands, r.lastCommands()...)
}

func (r *root) serverCommands() []ui.Command {
	return []ui.Command{
		{Action: ui.NextStep, Short: "next step", Help: "go to what the review needs next", Do: func() { flow.Lead(r) }},
		{Action: ui.Undo, Short: "undo", Help: "undo the last mark, verdict or answer", Do: r.undoLast},
		{Action: ui.NextContext, Help: "next authorization context", Do: r.nextContext},
		{Action: ui.CaptureContext, Help: "capture another context, or saved replies", Do: func() { flow.CaptureContext(r) }},
		{Action: ui.Relist, Help: "list the server again", Do: func() { flow.Relist(r) }},
		{Action: ui.Lock, Help: "lock its code by digest", Do: func() { flow.Lock(r) }},
		{Action: ui.Upgrade, Help: "review another release", Do: func() { flow.Upgrade(r) }},
		{Action: ui.Note, Help: "edit the review's note", Do: func() { flow.Enter(r, r.state.Review.Input(review.InputNotes), nil) }},
		{Action: ui.Export, Help: "export", Do: func() { flow.Export(r) }},
		{Action: ui.Reject, Help: "reject the server", Do: func() { flow.Reject(r) }},
		{Action: ui.Back, Help: "back to the queue, or cancel what is running", Do: func() { r.Go(ui.Target{Screen: ui.Queue}) }},
	}
}

// lastCommands always have their place in the footer.
func (r *root) lastCommands() []ui.Command {
	commands := []ui.Command{
		{Action: ui.Help, Short: "help", Help: "this help", Do: r.help},
		{Action: ui.Quit, Short: "quit", Help: "quit; everything is saved already", Do: func() { r.commands = append(r.commands, tea.Quit) }},
	}
	if r.workbench == nil {
		return commands
	}
	identity := ui.Command{Action: ui.SwitchIdentity, Help: "let another person take the keyboard", Do: r.switchIdentity}
	if r.current == ui.Sign || len(r.options.Identities) > 1 && r.state.Size.Wide() {
		identity.Short = "switch person"
	}
	return append([]ui.Command{identity}, commands...)
}

// unshadowed is the global commands whose keys the screen does not take.
func (r *root) unshadowed() []ui.Command {
	own := r.screen().Commands()
	return slices.DeleteFunc(r.globalCommands(), func(global ui.Command) bool {
		return slices.ContainsFunc(own, func(command ui.Command) bool { return command.Action == global.Action })
	})
}

func (r *root) help() {
	own, global := r.screen().Commands(), r.unshadowed()
	r.Open(&dialog.Notice{Host: r, Title: "Keys", Body: func(width int) (rows []ui.Line) {
		const keyColumn = 18
		for i, commands := range [][]ui.Command{own, global} {
			rows = append(rows, ui.Text(ui.Strong, []string{r.current.String(), "Everywhere"}[i]))
			for _, command := range commands {
				rows = append(rows, ui.Labelled(ui.Text(ui.Heading, "  "+r.keys.Names(command.Action)), keyColumn, ui.Text(ui.Plain, command.Help), width)...)
			}
			rows = append(rows, nil)
		}
		const marks = "Server text and code always follow a │ gutter. To its left, ! marks a hit, * a hidden character, " +
			"» a sentence to read first, and + or - a change."
		return append(rows, ui.Paragraphs(ui.Faint, marks, width)...)
	}})
}
