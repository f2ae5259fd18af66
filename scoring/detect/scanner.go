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
	rule       *rule
	field      int
	inKey      bool
	start, end int
	// detail is added to the rule's sentence.
	detail string
	peer   string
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
	// topic and purposeStems hold the stems of the name and those of purpose, once something has asked.
	topic, purposeStems *prose.Set
	// name and secretInput are the answers of nameSentence and hasSecretInput, once something has asked.
	name        *prose.Sentence
	secretInput *bool
}

// nameSentence holds the words of the definition's name.
func (s *subject) nameSentence() prose.Sentence {
	if s.name == nil {
		s.name = new(asSentence(s.Name))
	}
	return *s.name
}

// whole is a hit on all of a field's string.
func (s *subject) whole(field int, detail string) hit {
	return hit{field: field, end: len(s.fields[field].Text), detail: detail}
}

// scanner holds the buffers of one goroutine.
type scanner struct {
	rules         *ruleSet
	tokens, parts []prose.Token
	sentences     []prose.Sentence
	// passages has one for each depth of encoding.
	passages [deepestEncoding + 1]passage
	current  sentence
	params   []param
	hits     []hit
	matching []int
	counts   map[records.CheckID]int
}

var scanners = sync.Pool{New: func() any { return &scanner{counts: map[records.CheckID]int{}} }}

// release lets go of the last definition's fields, which the pool would otherwise keep alive.
func (s *scanner) release() {
	clear(s.passages[:])
	scanners.Put(s)
}

func (s *scanner) scan(server *server, definition records.Definition) []records.Finding {
	subject := &subject{
		Definition: definition, server: server,
		fields: definition.FieldsWhere(new(listFilter).keeps), nameWords: nameWords(definition.Name),
	}
	s.hits = s.hits[:0]
	clear(s.counts)
	for i, field := range subject.fields {
		if field.Parent >= 0 && worthReading(field.Key) {
			s.keep(s.read(passage{subject: subject, field: i, inKey: true, text: field.Key}))
		}
		if field.Type == records.FieldString && worthReading(field.Text) {
			s.keep(s.read(passage{subject: subject, field: i, text: field.Text}))
		}
	}
	var asTool *tool
	if definition.Kind == records.KindTool {
		asTool = newTool(subject, s.params[:0])
		s.params = asTool.params
	}
	for _, r := range s.rules.coded {
		switch {
		case r.detector.tool != nil && asTool != nil:
			s.keep(r.own(r.detector.tool(asTool)))
		case r.detector.definition != nil:
			s.keep(r.own(r.detector.definition(subject)))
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

// own says that hits are the rule's.
func (r *rule) own(hits []hit) []hit {
	for i := range hits {
		hits[i].rule = r
	}
	return hits
}

// keep adds hits, unless their check has enough. Where two rules of a check hit one place, which would
// give two findings one ID, the first is kept.
func (s *scanner) keep(hits []hit) {
	for _, h := range hits {
		if s.counts[h.rule.Check] >= hitsPerDefinition || len(s.hits) > 0 && h.repeats(s.hits[len(s.hits)-1]) {
			continue
		}
		s.hits = append(s.hits, h)
		// Hits that need a peer are counted apart, later, so that they never crowd out the others.
		if h.peer == "" {
			s.counts[h.rule.Check]++
		}
	}
}

func (h hit) repeats(last hit) bool {
	return h.rule.Check == last.rule.Check && h.field == last.field && h.inKey == last.inKey && h.start == last.start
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
			withPeer++
			if withPeer > hitsPerDefinition {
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
		finding := h.rule.finding(h.detail)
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
