package clientconfig

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

type client string

const (
	claudeDesktop client = "Claude Desktop"
	claudeCode    client = "Claude Code"
	cursor        client = "Cursor"
	vsCode        client = "VS Code"
	windsurf      client = "Windsurf"
	geminiCLI     client = "Gemini CLI"
	codex         client = "Codex"
	zed           client = "Zed"
	cline         client = "Cline"
	copilotCLI    client = "Copilot CLI"
)

const (
	commonKey = "mcpServers"
	codexKey  = "mcp_servers"
)

// section is one map from labels to entries.
type section struct {
	servers object
	// client is set where the map's key is one client's own.
	client  client
	project string
	// off lists the labels that are switched off outside their entries.
	off []string
}

func sectionsOf(root object) ([]section, error) {
	var sections []section
	for _, place := range []struct {
		holder object
		key    string
		client client
	}{
		{root, commonKey, ""},
		{root, codexKey, codex},
		{root, "context_servers", zed},
		{root, "servers", vsCode},
		{root, "mcp.servers", vsCode},
		{objectOf(root["mcp"]), "servers", vsCode},
		{objectOf(objectOf(objectOf(root["customizations"])["vscode"])["mcp"]), "servers", vsCode},
	} {
		value, found := place.holder[place.key]
		servers := objectOf(value)
		switch {
		case found && value == nil:
			return nil, fmt.Errorf("it has %q twice; merge the two", place.key)
		case servers != nil:
			sections = append(sections, section{servers: servers, client: place.client, off: switchedOff(root, servers)})
		// A list under "servers" belongs to some other format, such as our own list --json.
		case found && place.client != vsCode && value.Kind() != 'n':
			return nil, fmt.Errorf("its %q is not an object; write it as a map from names to servers", place.key)
		}
	}
	projects := objectOf(root["projects"])
	for _, folder := range projects.keys() {
		project := objectOf(projects[folder])
		if projects[folder] == nil || project.has(commonKey) && project[commonKey] == nil {
			return nil, fmt.Errorf("it has the project %q, or its servers, twice; merge the two", folder)
		}
		if servers := objectOf(project[commonKey]); servers != nil {
			sections = append(sections, section{servers, claudeCode, folder, switchedOff(project, servers)})
		}
	}
	if len(sections) == 0 && isBareMap(root) {
		sections = append(sections, section{servers: root, client: copilotCLI})
	}
	return sections, nil
}

// isBareMap recognises Copilot CLI's project file, which has labels at its top level.
func isBareMap(root object) bool {
	connects := false
	for key, value := range root {
		entry := objectOf(value)
		if entry == nil && key != "$schema" {
			return false
		}
		connects = connects || entry.has("command") || entry.has("url")
	}
	delete(root, "$schema")
	return connects
}

func switchedOff(settings, servers object) []string {
	gemini := objectOf(settings["mcp"])
	off := slices.Concat(optional[[]string](settings["disabledMcpServers"]), optional[[]string](gemini["excluded"]))
	if allowed := optional[[]string](gemini["allowed"]); len(allowed) > 0 {
		off = append(off, slices.DeleteFunc(servers.keys(), func(label string) bool { return slices.Contains(allowed, label) })...)
	}
	return off
}

// lookalikes share the key mcpServers. Each is known by the marks that it can have; where marks
// and path leave a tie, the first wins.
var lookalikes = []struct {
	client client
	// marks are keys of the top level or of an entry, type=VALUE, or a variable syntax. Keys that
	// people paste into any client's file, such as cwd, timeout and disabled, are no marks.
	marks string
	// path is a regular expression, compiled on use to keep start-up short.
	path string
}{
	{claudeDesktop, "globalShortcut preferences isUsingBuiltInNodeForMcp", `claude_desktop`},
	{claudeCode, "numStartups userID projects headersHelper alwaysLoad oauth url type=stdio type=http type=streamable-http type=sse type=ws ${V}",
		`(^|/)\.(claude|mcp)\.json$`},
	{cursor, "envFile auth url type=stdio type=http type=sse ${env:V} ${workspaceFolder}", `\.cursor/`},
	{windsurf, "serverUrl disabledTools url ${env:V}", `\.codeium/|windsurf|mcp_config`},
	{geminiCLI, "mcp theme security general selectedAuthType httpUrl trust includeTools excludeTools oauth url type=stdio type=http type=sse ${V} $V",
		`gemini`},
	{cline, "autoApprove transport transportType url type=stdio type=sse type=streamableHttp ${env:V}", `cline`},
	{copilotCLI, "tools url type=local type=stdio type=http type=sse ${V}", `\.copilot/|\.github/|mcp-config`},
}

var variableMarks = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"${V}":               regexp.MustCompile(`\$\{[A-Z_][A-Z0-9_]*(:-[^}]*)?\}`),
		"$V":                 regexp.MustCompile(`:\s*"(Bearer )?(\$[A-Z_][A-Z0-9_]*|%[A-Z_][A-Z0-9_]*%)"`),
		"${env:V}":           regexp.MustCompile(`\$\{env:`),
		"${workspaceFolder}": regexp.MustCompile(`\$\{(workspaceFolder|userHome)`),
	}
})

func identify(path string, root object, sections []section) client {
	for _, section := range sections {
		if section.client != "" {
			return section.client
		}
	}
	marks := marksOf(root, sections[0].servers)
	path = strings.ToLower(strings.ReplaceAll(path, `\`, "/"))
	best, bestScore := claudeDesktop, 0
	for _, candidate := range lookalikes {
		score := 0
		for mark := range strings.FieldsSeq(candidate.marks) {
			if marks[mark] {
				score += 2
			}
		}
		if regexp.MustCompile(candidate.path).MatchString(path) {
			score++
		}
		if score > bestScore {
			best, bestScore = candidate.client, score
		}
	}
	return best
}

func marksOf(root, servers object) map[string]bool {
	marks := map[string]bool{}
	for key := range root {
		marks[key] = true
	}
	for _, value := range servers {
		entry := objectOf(value)
		for key := range entry {
			marks[key] = true
		}
		marks["type="+optional[string](entry["type"])] = true
		// Escapes must not hide a mark. The bridge expands variables itself, for any client.
		if value = value.Clone(); value.Canonicalize() != nil || bytes.Contains(value, []byte("mcp-remote")) {
			continue
		}
		for mark, pattern := range variableMarks() {
			marks[mark] = marks[mark] || pattern.Match(value)
		}
	}
	return marks
}
