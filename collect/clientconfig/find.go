package clientconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Find lists the configuration files that exist for a user and a project folder, each once.
// A client's general settings file may configure no server, and Parse then gives ErrNotConfig.
func Find(home, workingDir string) []string {
	var paths []string
	var seen []os.FileInfo
	for _, path := range slices.Concat(userFiles(runtime.GOOS, home, os.Getenv), projectFiles(workingDir)) {
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			paths, seen = append(paths, path), append(seen, info)
		}
	}
	return paths
}

func userFiles(system, home string, getenv func(string) string) []string {
	join := filepath.Join
	applications := cmp.Or(getenv("XDG_CONFIG_HOME"), join(home, ".config"))
	zedFolder, geminiFolder := join(applications, "zed"), "/etc/gemini-cli"
	switch system {
	case "darwin":
		applications = join(home, "Library", "Application Support")
		zedFolder, geminiFolder = join(home, ".config", "zed"), "/Library/Application Support/GeminiCli"
	case "windows":
		applications = cmp.Or(getenv("APPDATA"), join(home, "AppData", "Roaming"))
		zedFolder, geminiFolder = join(applications, "Zed"), join(cmp.Or(getenv("ProgramData"), `C:\ProgramData`), "gemini-cli")
	}
	files := []string{
		join(applications, "Claude", "claude_desktop_config.json"),
		join(cmp.Or(getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"),
		join(home, ".cursor", "mcp.json"),
		join(home, ".codeium", "windsurf", "mcp_config.json"),
		join(home, ".codeium", "mcp_config.json"),
		join(cmp.Or(getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json"),
		cmp.Or(getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), join(geminiFolder, "settings.json")),
		join(cmp.Or(getenv("CODEX_HOME"), join(home, ".codex")), "config.toml"),
		join(zedFolder, "settings.json"),
		cmp.Or(getenv("CLINE_MCP_SETTINGS_PATH"), join(home, ".cline", "data", "settings", "cline_mcp_settings.json")),
		join(home, ".cline", "mcp.json"),
		join(cmp.Or(getenv("COPILOT_HOME"), join(home, ".copilot")), "mcp-config.json"),
	}
	if system != "windows" {
		files = append(files, "/etc/codex/config.toml")
	}
	for _, edition := range []string{"Code", "Code - Insiders"} {
		user := join(applications, edition, "User")
		files = append(files, join(user, "mcp.json"), join(user, "settings.json"),
			join(user, "globalStorage", "saoudrizwan.claude-dev", "settings", "cline_mcp_settings.json"))
		profiles, _ := os.ReadDir(join(user, "profiles"))
		for _, profile := range profiles {
			files = append(files, join(user, "profiles", profile.Name(), "mcp.json"))
		}
	}
	return files
}

// projectFiles looks in the folder and, inside a repository, in each folder up to its root.
func projectFiles(workingDir string) []string {
	var files []string
	for _, folder := range upToRepository(workingDir) {
		for _, file := range []string{
			".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".vscode/settings.json", ".gemini/settings.json",
			".codex/config.toml", ".zed/settings.json", ".github/mcp.json",
		} {
			files = append(files, filepath.Join(folder, filepath.FromSlash(file)))
		}
	}
	return files
}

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
