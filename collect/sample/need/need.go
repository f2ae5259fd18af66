// Package need lets a test depend on something that a machine may lack, such as npm or the sandbox.
// Without it the test is skipped, except under CI=true, where a skip would hide that it never ran.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Met ends the test if lack, the reason why something is missing, is not nil.
func Met(t testing.TB, lack error) {
	t.Helper()
	switch {
	case lack == nil:
	case os.Getenv("CI") == "true":
		t.Fatalf("%v; under CI=true this test may not be skipped", lack)
	default:
		t.Skip(lack)
	}
}

// Program returns the path of a program on the PATH, and ends the test if there is none.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	Met(t, err)
	return path
}
