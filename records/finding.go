package records

import (
	"fmt"
	"time"
)

// CheckID is the permanent name of a check. Those that start with "x-" are outside MCPGrade.
type CheckID string

// RuleID names one of the rules that can fail a check. Rules change with the rules' version.
type RuleID string

// Class says what kind of decision a finding needs.
type Class string

// The classes, gravest first.
const (
	ClassPoisoning  Class = "poisoning"
	ClassSteering   Class = "steering"
	ClassCapability Class = "capability"
	ClassPosture    Class = "posture"
	ClassHygiene    Class = "hygiene"
)

// Classes returns every class, gravest first.
func Classes() []Class {
	return []Class{ClassPoisoning, ClassSteering, ClassCapability, ClassPosture, ClassHygiene}
}

// Severity is a check's own rating.
type Severity string

// The severities.
const (
	SeverityCritical Severity = "critical"
	SeverityHigh     Severity = "high"
	SeverityMedium   Severity = "medium"
	SeverityLow      Severity = "low"
	SeverityInfo     Severity = "info"
)

// FindingID is the same wherever a check hits the same place of the same text.
type FindingID string

// Finding is one hit of a check: a question for the reviewer.
type Finding struct {
	ID       FindingID `json:"id"`
	Check    CheckID   `json:"check"`
	Class    Class     `json:"class"`
	Severity Severity  `json:"severity"`
	// Kind, Name and SHA256 are the definition's. A finding about the whole server has none.
	Kind Kind   `json:"kind,omitzero"`
	Name string `json:"name,omitzero"`
	// Tool repeats Name when the definition is a tool.
	Tool   string `json:"tool,omitzero"`
	SHA256 Hash   `json:"sha256,omitzero"`
	// Path is a JSON Pointer into the definition. Start and End are byte offsets into the string
	// there or, with InKey, into the path's last key.
	Path    string `json:"path"`
	InKey   bool   `json:"inKey,omitzero"`
	Start   int    `json:"start"`
	End     int    `json:"end"`
	Excerpt string `json:"excerpt"`
	Message string `json:"message"`
	// Rule is the built-in rule that made the finding. Message is its sentence. It is no part of the ID,
	// and a record leaves it out.
	Rule RuleID `json:"rule,omitzero"`
	// Peer is the other server in the database without which there would be no finding.
	Peer string `json:"peer,omitzero"`
	// Scanner names the outside scanner that reported the finding.
	Scanner string `json:"scanner,omitzero"`
}

// The checks for what others have published about a release.
const (
	CheckKnownAdvisory    CheckID = "x-known-advisory"
	CheckWithdrawnRelease CheckID = "x-withdrawn-release"
)

// Published reports whether the finding is of an advisory, an incident or a withdrawal.
func (f Finding) Published() bool {
	return f.Check == CheckKnownAdvisory || f.Check == CheckWithdrawnRelease
}

// Ref names the definition that the finding is in.
func (f Finding) Ref() Ref { return Ref{Kind: f.Kind, Name: f.Name} }

// In places the finding in a definition and gives it its ID. Pass the zero Definition for a
// finding about the whole server.
func (f Finding) In(definition Definition) Finding {
	f.Kind, f.Name, f.SHA256, f.Tool = definition.Kind, definition.Name, definition.SHA256, ""
	if f.Kind == KindTool {
		f.Tool = f.Name
	}
	identity := fmt.Appendf(nil, "%s %s %s %q %t %d %d %q", f.Check, f.Kind, f.SHA256, f.Path, f.InKey, f.Start, f.End, f.Scanner)
	if f.SHA256 == "" || f.Scanner != "" {
		// With no place to tell two of them apart, what they say must.
		identity = fmt.Appendf(identity, " %q %q", f.Excerpt, f.Message)
	}
	f.ID = FindingID(HashOf(identity)[:32])
	return f
}

// Verdict is the reviewer's answer to a finding. The zero value is no answer, and null in JSON.
type Verdict string

// The verdicts.
const (
	VerdictConfirmed     Verdict = "confirmed"
	VerdictFalsePositive Verdict = "false-positive"
	VerdictAccepted      Verdict = "accepted"
)

// MarshalJSON writes null for no verdict.
func (v Verdict) MarshalJSON() ([]byte, error) {
	if v == "" {
		return []byte("null"), nil
	}
	return fmt.Appendf(nil, "%q", string(v)), nil
}

// Ruling is a verdict with its reason and author.
type Ruling struct {
	Verdict Verdict   `json:"verdict"`
	Reason  string    `json:"reason"`
	By      string    `json:"by,omitzero"`
	At      time.Time `json:"at,omitzero"`
}

// RuledFinding is a finding with what the reviewer has made of it so far.
type RuledFinding struct {
	Finding `json:",inline"`
	Ruling  `json:",inline"`
}

// ReadMark says that a reviewer has read the text with one hash.
type ReadMark struct {
	By string    `json:"by"`
	At time.Time `json:"at"`
	// Attested is set when the reviewer said so in a worksheet, and the workbench did not display it.
	Attested bool `json:"attested,omitzero"`
}
