package ui

import "slices"

// Clamp keeps an index within a list. It is 0 for an empty one.
func Clamp(index, length int) int { return max(0, min(index, length-1)) }

// Follow gives the top row of a window that shows the rows from first to last, moving it as
// little as it can.
func Follow(top, first, last, total, height int) int {
	return max(0, min(max(top, last+1-height), first, total-height))
}

// Pager scrolls through rows, and knows which of them have been on the screen.
type Pager struct {
	rows        []Line
	seen        []bool
	top, height int
}

// Reset starts on another text.
func (p *Pager) Reset() { *p = Pager{} }

// Set replaces the rows by another drawing of the same text. If they are wrapped differently,
// what was seen counts only if all of it was.
func (p *Pager) Set(rows []Line, height int) {
	if len(rows) != len(p.rows) {
		p.seen = slices.Repeat([]bool{len(p.rows) > 0 && p.AllSeen()}, len(rows))
	}
	p.rows, p.height = rows, max(height, 1)
	p.Scroll(0)
}

// Scroll moves the window.
func (p *Pager) Scroll(by int) { p.top = max(0, min(p.top+by, len(p.rows)-p.height)) }

// Reveal brings the first row that has a role into the window, with a few around it.
func (p *Pager) Reveal(role Role) {
	if row := slices.IndexFunc(p.rows, func(row Line) bool { return row.Has(role) }); row >= 0 {
		p.top = Follow(p.top, max(0, row-1), min(row+2, len(p.rows)-1), len(p.rows), p.height)
	}
}

// RevealBeyond scrolls to the nearest row with a role that lies past the window in a direction,
// and reports whether there is one.
func (p *Pager) RevealBeyond(role Role, direction int) bool {
	row := p.top - 1
	if direction > 0 {
		row = p.top + p.height
	}
	for ; row >= 0 && row < len(p.rows); row += direction {
		if p.rows[row].Has(role) {
			p.Scroll(row - p.height/2 - p.top)
			return true
		}
	}
	return false
}

// Top is the first row in the window.
func (p *Pager) Top() int { return p.top }

// Height is the number of rows in the window.
func (p *Pager) Height() int { return p.height }

// AllSeen reports whether every row has been drawn.
func (p *Pager) AllSeen() bool { return !slices.Contains(p.seen, false) }

// PageOn moves to the first row that has not been drawn, and is false if there is none.
func (p *Pager) PageOn() bool {
	unseen := slices.Index(p.seen, false)
	if unseen >= 0 {
		p.Scroll(unseen - min(1, p.height-1) - p.top)
	}
	return unseen >= 0
}

// Panel is the window's rows. They count as seen, so call it only for what will be shown.
func (p *Pager) Panel() Panel {
	end := min(p.top+p.height, len(p.rows))
	for row := p.top; row < end; row++ {
		p.seen[row] = true
	}
	panel := Panel{Rows: p.rows[p.top:end], Top: p.top, Total: len(p.rows)}
	if end < len(p.rows) {
		panel.Foot = Textf(Warn, "↓ %d more", len(p.rows)-end)
	}
	return panel
}

// Item is an entry of a Menu.
type Item struct {
	// Key tells the item apart, so that the cursor stays on it when the menu is rebuilt.
	// The cursor passes over an item with none.
	Key  string
	Rows []Line
	// Detail is shown while the cursor is on the item.
	Detail []Line
	Do     func()
}

// Menu is a list of items of any height, with a cursor.
type Menu struct {
	items       []Item
	cursor, top int
	height      int
	// loose is set while the window was moved away from the cursor.
	loose bool
}

// Set replaces the items.
func (m *Menu) Set(items []Item, height int) {
	key, was := m.Current().Key, m.cursor
	m.items, m.height = items, max(height, 1)
	if !m.seek(key) {
		m.cursor = Clamp(was, len(items))
		if m.Current().Key == "" && !m.step(1) {
			m.step(-1)
		}
	}
}

// Current is the item under the cursor, or the zero Item.
func (m *Menu) Current() Item {
	if m.cursor < len(m.items) {
		return m.items[m.cursor]
	}
	return Item{}
}

// Seek moves to the item with a key, and reports whether there is one.
func (m *Menu) Seek(key string) bool {
	m.loose = false
	return m.seek(key)
}

func (m *Menu) seek(key string) bool {
	at := slices.IndexFunc(m.items, func(item Item) bool { return item.Key == key && key != "" })
	if at >= 0 {
		m.cursor = at
	}
	return at >= 0
}

func (m *Menu) step(direction int) bool {
	for at := m.cursor + direction; at >= 0 && at < len(m.items); at += direction {
		if m.items[at].Key != "" {
			m.cursor = at
			return true
		}
	}
	return false
}

// Move moves the cursor. Past the first or last item it scrolls, to show the rows beyond.
func (m *Menu) Move(by int) {
	direction := max(-1, min(by, 1))
	if first, last, _ := m.extent(); m.loose && by == direction && (last >= m.top+m.height || first < m.top) {
		m.top += by
		return
	}
	for m.loose = false; by != 0 && m.step(direction); {
		by -= direction
	}
	if by != 0 {
		m.follow()
		m.top, m.loose = m.top+by, true
	}
}

// Rewind goes back to the first item.
func (m *Menu) Rewind() {
	items, height := m.items, m.height
	*m = Menu{}
	m.Set(items, height)
}

// Rows is the height of all the items.
func (m *Menu) Rows() int {
	_, _, total := m.extent()
	return total
}

// Choose does what the current item is for.
func (m *Menu) Choose() {
	if do := m.Current().Do; do != nil {
		do()
	}
}

func (m *Menu) extent() (first, last, total int) {
	for i, item := range m.items {
		if i == m.cursor {
			first, last = total, total+len(item.Rows)-1
		}
		total += len(item.Rows)
	}
	return first, last, total
}

func (m *Menu) follow() {
	first, last, total := m.extent()
	m.top = Follow(m.top, first, last, total, m.height)
}

// Panel is the rows in the window. An item with a key gets two cells for the cursor.
func (m *Menu) Panel(width int, focused bool) Panel {
	_, _, total := m.extent()
	if m.top = max(0, min(m.top, total-m.height)); !m.loose {
		m.follow()
	}
	panel, row := Panel{Focused: focused, Top: m.top, Total: total}, 0
	for i, item := range m.items {
		for j, line := range item.Rows {
			if row++; row <= m.top || row > m.top+m.height {
				continue
			}
			if item.Key != "" {
				line = Cursored(line, i == m.cursor && j == 0, focused, width)
			}
			panel.Rows = append(panel.Rows, line)
		}
	}
	if below := total - m.top - m.height; below > 0 {
		panel.Foot = Textf(Faint, "↓ %d more", below)
	}
	return panel
}
