package saved

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// handshakeKeys are the members of a reply to initialize or server/discover.
var handshakeKeys = []string{"protocolVersion", "supportedVersions", "capabilities", "serverInfo", "instructions"}

// knownKeys are the members that say what an object is. No others are kept, however many there are.
var knownKeys = slices.Concat(handshakeKeys, []string{
	"jsonrpc", "id", "method", "params", "result", "response", "error", "code", "message", "name", "inputSchema",
	"tools", "prompts", "resources", "resourceTemplates", "cursor", "nextCursor", "cacheScope", "_meta",
})

// object is a JSON object whose bytes, and those of its members, are slices of the document.
type object struct {
	raw     []byte
	members map[string][]byte
	// inner is the result or response that it wraps.
	inner *object
}

// has takes a null member for an absent one.
func (o object) has(key string) bool {
	value, found := o.members[key]
	return found && string(value) != "null"
}

// text is a member's string, or its JSON if it is something else.
func (o object) text(key string) string {
	if !o.has(key) {
		return ""
	}
	if text, err := jsontext.AppendUnquote(nil, o.members[key]); err == nil {
		return string(text)
	}
	return string(o.members[key])
}

// child is empty if the member is not an object.
func (o object) child(key string) object {
	var values scanner
	if values.reset(o.members[key]); values.decoder.PeekKind() != '{' {
		return object{}
	}
	child, _ := values.object(0)
	return child
}

// scanner checks syntax only. Text and numbers are judged when they are pinned, where a fault can
// be laid at the tool that has it.
type scanner struct {
	document []byte
	decoder  jsontext.Decoder
}

func (s *scanner) reset(document []byte) {
	s.document = document
	s.decoder.Reset(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (s *scanner) offset() int { return int(s.decoder.InputOffset()) }

func (s *scanner) value() ([]byte, error) {
	value, err := s.decoder.ReadValue()
	return s.document[s.offset()-len(value) : s.offset()], err
}

// object reads the object that comes next, and in the same pass those that it wraps, to a depth.
func (s *scanner) object(wrappers int) (object, error) {
	if _, err := s.decoder.ReadToken(); err != nil {
		return object{}, err
	}
	start := s.offset() - 1
	found := object{members: map[string][]byte{}}
	for s.decoder.PeekKind() != '}' {
		token, err := s.decoder.ReadToken()
		if err != nil {
			return found, err
		}
		key := token.String()
		if _, seen := found.members[key]; seen {
			return found, fmt.Errorf("duplicate key %q", key)
		}
		var value []byte
		if wrappers > 0 && (key == "result" || key == "response" && !found.has("result")) &&
			s.decoder.PeekKind() == '{' {
			var inner object
			inner, err = s.object(wrappers - 1)
			value, found.inner = inner.raw, &inner
		} else {
			value, err = s.value()
		}
		if err != nil {
			return found, err
		}
		if slices.Contains(knownKeys, key) {
			found.members[key] = value
		}
	}
	_, err := s.decoder.ReadToken()
	found.raw = s.document[start:s.offset()]
	return found, err
}

// describe words a failure of the scanner.
func describe(err error) string {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the JSON is cut short"
	case !isSyntax:
		return err.Error()
	case strings.Contains(syntax.Err.Error(), "max depth"):
		return fmt.Sprintf("nesting is past the limit of %d levels", records.MaxNesting)
	case syntax.JSONPointer != "":
		return fmt.Sprintf("malformed JSON at %.200s (%v)", syntax.JSONPointer, syntax.Err)
	}
	return fmt.Sprintf("malformed JSON (%v)", syntax.Err)
}
