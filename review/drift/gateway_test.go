package drift_test

import (
	"errors"
	"slices"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review/drift"
)

func TestUnprefixGivesTheServersOwnHashes(t *testing.T) {
	gateway := tools(t, `{"name":"docs___a","x":1.0,"y":12345678901234567890}`, `{"name":"mail___a"}`, `{"name":"x_amz_bedrock_agentcore_search"}`)
	got, err := drift.Unprefix(gateway, "docs___")
	if want := tools(t, `{"name":"a","x":1.0,"y":12345678901234567890}`); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if all, _ := drift.Unprefix(gateway, ""); len(all) != 2 {
		t.Errorf("the gateway's search tool was kept: %v", all)
	}
}

func TestParseTarget(t *testing.T) {
	target, err := drift.ParseTarget([]byte(`{"name":"docs","status":"READY","targetId":"T","updatedAt":"2026-10-12T10:00:00+02:00","lastSynchronizedAt":1791792000,
		"targetConfiguration":{"mcp":{"mcpServer":{"endpoint":"https://mcp.example.com/mcp","mcpToolSchema":{"inlinePayload":"{\"tools\":[{\"name\":\"a\"}]}"}}}}}`))
	if err != nil || target.Prefix() != "docs___" || target.ListingMode != "DEFAULT" || !target.Static ||
		target.UpdatedAt.Hour() != 8 || !target.LastSynchronizedAt.Equal(target.UpdatedAt) || !slices.Equal(target.Tools, tools(t, `{"name":"a"}`)) {
		t.Errorf("got %+v, %v", target, err)
	}
	for _, document := range []string{``, `{"tools":[]}`, `{"name":"a","targetConfiguration":{"mcp":{"lambda":{}}}}`} {
		if _, err := drift.ParseTarget([]byte(document)); !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%q: got %v, want bad input", document, err)
		}
	}
}
