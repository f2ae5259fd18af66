package export

import (
	"net/url"
	"slices"
	"strings"

	"mcpadmit/records"
)

// foundryTool is an element of a Foundry agent's definition.tools.
type foundryTool struct {
	Type            string   `json:"type"`
	Label           string   `json:"server_label"`
	URL             string   `json:"server_url"`
	AllowedTools    []string `json:"allowed_tools"`
	RequireApproval string   `json:"require_approval"`
	Connection      string   `json:"project_connection_id,omitzero"`
}

func renderFoundry(j *job) ([]byte, error) {
	allowed, _ := j.sift(remoteWithTools)
	if j.options.ConnectionID != "" && len(allowed) > 1 {
		return nil, records.Invalidf("one project connection would send its credential to %d servers; name one server and one context", len(allowed))
	}
	var tools []foundryTool
	for _, e := range allowed {
		tools = append(tools, foundryTool{"mcp", e.label, e.launch.URL, e.toolNames(), "always", j.options.ConnectionID})
		if e.needsCredential() && j.options.ConnectionID == "" {
			j.notef("%s needs a credential. Give its project connection, or add project_connection_id yourself.", e.label)
		}
	}
	return oneOrMany(j, "tools", tools)
}

type denyPolicy struct {
	DisplayName string       `json:"displayName"`
	Rules       []policyRule `json:"rules"`
}

type policyRule struct {
	Deny struct {
		Principals  []string `json:"deniedPrincipals"`
		Permissions []string `json:"deniedPermissions"`
		Condition   struct {
			Title      string `json:"title"`
			Expression string `json:"expression"`
		} `json:"denialCondition,omitzero"`
	} `json:"denyRule"`
}

// denyCalls denies the calls that match a CEL expression, or all calls for none.
func denyCalls(title, expression string) ([]byte, error) {
	var rule policyRule
	rule.Deny.Principals, rule.Deny.Permissions = []string{"principalSet://goog/public:all"}, []string{"mcp.googleapis.com/tools.call"}
	if expression != "" {
		rule.Deny.Condition.Title, rule.Deny.Condition.Expression = title, expression
	}
	return records.Encode(denyPolicy{title, []policyRule{rule}})
}

// googleService is the CEL term for the entry's service, or "" if Google does not run it.
func (e entry) googleService() string {
	endpoint, err := url.Parse(e.launch.URL)
	if err != nil {
		return ""
	}
	if host := strings.TrimSuffix(strings.ToLower(endpoint.Hostname()), "."); strings.HasSuffix(host, ".googleapis.com") {
		return "resource.service == " + quote(host, '\'')
	}
	return ""
}

// renderGCP denies every call but the approved ones, so a tool added later is denied in advance.
func renderGCP(j *job) ([]byte, error) {
	allowed, denied := j.sift(func(e entry) obstacle {
		if e.googleService() == "" {
			return obstacle{"IAM governs only Google Cloud's own servers, at googleapis.com", true}
		}
		return remoteWithTools(e)
	})
	var admitted []string
	for _, e := range allowed {
		if slices.ContainsFunc(denied, func(other entry) bool { return other.googleService() == e.googleService() }) {
			j.carries(e, obstacle{reason: "a denied server belongs to the same Google service, and IAM cannot tell them apart"})
			continue
		}
		tools := e.toolNames()
		for i, name := range tools {
			tools[i] = "api.getAttribute('mcp.googleapis.com/tool.name', '') == " + quote(name, '\'')
		}
		admitted = append(admitted, "("+e.googleService()+" && ("+strings.Join(tools, " || ")+"))")
	}
	admitted = slices.Compact(admitted)
	j.notef("The policy denies every call to a Google Cloud MCP tool that it does not name.")
	expression := ""
	if len(admitted) > 0 {
		expression = "!(" + strings.Join(admitted, " || ") + ")"
	}
	return denyCalls("Only admitted MCP tools", expression)
}
