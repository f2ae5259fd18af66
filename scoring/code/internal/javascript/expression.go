package javascript

import (
	"github.com/tdewolff/parse/v2/js"

	"mcpadmit/scoring/code/internal/syntax"
)

// read walks an expression whose value is not followed further.
func (w *walker) read(expression js.IExpr) {
	if expression != nil {
		w.consume(w.expression(expression), isRead)
	}
}

// expression walks an expression. The caller must consume the value, or return it.
func (w *walker) expression(expression js.IExpr) value {
	switch e := expression.(type) {
	case *js.Var:
		t := w.name(e.Data)
		return value{reference: &reference{variable: t.variable}, offset: t.start}
	case *js.LiteralExpr:
		return w.literal(e.TokenType, e.Data)
	case js.LiteralExpr:
		return w.literal(e.TokenType, e.Data)
	case *js.TemplateExpr:
		return w.template(e)
	case *js.DotExpr:
		object := w.expression(e.X)
		w.consume(w.expression(e.Y), isRead)
		return w.member(object, w.tokens.spelling())
	case *js.IndexExpr:
		object := w.expression(e.X)
		return w.member(object, w.computedKey(e.Y))
	case *js.CallExpr:
		return w.call(e.X, e.Args.List)
	case *js.NewExpr:
		if e.Args == nil {
			return w.call(e.X, nil)
		}
		return w.call(e.X, e.Args.List)
	case *js.GroupExpr:
		return w.expression(e.X)
	case *js.CommaExpr:
		for _, item := range e.List[:len(e.List)-1] {
			w.read(item)
		}
		return w.expression(e.List[len(e.List)-1])
	case *js.UnaryExpr:
		if e.Op == js.AwaitToken {
			return w.expression(e.X)
		}
		w.read(e.X)
	case *js.BinaryExpr:
		return w.binary(e)
	case *js.CondExpr:
		w.read(e.Cond)
		return w.either(e.X, e.Y)
	case *js.YieldExpr:
		w.read(e.X)
	case *js.ArrayExpr:
		for _, element := range e.List {
			w.read(element.Value)
		}
	case *js.ObjectExpr:
		for _, property := range e.List {
			w.property(property)
		}
	case *js.ArrowFunc:
		w.callable(nil, e.Params, &e.Body)
	case *js.FuncDecl:
		w.function(e, false)
	case *js.MethodDecl:
		w.method(e)
	case *js.ClassDecl:
		w.class(e, false)
	case *js.VarDecl:
		w.elements(e.List)
	}
	return value{}
}

func (w *walker) literal(kind js.TokenType, data []byte) value {
	if kind == js.RegExpToken {
		w.tokens.passRegExp(data)
		return value{}
	}
	offset := w.tokens.pass(data)
	switch kind {
	case js.StringToken:
		text := new(syntax.Literal)
		text.AddEscaped(w.tokens.inside(), offset+1)
		return value{text: text, offset: offset}
	case js.ImportToken:
		if offset < 0 {
			offset = w.tokens.find(data).start
		}
		return value{reference: &reference{variable: w.named(data).innermost}, offset: offset}
	}
	return value{}
}

func (w *walker) template(e *js.TemplateExpr) value {
	if e.Tag != nil {
		w.consume(w.expression(e.Tag), isCalled)
	}
	text := new(syntax.Literal)
	for _, part := range e.List {
		offset := w.tokens.pass(part.Value)
		text.AddEscaped(w.tokens.inside(), offset+1)
		w.join(text, w.expression(part.Expr))
	}
	offset := w.tokens.pass(e.Tail)
	text.AddEscaped(w.tokens.inside(), offset+1)
	return value{text: text, offset: offset}
}

func (w *walker) join(text *syntax.Literal, part value) {
	text.Join(part.text)
	part.text = nil
	w.consume(part, isRead)
}

func (w *walker) binary(e *js.BinaryExpr) value {
	switch e.Op {
	case js.OrToken, js.NullishToken, js.AndToken:
		return w.either(e.X, e.Y)
	case js.EqToken, js.OrEqToken, js.NullishEqToken:
		target := w.expression(e.X)
		w.consume(target, isStored)
		assigned := w.expression(e.Y)
		w.assign(target.reference, assigned)
		return value{reference: assigned.reference, offset: assigned.offset, consumed: true}
	case js.AddToken:
		left, right := w.expression(e.X), w.expression(e.Y)
		if left.text == nil && right.text != nil {
			text := new(syntax.Literal)
			w.join(text, left)
			left = value{text: text, offset: right.offset}
		}
		if left.text != nil {
			w.join(left.text, right)
			return left
		}
		w.consume(left, isRead)
		w.consume(right, isRead)
	default:
		w.read(e.X)
		w.read(e.Y)
	}
	return value{}
}

func (w *walker) either(first, second js.IExpr) value {
	a := w.expression(first)
	w.consume(a, isStored)
	b := w.expression(second)
	w.consume(b, isStored)
	if a.reference == nil && b.reference == nil {
		return value{}
	}
	either := &reference{parent: a.reference, otherwise: b.reference}
	return value{reference: either, offset: max(a.offset, b.offset), consumed: true}
}

func (w *walker) property(property js.Property) {
	name := w.key(property.Name)
	if w.isShorthand(property.Name) {
		w.named(name).innermost.fixed = true
	}
	assigned := w.expression(property.Value)
	w.hostIn(string(name), assigned)
	w.consume(assigned, isPassed)
	w.read(property.Init)
}

// isShorthand is true of the key in {a}, which the parser copies since it is the variable's token.
func (w *walker) isShorthand(key *js.PropertyName) bool {
	return key != nil && !key.IsComputed() && w.tokens.offset(key.Literal.Data) < 0
}

// key walks the key of a property, and returns its name.
func (w *walker) key(key *js.PropertyName) []byte {
	switch {
	case key == nil:
		return nil
	case key.IsComputed():
		return w.computedKey(key.Computed)
	case w.isShorthand(key):
		return key.Literal.Data
	}
	w.consume(w.literal(key.Literal.TokenType, key.Literal.Data), isRead)
	return unquote(key.Literal.Data)
}

func (w *walker) computedKey(expression js.IExpr) []byte {
	key := w.expression(expression)
	w.consume(key, isRead)
	if name, known := key.text.Constant(); known && name != "" {
		return []byte(name)
	}
	return []byte(computed)
}
