package review_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review"
)

// A record of version 2 that demands the built-in sandbox must verify, and keep its grants, for ever.
func TestAConfinedRecordOfVersion2(t *testing.T) {
	const path, signers = "../testdata/v2/notes.record.json", "../testdata/v2/notes.allowed_signers"
	verifies := func(path string) bool {
		return got(review.Verify(review.Options{}, review.Verifying{Path: path, SignersFile: signers})).OK
	}
	if !verifies(path) {
		t.Error("the record no longer verifies")
	}
	text := got(os.ReadFile(path))
	var record records.Record
	must(records.Decode(text, &record))
	granted := record.Launch.Sandbox
	if !record.Confined || !slices.Equal(granted.Write, []string{"~/notes"}) ||
		!slices.Equal(granted.Hosts, []string{"api.notes.example", "*.cdn.notes.example:8443"}) {
		t.Errorf("it is read as confined %t, with %+v", record.Confined, granted)
	}
	for signed, wider := range map[string]string{
		`"confined": true`: `"confined": false`, `"~/notes"`: `"~"`, `"api.notes.example"`: `"*.notes.example"`,
	} {
		if verifies(newCompany(t).write(bytes.ReplaceAll(text, []byte(signed), []byte(wider)))) {
			t.Errorf("it verifies with %s in place of %s", wider, signed)
		}
	}
}
