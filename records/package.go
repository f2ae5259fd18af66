package records

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Ecosystem is a package registry, named as in the MCP Registry.
type Ecosystem string

// The ecosystems.
const (
	EcosystemNPM   Ecosystem = "npm"
	EcosystemPyPI  Ecosystem = "pypi"
	EcosystemOCI   Ecosystem = "oci"
	EcosystemNuGet Ecosystem = "nuget"
	EcosystemCargo Ecosystem = "cargo"
	EcosystemMCPB  Ecosystem = "mcpb"
)

// Package is the software that a launch installs.
type Package struct {
	Ecosystem Ecosystem `json:"ecosystem"`
	Name      string    `json:"name"`
	// Version is as the launch spells it: a version, range, tag or digest, or "".
	Version string `json:"version,omitzero"`
	// Exact is set when Version can stand for only one release. An image's full version tag
	// (1.2.3) counts: the publisher could move it, which the recorded digest would show.
	Exact bool `json:"exact,omitzero"`
	// Direct is set when Name is a repository or an archive's URL, which no registry describes.
	Direct bool `json:"direct,omitzero"`
	// Registry is the package registry that the launch itself names, without any credential.
	Registry string `json:"registry,omitzero"`
}

// Package recognises what a launch installs through npx, npm exec, pnpm dlx, yarn dlx, bunx, uvx,
// uv tool run, pipx run, dnx, docker run or podman run. Of several, it is the first that is not
// exact, or else the first. A path on this machine is not a package.
func (l Launch) Package() (Package, bool) {
	packages := parseInvocation(l.Command).packages
	if len(packages) == 0 {
		return Package{}, false
	}
	return packages[max(0, slices.IndexFunc(packages, func(p Package) bool { return !p.Exact }))], true
}

// BridgeURL is the remote endpoint that a launch of mcp-remote relays to, as a Template.
func (l Launch) BridgeURL() (string, bool) {
	const bridge = "mcp-remote"
	call := parseInvocation(l.Command)
	if call.program != bridge && !slices.ContainsFunc(call.packages, func(p Package) bool {
		return p.Ecosystem == EcosystemNPM && p.Name == bridge
	}) {
		return "", false
	}
	// The bridge takes its first positional argument, so a flag's value must not pass for it.
	_, rest := readFlags(call.arguments, "--header --header-file --transport --host --resource --ignore-tool "+
		"--auth-timeout --static-oauth-client-metadata --static-oauth-client-info")
	if len(rest) == 0 || !strings.Contains(rest[0], "://") && !strings.HasPrefix(rest[0], "${") {
		return "", false
	}
	return rest[0], true
}

// Loopback reports whether the launch is a URL on this machine.
func (l Launch) Loopback() bool {
	address, err := url.Parse(l.URL)
	return err == nil && !l.Local() && IsLoopback(address.Hostname())
}

// IsLoopback reports whether a host means this machine whatever DNS says.
func IsLoopback(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().IsLoopback()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
