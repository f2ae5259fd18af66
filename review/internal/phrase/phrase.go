// Package phrase formats the lists and dates in messages.
package phrase

import (
	"fmt"
	"strings"
	"time"
)

// Some lists the first few names and counts the rest.
func Some(names []string) string { return First(3, names) }

// First lists up to a number of names and counts the rest.
func First(shown int, names []string) string {
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Date is the day in UTC.
func Date(moment time.Time) string { return moment.UTC().Format(time.DateOnly) }

// Minute is the time in UTC, to the minute.
func Minute(moment time.Time) string { return moment.UTC().Format("2006-01-02 15:04 UTC") }

// Instant is the time in UTC as RFC 3339, or "" for the zero time.
func Instant(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.UTC().Format(time.RFC3339)
}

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
