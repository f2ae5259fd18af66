package process

import (
	"os"
	"testing"

	"mcpadmit/records"
)

func TestAnOptionalVariableStaysUnset(t *testing.T) {
	t.Setenv("GIVEN", "5")
	t.Setenv("EMPTY", "")
	c, err := resolve(records.Launch{Command: []string{must(os.Executable())}, Env: map[string]records.Template{
		"GIVEN": "${GIVEN:-}", "EMPTY": "${EMPTY:-}", "LEFT_OUT": "${LEFT_OUT:-}", "FALLBACK": "${LEFT_OUT:-eu}",
	}}, false)
	_, hasEmpty := c.env["EMPTY"]
	_, hasLeftOut := c.env["LEFT_OUT"]
	if err != nil || c.env["GIVEN"] != "5" || c.env["FALLBACK"] != "eu" || !hasEmpty || hasLeftOut {
		t.Errorf("the server gets %v (%v)", c.env, err)
	}
}
