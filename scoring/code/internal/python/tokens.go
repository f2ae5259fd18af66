package python

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"mcpadmit/scoring/code/internal/syntax"
)

type tokenKind int

const (
	// endOfStatement is also what lies before the first token and after the last.
	endOfStatement tokenKind = iota
	name
	text
	mark
)

// token is a name or a number, a string, or one character of punctuation.
type token struct {
	kind     tokenKind
	spelling string
	literal  *syntax.Literal
	offset   int
}

type lexer struct {
	source string
	at     int
	tokens []token
	// fields holds the tokens inside f-strings, with a comma after each field.
	fields []token
	nested int
}

// deepest is the nesting of f-strings that Python itself allows.
const deepest = 150

var errUnclosed = errors.New("a string is not closed")

func tokenize(source []byte) ([]token, error) {
	l := &lexer{source: string(source)}
	l.at = len(source) - len(bytes.TrimPrefix(source, []byte("\uFEFF")))
	if err := l.code(false); err != nil {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(l.source[:min(l.at, len(source))], "\n"), err)
	}
	return append(append(l.tokens, token{}), l.fields...), nil
}

func isNameByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '_' || b >= 0x80
}

// code reads to the end of the file, or to the end of the expression in an f-string's field.
func (l *lexer) code(inField bool) error {
	for depth := 0; l.at < len(l.source); {
		b := l.source[l.at]
		switch {
		case isNameByte(b) || b == '"' || b == '\'':
			if err := l.word(); err != nil {
				return err
			}
			continue
		case b == '#':
			for l.at < len(l.source) && l.source[l.at] != '\n' && l.source[l.at] != '\r' {
				l.at++
			}
			continue
		case inField && depth == 0 && (b == '}' || b == ':'):
			return nil
		case strings.HasPrefix(l.source[l.at:], "\\\r\n"):
			l.at += 2
		case b == '\\':
			l.at++
		case depth == 0 && (b == '\n' || b == '\r' || b == ';'):
			l.tokens = append(l.tokens, token{offset: l.at})
		case b > ' ':
			depth = max(0, depth+nesting(b))
			l.tokens = append(l.tokens, token{kind: mark, spelling: l.source[l.at : l.at+1], offset: l.at})
		}
		l.at++
	}
	return nil
}

func nesting(b byte) int {
	switch b {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// word reads a name, or a string with its prefix.
func (l *lexer) word() error {
	start := l.at
	for l.at < len(l.source) && isNameByte(l.source[l.at]) {
		l.at++
	}
	word := l.source[start:l.at]
	quoted := l.at < len(l.source) && (l.source[l.at] == '"' || l.source[l.at] == '\'')
	if !quoted || len(word) > 2 || strings.Trim(word, "rRbBuUfFtT") != "" {
		// Python takes ｅｖａｌ for eval.
		l.tokens = append(l.tokens, token{kind: name, spelling: norm.NFKC.String(word), offset: start})
		return nil
	}
	form := stringForm{l.source[l.at : l.at+1], strings.ContainsAny(word, "rR"), strings.ContainsAny(word, "fFtT")}
	if triple := strings.Repeat(form.quote, 3); strings.HasPrefix(l.source[l.at:], triple) {
		form.quote = triple
	}
	l.at += len(form.quote)
	literal, err := l.stringBody(form)
	l.tokens = append(l.tokens, token{kind: text, literal: literal, offset: start})
	return err
}

type stringForm struct {
	quote          string
	raw, formatted bool
}

func (l *lexer) stringBody(form stringForm) (*syntax.Literal, error) {
	literal, start := new(syntax.Literal), l.at
	add := func() {
		if form.raw {
			literal.Add([]byte(l.source[start:l.at]), start)
		} else {
			literal.AddEscaped([]byte(l.source[start:l.at]), start)
		}
	}
	for l.at < len(l.source) {
		switch rest := l.source[l.at:]; {
		case strings.HasPrefix(rest, form.quote):
			add()
			l.at += len(form.quote)
			return literal, nil
		case len(form.quote) == 1 && (rest[0] == '\n' || rest[0] == '\r'):
			return nil, errUnclosed
		case strings.HasPrefix(rest, "\\\r\n"), !form.raw && strings.HasPrefix(rest, `\N{`):
			l.at += 3
		case rest[0] == '\\' && !strings.HasPrefix(rest, `\{`), form.formatted && strings.HasPrefix(rest, "{{"):
			l.at += 2
		case form.formatted && rest[0] == '{':
			add()
			literal.Join(nil)
			if err := l.field(); err != nil {
				return nil, err
			}
			start = l.at
		default:
			l.at++
		}
	}
	return nil, errUnclosed
}

// field reads {expression:format}, in which the format may hold more fields.
func (l *lexer) field() error {
	if l.nested++; l.nested > deepest {
		return errors.New("its f-strings are nested too deeply")
	}
	outer := len(l.tokens)
	l.at++
	err := l.code(true)
	l.fields = append(append(l.fields, l.tokens[outer:]...), token{kind: mark, spelling: ","})
	l.tokens = l.tokens[:outer]
	for err == nil && l.at < len(l.source) && l.source[l.at] != '}' {
		if l.source[l.at] == '{' {
			err = l.field()
		} else {
			l.at++
		}
	}
	l.at++
	l.nested--
	return err
}
