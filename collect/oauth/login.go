package oauth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"mcpadmit/collect/internal/oauthmeta"
	"mcpadmit/records"
)

const (
	callbackPath = "/callback"
	loginTimeout = 10 * time.Minute
)

// logIn is the authorization code flow with PKCE (RFC 7636) and a loopback redirect (RFC 8252).
func (f *flow) logIn(ctx context.Context, found oauthmeta.Issuer, fresh session) (session, error) {
	if found.AuthorizationEndpoint == "" || !slices.Contains(found.CodeChallengeMethodsSupported, "S256") {
		return session{}, records.Refusedf("%s does not offer a login with PKCE (S256), which MCP requires; "+
			"use --oauth client-credentials or --bearer-env VAR", found.Issuer)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(f.settings.CallbackPort)))
	if err != nil {
		return session{}, fmt.Errorf("cannot listen for the login: %w; "+
			"free the port or choose another with --callback-port", err)
	}
	defer func() { _ = listener.Close() }()
	redirectURL := "http://" + listener.Addr().String() + callbackPath
	if fresh.Client.ID == "" {
		if fresh.Client, err = f.register(ctx, found, redirectURL); err != nil {
			return session{}, err
		}
	}

	config := oauth2.Config{ClientID: fresh.Client.ID, RedirectURL: redirectURL, Scopes: f.settings.Scopes, Endpoint: oauth2.Endpoint{AuthURL: found.AuthorizationEndpoint}}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	if fresh.Issuer.Resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", fresh.Issuer.Resource))
	}
	address := config.AuthCodeURL(state, options...)
	answer, err := f.awaitAnswer(ctx, listener, address, state)
	if err != nil {
		return session{}, err
	}
	code, err := codeIn(answer, found)
	if err != nil {
		return session{}, err
	}
	token, err := f.request(ctx, fresh, nil, url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {redirectURL},
	})
	if err != nil {
		return session{}, f.explain("finish the login", err, code, verifier, fresh.Client.Secret)
	}
	return fresh.with(token), nil
}

// codeIn checks who answered (RFC 9207) before it believes the answer.
func codeIn(answer url.Values, from oauthmeta.Issuer) (string, error) {
	switch {
	case (from.AuthorizationResponseIssParameterSupported || answer.Has("iss")) && answer.Get("iss") != from.Issuer:
		return "", records.Refusedf("the login was answered by %q, not by %s; "+
			"do not trust this server until its operator explains", answer.Get("iss"), from.Issuer)
	case answer.Has("error"):
		reason := strings.TrimSpace(answer.Get("error") + " " + answer.Get("error_description"))
		return "", fmt.Errorf("the login was declined: %.300q; check the context's client and scopes", reason)
	case answer.Get("code") == "":
		return "", errors.New("the login gave no code; try again")
	}
	return answer.Get("code"), nil
}

// awaitAnswer returns the redirect's query, from the callback or from a pasted address.
func (f *flow) awaitAnswer(ctx context.Context, listener net.Listener, address, state string) (url.Values, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout,
		fmt.Errorf("nobody logged in within %s; try again", loginTimeout))
	defer cancel()
	ours := func(answer url.Values) bool {
		return subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(state)) == 1
	}
	called := make(chan url.Values, 1)
	callback := &http.Server{ReadHeaderTimeout: records.ReplyTimeout, Handler: callbackHandler(ours, called)}
	go callback.Serve(listener) //nolint:errcheck // It ends when it is closed.
	defer callback.Close()      //nolint:errcheck // The page has been sent.

	type typed struct {
		text string
		err  error
	}
	pasted := make(chan typed, 1)
	go func() {
		text, err := f.opts.Login(ctx, address)
		pasted <- typed{strings.TrimSpace(text), err}
	}()
	for {
		select {
		case answer := <-called:
			return answer, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case input := <-pasted:
			if input.err != nil {
				return nil, input.err
			}
			if input.text == "" {
				continue
			}
			if redirect, err := url.Parse(input.text); err == nil && ours(redirect.Query()) {
				return redirect.Query(), nil
			}
			return nil, records.Invalidf("the pasted address does not belong to this login; " +
				"try again, and paste the whole address that the browser ends on")
		}
	}
}

// callbackHandler ignores a request without the state, so that no other page can spoil the login.
func callbackHandler(ours func(url.Values) bool, called chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != callbackPath || !ours(r.URL.Query()) {
			http.Error(w, "This is not the login that mcpadmit is waiting for.", http.StatusBadRequest)
			return
		}
		const page = "mcpadmit has the answer. You can close this tab and return to the terminal.\n"
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush()
		select {
		case called <- r.URL.Query():
		default:
		}
	}
}
