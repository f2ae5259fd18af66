package export

import (
	"strings"

	"mcpadmit/records"
)

// foundryTool is an element of a Foundry agent's definition.tools.
type foundryTool struct {
	Type            string            `json:"type"`
	Label           string            `json:"server_label"`
	URL             string            `json:"server_url"`
	AllowedTools    []string          `json:"allowed_tools"`
	RequireApproval string            `json:"require_approval"`
	Connection      string            `json:"project_connection_id,omitzero"`
	Headers         map[string]string `json:"headers,omitempty"`
}

func renderFoundry(j *job) ([]byte, error) {
	allowed, _ := j.sift(remoteWithTools)
	if j.options.ConnectionID != "" && len(allowed) > 1 {
		return nil, records.Invalidf("one project connection would send its credential to %d servers; name one server and one context", len(allowed))
	}
	var tools []foundryTool
	for _, e := range allowed {
		literal, variable := e.splitHeaders()
		tools = append(tools, foundryTool{"mcp", e.label, e.launch.URL, e.toolNames(), "always", j.options.ConnectionID, literal})
		j.noteSignIn(e)
		if len(variable) > 0 {
			j.notef("The project connection of %s must supply these headers: %s.", e.label, strings.Join(variable, ", "))
		}
		if e.needsCredential() && j.options.ConnectionID == "" {
			j.notef("%s needs a credential. Give its project connection, or add project_connection_id yourself.", e.label)
		}
	}
	return oneOrMany(j, "tools", tools)
}
