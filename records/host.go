package records

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Host is where a sandboxed server may connect.
type Host struct {
	// Name is a name in lower case, an IP address, or *. and a domain for every name below it.
	Name string
	Port uint16
}

const defaultPort = 443

// hostName leaves out a last label that starts with a digit, since 0x7f.1 can be read as an address.
var hostName = regexp.MustCompile(`^(\*\.)?([\w-]{1,63}\.)*[a-z][\w-]{0,62}$`)

// ParseHost reads HOST or HOST:PORT.
func ParseHost(text string) (Host, error) {
	name, port, err := net.SplitHostPort(text)
	if err != nil {
		name, port = strings.Trim(text, "[]"), strconv.Itoa(defaultPort)
	}
	name = strings.TrimSuffix(strings.ToLower(name), ".")
	address, err := netip.ParseAddr(name)
	isAddress := err == nil && address.Zone() == "" && !address.IsUnspecified()
	number, err := strconv.ParseUint(port, 10, 16)
	switch {
	case strings.ContainsAny(text, "/@"):
		// A URL can hold a password, so it is not repeated.
		return Host{}, Invalidf("a host is not a URL or a range; write it like api.example.com or db.example.com:5432")
	case !isAddress && !hostName.MatchString(name):
		return Host{}, Invalidf("%q is not a host; write it in ASCII, like api.example.com, *.example.com or "+
			"db.example.com:5432, or use --allow-network for every host", text)
	case err != nil || number == 0:
		return Host{}, Invalidf("the port of %q is not a number from 1 to 65535; leave it out for 443", text)
	case isAddress:
		name = address.Unmap().String()
	}
	return Host{name, uint16(number)}, nil
}

// String is the form that ParseHost reads, without the port if that is 443.
func (h Host) String() string {
	if h.Port == defaultPort {
		return h.Name
	}
	return net.JoinHostPort(h.Name, strconv.Itoa(int(h.Port)))
}

// Covers reports whether a name in lower case is the host's own, or lies below its wildcard.
func (h Host) Covers(name string) bool {
	if !hostName.MatchString(name) || strings.HasPrefix(name, "*") {
		return name == h.Name && !strings.HasPrefix(name, "*")
	}
	domain, wild := strings.CutPrefix(h.Name, "*")
	return name == h.Name || wild && strings.HasSuffix(name, domain)
}

// GrantableHosts checks hosts that a person typed, and gives each once, as Host.String writes it.
// The list of public suffixes changes, so it is consulted here and not for a signed record.
func GrantableHosts(texts []string) ([]string, error) {
	var hosts []string
	for _, text := range texts {
		host, err := ParseHost(strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		if domain, wild := strings.CutPrefix(host.Name, "*."); wild {
			if suffix, _ := publicsuffix.PublicSuffix("any." + domain); len(suffix) >= len(domain) {
				return nil, Invalidf("%s is a public suffix, so %s would cover anyone's host; "+
					"name the hosts themselves",
					domain, host.Name)
			}
		}
		if !slices.Contains(hosts, host.String()) {
			hosts = append(hosts, host.String())
		}
	}
	return hosts, nil
}

// RefusedHost is a host that a sandboxed server asked for and did not get. The server chose the text.
type RefusedHost struct {
	// Host has a port if the server got as far as to connect, and the port was not 443.
	Host string `json:"host"`
	// Reason is "" if the host was not granted. Otherwise granting it is no cure.
	Reason string `json:"reason,omitzero"`
}

func (r RefusedHost) String() string {
	if r.Reason == "" {
		return r.Host
	}
	return r.Host + " (" + r.Reason + ")"
}
