package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Decode reads one of the project's own documents. An unknown field is an error, because
// dropping it would lose what the writer meant.
func Decode[T any](document []byte, into *T) error {
	if err := json.Unmarshal(document, into, json.RejectUnknownMembers(true)); err != nil {
		return decodeError{explainDecoding(document, err), err}
	}
	return nil
}

// CheckElements refuses a document whose arrays would fill the memory once decoded, since an element of
// three bytes can become a struct of hundreds. Any other fault is left to the decoder.
func CheckElements(document []byte) error {
	const most = 1_000_000
	decoder := lenientDecoder(document)
	for elements := 0; elements <= most; {
		inside, _ := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		if err != nil {
			return nil //nolint:nilerr // It has ended, or is not JSON.
		}
		if inside == '[' && token.Kind() != ']' {
			elements++
		}
	}
	return errors.New("its arrays are past the limit of 1,000,000 elements")
}

// decodeError speaks of the document, where its cause speaks of Go's types.
type decodeError struct {
	message string
	cause   error
}

func (e decodeError) Error() string { return e.message }
func (e decodeError) Unwrap() error { return e.cause }

func explainDecoding(document []byte, err error) string {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		place := string(semantic.JSONPointer)
		if place == "" {
			place = "the document"
		}
		_, nested := errors.AsType[decodeError](semantic.Err)
		switch {
		case !nested && errors.Is(semantic.Err, json.ErrUnknownName):
			return "there is no field " + place
		case semantic.Err != nil:
			return fmt.Sprintf("in %s, %v", place, semantic.Err)
		}
		return place + " must be " + jsonTypeOf(semantic.GoType)
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return err.Error()
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the JSON is empty or cut short"
	case errors.Is(err, jsontext.ErrDuplicateName):
		return "duplicate field " + string(syntax.JSONPointer)
	}
	before := document[:min(int(syntax.ByteOffset), len(document))]
	return fmt.Sprintf("line %d is not JSON (%v)", bytes.Count(before, []byte("\n"))+1, syntax.Err)
}

func jsonTypeOf(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice, reflect.Array:
		return "an array"
	case reflect.Int, reflect.Int64, reflect.Float64:
		return "a number"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "of another type"
	}
}
