// Package python reads Python by its tokens. It follows imports and their aliases through a whole
// file, but knows no scopes and no values.
package python

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/scoring/code/internal/syntax"
)

// Read is the syntax.Reader for Python. Python cannot be minified far, so nothing is re-printed.
func Read(source []byte, _ syntax.Options) (syntax.Result, error) {
	if err := checkEncoding(source); err != nil {
		return syntax.Result{}, err
	}
	tokens, err := tokenize(source)
	if err != nil {
		return syntax.Result{}, err
	}
	r := reader{tokens: tokens, aliases: map[string][]string{}}
	r.readImports()
	for i := 0; i < len(tokens); i++ {
		switch before := r.at(i - 1).spelling; {
		case tokens[i].kind == text:
			i = r.readText(i) - 1
		case tokens[i].kind == name && before != "." && before != "def" && before != "class":
			r.readName(i)
		case tokens[i].kind == name && before == "." && r.is(i+1, "(") &&
			slices.Contains(pathMethods, tokens[i].spelling):
			r.add(syntax.Files, "Path."+tokens[i].spelling, i)
		}
	}
	return r.Result, nil
}

// checkEncoding refuses one such as utf-7, in which what looks like a comment can be code (PEP 263).
func checkEncoding(source []byte) error {
	lines := bytes.SplitN(source, []byte("\n"), 3)
	for _, line := range lines[:min(2, len(lines))] {
		if !bytes.Contains(line, []byte("coding")) {
			continue
		}
		declared := regexp.MustCompile(`(?:^|\r)\s*#.*?coding[:=][ \t]*([-\w.]+)`).FindSubmatch(line)
		plain := regexp.MustCompile(`(?i)^(utf[-_]?8|(us-)?ascii|latin|iso[-_]?8859|(cp|windows-)125|koi8)`)
		if declared != nil && !plain.Match(declared[1]) {
			return fmt.Errorf("it declares the encoding %.20s", declared[1])
		}
	}
	return nil
}

type reader struct {
	syntax.Result
	tokens []token
	// aliases has what each imported name stands for. "*" has the modules that were imported whole.
	aliases map[string][]string
}

func (r *reader) at(i int) token {
	if i < 0 || i >= len(r.tokens) {
		return token{}
	}
	return r.tokens[i]
}

func (r *reader) is(i int, spelling string) bool { return r.at(i).spelling == spelling }

func (r *reader) add(kind syntax.Kind, value string, i int) {
	r.Sites = append(r.Sites, syntax.Site{Kind: kind, Value: value, Offset: r.tokens[i].offset})
}

// dotted reads a.b.c, and returns the index after it.
func (r *reader) dotted(i int) (path string, end int) {
	parts := []string{r.at(i).spelling}
	for r.is(i+1, ".") && r.at(i+2).kind == name {
		i += 2
		parts = append(parts, r.tokens[i].spelling)
	}
	return strings.Join(parts, "."), i + 1
}

// readImports notes each import, and blanks its tokens.
func (r *reader) readImports() {
	from := -1
	for i := 0; i < len(r.tokens); i++ {
		switch t := r.tokens[i]; {
		case t.kind == endOfStatement:
			from = -1
		case t.spelling == "from":
			from = i
		case t.spelling == "import" && from < 0:
			i = r.readImport(i, i, "")
		case t.spelling == "import":
			module, _ := r.dotted(from + 1)
			i, from = r.readImport(from, i, module), -1
		}
	}
}

// mostAliases bounds what one name can stand for, which keeps reading linear.
const mostAliases = 8

func (r *reader) readImport(start, keyword int, module string) (end int) {
	for end = keyword + 1; r.at(end).kind != endOfStatement; end++ {
		if r.at(end).kind != name && !r.is(end, "*") {
			continue
		}
		path, after := r.dotted(end)
		bound, _, _ := strings.Cut(path, ".")
		target := bound
		if r.is(after, "as") {
			bound, target, after = r.at(after+1).spelling, path, after+2
		}
		if module != "" {
			target = strings.TrimSuffix(module+"."+path, ".*")
		}
		if top, _, _ := strings.Cut(target, "."); top != "" {
			r.Imports = append(r.Imports, top)
		}
		if known := r.aliases[bound]; len(known) < mostAliases && !slices.Contains(known, target) {
			r.aliases[bound] = append(known, target)
		}
		end = after - 1
	}
	end = min(end, len(r.tokens))
	clear(r.tokens[start:end])
	return end
}

// joined reads strings that stand side by side or are added, and returns the index after them.
func (r *reader) joined(i int) (literal *syntax.Literal, end int) {
	if r.at(i).kind != text {
		return nil, i
	}
	literal = new(syntax.Literal)
	for r.at(i).kind == text {
		literal.Join(r.tokens[i].literal)
		if i++; r.is(i, "+") && r.at(i+1).kind == text {
			i++
		}
	}
	return literal, i
}

// constant is the string at an index, if nothing is added to it.
func (r *reader) constant(i int) (value string, end int, known bool) {
	literal, end := r.joined(i)
	value, known = literal.Constant()
	return value, end, known && (r.is(end, ")") || r.is(end, "]") || r.is(end, ","))
}

func (r *reader) readText(i int) (end int) {
	literal, end := r.joined(i)
	if r.at(i-1).kind == endOfStatement && r.at(end).kind == endOfStatement {
		return end // It is a docstring.
	}
	r.Sites = append(r.Sites, literal.Sites()...)
	if r.is(i-1, "=") && syntax.NamesHost(r.at(i-2).spelling) {
		r.Sites = append(r.Sites, literal.AsHost()...)
	}
	return end
}
