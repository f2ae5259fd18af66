// Package oauthmeta fetches the OAuth metadata of RFC 9728 and RFC 8414 in the order that MCP
// prescribes. Unlike a client, it accepts a poor document, in order to report on it.
package oauthmeta

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/internal/web"
)

const documentLimit = 1 << 20

// Resource is protected-resource metadata.
type Resource struct {
	URL        string   `json:"-"`
	Identifier string   `json:"resource"`
	Issuers    []string `json:"authorization_servers"`
	Scopes     []string `json:"scopes_supported"`
}

// Issuer is authorization-server metadata.
type Issuer struct {
	URL                   string   `json:"-"`
	Issuer                string   `json:"issuer"`
	AuthorizationEndpoint string   `json:"authorization_endpoint"`
	TokenEndpoint         string   `json:"token_endpoint"`
	RegistrationEndpoint  string   `json:"registration_endpoint"`
	KeysURL               string   `json:"jwks_uri"`
	ChallengeMethods      []string `json:"code_challenge_methods_supported"`
	Scopes                []string `json:"scopes_supported"`
	ClientIDDocuments     bool     `json:"client_id_metadata_document_supported"`
}

// Challenge reads the metadata URL and the scopes from WWW-Authenticate headers.
func Challenge(headers []string) (metadataURL string, scopes []string) {
	challenges, _ := oauthex.ParseWWWAuthenticate(headers)
	for _, challenge := range challenges {
		if challenge.Scheme == "bearer" {
			return challenge.Params["resource_metadata"], strings.Fields(challenge.Params["scope"])
		}
	}
	return "", nil
}

// Origin is the scheme and host of a URL.
func Origin(address *url.URL) string { return address.Scheme + "://" + address.Host }

// FetchResource tries the URL that the challenge named, if any, then the well-known ones.
func FetchResource(ctx context.Context, client fetch.Client, endpoint *url.URL, named string) (Resource, error) {
	root := Origin(endpoint) + "/.well-known/oauth-protected-resource"
	candidates := []string{named, root + strings.TrimRight(endpoint.EscapedPath(), "/"), root}
	found, address, err := first(ctx, client, candidates, func(r Resource) string {
		if r.Identifier == "" && len(r.Issuers) == 0 {
			return "it names no resource"
		}
		return ""
	})
	found.URL = address
	return found, err
}

// FetchIssuer accepts only a document that is about the issuer that was asked for.
func FetchIssuer(ctx context.Context, client fetch.Client, issuer string) (Issuer, error) {
	parsed, err := url.Parse(issuer)
	if err != nil || parsed.Host == "" {
		return Issuer{}, fetch.Malformed(issuer, "the authorization server is not a URL")
	}
	origin, path := Origin(parsed), strings.TrimRight(parsed.EscapedPath(), "/")
	candidates := []string{
		origin + "/.well-known/oauth-authorization-server" + path,
		origin + "/.well-known/openid-configuration" + path,
		origin + path + "/.well-known/openid-configuration",
	}
	found, address, err := first(ctx, client, candidates, func(i Issuer) string {
		if strings.TrimRight(i.Issuer, "/") != strings.TrimRight(issuer, "/") {
			return fmt.Sprintf("it is about the issuer %q", i.Issuer)
		}
		return ""
	})
	found.URL = address
	return found, err
}

// first goes on only past a document that is absent: after any other failure nobody knows what it held.
func first[T any](ctx context.Context, client fetch.Client, candidates []string, fault func(T) string) (none T, address string, firstErr error) {
	for _, candidate := range slices.Compact(candidates) {
		if candidate == "" {
			continue
		}
		document, err := fetch.JSON[T](ctx, client, fetch.Request{URL: candidate, Limit: documentLimit})
		if reason := fault(document); err == nil && reason != "" {
			err = fetch.Malformed(candidate, reason)
		}
		switch {
		case err == nil:
			return document, candidate, nil
		case !fetch.Absent(err):
			return none, candidate, err
		case firstErr == nil:
			address, firstErr = candidate, err
		}
	}
	return none, address, firstErr
}

// Covers reports whether the resource identifier has the endpoint's origin and holds its path on a
// segment boundary: /mcp covers /mcp/v1, and not /mcp-admin.
func (r Resource) Covers(endpoint *url.URL) bool {
	identifier, err := url.Parse(r.Identifier)
	return err == nil && web.SameOrigin(identifier, endpoint) &&
		strings.HasPrefix(endpoint.EscapedPath()+"/", strings.TrimRight(identifier.EscapedPath(), "/")+"/")
}
