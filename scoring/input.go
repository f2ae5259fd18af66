package scoring

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
	"mcpadmit/scoring/gateway"
)

const inputForms = `give an object with "grade", "index" or "gateway" (see docs/scoring.md), or an exported record`

// outline is just enough of a document to tell its form.
type outline struct {
	Scores  jsontext.Value `json:"scores"`
	Grade   *outlinedPart  `json:"grade"`
	Index   *outlinedPart  `json:"index"`
	Gateway *outlinedPart  `json:"gateway"`
}

type outlinedPart struct {
	Input jsontext.Value `json:"input"`
}

func (p *outlinedPart) stored() bool { return p != nil && len(p.Input) > 0 }

// ParseInput reads the document of `score --input`, an exported record, or a record's scores
// object. The time is the document's "at", and zero if it has none. A field that we do not know
// is an error, except in a gateway report. An error matches records.ErrInvalid.
func ParseInput(document []byte) (records.ScoreInput, time.Time, error) {
	document, err := records.DecodeText(document)
	if err != nil {
		return records.ScoreInput{}, time.Time{}, fmt.Errorf("cannot read the score input: %w", err)
	}
	var form outline
	if err := json.Unmarshal(document, &form); err != nil {
		return records.ScoreInput{}, time.Time{}, unreadable(err)
	}
	parse := parseWritten
	if len(form.Scores) > 0 {
		parse, document = parseStored, form.Scores
	} else if form.Grade.stored() || form.Index.stored() || form.Gateway.stored() {
		parse = parseStored
	}
	input, at, err := parse(document)
	if err == nil && input == (records.ScoreInput{}) {
		err = records.Invalidf("the document has nothing to score; %s", inputForms)
	}
	return input, at, err
}

func unreadable(err error) error {
	return records.Invalidf("cannot read the score input: %w; %s", err, inputForms)
}

func parseWritten(document []byte) (records.ScoreInput, time.Time, error) {
	var written struct {
		At      time.Time           `json:"at"`
		Grade   *records.GradeInput `json:"grade"`
		Index   *records.IndexInput `json:"index"`
		Gateway *jsontext.Value     `json:"gateway"`
	}
	if err := records.Decode(document, &written); err != nil {
		return records.ScoreInput{}, time.Time{}, unreadable(err)
	}
	input := records.ScoreInput{Grade: written.Grade, Index: written.Index}
	if written.Gateway != nil {
		report, err := gateway.ParseReport(*written.Gateway)
		if err != nil {
			return records.ScoreInput{}, time.Time{}, err
		}
		input.Gateway = &report
	}
	return input, written.At, nil
}

func parseStored(document []byte) (input records.ScoreInput, at time.Time, err error) {
	var stored records.Scores
	if err := records.Decode(document, &stored); err != nil {
		return input, at, unreadable(err)
	}
	if stored.Grade != nil {
		input.Grade = &stored.Grade.Input
	}
	if stored.Index != nil {
		input.Index = &stored.Index.Input
	}
	if stored.Gateway != nil {
		input.Gateway = &stored.Gateway.Input
	}
	return input, stored.At, nil
}
