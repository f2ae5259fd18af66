package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review/internal/lists"
)

// codexTable is written here and not by the TOML library, which has no way to escape hidden characters.
type codexTable struct {
	text strings.Builder
	// obstacle is set when a value is built from variables in a way that Codex cannot express.
	obstacle obstacle
}

func renderCodex(j *job) ([]byte, error) {
	allowed, denied := j.sift(func(e entry) obstacle {
		if e.usesSSE() {
			return obstacle{reason: "it speaks only the older SSE transport, which Codex does not; use gate"}
		}
		return cmp.Or(variableIn(e, bracedVariable), allowedTable(e).obstacle)
	})
	var tables []string
	for _, e := range allowed {
		j.noteSignIn(e)
		tables = append(tables, allowedTable(e).text.String())
	}
	tables = append(tables, lists.Map(denied, disabledTable)...)
	return []byte(cmp.Or(strings.Join(tables, "\n"), "[mcp_servers]\n")), nil
}

func launchTable(e entry) *codexTable {
	var table codexTable
	fmt.Fprintf(&table.text, "[mcp_servers.%s]\n", e.label)
	if e.launch.Local() {
		table.set("command", tomlString(e.launch.Command[0]))
		table.set("args", tomlArray(e.launch.Command[1:]))
	} else {
		table.set("url", tomlString(e.launch.URL))
	}
	return &table
}

func disabledTable(e entry) string {
	table := launchTable(e)
	table.set("enabled", "false")
	return table.text.String()
}

func allowedTable(e entry) *codexTable {
	table := launchTable(e)
	if e.launch.Local() {
		table.setEnvironment(e.launch)
	} else {
		table.setHeaders(e.headers())
	}
	table.set("enabled_tools", tomlArray(e.toolNames()))
	return table
}

func (t *codexTable) set(key, value string) { fmt.Fprintf(&t.text, "%s = %s\n", key, value) }

func (t *codexTable) setPairs(key string, pairs []string) {
	if len(pairs) > 0 {
		t.set(key, "{ "+strings.Join(pairs, ", ")+" }")
	}
}

func (t *codexTable) cannotBuild(name string) {
	t.obstacle = obstacle{reason: "Codex cannot build the value of " + name + " from variables; use gate"}
}

func (t *codexTable) setEnvironment(launch records.Launch) {
	var literal, passed []string
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		switch value := launch.Env[name]; {
		case len(value.Variables()) == 0:
			literal = append(literal, tomlPair(name, string(value)))
		case value == records.Variable(name), value == records.Variable(name+":-"):
			passed = append(passed, name)
		default:
			t.cannotBuild(name)
		}
	}
	if launch.Dir != "" {
		t.set("cwd", tomlString(launch.Dir))
	}
	t.setPairs("env", literal)
	if len(passed) > 0 {
		t.set("env_vars", tomlArray(passed))
	}
}

func (t *codexTable) setHeaders(headers map[string]records.Template) {
	var literal, named []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := headers[name]
		switch variables := value.Variables(); {
		case len(variables) == 0:
			literal = append(literal, tomlPair(name, string(value)))
		case value == records.Variable(variables[0]):
			named = append(named, tomlPair(name, variables[0]))
		case strings.EqualFold(name, "Authorization") && value == "Bearer "+records.Variable(variables[0]):
			t.set("bearer_token_env_var", tomlString(variables[0]))
		default:
			t.cannotBuild(name)
		}
	}
	t.setPairs("http_headers", literal)
	t.setPairs("env_http_headers", named)
}

func tomlPair(key, value string) string { return tomlString(key) + " = " + tomlString(value) }

func tomlArray(items []string) string {
	return "[" + strings.Join(lists.Map(items, tomlString), ", ") + "]"
}

func tomlString(text string) string { return quote(text, '"') }

// quote writes a string literal with the escapes that TOML and Google's CEL share.
func quote(text string, mark rune) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r != '\n' && !safe.IsHidden(r):
			quoted.WriteRune(r)
		case r > 0xFFFF:
			fmt.Fprintf(&quoted, `\U%08X`, r)
		default:
			fmt.Fprintf(&quoted, `\u%04X`, r)
		}
	}
	return string(mark) + quoted.String() + string(mark)
}
