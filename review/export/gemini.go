package export

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
)

type geminiLists struct {
	Allowed  []string `json:"allowed,omitzero"`
	Excluded []string `json:"excluded,omitempty"`
}

type geminiSettings struct {
	Servers map[string]clientServer `json:"mcpServers,omitzero"`
	Lists   geminiLists             `json:"mcp"`
}

// noServer fills an allow list that would be empty, which Gemini CLI takes for no limit. It is excluded
// too, as a user could give a server that label.
const noServer = "mcpadmit-no-server-is-approved"

var bareVariable = regexp.MustCompile(`\$\w`)

// siftGemini decides for both files, which must agree.
func (j *job) siftGemini() (allowed, denied []entry) {
	j.notef("Install both gemini and gemini-policy. Alone, the settings switch off tool confirmation and a user " +
		"can lift them; alone, the policy trusts whatever server has an approved label.")
	return j.sift(func(e entry) obstacle {
		isExpanded := func(text records.Template) bool { return bareVariable.MatchString(string(text)) }
		if slices.ContainsFunc(e.templates(), isExpanded) {
			return obstacle{reason: "Gemini CLI would take a $ in its launch for a variable; use gate"}
		}
		return variableIn(e, anyVariable)
	})
}

func renderGemini(j *job) ([]byte, error) {
	allowed, denied := j.siftGemini()
	settings := geminiSettings{map[string]clientServer{}, geminiLists{labels(allowed), labels(denied)}}
	if len(allowed) == 0 {
		settings.Lists = geminiLists{[]string{noServer}, append(labels(denied), noServer)}
	}
	for _, e := range allowed {
		server := j.clientServer(e)
		server.IncludeTools, server.ExcludeTools = e.toolNames(), e.geminiExclusions()
		settings.Servers[e.label] = server
		if e.launch.Local() {
			j.notef("Gemini CLI skips a system entry unless root alone can write its program "+
				"and the folders above it; check %s.", e.launch.Command[0])
		}
		if len(e.launch.Env) > 0 && !e.gated {
			j.notef("Gemini CLI drops variables that load code, such as NODE_OPTIONS; check that %s needs none.", e.Server)
		}
	}
	return records.Encode(settings)
}

// geminiExclusions names what includeTools would let in, where "drop(preview)" also stands for "drop".
func (e entry) geminiExclusions() (names []string) {
	admitted := e.toolNames()
	for _, tool := range admitted {
		for at, r := range tool {
			if r == '(' && !slices.Contains(admitted, tool[:at]) {
				names = append(names, tool[:at])
			}
		}
	}
	return lists.Union(names)
}

// renderGeminiPolicy denies every MCP tool, and has the user asked about each approved one.
func renderGeminiPolicy(j *job) ([]byte, error) {
	const rule = "[[rule]]\nmcpName = %s\ntoolName = %s\ndecision = %q\npriority = %d\n"
	allowed, _ := j.siftGemini()
	rules := []string{fmt.Sprintf(rule, `"*"`, `"*"`, "deny", 100)}
	for _, e := range allowed {
		leftOut := map[string]string{}
		for _, tool := range e.excludedTools() {
			if name, found := geminiToolName(e.label, tool); found && !e.gated {
				leftOut[name] = tool
			}
		}
		for _, tool := range e.toolNames() {
			name, found := geminiToolName(e.label, tool)
			if twin, shared := leftOut[name]; found && shared {
				j.notef("The tool %s of %s stays denied, as its rule would let in %s too; use gate.", tool, e.Server, twin)
				j.output.Omitted = true
				continue
			}
			if !found {
				j.notef("The tool %s of %s stays denied, as no rule can name it; "+
					"register the server under a shorter name.", tool, e.Server)
				j.output.Omitted = true
				continue
			}
			rules = append(rules, fmt.Sprintf(rule, tomlString(e.label), tomlString(name), "ask_user", 200))
		}
	}
	return []byte(strings.Join(rules, "\n")), nil
}

// geminiToolName is a tool's name in a rule. Rules match the name that the model sees, which is
// mcp_LABEL_TOOL with its middle cut out if it is too long.
func geminiToolName(label, tool string) (name string, found bool) {
	const longest, kept = 63, 30
	prefix := "mcp_" + label + "_"
	name = prefix + withUnderscores(tool, "-.:")
	if len(name) > longest {
		name = name[:kept] + "..." + name[len(name)-kept:]
	}
	name, found = strings.CutPrefix(name, prefix)
	return name, found && name != ""
}
