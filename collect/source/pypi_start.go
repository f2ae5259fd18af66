package source

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/collect/source/internal/wheel"
	"mcpadmit/records"
)

// enterTree makes the folder in its first argument the only place for packages. It runs the .pth
// files there, and takes back any path outside it that they add.
const enterTree = `import os, pkgutil, runpy, site, sys; ` +
	`sys.argv.pop(0); tree = os.path.realpath(sys.argv.pop(0)); known = sys.path[:]; ` +
	`site.addsitedir(tree); site.setquit(); ` +
	`sys.path[:] = [p for p in sys.path if p in known or (os.path.realpath(p) + os.sep).startswith(tree + os.sep)]; `

// start runs Python with no variables of its own (-I), no site packages (-S) and no bytecode written (-B).
func (p *pypi) start(tree string, lock records.Lock) (records.Launch, error) {
	launch := p.launch
	// These hold for a Python that the server starts itself.
	launch.Env = map[string]records.Template{"PYTHONNOUSERSITE": "1", "PYTHONDONTWRITEBYTECODE": "1"}
	interpreter := []string{p.python.Program, "-I", "-S", "-B", "-u"}
	for name, value := range p.launch.Env {
		switch upper := strings.ToUpper(name); {
		case upper == "PYTHONUTF8" && value == "1", upper == "PYTHONIOENCODING" &&
			strings.EqualFold(string(value), "utf-8"):
			interpreter = append(interpreter[:5], "-Xutf8")
		case slices.Contains(pythonPathVariables, upper), strings.HasPrefix(upper, "UV_"),
			strings.HasPrefix(upper, "PIP_"):
		case launch.Env[name] == "":
			launch.Env[name] = value
		}
	}
	if _, err := os.Stat(filepath.Join(tree, scripts)); err == nil {
		rest := cmp.Or(launch.Env["PATH"], records.Variable("PATH"))
		launch.Env["PATH"] = records.Template(filepath.Join(tree, scripts)+string(os.PathListSeparator)) + rest
	}
	statement, arguments, err := p.findEntry(tree, lock)
	launch.Command = arguments
	if statement != "" {
		launch.Command = slices.Concat(interpreter,
			[]string{"-c", enterTree + statement, filepath.Join(tree, sitePackages)}, arguments)
	}
	return launch, err
}

// pythonPathVariables would have a Python that the server starts load code from outside the tree.
var pythonPathVariables = []string{"PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP", "PYTHONUSERBASE", "PYTHONPYCACHEPREFIX"}

// findEntry returns the Python statement that starts the server, or "" for a native program, and its argv.
func (p *pypi) findEntry(tree string, lock records.Lock) (statement string, argv []string, err error) {
	program, arguments := p.installation.Program, p.installation.Arguments
	if (program == "python" || program == "python3") && len(arguments) > 1 && arguments[0] == "-m" {
		return `runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)`, arguments[1:], nil
	}
	own, all := entryPoints(tree, lock)
	names := slices.Sorted(maps.Keys(own))
	if program == "" {
		program = p.installation.Packages[0].Name
		isNamesake := func(name string) bool { return wheel.Normalize(name) == wheel.Normalize(program) }
		if at := slices.IndexFunc(names, isNamesake); at >= 0 {
			program = names[at]
		} else if len(names) == 1 {
			program = names[0]
		}
	}
	if target := cmp.Or(own[program], all[program]); target != "" {
		return fmt.Sprintf("sys.exit(pkgutil.resolve_name(%q)())", target), append([]string{program}, arguments...), nil
	}
	script := filepath.Join(tree, scripts, filepath.Base(program))
	content, err := os.ReadFile(script)
	switch {
	case bytes.HasPrefix(content, []byte("#!python")):
		return `runpy.run_path(sys.argv[0], run_name="__main__")`, append([]string{script}, arguments...), nil
	case err == nil:
		return "", append([]string{script}, arguments...), nil
	}
	return "", nil, records.Invalidf("%s has no command %s (it has: %s); name one, as in uvx --from %[1]s COMMAND, "+
		"or uvx --from %[1]s python -m MODULE", p.installation.Specs[0], program,
		cmp.Or(strings.Join(names, ", "), "none"))
}

// entryPoints maps each command to its module:function, for the server's own package and for all.
func entryPoints(tree string, lock records.Lock) (own, all map[string]string) {
	own, all = map[string]string{}, map[string]string{}
	entry := regexp.MustCompile(`^([^=\s]+)\s*=\s*([\w.]+)\s*:\s*([\w.]+)`)
	folders, _ := os.ReadDir(filepath.Join(tree, sitePackages))
	for _, folder := range folders {
		if !strings.HasSuffix(folder.Name(), ".dist-info") {
			continue
		}
		project := projectOf(folder.Name())
		isOwn := slices.ContainsFunc(lock.Own(), func(p records.LockedPackage) bool { return p.Name == project })
		text, _ := os.ReadFile(filepath.Join(tree, sitePackages, folder.Name(), "entry_points.txt"))
		var section string
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
				section = line
			}
			match := entry.FindStringSubmatch(line)
			if match == nil || section != "[console_scripts]" && section != "[gui_scripts]" && section != "[pipx.run]" {
				continue
			}
			if all[match[1]] = match[2] + ":" + match[3]; isOwn {
				own[match[1]] = all[match[1]]
			}
		}
	}
	return own, all
}
