package clientconfig

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/shell"
)

// Gate is an entry that runs "mcpadmit gate", going by its program's name. Name or Record is set, or both.
type Gate struct {
	Name   string
	Record string
	// These are "" where the entry's arguments leave them to the defaults.
	Digest   string
	Context  string
	Database string
	Sandbox  bool
}

func gateOf(launch records.Launch) *Gate {
	self, _ := os.Executable()
	if !launch.Local() || launch.Program() != "mcpadmit" && launch.Program() != shell.Program(self) {
		return nil
	}
	flags := map[string]string{}
	var positional []string
	for words := launch.Command[1:]; len(words) > 0; words = words[1:] {
		name, value, joined := strings.Cut(words[0], "=")
		switch {
		case !strings.HasPrefix(name, "-"):
			positional = append(positional, words[0])
		case joined || len(words) == 1 || strings.HasPrefix(words[1], "-"),
			slices.Contains([]string{"--", "--json", "--yes", "-y", "--sandbox"}, name):
			flags[name] = value
		default:
			words = words[1:]
			flags[name] = words[0]
		}
	}
	gate := Gate{Record: flags["--record"], Context: flags["--context"], Database: flags["--db"], Digest: flags["--digest"]}
	if value, given := flags["--sandbox"]; given {
		gate.Sandbox = value == "" || value == "true"
	}
	if len(positional) == 2 {
		gate.Name = positional[1]
	}
	if len(positional) == 0 || positional[0] != "gate" || gate.Name+gate.Record == "" {
		return nil
	}
	return &gate
}

// changesGate matches the variables that choose what a gate runs, or where it connects.
var changesGate = regexp.MustCompile(`(?i)^(PATH|PATHEXT|COMSPEC|PYTHON\w+|(HTTPS?|ALL)_PROXY|\w+_CA_BUNDLE|` +
	`(LD|DYLD|NODE|SSL_CERT|NPM_CONFIG|UV|PIP|YARN|BUN|COREPACK|DOCKER|CONTAINER|` +
	`PYENV|RBENV|VOLTA|ASDF|MISE|JAVA|DOTNET)_\w+)$`)

// gateSettings words those variables, which the record's own launch does not show.
func gateSettings(launch records.Launch) (settings []string) {
	for _, name := range sortedKeys(launch.Env) {
		if value := launch.Env[name]; changesGate.MatchString(name) && value != records.Variable(name) {
			settings = append(settings, fmt.Sprintf("The client starts the gate with %s=%s.", name, value))
		}
	}
	return settings
}
