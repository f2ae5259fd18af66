package source

import (
	"bufio"
	_ "embed"
	"encoding/base64"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcpadmit/records"
)

//go:embed npm_guard.mjs
var guard string

func (n *npm) start(tree string, lock records.Lock) (records.Launch, error) {
	program, err := findProgram(tree, lock, n.installation.Program)
	if err != nil {
		return records.Launch{}, err
	}
	command, err := commandFor(program)
	if err != nil {
		return records.Launch{}, err
	}
	launch := n.launch
	launch.Command = slices.Concat(command, n.installation.Arguments)
	launch.Env = map[string]records.Template{}
	for name, value := range n.launch.Env {
		if !loadsOtherCode(name) {
			launch.Env[name] = value
		}
	}
	target, err := filepath.EvalSymlinks(tree)
	if err != nil {
		return records.Launch{}, err
	}
	if above := modulesAbove(target); len(above) > 0 {
		if err := hide(above, filepath.Join(filepath.Dir(target), modules)); err != nil {
			return records.Launch{}, err
		}
		// In the environment, the guard also holds for the Node processes that the server starts.
		script := strings.Replace(guard, "TREE", base64.StdEncoding.EncodeToString([]byte(target)), 1)
		encoded := base64.StdEncoding.EncodeToString([]byte(script))
		launch.Env["NODE_OPTIONS"] = records.Template("--import=data:text/javascript;base64," + encoded)
	}
	return launch, nil
}

// loadsOtherCode reports whether a variable can make Node run code from outside the tree. The
// last kind is for npm alone, and can hold a registry's token.
func loadsOtherCode(name string) bool {
	name = strings.ToUpper(name)
	return name == "NODE_OPTIONS" || name == "NODE_PATH" || name == "NODE_COMPILE_CACHE" ||
		strings.HasPrefix(name, "NPM_CONFIG_")
}

func modulesAbove(dir string) (folders []string) {
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if _, err := os.Lstat(filepath.Join(parent, modules)); err == nil {
			folders = append(folders, filepath.Join(parent, modules))
		}
	}
	return folders
}

// hide gives each package above a tree an empty folder of its name in the nearest node_modules, where
// an import stops looking. Before 22.15, Node has no hook for the imports of a module that was require()d.
func hide(above []string, nearest string) error {
	for _, folder := range above {
		plain, _ := fs.Glob(os.DirFS(folder), "*")
		scoped, _ := fs.Glob(os.DirFS(folder), "@*/*")
		for _, name := range append(plain, scoped...) {
			if err := os.MkdirAll(filepath.Join(nearest, name), 0o700); err != nil {
				return unwritable(err)
			}
		}
	}
	return filepath.WalkDir(nearest, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // There is no such folder if there was nothing to hide.
		}
		return records.Refusedf("%s could be loaded from outside the lock, and nothing was started; "+
			"find out what wrote there, then delete %s", name, nearest)
	})
}

// findProgram chooses as npx does: the command that was named, else the package's only one, else
// the one with the package's name.
func findProgram(tree string, lock records.Lock, named string) (string, error) {
	candidates := lock.Own()
	if named != "" {
		candidates = append(candidates, lock.Packages...)
	}
	var offered []string
	for _, p := range candidates {
		folder := filepath.Join(tree, p.Path)
		data, _ := os.ReadFile(filepath.Join(folder, "package.json"))
		programs := parseManifest(data).programs()
		target := programs[named]
		if named == "" {
			target = programs[path.Base(p.Name)]
			if targets := slices.Compact(slices.Sorted(maps.Values(programs))); len(targets) == 1 {
				target = targets[0]
			}
		}
		if target != "" && parentOf(p.Path) == "" {
			return filepath.Join(folder, target), nil
		}
		if p.Own {
			offered = slices.AppendSeq(offered, maps.Keys(programs))
		}
	}
	asked := strings.Join(lock.Requested, ", ")
	if len(offered) == 0 {
		return "", records.Invalidf("%s has no command to start, as its package.json has no bin; "+
			"check the package's name", asked)
	}
	slices.Sort(offered)
	return "", records.Invalidf("cannot tell which command of %s to start; name one of %s, as in npx -p %s COMMAND",
		asked, strings.Join(slices.Compact(offered), ", "), lock.Requested[0])
}

// commandFor runs a script with node and the flags of its #! line, and anything else by itself.
func commandFor(program string) ([]string, error) {
	file, err := os.Open(program)
	if err != nil {
		return nil, records.Invalidf("the package's command %s is not in its archive, "+
			"so its install script may make it, "+
			"and a locked server runs none; %s", filepath.Base(program), orUnlocked)
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	line, _ := bufio.NewReader(io.LimitReader(file, 512)).ReadString('\n')
	var flags []string
	if interpreter, found := strings.CutPrefix(line, "#!"); found {
		fields := strings.Fields(interpreter)
		at := slices.IndexFunc(fields, func(word string) bool { return path.Base(word) == nodeRuntime })
		if at < 0 {
			return []string{program}, nil
		}
		flags = fields[at+1:]
	} else if !slices.Contains([]string{".js", ".mjs", ".cjs"}, filepath.Ext(program)) {
		return []string{program}, nil
	}
	return slices.Concat([]string{nodeRuntime, "--no-global-search-paths"}, flags, []string{program}), nil
}
