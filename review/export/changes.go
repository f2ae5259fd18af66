package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpadmit/records"
)

// changesSince says what differs in access and purpose. Wording is the security reviewer's concern.
func changesSince(before, after records.Terms) []string {
	var sentences []string
	replaced := func(subject, old, now string) {
		if old != now {
			sentences = append(sentences, fmt.Sprintf(`%s was "%s" and is now "%s".`, subject, old, now))
		}
	}
	onlyIn := func(lead string, these, those []string) {
		for _, text := range these {
			if !slices.Contains(those, text) {
				sentences = append(sentences, lead+text)
			}
		}
	}
	replaced("The purpose", before.Purpose, after.Purpose)
	replaced("The operator", before.Operator, after.Operator)
	replaced("The address or command", before.Launch.String(), after.Launch.String())
	if before.Launch.String() == after.Launch.String() && before.Launch.Unlocked().ID() != after.Launch.Unlocked().ID() {
		sentences = append(sentences, "The settings or credentials that it is started with have changed.")
	}
	otherCode := before.ExecutionContext.PackageDigest != after.ExecutionContext.PackageDigest || before.Launch.Tree != after.Launch.Tree
	if before.Lock == nil && after.Lock != nil {
		sentences = append(sentences, "Its code is now locked.")
	} else if before.Launch.String() == after.Launch.String() && otherCode {
		sentences = append(sentences, "The code behind the same command has changed.")
	}
	for _, context := range after.Snapshots {
		if old, known := before.Context(context.Label); known && records.HashValue(old.Credential) != records.HashValue(context.Credential) {
			sentences = append(sentences, fmt.Sprintf("The credential for %s has changed.", context.Label))
		}
	}
	onlyIn("New: ", access(after), access(before))
	onlyIn("No longer: ", access(before), access(after))
	sentences = append(sentences, toolChanges(callable(before), callable(after))...)
	onlyIn("Newly known problem: ", knownProblems(after), knownProblems(before))
	if risks := acceptedRisks(withoutFindingsOf(after, before)); len(risks) > 0 {
		sentences = append(sentences, "Newly accepted risk: "+strings.Join(risks, " "))
	}
	onlyIn("Newly unknown: ", unknowns(after), unknowns(before))
	replaced("The enforcement point", string(before.Enforcement.Point), string(after.Enforcement.Point))
	if after.AllowSameSigner && !before.AllowSameSigner {
		sentences = append(sentences, "One person may now sign in both roles.")
	}
	sentences = orElse(sentences, "Purpose and access are the same as in the last approval.")
	if endDate(before) != endDate(after) {
		sentences = append(sentences, fmt.Sprintf("The end moves from %s to %s.", endDate(before), endDate(after)))
	}
	return sentences
}

func toolChanges(before, after map[string]records.Effect) []string {
	does := func(effect records.Effect) string { return cmp.Or(effectWords[effect], "do what nobody has classed") }
	byChange := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if old, known := before[name]; !known {
			change := "New tools that " + does(after[name])
			byChange[change] = append(byChange[change], name)
		} else if old != after[name] {
			change := fmt.Sprintf("Tools that used to %s and now %s", does(old), does(after[name]))
			byChange[change] = append(byChange[change], name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[name]; !kept {
			byChange["Tools withdrawn"] = append(byChange["Tools withdrawn"], name)
		}
	}
	var sentences []string
	for _, change := range slices.Sorted(maps.Keys(byChange)) {
		sentences = append(sentences, change+": "+strings.Join(byChange[change], ", ")+".")
	}
	return sentences
}
