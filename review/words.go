package review

import (
	"fmt"
	"strings"
	"time"
)

const day = 24 * time.Hour

// some lists the first few names and counts the rest.
func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func date(moment time.Time) string { return moment.UTC().Format(time.DateOnly) }

func minute(moment time.Time) string { return moment.UTC().Format("2006-01-02 15:04 UTC") }

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func isYes(answer *bool) bool { return answer != nil && *answer }

func isNo(answer *bool) bool { return answer != nil && !*answer }

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
