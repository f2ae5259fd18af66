// Package javascript reads JavaScript: it lists what a file reaches for, and re-prints minified
// code. Re-printing changes only the white space between tokens, so it cannot lose a statement.
//
// One walk over the syntax tree, in the order of the source, does the groundwork for both. It
// moves a lexer along (tokens.go), ties each name to its declaration (scope.go), and notes
// what each expression refers to (value.go).
package javascript

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"mcpadmit/scoring/code/internal/syntax"
)

// Read is the syntax.Reader for JavaScript.
func Read(source []byte, options syntax.Options) (syntax.Result, error) {
	tree, buffer, err := parseFile(source)
	if err != nil {
		return syntax.Result{}, err
	}
	w := &walker{tokens: newTokens(buffer, options.Reprint), visible: map[string]*names{}}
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

// parseFile returns the tree, and the copy of the source that the tree's slices point into.
func parseFile(source []byte) (*js.AST, []byte, error) {
	// The parser wants one spare byte, or it makes a copy of its own.
	buffer := append(make([]byte, 0, len(source)+1), source...)
	if start := bytes.TrimPrefix(buffer, []byte("\uFEFF")); bytes.HasPrefix(start, []byte("#!")) {
		copy(start, "//")
	}
	tree, err := js.Parse(parse.NewInputBytes(buffer), js.Options{})
	if err == nil {
		return tree, buffer, nil
	}
	// CommonJS may return at the top level.
	if tree, inlineErr := js.Parse(parse.NewInputBytes(buffer), js.Options{Inline: true}); inlineErr == nil {
		return tree, buffer, nil
	}
	if located, ok := errors.AsType[*parse.Error](err); ok {
		return nil, nil, fmt.Errorf("line %d: %.80s", located.Line, located.Message)
	}
	return nil, nil, err
}
