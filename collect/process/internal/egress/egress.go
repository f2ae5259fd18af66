// Package egress is the only way out of a sandbox's network. It serves sockets that were opened
// inside: a resolver gives each granted name a loopback address of its own, and a connection to
// that address is relayed to the name. So a server needs no proxy setting, and no lookup leaves.
package egress

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpadmit/collect/internal/redact"
	"mcpadmit/records"
)

// Sockets were opened in the sandbox's network, where every address is local.
type Sockets struct {
	Resolver net.PacketConn
	// Listeners has one for each granted port.
	Listeners []net.Listener
	// Resets gives the IPv4 packet that refuses each connection to any other port. It can be nil.
	Resets io.ReadCloser
}

// Rules say what may be reached, and who hears of the rest.
type Rules struct {
	Hosts []records.Host
	// Secrets are taken out of a name that the server chose.
	Secrets redact.Secrets
	// Refused, if set, is told of each refusal, at most once a second for the same one.
	Refused func(records.RefusedHost)
}

// Limits on what a server can make us hold.
const (
	maxConnections = 256
	maxRefusals    = 200
)

// Relay serves one sandbox.
type Relay struct {
	rules   Rules
	names   *addressBook
	life    context.Context
	end     context.CancelFunc
	slots   chan struct{}
	workers sync.WaitGroup

	mu       sync.Mutex
	refusals []records.RefusedHost
	lastTold map[records.RefusedHost]time.Time
}

// Serve takes over the sockets until Close.
func Serve(sockets Sockets, rules Rules) *Relay {
	r := &Relay{
		rules: rules, names: newAddressBook(), slots: make(chan struct{}, maxConnections),
		lastTold: map[records.RefusedHost]time.Time{},
	}
	r.life, r.end = context.WithCancel(context.Background())
	serve := func(socket io.Closer, work func()) {
		context.AfterFunc(r.life, func() { socket.Close() })
		r.workers.Go(work)
	}
	serve(sockets.Resolver, func() { r.answerLookups(sockets.Resolver) })
	for _, listener := range sockets.Listeners {
		serve(listener, func() { r.accept(listener) })
	}
	if sockets.Resets != nil {
		serve(sockets.Resets, func() { r.noteResets(sockets.Resets) })
	}
	return r
}

// Close ends every connection.
func (r *Relay) Close() {
	r.end()
	r.workers.Wait()
}

// Refusals lists each refusal once, oldest first.
func (r *Relay) Refusals() []records.RefusedHost {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.refusals)
}

func (r *Relay) refuse(host, reason string) {
	refusal := records.RefusedHost{Host: strings.ToLower(strings.ToValidUTF8(host, "?")), Reason: reason}
	if hidden := r.rules.Secrets.Hide(host); hidden != host {
		refusal.Host = strings.ToValidUTF8(hidden, "?")
	}
	r.mu.Lock()
	last, known := r.lastTold[refusal]
	tell := time.Since(last) >= time.Second && (known || len(r.refusals) < maxRefusals)
	if tell {
		r.lastTold[refusal] = time.Now()
	}
	if tell && !known {
		r.refusals = append(r.refusals, refusal)
	}
	r.mu.Unlock()
	if tell && r.rules.Refused != nil {
		r.rules.Refused(refusal)
	}
}

// thisMachine are three names for one place, so a grant of any of them serves all.
var thisMachine = []string{"localhost", "127.0.0.1", "::1"}

// meant is the host that a server means by an address inside the sandbox.
func (r *Relay) meant(inside netip.AddrPort) (host records.Host, granted bool) {
	host = records.Host{Name: r.names.name(inside.Addr().Unmap()), Port: inside.Port()}
	names := []string{host.Name}
	if slices.Contains(thisMachine, host.Name) {
		host.Name, names = "localhost", thisMachine
	}
	for _, grant := range r.rules.Hosts {
		if at := slices.IndexFunc(names, grant.Covers); at >= 0 && grant.Port == host.Port {
			return records.Host{Name: names[at], Port: host.Port}, true
		}
	}
	return host, false
}

// noteResets records connections to ports that have no listener, which the kernel refuses for us.
func (r *Relay) noteResets(resets io.Reader) {
	const sourceAddress, sourcePort, length = 12, 20, 22
	for packet := make([]byte, length); ; {
		if _, err := resets.Read(packet); err != nil {
			return
		}
		address, port := netip.AddrFrom4([4]byte(packet[sourceAddress:])), binary.BigEndian.Uint16(packet[sourcePort:])
		if host, granted := r.meant(netip.AddrPortFrom(address, port)); !granted {
			r.refuse(host.String(), "")
		}
	}
}
