package screen

import (
	"cmp"
	"fmt"
	"slices"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/grade"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// hits is the list of findings under a text, with the keys that settle them.
type hits struct {
	findings []records.RuledFinding
	at       int
}

// set keeps the selection if it can, and otherwise takes the first open finding.
func (h *hits) set(findings []records.RuledFinding) {
	var selected records.FindingID
	if h.at < len(h.findings) {
		selected = h.findings[h.at].ID
	}
	if h.findings = findings; !h.seek(selected) {
		h.at = max(0, slices.IndexFunc(findings, review.IsOpen))
	}
}

func (h *hits) seek(id records.FindingID) bool {
	at := slices.IndexFunc(h.findings, func(finding records.RuledFinding) bool { return finding.ID == id })
	if at >= 0 {
		h.at = at
	}
	return at >= 0
}

// step selects a neighbour, and is false at either end.
func (h *hits) step(direction int) bool {
	if next := h.at + direction; next >= 0 && next < len(h.findings) {
		h.at = next
		return true
	}
	return false
}

func hitRole(finding records.RuledFinding) ui.Role {
	switch {
	case finding.Verdict == records.VerdictFalsePositive || finding.Verdict == records.VerdictAccepted:
		return ui.HitSettled
	case finding.Class == records.ClassPoisoning:
		return ui.HitGrave
	}
	return ui.HitMild
}

// highlights has the selected hit last, so that it shows over any that overlap it.
func (h *hits) highlights() (highlights []highlight) {
	for _, finding := range slices.Backward(h.findings) {
		highlights = append(highlights, highlight{finding.Finding, hitRole(finding)})
	}
	if h.at < len(h.findings) {
		highlights = append(highlights, highlight{h.findings[h.at].Finding, ui.HitSelected})
	}
	return highlights
}

// appearance changes whenever the highlights do.
func (h *hits) appearance() string {
	var roles []byte
	for _, highlight := range h.highlights() {
		roles = append(append(roles, highlight.ID...), byte(highlight.role))
	}
	return string(roles)
}

func verdictWord(finding records.RuledFinding) ui.Line {
	switch {
	case finding.Verdict == records.VerdictFalsePositive:
		return ui.Text(ui.Faint, "false")
	case finding.Verdict == records.VerdictAccepted:
		return ui.Text(ui.Good, "accepted")
	case finding.Verdict == records.VerdictConfirmed && finding.Class == records.ClassPoisoning:
		return ui.Text(ui.Bad, "true")
	case finding.Verdict == records.VerdictConfirmed:
		return ui.Text(ui.Good, "true")
	case review.IsOpen(finding):
		return ui.Text(ui.Warn, "open")
	}
	return ui.Text(ui.Faint, "note")
}

// height is that of the panel, and 0 with no findings.
func (h *hits) height(screen ui.Size) int {
	if len(h.findings) == 0 {
		return 0
	}
	return 2 + min(len(h.findings), max(2, screen.Height/7)) + h.detailRows(screen)
}

func (h *hits) detailRows(screen ui.Size) int { return 2 + screen.Height/30 }

func (h *hits) draw(size, screen ui.Size) []ui.Line {
	if size.Height < 3 {
		return nil
	}
	inside := size.Inside()
	listed := max(1, inside.Height-h.detailRows(screen))
	top := ui.Follow(0, h.at, h.at, len(h.findings), listed)
	panel := ui.Panel{Title: title("Hits"), Note: ui.Textf(ui.Faint, "%d of %d", h.at+1, len(h.findings))}
	for i, finding := range h.findings[top:min(top+listed, len(h.findings))] {
		class := ui.Text(ui.Faint, string(finding.Class))
		if finding.Class == records.ClassPoisoning {
			class = class.As(ui.Bad)
		}
		row := ui.Join(verdictWord(finding).Fit(9), class.Fit(11), ui.Text(ui.Plain, finding.Message))
		panel.Rows = append(panel.Rows, ui.Cursored(row, top+i == h.at, false, inside.Width))
	}
	panel.Rows = append(panel.Rows, hitDetail(h.findings[h.at], inside.Width)...)
	return panel.Draw(size)
}

func hitDetail(finding records.RuledFinding, width int) (rows []ui.Line) {
	const lead = 22
	add := func(line ui.Line) { rows = append(rows, ui.Hanging(ui.Gap(2), line, width)...) }
	name := ui.Join(ui.Text(ui.Accent, string(finding.Check)), ui.Gap(2))
	if message := ui.Text(ui.Plain, finding.Message); lead+message.Width() > width {
		add(message)
	}
	place := ui.Text(ui.Faint, finding.Path)
	if finding.Rule != "" {
		place = ui.Join(place, ui.Gap(2), ui.Text(ui.Faint, "rule "+string(finding.Rule)))
	}
	add(ui.Join(name, place).Clip(width - 2))
	if check, known := grade.Lookup(finding.Check); finding.Reason != "" {
		add(ui.Text(ui.Faint, "Reason: "+finding.Reason))
	} else if known {
		add(ui.Text(ui.Faint, "Cannot see: "+check.CannotSee).Clip(width - 2))
	}
	return rows
}

// commands settle the selected hit, together with those that also returns for it.
func (h *hits) commands(b *base, also func(records.Finding) []records.RuledFinding, then func()) []ui.Command {
	if len(h.findings) == 0 {
		return nil
	}
	selected := h.findings[h.at]
	next := func() {
		if open := slices.IndexFunc(h.findings, review.IsOpen); open >= 0 {
			h.at = open
		}
		then()
	}
	one := func(verdict records.Verdict) func() {
		return func() {
			if !b.host.Held() {
				rule(b, append([]records.RuledFinding{selected}, also(selected.Finding)...), verdict, next)
			}
		}
	}
	alike := func(verdict records.Verdict) func() { return func() { ruleAlike(b, selected, verdict, next) } }
	return []ui.Command{
		{Action: ui.Confirm, Short: "true", Help: "the hit is right", Do: one(records.VerdictConfirmed)},
		{Action: ui.Dismiss, Short: "false", Help: "the hit is a false positive", Do: one(records.VerdictFalsePositive)},
		{Action: ui.Accept, Short: "accept", Help: "the hit is right, and the risk is accepted", Do: one(records.VerdictAccepted)},
		{Action: ui.ConfirmAlike, Help: "list the identical hits, and confirm them all", Do: alike(records.VerdictConfirmed)},
		{Action: ui.DismissAlike, Help: "list the identical hits, and dismiss them all", Do: alike(records.VerdictFalsePositive)},
		{Action: ui.AcceptAlike, Help: "list the identical hits, and accept them all", Do: alike(records.VerdictAccepted)},
	}
}

func (b *base) askForVerdict() {
	b.host.Say(ui.Warn, "A hit is open here: %s true, %s false, %s accept.", b.key(ui.Confirm), b.key(ui.Dismiss), b.key(ui.Accept))
}

var stockReasons = map[records.Verdict]string{
	records.VerdictConfirmed:     "The hit is right.",
	records.VerdictFalsePositive: "Read in context, the text does not do this.",
	records.VerdictAccepted:      "It is needed for the server's purpose.",
}

func rule(b *base, findings []records.RuledFinding, verdict records.Verdict, then func()) {
	ids := make([]records.FindingID, len(findings))
	for i, finding := range findings {
		ids[i] = finding.ID
	}
	first, name := findings[0], b.state.Review.Server.Name
	save := func(reason string, failed func(error)) {
		b.host.Do(ui.Task{
			Undo: "the verdict on " + string(first.Check), Failed: failed,
			Run: func(w *review.Workbench) (*review.Case, error) { return w.Rule(name, ids, verdict, reason) },
			Then: func() {
				announceVerdict(b, first.Finding, verdict)
				then()
			},
		})
	}
	if verdict != records.VerdictAccepted {
		flow.Amend(b.host, func() { save(stockReasons[verdict], nil) })
		return
	}
	b.host.Open(&dialog.Form{
		Host: b.host, Title: "Accept " + string(first.Check), Verb: "accept",
		Fields: []dialog.Field{{Label: "Reason", Value: stockReasons[verdict], Proposed: true, Hint: "Why the risk is worth taking. The domain owner reads this"}},
		Submit: func(values []string, retry func(error)) { save(values[0], retry) },
	})
}

func announceVerdict(b *base, finding records.Finding, verdict records.Verdict) {
	alike, poisoned := b.state.Review.Alike(finding), verdict == records.VerdictConfirmed && finding.Class == records.ClassPoisoning
	switch open := len(slices.DeleteFunc(slices.Clone(alike), func(f records.RuledFinding) bool { return !review.IsOpen(f) })); {
	case poisoned && review.InDescription(finding):
		b.host.Say(ui.Warn, "Confirmed. Leave it out (%s), rewrite it (%s), or reject the server (%s).", b.key(ui.Exclude), b.key(ui.Rewrite), b.key(ui.Reject))
	case poisoned:
		b.host.Say(ui.Warn, "Confirmed. No rewrite reaches it: leave it out (%s), or reject the server (%s).", b.key(ui.Exclude), b.key(ui.Reject))
	case open > 0:
		b.host.Say(ui.Plain, "%s still open; %s, %s or %s settles them together.", records.Count(open, "identical hit"), b.key(ui.ConfirmAlike), b.key(ui.DismissAlike), b.key(ui.AcceptAlike))
	case review.SettledByCheck(finding) && len(alike) > 1:
		b.host.Say(ui.Good, "%s is acknowledged for all %d hits.", finding.Check, len(alike))
	}
}

func ruleAlike(b *base, selected records.RuledFinding, verdict records.Verdict, then func()) {
	alike := b.state.Review.Alike(selected.Finding)
	b.host.Open(&dialog.Notice{
		Host: b.host, Title: fmt.Sprintf("%s of %s", records.Count(len(alike), "hit"), selected.Check), Agree: "mark all " + string(verdict),
		Agreed: func() { rule(b, alike, verdict, then) },
		Body: func(width int) []ui.Line {
			facts := make([]review.Fact, len(alike))
			for i, finding := range alike {
				facts[i] = review.Fact{Label: finding.Ref().Label(), Text: cmp.Or(finding.Excerpt, finding.Message)}
			}
			return dialog.FactRows(facts, width)
		},
	})
}

func (b *base) exclude(text review.Text) {
	if text.Kind == "" {
		return
	}
	b.save("leaving out "+text.Label(), func(w *review.Workbench, name string) (*review.Case, error) {
		return w.Exclude(name, text.Ref, !text.Excluded)
	}, func() {
		if !text.Excluded {
			b.host.Say(ui.Warn, "Left out: %s.", b.state.Review.ExclusionEffect())
		}
	})
}

func (b *base) rewrite(text review.Text) {
	name := b.state.Review.Server.Name
	if text.Kind == "" {
		return
	}
	field := dialog.Field{Label: "Text", Value: text.Description(), Long: true, Hint: "Agents read this in place of the server's text. The record keeps both hashes"}
	if text.Rewrite != nil {
		field.Value = *text.Rewrite
	}
	b.host.Open(&dialog.Form{
		Host: b.host, Title: "Rewrite " + text.Label(), Fields: []dialog.Field{field},
		Submit: func(values []string, retry func(error)) {
			b.host.Do(ui.Task{Undo: "the rewrite of " + text.Label(), Failed: retry, Run: func(w *review.Workbench) (*review.Case, error) {
				return w.Rewrite(name, text.SHA256, values[0])
			}})
		},
	})
}
