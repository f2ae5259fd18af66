package process

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mcpadmit/collect/process/internal/confine"
	"mcpadmit/collect/process/internal/grant"
	"mcpadmit/records"
)

// sandbox is what a command gets under the built-in sandbox.
type sandbox struct {
	policy   confine.Policy
	withheld []string
	env      map[string]string
	// homeFiles are put in the scratch home.
	homeFiles map[string]string
	// keepsDir is set when the command needs its working directory. Otherwise it starts in its home.
	keepsDir bool
}

// SandboxAvailable says why this machine has no built-in sandbox, or is nil.
func SandboxAvailable() error { return confine.Available() }

// unconfinedBecause says why the built-in sandbox does not apply, or is "".
func (c *command) unconfinedBecause() string {
	switch {
	case len(c.launch.Sandbox.Wrapper) > 0:
		return "a wrapper command takes the sandbox's place, and mcpadmit cannot tell what it enforces"
	case c.launch.Sandbox.Off:
		return "the sandbox is switched off for this server"
	case c.container:
		return "a container engine runs the server, out of the sandbox's reach; only the command's own flags confine it"
	}
	if err := SandboxAvailable(); err != nil {
		return err.Error()
	}
	return ""
}

// hostsUnenforceable reports whether hosts were granted for a sandbox that this machine lacks.
func (c *command) hostsUnenforceable() bool {
	granted := c.launch.Sandbox
	setAside := granted.Off || granted.Network || len(granted.Wrapper) > 0 || c.container
	return len(granted.Hosts) > 0 && !setAside && SandboxAvailable() != nil
}

func (c *command) planSandbox() (*sandbox, error) {
	home, _ := os.UserHomeDir()
	box := &sandbox{env: map[string]string{}, homeFiles: map[string]string{}}
	read, write, err := c.granted(home)
	if err != nil {
		return nil, err
	}
	needs := grant.NewSet(home, c.find)
	needs.Writable = write
	needs.Program(c.program)
	box.keepsDir = c.grantNamed(needs)
	if c.launch.Dir != "" {
		box.keepsDir = needs.Named(c.dir)
	}
	// npx prefers an installed copy. Started elsewhere, it would fetch whatever has that name.
	if installed, _ := c.launch.Package(); installed.Ecosystem == records.EcosystemNPM && needs.Installed(c.dir, installed.Name) {
		box.keepsDir = true
	}
	if box.keepsDir {
		needs.VersionFiles(c.dir)
	}
	if c.runner {
		needs.Tool("node")
		needs.Tool("python3")
		box.homeFiles = c.registryFiles(home)
		for _, path := range c.certificateFiles(box.homeFiles) {
			needs.Named(path)
		}
	}
	box.homeFiles[".tool-versions"] = readFirst(filepath.Join(home, ".tool-versions"))

	maps.Copy(box.env, needs.Env)
	for name, value := range c.env {
		if !c.declares(name) {
			value = withoutCredentials(value)
		}
		box.env[name] = value
	}
	box.policy = confine.Policy{Read: append(needs.Paths(), read...), Write: write, Network: c.runner || c.launch.Sandbox.Network}
	box.policy.Egress.Secrets = c.secrets
	for _, text := range c.launch.Sandbox.Hosts {
		host, err := records.ParseHost(text)
		if err != nil {
			return nil, err
		}
		box.policy.Egress.Hosts = append(box.policy.Egress.Hosts, host)
	}
	box.withheld = slices.DeleteFunc(needs.Withheld(), func(path string) bool {
		return slices.Contains(read, path) || slices.Contains(write, path)
	})
	return box, nil
}

// grantNamed grants what the arguments and the environment name, and reports whether any of it
// is relative to the working directory.
func (c *command) grantNamed(needs *grant.Set) (relative bool) {
	words := slices.Clone(c.args[1:])
	if slices.Contains([]string{"sh", "bash", "env"}, toolName(c.program)) {
		// These run another command, perhaps written as one argument.
		inner, _ := shellquote.Split(strings.Join(words, " "))
		for _, word := range inner {
			needs.Tool(word)
		}
		words = append(words, inner...)
	}
	for name := range c.launch.Env {
		switch value := c.env[name]; {
		case slices.Contains(runtimeVariables, name):
		case c.secrets.Hide(value) == value:
			words = append(words, filepath.SplitList(value)...)
		case isFile(c.absolute(value)):
			// The consent shows a value from our environment only by its variable's name, so it
			// brings one file: never a folder, nor a script's project.
			needs.Named(c.absolute(value))
			relative = relative || !filepath.IsAbs(value)
		}
	}
	for _, word := range words {
		if _, value, found := strings.Cut(word, "="); found && !exists(c.absolute(word)) {
			word = value
		}
		word = strings.TrimPrefix(word, "file://")
		if word == "" || c.ignoresFolder && !filepath.IsAbs(word) {
			continue
		}
		if path := c.absolute(word); needs.Named(path) {
			relative = relative || !filepath.IsAbs(word)
			if c.launch.Tree == "" && isScriptName(path) && isFile(path) {
				needs.Script(path)
			}
		}
	}
	// A locked script has its tree, and must not get the project or the node_modules around that.
	if script := c.script(); script != "" && c.launch.Tree == "" {
		needs.Script(script)
		if c.pythonModule() == script {
			relative = needs.Named(c.dir)
		}
	}
	return relative
}

// granted resolves the paths that a person granted. One below a writable folder is left out: it is
// covered, unless the server has put a link to somewhere else in its place.
func (c *command) granted(home string) (read, write []string, err error) {
	if read, err = c.grantedPaths(c.launch.Sandbox.Read, home); err != nil {
		return nil, nil, err
	}
	writable, err := c.grantedPaths(c.launch.Sandbox.Write, home)
	covered := func(path string) bool { return grant.Below(path, writable) }
	return slices.DeleteFunc(read, covered), slices.DeleteFunc(slices.Clone(writable), covered), err
}

func (c *command) grantedPaths(paths []string, home string) ([]string, error) {
	var resolved []string
	for _, written := range paths {
		path, err := c.grantedPath(written, home)
		if err != nil {
			return nil, err
		}
		if !exists(path) {
			return nil, records.Invalidf("the granted path %q does not exist; create it, or grant its folder with mcpadmit edit", written)
		}
		resolved = append(resolved, path)
	}
	return resolved, nil
}

func (c *command) grantedPath(written, home string) (string, error) {
	path, err := records.Template(written).Expand(c.lookup)
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = home + path[1:]
	}
	if err == nil && path == "" {
		err = records.Invalidf("the granted path %q is empty; set its variable", written)
	}
	return c.absolute(path), err
}
