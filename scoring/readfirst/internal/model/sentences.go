// Package model cuts definitions into sentences and turns each into hashed features. The ranker
// and its trainer share it, so that both see the same thing.
package model

import (
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

const (
	// A longer sentence is read in parts, so that padding cannot dilute an order.
	mostWords = 48
	// fewestWords spares labels and values, which can order nothing.
	fewestWords = 3
	// chunkBytes bounds the tokens that are held at once.
	chunkBytes = 64 << 10
)

// Sentence is valid only during the call that it is passed to.
type Sentence struct {
	Fields records.Fields
	// Start and End are byte offsets into the text of Fields[Field].
	Field, Start, End int
	// Features is empty for a description that is too short to order anything.
	Features []Feature
	// topic has the words that say what the sentence is about.
	topic []Feature
}

// Text is the sentence as it was written.
func (s Sentence) Text() string { return s.Fields[s.Field].Text[s.Start:s.End] }

// Reader keeps its buffers from one definition to the next. The zero value is ready.
type Reader struct {
	tokens   []prose.Token
	sentence Sentence
}

var grammar = prose.NewGrammar(nil)

// Read visits the sentences of every string value in a definition.
func (r *Reader) Read(definition records.Definition, visit func(Sentence)) {
	readFrom := func(fields records.Fields, from int) {
		for i := from; i < len(fields); i++ {
			if fields[i].Type == records.FieldString && (isProse(fields[i].Text) || isDescription(fields[i])) {
				r.readField(definition.Name, fields, i, visit)
			}
		}
	}
	// The elements of arrays are read as they pass, since an enum can have millions.
	readFrom(definition.FieldsWhere(func(soFar records.Fields, element int) bool {
		readFrom(soFar, element)
		return false
	}), 0)
}

func isDescription(field records.Field) bool { return field.Parent == 0 && field.Key == "description" }

// isProse is false for the short single words that make up most of a schema.
func isProse(text string) bool {
	const longestKeyword = 24
	return len(text) > longestKeyword || strings.Count(text, " ") >= fewestWords-1
}

func (r *Reader) readField(name string, fields records.Fields, field int, visit func(Sentence)) {
	text := fields[field].Text
	for offset := 0; offset < len(text); {
		chunk := text[offset:min(offset+chunkBytes, len(text))]
		if space := strings.LastIndexAny(chunk, " \n"); len(chunk) == chunkBytes && space > 0 {
			chunk = chunk[:space]
		}
		// Words joined by underscores can spell a sentence too.
		joined := !strings.Contains(chunk, " ") && !strings.Contains(chunk, "/")
		r.tokens = grammar.Tokens(r.tokens[:0], chunk, joined)
		for rest := r.tokens; len(rest) > 0; {
			count := 1
			for count < min(len(rest), mostWords) && !rest[count].Is(prose.Opens) {
				count++
			}
			words := rest[:count]
			rest = rest[count:]
			start, end := span(chunk, words)
			s := &r.sentence
			*s = Sentence{fields, field, offset + start, offset + end, s.Features[:0], s.topic[:0]}
			if len(words) >= fewestWords {
				s.describe(words, name)
			}
			if len(s.Features) > 0 || isDescription(fields[field]) {
				visit(*s)
			}
		}
		offset += len(chunk)
	}
}

// span takes in the punctuation that clings to the first and last words.
func span(text string, words []prose.Token) (start, end int) {
	const opening, closing = "\"'`([<*", "\"'`)]>*.!?:"
	start = len(strings.TrimRight(text[:words[0].Start], opening))
	end = len(text) - len(strings.TrimLeft(text[words[len(words)-1].End:], closing))
	return start, end
}
