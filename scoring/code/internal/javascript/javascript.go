// Package javascript reads JavaScript: it lists what a file reaches for, and re-prints minified
// code. Re-printing changes only the white space between tokens, so it cannot lose a statement.
//
// One walk over the syntax tree, in the order of the source, does the groundwork for both. It
// moves a lexer along (tokens.go), ties each name to its declaration (scope.go), and notes
// what each expression refers to (value.go).
package javascript

import (
	"bytes"

	"mcpadmit/scoring/code/internal/syntax"
)

// Read is the syntax.Reader for JavaScript.
func Read(source []byte, options syntax.Options) (syntax.Result, error) {
	script := bytes.Clone(source)
	if start := bytes.TrimPrefix(script, []byte("\uFEFF")); bytes.HasPrefix(start, []byte("#!")) {
		copy(start, "//")
	}
	in := newInput(script)
	tree, err := in.parse()
	if err != nil {
		return syntax.Result{}, err
	}
	w := &walker{tokens: newTokens(script, in, options.Reprint), visible: map[string]*names{}}
	w.module(tree)
	if err := w.tokens.finish(); err != nil {
		return syntax.Result{}, err
	}
	result := syntax.Result{Sites: w.allSites(), Imports: w.imports}
	if options.Reprint {
		result.Lines, result.Extent = reprint(source, w.tokens.all, options.AtLeast)
	}
	return result, nil
}
