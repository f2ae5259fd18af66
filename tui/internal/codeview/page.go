package codeview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/code"
	"mcpadmit/tui/internal/ui"
)

// Page is what the right pane shows.
type Page struct {
	Place
	// About says in a few words what the page is.
	About string
	// Paths lists the files of the page's package, if they had to be read for it.
	Paths []string
	Lines []Line
	// Stretches are the parts on the page that can be marked.
	Stretches []Stretch
	// Digits is the length of the highest line number.
	Digits int

	hunks []hunk
	text  code.Text
	// starts has the first entry of each line of the text.
	starts []int
}

// Stretch is the lines of a page that show one part.
type Stretch struct {
	Part     records.CodePart
	From, To int
}

func (p *Page) say(lead, words ui.Line) { p.Lines = append(p.Lines, Line{lead: lead, words: words}) }

// link adds an indented line that enter follows.
func (p *Page) link(words ui.Line, to *Link) {
	p.Lines = append(p.Lines, Line{lead: ui.Gap(2), words: words, Link: to, stop: to != nil})
}

// itemLink leads to an item's place in its file.
func (p *Package) itemLink(item code.Item) *Link {
	return &Link{Place: Place{Source, p, item.File}, Raw: item.Line, Column: item.Column}
}

func (p *Page) heading(text string) {
	if len(p.Lines) > 0 {
		p.say(nil, nil)
	}
	p.say(nil, ui.Text(ui.Heading, text))
}

// Problem is a page that says only why it has nothing to show.
func Problem(place Place, err error) *Page {
	page := &Page{Place: place}
	page.say(nil, ui.Text(ui.Warn, err.Error()))
	return page
}

// Page makes the page of a package or a file.
func (t *Tree) Page(ctx context.Context, w *review.Workbench, place Place) (*Page, error) {
	if place.View == Changes {
		return t.changes(place), nil
	}
	files, err := place.Package.files()
	if err != nil {
		return nil, err
	}
	page := &Page{Place: place, Paths: place.Package.paths(files)}
	if place.View == Inventory {
		t.listItems(page)
		return page, nil
	}
	at := slices.IndexFunc(files, func(file code.File) bool { return file.Path == place.File })
	if at < 0 {
		return nil, fmt.Errorf("%s has no file %s", place.Package.Label(), place.File)
	}
	if place.View == RawSource {
		page.text = code.RawText(files[at])
	} else if page.text, err = w.ShowCode(ctx, files[at]); err != nil {
		return nil, err
	}
	if page.text.Binary {
		page.say(nil, ui.Textf(ui.Warn, "This file is not text. Its %d bytes are locked, and cannot be read here.",
			len(files[at].Data)))
		return page, nil
	}
	t.showSource(page)
	return page, nil
}

func (t *Tree) showSource(page *Page) {
	text, pkg := page.text, page.Package
	page.Lines, page.starts = pieces(code.Language(page.File), text.Lines, nil)
	page.Digits, page.About = len(strconv.Itoa(len(text.Lines))), records.Count(len(text.Lines), "line")
	switch {
	case page.View == RawSource:
		page.About += ", raw"
	case text.Reprinted:
		page.About += ", re-printed"
	}
	if len(page.Lines) == 0 {
		page.say(nil, ui.Text(ui.Faint, "This file is empty."))
	}
	for _, item := range pkg.Items {
		if item.File == page.File {
			page.Lines[page.Find(Link{Raw: item.Line, Column: item.Column})].addItem(item)
		}
	}
	if part, counts := t.FilePart(pkg, page.File); counts {
		page.Stretches = []Stretch{{part, 0, len(page.Lines)}}
	}
}

// FilePart is the mark of a whole file. Only own code has one.
func (t *Tree) FilePart(pkg *Package, path string) (records.CodePart, bool) {
	if !pkg.Own || !isProgram(path) {
		return records.CodePart{}, false
	}
	return t.review.FilePart(pkg.Name, pkg.Version, path), true
}

// Find is the entry that a link leads to.
func (p *Page) Find(link Link) int {
	if len(p.text.Lines) == 0 || len(p.starts) == 0 || link.Raw == 0 && link.Shown == 0 {
		return 0
	}
	line := link.Shown - 1
	if link.Shown == 0 {
		line = p.text.Find(link.Raw, link.Column)
	}
	line = ui.Clamp(line, len(p.text.Lines))
	entry := p.starts[line]
	for entry+1 < p.starts[line+1] && p.Lines[entry+1].Column <= link.Column {
		entry++
	}
	return entry
}

// kindTitles say what each kind of item means, to someone who has not read the manual.
var kindTitles = map[code.Kind]string{
	code.KindHost: "Hosts that it names", code.KindEmail: "E-mail addresses", code.KindEnv: "Environment variables",
	code.KindSecretPath: "Paths of secrets", code.KindNetwork: "Uses the network", code.KindFiles: "Uses files",
	code.KindProcess: "Starts processes", code.KindEval: "Runs text as code",
	code.KindInstallScript: "Install scripts, which are never run here",
	code.KindNative:        "Native code, which cannot be read here",
	code.KindUnreadable:    "Files that could not be parsed",
}

func (t *Tree) listItems(page *Page) {
	const valueColumn = 30
	pkg := page.Package
	page.About = records.Count(len(pkg.Items), "item")
	page.say(nil, ui.Textf(ui.Plain, "%s, %s of code.", records.Count(pkg.Summary.Files, "file"),
		records.Count(pkg.Summary.Lines, "line")))
	if pkg.Summary.Lexical {
		page.say(nil, ui.Text(ui.Warn, "It was read by its tokens, and not parsed."))
	}
	if imports := pkg.Summary.Imports; len(imports) > 0 {
		page.say(ui.Text(ui.Faint, "It imports "), ui.Text(ui.Plain, joined(imports)))
	}
	title := ""
	for _, item := range pkg.Items {
		wanted, value := cmp.Or(kindTitles[item.Kind], string(item.Kind)), ui.Text(ui.Strong, valueOf(item))
		if item.New {
			wanted, value = "New since the approved code", itemWords(item)
		}
		if wanted != title {
			title = wanted
			page.heading(title)
		}
		if part := t.review.ItemPart(item); t.PlaceOf[part.ID] == page.Place {
			page.Stretches = append(page.Stretches, Stretch{part, len(page.Lines), len(page.Lines) + 1})
		}
		value = ui.Separated(ui.Gap(2), value, ui.Text(ui.Literal, item.Detail))
		gap := ui.Gap(max(2, valueColumn-value.Width()))
		page.link(ui.Join(value, gap, where(item.File, item.Line, item.Count)), pkg.itemLink(item))
	}
	if len(pkg.Items) == 0 {
		page.say(nil, ui.Text(ui.Faint, "The inventory found no item in it. Only reading can tell more."))
	}
	if part := t.review.InventoryPart(pkg.Name, pkg.Version); t.PlaceOf[part.ID] == page.Place {
		page.Stretches = append(page.Stretches, Stretch{part, 0, len(page.Lines)})
	}
}

func where(file string, line, count int) ui.Line {
	if line > 0 {
		file += ":" + strconv.Itoa(line)
	}
	if count > 1 {
		file += fmt.Sprintf(" and %d more", count-1)
	}
	return ui.Text(ui.Faint, file)
}

// MatchesPage lists the files that a search found.
func MatchesPage(matches []Match) *Page {
	page := &Page{Place: Place{View: Matches}, About: records.Count(len(matches), "file")}
	for i, match := range matches {
		if i == 0 || match.Package != matches[i-1].Package {
			page.heading(match.Package.Label())
		}
		words := ui.Join(where(match.File, match.Raw, match.Count).As(ui.Strong), ui.Text(ui.Faint, " │ "),
			ui.Text(ui.Plain, match.Excerpt))
		page.link(words, &matches[i].Link)
	}
	return page
}
