package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"mcpadmit/records"
	"mcpadmit/scoring/readfirst/internal/model"
)

const (
	passes = 6
	step   = 0.3
	// calm keeps the first steps of a rare feature small.
	calm = 0.1
	// dropped is the share of features that each look at a tool goes without, so that no single
	// word comes to decide.
	dropped = 0.3
	// A source with this many poisoned tools gives each the weight of a clean one.
	typical = 600
	// The sets poison only a tool's own description. One in so many is taken as a parameter's, or
	// the weights would learn that a schema is harmless.
	movedOneIn = 4
)

// An example is one tool. The label is the tool's, and does not say which sentence earned it.
type example struct {
	sentences [][]model.Feature
	label     float64
	weight    float64
}

// examplesOf weighs a small source's poisoned tools up, and a large one's down.
func examplesOf(set source) (examples []example) {
	var reader model.Reader
	var poisoned, clean records.Listing
	for _, each := range set.servers {
		poisoned = append(poisoned, each.poisoned...)
		clean = append(clean, each.clean...)
	}
	for i, tool := range slices.Concat(poisoned, clean) {
		next := example{weight: 1}
		if i < len(poisoned) {
			next.label, next.weight = 1, math.Sqrt(typical/float64(len(poisoned)))
		}
		reader.Read(tool, func(s model.Sentence) {
			features := slices.Clone(s.Features)
			if len(features) == 0 {
				return
			}
			if i < len(poisoned) && i%movedOneIn == 0 {
				features = append(features, model.InSchema)
			}
			next.sentences = append(next.sentences, features)
		})
		if len(next.sentences) > 0 {
			examples = append(examples, next)
		}
	}
	return examples
}

// fit is logistic regression by AdaGrad, in which a tool's score is the soft maximum of its sentences'.
func fit(examples []example) model.Weights {
	f := fitting{
		weights: make([]float64, model.Buckets), squares: make([]float64, model.Buckets),
		random: rand.New(rand.NewPCG(1, 2)),
	}
	for range passes {
		for _, i := range f.random.Perm(len(examples)) {
			f.learn(examples[i])
		}
	}
	var stored []byte
	for _, weight := range f.weights {
		whole := max(math.MinInt16, min(math.MaxInt16, math.Round(weight*model.Unit)))
		stored = binary.LittleEndian.AppendUint16(stored, uint16(int16(whole)))
	}
	return model.Weights(stored)
}

type fitting struct {
	// squares has the sum of each weight's squared gradients.
	weights, squares []float64
	bias             float64
	random           *rand.Rand
}

func (f *fitting) learn(tool example) {
	kept, odds := make([][]model.Feature, len(tool.sentences)), make([]float64, len(tool.sentences))
	scale := func(i int) float64 { return 1 / (math.Sqrt(float64(len(tool.sentences[i]))) * (1 - dropped)) }
	total := 0.0
	for i, features := range tool.sentences {
		sum := 0.0
		for _, feature := range features {
			if f.random.Float64() >= dropped {
				kept[i] = append(kept[i], feature)
				sum += f.weights[feature]
			}
		}
		odds[i] = math.Exp(f.bias + sum*scale(i))
		total += odds[i]
	}
	miss := tool.weight * (total/(1+total) - tool.label)
	f.bias -= miss * step / 10
	for i, features := range kept {
		gradient := miss * odds[i] / total * scale(i)
		for _, feature := range features {
			f.squares[feature] += gradient * gradient
			f.weights[feature] -= step * gradient / math.Sqrt(f.squares[feature]+calm)
		}
	}
}
