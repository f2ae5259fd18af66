package records

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// FieldType is the JSON type of a field.
type FieldType uint8

// The field types. A literal is a number, true, false or null.
const (
	FieldString FieldType = iota
	FieldLiteral
	FieldObject
	FieldArray
)

// Field is one JSON value inside a definition.
type Field struct {
	// Parent indexes the enclosing field, and is -1 for the definition itself.
	Parent int
	// End indexes the first field after this one that is not inside it.
	End int
	// Key is the member's name, or the element's index in decimal.
	Key  string
	Type FieldType
	// Text is a string's decoded value, or a literal as it is hashed.
	Text string
}

// Fields holds every value of a definition, each before those inside it. The first is the whole.
type Fields []Field

// Fields walks the definition once, in canonical order. Instructions are a single string.
func (d Definition) Fields() Fields { return d.FieldsWhere(nil) }

// FieldsWhere is Fields without the array elements that keep turns down, for a reader that must not
// hold millions. Keep is asked about each element once it is read, when it and what is left inside
// it are the last of the fields so far. The others keep their paths. A nil keep keeps all.
func (d Definition) FieldsWhere(keep func(soFar Fields, element int) bool) Fields {
	if d.Kind == KindInstructions {
		return Fields{{Parent: -1, End: 1, Text: d.Body}}
	}
	walk := fieldWalk{
		body:    d.Body,
		decoder: jsontext.NewDecoder(bytes.NewBufferString(d.Body), jsontext.AllowDuplicateNames(true)),
		fields:  make(Fields, 0, min(4+len(d.Body)/24, manyFields)),
		keep:    keep,
	}
	walk.value(-1, "")
	return walk.fields
}

type fieldWalk struct {
	body    string
	decoder *jsontext.Decoder
	fields  Fields
	keep    func(Fields, int) bool
}

// manyFields is where growing step by step would leave too many large copies behind.
const manyFields = 1 << 18

// makeRoom expects the rest of the body to be as dense as what has been read.
func (w *fieldWalk) makeRoom() {
	if count := len(w.fields); count >= manyFields && count == cap(w.fields) {
		expected := int(int64(count) * int64(len(w.body)) / w.decoder.InputOffset())
		w.fields = append(make(Fields, 0, expected+count/4), w.fields...)
	}
}

func (w *fieldWalk) value(parent int, key string) {
	w.makeRoom()
	self := len(w.fields)
	w.fields = append(w.fields, Field{Parent: parent, Key: key})
	switch kind := w.decoder.PeekKind(); kind {
	case '{':
		w.fields[self].Type = FieldObject
		_, _ = w.decoder.ReadToken()
		for w.decoder.PeekKind() == '"' {
			w.value(self, w.scalar())
		}
		_, _ = w.decoder.ReadToken()
	case '[':
		w.fields[self].Type = FieldArray
		_, _ = w.decoder.ReadToken()
		for i := 0; w.decoder.PeekKind() != ']' && w.decoder.PeekKind() != 0; i++ {
			element := len(w.fields)
			w.value(self, strconv.Itoa(i))
			if w.keep != nil && !w.keep(w.fields, element) {
				w.fields = w.fields[:element]
			}
		}
		_, _ = w.decoder.ReadToken()
	default:
		if kind != '"' {
			w.fields[self].Type = FieldLiteral
		}
		w.fields[self].Text = w.scalar()
	}
	w.fields[self].End = len(w.fields)
}

// scalar shares the body's bytes unless the text has an escape.
func (w *fieldWalk) scalar() string {
	raw, err := w.decoder.ReadValue()
	if err != nil {
		return ""
	}
	end := int(w.decoder.InputOffset())
	switch {
	case raw[0] != '"':
		return w.body[end-len(raw) : end]
	case bytes.IndexByte(raw, '\\') < 0:
		return w.body[end-len(raw)+1 : end-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw)
	return string(text)
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// Keys lists the keys that lead from the definition to field i.
func (f Fields) Keys(i int) []string {
	var keys []string
	for ; f[i].Parent >= 0; i = f[i].Parent {
		keys = append(keys, f[i].Key)
	}
	slices.Reverse(keys)
	return keys
}

// Path is the JSON Pointer of field i.
func (f Fields) Path(i int) string {
	var path strings.Builder
	for _, key := range f.Keys(i) {
		path.WriteByte('/')
		path.WriteString(pointerEscaper.Replace(key))
	}
	return path.String()
}

// Children lists the fields directly inside field i.
func (f Fields) Children(i int) []int {
	var children []int
	for child := i + 1; child < f[i].End; child = f[child].End {
		children = append(children, child)
	}
	return children
}

// Find follows keys down from field i.
func (f Fields) Find(i int, keys ...string) (int, bool) {
	for _, key := range keys {
		child := i + 1
		for child < f[i].End && f[child].Key != key {
			child = f[child].End
		}
		if child >= f[i].End {
			return 0, false
		}
		i = child
	}
	return i, true
}

// Text is the text of the string or literal that keys lead to from field i, or "".
func (f Fields) Text(i int, keys ...string) string {
	if found, ok := f.Find(i, keys...); ok {
		return f[found].Text
	}
	return ""
}
