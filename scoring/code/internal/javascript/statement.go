package javascript

import (
	"bytes"

	"github.com/tdewolff/parse/v2/js"

	"mcpadmit/scoring/code/internal/syntax"
)

// walker visits a syntax tree in the order of the source. js.Walk does not keep that order,
// and skips the computed keys of methods and fields.
type walker struct {
	tokens *tokens

	visible map[string]*names
	// open lists the variables in scope, outermost first. The first fixedUpTo of them are fixed.
	open                []*variable
	declared, fixedUpTo int

	uses    []use
	sites   []syntax.Site
	imports []string
}

func (w *walker) module(tree *js.AST) {
	for _, statement := range tree.List {
		if imported, ok := statement.(*js.ImportStmt); ok {
			for _, alias := range importedNames(imported) {
				w.declare(alias.Binding)
			}
		}
	}
	w.within(tree.Declared, func() { w.body(tree.List) })
}

// body walks the statements of a module or a function.
func (w *walker) body(list []js.IStmt) {
	for _, statement := range list {
		if function, ok := statement.(*js.FuncDecl); ok {
			w.function(function, true)
		} else {
			w.statement(statement)
		}
	}
}

func (w *walker) statements(list []js.IStmt) {
	for _, statement := range list {
		w.statement(statement)
	}
}

func (w *walker) block(block *js.BlockStmt) {
	if block != nil {
		w.within(block.Declared, func() { w.statements(block.List) })
	}
}

func (w *walker) statement(statement js.IStmt) {
	switch s := statement.(type) {
	case *js.ExprStmt:
		w.read(s.Value)
	case *js.VarDecl:
		w.elements(s.List)
	case *js.ReturnStmt:
		w.read(s.Value)
	case *js.ThrowStmt:
		w.read(s.Value)
	case *js.BlockStmt:
		w.block(s)
	case *js.IfStmt:
		w.read(s.Cond)
		w.statement(s.Body)
		w.statement(s.Else)
	case *js.WhileStmt:
		w.read(s.Cond)
		w.statement(s.Body)
	case *js.DoWhileStmt:
		w.statement(s.Body)
		w.read(s.Cond)
	case *js.ForStmt:
		w.loop(s.Body, s.Init, s.Cond, s.Post)
	case *js.ForInStmt:
		w.loop(s.Body, s.Init, s.Value)
	case *js.ForOfStmt:
		w.loop(s.Body, s.Init, s.Value)
	case *js.SwitchStmt:
		w.read(s.Init)
		w.within(s.Declared, func() {
			for _, clause := range s.List {
				w.read(clause.Cond)
				w.statements(clause.List)
			}
		})
	case *js.TryStmt:
		w.block(s.Body)
		if s.Catch != nil {
			w.within(s.Catch.Declared, func() {
				w.binding(s.Binding, nil)
				w.statements(s.Catch.List)
			})
		}
		w.block(s.Finally)
	case *js.WithStmt:
		w.fixAll()
		w.read(s.Cond)
		w.statement(s.Body)
	case *js.LabelledStmt:
		w.tokens.pass(s.Label)
		w.statement(s.Value)
	case *js.BranchStmt:
		w.tokens.pass(s.Label)
	case *js.DirectivePrologueStmt:
		w.consume(w.literal(js.StringToken, s.Value), isRead)
	case *js.FuncDecl:
		// Whether a function in a block is seen outside it depends on strict mode.
		w.fixName(s.Name.Data)
		w.function(s, true)
	case *js.ClassDecl:
		w.class(s, true)
	case *js.ImportStmt:
		w.importStatement(s)
	case *js.ExportStmt:
		w.exportStatement(s)
	}
}

func (w *walker) loop(body *js.BlockStmt, header ...js.IExpr) {
	w.within(body.Declared[:body.NumForDecls], func() {
		for _, expression := range header {
			w.read(expression)
		}
		w.within(body.Declared[body.NumForDecls:], func() { w.statements(body.List) })
	})
}

// function walks a declaration, whose name lies outside it, or an expression, whose name lies inside.
func (w *walker) function(f *js.FuncDecl, isDeclaration bool) {
	var inner *js.Var
	if !isDeclaration {
		inner = f.Name
	} else if f.Name != nil {
		w.binding(f.Name, nil)
	}
	w.callable(inner, f.Params, &f.Body)
}

func (w *walker) callable(name *js.Var, params js.Params, body *js.BlockStmt) {
	w.within(body.Declared[:body.NumFuncArgs], func() {
		if name != nil {
			w.binding(name, nil)
		}
		w.elements(params.List)
		w.binding(params.Rest, nil)
		w.within(body.Declared[body.NumFuncArgs:], func() { w.body(body.List) })
	})
}

func (w *walker) class(c *js.ClassDecl, isDeclaration bool) {
	var own js.VarArray
	if c.Name != nil && !isDeclaration {
		own = js.VarArray{c.Name}
	}
	w.within(own, func() {
		if c.Name != nil {
			w.binding(c.Name, nil)
		}
		w.read(c.Extends)
		w.within(c.Declared, func() {
			for _, element := range c.List {
				w.classElement(element)
			}
		})
	})
}

func (w *walker) classElement(element js.ClassElement) {
	switch {
	case element.StaticBlock != nil:
		w.block(element.StaticBlock)
	case element.Method != nil:
		w.method(element.Method)
	default:
		w.elementName(&element.Name)
		w.read(element.Init)
	}
}

func (w *walker) method(m *js.MethodDecl) {
	w.elementName(&m.Name)
	w.callable(nil, m.Params, &m.Body)
}

func (w *walker) elementName(name *js.ClassElementName) {
	if name.Private != nil {
		w.binding(name.Private, nil)
	} else {
		w.key(&name.PropertyName)
	}
}

func (w *walker) elements(list []js.BindingElement) {
	for _, element := range list {
		w.element(element, nil)
	}
}

// element walks a binding that takes its value from source, or else from its default.
func (w *walker) element(element js.BindingElement, source *reference) {
	target := &reference{parent: source}
	w.binding(element.Binding, target)
	if element.Default != nil {
		initial := w.expression(element.Default)
		target.otherwise = initial.reference
		w.assigned(bindingName(element.Binding), initial)
	}
}

func bindingName(binding js.IBinding) string {
	if v, ok := binding.(*js.Var); ok {
		return string(v.Data)
	}
	return ""
}

func (w *walker) binding(binding js.IBinding, source *reference) {
	switch b := binding.(type) {
	case *js.Var:
		t := w.name(b.Data)
		t.declares = true
		if source != nil {
			t.variable.origins = append(t.variable.origins, source)
		}
	case *js.BindingArray:
		w.elements(b.List)
		w.binding(b.Rest, nil)
	case *js.BindingObject:
		for _, item := range b.List {
			w.bindingProperty(item, source)
		}
		if b.Rest != nil {
			w.binding(b.Rest, source)
		}
	}
}

func (w *walker) bindingProperty(item js.BindingObjectItem, source *reference) {
	member := &reference{parent: source, member: w.key(item.Key)}
	if w.isShorthand(item.Key) {
		w.named(item.Key.Literal.Data).innermost.fixed = true
	}
	w.element(item.Value, member)
	w.uses = append(w.uses, use{member, w.tokens.last.start, isStored})
}

// importedNames lists what an import binds. Name is nil for the module itself.
func importedNames(s *js.ImportStmt) (aliases []js.Alias) {
	if s.Default != nil {
		aliases = append(aliases, js.Alias{Name: []byte("default"), Binding: s.Default})
	}
	for _, alias := range s.List {
		if alias.Binding != nil {
			aliases = append(aliases, alias)
		}
	}
	return aliases
}

func (w *walker) importStatement(s *js.ImportStmt) {
	module := w.load(unquote(s.Module), w.tokens.offset(s.Module))
	for _, alias := range importedNames(s) {
		t := w.aliasName(alias.Binding, alias.Name == nil)
		t.declares = true
		member := alias.Name
		if member == nil {
			member = alias.Binding
		}
		origin := module
		if string(member) != "*" {
			origin = &reference{parent: module, member: unquote(member)}
		}
		t.variable.origins = append(t.variable.origins, origin)
	}
	w.consume(w.literal(js.StringToken, s.Module), isRead)
}

func (w *walker) exportStatement(s *js.ExportStmt) {
	if s.Module != nil {
		w.load(unquote(s.Module), w.tokens.offset(s.Module))
		w.consume(w.literal(js.StringToken, s.Module), isRead)
		return
	}
	for _, alias := range s.List {
		if alias.Name != nil {
			w.aliasName(alias.Name, false)
		} else if alias.Binding != nil {
			w.aliasName(alias.Binding, true)
		}
		w.tokens.pass(alias.Binding)
	}
	w.exported(s)
}

func (w *walker) exported(s *js.ExportStmt) {
	first := len(w.tokens.all)
	switch declaration := s.Decl.(type) {
	case *js.FuncDecl:
		w.function(declaration, declaration.Name == nil || declaration.Name.Decl != js.ExprDecl)
	case *js.ClassDecl:
		w.class(declaration, declaration.Name == nil || declaration.Name.Decl != js.ExprDecl)
	default:
		w.read(s.Decl)
	}
	// Other files know an exported declaration by its spelling.
	outermost := len(w.open) // The highest id in scope. At the top level, only the module's variables are.
	for i := first; i < len(w.tokens.all) && !s.Default; i++ {
		if t := &w.tokens.all[i]; t.declares && t.variable.id <= outermost {
			t.fixed = true
		}
	}
}

func (w *walker) aliasName(name []byte, fixed bool) *token {
	w.tokens.pass(name)
	t := w.tokens.current()
	t.variable, t.fixed = w.named(name).innermost, fixed
	return t
}

func unquote(literal []byte) []byte {
	if !bytes.ContainsAny(literal[:1], `"'`) {
		return literal
	}
	var decoded syntax.Literal
	decoded.AddEscaped(literal[1:len(literal)-1], 0)
	text, _ := decoded.Constant()
	return []byte(text)
}
