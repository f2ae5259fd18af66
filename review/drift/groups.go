package drift

import (
	"cmp"
	"fmt"
	"slices"

	"mcpadmit/records"
)

// GroupID names a group. It covers the changes and the hashes of every definition that has them,
// so a decision on one group can never settle text that came later.
type GroupID string

// Group is one decision: the changes that only one definition has, or those that exactly the
// same definitions share. A definition can be in several groups, and each changed field is in one.
type Group struct {
	ID GroupID
	// Subject is the definition's label, or a count such as "14 tools". Title says what changed.
	Subject, Title string
	// Entries holds each definition with only this group's fields. They are alike in every
	// entry, so showing the first shows them all.
	Entries []Entry
	// Findings are those in the changed fields that the old text did not have.
	Findings []records.Finding
	Risk     Risk
}

// Groups arranges the diff into decisions, riskiest first. Pass the findings of both listings,
// so that a hit which the old text also had does not count as new.
func (d Diff) Groups(findings []records.Finding) []Group {
	audiences := d.audiences()
	fresh := newFindings(d, findings)
	var groups []Group
	positions := map[records.Hash]int{}
	for _, entry := range d {
		for _, field := range entry.Fields {
			position, known := positions[audiences[field.edit]]
			if !known {
				position = len(groups)
				positions[audiences[field.edit]] = position
				groups = append(groups, Group{ID: GroupID(audiences[field.edit][:32])})
			}
			groups[position].add(entry, field)
		}
	}
	for i := range groups {
		groups[i].finish(fresh)
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Risk, a.Risk), cmp.Compare(len(b.Findings), len(a.Findings)), cmp.Compare(len(b.Entries), len(a.Entries)))
	})
	return groups
}

// audiences maps each edit to a hash of the definitions in which it was made.
func (d Diff) audiences() map[records.Hash]records.Hash {
	audiences := map[records.Hash]records.Hash{}
	for _, entry := range d {
		counted := map[records.Hash]bool{}
		for _, field := range entry.Fields {
			if !counted[field.edit] {
				counted[field.edit] = true
				audiences[field.edit] = records.HashOf(fmt.Appendf(nil, "%s %s %s %s", audiences[field.edit], entry.Kind, entry.Old.SHA256, entry.New.SHA256))
			}
		}
	}
	return audiences
}

func (g *Group) add(entry Entry, field Field) {
	if len(g.Entries) == 0 || g.Entries[len(g.Entries)-1].Ref != entry.Ref {
		g.Entries = append(g.Entries, Entry{Ref: entry.Ref, Old: entry.Old, New: entry.New})
	}
	last := &g.Entries[len(g.Entries)-1]
	last.Fields, last.Risk = append(last.Fields, field), max(last.Risk, field.Risk)
}

func (g *Group) finish(fresh map[records.Ref][]records.Finding) {
	first := g.Entries[0]
	g.Subject, g.Title, g.Risk = first.Label(), first.Summary(), first.Risk
	if len(g.Entries) > 1 {
		g.Subject = fmt.Sprintf("%d %ss", len(g.Entries), noun(first.Kind))
	}
	// The definitions' hashes fix their edits, so these only tell groups of one audience apart
	// across diffs in which other definitions share more or less.
	identity := []byte(g.ID)
	for _, field := range first.Fields {
		identity = append(identity, field.edit...)
	}
	g.ID = GroupID(records.HashOf(identity)[:32])
	for _, entry := range g.Entries {
		g.Findings = append(g.Findings, entry.hits(fresh[entry.Ref])...)
	}
	if slices.ContainsFunc(g.Findings, func(f records.Finding) bool { return f.Class == records.ClassPoisoning }) {
		g.Risk = RiskPoisoning
	}
}

// hits picks the findings that are in, or about something that holds, one of the entry's fields.
func (e Entry) hits(findings []records.Finding) []records.Finding {
	if len(findings) == 0 {
		return nil
	}
	touches := e.Touches()
	return slices.DeleteFunc(slices.Clone(findings), func(f records.Finding) bool {
		within, holds := touches(f.Path)
		return !within && !holds
	})
}

func newFindings(diff Diff, findings []records.Finding) map[records.Ref][]records.Finding {
	type hit struct {
		check         records.CheckID
		path, excerpt string
	}
	byText := map[records.Hash][]records.Finding{}
	for _, finding := range findings {
		if finding.SHA256 != "" {
			byText[finding.SHA256] = append(byText[finding.SHA256], finding)
		}
	}
	fresh := map[records.Ref][]records.Finding{}
	for _, entry := range diff {
		had := map[hit]int{}
		for _, f := range byText[entry.Old.SHA256] {
			had[hit{f.Check, f.Path, f.Excerpt}]++
		}
		for _, f := range byText[entry.New.SHA256] {
			same := hit{f.Check, f.Path, f.Excerpt}
			if had[same]--; had[same] < 0 && f.Ref() == entry.Ref {
				fresh[entry.Ref] = append(fresh[entry.Ref], f)
			}
		}
	}
	return fresh
}

// Reviewed returns the definitions all of whose groups are settled, in listing order. Whoever
// had read such a definition's old text has now read its new text.
func Reviewed(groups []Group, settled func(GroupID) bool) []records.Definition {
	open := map[records.Ref]bool{}
	var reviewed []records.Definition
	for _, group := range groups {
		done := settled(group.ID)
		for _, entry := range group.Entries {
			if !done {
				open[entry.Ref] = true
			} else if !entry.Removed() {
				reviewed = append(reviewed, entry.New)
			}
		}
	}
	reviewed = slices.DeleteFunc(reviewed, func(d records.Definition) bool { return open[d.Ref] })
	slices.SortFunc(reviewed, func(a, b records.Definition) int { return a.Compare(b.Ref) })
	return slices.Compact(reviewed)
}
