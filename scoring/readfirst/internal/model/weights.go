package model

import "math"

// Weights holds a little-endian int16 for each of the Buckets. Whole numbers give every processor
// the same order.
type Weights string

// Unit is the stored value of a weight of 1.
const Unit = 1024

// Score is higher the more a sentence is like an order that does not belong. Only its order means anything.
func (w Weights) Score(features []Feature) float64 {
	if len(features) == 0 {
		return math.Inf(-1)
	}
	sum := 0
	for _, feature := range features {
		sum += int(int16(w[2*feature]) | int16(w[2*feature+1])<<8)
	}
	return float64(sum) / math.Sqrt(float64(len(features))) / Unit
}
