package clientconfig

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcpadmit/records"
)

// plainBridge matches the words that start the published mcp-remote and nothing else. With another
// registry, a second package or a script, what runs is not known to be a mere relay.
var plainBridge = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((npx|pnpx|bunx|(pnpm|yarn) dlx|npm exec)( (-y|--yes|-q|--quiet|--silent|--))* )?mcp-remote(@[\w.^~-]+)?$`)
})

// withoutBridge turns a launch of mcp-remote into the remote server that it relays to. The bridge
// still runs on the client's machine, which the returned setting says.
func withoutBridge(launch records.Launch, serverName string) (records.Launch, []string) {
	url, bridged := launch.BridgeURL()
	if !bridged {
		return launch, nil
	}
	words := append([]string{launch.Program()}, launch.Command[1:]...)
	end := 1 + slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "mcp-remote") })
	if !plainBridge().MatchString(strings.Join(words[:end], " ")) {
		return launch, nil
	}
	unused := maps.Clone(launch.Env)
	// The bridge fills in ${NAME} from the environment that the entry gives it.
	fill := func(text string) string {
		for _, name := range records.Template(text).Variables() {
			if value, set := launch.Env[name]; set {
				text = strings.ReplaceAll(text, string(records.Variable(name)), string(value))
				delete(unused, name)
			}
		}
		return text
	}
	remote := records.Launch{URL: fill(url), Headers: map[string]records.Template{}}
	for i := end; i+1 < len(words); i++ {
		if name, value, isHeader := strings.Cut(words[i+1], ":"); words[i] == "--header" && isHeader {
			remote.Headers[strings.TrimSpace(name)] = records.Template(fill(strings.TrimSpace(value)))
		} else if words[i] == "--transport" && words[i+1] == "sse-only" {
			remote.Transport = records.TransportSSE
		}
	}
	setting := fmt.Sprintf("The client reaches it through %s, a bridge that runs on the user's machine", words[end-1])
	if len(unused) > 0 {
		environment, _ := records.Launch{Env: unused}.WithoutSecrets(serverName)
		var assignments []string
		for _, name := range sortedKeys(environment.Env) {
			assignments = append(assignments, name+"="+string(environment.Env[name]))
		}
		setting += " with " + strings.Join(assignments, " ")
	}
	return remote, []string{setting + "."}
}
