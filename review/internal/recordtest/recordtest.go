// Package recordtest builds consistent records for the tests of the packages that read them.
package recordtest

import (
	"testing"
	"time"

	"mcpadmit/records"
)

// The signers of a record from Approved.
const (
	Security = "security@example.com"
	Owner    = "owner@example.com"
)

// SignedAt is when they signed.
func SignedAt() time.Time { return time.Date(2026, time.October, 12, 9, 0, 0, 0, time.UTC) }

// Define pins a JSON value.
func Define(t testing.TB, kind records.Kind, value string) records.Definition {
	t.Helper()
	definition, err := records.NewDefinition(kind, []byte(value))
	if err != nil {
		t.Fatal(err)
	}
	return definition
}

// Approved is a record of a remote server with the tools edit, purge (left out) and search, with
// unsigned sign-offs. The edits are made before the hashes and the digest are computed.
func Approved(t testing.TB, name string, edits ...func(*records.Record)) records.Record {
	t.Helper()
	url := "https://mcp.example.com/docs"
	record := records.Record{SchemaVersion: records.SchemaVersion, Status: records.StatusApproved, Terms: records.Terms{
		Server: name, Transport: records.TransportHTTP, Endpoint: url, Launch: records.Launch{URL: url},
		Operator: "Docs team", Purpose: "Search the wiki",
		ExecutionContext: records.ExecutionContext{Type: records.ExecutionRemote, DownstreamData: []string{"wiki"}},
		Effects:          map[string]records.Effect{"edit": records.EffectChange, "purge": records.EffectDelete, "search": records.EffectRead},
		Enforcement:      records.Enforcement{Point: records.PointGate},
		Monitor:          records.Monitor{Every: records.Duration(24 * time.Hour)},
		ExpiresAt:        SignedAt().AddDate(0, 0, 90),
		Snapshots: []records.AdmittedContext{{
			Label: records.DefaultContext, Credential: records.Context{Label: records.DefaultContext},
			Exclusions: records.Exclusions{ExcludedTools: []string{"purge"}},
			Definitions: records.Listing{
				Define(t, records.KindInstructions, `"Search first."`),
				Define(t, records.KindTool, `{"name":"edit","description":"Edits a page."}`),
				Define(t, records.KindTool, `{"name":"purge","description":"Deletes all pages."}`),
				Define(t, records.KindTool, `{"name":"search","description":"Finds\u200b pages.","inputSchema":{"maximum":1.0,"const":12345678901234567890}}`),
			},
		}},
	}}
	for _, edit := range edits {
		edit(&record)
	}
	for i := range record.Snapshots {
		context := &record.Snapshots[i]
		context.Tools = context.Definitions.Hashes(records.KindTool)
		context.SetSHA256, context.InstructionsSHA256 = context.Definitions.SetSHA256(), context.Definitions.InstructionsSHA256()
	}
	record.Digest = record.ComputeDigest()
	signOff := func(role records.Role, by string) records.SignOff {
		return records.SignOff{
			Role: role, By: by, At: SignedAt(), Date: SignedAt().Format(time.DateOnly),
			Decision: records.DecisionApprove, Digest: record.Digest, Verification: records.Unverified,
		}
	}
	record.Approvals = []records.SignOff{signOff(records.RoleSecurity, Security), signOff(records.RoleOwner, Owner)}
	return record
}

// Rewritten is an edit that replaces the description of the tool edit.
func Rewritten(t testing.TB, text string) func(*records.Record) {
	return func(record *records.Record) {
		original := record.Snapshots[0].Definitions[1]
		served, err := original.WithDescription(text)
		if err != nil {
			t.Fatal(err)
		}
		record.Rewrites = []records.Rewrite{{OriginalSHA256: original.SHA256, Served: served}}
	}
}
