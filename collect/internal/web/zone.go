package web

import (
	"net/netip"
	"slices"
	"strings"

	"mcpadmit/records"
)

// zone is how far from the public internet an address lies.
type zone string

const (
	public   zone = "public"
	private  zone = "private"
	loopback zone = "loopback"
	// linkLocal holds cloud metadata services, so no server's position opens it.
	linkLocal zone = "link-local or reserved"
)

var (
	reservedRanges = prefixes("0.0.0.0/8", "192.0.0.0/24", "240.0.0.0/4", "::/96", "2001::/32",
		// Metadata services outside the link-local range.
		"100.100.100.200/32", "168.63.129.16/32", "fd00:ec2::254/128")
	privateRanges = prefixes("100.64.0.0/10", "198.18.0.0/15", "fec0::/10", "64:ff9b:1::/48")
	nat64         = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour     = netip.MustParsePrefix("2002::/16")
)

func prefixes(ranges ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(ranges))
	for i, text := range ranges {
		parsed[i] = netip.MustParsePrefix(text)
	}
	return parsed
}

// IsPublic reports whether an address lies on the public internet.
func IsPublic(address netip.Addr) bool { return zoneOf(address) == public }

func zoneOf(address netip.Addr) zone {
	address = address.Unmap().WithZone("")
	holds := func(prefix netip.Prefix) bool { return prefix.Contains(address) }
	bytes := address.As16()
	switch {
	case address.IsLoopback():
		return loopback
	case !address.IsGlobalUnicast() || slices.ContainsFunc(reservedRanges, holds):
		return linkLocal
	case address.IsPrivate() || slices.ContainsFunc(privateRanges, holds):
		return private
	case holds(nat64):
		return zoneOf(netip.AddrFrom4([4]byte(bytes[12:])))
	case holds(sixToFour):
		return zoneOf(netip.AddrFrom4([4]byte(bytes[2:6])))
	}
	return public
}

// zoneOfName judges a name that only a proxy can resolve.
func zoneOfName(host string) zone {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	lastLabel := host[strings.LastIndexByte(host, '.')+1:]
	switch {
	case records.IsLoopback(host):
		return loopback
	case lastLabel == "" || lastLabel[0] <= '9':
		// Such as 0x7f.1, which a proxy may take for an address.
		return linkLocal
	case lastLabel == host || slices.Contains([]string{"internal", "local", "lan", "corp", "home", "arpa"}, lastLabel):
		return private
	}
	return public
}
