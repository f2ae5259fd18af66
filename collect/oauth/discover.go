package oauth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"mcpadmit/collect/internal/oauthmeta"
	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// discover finds the server's authorization server, and the name by which that knows the server.
func (f *flow) discover(ctx context.Context) (found oauthmeta.Issuer, resource string, err error) {
	described, err := f.describeResource(ctx)
	if err != nil {
		return found, "", err
	}
	found, err = f.describeIssuer(ctx, described.AuthorizationServers)
	if err != nil {
		return found, "", err
	}
	token := found.TokenEndpoint
	login, registration := cmp.Or(found.AuthorizationEndpoint, token), cmp.Or(found.RegistrationEndpoint, token)
	// Not the whole URL: its query may hold a key.
	resource = cmp.Or(f.settings.Resource, described.Resource, oauthmeta.Origin(f.server)+f.server.EscapedPath())
	if resource == records.NoResource {
		resource = ""
	}
	return found, resource, requireHTTPS("endpoint", token, login, registration)
}

func (f *flow) describeIssuer(ctx context.Context, listed []string) (oauthmeta.Issuer, error) {
	// Revision 2025-03-26 has no resource metadata: the server's origin is its issuer.
	name, trusted := append(listed, oauthmeta.Origin(f.server))[0], f.settings.Issuer
	if err := requireHTTPS("issuer", cmp.Or(trusted, name)); err != nil {
		return oauthmeta.Issuer{}, err
	}
	get := oauthmeta.Get(f.get)
	var found oauthmeta.Issuer
	var err error
	if trusted == "" {
		found, _, err = get.Issuer(ctx, name)
	} else {
		found, err = get.TrustedIssuer(ctx, trusted, listed)
	}
	if err != nil {
		return found, fmt.Errorf("cannot read the OAuth metadata of %s: %w; name the issuer that you trust with "+
			"--oauth-issuer URL, or if the server takes a fixed token, use --bearer-env VAR",
			cmp.Or(trusted, name), err)
	}
	return found, nil
}

func requireHTTPS(what string, addresses ...string) error {
	for _, address := range addresses {
		if parsed, err := url.Parse(address); err != nil || !protected(parsed) {
			return records.Refusedf("the server names the %s %q, which is not an https URL; "+
				"ask its operator to correct that", what, address)
		}
	}
	return nil
}

// describeResource gives the zero value for a server without resource metadata.
func (f *flow) describeResource(ctx context.Context) (oauthmeta.Resource, error) {
	named, err := f.challenge(ctx)
	if err != nil {
		return oauthmeta.Resource{}, err
	}
	described, _, err := oauthmeta.Get(f.get).Resource(ctx, f.server, named)
	switch {
	case err != nil && !oauthmeta.Absent(err):
		return described, fmt.Errorf("cannot read the server's OAuth metadata: %w", err)
	case f.settings.Resource != "" && f.settings.Resource != records.NoResource:
	case described.Resource != "" && !oauthmeta.Covers(described.Resource, f.server):
		// It would be handed a token that is good at that other resource.
		return described, records.Refusedf("the server's OAuth metadata describes another resource, %q; "+
			"check the URL, or name the resource that you trust with --oauth-resource", described.Resource)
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
		return "", fmt.Errorf("cannot reach %s: %w; check its URL, and give --ca FILE if it has a private CA", f.name,
			web.WithoutURL(err))
	}
	response.Body.Close()
	named, _ := oauthmeta.Challenge(response.Header.Values("WWW-Authenticate"))
	return named, nil
}

func (f *flow) get(ctx context.Context, address string) ([]byte, error) {
	if err := requireHTTPS("metadata address", address); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := f.http.Do(request)
	if err != nil {
		return nil, web.WithoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, oauthmeta.AbsentError{Cause: fmt.Errorf("no such document (HTTP %d)", response.StatusCode)}
	}
	return web.ReadBody(response.Body, oauthmeta.MaxBytes)
}
