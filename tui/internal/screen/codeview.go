package screen

import (
	"mcpadmit/tui/internal/ui"
)

func (c *Code) areas() (list, page ui.Size) {
	if size := c.state.Size; size.Wide() {
		return columns(size, min(48, size.Width*3/10))
	}
	return c.state.Size, c.state.Size
}

// View implements ui.Screen.
func (c *Code) View() []ui.Line {
	size := c.state.Size
	if c.page == nil {
		return ui.Panel{Title: title("Code"), Focused: true, Rows: c.nothing(size.Inside().Width)}.Draw(size)
	}
	list, page := c.areas()
	switch {
	case size.Wide():
		return ui.Beside(c.listPanel(list.Inside()).Draw(list), c.pagePanel().Draw(page))
	case c.inList:
		return c.listPanel(list.Inside()).Draw(list)
	}
	return c.pagePanel().Draw(page)
}

func (c *Code) nothing(width int) []ui.Line {
	switch r := c.state.Review; {
	case c.problem != nil:
		return ui.Paragraphs(ui.Warn, "The code is not shown: "+c.problem.Error(), width)
	case r.Code != nil:
		return ui.Paragraphs(ui.Faint, "Reading the code. None of it runs.", width)
	case r.Lockable():
		return ui.Paragraphs(ui.Plain, "Its code is not locked, so its dependencies can change at every start.\n\n"+
			c.key(ui.Lock)+" locks every package by digest and shows the code here. None of it runs.", width)
	case r.Server.Launch.Local():
		return ui.Paragraphs(ui.Plain, "Only a package that a runner such as npx starts can be locked and read here.\n\n"+
			"For a folder or an archive, run: mcpadmit code PATH", width)
	}
	return ui.Paragraphs(ui.Plain, "Its operator runs this server, so there is no code to read here.", width)
}

func (c *Code) pagePanel() ui.Panel {
	heading := ui.Join(c.box(c.wanted.Place), title(c.wanted.Title()))
	if !c.ready() {
		return ui.Panel{Title: heading, Focused: !c.inList, Rows: []ui.Line{ui.Text(ui.Faint, "  Opening…")}}
	}
	panel := c.scroller.Panel(!c.inList)
	panel.Title, panel.Note = heading, ui.Text(ui.Faint, c.page.About)
	if c.query != "" {
		panel.Note = ui.Join(ui.Text(ui.Match, "/"+c.query), ui.Gap(1), panel.Note)
	}
	if panel.Foot == nil {
		panel.Foot = ui.Text(ui.Faint, "end")
	}
	if required := len(c.state.Review.Code.Required); len(c.unseen) > 0 {
		panel.Foot = ui.Join(ui.Textf(ui.Plain, "seen %d of %d required", required-len(c.unseen), required),
			ui.Text(ui.Faint, " · "), panel.Foot)
	}
	return panel
}
