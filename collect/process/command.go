package process

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcpadmit/collect/internal/redact"
	"mcpadmit/records"
	"mcpadmit/records/runner"
	"mcpadmit/records/shell"
)

// command is a launch with its templates filled in and its program found.
type command struct {
	launch records.Launch
	// program is absolute, with its symbolic links left as they are.
	program string
	args    []string
	// wrapper goes before args. Its first word is absolute.
	wrapper []string
	env     map[string]string
	dir     string
	secrets redact.Secrets
	// A runner downloads the server. A container client has an engine run it.
	runner, container bool
	// ignoresFolder is set when a word is not to be taken for a path in dir.
	ignoresFolder bool
}

// resolve returns as much of the command as it could work out, even with an error.
func resolve(launch records.Launch, withWrapper bool) (*command, error) {
	c := &command{launch: launch, env: map[string]string{}, secrets: redact.Secrets{}}
	if !launch.Local() {
		return c, records.Invalidf("the server has no command; give one with mcpadmit edit NAME -- COMMAND")
	}
	c.runner, c.container = installs(launch.Command)
	c.inherit()

	var unset error
	expand := func(text string) string {
		expanded, err := records.Template(text).Expand(c.lookup)
		unset = cmp.Or(unset, err)
		return expanded
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		if unsetOptional(launch.Env[name]) {
			continue
		}
		c.env[variableName(name)] = expand(string(launch.Env[name]))
	}
	for _, word := range launch.Command {
		c.args = append(c.args, expand(word))
	}
	if withWrapper {
		for _, word := range launch.Sandbox.Wrapper {
			c.wrapper = append(c.wrapper, expand(word))
		}
	}
	dir, err := filepath.Abs(expand(launch.Dir))
	if unset != nil {
		return c, unset
	}
	if c.dir = dir; err != nil || !isDir(dir) {
		return c, records.Invalidf("the working directory %q does not exist; create it or edit the server", launch.Dir)
	}
	return c, c.findPrograms()
}

// installs reports whether a command is a package runner or a container client.
func installs(words []string) (isRunner, isContainer bool) {
	installed, packaged := runner.Parse(words).Package()
	image, tool := installed.Ecosystem == records.EcosystemOCI, toolName(words[0])
	// A shell that ends in a container client may run anything before it, so it stays in the sandbox.
	return packaged && !image, image && tool == "cmd" || slices.Contains([]string{"docker", "podman", "nerdctl"}, tool)
}

func (c *command) findPrograms() error {
	var err error
	written := c.launch.Command[0]
	c.program, err = c.find(c.args[0])
	// A wrapper may run the command where we cannot see, such as in a container.
	if len(c.wrapper) > 0 {
		written = c.launch.Sandbox.Wrapper[0]
		c.wrapper[0], err = c.find(c.wrapper[0])
	}
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s is not executable; make it so, or put its interpreter before it", written)
	case err != nil:
		return fmt.Errorf("cannot find the program %s; install it, or give its full path", written)
	}
	return nil
}

func (c *command) declares(name string) bool {
	_, declared := c.launch.Env[name]
	return declared
}

// lookup reads the environment and notes the value as a secret.
func (c *command) lookup(name string) (string, bool) {
	value, set := os.LookupEnv(name)
	if !slices.Contains(runtimeVariables, variableName(name)) && name != "PWD" {
		c.secrets.Add(value, string(records.Variable(name)))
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

// variableName folds case where the system does.
func variableName(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// toolName is a program's name without its folder, extension or version: python for python3.12.
func toolName(program string) string { return strings.TrimRight(shell.Program(program), "0123456789.") }

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
