package prose

import (
	"fmt"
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

// LazySet is a set whose words are worked out on its first use, so that a program that reads no
// prose starts quickly.
func LazySet(words func() []string) *Set {
	set := &Set{}
	set.fill = func() {
		for _, word := range words() {
			set.Add(word)
		}
	}
	return set
}

// Expand gives the words of terms that are separated by blanks. A term is a word or a @class, and may
// end in +s, +ed or +ing for that English inflection, or in + for the word and all three.
func (c Classes) Expand(terms string) ([]string, error) {
	var all []string
	for term := range strings.FieldsSeq(terms) {
		base, ending, inflected := strings.Cut(term, "+")
		words := []string{Fold(base)}
		if name, isClass := strings.CutPrefix(base, "@"); isClass {
			if c[name] == "" {
				return nil, fmt.Errorf("there is no class of words @%s", name)
			}
			var err error
			if words, err = c.Expand(c[name]); err != nil {
				return nil, err
			}
		}
		if inflected {
			words = inflections(words, ending)
		}
		all = append(all, words...)
	}
	return all, nil
}

func inflections(words []string, ending string) []string {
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
	doubling = strings.Fields(`set put run get swap drop skip log submit transmit embed omit forget strip grab scan
		stop ship spot tip flag admit`)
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
