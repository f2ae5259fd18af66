// Package align finds what two texts, or two sets of files, have in common. No result depends on
// the time taken, so every machine gets the same one.
package align

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Pair is the index of something old and that of its new counterpart.
type Pair struct{ Old, New int }

const (
	// deepest bounds the rounds of anchoring, and largestExact the lines of a shortest diff, whose
	// cost is quadratic. Past them, more lines are shown as changed than need be.
	deepest      = 12
	largestExact = 3000
)

// equal pairs equal keys, in order. It is Bram Cohen's patience diff, with Myers' between the anchors.
func equal(before, after []int) []Pair {
	m := matcher{before: before, after: after}
	m.match(Pair{}, Pair{len(before), len(after)}, deepest)
	return m.pairs
}

type matcher struct {
	before, after []int
	pairs         []Pair
}

func (m *matcher) match(from, to Pair, depth int) {
	for from.Old < to.Old && from.New < to.New && m.before[from.Old] == m.after[from.New] {
		m.pairs = append(m.pairs, from)
		from = Pair{from.Old + 1, from.New + 1}
	}
	end := to
	for from.Old < to.Old && from.New < to.New && m.before[to.Old-1] == m.after[to.New-1] {
		to = Pair{to.Old - 1, to.New - 1}
	}
	if from.Old < to.Old && from.New < to.New {
		m.matchInside(from, to, depth)
	}
	for ; to != end; to = (Pair{to.Old + 1, to.New + 1}) {
		m.pairs = append(m.pairs, to)
	}
}

func (m *matcher) matchInside(from, to Pair, depth int) {
	isSmall := to.Old-from.Old+to.New-from.New <= largestExact
	var anchors []Pair
	if depth > 0 {
		anchors = m.anchors(from, to, false)
	}
	if depth > 0 && len(anchors) == 0 && !isSmall {
		anchors = m.anchors(from, to, true)
	}
	if len(anchors) == 0 {
		if isSmall {
			m.shortest(from, to)
		}
		return
	}
	for _, anchor := range anchors {
		m.match(from, anchor, depth-1)
		m.pairs = append(m.pairs, anchor)
		from = Pair{anchor.Old + 1, anchor.New + 1}
	}
	m.match(from, to, depth-1)
}

// anchors pairs the keys that each side has once. With repeated, it pairs the nth of each key too.
func (m *matcher) anchors(from, to Pair, repeated bool) []Pair {
	places, counts := map[int][]int{}, map[int]int{}
	for i := from.Old; i < to.Old; i++ {
		places[m.before[i]] = append(places[m.before[i]], i)
	}
	for _, key := range m.after[from.New:to.New] {
		counts[key]++
	}
	var candidates []Pair
	for i := from.New; i < to.New; i++ {
		key := m.after[i]
		if left := places[key]; len(left) > 0 && (repeated || len(left) == 1 && counts[key] == 1) {
			candidates = append(candidates, Pair{left[0], i})
			places[key] = left[1:]
		}
	}
	return longestRising(candidates)
}

// longestRising returns the longest subsequence whose old indexes rise.
func longestRising(pairs []Pair) (rising []Pair) {
	var ends []int
	previous := make([]int, len(pairs))
	for i, pair := range pairs {
		length := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].Old > pair.Old })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	if len(ends) == 0 {
		return nil
	}
	for i := ends[len(ends)-1]; len(rising) < len(ends); i = previous[i] {
		rising = append(rising, pairs[i])
	}
	slices.Reverse(rising)
	return rising
}

func (m *matcher) shortest(from, to Pair) {
	letters := map[int]rune{}
	spell := func(keys []int) (word []rune) {
		for _, key := range keys {
			if letters[key] == 0 {
				letters[key] = rune(len(letters) + 1)
			}
			word = append(word, letters[key])
		}
		return word
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	before, after := spell(m.before[from.Old:to.Old]), spell(m.after[from.New:to.New])
	for _, edit := range differ.DiffMainRunes(before, after, false) {
		for range utf8.RuneCountInString(edit.Text) {
			if edit.Type == diffmatchpatch.DiffEqual {
				m.pairs = append(m.pairs, from)
			}
			if edit.Type != diffmatchpatch.DiffInsert {
				from.Old++
			}
			if edit.Type != diffmatchpatch.DiffDelete {
				from.New++
			}
		}
	}
}
