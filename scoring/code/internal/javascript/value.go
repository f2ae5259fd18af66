package javascript

import (
	"path"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"mcpadmit/scoring/code/internal/syntax"
)

// value is what is known of an expression: a string, something that can be named, or nothing.
type value struct {
	text      *syntax.Literal
	reference *reference
	offset    int
	// consumed is set if reading it was already noted.
	consumed bool
}

// reference names something: a module, a variable, or parent, or a member of parent. What it comes
// to is settled after the walk, since a variable may be given its value below its use.
type reference struct {
	module   string
	variable *variable
	parent   *reference
	member   []byte
	// otherwise is a second thing that it may be, as in a || b.
	otherwise *reference
	// wrapped is set for the result of a call that was given parent.
	wrapped bool
}

// computed is the name of a member that is only known when the code runs.
const computed = syntax.AnyVariable

type manner int

const (
	isRead manner = iota
	isStored
	isPassed
	isCalled
	isLoaded
)

type use struct {
	reference *reference
	offset    int
	manner    manner
}

func (w *walker) consume(v value, how manner) {
	if v.text != nil {
		w.sites = append(w.sites, v.text.Sites()...)
	}
	// Storing a bare variable does nothing that the inventory lists.
	if v.reference != nil && (!v.consumed || how > isStored) && (how != isStored || v.reference.variable == nil) {
		w.uses = append(w.uses, use{v.reference, v.offset, how})
	}
}

func (w *walker) member(object value, name []byte) value {
	if object.reference == nil {
		w.consume(object, isRead)
		return value{}
	}
	return value{reference: &reference{parent: object.reference, member: name}, offset: w.tokens.last.start}
}

func (w *walker) assign(target *reference, assigned value) {
	if target != nil && target.variable != nil && assigned.reference != nil {
		target.variable.origins = append(target.variable.origins, assigned.reference)
	}
	w.assigned(target.lastName(), assigned)
}

func (w *walker) assigned(name string, assigned value) {
	w.hostIn(name, assigned)
	w.consume(assigned, isStored)
}

func (w *walker) hostIn(name string, assigned value) {
	if assigned.text != nil && syntax.NamesHost(name) {
		w.sites = append(w.sites, assigned.text.AsHost()...)
	}
}

func (r *reference) lastName() string {
	switch {
	case r == nil:
		return ""
	case r.variable != nil:
		return r.variable.name
	}
	return string(r.member)
}

// loaders are the functions that load a module by name.
var loaders = []string{"require", "__require", "import", "getBuiltinModule"}

func (w *walker) call(function js.IExpr, arguments []js.Arg) value {
	callee := w.expression(function)
	w.consume(callee, isCalled)
	name := callee.reference.lastName()
	isVariable := callee.reference != nil && callee.reference.variable != nil
	if name == "eval" && isVariable {
		w.fixAll()
	}
	var first value
	for i, argument := range arguments {
		passed := w.expression(argument.Value)
		w.consume(passed, isPassed)
		if i == 0 {
			first = passed
		}
	}
	isLoader := slices.Contains(loaders, name)
	if (isLoader || isVariable) && len(arguments) > 0 {
		module, known := first.text.Constant()
		// A minifier renames require, so a lone argument that names a powerful module is taken for a load.
		if known && (isLoader || len(arguments) == 1 && isPowerful(module)) {
			return value{reference: w.load([]byte(module), first.offset), offset: first.offset, consumed: true}
		}
		if isLoader && isVariable {
			loader := strings.Trim(name, "_")
			w.sites = append(w.sites, syntax.Site{Kind: syntax.Eval, Value: loader, Offset: callee.offset})
		}
	}
	result := value{offset: callee.offset, consumed: true}
	switch {
	case name == "bind":
		result.reference = callee.reference.parent
	case name == "promisify":
		result.reference = first.reference
	case first.reference != nil:
		result.reference = &reference{parent: first.reference, wrapped: true}
	}
	return result
}

// dataExtensions are those of files that a reviewer takes for data, but that require runs.
var dataExtensions = []string{".md", ".txt", ".map", ".png", ".jpg", ".gif", ".ico", ".dat", ".bin", ".log"}

// load notes that a module is loaded, and returns it.
func (w *walker) load(specifier []byte, offset int) *reference {
	name := strings.TrimPrefix(string(specifier), "node:")
	if strings.HasPrefix(name, "data:") {
		w.sites = append(w.sites, syntax.Site{Kind: syntax.Eval, Value: "import data:", Offset: offset})
		return nil
	}
	if name == "" || strings.ContainsAny(name[:1], "./#") {
		if slices.Contains(dataExtensions, path.Ext(name)) {
			w.sites = append(w.sites, syntax.Site{Kind: syntax.Eval, Value: "require " + name, Offset: offset})
		}
		return nil
	}
	module := &reference{module: packageName(name)}
	w.imports = append(w.imports, module.module)
	w.uses = append(w.uses, use{module, offset, isLoaded})
	return module
}

// packageName drops the path inside a package, as in fs/promises.
func packageName(specifier string) string {
	parts := strings.SplitN(specifier, "/", 3)
	if strings.HasPrefix(specifier, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}
