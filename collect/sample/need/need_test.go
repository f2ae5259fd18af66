package need

import "testing"

type ending struct {
	testing.TB
	how string
}

func (e *ending) Skip(...any)           { e.how = "skipped" }
func (e *ending) Fatalf(string, ...any) { e.how = "failed" }

func TestAMissingProgramSkipsExceptInCI(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for ci, want := range map[string]string{"": "skipped", "false": "skipped", "true": "failed"} {
		t.Setenv("CI", ci)
		test := &ending{TB: t}
		Met(test, nil)
		if test.how != "" {
			t.Errorf("with CI=%s a test that lacks nothing was %s", ci, test.how)
		}
		Program(test, "npm")
		if test.how != want {
			t.Errorf("with CI=%s the test was %q, want %s", ci, test.how, want)
		}
	}
}
