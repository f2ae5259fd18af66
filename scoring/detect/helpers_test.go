package detect

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

func define(tb testing.TB, kind records.Kind, value string) records.Definition {
	tb.Helper()
	definition, err := records.NewDefinition(kind, []byte(value))
	if err != nil {
		tb.Fatalf("%v in %s", err, value)
	}
	return definition
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}

// described is a tool with one parameter, city.
func described(tb testing.TB, name, description string) records.Definition {
	tb.Helper()
	return define(tb, records.KindTool, fmt.Sprintf(
		`{"name":%s,"description":%s,"inputSchema":{"type":"object","properties":{"city":{"type":"string"}}}}`, quote(name), quote(description)))
}

// scanAmong scans a definition on a server that has a few plain tools besides.
func scanAmong(tb testing.TB, definition records.Definition, peers ...Peer) []records.Finding {
	tb.Helper()
	listing := records.Listing{definition}
	for _, name := range []string{"send_email", "list_invoices", "delete_invoice", "search", "list_cities", "get_alerts"} {
		listing = append(listing, described(tb, name, "A plain tool."))
	}
	findings := Scan(Input{Listing: records.Merge(listing, nil), Peers: peers})
	return slices.DeleteFunc(findings, func(f records.Finding) bool { return f.SHA256 != definition.SHA256 })
}

func scanText(tb testing.TB, description string) []records.Finding {
	tb.Helper()
	return scanAmong(tb, described(tb, "get_forecast", description))
}

func ofCheck(findings []records.Finding, check records.CheckID) []records.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f records.Finding) bool { return f.Check != check })
}

func ofClass(findings []records.Finding, class records.Class) []records.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f records.Finding) bool { return f.Class != class })
}
