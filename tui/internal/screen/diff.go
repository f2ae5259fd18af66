package screen

import (
	"fmt"
	"slices"
	"strconv"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/drift"
	"mcpadmit/tui/internal/dialog"
	"mcpadmit/tui/internal/flow"
	"mcpadmit/tui/internal/ui"
)

// Diff shows what changed between two listings, one decision at a time.
type Diff struct {
	base
	// from and to are empty for approved against live.
	from, to   review.Version
	comparedOf comparisonKey
	comparison review.Comparison
	changes    []change
	problem    error

	at, top int
	hits    hits
	pager   ui.Pager
	rows    []ui.Line
	drawn   string
	inList  bool
	unified bool
	query   string
}

type comparisonKey struct {
	context       string
	from, to      review.Version
	basis, record records.Hash
}

// change is a group with the word diff of each of its fields.
type change struct {
	drift.Group
	spans [][2][]drift.Span
	// first holds the sentence to read first, if this change brings one.
	first readFirst
}

// NewDiff makes the screen.
func NewDiff(host ui.Host) *Diff { return &Diff{base: base{host: host}} }

// Show implements ui.Screen.
func (d *Diff) Show(state ui.State) {
	d.state = state
	c := state.Review.Case
	basis := c.Basis()
	// Versions that were picked earlier must not hide new drift, or a new context.
	if basis != d.comparedOf.basis || c.Review.InForce != d.comparedOf.record {
		if d.from, d.to = "", ""; c.Record == nil && len(c.Contexts) > 1 {
			d.from, d.to = review.Version(c.Contexts[0].Label), review.Version(c.Contexts[1].Label)
		}
	}
	key := comparisonKey{state.Context, d.from, d.to, basis, c.Review.InForce}
	if key != d.comparedOf {
		d.compare(c, key)
	}
	d.layOut()
}

func (d *Diff) compare(c *review.Case, key comparisonKey) {
	d.comparedOf, d.comparison, d.changes, d.problem = key, review.Comparison{}, nil, nil
	d.pager.Reset()
	var comparison review.Comparison
	var changes []change
	var problem error
	d.host.Do(ui.Task{
		Run: func(w *review.Workbench) (*review.Case, error) {
			comparison, problem = w.Compare(c, key.context, key.from, key.to)
			for _, group := range comparison.Groups {
				changes = append(changes, withSpans(group))
			}
			rankChanges(changes, comparison)
			return nil, nil
		},
		Then: func() {
			if key == d.comparedOf {
				d.comparison, d.changes, d.problem, d.drawn = comparison, changes, problem, ""
				d.open(max(0, slices.IndexFunc(changes, d.needsWork)))
			}
		},
	})
}

func withSpans(group drift.Group) change {
	c := change{Group: group}
	if entry := group.Entries[0]; !entry.Added() && !entry.Removed() {
		for _, field := range entry.Fields {
			before, after := field.Spans()
			c.spans = append(c.spans, [2][]drift.Span{before, after})
		}
	}
	return c
}

// Seek implements ui.Screen.
func (d *Diff) Seek(ui.Target) {
	// Drift is shown in a context that has some.
	if record := d.state.Review.Record; record != nil && d.from == "" {
		here := func(trigger records.Trigger) bool { return trigger.Context == d.state.Context }
		elsewhere := slices.IndexFunc(record.Triggers, func(trigger records.Trigger) bool { return trigger.Snapshot > 0 })
		if elsewhere >= 0 && !slices.ContainsFunc(record.Triggers, here) {
			if _, known := d.state.Review.Context(record.Triggers[elsewhere].Context); known {
				d.host.Go(ui.Target{Screen: ui.Diff, Context: record.Triggers[elsewhere].Context})
			}
		}
	}
}

// Place is always the first change that is not settled.
func (d *Diff) Place() string { return "" }

func (d *Diff) open(at int) {
	d.at = ui.Clamp(at, len(d.changes))
	d.layOut()
}

// newHits are the change's hits on the text under review, with their verdicts.
func (d *Diff) newHits(c change) (found []records.RuledFinding) {
	if len(c.Findings) == 0 {
		return nil
	}
	wanted := map[records.FindingID]bool{}
	for _, finding := range c.Findings {
		wanted[finding.ID] = true
	}
	for _, finding := range d.state.Review.Findings {
		if wanted[finding.ID] {
			found = append(found, finding)
		}
	}
	if !d.comparison.Reviewable {
		found = nil
		for _, finding := range c.Findings {
			found = append(found, records.RuledFinding{Finding: finding})
		}
	}
	return found
}

func (d *Diff) needsWork(c change) bool {
	return d.comparison.Reviewable && (!d.state.Review.ChangeSettled(c.Group) || slices.ContainsFunc(d.newHits(c), review.IsOpen))
}

// Commands implements ui.Screen.
func (d *Diff) Commands() []ui.Command {
	moves := ui.Moves("row", d.pager.Height()-1, d.pager.Scroll)
	if d.inList {
		moves = ui.Moves("change", 5, func(by int) { d.open(d.at + by) })
	}
	var verdicts []ui.Command
	if d.comparison.Reviewable {
		verdicts = append(d.hits.commands(&d.base, d.sameHitInGroup, d.revealHit),
			ui.Command{Action: ui.Exclude, Help: "leave it out, or put it back", Do: d.onText(d.exclude)},
			ui.Command{Action: ui.Rewrite, Help: "rewrite its description", Do: d.onText(d.rewrite)})
	}
	freeze := ui.Command{Action: ui.Freeze, Help: "show the deny entry, and record a freeze", Do: func() { flow.Freeze(d.host) }}
	if d.state.Review.Status() == records.StatusNeedsReReview {
		freeze.Short = "freeze"
	}
	return slices.Concat(
		[]ui.Command{{Action: ui.ReadOn, Short: "read on", Help: "page down; at the end, mark the change read and open the next", Do: d.readOn}},
		verdicts,
		[]ui.Command{
			freeze,
			{Action: ui.OtherView, Short: "view", Help: "unified or side by side", Do: func() { d.unified = !d.unified; d.layOut() }},
			{Action: ui.PickVersions, Short: "versions", Help: "compare any two snapshots or contexts", Do: d.pickVersions},
			{Action: ui.NextHit, Help: "next hit", Do: func() { d.hits.step(1); d.revealHit() }},
			{Action: ui.PreviousHit, Help: "previous hit", Do: func() { d.hits.step(-1); d.revealHit() }},
			{Action: ui.Select, Help: "open the whole text in the reader", Do: d.openInReader},
			{Action: ui.Find, Help: "go to the next change whose text has some words", Do: d.find},
			{Action: ui.Copy, Help: "copy the old and the new text, with hidden characters as tokens", Do: d.copyChange},
			{Action: ui.Pane, Help: "switch between the list and the text", Do: func() { d.inList = !d.inList; d.layOut() }},
			{Action: ui.Right, Help: "next change", Do: func() { d.open(d.at + 1) }},
			{Action: ui.Left, Help: "previous change", Do: func() { d.open(d.at - 1) }},
		}, moves)
}

// onText acts on the live text of the open change, if it has exactly one.
func (d *Diff) onText(act func(review.Text)) func() {
	return func() {
		for _, text := range d.context().Texts {
			if len(d.changes) > 0 && len(d.changes[d.at].Entries) == 1 && text.Ref == d.changes[d.at].Entries[0].Ref {
				act(text)
				return
			}
		}
		d.host.Say(ui.Plain, "This change is not of one live text. Choose the text in the reader (%s).", d.key(ui.Read.Action()))
	}
}

// sameHitInGroup is the hit in the other tools that share the change, which is shown only once.
func (d *Diff) sameHitInGroup(selected records.Finding) []records.RuledFinding {
	return slices.DeleteFunc(d.newHits(d.changes[d.at]), func(other records.RuledFinding) bool {
		return other.Check != selected.Check || other.Path != selected.Path || other.Excerpt != selected.Excerpt
	})
}

func (d *Diff) revealHit() {
	d.layOut()
	d.pager.Reveal(ui.HitSelected)
}

func (d *Diff) openInReader() {
	if len(d.changes) > 0 {
		d.host.Go(ui.Target{Screen: ui.Read, Item: flow.TextItem(d.changes[d.at].Entries[0].Ref)})
	}
}

func (d *Diff) find() {
	has := func(entry drift.Entry) bool { return hasText(entry.Old, d.query) || hasText(entry.New, d.query) }
	matches := func(c change) bool { return slices.ContainsFunc(c.Entries, has) }
	d.askQuery(d.query, func(query string) {
		d.query = query
		if at, found := nextWhere(d.changes, d.at, 1, matches); found {
			d.open(at)
		} else {
			d.host.Say(ui.Plain, "No changed text has %q.", query)
		}
	})
}

func (d *Diff) copyChange() {
	if len(d.changes) > 0 {
		entry := d.changes[d.at].Entries[0]
		d.host.Copy("- " + entry.Old.Body + "\n+ " + entry.New.Body)
	}
}

func (d *Diff) readOn() {
	switch {
	case d.pager.PageOn():
	case d.host.Held():
		d.host.Say(ui.Warn, "A held key marks nothing. Press it once for each change.")
	case !d.comparison.Reviewable && d.at+1 < len(d.changes):
		d.open(d.at + 1)
	case len(d.changes) > 0 && d.comparison.Reviewable && !d.state.Review.ChangeSettled(d.changes[d.at].Group):
		comparison, group := d.comparison, d.changes[d.at].Group
		d.mark("the change to "+group.Subject, func(w *review.Workbench, name string) (*review.Case, error) {
			return w.SettleChange(name, comparison, group)
		}, func() {
			if !d.openNext() {
				d.host.Say(ui.Good, "Every change is read and settled. %s goes on to the next step.", d.key(ui.ReadOn))
			}
		})
	case !d.openNext():
		flow.NextStep(d.host)
	}
}

func (d *Diff) openNext() bool {
	at, found := nextWhere(d.changes, d.at, 1, d.needsWork)
	if !found {
		return false
	}
	d.open(at)
	if d.state.Review.ChangeSettled(d.changes[at].Group) {
		d.revealHit()
		d.askForVerdict()
	}
	return true
}

func (d *Diff) pickVersions() {
	r := d.state.Review
	var history []records.Snapshot
	d.host.Do(ui.Task{
		Run: func(w *review.Workbench) (_ *review.Case, err error) {
			history, err = w.Snapshots(r.Server.Name)
			return nil, err
		},
		Then: func() {
			var versions []review.Version
			var options []dialog.Option
			if r.Record != nil {
				versions, options = append(versions, review.VersionApproved), append(options, dialog.Option{Label: "approved", Meaning: "the record in force, for context " + d.state.Context})
			}
			for _, snapshot := range slices.Backward(history) {
				versions = append(versions, review.Version(strconv.Itoa(snapshot.ID)))
				options = append(options, dialog.Option{
					Label: fmt.Sprintf("#%d %s", snapshot.ID, snapshot.Context), Meaning: string(snapshot.Source) + ", " + snapshot.CapturedAt.Format("2 Jan 2006 15:04 MST"),
				})
			}
			if len(versions) < 2 {
				d.host.Say(ui.Plain, "There are not two listings to compare yet.")
				return
			}
			d.host.Open(&dialog.Picker{Host: d.host, Title: "Compare from", Options: options, Picked: func(from int) {
				d.host.Open(&dialog.Picker{Host: d.host, Title: "Compare " + options[from].Label + " with", Options: options, Picked: func(to int) {
					d.from, d.to = versions[from], versions[to]
					d.Show(d.state)
				}})
			}})
		},
	})
}
