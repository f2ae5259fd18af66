// Package phrase formats the lists and dates in messages.
package phrase

import (
	"fmt"
	"strings"
	"time"
)

// Some lists the first few names and counts the rest.
func Some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Date is the day in UTC.
func Date(moment time.Time) string { return moment.UTC().Format(time.DateOnly) }

// Minute is the time in UTC, to the minute.
func Minute(moment time.Time) string { return moment.UTC().Format("2006-01-02 15:04 UTC") }

// YesOrNo is the answer as a word.
func YesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// Blank reports whether text is only white space.
func Blank(text string) bool { return strings.TrimSpace(text) == "" }

// SplitList reads items with commas between them.
func SplitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}
