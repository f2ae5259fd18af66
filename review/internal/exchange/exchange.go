// Package exchange reads and writes the files that travel between machines: records, requests
// for the domain owner's sign-off, and replies. Reading is strict, and an unknown field is an error.
package exchange

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// Type says what a file holds. For a request or a reply it is the value of the field "type".
type Type string

// The types.
const (
	TypeOther   Type = ""
	TypeRecord  Type = "mcpadmit-record"
	TypeRequest Type = "mcpadmit-request"
	TypeReply   Type = "mcpadmit-reply"
)

// Sniff says what a file claims to be. It stops at the first sign, so a damaged file still goes
// to the reader that can say what is wrong with it.
func Sniff(data []byte) Type {
	data, err := records.DecodeText(data)
	if err != nil {
		return TypeOther
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return TypeOther
	}
	seen := map[string]bool{}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		seen[name] = true
		if name == "records" && decoder.PeekKind() == '[' || seen["schemaVersion"] && seen["digest"] && (seen["status"] || seen["snapshots"]) {
			return TypeRecord
		}
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		var claimed Type
		if name == "type" && json.Unmarshal(value, &claimed) == nil && (claimed == TypeRequest || claimed == TypeReply) {
			return claimed
		}
	}
	return TypeOther
}

// decode checks the version first, since a newer file would fail on its new fields with a
// message that helps no one.
func decode[T any](data []byte, what string, into *T) error {
	var header struct {
		SchemaVersion int `json:"schemaVersion"`
	}
	err := json.Unmarshal(data, &header)
	switch {
	case err != nil:
	case header.SchemaVersion > records.NewestSchemaVersion:
		return records.Invalidf("the %s has schema version %d and this mcpadmit reads up to %d; upgrade mcpadmit", what, header.SchemaVersion, records.NewestSchemaVersion)
	case header.SchemaVersion < 1:
		return records.Invalidf("the file is not a %s of mcpadmit, as it has no schemaVersion; check the path", what)
	default:
		err = records.Decode(data, into)
	}
	if err != nil {
		return damaged(what, err)
	}
	return nil
}

func damaged(what string, err error) error {
	return records.Invalidf("cannot read the %s (%v); get a fresh copy from its sender", what, err)
}

// open decodes a file's text and refuses one of the project's other files.
func open(data []byte, want Type) ([]byte, error) {
	next := map[Type]string{
		TypeRecord:  "a record; check it with mcpadmit verify, or take it in with mcpadmit import",
		TypeRequest: "a sign-off request; answer it with mcpadmit review",
		TypeReply:   "a sign-off reply; take it in with mcpadmit import",
	}
	if got := Sniff(data); got != want && got != TypeOther {
		return nil, records.Invalidf("the file is %s", next[got])
	}
	return records.DecodeText(data)
}

type bundle[T any] struct {
	Records []T `json:"records"`
}

// EncodeRecords writes one record bare, and any other number as {"records": [...]}.
func EncodeRecords(list []records.Record) ([]byte, error) {
	if len(list) == 1 {
		return records.Encode(list[0])
	}
	return records.Encode(bundle[records.Record]{list})
}

// ReadRecords reads what EncodeRecords wrote. It believes nothing: give each record to
// signature.VerifyRecord.
func ReadRecords(data []byte) ([]records.Record, error) {
	data, err := open(data, TypeRecord)
	if err != nil {
		return nil, err
	}
	var several bundle[jsontext.Value]
	if records.Decode(data, &several) != nil || several.Records == nil {
		several.Records = []jsontext.Value{data}
	}
	list := make([]records.Record, len(several.Records))
	for i, document := range several.Records {
		if err := decode(document, "record", &list[i]); err != nil {
			return nil, err
		}
	}
	return list, nil
}
