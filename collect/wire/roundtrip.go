package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"mcpadmit/collect/internal/web"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

const (
	eventStream   = "text/event-stream"
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	// farewell is the wait for the DELETE that ends a session.
	farewell = 400 * time.Millisecond
)

func isEventStream(response *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), eventStream)
}

// RoundTrip hands the SDK only responses that are bounded and have one reading. Any other becomes
// an error, which fails that request and not the SDK's whole connection.
func (l *httpLink) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if request.Method == http.MethodDelete {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, farewell)
		defer cancel()
	}
	request = request.Clone(ctx)
	sent, _ := ctx.Value(outgoingKey{}).(outgoing)
	maps.Copy(request.Header, sent.header)
	if request.Header.Get(versionHeader) == rpc.Modern {
		request.Header.Del(sessionHeader)
	}
	response, err := l.authorizedTrip(request)
	if err != nil {
		return nil, err
	}
	greeting := sent.message.Method == string(records.MethodInitialize)
	if !greeting {
		response.Header.Del(sessionHeader)
	}
	status := response.StatusCode
	switch {
	case status >= http.StatusMultipleChoices:
		l.postRefused.CompareAndSwap(false, greeting && status < http.StatusInternalServerError)
		err = l.refusal(response)
		if status == http.StatusNotFound && request.Method == http.MethodPost && request.Header.Get(sessionHeader) != "" && !isUnknownMethod(err) {
			l.session.end(lost(errors.New("its session expired")))
		}
	case request.Method == http.MethodGet && !isEventStream(response):
		err = l.refusal(response)
	case request.Method != http.MethodGet && (sent.message.Method == "" || sent.message.ID == nil || l.session.facts.Transport == records.TransportSSE):
		// No reply is due in this body.
	case isEventStream(response):
		response.Body = &checkedStream{Closer: response.Body, events: l.events(response.Body), session: l.session}
	default:
		err = l.checkReply(response, sent.message)
		l.postRefused.CompareAndSwap(false, greeting && err != nil)
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

func isUnknownMethod(err error) bool {
	refusal, ok := errors.AsType[*statusError](err)
	return ok && refusal.reply.Code() == rpc.CodeUnknownMethod
}

func (l *httpLink) refusal(response *http.Response) error {
	defer response.Body.Close()
	refusal := &statusError{status: response.StatusCode}
	body, _ := web.ReadBody(response.Body, 1<<20)
	if reply, err := rpc.Parse(body); err == nil {
		refusal.reply = reply
	}
	return refusal
}

func (l *httpLink) checkReply(response *http.Response, request rpc.Message) error {
	defer response.Body.Close()
	metered := &meter{source: response.Body, link: l}
	defer metered.release()
	body, err := io.ReadAll(metered)
	if errors.Is(err, rpc.ErrTooLarge) {
		return err
	} else if err != nil {
		return lost(err)
	}
	body = bytes.TrimSpace(body)
	reply, err := parse(body)
	switch {
	case err != nil && !errors.Is(err, rpc.ErrNotMessage):
		return err
	case err != nil || reply.Error != nil || !bytes.Equal(reply.ID, request.ID):
		return &statusError{status: response.StatusCode, reply: reply, what: " with no MCP reply in it"}
	}
	response.Header.Set("Content-Type", "application/json")
	response.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

// authorizedTrip is the only way out to the network.
func (l *httpLink) authorizedTrip(request *http.Request) (*http.Response, error) {
	if !web.SameOrigin(request.URL, l.url) {
		return nil, fmt.Errorf("the server named an endpoint at another origin, %s, which is not followed; register that address if you trust it", request.URL.Host)
	}
	if version := l.legacyVersion.Load(); version != nil && request.Header.Get(versionHeader) == "" {
		request.Header.Set(versionHeader, *version)
	}
	if err := l.authorize(request); err != nil {
		return nil, err
	}
	const maxRedirects = 3
	for redirects := 0; ; redirects++ {
		response, err := l.transport.RoundTrip(request)
		if err != nil {
			return nil, l.unreachable(err)
		}
		status := response.StatusCode
		if status == http.StatusUnauthorized || status == http.StatusForbidden {
			response.Body.Close()
			return nil, l.needsAuthorization(status)
		}
		target, err := response.Location()
		if err != nil || status/100 != 3 {
			return response, nil //nolint:nilerr // A response with no Location is not a redirect.
		}
		response.Body.Close()
		// Frameworks add a slash this way. A credential never follows even that.
		if status < http.StatusTemporaryRedirect || l.credentialed || !web.SameOrigin(target, l.url) || redirects == maxRedirects {
			return nil, fmt.Errorf("the server redirects to %s://%s%s, which is not followed; register that URL if you trust it", target.Scheme, target.Host, target.EscapedPath())
		}
		request = request.Clone(request.Context())
		request.URL = target
		if request.GetBody != nil {
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}
