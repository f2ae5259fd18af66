package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"mcpadmit/records/safe"
	"mcpadmit/tui/textlayout"
)

// tone is an SGR parameter. Colour only ever repeats what the words say.
type tone string

const (
	tonePlain  tone = ""
	toneStrong tone = "1"
	toneFaint  tone = "2"
	toneBad    tone = "31"
	toneGood   tone = "32"
	toneWarn   tone = "33"
)

// printer writes to one stream. Every method but Write and put makes its text safe, so outside
// text can be passed as it is. It may be used from several goroutines.
type printer struct {
	terminal, colour bool
	// width is where text wraps. It is 0, for no wrapping, in a pipe unless $COLUMNS is set.
	width int

	mutex sync.Mutex
	to    io.Writer
	// err is the first write that failed.
	err           error
	statusVisible bool
	awaited       atomic.Pointer[string]
}

// widestText keeps prose readable on a very wide terminal.
const widestText = 120

func newPrinter(file *os.File) *printer {
	p := &printer{to: file, terminal: term.IsTerminal(int(file.Fd()))}
	p.width, _ = strconv.Atoi(os.Getenv("COLUMNS"))
	if p.terminal {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, _, _ := term.GetSize(int(file.Fd())); width > 0 {
			p.width = min(width, widestText)
		}
	}
	return p
}

// Write passes bytes on as they are. It is for documents whose encoder has made them safe.
func (p *printer) Write(data []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.eraseStatus()
	if p.err != nil {
		return 0, p.err
	}
	var size int
	size, p.err = p.to.Write(data)
	return size, p.err
}

// document writes what an encoder returned, unless it failed.
func (p *printer) document(encoded []byte, err error) error {
	if err == nil {
		_, err = p.Write(encoded)
	}
	return err
}

// put writes text that is already safe. A failure is reported once, when the command ends.
func (p *printer) put(text string) { _, _ = p.Write([]byte(text)) }

func (p *printer) paint(t tone, text string) string {
	if !p.colour || t == tonePlain || text == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}

func (p *printer) blank() { p.put("\n") }

// line prints one line that is never wrapped, for what people copy.
func (p *printer) line(format string, args ...any) {
	p.put(safe.Line(fmt.Sprintf(format, args...)) + "\n")
}

// verbatim prints several lines that are never wrapped.
func (p *printer) verbatim(text string) { p.put(safe.Block(strings.TrimRight(text, "\n")) + "\n") }

// text prints a wrapped paragraph.
func (p *printer) text(format string, args ...any) { p.toned(tonePlain, format, args...) }

func (p *printer) heading(format string, args ...any) { p.toned(toneStrong, format, args...) }

// section is a heading after a blank line.
func (p *printer) section(format string, args ...any) {
	p.blank()
	p.heading(format, args...)
}

func (p *printer) toned(t tone, format string, args ...any) {
	var out strings.Builder
	for _, line := range textlayout.Wrap(safe.Line(fmt.Sprintf(format, args...)), p.width) {
		out.WriteString(p.paint(t, line) + "\n")
	}
	p.put(out.String())
}

// item prints one entry of a list.
func (p *printer) item(format string, args ...any) {
	p.hanging(tonePlain, "  - ", "    ", fmt.Sprintf(format, args...))
}

func (p *printer) warn(format string, args ...any) {
	p.hanging(toneWarn, "warning: ", "  ", fmt.Sprintf(format, args...))
}

func (p *printer) warnAll(warnings []string) {
	for _, warning := range warnings {
		p.warn("%s", warning)
	}
}

// hanging prints text after a toned lead, and puts indent before its later lines.
func (p *printer) hanging(t tone, lead, indent, text string) {
	lead = safe.Line(lead)
	lines := p.lines(text, max(ansi.StringWidth(lead), ansi.StringWidth(indent)))
	p.put(p.paint(t, lead) + strings.Join(lines, "\n"+indent) + "\n")
}

// narrowestText is the least room that wrapped text is given, however deep it is indented.
const narrowestText = 24

// room is the width that text has after an indent, or 0 if nothing is wrapped.
func (p *printer) room(indent int) int {
	if p.width <= 0 {
		return 0
	}
	return max(p.width-indent, narrowestText)
}

// lines makes text safe, and wraps it to the room after an indent.
func (p *printer) lines(text string, indent int) (lines []string) {
	for line := range strings.SplitSeq(safe.Block(text), "\n") {
		lines = append(lines, textlayout.Wrap(line, p.room(indent))...)
	}
	return lines
}

// status shows what is being waited for, on a line that the next output replaces. It shows
// nothing in a pipe.
func (p *printer) status(format string, args ...any) {
	if !p.terminal || os.Getenv("TERM") == "dumb" {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.eraseStatus()
	text := ansi.Truncate(safe.Line(fmt.Sprintf(format, args...)), max(p.width-1, narrowestText), "…")
	fmt.Fprint(p.to, p.paint(toneFaint, text))
	p.statusVisible = true
}

// clearStatus removes the status line. Call it before printing to the other stream.
func (p *printer) clearStatus() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.eraseStatus()
}

func (p *printer) eraseStatus() {
	if p.statusVisible {
		fmt.Fprint(p.to, "\r"+ansi.EraseLineRight)
		p.statusVisible = false
	}
}
