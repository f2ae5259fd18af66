package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpadmit/collect/internal/web"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

var errNoOldStream = errors.New("the URL does not open an HTTP+SSE stream")

// httpLink drives the SDK's HTTP transports without its client, which would retype the results.
// It is also their http.RoundTripper, where it adds credentials and checks the raw bytes.
type httpLink struct {
	*endpoint
	session   *Session
	transport http.RoundTripper
	client    *http.Client
	cookies   http.CookieJar
	// connect waits for an old server's stream, so it runs under the first request's deadline.
	connect func() (mcp.Connection, error)

	legacyVersion atomic.Pointer[string]
	// postRefused is set when initialize met a status that the old transport would give.
	postRefused atomic.Bool
	// buffered counts the bytes of all messages that are partly read.
	buffered atomic.Int64
}

// outgoing travels with a request's context, through the SDK, to RoundTrip.
type outgoing struct {
	message rpc.Message
	header  http.Header
}

type outgoingKey struct{}

func dialHTTP(s *Session, launch records.Launch, bearerEnv string) error {
	target, err := newEndpoint(s.life, launch, bearerEnv, s.opts.Token)
	if err != nil {
		return err
	}
	transport := s.opts.Transport
	if transport == nil {
		if transport, err = web.Transport(launch.TLS); err != nil {
			return err
		}
	}
	l := &httpLink{endpoint: target, session: s, transport: transport}
	l.cookies, _ = cookiejar.New(nil) // It cannot fail.
	l.client = &http.Client{Transport: l}
	var sdk mcp.Transport = &mcp.StreamableClientTransport{Endpoint: target.url.String(), HTTPClient: l.client}
	if s.facts.Transport == records.TransportSSE {
		sdk = &mcp.SSEClientTransport{
			Endpoint: target.url.String(), HTTPClient: l.client, MaxEventSize: 2 * rpc.MaxMessageBytes,
		}
	}
	l.connect = sync.OnceValues(func() (mcp.Connection, error) {
		conn, err := sdk.Connect(s.life)
		if err == nil {
			go l.read(conn)
		} else if !errors.Is(err, ErrNeedsAuthorization) {
			err = fmt.Errorf("%w: %w", errNoOldStream, web.WithoutURL(err))
		}
		return conn, err
	})
	s.link = l
	return nil
}

func (l *httpLink) unreachable(err error) error {
	next := "check the URL and the network"
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		next = "if a private authority issued its certificate, give the server that CA file"
	}
	return fmt.Errorf("cannot reach %s: %w; %s", l.url.Host, web.WithoutURL(err), next)
}

func (l *httpLink) send(ctx context.Context, message rpc.Message, header http.Header) error {
	conn, err := l.connect()
	if err != nil {
		return web.WithoutURL(err)
	}
	typed, err := jsonrpc.DecodeMessage(message.Line())
	if err != nil {
		return err
	}
	return web.WithoutURL(conn.Write(context.WithValue(ctx, outgoingKey{}, outgoing{message, header}), typed))
}

func (l *httpLink) read(conn mcp.Connection) {
	for {
		typed, err := conn.Read(l.session.life)
		if err != nil {
			l.session.end(lost(err))
			return
		}
		switch typed := typed.(type) {
		case *jsonrpc.Request:
			l.session.receive(rpc.Message{ID: rawID(typed.ID), Method: typed.Method, Params: typed.Params}, nil)
		case *jsonrpc.Response:
			reply := rpc.Message{ID: rawID(typed.ID), Result: typed.Result}
			if refusal, ok := errors.AsType[*jsonrpc.Error](typed.Error); ok {
				reply.Result, reply.Error = nil, rpc.ObjectOf(reply.Fail(int(refusal.Code),
					refusal.Message).Error).With("data", refusal.Data).JSON()
			} else if typed.Error != nil {
				err = lost(typed.Error)
			}
			l.session.receive(reply, err)
		}
	}
}

func lost(err error) error {
	return fmt.Errorf("the connection to the server was lost (%w); try again", web.WithoutURL(err))
}

func rawID(id jsonrpc.ID) []byte {
	if !id.IsValid() {
		return nil
	}
	raw, _ := json.Marshal(id.Raw())
	return raw
}

// holdStream reads the legacy GET stream, which the SDK opens only for its own client.
func (l *httpLink) holdStream(ctx context.Context, ready func()) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.url.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", eventStream)
	if conn, _ := l.connect(); conn.SessionID() != "" {
		request.Header.Set(sessionHeader, conn.SessionID())
	}
	response, err := l.authorizedTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		return &statusError{status: response.StatusCode}
	}
	if response.StatusCode != http.StatusOK || !isEventStream(response) {
		return ErrNoNotices
	}
	ready()
	for events := l.events(response.Body); ; {
		next, err := events.next()
		if err != nil {
			return errStreamEnded
		}
		for _, document := range rpc.Unbatch(next.Data) {
			if message, err := parse(document); !errors.Is(err, rpc.ErrNotMessage) {
				l.session.receive(message, err)
			}
		}
	}
}

func (l *httpLink) clue() string { return "" }

func (l *httpLink) close() {
	if conn, err := l.connect(); err == nil {
		_ = conn.Close()
	}
	(&http.Client{Transport: l.transport}).CloseIdleConnections()
}
