package javascript

import (
	"bytes"
	"errors"
	"unsafe"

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

// tokens is a lexer that follows the walk. The tree holds no positions, but its literals are slices
// of the source, and a variable is the next token of its name. The walk in turn tells the lexer
// which slashes start a regular expression.
type tokens struct {
	source []byte
	lexer  *js.Lexer
	last   token
	// all is filled only if keep is set.
	all  []token
	keep bool
	// lost is set if the walk asked for a token that did not come.
	lost bool
}

func newTokens(source []byte, keep bool) *tokens {
	return &tokens{source: source, lexer: js.NewLexer(parse.NewInputBytes(source)), keep: keep}
}

// offset is where a slice of the source starts, or -1 for a slice of something else.
func (t *tokens) offset(slice []byte) int {
	// The addresses are only subtracted, and the result is checked.
	at := int(uintptr(unsafe.Pointer(unsafe.SliceData(slice))) - uintptr(unsafe.Pointer(unsafe.SliceData(t.source))))
	if len(slice) == 0 || at < 0 || at >= len(t.source) || &t.source[at] != &slice[0] {
		return -1
	}
	return at
}

func (t *tokens) next() bool {
	for {
		kind, data := t.lexer.Next()
		switch kind {
		case js.ErrorToken:
			return false
		case js.WhitespaceToken, js.LineTerminatorToken:
			continue
		}
		if js.IsIdentifierName(kind) && (t.last.kind == js.DotToken || t.last.kind == js.OptChainToken) {
			kind = js.IdentifierToken
		}
		start := t.offset(data)
		t.last = token{kind: kind, start: start, end: start + len(data)}
		if t.keep {
			t.all = append(t.all, t.last)
		}
		return true
	}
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
	t.lost = t.lost || len(data) != len(slice)
	t.last.kind, t.last.end = kind, t.last.start+len(data)
	*t.current() = t.last
}

// find moves to the next token that has this spelling.
func (t *tokens) find(name []byte) *token {
	for !t.lost {
		t.lost = !t.next()
		if bytes.Equal(t.source[t.last.start:t.last.end], name) {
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
