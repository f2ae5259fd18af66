package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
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
		refusal := l.refusal(response)
		err = refusal
		if request.Header.Get(sessionHeader) != "" && sent.message.Method != "" && sent.message.ID != nil {
			err = markLostSession(refusal, sent.message)
		}
	case request.Method == http.MethodGet && !isEventStream(response):
		err = l.refusal(response)
	case request.Method != http.MethodGet &&
		(sent.message.Method == "" || sent.message.ID == nil || l.session.facts.Transport == records.TransportSSE):
		// No reply is due in this body.
	case isEventStream(response):
		stream := &checkedStream{Closer: response.Body, events: l.events(response.Body), session: l.session}
		stream.request, response.Body = sent.message.ID, stream
	default:
		err = l.checkReply(response, sent.message)
		l.postRefused.CompareAndSwap(false, greeting && err != nil)
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

var aboutSession = regexp.MustCompile(`(?i)session|not initiali[sz]ed`)

// markLostSession recognises the refusal of a session id. The protocol has 404 for it, and many
// servers send 400. A reply under the request's own id may come from a handler that has run.
func markLostSession(refusal *statusError, request rpc.Message) error {
	answered := idKey(refusal.reply.ID) == idKey(request.ID)
	gone := refusal.status == http.StatusNotFound || refusal.status == http.StatusGone
	named := aboutSession.Match(refusal.body) && (gone || refusal.status == http.StatusBadRequest)
	refusal.sessionLost = (named || gone && !answered) && refusal.reply.Code() != rpc.CodeUnknownMethod
	if refusal.sessionLost && (gone || !answered) {
		return notRunError{refusal}
	}
	return refusal
}

func (l *httpLink) refusal(response *http.Response) *statusError {
	defer response.Body.Close()
	refusal := &statusError{status: response.StatusCode}
	refusal.body, _ = web.ReadBody(response.Body, 1<<20)
	if reply, err := rpc.Parse(refusal.body); err == nil {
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
	case err != nil || reply.Error != nil || idKey(reply.ID) != idKey(request.ID):
		return &statusError{status: response.StatusCode, reply: reply, what: " with no MCP reply in it"}
	}
	response.Header.Set("Content-Type", "application/json")
	response.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

// authorizedTrip is the only way out to the network.
func (l *httpLink) authorizedTrip(request *http.Request) (*http.Response, error) {
	if !web.SameOrigin(request.URL, l.url) {
		return nil, fmt.Errorf("the server named an endpoint at another origin, %s, which is not followed; "+
			"register that address if you trust it", request.URL.Host)
	}
	if version := l.legacyVersion.Load(); version != nil && request.Header.Get(versionHeader) == "" {
		request.Header.Set(versionHeader, *version)
	}
	if err := l.authorize(request); err != nil {
		return nil, err
	}
	const maxRedirects = 3
	for redirects := 0; ; redirects++ {
		response, err := l.tripWithCookies(request)
		if err != nil {
			return nil, l.unreachable(err)
		}
		status := response.StatusCode
		if status == http.StatusUnauthorized || status == http.StatusForbidden {
			response.Body.Close()
			return nil, l.needsAuthorization(response)
		}
		target, err := response.Location()
		if err != nil || status/100 != 3 {
			return response, nil //nolint:nilerr // A response with no Location is not a redirect.
		}
		response.Body.Close()
		// Frameworks add a slash this way. The request is repeated as it is, within the origin only.
		if status == http.StatusSeeOther || !web.SameOrigin(target, l.url) || redirects == maxRedirects {
			return nil, fmt.Errorf("the server redirects to %s://%s%s, which is not followed; "+
				"register that URL if you trust it", target.Scheme, target.Host, target.EscapedPath())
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

// tripWithCookies returns a session's cookies, by which a load balancer keeps it on one replica.
func (l *httpLink) tripWithCookies(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for _, cookie := range l.cookies.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	response, err := l.transport.RoundTrip(request)
	if err == nil {
		l.cookies.SetCookies(request.URL, response.Cookies())
	}
	return response, err
}
