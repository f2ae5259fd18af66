package runner

import (
	"cmp"
	"slices"
	"strings"

	"mcpadmit/records/internal/pattern"
	"mcpadmit/records/shell"
)

const (
	// launcherPackages run a script or a command that their arguments name.
	launcherPackages = "tsx ts-node vite-node jiti bun deno node nodemon cross-env dotenv-cli @dotenvx/dotenvx " +
		"supergateway mcp-proxy @modelcontextprotocol/inspector fastmcp mcp"
	// fetchingPackages download whichever release of another server they are told to run.
	fetchingPackages = "@smithery/cli smithery @michaellatman/mcp-get mcpm"
)

var scriptName = pattern.New(`(?i)\.([cm]?[jt]s|py)(:\w+)?$`)

// readLauncher looks at what a package is given. Words are its program and that program's arguments.
func (call *Invocation) readLauncher(installed Package, words []string) {
	if listed(fetchingPackages, installed.Name) {
		call.Launcher = true
		call.Unresolved = cmp.Or(call.Unresolved, installed.Name+" fetches the server that it runs")
		return
	}
	arguments := words[min(1, len(words)):]
	isListed := listed(launcherPackages, installed.Name) && len(arguments) > 0
	// A script that comes first is run. After a flag it may be a server's configuration.
	operands := slices.DeleteFunc(slices.Clone(arguments), func(word string) bool { return word == "run" })
	call.Launcher = call.Launcher || isListed && installed.Name != "mcp" ||
		len(operands) > 0 && !strings.HasPrefix(operands[0], "-") && scriptName.MatchString(operands[0])
	for at, word := range arguments {
		program, _, isLine := strings.Cut(word, " ")
		if !isRunner(shell.Program(program)) || !isListed && (at == 0 || arguments[at-1] != "--") {
			continue
		}
		call.Launcher = true
		if isLine {
			call.include(Parse([]string{"sh", "-c", word}))
		} else {
			call.include(Parse(arguments[at:]))
		}
		return
	}
}
