package records

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Usage is what gates logged while they served one record.
type Usage struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Calls counts the relayed calls of each tool, and Failed those that gave an error.
	Calls  map[string]int `json:"calls"`
	Failed int            `json:"failed"`
	// Refused counts the requests that the gate refused.
	Refused      int           `json:"refused"`
	RefusedHosts []RefusedHost `json:"refusedHosts"`
	// NeverCalled lists the tools that the record serves and Calls lacks.
	NeverCalled []string `json:"neverCalled"`
}

// UsageOf adds up what several logs say of a record. It is nil if there are none.
func UsageOf(terms Terms, logs map[Hash]Usage) *Usage {
	if len(logs) == 0 {
		return nil
	}
	sum := &Usage{Calls: map[string]int{}}
	for _, log := range logs {
		if sum.From.IsZero() || log.From.Before(sum.From) {
			sum.From = log.From
		}
		if log.To.After(sum.To) {
			sum.To = log.To
		}
		for tool, count := range log.Calls {
			sum.Calls[tool] += count
		}
		sum.Failed += log.Failed
		sum.Refused += log.Refused
		sum.RefusedHosts = append(sum.RefusedHosts, log.RefusedHosts...)
	}
	slices.SortFunc(sum.RefusedHosts, func(a, b RefusedHost) int { return cmp.Compare(a.String(), b.String()) })
	sum.RefusedHosts = slices.Compact(sum.RefusedHosts)
	unused := map[string]bool{}
	for _, context := range terms.Snapshots {
		for _, tool := range terms.Served(context).Of(KindTool) {
			if sum.Calls[tool.Name] == 0 {
				unused[tool.Name] = true
			}
		}
	}
	sum.NeverCalled = slices.Sorted(maps.Keys(unused))
	return sum
}

// String gives the counts that are not zero, such as "12 calls to 2 tools, 1 host refused".
func (u Usage) String() string {
	calls := 0
	for _, count := range u.Calls {
		calls += count
	}
	parts := []string{fmt.Sprintf("%s to %s", Count(calls, "call"), Count(len(u.Calls), "tool"))}
	add := func(count int, noun, fate string) {
		if count > 0 {
			parts = append(parts, Count(count, noun)+" "+fate)
		}
	}
	add(u.Failed, "call", "failed")
	add(len(u.NeverCalled), "tool", "never called")
	add(u.Refused, "request", "refused")
	add(len(u.RefusedHosts), "host", "refused")
	return strings.Join(parts, ", ")
}
