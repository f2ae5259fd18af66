package screen

import (
	"slices"
	"strconv"
	"strings"

	"mcpadmit/records"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// Score shows the three scores, each down to its single checks.
type Score struct {
	base
	tab   scoreTab
	menus [3]ui.Menu
	// toggled holds the keys of the branches that the reviewer opened or closed.
	toggled      map[string]bool
	width        int
	observations []records.Observation
}

type scoreTab int

const (
	gradeTab scoreTab = iota
	indexTab
	gatewayTab
)

// NewScore makes the screen.
func NewScore(host ui.Host) *Score { return &Score{base: base{host: host}, toggled: map[string]bool{}} }

// Show implements ui.Screen.
func (s *Score) Show(state ui.State) {
	if s.state.Review != nil && s.state.Review.Server.Name != state.Review.Server.Name {
		s.menus = [3]ui.Menu{}
	}
	s.state, s.observations = state, state.Review.Observations()
	s.layOut()
}

// Seek implements ui.Screen.
func (s *Score) Seek(target ui.Target) {
	tab, key, _ := strings.Cut(target.Item, " ")
	if number, err := strconv.Atoi(tab); err == nil {
		s.tab = scoreTab(ui.Clamp(number, len(s.menus)))
		s.layOut()
		s.menu().Seek(key)
	}
}

// Place implements ui.Screen.
func (s *Score) Place() string { return strconv.Itoa(int(s.tab)) + " " + s.menu().Current().Key }

func (s *Score) menu() *ui.Menu { return &s.menus[s.tab] }

// Commands implements ui.Screen.
func (s *Score) Commands() []ui.Command {
	turn := func(by int) func() {
		return func() {
			s.tab = scoreTab((int(s.tab) + by + len(s.menus)) % len(s.menus))
			s.layOut()
		}
	}
	importer := ui.Command{Action: ui.Import, Short: "import scan", Help: "import another scanner's report", Do: func() { flow.ImportReport(s.host) }}
	if s.tab == gatewayTab {
		importer = ui.Command{Action: ui.Import, Short: "import results", Help: "import or enter MCPSEC results", Do: func() { flow.AssessGateway(s.host, "") }}
	}
	return append([]ui.Command{
		{Action: ui.Select, Short: "open", Help: "unfold, go to a check's hits, or enter evidence", Do: s.menu().Choose},
		{Action: ui.Pane, Short: "next score", Help: "next score", Do: turn(1)},
		{Action: ui.Relist, Short: "collect", Help: "collect evidence from the endpoint, registries and documentation", Do: func() { flow.Collect(s.host, nil) }},
		importer,
		{Action: ui.Exclude, Help: "withdraw the evidence that a reviewer entered on this check", Do: func() { flow.Withdraw(s.host, s.menu().Current().Key) }},
		{Action: ui.Right, Help: "next score", Do: turn(1)},
		{Action: ui.Left, Help: "previous score", Do: turn(-1)},
	}, ui.Moves("row", s.state.Size.Height/2, s.menu().Move)...)
}

func (s *Score) areas() (tree, detail ui.Size) {
	size := s.state.Size
	size.Height -= 2
	return stack(size, 6+size.Height/28)
}

func (s *Score) layOut() {
	size, _ := s.areas()
	s.width = size.Inside().Width
	s.menu().Set([]func() []ui.Item{s.gradeItems, s.indexItems, s.gatewayItems}[s.tab](), size.Inside().Height)
}

// leaf is a row of the tree: a name at some depth, with columns on the right.
func (s *Score) leaf(key string, depth int, name, columns ui.Line, detail []string, do func()) ui.Item {
	item := ui.Item{Key: key, Do: do, Rows: []ui.Line{ui.Spread(ui.Join(ui.Gap(2*depth), name), columns, s.width-2)}}
	for i, text := range slices.DeleteFunc(detail, func(text string) bool { return text == "" }) {
		role := ui.Faint
		if i == 0 {
			role = ui.Plain
		}
		item.Detail = append(item.Detail, ui.Paragraphs(role, text, s.width)...)
	}
	return item
}

// branch is a row that folds, followed by its children if it is open.
func (s *Score) branch(key string, depth int, open bool, name, columns ui.Line, detail []string, children func() []ui.Item) []ui.Item {
	arrow := "▸ "
	if open = open != s.toggled[key]; open {
		arrow = "▾ "
	}
	items := []ui.Item{s.leaf(key, depth, ui.Join(ui.Text(ui.Accent, arrow), name), columns, detail, func() {
		s.toggled[key] = !s.toggled[key]
		s.layOut()
	})}
	if open {
		items = append(items, children()...)
	}
	return items
}

// View implements ui.Screen.
func (s *Score) View() []ui.Line {
	r, width := s.state.Review, s.state.Size.Width
	size, detailSize := s.areas()
	caution := ui.Text(ui.Faint, " No score approves a server, or says that it is safe.")
	if len(r.Blockers) > 0 {
		caution = ui.Join(ui.Text(ui.Bad, " Cannot sign, whatever the scores: "), ui.Text(ui.Plain, r.Blockers[0].Message))
	}
	gateway := ui.Text(ui.Plain, "Gateway not assessed")
	if result := r.Scores.Gateway; result != nil {
		gateway = ui.Textf(ui.Plain, "Gateway %g, tier %d", result.Score, result.Tier)
	}
	grade := ui.Text(ui.Plain, "Grade "+band(r.Scores.Grade.Grade))
	if !r.Row.Captured {
		grade = ui.Text(ui.Plain, "Grade: not captured")
	}
	tabs := []ui.Line{grade, ui.Textf(ui.Plain, "Index %d/100", r.Scores.Index.Score), gateway}
	if !r.Scores.Index.Assessed() {
		tabs[indexTab] = ui.Text(ui.Plain, "Index not assessed")
	}
	for i, tab := range tabs {
		if tabs[i] = ui.Join(ui.Gap(1), tab, ui.Gap(1)); scoreTab(i) == s.tab {
			tabs[i] = ui.Join(ui.Text(ui.Plain, "["), tab, ui.Text(ui.Plain, "]")).As(ui.Selected)
		}
	}
	tree := s.menu().Panel(s.width, true)
	tree.Title, tree.Note = s.heading()
	return slices.Concat([]ui.Line{caution.Fit(width), ui.Join(ui.Gap(1), ui.Separated(ui.Gap(2), tabs...)).Fit(width)},
		tree.Draw(size), ui.Panel{Rows: s.menu().Current().Detail}.Draw(detailSize))
}

func (s *Score) heading() (name, note ui.Line) {
	scores := s.state.Review.Scores
	switch s.tab {
	case gradeTab:
		if !s.state.Review.Row.Captured {
			return title(scores.Grade.Algorithm), ui.Textf(ui.Plain, "%d not assessed", scores.Grade.NotAssessed)
		}
		return title(scores.Grade.Algorithm), ui.Textf(ui.Plain, "reviewed %s · %d not assessed", band(scores.Grade.Reviewed), scores.Grade.NotAssessed)
	case indexTab:
		index := scores.Index
		if !index.Assessed() {
			return title("Safeguards, by Durin v2"), ui.Textf(ui.Warn, "no evidence yet: %s collects it", s.key(ui.Relist))
		}
		return title("Safeguards, by Durin v2"), ui.Textf(ui.Plain, "%s of %d points · %s confidence", index.EarnedPoints, index.ApplicablePoints, index.Confidence)
	default:
		return title("MCPSEC"), ui.Text(ui.Plain, s.state.Review.Gateway())
	}
}

func stateWord(state records.State) ui.Line {
	role := map[records.State]ui.Role{records.StateVerified: ui.Good, records.StateDocumented: ui.Accent, records.StateFailed: ui.Bad, records.StateUnknown: ui.Warn}[state]
	if state == records.StateNotApplicable {
		return ui.Text(ui.Faint, "n/a")
	}
	return ui.Text(role, string(state))
}
