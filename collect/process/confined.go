package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"mcpadmit/collect/process/internal/grant"
	"mcpadmit/records"
)

// Protected is a file or folder that a confined server must not be able to change.
type Protected struct {
	// What is a phrase such as "the database".
	What, Path string
}

// Obstacles lists, each with its cure, why the built-in sandbox would not hold a launch to its grants.
// It starts nothing, and leaves aside whether this machine has the sandbox.
func Obstacles(launch records.Launch, protected []Protected) (obstacles []string) {
	c, _ := resolve(launch, false) // What cannot be resolved here is judged by the gate that starts it.
	// A container client behind a shell or sudo is listed in the sandbox, which does not reach its container.
	installed, _ := launch.Package()
	switch {
	case len(launch.Sandbox.Wrapper) > 0:
		obstacles = append(obstacles, "a wrapper takes its place; drop that with --wrapper ''")
	case launch.Sandbox.Off:
		obstacles = append(obstacles, "it is switched off; undo that with --no-sandbox=false")
	case c.container || installed.Ecosystem == records.EcosystemOCI:
		obstacles = append(obstacles,
			"a container engine runs the server, out of its reach; name the container instead")
	case c.runner && launch.Tree == "":
		obstacles = append(obstacles, "a package runner needs the whole network; lock the server first")
	}
	if len(launch.Sandbox.Write) == 0 {
		return obstacles
	}
	home, _ := os.UserHomeDir()
	protected = append(slices.Clip(protected), c.runtime(home)...)
	for _, written := range launch.Sandbox.Write {
		path, err := c.grantedPath(written, home)
		at := slices.IndexFunc(protected, func(p Protected) bool { return p.Path != "" && grant.Exposes(path, p.Path) })
		if err == nil && at >= 0 {
			obstacles = append(obstacles, fmt.Sprintf(
				"writing %s would let the server change %s (%s); grant another folder",
				written, protected[at].What, c.secrets.Hide(protected[at].Path)))
		}
	}
	return obstacles
}

// runtime is what runs before the server's own code: each program, its libraries, and the folders of
// the PATH in which another program of its name would be found first.
func (c *command) runtime(home string) (parts []Protected) {
	const what = "its runtime"
	self, _ := os.Executable()
	parts = append(parts, Protected{"mcpadmit itself", self})
	programs := []string{c.launch.Command[0]}
	if inner := c.innermost(); inner != nil && inner.program != "" {
		programs = append(programs, inner.program, grant.Interpreter(inner.program))
	}
	if c.runner {
		programs = append(programs, "node", "python3")
	}
	for _, name := range programs {
		program, err := c.find(name)
		if name == "" || err != nil {
			continue
		}
		parts = append(parts, Protected{what, program})
		for _, folder := range grant.Libraries(program, home) {
			parts = append(parts, Protected{what, folder})
		}
		searched := filepath.SplitList(c.env["PATH"])
		for _, folder := range searched[:slices.Index(searched, filepath.Dir(program))+1] {
			if filepath.IsAbs(folder) && name != program {
				parts = append(parts, Protected{what, filepath.Join(folder, name)})
			}
		}
	}
	return parts
}

// CanConfine says why a launch cannot be started here with Options.Confined, or is nil. It starts nothing.
func CanConfine(launch records.Launch, protected []Protected) error {
	if err := SandboxAvailable(); err != nil {
		return errNotConfined(err.Error() + "; run it on Linux, or have it approved with another sandbox")
	}
	if obstacles := Obstacles(launch, protected); len(obstacles) > 0 {
		return errNotConfined(obstacles[0])
	}
	return nil
}

func errNotConfined(reason string) error {
	return records.Refusedf("the record demands the built-in sandbox, but %s", reason)
}

// DataFolders lists where a launch seems to keep data: each folder that its arguments and variables
// name, and the folder of each such file that is not code. A file can be replaced only with its folder.
func DataFolders(launch records.Launch) (folders []string) {
	c, _ := resolve(launch, false)
	if len(c.args) == 0 {
		return nil
	}
	home, _ := os.UserHomeDir()
	for _, path := range c.namedPaths(nil) {
		if !filepath.IsAbs(path) || isScriptName(path) || path == c.script() {
			continue
		}
		if path = filepath.Clean(path); !isDir(path) {
			path = filepath.Dir(path)
		}
		if isDir(path) && !grant.Shared(path, home) && !slices.Contains(folders, path) {
			folders = append(folders, path)
		}
	}
	return folders
}
