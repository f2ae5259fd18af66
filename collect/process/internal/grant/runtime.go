package grant

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// prefixParts are the code in an installation. ~/.local and ~/.cargo keep private things beside them.
	prefixParts    = "bin lib lib64 libexec include conf ssl"
	projectMarkers = "package.json pyproject.toml setup.py requirements.txt deno.json Gemfile composer.json"
	versionFiles   = ".python-version .node-version .nvmrc .ruby-version .tool-versions"
	maxLinks       = 40
)

// Tool grants a program on the PATH, if it is there.
func (s *Set) Tool(name string) {
	if path, err := s.find(name); err == nil {
		s.Program(path)
	}
}

// Program grants an executable, the installation at each of its links, and its interpreter.
func (s *Set) Program(path string) {
	if s.followed[path] {
		return
	}
	s.followed[path] = true
	for range maxLinks {
		path = filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
		s.installation(filepath.Dir(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	s.Named(path)
	if strings.HasPrefix(filepath.Base(path), "python") && exists(filepath.Join(s.home, ".local", "lib")) {
		// Where "pip install --user" puts packages.
		s.Env["PYTHONUSERBASE"] = filepath.Join(s.home, ".local")
		s.addChildren(s.home, ".local/lib")
	}
	if interpreter := Interpreter(path); interpreter != "" {
		s.interpreted(path, interpreter)
	}
}

func (s *Set) interpreted(script, interpreter string) {
	s.Tool(interpreter)
	if name := filepath.Base(interpreter); name == "sh" || name == "bash" {
		// A shell script in front of a server is a shim for one of these.
		s.Tool("node")
		s.Tool("python3")
	}
	s.Script(script)
}

// installation grants what belongs with the programs in a folder.
func (s *Set) installation(folder string) {
	if strings.Contains(folder, "node_modules") {
		s.modulesAbove(folder)
	}
	prefix := filepath.Dir(folder)
	if cellar, _, found := strings.Cut(folder, "/Cellar/"); found {
		s.addChildren(cellar, "Cellar opt lib etc/openssl@3 etc/ca-certificates")
	}
	switch name := filepath.Base(folder); {
	case name == "shims" || name == "bin" && filepath.Base(prefix) == ".volta":
		s.versionManager(prefix)
	case name != "bin":
	case exists(filepath.Join(prefix, "pyvenv.cfg")):
		s.virtualEnvironment(prefix)
	case exists(filepath.Join(prefix, "conda-meta")):
		s.add(prefix)
	case prefix == s.home:
		s.add(folder)
	default:
		s.addChildren(prefix, prefixParts)
	}
}

func (s *Set) versionManager(root string) {
	s.add(root)
	variables := map[string]string{
		"pyenv": "PYENV_ROOT", "rbenv": "RBENV_ROOT", "volta": "VOLTA_HOME", "asdf": "ASDF_DATA_DIR", "mise": "MISE_DATA_DIR",
	}
	if name, known := variables[strings.TrimPrefix(filepath.Base(root), ".")]; known {
		s.Env[name] = root
	}
}

func (s *Set) virtualEnvironment(root string) {
	s.add(root)
	// An editable install leaves the code in the project.
	if project := filepath.Dir(root); isProject(project) && !s.shared(project) {
		s.add(project)
	}
	for line := range strings.Lines(head(filepath.Join(root, "pyvenv.cfg"))) {
		if key, base, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			s.addChildren(filepath.Dir(strings.TrimSpace(base)), prefixParts)
		}
	}
}

// modulesAbove grants every node_modules that Node would search from a folder.
func (s *Set) modulesAbove(folder string) {
	for _, above := range ancestors(folder) {
		s.addChildren(above, "node_modules package.json")
	}
}

// Installed grants an npm package or command that is installed for a working directory, if it is.
func (s *Set) Installed(dir, name string) bool {
	found := slices.ContainsFunc(ancestors(dir), func(above string) bool {
		return exists(filepath.Join(above, "node_modules", name)) || exists(filepath.Join(above, "node_modules", ".bin", name))
	})
	if found {
		s.modulesAbove(dir)
	}
	return found
}

// Script grants a file of code together with its project: the nearest folder above it with a
// manifest, or else its own folder.
func (s *Set) Script(path string) {
	s.Named(path)
	folder := filepath.Dir(path)
	if !Below(path, s.Writable) {
		folder = filepath.Dir(realPath(path))
	}
	s.modulesAbove(folder)
	project := folder
	for _, above := range ancestors(folder) {
		if s.shared(above) {
			break
		}
		if isProject(above) {
			project = above
			break
		}
	}
	if !s.shared(project) {
		s.add(project)
	}
	if python := filepath.Join(project, ".venv", "bin", "python"); exists(python) && !Below(python, s.Writable) {
		s.Program(python)
	}
}

// VersionFiles grants the files by which a version manager picks a runtime for a working directory.
func (s *Set) VersionFiles(dir string) {
	for _, above := range ancestors(dir) {
		s.addChildren(above, versionFiles)
	}
}

func isProject(folder string) bool {
	return slices.ContainsFunc(strings.Fields(projectMarkers), func(name string) bool { return exists(filepath.Join(folder, name)) })
}

// Interpreter is the interpreter that a file asks for, looking through env, or "".
func Interpreter(path string) string {
	line, found := strings.CutPrefix(head(path), "#!")
	if !found {
		return ""
	}
	line, _, _ = strings.Cut(line, "\n")
	for word := range strings.FieldsSeq(line) {
		if filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

func head(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // It was only read.
	start, _ := io.ReadAll(io.LimitReader(file, 1024))
	return string(start)
}
