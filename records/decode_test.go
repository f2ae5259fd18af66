package records_test

import (
	"strings"
	"testing"

	"mcpadmit/records"
)

func TestDecodingErrorsSpeakOfTheDocument(t *testing.T) {
	for document, want := range map[string]string{
		`{"answers": {"enforcd": true}}`:   "there is no field /answers/enforcd",
		`{"answers": {"enforced": "yes"}}`: "/answers/enforced must be true or false",
		`{"tools": "search"}`:              "/tools must be an array",
		`{"tools": [], "tools": []}`:       "duplicate field /tools",
		`{"monitor": {"every": "soon"}}`:   `in /monitor/every, "soon"`,
		"{\n\"tools\": [],\n// note\n}":    "line 3 is not JSON",
		`[]`:                               "the document must be an object",
		``:                                 "empty",
	} {
		var into struct {
			Answers records.Answers `json:"answers"`
			Monitor records.Monitor `json:"monitor"`
			Tools   []string        `json:"tools"`
		}
		if err := records.Decode([]byte(document), &into); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", document, err, want)
		}
	}
}
