// Package oauthmeta finds the OAuth metadata of RFC 9728 and RFC 8414, in the order that MCP
// prescribes. The SDK's own functions refuse a poor document, which a review must report on, and
// an issuer on an intranet.
package oauthmeta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpadmit/collect/internal/web"
)

// MaxBytes limits a document.
const MaxBytes = 1 << 20

// Get reads the document at an address.
type Get func(ctx context.Context, address string) ([]byte, error)

// AbsentError marks a host that answered, but not with the document.
type AbsentError struct{ Cause error }

func (e AbsentError) Error() string { return e.Cause.Error() }

// Absent reports whether err is an AbsentError.
func Absent(err error) bool { return errors.As(err, new(AbsentError)) }

type (
	// Resource is protected-resource metadata.
	Resource = oauthex.ProtectedResourceMetadata
	// Issuer is the metadata of an authorization server.
	Issuer = oauthex.AuthServerMeta
)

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

// Resource tries the URL that the challenge named, if any, then the well-known ones.
func (get Get) Resource(ctx context.Context, endpoint *url.URL, named string) (Resource, string, error) {
	root := Origin(endpoint) + "/.well-known/oauth-protected-resource"
	candidates := []string{named, root + strings.TrimRight(endpoint.EscapedPath(), "/"), root}
	return first(ctx, get, candidates, func(r Resource) error {
		if r.Resource == "" && len(r.AuthorizationServers) == 0 {
			return errors.New("it names no resource")
		}
		return nil
	})
}

// Issuer accepts only a document that is about the issuer that was asked for.
func (get Get) Issuer(ctx context.Context, issuer string) (Issuer, string, error) {
	return get.issuerAt(ctx, issuer, func(claimed string) bool { return sameIssuer(claimed, issuer) })
}

// TrustedIssuer finds the metadata of an issuer that a person named, for a provider whose name and
// location differ by a tenant's path. Nothing from another origin is believed.
func (get Get) TrustedIssuer(ctx context.Context, trusted string, listed []string) (Issuer, error) {
	sameOrigin := func(address string) bool {
		a, errA := url.Parse(address)
		b, errB := url.Parse(trusted)
		return errA == nil && errB == nil && web.SameOrigin(a, b)
	}
	if at := slices.IndexFunc(listed, sameOrigin); at >= 0 && !slices.Contains(listed, trusted) {
		found, _, err := get.issuerAt(ctx, listed[at],
			func(claimed string) bool { return sameIssuer(claimed, trusted) })
		if !Absent(err) {
			return found, err
		}
	}
	found, _, err := get.issuerAt(ctx, trusted, sameOrigin)
	return found, err
}

func sameIssuer(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }

func (get Get) issuerAt(ctx context.Context, location string, accept func(claimed string) bool) (Issuer, string, error) {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Host == "" {
		return Issuer{}, "", AbsentError{errors.New("the authorization server is not a URL")}
	}
	origin, path := Origin(parsed), strings.TrimRight(parsed.EscapedPath(), "/")
	candidates := []string{
		origin + "/.well-known/oauth-authorization-server" + path,
		origin + "/.well-known/openid-configuration" + path,
		origin + path + "/.well-known/openid-configuration",
	}
	return first(ctx, get, candidates, func(i Issuer) error {
		if !accept(i.Issuer) {
			return fmt.Errorf("it claims to be that of the issuer %q", i.Issuer)
		}
		return nil
	})
}

// first gives a document and its address. It goes on only past a document that is absent: after
// any other failure nobody knows what it held.
func first[T any](ctx context.Context, get Get, candidates []string, check func(T) error) (T, string, error) {
	var none T
	var missing, wrong error
	candidates = slices.DeleteFunc(slices.Compact(candidates), func(address string) bool { return address == "" })
	for _, address := range candidates {
		body, err := get(ctx, address)
		if Absent(err) {
			missing = cmp.Or(missing, err)
			continue
		} else if err != nil {
			return none, address, err
		}
		var document T
		err = cmp.Or(json.Unmarshal(body, &document, jsontext.AllowInvalidUTF8(true)), check(document))
		if err == nil {
			return document, address, nil
		}
		wrong = cmp.Or[error](wrong, AbsentError{fmt.Errorf("the metadata is not the expected document (%w)", err)})
	}
	return none, candidates[0], cmp.Or(wrong, missing)
}

// Covers reports whether a resource identifier has the endpoint's origin and holds its path on a
// segment boundary: /mcp covers /mcp/v1, and not /mcp-admin.
func Covers(resource string, endpoint *url.URL) bool {
	identifier, err := url.Parse(resource)
	return err == nil && web.SameOrigin(identifier, endpoint) &&
		strings.HasPrefix(endpoint.EscapedPath()+"/", strings.TrimRight(identifier.EscapedPath(), "/")+"/")
}
