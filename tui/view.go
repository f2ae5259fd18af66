package tui

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/spinner"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/screen"
	"mcpadmit/tui/internal/ui"
)

// Two rows above the screen and two below it are the root's.
const chromeRows = 4

var smallest = ui.Size{Width: 50, Height: 14}

func bodySize(terminal ui.Size) ui.Size {
	return ui.Size{Width: terminal.Width, Height: terminal.Height - chromeRows}
}

func (r *root) View() string {
	defer r.rescue()
	if !r.sized || r.crashed() != nil {
		return "" // Rows that were drawn for a guessed size would count as seen.
	}
	width, height := r.state.Size.Width, r.state.Size.Height+chromeRows
	if width < smallest.Width || height < smallest.Height {
		return r.theme.Render(tooSmall(width, height))
	}
	rows := slices.Concat([]ui.Line{r.tabs(width), r.subject(width)}, r.screen().View(), r.footer(width))
	if top := r.topDialog(); top != nil {
		rows = ui.Overlay(rows, top.View(ui.Size{Width: width, Height: height}))
	}
	return r.theme.Render(rows)
}

func tooSmall(width, height int) []ui.Line {
	rows := make([]ui.Line, max(height, 0))
	copy(rows, ui.Textf(ui.Warn, "mcpadmit needs %d by %d cells; enlarge the window.", smallest.Width, smallest.Height).Wrap(width))
	for i, row := range rows {
		rows[i] = row.Fit(width)
	}
	return rows
}

func (r *root) tabs(width int) ui.Line {
	line := ui.Text(ui.Heading, " mcpadmit ")
	if !r.state.Size.Wide() && r.workbench != nil { // Who is acting matters more.
		line = nil
	}
	for id := ui.Queue; id <= ui.Code && r.workbench != nil; id++ {
		switch key := r.keys.Name(id.Action()); {
		case id == r.current && r.theme.Colourless:
			line = ui.Join(line, ui.Textf(ui.Selected, "[%s %s]", key, id))
		case id == r.current:
			line = ui.Join(line, ui.Textf(ui.Selected, " %s %s ", key, id))
		default:
			line = ui.Join(line, ui.Textf(ui.Faint, " %s ", key), ui.Textf(ui.Plain, "%s ", id))
		}
	}
	actor, room := r.state.Actor, width-line.Width()-2
	if len(actor) > room {
		actor, _, _ = strings.Cut(actor, "@")
	}
	return ui.Spread(line, ui.Text(ui.Accent, actor+" ").Clip(max(room, 0)), width)
}

var dot = ui.Text(ui.Faint, " · ")

// subject says what the screen is about.
func (r *root) subject(width int) ui.Line {
	shown := r.state.Review
	switch {
	case r.workbench == nil:
		return ui.Text(ui.Faint, " A request for the domain owner's sign-off").Fit(width)
	case r.current == ui.Queue:
		return ui.Join(ui.Gap(1), screen.Tally(r.state.Rows)).Fit(width)
	case r.newer != nil:
		return ui.Textf(ui.Banner, " The server's text has changed. This is the earlier one; %s shows the new.", r.keys.Name(ui.LoadNew)).Fit(width).As(ui.Banner)
	}
	parts := []ui.Line{ui.Text(ui.Strong, shown.Server.Name), screen.StatusWord(shown.Status())}
	if shown.Upgrading() {
		candidate, _ := shown.Server.Launch.Package()
		parts = append(parts, ui.Text(ui.Warn, "reviewing "+candidate.Version))
	}
	var snapshot ui.Line
	for i, context := range shown.Contexts {
		if context.Label != r.state.Context {
			continue
		}
		if len(shown.Contexts) > 1 {
			parts = append(parts, ui.Join(ui.Text(ui.Accent, context.Label), ui.Textf(ui.Faint, " (%d of %d, %s)", i+1, len(shown.Contexts), r.keys.Name(ui.NextContext))))
		}
		if !context.Admitted {
			parts = append(parts, ui.Text(ui.Warn, "left out"))
		}
		if s := context.Snapshot; s != nil && r.state.Size.Wide() {
			snapshot = ui.Dotted(ui.Textf(ui.Faint, "%s %s", s.Source, s.CapturedAt.Format("2 Jan 15:04 MST")),
				ui.Text(ui.Faint, s.ProtocolVersion), ui.Textf(ui.Faint, "set %s ", shown.Sets[context.Label].Short()))
		} else if s != nil {
			snapshot = ui.Textf(ui.Faint, "%s · set %s ", s.Source, shown.Sets[context.Label].Short())
		}
	}
	return ui.Spread(ui.Join(ui.Gap(1), ui.Dotted(parts...)), snapshot, width)
}

// footer is the status and the keys. A message that is long, or comes during a job, takes the
// keys' row until the next key.
func (r *root) footer(width int) []ui.Line {
	switch {
	case r.job != nil && r.message != nil:
		return []ui.Line{r.status(width), ui.Join(ui.Gap(1), r.message).Fit(width)}
	case r.message.Width() >= width:
		rows := ui.Hanging(ui.Gap(1), r.message, width)
		return []ui.Line{rows[0].Fit(width), ui.Join(rows[1:]...).Fit(width)}
	}
	return []ui.Line{r.status(width), r.hints(width)}
}

func (r *root) status(width int) ui.Line {
	frames := spinner.MiniDot.Frames
	spin := ui.Text(ui.Accent, " "+frames[time.Now().UnixMilli()/spinnerPeriod.Milliseconds()%int64(len(frames))]+" ")
	switch {
	case r.job != nil:
		line := ui.Join(spin, ui.Text(ui.Strong, r.job.title))
		if progress := r.job.progress.Load(); progress != nil {
			line = ui.Join(line, dot, ui.Text(ui.Plain, *progress))
		}
		elapsed := ui.Textf(ui.Faint, "%ds  ", int(time.Since(r.job.startedAt).Seconds()))
		return ui.Spread(line, ui.Join(elapsed, ui.Hint(r.keys.Name(ui.Back), "cancel ")), width)
	case r.savingSlowly():
		return ui.Join(spin, ui.Text(ui.Plain, "Waiting for the database")).Fit(width)
	case r.message != nil:
		return ui.Join(ui.Gap(1), r.message).Fit(width)
	case r.current == ui.Queue || r.state.Review == nil:
		return ui.Gap(width)
	}
	return ui.Spread(ui.Join(ui.Gap(1), totals(r.state.Review, r.state.Size.Wide())), ui.Join(verdict(r.state.Review), ui.Gap(1)), width)
}

// totals is the same on every screen, and moves with each step.
func totals(shown *ui.Review, wide bool) ui.Line {
	if !slices.ContainsFunc(shown.Contexts, func(context review.ContextReview) bool { return context.Snapshot != nil }) {
		return ui.Text(ui.Warn, "not captured yet")
	}
	p := shown.Progress
	read, hits := ui.Textf(ui.Plain, "read %d/%d", p.Read, p.Texts), ui.Textf(ui.Plain, "%d open", p.Open+p.OpenChecks)
	if p.Open+p.OpenChecks > 0 {
		hits = hits.As(ui.Warn)
	}
	if wide {
		read = ui.Join(ui.Bar(8, p.Texts, ui.Part{Role: ui.Good, Cell: "━", Amount: p.Read}), ui.Gap(1), read)
		hits = ui.Join(ui.Text(ui.Plain, "hits: "), hits, ui.Textf(ui.Plain, ", %d true, %d false", p.Confirmed+p.Accepted, p.FalsePositive))
	}
	index := ui.Textf(ui.Plain, "index %d", shown.Scores.Index.Score)
	switch {
	case shown.Scores.Index.Assessed():
	case wide:
		index = ui.Text(ui.Faint, "index not assessed")
	default:
		index = nil
	}
	return ui.Dotted(read, hits, screen.GradeWords(*shown.Scores.Grade, wide), index)
}

func verdict(shown *ui.Review) ui.Line {
	switch status := shown.Review.Status; {
	case status == records.StatusApproved:
		return screen.StatusWord(shown.Status())
	case status == records.StatusRejected:
		return screen.StatusWord(status)
	case len(shown.Blockers) > 0:
		return ui.Text(ui.Bad, records.Count(len(shown.Blockers), "blocker"))
	case status == records.StatusAwaitingSignOff:
		return ui.Text(ui.Accent, "owner to sign")
	}
	return ui.Text(ui.Good, "ready to sign")
}

func (r *root) hints(width int) ui.Line {
	last := ui.Join(r.keys.Hints(r.lastCommands(), width), ui.Gap(1))
	global := r.unshadowed()
	commands := slices.Concat(r.screen().Commands(), global[:len(global)-len(r.lastCommands())])
	return ui.Spread(ui.Join(ui.Gap(1), r.keys.Hints(commands, width-last.Width()-3)), last, width)
}
