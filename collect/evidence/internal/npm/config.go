package npm

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/records"
)

// Registry finds the base URL from which a launch would install a package. As in npm, a scope's
// registry outranks the general one, wherever each is set. No credential is kept.
func Registry(ctx context.Context, launch records.Launch, wanted records.Package) (string, error) {
	layers := configuration(launch, wanted)
	keys := []string{"registry"}
	if scope, _, scoped := strings.Cut(wanted.Name, "/"); scoped {
		keys = []string{strings.ToLower(scope) + ":registry", "registry"}
	}
	for _, key := range keys {
		for _, layer := range layers {
			if layer[key] != "" {
				return expand(layer[key])
			}
		}
	}
	return askNPM(ctx, keys)
}

// configuration lists npm's sources of settings, the strongest first.
func configuration(launch records.Launch, wanted records.Package) []map[string]string {
	environment := map[string]string{}
	set := func(name, value string) {
		if key, ok := strings.CutPrefix(strings.ToLower(name), "npm_config_"); ok && value != "" {
			environment[key] = value
		}
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		set(name, value)
	}
	for name, value := range launch.Env {
		set(name, string(value))
	}
	user := environment["userconfig"]
	if home, err := os.UserHomeDir(); user == "" && err == nil {
		user = filepath.Join(home, ".npmrc")
	}
	return []map[string]string{
		{"registry": wanted.Registry}, environment,
		readSettings(filepath.Join(launch.Dir, ".npmrc")), readSettings(user), readSettings(environment["globalconfig"]),
	}
}

// readSettings keeps only the registry lines of an .npmrc, since the others hold tokens.
func readSettings(path string) map[string]string {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	settings := map[string]string{}
	for line := range strings.Lines(string(content)) {
		key, value, _ := strings.Cut(line, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		if words := strings.Fields(value); len(words) > 0 && strings.HasSuffix(key, "registry") {
			settings[key] = strings.Trim(words[0], `"'`)
		}
	}
	return settings
}

// Some registries take their token as a path segment.
var variableInPath = regexp.MustCompile(`://[^/]*/.*\$\{`)

func expand(setting string) (string, error) {
	if variableInPath.MatchString(setting) {
		return "", errors.New("the npm registry's path has a variable, which may hold a credential; set MCPADMIT_NPM_URL")
	}
	address, err := records.Template(setting).Expand(os.LookupEnv)
	return fetch.Shown(address), err
}

// askNPM learns the settings that only npm knows: its global file and its built-in default.
func askNPM(ctx context.Context, keys []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for _, key := range keys {
		command := exec.CommandContext(ctx, "npm", "config", "get", key)
		command.Env = append(os.Environ(), "npm_config_update_notifier=false")
		command.WaitDelay = time.Second
		output, err := command.Output()
		if address := strings.TrimSpace(string(output)); err == nil && strings.HasPrefix(address, "http") {
			return fetch.Shown(address), nil
		}
	}
	return "", errors.New("no npm registry is configured; set MCPADMIT_NPM_URL or npm_config_registry")
}
