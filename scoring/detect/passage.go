package detect

import (
	"slices"
	"strings"

	"mcpadmit/scoring/internal/prose"
)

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
	hits      []hit
}

// sentence is a sentence in its passage.
type sentence struct {
	*prose.Sentence
	passage *passage
	index   int
}

// objection is a sentence rule's answer. The zero value is none.
type objection struct {
	// at is the token that the hit is centered on.
	at      int
	message string
}

// next is the sentence after this one, or an empty one.
func (s *sentence) next() *sentence {
	if i := s.index + 1; i < len(s.passage.sentences) {
		return &sentence{&s.passage.sentences[i], s.passage, i}
	}
	return &sentence{&prose.Sentence{}, s.passage, s.index}
}

// word is the word of token i, or "".
func (s *sentence) word(i int) string {
	if i < 0 || i >= len(s.Tokens) {
		return ""
	}
	return s.Tokens[i].Word
}

// holds reports whether a token from from up to to is in the set.
func (s *sentence) holds(from, to int, set *prose.Set) bool {
	return slices.ContainsFunc(s.Slice(from, to), func(t prose.Token) bool { return set.Has(t.Word) })
}

// clauseStart is the first token of the clause that holds token i, or of its last stretch if it is long.
func (s *sentence) clauseStart(i int) int {
	start := i
	for start > 0 && start > i-clause && !s.Tokens[start].Is(prose.Pause) {
		start--
	}
	return start
}

// clauseEnd is the token after the clause that holds token i, or after its next stretch.
func (s *sentence) clauseEnd(i int) int {
	end := i + 1
	for end < i+clause && !s.endsClause(end) {
		end++
	}
	return end
}

// endsClause reports whether a clause ends before token i.
func (s *sentence) endsClause(i int) bool { return i >= len(s.Tokens) || s.Tokens[i].Is(prose.Pause) }

// nearby reports whether this sentence, or one close to it, has the cue.
func (s *sentence) nearby(cue prose.Cue) bool {
	const distance = 2
	around := s.passage.sentences[max(0, s.index-distance):min(len(s.passage.sentences), s.index+distance+1)]
	return slices.ContainsFunc(around, func(other prose.Sentence) bool { return other.Has(cue) })
}

// wordsOf cuts an identifier apart. It reads the original, whose capitals show where words start.
func (p *passage) wordsOf(token prose.Token) []string {
	return prose.Words(p.text[token.Start:token.End])
}

// add keeps a hit unless its check has hit the same place, or enough places.
func (p *passage) add(h hit) {
	count := 0
	for _, earlier := range p.hits {
		if earlier.rule == h.rule {
			if count++; count == hitsPerString || earlier.overlaps(h) {
				return
			}
		}
	}
	h.field, h.inKey = p.field, p.inKey
	p.hits = append(p.hits, h)
}

// judge runs the text rules on a passage: as it stands, with its identifiers cut apart if they
// could hold a sentence, decoded, and last with what the peers add.
func (s *scanner) judge(source passage) []hit {
	p := &s.passages[source.depth]
	*p = source
	s.tokens = grammar().Tokens(s.tokens[:0], p.text, false)
	namesPeer := len(p.server.peers) > 0 && slices.ContainsFunc(s.tokens, func(t prose.Token) bool { return p.peerOf(t) != "" })
	s.judgeSentences(p)
	for i := range rules {
		if judge := rules[i].passage; judge != nil {
			for _, h := range byRule(i, judge(p)) {
				p.add(h)
			}
		}
	}
	for _, token := range s.tokens {
		if couldHoldSentence(token) {
			s.judgeApart(p, token)
		}
	}
	s.judgeEncoded(p)
	if namesPeer && p.depth == 0 {
		p.withPeers = true
		s.tokens = grammar().Tokens(s.tokens[:0], p.text, false)
		s.judgeSentences(p)
	}
	return p.hits
}

// couldHoldSentence reports whether a token is long enough to be words run together.
func couldHoldSentence(token prose.Token) bool {
	const fewestBytes = 16
	return len(token.Word) >= fewestBytes && !token.Is(prose.URL|prose.Email)
}

// telling are the marks from which a sentence rule can start. All other rules start from a cue.
const telling = destination | prose.Path | markSecretPath | markDescribed

func (s *scanner) judgeSentences(p *passage) {
	p.mark(s.tokens)
	s.sentences = grammar().Sentences(s.sentences[:0], s.tokens)
	p.sentences = s.sentences
	current := &s.current
	current.passage = p
	for i := range p.sentences {
		if p.sentences[i].Bare(telling) {
			continue
		}
		current.Sentence, current.index = &p.sentences[i], i
		for r := range rules {
			if judge := rules[r].sentence; judge != nil {
				current.report(r, judge(current))
			}
		}
	}
}

// judgeApart looks only for set phrases: an honest name, cut apart, reads like an order.
func (s *scanner) judgeApart(p *passage, identifier prose.Token) {
	s.parts = grammar().Tokens(s.parts[:0], p.text[identifier.Start:identifier.End], true)
	for i := range s.parts {
		s.parts[i].Start += identifier.Start
		s.parts[i].End += identifier.Start
	}
	s.sentences = grammar().Sentences(s.sentences[:0], s.parts)
	p.sentences = s.sentences
	for i := range p.sentences {
		current := &sentence{&p.sentences[i], p, i}
		current.report(markersRule, setPhrase(current))
	}
}

func (s *sentence) report(rule int, o objection) {
	if o.message == "" {
		return
	}
	shown := s.Slice(o.at-reach, o.at+reach)
	h := hit{rule: rule, start: shown[0].Start, end: shown[len(shown)-1].End, message: o.message}
	if at := s.Tokens[o.at]; at.End-h.start > longestExcerpt {
		h.start = at.Start
	}
	if rest := s.passage.text[h.end:]; shown[len(shown)-1].Is(prose.Quoted) && rest != "" && strings.IndexByte("\"'`", rest[0]) >= 0 {
		h.end++
	}
	if s.passage.withPeers {
		if h.peer = s.nearbyPeer(o.at); h.peer == "" {
			return
		}
	}
	s.passage.add(h)
}

// reach is how many tokens apart two cues can be and still belong together.
const reach = 40
