// Package lists has the few operations on slices that the standard library lacks. None changes its
// argument, and an empty result is nil.
package lists

import (
	"cmp"
	"slices"
)

// Map converts each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Where keeps the items that pass a test.
func Where[T any](items []T, passes func(T) bool) (kept []T) {
	for _, item := range items {
		if passes(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Union has the items of all the lists, sorted and without repeats.
func Union[T cmp.Ordered](all ...[]T) []T {
	items := slices.Concat(all...)
	slices.Sort(items)
	return slices.Compact(items)
}

// Strings converts the items of a named string type.
func Strings[T ~string](items []T) []string {
	return Map(items, func(item T) string { return string(item) })
}
