package screen

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/tui/internal/codeview"
	"mcpadmit/tui/internal/ui"
)

// codeList is the left pane: the packages, and the files of those that are unfolded.
type codeList struct {
	tree     *codeview.Tree
	unfolded map[*codeview.Package]bool
	// paths holds the files of each package that has been read. Of the others only the changed files are known.
	paths map[*codeview.Package][]string
	// required holds the files with a hunk that must be seen, which are listed even in a folded package.
	required  map[codeview.Place]bool
	searching bool

	entries []codeEntry
	at, top int
}

type codeEntry struct {
	codeview.Place
	// heading stands above the first entry of a section.
	heading string
}

func newCodeList(tree *codeview.Tree, required []records.CodePart) codeList {
	list := codeList{
		tree: tree, unfolded: map[*codeview.Package]bool{}, paths: map[*codeview.Package][]string{},
		required: map[codeview.Place]bool{},
	}
	for _, pkg := range tree.Packages {
		list.unfolded[pkg], list.paths[pkg] = pkg.Own, pkg.Paths
	}
	for _, part := range required {
		list.required[tree.PlaceOf[part.ID]] = true
	}
	list.arrange()
	return list
}

func (l *codeList) arrange() {
	l.entries = append(l.entries[:0], codeEntry{})
	if l.searching {
		l.entries = append(l.entries, codeEntry{Place: codeview.Place{View: codeview.Matches}})
	}
	for i, pkg := range l.tree.Packages {
		entry := codeEntry{Place: codeview.Place{View: codeview.Inventory, Package: pkg}}
		switch {
		case i == 0 && pkg.Own:
			entry.heading = "Own code"
		case !pkg.Own && (i == 0 || l.tree.Packages[i-1].Own):
			entry.heading = "Dependencies"
		}
		l.entries = append(l.entries, entry)
		for _, path := range l.paths[pkg] {
			if place := pkg.PlaceOf(path); l.unfolded[pkg] || l.required[place] {
				l.entries = append(l.entries, codeEntry{Place: place})
			}
		}
	}
	l.at = ui.Clamp(l.at, len(l.entries))
}

func (l *codeList) learn(pkg *codeview.Package, paths []string) {
	if len(paths) != len(l.paths[pkg]) {
		l.paths[pkg] = paths
		l.arrange()
	}
}

func (l *codeList) toggle(pkg *codeview.Package) {
	l.unfolded[pkg] = !l.unfolded[pkg]
	l.arrange()
}

func (l *codeList) showMatches(searching bool) {
	current := l.entries[l.at].Place
	l.searching = searching
	l.arrange()
	l.seek(current)
}

// seek puts the cursor on a place, in any of its views, and unfolds its package if need be.
func (l *codeList) seek(place codeview.Place) {
	if place.File != "" {
		place = place.Package.PlaceOf(place.File)
		if !l.unfolded[place.Package] && !l.required[place] {
			l.toggle(place.Package)
		}
	}
	if at := slices.IndexFunc(l.entries, func(entry codeEntry) bool { return entry.Place == place }); at >= 0 {
		l.at = at
	}
}

func (c *Code) listPanel(inside ui.Size) ui.Panel {
	const headings = 2
	l := &c.list
	l.top = ui.Follow(l.top, max(0, l.at-1), min(l.at+1, len(l.entries)-1), len(l.entries), max(1, inside.Height-headings))
	panel := ui.Panel{
		Title: title("Packages"), Note: ui.Textf(ui.Faint, "%d locked", len(l.tree.Packages)),
		Focused: c.inList, Top: l.top, Total: len(l.entries) + headings,
	}
	for i, entry := range l.entries[l.top:min(l.top+inside.Height, len(l.entries))] {
		if entry.heading != "" {
			panel.Rows = append(panel.Rows, ui.Text(ui.Faint, entry.heading))
		}
		panel.Rows = append(panel.Rows, ui.Cursored(c.listRow(entry.Place, inside.Width-2), l.top+i == l.at, c.inList,
			inside.Width))
	}
	return panel
}

func (c *Code) listRow(place codeview.Place, width int) ui.Line {
	pkg := place.Package
	if pkg == nil {
		return ui.Text(ui.Strong, place.Title())
	}
	marks := itemMarks(place)
	if place.View == codeview.Inventory {
		arrow, version := "▸ ", ui.Text(ui.Faint, " "+pkg.Version)
		if c.list.unfolded[pkg] {
			arrow = "▾ "
		}
		if pkg.Change != nil {
			version = version.As(ui.Warn)
		}
		lead := ui.Join(ui.Text(ui.Accent, arrow), c.box(place))
		room := width - lead.Width() - version.Width() - marks.Width() - 1
		return ui.Spread(ui.Join(lead, ui.Text(ui.Strong, pkg.Name).ClipStart(room), version), marks, width)
	}
	if place.View == codeview.Changes {
		var added, removed int
		for _, hunk := range pkg.Hunks[place.File] {
			added, removed = added+len(hunk.Added), removed+len(hunk.Removed)
		}
		marks = ui.Separated(ui.Gap(1), marks, ui.Textf(ui.Good, "+%d", added))
		if removed > 0 {
			marks = ui.Join(marks, ui.Textf(ui.Bad, " -%d", removed))
		}
	}
	lead := ui.Join(ui.Gap(2), c.box(place).Fit(4))
	return ui.Spread(ui.Join(lead, ui.Text(ui.Plain, place.File).ClipStart(width-lead.Width()-marks.Width()-1)), marks,
		width)
}

// itemMarks counts the items of a package or a file, or only the new ones if it has any.
func itemMarks(place codeview.Place) ui.Line {
	var all, fresh int
	for _, item := range place.Package.Items {
		if place.File != "" && item.File != place.File {
			continue
		}
		all++
		if item.New {
			fresh++
		}
	}
	switch {
	case fresh > 0:
		return ui.Textf(ui.Bad, "%d new", fresh)
	case all > 0 && place.View != codeview.Changes:
		return ui.Textf(ui.Faint, "!%d", all)
	}
	return nil
}

// box is ticked once all of a page is marked, and stands out while some of it must still be seen.
func (c *Code) box(place codeview.Place) ui.Line {
	parts := c.tree.Parts[place]
	if place.View >= codeview.Source {
		if part, counts := c.tree.FilePart(place.Package, place.File); counts {
			parts = []records.CodePart{part}
		}
	}
	return c.partsBox(parts...)
}

func (c *Code) partsBox(parts ...records.CodePart) ui.Line {
	switch {
	case len(parts) == 0:
		return nil
	case slices.ContainsFunc(parts, func(part records.CodePart) bool { return c.unseen[part.ID] }):
		return ui.Text(ui.Warn, "[!] ")
	}
	left := slices.DeleteFunc(slices.Clone(parts),
		func(part records.CodePart) bool { return c.state.Review.Code.Seen(part.ID) })
	if len(left) > 0 && len(left) < len(parts) {
		return ui.Text(ui.Good, "[-] ")
	}
	return checkbox(len(left) == 0)
}
