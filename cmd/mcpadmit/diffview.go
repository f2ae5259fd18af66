package main

import (
	"cmp"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
	"mcpadmit/review/drift"
	"mcpadmit/scoring/readfirst"
	"mcpadmit/tui/textlayout"
)

type layout string

const (
	layoutAuto       layout = "auto"
	layoutSideBySide layout = "side-by-side"
	layoutUnified    layout = "unified"
)

// wideEnough is the least width at which two columns are easier to read than one.
const wideEnough = 100

// diffView prints one comparison. Every line of server text starts with a sign of ours.
type diffView struct {
	*printer
	review.Comparison
	text textlayout.Diff
}

const gutter = len("    - ")

func newDiffView(p *printer, arrangement layout, comparison review.Comparison) diffView {
	column := 0
	if arrangement == layoutSideBySide || arrangement == layoutAuto && p.terminal && p.width >= wideEnough {
		column = max((cmp.Or(p.width, widestText)-gutter-len(" | + "))/2, narrowestText)
	}
	return diffView{p, comparison, textlayout.NewDiff(comparison, p.room(gutter), column, p.colour)}
}

func (v diffView) print() {
	if len(v.Groups) == 0 {
		v.heading("Context %s: no pinned text differs", v.Context)
	} else {
		v.heading("Context %s: %s, %s to review", v.Context, records.Count(len(v.Diff), "changed definition"), records.Count(len(v.Groups), "change"))
	}
	v.hanging(toneBad, "  --- ", "      ", safe.Line(v.Old.Title))
	v.hanging(toneGood, "  +++ ", "      ", safe.Line(v.New.Title))
	if v.Reverted {
		v.toned(toneWarn, "The server has reverted since. This is the text that raised the trigger.")
	}
	printReadFirst(v.printer, readfirst.Few(readfirst.Since(v.Old.Listing, v.New.Listing.Pinned()), len(v.Groups)))
	for i, group := range v.Groups {
		v.section("[%d/%d] %s: %s", i+1, len(v.Groups), group.Subject, group.Title)
		v.printGroup(group)
	}
}

func (v diffView) printGroup(group drift.Group) {
	if len(group.Entries) > 1 {
		labels := mapped(group.Entries, drift.Entry.Label)
		v.hanging(toneFaint, "  the same in: ", "    ", safe.Line(join(labels)))
	}
	entry, said := group.Entries[0], group.Title
	for _, field := range entry.Fields {
		var title []string
		if field.Old.Present && field.New.Present && field.Label != "" {
			title = append(title, field.Label)
		}
		if field.Meaning != said && !entry.Added() && !entry.Removed() {
			title, said = append(title, field.Meaning), field.Meaning
		}
		if len(title) > 0 {
			v.hanging(tonePlain, "  ", "   ", safe.Line(strings.Join(title, ": ")))
		}
		v.put("    " + strings.Join(v.text.Field(entry, field), "\n    ") + "\n")
	}
	for _, finding := range group.Findings {
		if finding.Ref() == entry.Ref || finding.Kind == "" {
			v.put("  " + v.paint(classTone(finding.Class), "new "+string(finding.Class)+" hit:") + "\n")
			printFinding(v.printer, "    ", records.RuledFinding{Finding: finding})
		}
	}
}
