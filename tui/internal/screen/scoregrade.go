package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/gateway"
	"mcpadmit/scoring/grade"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

var gradeGroups = map[grade.State]struct{ title, about string }{
	grade.Fired: {"Found", "The grade starts at 100. A check counts once, however many tools it hits. " +
		"The reviewed grade leaves out the checks whose hits you ruled false."},
	grade.NotAssessed:   {"Not assessed", "Nothing is known of these, so they change nothing yet. Each says what would assess it."},
	grade.Clear:         {"Not found", "These were assessed, and did not fire."},
	grade.NotApplicable: {"Not applicable", "These cannot apply to a server of this kind."},
}

func (s *Score) gradeItems() (items []ui.Item) {
	hitsOf := map[records.CheckID][]records.RuledFinding{}
	var others []records.CheckID
	for _, finding := range s.state.Review.Findings {
		if check, known := grade.Lookup(finding.Check); hitsOf[finding.Check] == nil && (!known || !check.Graded()) {
			others = append(others, finding.Check)
		}
		hitsOf[finding.Check] = append(hitsOf[finding.Check], finding)
	}
	for _, state := range []grade.State{grade.Fired, grade.NotAssessed, grade.Clear, grade.NotApplicable} {
		rows := slices.DeleteFunc(slices.Clone(s.state.Review.Scores.Grade.Rows), func(row grade.Row) bool { return row.State != state })
		if len(rows) == 0 {
			continue
		}
		items = append(items, s.branch(string(state), 0, true, ui.Textf(ui.Heading, "%s (%d)", gradeGroups[state].title, len(rows)), nil,
			[]string{gradeGroups[state].about},
			func() (leaves []ui.Item) {
				for _, row := range rows {
					leaves = append(leaves, s.gradeLeaf(row, hitsOf[row.ID]))
				}
				return leaves
			})...)
		if state == grade.Fired {
			items = append(items, s.ungradedItems(others, hitsOf)...)
			others = nil
		}
	}
	return append(items, s.ungradedItems(others, hitsOf)...)
}

func (s *Score) ungradedItems(checks []records.CheckID, hitsOf map[records.CheckID][]records.RuledFinding) []ui.Item {
	if len(checks) == 0 {
		return nil
	}
	return s.branch("ungraded", 0, true, ui.Textf(ui.Heading, "Outside the grade (%d)", len(checks)), nil,
		[]string{"Our own checks, and other scanners' findings. They must be settled, and never change the grade."},
		func() (leaves []ui.Item) {
			for _, check := range checks {
				found := hitsOf[check]
				known, _ := grade.Lookup(check)
				name, detail := ui.Text(ui.Plain, cmp.Or(known.Title, string(check))), []string{found[0].Message, string(check)}
				leaves = append(leaves, s.leaf(string(check), 1, name, hitCount(found), detail, func() { s.showHits(found) }))
			}
			return leaves
		})
}

func hitCount(found []records.RuledFinding) ui.Line {
	switch {
	case len(found) == 0:
		return nil
	case slices.ContainsFunc(found, review.IsOpen):
		return ui.Text(ui.Warn, records.Count(len(found), "hit")+", open")
	}
	return ui.Text(ui.Faint, records.Count(len(found), "hit"))
}

func (s *Score) showHits(found []records.RuledFinding) {
	flow.ShowFinding(s.host, found[max(0, slices.IndexFunc(found, review.IsOpen))].ID)
}

func (s *Score) gradeLeaf(row grade.Row, found []records.RuledFinding) ui.Item {
	name, note := ui.Text(ui.Plain, row.Title), hitCount(found)
	stake := fmt.Sprintf("costs %d points", -row.Modifier)
	if row.Modifier > 0 {
		stake = fmt.Sprintf("adds %d points", row.Modifier)
	}
	if row.Cap != "" {
		stake += " and caps the grade at " + row.Cap
	}
	var points ui.Line
	detail := []string{row.Catches, "Found, it " + stake + ". Cannot see: " + row.CannotSee}
	switch {
	case row.Dismissed:
		points, note = ui.Textf(ui.Faint, "%+d", row.Points), ui.Text(ui.Good, "ruled false")
	case row.State == grade.Fired && row.Modifier < 0:
		name, points = name.As(ui.Strong), ui.Textf(ui.Bad, "%+d", row.Points)
		detail[1] = "It " + stake + ". Ruling its hits false takes it out of the reviewed grade."
	case row.State == grade.Fired:
		points = ui.Textf(ui.Good, "%+d", row.Points)
	case row.State == grade.NotAssessed:
		_, command, _ := strings.Cut(row.AssessedBy, "mcpadmit ")
		note = ui.Text(ui.Faint, "needs "+command)
		detail[1] = "Found, it " + stake + ". It is assessed by " + row.AssessedBy + "."
	}
	detail = append(detail, s.evidenceOn(row.ID, found))
	return s.leaf(string(row.ID), 1, name, ui.Join(note, points.Right(6)), detail, func() {
		if len(found) > 0 {
			s.showHits(found)
		} else {
			flow.Observe(s.host, row.ID, row.Catches)
		}
	})
}

// evidenceOn is a check's id, with what was seen of it.
func (s *Score) evidenceOn(check records.CheckID, found []records.RuledFinding) string {
	if len(found) > 0 {
		return string(check) + ": " + found[0].Message
	}
	for _, observation := range s.observations {
		if observation.Check == check {
			return string(check) + ": " + cmp.Or(observation.Note, observation.Source)
		}
	}
	return string(check)
}

func (s *Score) gatewayItems() []ui.Item {
	estimates := gateway.Estimates()
	return append(s.propertyItems(), s.branch("estimates", 0, false, ui.Text(ui.Faint, "Other gateways, as estimated"), nil, []string{estimates.Label}, func() (leaves []ui.Item) {
		for _, row := range estimates.Rows {
			properties := "P1 to P10: " + strings.Join(row.Properties[:], ", ")
			leaves = append(leaves, s.leaf(row.Gateway, 2, ui.Text(ui.Plain, row.Gateway), ui.Textf(ui.Faint, "%s, tier %d", row.Overall, row.Tier), []string{estimates.Label, properties}, nil))
		}
		return leaves
	})...)
}

func (s *Score) propertyItems() []ui.Item {
	result := s.state.Review.Scores.Gateway
	enter := func(proposed string) func() { return func() { flow.AssessGateway(s.host, proposed) } }
	if result == nil {
		return []ui.Item{s.leaf("assess", 0, ui.Text(ui.Accent, "→ Import or enter the enforcement point's results"), nil,
			[]string{"MCPSEC tests ten properties of a gateway. Results are entered once, and shown with every server that names it."}, enter(""))}
	}
	about := fmt.Sprintf("Tier %d, %s. Results missing: %d.", result.Tier, result.TierName, len(result.Missing))
	if result.ReportedScore != nil {
		about += fmt.Sprintf(" The harness's own figure is %g.", *result.ReportedScore)
	}
	var items []ui.Item
	for _, property := range result.Properties {
		name := ui.Text(ui.Plain, fmt.Sprintf("%-3s %s", property.ID, property.Name))
		columns := ui.Join(ui.Bar(s.width/6, 100, ui.Part{Role: ui.Good, Cell: "█", Amount: int(property.Score)}), ui.Textf(ui.Plain, " %3.0f%%", property.Score),
			ui.Textf(ui.Faint, "%g/%d", property.Earned, property.Weight).Right(9))
		if len(property.Tests) == 0 {
			items = append(items, s.leaf(property.ID, 1, name, columns, []string{about}, enter(property.ID+"=")))
			continue
		}
		items = append(items, s.branch(property.ID, 0, false, name, columns, []string{about}, func() (leaves []ui.Item) {
			for _, test := range property.Tests {
				role := map[gateway.Outcome]ui.Role{gateway.Passed: ui.Good, gateway.Failed: ui.Bad, gateway.Missing: ui.Warn}[test.Outcome]
				leaves = append(leaves, s.leaf(property.ID+test.ID, 2, ui.Text(ui.Plain, test.ID), ui.Text(role, string(test.Outcome)), []string{about}, enter(test.ID+"=")))
			}
			return leaves
		})...)
	}
	return items
}
