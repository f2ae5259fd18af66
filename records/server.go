package records

import "slices"

// DefaultContext labels the authorization context that needs no name.
const DefaultContext = "default"

// Server is a candidate for admission, as it was registered.
type Server struct {
	Name   string `json:"name"`
	Launch Launch `json:"launch"`
	// Contexts is sorted by label.
	Contexts  []Context `json:"contexts"`
	Operator  string    `json:"operator,omitzero"`
	Category  string    `json:"category,omitzero"`
	Submitter string    `json:"submitter,omitzero"`
	// Docs are the first-party pages that collection reads.
	Docs []string `json:"docs,omitempty"`
	// SubmittedSHA256 is the set hash that the submitter claims for each context.
	SubmittedSHA256 map[string]Hash `json:"submittedSha256,omitempty"`
	// ClientProtocol is the revision that the organisation's client or gateway speaks.
	ClientProtocol  string `json:"clientProtocol,omitzero"`
	RegistryName    string `json:"registryName,omitzero"`
	RegistryVersion string `json:"registryVersion,omitzero"`
	// ClientSettings are settings of a client configuration that widen what the server can do,
	// such as auto-approval or a header helper, each as one sentence.
	ClientSettings []string `json:"clientSettings,omitempty"`
	Catalog        Catalog  `json:"catalog,omitzero"`
	Team           Team     `json:"team,omitzero"`
}

// Team is how a team keeps its queue. It is in no record, so changing it voids no sign-off.
type Team struct {
	Owner    string `json:"owner,omitzero"`
	Reviewer string `json:"reviewer,omitzero"`
	Archived bool   `json:"archived,omitzero"`
}

// Catalog says where a check finds what a gateway serves for the server.
type Catalog struct {
	// Listing is the gateway's MCP URL, or a path of its saved replies.
	Listing string `json:"listing,omitzero"`
	// Prefix is what the gateway puts before the server's tool names.
	Prefix    string `json:"prefix,omitzero"`
	BearerEnv string `json:"bearerEnv,omitzero"`
	// Target is the path of a saved GetGatewayTarget reply.
	Target string `json:"target,omitzero"`
}

// Context finds an authorization context by label.
func (s Server) Context(label string) (Context, bool) {
	if at := slices.IndexFunc(s.Contexts, func(c Context) bool { return c.Label == label }); at >= 0 {
		return s.Contexts[at], true
	}
	return Context{Label: label}, false
}

// Context is one authority with which a server is listed. It names where its credential comes
// from and never holds it.
type Context struct {
	Label     string `json:"label"`
	BearerEnv string `json:"bearerEnv,omitzero"`
	// Env and Headers add to those of the launch.
	Env     map[string]Template `json:"env,omitempty"`
	Headers map[string]Template `json:"headers,omitempty"`
	OAuth   *OAuth              `json:"oauth,omitzero"`
}

// HasCredential reports whether the context presents any authority of its own.
func (c Context) HasCredential() bool {
	return c.BearerEnv != "" || len(c.Env) > 0 || len(c.Headers) > 0 || c.OAuth != nil
}

// Grant is an OAuth flow.
type Grant string

// The grants.
const (
	GrantAuthorizationCode Grant = "authorization-code"
	GrantClientCredentials Grant = "client-credentials"
)

// OAuth says how a context obtains its token.
type OAuth struct {
	Grant  Grant    `json:"grant"`
	Scopes []string `json:"scopes"`
	// ClientID is a pre-registered client. Without one, Register must allow dynamic registration.
	ClientID        string `json:"clientId,omitzero"`
	ClientSecretEnv string `json:"clientSecretEnv,omitzero"`
	Register        bool   `json:"register,omitzero"`
	// CallbackPort fixes the loopback redirect, for clients registered with an exact one.
	CallbackPort int `json:"callbackPort,omitzero"`
	// Resource is sent in place of the server's own identifier (RFC 8707). NoResource sends none.
	Resource string `json:"resource,omitzero"`
	// Issuer is the authorization server that the reviewer trusts, whatever the server names.
	Issuer string `json:"issuer,omitzero"`
}

// NoResource is the OAuth.Resource for an authorization server that refuses the parameter.
const NoResource = "none"
