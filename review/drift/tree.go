package drift

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// The values that one comparison takes apart are limited, because each costs far more memory than
// its text. Every changed definition gets an equal share of them, within these bounds.
const (
	valuesInAll  = 400_000
	mostValues   = 20_000
	fewestValues = 50
)

func valuesFor(changed int) int { return min(max(valuesInAll/changed, fewestValues), mostValues) }

// depthFor is the greatest depth down to which a definition has at most limit values.
func depthFor(definition records.Definition, limit int) int {
	if definition.Kind == records.KindInstructions || strings.Count(definition.Body, ",") < limit/2 {
		return records.MaxNesting + 1
	}
	var atDepth [records.MaxNesting + 2]int
	decoder := jsontext.NewDecoder(strings.NewReader(definition.Body), jsontext.AllowDuplicateNames(true))
	for {
		depth := decoder.StackDepth()
		container, tokens := decoder.StackIndex(depth)
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		if isName := container == '{' && tokens%2 == 0; !isName && token.Kind() != ']' {
			atDepth[min(depth, len(atDepth)-1)]++
		}
	}
	total := 0
	for depth, values := range atDepth {
		total += values
		if total > limit {
			return depth - 1
		}
	}
	return records.MaxNesting + 1
}

// fieldsTo is Definition.Fields down to a depth. A container at that depth has its JSON as its Text.
func fieldsTo(definition records.Definition, depth int) (fields records.Fields) {
	if depth > records.MaxNesting {
		return definition.Fields()
	}
	decoder := jsontext.NewDecoder(strings.NewReader(definition.Body), jsontext.AllowDuplicateNames(true))
	types := map[jsontext.Kind]records.FieldType{'{': records.FieldObject, '[': records.FieldArray, '"': records.FieldString}
	var walk func(parent int, key string)
	walk = func(parent int, key string) {
		self, kind := len(fields), decoder.PeekKind()
		fieldType, known := types[kind]
		if !known {
			fieldType = records.FieldLiteral
		}
		fields = append(fields, records.Field{Parent: parent, Key: key, Type: fieldType})
		if isContainer := kind == '{' || kind == '['; isContainer && decoder.StackDepth() >= depth {
			value, _ := decoder.ReadValue()
			fields[self].Text = string(value)
		} else if token, _ := decoder.ReadToken(); !isContainer {
			fields[self].Text = token.String()
		} else {
			for i := 0; !slices.Contains([]jsontext.Kind{'}', ']', 0}, decoder.PeekKind()); i++ {
				key := strconv.Itoa(i)
				if kind == '{' {
					name, _ := decoder.ReadToken()
					key = name.String()
				}
				walk(self, key)
			}
			_, _ = decoder.ReadToken()
		}
		fields[self].End = len(fields)
	}
	walk(-1, "")
	return fields
}

// absent stands for the index of a field that one side lacks.
const absent = -1

// tree is one side of a comparison. Fields with the same value have the same id on both sides.
type tree struct {
	records.Fields
	ids []int
}

func newTree(definition records.Definition, depth int, known map[string]int) tree {
	if definition.SHA256 == "" {
		return tree{}
	}
	t := tree{Fields: fieldsTo(definition, depth)}
	t.ids = make([]int, len(t.Fields))
	var value []byte
	for i, field := range slices.Backward(t.Fields) {
		value = append(append(value[:0], byte(field.Type)), field.Text...)
		for child := i + 1; child < field.End; child = t.Fields[child].End {
			value = strconv.AppendInt(strconv.AppendQuote(value, t.Fields[child].Key), int64(t.ids[child]), 10)
		}
		id, seen := known[string(value)]
		if !seen {
			id = len(known)
			known[string(value)] = id
		}
		t.ids[i] = id
	}
	return t
}

func (t tree) isLeaf(i int) bool { return t.Fields[i].End == i+1 }

func (t tree) side(i int) Side {
	if i == absent {
		return Side{}
	}
	side := Side{Present: true, Path: t.Path(i), Type: t.Fields[i].Type, Text: t.Fields[i].Text}
	switch side.Type {
	case records.FieldObject:
		side.Text = cmp.Or(side.Text, "{}")
	case records.FieldArray:
		side.Text = cmp.Or(side.Text, "[]")
	}
	return side
}

func (t tree) label(i int) string {
	var steps []string
	for ; t.Fields[i].Parent >= 0; i = t.Fields[i].Parent {
		switch field := t.Fields[i]; {
		case t.Fields[field.Parent].Type == records.FieldArray:
			steps = append(steps, "["+field.Key+"]")
		case field.Key == "" || strings.ContainsAny(field.Key, ".[] "):
			steps = append(steps, `["`+field.Key+`"]`)
		default:
			steps = append(steps, "."+field.Key)
		}
	}
	slices.Reverse(steps)
	return strings.TrimPrefix(strings.Join(steps, ""), ".")
}
