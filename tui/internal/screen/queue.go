package screen

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// Queue lists every server, most urgent first.
type Queue struct {
	base
	filter string
	view   queueView
	// order indexes queueOrders, and sorted has the rows in that order.
	order    int
	sorted   []int
	selected map[string]bool
	// searchable holds the lower-case text of each row, made at the first search.
	searchable []string
	// lines indexes the rows that match, with -1 for the heading before each section.
	lines    []int
	sections map[string]int
	// nameWidth and the others fit all rows, so that no column moves as the list scrolls.
	nameWidth, reviewerWidth, ownerWidth int
	cursor, top                          int
	// wanted is the server that the cursor stays on when the rows change.
	wanted string
}

// NewQueue makes the screen.
func NewQueue(host ui.Host) *Queue {
	return &Queue{base: base{host: host}, selected: map[string]bool{}}
}

// Show implements ui.Screen.
func (q *Queue) Show(state ui.State) {
	unchanged := len(state.Rows) > 0 && len(state.Rows) == len(q.state.Rows) && &state.Rows[0] == &q.state.Rows[0] && state.Actor == q.state.Actor
	q.state = state
	if !unchanged {
		q.searchable = nil
		q.measure()
		q.sortRows()
		q.arrange()
	}
}

// Seek implements ui.Screen.
func (q *Queue) Seek(target ui.Target) {
	if q.state.Review != nil {
		q.wanted = q.state.Review.Server.Name
	}
	q.wanted = cmp.Or(target.Item, q.wanted)
	q.arrange()
}

// Place is the name of the server under the cursor, or "".
func (q *Queue) Place() string { return q.current().Name }

func (q *Queue) current() review.Row {
	if q.cursor < len(q.lines) && q.lines[q.cursor] >= 0 {
		return q.state.Rows[q.lines[q.cursor]]
	}
	return review.Row{}
}

func (q *Queue) move(by int) {
	q.cursor = max(1, ui.Clamp(q.cursor+by, len(q.lines)))
	if q.cursor < len(q.lines) && q.lines[q.cursor] < 0 {
		q.cursor += max(-1, min(by, 1))
	}
	q.wanted = q.Place()
}

// Commands implements ui.Screen.
func (q *Queue) Commands() []ui.Command {
	row := q.current()
	on := func(step func(ui.Host)) func() {
		return func() {
			if row.Name != "" {
				flow.Open(q.host, row.Name, func() { step(q.host) })
			}
		}
	}
	done := func() { clear(q.selected) }
	onChosen := func(step func(rows []review.Row)) func() {
		return func() {
			if rows := q.chosen(); len(rows) > 0 {
				step(rows)
			}
		}
	}
	assign := ui.Command{Action: ui.Assign, Short: "assign", Help: "name the reviewer and the domain owner", Do: onChosen(func(rows []review.Row) { flow.Assign(q.host, rows, done) })}
	archive := ui.Command{Action: ui.Archive, Help: "archive, or bring back from the archive", Do: onChosen(func(rows []review.Row) { flow.Archive(q.host, rows, done) })}
	collect := ui.Command{Action: ui.Collect, Help: "collect evidence", Do: onChosen(func(rows []review.Row) { flow.CollectEach(q.host, flow.NamesOf(rows)) })}
	tick := ui.Command{Action: ui.Tick, Help: "select it, to act on several servers", Do: q.toggle}
	back := ui.Command{Action: ui.Back, Help: "clear the selection, or the filter", Do: q.back}
	always := append([]ui.Command{{Action: ui.TickAll, Help: "select all that are listed", Do: q.selectListed}},
		ui.Moves("server", q.state.Size.Height-8, q.move)...)
	find := ui.Command{Action: ui.Find, Short: "find", Help: "filter by name, status, operator, launch or any person", Do: q.find}
	open := ui.Command{Action: ui.Select, Help: "open the server at its next step", Do: on(Begin)}
	view := ui.Command{Action: ui.OtherView, Help: "list all servers, your own, or the archived ones", Do: q.nextView}
	sort := ui.Command{Action: ui.Sort, Help: "sort by urgency, name, expiry, reviewer or owner", Do: q.nextOrder}
	if len(q.selected) > 0 {
		back.Short = "clear"
		collect.Short, archive.Short = "collect", "archive"
		return append([]ui.Command{
			assign,
			{Action: ui.Relist, Short: "capture", Help: "capture each; every command needs its own consent", Do: onChosen(func(rows []review.Row) { flow.CaptureEach(q.host, flow.NamesOf(rows)) })},
			collect,
			{Action: ui.Export, Short: "export", Help: "export them to one file", Do: onChosen(func(rows []review.Row) { flow.ExportEach(q.host, rows) })},
			archive, back, find, tick, open, view, sort,
		}, always...)
	}
	if q.view == viewArchived {
		archive.Short = "bring back"
	}
	open.Short, view.Short, sort.Short, tick.Short = "open", "view", "sort", "select"
	freeze := ui.Command{Action: ui.Freeze, Help: "show the deny entry, and record a freeze", Do: on(flow.Freeze)}
	if row.Exposed && !row.Frozen {
		freeze.Short = "freeze"
	}
	return append([]ui.Command{
		open, freeze,
		{Action: ui.Add, Short: "add", Help: "add a server and capture it", Do: func() { flow.Add(q.host) }},
		find, archive, view, sort, tick, assign, collect, back,
		{Action: ui.Relist, Short: "re-list", Help: "check it for drift, or capture it again", Do: on(flow.Relist)},
		{Action: ui.Upgrade, Short: "upgrade", Help: "review another release", Do: on(flow.Upgrade)},
		{Action: ui.Lock, Help: "lock its code by digest", Do: on(flow.Lock)},
		{Action: ui.Export, Short: "export", Help: "export its record, or an enforcement point's settings", Do: on(flow.Export)},
		{Action: ui.Import, Short: "import", Help: "import client configurations, a record or a reply", Do: func() { flow.Import(q.host) }},
		{Action: ui.CheckAll, Short: "check all", Help: "check every approved server for drift", Do: func() { flow.Check(q.host) }},
		{Action: ui.CaptureContext, Help: "capture another context, or saved replies", Do: on(flow.CaptureContext)},
		{Action: ui.Copy, Help: "copy its name", Do: func() { q.host.Copy(row.Name) }},
	}, always...)
}

func (q *Queue) setFilter(filter string) {
	q.filter = filter
	q.arrange()
}

func (q *Queue) find() { q.host.Open(&finder{text: q.filter, changed: q.setFilter}) }

// finder takes the letters of a search, which the screen shows as they come. It draws nothing.
type finder struct {
	text    string
	changed func(string)
}

func (f *finder) View(ui.Size) []ui.Line { return nil }

func (f *finder) Key(pressed tea.KeyMsg) bool {
	switch runes := []rune(f.text); pressed.Type {
	case tea.KeyRunes, tea.KeySpace:
		f.text += string(pressed.Runes)
	case tea.KeyBackspace:
		f.text = string(runes[:max(0, len(runes)-1)])
	case tea.KeyEsc, tea.KeyCtrlU:
		f.text = ""
	default:
		return true
	}
	f.changed(f.text)
	return pressed.Type == tea.KeyEsc
}

// Tally sums the queue up.
func Tally(rows []review.Row) ui.Line {
	var servers, exposed, open, words int
	var checked time.Time
	for i := range rows {
		row := &rows[i]
		if row.Archived {
			continue
		}
		servers++
		if row.Exposed && !row.Frozen {
			exposed++
		}
		if row.ReviewStatus == records.StatusDraft {
			open, words = open+1, words+row.UnreadWords
		}
		if row.LastCheck != nil && row.LastCheck.At.After(checked) {
			checked = row.LastCheck.At
		}
	}
	parts := []ui.Line{ui.Text(ui.Strong, records.Count(servers, "server")), nil, ui.Textf(ui.Plain, "%d open", open), ui.Textf(ui.Plain, "%s unread", records.Count(words, "word"))}
	if exposed > 0 {
		parts[1] = ui.Textf(ui.Bad, "%d exposed", exposed)
	}
	if !checked.IsZero() {
		parts = append(parts, ui.Text(ui.Faint, "checked "+checked.Format("2 Jan 15:04 MST")))
	}
	return ui.Dotted(parts...)
}

// queueCells are one row's columns, before they are fitted.
type queueCells struct{ tick, name, status, reviewer, owner, tools, words, hits, next, expires ui.Line }

func (q *Queue) measure() {
	q.nameWidth, q.reviewerWidth, q.ownerWidth = 12, 0, 0
	for i := range q.state.Rows {
		row := &q.state.Rows[i]
		q.nameWidth = max(q.nameWidth, len(row.Name))
		q.reviewerWidth = max(q.reviewerWidth, len(localPart(row.Reviewer)))
		q.ownerWidth = max(q.ownerWidth, len(localPart(row.Owner)))
	}
}

// fit lays out one row. A column of people is left out until somebody is named in it.
func (q *Queue) fit(c queueCells, size ui.Size) ui.Line {
	gap, width := ui.Gap(2), size.Inside().Width
	left := ui.Join(c.name.Fit(min(q.nameWidth, width/4)), gap, c.status.Fit(9), gap)
	if len(q.selected) > 0 {
		left = ui.Join(c.tick.Fit(2), left)
	}
	if q.reviewerWidth > 0 {
		left = ui.Join(left, c.reviewer.Fit(max(min(q.reviewerWidth, width/9), len("REVIEWER"))), gap)
	}
	if q.ownerWidth > 0 && (size.Wide() || q.reviewerWidth == 0) {
		left = ui.Join(left, c.owner.Fit(max(min(q.ownerWidth, width/9), len("OWNER"))), gap)
	}
	if size.Wide() {
		left = ui.Join(left, c.tools.Right(5), gap, c.words.Right(6), gap)
	}
	if size.Wide() || q.reviewerWidth+q.ownerWidth == 0 {
		left = ui.Join(left, c.hits.Right(4), gap)
	}
	if len(c.expires) == 0 {
		return ui.Join(left, c.next).Fit(width - 2)
	}
	return ui.Spread(ui.Join(left, c.next), c.expires.Right(11), width-2)
}

// localPart is enough to tell colleagues apart in a column. The panel below has the whole address.
func localPart(address string) string {
	name, _, _ := strings.Cut(address, "@")
	return name
}

func cellsOf(row review.Row) queueCells {
	number := func(n int, role ui.Role) ui.Line {
		switch {
		case !row.Captured:
			return ui.Text(ui.Faint, "?")
		case n == 0:
			role = ui.Faint
		}
		return ui.Text(role, strconv.Itoa(n))
	}
	cells := queueCells{
		name: ui.Text(ui.Strong, row.Name), status: StatusWord(row.Status), next: ui.Text(ui.Plain, row.NextStep),
		reviewer: ui.Text(ui.Plain, localPart(row.Reviewer)), owner: ui.Text(ui.Plain, localPart(row.Owner)),
		tools: number(row.ToolCount, ui.Plain), words: number(row.UnreadWords, ui.Plain), hits: number(row.OpenHits, ui.Bad),
	}
	switch row.Status {
	case records.StatusNeedsReReview:
		cells.status = ui.Text(ui.Warn, "re-review")
	case records.StatusAwaitingSignOff:
		cells.status = ui.Text(ui.Accent, "awaiting")
	default:
	}
	if row.Urgency == review.UrgencyExposed {
		cells.next = cells.next.As(ui.Bad)
	}
	if row.ExpiresSoon || row.Status == records.StatusExpired {
		cells.expires = ui.Text(ui.Warn, day(row.ExpiresAt))
	} else if !row.ExpiresAt.IsZero() {
		cells.expires = ui.Text(ui.Faint, day(row.ExpiresAt))
	}
	return cells
}

// View implements ui.Screen.
func (q *Queue) View() []ui.Line {
	if len(q.state.Rows) == 0 {
		return ui.Panel{Title: title("Queue"), Focused: true, Rows: q.welcome()}.Draw(q.state.Size)
	}
	upper, lower := stack(q.state.Size, 5)
	inside := upper.Inside()
	height := inside.Height - 1
	q.top = ui.Follow(q.top, max(0, q.cursor-1), q.cursor, len(q.lines), height)
	visible := q.lines[q.top:min(q.top+height, len(q.lines))]
	label := func(text string) ui.Line { return ui.Text(ui.Faint, text) }
	header := queueCells{
		nil, label("SERVER"), label("STATUS"), label("REVIEWER"), label("OWNER"),
		label("TOOLS"), label("UNREAD"), label("HITS"), label("NEXT STEP"), label("EXPIRES"),
	}
	list := ui.Panel{Title: title("Queue"), Focused: true, Top: q.top, Total: len(q.lines) + 1, Rows: []ui.Line{ui.Join(ui.Gap(2), q.fit(header, upper))}}
	for i, index := range visible {
		if index < 0 {
			section := queueOrders[q.order].section(&q.state.Rows[q.lines[q.top+i+1]])
			list.Rows = append(list.Rows, ui.Join(ui.Text(section.role, section.text), ui.Textf(ui.Faint, " (%d)", q.sections[section.text])))
		} else {
			cells := cellsOf(q.state.Rows[index])
			if name := q.state.Rows[index].Name; q.selected[name] {
				cells.tick, cells.name = ui.Text(ui.Accent, "✓"), cells.name.As(ui.Accent)
			}
			list.Rows = append(list.Rows, ui.Cursored(q.fit(cells, upper), q.top+i == q.cursor, true, inside.Width))
		}
	}
	list.Note = q.tabs()
	switch {
	case len(q.lines) > 0:
	case q.filter != "":
		list.Rows = append(list.Rows, ui.Textf(ui.Faint, "  Nothing matches. %s clears the filter.", q.key(ui.Back)))
	case q.view == viewMine:
		list.Rows = append(list.Rows, ui.Textf(ui.Faint, "  No server is assigned to you. %s assigns one; %s shows the next view.", q.key(ui.Assign), q.key(ui.OtherView)))
	default:
		list.Rows = append(list.Rows, ui.Textf(ui.Faint, "  Nothing is here. %s shows the next view.", q.key(ui.OtherView)))
	}
	return append(list.Draw(upper), q.detail(lower.Inside().Width).Draw(lower)...)
}

func (q *Queue) detail(width int) ui.Panel {
	row := q.current()
	panel := ui.Panel{Title: title(row.Name), Rows: ui.Text(ui.Plain, row.NextStep).Wrap(width)}
	if row.Captured {
		panel.Note = ui.Textf(ui.Faint, "%s · %s · %s unread", records.Count(row.ToolCount, "tool"), records.Count(row.OpenHits, "open hit"), records.Count(row.UnreadWords, "word"))
	}
	var team []ui.Line
	for _, person := range [][2]string{{"reviewer ", row.Reviewer}, {"owner ", row.Owner}} {
		if person[1] != "" {
			team = append(team, ui.Join(ui.Text(ui.Faint, person[0]), ui.Text(ui.Plain, person[1])))
		}
	}
	if len(team) > 0 && len(panel.Rows) < 3 {
		panel.Rows = append(panel.Rows, ui.Dotted(team...))
	}
	if len(panel.Rows) < 3 {
		panel.Rows = append(panel.Rows, ui.Dotted(ui.Text(ui.Faint, row.Operator), ui.Text(ui.Faint, row.Launch)))
	}
	return panel
}

func (q *Queue) welcome() []ui.Line {
	if q.state.Rows == nil {
		return []ui.Line{ui.Text(ui.Faint, "Reading the database…")}
	}
	offer := func(action ui.Action, text string) ui.Line {
		return ui.Join(ui.Text(ui.Heading, "  "+q.key(action)+"  "), ui.Text(ui.Plain, text))
	}
	return []ui.Line{
		nil, ui.Text(ui.Strong, "  No server is under review yet."), nil,
		offer(ui.Add, "add one by its URL or command"), offer(ui.Import, "import those that your clients have"), nil,
		ui.Text(ui.Faint, "  To look around first, quit and run: mcpadmit demo"),
	}
}
