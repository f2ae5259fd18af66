package probe

import (
	"math"
	"slices"
	"strings"
)

// SessionBits estimates how many bits of a session id change from one session to the next. What
// all samples share at one position, such as a prefix or the high digits of a counter or clock,
// counts for nothing. It is an upper bound: a hash of a counter would pass for random.
func SessionBits(samples []string) float64 {
	shortest := slices.MinFunc(samples, func(a, b string) int { return len(a) - len(b) })
	var varying strings.Builder
	positions := 0
	for at := range len(shortest) {
		if slices.ContainsFunc(samples, func(sample string) bool { return sample[at] != shortest[at] }) {
			positions++
			for _, sample := range samples {
				varying.WriteByte(sample[at])
			}
		}
	}
	if repeated := len(slices.Compact(slices.Sorted(slices.Values(samples)))) < len(samples); repeated {
		return 0
	}
	return float64(positions) * math.Log2(alphabetSize(varying.String()))
}

func alphabetSize(text string) float64 {
	switch {
	case strings.Trim(text, "0123456789") == "":
		return 10
	case strings.Trim(strings.ToLower(text), "0123456789abcdef") == "":
		return 16
	case text == strings.ToLower(text) || text == strings.ToUpper(text):
		return 36
	default:
		return 64
	}
}
