package screen

import (
	"cmp"
	"slices"
	"strings"

	"mcpadmit/review"
	"mcpadmit/tui/internal/ui"
)

// queueView is which servers the queue lists.
type queueView int

const (
	viewAll queueView = iota
	viewMine
	viewArchived
)

var viewNames = []string{"All", "Mine", "Archived"}

// queueHeading is the title of a section of the queue.
type queueHeading struct {
	text string
	role ui.Role
}

// queueOrder is one way to sort the queue. Rows come most urgent first, which settles ties.
type queueOrder struct {
	name    string
	compare func(a, b *review.Row) int
	section func(*review.Row) queueHeading
}

var queueOrders = []queueOrder{
	{"urgency", nil, func(row *review.Row) queueHeading { return urgencySections[row.Urgency] }},
	{"name", func(a, b *review.Row) int { return cmp.Compare(a.Name, b.Name) }, func(*review.Row) queueHeading { return queueHeading{"By name", ui.Heading} }},
	{"expiry", compareExpiries, func(row *review.Row) queueHeading {
		if row.ExpiresAt.IsZero() {
			return queueHeading{"No record", ui.Faint}
		}
		return queueHeading{"By expiry", ui.Heading}
	}},
	byPerson("reviewer", func(row *review.Row) string { return row.Reviewer }),
	byPerson("owner", func(row *review.Row) string { return row.Owner }),
}

func compareExpiries(a, b *review.Row) int {
	if a.ExpiresAt.IsZero() || b.ExpiresAt.IsZero() {
		return b.ExpiresAt.Compare(a.ExpiresAt)
	}
	return a.ExpiresAt.Compare(b.ExpiresAt)
}

func byPerson(role string, person func(*review.Row) string) queueOrder {
	nobody := queueHeading{"No " + role, ui.Warn}
	return queueOrder{role, func(a, b *review.Row) int { return cmp.Compare(person(a), person(b)) }, func(row *review.Row) queueHeading {
		if person(row) == "" {
			return nobody
		}
		return queueHeading{person(row), ui.Heading}
	}}
}

var urgencySections = map[review.Urgency]queueHeading{
	review.UrgencyExposed: {"Exposed: agents can meet what changed", ui.Bad}, review.UrgencyUnknown: {"Unknown: no good check", ui.Warn},
	review.UrgencyReReview: {"To review again", ui.Warn}, review.UrgencyExpiring: {"Expiring", ui.Warn},
	review.UrgencyAdmission: {"Admissions", ui.Heading}, review.UrgencyWaiting: {"Waiting for the domain owner", ui.Heading},
	review.UrgencyApproved: {"Approved", ui.Good}, review.UrgencyClosed: {"Rejected or revoked", ui.Faint},
}

// sortRows keeps the order between keys, since only new rows or another order change it.
func (q *Queue) sortRows() {
	rows := q.state.Rows
	q.sorted = make([]int, len(rows))
	for i := range rows {
		q.sorted[i] = i
	}
	if compare := queueOrders[q.order].compare; compare != nil {
		slices.SortFunc(q.sorted, func(a, b int) int { return cmp.Or(compare(&rows[a], &rows[b]), a-b) })
	}
}

func (q *Queue) inView(row *review.Row) bool {
	me := q.state.Actor
	mine := me != "" && (strings.EqualFold(row.Reviewer, me) || strings.EqualFold(row.Owner, me))
	return row.Archived == (q.view == viewArchived) && (q.view != viewMine || mine)
}

// arrange lays out the rows that are in the view and match the search.
func (q *Queue) arrange() {
	rows, terms := q.state.Rows, strings.Fields(strings.ToLower(q.filter))
	for i := len(q.searchable); i < len(rows) && len(terms) > 0; i++ {
		row := &rows[i]
		words := append([]string{row.Name, string(row.Status), string(row.Urgency), row.Operator, row.Launch, row.Owner, row.Reviewer}, row.SignedBy...)
		q.searchable = append(q.searchable, strings.ToLower(strings.Join(words, " ")))
	}
	q.lines, q.sections, q.cursor = q.lines[:0], map[string]int{}, 1
	last, sectionOf := "", queueOrders[q.order].section
	for _, i := range q.sorted {
		row := &rows[i]
		if !q.inView(row) || slices.ContainsFunc(terms, func(term string) bool { return !strings.Contains(q.searchable[i], term) }) {
			continue
		}
		if text := sectionOf(row).text; text != last {
			last, q.lines = text, append(q.lines, -1)
		}
		q.sections[last]++
		if row.Name == q.wanted {
			q.cursor = len(q.lines)
		}
		q.lines = append(q.lines, i)
	}
}

// chosen are the selected rows, or else the one under the cursor.
func (q *Queue) chosen() (rows []review.Row) {
	for _, i := range q.sorted {
		if q.selected[q.state.Rows[i].Name] {
			rows = append(rows, q.state.Rows[i])
		}
	}
	if current := q.current(); len(rows) == 0 && current.Name != "" {
		return []review.Row{current}
	}
	return rows
}

func (q *Queue) toggle() {
	if name := q.Place(); q.selected[name] {
		delete(q.selected, name)
	} else if name != "" {
		q.selected[name] = true
	}
	q.move(1)
}

func (q *Queue) selectListed() {
	for _, i := range q.lines {
		if i >= 0 {
			q.selected[q.state.Rows[i].Name] = true
		}
	}
}

// back clears the selection, or else the search.
func (q *Queue) back() {
	if len(q.selected) > 0 {
		clear(q.selected)
	} else {
		q.setFilter("")
	}
}

func (q *Queue) nextView() {
	q.view = (q.view + 1) % queueView(len(viewNames))
	clear(q.selected)
	q.arrange()
}

func (q *Queue) nextOrder() {
	q.order = (q.order + 1) % len(queueOrders)
	q.sortRows()
	q.arrange()
}

// tabs shows the views, and what narrows or orders the list.
func (q *Queue) tabs() ui.Line {
	var views, notes []ui.Line
	for view, name := range viewNames {
		role := ui.Faint
		if queueView(view) == q.view {
			role, name = ui.Heading, "["+name+"]"
		}
		views = append(views, ui.Text(role, name))
	}
	if len(q.selected) > 0 {
		notes = append(notes, ui.Textf(ui.Accent, "%d selected", len(q.selected)))
	}
	if q.filter != "" {
		notes = append(notes, ui.Text(ui.Match, "/"+q.filter))
	}
	notes = append(notes, ui.Text(ui.Faint, "by "+queueOrders[q.order].name), ui.Separated(ui.Gap(1), views...))
	return ui.Dotted(notes...)
}
