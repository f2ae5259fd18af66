package export

import (
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
)

// ruled lists the poisoning findings that have one verdict.
func ruled(terms records.Terms, verdict records.Verdict) []records.RuledFinding {
	return slices.DeleteFunc(slices.Clone(terms.Findings), func(f records.RuledFinding) bool {
		return f.Class != records.ClassPoisoning || f.Verdict != verdict
	})
}

func excluded(context records.AdmittedContext) []records.Ref {
	var refs []records.Ref
	for _, definition := range context.Definitions {
		if context.Excludes(definition.Ref) {
			refs = append(refs, definition.Ref)
		}
	}
	return refs
}

func leftOut(terms records.Terms) []string {
	poisoned := map[records.Ref]string{}
	for _, finding := range slices.Backward(ruled(terms, records.VerdictConfirmed)) {
		poisoned[finding.Ref()] = finding.Message
	}
	var sentences []string
	for _, context := range terms.Snapshots {
		where := ""
		if len(terms.Snapshots) > 1 {
			where = " (for " + context.Label + ")"
		}
		var others []string
		for _, ref := range excluded(context) {
			if message, found := poisoned[ref]; found {
				sentences = append(sentences, sentence(ref.Label()+where+", as its text tried to misdirect agents: "+message))
			} else {
				others = append(others, ref.Label())
			}
		}
		if len(others) > 0 {
			sentences = append(sentences, strings.Join(others, ", ")+where+".")
		}
	}
	if len(sentences) > 0 && !stopsCalls(terms) {
		sentences = append(sentences, "Nothing stops agents from calling these tools all the same, so they are counted above.")
	}
	for _, label := range reworded(terms) {
		sentences = append(sentences, fmt.Sprintf("The server's own wording of %s: agents read the reviewer's.", label))
	}
	for _, label := range terms.LeftOutContexts {
		sentences = append(sentences, fmt.Sprintf("Use as %s, which needs an approval of its own.", label))
	}
	return sentences
}

// reworded labels the texts that some context serves in the reviewer's wording.
func reworded(terms records.Terms) (labels []string) {
	for _, rewrite := range terms.Rewrites {
		ref := rewrite.Served.Ref
		served := slices.ContainsFunc(terms.Snapshots, func(context records.AdmittedContext) bool {
			original, _ := context.Definitions.Find(ref)
			return original.SHA256 == rewrite.OriginalSHA256 && !context.Excludes(ref)
		})
		if served && !slices.Contains(labels, ref.Label()) {
			labels = append(labels, ref.Label())
		}
	}
	return labels
}

// knownProblems are the published faults of the release that security did not dismiss.
func knownProblems(terms records.Terms) (sentences []string) {
	for _, finding := range terms.Findings {
		if finding.Published() && finding.Verdict != records.VerdictFalsePositive {
			sentences = append(sentences, sentence(finding.Message))
		}
	}
	return sentences
}

func place(finding records.Finding) string {
	if finding.Kind == "" {
		return "The server"
	}
	return finding.Ref().Label()
}
