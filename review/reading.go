package review

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
)

// MarkRead records that a text was displayed in full. The mark belongs to its hash.
func (w *Workbench) MarkRead(name string, text records.Definition) (*Case, error) {
	return w.act(name, "read", func(a *action) error {
		a.mark(text.SHA256, false)
		a.note("%s %s", text.Label(), text.SHA256.Short())
		return nil
	})
}

func (a *action) mark(hash records.Hash, attested bool) {
	if earlier, marked := a.before.marks[hash]; !marked || earlier.Attested && !attested {
		store.Marks.Put(a.tx, a.name, string(hash), records.ReadMark{By: a.actor, At: a.before.At, Attested: attested})
	}
}

// Alike lists the finding with those that one verdict can settle along with it: every hit of a
// check that is acknowledged as a whole, or else the hits of its check on the same words.
func (c *Case) Alike(finding records.Finding) (alike []records.RuledFinding) {
	for _, other := range c.Findings {
		sameWords := other.Excerpt == finding.Excerpt && other.Message == finding.Message
		if other.Check == finding.Check && (SettledByCheck(finding) || sameWords) {
			alike = append(alike, other)
		}
	}
	return alike
}

// Rule gives findings a verdict. A verdict on a check that is acknowledged as a whole also goes
// to that check's open findings.
func (w *Workbench) Rule(name string, ids []records.FindingID, verdict records.Verdict, reason string) (*Case, error) {
	return w.act(name, "verdict", func(a *action) error {
		rulings := map[records.FindingID]records.Ruling{}
		for _, id := range ids {
			rulings[id] = records.Ruling{Verdict: verdict, Reason: reason}
		}
		return a.rule(rulings)
	})
}

func checkRuling(finding records.Finding, ruling records.Ruling) error {
	verdicts := []records.Verdict{"", records.VerdictConfirmed, records.VerdictFalsePositive, records.VerdictAccepted}
	switch {
	case !slices.Contains(verdicts, ruling.Verdict):
		return records.Invalidf("%q is not a verdict on %s%s; use confirmed, false-positive, accepted or null", ruling.Verdict, finding.Check, placeOf(finding))
	case ruling.Verdict == records.VerdictAccepted && blank(ruling.Reason):
		return records.Invalidf("accepting %s%s needs a reason; say why the risk is worth taking", finding.Check, placeOf(finding))
	}
	return nil
}

func (a *action) rule(given map[records.FindingID]records.Ruling) error {
	byCheck, known := map[records.CheckID]records.Ruling{}, map[records.FindingID]bool{}
	for _, finding := range a.before.Findings {
		known[finding.ID] = true
		if ruling := given[finding.ID]; ruling.Verdict != "" && SettledByCheck(finding.Finding) && ruling.Verdict != finding.Verdict {
			byCheck[finding.Check] = ruling
		}
	}
	for id := range given {
		if !known[id] {
			return records.Invalidf("%s has no finding %q; its text or evidence has changed, so load it again", a.name, id)
		}
	}
	var ruled []string
	for _, finding := range a.before.Findings {
		ruling, named := given[finding.ID]
		if !named {
			ruling = finding.Ruling
		}
		if shared, acknowledged := byCheck[finding.Check]; acknowledged && ruling.Verdict == "" {
			ruling = shared
		}
		if ruling.Reason = strings.TrimSpace(ruling.Reason); ruling.Verdict == "" {
			ruling.Reason = ""
		}
		if ruling.Verdict == finding.Verdict && ruling.Reason == finding.Reason {
			continue
		}
		if err := checkRuling(finding.Finding, ruling); err != nil {
			return err
		}
		ruling.By, ruling.At = a.actor, a.before.At
		a.putRuling(finding.ID, ruling)
		ruled = append(ruled, strings.TrimSpace(string(ruling.Verdict)+" "+string(finding.Check)+placeOf(finding.Finding)))
	}
	a.note("%s", some(ruled))
	return nil
}

func (a *action) putRuling(id records.FindingID, ruling records.Ruling) {
	if ruling.Verdict == "" {
		store.Rulings.Delete(a.tx, a.name, string(id))
	} else {
		store.Rulings.Put(a.tx, a.name, string(id), ruling)
	}
}

// Undo takes back the marks, verdicts, decisions, operator and launch by which after differs from
// before. It refuses if any of those has changed again since. A sign-off or a trigger is never undone.
func (w *Workbench) Undo(before, after *Case) (*Case, error) {
	return w.act(after.Server.Name, "undo", func(a *action) error {
		undone := takeBack(&a.review.Decisions, before.Review.Decisions, after.Review.Decisions) &&
			takeBack(&a.server.Operator, before.Server.Operator, after.Server.Operator) &&
			takeBack(&a.server.Launch, before.Server.Launch, after.Server.Launch)
		for _, rulings := range []map[records.FindingID]records.Ruling{before.rulings, after.rulings} {
			for id := range rulings {
				if ruling := a.before.rulings[id]; before.rulings[id] != after.rulings[id] {
					undone = undone && takeBack(&ruling, before.rulings[id], after.rulings[id])
					a.putRuling(id, ruling)
				}
			}
		}
		if !undone {
			return records.Refusedf("the review has changed since that step; set it right by hand")
		}
		for hash := range after.marks {
			if _, had := before.marks[hash]; !had {
				store.Marks.Delete(a.tx, a.name, string(hash))
			}
		}
		return nil
	})
}

// takeBack reverses one step's change to a value, unless the value has moved on since.
func takeBack[T any](present *T, before, after T) bool {
	left := records.HashValue(after)
	if left == records.HashValue(before) {
		return true
	}
	untouched := left == records.HashValue(*present)
	if untouched {
		*present = before
	}
	return untouched
}
