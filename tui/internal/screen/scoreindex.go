package screen

import (
	"cmp"
	"fmt"
	"strings"

	"mcpadmit/scoring/index"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

const barLegend = "█ verified  ▒ documented  x failed  ? unknown"

func (s *Score) indexItems() []ui.Item {
	result := s.state.Review.Scores.Index
	about := fmt.Sprintf("%s · coverage %d%% · verified %d%% · catch-all %s", result.Cohort, result.Coverage, result.VerifiedShare, result.CatchAll)
	if result.Adaptation {
		about += " · adapted"
	}
	items := []ui.Item{{Rows: ui.Paragraphs(ui.Faint, about, s.width)}}
	for _, category := range result.Categories {
		items = append(items, s.branch(category.Name, 0, s.state.Size.Height >= 30, ui.Text(ui.Strong, category.Name), s.tally(category.Tally),
			[]string{s.bestGain(category), barLegend, "The index measures the safeguards that the provider demonstrates."},
			func() []ui.Item { return s.controlItems(category.Controls) })...)
	}
	items = append(items, s.branch("advanced", 0, false, ui.Text(ui.Strong, "Advanced assurance"), ui.Text(ui.Faint, "not scored"),
		[]string{"These controls are shown, and never change the score."}, func() []ui.Item { return s.controlItems(result.Advanced) })...)
	items = append(items, s.branch("release", 0, false, ui.Text(ui.Strong, "Identity, release and further checks"), ui.Text(ui.Faint, "not scored"),
		[]string{"Those that are required decide whether the server can be ranked."},
		func() []ui.Item {
			return append(s.checkItems(1, result.Release), s.checkItems(1, result.Additional)...)
		})...)
	if len(result.Unranked) == 0 {
		return items
	}
	return append(items, s.branch("unranked", 0, false, ui.Textf(ui.Warn, "Cannot be ranked (%d)", len(result.Unranked)), nil,
		[]string{result.Unranked[0].Message}, func() (leaves []ui.Item) {
			for _, obstacle := range result.Unranked {
				leaves = append(leaves, s.leaf(obstacle.Message, 1, ui.Text(ui.Plain, obstacle.Message), nil, []string{obstacle.Message}, nil))
			}
			return leaves
		})...)
}

// bestGain names the check of a category that would move the index most.
func (s *Score) bestGain(category index.CategoryResult) string {
	best, text := s.state.Review.Scores.Index.Score, ""
	for _, control := range category.Controls {
		for _, check := range control.Checks {
			if check.ScoreIfMet != nil && *check.ScoreIfMet > best {
				best = *check.ScoreIfMet
				text = fmt.Sprintf("Most to gain: %s, which would make the index %d.", check.Title, best)
			}
		}
	}
	return text
}

func points(earned, possible index.Points) ui.Line {
	if possible == 0 {
		return ui.Gap(8)
	}
	return ui.Join(ui.Textf(ui.Plain, "%s/%s", earned, possible).Right(6), ui.Gap(2))
}

func (s *Score) columnWidth() int { return max(20, s.width*3/10) }

func (s *Score) tally(t index.Tally) ui.Line {
	bar := ui.Bar(min(30, s.columnWidth()), int(t.Possible),
		ui.Part{Role: ui.Good, Cell: "█", Amount: int(t.Verified)}, ui.Part{Role: ui.Accent, Cell: "▒", Amount: int(t.Documented)},
		ui.Part{Role: ui.Bad, Cell: "x", Amount: int(t.Failed)}, ui.Part{Role: ui.Faint, Cell: "?", Amount: int(t.Unknown)})
	if t.Possible == 0 {
		bar = ui.Text(ui.Faint, "n/a")
	}
	return ui.Join(points(t.Earned, t.Possible), bar.Fit(s.columnWidth()))
}

func (s *Score) controlItems(controls []index.ControlResult) (items []ui.Item) {
	for _, control := range controls {
		name := ui.Text(ui.Plain, control.Title)
		if len(control.Checks) == 1 {
			items = append(items, s.checkItem(2, name, control.Checks[0]))
			continue
		}
		items = append(items, s.branch(control.ID, 1, true, name, s.tally(control.Tally), []string{control.ID + " " + control.Title, barLegend},
			func() []ui.Item { return s.checkItems(3, control.Checks) })...)
	}
	return items
}

func (s *Score) checkItems(depth int, checks []index.CheckResult) (items []ui.Item) {
	for _, check := range checks {
		items = append(items, s.checkItem(depth, ui.Text(ui.Plain, check.Title), check))
	}
	return items
}

func (s *Score) checkItem(depth int, name ui.Line, check index.CheckResult) ui.Item {
	r := s.state.Review
	_, source, _ := strings.Cut(check.Source, "://")
	evidence := ui.Spread(ui.Join(stateWord(check.State).Fit(11), ui.Text(ui.Faint, cmp.Or(source, check.Source))), ui.Text(ui.Faint, age(check.ObservedAt, r.At)), s.columnWidth())
	needs := "This check needs " + check.Needs + "."
	effect := needs
	if check.ScoreIfMet != nil {
		effect = fmt.Sprintf("Met, it moves the index from %d to %d. It needs %s.", r.Scores.Index.Score, *check.ScoreIfMet, check.Needs)
	}
	seen := strings.TrimSpace(strings.Join([]string{check.Note, check.Reason.Text()}, "  "))
	detail := []string{effect, seen, check.Source}
	if check.ScoreIfMet == nil && seen != "" {
		detail = []string{seen, check.Source, needs}
	}
	detail = append(detail, string(check.ID))
	return s.leaf(string(check.ID), depth, name, ui.Join(points(check.Earned, check.Possible), evidence), detail, func() { flow.Observe(s.host, check.ID, needs) })
}
