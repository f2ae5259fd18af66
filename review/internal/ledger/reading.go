package ledger

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/drift"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
)

// Mark records that a text was read. A mark from the screen replaces an attested one.
func (a *Action) Mark(hash records.Hash, attested bool) {
	if earlier, marked := a.Facts.Marks[hash]; !marked || earlier.Attested && !attested {
		store.Marks.Put(a.Tx, a.Name, string(hash), a.readMark(attested))
	}
}

func (a *Action) readMark(attested bool) records.ReadMark {
	return records.ReadMark{By: a.actor, At: a.Before.At, Attested: attested}
}

func (a *Action) attestReading() {
	attested := 0
	for _, context := range a.Before.Contexts {
		for _, text := range context.Texts {
			unread := text.Unread() || admission.IsLateServerInfo(context, text) && !text.Read
			if unread && !a.Review.Decisions.Contexts[context.Label].LeftOut {
				a.Mark(text.SHA256, true)
				attested++
			}
		}
	}
	if attested > 0 {
		a.Note("attested reading %s", records.Count(attested, "text"))
	}
}

// Rule stores verdicts.
func (a *Action) Rule(given map[records.FindingID]records.Ruling) error {
	byCheck, known := map[records.CheckID]records.Ruling{}, map[records.FindingID]bool{}
	for _, finding := range a.Before.Findings {
		known[finding.ID] = true
		if ruling := given[finding.ID]; ruling.Verdict != "" && admission.SettledByCheck(finding.Finding) && ruling.Verdict != finding.Verdict {
			byCheck[finding.Check] = ruling
		}
	}
	for id := range given {
		if !known[id] {
			return records.Invalidf("%s has no finding %q; its text or evidence has changed, so load it again", a.Name, id)
		}
	}
	var ruled []string
	for _, finding := range a.Before.Findings {
		ruling, named := given[finding.ID]
		if !named {
			ruling = finding.Ruling
		}
		shared, acknowledged := byCheck[finding.Check]
		if acknowledged && ruling.Verdict == "" && admission.SettledByCheck(finding.Finding) {
			ruling = shared
		}
		ruling.Reason = strings.TrimSpace(ruling.Reason)
		if ruling.Verdict == "" {
			ruling.Reason = ""
		}
		if ruling.Verdict == finding.Verdict && ruling.Reason == finding.Reason {
			continue
		}
		if err := admission.CheckRuling(finding.Finding, ruling); err != nil {
			return err
		}
		ruling.By, ruling.At = a.actor, a.Before.At
		a.putRuling(finding.ID, ruling)
		ruled = append(ruled, strings.TrimSpace(string(ruling.Verdict)+" "+string(finding.Check)+admission.PlaceOf(finding.Finding)))
	}
	a.Note("%s", phrase.Some(ruled))
	return nil
}

func (a *Action) putRuling(id records.FindingID, ruling records.Ruling) {
	if ruling.Verdict == "" {
		store.Rulings.Delete(a.Tx, a.Name, string(id))
	} else {
		store.Rulings.Put(a.Tx, a.Name, string(id), ruling)
	}
}

// SettleChange marks a group of changes as read, with each definition that it completes.
func (a *Action) SettleChange(comparison admission.Comparison, group drift.Group) error {
	c := a.Before
	a.Mark(admission.ChangeMark(group.ID), false)
	a.Note("%s: %s", group.Subject, group.Title)
	settled := map[drift.GroupID]bool{group.ID: true}
	for _, other := range comparison.Groups {
		settled[other.ID] = settled[other.ID] || c.ChangeSettled(other)
	}
	oldFindings, newFindings := map[records.Hash][]records.Finding{}, admission.FindingsByText(c)
	for _, finding := range comparison.Old.Findings {
		oldFindings[finding.SHA256] = append(oldFindings[finding.SHA256], finding)
	}
	entries := map[records.Ref]drift.Entry{}
	for _, entry := range comparison.Diff {
		entries[entry.Ref] = entry
	}
	for _, definition := range drift.Reviewed(comparison.Groups, func(id drift.GroupID) bool { return settled[id] }) {
		old, existed := comparison.Old.Listing.Find(definition.Ref)
		mark, read := a.Facts.Marks[old.SHA256]
		if existed && !read {
			continue
		}
		a.Mark(definition.SHA256, mark.Attested)
		a.carryVerdicts(entries[definition.Ref], oldFindings[old.SHA256], newFindings[definition.SHA256])
	}
	return nil
}

// carryVerdicts keeps a verdict only where the whole field that holds the hit is as it was.
func (a *Action) carryVerdicts(entry drift.Entry, before []records.Finding, after []records.RuledFinding) {
	touches := entry.Touches()
	for _, finding := range after {
		twin := slices.IndexFunc(before, func(was records.Finding) bool { return was.In(entry.New).ID == finding.ID })
		if changed, _ := touches(finding.Path); twin >= 0 && finding.Verdict == "" && !changed {
			a.putRuling(finding.ID, a.Facts.Rulings[before[twin].ID])
		}
	}
}
