package register

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/page"
	"mcpadmit/review/internal/phrase"
)

const title = "Register of admitted MCP servers"

// CSV has a header and one line for each record. No cell is read as a formula.
func (r Register) CSV() []byte {
	var out bytes.Buffer
	table := csv.NewWriter(&out)
	// A buffer cannot fail.
	_ = table.Write([]string{
		"server", "status", "purpose", "security", "security_signed_at", "security_verification", "owner", "owner_signed_at",
		"owner_verification", "expires_at", "ended_at", "digest", "superseded_by", "enforcement", "gaps", "fate", "attention",
	})

	for _, e := range r.Records {
		cells := []string{
			e.Server, string(e.Status), e.Purpose,
			e.Security.By, phrase.Instant(e.Security.At), string(e.Security.Verification),
			e.Owner.By, phrase.Instant(e.Owner.At), string(e.Owner.Verification),
			phrase.Instant(e.ExpiresAt), phrase.Instant(e.EndedAt), string(e.Digest), string(e.SupersededBy),
			string(e.Enforcement), strings.Join(e.Gaps, "; "), e.Fate, strings.Join(lists.Strings(e.Attention), " "),
		}
		_ = table.Write(lists.Map(cells, safe.Cell))
	}
	table.Flush()
	return out.Bytes()
}

// Markdown is the register as a page.
func (r Register) Markdown() []byte { return r.write(page.Markdown()) }

// HTML is the register as a page in one file.
func (r Register) HTML() []byte { return r.write(page.HTML(title)) }

func (r Register) write(p page.Writer) []byte {
	p.Heading(1, title)
	p.Paragraph(r.Scope())
	p.Heading(2, "Needs attention")
	var rows []page.Row
	for _, line := range r.Attention() {
		rows = append(rows, page.Row{line.Title, strconv.Itoa(len(line.Servers)), line.Meaning, strings.Join(line.Servers, ", ")})
	}
	if len(rows) == 0 {
		p.Paragraph("Nothing.")
	} else {
		p.Table(page.Row{"What", "Count", "Meaning", "Servers"}, rows)
	}
	if bars := r.expiries(); len(bars) > 0 {
		p.Heading(2, "Timeline of expiries")
		p.Chart(page.Row{"Month", "Approvals that end", "Servers, with the day"}, bars)
	}
	if len(r.Records) > 0 {
		p.Heading(2, "Records")
		p.Table(page.Row{"Server", "Purpose", "Security", "Domain owner", "Expires", "Digest", "Enforced by", "Gaps", "Fate"}, r.rows())
		p.Paragraph("To get any of these records, run: mcpadmit export SERVER --digest DIGEST")
	}
	return p.Bytes()
}

// Scope says what the register covers.
func (r Register) Scope() string {
	scope := records.Count(len(r.Records), "record")
	if r.Period != (Period{}) {
		scope += " in force at some time"
	}
	if !r.Since.IsZero() {
		scope += " from " + phrase.Date(r.Since)
	}
	if !r.Until.IsZero() {
		scope += " up to " + phrase.Date(r.Until)
	}
	return fmt.Sprintf("%s, as of %s.", scope, phrase.Minute(r.At))
}

// AttentionLine is the servers that have one concern.
type AttentionLine struct {
	Title, Meaning string
	Servers        []string
}

// Attention lists the concerns that any server has, most urgent first.
func (r Register) Attention() (lines []AttentionLine) {
	for _, concern := range concerns {
		if names := r.serversWith(concern.Concern); len(names) > 0 {
			lines = append(lines, AttentionLine{concern.title, concern.meaning, names})
		}
	}
	return lines
}

func (r Register) rows() []page.Row {
	signer := func(s Signer) string { return fmt.Sprintf("%s\n%s, %s", s.By, phrase.Date(s.At), s.Verification) }
	rows := make([]page.Row, len(r.Records))
	for i, e := range r.Records {
		rows[i] = page.Row{
			e.Server, cmp.Or(e.Purpose, "not stated"), signer(e.Security), signer(e.Owner), phrase.Date(e.ExpiresAt), string(e.Digest),
			string(e.Enforcement), cmp.Or(strings.Join(e.Gaps, "\n"), "none"), e.Fate,
		}
	}
	return rows
}

// expiries has a bar for each month from now to the last expiry, empty ones too.
func (r Register) expiries() (bars []page.Bar) {
	running := lists.Where(r.Records, func(e Entry) bool { return e.EndedAt.IsZero() })
	slices.SortStableFunc(running, func(a, b Entry) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
	month := time.Date(r.At.Year(), r.At.Month(), 1, 0, 0, 0, 0, time.UTC)
	for len(running) > 0 {
		next := month.AddDate(0, 1, 0)
		var names []string
		for ; len(running) > 0 && running[0].ExpiresAt.Before(next); running = running[1:] {
			names = append(names, fmt.Sprintf("%s (%d)", running[0].Server, running[0].ExpiresAt.UTC().Day()))
		}
		const named = 12
		bar := page.Bar{Label: month.Format("Jan 2006"), Count: len(names), Text: phrase.First(named, names)}
		bars = append(bars, bar)
		month = next
	}
	return bars
}
