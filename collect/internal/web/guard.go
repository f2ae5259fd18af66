package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"mcpadmit/records"
)

const maxRedirects = 5

// ErrGuarded marks an address that a server supplied and that was not followed.
var ErrGuarded = errors.New("address not followed")

// Guard describes a client for addresses that a server supplies. The client reaches the server's
// own origin and the public internet. It reaches private addresses only if the server has one, and
// loopback only if the server's URL names it.
type Guard struct {
	// Server is the URL that a person registered, or "" for a server that has none.
	Server string
	// TLS gives the CA for every host, and the client certificate for the server's origin alone.
	TLS records.TLSFiles
	// Resolve and Dial replace the system's when they are set.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client builds the guarded client. A redirect to another origin carries no header and no body.
func (g Guard) Client() (*http.Client, error) {
	server, err := url.Parse(g.Server)
	if err != nil {
		return nil, records.Invalidf("the server's URL cannot be parsed; correct it with mcpadmit edit NAME --url URL")
	}
	own, err := Transport(g.TLS)
	if err != nil {
		return nil, err
	}
	if g.Dial != nil {
		own.DialContext = g.Dial
	}
	guard := &guarded{server: server, resolver: g.Resolve, own: own, proxied: own.Clone(), direct: own.Clone()}
	if g.Resolve == nil {
		guard.resolver = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	guard.serverZone = sync.OnceValue(guard.findServerZone)
	guard.proxied.TLSClientConfig.Certificates = nil
	guard.direct.TLSClientConfig.Certificates = nil
	guard.direct.Proxy, guard.direct.DialContext = nil, guard.dial
	return &http.Client{Transport: guard, CheckRedirect: checkRedirect, Timeout: records.ReplyTimeout}, nil
}

type guarded struct {
	server               *url.URL
	serverZone           func() zone
	resolver             func(ctx context.Context, host string) ([]netip.Addr, error)
	own, proxied, direct *http.Transport
}

func (g *guarded) RoundTrip(request *http.Request) (*http.Response, error) {
	transport, err := g.route(request)
	if err != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	return transport.RoundTrip(request)
}

// CloseIdleConnections is called by the method of http.Client with that name.
func (g *guarded) CloseIdleConnections() {
	g.own.CloseIdleConnections()
	g.proxied.CloseIdleConnections()
	g.direct.CloseIdleConnections()
}

func (g *guarded) route(request *http.Request) (*http.Transport, error) {
	if SameOrigin(request.URL, g.server) {
		return g.own, nil
	}
	proxy, err := g.proxied.Proxy(request)
	if proxy == nil {
		return g.direct, err
	}
	// The proxy does the dialling, so the target can only be judged beforehand.
	host := request.URL.Hostname()
	addresses, err := g.resolve(request.Context(), host)
	if err != nil {
		return g.proxied, g.admit(host, zoneOfName(host))
	}
	return g.proxied, g.admitAll(host, addresses)
}

// dial connects to the very addresses that it checked, so a second DNS answer cannot differ.
func (g *guarded) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := g.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	if err := g.admitAll(host, addresses); err != nil {
		return nil, err
	}
	var connection net.Conn
	for _, checked := range addresses {
		// One dead address must not use up the time of the others.
		attempt, cancel := context.WithTimeout(ctx, max(connectTimeout/time.Duration(len(addresses)), 2*time.Second))
		connection, err = g.own.DialContext(attempt, network, net.JoinHostPort(checked.Unmap().String(), port))
		cancel()
		if err == nil {
			break
		}
	}
	return connection, err
}

func (g *guarded) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	addresses, err := g.resolver(ctx, host)
	if err == nil && len(addresses) == 0 {
		err = fmt.Errorf("%s has no address", host)
	}
	return addresses, err
}

func (g *guarded) admitAll(host string, addresses []netip.Addr) error {
	for _, address := range addresses {
		if err := g.admit(host, zoneOf(address)); err != nil {
			return err
		}
	}
	return nil
}

func (g *guarded) admit(host string, place zone) error {
	if place == public || place == g.serverZone() {
		return nil
	}
	return fmt.Errorf("%w: %s is a %s address and the server is not there; ask its operator why it points there", ErrGuarded, host, place)
}

// findServerZone believes DNS only about private addresses, and only if every answer is one:
// the server's operator writes those answers.
func (g *guarded) findServerZone() zone {
	host := g.server.Hostname()
	if host == "" {
		return public
	}
	if records.IsLoopback(host) {
		return loopback
	}
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	addresses, err := g.resolve(ctx, host)
	if err != nil && zoneOfName(host) == private {
		return private
	}
	if err != nil || slices.ContainsFunc(addresses, func(a netip.Addr) bool { return zoneOf(a) != private }) {
		return public
	}
	return private
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	first, last := via[0], via[len(via)-1]
	switch {
	case len(via) > maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case last.URL.Scheme == "https" && next.URL.Scheme != "https":
		return fmt.Errorf("%w: a redirect leads from HTTPS to plain HTTP", ErrGuarded)
	case SameOrigin(first.URL, next.URL):
		return nil
	case next.Method != http.MethodGet && next.Method != http.MethodHead:
		return fmt.Errorf("%w: a redirect would carry a %s to %s", ErrGuarded, next.Method, next.URL.Host)
	}
	for name := range next.Header {
		if name != "Accept" && name != "User-Agent" {
			delete(next.Header, name)
		}
	}
	return nil
}

// Admit judges a host as the client would, without contacting it. The error matches ErrGuarded if
// the client would refuse the host; any other means that the name did not resolve.
func (g Guard) Admit(ctx context.Context, host string) error {
	client, err := g.Client()
	if err != nil {
		return err
	}
	guard := client.Transport.(*guarded)
	addresses, err := guard.resolve(ctx, host)
	if err == nil {
		return guard.admitAll(host, addresses)
	}
	if refusal := guard.admit(host, zoneOfName(host)); refusal != nil {
		return refusal
	}
	return err
}
