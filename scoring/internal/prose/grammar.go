package prose

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// wordID numbers the words of a grammar from 1. Every other word is 0.
type wordID uint16

// Grammar compiles phrases and numbers their words. After Finish it is safe for concurrent use.
type Grammar struct {
	ids   map[string]wordID
	marks map[string]Mark
	// terms remembers the words of each term, since most terms are used many times.
	terms map[string]bitset
	named map[string]*Phrase
	all   []*Phrase
	// wordLeads holds the characters with which a word of an unspaced script starts.
	wordLeads map[rune]bool
}

// Phrase is several ways to say one thing.
type Phrase struct {
	Patterns []*Pattern
	start    filter
}

// Pattern is one way to say it.
type Pattern struct {
	Source string
	steps  []step
}

// filter passes a token that is one of the words or has one of the marks.
type filter struct {
	words bitset
	marks Mark
}

func (f *filter) passes(token *Token) bool { return token.Marks&f.marks != 0 || f.words.has(token.id) }

func (f *filter) add(other filter) {
	f.words.add(other.words)
	f.marks |= other.marks
}

type step struct {
	filter
	phrases  []*Phrase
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

func (b *bitset) grow(size int) { *b = append(*b, make(bitset, max(0, size-len(*b)))...) }

func (b *bitset) add(other bitset) {
	b.grow(len(other))
	for i, bits := range other {
		(*b)[i] |= bits
	}
}

// NewGrammar starts a grammar whose patterns may ask for the given marks, besides those that Tokens sets.
func NewGrammar(marks map[string]Mark) *Grammar {
	g := &Grammar{
		ids: map[string]wordID{}, marks: maps.Clone(markNames), terms: map[string]bitset{},
		named: map[string]*Phrase{}, wordLeads: map[rune]bool{},
	}
	maps.Copy(g.marks, marks)
	return g
}

// Named is the phrase that patterns call %name. It may be asked for before it is defined.
func (g *Grammar) Named(name string) *Phrase {
	if g.named[name] == nil {
		g.named[name] = &Phrase{}
	}
	return g.named[name]
}

// Define gives a phrase its patterns. The steps of a pattern are separated by blanks:
//
//	a|@b+|$c|%d  a word, a term as in Classes.Expand, a mark or a named phrase
//	a?           the same, or nothing
//	^a           the same at the start of a clause
//	>a           the same where the verb of an order would be: there, or after "please", "must" and the like
//	!a           nothing, unless the clause goes on with this
//	.            the end of a clause
//	~3           up to three tokens of any kind
//	=3           the same, without leaving the clause
func (g *Grammar) Define(phrase *Phrase, classes Classes, patterns []string) error {
	if len(phrase.Patterns) > 0 {
		return errors.New("the phrase is defined twice")
	}
	for _, source := range patterns {
		steps, err := g.steps(classes, source)
		if err != nil {
			return fmt.Errorf("pattern %q: %w", source, err)
		}
		phrase.Patterns = append(phrase.Patterns, &Pattern{Source: source, steps: steps})
	}
	g.all = append(g.all, phrase)
	return nil
}

// Finish checks that each named phrase was defined, and works out the tokens at which each phrase can start.
func (g *Grammar) Finish() error {
	for name, phrase := range g.named {
		if len(phrase.Patterns) == 0 {
			return fmt.Errorf("there is no phrase %%%s", name)
		}
	}
	for _, phrase := range g.all {
		phrase.findStart()
	}
	return nil
}

func (p *Phrase) findStart() filter {
	if p.start.words != nil || p.start.marks != 0 {
		return p.start
	}
	for _, pattern := range p.Patterns {
		p.start.add(pattern.steps[0].filter)
		for _, inner := range pattern.steps[0].phrases {
			p.start.add(inner.findStart())
		}
	}
	return p.start
}

func (g *Grammar) steps(classes Classes, source string) ([]step, error) {
	fields := strings.Fields(source)
	steps := make([]step, 0, len(fields))
	var next step
	for _, text := range fields {
		if text[0] == '~' || text[0] == '=' {
			gap, err := strconv.Atoi(text[1:])
			if err != nil {
				return nil, fmt.Errorf("the gap %s has no length", text)
			}
			next.gap, next.unbroken = gap, text[0] == '='
			continue
		}
		if err := g.readStep(&next, classes, text); err != nil {
			return nil, err
		}
		steps, next = append(steps, next), step{}
	}
	if len(steps) == 0 || steps[0].optional || steps[0].forbidden || steps[0].final || steps[0].gap > 0 {
		return nil, errors.New("the first step must take a token")
	}
	return steps, nil
}

func (g *Grammar) readStep(s *step, classes Classes, text string) error {
	if text == "." {
		s.final = true
		return nil
	}
	text, s.optional = strings.CutSuffix(text, "?")
	text, s.forbidden = strings.CutPrefix(text, "!")
	if rest, found := strings.CutPrefix(text, "^"); found {
		text, s.place = rest, Pause
	} else if rest, found := strings.CutPrefix(text, ">"); found {
		text, s.place = rest, Imperative
	}
	for term := range strings.SplitSeq(text, "|") {
		switch {
		case term == "":
			return errors.New("a step has an empty choice")
		case term[0] == '^' || term[0] == '>' || term[0] == '!':
			return fmt.Errorf("%c belongs at the start of the step, and holds for all its choices", term[0])
		case term[0] == '%':
			s.phrases = append(s.phrases, g.Named(term[1:]))
		case term[0] == '$' && g.marks[term[1:]] == 0:
			return fmt.Errorf("there is no mark %s", term)
		case term[0] == '$':
			s.marks |= g.marks[term[1:]]
		default:
			words, err := g.term(classes, term)
			if err != nil {
				return err
			}
			s.words.add(words)
		}
	}
	return nil
}

func (g *Grammar) term(classes Classes, term string) (bitset, error) {
	if ids, known := g.terms[term]; known {
		return ids, nil
	}
	words, err := classes.Expand(term)
	if err != nil {
		return nil, err
	}
	if len(g.ids)+len(words) >= math.MaxUint16 {
		return nil, errors.New("the grammar has too many words")
	}
	var ids bitset
	for _, word := range words {
		id := g.ids[word]
		if id == 0 {
			id = wordID(len(g.ids) + 1)
			g.ids[word] = id
			if lead, _ := utf8.DecodeRuneInString(word); unspaced(lead) {
				g.wordLeads[lead] = true
			}
		}
		ids.grow(int(id/64) + 1)
		ids[id/64] |= 1 << (id % 64)
	}
	g.terms[term] = ids
	return ids, nil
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
