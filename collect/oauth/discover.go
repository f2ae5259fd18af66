package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

const maxDocumentBytes = 1 << 20

// errAbsent marks an address that answered, but not with the document.
var errAbsent = errors.New("no such document")

// protectedResource is the metadata of RFC 9728.
type protectedResource struct {
	Resource string   `json:"resource"`
	Issuers  []string `json:"authorization_servers"`
}

// authorizationServer is the metadata of RFC 8414.
type authorizationServer struct {
	Issuer           string   `json:"issuer"`
	AuthorizationURL string   `json:"authorization_endpoint"`
	TokenURL         string   `json:"token_endpoint"`
	RegistrationURL  string   `json:"registration_endpoint"`
	ChallengeMethods []string `json:"code_challenge_methods_supported"`
	AuthMethods      []string `json:"token_endpoint_auth_methods_supported"`
	SendsIssuer      bool     `json:"authorization_response_iss_parameter_supported"`
}

// discover finds the server's authorization server, and the name by which that knows the server.
func (f *flow) discover(ctx context.Context) (found authorizationServer, resource string, err error) {
	described, err := f.describeResource(ctx)
	if err != nil {
		return found, "", err
	}
	// Revision 2025-03-26 has no resource metadata: the server's origin is its issuer.
	name := origin(f.server)
	if len(described.Issuers) > 0 {
		name = described.Issuers[0]
	}
	address, err := url.Parse(name)
	if err != nil || !protected(address) {
		return found, "", records.Refusedf("the server names the issuer %q, which is not an https URL; ask its operator to correct that", name)
	}
	path := strings.TrimSuffix(address.EscapedPath(), "/")
	found, err = firstDocument[authorizationServer](ctx, f,
		origin(address)+"/.well-known/oauth-authorization-server"+path,
		origin(address)+"/.well-known/openid-configuration"+path,
		origin(address)+path+"/.well-known/openid-configuration")
	if err != nil {
		return found, "", fmt.Errorf("cannot read the OAuth metadata of %s: %w; if the server takes a fixed token, use --bearer-env VAR", name, err)
	}
	// Not the whole URL: its query may hold a key.
	return found, cmp.Or(described.Resource, origin(f.server)+f.server.EscapedPath()), found.check(name)
}

func (a authorizationServer) check(name string) error {
	if strings.TrimSuffix(a.Issuer, "/") != strings.TrimSuffix(name, "/") {
		return records.Refusedf("the metadata of %s claims to be that of %q; ask the server's operator to correct it", name, a.Issuer)
	}
	for _, endpoint := range []string{a.TokenURL, cmp.Or(a.AuthorizationURL, a.TokenURL), cmp.Or(a.RegistrationURL, a.TokenURL)} {
		if address, err := url.Parse(endpoint); err != nil || !protected(address) {
			return records.Refusedf("%s names the endpoint %q, which is not an https URL; ask the server's operator to correct it", name, endpoint)
		}
	}
	return nil
}

// describeResource gives the zero value for a server without resource metadata.
func (f *flow) describeResource(ctx context.Context) (protectedResource, error) {
	wellKnown := origin(f.server) + "/.well-known/oauth-protected-resource"
	challenged, err := f.challenge(ctx)
	if err != nil {
		return protectedResource{}, err
	}
	described, err := firstDocument[protectedResource](ctx, f, challenged, wellKnown+strings.TrimSuffix(f.server.EscapedPath(), "/"), wellKnown)
	switch {
	case errors.Is(err, errAbsent):
		return protectedResource{}, nil
	case err != nil:
		return described, fmt.Errorf("cannot read the server's OAuth metadata: %w", err)
	case described.Resource != "" && !covers(described.Resource, f.server):
		// It would be handed a token that is good at that other resource.
		return described, records.Refusedf("the server's OAuth metadata describes another resource, %q; check the URL, or ask the operator", described.Resource)
	}
	return described, nil
}

// challenge asks without a token, and returns the metadata address in the refusal, or "".
func (f *flow) challenge(ctx context.Context) (string, error) {
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":0,"method":"server/discover"}`
	if f.launch.Transport == records.TransportSSE {
		method, body = http.MethodGet, ""
	}
	request, err := http.NewRequestWithContext(ctx, method, f.server.String(), strings.NewReader(body))
	if err != nil {
		return "", err
	}
	// A gateway in front may want these before it passes anything on.
	for name, template := range f.launch.Headers {
		value, err := template.Expand(os.LookupEnv)
		if err != nil {
			return "", err
		}
		request.Header.Set(name, value)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := f.http.Do(request)
	if err != nil {
		return "", fmt.Errorf("cannot reach %s: %w; check its URL, and give --ca FILE if it has a private CA", f.name, withoutURL(err))
	}
	response.Body.Close()
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if challenge.Scheme == "bearer" {
			return challenge.Params["resource_metadata"], nil
		}
	}
	return "", nil
}

// firstDocument passes over an address that lacks the document, but not one that cannot be reached.
func firstDocument[T any](ctx context.Context, f *flow, addresses ...string) (document T, err error) {
	for _, address := range addresses {
		if address == "" {
			continue
		}
		request, badURL := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if badURL != nil || !protected(request.URL) {
			return document, records.Refusedf("%q is not an https URL; ask the server's operator to correct it", address)
		}
		var candidate T
		if err = f.fetch(request, &candidate); !errors.Is(err, errAbsent) {
			return candidate, err
		}
	}
	return document, err
}

func (f *flow) fetch(request *http.Request, into any) error {
	request.Header.Set("Accept", "application/json")
	response, err := f.http.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated {
		return fmt.Errorf("%w (HTTP %d)", errAbsent, response.StatusCode)
	}
	body, err := web.ReadBody(response.Body, maxDocumentBytes)
	if err == nil && json.Unmarshal(body, into) != nil {
		err = fmt.Errorf("%w (the reply is not the expected JSON)", errAbsent)
	}
	return err
}

// withoutURL drops the address from an HTTP client's error, since the server's may hold a key.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

func origin(address *url.URL) string { return address.Scheme + "://" + address.Host }

// covers reports whether a resource name is the endpoint or a path above it.
func covers(resource string, endpoint *url.URL) bool {
	named, err := url.Parse(resource)
	return err == nil && web.SameOrigin(named, endpoint) &&
		strings.HasPrefix(endpoint.Path+"/", strings.TrimSuffix(named.Path, "/")+"/")
}
