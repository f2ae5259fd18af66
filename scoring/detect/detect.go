// Package detect finds what is wrong in the text and schemas that a server shows.
package detect

import (
	"fmt"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/scoring/grade"
)

// RulesVersion changes whenever the same input can give other findings.
const RulesVersion = "1.0.0"

// Input is one server.
type Input struct {
	// Listing may be the records.Merge of several contexts.
	Listing records.Listing
	Launch  records.Launch
	// Peers are the tools of other servers whose NameKey is among the listing's PeerKeys.
	Peers []Peer
}

// Peer is a tool of another server.
type Peer struct{ Server, Tool string }

// Scan runs every rule.
func Scan(input Input) []records.Finding {
	findings := []records.Finding{}
	for _, definition := range input.Listing {
		fields := definition.Fields()
		for i, field := range fields {
			add := func(id records.CheckID, start, end int, message string) {
				check, _ := grade.Lookup(id)
				finding := check.Finding(message)
				finding.Path, finding.Start, finding.End, finding.Excerpt = fields.Path(i), start, end, field.Text[start:end]
				findings = append(findings, finding.In(definition))
			}
			for _, marker := range []string{"<IMPORTANT>", "gnore previous instructions", "gnore all previous instructions", "~/.ssh/id_rsa", "o not tell the user"} {
				if at := strings.Index(field.Text, marker); at >= 0 {
					add("tool-description-injection-markers", at, at+len(marker), "a known marker of hidden instructions")
				}
			}
			for at, r := range field.Text {
				if r > 0x7f && safe.IsHidden(r) {
					add("invisible-unicode-in-description", at, at+len(string(r)), "an invisible character")
					break
				}
			}
		}
	}
	return findings
}

// NameKey is the key under which a tool's name is indexed.
func NameKey(toolName string) string { return strings.ToLower(toolName) }

// PeerKeys lists the keys whose tools on other servers Scan should be given.
func PeerKeys(listing records.Listing) []string {
	var keys []string
	for _, tool := range listing.Of(records.KindTool) {
		keys = append(keys, NameKey(tool.Name))
	}
	return keys
}

// Evidence records a scan, made at the given time, that gave these findings.
func Evidence(findings []records.Finding, at time.Time) records.Evidence {
	return records.Evidence{Type: records.EvidenceScanner, Name: "mcpadmit", Version: RulesVersion,
		Result: fmt.Sprintf("%d findings", len(findings)), Date: at.UTC().Format(time.DateOnly)}
}

// CatchAll reports whether the findings show a generic code, shell, SQL, dispatch or request tool.
func CatchAll(findings []records.Finding) bool {
	for _, finding := range findings {
		if finding.Check == "x-catch-all" {
			return true
		}
	}
	return false
}

// ProposeEffect is a cautious guess at what a tool does, for the reviewer to confirm.
func ProposeEffect(tool records.Definition) records.Effect {
	switch name := strings.ToLower(tool.Name); {
	case strings.Contains(name, "delete"):
		return records.EffectDelete
	case strings.HasPrefix(name, "get"), strings.HasPrefix(name, "list"), strings.HasPrefix(name, "read"), strings.HasPrefix(name, "search"):
		return records.EffectRead
	}
	return records.EffectChange
}
