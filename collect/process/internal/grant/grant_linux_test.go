package grant

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// newHome lays out files in a home. A text that starts with "->" makes a link, and ~ stands for the home.
func newHome(t *testing.T, files map[string]string) string {
	t.Helper()
	home := realPath(t.TempDir())
	for name, text := range files {
		path := filepath.Join(home, name)
		text = strings.ReplaceAll(text, "~", home)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(text, "->"); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestGrants(t *testing.T) {
	home := newHome(t, map[string]string{
		".ssh/id": "", ".config/gh/hosts.yml": "", ".local/share/keyrings/login": "", "keys": "->.ssh",
		".nvm/v22/bin/node": "", ".nvm/v22/bin/npx": "->../lib/node_modules/npm/bin/npx-cli.js",
		".nvm/v22/lib/node_modules/npm/bin/npx-cli.js": "#!/usr/bin/env -S node --flag\n",
		"app/node_modules/.bin/x":                      "->../x/dist/cli.js", "app/node_modules/x/dist/cli.js": "#!/usr/bin/env node\n", "app/.env": "",
		".pyenv/shims/python": "#!/bin/sh\n", ".pyenv/versions/3/bin/python": "", ".pyenv/versions/3/lib/os.py": "",
		"venv/pyvenv.cfg": "home = ~/.pyenv/versions/3/bin\n", "venv/bin/python": "", "venv/bin/tool": "#!~/venv/bin/python\n",
		".volta/bin/node": "->volta-shim", ".volta/bin/volta-shim": "",
		"conda/conda-meta/history": "", "conda/bin/python": "",
		".cargo/bin/server": "", ".cargo/credentials.toml": "", ".local/bin/uvx": "",
		"project/package.json": "", "project/dist/main.js": "", "plain/main.py": "", "main.py": "", "Downloads/main.py": "",
	})
	const node = ".nvm/v22/bin .nvm/v22/lib"
	program, script := (*Set).Program, (*Set).Script
	named := func(s *Set, path string) { s.Named(path) }
	installed := func(s *Set, path string) { s.Installed(filepath.Dir(path), filepath.Base(path)) }
	for _, test := range []struct {
		grant                   func(*Set, string)
		path, granted, withheld string
	}{
		{program, ".nvm/v22/bin/npx", node, ""},
		{program, "app/node_modules/.bin/x", node + " app/node_modules", ""},
		{program, ".pyenv/shims/python", node + " .pyenv", ""},
		{program, "venv/bin/tool", ".pyenv/versions/3/bin .pyenv/versions/3/lib venv", ""},
		{program, ".volta/bin/node", ".volta", ""},
		{program, "conda/bin/python", "conda", ""},
		{program, ".cargo/bin/server", ".cargo/bin", ""},
		{program, ".local/bin/uvx", ".local/bin", ""},
		{script, "project/dist/main.js", "project", ""},
		{script, "plain/main.py", "plain", ""},
		{script, "main.py", "main.py", ""},
		{script, "Downloads/main.py", "Downloads/main.py", ""},
		{installed, "app/x", "app/node_modules", ""},
		{installed, "app/y", "", ""},
		{named, "Downloads", "Downloads", ""},
		{named, "missing", "", ""},
		{named, ".", "", "."},
		{named, "..", "", ".."},
		{named, ".ssh/id", "", ".ssh/id"},
		{named, "keys", "", "keys"},
		{named, ".config", "", ".config"},
	} {
		set := NewSet(home, func(name string) (string, error) {
			switch {
			case name == "node":
				return filepath.Join(home, ".nvm/v22/bin/node"), nil
			case within(name, home):
				return name, nil
			}
			return "", os.ErrNotExist
		})
		test.grant(set, filepath.Join(home, test.path))
		inHome := func(names string) (paths []string) {
			for name := range strings.FieldsSeq(names) {
				paths = append(paths, filepath.Join(home, name))
			}
			return paths
		}
		if diff := cmp.Diff([][]string{inHome(test.granted), inHome(test.withheld)}, [][]string{set.Paths(), set.Withheld()}); diff != "" {
			t.Errorf("%s: %s", test.path, diff)
		}
		if test.granted == ".volta" && set.Env["VOLTA_HOME"] != filepath.Join(home, ".volta") {
			t.Errorf("Volta is not told where it is: %v", set.Env)
		}
	}
}
