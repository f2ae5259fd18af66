package clientconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFindListsEachExistingFileOnce(t *testing.T) {
	home := t.TempDir()
	t.Setenv("CODEX_HOME", filepath.Join(home, "codex"))
	found := []string{".cursor/mcp.json", "codex/config.toml", "codex/work.config.toml", "src/repo/sub/.vscode/mcp.json", "src/repo/.mcp.json",
		"src/repo/.continue/mcpServers/a.yaml"}
	for _, name := range append([]string{".codex/config.toml", "src/.mcp.json", "src/repo/.git/HEAD", "src/repo/.github/mcp.json/a"}, found...) {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	within := func(workingDir string) (names []string) {
		for _, path := range Find(home, filepath.Join(home, workingDir)) {
			if name, inside := strings.CutPrefix(path, home); inside {
				names = append(names, filepath.ToSlash(name)[1:])
			}
		}
		return names
	}
	if got := within("src/repo/sub"); !slices.Equal(got, found) {
		t.Errorf("in a repository: got %q", got)
	}
	if got := within("."); !slices.Equal(got, []string{found[0], found[1], found[2], ".codex/config.toml"}) {
		t.Errorf("at home: got %q", got)
	}
}

func TestEachSystemHasItsOwnFolders(t *testing.T) {
	environment := map[string]string{"XDG_CONFIG_HOME": "xdg", "APPDATA": "roaming", "COPILOT_HOME": "pilot", "CLINE_MCP_SETTINGS_PATH": "cline.json"}
	for system, want := range map[string][]string{
		"linux": {"xdg/Claude/claude_desktop_config.json", "xdg/zed/settings.json", "pilot/mcp-config.json",
			"/etc/claude-code/managed-mcp.json", "/etc/gemini-cli/system-defaults.json", "xdg/goose/config.yaml", "cline.json"},
		"darwin": {"home/Library/Application Support/Code/User/mcp.json", "home/.config/zed/settings.json", "home/.claude.json"},
		"windows": {"roaming/Claude/claude_desktop_config.json", "roaming/Zed/settings.json",
			"home/AppData/Local/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json", "home/.codeium/windsurf/mcp_config.json"},
	} {
		got := userFiles(system, "home", func(name string) string { return environment[name] })
		for _, path := range want {
			if !slices.Contains(got, filepath.FromSlash(path)) {
				t.Errorf("%s lacks %s", system, path)
			}
		}
	}
}
