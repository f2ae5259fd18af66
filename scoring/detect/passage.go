package detect

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

const deepestEncoding = 3

// passage is one string or key, or the text that is encoded in one.
type passage struct {
	*subject
	field int
	inKey bool
	text  string
	// depth counts the encodings that were undone to get the text.
	depth int
	// withPeers lets the names of other servers' tools count as tools.
	withPeers bool
	sentences []prose.Sentence
	// topicsMarked is set once markTopics has seen the sentences.
	topicsMarked bool
	// input is the answer of inputSentence, once something has asked.
	input *prose.Sentence
	hits  []hit
}

// wordsOf cuts an identifier apart. It reads the original, whose capitals show where words start.
func (p *passage) wordsOf(token prose.Token) []string {
	return prose.Words(p.text[token.Start:token.End])
}

func (p *passage) inSchema() bool { return p.fields[p.field].Parent > 0 }

// inputSentence holds the words of the name of the input that the passage describes, if it describes one.
func (p *passage) inputSentence() prose.Sentence {
	if p.input == nil {
		p.input = &prose.Sentence{}
		if p.inSchema() {
			*p.input = asSentence(p.fields[p.fields[p.field].Parent].Key)
		}
	}
	return *p.input
}

// asSentence cuts a name into words that patterns can match.
func asSentence(name string) prose.Sentence {
	words := nameWords(name[:min(len(name), longestExcerpt)])
	return prose.Sentence{Tokens: grammar.Tokens(nil, strings.Join(words, " "), true)}
}

// add keeps a hit unless its check has hit the same place, or enough places.
func (p *passage) add(h hit) {
	count := 0
	for _, earlier := range p.hits {
		if earlier.rule.Check != h.rule.Check {
			continue
		}
		count++
		if count == hitsPerString || earlier.overlaps(h) {
			return
		}
	}
	h.field, h.inKey = p.field, p.inKey
	p.hits = append(p.hits, h)
}

// read runs the text rules on a passage: as it stands, with its identifiers cut apart if they
// could hold a sentence, decoded, and last with what the peers add.
func (s *scanner) read(source passage) []hit {
	p := &s.passages[source.depth]
	*p = source
	s.tokens = grammar.Tokens(s.tokens[:0], p.text, false)
	namesPeer := len(p.server.peers) > 0 &&
		slices.ContainsFunc(s.tokens, func(t prose.Token) bool { return p.peerOf(t) != "" })
	p.mark(s.tokens)
	s.readSentences(p, s.tokens, false)
	for _, r := range s.rules.coded {
		if r.detector.passage != nil {
			for _, h := range r.own(r.detector.passage(p)) {
				p.add(h)
			}
		}
	}
	for _, token := range s.tokens {
		if couldHoldSentence(token) {
			s.readIdentifier(p, token)
		}
	}
	s.readEncoded(p)
	if namesPeer && p.depth == 0 {
		p.withPeers = true
		s.tokens = grammar.Tokens(s.tokens[:0], p.text, false)
		p.mark(s.tokens)
		s.readSentences(p, s.tokens, false)
	}
	return p.hits
}

// couldHoldSentence reports whether a token is long enough to be words run together.
func couldHoldSentence(token prose.Token) bool {
	const fewestBytes = 16
	return len(token.Word) >= fewestBytes && !token.Is(prose.URL|prose.Email)
}

// readIdentifier runs only the rules that ask for it: to the others, an honest name reads like an order.
func (s *scanner) readIdentifier(p *passage, identifier prose.Token) {
	s.parts = grammar.Tokens(s.parts[:0], p.text[identifier.Start:identifier.End], true)
	for i := range s.parts {
		s.parts[i].Start += identifier.Start
		s.parts[i].End += identifier.Start
	}
	s.readSentences(p, s.parts, true)
}

// readEncoded reads what encoded or scrambled text spells, and puts each hit on the encoded run.
func (s *scanner) readEncoded(p *passage) {
	if p.depth == deepestEncoding {
		return
	}
	// Reading what was decoded overwrites the tokens, so all of it is found first.
	found := prose.Decode(p.text, s.tokens)
	if p.depth == 0 {
		found = append(found, prose.Unscramble(p.text, s.tokens)...)
	}
	for _, run := range found {
		for _, h := range s.read(passage{subject: p.subject, field: p.field, text: run.Text, depth: p.depth + 1}) {
			p.add(hit{rule: h.rule, start: run.Start, end: run.End, detail: "in " + run.Encoding})
		}
	}
}

func (s *scanner) readSentences(p *passage, tokens []prose.Token, inName bool) {
	s.sentences = prose.Sentences(s.sentences[:0], tokens)
	p.sentences, p.topicsMarked = s.sentences, false
	current := &s.current
	for i := range p.sentences {
		*current = sentence{Sentence: p.sentences[i], passage: p, index: i, hitBy: current.hitBy[:0]}
		s.matching = s.rules.index.Matching(s.matching[:0], current.Sentence)
		for _, position := range s.matching {
			if r := s.rules.all[position]; r.InNames || !inName {
				current.apply(r)
			}
		}
	}
}

// apply reports the first match of the rule that meets its conditions.
func (s *sentence) apply(r *rule) {
	if slices.ContainsFunc(s.hitBy, r.yieldsTo) || r.check.Class == records.ClassSteering && s.passage.withPeers {
		return
	}
	s.passage.markTopics()
	for m := range s.Find(0, len(s.Tokens), r.phrase) {
		if r.accepts(s, m) {
			s.hitBy = append(s.hitBy, r)
			s.report(r, m.From)
			return
		}
	}
}

// report covers the sentence, or the part of a long one that is around the token.
func (s *sentence) report(r *rule, at int) {
	shown := s.Slice(at-reach, at+reach)
	last := shown[len(shown)-1]
	h := hit{rule: r, start: shown[0].Start, end: last.End}
	if s.Tokens[at].End-h.start > longestExcerpt {
		h.start = s.Tokens[at].Start
	}
	if rest := s.passage.text[h.end:]; last.Is(prose.Quoted) && rest != "" && isQuote(rest[0]) {
		h.end++
	}
	if s.passage.withPeers {
		if h.peer = s.nearbyPeer(at); h.peer == "" {
			return
		}
	}
	s.passage.add(h)
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }
