package egress

import (
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"

	"mcpadmit/records"
)

// standIns are the addresses that stand for granted names inside the sandbox.
var standIns = netip.MustParsePrefix("127.77.0.0/16")

// addressBook gives each name one address for the life of the sandbox.
type addressBook struct {
	mu        sync.Mutex
	last      netip.Addr
	addresses map[string]netip.Addr
	names     map[netip.Addr]string
}

func newAddressBook() *addressBook {
	return &addressBook{last: standIns.Addr(), addresses: map[string]netip.Addr{}, names: map[netip.Addr]string{}}
}

// address is false once every address is taken.
func (b *addressBook) address(name string) (netip.Addr, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, known := b.addresses[name]; !known && standIns.Contains(b.last.Next()) {
		b.last = b.last.Next()
		b.addresses[name], b.names[b.last] = b.last, name
	}
	address, found := b.addresses[name]
	return address, found
}

// name is the name that an address stands for, or else the address itself.
func (b *addressBook) name(address netip.Addr) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if name, found := b.names[address]; found {
		return name
	}
	return address.String()
}

func (r *Relay) answerLookups(socket net.PacketConn) {
	AnswerLookups(socket, func(asked string) (netip.Addr, bool) {
		name := strings.ToLower(asked)
		if slices.ContainsFunc(r.rules.Hosts, func(grant records.Host) bool { return grant.Covers(name) }) {
			return r.names.address(name)
		}
		if !strings.HasSuffix(name, ".arpa") { // A reverse lookup asks for no host.
			r.refuse(asked, "")
		}
		return netip.Addr{}, false
	})
}

// AnswerLookups is a DNS server that knows only the IPv4 addresses that find gives, until the socket is closed.
func AnswerLookups(socket net.PacketConn, find func(name string) (netip.Addr, bool)) {
	for packet := make([]byte, 1500); ; {
		size, asker, err := socket.ReadFrom(packet)
		if err != nil {
			return
		}
		var query dnsmessage.Message
		if query.Unpack(packet[:size]) != nil || query.Response || len(query.Questions) != 1 {
			continue
		}
		question := query.Questions[0]
		reply := dnsmessage.Message{
			Header:    dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true, RecursionAvailable: true},
			Questions: query.Questions,
		}
		switch address, found := find(strings.TrimSuffix(question.Name.String(), ".")); {
		case !found:
			reply.RCode = dnsmessage.RCodeNameError
		case question.Type == dnsmessage.TypeA:
			reply.Answers = []dnsmessage.Resource{{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: 3600},
				Body:   &dnsmessage.AResource{A: address.As4()},
			}}
		}
		if packed, err := reply.Pack(); err == nil {
			_, _ = socket.WriteTo(packed, asker) // The asker tries again.
		}
	}
}
