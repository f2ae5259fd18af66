package clientconfig

import (
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mcpadmit/records"
)

// translator turns the clients' variables into templates.
type translator struct {
	*source
	server, project string
	// asked are the variables that stand for values which only the client knows.
	asked    []records.SecretReference
	settings []string
}

var (
	clientVariable   = regexp.MustCompile(`\$\{([A-Za-z]+:[^-}][^}]*|/|userHome|workspace\w+|pathSeparator|user_config\.\w+|extensionPath|CLAUDE_PLUGIN_ROOT|__dirname)\}`)
	openCodeVariable = regexp.MustCompile(`\$?\{((?:env|file):[^}]+)\}`)
	continueVariable = regexp.MustCompile(`\$\{\{\s*(secrets|inputs)\.([^\s}]+)\s*\}\}`)
	bareVariable     = regexp.MustCompile(`\$([A-Za-z_]\w*)`)
	wholeVariable    = regexp.MustCompile(`^\$\{(\w+)\}$`)
)

func (t *translator) launch(launch records.Launch) records.Launch {
	if t.client == geminiCLI {
		for name, value := range launch.Env {
			launch.Env[name] = records.Template(cmdVariable.ReplaceAllString(string(value), "$${$1}"))
		}
	}
	return rewritten(launch, t.text)
}

func (t *translator) text(text string) string {
	switch t.client {
	case geminiCLI, copilotCLI:
		text = bareVariable.ReplaceAllString(text, "$${$1}")
	case openCode:
		text = openCodeVariable.ReplaceAllString(text, "$${$1}")
	case continueDev:
		text = continueVariable.ReplaceAllString(text, "$${$1:$2}")
	}
	return clientVariable.ReplaceAllStringFunc(text, func(reference string) string {
		return t.variable(reference[len("${") : len(reference)-len("}")])
	})
}

func (t *translator) variable(expression string) string {
	kind, name, _ := strings.Cut(expression, ":")
	workspace := t.project
	switch {
	case strings.EqualFold(kind, "env"):
		return "${" + name + "}"
	case kind == "userHome" && runtime.GOOS == "windows":
		return string(records.Variable("USERPROFILE"))
	case kind == "userHome":
		return string(records.Variable("HOME"))
	case kind == "/", kind == "pathSeparator":
		return string(filepath.Separator)
	case kind == "extensionPath", kind == "CLAUDE_PLUGIN_ROOT", kind == "__dirname":
		folder, _ := filepath.Abs(filepath.Dir(t.path))
		return strings.TrimSuffix(folder, string(filepath.Separator)+".claude-plugin")
	case slices.Contains([]string{"workspaceFolder", "workspaceRoot", "workspacePath"}, expression) && workspace != "":
		return workspace
	case expression == "workspaceFolderBasename" && workspace != "":
		return filepath.Base(workspace)
	case kind == "command" || kind == "input" && t.commandInputs[name]:
		if setting := "The editor runs a command to fill in ${" + expression + "}."; !slices.Contains(t.settings, setting) {
			t.settings = append(t.settings, setting)
		}
	}
	return string(records.Variable(t.ask(expression, "the client's ${"+expression+"}")))
}

func (t *translator) ask(what, place string) string {
	name := records.SecretVariable(t.server, what)
	t.asked = append(t.asked, records.SecretReference{Variable: name, Place: place})
	return name
}

// commandInputs has the ids of VS Code's inputs that run a command.
func commandInputs(root object) map[string]bool {
	ids := map[string]bool{}
	for _, value := range slices.Concat(itemsOf(root["inputs"]), itemsOf(root.at("mcp/inputs"))) {
		if input := objectOf(value); optional[string](input["type"]) == "command" {
			ids[optional[string](input["id"])] = true
		}
	}
	return ids
}
