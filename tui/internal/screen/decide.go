package screen

import (
	"slices"
	"strconv"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// Decide walks the reviewer through the five questions.
type Decide struct {
	base
	questions []review.Question
	// at indexes the question that is open.
	at   int
	menu ui.Menu
}

// NewDecide makes the screen.
func NewDecide(host ui.Host) *Decide { return &Decide{base: base{host: host}} }

// Show implements ui.Screen.
func (d *Decide) Show(state ui.State) {
	other := d.state.Review == nil || d.state.Review.Server.Name != state.Review.Server.Name
	d.state, d.questions = state, state.Review.Questions(state.Context)
	if d.layOut(); other {
		d.open(max(0, slices.IndexFunc(d.questions, isOpen)))
	}
}

func isOpen(question review.Question) bool {
	return question.Answer == nil || len(question.Blockers) > 0
}

// Seek implements ui.Screen.
func (d *Decide) Seek(target ui.Target) {
	number, key, _ := strings.Cut(target.Item, " ")
	if question, err := strconv.Atoi(number); err == nil {
		d.open(question - 1)
		d.seekInput(review.InputID(key))
	}
}

// seekInput puts the cursor on an input, or on the step that fills it in.
func (d *Decide) seekInput(input review.InputID) bool {
	return input == review.InputPackageDigest && len(d.questions[d.at].Blockers) > 0 && d.menu.Seek("collect") || d.menu.Seek(string(input))
}

// Place implements ui.Screen.
func (d *Decide) Place() string {
	return flow.QuestionItem(d.at+1, review.InputID(d.menu.Current().Key))
}

// open shows a question, with the cursor on what it needs next.
func (d *Decide) open(at int) {
	d.at, d.menu = ui.Clamp(at, len(d.questions)), ui.Menu{}
	d.layOut()
	question := d.questions[d.at]
	if question.Answer == nil {
		if question.Number == 3 && len(d.state.Review.Contexts) < 2 { // With one context there is one list.
			d.menu.Seek(optionKey(slices.IndexFunc(question.Options, func(option review.Option) bool { return !option.Yes })))
		}
		return
	}
	d.menu.Seek(optionKey(slices.IndexFunc(question.Options, func(option review.Option) bool { return chosen(question, option) })))
	for _, blocker := range question.Blockers {
		if d.seekInput(blocker.Input) {
			return
		}
	}
}

func optionKey(index int) string { return "option" + strconv.Itoa(index) }

func chosen(question review.Question, option review.Option) bool {
	return question.Answer != nil && *question.Answer == option.Yes && !option.Rejects
}

// Commands implements ui.Screen.
func (d *Decide) Commands() []ui.Command {
	return append([]ui.Command{
		{Action: ui.Select, Short: "select", Help: "give this answer, or fill in this field", Do: d.choose},
		{Action: ui.Pane, Short: "next question", Help: "next question, and round again", Do: func() { d.open((d.at + 1) % len(d.questions)) }},
		{Action: ui.Right, Help: "next question", Do: func() { d.open(d.at + 1) }},
		{Action: ui.Left, Help: "previous question", Do: func() { d.open(d.at - 1) }},
	}, ui.Moves("choice", d.state.Size.Height/2, d.menu.Move)...)
}

func (d *Decide) choose() {
	if !d.host.Held() {
		d.menu.Choose()
	}
}

func (d *Decide) areas() (path, question, detail ui.Size) {
	size := d.state.Size
	if size.Wide() {
		path, question = columns(size, min(44, size.Width*2/5))
	} else {
		path, question = ui.Size{Width: size.Width, Height: 1}, ui.Size{Width: size.Width, Height: size.Height - 1}
	}
	question, detail = stack(question, 4+size.Height/30)
	return path, question, detail
}

func (d *Decide) layOut() {
	_, size, _ := d.areas()
	inside := size.Inside()
	for spacing := withHeadings; spacing <= answersFirst; spacing++ {
		if d.menu.Set(d.items(inside.Width, spacing), inside.Height); d.menu.Rows() <= inside.Height {
			return
		}
	}
}

// spacing is how much room the parts of a question take. The first that fits is used.
type spacing int

const (
	withHeadings spacing = iota
	withGaps
	tight
	// answersFirst scrolls, so the answers come before the evidence, and any inputs straight after its alarms.
	answersFirst
)

func (d *Decide) items(width int, spacing spacing) []ui.Item {
	question := d.questions[d.at]
	items := []ui.Item{{Rows: ui.Paragraphs(ui.Strong, question.Text, width)}}
	section := func(name string, more ...ui.Item) {
		if len(more) > 0 && spacing == withHeadings {
			items = append(items, blankItem, heading(name))
		} else if len(more) > 0 && spacing == withGaps {
			items = append(items, blankItem)
		}
		items = append(items, more...)
	}
	early, late := question.Evidence, []review.Fact(nil)
	if calm := slices.IndexFunc(early, func(fact review.Fact) bool { return !fact.Alarm }); spacing == answersFirst && calm >= 0 && len(question.Inputs) > 0 {
		early, late = early[:calm], early[calm:]
	}
	evidence, rest := ui.Item{Rows: dialog.FactRows(early, width)}, ui.Item{Rows: dialog.FactRows(late, width)}
	if question.Number == 2 {
		rest.Rows = append(rest.Rows, publisherRows(d.state.Review, width)...)
	}
	if spacing == answersFirst {
		section("Answer", d.optionItems(question, width)...)
		section("Evidence", evidence)
	} else {
		section("Evidence", evidence, rest)
		section("Answer", d.optionItems(question, width)...)
		rest.Rows = nil
	}
	var details, blockers []ui.Item
	for _, input := range question.Inputs {
		details = append(details, inputItem(input, width, func() { flow.Enter(d.host, input, d.advance) }))
		if input.ID == review.InputSandbox {
			details = append(details, d.grantItems(question.Grants, width)...)
		}
	}
	details = append(details, d.stepItems(question, width)...)
	for _, blocker := range question.Blockers {
		if blocker.Code != review.BlockerUnanswered && blocker.Code != review.BlockerMissingInput {
			blockers = append(blockers, ui.Item{Rows: ui.Hanging(ui.Text(ui.Bad, "✗ "), ui.Text(ui.Warn, blocker.Message), width)})
		}
	}
	if spacing == answersFirst { // Below the details they would be out of sight.
		details, blockers = append(blockers, details...), nil
	}
	section("Details", details...)
	section("Blocks signing", blockers...)
	section("Warnings", warningItems(question.Warnings, width)...)
	return append(items, rest)
}

func (d *Decide) optionItems(question review.Question, width int) (items []ui.Item) {
	for i, option := range question.Options {
		row, detail := ui.Text(ui.Plain, "( ) "+option.Label), option.Consequence
		switch {
		case chosen(question, option) && question.Prefilled:
			row = ui.Join(ui.Text(ui.Good, "(•) "+option.Label), ui.Text(ui.Faint, "  prefilled from the facts"))
		case chosen(question, option):
			row = ui.Text(ui.Good, "(•) "+option.Label)
		case option.Unavailable != "":
			row, detail = ui.Text(ui.Faint, "(-) "+option.Label), "Unavailable: "+option.Unavailable+"."
		}
		items = append(items, ui.Item{
			Key: optionKey(i), Rows: row.Wrap(width - 2), Detail: ui.Paragraphs(ui.Plain, detail, width), Do: func() { d.answer(question, option) },
		})
	}
	return items
}

// stepItems are the things to do, besides answering, that a question calls for.
func (d *Decide) stepItems(question review.Question, width int) (items []ui.Item) {
	r := d.state.Review
	step := func(key string, row ui.Line, detail string, do func()) {
		items = append(items, ui.Item{Key: key, Rows: row.Wrap(width - 2), Detail: ui.Paragraphs(ui.Plain, detail, width), Do: do})
	}
	link := func(text string) ui.Line { return ui.Text(ui.Accent, "→ "+text) }
	if _, packaged := r.Server.Launch.Package(); (packaged || !r.Server.Launch.Local()) && (question.Number == 2 || question.Number == 5) {
		step("collect", link("Collect evidence"), "Asks its endpoint, the registries and OSV, over the network. That also gives a package's digest.",
			func() { flow.Collect(d.host, nil) })
	}
	switch {
	case question.Number == 2 && r.Lockable() && r.Code == nil:
		step("lock", link("Lock its code"), "Downloads every package and pins it by digest. None of it runs.", func() { flow.Lock(d.host) })
	case question.Number == 3:
		for _, context := range r.Contexts {
			if len(r.Contexts) > 1 || !context.Admitted {
				step("admit "+context.Label, ui.Join(checkbox(context.Admitted), ui.Text(ui.Plain, "Admit context "+context.Label)),
					"A context that is left out is neither read, served nor monitored. Admitting it later takes a new record.", func() {
						d.save("context "+context.Label, func(w *review.Workbench, name string) (*review.Case, error) {
							return w.Admit(name, context.Label, !context.Admitted)
						}, nil)
					})
			}
		}
		step("capture", link("Capture a context"), "Lists the server with another role's credential, or reads saved replies.", func() { flow.CaptureContext(d.host) })
	case question.Number >= 4:
		if question.Number == 5 && (r.Code != nil || r.Lockable()) {
			step("code", link("Read the code"), "Opens the Code screen, with each item at its file and line.", func() { d.host.Go(ui.Target{Screen: ui.Code}) })
		}
		step("read", link("Read the text"), "Opens the reader, where hits are settled and tools are left out.", func() { d.host.Go(ui.Target{Screen: ui.Read}) })
	}
	return items
}

func (d *Decide) answer(question review.Question, option review.Option) {
	label := d.state.Context
	switch {
	case option.Rejects:
		flow.Reject(d.host)
	case option.Unavailable != "":
		d.host.Say(ui.Warn, "That answer is unavailable: %s.", option.Unavailable)
	default:
		d.save("question "+strconv.Itoa(question.Number), func(w *review.Workbench, name string) (*review.Case, error) {
			return w.Answer(name, label, question.Number, option.Yes)
		}, d.advance)
	}
}

// advance goes on once the question needs nothing more, and until then asks for what it needs.
func (d *Decide) advance() {
	question := d.questions[d.at]
	if len(question.Grants) > 0 && d.menu.Current().Key == string(review.InputSandbox) {
		d.menu.Move(1)
		d.host.Say(ui.Plain, "Tick what it needs, then press %s for the next step.", d.key(ui.NextStep))
		return
	}
	if !isOpen(question) {
		if r := d.state.Review; r.Review.Status == records.StatusDraft && (len(r.Blockers) == 0 || !r.Blockers[0].NeedsCapture()) {
			if flow.NextStep(d.host); question.Number < 3 && r.ListsDiffer() {
				d.host.Say(ui.Plain, "Lists differ by context. To skip one, leave it out under question 3 of Decide.")
			}
		}
		return
	}
	answered := d.menu.Current().Key
	if d.open(d.at); len(question.Blockers) > 0 && question.Blockers[0].Code == review.BlockerMissingInput && answered != string(question.Blockers[0].Input) {
		if d.menu.Current().Key != "collect" { // That uses the network, so it waits to be asked.
			d.menu.Choose()
		}
	}
}

// View implements ui.Screen.
func (d *Decide) View() []ui.Line {
	path, size, detailSize := d.areas()
	question := d.questions[d.at]
	panel := d.menu.Panel(size.Inside().Width, true)
	panel.Title = title(strconv.Itoa(question.Number) + " " + question.Title)
	if question.Number >= 4 && d.state.Review.ListsDiffer() {
		panel.Note = ui.Text(ui.Accent, "for context "+d.state.Context)
	}
	detail := ui.Panel{Title: ui.Text(ui.Faint, "About this"), Rows: d.menu.Current().Detail}
	if strings.HasPrefix(d.menu.Current().Key, "option") {
		detail.Title = title("If you choose this")
	}
	right := append(panel.Draw(size), detail.Draw(detailSize)...)
	if !d.state.Size.Wide() {
		return append([]ui.Line{d.strip().Fit(path.Width)}, right...)
	}
	return ui.Beside(ui.Panel{Title: title("Path"), Rows: d.tree(path.Inside())}.Draw(path), right)
}

func (d *Decide) stepMark(i int) ui.Line {
	if question := d.questions[i]; question.Answer != nil && len(question.Blockers) > 0 {
		return ui.Text(ui.Warn, "[!] ")
	}
	return checkbox(!isOpen(d.questions[i]))
}

// strip is the path on one row.
func (d *Decide) strip() (strip ui.Line) {
	for i, name := range []string{"Enforced", "Local", "Varies", "Steers", "Undeclared"} {
		label := ui.Text(ui.Faint, name)
		if answer := d.questions[i].Answer; answer != nil && d.state.Size.Width >= 80 {
			label = ui.Text(ui.Plain, name+map[bool]string{true: ":Y", false: ":N"}[*answer])
		}
		if i == d.at {
			label = label.As(ui.Selected)
		}
		strip = ui.Join(strip, ui.Gap(2), d.stepMark(i), label)
	}
	return strip
}

func (d *Decide) tree(size ui.Size) (rows []ui.Line) {
	for i, question := range d.questions {
		name, stem := ui.Textf(ui.Plain, "%d %s", question.Number, question.Title), ui.Text(ui.Faint, "   │  ")
		if i == d.at {
			name = name.As(ui.Heading)
		}
		rows = append(rows, ui.Cursored(ui.Join(d.stepMark(i), name), i == d.at, false, size.Width))
		switch {
		case question.Answer != nil:
			rows = append(rows, ui.Join(stem, ui.Text(ui.Good, question.Outcome)))
		case size.Height >= 24:
			for _, option := range question.Options {
				rows = append(rows, ui.Join(stem, ui.Text(ui.Faint, option.Label)))
			}
		}
		rows = append(rows, stem)
	}
	return append(rows, ui.Join(ui.Gap(2), checkbox(d.state.Review.Review.Status == records.StatusApproved), ui.Text(ui.Plain, "Two sign-offs and an expiry")))
}
