package source_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/collect/process"
	"mcpadmit/collect/sample/need"
	"mcpadmit/collect/source"
	"mcpadmit/collect/source/npmtest"
	"mcpadmit/records"
)

type (
	pkg   = npmtest.Package
	files = map[string]string
)

func npx(words ...string) records.Launch {
	return records.Launch{Command: append([]string{"npx", "-y"}, words...)}
}

func serve(t *testing.T, packages ...pkg) (*npmtest.Registry, source.Client) {
	registry := npmtest.New(t)
	registry.Publish(packages...)
	return registry, source.Client{Cache: t.TempDir(), BaseURLs: map[records.Ecosystem]string{records.EcosystemNPM: registry.URL}}
}

func app(manifest, script string) pkg {
	return pkg{Name: "app", Version: "1.0.0", Manifest: `{"bin": "index.js"` + manifest + `}`, Files: files{"index.js": script}}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func prepare(ctx context.Context, client source.Client, launch records.Launch, lock records.Lock) (records.Launch, error) {
	launch.Tree = lock.TreeSHA256
	return client.Prepare(ctx, launch, lock)
}

func treeOf(runnable records.Launch) string {
	return runnable.Sandbox.Read[len(runnable.Sandbox.Read)-1]
}

func output(t *testing.T, runnable records.Launch) string {
	t.Helper()
	need.Program(t, runnable.Command[0])
	running := must(process.Start(t.Context(), runnable, process.Options{}))(t)
	defer running.Close() //nolint:errcheck // It has ended.
	printed := must(io.ReadAll(running.Stdout))(t)
	<-running.Exited()
	if running.ExitErr() != nil {
		t.Fatal(running.StderrTail())
	}
	return strings.TrimSpace(string(printed))
}

// contents leaves out what npm keeps for itself: its links to programs, and its copy of the lockfile.
func contents(t testing.TB, dir string) map[string]records.Hash {
	found := map[string]records.Hash{}
	must(0, fs.WalkDir(os.DirFS(dir), "node_modules", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && name != "node_modules/.package-lock.json" {
			found[name] = records.HashOf(must(os.ReadFile(filepath.Join(dir, name)))(t))
		}
		return err
	}))(t)
	return found
}

func runNPM(t testing.TB, dir string, arguments ...string) {
	t.Helper()
	command := exec.Command("npm", append(arguments, "--ignore-scripts", "--no-audit", "--no-update-notifier", "--prefix", dir)...)
	if printed, err := command.CombinedOutput(); err != nil {
		t.Fatalf("npm %s: %v\n%s", arguments, err, printed)
	}
}

func integrityOf(t *testing.T, packed []byte) string {
	client := source.Client{Cache: t.TempDir()}
	return must(lockTo(t, client, npx("pinned@1.0.0"), packed))(t).Packages[0].Integrity
}

func TestTheTreeIsTheOneThatNPMInstalls(t *testing.T) {
	t.Parallel()
	need.Program(t, "npm")
	marker := filepath.Join(t.TempDir(), "ran")
	pinned := source.Pack(files{"package.json": `{"name": "pinned", "version": "1.0.0", "bin": "a.js"}`, "a.js": ""})
	old := source.Pack(files{"package.json": `{"name": "old", "version": "1.0.0"}`})
	weak := sha1.Sum(old)
	registry, client := serve(t,
		pkg{Name: "shared", Version: "1.0.0", Files: files{"index.js": "module.exports = 1", ".gitignore": "x"}},
		pkg{Name: "shared", Version: "2.0.0", Files: files{"index.js": "module.exports = 2", ".gitignore": "x", ".npmignore": "y"}},
		pkg{Name: "@acme/real", Version: "3.0.0", Manifest: `{"dependencies": {"shared": "1"}}`, Files: files{"index.js": `module.exports = require("shared")`}},
		pkg{Name: "scripted", Version: "1.0.0", Manifest: fmt.Sprintf(`{"scripts": {"postinstall": "touch %s"}}`, marker)},
		pkg{Name: "bundler", Version: "1.0.0", Manifest: `{"dependencies": {"inner": "1.0.0"}, "bundleDependencies": ["inner"]}`,
			Files: files{"node_modules/inner/package.json": `{"name": "inner", "version": "1.0.0"}`}},
		pkg{Name: "pinned", Version: "1.0.0", Archive: pinned}, pkg{Name: "pinned", Version: "1.1.0"},
		pkg{Name: "wrapped", Version: "1.0.0", Manifest: `{"dependencies": {"pinned": "^1"}}`, Files: files{"npm-shrinkwrap.json": fmt.Sprintf(
			`{"lockfileVersion": 3, "packages": {"": {"name": "wrapped", "version": "1.0.0", "dependencies": {"pinned": "^1"}},
			"node_modules/pinned": {"version": "1.0.0", "integrity": %q}}}`, integrityOf(t, pinned))}},
		pkg{Name: "for-aix", Version: "1.0.0", Manifest: `{"os": ["aix"], "dependencies": {"only-for-aix": "1"}}`},
		pkg{Name: "only-for-aix", Version: "1.0.0"},
		pkg{Name: "needs-aix", Version: "1.0.0", Manifest: `{"dependencies": {"for-aix": "1"}}`},
		pkg{Name: "not-aix", Version: "1.0.0", Manifest: `{"os": ["!aix"]}`},
		app(`, "dependencies": {"shared": "2", "alias": "npm:@acme/real@3", "scripted": "1", "bundler": "1", "wrapped": "1", "old": "1"},
			"optionalDependencies": {"for-aix": "1", "needs-aix": "1", "not-aix": "1", "unpublished": "1"}`,
			"#!/usr/bin/env node\r\n"+`console.log(require("shared"), require("alias"), process.argv[2])`))
	registry.Publish(pkg{Name: "old", Version: "1.0.0", Archive: old, Served: fmt.Sprintf(
		`{"dist": {"tarball": "%s/old/-/old-1.0.0.tgz", "integrity": "sha1-%s"}}`, registry.URL, base64.StdEncoding.EncodeToString(weak[:]))})

	launch := npx("app@1.0.0", "--flag")
	lock := must(client.Lock(t.Context(), launch, time.Time{}))(t)
	var got []string
	for _, p := range lock.Releases() {
		got = append(got, p.String())
		if !strings.HasPrefix(p.Integrity, "sha512-") || p.InstallScript != (p.Name == "scripted") || p.Own != (p.Name == "app") {
			t.Errorf("locked %+v", p)
		}
	}
	want := strings.Fields(`app@1.0.0 @acme/real@3.0.0 bundler@1.0.0 for-aix@1.0.0 inner@1.0.0 needs-aix@1.0.0 not-aix@1.0.0
		old@1.0.0 only-for-aix@1.0.0 pinned@1.0.0 scripted@1.0.0 shared@1.0.0 shared@2.0.0 wrapped@1.0.0`)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	runnable := must(prepare(t.Context(), client, launch, lock))(t)
	if printed := output(t, runnable); printed != "2 1 --flag" {
		t.Errorf("the server printed %q", printed)
	}
	installed := t.TempDir()
	runNPM(t, installed, "install", "app@1.0.0", "--registry", registry.URL, "--cache", t.TempDir())
	if diff := cmp.Diff(contents(t, installed), contents(t, treeOf(runnable))); diff != "" {
		t.Errorf("npm's tree against ours:\n%s", diff)
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("an install script ran")
	}
	for _, archive := range must(client.Archives(t.Context(), launch, lock))(t) {
		if (archive.Files == nil) != slices.Contains([]string{"for-aix", "needs-aix", "only-for-aix"}, archive.Name) {
			t.Errorf("%s: readable is %t", archive, archive.Files != nil)
		}
	}
}

func tarball(headers ...tar.Header) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipped)
	for _, header := range headers {
		_ = writer.WriteHeader(&header)
	}
	_ = writer.Close()
	_ = zipped.Close()
	return packed.Bytes()
}

func TestHostileArchivesAreRefused(t *testing.T) {
	t.Parallel()
	whole := source.Pack(files{"a.js": strings.Repeat("abc", 999)})
	for _, c := range []struct {
		want   string
		packed []byte
	}{
		{"leaves", tarball(tar.Header{Name: "package/../../x"})},
		{"leaves", tarball(tar.Header{Name: "../x"})},
		{"leaves", tarball(tar.Header{Name: "/tmp/x"})},
		{"leaves", tarball(tar.Header{Name: `package/..\..\x`})},
		{"is a link", tarball(tar.Header{Name: "package/x", Typeflag: tar.TypeSymlink, Linkname: ".."})},
		{"is a link", tarball(tar.Header{Name: "package/x", Typeflag: tar.TypeLink, Linkname: "package/y"})},
		{"neither a file", tarball(tar.Header{Name: "package/x", Typeflag: tar.TypeFifo})},
		{"larger than 512 MB", tarball(tar.Header{Name: "package/x", Size: 1 << 40})},
		{"more than 50000 files", tarball(slices.Repeat([]tar.Header{{Name: "package/x"}}, 50_001)...)},
		{"not a whole archive", whole[:len(whole)/2]},
		{"not a whole archive", []byte("<html>")},
	} {
		_, err := source.ReadArchive(bytes.NewReader(c.packed))
		wantError(t, err, c.want)
	}
}

func TestAFolderIsReadWithoutFollowingLinks(t *testing.T) {
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "a.js"), []byte("1"), 0o600))(t)
	need.Met(t, os.Symlink("..", filepath.Join(dir, "up")))
	want := []source.File{{Path: "a.js", Data: []byte("1")}, {Path: "up", Data: []byte("link to ..\n")}}
	if diff := cmp.Diff(want, must(source.ReadFolder(dir))(t)); diff != "" {
		t.Error(diff)
	}
}

func TestBadInputLeavesNoTree(t *testing.T) {
	t.Parallel()
	need.Program(t, "npm")
	onPath := func(suffix string, answer func(http.ResponseWriter)) func(*npmtest.Registry) {
		return func(registry *npmtest.Registry) {
			registry.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				matches := strings.HasSuffix(r.URL.Path, suffix)
				if matches {
					answer(w)
				}
				return matches
			})
		}
	}
	publish := func(p pkg) func(*npmtest.Registry) { return func(r *npmtest.Registry) { r.Publish(p) } }
	for want, spoil := range map[string]func(*npmtest.Registry){
		"dep@1.0.0 has the wrong digest": onPath("dep-1.0.0.tgz", func(w http.ResponseWriter) { _, _ = w.Write(source.Pack(nil)) }),
		"download of dep@1.0.0 broke off": onPath("dep-1.0.0.tgz", func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "999")
			_, _ = w.Write([]byte("half"))
		}),
		"cannot read extra from the registry": onPath("/extra", func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) }),
		"archive of dep@1.0.0 is refused":     publish(pkg{Name: "dep", Version: "1.0.0", Archive: tarball(tar.Header{Name: "package/../../x"})}),
		"has a git dependency":                publish(pkg{Name: "dep", Version: "1.0.0", Manifest: `{"dependencies": {"x": "git+file:///no/x.git"}}`}),
		"x comes from git, a URL or a folder (http": func(r *npmtest.Registry) {
			r.Publish(pkg{Name: "dep", Version: "1.0.0", Manifest: `{"dependencies": {"x": "` + r.URL + `/x.tgz"}}`})
			onPath("/x.tgz", func(http.ResponseWriter) { t.Error("the URL was fetched") })(r)
		},
		"x comes from git, a URL or a folder (git": publish(pkg{Name: "dep", Version: "1.0.0", Manifest: `{"dependencies": {"x": "1"}}`, Files: files{
			"npm-shrinkwrap.json": `{"lockfileVersion": 3, "packages": {"": {"dependencies": {"x": "1"}},
				"node_modules/x": {"version": "1.0.0", "resolved": "git+file:///no/x.git#0000000000000000000000000000000000000000"}}}`}}),
		"its install script may make it": publish(pkg{Name: "app", Version: "1.0.0", Manifest: `{"bin": "built.js"}`}),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			registry, client := serve(t, pkg{Name: "dep", Version: "1.0.0"}, pkg{Name: "extra", Version: "1.0.0"},
				app(`, "dependencies": {"dep": "1"}, "optionalDependencies": {"extra": "1"}`, ""))
			spoil(registry)
			_, err := client.Lock(t.Context(), npx("app@1.0.0"), time.Time{})
			wantError(t, err, want)
			if left, _ := filepath.Glob(filepath.Join(client.Cache, "*", "partial-*")); len(left) > 0 {
				t.Errorf("it left %s", left)
			}
		})
	}
}

func TestLockingCanBeCancelled(t *testing.T) {
	t.Parallel()
	need.Program(t, "npm")
	registry, client := serve(t, app("", ""))
	ctx, cancel := context.WithCancel(t.Context())
	registry.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		cancel()
		<-r.Context().Done()
		return true
	})
	if _, err := client.Lock(ctx, npx("app@1.0.0"), time.Time{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAMissingOrOldNPMIsNamed(t *testing.T) {
	need.Program(t, "sh")
	_, client := serve(t)
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	_, err := client.Lock(t.Context(), npx("app@1.0.0"), time.Time{})
	wantError(t, err, "no npm on your PATH")
	must(0, os.WriteFile(filepath.Join(dir, "npm"), []byte("#!/bin/sh\necho 10.9.2\n"), 0o700))(t)
	_, err = client.Lock(t.Context(), npx("app@1.0.0"), time.Time{})
	wantError(t, err, "npm 10.9.2 is too old")
}

func TestATokenGoesToItsRegistryAlone(t *testing.T) {
	need.Program(t, "npm")
	public, client := serve(t, pkg{Name: "dep", Version: "1.0.0"})
	private, _ := serve(t, pkg{Name: "@acme/app", Version: "1.0.0", Manifest: `{"bin": "i.js", "dependencies": {"dep": "1"}}`,
		Files: files{"i.js": "console.log(JSON.stringify(process.env))"}})
	private.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		refused := r.Header.Get("Authorization") != "Bearer open-sesame"
		if refused {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return refused
	})
	public.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("the other registry got a credential for %s", r.URL)
		}
		return false
	})
	settings := filepath.Join(t.TempDir(), "npmrc")
	text := fmt.Sprintf("@acme:registry=%s\n%s/:_authToken=${ACME_TOKEN}\n", private.URL, strings.TrimPrefix(private.URL, "http:"))
	must(0, os.WriteFile(settings, []byte(text), 0o600))(t)
	t.Setenv("npm_config_userconfig", settings)
	t.Setenv("npm_config_registry", public.URL)
	t.Setenv("ACME_TOKEN", "open-sesame")
	client.BaseURLs = nil
	launch := npx("@acme/app@1.0.0")
	lock := must(client.Lock(t.Context(), launch, time.Time{}))(t)
	if seen := output(t, must(prepare(t.Context(), client, launch, lock))(t)); strings.Contains(seen, "open-sesame") {
		t.Errorf("the server saw the token in %s", seen)
	}
}

func TestVersionChoosesAsNPMDoes(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, time.March, n, 0, 0, 0, 0, time.UTC) }
	_, client := serve(t, pkg{Name: "a", Version: "1.9.0", Published: day(1)}, pkg{Name: "a", Version: "1.10.0", Published: day(3)},
		pkg{Name: "a", Version: "3.0.0", Published: day(4)}, pkg{Name: "a", Version: "2.0.0", Published: day(5)})
	for _, c := range []struct {
		asked, want string
		before      time.Time
	}{{"", "2.0.0", time.Time{}}, {"^1", "1.10.0", time.Time{}}, {">=1", "2.0.0", time.Time{}}, {"latest", "1.9.0", day(2)}, {"9", "", time.Time{}}} {
		got, err := client.Version(t.Context(), npx("a"), records.Package{Name: "a", Version: c.asked}, c.before)
		if got != c.want || (err == nil) == (c.want == "") {
			t.Errorf("%q gave %q, %v; want %q", c.asked, got, err, c.want)
		}
	}
}

func TestAURLDependencyBehindABundleIsNotFetched(t *testing.T) {
	t.Parallel()
	need.Program(t, "npm")
	elsewhere := npmtest.New(t)
	elsewhere.Intercept(func(http.ResponseWriter, *http.Request) bool {
		t.Error("the URL was fetched")
		return false
	})
	bundler := app(`, "dependencies": {"inner": "1", "dep": "1"}, "bundleDependencies": ["inner"]`, "")
	bundler.Files["node_modules/inner/package.json"] = `{"name": "inner", "version": "1.0.0"}`
	_, client := serve(t, bundler,
		pkg{Name: "dep", Version: "1.0.0", Manifest: `{"dependencies": {"x": "` + elsewhere.URL + `/x.tgz"}}`})
	_, err := client.Lock(t.Context(), npx("app@1.0.0"), time.Time{})
	wantError(t, err, "x comes from git, a URL or a folder")
}

func TestADateBeforeEveryReleaseIsNamed(t *testing.T) {
	_, client := serve(t, app("", ""))
	early := time.Date(2001, time.May, 4, 0, 0, 0, 0, time.UTC)
	_, err := client.Version(t.Context(), npx("app"), records.Package{Name: "app"}, early)
	wantError(t, err, "as of 2001-05-04")
}
