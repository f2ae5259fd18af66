package export

import (
	"fmt"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/shell"
	"mcpadmit/review/internal/lists"
)

// DenyEntry is what stops a server at the record's own enforcement point: text to paste where the
// point has a deny list, and otherwise the step to take. It can hold outside text.
func DenyEntry(record records.Record) string {
	entriesIn := func(name Name) []entry {
		format, _ := Lookup(name) // A point with no format has the plain labels.
		j := job{Format: format, subjects: []Subject{{Record: record}}}
		return j.entries()[0]
	}
	entries := entriesIn(Name(record.Enforcement.Point))
	// These types hold only strings, whose encoding cannot fail.
	text := func(encoded []byte, _ error) string { return strings.TrimSpace(string(encoded)) }
	switch record.Enforcement.Point {
	case records.PointClaudeCode, records.PointCopilot:
		return text(records.EncodeLine(map[string][]matcher{"deniedMcpServers": matchers(entries)}))
	case records.PointGemini:
		return text(records.EncodeLine(geminiSettings{Lists: geminiLists{Excluded: labels(entries)}}))
	case records.PointCodex:
		return strings.TrimSpace(strings.Join(lists.Map(entries, disabledTable), "\n"))
	case records.PointGCPIAM:
		if service := entries[0].googleService(); service != "" {
			return text(denyCalls("Frozen MCP server", "resource.service == "+service))
		}
	case records.PointFoundry:
		return "Remove from every agent the MCP tool whose server_label is " + strings.Join(labels(entries), " or ") + "."
	case records.PointAgentCoreStatic, records.PointAgentCoreDefault, records.PointAgentCoreDynamic:
		return fmt.Sprintf("Delete the gateway target %s, without synchronizing it first:\n"+
			"aws bedrock-agentcore-control delete-gateway-target --gateway-identifier GATEWAY --target-id TARGET",
			strings.Join(labels(entriesIn(AgentCoreStatic)), " and "))
	case records.PointGate:
		return shell.Quote("mcpadmit", "revoke", record.Server, "--reason", "changed since approval")
	}
	return "Block this at the enforcement point: " + record.Launch.String()
}
