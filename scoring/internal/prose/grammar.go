package prose

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Cue is what a phrase means to the caller.
type Cue uint8

// wordID numbers the words of a grammar from 1. Every other word is 0.
type wordID uint16

// Grammar finds cues in sentences. It is safe for concurrent use.
type Grammar struct {
	ids map[string]wordID
	// byWord and byMark list the patterns that can start at a token.
	byWord    [][]*pattern
	byMark    []*pattern
	markLeads Mark
	// wordLeads holds the characters with which a word of an unspaced script starts.
	wordLeads map[rune]bool
}

type pattern struct {
	cue   Cue
	steps []step
}

type step struct {
	words    bitset
	marks    Mark
	optional bool
	// forbidden steps take no token, and fail if the next one fits.
	forbidden bool
	// final steps take no token, and fail unless the clause ends here.
	final bool
	// place holds the marks that the token must have besides.
	place Mark
	// gap is how many tokens may be skipped before the step.
	gap int
	// unbroken is set when no clause may start in the gap or at the step.
	unbroken bool
}

type bitset []uint64

func (b bitset) has(id wordID) bool { return int(id/64) < len(b) && b[id/64]>>(id%64)&1 != 0 }

func (s *step) fits(token *Token) bool {
	return token.Marks&s.place == s.place && (token.Marks&s.marks != 0 || token.id != 0 && s.words.has(token.id))
}

// Compile builds a grammar. Each line of a cue's text is a pattern, whose steps are separated by blanks:
//
//	a|@b+|$c  a word, a term as in Classes.Set, or a mark
//	a?        the same, or nothing
//	^a        the same at the start of a clause
//	>a        the same where the verb of an order would be: there, or after "please", "must" and the like
//	.         the end of a clause
//	!a        nothing, unless the clause goes on with this
//	~3        up to three tokens of any kind
//	=3        the same, without leaving the clause
//
// It panics on a pattern that it cannot read.
func Compile(classes Classes, marks map[string]Mark, phrases map[Cue]string) *Grammar {
	c := compiler{
		Grammar: &Grammar{ids: map[string]wordID{}, byWord: make([][]*pattern, 1), wordLeads: map[rune]bool{}},
		classes: classes, marks: maps.Clone(markNames), terms: map[string][]wordID{},
	}
	maps.Copy(c.marks, marks)
	for _, cue := range slices.Sorted(maps.Keys(phrases)) {
		for line := range strings.Lines(phrases[cue]) {
			if steps := strings.Fields(line); len(steps) > 0 {
				c.add(cue, steps)
			}
		}
	}
	return c.Grammar
}

type compiler struct {
	*Grammar
	classes Classes
	marks   map[string]Mark
	terms   map[string][]wordID
}

func (c *compiler) add(cue Cue, source []string) {
	p, gap, unbroken := &pattern{cue: cue}, 0, false
	for _, text := range source {
		if n, err := strconv.Atoi(text[1:]); err == nil && (text[0] == '~' || text[0] == '=') {
			gap, unbroken = n, text[0] == '='
			continue
		}
		s, ids := c.step(text)
		s.gap, s.unbroken, gap, unbroken = gap, unbroken, 0, false
		if len(p.steps) == 0 {
			c.index(p, s, ids)
		}
		p.steps = append(p.steps, s)
	}
}

func (c *compiler) index(p *pattern, first step, ids []wordID) {
	if first.optional || first.forbidden || first.final {
		panic("prose: a pattern must start with a step that takes a token")
	}
	for _, id := range ids {
		c.byWord[id] = append(c.byWord[id], p)
	}
	if first.marks != 0 {
		c.byMark, c.markLeads = append(c.byMark, p), c.markLeads|first.marks
	}
}

func (c *compiler) step(text string) (s step, ids []wordID) {
	if text == "." {
		return step{final: true}, nil
	}
	text, s.optional = strings.CutSuffix(text, "?")
	text, s.forbidden = strings.CutPrefix(text, "!")
	switch text[0] {
	case '^':
		text, s.place = text[1:], Pause
	case '>':
		text, s.place = text[1:], Bidden
	}
	for term := range strings.SplitSeq(text, "|") {
		if name, isMark := strings.CutPrefix(term, "$"); isMark {
			if c.marks[name] == 0 {
				panic("prose: no mark " + name)
			}
			s.marks |= c.marks[name]
			continue
		}
		for _, id := range c.term(term) {
			if !s.words.has(id) {
				s.words = append(s.words, make(bitset, max(0, int(id/64)+1-len(s.words)))...)
				s.words[id/64] |= 1 << (id % 64)
				ids = append(ids, id)
			}
		}
	}
	return s, ids
}

func (c *compiler) term(term string) []wordID {
	if ids, known := c.terms[term]; known {
		return ids
	}
	var ids []wordID
	for _, word := range c.classes.expand(term) {
		if c.ids[word] == 0 {
			if len(c.byWord) > math.MaxUint16 {
				panic("prose: too many words")
			}
			c.ids[word] = wordID(len(c.byWord))
			c.byWord = append(c.byWord, nil)
			if lead, _ := utf8.DecodeRuneInString(word); unspaced(lead) {
				c.wordLeads[lead] = true
			}
		}
		ids = append(ids, c.ids[word])
	}
	c.terms[term] = ids
	return ids
}

var digitsAsLetters = strings.NewReplacer("0", "o", "1", "i", "3", "e", "4", "a", "5", "s", "7", "t")

func (g *Grammar) lookUp(word string) wordID {
	const shortestDisguise, longestDisguise = 3, 14
	id := g.ids[word]
	if id == 0 && len(word) >= shortestDisguise && len(word) <= longestDisguise && mixesDigits(word) {
		return g.ids[digitsAsLetters.Replace(word)]
	}
	return id
}

func mixesDigits(word string) bool {
	digit, letter := false, false
	for i := range len(word) {
		digit, letter = digit || isDigit(word[i]), letter || isLower(word[i])
	}
	return digit && letter
}

// longestWord is the size of the longest known word that starts text, or else of one character.
func (g *Grammar) longestWord(text string) int {
	const longest = 6
	lead, size := utf8.DecodeRuneInString(text)
	if g.wordLeads[lead] {
		for n := min(longest, len(text)/size); n > 1; n-- {
			if g.ids[text[:n*size]] != 0 {
				return n * size
			}
		}
	}
	return size
}
