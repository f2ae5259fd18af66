package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kballard/go-shellquote"

	"mcpadmit/collect/internal/redact"
	"mcpadmit/collect/process/internal/puppet"
	"mcpadmit/records"
	"mcpadmit/records/seeded"
)

func TestMain(m *testing.M) { puppet.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func puppetLaunch(arguments ...string) records.Launch {
	return records.Launch{Command: append([]string{must(os.Executable()), puppet.Argument}, arguments...)}
}

type running struct {
	*Process
	t *testing.T
}

func run(t *testing.T, launch records.Launch, opts Options) running {
	t.Helper()
	p, err := Start(t.Context(), launch, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return running{p, t}
}

func (r running) ask(order string) string {
	r.t.Helper()
	result, ok := puppet.Ask(r.t, r.Stdin, r.Stdout, order)
	if !ok {
		r.t.Errorf("%s: %s", order, result)
	}
	return result
}

func write(path, text string) string {
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func inBothModes(t *testing.T, test func(*testing.T, Options)) {
	for _, opts := range []Options{{}, {Sandbox: true}} {
		t.Run(fmt.Sprint("sandbox=", opts.Sandbox), func(t *testing.T) { test(t, opts) })
	}
}

func TestOnlyTheDeclaredEnvironmentArrives(t *testing.T) {
	t.Setenv("API_TOKEN", "token-value")
	t.Setenv("UNDECLARED", "other-value")
	t.Setenv("HTTPS_PROXY", "http://proxy.example.com")
	launch := puppetLaunch()
	launch.Env = map[string]records.Template{"AUTH": "Bearer ${API_TOKEN}", "MODE": "${UNSET_MODE:-plain}"}
	inBothModes(t, func(t *testing.T, opts Options) {
		p := run(t, launch, opts)
		for name, want := range map[string]string{
			"AUTH": "Bearer token-value", "MODE": "plain", "PATH": os.Getenv("PATH"), "API_TOKEN": "", "UNDECLARED": "", "HTTPS_PROXY": "",
		} {
			if got := p.ask("getenv " + name); got != want {
				t.Errorf("%s is %q, want %q", name, got, want)
			}
		}
	})
}

func TestBadLaunchesNameTheCause(t *testing.T) {
	t.Setenv("API_TOKEN", "token-value")
	for want, launch := range map[string]records.Launch{
		"NEVER_SET is not set":                 puppetLaunch("${NEVER_SET}"),
		"cannot find the program ${API_TOKEN}": {Command: []string{"${API_TOKEN}"}},
		"working directory":                    {Command: puppetLaunch().Command, Dir: filepath.Join(t.TempDir(), "gone")},
		"cannot find the program no-wrapper":   {Command: puppetLaunch().Command, Sandbox: records.Sandbox{Wrapper: []string{"no-wrapper"}}},
		"has no command":                       {URL: "https://example.com"},
	} {
		_, err := Start(t.Context(), launch, Options{Sandbox: true})
		if err == nil || !strings.Contains(err.Error(), want) || Describe(launch).Problem != err.Error() {
			t.Errorf("Start said %v and Describe %q, want %q from both", err, Describe(launch).Problem, want)
		}
	}
}

func TestACrashKeepsItsLastWordsButNoSecret(t *testing.T) {
	t.Setenv("API_TOKEN", "token/value")
	inBothModes(t, func(t *testing.T, opts Options) {
		p := run(t, puppetLaunch("--key=${API_TOKEN}"), opts)
		p.ask("flood 5000000")
		p.ask("stderr bad key token/value or token%2Fvalue")
		fmt.Fprintln(p.Stdin, "getenv NOTHING\nexit 7")
		<-p.Exited()
		if tail := p.StderrTail(); len(tail) > 2*tailBytes || !strings.HasSuffix(tail, "bad key ${API_TOKEN} or ${API_TOKEN}") {
			t.Errorf("stderr has %d bytes and ends %q", len(tail), tail[max(0, len(tail)-60):])
		}
		if err := p.ExitErr(); err == nil || err.Error() != "exit status 7" {
			t.Errorf("exit: %v", err)
		}
		if unread := must(io.ReadAll(p.Stdout)); len(unread) == 0 {
			t.Error("the last reply was lost")
		}
	})
}

func TestNoPartOfASecretSurvivesTheCut(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[A-Z]{5,40}`).Draw(t, "secret")
		secrets, stderr := redact.Secrets{}, &tail{}
		secrets.Add(secret, "hidden")
		fmt.Fprint(stderr, "key ", secret)
		fmt.Fprint(stderr, strings.Repeat(".", rapid.IntRange(tailBytes-50, tailBytes).Draw(t, "after")))
		if text := stderr.text(secrets); text != strings.ToLower(text) {
			t.Fatalf("the tail starts %q", text[:50])
		}
	})
}

// Stdout ends only when the grandchild, which shares it, is dead too.
func TestGrandchildrenEndWithTheServer(t *testing.T) {
	inBothModes(t, func(t *testing.T, opts Options) {
		p := run(t, puppetLaunch(), opts)
		p.ask("spawn")
		fmt.Fprintln(p.Stdin, "exit 0")
		if rest := must(io.ReadAll(p.Stdout)); len(rest) > 0 {
			t.Errorf("the grandchild lived to say %q", rest)
		}
		if <-p.Exited(); p.ExitErr() != nil {
			t.Error(p.ExitErr())
		}
	})
}

func TestCancellingEndsAServerThatHangs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := must(Start(ctx, puppetLaunch(), Options{Sandbox: true}))
	fmt.Fprintln(p.Stdin, "linger")
	cancel()
	if <-p.Exited(); p.ExitErr() == nil {
		t.Error("it was not killed")
	}
	if err := errors.Join(p.Close(), p.Close()); err != nil {
		t.Error(err)
	}
}

func TestAServerInUseMayFinish(t *testing.T) {
	p := run(t, puppetLaunch(), Options{})
	p.ask("cwd")
	must(0, p.Close())
	if !strings.HasSuffix(p.StderrTail(), "input ended") || p.Confinement().Mechanism != records.Unsandboxed || p.Hint() != "" {
		t.Errorf("stderr %q, confinement %+v, hint %q", p.StderrTail(), p.Confinement(), p.Hint())
	}
}

// fakeTools puts empty programs of these names, and nothing else, on the PATH.
func fakeTools(t *testing.T, names ...string) {
	folder := t.TempDir()
	for _, name := range names {
		write(filepath.Join(folder, name), name)
		write(filepath.Join(folder, name+".exe"), name)
	}
	t.Setenv("PATH", folder)
}

func TestProgramSHA256(t *testing.T) {
	fakeTools(t, "node", "python3", "uv", "npx", "docker", "server", "env", "sh", "bash", "timeout")
	dir := t.TempDir()
	for _, name := range []string{"start.sh", "main.js", "preload.js", "pkg/__main__.py", "sub/run.py", "test.db"} {
		write(filepath.Join(dir, name), name)
	}
	for command, hashed := range map[string]string{
		"node --require preload.js main.js": "main.js",
		"node -e code main.js":              "node",
		"python3 -u -m pkg":                 "pkg/__main__.py",
		"uv --directory sub run run.py":     "sub/run.py",
		"uv run sqlite --db-path test.db":   "",
		"server main.js":                    "server",
		"npx -y server@1.0.0":               "",
		"npx -y tsx@4.0.0 main.js":          "main.js",
		"docker run -i image":               "",
		"server run -- npx other@1.0.0":     "server",
		"server npx other":                  "server",
		"python3 -m installed":              "",

		"env A=1 node main.js":                  "main.js",
		"env -u B -C sub -- A=1 python3 run.py": "sub/run.py",
		"env A=1 server main.js":                "server",
		"env A=1 npx server@1.0.0":              "",
		"env PATH=/nowhere server":              "",
		"env -S 'node main.js'":                 "",
		"env A=1":                               "",
		"timeout 9 node main.js":                "",

		"sh -c 'node main.js preload.js'":                "main.js",
		"bash -o pipefail -ec 'A=1 exec env B=2 server'": "server",
		"sh -c 'cd sub && python3 \"run.py\"'":           "sub/run.py",
		"bash -e start.sh -c other":                      "start.sh",
		"sh -c 'node preload.js; node main.js'":          "",
		"sh -c 'node preload.js && node main.js'":        "",
		"sh -c 'node $MAIN preload.js'":                  "",
		"sh -c 'docker run -i image'":                    "",
		"sh -c '. start.sh'":                             "",
		"sh":                                             "",
	} {
		want := records.HashOf([]byte(hashed))
		if hashed == "" {
			want = ""
		}
		if got, err := ProgramSHA256(records.Launch{Command: must(shellquote.Split(command)), Dir: dir}); got != want || err != nil {
			t.Errorf("%s: got %q (%v), want the hash of %q", command, got, err, hashed)
		}
	}
	if got, want := must(run(t, puppetLaunch(), Options{}).ProgramSHA256()), records.HashOf(must(os.ReadFile(must(os.Executable())))); got != want {
		t.Errorf("the running program has %s, want %s", got, want)
	}
}

func TestDescribeSaysWhenThereIsNoSandbox(t *testing.T) {
	fakeTools(t, "docker", "server", "jail")
	for reason, launch := range map[string]records.Launch{
		"container engine": {Command: strings.Fields("docker run -i --network=none image:1.0.0")},
		"switched off":     {Command: []string{"server"}, Sandbox: records.Sandbox{Off: true}},
		"wrapper":          {Command: []string{"only-inside"}, Sandbox: records.Sandbox{Wrapper: []string{"jail"}}},
	} {
		if plan := Describe(launch); plan.Sandboxed || !plan.Network || plan.Problem != "" || !strings.Contains(plan.NoSandbox, reason) {
			t.Errorf("%s: %+v", reason, plan)
		}
	}
}

func BenchmarkStartAndClose(b *testing.B) {
	for _, opts := range []Options{{}, {Sandbox: true}} {
		b.Run(fmt.Sprint("sandbox=", opts.Sandbox), func(b *testing.B) {
			for b.Loop() {
				p := must(Start(b.Context(), records.Launch{Command: []string{"echo"}}, opts))
				must(io.ReadAll(p.Stdout))
				must(0, p.Close())
			}
		})
	}
}
