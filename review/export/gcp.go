package export

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
)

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

// denyCalls denies the calls that match any of the CEL expressions. The empty one matches all.
func denyCalls(title string, expressions ...string) ([]byte, error) {
	rules := make([]policyRule, len(expressions))
	for i, expression := range expressions {
		deny := &rules[i].Deny
		deny.Principals = []string{"principalSet://goog/public:all"}
		deny.Permissions = []string{"mcp.googleapis.com/tools.call"}
		if expression != "" {
			deny.Condition.Title, deny.Condition.Expression = title, expression
		}
	}
	return records.Encode(denyPolicy{title, rules})
}

// googleHost finds the service in SERVICE, REGION-SERVICE, SERVICE.REGION.rep and their mtls forms.
var googleHost = regexp.MustCompile(
	`^(?:(?:[a-z]+-[a-z]+\d+|us|eu|asia|europe|global)-)?([a-z0-9-]+)(?:\.[a-z0-9-]+\.rep)?(?:\.mtls)?\.googleapis\.com\.?$`)

// googleService is the name of the entry's service as a CEL string, or "" if its host does not tell.
func (e entry) googleService() string {
	endpoint, err := url.Parse(e.launch.URL)
	if err != nil {
		return ""
	}
	if match := googleHost.FindStringSubmatch(strings.ToLower(endpoint.Hostname())); match != nil {
		return quote(match[1]+".googleapis.com", '\'')
	}
	return ""
}

// maxOperators is how many logic operators IAM allows in one rule's condition.
const maxOperators = 12

// renderGCP denies every call but the approved ones, so a tool added later is denied in advance.
// Each service has a rule for its other tools, and the first rule is for all other services.
func renderGCP(j *job) ([]byte, error) {
	allowed, denied := j.sift(func(e entry) obstacle {
		if e.googleService() == "" {
			return obstacle{"IAM governs only Google Cloud's own servers, at a service's host under googleapis.com", true}
		}
		return remoteWithTools(e)
	})
	services := map[string][]entry{}
	for _, e := range allowed {
		switch service := e.googleService(); {
		case slices.ContainsFunc(denied, func(other entry) bool { return other.googleService() == service }):
			j.carries(e, obstacle{reason: "IAM cannot tell it from a denied server of the same Google service"})
		case services[service] == nil && len(services) > maxOperators:
			j.carries(e, obstacle{reason: "one rule can name no more services; export fewer for each project"})
		default:
			services[service] = append(services[service], e)
			j.notef("The rule for %s covers every endpoint and region of %s.", e.Server, service)
			j.noteNotHeld(e)
		}
	}
	var others, rules []string
	for _, service := range slices.Sorted(maps.Keys(services)) {
		others = append(others, "resource.service != "+service)
		rule := "resource.service == " + service
		if tools := j.serviceTools(services[service]); len(tools) > 0 {
			rule += " && !(api.getAttribute('mcp.googleapis.com/tool.name', '') in [" + strings.Join(tools, ", ") + "])"
		}
		rules = append(rules, rule)
	}
	j.notef("The policy denies every call to a Google Cloud MCP tool that it does not name.")
	return denyCalls("Only admitted MCP tools", append([]string{strings.Join(others, " && ")}, rules...)...)
}

// serviceTools are the tools of one service, as CEL strings. What one entry leaves out, another must not let in.
func (j *job) serviceTools(entries []entry) (tools []string) {
	leftOutBy := map[string]string{}
	for _, e := range entries {
		for _, tool := range e.excludedTools() {
			leftOutBy[tool] = e.label
		}
	}
	for _, e := range entries {
		for _, tool := range e.toolNames() {
			if other, leftOut := leftOutBy[tool]; leftOut {
				j.notef("The tool %s of %s is denied: %s leaves it out, and IAM cannot tell them apart.",
					tool, e.label, other)
				j.output.Omitted = true
				continue
			}
			tools = append(tools, quote(tool, '\''))
		}
	}
	return lists.Union(tools)
}
