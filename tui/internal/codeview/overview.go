package codeview

import (
	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

// Overview is the first page: what is locked, what is new, and what is left to see.
func (t *Tree) Overview(c *review.Case) *Page {
	page := &Page{About: "tree " + c.Code.Lock.TreeSHA256.Short()}
	page.heading("This review")
	page.facts(c.CodeSummary())
	t.listNew(page)
	if facts := c.Publication(); len(facts) > 0 {
		page.heading(records.PublishingTitle)
		page.facts(facts)
	}
	t.listChanges(page)
	if len(c.Code.Notes) > 0 {
		page.heading("Notes")
	}
	for _, note := range c.Code.Notes {
		var to *Link
		if pkg := t.Find(note.Package, note.Version); pkg != nil {
			to = &Link{Place: Place{Source, pkg, note.File}, Raw: note.Line}
		}
		page.link(ui.Join(ui.Text(ui.Accent, note.Text+"  "), where(note.Package+"/"+note.File, note.Line, 0)), to)
	}
	return page
}

// Find is a release of the tree, or nil.
func (t *Tree) Find(name, version string) *Package {
	for _, pkg := range t.Packages {
		if pkg.Name == name && pkg.Version == version {
			return pkg
		}
	}
	return nil
}

func (p *Page) facts(facts []review.Fact) {
	const column = 14
	for _, fact := range facts {
		label := ui.Text(ui.Faint, "  "+fact.Label+" ")
		if fact.Alarm {
			label = ui.Text(ui.Warn, "! "+fact.Label+" ")
		}
		p.say(label.Fit(max(column, label.Width())), ui.Text(ui.Plain, fact.Text))
	}
}

func (t *Tree) listNew(page *Page) {
	const most = 8
	count := 0
	for _, pkg := range t.Packages {
		for _, item := range pkg.Items {
			if !item.New {
				continue
			}
			if count++; count == 1 {
				page.heading("New in this release")
			}
			if count <= most {
				place := where(pkg.PlaceOf(item.File).Title(), item.Line, 0)
				page.link(ui.Join(itemWords(item), ui.Gap(2), place), pkg.itemLink(item))
			}
		}
	}
	if count > most {
		page.say(ui.Gap(2), ui.Textf(ui.Faint, "and %d more, each on its package's page", count-most))
	}
}

func (t *Tree) listChanges(page *Page) {
	if len(t.Diff.Packages) > 0 {
		page.heading("Changed since the approved code")
	}
	var gone []string
	for _, change := range t.Diff.Packages {
		versions := change.From + " → " + change.To
		switch {
		case change.To == "":
			gone = append(gone, change.Name+" "+change.From)
			continue
		case change.From == "":
			versions = change.To + ", added"
		}
		size := ui.Text(ui.Faint, records.Count(change.ChangedLines, "line"))
		var to *Link
		if pkg := t.Find(change.Name, change.To); pkg != nil && len(pkg.Changed) > 0 {
			to = &Link{Place: pkg.PlaceOf(pkg.Changed[0])}
		}
		page.link(ui.Separated(ui.Gap(2), ui.Text(ui.Strong, change.Name), ui.Text(ui.Plain, versions), size), to)
	}
	if len(gone) > 0 {
		page.say(ui.Text(ui.Faint, "  removed: "), ui.Text(ui.Faint, joined(gone)))
	}
}
