package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records/shell"
)

// Installation is a command that does nothing but install packages from a registry and start one of their programs.
type Installation struct {
	Ecosystem Ecosystem
	// Specs are the Packages as the command spells them.
	Specs    []string
	Packages []Package
	// Program is the command to start, or "" for the package's own.
	Program   string
	Arguments []string
	// Flags are the runner's other flags, each with its values.
	Flags map[string][]string
	// For Python, With are more requirements, Python is the interpreter asked for, and Resolution
	// are the flags that choose among versions.
	With, Resolution []string
	Python           string
}

// Request is all of the command that decides which releases are installed, apart from the registry.
func (in Installation) Request() []string {
	request := slices.Concat(in.Specs, in.With, in.Resolution)
	if in.Python != "" {
		request = append(request, "--python="+in.Python)
	}
	return request
}

// Install reads a command as an Installation, or says why it is none.
func Install(command []string) (Installation, error) {
	commands, unresolved := shell.Commands(command, isRunner)
	if unresolved == "" && len(commands) == 1 && isPlainCmd(command) {
		command = commands[0]
	}
	if Parse(command).Launcher {
		return Installation{}, errors.New("its package only starts the server, whose own code lies elsewhere")
	}
	for _, r := range runners {
		if len(command) == 0 || !listed(r.programs, shell.Program(command[0])) {
			continue
		}
		if flags, words, found := r.read(command[1:]); found {
			return r.installation(flags, words)
		}
	}
	if len(Parse(command).Packages) > 0 {
		return Installation{}, errors.New("a shell or another program starts its package runner")
	}
	return Installation{}, errors.New("it installs no package from a registry")
}

// isPlainCmd matches the "cmd /c npx" that Windows clients write.
func isPlainCmd(command []string) bool {
	return len(command) > 3 && shell.Program(command[0]) == "cmd" && isRunner(shell.Program(command[2])) &&
		!strings.ContainsAny(strings.Join(command, ""), "&|")
}

func (r runner) installation(flags []commandFlag, words []string) (Installation, error) {
	in := Installation{Flags: map[string][]string{}}
	for _, flag := range flags {
		switch {
		case listed(r.lineFlags, flag.name):
			return in, errors.New("it runs a shell line")
		case listed(r.packageFlags, flag.name):
			in.Specs = append(in.Specs, flag.value)
		default:
			in.Flags[flag.name] = append(in.Flags[flag.name], flag.value)
		}
	}
	switch {
	case len(words) == 0:
		return in, errors.New("it names no program")
	case len(in.Specs) == 0:
		in.Specs = words[:1]
	default:
		in.Program = words[0]
	}
	in.Arguments = words[1:]
	in.Packages, _ = r.packages(flags, words)
	if len(in.Packages) != len(in.Specs) || slices.ContainsFunc(in.Packages, func(p Package) bool { return p.Direct }) {
		return in, errors.New("it installs from git, a URL or a folder")
	}
	if strings.Contains(strings.Join(in.Specs, " ")+in.Program, "${") {
		return in, errors.New("a variable chooses its package")
	}
	if in.Ecosystem = in.Packages[0].Ecosystem; in.Ecosystem == PyPI {
		return in.withPythonFlags(flags)
	}
	return in, nil
}

// WithVersion is a command in which one package of its Installation has another version.
func WithVersion(command []string, name, version string) ([]string, error) {
	in, err := Install(command)
	if err != nil {
		return nil, err
	}
	which := slices.IndexFunc(in.Packages, func(p Package) bool { return p.Name == name })
	if which < 0 {
		return nil, fmt.Errorf("it does not install %s", name)
	}
	spec := in.Specs[which]
	isSpec := func(word string) bool { return word == spec || strings.HasSuffix(word, "="+spec) }
	at := 1 + slices.IndexFunc(command[1:], isSpec)
	if at == 0 {
		return nil, fmt.Errorf("%s is not a word of its own", spec)
	}
	unversioned, separator := spec, "@"
	if old := in.Packages[which].Version; old != "" {
		unversioned = strings.TrimRight(strings.TrimSuffix(spec, old), "@= ")
	}
	if in.Ecosystem == PyPI && !strings.Contains(spec, "@") {
		separator = "=="
	}
	command = slices.Clone(command)
	command[at] = strings.TrimSuffix(command[at], spec) + unversioned + separator + version
	return command, nil
}
