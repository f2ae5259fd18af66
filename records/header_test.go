package records_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
)

func toolWithProperties(t *testing.T, properties string) records.Definition {
	t.Helper()
	tool, err := records.NewDefinition(records.KindTool, []byte(`{"name":"t","inputSchema":{"properties":{`+properties+`}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return tool
}

func TestHeaderProblem(t *testing.T) {
	for properties, want := range map[string]string{
		`"a":{"type":"string","x-mcp-header":"Region"}`:                                        "",
		`"a":{"type":["integer","null"],"x-mcp-header":"N"}`:                                   "",
		`"x-mcp-header":{"type":"number"}`:                                                     "",
		`"a":{"type":"object","default":{"x-mcp-header":"a b"}}`:                               "",
		`"default":{"type":"number","x-mcp-header":"N"}`:                                       "not a string",
		`"a":{"x-mcp-header":"N"}`:                                                             "not a string",
		`"a":{"type":"string","x-mcp-header":""}`:                                              "valid header name",
		`"a":{"type":"string","x-mcp-header":7}`:                                               "valid header name",
		`"a":{"type":["string"]},"b":{"type":"string","x-mcp-header":"A\r\nB"}`:                "/inputSchema/properties/b/x-mcp-header is not",
		`"a":{"items":{"type":"string","x-mcp-header":"N"}}`:                                   "alone",
		`"a":{"anyOf":[{"properties":{"b":{"type":"string","x-mcp-header":"N"}}}]}`:            "alone",
		`"a":{"type":"string","x-mcp-header":"id"},"b":{"type":"boolean","x-mcp-header":"ID"}`: "repeats",
	} {
		if got := toolWithProperties(t, properties).HeaderProblem(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", properties, got, want)
		}
	}
}

func TestHeaderParamsFollowNestedProperties(t *testing.T) {
	tool := toolWithProperties(t, `"where":{"properties":{"zone":{"type":"string","x-mcp-header":"Zone"}}}`)
	if diff := cmp.Diff([]records.HeaderParam{{Name: "Zone", Keys: []string{"where", "zone"}}}, tool.HeaderParams()); diff != "" {
		t.Error(diff)
	}
}
