package screen

import (
	"cmp"
	"slices"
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
	// searchable holds the lower-case text of each row, made at the first search.
	searchable []string
	// lines indexes the rows that match, with -1 for the heading before each section.
	lines       []int
	sections    map[review.Urgency]int
	cursor, top int
	// wanted is the server that the cursor stays on when the rows change.
	wanted string
}

// NewQueue makes the screen.
func NewQueue(host ui.Host) *Queue { return &Queue{base: base{host: host}} }

// Show implements ui.Screen.
func (q *Queue) Show(state ui.State) {
	unchanged := len(state.Rows) > 0 && len(state.Rows) == len(q.state.Rows) && &state.Rows[0] == &q.state.Rows[0]
	if q.state = state; !unchanged {
		q.searchable = nil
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

func (q *Queue) arrange() {
	rows, terms := q.state.Rows, strings.Fields(strings.ToLower(q.filter))
	for i := len(q.searchable); i < len(rows) && len(terms) > 0; i++ {
		row := &rows[i]
		q.searchable = append(q.searchable, strings.ToLower(row.Name+" "+string(row.Status)+" "+string(row.Urgency)+" "+row.Operator+" "+row.Launch))
	}
	q.lines, q.sections, q.cursor = q.lines[:0], map[review.Urgency]int{}, 1
	var section review.Urgency
	for i := range rows {
		if slices.ContainsFunc(terms, func(term string) bool { return !strings.Contains(q.searchable[i], term) }) {
			continue
		}
		if rows[i].Urgency != section {
			section, q.lines = rows[i].Urgency, append(q.lines, -1)
		}
		if q.sections[section]++; rows[i].Name == q.wanted {
			q.cursor = len(q.lines)
		}
		q.lines = append(q.lines, i)
	}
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
	freeze := ui.Command{Action: ui.Freeze, Help: "show the deny entry, and record a freeze", Do: on(flow.Freeze)}
	if row.Exposed && !row.Frozen {
		freeze.Short = "freeze"
	}
	return append([]ui.Command{
		{Action: ui.Select, Short: "open", Help: "open the server at its next step", Do: on(Begin)},
		freeze,
		{Action: ui.Add, Short: "add", Help: "add a server and capture it", Do: func() { flow.Add(q.host) }},
		{Action: ui.Find, Short: "find", Help: "filter by name, status, operator or launch", Do: q.find},
		{Action: ui.Relist, Short: "re-list", Help: "check it for drift, or capture it again", Do: on(flow.Relist)},
		{Action: ui.Upgrade, Short: "upgrade", Help: "review another release", Do: on(flow.Upgrade)},
		{Action: ui.Lock, Help: "lock its code by digest", Do: on(flow.Lock)},
		{Action: ui.Export, Short: "export", Help: "export its record, or an enforcement point's settings", Do: on(flow.Export)},
		{Action: ui.Import, Short: "import", Help: "import client configurations, a record or a reply", Do: func() { flow.Import(q.host) }},
		{Action: ui.CheckAll, Short: "check all", Help: "check every approved server for drift", Do: func() { flow.Check(q.host) }},
		{Action: ui.CaptureContext, Help: "capture another context, or saved replies", Do: on(flow.CaptureContext)},
		{Action: ui.Copy, Help: "copy its name", Do: func() { q.host.Copy(row.Name) }},
		{Action: ui.Back, Help: "clear the filter", Do: func() { q.setFilter("") }},
	}, ui.Moves("server", q.state.Size.Height-8, q.move)...)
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

var sectionTitles = map[review.Urgency]struct {
	text string
	role ui.Role
}{
	review.UrgencyExposed: {"Exposed: agents can meet what changed", ui.Bad}, review.UrgencyUnknown: {"Unknown: no good check", ui.Warn},
	review.UrgencyReReview: {"To review again", ui.Warn}, review.UrgencyExpiring: {"Expiring", ui.Warn},
	review.UrgencyAdmission: {"Admissions", ui.Heading}, review.UrgencyWaiting: {"Waiting for the domain owner", ui.Heading},
	review.UrgencyApproved: {"Approved", ui.Good}, review.UrgencyClosed: {"Rejected or revoked", ui.Faint},
}

// Tally sums the queue up.
func Tally(rows []review.Row) ui.Line {
	var exposed, open, words int
	var checked time.Time
	for i := range rows {
		row := &rows[i]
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
	parts := []ui.Line{ui.Text(ui.Strong, records.Count(len(rows), "server")), nil, ui.Textf(ui.Plain, "%d open", open), ui.Textf(ui.Plain, "%s unread", records.Count(words, "word"))}
	if exposed > 0 {
		parts[1] = ui.Textf(ui.Bad, "%d exposed", exposed)
	}
	if !checked.IsZero() {
		parts = append(parts, ui.Text(ui.Faint, "checked "+checked.Format("2 Jan 15:04 MST")))
	}
	return ui.Separated(ui.Text(ui.Faint, " · "), parts...)
}

// queueCells are one row's columns, before they are fitted.
type queueCells struct{ name, status, tools, words, hits, next, expires ui.Line }

func (c queueCells) fit(size ui.Size, nameWidth int) ui.Line {
	gap := ui.Gap(2)
	left := ui.Join(c.name.Fit(nameWidth), gap, c.status.Fit(9), gap)
	if size.Wide() {
		left = ui.Join(left, c.tools.Right(5), gap, c.words.Right(6), gap)
	}
	if len(c.expires) == 0 {
		return ui.Join(left, c.hits.Right(4), gap, c.next).Fit(size.Inside().Width - 2)
	}
	return ui.Spread(ui.Join(left, c.hits.Right(4), gap, c.next), c.expires.Right(11), size.Inside().Width-2)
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
	nameWidth := 12
	for _, index := range visible {
		if index >= 0 {
			nameWidth = max(nameWidth, min(ui.Text(ui.Plain, q.state.Rows[index].Name).Width(), inside.Width/4))
		}
	}
	label := func(text string) ui.Line { return ui.Text(ui.Faint, text) }
	header := queueCells{label("SERVER"), label("STATUS"), label("TOOLS"), label("UNREAD"), label("HITS"), label("NEXT STEP"), label("EXPIRES")}
	list := ui.Panel{Title: title("Queue"), Focused: true, Top: q.top, Total: len(q.lines) + 1, Rows: []ui.Line{ui.Join(ui.Gap(2), header.fit(upper, nameWidth))}}
	for i, index := range visible {
		if index < 0 {
			urgency := q.state.Rows[q.lines[q.top+i+1]].Urgency
			section := sectionTitles[urgency]
			list.Rows = append(list.Rows, ui.Join(ui.Text(section.role, section.text), ui.Textf(ui.Faint, " (%d)", q.sections[urgency])))
		} else {
			list.Rows = append(list.Rows, ui.Cursored(cellsOf(q.state.Rows[index]).fit(upper, nameWidth), q.top+i == q.cursor, true, inside.Width))
		}
	}
	if q.filter != "" {
		list.Note = ui.Text(ui.Match, "/"+q.filter)
	}
	if len(q.lines) == 0 {
		list.Rows = append(list.Rows, ui.Textf(ui.Faint, "  Nothing matches. %s clears the filter.", q.key(ui.Back)))
	}
	return append(list.Draw(upper), q.detail(lower.Inside().Width).Draw(lower)...)
}

func (q *Queue) detail(width int) ui.Panel {
	row := q.current()
	panel := ui.Panel{Title: title(row.Name), Rows: ui.Text(ui.Plain, row.NextStep).Wrap(width)}
	if row.Captured {
		panel.Note = ui.Textf(ui.Faint, "%s · %s · %s unread", records.Count(row.ToolCount, "tool"), records.Count(row.OpenHits, "open hit"), records.Count(row.UnreadWords, "word"))
	}
	if len(panel.Rows) < 3 {
		panel.Rows = append(panel.Rows, ui.Separated(ui.Text(ui.Faint, " · "), ui.Text(ui.Faint, row.Operator), ui.Text(ui.Faint, row.Launch)))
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
