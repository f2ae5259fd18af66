package javascript

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

const (
	// longestMinified is the length up to which a name may be a minifier's. All such names count as
	// this wide, so that renaming moves no line break.
	longestMinified = 3
	// Several statements share a line up to widestBlock, and a list stays on one up to widestList.
	widestBlock = 100
	widestList  = 200
)

func opens(kind js.TokenType) bool {
	return kind == js.OpenBraceToken || kind == js.OpenBracketToken || kind == js.OpenParenToken ||
		kind == js.TemplateStartToken
}

func closes(kind js.TokenType) bool {
	return kind == js.CloseBraceToken || kind == js.CloseBracketToken || kind == js.CloseParenToken ||
		kind == js.TemplateEndToken
}

func (t token) isMinified() bool {
	return t.variable != nil && t.variable.id > 0 && t.end-t.start <= longestMinified
}

func (t token) width() int {
	if t.isMinified() {
		return longestMinified
	}
	return t.end - t.start
}

// measure is the size of a stretch of tokens, without the brackets in it that are broken.
type measure struct {
	width       int
	holdsBroken bool
}

func (m *measure) add(other measure) {
	m.width, m.holdsBroken = m.width+other.width, m.holdsBroken || other.holdsBroken
}

// brackets is a pair of brackets, or the whole file, while it is measured.
type brackets struct {
	opening          int
	whole, statement measure
	// commas are those of the statement, or of the list, so far.
	commas []int
}

// findBreaks marks the tokens after which a line may end. It ends after a marked opening bracket,
// and after any other marked token that lies directly in such brackets, or in none.
func findBreaks(all []token) []bool {
	breaks := make([]bool, len(all))
	endStatement := func(b *brackets) {
		for _, comma := range b.commas {
			breaks[comma] = b.statement.width > widestList || b.statement.holdsBroken
		}
		b.whole.add(b.statement)
		b.statement, b.commas = measure{}, nil
	}
	stack := []brackets{{}}
	for i, t := range all {
		if opens(t.kind) {
			stack = append(stack, brackets{opening: i})
		}
		top := &stack[len(stack)-1]
		top.statement.width += t.width()
		if closes(t.kind) && len(stack) > 1 {
			isBlock, isList := top.whole.width > 0, len(top.commas) > 0
			endStatement(top)
			inner := top.whole
			if isBroken(t.kind, inner, isBlock, isList) {
				breaks[top.opening], inner = true, measure{holdsBroken: true}
			}
			stack = stack[:len(stack)-1]
			top = &stack[len(stack)-1]
			top.statement.add(inner)
		}
		switch {
		case endsStatement(all, i):
			breaks[i] = true
			endStatement(top)
		case t.kind == js.CommaToken && !partsBareNames(all, i):
			top.commas = append(top.commas, i)
		}
	}
	endStatement(&stack[0])
	return breaks
}

// isBroken leaves parentheses closed around a long function or object, as in f(() => {.
func isBroken(closing js.TokenType, inside measure, isBlock, isList bool) bool {
	if closing == js.CloseBraceToken && (inside.holdsBroken || isBlock && inside.width > widestBlock) {
		return true
	}
	return closing != js.TemplateEndToken && isList && inside.width > widestList
}

// continuations are the words that go on with a statement after a brace.
var continuations = []js.TokenType{
	js.ElseToken, js.CatchToken, js.FinallyToken, js.FromToken, js.InToken, js.OfToken, js.InstanceofToken,
}

func endsStatement(all []token, i int) bool {
	if all[i].kind != js.CloseBraceToken || i+1 == len(all) {
		return all[i].kind == js.SemicolonToken
	}
	next := all[i+1]
	return next.variable != nil || js.IsIdentifierName(next.kind) && !slices.Contains(continuations, next.kind)
}

// partsBareNames is true of the commas in var a, b, c.
func partsBareNames(all []token, comma int) bool {
	return comma > 0 && comma+2 < len(all) && all[comma-1].variable != nil && all[comma+1].variable != nil &&
		(all[comma+2].kind == js.CommaToken || all[comma+2].kind == js.SemicolonToken)
}
