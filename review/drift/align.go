package drift

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// run is a stretch of n items that both sides have, from index a in one and b in the other.
type run struct{ a, b, n int }

// aligner finds what two sequences have in common with Myers' algorithm, which is quadratic at
// worst. It stops on a count of steps and not on a clock, so that load cannot change a result.
type aligner struct{ spent int }

const (
	maxAligned = 6000
	maxSteps   = 4 * maxAligned * maxAligned
)

// align returns the common runs in order. Past its limits it finds fewer, but never a false one.
func align[T comparable](work *aligner, a, b []T) []run {
	head, tail := commonEnds(a, b)
	// An item that only one side has cannot match. Without those, scattered edits leave the
	// sides equal, however long they are.
	fromA, idsA, fromB, idsB := sharedItems(a[head:len(a)-tail], b[head:len(b)-tail])
	runs := appendRun(nil, run{0, 0, head})
	for _, shared := range work.alignIDs(idsA, idsB) {
		for i := range shared.n {
			runs = appendRun(runs, run{head + fromA[shared.a+i], head + fromB[shared.b+i], 1})
		}
	}
	return appendRun(runs, run{len(a) - tail, len(b) - tail, tail})
}

func commonEnds[T comparable](a, b []T) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// sharedItems numbers the items that occur on both sides, and says where each came from.
func sharedItems[T comparable](a, b []T) (fromA, idsA, fromB, idsB []int) {
	ids, inB := map[T]int{}, make([]bool, len(a))
	for i, item := range a {
		ids[item] = i
	}
	for i, item := range b {
		if id, shared := ids[item]; shared {
			inB[id] = true
			fromB, idsB = append(fromB, i), append(idsB, id)
		}
	}
	for i, item := range a {
		if id := ids[item]; inB[id] {
			fromA, idsA = append(fromA, i), append(idsA, id)
		}
	}
	return fromA, idsA, fromB, idsB
}

func (w *aligner) alignIDs(a, b []int) []run {
	head, tail := commonEnds(a, b)
	runs := appendRun(nil, run{0, 0, head})
	if size := len(a) + len(b) - 2*(head+tail); size > 0 && size <= maxAligned && w.spent+size*size <= maxSteps {
		w.spent += size * size
		// go-diff compares characters, so each item becomes one. maxAligned keeps them valid.
		letters := map[int]rune{}
		spell := func(ids []int) []rune {
			word := make([]rune, len(ids))
			for i, id := range ids {
				if letters[id] == 0 {
					letters[id] = rune(len(letters) + 1)
				}
				word[i] = letters[id]
			}
			return word
		}
		differ := diffmatchpatch.New()
		differ.DiffTimeout = 0
		atA, atB := head, head
		for _, part := range differ.DiffMainRunes(spell(a[head:len(a)-tail]), spell(b[head:len(b)-tail]), false) {
			n := utf8.RuneCountInString(part.Text)
			if part.Type == diffmatchpatch.DiffEqual {
				runs = appendRun(runs, run{atA, atB, n})
			}
			if part.Type != diffmatchpatch.DiffInsert {
				atA += n
			}
			if part.Type != diffmatchpatch.DiffDelete {
				atB += n
			}
		}
	}
	return appendRun(runs, run{len(a) - tail, len(b) - tail, tail})
}

// appendRun drops an empty run and joins one that continues the last.
func appendRun(runs []run, next run) []run {
	if next.n == 0 {
		return runs
	}
	if len(runs) > 0 {
		if last := &runs[len(runs)-1]; last.a+last.n == next.a && last.b+last.n == next.b {
			last.n += next.n
			return runs
		}
	}
	return append(runs, next)
}

// gap is what lies between two runs: items a to endA of one side and b to endB of the other.
type gap struct{ a, endA, b, endB int }

// gaps lists what precedes each run, and last what follows them all. Some may be empty.
func gaps(runs []run, lenA, lenB int) []gap {
	var between []gap
	a, b := 0, 0
	for _, common := range append(slices.Clip(runs), run{lenA, lenB, 0}) {
		between = append(between, gap{a, common.a, b, common.b})
		a, b = common.a+common.n, common.b+common.n
	}
	return between
}

func (g gap) onBothSides() bool { return g.a < g.endA && g.b < g.endB }
