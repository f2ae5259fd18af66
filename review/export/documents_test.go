package export_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review/export"
	"mcpadmit/review/internal/recordtest"
)

// fill gives every field of a value a content, with text in each free string.
func fill(t *testing.T, value reflect.Value, text string) {
	for _, fixed := range []any{
		recordtest.SignedAt(), records.HashOf(nil), records.RawJSON(`{"a":1}`), records.StatusApproved, records.RoleOwner,
		records.DecisionApprove, records.Verified, records.ClassPoisoning, records.VerdictAccepted, records.Duration(time.Hour),
	} {
		if reflect.TypeOf(fixed) == value.Type() {
			value.Set(reflect.ValueOf(fixed))
			return
		}
	}
	switch value.Kind() {
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[records.Definition]() {
			tool, _ := json.Marshal(map[string]string{"name": text, "description": text, text: text})
			value.Set(reflect.ValueOf(recordtest.Define(t, records.KindTool, string(tool))))
			return
		}
		for i := range value.NumField() {
			fill(t, value.Field(i), text)
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(t, value.Elem(), text)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(t, value.Index(0), text)
	case reflect.Map:
		element := reflect.New(value.Type().Elem()).Elem()
		fill(t, element, text)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(reflect.ValueOf(text).Convert(value.Type().Key()), element)
	case reflect.String:
		value.SetString(text)
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.Set(reflect.ValueOf(1).Convert(value.Type()))
	}
}

func full(t *testing.T, text string) export.Subject {
	var record records.Record
	fill(t, reflect.ValueOf(&record).Elem(), text)
	return export.Subject{Record: record, Previous: &records.Terms{}}
}

func TestSchemaDescribesEveryField(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(render(t, export.Schema, export.Options{}).Body, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(document string) error {
		var instance any
		if err := json.Unmarshal([]byte(document), &instance); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(instance)
	}
	draft := export.Subject{Record: records.Record{SchemaVersion: records.SchemaVersion, Status: records.StatusDraft}}
	for _, s := range []export.Subject{full(t, "x"), draft, subject(t, "docs", poisoned(""))} {
		document := string(render(t, export.Record, export.Options{}, s).Body)
		if err := validate(document); err != nil {
			t.Error(err)
		}
		for old, with := range map[string]string{`"enforced"`: `"extra": 1, "enforced"`, `"allowSameSigner"`: `"notes"`, `"status": "`: `"status": "x`} {
			if s.Record.Notes == "" && validate(strings.Replace(document, old, with, 1)) == nil {
				t.Errorf("the schema takes %s for %s", with, old)
			}
		}
	}
}

func TestOutsideTextStaysText(t *testing.T) {
	const hostile = "\x1b[2J\u202e\U000E0041<img src=x>![a](https://example.com/a)\n# heading | cell"
	for _, format := range export.Formats() {
		if format.Name == export.Request || format.Name == export.AgentCoreSCP {
			continue
		}
		body := string(render(t, format.Name, export.Options{}, full(t, hostile)).Body)
		if safe.CountHidden(body) > 0 {
			t.Errorf("%s has raw hidden characters", format.Name)
		}
		if format.Name != export.Markdown {
			continue
		}
		for _, markup := range []string{"<img", "![a]", "https://", "\n# heading", "heading | cell"} {
			if strings.Contains(body, markup) {
				t.Errorf("the report has the markup %q", markup)
			}
		}
	}
}

func TestMarkdownReport(t *testing.T) {
	s := subject(t, "docs", recordtest.Rewritten(t, "Edits one page."), poisoned(records.VerdictConfirmed), status(records.StatusAwaitingSignOff))
	output := render(t, export.Markdown, export.Options{}, s)
	for _, want := range []string{
		"# Admission record: docs", "**This is a draft", string(s.Record.Digest), recordtest.Security, "confirmed; a test tool",
		"Left out. SHA-256 " + string(s.Record.Snapshots[0].Tools["purge"]), "Edits a page.", "Edits one page.", "Finds&lt;U+200B&gt; pages.",
	} {
		if !strings.Contains(string(output.Body), want) {
			t.Errorf("the report lacks %q:\n%s", want, output.Body)
		}
	}
}

func lines(summary export.Summary) map[string]string {
	byLabel := map[string]string{}
	for _, line := range summary.Lines {
		byLabel[line.Label] = strings.Join(line.Text, "\n")
	}
	return byLabel
}

func TestSummary(t *testing.T) {
	record := recordtest.Approved(t, "docs", poisoned(records.VerdictConfirmed), func(r *records.Record) { r.Gaps.SourceReview = "closed source" })
	if diff := cmp.Diff(map[string]string{
		"Purpose": "Search the wiki",
		"Run by":  "Docs team, at https://mcp.example.com/docs",
		"Access":  "Reaches: wiki.",
		"Agents may": "Look things up: 1 tool (search).\nChange things: 1 tool (edit).\nDelete things: no tool.\n" +
			"Send data to people, or to an address that they choose: no tool.\nRun code or commands: no tool.",
		"Left out":      "purge, as its text tried to misdirect agents: asks for a secret.",
		"If it changes": "Agents go on reading the reviewed text, held by the built-in gate. A check every day tells security.",
		"Still unknown": "Nobody reviewed its code: closed source.\nIts operator sees all that agents send it.\nIt could act differently while its text stays the same, and what its tools return is not checked.",
		"Ends":          "10 Jan 2027 (90 days). A change of tools or operator reopens the review sooner.",
	}, lines(export.Summarize(record, nil))); diff != "" {
		t.Error(diff)
	}
	if got := lines(export.Summarize(record, &record.Terms))["What changed"]; !strings.Contains(got, "the same") {
		t.Errorf("a renewal: %s", got)
	}

	wider := recordtest.Approved(t, "docs", poisoned(records.VerdictAccepted), func(r *records.Record) {
		r.Enforcement.Point, r.AllowSameSigner, r.Snapshots[0].GrantedScopes = records.PointCopilot, true, []string{"docs.write"}
	})
	got := lines(export.Summarize(wider, &record.Terms))
	for _, want := range [][2]string{
		{"Agents may", "Delete things: 1 tool"}, {"Left out", "Nothing stops agents"}, {"Accepted risk", "asks for a secret (purge).\nSecurity accepted this: a test tool."},
		{"If it changes", "unnoticed for up to 1 day"}, {"Signers", "one person"},
		{"What changed", "New tools that delete things: purge."}, {"What changed", "docs.write"}, {"What changed", "Newly accepted risk"},
	} {
		if !strings.Contains(got[want[0]], want[1]) {
			t.Errorf("%s: got %q, want %q in it", want[0], got[want[0]], want[1])
		}
	}

	if empty := lines(export.Summarize(records.Record{}, nil)); !strings.Contains(empty["Agents may"], "Not known") || !strings.Contains(empty["Ends"], "No end date") {
		t.Errorf("an empty draft: %q", empty)
	}
}
