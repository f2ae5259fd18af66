//go:build unix

package process

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpadmit/records"
)

func TestObstaclesToTheBuiltInSandbox(t *testing.T) {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	in := func(name string) string { return filepath.Join(root, name) }
	for _, name := range strings.Fields("node/bin/node node/bin/npx node/lib/x early/x data/x cache/trees/x db/x") {
		write(in(name), "")
	}
	must(0, os.Symlink(in("db"), in("alias")))
	must(0, os.Symlink(in("cache"), in("early/link")))
	t.Setenv("HOME", root)
	t.Setenv("PATH", in("early")+":"+in("node/bin")+":"+in("data"))
	protected := []Protected{{"the database", in("db/new.db")}, {"the cache", in("cache")}, {"the record", ""}}
	writing := func(path string) records.Launch {
		granted := records.Sandbox{Write: []string{path}}
		return records.Launch{Command: []string{"npx", "a@1.0.0"}, Tree: "00", Sandbox: granted}
	}
	for _, c := range []struct {
		launch records.Launch
		want   string
	}{
		{writing(in("data")), ""},
		{writing("~"), "the database"},
		{writing(in("alias")), "the database"},
		{writing("${HOME}/cache/trees"), "the cache"},
		{writing(in("node/lib")), "its runtime"},
		{writing(in("early")), "its runtime"},
		{records.Launch{Command: []string{"npx", "a@1.0.0"}}, "lock the server"},
		{records.Launch{Command: []string{"docker", "run", "a"}}, "container"},
		{records.Launch{Command: []string{"sh", "-c", "cd /tmp; docker run a"}}, "container"},
		{records.Launch{Command: []string{"env", "A=1", "podman", "run", "a"}}, "container"},
		{records.Launch{Command: []string{"node"}, Sandbox: records.Sandbox{Off: true}}, "switched off"},
		{records.Launch{Command: []string{"node"}, Sandbox: records.Sandbox{Wrapper: []string{"jail"}}}, "wrapper"},
	} {
		got := strings.Join(Obstacles(c.launch, protected), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q, want %q", c.launch, got, c.want)
		}
	}
	got := Obstacles(writing(in("early")), []Protected{{"the log", in("early/link/log")}})
	if !strings.Contains(got[0], "the log") {
		t.Errorf("a link that the server could replace gives %q", got)
	}
}

func TestDataFoldersLeaveOutCodeAndHomes(t *testing.T) {
	home := must(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("HOME", home)
	file := func(name string) string { return write(filepath.Join(home, name), "") }
	docs, state := filepath.Dir(file("docs/a")), filepath.Dir(file("state/a"))
	launch := puppetLaunch(file("code/index.js"), "--root="+docs, home, filepath.Join(home, ".ssh"))
	launch.Env = map[string]records.Template{"MEMORY": "${HOME}/state/new.json"}
	if got := DataFolders(launch); !slices.Equal(got, []string{docs, state}) {
		t.Errorf("got %q", got)
	}
}
