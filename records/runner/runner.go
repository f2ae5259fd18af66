// Package runner recognises the packages that a command installs through npx, uvx, docker run and the like.
package runner

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"mcpadmit/records/shell"
)

// runner is a program that installs a package and starts it. Lists are separated by spaces.
type runner struct {
	// programs and verbs spell the command: any program, then any verb.
	programs string
	verbs    []string
	// valueFlags take the next word. So do the package, version and registry flags.
	valueFlags                                string
	packageFlags, versionFlags, registryFlags string
	// extraFlags take requirements to install beside the package.
	extraFlags string
	// lineFlags take a shell line, which is run in place of the package's program.
	lineFlags string
	// interspersed runners read flags after the package too, up to "--".
	interspersed bool
	parse        func(spec string) (Package, bool)
}

const (
	npmValueFlags = "-c --call -w --workspace --cache --prefix --userconfig --globalconfig --loglevel --shell " +
		"--script-shell --node-options --before --tag --proxy --https-proxy --cafile --omit --include -C --dir " +
		"--allow-build --reporter --min-release-age"
	uvValueFlags = "-w --with --with-editable --with-requirements -c --constraints -b --build-constraints --overrides " +
		"--env-file -p --python --python-platform --python-preference --extra-index-url -f --find-links " +
		"--index-strategy --keyring-provider -P --upgrade-package --resolution --prerelease --fork-strategy " +
		"--exclude-newer --exclude-newer-package --reinstall-package --link-mode -C --config-setting " +
		"--no-build-isolation-package --no-build-package --no-binary-package --cache-dir --refresh-package --color " +
		"--allow-insecure-host --directory --project --config-file --torch-backend"
	dockerValueFlags = "-a -c -e -h -H -l -m -p -u -v -w --add-host --annotation --arch --attach --authfile " +
		"--blkio-weight --blkio-weight-device --cap-add --cap-drop --cgroup-parent --cgroupns --cgroups --cidfile " +
		"--config --connection --context --cpu-period --cpu-quota --cpu-rt-period --cpu-rt-runtime --cpu-shares --cpus " +
		"--cpuset-cpus --cpuset-mems --creds --detach-keys --device --device-cgroup-rule --device-read-bps " +
		"--device-read-iops --device-write-bps --device-write-iops --dns --dns-option --dns-search --domainname " +
		"--entrypoint --env --env-file --expose --gidmap --gpus --group-add --health-cmd --health-interval " +
		"--health-retries --health-start-interval --health-start-period --health-timeout --host --hostname --ip --ip6 " +
		"--ipc --isolation --kernel-memory --label --label-file --link --link-local-ip --log-driver --log-level " +
		"--log-opt --mac-address --memory --memory-reservation --memory-swap --memory-swappiness --mount --name --net " +
		"--network --network-alias --oom-score-adj --os --pid --pids-limit --platform --pod --publish --pull --restart " +
		"--runtime --secret --security-opt --shm-size --stop-signal --stop-timeout --storage-opt --sysctl --timeout " +
		"--tmpfs --tz --uidmap --ulimit --umask --user --userns --uts --volume --volume-driver --volumes-from --workdir"
	dnxValueFlags = "--configfile --add-source -v --verbosity"
	uvIndexFlags  = "-i --index-url --default-index --index"
)

var runners = []runner{
	{programs: "npx pnpx bunx", valueFlags: npmValueFlags, lineFlags: "-c --call", packageFlags: "-p --package", registryFlags: "--registry", parse: npmSpec},
	{programs: "npm", verbs: []string{"exec", "x"}, valueFlags: npmValueFlags, lineFlags: "-c --call", packageFlags: "-p --package", registryFlags: "--registry", interspersed: true, parse: npmSpec},
	{programs: "pnpm yarn bun", verbs: []string{"dlx", "x"}, valueFlags: npmValueFlags, lineFlags: "-c --call", packageFlags: "-p --package", registryFlags: "--registry", parse: npmSpec},
	{programs: "uvx", valueFlags: uvValueFlags, packageFlags: "--from", extraFlags: "-w --with", registryFlags: uvIndexFlags, parse: pythonSpec},
	{programs: "uv", verbs: []string{"tool run", "tool uvx"}, valueFlags: uvValueFlags, packageFlags: "--from", extraFlags: "-w --with", registryFlags: uvIndexFlags, parse: pythonSpec},
	{programs: "pipx", verbs: []string{"run"}, valueFlags: "--python --pip-args --with", packageFlags: "--spec", extraFlags: "--with", registryFlags: "-i --index-url", parse: pythonSpec},
	{programs: "dnx", valueFlags: dnxValueFlags, versionFlags: "--version", registryFlags: "--source", interspersed: true, parse: nugetSpec},
	{programs: "dotnet", verbs: []string{"dnx", "tool exec"}, valueFlags: dnxValueFlags, versionFlags: "--version", registryFlags: "--source", interspersed: true, parse: nugetSpec},
	{programs: "docker podman", verbs: []string{"run", "container run"}, valueFlags: dockerValueFlags, parse: imageSpec},
}

// Invocation is a command, read past its shells, launchers and runners.
type Invocation struct {
	// Packages are those of every command that it runs.
	Packages []Package
	// Extras are installed beside those, as by uvx --with.
	Extras []Package
	// Unresolved says why the programs that it starts are not all known, or is "".
	Unresolved string
	// Launcher is set if a package only starts the server, whose own code lies elsewhere.
	Launcher bool
	// Wrapped is set if a program that we do not know is given the runner after "--".
	Wrapped bool
	// These are of the last command.
	program   string
	arguments []string
}

// Parse reads a command.
func Parse(command []string) Invocation {
	commands, unresolved := shell.Commands(command, isRunner)
	call := Invocation{Unresolved: unresolved}
	for _, words := range commands {
		before := len(call.Packages)
		call.read(words)
		// Beside another program, one that is no package may install or start anything.
		if len(call.Packages) == before && len(commands) > 1 {
			call.Unresolved = cmp.Or(call.Unresolved, "it starts "+words[0]+" and another program")
		}
	}
	return call
}

func isRunner(program string) bool {
	return slices.ContainsFunc(runners, func(r runner) bool { return listed(r.programs, program) })
}

func (call *Invocation) read(command []string) {
	call.program, call.arguments = shell.Program(command[0]), command[1:]
	for _, r := range runners {
		if !listed(r.programs, call.program) {
			continue
		}
		if flags, words, found := r.read(command[1:]); found {
			packages, inner := r.packages(flags, words)
			call.Packages, call.arguments = append(call.Packages, packages...), words[min(1, len(words)):]
			call.Extras = append(call.Extras, r.extras(flags, packages)...)
			behind := Parse(inner)
			call.include(behind)
			if len(packages) > 0 && len(behind.Packages) == 0 {
				call.readLauncher(packages[0], words)
			}
			return
		}
	}
	// A secrets manager or a version manager takes the real command after "--".
	if at := slices.Index(command, "--") + 1; at > 0 && at < len(command) && isRunner(shell.Program(command[at])) {
		call.include(Parse(command[at:]))
		call.Wrapped = true
	} else if inner, found := Parse(wrapped(command)).Package(); found && !inner.Exact {
		// The program may not run it, so the package is not taken for the server's.
		call.Unresolved = cmp.Or(call.Unresolved, command[0]+" is given a command that may install any release of "+inner.Name)
	}
}

// wrapped finds a runner or a shell among a program's arguments, as a tracer or ssh has. A word after a
// long flag is taken for that flag's value.
func wrapped(command []string) []string {
	starts := func(word string) bool { return isRunner(shell.Program(word)) || shell.IsShell(shell.Program(word)) }
	for at := 1; at < len(command); at++ {
		switch first, _, _ := strings.Cut(command[at], " "); {
		case strings.HasPrefix(command[at-1], "--") && command[at-1] != "--":
		case starts(command[at]):
			return command[at:]
		case starts(first):
			return []string{"sh", "-c", command[at]}
		}
	}
	return nil
}

func (call *Invocation) include(inner Invocation) {
	call.Packages = append(call.Packages, inner.Packages...)
	call.Extras = append(call.Extras, inner.Extras...)
	call.Unresolved = cmp.Or(call.Unresolved, inner.Unresolved)
	call.Launcher = call.Launcher || inner.Launcher
}

// Package is the first package that is not exact, or else the first. None is exact if the command is unresolved.
func (call Invocation) Package() (Package, bool) {
	if len(call.Packages) == 0 {
		return Package{}, false
	}
	found := call.Packages[max(0, slices.IndexFunc(call.Packages, func(p Package) bool { return !p.Exact }))]
	found.Exact = found.Exact && call.Unresolved == ""
	return found, true
}

// BridgeURL is the remote endpoint that mcp-remote relays to, if that is what the command runs.
func (call Invocation) BridgeURL() (string, bool) {
	const bridge = "mcp-remote"
	if call.program != bridge && !slices.ContainsFunc(call.Packages, func(p Package) bool {
		return p.Ecosystem == NPM && p.Name == bridge
	}) {
		return "", false
	}
	// The bridge takes its first positional argument, so a flag's value must not pass for it.
	_, rest := readFlags(call.arguments, "--header --header-file --transport --host --resource --ignore-tool "+
		"--auth-timeout --static-oauth-client-metadata --static-oauth-client-info")
	if len(rest) == 0 || !strings.Contains(rest[0], "://") && !strings.HasPrefix(rest[0], "${") {
		return "", false
	}
	return rest[0], true
}

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

type commandFlag struct{ name, value string }

// read separates the runner's flags from the words that follow, if the verb is this runner's.
func (r runner) read(words []string) (flags []commandFlag, rest []string, found bool) {
	valueFlags := strings.Join([]string{r.valueFlags, r.packageFlags, r.versionFlags, r.registryFlags}, " ")
	flags, rest = readFlags(words, valueFlags)
	found = len(r.verbs) == 0
	for _, verb := range r.verbs {
		if parts := strings.Fields(verb); !found && slices.Equal(parts, rest[:min(len(parts), len(rest))]) {
			more, after := readFlags(rest[len(parts):], valueFlags)
			flags, rest, found = append(flags, more...), after, true
		}
	}
	if r.interspersed && len(rest) > 0 && !slices.Contains(words[:len(words)-len(rest)], "--") {
		more, after := readFlags(rest[1:], valueFlags)
		flags, rest = append(flags, more...), append([]string{rest[0]}, after...)
	}
	return flags, rest, found
}

// readFlags reads up to the first word that is no flag, or to "--".
func readFlags(words []string, valueFlags string) (flags []commandFlag, rest []string) {
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		name, value, joined := strings.Cut(words[0], "=")
		words = words[1:]
		if name == "--" {
			break
		}
		// In a cluster such as -ie, only the last letter can take the next word.
		if len(name) == 3 && name[1] != '-' {
			name = "-" + name[2:]
		}
		if !joined && len(words) > 0 && listed(valueFlags, name) {
			value, words = words[0], words[1:]
		}
		flags = append(flags, commandFlag{name, value})
	}
	return flags, words
}

// packages also gives the command that the runner starts, where that is not simply the package.
func (r runner) packages(flags []commandFlag, words []string) (packages []Package, inner []string) {
	var specs []string
	var version, registry string
	for _, flag := range flags {
		switch {
		case listed(r.packageFlags, flag.name):
			specs = append(specs, flag.value)
		case listed(r.lineFlags, flag.name):
			inner = []string{"sh", "-c", flag.value}
		case listed(r.versionFlags, flag.name):
			version = "@" + flag.value
		case listed(r.registryFlags, flag.name):
			registry = withoutCredential(flag.value)
		}
	}
	if len(words) > 0 && len(specs) == 0 {
		specs = []string{words[0] + version}
	} else if inner == nil {
		inner = words
	}
	for _, spec := range specs {
		if parsed, ok := r.parse(spec); ok {
			parsed.Registry = registry
			packages = append(packages, parsed)
		}
	}
	return packages, inner
}

func withoutCredential(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return address[strings.LastIndex(address, "@")+1:]
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}
