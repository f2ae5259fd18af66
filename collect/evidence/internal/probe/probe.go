// Package probe finds out how an MCP endpoint meets a client that has no credential. It opens a
// session and asks for the list of tools. It never calls one.
package probe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/internal/web"
	"mcpadmit/collect/wire"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

const (
	replyLimit     = 1 << 20
	sessionSamples = 3
)

// Result is what the probe saw. It can be partly filled when the probe fails.
type Result struct {
	// Answered is set once any HTTP reply has arrived, so the TLS handshake succeeded.
	Answered bool
	// Refusal is the status, 401 or 403, that turned the client away, or 0.
	Refusal int
	// Opened is set when the opening request was served, even if the list was then refused.
	Opened bool
	// Challenges are the WWW-Authenticate headers of the refusal.
	Challenges []string
	// Sessions are the ids of several sessions, which were all ended. They must not be stored.
	Sessions []string
}

// observer is the transport of one session, and notes what passes over it.
type observer struct {
	client   *http.Client
	endpoint string

	mu         sync.Mutex
	answered   bool
	refusal    int
	challenges []string
	session    string
	// status is that of the latest request, or 0 if it got no reply.
	status int
}

// Run offers a revision with a handshake first, because only those have session ids to compare.
func Run(ctx context.Context, client fetch.Client, endpoint string) (Result, error) {
	var result Result
	for {
		seen := &observer{client: client.HTTP, endpoint: endpoint}
		opts := wire.Options{Protocol: rpc.NewestLegacy, Capabilities: "{}", Timeout: client.Timeout, Transport: seen}
		session, err := wire.Open(ctx, records.Launch{URL: endpoint}, records.Context{}, opts, wire.Peer{})
		if err == nil {
			if !result.Opened {
				err = seen.list(ctx, session, client)
			}
			result.Opened = true
			session.Close()
		}
		if more, err := seen.addTo(&result, err); !more {
			return result, err
		}
	}
}

// list matters only for its status: some servers greet everybody and guard the rest.
func (o *observer) list(ctx context.Context, session *wire.Session, client fetch.Client) error {
	ctx, cancel := context.WithTimeout(ctx, client.Timeout)
	defer cancel()
	_, err := session.Call(ctx, string(records.MethodListTools), nil, nil)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.status == http.StatusTooManyRequests || o.status >= http.StatusInternalServerError {
		return &fetch.StatusError{URL: o.endpoint, Status: o.status}
	} else if ctx.Err() == nil && o.status != 0 {
		return nil
	}
	return err
}

// addTo reports whether another session is wanted. A refusal is a result, not a failure.
func (o *observer) addTo(result *Result, failure error) (more bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	result.Answered = result.Answered || o.answered
	switch {
	case o.refusal != 0:
		result.Refusal, result.Challenges = o.refusal, o.challenges
	case errors.Is(failure, context.DeadlineExceeded):
		return false, fmt.Errorf("%s did not answer in time", fetch.Shown(o.endpoint))
	case errors.As(failure, new(*http.MaxBytesError)):
		return false, fmt.Errorf("%s: %w", fetch.Shown(o.endpoint), web.ErrTooLarge)
	case failure != nil:
		return false, fmt.Errorf("%s: %w", fetch.Shown(o.endpoint), failure)
	}
	if o.session != "" {
		result.Sessions = append(result.Sessions, o.session)
	}
	return o.session != "" && len(result.Sessions) < sessionSamples, nil
}

func (o *observer) RoundTrip(request *http.Request) (*http.Response, error) {
	request.Header.Set("User-Agent", fetch.UserAgent)
	response, err := o.client.Do(request)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.status = 0
	// A server need not let anybody end a session.
	if err != nil || request.Method == http.MethodDelete {
		return response, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, replyLimit)
	o.answered, o.status = true, response.StatusCode
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		o.refusal, o.challenges = response.StatusCode, response.Header.Values("WWW-Authenticate")
	}
	if id := response.Header.Get("Mcp-Session-Id"); id != "" && o.status == http.StatusOK {
		o.session = id
	} else if request.URL.String() != o.endpoint {
		// The old transport has the session's id in the address that it takes messages at.
		o.session = request.URL.RequestURI()
	}
	return response, nil
}
