package export

import (
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"mcpadmit/records"
)

func oneOf[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// renderSchema derives the schema from the record's type, so that the two cannot drift apart.
func renderSchema(*job) ([]byte, error) {
	hash := &jsonschema.Schema{Type: "string", Pattern: "^([0-9a-f]{64})?$", Description: "A SHA-256 in lower-case hex, or empty for none."}
	verdict := oneOf(records.VerdictConfirmed, records.VerdictFalsePositive, records.VerdictAccepted)
	verdict.Type, verdict.Types, verdict.Enum = "", []string{"null", "string"}, append(verdict.Enum, nil)
	schema, err := jsonschema.For[records.Record](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[records.Hash]():         hash,
		reflect.TypeFor[records.Verdict]():      verdict,
		reflect.TypeFor[time.Time]():            {Type: "string", Format: "date-time"},
		reflect.TypeFor[records.Duration]():     {Type: "string", Description: "A length of time, such as 24h."},
		reflect.TypeFor[records.RawJSON]():      {Description: "Any JSON value."},
		reflect.TypeFor[records.Class]():        oneOf(records.Classes()...),
		reflect.TypeFor[records.Role]():         oneOf(records.RoleSecurity, records.RoleOwner),
		reflect.TypeFor[records.Decision]():     oneOf(records.DecisionApprove, records.DecisionChanges, records.DecisionDecline),
		reflect.TypeFor[records.Verification](): oneOf(records.Verified, records.Unverified),
		reflect.TypeFor[records.Status](): oneOf(records.StatusDraft, records.StatusAwaitingSignOff, records.StatusRejected, records.StatusApproved,
			records.StatusNeedsReReview, records.StatusExpired, records.StatusRevoked, records.StatusSuperseded),
		reflect.TypeFor[records.Definition](): {
			Type: "object", Required: []string{"kind", "name", "sha256", "definition"},
			AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
			Properties: map[string]*jsonschema.Schema{
				"kind": {Type: "string"}, "name": {Type: "string"}, "sha256": hash.CloneSchemas(),
				"definition": {Description: "The value that was hashed, as the server sent it."},
			},
		},
	}})
	if err != nil {
		return nil, err
	}
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "mcpadmit admission record"
	schema.Description = "The digest covers schemaVersion and every other field but status, digest, approvals, triggers, rollout and revocation."
	schema.Properties["schemaVersion"].Enum = []any{records.SchemaVersion, records.NewestSchemaVersion}
	return records.Encode(schema)
}
