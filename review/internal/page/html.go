package page

import (
	"bytes"
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"

	"mcpadmit/records/safe"
)

//go:embed style.css
var style string

// HTML writes one file that loads nothing else and runs no script.
func HTML(title string) Writer {
	h := &htmlPage{}
	fmt.Fprintf(&h.out, `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
</head>
<body>
`, escape(title), style)
	return h
}

type htmlPage struct{ out bytes.Buffer }

func escape(text string) string { return html.EscapeString(safe.Block(text)) }

func (h *htmlPage) Heading(level int, text string) {
	fmt.Fprintf(&h.out, "<h%d>%s</h%[1]d>\n", level, escape(text))
}

func (h *htmlPage) Paragraph(text string) { fmt.Fprintf(&h.out, "<p>%s</p>\n", escape(text)) }

func (h *htmlPage) Warning(text string) {
	fmt.Fprintf(&h.out, "<p class=\"warning\">%s</p>\n", escape(text))
}

func (h *htmlPage) Table(header Row, rows []Row) {
	// A page of paper is turned for a table with this many columns.
	const wide = 8
	class := ""
	if len(header) >= wide {
		class = "wide"
	}
	h.startTable(class, header)
	for _, cells := range rows {
		h.out.WriteString("<tr>")
		for _, cell := range cells {
			h.cell(cell)
		}
		h.out.WriteString("</tr>\n")
	}
	h.out.WriteString("</tbody></table>\n")
}

// cell keeps a short word, such as a date, on one line.
func (h *htmlPage) cell(text string) {
	const short = 24
	tag := "<td>"
	if !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return len(line) > short }) {
		tag = `<td class="short">`
	}
	h.out.WriteString(tag + escape(text) + "</td>")
}

func (h *htmlPage) startTable(class string, header Row) {
	fmt.Fprintf(&h.out, `<table class="%s"><thead><tr>`, class)
	for _, title := range header {
		fmt.Fprintf(&h.out, `<th scope="col">%s</th>`, escape(title))
	}
	h.out.WriteString("</tr></thead><tbody>\n")
}

func (h *htmlPage) Facts(pairs []Row) {
	h.out.WriteString("<table class=\"facts\"><tbody>\n")
	for _, pair := range pairs {
		fmt.Fprintf(&h.out, `<tr><th scope="row">%s</th><td>`, escape(pair[0]))
		for line := range strings.SplitSeq(pair[1], "\n") {
			fmt.Fprintf(&h.out, "<p>%s</p>", escape(line))
		}
		h.out.WriteString("</td></tr>\n")
	}
	h.out.WriteString("</tbody></table>\n")
}

func (h *htmlPage) Chart(header Row, bars []Bar) {
	most := 1
	for _, bar := range bars {
		most = max(most, bar.Count)
	}
	h.startTable("chart", header)
	for _, bar := range bars {
		fmt.Fprintf(&h.out, `<tr><td class="short">%s</td><td class="short"><span style="width:%.1fem"></span> %d</td><td>%s</td></tr>`+"\n",
			escape(bar.Label), 16*float64(bar.Count)/float64(most), bar.Count, escape(bar.Text))
	}
	h.out.WriteString("</tbody></table>\n")
}

func (h *htmlPage) Bytes() []byte { return append(h.out.Bytes(), "</body>\n</html>\n"...) }
