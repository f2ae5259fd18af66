package clientconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Find lists the configuration files that exist for a user and a project folder, each once.
// A client's general settings file may configure no server, and Parse then gives ErrNotConfig.
// A file that may exist, in a folder that cannot be searched, is listed too.
func Find(home, workingDir string) []string {
	patterns := userFiles(runtime.GOOS, home, os.Getenv)
	for _, folder := range upToRepository(workingDir) {
		patterns = append(patterns, within(folder, projectFiles)...)
	}
	var paths []string
	var seen []os.FileInfo
	for _, path := range matching(patterns) {
		info, err := os.Stat(path)
		isSeen := func(other os.FileInfo) bool { return os.SameFile(info, other) }
		if errors.Is(err, fs.ErrPermission) {
			paths = append(paths, path)
		} else if err == nil && info.Mode().IsRegular() && !slices.ContainsFunc(seen, isSeen) {
			paths, seen = append(paths, path), append(seen, info)
		}
	}
	return paths
}

// projectFiles are patterns under a project's folder, separated by white space.
const projectFiles = `.mcp.json .cursor/mcp.json .vscode/mcp.json .vscode/settings.json *.code-workspace
	.devcontainer/devcontainer.json .devcontainer.json .gemini/settings.json .codex/config.toml .zed/settings.json
	.github/mcp.json .devin/mcp_config.json .devin/mcp_config.local.json .kiro/settings/mcp.json .kiro/agents/*.json
	.kiro/agents/*.md .claude/agents/*.md .gemini/agents/*.md .github/agents/*.md .roo/mcp.json
	.amazonq/mcp.json .amazonq/default.json .amazonq/agents/*.json .amazonq/cli-agents/*.json
	opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc .continue/mcpServers/*`

// homeFiles are the patterns under a home that no variable moves.
const homeFiles = `.cursor/mcp.json .codeium/windsurf/mcp_config.json .codeium/mcp_config.json .cline/mcp.json
	.kiro/settings/mcp.json .kiro/agents/*.json .kiro/agents/*.md
	.aws/amazonq/mcp.json .aws/amazonq/default.json .aws/amazonq/agents/*.json .aws/amazonq/cli-agents/*.json
	.continue/config.yaml .continue/config.json .continue/mcpServers/*`

func within(folder, patterns string) (paths []string) {
	for pattern := range strings.FieldsSeq(patterns) {
		paths = append(paths, filepath.Join(folder, filepath.FromSlash(pattern)))
	}
	return paths
}

// matching expands each *. The folder before it is taken as it is, since a home may have [ in its name.
func matching(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		before, _, isPattern := strings.Cut(pattern, "*")
		if !isPattern {
			paths = append(paths, pattern)
			continue
		}
		folder, _ := filepath.Split(before)
		names, _ := fs.Glob(os.DirFS(cmp.Or(folder, ".")), filepath.ToSlash(pattern[len(folder):]))
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// folders are where one system keeps the clients' files.
type folders struct {
	// applications is the system's own place for a user's settings, and xdg that of clients which ignore it.
	applications, xdg, zed, goose string
	// These are an administrator's.
	claude, gemini, openCode, codex string
}

func foldersOf(system, home string, getenv func(string) string) folders {
	join := filepath.Join
	xdg := cmp.Or(getenv("XDG_CONFIG_HOME"), join(home, ".config"))
	switch system {
	case "darwin":
		const shared = "/Library/Application Support"
		return folders{
			join(home, shared), xdg, join(home, ".config", "zed"), join(xdg, "goose"),
			shared + "/ClaudeCode", shared + "/GeminiCli", shared + "/opencode", "/etc/codex",
		}
	case "windows":
		roaming := cmp.Or(getenv("APPDATA"), join(home, "AppData", "Roaming"))
		shared := cmp.Or(getenv("ProgramData"), `C:\ProgramData`)
		return folders{
			roaming, xdg, join(roaming, "Zed"), join(roaming, "Block", "goose", "config"),
			`C:\Program Files\ClaudeCode`, join(shared, "gemini-cli"), join(shared, "opencode"),
			join(shared, "OpenAI", "Codex"),
		}
	}
	return folders{
		xdg, xdg, join(xdg, "zed"), join(xdg, "goose"),
		"/etc/claude-code", "/etc/gemini-cli", "/etc/opencode", "/etc/codex",
	}
}

// userFiles are the patterns of the files that apply in every project.
func userFiles(system, home string, getenv func(string) string) []string {
	join, in := filepath.Join, foldersOf(system, home, getenv)
	local := cmp.Or(getenv("LOCALAPPDATA"), join(home, "AppData", "Local"))
	var files []string
	for _, desktop := range []string{in.applications, join(local, "Packages", "Claude_*", "LocalCache", "Roaming")} {
		files = append(files, join(desktop, "Claude", "claude_desktop_config.json"),
			join(desktop, "Claude", "Claude Extensions", "*", "manifest.json"))
	}
	files = slices.Concat(files,
		within(cmp.Or(getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"),
		within(claudeHome(home, getenv),
			"agents/*.md plugins/cache/*/*/*/.mcp.json plugins/cache/*/*/*/.claude-plugin/plugin.json"),
		within(in.claude, "managed-mcp.json managed-settings.json managed-settings.d/*.json"),
		within(home, homeFiles),
		within(cmp.Or(getenv("GEMINI_CLI_HOME"), home),
			".gemini/settings.json .gemini/agents/*.md .gemini/extensions/*/gemini-extension.json"),
		within(cmp.Or(getenv("CODEX_HOME"), join(home, ".codex")),
			"config.toml *.config.toml managed_config.toml plugins/cache/*/*/*/.mcp.json"),
		within(in.codex, "config.toml managed_config.toml"),
		within(in.xdg, "devin/mcp_config.json opencode/opencode.json opencode/opencode.jsonc opencode/config.json"),
		within(in.openCode, "opencode.json opencode.jsonc"),
		[]string{
			cmp.Or(getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), join(in.gemini, "settings.json")),
			cmp.Or(getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), join(in.gemini, "system-defaults.json")),
			cmp.Or(getenv("CLINE_MCP_SETTINGS_PATH"), join(home, ".cline", "data", "settings", "cline_mcp_settings.json")),
			join(cmp.Or(getenv("COPILOT_HOME"), join(home, ".copilot")), "mcp-config.json"),
			join(in.applications, "devin", "mcp_config.json"), join(in.zed, "settings.json"), join(in.goose, "config.yaml"),
			getenv("OPENCODE_CONFIG"),
		})
	for _, editor := range []string{"Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"} {
		files = append(files, within(join(in.applications, editor, "User"), `mcp.json settings.json profiles/*/mcp.json
			globalStorage/*/settings/cline_mcp_settings.json globalStorage/*/settings/mcp_settings.json`)...)
	}
	return files
}

func claudeHome(home string, getenv func(string) string) string {
	return cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

// upToRepository is a folder and, inside a repository, each folder up to its root.
func upToRepository(start string) []string {
	folders := []string{start}
	for folder := start; ; folders = append(folders, folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folders
		}
		if folder == filepath.Dir(folder) {
			return folders[:1]
		}
		folder = filepath.Dir(folder)
	}
}
