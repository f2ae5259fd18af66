package process

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpadmit/collect/process/internal/puppet"
	"mcpadmit/collect/sample/need"
	"mcpadmit/records"
)

// sandboxedHome gives a test that needs the sandbox a home of its own.
func sandboxedHome(t *testing.T) string {
	need.Met(t, SandboxAvailable())
	home := must(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	return home
}

func (r running) refused(order string) {
	r.t.Helper()
	if result, ok := puppet.Ask(r.t, r.Stdin, r.Stdout, order); ok {
		r.t.Errorf("%q succeeded with %q", order, result)
	}
}

func TestTheDefaultDeniesFilesAndTheNetwork(t *testing.T) {
	secret := write(filepath.Join(sandboxedHome(t), "notes.txt"), "private")
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = listener.Close() }()
	orders := []string{"read " + secret, "write " + secret, "tcp " + listener.Addr().String()}

	launch := puppetLaunch()
	confined := run(t, launch, Options{Name: "docs", Sandbox: true})
	for _, order := range orders {
		confined.refused(order)
	}
	if !slices.Contains(confined.Confinement().Enforced, "no network") || !strings.Contains(confined.Hint(), "edit docs with --allow-read") {
		t.Errorf("confinement %+v, hint %q", confined.Confinement(), confined.Hint())
	}
	for _, launch.Sandbox = range []records.Sandbox{{Off: true}, {Network: true, Write: []string{"~"}}, {Wrapper: []string{"env"}}} {
		granted := run(t, launch, Options{Sandbox: true})
		for _, order := range orders {
			granted.ask(order)
		}
		if slices.Contains(granted.Confinement().Enforced, "no network") {
			t.Errorf("%+v claims %+v", launch.Sandbox, granted.Confinement())
		}
	}
}

func TestAWrapperRunsAndIsRecorded(t *testing.T) {
	launch := puppetLaunch()
	launch.Sandbox.Wrapper = []string{"env", "WRAPPED=yes"}
	p := run(t, launch, Options{Sandbox: true})
	if got := p.Confinement(); p.ask("getenv WRAPPED") != "yes" || got.Mechanism != "wrapper" || len(got.Enforced) > 0 {
		t.Errorf("confinement %+v", got)
	}
}

func TestServersAtOnceHaveSeparateHomesAtOnePath(t *testing.T) {
	userHome := sandboxedHome(t)
	needNamespaces(t)
	first := run(t, puppetLaunch(userHome), Options{Sandbox: true})
	second := run(t, puppetLaunch(userHome), Options{Confined: true})
	home := first.ask("getenv HOME")
	if other := second.ask("cwd"); other != must(filepath.EvalSymlinks(home)) || home == userHome {
		t.Errorf("the homes are %s and %s", home, other)
	}
	first.ask("write " + home + "/state")
	second.refused("read " + home + "/state")
	first.ask("write " + first.ask("getenv TMPDIR") + "/file")
	first.ask("chmod " + first.ask("getenv TMPDIR"))
	if err := first.Close(); err != nil || exists(first.scratch) {
		t.Errorf("%s remains: %v", first.scratch, err)
	}
	second.ask("write " + home + "/state")
	if err := second.Close(); err != nil || exists(home) {
		t.Errorf("%s remains: %v", home, err)
	}
}

func TestTheHomeFollowsTMPDIROnlyIfItDidWhenListed(t *testing.T) {
	launch := puppetLaunch(sandboxedHome(t))
	needNamespaces(t)
	t.Setenv("TMPDIR", t.TempDir())
	listing := run(t, launch, Options{Sandbox: true})
	t.Setenv("TMPDIR", t.TempDir())
	inUse := run(t, launch, Options{Confined: true, Listed: listing.Confinement()})
	if listed, used := listing.ask("getenv HOME"), inUse.ask("getenv HOME"); listed != used {
		t.Errorf("it was listed in %s and runs in %s", listed, used)
	}
	ofVersion1 := run(t, launch, Options{Sandbox: true, Listed: &records.Confinement{Mechanism: "Landlock ABI 4"}})
	want := filepath.Join(os.TempDir(), "mcpadmit-home-"+launch.ID().Short())
	if home := ofVersion1.ask("getenv HOME"); home != want || ofVersion1.Confinement().FixedHome {
		t.Errorf("a server that was listed in %s runs in %s", want, home)
	}
}

func TestAConfinedServerGainsNothingFromTheClientsFolder(t *testing.T) {
	notes := write(filepath.Join(sandboxedHome(t), "project/serve/notes"), "private")
	t.Chdir(filepath.Dir(filepath.Dir(notes)))
	run(t, puppetLaunch("serve"), Options{Confined: true}).refused("read " + notes)
}

func TestALinkInAWritableFolderWidensNoGrant(t *testing.T) {
	home := sandboxedHome(t)
	private := write(filepath.Join(home, "private/notes.js"), "")
	data := filepath.Dir(write(filepath.Join(home, "data/state"), ""))
	link := func(name, target string) string {
		must(0, os.Symlink(target, filepath.Join(data, name)))
		return filepath.Join(data, name)
	}
	launch := puppetLaunch(link("named", filepath.Dir(private)), link("config.js", private))
	launch.Sandbox.Read = []string{link("in", private)}
	launch.Sandbox.Write = []string{data, link("out", filepath.Dir(private))}
	p := run(t, launch, Options{Confined: true})
	p.ask("write " + filepath.Join(data, "state"))
	p.refused("read " + private)
	p.refused("write " + private)
}

func TestAConfinedServerNeverRunsOutsideTheSandbox(t *testing.T) {
	launch := puppetLaunch()
	for _, launch.Sandbox = range []records.Sandbox{{Off: true}, {Wrapper: []string{"env"}}} {
		_, err := Start(t.Context(), launch, Options{Confined: true})
		if !errors.Is(err, records.ErrRefused) || CanConfine(launch, nil) == nil {
			t.Errorf("with %+v: %v", launch.Sandbox, err)
		}
	}
}

func TestNamedPathsAreReadOnly(t *testing.T) {
	home := sandboxedHome(t)
	file := func(name string) string { return write(filepath.Join(home, name), "old") }
	spec, flagged, fromEnv, local := file("a/spec.json"), file("b/config"), file("c/data"), file("work/local")
	sibling, key := file("a/other"), file(".ssh/id")
	t.Chdir(filepath.Dir(local))
	launch := puppetLaunch(spec, "--config="+flagged, ".", home, key, "/")
	launch.Env = map[string]records.Template{"DATA": "${HOME}/c"}

	p := run(t, launch, Options{Sandbox: true})
	for _, path := range []string{spec, flagged, fromEnv, "local"} {
		p.ask("read " + path)
		p.refused("write " + path)
	}
	p.refused("read " + sibling)
	p.refused("read " + key)
	if plan := Describe(launch); !slices.Equal(plan.Withheld, []string{"/", home, key}) || !slices.Contains(plan.Read, spec) || plan.Network {
		t.Errorf("plan %+v", plan)
	}

	must(0, os.Rename(write(spec+".new", "new"), spec))
	if got := run(t, launch, Options{Sandbox: true}).ask("read " + spec); got != "new" {
		t.Errorf("the replaced file reads %q", got)
	}
	launch.Sandbox.Write = []string{"~/missing"}
	if _, err := Start(t.Context(), launch, Options{Sandbox: true}); !errors.Is(err, records.ErrInvalid) {
		t.Errorf("granting a missing path: %v", err)
	}
}

func TestADeclaredVariableBringsOneFile(t *testing.T) {
	home := sandboxedHome(t)
	file := func(name string) string { return write(filepath.Join(home, name), "text") }
	tools, beside, key := file("data/tools.js"), file("data/package.json"), file(".ssh/id")
	launch := puppetLaunch()
	launch.Env = map[string]records.Template{}
	for name, value := range map[string]string{"TOOLS": tools, "FOLDER": filepath.Dir(beside), "KEY": key} {
		t.Setenv(name, value)
		launch.Env[name] = records.Variable(name)
	}
	p := run(t, launch, Options{Sandbox: true})
	p.ask("read " + tools)
	for _, order := range []string{"write " + tools, "read " + beside, "read " + key} {
		p.refused(order)
	}
	if plan := Describe(launch); !slices.Contains(plan.Read, "${TOOLS}") || !slices.Equal(plan.Withheld, []string{"${KEY}"}) {
		t.Errorf("plan %+v", plan)
	}
}

func TestARefusedWriteNamesItsGrant(t *testing.T) {
	home := sandboxedHome(t)
	log, other, key := filepath.Join(home, "server.log"), filepath.Join(home, "other"), write(filepath.Join(home, ".ssh/id"), "")
	for target, proposed := range map[string]bool{log: true, other: false, key: false} {
		script := write(filepath.Join(home, "server/run.sh"), "echo started >>"+target)
		p := run(t, records.Launch{Command: []string{"sh", script, "--log=" + log, key}}, Options{Name: "my docs", Sandbox: true})
		<-p.Exited()
		if hint := p.Hint(); strings.HasSuffix(hint, "mcpadmit edit 'my docs' --allow-write "+target) != proposed {
			t.Errorf("after %q the hint is %q", p.StderrTail(), hint)
		}
	}
}

func TestAScriptBringsItsInterpreterAndProject(t *testing.T) {
	home := sandboxedHome(t)
	manifest := write(filepath.Join(home, "project/package.json"), "{}")
	script := write(filepath.Join(home, "project/dist/server"), fmt.Sprintf("#!%s %s\n", must(os.Executable()), puppet.Argument))
	p := run(t, records.Launch{Command: []string{script}}, Options{Sandbox: true})
	p.ask("read " + manifest)
	p.refused("read " + write(filepath.Join(home, "beside"), ""))
}

func TestARunnerGetsTheRegistryButNoCredential(t *testing.T) {
	home := sandboxedHome(t)
	for _, runner := range []string{"npx", "uvx", "dnx"} {
		write(filepath.Join(home, "bin", runner), fmt.Sprintf("#!%s %s\n", must(os.Executable()), puppet.Argument))
	}
	authority := write(filepath.Join(home, "ca.pem"), "")
	write(filepath.Join(home, ".npmrc"), "registry=https://me:secret1@packages.example.com/\ncafile="+authority+"\n"+
		"//packages.example.com/:_authToken=secret2\n//a.example.com/:_authToken=${NPM_TOKEN}\n//b.example.com/:_authToken=${secret3}\n")
	write(filepath.Join(home, ".config/uv/uv.toml"), "[[index]]\nurl = \"https://me:secret1@packages.example.com/\"\npublish-token = \"secret2\"\n")
	write(filepath.Join(home, ".nuget/NuGet/NuGet.Config"), "packages.example.com<packageSourceCredentials>secret1</packageSourceCredentials>")
	t.Setenv("PATH", filepath.Join(home, "bin"))
	t.Setenv("https_proxy", "http://me:secret4@proxy.example.com")
	t.Setenv("NPM_TOKEN", "secret5")
	for _, name := range []string{"NPM_CONFIG_USERCONFIG", "npm_config_userconfig", "UV_CONFIG_FILE"} {
		t.Setenv(name, "")
	}

	for runner, settings := range map[string]string{"npx": ".npmrc", "uvx": ".config/uv/uv.toml", "dnx": ".nuget/NuGet/NuGet.Config"} {
		launch := records.Launch{Command: []string{runner, "server@1.0.0"}, Env: map[string]records.Template{"NPM_TOKEN": "${NPM_TOKEN}"}}
		p, plan := run(t, launch, Options{Sandbox: true}), Describe(launch)
		copied := p.ask("read " + filepath.Join(p.ask("getenv HOME"), settings))
		if seen := fmt.Sprint(copied, p.ask("getenv https_proxy"), plan); strings.Contains(seen, "secret") ||
			!strings.Contains(seen, "packages.example.com") || !strings.Contains(seen, "proxy.example.com") {
			t.Errorf("%s sees %s", runner, seen)
		}
		if !plan.Network || !slices.Contains(plan.Env, "NPM_TOKEN") {
			t.Errorf("plan %+v", plan)
		}
		p.refused("read " + filepath.Join(home, settings))
		if runner == "npx" {
			if p.ask("read " + authority); !strings.Contains(copied, "${NPM_TOKEN}") {
				t.Errorf("the declared token is not used in %s", copied)
			}
		}
	}
}

// The test starts itself as the owner of a server, and kills that owner.
func TestKillingUsEndsTheServer(t *testing.T) {
	const ownerVariable = "OWNER_OF_SERVER_IN"
	if folder := os.Getenv(ownerVariable); folder != "" {
		script := fmt.Sprintf("sleep 600 >%s/held & wait", folder)
		sandbox := records.Sandbox{Off: os.Getenv("SANDBOX") == "false", Write: []string{folder}}
		p := run(t, records.Launch{Command: []string{"sh", "-c", script}, Sandbox: sandbox}, Options{Sandbox: true})
		fmt.Println(p.scratch)
		<-p.Exited()
		return
	}
	inBothModes(t, func(t *testing.T, opts Options) {
		folder := t.TempDir()
		must(0, exec.Command("mkfifo", filepath.Join(folder, "held")).Run())
		owner := exec.Command(must(os.Executable()), "-test.run=^TestKillingUsEndsTheServer$")
		owner.Env = append(os.Environ(), ownerVariable+"="+folder, fmt.Sprint("SANDBOX=", opts.Sandbox))
		output := must(owner.StdoutPipe())
		must(0, owner.Start())
		scratch := strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))
		held := must(os.Open(filepath.Join(folder, "held")))
		must(0, owner.Process.Kill())
		_ = owner.Wait()

		deadline := time.Now().Add(time.Minute)
		must(0, held.SetReadDeadline(deadline))
		if _, err := io.ReadAll(held); err != nil {
			t.Errorf("the grandchild still holds its pipe: %v", err)
		}
		for ; exists(scratch); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s remains", scratch)
			}
		}
		must(0, held.Close())
	})
}
