package javascript

import (
	"bytes"
	"errors"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

type token struct {
	kind js.TokenType
	// declares and fixed are those of syntax.Name.
	declares, fixed bool
	start, end      int
	variable        *variable
}

// tokens is a lexer that follows the walk. A literal of the tree says where it
// lies, and a variable is the next token of its name. The walk in turn tells the lexer
// which slashes start a regular expression.
type tokens struct {
	input
	source   []byte
	position int
	lexer    *js.Lexer
	last     token
	// all is filled only if keep is set.
	all  []token
	keep bool
	// lost is set if the walk asked for a token that did not come.
	lost bool
}

func newTokens(source []byte, parsed input, keep bool) *tokens {
	return &tokens{input: parsed, source: source, lexer: js.NewLexer(parse.NewInputBytes(source)), keep: keep}
}

func (t *tokens) next() bool {
	for {
		kind, data := t.lexer.Next()
		start := t.position
		t.position += len(data)
		switch kind {
		case js.ErrorToken:
			return false
		case js.WhitespaceToken, js.LineTerminatorToken:
			continue
		}
		if js.IsIdentifierName(kind) && (t.last.kind == js.DotToken || t.last.kind == js.OptChainToken) {
			kind = js.IdentifierToken
		}
		t.last = token{kind: kind, start: start, end: start + len(data)}
		if t.keep {
			t.all = append(t.all, t.last)
		}
		return true
	}
}

// spelling is the text of the token that was read last.
func (t *tokens) spelling() []byte { return t.source[t.last.start:t.last.end] }

// inside is its text without its quotes, or the delimiters of a template's part.
func (t *tokens) inside() []byte {
	text, end := t.spelling(), 1
	if t.last.kind == js.TemplateStartToken || t.last.kind == js.TemplateMiddleToken {
		end = len("${")
	}
	if len(text) <= end {
		return nil
	}
	return text[1 : len(text)-end]
}

// current is the token that was read last.
func (t *tokens) current() *token {
	if t.keep && len(t.all) > 0 {
		return &t.all[len(t.all)-1]
	}
	return &t.last
}

// pass moves to the token that holds a slice of the source, and returns the slice's offset.
func (t *tokens) pass(slice []byte) int {
	at := t.offset(slice)
	for t.last.end <= at && !t.lost {
		t.lost = !t.next()
	}
	return at
}

func (t *tokens) passRegExp(slice []byte) {
	t.pass(slice)
	kind, data := t.lexer.RegExp()
	t.lost = t.lost || kind != js.RegExpToken
	t.position = t.last.start + len(data)
	t.last.kind, t.last.end = kind, t.position
	*t.current() = t.last
}

// find moves to the next token that has this spelling.
func (t *tokens) find(name []byte) *token {
	for !t.lost {
		t.lost = !t.next()
		if bytes.Equal(t.spelling(), name) {
			break
		}
	}
	return t.current()
}

func (t *tokens) finish() error {
	for more := !t.lost; more; {
		more = t.next()
	}
	if t.lost || len(bytes.TrimFunc(t.source[t.last.end:], isSpace)) > 0 {
		return errors.New("its tokens do not agree with its syntax tree")
	}
	return nil
}
