package egress

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

const connectTimeout = 30 * time.Second

func (r *Relay) accept(listener net.Listener) {
	for r.life.Err() == nil {
		inside, err := listener.Accept()
		if err != nil {
			time.Sleep(time.Millisecond) // Closed, or out of descriptors for now.
			continue
		}
		r.slots <- struct{}{}
		r.workers.Go(func() {
			r.relay(inside.(*net.TCPConn))
			<-r.slots
		})
	}
}

// relay connects at once, because in protocols such as MySQL's the far end speaks first.
func (r *Relay) relay(inside *net.TCPConn) {
	ctx, abort := context.WithCancel(r.life)
	defer abort()
	context.AfterFunc(ctx, func() { _ = inside.Close() })
	host, granted := r.meant(inside.LocalAddr().(*net.TCPAddr).AddrPort())
	if !granted {
		r.refuse(host.String(), "")
		_ = inside.SetLinger(0)
		return
	}
	outside, err := r.dial(ctx, host)
	if err != nil {
		_ = inside.SetLinger(0)
		return
	}
	context.AfterFunc(ctx, func() { _ = outside.Close() })
	pass := func(to *net.TCPConn, from io.Reader) {
		if _, err := io.Copy(to, from); err != nil {
			_ = inside.SetLinger(0) // A reset must not look like the end of a reply.
			abort()
		}
		_ = to.CloseWrite()
	}
	var replies sync.WaitGroup
	replies.Go(func() { pass(inside, outside) })
	if opening, allowed := r.checkOpening(inside, host); allowed {
		pass(outside, io.MultiReader(opening, inside))
	} else {
		abort()
	}
	replies.Wait()
}

// privateAddress is the error of an address that no name may lead to.
type privateAddress struct{ netip.Addr }

func (p privateAddress) Error() string {
	return fmt.Sprintf("it resolves to the private address %s, which must be granted too", p.Addr)
}

// dial checks each address as it is connected to, so a second DNS answer cannot differ.
func (r *Relay) dial(ctx context.Context, host records.Host) (*net.TCPConn, error) {
	dialer := net.Dialer{Timeout: connectTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		resolved, err := netip.ParseAddrPort(address)
		if err == nil && !r.mayReach(resolved.Addr().Unmap()) {
			return privateAddress{resolved.Addr()}
		}
		return err
	}}
	outside, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host.Name, strconv.Itoa(int(host.Port))))
	if private, refused := errors.AsType[privateAddress](err); refused {
		r.refuse(host.String(), private.Error())
	}
	if err != nil {
		return nil, err
	}
	return outside.(*net.TCPConn), nil
}

func (r *Relay) mayReach(address netip.Addr) bool {
	return web.IsPublic(address) || slices.ContainsFunc(r.rules.Hosts, func(grant records.Host) bool {
		return grant.Name == address.String() || grant.Name == "localhost" && address.IsLoopback()
	})
}

// checkOpening returns what it read of a connection's first bytes. If they are TLS, they must name the
// host: at a shared address, another name would reach another site.
func (r *Relay) checkOpening(inside net.Conn, host records.Host) (opening io.Reader, allowed bool) {
	var read bytes.Buffer
	peeker := bufio.NewReader(io.TeeReader(inside, &read))
	if !startsTLS(peeker) {
		return &read, true
	}
	named, readable := serverName(helloConn{inside, peeker})
	_, err := netip.ParseAddr(host.Name)
	switch name := strings.TrimSuffix(strings.ToLower(named), "."); {
	case !readable:
		r.refuse(host.String(), "its TLS greeting cannot be read")
	case name == host.Name, name == "" && err == nil:
		return &read, true
	case slices.Contains(thisMachine, host.Name) && (name == "" || name == "localhost"):
		return &read, true
	case name == "":
		r.refuse(host.String(), "its TLS greeting names no host")
	default:
		r.refuse(named, "it was named in a TLS greeting to another host")
	}
	return nil, false
}

// startsTLS takes any kind of TLS record, since a peer may skip an alert that comes before the greeting.
func startsTLS(peeker *bufio.Reader) bool {
	const firstKind, lastKind, majorVersion = 20, 24, 3
	if kind, err := peeker.Peek(1); err != nil || kind[0] < firstKind || kind[0] > lastKind {
		return false
	}
	header, err := peeker.Peek(2)
	return err == nil && header[1] == majorVersion
}

// serverName lets crypto/tls read a ClientHello, and stops it there.
func serverName(connection net.Conn) (name string, readable bool) {
	_ = tls.Server(connection, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		name, readable = hello.ServerName, true
		return nil, io.EOF
	}}).Handshake()
	return name, readable
}

// helloConn is a connection that is only listened to.
type helloConn struct {
	net.Conn
	reader io.Reader
}

func (c helloConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
func (helloConn) Write([]byte) (int, error)    { return 0, io.ErrClosedPipe }
