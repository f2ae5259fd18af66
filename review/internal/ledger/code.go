package ledger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
)

func surveyKey(tree, since records.Hash) string { return string(tree + " " + since) }

// Marks and notes belong to no server. Their keys start with the package, so that a lock finds its own.
func markKey(part records.CodePart) string { return part.Package + " " + string(part.ID) }

func noteKey(note records.CodeNote) string {
	place := records.HashValue([]string{note.Integrity, note.File, strconv.Itoa(note.Line), note.Code})
	return note.Package + " " + string(place)
}

// readCode needs the record, so call it after readReview.
func readCode(tx *store.Tx, f *admission.Facts) {
	name, tree := f.Server.Name, f.Server.Launch.Tree
	if tree == "" {
		return
	}
	f.Code = &admission.CodeFacts{Marks: map[records.Hash]records.ReadMark{}}
	f.Code.Lock, _ = store.Locks.Get(tx, name, string(tree))
	approved := admission.TreeOf(admission.ApprovedLock(f.Record))
	f.Code.Survey = optional(store.Surveys.Get(tx, name, surveyKey(tree, approved)))
	var prefixes []string
	digests := map[string]bool{}
	for _, p := range f.Code.Lock.Packages {
		prefixes, digests[p.Integrity] = append(prefixes, p.Name+" "), true
	}
	store.CodeMarks.EachUnder(tx, prefixes, func(key string, mark records.ReadMark) {
		f.Code.Marks[records.Hash(key[strings.LastIndex(key, " ")+1:])] = mark
	})
	store.CodeNotes.EachUnder(tx, prefixes, func(_ string, note records.CodeNote) {
		if digests[note.Integrity] {
			f.Code.Notes = append(f.Code.Notes, note)
		}
	})
	slices.SortStableFunc(f.Code.Notes, func(a, b records.CodeNote) int {
		return cmp.Or(strings.Compare(a.Package, b.Package), strings.Compare(a.File, b.File), a.Line-b.Line)
	})
}

// MarkCode records that parts were seen. A mark from the screen replaces an attested one.
func (a *Action) MarkCode(parts []records.CodePart, attested bool) {
	marked := 0
	for _, part := range parts {
		if earlier, seen := store.CodeMarks.Get(a.Tx, "", markKey(part)); !seen || earlier.Attested && !attested {
			store.CodeMarks.Put(a.Tx, "", markKey(part), a.readMark(attested))
			marked++
		}
	}
	if marked > 0 {
		a.Note("%s of the code seen", records.Count(marked, "part"))
		a.dropLockedSummaries()
	}
}

// dropLockedSummaries is for a change of marks, which can settle another server's blocker.
func (a *Action) dropLockedSummaries() {
	for _, name := range store.Locks.Names(a.Tx) {
		if review, _ := store.Reviews.Get(a.Tx, name, ""); review.Status == records.StatusDraft {
			a.Tx.DropSummary(name)
		}
	}
}

// unmarkCode takes back the marks that a step made.
func (a *Action) unmarkCode(before, after *admission.CodeFacts) {
	if before == nil || after == nil || before.Lock.TreeSHA256 != after.Lock.TreeSHA256 {
		return
	}
	for id := range after.Marks {
		if _, had := before.Marks[id]; had {
			continue
		}
		for _, p := range after.Lock.Releases() {
			store.CodeMarks.Delete(a.Tx, "", markKey(records.CodePart{ID: id, Package: p.Name}))
		}
		a.dropLockedSummaries()
	}
}

// NoteCode stores a note on a line of a locked release. One without text is removed.
func (a *Action) NoteCode(lock records.Lock, note records.CodeNote) error {
	at := slices.IndexFunc(lock.Packages, func(p records.LockedPackage) bool {
		return p.Name == note.Package && p.Version == note.Version
	})
	if at < 0 {
		return records.Invalidf("the lock of %s has no %s@%s; load it again", a.Name, note.Package, note.Version)
	}
	note.Integrity, note.Text = lock.Packages[at].Integrity, strings.TrimSpace(note.Text)
	note.By, note.At = a.actor, a.Before.At
	if phrase.Blank(note.Text) {
		store.CodeNotes.Delete(a.Tx, "", noteKey(note))
	} else {
		store.CodeNotes.Put(a.Tx, "", noteKey(note), note)
	}
	a.Note("%s %s:%d", note.Package, note.File, note.Line)
	return nil
}

// adoptLock stores the lock and the notes of an imported record.
func adoptLock(tx *store.Tx, terms records.Terms, trusted bool) {
	if terms.Lock == nil {
		return
	}
	lock := *terms.Lock
	// Only a trusted record is believed about the files and the registry. Any other's are checked against the archives.
	if !trusted {
		lock.FilesSHA256, lock.Registry = "", ""
	}
	store.Locks.Put(tx, terms.Server, string(lock.TreeSHA256), lock)
	if trusted && terms.Code != nil {
		for _, note := range terms.Code.Notes {
			store.CodeNotes.Put(tx, "", noteKey(note), note)
		}
	}
}
