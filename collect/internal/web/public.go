package web

import "net/netip"

// IsPublic reports whether an address lies on the public internet.
func IsPublic(address netip.Addr) bool { return zoneOf(address) == public }
