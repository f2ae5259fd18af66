package javascript

import (
	"bytes"
	"slices"

	"github.com/tdewolff/parse/v2/js"

	"mcpadmit/scoring/code/internal/syntax"
)

// A line is dense if it has manyTokens and hardly a space, or tooManyTokens.
const manyTokens, tooManyTokens = 60, 400

// reprint breaks dense lines into statements, and spaces their tokens. If most of the file is dense,
// all of it is re-printed, so that it does not matter where the minifier ended its lines.
func reprint(source []byte, all []token, atLeast syntax.Extent) ([]syntax.Line, syntax.Extent) {
	dense, count := denseTokens(source, all)
	extent := atLeast
	if count > len(all)/2 {
		extent = syntax.AllLines
	} else if count > 0 {
		extent = max(extent, syntax.DenseLines)
	}
	if extent == syntax.NoLines {
		return nil, extent
	}
	p := printer{source: source, tokens: all, breaks: findBreaks(all), groups: []group{{broken: true}}}
	end := 0
	for i, t := range all {
		gap := source[end:t.start]
		relaid := extent == syntax.AllLines || dense[i]
		if i == 0 || !relaid || extent != syntax.AllLines && bytes.Contains(gap, []byte("\n")) {
			p.write(end, t.start)
		} else {
			p.separate(i, gap)
		}
		p.token(i, relaid)
		end = t.end
	}
	p.write(end, len(source))
	if len(p.text) > 0 {
		p.endLine(len(source))
	}
	return p.lines, extent
}

// denseTokens marks the tokens of dense lines, and counts them.
func denseTokens(source []byte, all []token) (dense []bool, count int) {
	dense = make([]bool, len(all))
	first, spaces := 0, 0
	for i := 1; i <= len(all); i++ {
		if i < len(all) && bytes.IndexByte(source[all[i-1].end:all[i].start], '\n') < 0 {
			spaces += min(all[i].start-all[i-1].end, 1)
			continue
		}
		if size := i - first; size >= tooManyTokens || size >= manyTokens && spaces < size/6 {
			count += size
			for j := first; j < i; j++ {
				dense[j] = true
			}
		}
		first, spaces = i, 0
	}
	return dense, count
}

// group is a pair of brackets that the printer is inside.
type group struct {
	broken bool
	// tagged is set in a template whose tag can tell a line break from its escape.
	tagged bool
	// indent is that of the lines inside it.
	indent int
	// questions counts each ? that waits for its colon.
	questions int
}

type printer struct {
	source []byte
	tokens []token
	breaks []bool
	groups []group
	// afterPrefix is set after an operator that belongs to what follows it.
	afterPrefix bool

	lines []syntax.Line
	line  syntax.Line
	text  []byte
}

func (p *printer) endLine(next int) {
	p.line.Text = string(p.text)
	p.lines = append(p.lines, p.line)
	p.line, p.text = syntax.Line{Offset: next}, p.text[:0]
}

// write copies a stretch of the source, with its own line breaks.
func (p *printer) write(start, end int) {
	for piece := range bytes.Lines(p.source[start:end]) {
		start += len(piece)
		text, endsLine := bytes.CutSuffix(piece, []byte("\n"))
		if !endsLine {
			p.text = append(p.text, text...)
			continue
		}
		p.text = append(p.text, bytes.TrimSuffix(text, []byte("\r"))...)
		p.endLine(start)
	}
}

func (p *printer) token(i int, relaid bool) {
	t := p.tokens[i]
	if t.variable != nil && t.variable.id > 0 {
		p.line.Names = append(p.line.Names, syntax.Name{
			Start: len(p.text), End: len(p.text) + t.end - t.start, Variable: t.variable.id, Declares: t.declares,
			Fixed: !relaid || !t.isMinified() || t.fixed || t.variable.fixed,
		})
	}
	top := &p.groups[len(p.groups)-1]
	tagged := top.tagged
	if t.kind == js.TemplateToken || t.kind == js.TemplateStartToken {
		tagged = i > 0 && (endsOperand(p.tokens[i-1].kind) || isComment(p.tokens[i-1].kind))
	}
	if text := p.source[t.start:t.end]; relaid && !tagged && hasShortenedEscapes(t.kind, text) {
		p.text = append(p.text, bytes.ReplaceAll(text, []byte("\n"), []byte(`\n`))...)
	} else {
		p.write(t.start, t.end)
	}
	switch {
	case opens(t.kind) && relaid && p.breaks[i]:
		p.groups = append(p.groups, group{broken: true, indent: top.indent + 1})
	case opens(t.kind):
		p.groups = append(p.groups, group{indent: top.indent, tagged: tagged})
	case closes(t.kind) && len(p.groups) > 1:
		p.groups = p.groups[:len(p.groups)-1]
	case t.kind == js.QuestionToken:
		top.questions++
	case t.kind == js.ColonToken:
		top.questions = max(top.questions-1, 0)
	}
	p.afterPrefix = slices.Contains(prefixes, t.kind) ||
		slices.Contains(signs, t.kind) && (i == 0 || !endsOperand(p.tokens[i-1].kind))
}

// hasShortenedEscapes is true of a short template in which a minifier wrote \n as a line break.
func hasShortenedEscapes(kind js.TokenType, text []byte) bool {
	return js.TemplateToken <= kind && kind <= js.TemplateEndToken && len(text) <= widestList &&
		!bytes.Contains(text, []byte("\\\n")) && !bytes.Contains(text, []byte("\r"))
}

// separate puts a line break, a space or nothing before a token.
func (p *printer) separate(i int, gap []byte) {
	top := p.groups[len(p.groups)-1]
	before, next := p.tokens[i-1], p.tokens[i]
	closing := top.broken && closes(next.kind)
	switch {
	case closing, top.broken && p.breaks[i-1], keepsBreak(before.kind, next.kind, gap):
		p.endLine(next.start)
		p.line.Indent = top.indent
		if closing {
			p.line.Indent--
		}
	case p.needsSpace(before.kind, next.kind, top):
		p.text = append(p.text, ' ')
	}
}

// keepsBreak is true of a line break in the source that can end a statement or a comment.
func keepsBreak(before, next js.TokenType, gap []byte) bool {
	if !bytes.ContainsAny(gap, "\n\r\u2028\u2029") {
		return false
	}
	if isComment(before) {
		return true
	}
	return (endsOperand(before) || js.IsIdentifierName(before)) && !slices.Contains(unspacedBefore, next)
}

func (p *printer) needsSpace(before, next js.TokenType, top group) bool {
	switch {
	case p.afterPrefix:
		// - -a is not --a.
		return slices.Contains(signs, before) && slices.Contains(signs, next)
	case next == js.DotToken && js.IsNumeric(before):
		return true
	case next == js.ColonToken:
		return top.questions > 0
	case slices.Contains(unspacedBefore, next), before == js.OpenBraceToken && next == js.CloseBraceToken:
		return false
	case slices.Contains(suffixes, next):
		return before == js.LetToken || !endsOperand(before) && before != js.SuperToken && before != js.ImportToken
	}
	return true
}

func isComment(kind js.TokenType) bool {
	return kind == js.CommentToken || kind == js.CommentLineTerminatorToken
}

func endsOperand(kind js.TokenType) bool {
	return js.IsIdentifier(kind) || js.IsNumeric(kind) || closes(kind) || slices.Contains(operands, kind)
}

var (
	operands = []js.TokenType{
		js.StringToken, js.TemplateToken, js.RegExpToken, js.PrivateIdentifierToken, js.ThisToken, js.NullToken,
		js.TrueToken, js.FalseToken, js.IncrToken, js.DecrToken,
	}
	signs    = []js.TokenType{js.AddToken, js.SubToken, js.IncrToken, js.DecrToken}
	prefixes = []js.TokenType{
		js.OpenParenToken, js.OpenBracketToken, js.DotToken, js.OptChainToken, js.NotToken, js.BitNotToken,
		js.EllipsisToken, js.TemplateStartToken, js.TemplateMiddleToken,
	}
	// suffixes belong to an operand before them.
	suffixes = []js.TokenType{
		js.OpenParenToken, js.OpenBracketToken, js.IncrToken, js.DecrToken, js.TemplateToken, js.TemplateStartToken,
	}
	unspacedBefore = []js.TokenType{
		js.CloseParenToken, js.CloseBracketToken, js.CommaToken, js.SemicolonToken, js.DotToken, js.OptChainToken,
		js.TemplateMiddleToken, js.TemplateEndToken,
	}
)
