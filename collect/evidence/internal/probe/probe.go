// Package probe finds out how an MCP endpoint meets a client that has no credential. It opens a
// session and asks for the list of tools. It never calls one.
package probe

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/internal/web"
)

const (
	replyLimit     = 1 << 20
	sessionSamples = 3
	modernVersion  = "2026-07-28"

	initializeParams = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"mcpadmit","version":"1"}}`
	modernParams     = `{"_meta":{"io.modelcontextprotocol/protocolVersion":"` + modernVersion + `","io.modelcontextprotocol/clientCapabilities":{}}}`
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

type prober struct {
	client   fetch.Client
	endpoint string
	Result
}

// answer is a reply to one request.
type answer struct {
	status  int
	session string
	// served is set by a JSON-RPC result, and version by one to initialize.
	served  bool
	version string
}

// Run tries the handshake of the revisions up to 2025-11-25, then that of 2026-07-28, then the SSE transport.
func Run(ctx context.Context, client fetch.Client, endpoint string) (Result, error) {
	p := &prober{client: client, endpoint: endpoint}
	err := p.run(ctx)
	return p.Result, err
}

func (p *prober) run(ctx context.Context) error {
	first, err := p.post(ctx, "initialize", initializeParams, answer{})
	switch {
	case err != nil || p.Refusal != 0:
		return err
	case first.served:
		return p.examineLegacy(ctx, first)
	case first.status == http.StatusTooManyRequests || first.status >= 500:
		return &fetch.StatusError{URL: p.endpoint, Status: first.status}
	}
	modern := answer{version: modernVersion}
	discovery, err := p.post(ctx, "server/discover", modernParams, modern)
	if err != nil || p.Refusal != 0 {
		return err
	}
	if p.Opened = discovery.served; p.Opened {
		return p.list(ctx, modernParams, modern)
	}
	if err := p.examineSSE(ctx); err != nil || p.Opened || p.Refusal != 0 {
		return err
	}
	return fmt.Errorf("%s does not speak MCP (initialize got status %d)", fetch.Shown(p.endpoint), first.status)
}

func (p *prober) examineLegacy(ctx context.Context, first answer) error {
	p.Opened = true
	_, err := p.post(ctx, "notifications/initialized", "{}", first)
	if err == nil {
		err = p.list(ctx, "{}", first)
	}
	for opened := first; opened.session != ""; {
		p.Sessions = append(p.Sessions, opened.session)
		// A server need not support DELETE; its sessions then expire by themselves.
		_ = p.client.Open(ctx, fetch.Request{Method: http.MethodDelete, URL: p.endpoint, Header: opened.header()}, func(*http.Response) error { return nil })
		if err != nil || len(p.Sessions) == sessionSamples {
			break
		}
		opened, err = p.post(ctx, "initialize", initializeParams, answer{})
	}
	return err
}

// list matters only for its status: some servers greet everybody and guard the rest.
func (p *prober) list(ctx context.Context, params string, opened answer) error {
	return p.client.Open(ctx, p.request("tools/list", params, opened), func(response *http.Response) error {
		p.observe(response)
		if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= 500 {
			return &fetch.StatusError{URL: p.endpoint, Status: response.StatusCode}
		}
		return nil
	})
}

func (p *prober) examineSSE(ctx context.Context) error {
	for range sessionSamples {
		err := p.client.Open(ctx, fetch.Request{URL: p.endpoint, Header: fetch.Accept("text/event-stream")}, func(response *http.Response) error {
			p.observe(response)
			if response.StatusCode != http.StatusOK || fetch.MediaType(response.Header) != "text/event-stream" {
				return nil
			}
			return events(response.Body, func(name string, data []byte) bool {
				if name == "endpoint" {
					p.Opened, p.Sessions = true, append(p.Sessions, string(data))
				}
				return true
			})
		})
		if err != nil || !p.Opened {
			return err
		}
	}
	return nil
}

func (a answer) header() http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if a.version != "" {
		header.Set("MCP-Protocol-Version", a.version)
	}
	if a.session != "" {
		header.Set("Mcp-Session-Id", a.session)
	}
	return header
}

func (p *prober) request(method, params string, opened answer) fetch.Request {
	header, id := opened.header(), `"id":"`+method+`",`
	if opened.version == modernVersion {
		header.Set("Mcp-Method", method)
	}
	if strings.HasPrefix(method, "notifications/") {
		id = ""
	}
	body := fmt.Appendf(nil, `{"jsonrpc":"2.0",%s"method":%q,"params":%s}`, id, method, params)
	return fetch.Request{Method: http.MethodPost, URL: p.endpoint, Header: header, Body: body}
}

func (p *prober) observe(response *http.Response) {
	p.Answered = true
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		p.Refusal, p.Challenges = response.StatusCode, response.Header.Values("WWW-Authenticate")
	}
}

func (p *prober) post(ctx context.Context, method, params string, opened answer) (got answer, err error) {
	err = p.client.Open(ctx, p.request(method, params, opened), func(response *http.Response) error {
		p.observe(response)
		got = answer{status: response.StatusCode, session: response.Header.Get("Mcp-Session-Id")}
		if got.status != http.StatusOK {
			return nil
		}
		if fetch.MediaType(response.Header) == "text/event-stream" {
			return events(response.Body, func(_ string, data []byte) bool { return got.read(data) })
		}
		body, err := web.ReadBody(response.Body, replyLimit)
		got.read(body)
		return err
	})
	return got, err
}

// read reports whether the message is a response, and not a notice that comes before it.
func (a *answer) read(message []byte) bool {
	var response struct {
		Result *struct {
			Version string `json:"protocolVersion"`
		} `json:"result"`
		Error *struct{} `json:"error"`
	}
	if json.Unmarshal(message, &response) != nil {
		return false
	}
	if response.Result != nil {
		a.served, a.version = true, response.Result.Version
	}
	return a.served || response.Error != nil
}

// events hands each server-sent event to done until that reports true.
func events(stream io.Reader, done func(name string, data []byte) bool) error {
	lines := bufio.NewScanner(io.LimitReader(stream, replyLimit))
	lines.Buffer(nil, replyLimit+1)
	var name string
	var data []byte
	for lines.Scan() {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch {
		case string(field) == "event":
			name = string(bytes.TrimSpace(value))
		case string(field) == "data":
			data = append(data, bytes.TrimSpace(value)...)
		case len(lines.Bytes()) == 0:
			if len(data) > 0 && done(name, data) {
				return nil
			}
			name, data = "", nil
		}
	}
	return errors.Join(errors.New("the event stream ended without a reply"), lines.Err())
}
