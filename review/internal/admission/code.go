package admission

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/scoring/code"
)

// CodeFacts are what is stored about the locked code of the launch under review.
type CodeFacts struct {
	Lock records.Lock
	// Survey is nil if the code was not compared with ApprovedLock on this machine.
	Survey *records.CodeSurvey
	Marks  map[records.Hash]records.ReadMark
	Notes  []records.CodeNote
}

// ApprovedLock is what new code is compared with. It is nil without a record, or once that is revoked.
func ApprovedLock(record *records.Record) *records.Lock {
	if record == nil || record.Revocation != nil {
		return nil
	}
	return record.Lock
}

// TreeOf is a lock's hash, or "" for none.
func TreeOf(lock *records.Lock) records.Hash {
	if lock == nil {
		return ""
	}
	return lock.TreeSHA256
}

// CodeReview is the state of the review of locked code.
type CodeReview struct {
	Lock records.Lock
	// Approved is the lock that it is compared with, or nil in a first review.
	Approved *records.Lock
	// Required is what must be seen before security signs, most important first.
	Required []records.CodePart
	// Abilities are those of the server's own code.
	Abilities []records.Ability
	Notes     []records.CodeNote
	// PassedOver is the reason why some of what is required was not read, or "".
	PassedOver string
	Reading    records.CodeReading

	marks    map[records.Hash]records.ReadMark
	surveyed bool
}

func (c *Case) reviewCode() *CodeReview {
	facts := c.facts.Code
	if facts == nil {
		return nil
	}
	r := &CodeReview{
		Lock: facts.Lock, Approved: ApprovedLock(c.Record), Notes: facts.Notes,
		PassedOver: c.Review.Decisions.Gaps.CodeUnread, marks: facts.Marks, surveyed: true,
	}
	switch {
	case TreeOf(r.Approved) == r.Lock.TreeSHA256 && c.Record.Code != nil:
		// These bytes were reviewed for the record in force.
		r.Reading = *c.Record.Code
	case facts.Survey != nil:
		r.Required, r.Reading = facts.Survey.Required, r.tally(*facts.Survey)
	default:
		r.surveyed = false
	}
	r.Reading.Notes, r.Abilities = r.Notes, r.Reading.Abilities
	return r
}

func (r *CodeReview) tally(survey records.CodeSurvey) records.CodeReading {
	reading := records.CodeReading{
		Since: survey.Since, Abilities: survey.Abilities, NotInspected: survey.NotInspected,
		Dependencies: len(r.Lock.Releases()) - len(r.Lock.Own()),
	}
	readers := map[string]bool{}
	count := func(tally *records.Tally, part records.CodePart, size int) {
		tally.Of += size
		if mark, seen := r.marks[part.ID]; seen {
			tally.Seen += size
			readers[mark.By], reading.Attested = true, reading.Attested || mark.Attested
		}
	}
	for _, part := range survey.Required {
		count(&reading.Required, part, 1)
	}
	for _, part := range slices.Concat(survey.Required, survey.Optional) {
		switch part.Kind {
		case records.PartFile:
			count(&reading.OwnLines, part, part.Lines)
		case records.PartHunk:
			count(&reading.ChangedLines, part, part.Lines)
		}
	}
	reading.Readers = slices.Sorted(maps.Keys(readers))
	return reading
}

// Seen reports whether a part has been marked, for this server or another.
func (r *CodeReview) Seen(id records.Hash) bool {
	_, seen := r.marks[id]
	return seen
}

// Unseen lists the required parts that have no mark.
func (r *CodeReview) Unseen() []records.CodePart {
	return slices.DeleteFunc(slices.Clone(r.Required), func(part records.CodePart) bool { return r.Seen(part.ID) })
}

// part has an ID that covers the words and the digest of every locked archive of the release.
func (r *CodeReview) part(kind records.PartKind, name, version string, words ...string) records.CodePart {
	var digests []string
	for _, p := range r.Lock.Packages {
		if p.Name == name && p.Version == version {
			digests = append(digests, p.Integrity)
		}
	}

	id := records.HashValue(slices.Concat([]string{string(kind)}, lists.Union(digests), words))
	return records.CodePart{ID: id, Kind: kind, Package: name}
}

// InventoryPart stands for the whole inventory of one of the server's own packages.
func (r *CodeReview) InventoryPart(name, version string) records.CodePart {
	return r.part(records.PartInventory, name, version)
}

// ItemPart stands for an install script or a native file.
func (r *CodeReview) ItemPart(item code.Item) records.CodePart {
	part := r.part(records.PartItem, item.Package, item.Version, string(item.Kind), item.Value, item.File)
	part.File, part.Line = item.File, item.Line
	return part
}

// HunkPart stands for a hunk.
func (r *CodeReview) HunkPart(hunk code.Hunk) records.CodePart {
	return records.CodePart{
		ID: records.Hash(hunk.ID), Kind: records.PartHunk, Package: hunk.Package, File: hunk.File, Line: hunk.Line,
		Lines: len(hunk.Removed) + len(hunk.Added),
	}
}

// FilePart stands for a file that was read to its end.
func (r *CodeReview) FilePart(name, version, path string) records.CodePart {
	part := r.part(records.PartFile, name, version, path)
	part.File = path
	return part
}

func (c *Case) codeBlockers(found *blockers) {
	if c.Code == nil {
		return
	}
	unseen := c.Code.Unseen()
	switch {
	case !c.Code.surveyed:
		found.add(Blocker{Code: BlockerNotLocked}, "lock it again: its code has not been compared here with what is "+
			"approved now")
	case len(unseen) > 0 && phrase.Blank(c.Code.PassedOver):
		found.add(Blocker{Code: BlockerCodeUnread}, "read its code: %s", describeParts(unseen))
	}
}

func describeParts(parts []records.CodePart) string {
	counts, lines := map[records.PartKind]int{}, 0
	var words, places []string
	for _, part := range parts {
		counts[part.Kind]++
		lines += part.Lines
		if part.Kind == records.PartInventory {
			words = append(words, "the inventory of "+part.Package)
		} else if !slices.Contains(places, part.Package) {
			places = append(places, part.Package)
		}
	}
	if items := counts[records.PartItem]; items > 0 {
		words = append(words, "install scripts or native files ("+strconv.Itoa(items)+") in "+phrase.Some(places))
	}
	if hunks := counts[records.PartHunk]; hunks > 0 {
		size := records.Count(hunks, "hunk") + " of " + records.Count(lines, "line")
		words = append(words, size+" in "+phrase.Some(places))
	}
	return phrase.Some(words)
}

// MustLock reports whether the policy keeps a launch from being approved as it is. An image or a
// script has a digest of its own.
func MustLock(policy records.Policy, launch records.Launch) bool {
	installed, _ := launch.Package()
	return policy.RequireLock && launch.Tree == "" && canLockIn(installed.Ecosystem)
}

func (c *Case) lockBlockers(found *blockers) {
	if MustLock(c.Policy, c.Server.Launch) {
		found.add(Blocker{Code: BlockerNotLocked}, "lock it: the policy require-lock is set, "+
			"and its dependencies float")
	}
}

// Lockable reports whether the launch is a plain npx, uvx or the like.
func (c *Case) Lockable() bool { return CanLock(c.Server.Launch) }

// CanLock is Case.Lockable of any launch.
func CanLock(launch records.Launch) bool {
	installation, err := launch.Installation()
	return err == nil && canLockIn(installation.Ecosystem)
}

func canLockIn(ecosystem records.Ecosystem) bool {
	return ecosystem == records.EcosystemNPM || ecosystem == records.EcosystemPyPI
}

// Upgrading reports whether a candidate is under review beside the record in force.
func (c *Case) Upgrading() bool { return c.Review.Upgrading && len(c.LaunchChanges()) > 0 }

// LaunchChanges is how the present launch differs from the approved one.
func (c *Case) LaunchChanges() []records.Change {
	if c.Record == nil {
		return nil
	}
	return launchChanges(c.Record.Launch, c.Server.Launch)
}

// OutsideText lists the triggers that are no change of text. It describes the launch as it is now,
// in place of each edit that it has been through.
func (c *Case) OutsideText() []records.Change {
	changes := c.LaunchChanges()
	for _, trigger := range c.facts.Standing.Triggers {
		if !trigger.Kind.ChangesText() && !trigger.Kind.EditsLaunch() {
			changes = append(changes, trigger.Change)
		}
	}
	return changes
}

// SameCode reports whether two launches run the same local code, as far as they show it.
func SameCode(a, b records.Launch) bool {
	if a.Tree != b.Tree {
		return false
	}
	one, oneErr := a.Installation()
	other, otherErr := b.Installation()
	samePackages := cmp.Or(oneErr, otherErr) == nil && slices.Equal(one.Packages, other.Packages) &&
		slices.Equal(one.With, other.With) && one.Program == other.Program
	return samePackages || slices.Equal(a.Command, b.Command)
}

// ForgetCode clears the answer to question 5 and the gaps on code. Call it when the code has changed.
func ForgetCode(decisions *records.Decisions) {
	decisions.Answers.UndeclaredBehavior, decisions.Gaps.SourceReview, decisions.Gaps.CodeUnread = nil, "", ""
	for label, own := range decisions.Contexts {
		own.Answers.UndeclaredBehavior = nil
		decisions.Contexts[label] = own
	}
}

// LockFact says in a line whether the dependencies of a packaged launch are locked. Its Text is "" for any other.
func (c *Case) LockFact() Fact {
	switch {
	case c.Code != nil:
		return Fact{
			Label: "lock",
			Text:  records.Count(len(c.Code.Lock.Releases()), "package") + ", tree " + c.Code.Lock.TreeSHA256.Short(),
		}
	case c.Lockable():
		return Fact{Label: "lock", Text: "none: its dependencies can change under the approval", Alarm: true}
	}
	return Fact{}
}
