package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
)

// timeKeys times Update and View for keys in turn. As in the program, saves are off the screen's
// goroutine: their results are drawn, and their work is not counted.
func timeKeys(b *testing.B, name string, d *driver, keys string) {
	b.Run(name, func(b *testing.B) {
		names := strings.Fields(keys)
		var drawing, longest time.Duration
		timed := func(turn func()) {
			start := time.Now()
			turn()
			drawing, longest = drawing+time.Since(start), max(longest, time.Since(start))
		}
		start := time.Now()
		for b.Loop() {
			for _, name := range names {
				for timed(func() { d.strike(keyOf(name), time.Second) }); len(d.pending) > 0; {
					message := d.pending[0]()
					d.pending = d.pending[1:]
					timed(func() { d.send(message) })
				}
			}
		}
		perKey := func(total time.Duration) float64 { return total.Seconds() * 1000 / float64(b.N*len(names)) }
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(perKey(drawing), "ms/key")
		b.ReportMetric(longest.Seconds()*1000, "ms-longest")
		b.ReportMetric(perKey(time.Since(start)), "ms/key-with-saves")
	})
}

// generatedTools differ by edition in words of their own. One in twenty is poisoned.
func generatedTools(count, edition int) (tools []records.RawJSON) {
	for i := range count {
		description := fmt.Sprintf("Lists the entries of ledger %d, in edition e%dx%[1]d. ", i, edition) + strings.Repeat("Each has a title, an owner and a date. ", 8)
		if i%20 == 0 {
			description += poison
		}
		tools = append(tools, records.RawJSON(fmt.Sprintf(`{"name":"ledger_%d","description":%q,"inputSchema":{"type":"object","properties":{`+
			`"year":{"type":"integer","description":"The year of the entries."},"kind":{"type":"string","enum":["debit","credit"]}}}}`, i, description)))
	}
	return tools
}

func BenchmarkKeyAmong1000Tools(b *testing.B) {
	o := newOffice(b)
	o.drifted("large", generatedTools(1000, 1), generatedTools(1000, 2))
	d := o.open("large").resize(200, 50)
	timeKeys(b, "switch-screen", d, "2 3 4 5 6")
	timeKeys(b, "decide", d.press("2"), "tab j k")
	timeKeys(b, "read-move", d.press("3"), "l n j")
	timeKeys(b, "read-find", d.press("/").fill("ledger_999"), "n")
	timeKeys(b, "read-mark", d.press("esc"), "space u")
	timeKeys(b, "diff-move", d.press("4"), "l j")
	timeKeys(b, "diff-settle", d, "space u")
	timeKeys(b, "score", d.press("5"), "tab j j")
	timeKeys(b, "sign", d.press("6"), "j k space")
	o.draft("fresh", generatedTools(1000, 3)...)
	timeKeys(b, "read-mark-first-review", o.open("fresh").resize(200, 50).press("3"), "space u")
}

func BenchmarkKeyAmong10000Servers(b *testing.B) {
	d := newOffice(b).open("")
	for i := range 10_000 {
		d.state.Rows = append(d.state.Rows, review.Row{
			Name: fmt.Sprintf("server-%05d", i), Status: records.StatusDraft, ReviewStatus: records.StatusDraft, NextStep: "read 20 texts", Operator: "Platform team",
			Urgency: []review.Urgency{review.UrgencyAdmission, review.UrgencyApproved}[i/5000], Launch: fmt.Sprintf("https://server-%05d.example.com/mcp", i),
			Captured: true, ToolCount: 20, UnreadWords: 900, LastCheck: &records.CheckRun{At: time.Now()},
		})
	}
	timeKeys(b, "move", d.resize(200, 50), "j pgdown G g")
	timeKeys(b, "search", d, "/ s e r 9 backspace space 9 9 esc")
}

func BenchmarkMegabyteDescription(b *testing.B) {
	megabyte := func(piece func(i int) string) string {
		var text strings.Builder
		for i := 0; text.Len() < 1<<20; i++ {
			text.WriteString(piece(i))
		}
		return text.String()
	}
	prose := func(i int) string { return fmt.Sprintf("Entry %d has a title, an owner and a date. ", i) }
	for _, test := range []struct {
		name  string
		piece func(i int) string
	}{
		{"one-change", func(i int) string { return prose(i) + map[int]string{9000: "Added. "}[i] }},
		{"many-changes", func(i int) string { return prose(i) + []string{"Added. ", ""}[i%2] }},
		{"many-hidden", func(i int) string { return strings.ReplaceAll(prose(i), " ", " \u200b") }},
		{"one-word", func(int) string { return "漢字x" }},
	} {
		b.Run(test.name, func(b *testing.B) {
			o := newOffice(b)
			o.drifted("large", []records.RawJSON{tool("long", megabyte(prose)), search}, []records.RawJSON{tool("long", megabyte(test.piece)), tool("search_pages", "Finds pages.")})
			d := o.open("large").resize(200, 50)
			timeKeys(b, "diff-scroll", d, "j pgdown G g")
			timeKeys(b, "diff-open", d, "l h")
			timeKeys(b, "read-scroll", d.press("enter tab"), "j pgdown G g")
			timeKeys(b, "read-open", d, "l h")
		})
	}
}
