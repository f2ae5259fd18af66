// Package records is the vocabulary of an admission: servers, snapshots, findings, evidence,
// sign-offs and records, with the canonical form that pins them. It does no I/O.
//
// The JSON of these types is stored and exported, and a record's digest is computed from it.
// So a field is never renamed or removed, and a new one is tagged omitzero: documents written
// without it then keep their digest.
package records
