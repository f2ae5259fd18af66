package source

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"
	"github.com/go-json-experiment/json"

	"mcpadmit/collect/source/internal/wheel"
	"mcpadmit/records"
)

// The minor versions of Python 3 that are looked for. A lock also serves a later one that is python3.
const oldestPython, newestPython = 10, 15

// python is an interpreter on this machine.
type python struct {
	wheel.Python `json:",inline"`
	Program      string `json:"program"`
	Prefix       string `json:"prefix"`
}

const describeSelf = `import json, os, platform, sys, sysconfig
version = "%d.%d.%d" % sys.version_info[:3]
libc = platform.libc_ver()
print(json.dumps({"program": getattr(sys, "_base_executable", sys.executable), "prefix": sys.base_prefix,
  "minor": sys.version_info[1], "flags": "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else "",
  "platform": sysconfig.get_platform(), "system": libc[1] if libc[0] == "glibc" else platform.mac_ver()[0],
  "markers": {"os_name": os.name, "sys_platform": sys.platform, "platform_machine": platform.machine(),
    "platform_python_implementation": platform.python_implementation(), "platform_release": platform.release(),
    "platform_system": platform.system(), "platform_version": platform.version(),
    "python_version": "%d.%d" % sys.version_info[:2], "python_full_version": version,
    "implementation_name": sys.implementation.name, "implementation_version": version}}))`

// findPython returns the first CPython that a lock's Runtime, such as "python>=3.10", allows.
func findPython(ctx context.Context, runtime string) (*python, error) {
	versions := strings.TrimPrefix(runtime, "python")
	allowed, err := semver.PyPI.ParseConstraint(versions)
	if err != nil {
		return nil, records.Invalidf("the lock's runtime %q is not understood; lock the server again", runtime)
	}
	for _, program := range pythonCandidates() {
		output, err := ask(ctx, program, "-I", "-S", "-c", describeSelf)
		var found python
		if err == nil && json.Unmarshal(output, &found, lenient) == nil &&
			found.Markers["implementation_name"] == "cpython" && allowed.Match(found.Markers["python_full_version"]) {
			return &found, nil
		}
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("the server needs Python %s, and there is none on your PATH; "+
		"install it, as with `uv python install '%[1]s'`", versions))
}

// pythonCandidates are on the PATH, or were installed by uv.
func pythonCandidates() []string {
	programs := []string{"python3", "python"}
	for minor := newestPython; minor >= oldestPython; minor-- {
		programs = append(programs, fmt.Sprint("python3.", minor))
	}
	home, _ := os.UserHomeDir()
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	folder := cmp.Or(os.Getenv("UV_PYTHON_INSTALL_DIR"), filepath.Join(data, "uv", "python"))
	managed, _ := filepath.Glob(filepath.Join(folder, "cpython-*", "bin", "python3"))
	slices.Reverse(managed)
	return append(programs, managed...)
}

// askedPython reads --python as a range of versions, or returns "". Of a path only the version
// counts, since a program that a launch names may not run before a person has agreed.
func askedPython(request string) (string, error) {
	const form = `^(?:.*[/\\])?(?:c?python[@-]?)?(3(?:\.\d+){0,2}|[<>=~!][<>=~!,.*\d ]+)?(?:\.exe)?$`
	match := regexp.MustCompile(form).FindStringSubmatch(request)
	switch {
	case match == nil:
		return "", records.Invalidf("--python %s names no version of CPython; write it as --python 3.12", request)
	case match[1] == "" || match[1] == "3":
		return "", nil
	case match[1][0] != '3':
		return strings.ReplaceAll(match[1], " ", ""), nil
	case strings.Count(match[1], ".") == 1:
		return "==" + match[1] + ".*", nil
	}
	return "==" + match[1], nil
}
