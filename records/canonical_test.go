package records_test

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
	"mcpadmit/records/seeded"
)

// jsonMaker makes random JSON values and random spellings of them. It shares no code with the
// canonical form, and encoding/json reads for it, so that the two can disagree.
type jsonMaker struct{ *rand.Rand }

func (m jsonMaker) text() string {
	alphabet := []rune("abAB ~/\"\\\b\n\t\x00\x1f\x7f<&é\u0301\u200b\u2028\uff5e\ufffd😀\U000E0041")
	runes := make([]rune, m.IntN(12))
	for i := range runes {
		runes[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(runes)
}

func (m jsonMaker) value(depth int) any {
	switch kind := m.IntN(7); {
	case kind == 0:
		return []any{nil, true, false}[m.IntN(3)]
	case kind == 1:
		return stdjson.Number([]string{"0", "-17", "1.5", "100.0", "1e+16", "1e-07", "9007199254740993"}[m.IntN(7)])
	case kind < 4 || depth == 0:
		return m.text()
	case kind == 4:
		array := make([]any, m.IntN(4))
		for i := range array {
			array[i] = m.value(depth - 1)
		}
		return array
	}
	object := map[string]any{}
	for range m.IntN(5) {
		object[m.text()] = m.value(depth - 1)
	}
	return object
}

func (m jsonMaker) tool() map[string]any {
	return map[string]any{"name": m.text(), "description": m.text(), "inputSchema": m.value(4), "x-" + m.text(): m.value(2)}
}

func (m jsonMaker) spell(value any) string {
	space := func() string { return []string{"", "", " ", "\r\n\t"}[m.IntN(4)] }
	var parts []string
	switch value := value.(type) {
	case string:
		for _, r := range value {
			plain, _ := stdjson.Marshal(string(r))
			if m.IntN(3) > 0 {
				parts = append(parts, string(plain[1:len(plain)-1]))
				continue
			}
			for _, unit := range utf16.AppendRune(nil, r) {
				parts = append(parts, fmt.Sprintf([]string{`\u%04x`, `\u%04X`}[m.IntN(2)], unit))
			}
		}
		return space() + `"` + strings.Join(parts, "") + `"` + space()
	case []any:
		for _, element := range value {
			parts = append(parts, m.spell(element))
		}
		return space() + "[" + strings.Join(parts, ",") + space() + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, m.spell(key)+":"+m.spell(value[key]))
		}
		m.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return "{" + strings.Join(parts, ",") + space() + "}" + space()
	}
	literal, _ := stdjson.Marshal(value)
	return space() + string(literal) + space()
}

func plainValueOf(t *testing.T, document []byte) (value any) {
	t.Helper()
	decoder := stdjson.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%q: %v", document, err)
	}
	return value
}

func pinTool(t *testing.T, spelling string) records.Definition {
	t.Helper()
	definition, err := records.NewDefinition(records.KindTool, []byte(spelling))
	if err != nil {
		t.Fatalf("%s: %v", spelling, err)
	}
	return definition
}

func TestOrderSpacingAndEscapesNeverChangeAHash(t *testing.T) {
	maker := jsonMaker{seeded.Rand(t, 5)}
	for range seeded.Rounds(500) {
		tool := maker.tool()
		one, other := pinTool(t, maker.spell(tool)), pinTool(t, maker.spell(tool))
		if one != other || one.Name != tool["name"] || one.Description() != tool["description"] || !one.Intact() {
			t.Fatalf("two spellings gave %+v and %+v", one, other)
		}
		// The body gives the value back, so no two values share one.
		if difference := cmp.Diff(tool, plainValueOf(t, one.JSON())); difference != "" {
			t.Fatal(difference)
		}
	}
}

func TestAnyChangeOfTextChangesTheHash(t *testing.T) {
	maker := jsonMaker{seeded.Rand(t, 7)}
	for range seeded.Rounds(500) {
		tool := maker.tool()
		before := pinTool(t, maker.spell(tool))
		text := []rune(before.Description())
		edited := string(slices.Insert(text, maker.IntN(len(text)+1), []rune(" \n\u200b\u0301\ufeff\x00a")[maker.IntN(7)]))
		tool["description"] = edited
		after := pinTool(t, maker.spell(tool))
		if rewritten, err := before.WithDescription(edited); after.SHA256 == before.SHA256 || err != nil || rewritten != after {
			t.Fatalf("%s, edited to %s, rewritten to %s (%v)", before.Body, after.Body, rewritten.Body, err)
		}
	}
}

func valueOfField(t *testing.T, fields records.Fields, i int) any {
	t.Helper()
	array, object := []any{}, map[string]any{}
	for _, child := range fields.Children(i) {
		if found, ok := fields.Find(0, fields.Keys(child)...); !ok || found != child || fields[child].Parent != i {
			t.Fatalf("%s leads to field %d, not %d", fields.Path(child), found, child)
		}
		object[fields[child].Key] = valueOfField(t, fields, child)
		array = append(array, object[strconv.Itoa(len(array))])
	}
	switch fields[i].Type {
	case records.FieldString:
		return fields[i].Text
	case records.FieldLiteral:
		return plainValueOf(t, []byte(fields[i].Text))
	case records.FieldArray:
		return array
	}
	return object
}

func TestFieldsHoldAllThatWasHashed(t *testing.T) {
	maker := jsonMaker{seeded.Rand(t, 9)}
	for range seeded.Rounds(500) {
		tool := maker.tool()
		if difference := cmp.Diff(tool, valueOfField(t, pinTool(t, maker.spell(tool)).Fields(), 0)); difference != "" {
			t.Fatal(difference)
		}
	}
	fields := pinTool(t, `{"name":"t","a/b":{"~":["x"]}}`).Fields()
	if at, _ := fields.Find(0, "a/b", "~", "0"); fields.Path(at) != "/a~1b/~0/0" || fields.Text(at) != "x" || fields.Text(0, "none") != "" {
		t.Errorf("got %q at %s", fields.Text(at), fields.Path(at))
	}
}

func TestNumbersAreWrittenAsPythonWritesThem(t *testing.T) {
	for number, want := range map[string]string{
		"1e2": "100.0", "1e15": "1000000000000000.0", "1e16": "1e+16", "0.0001": "0.0001", "0.00001": "1e-05", "1.50": "1.5",
		"-0": "0", "-0.0": "-0.0", "0e0": "0.0", "1e-400": "0.0", "5e-324": "5e-324", "1.7976931348623157E308": "1.7976931348623157e+308",
		"123456789012345678901234567890": "123456789012345678901234567890", "9999999999999999.0": "1e+16",
	} {
		if got, err := records.Canonical([]byte(number)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", number, got, err, want)
		}
	}
}

func FuzzCanonical(f *testing.F) {
	maker := jsonMaker{seeded.Rand(f, 11)}
	for range 20 {
		f.Add([]byte(maker.spell(maker.tool())))
	}
	for _, seed := range []string{"", `{"a":1,"\u0061":2}`, `"\ud800"`, "\"\xff\"", "1E400", "[1,]", "[01]", "{} {}", `{"a"}`, "-", "nul", "[1.]", `"\x"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		canonical, err := records.Canonical(document)
		if err != nil {
			if _, isPinError := errors.AsType[*records.PinError](err); !isPinError {
				t.Fatalf("got a %T", err)
			}
			return
		}
		if again, err := records.Canonical(canonical); err != nil || !bytes.Equal(again, canonical) || !stdjson.Valid(document) {
			t.Fatalf("%q gave %q, and then %q, %v", document, canonical, again, err)
		}
		sameNumber := cmp.Comparer(func(a, b stdjson.Number) bool {
			x, _ := a.Float64()
			y, _ := b.Float64()
			return x == y
		})
		if difference := cmp.Diff(plainValueOf(t, document), plainValueOf(t, canonical), sameNumber); difference != "" {
			t.Fatal(difference)
		}
	})
}
