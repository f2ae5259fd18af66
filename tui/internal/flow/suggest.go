package flow

import (
	"slices"

	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// suggest offers an input's suggestions, and then free text.
func suggest(host ui.Host, input review.Input, next func()) {
	name, suggestions := host.State().Review.Server.Name, input.Suggestions
	picker := &dialog.Picker{Host: host, Title: input.Label}
	for _, choice := range suggestions {
		picker.Options = append(picker.Options, dialog.Option{Label: choice.Value, Meaning: choice.Meaning})
	}
	picker.Options = append(picker.Options, dialog.Option{Label: "another", Meaning: "one that you describe"})
	at := slices.IndexFunc(suggestions, func(choice review.Choice) bool { return choice.Value == input.Value })
	switch {
	case at >= 0:
		picker.Start, input.Value = at, ""
	case input.Value != "":
		picker.Start = len(suggestions)
	}
	picker.Picked = func(i int) {
		if i == len(suggestions) {
			input.Suggestions = nil
			Enter(host, input, next)
			return
		}
		value := suggestions[i].Value
		host.Do(ui.Task{
			Run:  func(w *review.Workbench) (*review.Case, error) { return w.Enter(name, input.ID, value) },
			Then: next, Undo: input.Label,
		})
	}
	host.Open(picker)
}
