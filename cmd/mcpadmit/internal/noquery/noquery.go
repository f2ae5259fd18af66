// Package noquery keeps Bubble Tea from asking the terminal for its colours while the program
// starts, which costs every command five seconds on a terminal that does not answer. Nothing is
// asked while CI is set. This package imports only os, so Go initialises it before Bubble Tea.
package noquery

import "os"

const variable = "CI"

var original, wasSet = os.LookupEnv(variable)

func init() { _ = os.Setenv(variable, "1") }

// Restore puts the environment back as it was. Call it first in main.
func Restore() {
	if wasSet {
		_ = os.Setenv(variable, original)
	} else {
		_ = os.Unsetenv(variable)
	}
}
