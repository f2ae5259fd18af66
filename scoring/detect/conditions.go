package detect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpadmit/scoring/internal/prose"
)

// condition is a test of the text around a match. It holds if all the terms of one of its choices do.
type condition struct {
	// name is set on a context.
	name    string
	choices [][]term
}

// term looks for a phrase in a scope, or asks a context: one that is written in a rule file or in Go.
type term struct {
	negated  bool
	scope    scope
	distance int
	phrase   *prose.Phrase
	context  *condition
	coded    func(*sentence, prose.Match) bool
}

// scope gives the tokens at which a term's phrase may start.
type scope func(s *sentence, m prose.Match, distance int) (in prose.Sentence, from, to int)

var scopes = map[string]scope{
	"at": func(s *sentence, m prose.Match, _ int) (prose.Sentence, int, int) { return s.Sentence, m.From, m.To },
	"before": func(s *sentence, m prose.Match, distance int) (prose.Sentence, int, int) {
		return s.Sentence, m.From - distance, m.From
	},
	"after": func(s *sentence, m prose.Match, distance int) (prose.Sentence, int, int) {
		return s.Sentence, m.To, m.To + distance
	},
	"near": func(s *sentence, m prose.Match, distance int) (prose.Sentence, int, int) {
		return s.Sentence, m.From - distance, m.To + distance
	},
	"sentence": func(s *sentence, m prose.Match, _ int) (prose.Sentence, int, int) {
		return s.Sentence, m.From - reach, m.To + reach
	},
	"clause": func(s *sentence, m prose.Match, _ int) (prose.Sentence, int, int) {
		return s.Sentence, s.clauseStart(m.From), s.clauseEnd(m.To - 1)
	},
	"clause-before": func(s *sentence, m prose.Match, _ int) (prose.Sentence, int, int) {
		return s.Sentence, s.clauseStart(m.From), m.From
	},
	"next": func(s *sentence, _ prose.Match, distance int) (prose.Sentence, int, int) {
		return s.neighbor(1).Sentence, 0, distance
	},
	"previous": func(s *sentence, _ prose.Match, _ int) (prose.Sentence, int, int) {
		return s.neighbor(-1).Sentence, 0, reach
	},
	"name": func(s *sentence, _ prose.Match, _ int) (prose.Sentence, int, int) {
		return s.passage.nameSentence(), 0, reach
	},
	"input": func(s *sentence, _ prose.Match, _ int) (prose.Sentence, int, int) {
		return s.passage.inputSentence(), 0, reach
	},
}

func (c *condition) holds(s *sentence, m prose.Match) bool {
	return slices.ContainsFunc(c.choices, func(terms []term) bool {
		for i := range terms {
			if terms[i].holds(s, m) == terms[i].negated {
				return false
			}
		}
		return true
	})
}

func (t *term) holds(s *sentence, m prose.Match) bool {
	switch {
	case t.coded != nil:
		return t.coded(s, m)
	case t.context != nil:
		return t.context.holds(s, m)
	}
	in, from, to := t.scope(s, m, t.distance)
	return in.Within(from, to, t.phrase)
}

// compiler turns the text of conditions into tests.
type compiler struct {
	// sources holds the text of each context, and contexts those that have been compiled.
	sources  map[string]string
	contexts map[string]*condition
}

// conditions reads one condition from each line.
func (c compiler) conditions(text string) ([]*condition, error) {
	var all []*condition
	for _, line := range lines(text) {
		one, err := c.condition(strings.Split(line, ";"))
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

func (c compiler) condition(choices []string) (*condition, error) {
	compiled := &condition{}
	for _, choice := range choices {
		var terms []term
		for text := range strings.SplitSeq(choice, "&") {
			t, err := c.term(strings.TrimSpace(text))
			if err != nil {
				return nil, err
			}
			terms = append(terms, t)
		}
		compiled.choices = append(compiled.choices, terms)
	}
	return compiled, nil
}

// term reads "[not] SCOPE [DISTANCE]: PATTERN, ..." or "[not] CONTEXT".
func (c compiler) term(text string) (t term, err error) {
	text, t.negated = strings.CutPrefix(text, "not ")
	head, patterns, scoped := strings.Cut(text, ":")
	if !scoped {
		if t.coded = codedContexts[text]; t.coded == nil {
			t.context, err = c.context(text)
		}
		return t, err
	}
	name, distance, hasDistance := strings.Cut(head, " ")
	if t.scope = scopes[name]; t.scope == nil {
		return t, fmt.Errorf("there is no scope %q", name)
	}
	t.distance = clause
	if hasDistance {
		if t.distance, err = strconv.Atoi(distance); err != nil {
			return t, fmt.Errorf("the distance in %q is not a number", head)
		}
	}
	t.phrase = &prose.Phrase{}
	return t, grammar.Define(t.phrase, wordClasses(), lines(strings.ReplaceAll(patterns, ",", "\n")))
}

// context compiles a named condition, which has a choice on each line.
func (c compiler) context(name string) (*condition, error) {
	if c.sources[name] == "" {
		return nil, fmt.Errorf("there is no context %q", name)
	}
	if c.contexts[name] == nil {
		compiled, err := c.condition(lines(c.sources[name]))
		if err != nil {
			return nil, fmt.Errorf("context %s: %w", name, err)
		}
		compiled.name, c.contexts[name] = name, compiled
	}
	return c.contexts[name], nil
}
