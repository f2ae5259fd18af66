// Package syntax finds what to colour in code. Colour is only an aid: a mistake here hides nothing.
package syntax

import (
	"regexp"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"mcpadmit/tui/internal/ui"
)

// Marks are in order, and do not overlap. The language is as code.Language names it.
func Marks(language, text string) []ui.Mark {
	switch language {
	case "javascript", "typescript", "json":
		return javaScript(text)
	case "python":
		return python(text)
	}
	return nil
}

func javaScript(text string) (marks []ui.Mark) {
	input := parse.NewInputString(text)
	lexer, afterValue := js.NewLexer(input), false
	for start := 0; start < len(text); start = input.Offset() {
		token, _ := lexer.Next()
		if !afterValue && (token == js.DivToken || token == js.DivEqToken) {
			token, _ = lexer.RegExp()
		}
		if input.Offset() <= start {
			break
		}
		role := roleOf(token)
		if role != ui.Plain {
			marks = append(marks, ui.Mark{Start: start, End: input.Offset(), Role: role})
		}
		if role != ui.Comment && token != js.WhitespaceToken && token != js.LineTerminatorToken {
			afterValue = endsValue(token)
		}
	}
	return marks
}

func roleOf(token js.TokenType) ui.Role {
	switch token {
	case js.CommentToken, js.CommentLineTerminatorToken:
		return ui.Comment
	case js.StringToken, js.RegExpToken, js.TemplateToken, js.TemplateStartToken, js.TemplateMiddleToken,
		js.TemplateEndToken:
		return ui.Literal
	case js.AsyncToken, js.LetToken:
		return ui.Keyword
	}
	switch {
	case js.IsNumeric(token):
		return ui.Literal
	case js.IsReservedWord(token):
		return ui.Keyword
	}
	return ui.Plain
}

// endsValue reports whether a slash after the token divides, and does not start a regular expression.
func endsValue(token js.TokenType) bool {
	switch token {
	case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken, js.ThisToken, js.IncrToken, js.DecrToken,
		js.StringToken, js.RegExpToken, js.TemplateToken, js.TemplateEndToken:
		return true
	}
	return js.IsNumeric(token) || js.IsIdentifier(token)
}

const pythonKeywords = "and as assert async await break class continue def del elif else except finally for from " +
	"global if import in is lambda nonlocal not or pass raise return try while with yield False None True"

func python(text string) (marks []ui.Mark) {
	tokens := regexp.MustCompile(`(#.*)|((?s:""".*?"""|'''.*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\b\d[\w.]*)|` +
		`\b(` + strings.ReplaceAll(pythonKeywords, " ", "|") + `)\b`)
	for _, match := range tokens.FindAllStringSubmatchIndex(text, -1) {
		for group, role := range []ui.Role{ui.Comment, ui.Literal, ui.Keyword} {
			if match[2+2*group] >= 0 {
				marks = append(marks, ui.Mark{Start: match[0], End: match[1], Role: role})
			}
		}
	}
	return marks
}
