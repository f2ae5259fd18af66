package ui

import "slices"

// Scroller moves a cursor through entries of any height, and knows which have been on the screen.
// Unlike a Pager it draws only those near the window, so a key costs the same in a text of any size.
type Scroller struct {
	draw  func(entry int) []Line
	drawn map[int][]Line
	size  Size
	seen  []bool
	// shown counts the rows, from its first, that an entry has had on the screen.
	shown       map[int]int
	top, cursor row
}

// row is one row of an entry.
type row struct{ entry, offset int }

func (r row) before(other row) bool {
	return r.entry < other.entry || r.entry == other.entry && r.offset < other.offset
}

// NewScroller starts at the top. Draw gives at least one row, and leaves CursorWidth cells free.
func NewScroller(entries int, size Size, draw func(entry int) []Line) *Scroller {
	return &Scroller{draw: draw, size: size, seen: make([]bool, entries), drawn: map[int][]Line{}, shown: map[int]int{}}
}

// CursorWidth is what a Scroller puts before each row.
const CursorWidth = 1

// Redraw forgets how the entries were drawn.
func (s *Scroller) Redraw(size Size) {
	if size.Width != s.size.Width {
		clear(s.shown)
	}
	s.size = size
	clear(s.drawn)
	for _, r := range []*row{&s.top, &s.cursor} {
		r.offset = Clamp(r.offset, len(s.rows(r.entry)))
	}
	s.follow()
}

func (s *Scroller) rows(entry int) []Line {
	const kept = 2000
	if len(s.drawn) > kept {
		clear(s.drawn)
	}
	if s.drawn[entry] == nil && entry < len(s.seen) {
		s.drawn[entry] = s.draw(entry)
	}
	return s.drawn[entry]
}

func (s *Scroller) last() row {
	entry := max(0, len(s.seen)-1)
	return row{entry, max(0, len(s.rows(entry))-1)}
}

func (s *Scroller) step(from row, by int) row {
	switch {
	case by >= far:
		return s.last()
	case by <= -far:
		return row{}
	}
	at := row{from.entry, from.offset + by}
	for at.offset < 0 && at.entry > 0 {
		at = row{at.entry - 1, at.offset + len(s.rows(at.entry-1))}
	}
	for at.offset >= len(s.rows(at.entry)) && at.entry < len(s.seen)-1 {
		at = row{at.entry + 1, at.offset - len(s.rows(at.entry))}
	}
	return row{at.entry, Clamp(at.offset, len(s.rows(at.entry)))}
}

func (s *Scroller) follow() {
	if highest := s.step(s.cursor, 1-s.size.Height); s.top.before(highest) {
		s.top = highest
	}
	for _, lowest := range []row{s.cursor, s.step(s.last(), 1-s.size.Height)} {
		if lowest.before(s.top) {
			s.top = lowest
		}
	}
}

// Cursor is the entry that the cursor is on.
func (s *Scroller) Cursor() int { return s.cursor.entry }

// Move moves the cursor by rows. More than one row moves the window too.
func (s *Scroller) Move(by int) {
	if by > 1 || by < -1 {
		s.top = s.step(s.top, by)
	}
	s.cursor = s.step(s.cursor, by)
	s.follow()
}

// Reveal puts the cursor on an entry, with some rows above and below it.
func (s *Scroller) Reveal(entry int) {
	s.cursor = row{Clamp(entry, len(s.seen)), 0}
	if s.cursor.before(s.top) || s.step(s.top, s.size.Height-3).before(s.cursor) {
		s.top = s.step(s.cursor, -s.size.Height/3)
	}
	s.follow()
}

// Seen reports whether every row of some entries has been on the screen.
func (s *Scroller) Seen(from, to int) bool { return !slices.Contains(s.seen[from:to], false) }

// PageOn moves to a row of some entries that has not been on the screen, and is false if there is none.
// It looks below the top of the window first.
func (s *Scroller) PageOn(from, to int) bool {
	for _, start := range []int{min(max(from, s.top.entry), to), from} {
		if unseen := slices.Index(s.seen[start:to], false); unseen >= 0 {
			entry := start + unseen
			s.cursor = row{entry, Clamp(s.shown[entry], len(s.rows(entry)))}
			s.top = s.step(s.cursor, -1)
			s.follow()
			return true
		}
	}
	return false
}

// Panel is the window's rows. They count as seen, so call it only for what will be shown.
func (s *Scroller) Panel(focused bool) Panel {
	panel, cursor := Panel{Focused: focused}, Text(Faint, ">")
	if focused {
		cursor = cursor.As(Selected)
	}
	at := s.top
	for at.entry < len(s.seen) && len(panel.Rows) < s.size.Height {
		rows, lead := s.rows(at.entry), Gap(CursorWidth)
		if at == s.cursor {
			lead = cursor
		}
		panel.Rows = append(panel.Rows, Join(lead, rows[at.offset]))
		if s.shown[at.entry] == at.offset {
			s.shown[at.entry]++
		}
		if s.shown[at.entry] >= len(rows) {
			s.seen[at.entry] = true
		}
		if at.offset++; at.offset == len(rows) {
			at = row{at.entry + 1, 0}
		}
	}
	// The scroll bar counts entries outside the window as one row each.
	if below := len(s.seen) - at.entry; below > 0 || s.top.entry > 0 {
		panel.Top, panel.Total = s.top.entry, s.top.entry+s.size.Height+below
	}
	if at.entry < len(s.seen) {
		panel.Foot = Textf(Warn, "↓ %d more", len(s.seen)-at.entry)
	}
	return panel
}
