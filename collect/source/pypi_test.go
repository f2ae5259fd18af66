package source_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/collect/sample/need"
	"mcpadmit/collect/source"
	"mcpadmit/collect/source/pypitest"
	"mcpadmit/records"
)

type wheel = pypitest.Wheel

func command(line string) records.Launch { return records.Launch{Command: strings.Fields(line)} }

func serveWheels(t *testing.T, wheels ...wheel) (*pypitest.Index, source.Client) {
	need.Program(t, "uv")
	need.Program(t, "python3")
	index := pypitest.New(t)
	index.Publish(wheels...)
	return index, source.Client{Cache: t.TempDir(), BaseURLs: map[records.Ecosystem]string{records.EcosystemPyPI: index.URL}}
}

// pyApp has a command whose main runs one statement.
func pyApp(metadata, statement string) wheel {
	return wheel{
		Name: "my-app", Version: "1.2", Metadata: metadata, Scripts: "my-app = my_app:main",
		Files: files{"my_app/__init__.py": "import os, sys\ndef main():\n    " + statement, "my_app/__main__.py": "print('as a module')"},
	}
}

func module(name, version, tag, text string) wheel {
	return wheel{Name: name, Version: version, Tag: tag, Files: files{name + ".py": text}}
}

func runLocked(t *testing.T, client source.Client, launch records.Launch) (records.Lock, string) {
	t.Helper()
	lock := must(client.Lock(t.Context(), launch, time.Time{}))(t)
	return lock, output(t, must(prepare(t.Context(), client, launch, lock))(t))
}

func TestAPythonLockCoversEveryPlatform(t *testing.T) {
	t.Parallel()
	_, client := serveWheels(t,
		pyApp("Requires-Dist: helper\nRequires-Dist: winonly; sys_platform == 'win32'\nRequires-Dist: unasked; extra == 'more'",
			"import helper; print(helper.TAG)"),
		module("helper", "1.0", "", "TAG = 'pure'"), module("helper", "1.0", "cp312-cp312-win_arm64", "TAG = 'windows'"),
		module("helper", "1.0", "sdist", ""), module("winonly", "2.0", "", ""))
	launch := command("uvx my-app==1.2")
	lock, printed := runLocked(t, client, launch)
	var got []string
	for _, archive := range must(client.Archives(t.Context(), launch, lock))(t) {
		got = append(got, fmt.Sprintln(archive.String(), archive.Own, len(archive.Wheels), archive.Files != nil, archive.Marker))
	}
	want := []string{"my-app@1.2 true 1 true \n", "helper@1.0 false 2 true \n", "winonly@2.0 false 1 false sys_platform == 'win32'\n"}
	if diff := cmp.Diff(want, got); diff != "" || printed != "pure" || lock.Runtime != "python>=3.10" || lock.Ecosystem != "pypi" {
		t.Errorf("%sit printed %q, from %+v", diff, printed, lock)
	}
}

func TestTheFormsOfAPythonLaunch(t *testing.T) {
	t.Parallel()
	app := pyApp("Provides-Extra: more\nRequires-Dist: extra; extra == 'more'",
		"print(sys.argv, *[m for m in ('extra', 'also') if __import__('importlib.util').util.find_spec(m)])")
	app.Scripts += "\nother = my_app:main"
	app.Files["my_app-1.2.data/scripts/plain"] = "#!python\nimport my_app; print('a script')"
	_, client := serveWheels(t, app, module("extra", "1.0", "", ""), module("also", "1.0", "", ""))
	for line, want := range map[string]string{
		"uvx My_App@1.2 --flag x":                          "['my-app', '--flag', 'x']",
		"uvx --from my-app[more]==1.2 other":               "['other'] extra",
		"uvx --python >=3.10 --with also>0,<2 my-app==1.2": "['my-app'] also",
		"uv tool run -w also,extra my-app@1.2":             "['my-app'] extra also",
		"pipx run --spec my-app==1.2 plain":                "a script",
		"uvx --from my-app==1.2 python -m my_app":          "as a module",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			lock, printed := runLocked(t, client, command(line))
			if printed != want || lock.Fits(command("uvx --python 3.13 my-app==1.2")) {
				t.Errorf("it printed %q, and was locked as %q", printed, lock.Requested)
			}
		})
	}
}

func TestALockedPythonServerIsIsolated(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	must(0, os.WriteFile(filepath.Join(outside, "planted.py"), nil, 0o600))(t)
	app := pyApp("Requires-Dist: helper", `import helper; print(helper.OWNER, os.environ.get("PYTHONPATH"), sys.started, `+
		`[p for p in sys.path if "-packages" in p and not __file__.startswith(p)], __import__("importlib.util").util.find_spec("planted"))`)
	app.Files["start.pth"] = outside + "\nimport sys; sys.started = 'pth'\n"
	app.Files["helper.py"] = "OWNER = 'own'"
	app.Files["my_app/__pycache__/__init__.cpython-311.pyc"] = "other code"
	_, client := serveWheels(t, app, module("helper", "1.0", "", "OWNER = 'dependency'"))
	launch := command("uvx my-app==1.2")
	launch.Dir, launch.Env = outside, map[string]records.Template{"PYTHONPATH": records.Template(outside)}
	lock, printed := runLocked(t, client, launch)
	if printed != "own None pth [] None" {
		t.Errorf("it printed %q", printed)
	}
	// The tree still verifies, so the run wrote nothing to it.
	tree := treeOf(must(prepare(t.Context(), client, launch, lock))(t))
	if cached, _ := filepath.Glob(filepath.Join(tree, "*", "*", "__pycache__")); cached != nil {
		t.Errorf("the tree holds %s", cached)
	}
	must(0, os.WriteFile(filepath.Join(tree, "site-packages", "extra.pth"), nil, 0o600))(t)
	_, err := prepare(t.Context(), client, launch, lock)
	wantError(t, err, "extra.pth is an extra file")
}

func TestTheRangeOfPythonFollowsThePackages(t *testing.T) {
	t.Parallel()
	late := module("helper", "1.0", "", "")
	late.Metadata = "Requires-Python: >=3.12"
	_, client := serveWheels(t, pyApp("Requires-Dist: helper", "pass"), late)
	for line, want := range map[string]string{"uvx my-app==1.2": "python>=3.12", "uvx -p python3.13 my-app==1.2": "python==3.13.*"} {
		if lock := must(client.Resolve(t.Context(), command(line), time.Time{}))(t); lock.Runtime != want {
			t.Errorf("%s is locked for %s", line, lock.Runtime)
		}
	}
	_, err := client.Resolve(t.Context(), command("uvx --python 3.11 my-app==1.2"), time.Time{})
	wantError(t, err, "needs a later Python")
}

func TestWhatCannotBeLockedInPythonIsNamed(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		line, metadata string
		helper         wheel
	}{
		"no wheel, and a source distribution is refused.*helper": {helper: module("helper", "1.0", "sdist", "")},
		"helper@1.0 has no wheel for Python 3":                   {helper: module("helper", "1.0", "py3-none-win_arm64", "")},
		"a git or URL dependency.*helper":                        {metadata: "Requires-Dist: helper @ git+file:///nowhere/helper"},
		"helper was not found":                                   {},
		"leaves the package's folder":                            {helper: wheel{Name: "helper", Version: "1.0", Files: files{"../up.py": ""}}},
		"has no command missing .it has: my-app":                 {line: "uvx --from my-app==1.2 missing", helper: module("helper", "1.0", "", "")},
		"cannot cover what --with-requirements does":             {line: "uvx --with-requirements r.txt my-app==1.2"},
		"from git, a URL or a folder":                            {line: "uvx --with ./here my-app==1.2"},
		"names no version of CPython":                            {line: "uvx --python /opt/run my-app==1.2"},
		"allows no Python from 3.10 on":                          {line: "uvx --python 3.8 my-app==1.2"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			if c.metadata == "" {
				c.metadata = "Requires-Dist: helper"
			}
			if c.line == "" {
				c.line = "uvx my-app==1.2"
			}
			_, client := serveWheels(t, pyApp(c.metadata, "pass"), c.helper)
			_, err := client.Lock(t.Context(), command(c.line), time.Time{})
			if !errors.Is(err, records.ErrInvalid) || !regexp.MustCompile(want).MatchString(err.Error()) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAWheelIsFetchedAgainOnlyByItsDigest(t *testing.T) {
	t.Parallel()
	app := pyApp("", "print('ran')")
	index, client := serveWheels(t, app)
	launch := command("uvx my-app==1.2")
	lock := must(client.Lock(t.Context(), launch, time.Time{}))(t)

	// Another machine has no cache, and meets an index that speaks only HTML.
	var served []byte
	index.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		r.Header.Del("Accept")
		if served == nil || !strings.HasSuffix(r.URL.Path, ".whl") {
			return false
		}
		_, _ = w.Write(served)
		return true
	})
	client.Cache = t.TempDir()
	if printed := output(t, must(prepare(t.Context(), client, launch, lock))(t)); printed != "ran" {
		t.Errorf("it printed %q", printed)
	}
	served, client.Cache = pyApp("", "print('other')").Pack(), t.TempDir()
	_, err := prepare(t.Context(), client, launch, lock)
	wantError(t, err, "has the wrong digest")
}

func TestTheVersionOfAPythonPackage(t *testing.T) {
	t.Parallel()
	index := pypitest.New(t)
	day := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	index.Publish(wheel{Name: "a", Version: "1.9"}, wheel{Name: "a", Version: "1.10", Published: day}, wheel{Name: "a", Version: "2.0rc1"},
		wheel{Name: "a", Version: "1.11", Yanked: true}, wheel{Name: "a", Version: "1.12", Tag: "sdist"})
	client := source.Client{Cache: t.TempDir(), BaseURLs: map[records.Ecosystem]string{records.EcosystemPyPI: index.URL}}
	version := func(asked string, before time.Time) (string, error) {
		return client.Version(t.Context(), command("uvx a"), records.Package{Name: "A", Version: asked}, before)
	}
	for asked, want := range map[string]string{"": "1.10", "latest": "1.10", "<1.10": "1.9", "1.*": "1.10", "1.11": "1.11", "2.0rc1": "2.0rc1"} {
		if got := must(version(asked, time.Time{}))(t); got != want {
			t.Errorf("%q gave %s", asked, got)
		}
	}
	if got := must(version("", day.Add(-time.Hour)))(t); got != "1.9" {
		t.Errorf("before 1.10 came out, the latest was %s", got)
	}
	_, err := version("1.12", time.Time{})
	wantError(t, err, "a source distribution is refused")
}

func TestTheUsersIndexesAndTheirCredential(t *testing.T) {
	public, client := serveWheels(t, module("helper", "1.0", "", ""), module("my-app", "1.2", "", ""))
	private := pypitest.New(t)
	private.Publish(pyApp("Requires-Dist: helper", "print(*[v for v in os.environ.values() if 's3cret' in v], 'private')"))
	private.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		_, password, _ := r.BasicAuth()
		if password != "s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return password != "s3cret"
	})
	public.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != "" {
			t.Error("the credential went to another index")
		}
		return false
	})
	settings := filepath.Join(t.TempDir(), "uv.toml")
	text := fmt.Sprintf("[[index]]\nname = 'in-house'\nurl = '%s/simple'\n[[index]]\nurl = '%s/simple/'\ndefault = true\n", private.URL, public.URL)
	must(0, os.WriteFile(settings, []byte(text), 0o600))(t)
	for _, name := range []string{"UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"} {
		t.Setenv(name, "")
	}
	t.Setenv("UV_CONFIG_FILE", settings)
	client.BaseURLs = nil
	launch := command("uvx my-app==1.2")
	launch.Env = map[string]records.Template{"UV_INDEX_IN_HOUSE_USERNAME": "me", "UV_INDEX_IN_HOUSE_PASSWORD": "s3cret"}
	lock, printed := runLocked(t, client, launch)
	if printed != "private" || strings.Contains(fmt.Sprint(lock), "s3cret") {
		t.Errorf("it printed %q, from %+v", printed, lock)
	}
}

func TestAMissingUVNamesItsCure(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := source.Client{Cache: t.TempDir()}.Lock(t.Context(), command("uvx my-app==1.2"), time.Time{})
	wantError(t, err, "there is no uv on your PATH; install it")
}
