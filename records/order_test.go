package records_test

import (
	"testing"

	"mcpadmit/records"
)

func snapshotOfTool(t *testing.T, tool string) records.Snapshot {
	t.Helper()
	snapshot, err := records.NewSnapshot([]records.Reply{{Method: records.MethodListTools, Result: []byte(`{"tools": [` + tool + `]}`)}})
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func TestPropertiesGoBackIntoTheServersOrder(t *testing.T) {
	snapshot := snapshotOfTool(t, `{"inputSchema": {"properties": {"z": {"properties": {"y": {}, "b\u0022": {}}},
		"a": {"anyOf": [{"properties": {"n": 1.50, "m": [2, 1]}}]}}}, "name": "t"}`)
	tool := snapshot.Listing[0]
	const want = `{"inputSchema":{"properties":{"z":{"properties":{"y":{},"b\"":{}}},` +
		`"a":{"anyOf":[{"properties":{"n":1.5,"m":[2,1]}}]}}},"name":"t"}`
	if got := records.PropertyOrderOf(snapshot.Replies).Apply(tool); string(got) != want {
		t.Errorf("got %s", got)
	}
	if got := (records.PropertyOrder{"t": {{"z", "a", "added"}}}).Apply(tool); string(got) != tool.Body {
		t.Errorf("an order of other names gave %s", got)
	}
}

func TestOnlyTheRequiredKeywordIsASet(t *testing.T) {
	for _, c := range []struct {
		before, after string
		set           bool
	}{
		{`"inputSchema":{"required":`, `}`, true},
		{`"outputSchema":{"properties":{"default":{"anyOf":[{"required":`, `}]}}}`, true},
		{`"inputSchema":{"properties":{"required":{"enum":`, `}}}`, false},
		{`"inputSchema":{"default":{"required":`, `}}`, false},
		{`"_meta":{"required":`, `}`, false},
	} {
		listing := func(list string) records.Listing {
			return snapshotOfTool(t, `{"name":"t",`+c.before+list+c.after+`}`).Listing
		}
		approved := listing(`["a","bb","c"]`)
		aligned, tools := listing(`["c","a","bb"]`).WithRequiredOrderOf(approved)
		if (aligned[0] == approved[0]) != c.set || (len(tools) == 1) != c.set {
			t.Errorf("%s: got %v", c.before, tools)
		}
		if _, tools := listing(`["c","d","bb"]`).WithRequiredOrderOf(approved); tools != nil {
			t.Errorf("%s: another name was taken for another order", c.before)
		}
	}
}
