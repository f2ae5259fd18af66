package detect

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

// These bounds keep the findings of a hostile listing few enough, and short enough, to be read.
const (
	hitsPerString     = 8
	hitsPerDefinition = 32
	longestExcerpt    = 600
)

// hit is a finding before it has a path and an ID.
type hit struct {
	rule       int
	field      int
	inKey      bool
	start, end int
	message    string
	peer       string
}

func (h hit) overlaps(other hit) bool { return h.start < other.end && other.start < h.end }

// subject is the definition that is being scanned.
type subject struct {
	records.Definition
	server *server
	fields records.Fields
	// nameWords are the words of the definition's name.
	nameWords   []string
	compactName string
	// inputs holds the compact spelling of each key and listed value, once something has asked.
	inputs *prose.Set
	// topic holds the stems of the name, once something has asked.
	topic *prose.Set
	// fitInput is the answer of hasFitInput, once something has asked.
	fitInput *bool
}

// whole is a hit on all of a field's string.
func (s *subject) whole(field int, message string) hit {
	return hit{field: field, end: len(s.fields[field].Text), message: message}
}

// key is a hit on all of a field's key.
func (s *subject) key(field int, message string) hit {
	return hit{field: field, inKey: true, end: len(s.fields[field].Key), message: message}
}

// scanner holds the buffers of one goroutine.
type scanner struct {
	tokens, parts []prose.Token
	sentences     []prose.Sentence
	// passages has one for each depth of encoding.
	passages [deepestEncoding + 1]passage
	current  sentence
	params   []param
	hits     []hit
	counts   []int
}

var scanners = sync.Pool{New: func() any { return &scanner{counts: make([]int, len(rules))} }}

// release lets go of the last definition's fields, which the pool would otherwise keep alive.
func (s *scanner) release() {
	clear(s.passages[:])
	scanners.Put(s)
}

func (s *scanner) scan(server *server, definition records.Definition) []records.Finding {
	subject := &subject{Definition: definition, server: server, fields: definition.FieldsWhere(new(thinner).keeps), nameWords: nameWords(definition.Name)}
	s.hits = s.hits[:0]
	clear(s.counts)
	for i, field := range subject.fields {
		if field.Parent >= 0 && worthReading(field.Key) {
			s.keep(s.judge(passage{subject: subject, field: i, inKey: true, text: field.Key}))
		}
		if field.Type == records.FieldString && worthReading(field.Text) {
			s.keep(s.judge(passage{subject: subject, field: i, text: field.Text}))
		}
	}
	var asTool *tool
	if definition.Kind == records.KindTool {
		asTool = newTool(subject, s.params[:0])
		s.params = asTool.params
	}
	for i := range rules {
		if judge := rules[i].tool; judge != nil && asTool != nil {
			s.keep(byRule(i, judge(asTool)))
		}
		if judge := rules[i].definition; judge != nil {
			s.keep(byRule(i, judge(subject)))
		}
	}
	return subject.findings(s.hits)
}

var schemaWords = []string{
	"additionalProperties", "outputSchema", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint",
	"http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema",
}

const longestPlainWord = 11

// worthReading passes over the short, plain words that make up most of a schema.
func worthReading(text string) bool {
	if len(text) > longestPlainWord {
		return !slices.Contains(schemaWords, text)
	}
	for i := range len(text) {
		if c := text[i]; c < ' ' || c >= 0x7F || c == '<' || c == '[' {
			return true
		}
	}
	return false
}

func byRule(rule int, hits []hit) []hit {
	for i := range hits {
		hits[i].rule = rule
	}
	return hits
}

func (s *scanner) keep(hits []hit) {
	for _, h := range hits {
		// Hits that need a peer are counted apart, later, so that they never crowd out the others.
		if s.counts[h.rule] < hitsPerDefinition {
			s.hits = append(s.hits, h)
			if h.peer == "" {
				s.counts[h.rule]++
			}
		}
	}
}

func (s *subject) findings(hits []hit) []records.Finding {
	if len(hits) == 0 {
		return nil
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.field-b.field, a.start-b.start) })
	findings := make([]records.Finding, 0, len(hits))
	withPeer := 0
	for _, h := range hits {
		if h.peer != "" {
			if withPeer++; withPeer > hitsPerDefinition {
				continue
			}
		}
		text := s.fields[h.field].Text
		if h.inKey {
			text = s.fields[h.field].Key
		}
		end := min(h.end, h.start+longestExcerpt)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		finding := rules[h.rule].finding(h.message)
		finding.Path, finding.InKey, finding.Peer = s.fields.Path(h.field), h.inKey, h.peer
		finding.Start, finding.End, finding.Excerpt = h.start, end, text[h.start:end]
		findings = append(findings, finding.In(s.Definition))
	}
	return findings
}

// nameWords bounds the words of a name, which rules go through once for each parameter.
func nameWords(name string) []string {
	const most = 32
	words := prose.Words(name)
	return words[:min(len(words), most)]
}
