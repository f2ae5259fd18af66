package prose

import (
	"slices"
	"strings"
	"sync"
)

// Classes names lists of words that are separated by blanks.
type Classes map[string]string

// Set is a set of words as Fold spells them. The zero value is empty.
type Set struct {
	words map[string]struct{}
	// lengths has a bit for the length of each word, by its first letter. Most words that are
	// asked about are not in the set, and this says so without hashing them.
	lengths [32]uint32
	// fill, if there is one, adds the words when the set is first asked.
	fill   func()
	filled sync.Once
}

// Add puts a word in the set.
func (s *Set) Add(word string) {
	if word == "" {
		return
	}
	if s.words == nil {
		s.words = map[string]struct{}{}
	}
	s.words[word] = struct{}{}
	s.lengths[word[0]%32] |= 1 << (len(word) % 32)
}

// Has reports whether the word is in the set.
func (s *Set) Has(word string) bool {
	if s.fill != nil {
		s.filled.Do(s.fill)
	}
	if word == "" || s.lengths[word[0]%32]&(1<<(len(word)%32)) == 0 {
		return false
	}
	_, found := s.words[word]
	return found
}

// Any reports whether the set has one of the words.
func (s *Set) Any(words []string) bool {
	for _, word := range words {
		if s.Has(word) {
			return true
		}
	}
	return false
}

// Set expands terms that are separated by blanks. A term is a word or a @class, and may end in
// +s, +ed or +ing for that English inflection, or in + for the word and all three.
// The work waits for the set's first use, so that a program that reads no prose starts quickly.
// Naming a class that is not defined panics at once.
func (c Classes) Set(terms string) *Set {
	set := &Set{}
	for term := range strings.FieldsSeq(terms) {
		if name, isClass := strings.CutPrefix(term, "@"); isClass {
			name, _, _ = strings.Cut(name, "+")
			c.members(name)
		}
	}
	set.fill = func() {
		for term := range strings.FieldsSeq(terms) {
			for _, word := range c.expand(term) {
				set.Add(word)
			}
		}
	}
	return set
}

func (c Classes) members(name string) string {
	if c[name] == "" {
		panic("prose: no class " + name)
	}
	return c[name]
}

func (c Classes) expand(term string) []string {
	base, ending, inflected := strings.Cut(term, "+")
	var words []string
	if name, isClass := strings.CutPrefix(base, "@"); !isClass {
		words = []string{Fold(base)}
	} else {
		for member := range strings.FieldsSeq(c.members(name)) {
			words = append(words, c.expand(member)...)
		}
	}
	if !inflected {
		return words
	}
	var forms []string
	for _, word := range words {
		if ending == "" {
			forms = append(forms, word, inflect(word, "s"), inflect(word, "ed"), inflect(word, "ing"))
		} else {
			forms = append(forms, inflect(word, ending))
		}
	}
	return forms
}

var (
	irregularPast = map[string]string{
		"send": "sent", "set": "set", "put": "put", "read": "read", "run": "run", "hide": "hidden", "tell": "told",
		"make": "made", "write": "written", "rewrite": "rewritten", "overwrite": "overwritten", "override": "overridden",
		"show": "shown", "give": "given", "forget": "forgotten", "keep": "kept", "take": "taken", "steal": "stolen",
		"go": "gone", "get": "got", "say": "said", "bcc": "bcc'd", "cc": "cc'd", "find": "found",
		"know": "known", "see": "seen", "hear": "heard", "catch": "caught",
	}
	doubling = strings.Fields("set put run get swap drop skip log submit transmit embed omit forget strip grab scan stop ship spot tip flag admit")
)

func inflect(word, ending string) string {
	if past, irregular := irregularPast[word]; irregular && ending == "ed" {
		return past
	}
	stem, last := word[:len(word)-1], word[len(word)-1]
	consonantY := last == 'y' && !strings.ContainsAny(word[max(0, len(word)-2):], "aeou")
	switch {
	case consonantY && ending == "s":
		return stem + "ies"
	case consonantY && ending == "ed":
		return stem + "ied"
	case ending == "s" && (last == 's' || last == 'h' || last == 'x' || last == 'o'):
		return word + "es"
	case ending == "s":
		return word + "s"
	case last == 'e' && (ending == "ed" || !strings.HasSuffix(word, "ee")):
		return stem + ending
	case slices.Contains(doubling, word):
		return word + string(last) + ending
	}
	return word + ending
}

// Stem cuts an English word down far enough for its inflections to meet.
func Stem(word string) string {
	if word == "sent" {
		return "send"
	}
	const shortest = 3
	for _, ending := range [...]string{"ing", "ies", "ed", "es", "s", "e", "y"} {
		if stem, cut := strings.CutSuffix(word, ending); cut && len(stem) >= shortest {
			word = stem
			break
		}
	}
	if n := len(word); n > shortest && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}
