package javascript

import (
	"bytes"
	"errors"
	"fmt"
	"sort"
	"unsafe"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// input is the copy of a file that the parser is given. The tree's slices point into it.
//
// It has parentheses around each lone parameter of an arrow function. Without them, the parser goes
// through every name in the scope for each such function, so a bundle takes quadratic time. In a
// string or a comment they do no harm, since only the file's own text is read.
type input struct {
	text []byte
	// inserted holds the offsets of those parentheses.
	inserted []int
}

func newInput(source []byte) input {
	// The parser wants one spare byte, or it makes a copy of its own.
	in := input{text: make([]byte, 0, len(source)+len("()")*bytes.Count(source, []byte("=>"))+1)}
	for rest := source; len(rest) > 0; {
		before, after, found := bytes.Cut(rest, []byte("=>"))
		end := len(bytes.TrimRight(before, " "))
		start := len(bytes.TrimRightFunc(before[:end], isNamePart))
		lead := bytes.TrimRight(before[:start], " \t\r\n")
		if found && start < end && len(lead) > 0 && bytes.ContainsAny(lead[len(lead)-1:], "=(,:?[") {
			in.inserted = append(in.inserted, len(in.text)+start, len(in.text)+end+1)
			in.text = append(append(in.text, before[:start]...), '(')
			in.text = append(append(in.text, before[start:end]...), ')')
			rest = rest[end:]
		}
		in.text = append(in.text, rest[:len(rest)-len(after)]...)
		rest = after
	}
	return in
}

func isNamePart(r rune) bool {
	return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_' || r == '$'
}

// offset is where a slice of the tree starts in the file, or -1 if the parser made it up.
func (in input) offset(slice []byte) int {
	// The tree holds no positions. The addresses are only subtracted, and the result is checked.
	at := int(uintptr(unsafe.Pointer(unsafe.SliceData(slice))) - uintptr(unsafe.Pointer(unsafe.SliceData(in.text))))
	if len(slice) == 0 || at < 0 || at >= len(in.text) || &in.text[at] != &slice[0] {
		return -1
	}
	return at - sort.SearchInts(in.inserted, at)
}

func (in input) parse() (*js.AST, error) {
	tree, err := js.Parse(parse.NewInputBytes(in.text), js.Options{})
	if err == nil {
		return tree, nil
	}
	// CommonJS may return at the top level.
	if tree, inlineErr := js.Parse(parse.NewInputBytes(in.text), js.Options{Inline: true}); inlineErr == nil {
		return tree, nil
	}
	if located, ok := errors.AsType[*parse.Error](err); ok {
		return nil, fmt.Errorf("line %d: %.80s", located.Line, located.Message)
	}
	return nil, err
}
