package export

import (
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
)

// matcher is an entry of the allow and deny lists of Claude Code and Copilot. One field is set.
type matcher struct {
	URL     string   `json:"serverUrl,omitzero"`
	Command []string `json:"serverCommand,omitempty"`
	Name    string   `json:"serverName,omitzero"`
}

type serverLists struct {
	// An empty allow list admits nothing and a missing one everything, so it is always written.
	Allowed []matcher `json:"allowedMcpServers"`
	Denied  []matcher `json:"deniedMcpServers"`
}

func inexact(e entry) obstacle {
	if strings.Contains(e.launch.URL, "*") {
		return obstacle{reason: "the * in its URL would be a wildcard; register it with %2A in its place, or use gate"}
	}
	return variableIn(e, anyVariable)
}

var urlWithoutPath = regexp.MustCompile(`^([^:/?#]+://[^/?#]*)([?#].*)?$`)

// address gives a URL without a path the path "/". The request is the same, but as a rule the
// bare form would cover every path of the host.
func (e entry) address() string { return urlWithoutPath.ReplaceAllString(e.launch.URL, "$1/$2") }

// matcher falls back on the label for a launch that no rule matches exactly. That is fit only
// for a deny list, since users choose their labels.
func (e entry) matcher() matcher {
	if inexact(e).reason != "" || e.launch.String() == "" {
		return matcher{Name: e.label}
	}
	return matcher{URL: e.address(), Command: e.launch.Command}
}

func (m matcher) equal(other matcher) bool {
	return m.URL == other.URL && m.Name == other.Name && slices.Equal(m.Command, other.Command)
}

func matchers(entries []entry) []matcher {
	var list []matcher
	for _, e := range entries {
		if m := e.matcher(); !slices.ContainsFunc(list, m.equal) {
			list = append(list, m)
		}
	}
	return list
}

func isBridge(setting string) bool { return strings.Contains(setting, "mcp-remote") }

func (j *job) serverLists() (serverLists, []entry) {
	allowed, denied := j.sift(inexact)
	lists := serverLists{matchers(allowed), matchers(denied)}
	lists.Denied = append(lists.Denied, j.rejectedMatchers()...)
	for _, e := range allowed {
		j.noteNotHeld(e)
		if e.launch.Local() {
			j.notef("A command rule matches word for word. An entry that differs, as by cmd /c, npx.cmd or -y, is blocked.")
		} else if slices.ContainsFunc(e.ExecutionContext.ClientSettings, isBridge) {
			j.notef("The rule for %s is its URL, so an entry that reaches it through mcp-remote is blocked.", e.Server)
		}
		if e.address() != e.launch.URL {
			j.notef("The rule for %s is %s, as one without a path would cover the whole host. Give clients that URL.", e.Server, e.address())
		}
		if slices.ContainsFunc(lists.Denied, e.matcher().equal) {
			j.notef("%s is approved but will be blocked: a denied server has the same URL or command.", e.Server)
			j.output.Omitted = true
		}
	}
	for _, e := range denied {
		if e.matcher().Name != "" {
			j.notef("%s is denied by its label only, as no rule matches its URL or command exactly.", e.Server)
		}
	}
	if len(allowed) == 0 {
		j.notef("The allow list is empty, which blocks every server.")
	}
	return lists, allowed
}

func renderCopilot(j *job) ([]byte, error) {
	lists, _ := j.serverLists()
	return records.Encode(lists)
}

type claudeSettings struct {
	ManagedOnly bool `json:"allowManagedMcpServersOnly"`
	serverLists `json:",inline"`
	Permissions struct {
		Deny []string `json:"deny"`
	} `json:"permissions,omitzero"`
}

func renderClaudeSettings(j *job) ([]byte, error) {
	lists, allowed := j.serverLists()
	settings := claudeSettings{ManagedOnly: true, serverLists: lists}
	for _, e := range allowed {
		if e.gated {
			continue
		}
		denied := map[string]string{}
		for _, tool := range e.excludedTools() {
			name := withUnderscores(tool, "-")
			denied[name] = tool
			settings.Permissions.Deny = append(settings.Permissions.Deny, "mcp__"+e.label+"__"+name)
			j.notef("The rules that deny single tools go by label, so they bind only together with the claude-code-mcp export.")
		}
		for _, tool := range e.toolNames() {
			if twin, hidden := denied[withUnderscores(tool, "-")]; hidden {
				j.notef("The tool %s of %s is approved but will be hidden: the rule for %s matches it too.", tool, e.Server, twin)
				j.output.Omitted = true
			}
		}
	}
	return records.Encode(settings)
}
