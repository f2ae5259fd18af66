package records

import (
	"fmt"
	"strings"
	"time"
)

// PartKind says what a CodePart is.
type PartKind string

// The parts of locked code that can be marked as seen.
const (
	// PartInventory is the whole inventory of one of the server's own packages.
	PartInventory PartKind = "inventory"
	// PartItem is an install script or a native file.
	PartItem PartKind = "item"
	PartHunk PartKind = "hunk"
	PartFile PartKind = "file"
)

// CodePart is something in locked code that a reviewer can see. Its ID includes the digests of the
// archives that it comes from, so a mark never carries over to other bytes.
type CodePart struct {
	ID      Hash     `json:"id"`
	Kind    PartKind `json:"kind"`
	Package string   `json:"package"`
	File    string   `json:"file,omitzero"`
	Line    int      `json:"line,omitzero"`
	// Lines is the size of a hunk or a file.
	Lines int `json:"lines,omitzero"`
}

// Ability is one thing that a server's own code does: an inventory's kind and value.
type Ability struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
	// New is set when the approved code did not do it.
	New bool `json:"new,omitzero"`
}

// CodeNote is a reviewer's note on a line of a release.
type CodeNote struct {
	Package   string `json:"package"`
	Version   string `json:"version"`
	Integrity string `json:"integrity"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	// Code is the start of the line as it was shown. A minified file has few lines of its own.
	Code string    `json:"code,omitzero"`
	Text string    `json:"text"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
}

// CodeSurvey is what locking found in a tree, kept so that a review needs no archive to know what is left.
type CodeSurvey struct {
	// Since is the tree that it was compared with, or "" for a first review.
	Since Hash `json:"since,omitzero"`
	// Required is what must be seen, and Optional the other hunks and the files of own code.
	Required  []CodePart `json:"required"`
	Optional  []CodePart `json:"optional"`
	Abilities []Ability  `json:"abilities"`
	// NotInspected counts the releases that are for other platforms.
	NotInspected int `json:"notInspected,omitzero"`
}

// Tally says how much of something was seen.
type Tally struct {
	Seen int `json:"seen"`
	Of   int `json:"of"`
}

// CodeReading says what was and was not read of locked code.
type CodeReading struct {
	// Since is the approved tree that the code was compared with, or "" for a first review.
	Since Hash `json:"since,omitzero"`
	// OwnLines counts the lines of the own files that were read to their end.
	OwnLines Tally `json:"ownLines"`
	// Required counts the inventories, items or hunks that had to be seen.
	Required Tally `json:"required"`
	// ChangedLines counts the lines removed and added since the approved tree.
	ChangedLines Tally `json:"changedLines,omitzero"`
	Dependencies int   `json:"dependencies"`
	// NotInspected counts the dependencies that are for other platforms.
	NotInspected int `json:"notInspected,omitzero"`
	// Attested is set when a worksheet vouched for some of it, in place of the workbench showing it.
	Attested  bool       `json:"attested,omitzero"`
	Readers   []string   `json:"readers,omitempty"`
	Abilities []Ability  `json:"abilities,omitempty"`
	Notes     []CodeNote `json:"notes,omitempty"`
}

// String says it in one line.
func (r CodeReading) String() string {
	parts := []string{fmt.Sprintf("own code: %d of %s read", r.OwnLines.Seen, Count(r.OwnLines.Of, "line"))}
	switch {
	case r.Since != "":
		changed := Count(r.ChangedLines.Of, "changed line")
		parts = []string{fmt.Sprintf("since the approved code: %d of %s read", r.ChangedLines.Seen, changed)}
	case r.Required.Seen == r.Required.Of:
		parts = append(parts, "its inventory seen")
	default:
		parts = append(parts, "its inventory not seen in full")
	}
	if r.Attested {
		parts[len(parts)-1] += " (attested in a worksheet)"
	}
	dependencies := fmt.Sprintf("%d dependencies locked, not read", r.Dependencies)
	if r.Dependencies == 1 {
		dependencies = "1 dependency locked, not read"
	}
	if r.NotInspected > 0 {
		dependencies += fmt.Sprintf(" (%d for other platforms, not inspected)", r.NotInspected)
	}
	if r.Dependencies == 0 {
		dependencies = "no dependencies"
	}
	return strings.Join(append(parts, dependencies), "; ")
}

// Unread says how much of the code a reviewer who passed over it did not read.
func (r CodeReading) Unread() string {
	if r.Since != "" {
		return Count(r.ChangedLines.Of-r.ChangedLines.Seen, "changed line")
	}
	return Count(r.OwnLines.Of-r.OwnLines.Seen, "line")
}
