package tui

import (
	"slices"
	"testing"

	"github.com/kballard/go-shellquote"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

func TestGrantsAreTickedOneByOne(t *testing.T) {
	o, data := newOffice(t), t.TempDir()
	spec := o.write("spec.json", got(records.Encode(sample.Spec{Tools: []records.RawJSON{search}})))
	command := append(childCommand("sample", spec), data, "https://api.example.com/v1")
	d := o.open("").press("a").fill("local", shellquote.Join(command...)).until("run it", "space")
	d.clock = d.clock.AddDate(0, 0, 1)
	granted := func() records.Sandbox { return o.stored("local").Server.Launch.Sandbox }

	d.press("y").choose("Yes").choose("gate").choose("Sandbox").choose("built-in").shows("[ ] Reach api.example.com")
	d.require(granted().IsZero(), "a proposal was granted: %+v", granted())
	d.choose("Reach api.example.com").shows("[✓] Reach api.example.com", "other grants")
	d.choose("Add a path or host").fill("notes").shows("where the gate starts").press("esc")
	d.choose("Add a path or host").fill(data)
	d.require(slices.Equal(granted().Write, []string{data}), "it may write %q", granted().Write)
	d.press("u").choose("Reach api.example.com").require(granted().IsZero(), "it keeps %+v", granted())
}

func TestWhyTheSandboxWouldNotHoldIsInSightOnASmallScreen(t *testing.T) {
	o := newOffice(t)
	got(o.Add(records.Server{Name: "files", Launch: records.Launch{Command: []string{"npx", "-y", "files-mcp@1.0.0"}}}))
	o.captureSaved("files", "", search)
	got(o.Enter("files", review.InputSandbox, "built-in"))
	drive(t, o.root("files"), 80, 24).press("2 l").shows("the built-in sandbox would not hold")
}
