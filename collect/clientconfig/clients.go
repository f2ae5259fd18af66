package clientconfig

import (
	"bytes"
	"regexp"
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
	openCode      client = "OpenCode"
	continueDev   client = "Continue"
	goose         client = "Goose"
	kiro          client = "Kiro"
	amazonQ       client = "Amazon Q"
)

const (
	commonKey = "mcpServers"
	codexKey  = "mcp_servers"
)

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
	{windsurf, "serverUrl disabledTools url ${env:V}", `\.codeium/|windsurf|devin/|mcp_config`},
	{geminiCLI, "mcp theme security general selectedAuthType httpUrl trust includeTools excludeTools oauth url type=stdio type=http type=sse ${V} $V",
		`gemini`},
	{cline, "autoApprove transport transportType url type=stdio type=sse type=streamableHttp ${env:V}", `cline`},
	{copilotCLI, "tools url type=local type=stdio type=http type=sse ${V} $V", `\.copilot/|\.github/|mcp-config`},
}

// byPath are the clients whose files are spelt like another's.
var byPath = []struct {
	mark   string
	client client
}{
	{".kiro/", kiro}, {".roo/", "Roo Code"}, {"roo-cline/", "Roo Code"}, {".aws/amazonq/", amazonQ},
	{".amazonq/", amazonQ}, {".claude/plugins/", claudeCode}, {".claude/agents/", claudeCode},
	{".codex/plugins/", codex},
	{".continue/", continueDev}, {"opencode.json", openCode}, {"gemini-extension.json", geminiCLI},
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
	path = strings.ToLower(strings.ReplaceAll(path, `\`, "/"))
	for _, known := range byPath {
		if strings.Contains(path, known.mark) {
			return known.client
		}
	}
	if strings.Contains(optional[string](root["$schema"]), "opencode") {
		return openCode
	}
	for _, section := range sections {
		if section.client != "" {
			return section.client
		}
	}
	marks := marksOf(root, sections[0].servers)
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
