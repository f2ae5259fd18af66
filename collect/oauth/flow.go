package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"mcpadmit/collect/internal/oauthmeta"
	"mcpadmit/collect/internal/redact"
	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// flow is one attempt to get a token. Every address that it follows passes the guard.
type flow struct {
	*Source
	http   *http.Client
	server *url.URL
	// secret belongs to a pre-registered client.
	secret string
}

// issuer is where tokens come from, and what they are for.
type issuer struct {
	TokenURL string `json:"tokenUrl"`
	Resource string `json:"resource"`
}

// client is our identity at an issuer.
type client struct {
	ID string `json:"id"`
	// Secret is set only if dynamic registration handed one out.
	Secret string           `json:"secret,omitzero"`
	Style  oauth2.AuthStyle `json:"style"`
}

func (f *flow) run(ctx context.Context, old session) (session, error) {
	if old.RefreshToken != "" && !f.issuerMoved(ctx, old) {
		renewed, err := f.refresh(ctx, old)
		// An issuer that is down has not withdrawn anything, so nobody is sent to log in.
		var refusal *oauth2.RetrieveError
		if err == nil || !errors.As(err, &refusal) || refusal.Response.StatusCode >= http.StatusTooManyRequests {
			return renewed, f.explain("refresh the token", err, old.RefreshToken, old.Client.Secret)
		}
	}
	if f.settings.Grant == records.GrantAuthorizationCode && f.opts.Login == nil {
		return session{}, fmt.Errorf("%s %w; log in by running mcpadmit capture %s --context %s in a terminal, "+
			"or give the context --oauth client-credentials or --bearer-env VAR", f.name, ErrNeedsLogin, f.name, f.label)
	}
	found, resource, err := f.discover(ctx)
	if err != nil {
		return session{}, err
	}
	if f.secret != "" && old.Issuer.TokenURL != "" && old.Issuer.TokenURL != found.TokenEndpoint {
		return session{}, records.Refusedf("the server now wants the client secret sent to %s, not %s; "+
			"if its operator confirms that, delete the entry %s from the keyring", found.TokenEndpoint, old.Issuer.TokenURL, f.key(f.server))
	}
	fresh := session{
		Scopes: f.settings.Scopes,
		Issuer: issuer{TokenURL: found.TokenEndpoint, Resource: resource},
		Client: client{ID: f.settings.ClientID, Style: authStyle(f.secret, found.TokenEndpointAuthMethodsSupported)},
	}
	if f.settings.Grant == records.GrantAuthorizationCode {
		return f.logIn(ctx, found, fresh)
	}
	token, err := f.request(ctx, fresh, f.settings.Scopes, url.Values{})
	if err != nil {
		return session{}, f.explain("get a token", err)
	}
	// The client's own credentials get the next one.
	token.RefreshToken = ""
	return fresh.with(token), nil
}

// issuerMoved asks only after a refusal, which a token from the old issuer would meet again.
func (f *flow) issuerMoved(ctx context.Context, old session) bool {
	if old.AccessToken != "" {
		return false
	}
	found, _, err := f.discover(ctx)
	return err == nil && found.TokenEndpoint != old.Issuer.TokenURL
}

// refresh does not use oauth2.Config, which cannot send the resource.
func (f *flow) refresh(ctx context.Context, old session) (session, error) {
	token, err := f.request(ctx, old, nil,
		url.Values{"grant_type": {"refresh_token"}, "refresh_token": {old.RefreshToken}})
	if err != nil {
		return session{}, err
	}
	token.RefreshToken = cmp.Or(token.RefreshToken, old.RefreshToken)
	return old.with(token), nil
}

// request posts to the token endpoint. The grant is client credentials unless the form names another.
func (f *flow) request(ctx context.Context, as session, scopes []string, form url.Values) (*oauth2.Token, error) {
	if as.Issuer.Resource != "" {
		form.Set("resource", as.Issuer.Resource)
	}
	config := clientcredentials.Config{
		ClientID: as.Client.ID, ClientSecret: cmp.Or(as.Client.Secret, f.secret), AuthStyle: as.Client.Style,
		TokenURL: as.Issuer.TokenURL, Scopes: scopes, EndpointParams: form,
	}
	return config.Token(ctx)
}

func authStyle(secret string, methods []string) oauth2.AuthStyle {
	if secret == "" ||
		slices.Contains(methods, "client_secret_post") && !slices.Contains(methods, "client_secret_basic") {
		return oauth2.AuthStyleInParams
	}
	return oauth2.AuthStyleInHeader
}

// register is dynamic client registration (RFC 7591).
func (f *flow) register(ctx context.Context, found oauthmeta.Issuer, redirectURL string) (client, error) {
	if found.RegistrationEndpoint == "" {
		return client{}, records.Invalidf("%s offers no dynamic registration; "+
			"register a client there and give --client-id ID, or use --bearer-env VAR", found.Issuer)
	}
	registered, err := oauthex.RegisterClient(ctx, found.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "mcpadmit", ApplicationType: "native", RedirectURIs: []string{redirectURL},
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		TokenEndpointAuthMethod: "none", Scope: strings.Join(f.settings.Scopes, " "),
	}, f.http)
	if err != nil {
		// The SDK's error quotes the reply, which may hold a secret.
		reason, _, _ := strings.Cut(web.WithoutURL(err).Error(), "{")
		return client{}, fmt.Errorf("cannot register a client at %s: %.200s; "+
			"register one there and give --client-id ID", found.Issuer, reason)
	}
	method, secret := registered.TokenEndpointAuthMethod, registered.ClientSecret
	if method == "none" {
		secret = ""
	}
	return client{ID: registered.ClientID, Secret: secret, Style: authStyle(secret, []string{method})}, nil
}

// explain words a failure of the token endpoint, whose reply may repeat what it was sent.
func (f *flow) explain(action string, err error, secrets ...string) error {
	if err == nil {
		return nil
	}
	var refusal *oauth2.RetrieveError
	if !errors.As(err, &refusal) {
		return fmt.Errorf("cannot %s: %w; check the network and try again", action, err)
	}
	reason := strings.TrimSpace(cmp.Or(refusal.ErrorCode, refusal.Response.Status) + " " + refusal.ErrorDescription)
	sent := redact.Secrets{}
	for _, secret := range append(secrets, f.secret) {
		sent.Add(secret, "***")
	}
	reason = sent.Hide(reason)
	next := "check the context's client, secret and scopes"
	if refusal.ErrorCode == "invalid_target" || strings.Contains(reason, "resource") {
		next += ", or try --oauth-resource none"
	}
	return fmt.Errorf("cannot %s: the authorization server answered %.300q; %s", action, reason, next)
}
