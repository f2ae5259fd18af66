package clientconfig

import (
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// translator turns the clients' variables into templates.
type translator struct {
	source
	server, project string
	// asked are the variables that stand for values which only the client knows.
	asked    []records.SecretReference
	settings []string
}

var (
	clientVariable = regexp.MustCompile(`\$\{([A-Za-z]+:[^-}][^}]*|/|userHome|workspace\w+|pathSeparator)\}`)
	bareVariable   = regexp.MustCompile(`\$([A-Za-z_]\w*)`)
	wholeVariable  = regexp.MustCompile(`^\$\{(\w+)\}$`)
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
	if t.client == geminiCLI {
		text = bareVariable.ReplaceAllString(text, "$${$1}")
	}
	return clientVariable.ReplaceAllStringFunc(text, func(reference string) string {
		return t.variable(reference[len("${") : len(reference)-len("}")])
	})
}

func (t *translator) variable(expression string) string {
	kind, name, _ := strings.Cut(expression, ":")
	workspace := t.workspace()
	switch {
	case strings.EqualFold(kind, "env"):
		return "${" + name + "}"
	case kind == "userHome" && runtime.GOOS == "windows":
		return string(records.Variable("USERPROFILE"))
	case kind == "userHome":
		return string(records.Variable("HOME"))
	case kind == "/", kind == "pathSeparator":
		return string(filepath.Separator)
	case (expression == "workspaceFolder" || expression == "workspaceRoot") && workspace != "":
		return workspace
	case expression == "workspaceFolderBasename" && workspace != "":
		return filepath.Base(workspace)
	case kind == "command" || kind == "input" && t.inputRunsCommand(name):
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

// workspace is the project that the file belongs to, or "".
func (t *translator) workspace() string {
	if t.project != "" {
		return t.project
	}
	path, err := filepath.Abs(t.path)
	if folder := filepath.Dir(path); err == nil && slices.Contains([]string{".vscode", ".cursor"}, filepath.Base(folder)) {
		return filepath.Dir(folder)
	}
	return ""
}

func (t *translator) inputRunsCommand(id string) bool {
	inputs := slices.Concat(optional[[]jsontext.Value](t.root["inputs"]), optional[[]jsontext.Value](objectOf(t.root["mcp"])["inputs"]))
	return slices.ContainsFunc(inputs, func(value jsontext.Value) bool {
		input := objectOf(value)
		return optional[string](input["id"]) == id && optional[string](input["type"]) == "command"
	})
}
