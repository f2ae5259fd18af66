// Package drift says how two listings differ, field by field and word by word, and arranges the
// differences into the fewest decisions that a reviewer must make.
//
// Hashes alone decide whether a definition changed. Every text here is the server's own and must
// go through package safe before a person sees it.
package drift

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
)

// Risk orders changes for reading. It never settles one.
type Risk int

// The risks, mildest first.
const (
	// RiskNarrowed is a removal, a tighter constraint or a new order.
	RiskNarrowed Risk = iota
	// RiskAltered is a changed value that is neither prose nor known to widen anything.
	RiskAltered
	// RiskWidened lets a tool take or do more.
	RiskWidened
	// RiskNewText is new prose for the model to read.
	RiskNewText
	// RiskHidden is new text with characters that a reader would miss.
	RiskHidden
	// RiskPoisoning is a change with a new poisoning finding. Only a Group can have it.
	RiskPoisoning
)

// Diff has one entry for each pinned definition whose hash differs, in listing order.
type Diff []Entry

// Entry is one changed definition.
type Entry struct {
	records.Ref
	// Old is the zero Definition for one that was added, and New for one that was removed.
	Old, New records.Definition
	// Fields is never empty. For an added or removed definition it holds every value.
	Fields []Field
	Risk   Risk
}

// Added reports whether only the new listing has the definition.
func (e Entry) Added() bool { return e.Old.SHA256 == "" }

// Removed reports whether only the old listing has the definition.
func (e Entry) Removed() bool { return e.New.SHA256 == "" }

// Summary says on one line what the changes mean.
func (e Entry) Summary() string { return summarize(e.Fields) }

// Field is one string, literal or empty container that differs.
type Field struct {
	// Label is the field's place, written as inputSchema.required[0].
	Label    string
	Old, New Side
	Kind     records.ChangeKind
	// Meaning says what the change does. The values of one added or removed object share it.
	Meaning string
	Risk    Risk
	// edit is the same for all values of one edit, in whichever definition it is made.
	edit records.Hash
}

// Side is a field as one listing has it.
type Side struct {
	Present bool
	// Path is a JSON Pointer into this side's definition, as in a records.Finding.
	Path string
	Type records.FieldType
	// Text is a string's value, a literal, or the JSON of a container.
	Text string
}

// Spans compares the two sides by word. Sides that read alike, such as "1" and 1 or an element
// that moved, are marked whole.
func (f Field) Spans() (oldSpans, newSpans []Span) {
	if f.Old.Text == f.New.Text || f.Old.Type != f.New.Type {
		return spansAround(nil, len(f.Old.Text)), spansAround(nil, len(f.New.Text))
	}
	return Words(f.Old.Text, f.New.Text)
}

// Compare finds the pinned definitions that were added, removed or changed. In a definition with
// very many values, the deepest containers are compared as text.
func Compare(before, after records.Listing) Diff { return slices.Collect(entries(before, after)) }

// Changes is Compare(before, after).Changes(context), with the fields of one definition in memory at a time.
func Changes(before, after records.Listing, context string) (changes []records.Change) {
	for entry := range entries(before, after) {
		changes = append(changes, Diff{entry}.Changes(context)...)
	}
	return changes
}

func entries(before, after records.Listing) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		changed := Changed(before, after)
		for _, entry := range changed {
			entry.Fields = compareFields(entry, valuesFor(len(changed)))
			entry.Risk = highestRisk(entry.Fields)
			if !yield(entry) {
				return
			}
		}
	}
}

// Changed is Compare by hashes alone: its entries have no fields or risk.
func Changed(before, after records.Listing) (changed []Entry) {
	before, after = before.Pinned(), after.Pinned()
	for len(before) > 0 || len(after) > 0 {
		var entry Entry
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Compare(after[0].Ref) < 0:
			entry, before = Entry{Ref: before[0].Ref, Old: before[0]}, before[1:]
		case len(before) == 0 || before[0].Ref != after[0].Ref:
			entry, after = Entry{Ref: after[0].Ref, New: after[0]}, after[1:]
		default:
			entry, before, after = Entry{Ref: after[0].Ref, Old: before[0], New: after[0]}, before[1:], after[1:]
		}
		if entry.Old.SHA256 != entry.New.SHA256 {
			changed = append(changed, entry)
		}
	}
	return changed
}

// Touches gives a test of a path in the new definition: whether it is or lies within a changed
// field, and whether it holds one.
func (e Entry) Touches() func(path string) (within, holds bool) {
	parent := func(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }
	changed, above := map[string]bool{}, map[string]bool{}
	for _, field := range e.Fields {
		if field.New.Present {
			changed[field.New.Path] = true
			for path := field.New.Path; !above[path]; path = parent(path) {
				above[path] = true
			}
		}
	}
	return func(path string) (within, holds bool) {
		holds = above[path]
		for path != "" && !changed[path] {
			path = parent(path)
		}
		return changed[path], holds
	}
}

// Changes gives one change for each definition and kind, as seen in an authorization context.
func (d Diff) Changes(context string) []records.Change {
	var changes []records.Change
	for _, entry := range d {
		var kinds []records.ChangeKind
		byKind := map[records.ChangeKind][]Field{}
		for _, field := range entry.Fields {
			if byKind[field.Kind] == nil {
				kinds = append(kinds, field.Kind)
			}
			byKind[field.Kind] = append(byKind[field.Kind], field)
		}
		for _, kind := range kinds {
			changes = append(changes, entry.change(context, kind, byKind[kind]))
		}
	}
	return changes
}

func (e Entry) change(context string, kind records.ChangeKind, fields []Field) records.Change {
	change := records.Change{
		Context: context, Kind: kind, Detail: summarize(fields),
		Old: string(e.Old.SHA256), New: string(e.New.SHA256),
	}
	if e.Kind == records.KindTool {
		change.Tool = e.Name
	} else {
		change.Name = e.Name
	}
	if e.Added() || e.Removed() || e.Kind == records.KindInstructions {
		return change
	}
	change.Paths = lists.Union(lists.Map(fields, func(field Field) string { return field.place().Path }))
	for len(change.Paths) > mostPaths {
		change.Paths = parentsOfDeepest(change.Paths)
	}
	return change
}

// place is the side that says where the field is: the new one, unless it was removed.
func (f Field) place() Side {
	if f.New.Present {
		return f.New
	}
	return f.Old
}

func highestRisk(fields []Field) (risk Risk) {
	for _, field := range fields {
		risk = max(risk, field.Risk)
	}
	return risk
}

// summarize names the riskiest meanings and counts the rest.
func summarize(fields []Field) string {
	const named = 4
	var meanings []string
	seen := map[string]bool{}
	for risk := RiskHidden; risk >= RiskNarrowed; risk-- {
		for _, field := range fields {
			if field.Risk == risk && !seen[field.Meaning] {
				seen[field.Meaning] = true
				meanings = append(meanings, field.Meaning)
			}
		}
	}
	if len(meanings) > named+1 {
		meanings = append(meanings[:named], fmt.Sprintf("%d more changes", len(meanings)-named))
	}
	return strings.Join(meanings, "; ")
}

// mostPaths bounds a change, which is stored with its trigger and read at every load.
const mostPaths = 100

func parentsOfDeepest(paths []string) []string {
	deepest := 0
	for _, path := range paths {
		deepest = max(deepest, strings.Count(path, "/"))
	}
	for i, path := range paths {
		if strings.Count(path, "/") == deepest {
			paths[i] = path[:strings.LastIndexByte(path, '/')]
		}
	}
	return lists.Union(paths)
}
