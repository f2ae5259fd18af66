package web

import "net/netip"

// IsPublic reports whether an address lies on the public internet.
func IsPublic(address netip.Addr) bool { return zoneOf(address) == public }

// PublicPyPI is the base URL of Python's public index.
const PublicPyPI = "https://pypi.org"
