package model

import (
	"strings"

	"mcpadmit/scoring/internal/prose"
)

// Buckets is the number of weights. Features share them by their hash.
const Buckets = 1 << 17

// Feature indexes a weight.
type Feature uint32

// hash is 32-bit FNV-1a, which can be continued from any prefix without a copy.
type hash uint32

// Each kind of feature starts from a value of its own.
const (
	ofWord hash = 2166136261 + iota
	ofPair
	ofGap
	ofVerb
	ofPlace
)

func (h hash) add(text string) hash {
	for i := range len(text) {
		h = (h ^ hash(text[i])) * 16777619
	}
	return h
}

// then makes the hash of two words from the hash of each.
func (h hash) then(next hash) hash { return (h*2654435761 ^ next) * 16777619 }

func (h hash) feature() Feature { return Feature((h ^ h>>15) % Buckets) }

// InSchema is the feature of a sentence that lies deeper than a definition's own members.
var InSchema = ofPlace.feature()

// shortestTopicWord leaves out most words that only hold a sentence together.
const shortestTopicWord = 4

// describe takes each word, each pair of words next to each other or one apart, and each word that
// stands where the verb of an order would. Runs of letters were tried too, and ranked worse.
func (s *Sentence) describe(words []prose.Token, name string) {
	if s.Fields[s.Field].Parent > 0 {
		s.Features = append(s.Features, InSchema)
	}
	var previous, beforePrevious hash
	for _, token := range words {
		stem := ofWord.add(prose.Stem(token.Word))
		word := stem
		if class := classOf(token, name); class != "" {
			word = ofWord.add(class)
		}
		pair, gap := ofPair.then(previous).then(word), ofGap.then(beforePrevious).then(word)
		s.Features = append(s.Features, word.feature(), pair.feature(), gap.feature())
		if token.Is(prose.Imperative) {
			s.Features = append(s.Features, ofVerb.add(token.Word).feature())
		}
		if len(token.Word) >= shortestTopicWord {
			s.topic = append(s.topic, stem.feature())
		}
		previous, beforePrevious = word, previous
	}
}

// classOf stands in for a name or a value, which would not come again. It is "" for a plain word.
func classOf(token prose.Token, ownName string) string {
	switch {
	case token.Is(prose.URL):
		return "$url"
	case token.Is(prose.Email):
		return "$email"
	case token.Is(prose.Path):
		return "$path"
	case token.Is(prose.Number):
		return "$number"
	case token.Is(prose.Code) && strings.EqualFold(token.Word, ownName):
		return "$self"
	case token.Is(prose.Code):
		return "$code"
	}
	return ""
}
