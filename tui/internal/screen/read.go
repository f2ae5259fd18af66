package screen

import (
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/readfirst"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// Read shows each definition whole, with its hidden characters and hits in place.
type Read struct {
	base
	// texts are in reading order. The one with no kind stands for the server as a whole.
	texts   []review.Text
	at, top int
	hits    hits
	pager   ui.Pager
	// shown and drawn are what the pager has, and all that its rows depend on.
	shown     records.Definition
	drawn     drawing
	rows      []ui.Line
	inList    bool
	asJSON    bool
	query     string
	repeats   map[string]int
	repeatsOf records.Hash
	// first is ranked once for each snapshot, which firstOf names.
	first   readFirst
	firstOf string
}

// NewRead makes the screen.
func NewRead(host ui.Host) *Read { return &Read{base: base{host: host}} }

// Show implements ui.Screen.
func (r *Read) Show(state ui.State) {
	place, other := r.Place(), r.state.Review == nil || r.state.Review.Server.Name != state.Review.Server.Name
	if r.state.Review != state.Review || r.state.Context != state.Context {
		r.state = state
		r.rank()
		r.texts = r.readingList()
		r.countRepeats()
	}
	if r.state = state; other {
		r.query, r.inList = "", state.Size.Wide()
	}
	if r.at = r.indexOf(place); r.at < 0 || other {
		r.at = max(0, slices.IndexFunc(r.texts, needsWork))
	}
	r.layOut()
}

func (r *Read) rank() {
	snapshot := r.context().Snapshot
	if snapshot == nil {
		return
	}
	if key := fmt.Sprint(r.state.Review.Server.Name, " ", r.state.Context, " ", snapshot.ID); key != r.firstOf {
		pinned := snapshot.Listing.Pinned()
		r.first, r.firstOf = readfirst.Few(readfirst.Of(pinned), len(pinned)), key
	}
}

// readingList puts texts with hits first, then the ranked ones, and keeps its order while they are settled.
func (r *Read) readingList() []review.Text {
	c, context := r.state.Review.Case, r.context()
	var whole review.Text
	for _, finding := range c.Findings {
		if finding.SHA256 == "" {
			whole.Findings = append(whole.Findings, finding)
		}
	}
	texts := make([]review.Text, 0, len(context.Texts)+1)
	for section := withHits; section <= notPinned; section++ {
		from := len(texts)
		for _, text := range context.Texts {
			if r.sectionOf(text) == section {
				texts = append(texts, text)
			}
		}
		if section == ranked {
			slices.SortFunc(texts[from:], func(a, b review.Text) int {
				return r.first.place(a.Definition) - r.first.place(b.Definition)
			})
		}
		if section == withHits && len(whole.Findings) > 0 {
			texts = append(texts, whole)
		}
	}
	return texts
}

func (r *Read) countRepeats() {
	snapshot := r.context().Snapshot
	if snapshot == nil {
		return
	}
	if set := r.state.Review.Sets[r.state.Context]; set != r.repeatsOf {
		var repeats map[string]int
		r.repeatsOf, r.repeats = set, nil
		r.host.Do(ui.Task{
			Run: func(*review.Workbench) (*review.Case, error) {
				repeats = repeatedText(snapshot.Listing.Of(records.KindTool))
				return nil, nil
			},
			Then: func() {
				if r.repeatsOf == set {
					r.repeats = repeats
					r.layOut()
				}
			},
		})
	}
}

func hasHits(text review.Text) bool { return len(text.Findings) > 0 }

func needsWork(text review.Text) bool {
	return text.Kind != "" && text.Unread() || slices.ContainsFunc(text.Findings, review.IsOpen)
}

func (r *Read) indexOf(item string) int {
	kind, name, _ := strings.Cut(item, " ")
	ref := records.Ref{Kind: records.Kind(kind), Name: name}
	return slices.IndexFunc(r.texts, func(text review.Text) bool { return text.Ref == ref && item != "" })
}

// Seek implements ui.Screen.
func (r *Read) Seek(target ui.Target) {
	has := func(text review.Text) bool {
		return slices.ContainsFunc(text.Findings, func(finding records.RuledFinding) bool { return finding.ID == target.Finding })
	}
	if at := slices.IndexFunc(r.texts, has); at >= 0 {
		r.open(at)
		r.hits.seek(target.Finding)
		r.revealHit()
	} else if at := r.indexOf(target.Item); at >= 0 {
		r.open(at)
	} else if target.Item == flow.FirstUnread {
		r.open(max(0, slices.IndexFunc(r.texts, needsWork)))
	}
}

// Place implements ui.Screen.
func (r *Read) Place() string {
	if len(r.texts) == 0 {
		return ""
	}
	return flow.TextItem(r.texts[r.at].Ref)
}

func (r *Read) open(at int) {
	r.at = ui.Clamp(at, len(r.texts))
	r.layOut()
}

// Commands implements ui.Screen.
func (r *Read) Commands() []ui.Command {
	if len(r.texts) == 0 {
		return nil
	}
	moves := ui.Moves("row", r.pager.Height()-1, r.pager.Scroll)
	if r.inList {
		moves = ui.Moves("tool", r.state.Size.Height-3, func(by int) { r.open(r.at + by) })
	}
	back := []ui.Command{{Action: ui.Back, Short: "end find", Help: "end the search", Do: func() { r.query = ""; r.layOut() }}}
	if r.query == "" {
		back = nil
	}
	return slices.Concat(
		[]ui.Command{{Action: ui.ReadOn, Short: "read on", Help: "page down; at the end, mark it read and open the next", Do: r.readOn}},
		back, r.hits.commands(&r.base, r.sameHitInText, r.revealHit),
		[]ui.Command{
			{Action: ui.NextHit, Short: "next hit", Help: "next hit, or next match of a search", Do: func() { r.nextHit(1) }},
			{Action: ui.PreviousHit, Help: "previous hit or match", Do: func() { r.nextHit(-1) }},
			{Action: ui.Exclude, Short: "leave out", Help: "leave it out, or put it back", Do: func() { r.exclude(r.texts[r.at]) }},
			{Action: ui.Pane, Short: "pane", Help: "switch between the list and the text", Do: func() { r.inList = !r.inList }},
			{Action: ui.Rewrite, Short: "rewrite", Help: "rewrite its description", Do: func() { r.rewrite(r.texts[r.at]) }},
			{Action: ui.Reclass, Short: "class", Help: "class what the tool does: read, change or delete", Do: r.reclass},
			{Action: ui.OtherView, Short: "JSON", Help: "show the JSON that was hashed, or the fields", Do: func() { r.asJSON = !r.asJSON; r.layOut() }},
			{Action: ui.Find, Short: "find", Help: "search names and text", Do: r.find},
			{Action: ui.Copy, Help: "copy it, with hidden characters as tokens", Do: func() { r.host.Copy(r.texts[r.at].Body) }},
			{Action: ui.Right, Help: "next tool", Do: func() { r.open(r.at + 1) }},
			{Action: ui.Left, Help: "previous tool", Do: func() { r.open(r.at - 1) }},
		}, moves)
}

// sameHitInText is the open hits on the same words of the text, such as one hidden character used often.
func (r *Read) sameHitInText(selected records.Finding) []records.RuledFinding {
	return slices.DeleteFunc(r.state.Review.Alike(selected), func(other records.RuledFinding) bool {
		return other.SHA256 != selected.SHA256 || other.Verdict != ""
	})
}

func (r *Read) readOn() {
	if !r.state.Size.Wide() && r.inList {
		r.inList = false
		return
	}
	text := r.texts[r.at]
	unread := text.Kind != "" && text.Unread()
	switch {
	case r.pager.PageOn():
		return
	case r.host.Held():
		r.host.Say(ui.Warn, "A held key marks nothing. Press it once for each text.")
		return
	case unread:
		r.mark("the read mark of "+text.Label(), func(w *review.Workbench, name string) (*review.Case, error) {
			return w.MarkRead(name, text.Definition)
		}, r.announceEnd)
		// The next text is shown at once; the save redraws the list when it is done.
		r.texts[r.at].Read = true
	}
	if next, found := nextWhere(r.texts, r.at, 1, needsWork); found {
		if r.open(next); !r.texts[next].Unread() && !unread {
			r.revealHit()
			r.askForVerdict()
		}
	} else if !unread {
		flow.NextStep(r.host)
	}
}

func (r *Read) announceEnd() {
	if !slices.ContainsFunc(r.texts, needsWork) {
		r.host.Say(ui.Good, "All of it is read and settled. %s goes on to the next step.", r.key(ui.ReadOn))
	}
}

func (r *Read) nextHit(direction int) {
	if r.query != "" {
		r.nextMatch(direction)
		return
	}
	if !r.hits.step(direction) {
		next, found := nextWhere(r.texts, r.at, direction, hasHits)
		if !found {
			r.host.Say(ui.Plain, "No rule matched in this context. Only reading can tell more.")
			return
		}
		r.open(next)
		if r.hits.at = 0; direction < 0 {
			r.hits.at = len(r.hits.findings) - 1
		}
	}
	r.revealHit()
}

func (r *Read) revealHit() {
	r.layOut()
	r.pager.Reveal(ui.HitSelected)
}

func (r *Read) find() {
	r.askQuery(r.query, func(query string) {
		r.query = query
		if query != "" && !r.matches(r.texts[r.at]) {
			r.nextMatch(1)
			return
		}
		r.layOut()
		r.pager.Reveal(ui.Match)
	})
}

func (r *Read) matches(text review.Text) bool { return hasText(text.Definition, r.query) }

// hasText searches a definition as it is shown, in fields or as JSON. The query is in lower case.
func hasText(definition records.Definition, query string) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), query) }
	return has(definition.Body) || strings.ContainsAny(query, `"\`) &&
		slices.ContainsFunc(definition.Fields(), func(field records.Field) bool { return has(field.Text) })
}

func (r *Read) nextMatch(direction int) {
	if r.pager.RevealBeyond(ui.Match, direction) {
		return
	}
	next, found := nextWhere(r.texts, r.at, direction, r.matches)
	if !found {
		r.host.Say(ui.Plain, "No text has %q.", r.query)
		next, r.query = r.at, ""
	}
	r.open(next)
	r.pager.Reveal(ui.Match)
}

func (r *Read) reclass() {
	if text := r.texts[r.at]; text.Kind == records.KindTool {
		r.save("the class of "+text.Name, func(w *review.Workbench, name string) (*review.Case, error) { return w.Reclass(name, text) }, nil)
	}
}
