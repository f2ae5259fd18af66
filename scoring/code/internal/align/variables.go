package align

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"mcpadmit/scoring/code/internal/syntax"
)

// Alignment says which lines of two texts are the same.
type Alignment struct {
	// Same lists the lines that are equal once each old variable is replaced by its counterpart.
	Same []Pair
	// Counterparts gives the new variable for an old one. No two share one.
	Counterparts map[int]int
}

// Lines aligns two texts, whatever a minifier called their variables. It aligns the lines without
// their names, lets the aligned lines vote on which variable became which, and aligns again with
// the variables in place. So a line that now uses another variable is never taken for the same.
func Lines(before, after []syntax.Line) Alignment {
	known := numbering{}
	oldShapes, newShapes := known.shapes(before), known.shapes(after)
	same := equal(oldShapes, newShapes)
	hasNames := func(line syntax.Line) bool { return len(line.Names) > 0 }
	if !slices.ContainsFunc(before, hasNames) && !slices.ContainsFunc(after, hasNames) {
		return Alignment{Same: same}
	}
	oldCounts, newCounts := count(oldShapes), count(newShapes)
	votes := map[Pair]int{}
	for _, pair := range same {
		shape := oldShapes[pair.Old]
		vote(votes, before[pair.Old], after[pair.New], oldCounts[shape] == 1 && newCounts[shape] == 1)
	}
	counterparts := elect(votes)
	known = numbering{}
	oldKeys := known.keys(before, oldShapes, func(v int) int { return cmp.Or(counterparts[v], -v) })
	newKeys := known.keys(after, newShapes, func(v int) int { return v })
	return Alignment{equal(oldKeys, newKeys), counterparts}
}

// numbering gives equal numbers to equal byte strings.
type numbering map[string]int

func (n numbering) of(key []byte) int {
	number, known := n[string(key)]
	if !known {
		number = len(n)
		n[string(key)] = number
	}
	return number
}

// shapes numbers lines by their text without the names that are not fixed.
func (n numbering) shapes(lines []syntax.Line) []int {
	shapes := make([]int, len(lines))
	var key []byte
	for i, line := range lines {
		key = append(key[:0], 0)
		if line.Continued {
			key[0] = 1
		}
		key = binary.AppendUvarint(key, uint64(len(line.Names)))
		from := 0
		for _, name := range line.Names {
			end := name.Start
			if name.Fixed {
				end = name.End
			}
			key = append(binary.AppendUvarint(key, uint64(end-from)), line.Text[from:end]...)
			from = name.End
		}
		key = append(key, line.Text[from:]...)
		shapes[i] = n.of(key)
	}
	return shapes
}

// keys numbers lines by their shape and their variables.
func (n numbering) keys(lines []syntax.Line, shapes []int, identity func(variable int) int) []int {
	keys := make([]int, len(lines))
	var key []byte
	for i, line := range lines {
		key = binary.AppendVarint(key[:0], int64(shapes[i]))
		for _, name := range line.Names {
			key = binary.AppendVarint(key, int64(identity(name.Variable)))
		}
		keys[i] = n.of(key)
	}
	return keys
}

func count(keys []int) map[int]int {
	counts := map[int]int{}
	for _, key := range keys {
		counts[key]++
	}
	return counts
}

// A declaration outweighs a use, so that it is the use which is shown when the two disagree. It
// outweighs all uses if it cannot have been aligned with the wrong line.
const (
	useVote         = 2
	declarationVote = 3
	certainVote     = 1 << 20
)

func vote(votes map[Pair]int, before, after syntax.Line, isUnique bool) {
	weights := map[Pair]int{}
	for i, name := range before.Names {
		other := after.Names[i]
		weight := useVote
		if name.Declares && other.Declares {
			weight = declarationVote
			if isUnique {
				weight = certainVote
			}
		}
		pair := Pair{name.Variable, other.Variable}
		weights[pair] = max(weights[pair], weight)
	}
	for pair, weight := range weights {
		votes[pair] += weight
	}
}

// elect pairs old with new, one to one, the pairs with the most votes first.
func elect(votes map[Pair]int) map[int]int {
	ranked := slices.SortedFunc(maps.Keys(votes), func(a, b Pair) int {
		return cmp.Or(cmp.Compare(votes[b], votes[a]), cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
	elected, taken := map[int]int{}, map[int]bool{}
	for _, pair := range ranked {
		if _, paired := elected[pair.Old]; !paired && !taken[pair.New] {
			elected[pair.Old], taken[pair.New] = pair.New, true
		}
	}
	return elected
}
