package export

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpadmit/records"
)

// codeRead says what was and was not read of locked code.
func codeRead(terms records.Terms) []string {
	if terms.Lock == nil || terms.Code == nil {
		return nil
	}
	reading := terms.Code.String()
	sentences := []string{sentence(strings.ToUpper(reading[:1]) + reading[1:])}
	if terms.Lock.Ecosystem == records.EcosystemPyPI {
		sentences = append(sentences, "The inventory of Python is lexical. "+
			"Of a package with several wheels, all are locked, and the one for the reviewer's machine was inspected.")
	}
	if terms.Enforcement.Point == records.PointGate {
		return append(sentences, fmt.Sprintf("Only the locked files run. "+
			"The runtime (%s) is the machine's own, and is not locked.", terms.Lock.Runtime))
	}
	return append(sentences, "Only the gate runs the locked files. "+
		"A client installs the dependencies afresh, and the check reports when they move.")
}

// codeUnknowns are the sentences on code among what is still unknown.
func codeUnknowns(terms records.Terms) (sentences []string) {
	reviewed := slices.ContainsFunc(
		terms.Evidence,
		func(e records.Evidence) bool { return e.Type == records.EvidenceSourceReview },
	)
	switch gaps := terms.Gaps; {
	case terms.Code != nil && gaps.CodeUnread != "":
		return []string{
			sentence(fmt.Sprintf("Security passed over %s of its code: %s", terms.Code.Unread(), gaps.CodeUnread)),
		}
	case terms.Code != nil:
		return nil
	case gaps.SourceReview != "":
		sentences = []string{sentence("Nobody reviewed its code: " + gaps.SourceReview)}
	case !reviewed:
		sentences = []string{"Nobody reviewed its code."}
	}
	if installed, packaged := terms.Launch.Package(); packaged && installed.Ecosystem != records.EcosystemOCI {
		sentences = append(sentences, "It is not locked: "+
			"the other packages that it is built from can change, and run, with no new review.")
	}
	return sentences
}

func (r *report) code(terms records.Terms) {
	lock, reading := terms.Lock, terms.Code
	if lock == nil || reading == nil {
		return
	}
	r.Heading(2, "Code")
	r.facts(
		row{"Tree SHA-256", string(lock.TreeSHA256)}, row{"Compared with", string(reading.Since)},
		row{"Read", reading.String()}, row{"Read by", strings.Join(reading.Readers, ", ")},
		row{"Required parts seen", fmt.Sprintf("%d of %d", reading.Required.Seen, reading.Required.Of)},
		row{"Passed over, because", terms.Gaps.CodeUnread}, row{"Runtime, not locked", lock.Runtime},
	)
	var abilities, notes, packages []row
	for _, ability := range reading.Abilities {
		abilities = append(abilities, row{ability.Kind, ability.Value, answer(&ability.New)})
	}
	r.Heading(3, "What its own code does")
	r.table(row{"Kind", "Value", "New"}, abilities)
	for _, note := range reading.Notes {
		notes = append(
			notes,
			row{note.Package + "@" + note.Version, note.File + ":" + strconv.Itoa(note.Line), note.Text, note.By},
		)
	}
	if len(notes) > 0 {
		r.Heading(3, "Notes on the code")
		r.table(row{"Package", "Place", "Note", "By"}, notes)
	}
	for _, p := range lock.Releases() {
		packages = append(packages, row{p.Name, p.Version, p.Integrity, answer(&p.InstallScript)})
	}
	r.Heading(3, "Locked packages")
	r.table(row{"Package", "Version", "Digest", "Install script, not run"}, packages)
}

// onlyEdited reports whether all that sent a record back is an edit of the launch under review.
// The approved launch is then as it was.
func onlyEdited(record records.Record) bool {
	return len(record.Triggers) > 0 &&
		!slices.ContainsFunc(record.Triggers, func(t records.Trigger) bool { return !t.Kind.EditsLaunch() })
}

// rejectedMatchers are the rules that deny rejected candidates. One that would also deny an
// approved launch is left out.
func (j *job) rejectedMatchers() (list []matcher) {
	matcherOf := func(launch records.Launch) matcher { return entry{launch: launch}.matcher() }
	for _, subject := range j.subjects {
		for _, launch := range subject.Rejected {
			m := matcherOf(launch)
			approved := slices.ContainsFunc(
				j.subjects,
				func(s Subject) bool { return j.allows(s) && m.equal(matcherOf(s.Record.Launch)) },
			)
			if !approved && !m.equal(matcher{}) && !slices.ContainsFunc(list, m.equal) {
				list = append(list, m)
			}
		}
	}
	return list
}
