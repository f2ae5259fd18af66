package main

import (
	"context"
	"fmt"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
	"mcpadmit/scoring/code"
)

type codeDifference struct {
	Code code.Diff `json:"code"`
}

func (a *app) diffCode(ctx context.Context, args []string, flags diffFlags) error {
	diff, err := a.codeDiff(ctx, args, flags)
	if err != nil {
		return err
	}
	err = result(a, codeDifference{diff}, func(p *printer) { printCodeDiff(p, diff) })
	if err == nil && len(diff.Packages) > 0 {
		return errLook
	}
	return err
}

func (a *app) codeDiff(ctx context.Context, args []string, flags diffFlags) (code.Diff, error) {
	defer a.log.wait("Comparing the code")()
	switch {
	case len(args) == 0 && len(flags.oldPaths) == 1 && len(flags.newPaths) == 1:
		return review.ComparePaths(ctx, flags.oldPaths[0], flags.newPaths[0], a.log.step)
	case len(args) == 1 && len(flags.oldPaths)+len(flags.newPaths) == 0:
		w, err := a.workbench()
		if err != nil {
			return code.Diff{}, err
		}
		return w.CodeDiff(ctx, args[0], a.log.step)
	}
	return code.Diff{}, records.Invalidf("diff --code compares one server's releases, or two packages; " +
		"give a name, or one --old and one --new")
}

func printCodeDiff(p *printer, diff code.Diff) {
	if len(diff.Packages) == 0 {
		p.heading("The code is the same.")
		return
	}
	p.heading("%s in %s of %s", records.Count(diff.ChangedLines, "changed line"),
		records.Count(len(diff.Hunks), "hunk"),
		records.Count(len(diff.Packages), "package"))
	p.columns("  ", mapped(diff.Packages, changeRow))
	for i, hunk := range diff.Hunks {
		p.section("[%d/%d] %s: %s", i+1, len(diff.Hunks), hunk.Package, filePlace(hunk.File, hunk.Line))
		printHunk(p, hunk)
	}
}

func changeRow(change code.Change) []cell {
	size := records.Count(change.ChangedLines, "line")
	switch {
	case change.FromDigest == "":
		return []cell{{change.Name, tonePlain}, {releaseName("added", change.To), toneWarn}, {size, toneFaint}}
	case change.ToDigest == "":
		return cells(change.Name, releaseName("removed", change.From), "")
	case !change.Inspected:
		size = "for another platform; not inspected"
	}
	versions := fmt.Sprintf("%s to %s", change.From, change.To)
	if change.From == change.To {
		versions = releaseName(change.From, "with other bytes")
	}
	return []cell{{change.Name, tonePlain}, {versions, tonePlain}, {size, toneFaint}}
}

func printHunk(p *printer, hunk code.Hunk) {
	notes, t := hunk.Notes, toneFaint
	if hunk.OldFile != "" {
		notes = append(notes, "was "+hunk.OldFile)
	}
	if hunk.Reprinted {
		notes = append(notes, "re-printed")
	}
	if hunk.New {
		t = toneWarn
	}
	if len(notes) > 0 {
		p.hanging(t, "  note: ", "    ", safe.Line(strings.Join(notes, "; ")))
	}
	// Lines are never wrapped, so each starts with a sign of ours.
	var out strings.Builder
	write := func(sign string, t tone, lines []string) {
		for _, line := range lines {
			out.WriteString(p.paint(t, sign+safe.Line(strings.ReplaceAll(line, "\t", "    "))) + "\n")
		}
	}
	write("    ", toneFaint, hunk.Before)
	write("  - ", toneBad, hunk.Removed)
	write("  + ", toneGood, hunk.Added)
	write("    ", toneFaint, hunk.After)
	p.put(out.String())
}
