package process

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcpadmit/records"
)

// command is a launch with its templates filled in and its program found.
type command struct {
	launch records.Launch
	// program is absolute, with its symbolic links left as they are.
	program string
	args    []string
	env     map[string]string
	dir     string
	secrets redactor
}

func resolve(launch records.Launch) (*command, error) {
	if !launch.Local() {
		return nil, records.Invalidf("the server has no command; give one with mcpadmit edit NAME -- COMMAND")
	}
	c := &command{launch: launch, secrets: redactor{}}
	c.env = c.inherited()
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		value, err := launch.Env[name].Expand(c.lookup)
		if err != nil {
			return nil, err
		}
		c.env[variableName(name)] = value
	}
	for _, word := range launch.Command {
		expanded, err := records.Template(word).Expand(c.lookup)
		if err != nil {
			return nil, err
		}
		c.args = append(c.args, expanded)
	}
	dir, err := records.Template(launch.Dir).Expand(c.lookup)
	if err != nil {
		return nil, err
	}
	if c.dir, err = filepath.Abs(dir); err != nil || !isDir(c.dir) {
		return nil, records.Invalidf("the working directory %q does not exist; create it or edit the server", launch.Dir)
	}
	if c.program, err = c.find(c.args[0]); err != nil {
		return nil, errors.New("cannot find the program " + launch.Command[0] + "; install it, or give its full path")
	}
	return c, nil
}

// lookup reads the environment and notes the value as a secret.
func (c *command) lookup(name string) (string, bool) {
	value, set := os.LookupEnv(name)
	if !slices.Contains(runtimeVariables, variableName(name)) && name != "PWD" {
		c.secrets.add(value, string(records.Variable(name)))
	}
	return value, set
}

// find searches the child's PATH and working directory, where exec.LookPath would search ours.
func (c *command) find(name string) (string, error) {
	if filepath.Base(name) != name {
		return exec.LookPath(c.absolute(name))
	}
	for _, dir := range filepath.SplitList(c.env["PATH"]) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return found, nil
		}
	}
	return "", exec.ErrNotFound
}

func (c *command) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.dir, path)
}

func (c *command) environ() []string {
	environ := make([]string, 0, len(c.env))
	for _, name := range slices.Sorted(maps.Keys(c.env)) {
		environ = append(environ, name+"="+c.env[name])
	}
	return environ
}

// variableName folds case where the system does.
func variableName(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// toolName is a program's name without its folder, extension or version: python for python3.12.
func toolName(program string) string {
	name := strings.ToLower(filepath.Base(program))
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	return strings.TrimRight(name, "0123456789.")
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
