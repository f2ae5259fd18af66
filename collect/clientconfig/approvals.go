package clientconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/file"
)

// AllowedSetting is the client setting of a server in Gemini CLI's mcp.allowed.
const AllowedSetting = "The client auto-approves every tool (mcp.allowed)."

// approveAll are the settings, outside any entry, with which a client stops asking about every tool.
var approveAll = []struct{ path, value string }{
	{"chat.tools.autoApprove", "true"}, {"chat.tools.global.autoApprove", "true"}, // VS Code
	{"agent/always_allow_tool_actions", "true"}, {"agent/tool_permissions/default", `"allow"`}, // Zed
	{"permissions/defaultMode", `"bypassPermissions"`}, // Claude Code
	{"approval_policy", `"never"`},                     // Codex
	{"permissionMode", `"bypassPermissions"`},          // an agent of Claude Code
}

// allowLists are the settings that name tools which run unasked. The last two are Goose's.
var allowLists = []string{
	"permissions/allow", "allowedTools", "tools/allowed", "user/always_allow", "smart_approve/always_allow",
}

var pluginFile = regexp.MustCompile(`/plugins/cache/[^/]+/([^/]+)/[^/]+/`)

// approvals are what a client's settings say of its servers, outside their entries. The rules are sorted.
type approvals struct {
	all            []string
	allowedServers map[string]bool
	allow, deny    []string
	client         client
	// plugin starts the labels in Claude Code's rules for a plugin's servers.
	plugin   string
	openCode []openCodeRule
}

func (o object) at(path string) jsontext.Value {
	key, rest, nested := strings.Cut(path, "/")
	if nested {
		return objectOf(o[key]).at(rest)
	}
	return o[key]
}

func (s *source) approvalsIn(settings ...object) approvals {
	found := approvals{allowedServers: map[string]bool{}, client: s.client}
	if match := pluginFile.FindStringSubmatch(filepath.ToSlash(s.path)); match != nil {
		found.plugin = "plugin_" + match[1] + "_"
	}
	switch s.client {
	case goose:
		found.all = gooseMode(s.root)
	case openCode:
		found.openCode = openCodeRulesIn(settings)
	}
	for _, root := range settings {
		for _, setting := range approveAll {
			if string(root.at(setting.path)) == setting.value {
				found.all = append(found.all, fmt.Sprintf("The client auto-approves every tool (%s is %s).",
					strings.ReplaceAll(setting.path, "/", "."), strings.Trim(setting.value, `"`)))
			}
		}
		for _, label := range optional[[]string](root.at("mcp/allowed")) {
			found.allowedServers[label] = true
		}
		for _, path := range allowLists {
			found.allow = append(found.allow, optional[[]string](root.at(path))...)
		}
		found.allow = slices.Concat(found.allow, kiroAllowed(root["rules"]), kiroAllowed(root.at("permissions/rules")))
		found.deny = append(found.deny, optional[[]string](root.at("permissions/deny"))...)
	}
	slices.Sort(found.allow)
	slices.Sort(found.deny)
	return found
}

var notInRule = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// claudePrefix starts Claude Code's rules for a server's tools.
func (a approvals) claudePrefix(label string) string {
	return "mcp__" + notInRule.ReplaceAllString(a.plugin+label, "_") + "__"
}

// toolsIn gives the rest of each sorted rule that has the prefix. A rule for the whole server gives "*".
func toolsIn(rules []string, prefix string) (tools []string) {
	if _, whole := slices.BinarySearch(rules, strings.TrimRight(prefix, "_/")); whole {
		tools = append(tools, "*")
	}
	at, _ := slices.BinarySearch(rules, prefix)
	for ; at < len(rules) && strings.HasPrefix(rules[at], prefix); at++ {
		tools = append(tools, rules[at][len(prefix):])
	}
	return tools
}

// of words the approvals of one server.
func (a approvals) of(label string) []string {
	settings := slices.Clone(a.all)
	if a.allowedServers[label] {
		settings = append(settings, AllowedSetting)
	}
	var tools []string
	// The rules of Claude Code, Gemini CLI, Kiro and Goose.
	for _, prefix := range []string{a.claudePrefix(label), "mcp_" + label + "_", "@" + label + "/", label + "__"} {
		tools = append(tools, toolsIn(a.allow, prefix)...)
	}
	if _, all := slices.BinarySearch(a.allow, "*"); all && a.client == kiro {
		tools = append(tools, "*")
	}
	unasked := openCodeAllowed(a.openCode, label)
	return slices.Concat(settings, approving("a permission rule", tools), approving("OpenCode's permission", unasked))
}

func approving(key string, tools []string) []string {
	slices.Sort(tools)
	switch {
	case slices.Contains(tools, "*"):
		return []string{fmt.Sprintf("The client auto-approves every tool (%s).", key)}
	case len(tools) > 0:
		list := strings.Join(slices.Compact(tools), ", ")
		return []string{fmt.Sprintf("The client auto-approves these tools (%s): %s.", key, list)}
	}
	return nil
}

// settingsFiles are the other files in which the client keeps approvals for a section's servers.
func (s *source) settingsFiles(in section) []string {
	folder := filepath.Dir(s.path)
	inFolders := foldersOf(runtime.GOOS, s.home, os.Getenv)
	var own, users []string
	switch name := filepath.Base(s.path); {
	case name == "managed-mcp.json":
		own = within(folder, "managed-settings.json")
		fallthrough
	case name == ".mcp.json" || name == ".claude.json" || name == "plugin.json",
		s.client == claudeCode && filepath.Ext(name) == ".md":
		if project := s.projectOf(in); project != "" {
			own = append(own, within(project, ".claude/settings.json .claude/settings.local.json")...)
		}
		users = append(within(claudeHome(s.home, os.Getenv), "settings.json"),
			within(inFolders.claude, "managed-settings.json")...)
	case name == "mcp.json" && s.client == vsCode:
		own, users = within(folder, "settings.json"), within(inFolders.applications, "Code/User/settings.json")
	case name == "settings.json" && s.client == geminiCLI:
		users = within(s.home, ".gemini/settings.json")
	case s.client == goose:
		own = within(folder, "permission.yaml")
	case s.client == kiro:
		users = within(s.home, ".kiro/settings/permissions.yaml")
	case s.client == openCode:
		users = within(inFolders.xdg, "opencode/config.json opencode/opencode.json opencode/opencode.jsonc")
	}
	if s.home == "" {
		return own
	}
	return append(own, users...)
}

// approvalsFor reads each settings file once. One that cannot be read is a problem of this file.
func (s *source) approvalsFor(in section) approvals {
	if known, found := s.approvals[in.project]; found {
		return known
	}
	var settings []object
	for _, path := range s.settingsFiles(in) {
		if _, read := s.settings[path]; !read && s.onDisk {
			root, err := readSettings(path)
			s.settings[path] = root
			if err != nil {
				reason := fmt.Sprintf("it may auto-approve tools, and cannot be read: %v; correct it", err)
				s.problems = append(s.problems, Problem{Label: path, Reason: reason})
			}
		}
		settings = append(settings, s.settings[path])
	}
	// The file's own settings come last, as they override the user's.
	settings = append(settings, s.root)
	if in.project != "" {
		settings = append(settings, in.holder)
	}
	s.approvals[in.project] = s.approvalsIn(settings...)
	return s.approvals[in.project]
}

func readSettings(path string) (object, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrPermission) {
		return nil, err
	} else if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, nil //nolint:nilerr // There is no such file.
	}
	document, err := file.Read(path, file.Settings)
	if err != nil {
		return nil, err
	}
	text, err := textOf(document)
	if err != nil {
		return nil, err
	}
	if filepath.Ext(path) == ".yaml" {
		return parseYAML(text)
	}
	return parseJSONC(text)
}
