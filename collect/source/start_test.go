package source_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/collect/source"
	"mcpadmit/records"
)

func packed(script string, more files) []byte {
	all := files{"package.json": `{"name": "app", "version": "1.0.0", "bin": "index.js"}`, "index.js": script}
	for name, text := range more {
		all[name] = text
	}
	return source.Pack(all)
}

func put(t *testing.T, path, text string) {
	t.Helper()
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))(t)
	must(0, os.WriteFile(path, []byte(text), 0o600))(t)
}

func TestChangedBytesNeverStart(t *testing.T) {
	archive := packed("1", files{"lib.js": "2"})
	registry, client := serve(t, pkg{Name: "app", Version: "1.0.0", Archive: archive})
	launch := npx("app@1.0.0")
	lock := must(lockTo(t, client, launch, archive))(t)
	t.Setenv("PATH", "") // No package manager is needed.
	tree := treeOf(must(prepare(t.Context(), client, launch, lock))(t))
	lib := filepath.Join(tree, "node_modules", "app", "lib.js")
	for want, spoil := range map[string]func(){
		"app/lib.js has changed":      func() { put(t, lib, "3") },
		"app/lib.js is missing":       func() { must(0, os.Remove(lib))(t) },
		"x/index.js is an extra file": func() { put(t, filepath.Join(tree, "node_modules", "x", "index.js"), "") },
		"link is an extra file":       func() { must(0, os.Symlink("..", filepath.Join(tree, "link")))(t) },
	} {
		spoil()
		_, err := prepare(t.Context(), client, launch, lock)
		wantError(t, err, want)
		must(0, os.RemoveAll(client.Cache))(t)
		must(prepare(t.Context(), client, launch, lock))(t)
	}

	cached := must(filepath.Glob(filepath.Join(client.Cache, "archives", "*")))(t)[0]
	put(t, cached, string(packed("other", nil)))
	must(0, os.RemoveAll(tree))(t)
	must(prepare(t.Context(), client, launch, lock))(t)
	if text := string(must(os.ReadFile(lib))(t)); text != "2" {
		t.Errorf("a changed archive in the cache gave %q", text)
	}

	elsewhere := lock
	elsewhere.FilesSHA256 = records.HashOf([]byte("the files of another platform"))
	must(prepare(t.Context(), client, launch, elsewhere))(t)

	registry.Publish(pkg{Name: "app", Version: "1.0.0", Archive: packed("other", nil)})
	must(0, os.RemoveAll(client.Cache))(t)
	_, err := prepare(t.Context(), client, launch, lock)
	wantError(t, err, "wrong digest")
	_, err = prepare(t.Context(), client, npx("app@2.0.0"), lock)
	wantError(t, err, "not that of the launch")
}

func TestNoCodeLoadsFromOutsideTheTree(t *testing.T) {
	t.Parallel()
	const script = `
		try { require("above"); } catch {}
		try { require("global"); } catch {}
		try { require("./static.mjs"); } catch {}
		try { require("./scoped.mjs"); } catch {}
		if (process.features.require_module) require("./plain.mjs");
		try { require("child_process").execFileSync(process.execPath, [__dirname + "/child.js"], { stdio: ["ignore", 1, "ignore"] }); } catch {}
		import("above").catch(() => import("./inside.mjs"));`
	archive := packed(script, files{
		"scoped.mjs": `import "@a/b/index.js"`, "plain.mjs": `export const a = 1`,
		"static.mjs": `import "above"`, "child.js": `require("above")`, "inside.mjs": `import "node:fs"; import "app/last.js"`, "last.js": `console.log("done")`,
	})
	home := t.TempDir()
	for _, path := range []string{"node_modules/above/index.js", "node_modules/@a/b/index.js", ".node_modules/global.js", "path/global.js", "preload.js"} {
		put(t, filepath.Join(home, path), `console.log("loaded `+path+`")`)
	}
	client := source.Client{Cache: filepath.Join(home, "my cache")}
	launch := npx("app@1.0.0")
	launch.Env = map[string]records.Template{
		"HOME": records.Template(home), "NODE_PATH": records.Template(filepath.Join(home, "path")),
		"NODE_OPTIONS": records.Template("--require " + filepath.Join(home, "preload.js")),
	}
	lock := must(lockTo(t, client, launch, archive))(t)
	if printed := output(t, must(prepare(t.Context(), client, launch, lock))(t)); printed != "done" {
		t.Errorf("the server printed %q", printed)
	}
	put(t, filepath.Join(client.Cache, "trees", "node_modules", "above", "index.js"), "")
	_, err := prepare(t.Context(), client, launch, lock)
	wantError(t, err, "could be loaded from outside the lock")
}

func TestTheProgramIsChosenAsNPXDoes(t *testing.T) {
	for bin, cases := range map[string]map[string]string{
		`{"a": "a.js", "b": "./a.js"}`:     {"app@1.0.0": "a.js"},
		`{"app": "b.js", "other": "a.js"}`: {"app@1.0.0": "b.js", "-p app@1.0.0 other": "a.js", "-p app@1.0.0 sh": "name one of app, other"},
		`{"a": "a.js", "b": "b.js"}`:       {"app@1.0.0": "name one of a, b"},
		`"../../../a.js"`:                  {"app@1.0.0": filepath.Join("app", "a.js")},
		`null`:                             {"app@1.0.0": "has no bin"},
	} {
		archive := source.Pack(files{"package.json": `{"name": "app", "version": "1.0.0", "bin": ` + bin + `}`, "a.js": "", "b.js": ""})
		for words, want := range cases {
			client, launch := source.Client{Cache: t.TempDir()}, npx(strings.Fields(words)...)
			lock, err := lockTo(t, client, launch, archive)
			if err != nil {
				wantError(t, err, want)
			} else if got := must(prepare(t.Context(), client, launch, lock))(t).String(); !strings.HasSuffix(got, want) {
				t.Errorf("with the bin %s, %s starts %s", bin, words, got)
			}
		}
	}
}

// BenchmarkVerify checks the trees of the real servers that MCPADMIT_SERVERS lists as NAME@VERSION,
// after comparing each with what npm ci installs. It uses the user's registry and cache.
func BenchmarkVerify(b *testing.B) {
	for spec := range strings.FieldsSeq(os.Getenv("MCPADMIT_SERVERS")) {
		b.Run(spec, func(b *testing.B) {
			client, launch := source.Client{}, npx(spec)
			lock := must(client.Lock(b.Context(), launch, time.Time{}))(b)
			installed := b.TempDir()
			runNPM(b, installed, "install", "--package-lock-only", spec)
			runNPM(b, installed, "ci")
			want := contents(b, installed)
			if diff := cmp.Diff(want, contents(b, treeOf(must(prepare(b.Context(), client, launch, lock))(b)))); diff != "" {
				b.Errorf("npm's tree against ours:\n%s", diff)
			}
			for b.Loop() {
				must(prepare(b.Context(), client, launch, lock))(b)
			}
			b.ReportMetric(float64(len(want)), "files")
			b.ReportMetric(float64(len(lock.Packages)), "packages")
		})
	}
}

func lockTo(t *testing.T, client source.Client, launch records.Launch, archive []byte) (records.Lock, error) {
	_, lock, err := client.LockArchives(t.Context(), launch, archive)
	return lock, err
}
