package drift_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/records/seeded"
	"mcpadmit/review/drift"
)

// randomJSON gives one value in two spellings, which differ in spacing and the order of keys.
func randomJSON(random *rand.Rand, depth int) (tight, loose string) {
	keys := []string{"properties", "enum", "required", "type", "anyOf", "items", "maximum", "description", "a/b~", ""}
	scalars := []string{`1`, `"1"`, `1.0`, `null`, `""`, `"{}"`, `true`, `"a b"`, `"a\u200b"`}
	var tights, looses []string
	shape := random.IntN(3)
	if depth == 0 || shape == 0 {
		scalar := scalars[random.IntN(len(scalars))]
		return scalar, " " + scalar + "\n"
	}
	for _, k := range random.Perm(len(keys))[:random.IntN(5)] {
		a, b := randomJSON(random, depth-1)
		if shape == 1 {
			a, b = `"`+keys[k]+`":`+a, `"`+keys[k]+`" : `+b
		}
		tights, looses = append(tights, a), append(looses, b)
	}
	if shape == 1 {
		slices.Reverse(looses)
		return "{" + strings.Join(tights, ",") + "}", "{ " + strings.Join(looses, ", ") + " }"
	}
	return "[" + strings.Join(tights, ",") + "]", "[ " + strings.Join(looses, ", ") + " ]"
}

func toolWith(t *testing.T, schema string) records.Listing {
	return tools(t, `{"name":"t","inputSchema":`+schema+`}`)
}

func leaves(definition records.Definition) map[string]records.Field {
	found, fields := map[string]records.Field{}, definition.Fields()
	for i, field := range fields {
		if field.End == i+1 {
			found[fields.Path(i)] = field
		}
	}
	return found
}

func checkDiff(t *testing.T, before, after records.Listing) {
	t.Helper()
	diff := drift.Compare(before, after)
	if (len(diff) > 0) != (before.PinSHA256() != after.PinSHA256()) {
		t.Fatalf("the hashes and the diff disagree on %v and %v", before, after)
	}
	for _, entry := range diff {
		visible, shown := false, map[string]bool{}
		old, live := leaves(entry.Old), leaves(entry.New)
		for _, field := range entry.Fields {
			for _, side := range []struct {
				drift.Side
				leaves map[string]records.Field
			}{{field.Old, old}, {field.New, live}} {
				leaf, found := side.leaves[side.Path]
				if side.Present && (!found || leaf.Type != side.Type || leaf.Type < records.FieldObject && leaf.Text != side.Text) {
					t.Fatalf("%+v is not a field of %s or %s", side.Side, entry.Old.Body, entry.New.Body)
				}
			}
			oldSpans, newSpans := field.Spans()
			visible = visible || field.Old.Text == "" || slices.ContainsFunc(append(oldSpans, newSpans...), func(s drift.Span) bool { return s.Changed })
			shown[field.New.Text] = true
			if field.Meaning == "" || field.Label == "" {
				t.Fatalf("%+v is not explained", field)
			}
		}
		for _, leaf := range old {
			shown[leaf.Text] = true
		}
		for path, leaf := range live {
			if leaf.Text != "" && !shown[leaf.Text] {
				t.Fatalf("the new text at %s is not shown, from %s to %s", path, entry.Old.Body, entry.New.Body)
			}
		}
		if !visible || len(diff.Changes("c")) == 0 || len(diff.Groups(nil)) == 0 {
			t.Fatalf("the diff of %s and %s looks empty", entry.Old.Body, entry.New.Body)
		}
	}
}

func TestChangedHashIsNeverAnEmptyDiffAndSpellingIsNeverDrift(t *testing.T) {
	random := seeded.Rand(t, 1)
	for range seeded.Rounds(1000) {
		tight, loose := randomJSON(random, 3)
		other, _ := randomJSON(random, 3)
		if diff := drift.Compare(toolWith(t, tight), toolWith(t, loose)); diff != nil {
			t.Fatalf("%s and %s differ: %+v", tight, loose, diff)
		}
		checkDiff(t, toolWith(t, tight), toolWith(t, other))
		checkDiff(t, toolWith(t, `{"enum":[`+tight+`,1,`+other+`]}`), toolWith(t, `{"enum":[`+other+`,1,`+tight+`]}`))
		checkDiff(t, toolWith(t, tight), toolWith(t, strings.Replace(tight, "null", `"new"`, 1)))
	}
}

func FuzzCompare(f *testing.F) {
	f.Add(`{"required":["a","b"]}`, `{"required":["b",{"a":1}]}`)
	f.Add(`{"properties":{"p":{"anyOf":[{"type":"string"}]}}}`, `{"properties":{"p":{"anyOf":[1,{"type":["null"]}]}}}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		checkWords(t, a, b)
		before, errA := records.NewDefinition(records.KindTool, []byte(`{"name":"t","inputSchema":`+a+`}`))
		after, errB := records.NewDefinition(records.KindTool, []byte(`{"name":"t","inputSchema":`+b+`}`))
		if errA == nil && errB == nil {
			checkDiff(t, records.Listing{before}, records.Listing{after})
		}
	})
}

// checkWords returns both sides with their changes in brackets.
func checkWords(t *testing.T, before, after string) (string, string) {
	t.Helper()
	read := func(text string, spans []drift.Span) (kept, marked string) {
		var unchanged, all strings.Builder
		at := 0
		for _, span := range spans {
			if span.Start != at || span.End <= at {
				t.Fatalf("the spans %v do not cover %q in order", spans, text)
			}
			if at = span.End; span.Changed {
				all.WriteString("[" + text[span.Start:at] + "]")
			} else {
				all.WriteString(text[span.Start:at])
				unchanged.WriteString(text[span.Start:at])
			}
		}
		if at != len(text) {
			t.Fatalf("the spans %v stop short of the end of %q", spans, text)
		}
		return unchanged.String(), all.String()
	}
	oldSpans, newSpans := drift.Words(before, after)
	oldKept, oldMarked := read(before, oldSpans)
	newKept, newMarked := read(after, newSpans)
	if oldKept != newKept {
		t.Fatalf("the unchanged text of %q and %q differs", before, after)
	}
	return oldMarked, newMarked
}

func TestWords(t *testing.T) {
	for _, want := range [][2]string{
		{"the [ten] best", "the [twenty] best"},
		{"a[ ]b", "a[  ]b"},
		{"Ends here.", "Ends here.[\u200b]"},
		{"a[\xff]b", "a[\xfe]b"},
		{"It [reads one] file", "It [mails every] file"},
		{"", "[new]"},
		{"读[取]文件", "读[写]文件"},
	} {
		bare := strings.NewReplacer("[", "", "]", "")
		if before, after := checkWords(t, bare.Replace(want[0]), bare.Replace(want[1])); [2]string{before, after} != want {
			t.Errorf("got %q and %q, want %q", before, after, want)
		}
	}
}

func TestSpansRebuildBothSides(t *testing.T) {
	random := seeded.Rand(t, 3)
	pieces := []string{"a", "bb", " ", " ", "\n", ".", "\u200b", "\xff", "é", "\U000E0041", "文"}
	text := func(n int) string {
		var built strings.Builder
		for range random.IntN(n) {
			built.WriteString(pieces[random.IntN(len(pieces))])
		}
		return built.String()
	}
	for range 2000 {
		checkWords(t, text(40), text(40))
	}
	checkWords(t, text(20_000), text(20_000))
}

func megabyte() (before, after string) {
	var text strings.Builder
	for i := 0; text.Len() < 1<<20; i++ {
		fmt.Fprintf(&text, "Step %d reads the page. ", i)
	}
	return text.String(), strings.ReplaceAll(text.String(), "000 reads", "000 mails")
}

func TestScatteredEditsInLongTextStayWordSized(t *testing.T) {
	before, after := megabyte()
	_, marked := checkWords(t, before, after)
	if marked != strings.ReplaceAll(after, "mails", "[mails]") {
		t.Error("more or less than the changed words is marked")
	}
}

func BenchmarkWordsInAMegabyte(b *testing.B) {
	before, after := megabyte()
	for b.Loop() {
		drift.Words(before, after)
	}
}
