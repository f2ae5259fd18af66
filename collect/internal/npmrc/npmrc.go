// Package npmrc reads the npm configuration that applies to a launch.
package npmrc

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/file"
	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// Setting is one line of an .npmrc. Its value may hold a credential, or refer to a ${VARIABLE}.
type Setting struct{ Key, Value string }

// Config lists settings from the weakest to the strongest.
type Config []Setting

var settingLine = regexp.MustCompile(`(?m)^[ \t\x{FEFF}]*([^\s;#=]+)[ \t]*=[ \t]*(?:"(.*)"|'(.*)'|([^;#\r\n]*))`)

// Read follows npm's order: the global, user's and project's files, then our environment and the launch's.
func Read(launch records.Launch) Config {
	variables := os.Environ()
	for name, value := range launch.Env {
		variables = append(variables, name+"="+string(value))
	}
	var environment, config Config
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if key, ok := strings.CutPrefix(strings.ToLower(name), "npm_config_"); ok && value != "" {
			environment = append(environment, Setting{key, value})
		}
	}
	home, _ := os.UserHomeDir()
	node, _ := exec.LookPath("node")
	prefix := filepath.Dir(filepath.Dir(cmp.Or(node, "/usr/local/bin/node")))
	for _, path := range slices.Compact([]string{
		"/etc/npmrc",
		environment.get("globalconfig", filepath.Join(prefix, "etc", "npmrc")),
		environment.get("userconfig", filepath.Join(home, ".npmrc")),
		filepath.Join(launch.Dir, ".npmrc"),
	}) {
		content, _ := file.Read(path, file.Settings)
		for _, line := range settingLine.FindAllStringSubmatch(string(content), -1) {
			config = append(config, Setting{line[1], strings.TrimSpace(line[2] + line[3] + line[4])})
		}
	}
	return append(config, environment...)
}

func (c Config) get(key, otherwise string) string {
	for _, setting := range slices.Backward(c) {
		if strings.EqualFold(setting.Key, key) && setting.Value != "" {
			return setting.Value
		}
	}
	return otherwise
}

// Some registries take their token as a path segment.
var variableInPath = regexp.MustCompile(`://[^/]*/.*\$\{`)

// Registry is the base URL from which a package would be installed, without any credential. As in
// npm, a scope's registry outranks the general one, wherever each is set. npm is run only if
// nothing is set, to learn its built-in default.
func (c Config) Registry(ctx context.Context, wanted records.Package) (string, error) {
	scope, _, _ := strings.Cut(wanted.Name, "/")
	c = append(slices.Clip(c), Setting{"registry", wanted.Registry})
	setting := c.get(scope+":registry", c.get("registry", ""))
	if setting == "" {
		setting = builtInRegistry(ctx)
	}
	if variableInPath.MatchString(setting) {
		return "", errors.New("the npm registry's path has a variable, which may hold a credential; set MCPADMIT_NPM_URL")
	}
	expanded, err := records.Template(setting).Expand(os.LookupEnv)
	if err != nil {
		return "", err
	}
	address, err := url.Parse(expanded)
	if err != nil || address.Host == "" {
		return "", errors.New("no npm registry is configured; set MCPADMIT_NPM_URL or npm_config_registry")
	}
	return web.WithoutCredentials(*address).String(), nil
}

func builtInRegistry(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "npm", "config", "get", "registry", "--no-update-notifier")
	command.WaitDelay = time.Second
	output, _ := command.Output()
	return strings.TrimSpace(string(output))
}
