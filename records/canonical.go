package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Canonical returns the bytes that are hashed for a JSON value: what Python writes for
// json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).
// A value that Python would misread or refuse gives a *PinError.
func Canonical(value []byte) ([]byte, error) { return canonicalWithin(value, MaxNesting) }

// pythonMaxDigits is where Python stops converting integers.
const pythonMaxDigits = 4300

type canonicalizer struct {
	decoder  jsontext.Decoder
	maxDepth int
	out      []byte
	scratch  []byte
	keys     []byte
	members  []member
}

// member locates a decoded key in keys, and the encoded pair in out.
type member struct{ keyStart, keyEnd, start, end int }

var canonicalizers = sync.Pool{New: func() any { return new(canonicalizer) }}

func canonicalWithin(value []byte, maxDepth int) ([]byte, error) {
	c := canonicalizers.Get().(*canonicalizer)
	defer canonicalizers.Put(c)
	canonical, err := c.canonical(value, maxDepth)
	return bytes.Clone(canonical), err
}

// canonical gives bytes that the next call overwrites.
func (c *canonicalizer) canonical(value []byte, maxDepth int) ([]byte, error) {
	// Duplicates show for free once the keys are sorted.
	c.decoder.Reset(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	c.maxDepth, c.out, c.keys, c.members = maxDepth, c.out[:0], c.keys[:0], c.members[:0]
	if err := c.value(); err != nil {
		return nil, asPinError(err)
	}
	if _, err := c.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, c.refuse("more text follows the value")
	}
	return c.out, nil
}

func asPinError(err error) error {
	if pin, ok := errors.AsType[*PinError](err); ok {
		return pin
	}
	pin := &PinError{Subject: "the value", Reason: "malformed JSON (" + err.Error() + ")"}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		pin.Path, pin.Reason = string(syntax.JSONPointer), syntax.Err.Error()
		switch {
		case strings.Contains(pin.Reason, "max depth"):
			pin.Path, pin.Reason = "", fmt.Sprintf("nesting is past the limit of %d levels", MaxNesting)
		case strings.Contains(pin.Reason, "surrogate"):
			pin.Reason = "a lone surrogate, which is not a character"
		case !strings.Contains(pin.Reason, "UTF-8"):
			pin.Reason = "malformed JSON (" + pin.Reason + ")"
		}
	}
	return pin
}

func (c *canonicalizer) refuse(reason string) *PinError {
	return &PinError{Subject: "the value", Path: string(c.decoder.StackPointer()), Reason: reason}
}

func (c *canonicalizer) value() error {
	kind := c.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		if c.decoder.StackDepth() >= c.maxDepth {
			return &PinError{Subject: "the value", Reason: fmt.Sprintf("nesting is past the limit of %d levels", c.maxDepth)}
		}
		if _, err := c.decoder.ReadToken(); err != nil {
			return err
		}
		if kind == '{' {
			return c.object()
		}
		return c.array()
	}
	raw, err := c.decoder.ReadValue()
	switch {
	case err != nil:
		return err
	case kind == '"' && (bytes.Contains(raw, []byte(`\u`)) || bytes.Contains(raw, []byte(`\/`))):
		// Every other escape is already spelled as Python spells it.
		c.text(raw)
	case kind == '0':
		return c.number(raw)
	default:
		c.out = append(c.out, raw...)
	}
	return nil
}

func (c *canonicalizer) array() error {
	c.out = append(c.out, '[')
	for first := true; c.decoder.PeekKind() != ']'; first = false {
		if !first {
			c.out = append(c.out, ',')
		}
		if err := c.value(); err != nil {
			return err
		}
	}
	c.out = append(c.out, ']')
	_, err := c.decoder.ReadToken()
	return err
}

func (c *canonicalizer) object() error {
	c.out = append(c.out, '{')
	firstMember, firstKey := len(c.members), len(c.keys)
	for c.decoder.PeekKind() != '}' {
		if len(c.members) > firstMember {
			c.out = append(c.out, ',')
		}
		raw, err := c.decoder.ReadValue()
		if err != nil {
			return err
		}
		m := member{keyStart: len(c.keys), start: len(c.out)}
		c.keys = append(c.keys, c.text(raw)...)
		m.keyEnd = len(c.keys)
		c.out = append(c.out, ':')
		if err := c.value(); err != nil {
			return err
		}
		m.end = len(c.out)
		c.members = append(c.members, m)
	}
	if _, err := c.decoder.ReadToken(); err != nil {
		return err
	}
	err := c.sortMembers(c.members[firstMember:])
	c.members, c.keys = c.members[:firstMember], c.keys[:firstKey]
	c.out = append(c.out, '}')
	return err
}

func (c *canonicalizer) sortMembers(members []member) error {
	byKey := func(a, b member) int {
		return bytes.Compare(c.keys[a.keyStart:a.keyEnd], c.keys[b.keyStart:b.keyEnd])
	}
	if !slices.IsSortedFunc(members, byKey) {
		start := members[0].start
		c.scratch = append(c.scratch[:0], c.out[start:]...)
		c.out = c.out[:start]
		slices.SortFunc(members, byKey)
		for i, m := range members {
			if i > 0 {
				c.out = append(c.out, ',')
			}
			c.out = append(c.out, c.scratch[m.start-start:m.end-start]...)
		}
	}
	for i := 1; i < len(members); i++ {
		if m := members[i]; byKey(members[i-1], m) == 0 {
			key := string(c.keys[m.keyStart:m.keyEnd])
			refusal := c.refuse(fmt.Sprintf("duplicate key %q", key))
			refusal.Path += "/" + pointerEscaper.Replace(key)
			return refusal
		}
	}
	return nil
}

// text writes a string that the decoder has validated, and returns its decoded bytes.
func (c *canonicalizer) text(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		c.out = append(c.out, quoted...)
		return quoted[1 : len(quoted)-1]
	}
	c.scratch, _ = jsontext.AppendUnquote(c.scratch[:0], quoted)
	// RFC 8785, which jsontext follows here, escapes the same characters as Python.
	c.out, _ = jsontext.AppendQuote(c.out, c.scratch)
	return c.scratch
}

func (c *canonicalizer) number(raw []byte) error {
	if !bytes.ContainsAny(raw, ".eE") {
		if len(bytes.TrimPrefix(raw, []byte("-"))) > pythonMaxDigits {
			return c.refuse(fmt.Sprintf("a number out of range (over %d digits)", pythonMaxDigits))
		}
		if string(raw) == "-0" {
			raw = raw[1:]
		}
		c.out = append(c.out, raw...)
		return nil
	}
	number, err := strconv.ParseFloat(string(raw), 64)
	if err != nil {
		return c.refuse("a number out of range")
	}
	text := strconv.FormatFloat(number, 'e', -1, 64)
	if exponent, _ := strconv.Atoi(text[strings.IndexByte(text, 'e')+1:]); exponent >= -4 && exponent < 16 {
		if text = strconv.FormatFloat(number, 'f', -1, 64); !strings.Contains(text, ".") {
			text += ".0"
		}
	}
	c.out = append(c.out, text...)
	return nil
}
