// Package scoring computes the three scores of a server together: the grade (MCPGrade), the index
// (Durin MCP Security Index) and the gateway (MCPSEC). They are never blended, and none approves
// a server. Each is a pure function of its input and a time, so anyone can recompute a record's.
package scoring

import (
	"time"

	"mcpadmit/records"
	"mcpadmit/scoring/gateway"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/index"
)

// Report is the scores with all of their detail. A part that had no input is nil.
type Report struct {
	Grade   *grade.Result   `json:"grade,omitzero"`
	Index   *index.Result   `json:"index,omitzero"`
	Gateway *gateway.Result `json:"gateway,omitzero"`

	input records.ScoreInput
	at    time.Time
}

// Compute scores each part of the input as it stands at a time. An error matches records.ErrInvalid.
func Compute(input records.ScoreInput, at time.Time) (Report, error) {
	report := Report{input: input, at: at}
	if input.Grade != nil {
		result, err := grade.Compute(*input.Grade)
		if err != nil {
			return Report{}, err
		}
		report.Grade = &result
	}
	if input.Index != nil {
		result, err := index.Compute(*input.Index, at)
		if err != nil {
			return Report{}, err
		}
		report.Index = &result
	}
	if input.Gateway != nil {
		result, err := gateway.Compute(*input.Gateway)
		if err != nil {
			return Report{}, err
		}
		report.Gateway = &result
	}
	return report, nil
}

// Scores is what a record keeps of a report that Compute made: the headline figures, each with its
// input. The inputs name their method's version, so a later default cannot change their meaning.
func (r Report) Scores() records.Scores {
	scores := records.Scores{At: r.at.UTC()}
	if r.input.Grade != nil {
		scores.Grade = &records.GradeScore{Grade: r.Grade.Grade, Reviewed: r.Grade.Reviewed, Input: *r.input.Grade}
		scores.Grade.Input.Algorithm = r.Grade.Algorithm
	}
	if r.input.Index != nil {
		scores.Index = &records.IndexScore{
			Score: r.Index.Score, ApplicablePoints: r.Index.ApplicablePoints, Confidence: string(r.Index.Confidence),
			Edition: r.Index.Edition, Input: *r.input.Index,
		}
		scores.Index.Input.Edition = r.Index.Edition
	}
	if r.input.Gateway != nil {
		scores.Gateway = &records.GatewayScore{Score: r.Gateway.Score, Tier: r.Gateway.Tier, Method: r.Gateway.Method, Input: *r.input.Gateway}
	}
	return scores
}
