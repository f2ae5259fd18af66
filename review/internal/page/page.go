// Package page writes a document as Markdown or HTML. It escapes every value that it is given, so
// no caller has to know which came from outside.
package page

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"mcpadmit/records/safe"
	"mcpadmit/review/internal/lists"
)

// Row is the cells of one line of a table. A cell can have several lines.
type Row []string

// Bar is one line of a bar chart.
type Bar struct {
	Label string
	Count int
	Text  string
}

// Writer is a document that is being written.
type Writer interface {
	Heading(level int, text string)
	Paragraph(text string)
	// Warning is a paragraph that must not be missed.
	Warning(text string)
	Table(header Row, rows []Row)
	// Facts is a table of labels, each with its value.
	Facts(pairs []Row)
	// Chart is a table of counts, drawn as bars where the format can.
	Chart(header Row, bars []Bar)
	// Bytes is the whole document.
	Bytes() []byte
}

// Markdown writes CommonMark with GitHub's tables.
func Markdown() Writer { return &markdown{} }

type markdown struct{ out bytes.Buffer }

func (m *markdown) Heading(level int, text string) {
	fmt.Fprintf(&m.out, "%s %s\n\n", strings.Repeat("#", level), safe.Markdown(text))
}

func (m *markdown) Paragraph(text string) { m.out.WriteString(safe.Markdown(text) + "\n\n") }

func (m *markdown) Warning(text string) { m.out.WriteString("**" + safe.Markdown(text) + "**\n\n") }

func (m *markdown) Table(header Row, rows []Row) {
	m.row(header)
	m.out.WriteString(strings.Repeat("|---", len(header)) + "|\n")
	for _, cells := range rows {
		m.row(cells)
	}
	m.out.WriteString("\n")
}

func (m *markdown) row(cells Row) {
	for _, cell := range cells {
		lines := lists.Map(strings.Split(cell, "\n"), safe.Markdown)
		m.out.WriteString("| " + strings.Join(lines, "<br>") + " ")
	}
	m.out.WriteString("|\n")
}

func (m *markdown) Facts(pairs []Row) { m.Table(Row{"Item", "Value"}, pairs) }

func (m *markdown) Chart(header Row, bars []Bar) {
	m.Table(header, lists.Map(bars, func(bar Bar) Row { return Row{bar.Label, strconv.Itoa(bar.Count), bar.Text} }))
}

func (m *markdown) Bytes() []byte { return bytes.TrimSuffix(m.out.Bytes(), []byte("\n")) }
