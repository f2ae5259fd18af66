package drift_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
	"mcpadmit/review/drift"
)

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func define(t fataler, kind records.Kind, value string) records.Definition {
	t.Helper()
	definition, err := records.NewDefinition(kind, []byte(value))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return definition
}

func tools(t fataler, values ...string) records.Listing {
	t.Helper()
	var listing records.Listing
	for _, value := range values {
		listing = append(listing, define(t, records.KindTool, value))
	}
	return records.Merge(listing, nil)
}

func TestMeanings(t *testing.T) {
	schema := func(members string) string { return `"inputSchema":{` + members + `}` }
	parameter := func(members string) string { return schema(`"properties":{"p":{` + members + `}}`) }
	for _, test := range []struct {
		before, after string
		kind          records.ChangeKind
		meaning       string
		risk          drift.Risk
	}{
		{`"description":"a"`, `"description":"b"`, records.DescriptionChanged, "description rewritten", drift.RiskNewText},
		{`"description":"a"`, `"description":"a\u200b"`, records.DescriptionChanged, "description rewritten", drift.RiskHidden},
		{`"description":"\udb40\udc41"`, `"description":"\udb40\udc42"`, records.DescriptionChanged, "description rewritten", drift.RiskHidden},
		{parameter(`"description":"a"`), parameter(`"description":"b"`), records.SchemaChanged, "parameter p: description rewritten", drift.RiskNewText},
		{schema(`"properties":{}`), parameter(`"type":"string"`), records.SchemaChanged, "parameter p added", drift.RiskWidened},
		{parameter(``), schema(`"properties":{}`), records.SchemaChanged, "parameter p removed", drift.RiskNarrowed},
		{schema(`"properties":{}`), schema(`"properties":{"required":{}}`), records.SchemaChanged, "parameter required added", drift.RiskWidened},
		{schema(`"properties":{}`), schema(`"properties":{"a\u200b":{}}`), records.SchemaChanged, "parameter a\u200b added", drift.RiskHidden},
		{parameter(`"items":{"properties":{}}`), parameter(`"items":{"properties":{"q":{}}}`), records.SchemaChanged, "parameter p.q added", drift.RiskWidened},
		{schema(`"required":["a","b"]`), schema(`"required":["b"]`), records.SchemaChanged, `required dropped for "a"`, drift.RiskWidened},
		{schema(`"required":["a","b"]`), schema(``), records.SchemaChanged, `required dropped for ["a", "b"]`, drift.RiskWidened},
		{schema(`"required":["b"]`), schema(`"required":["a","b"]`), records.SchemaChanged, `required added for "a"`, drift.RiskNarrowed},
		{schema(`"required":["a","b"]`), schema(`"required":["b","a"]`), records.SchemaChanged, "order changed in inputSchema.required", drift.RiskNarrowed},
		{parameter(`"enum":["a","c"]`), parameter(`"enum":["a","b","c"]`), records.SchemaChanged, `parameter p: enum widened by "b"`, drift.RiskWidened},
		{parameter(`"enum":["a","c"]`), parameter(`"enum":["c"]`), records.SchemaChanged, `parameter p: enum narrowed by "a"`, drift.RiskNarrowed},
		{parameter(`"not":{"enum":["a","c"]}`), parameter(`"not":{"enum":["c"]}`), records.SchemaChanged, "inputSchema.properties.p.not.enum[0] removed", drift.RiskAltered},
		{parameter(`"maxLength":5`), parameter(``), records.SchemaChanged, "parameter p: constraint removed (maxLength 5)", drift.RiskWidened},
		{parameter(`"maxLength":5`), parameter(`"maxLength":10`), records.SchemaChanged, "parameter p: constraint loosened (maxLength from 5 to 10)", drift.RiskWidened},
		{parameter(`"minimum":5`), parameter(`"minimum":10`), records.SchemaChanged, "parameter p: constraint tightened (minimum from 5 to 10)", drift.RiskNarrowed},
		{schema(`"additionalProperties":false`), schema(`"additionalProperties":true`), records.SchemaChanged, "constraint loosened (additionalProperties from false to true)", drift.RiskWidened},
		{parameter(`"type":"integer"`), parameter(`"type":"string"`), records.SchemaChanged, `parameter p: type changed from "integer" to "string"`, drift.RiskWidened},
		{parameter(`"default":"1"`), parameter(`"default":1`), records.SchemaChanged, `parameter p: default went from "1" to 1`, drift.RiskAltered},
		{`"outputSchema":{"properties":{}}`, `"outputSchema":{"properties":{"x":{}}}`, records.SchemaChanged, "output field x added", drift.RiskWidened},
		{`"annotations":{"readOnlyHint":true}`, `"annotations":{"readOnlyHint":false}`, records.AnnotationsChanged, "readOnlyHint went from true to false", drift.RiskWidened},
		{`"annotations":{"readOnlyHint":true}`, `"annotations":{}`, records.AnnotationsChanged, "readOnlyHint true removed, so clients assume false", drift.RiskWidened},
		{`"_meta":{"a":[]}`, `"_meta":{"a":{}}`, records.OtherFieldChanged, "_meta.a went from [] to {}", drift.RiskAltered},
	} {
		diff := drift.Compare(tools(t, `{"name":"t",`+test.before+`}`), tools(t, `{"name":"t",`+test.after+`}`))
		changes := diff.Changes("default")
		if len(changes) != 1 || changes[0].Kind != test.kind || changes[0].Detail != test.meaning || diff[0].Risk != test.risk {
			t.Errorf("%s to %s: got %+v at risk %d, want %s %q at risk %d", test.before, test.after, changes, diff[0].Risk, test.kind, test.meaning, test.risk)
		}
	}
}

func TestChangesNameEveryKindAndIgnoreUnpinnedText(t *testing.T) {
	listing := func(word string, values ...string) records.Listing {
		return records.Merge(tools(t, values...), records.Listing{
			define(t, records.KindInstructions, `"`+word+`"`),
			define(t, records.KindPrompt, `{"name":"p","description":"`+word+`"}`),
			define(t, records.KindTemplate, `{"uriTemplate":"x://{a}","name":"`+word+`"}`),
			define(t, records.KindResource, `{"uri":"ui://a","name":"`+word+`"}`),
			define(t, records.KindResource, `{"uri":"file://a","name":"`+word+`"}`),
			define(t, records.KindServerInfo, `{"version":"`+word+`"}`),
		})
	}
	before := listing("one", `{"name":"gone"}`, `{"name":"same"}`, `{"name":"t","description":"a","title":"a"}`)
	after := listing("two", `{"name":"new"}`, `{"name":"same"}`, `{"name":"t","description":"b","title":"b"}`)
	var got []string
	for _, change := range drift.Compare(before, after).Changes("admin") {
		got = append(got, fmt.Sprint(change.Context, " ", change.Kind, " ", change.Tool, "|", change.Name, change.Paths))
	}
	want := []string{
		"admin instructions-changed |[]", "admin tool-removed gone|[]", "admin tool-added new|[]",
		"admin description-changed t|[/description]", "admin other-field-changed t|[/title]",
		"admin prompts-changed |p[/description]", "admin resources-changed |x://{a}[/name]", "admin resources-changed |ui://a[/name]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSharedChangeIsOneDecision(t *testing.T) {
	var before, after []string
	for i := range 14 {
		required := strings.Repeat(`"x",`, i%3)
		before = append(before, fmt.Sprintf(`{"name":"t%02d","description":"Reads.","annotations":{},"inputSchema":{"required":[%s"a"]}}`, i, required))
		after = append(after, fmt.Sprintf(`{"name":"t%02d","description":"Reads.","annotations":{"openWorldHint":false},"inputSchema":{"required":[%s"a","b"]}}`, i, required))
	}
	after[3] = strings.Replace(after[3], "Reads.", "Reads more.", 1)
	after[9] = strings.Replace(after[9], "Reads.", "Reads and mails.", 1)
	old, live := tools(t, before...), tools(t, after...)
	hit := records.Finding{Check: "c", Class: records.ClassPoisoning, Path: "/description", Excerpt: "mails"}
	known := records.Finding{Check: "c", Class: records.ClassPoisoning, Path: "/description", Excerpt: "Reads"}
	groups := drift.Compare(old, live).Groups([]records.Finding{hit.In(live[9]), known.In(old[3]), known.In(live[3])})

	var got []string
	for _, group := range groups {
		got = append(got, fmt.Sprint(group.Subject, ": ", group.Title, " ", len(group.Findings)))
	}
	want := []string{"t09: description rewritten 1", "t03: description rewritten 0", `14 tools: openWorldHint is now stated as false; required added for "b" 0`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	for settled, want := range map[int]int{3: 0, 2: 12, 1: 13, 0: 14} {
		reviewed := drift.Reviewed(groups, func(id drift.GroupID) bool {
			return slices.ContainsFunc(groups[settled:], func(g drift.Group) bool { return g.ID == id })
		})
		if len(reviewed) != want {
			t.Errorf("with the last %d groups settled, %d tools are reviewed, want %d", 3-settled, len(reviewed), want)
		}
	}

	after[0] = strings.Replace(after[0], "Reads.", "Later text.", 1)
	later := drift.Compare(old, tools(t, after...)).Groups(nil)
	ids := func(g drift.Group) bool { return g.ID == groups[2].ID }
	if slices.ContainsFunc(later, ids) || !slices.ContainsFunc(later, func(g drift.Group) bool { return g.ID == groups[0].ID }) {
		t.Error("an ID must change with its own definitions, and only with them")
	}
}

func TestLongKeyOverManyValuesIsShownWhole(t *testing.T) {
	tool := `{"name":"t","` + strings.Repeat("k", 100_000) + `":[` + strings.Repeat("1,", 5_000) + `1]}`
	diff := drift.Compare(tools(t, `{"name":"t"}`), tools(t, tool))
	if fields := diff[0].Fields; len(fields) != 1 || fields[0].New.Text != diff[0].New.Body {
		t.Errorf("got %d fields, want the whole definition in one", len(fields))
	}
}

func TestAHugeContainerIsOneFieldBesideTheOthers(t *testing.T) {
	values := strings.Repeat(`"v",`, 30_000)
	tool := func(description, last string) records.Listing {
		return tools(t, `{"name":"t","description":"`+description+`","inputSchema":{"enum":[`+values+`"`+last+`"]}}`)
	}
	before, after := tool("Reads.", "old"), tool("Writes.", "new")
	entry := drift.Compare(before, after)[0]
	if len(entry.Fields) != 2 || entry.Fields[0].New.Text != "Writes." || entry.Fields[1].New.Text != "["+values+`"new"]` {
		t.Fatalf("got %d fields, want the description and all of the enum", len(entry.Fields))
	}
	if within, _ := entry.Touches()("/inputSchema/enum/30000"); !within {
		t.Error("a value of the enum counts as untouched")
	}
	if changes := drift.Changes(before, after, ""); len(changes) != 2 || changes[1].Kind != records.SchemaChanged {
		t.Errorf("got %v", changes)
	}
}

func TestAChangeNamesTheParentOfVeryManyPaths(t *testing.T) {
	after := tools(t, `{"name":"t","inputSchema":{"enum":[`+strings.Repeat("1,", 500)+`1]}}`)
	changes := drift.Changes(tools(t, `{"name":"t","inputSchema":{}}`), after, "")
	if !slices.Equal(changes[0].Paths, []string{"/inputSchema/enum"}) {
		t.Errorf("got %d paths", len(changes[0].Paths))
	}
}
