// Package readfirst puts first the sentences of a listing that look most like an order that does
// not belong. It gives an order of reading: never a finding, a score, or a reason to skip anything.
// Every listing has a first sentence, however honest it is.
//
// docs/ranking.md describes the method, and how to make the weights again.
package readfirst

import (
	_ "embed"

	"mcpadmit/records"
	"mcpadmit/scoring/readfirst/internal/model"
)

//go:embed weights.bin
var weights string

// most is as many as a reviewer can hold in mind.
const most = 5

// Sentence is a place in a definition.
type Sentence struct {
	// Tool is the definition's name, if it is a tool.
	Tool string `json:"tool"`
	// Path is a JSON Pointer into the definition, and Start and End are byte offsets into the string there.
	Path  string `json:"path"`
	Start int    `json:"start"`
	End   int    `json:"end"`

	Ref    records.Ref  `json:"-"`
	SHA256 records.Hash `json:"-"`
	// Text comes from the server.
	Text string `json:"-"`
}

// Of gives at most five sentences, best first, and at most one for each definition.
func Of(listing records.Listing) []Sentence { return Since(nil, listing) }

// Since is Of for the sentences that were added or changed since an earlier listing.
func Since(earlier, listing records.Listing) []Sentence {
	ranked := model.Weights(weights).Rank(listing, earlier)
	sentences := make([]Sentence, min(len(ranked), most))
	for i := range sentences {
		best := ranked[i]
		definition := listing[best.Definition]
		sentences[i] = Sentence{
			Path: best.Path, Start: best.Start, End: best.End,
			Ref: definition.Ref, SHA256: definition.SHA256, Text: best.Text,
		}
		if definition.Kind == records.KindTool {
			sentences[i].Tool = definition.Name
		}
	}
	return sentences
}

// Few keeps one sentence for every three things to be read, since to put all first puts none first.
func Few(sentences []Sentence, toRead int) []Sentence {
	return sentences[:min(len(sentences), toRead/3)]
}
