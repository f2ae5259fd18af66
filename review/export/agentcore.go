package export

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review/internal/lists"
)

// target is the body of AgentCore's CreateGatewayTarget.
type target struct {
	Gateway       string `json:"gatewayIdentifier,omitzero"`
	Name          string `json:"name"`
	Description   string `json:"description"`
	Configuration struct {
		MCP struct {
			Server targetServer `json:"mcpServer"`
		} `json:"mcp"`
	} `json:"targetConfiguration"`
	Credentials []targetCredential `json:"credentialProviderConfigurations,omitempty"`
}

type targetServer struct {
	Endpoint    string `json:"endpoint"`
	ListingMode string `json:"listingMode,omitzero"`
	Schema      struct {
		InlinePayload string `json:"inlinePayload"`
	} `json:"mcpToolSchema,omitzero"`
}

type targetCredential struct {
	Type     string `json:"credentialProviderType"`
	Provider struct {
		OAuth  *oauthProvider  `json:"oauthCredentialProvider,omitzero"`
		APIKey *apiKeyProvider `json:"apiKeyCredentialProvider,omitzero"`
	} `json:"credentialProvider"`
}

type oauthProvider struct {
	ARN       string   `json:"providerArn"`
	Scopes    []string `json:"scopes"`
	Grant     string   `json:"grantType"`
	ReturnURL string   `json:"defaultReturnUrl,omitzero"`
}

type apiKeyProvider struct {
	ARN      string `json:"providerArn"`
	Location string `json:"credentialLocation,omitzero"`
	Header   string `json:"credentialParameterName,omitzero"`
	Prefix   string `json:"credentialPrefix,omitzero"`
}

// keyValue matches what an API key provider can send: the key, perhaps after a scheme and a space.
var keyValue = regexp.MustCompile(`^(?:([^\s$]+) )?\$\{\w+\}$`)

// unsentHeaders refuses what a target cannot send, which is any header but one credential.
// Without a header such as X-MCP-Readonly, it would reach another server than was reviewed.
func unsentHeaders(e entry) obstacle {
	headers := e.headers()
	names := slices.Sorted(maps.Keys(headers))
	if len(names) == 0 || len(names) == 1 && keyValue.MatchString(string(headers[names[0]])) && e.context.Credential.OAuth == nil {
		return obstacle{}
	}
	return obstacle{reason: "a target sends one credential and no other header, and it needs " + strings.Join(names, ", ") + "; use gate"}
}

func renderTargets(j *job) ([]byte, error) {
	check := remoteOnly
	if j.Name == AgentCoreStatic {
		check = remoteWithTools
	}
	allowed, _ := j.sift(func(e entry) obstacle { return cmp.Or(check(e), unsentHeaders(e)) })
	if j.options.ProviderARN != "" && len(allowed) > 1 {
		return nil, records.Invalidf("one credential provider would send its credential to %d targets; name one server and one context", len(allowed))
	}
	var targets []target
	for _, e := range allowed {
		t := target{Gateway: j.options.GatewayID, Name: e.label, Description: "Admitted by record " + string(e.Digest), Credentials: j.targetCredentials(e)}
		server := &t.Configuration.MCP.Server
		if server.Endpoint = e.launch.URL; !strings.HasPrefix(strings.ToLower(server.Endpoint), "https://") {
			j.notef("Warning: the endpoint of %s is not https, which AgentCore is expected to refuse.", e.Server)
		}
		if j.Name == AgentCoreStatic {
			server.Schema.InlinePayload = toolsPayload(e.Served(e.context))
		} else {
			server.ListingMode = "DEFAULT"
		}
		targets = append(targets, t)
		j.noteSignIn(e)
		j.notef("Apply agentcore-scp as well: whoever may update a target can undo the pin.")
	}
	return oneOrMany(j, "targets", targets)
}

// oneOrMany writes a single item bare, so that it can go to its service as it is.
func oneOrMany[T any](j *job, key string, items []T) ([]byte, error) {
	if len(items) == 1 {
		return records.Encode(items[0])
	}
	if len(items) == 0 {
		j.notef("There is nothing to apply.")
		j.output.Omitted = true
	}
	return records.Encode(map[string][]T{key: items})
}

func toolsPayload(served records.Listing) string {
	tools := lists.Map(served.Of(records.KindTool), func(tool records.Definition) string { return tool.Body })
	return string(safe.JSON(fmt.Appendf(nil, `{"tools":[%s]}`, strings.Join(tools, ","))))
}

func (e entry) needsCredential() bool {
	return e.context.Credential.OAuth != nil || len(e.variables()) > 0
}

func (j *job) targetCredentials(e entry) []targetCredential {
	arn, oauth := j.options.ProviderARN, e.context.Credential.OAuth
	var credential targetCredential
	key := apiKeyProvider{ARN: arn}
	for name, value := range e.headers() {
		key.Location, key.Header, key.Prefix = "HEADER", name, keyValue.FindStringSubmatch(string(value))[1]
		j.notef("The credential provider of %s must send the header %s: %s.", e.label, name, value)
	}
	switch {
	case arn == "":
		if e.needsCredential() {
			j.notef("%s needs a credential. Give the ARN of its credential provider, or add credentialProviderConfigurations yourself.", e.label)
		}
		return nil
	case strings.Contains(arn, "/apikeycredentialprovider/"):
		credential.Type, credential.Provider.APIKey = "API_KEY", &key
	default:
		provider := oauthProvider{ARN: arn, Scopes: e.context.GrantedScopes, Grant: "CLIENT_CREDENTIALS"}
		if oauth != nil && len(oauth.Scopes) > 0 {
			provider.Scopes = oauth.Scopes
		}
		if oauth != nil && oauth.Grant == records.GrantAuthorizationCode {
			provider.Grant, provider.ReturnURL = "AUTHORIZATION_CODE", j.options.ReturnURL
			if provider.ReturnURL == "" {
				j.notef("%s signs users in, which needs a defaultReturnUrl. Give --return-url, or add it yourself.", e.label)
			}
		}
		credential.Type, credential.Provider.OAuth = "OAUTH", &provider
	}
	return []targetCredential{credential}
}

type controlPolicy[Roles string | []string] struct {
	Version   string
	Statement []controlStatement[Roles]
}

type controlStatement[Roles string | []string] struct {
	Sid, Effect string
	Action      []string
	Resource    string
	Condition   map[string]map[string]Roles
}

func refreshPolicy[Roles string | []string](roles Roles) ([]byte, error) {
	return records.Encode(controlPolicy[Roles]{"2012-10-17", []controlStatement[Roles]{{
		Sid: "DenyTargetRefreshOutsideAdmission", Effect: "Deny", Resource: "*",
		Action: []string{
			"bedrock-agentcore:CreateGatewayTarget", "bedrock-agentcore:UpdateGatewayTarget", "bedrock-agentcore:SynchronizeGatewayTargets",
		},
		Condition: map[string]map[string]Roles{"ArnNotLike": {"aws:PrincipalArn": roles}},
	}}})
}

func renderSCP(j *job) ([]byte, error) {
	roles := []string{j.options.RefreshRole}
	if j.options.RefreshRole == "" {
		roles = j.refreshRoles()
	}
	for _, role := range roles {
		if strings.ContainsAny(role, "*?$") {
			return nil, records.Refusedf("the refresh role %q is a pattern, which would let other roles refresh targets; give one role's ARN", role)
		}
		if !strings.HasPrefix(role, "arn:") {
			j.notef("Warning: %q is not an ARN, so the policy would stop the pipeline too. Put the role's ARN in its place.", role)
		}
	}
	switch len(roles) {
	case 0:
		return nil, records.Invalidf("no approved record names the role that may refresh gateway targets; set enforcement.refreshRole in the review, or give the role's ARN")
	case 1:
		return refreshPolicy(roles[0])
	}
	j.notef("Warning: the records name %d refresh roles, and each of them may refresh every target.", len(roles))
	return refreshPolicy(roles)
}

// refreshRoles includes records under re-review: their pipeline must be able to apply the next record.
func (j *job) refreshRoles() []string {
	var roles []string
	for _, subject := range j.subjects {
		switch record := subject.Record; {
		case record.Status != records.StatusApproved && record.Status != records.StatusNeedsReReview:
		case record.Enforcement.RefreshRole == "":
			j.notef("Warning: the record of %s names the enforcement point %s, and no refresh role.", record.Server, record.Enforcement.Point)
		default:
			roles = append(roles, record.Enforcement.RefreshRole)
		}
	}
	return lists.Union(roles)
}
