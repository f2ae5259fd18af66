package screen

import (
	"cmp"

	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/ui"
)

// grantKinds words each kind of grant, in the order of the form that adds one.
var grantKinds = []struct {
	kind         review.GrantKind
	verb, effect string
}{
	{review.GrantWrite, "Write", "It may read, change and delete everything there."},
	{review.GrantRead, "Read", "It may read everything there. It can already read the paths that its command names."},
	{review.GrantHost, "Reach", "It may connect to that host, and so send it all that it can read."},
	{review.GrantNetwork, "Reach any host", "It may connect anywhere, on your own network too. Both signers are told."},
}

// grantItems is the list of what the built-in sandbox grants. A proposal is not ticked until the reviewer ticks it.
func (d *Decide) grantItems(grants []review.Grant, width int) (items []ui.Item) {
	if len(grants) == 0 {
		return nil
	}
	for _, words := range grantKinds {
		for _, grant := range grants {
			if grant.Kind != words.kind {
				continue
			}
			row := ui.Text(ui.Plain, words.verb+" "+grant.Value)
			if grant.Why != "" {
				row = ui.Join(row, ui.Text(ui.Faint, "  "+grant.Why))
			}
			changed := grant
			changed.Granted = !grant.Granted
			items = append(items, ui.Item{
				Key:    "grant " + string(grant.Kind) + " " + grant.Value,
				Rows:   ui.Hanging(checkbox(grant.Granted), row, width-2),
				Detail: ui.Paragraphs(ui.Plain, words.effect, width), Do: func() { d.setGrant(changed, nil) },
			})
		}
	}
	return append(items, ui.Item{
		Key: "add grant", Rows: ui.Text(ui.Accent, "→ Add a path or host").Wrap(width - 2), Do: d.addGrant,
		Detail: ui.Paragraphs(ui.Plain, "The gate gives the server what is ticked, and refuses it the rest.", width),
	})
}

func (d *Decide) setGrant(grant review.Grant, failed func(error)) {
	name := d.state.Review.Server.Name
	d.host.Do(ui.Task{
		Run:  func(w *review.Workbench) (*review.Case, error) { return w.SetGrant(name, grant) },
		Undo: "the grant of " + cmp.Or(grant.Value, "any host"), Failed: failed,
		Then: func() { d.menu.Seek("grant " + string(grant.Kind) + " " + grant.Value) },
	})
}

func (d *Decide) addGrant() {
	kinds := []string{string(review.GrantWrite), string(review.GrantRead), string(review.GrantHost)}
	d.host.Open(&dialog.Form{
		Host: d.host, Title: "Add a grant", Verb: "grant",
		Fields: []dialog.Field{
			{
				Label: "Path or host", Required: true,
				Hint: "Such as /srv/docs, ~/notes, api.example.com, db.example.com:5432 or *.example.com",
			},
			{Label: "Kind", Value: kinds[0], Choices: kinds},
		},
		Submit: func(values []string, retry func(error)) {
			d.setGrant(review.Grant{Kind: review.GrantKind(values[1]), Value: values[0], Granted: true}, retry)
		},
	})
}

func warningItems(warnings []string, width int) (items []ui.Item) {
	for _, warning := range warnings {
		items = append(items, ui.Item{Rows: ui.Hanging(ui.Text(ui.Warn, "! "), ui.Text(ui.Plain, warning), width)})
	}
	return items
}
