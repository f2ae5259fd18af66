package javascript

import (
	"bytes"
	"unicode"

	"github.com/tdewolff/parse/v2/js"
)

// variable is a declared variable, or a global, whose id is 0.
type variable struct {
	id   int
	name string
	// outer is the variable of the same name that this one hides.
	outer *variable
	// fixed is set if code can depend on the spelling.
	fixed bool
	// origins are the values that it is given.
	origins []*reference
	// path is what it stands for, once resolved is set.
	path     string
	resolved bool
}

// names holds the innermost variable of one name.
type names struct{ innermost *variable }

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func (w *walker) named(name []byte) *names {
	slot := w.visible[string(name)]
	if slot == nil {
		slot = &names{&variable{name: string(name)}}
		w.visible[slot.innermost.name] = slot
	}
	return slot
}

func (w *walker) declare(name []byte) {
	slot := w.named(name)
	w.declared++
	slot.innermost = &variable{id: w.declared, name: slot.innermost.name, outer: slot.innermost}
	w.open = append(w.open, slot.innermost)
}

// within walks with some more variables in scope. The parser's own links between uses and
// declarations leave out imports and the names of class expressions.
func (w *walker) within(declared js.VarArray, walk func()) {
	depth := len(w.open)
	for _, v := range declared {
		w.declare(v.Data)
	}
	walk()
	for len(w.open) > depth {
		closed := w.open[len(w.open)-1]
		w.visible[closed.name].innermost = closed.outer
		w.open = w.open[:len(w.open)-1]
	}
	w.fixedUpTo = min(w.fixedUpTo, depth)
}

// name moves to the next token of a name, and ties it to the variable in scope.
func (w *walker) name(name []byte) *token {
	// A name with an escape in it can stand for any variable.
	if bytes.IndexByte(name, '\\') >= 0 {
		w.fixAll()
	}
	t := w.tokens.find(name)
	t.variable = w.named(name).innermost
	return t
}

// fixAll is for eval and with, which look variables up by their spelling while the code runs.
func (w *walker) fixAll() {
	for _, v := range w.open[w.fixedUpTo:] {
		v.fixed = true
	}
	w.fixedUpTo = len(w.open)
}

// fixName fixes a variable and those that it hides.
func (w *walker) fixName(name []byte) {
	for v := w.named(name).innermost; v != nil; v = v.outer {
		v.fixed = true
	}
}
