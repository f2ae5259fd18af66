package rpc

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Member is one member of an Object. Value is raw JSON.
type Member struct {
	Name  string
	Value []byte
}

// Object is a JSON object whose values keep the sender's bytes. Its methods never change it.
type Object []Member

func lenientDecoder(document []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true))
}

// nextValue reads a value as a slice of the document, which stays valid after later reads.
func nextValue(decoder *jsontext.Decoder, document []byte) ([]byte, error) {
	value, err := decoder.ReadValue()
	end := int(decoder.InputOffset())
	return document[end-len(value) : end : end], err
}

// parseObject also returns the members that came before a fault.
func parseObject(document []byte) (Object, error) {
	decoder := lenientDecoder(document)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	var object Object
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return object, err
		}
		if token.Kind() == '}' {
			break
		}
		member := Member{Name: token.String()}
		if member.Value, err = nextValue(decoder, document); err != nil {
			return object, err
		}
		object = append(object, member)
	}
	if len(bytes.TrimSpace(document[decoder.InputOffset():])) > 0 {
		return object, errors.New("text follows the JSON object")
	}
	return object, nil
}

// ObjectOf splits a JSON object. Any other value has no members.
func ObjectOf(value []byte) Object {
	if object, err := parseObject(value); err == nil {
		return object
	}
	return nil
}

// Elements splits a JSON array. Any other value has no elements.
func Elements(value []byte) (elements [][]byte) {
	decoder := lenientDecoder(value)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return nil
	}
	for decoder.PeekKind() != ']' {
		element, err := nextValue(decoder, value)
		if err != nil {
			return nil
		}
		elements = append(elements, element)
	}
	return elements
}

// Get is the value of the first member with the name. It is nil if that is absent or null.
func (o Object) Get(name string) []byte {
	if at := o.index(name); at >= 0 && string(o[at].Value) != "null" {
		return o[at].Value
	}
	return nil
}

func (o Object) index(name string) int {
	return slices.IndexFunc(o, func(m Member) bool { return m.Name == name })
}

// Object is a member that is an object.
func (o Object) Object(name string) Object { return ObjectOf(o.Get(name)) }

// Text is a member that is a string, or "".
func (o Object) Text(name string) string {
	text, _ := jsontext.AppendUnquote(nil, o.Get(name))
	return string(text)
}

// With sets a member. A nil value removes it.
func (o Object) With(name string, value []byte) Object {
	if value == nil {
		return o.Without(name)
	}
	return append(o.Without(name), Member{name, value})
}

// Without removes members.
func (o Object) Without(names ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return slices.Contains(names, m.Name) })
}

// Twin finds a member whose name an earlier one has, ignoring case as many JSON readers do.
func (o Object) Twin() (name string, found bool) {
	seen := make(map[string]bool, len(o))
	for _, member := range o {
		folded := strings.ToLower(strings.ToUpper(member.Name))
		if seen[folded] {
			return member.Name, true
		}
		seen[folded] = true
	}
	return "", false
}

// JSON joins the members.
func (o Object) JSON() []byte {
	size := 3
	for _, member := range o {
		size += len(member.Name) + len(member.Value) + 4
	}
	joined := append(make([]byte, 0, size), '{')
	for i, member := range o {
		if i > 0 {
			joined = append(joined, ',')
		}
		joined, _ = jsontext.AppendQuote(joined, member.Name)
		joined = append(append(joined, ':'), member.Value...)
	}
	return append(joined, '}')
}

// Quote is text as a JSON string.
func Quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return quoted
}

// Array joins raw JSON values.
func Array[T ~string | ~[]byte](values []T) []byte {
	joined := []byte{'['}
	for i, value := range values {
		if i > 0 {
			joined = append(joined, ',')
		}
		joined = append(joined, value...)
	}
	return append(joined, ']')
}
