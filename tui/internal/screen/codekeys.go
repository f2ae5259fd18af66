package screen

import (
	"context"
	"slices"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/codeview"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// Commands implements ui.Screen.
func (c *Code) Commands() []ui.Command {
	switch {
	case c.state.Review.Code == nil:
		return []ui.Command{{Action: ui.Lock, Short: "lock", Help: "lock its code", Do: func() { flow.Lock(c.host) }}}
	case c.problem != nil:
		return []ui.Command{{Action: ui.Select, Short: "try again", Help: "read the code again", Do: c.load}}
	case c.page == nil:
		return nil
	}
	// A key that is meant for a page waits for no other: it does nothing until that page is there.
	onPage := func(do func()) func() {
		return func() {
			if c.ready() {
				do()
			}
		}
	}
	moves := ui.Moves("line", c.state.Size.Height-3, func(by int) { c.scroller.Move(by) })
	if c.inList {
		moves = ui.Moves("file", c.state.Size.Height-3, c.step)
	}
	var back []ui.Command
	if len(c.trail) > 0 || c.query != "" {
		back = []ui.Command{{Action: ui.Back, Short: "back", Help: "go back, or end the search", Do: c.back}}
	}
	return slices.Concat([]ui.Command{
		{Action: ui.ReadOn, Short: "read on", Help: "mark what was on the screen, and go to what was not",
			Do: onPage(c.readOn)},
		{Action: ui.NextHit, Short: "next", Help: "next item or change, or next match of a search",
			Do: onPage(func() { c.nextStop(1) })},
		{Action: ui.PreviousHit, Help: "previous item, change or match", Do: onPage(func() { c.nextStop(-1) })},
		{Action: ui.Select, Short: "open", Help: "open an item or a change in its file; unfold a package",
			Do: onPage(c.choose)},
	}, back, []ui.Command{
		{Action: ui.Pane, Short: "files", Help: "switch between the list and the code", Do: func() { c.inList = !c.inList }},
		{Action: ui.Find, Short: "find", Help: "search every file of the tree", Do: c.find},
		{Action: ui.Note, Short: "note", Help: "leave a note on the line", Do: onPage(c.note)},
		{Action: ui.OtherView, Short: "raw", Help: "show the file's raw bytes, or its readable form",
			Do: onPage(c.switchRaw)},
		{Action: ui.PassOver, Short: "pass over", Help: "give a reason for not reading the rest",
			Do: func() { flow.PassOver(c.host) }},
		{Action: ui.Copy, Help: "copy the line", Do: onPage(func() { c.host.Copy(c.line().Current().Text()) })},
		{Action: ui.Right, Help: "next file or package", Do: func() { c.step(1) }},
		{Action: ui.Left, Help: "previous file or package", Do: func() { c.step(-1) }},
	}, moves)
}

func (c *Code) step(by int) {
	c.trail = nil
	c.open(c.list.entries[ui.Clamp(c.list.at+by, len(c.list.entries))].Place, nil)
}

func (c *Code) choose() {
	switch link := c.line().Current().Link; {
	case c.inList && c.page.View == codeview.Inventory:
		c.list.toggle(c.page.Package)
	case c.inList:
		c.inList = false
	case link != nil:
		c.jump(*link)
	}
}

func (c *Code) jump(link codeview.Link) {
	c.trail = append(c.trail, trailStep{c.page.Place, c.scroller.Cursor()})
	c.follow(link, nil)
}

func (c *Code) back() {
	if len(c.trail) == 0 {
		c.query, c.matches = "", nil
		c.list.showMatches(false)
		if c.wanted.View == codeview.Matches {
			c.open(codeview.Place{}, nil)
		}
		c.layOut()
		return
	}
	last := c.trail[len(c.trail)-1]
	c.trail = c.trail[:len(c.trail)-1]
	c.open(last.place, func() { c.scroller.Reveal(last.entry) })
}

func (c *Code) switchRaw() {
	line := c.line().Current()
	link := codeview.Link{Place: c.page.Place, Raw: line.Raw, Column: line.Column}
	switch link.View {
	case codeview.Source:
		link.View = codeview.RawSource
		c.follow(link, nil)
	case codeview.RawSource:
		link.View = codeview.Source
		c.follow(link, nil)
	case codeview.Changes:
		link.View = codeview.RawSource
		c.jump(link)
	default:
		c.host.Say(ui.Plain, "Open a file to see its raw bytes.")
	}
}

// stopFrom moves to the nearest line with an item or a match, from an entry on.
func (c *Code) stopFrom(entry, direction int) bool {
	for ; entry >= 0 && entry < len(c.page.Lines); entry += direction {
		if c.page.Lines[entry].Stops(c.query) {
			c.scroller.Reveal(entry)
			return true
		}
	}
	return false
}

func (c *Code) nextStop(direction int) {
	c.inList = false
	if c.stopFrom(c.scroller.Cursor()+direction, direction) {
		return
	}
	places := c.placesWithStops()
	at := slices.IndexFunc(places, func(place codeview.Place) bool {
		return place.Package == c.page.Package && place.File == c.page.File
	})
	if at < 0 && direction < 0 {
		at = 0
	}
	if len(places) == 0 {
		c.host.Say(ui.Plain, "The inventory found no item. Only reading can tell more.")
		return
	}
	c.open(places[(at+direction+len(places))%len(places)], func() {
		if direction > 0 {
			c.stopFrom(0, direction)
		} else {
			c.stopFrom(len(c.page.Lines)-1, direction)
		}
	})
}

// placesWithStops lists the files that match the search. Without one it lists, for each package,
// those that changed and then those with items.
func (c *Code) placesWithStops() (places []codeview.Place) {
	for _, match := range c.matches {
		places = append(places, match.Place)
	}
	if c.query != "" {
		return places
	}
	for _, pkg := range c.tree.Packages {
		paths := slices.Clone(pkg.Changed)
		for _, item := range pkg.Items {
			if item.File != "" && !slices.Contains(paths, item.File) {
				paths = append(paths, item.File)
			}
		}
		for _, path := range paths {
			places = append(places, pkg.PlaceOf(path))
		}
	}
	return places
}

func (c *Code) find() {
	c.host.Open(&dialog.Form{
		Host: c.host, Title: "Find in every file of the tree", Verb: "find",
		Fields: []dialog.Field{{Label: "Text", Value: c.query, Proposed: true, Required: true}},
		Submit: func(values []string, _ func(error)) { c.search(codeview.Fold(values[0])) },
	})
}

func (c *Code) search(query string) {
	var matches []codeview.Match
	tree := c.tree
	c.host.Start(ui.Job{
		Title: "Searching",
		Run: func(ctx context.Context, _ *review.Workbench, progress func(string)) (err error) {
			matches, err = tree.Search(ctx, query, progress)
			return err
		},
		Then: func() {
			switch {
			case tree != c.tree:
			case len(matches) == 0:
				c.host.Say(ui.Plain, "No file has %q.", query)
			default:
				c.query, c.matches, c.trail, c.inList, c.page = query, matches, nil, false, nil
				c.list.showMatches(true)
				c.open(codeview.Place{View: codeview.Matches}, func() { c.stopFrom(0, 1) })
			}
		},
	})
}

func (c *Code) note() {
	line, name, pkg := c.line().Current(), c.state.Review.Server.Name, c.page.Package
	if line.Excerpt() == "" {
		c.host.Say(ui.Plain, "Move the cursor to a line of code to leave a note on it.")
		return
	}
	note := records.CodeNote{Package: pkg.Name, Version: pkg.Version, File: c.page.File, Line: line.Raw,
		Code: line.Excerpt()}
	form := &dialog.Form{
		Host: c.host, Title: "Note on " + note.File,
		Intro: func(width int) []ui.Line { return gutter{width: width}.rows(ui.Text(ui.Plain, note.Code), 0) },
		Fields: []dialog.Field{{
			Label: "Note", Value: line.Note(c.style.Notes).Text, Hint: "The record keeps it. An empty note is removed",
		}},
		Submit: func(values []string, retry func(error)) {
			note.Text = values[0]
			c.host.Do(ui.Task{
				Run:    func(w *review.Workbench) (*review.Case, error) { return w.NoteCode(name, note) },
				Failed: retry, Final: "a note; edit it again to change it",
			})
		},
	}
	flow.Amend(c.host, func() { c.host.Open(form) })
}
