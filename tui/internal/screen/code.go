package screen

import (
	"context"
	"errors"
	"slices"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/codeview"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// Code shows a locked server's code: its inventory, its files, and what changed since the approved release.
type Code struct {
	base
	codeSession
	// fetching is set while a page is being made. One is made at a time, and those passed over are not.
	fetching bool
}

// codeSession is all that belongs to one lock of one server.
type codeSession struct {
	of      lockKey
	tree    *codeview.Tree
	problem error
	// unseen holds the parts that must still be seen.
	unseen map[records.Hash]bool

	list   codeList
	inList bool
	// wanted is what is shown, or will be once its page is made. Then is called when it is.
	wanted   codeview.Link
	then     func()
	page     *codeview.Page
	style    codeview.Style
	scroller *ui.Scroller
	// recent has the last few pages that were fetched, as a large file takes a second to make again.
	recent []*codeview.Page
	// trail has the lines that links were followed from.
	trail   []trailStep
	query   string
	matches []codeview.Match
}

type lockKey struct {
	server            string
	present, approved records.Hash
}

type trailStep struct {
	place codeview.Place
	entry int
}

// NewCode makes the screen.
func NewCode(host ui.Host) *Code { return &Code{base: base{host: host}} }

// Show implements ui.Screen.
func (c *Code) Show(state ui.State) {
	c.state = state
	locked, key := state.Review.Code, lockKey{server: state.Review.Server.Name}
	if locked == nil {
		c.codeSession = codeSession{}
		return
	}
	key.present = locked.Lock.TreeSHA256
	if locked.Approved != nil {
		key.approved = locked.Approved.TreeSHA256
	}
	if key != c.of {
		c.codeSession = codeSession{of: key}
		c.load()
	}
	c.unseen = map[records.Hash]bool{}
	for _, part := range locked.Unseen() {
		c.unseen[part.ID] = true
	}
	if c.page != nil && c.page.View == codeview.Overview {
		entry := c.scroller.Cursor()
		c.present(c.tree.Overview(state.Review.Case))
		c.scroller.Reveal(entry)
	}
	c.layOut()
}

func (c *Code) load() {
	var tree *codeview.Tree
	shown, key := c.state.Review.Case, c.of
	failed := func(err error) {
		if key == c.of {
			c.problem = err
		}
	}
	c.problem = nil
	c.host.Start(ui.Job{
		Title: "Reading the code of " + key.server, Failed: failed,
		Cancelled: func() { failed(errors.New("reading the code was cancelled")) },
		Run: func(ctx context.Context, w *review.Workbench, progress func(string)) (err error) {
			tree, err = codeview.Load(ctx, w, shown, progress)
			return err
		},
		Then: func() {
			if key == c.of {
				c.tree, c.list = tree, newCodeList(tree, shown.Code.Required)
				c.open(codeview.Place{}, nil)
			}
		},
	})
}

// Seek implements ui.Screen.
func (c *Code) Seek(target ui.Target) {
	begun := c.tree != nil && len(c.unseen) < len(c.state.Review.Code.Required)
	if target.Item == flow.FirstUnread && begun {
		c.openUnseen()
	}
}

// Place is always the overview.
func (c *Code) Place() string { return "" }

func (c *Code) open(place codeview.Place, then func()) { c.follow(codeview.Link{Place: place}, then) }

// follow shows a link's line, as soon as its page is made, and then calls then, which may be nil.
func (c *Code) follow(link codeview.Link, then func()) {
	c.wanted, c.then = link, then
	c.list.seek(link.Place)
	kept := slices.IndexFunc(c.recent, func(page *codeview.Page) bool { return page.Place == link.Place })
	switch {
	case c.ready():
	case kept >= 0:
		c.present(c.recent[kept])
	case link.View == codeview.Overview:
		c.present(c.tree.Overview(c.state.Review.Case))
	case link.View == codeview.Matches:
		c.present(codeview.MatchesPage(c.matches))
	default:
		c.fetch()
		return
	}
	c.arrive()
}

func (c *Code) ready() bool { return c.page != nil && c.page.Place == c.wanted.Place }

func (c *Code) fetch() {
	if c.fetching {
		return
	}
	c.fetching = true
	tree, place := c.tree, c.wanted.Place
	c.host.Fetch(func(ctx context.Context, w *review.Workbench) func() {
		page, err := tree.Page(ctx, w, place)
		if err != nil {
			page = codeview.Problem(place, err)
		}
		return func() {
			const recentPages = 4
			c.fetching = false
			if err == nil && tree == c.tree {
				c.recent = append(c.recent[max(0, len(c.recent)+1-recentPages):], page)
			}
			switch {
			case c.tree == nil || c.ready():
			case place == c.wanted.Place:
				c.present(page)
				c.arrive()
			default:
				c.fetch()
			}
		}
	})
}

func (c *Code) present(page *codeview.Page) {
	c.page, c.scroller = page, nil
	if page.Paths != nil {
		c.list.learn(page.Package, page.Paths)
		c.list.seek(page.Place)
	}
	c.layOut()
}

func (c *Code) arrive() {
	c.scroller.Reveal(c.page.Find(c.wanted))
	if then := c.then; then != nil {
		c.then = nil
		then()
	}
}

func (c *Code) layOut() {
	if c.page == nil {
		return
	}
	_, area := c.areas()
	page, size, was := c.page, area.Inside(), c.style.Width
	c.style = codeview.Style{
		Width: size.Width - ui.CursorWidth, Digits: page.Digits, Colourless: c.host.Colourless(),
		Raw: page.View == codeview.RawSource, Query: c.query, Notes: c.notes(), Box: c.partsBox,
	}
	rearranged := (c.scroller == nil || was != c.style.Width) && page.Arrange(c.style)
	if c.scroller == nil || rearranged {
		c.scroller = ui.NewScroller(len(page.Lines), size,
			func(entry int) []ui.Line { return page.Lines[entry].Draw(c.style) })
	}
	c.scroller.Redraw(size)
}

// notes are those on the open file.
func (c *Code) notes() []records.CodeNote {
	pkg := c.page.Package
	return slices.DeleteFunc(slices.Clone(c.state.Review.Code.Notes), func(note records.CodeNote) bool {
		return pkg == nil || note.Package != pkg.Name || note.Version != pkg.Version || note.File != c.page.File
	})
}

func (c *Code) line() *codeview.Line { return &c.page.Lines[c.scroller.Cursor()] }

// readOn marks what has been on the screen, and moves to what has not.
func (c *Code) readOn() {
	if c.inList && !c.state.Size.Wide() {
		c.inList = false
		return
	}
	var shown []records.CodePart
	for _, stretch := range c.page.Stretches {
		if c.scroller.Seen(stretch.From, stretch.To) && !c.state.Review.Code.Seen(stretch.Part.ID) {
			shown = append(shown, stretch.Part)
		}
	}
	switch {
	case c.host.Held():
		if !c.scroller.PageOn(0, len(c.page.Lines)) {
			c.host.Say(ui.Warn, "A held key marks nothing. Press it once more.")
		}
	case len(shown) == 0:
		c.goOn(false)
	default:
		page, required := c.page, slices.ContainsFunc(shown, func(part records.CodePart) bool { return c.unseen[part.ID] })
		c.mark("the read mark of "+page.Title(), func(w *review.Workbench, name string) (*review.Case, error) {
			return w.MarkCode(name, shown...)
		}, func() {
			if c.page == page && c.ready() {
				c.goOn(required)
			}
		})
	}
}

// goOn keeps to what must be seen while that is being read, and otherwise reads to the end of the page.
func (c *Code) goOn(onRequired bool) {
	for _, stretch := range c.page.Stretches {
		if c.unseen[stretch.Part.ID] && c.scroller.PageOn(stretch.From, stretch.To) {
			return
		}
	}
	switch {
	case onRequired && len(c.unseen) == 0:
		c.host.Say(ui.Good, "All that must be seen is seen. %s goes on; %s opens more code.", c.key(ui.NextStep),
			c.key(ui.Right))
	case !onRequired && c.scroller.PageOn(0, len(c.page.Lines)):
	case !onRequired && c.openUnreadFile():
	case !c.openUnseen():
		flow.NextStep(c.host)
	}
}

func (c *Code) openUnseen() bool {
	for _, part := range c.state.Review.Code.Unseen() {
		if place, known := c.tree.PlaceOf[part.ID]; known {
			c.open(place, func() { c.showPart(part) })
			return true
		}
	}
	return false
}

func (c *Code) showPart(part records.CodePart) {
	for _, stretch := range c.page.Stretches {
		if stretch.Part.ID == part.ID && stretch.From > 0 {
			c.scroller.PageOn(stretch.From, stretch.To)
		}
	}
}

// openUnreadFile goes on from one whole file of own code to the next.
func (c *Code) openUnreadFile() bool {
	if c.page.View < codeview.Source {
		return false
	}
	for _, entry := range c.list.entries[c.list.at+1:] {
		if entry.View != codeview.Source || entry.Package != c.page.Package {
			continue
		}
		if part, counts := c.tree.FilePart(entry.Package, entry.File); counts && !c.state.Review.Code.Seen(part.ID) {
			c.open(entry.Place, nil)
			return true
		}
	}
	return false
}
