package records_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/kballard/go-shellquote"

	"mcpadmit/records"
)

func TestTemplatesExpandOnce(t *testing.T) {
	lookup := func(name string) (string, bool) {
		value, set := map[string]string{"A": "${B}", "EMPTY": ""}[name]
		return value, set
	}
	if got, err := records.Template("${A} ${EMPTY}${EMPTY:-x} ${UNSET:-y} $A").Expand(lookup); err != nil || got != "${B} x y $A" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := records.Template("${UNSET}").Expand(lookup); !errors.Is(err, records.ErrInvalid) {
		t.Errorf("an unset variable gave %v", err)
	}
}

func TestALaunchIsShownAsAShellWouldReadIt(t *testing.T) {
	launch := records.Launch{Command: []string{`C:\nodejs\NPX.cmd`, "", "a b", "it's", "$(x)", "a;b"}}
	if words, err := shellquote.Split(launch.String()); err != nil || !slices.Equal(words, launch.Command) || launch.Program() != "npx" {
		t.Errorf("%s reads as %q, %v", launch, words, err)
	}
}

func TestALaunchIDCoversWhatRunsAndNotItsConfinement(t *testing.T) {
	base := records.Launch{Command: []string{"run", "a b"}}
	ids := map[records.Hash]bool{}
	for _, launch := range []records.Launch{
		base, {Command: []string{"run", "a", "b"}}, {Command: base.Command, Dir: "/a"},
		{Command: base.Command, Env: map[string]records.Template{"A": "b"}}, {URL: "https://example.com"},
	} {
		ids[launch.IDFor(records.Context{Label: "a"})], ids[launch.IDFor(records.Context{Label: "a", BearerEnv: "T"})] = true, true
	}
	confined := records.Launch{Command: base.Command, Sandbox: records.Sandbox{Network: true}}
	if len(ids) != 10 || confined.ID() != base.ID() {
		t.Errorf("%d distinct ids of 10; confined %s, plain %s", len(ids), confined.ID(), base.ID())
	}
}
