// Package near finds the names that a mistyped one may have meant.
package near

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// longest bounds the work: no name that we know is near a longer text.
const longest = 120

// Names returns up to three of names that hold typed or are a few edits from it, nearest first.
// Case is ignored, and the part of a name after its slash counts as a name too.
func Names(typed string, names []string) []string {
	typed = strings.ToLower(typed)
	if len(typed) < 3 || len(typed) > longest {
		return nil
	}
	allowed := 1 + len(typed)/5
	distances := map[string]int{}
	var found []string
	for _, name := range names {
		lower := strings.ToLower(name)
		distance := min(edits(typed, lower), edits(typed, lower[strings.IndexByte(lower, '/')+1:]))
		if strings.Contains(lower, typed) {
			distance = min(distance, allowed)
		}
		if distance <= allowed {
			distances[name], found = distance, append(found, name)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return found[:min(len(found), 3)]
}

func edits(a, b string) int {
	differ := diffmatchpatch.New()
	return differ.DiffLevenshtein(differ.DiffMain(a, b, false))
}

// Hint is the next step of an error: a choice of the near names, or otherwise.
func Hint(typed string, names []string, otherwise string) string {
	if found := Names(typed, names); len(found) > 0 {
		return "did you mean " + strings.Join(found, " or ") + "?"
	}
	return otherwise
}
