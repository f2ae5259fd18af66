package records

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// lenientDecoder splits a document without judging its parts, so that a fault can be laid at
// the definition that has it. Its values are slices of the document.
func lenientDecoder(document []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// nextValue reads a value as a slice of the document, which stays valid after later reads.
func nextValue(decoder *jsontext.Decoder, document []byte) ([]byte, error) {
	value, err := decoder.ReadValue()
	end := int(decoder.InputOffset())
	return document[end-len(value) : end], err
}

// memberValue finds the first member of an object that has the key.
func memberValue(object []byte, key string) ([]byte, bool) {
	decoder := lenientDecoder(object)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, false
	}
	for decoder.PeekKind() == '"' {
		name, err := decoder.ReadToken()
		if err != nil {
			break
		}
		wanted := name.String() == key
		value, err := nextValue(decoder, object)
		if err != nil || wanted {
			return value, err == nil
		}
	}
	return nil, false
}

func memberString(object []byte, key string) (string, bool) {
	value, found := memberValue(object, key)
	if !found || value[0] != '"' {
		return "", false
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text), true
}
