// Package seeded gives property tests the same inputs on every run. Only tests import it.
//
// MCPADMIT_SEED=random tries fresh inputs. A test that fails then logs its seed, and
// MCPADMIT_SEED=NUMBER repeats the run.
package seeded

import (
	"flag"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var seed = sync.OnceValues(func() (uint64, error) {
	switch setting := os.Getenv("MCPADMIT_SEED"); setting {
	case "":
		return 1, nil
	case "random":
		return rand.Uint64(), nil
	default:
		return strconv.ParseUint(setting, 10, 64)
	}
})

func seedFor(tb testing.TB) uint64 {
	tb.Helper()
	number, err := seed()
	if err != nil {
		tb.Fatalf("MCPADMIT_SEED must be a number or the word random: %v", err)
	}
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("repeat with MCPADMIT_SEED=%d", number)
		}
	})
	return number
}

// Rand is a source of inputs. Each stream gives different ones.
func Rand(tb testing.TB, stream int) *rand.Rand {
	tb.Helper()
	return rand.New(rand.NewPCG(seedFor(tb), uint64(stream)))
}

// Rounds is how many inputs to try: a fifth under -short, as rapid does.
func Rounds(full int) int {
	if testing.Short() {
		return (full + 4) / 5
	}
	return full
}

var seedRapid sync.Once

// Check is rapid.Check with the seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	number := seedFor(t)
	seedRapid.Do(func() {
		if given := flag.Lookup("rapid.seed").Value; given.String() == "0" {
			_ = given.Set(strconv.FormatUint(number, 10)) // A formatted number always parses.
		}
	})
	rapid.Check(t, property)
}
