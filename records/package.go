package records

import (
	"net/netip"
	"net/url"
	"strings"

	"mcpadmit/records/runner"
)

type (
	// Ecosystem is a package registry, named as in the MCP Registry.
	Ecosystem = runner.Ecosystem
	// Package is the software that a launch installs.
	Package = runner.Package
)

// The ecosystems.
const (
	EcosystemNPM   = runner.NPM
	EcosystemPyPI  = runner.PyPI
	EcosystemOCI   = runner.OCI
	EcosystemNuGet = runner.NuGet
	EcosystemCargo = runner.Cargo
	EcosystemMCPB  = runner.MCPB
)

// Package recognises what a launch installs through npx, npm exec, pnpm dlx, yarn dlx, bunx, uvx,
// uv tool run, pipx run, dnx, docker run or podman run. Of several, it is the first that is not
// exact, or else the first. A path on this machine is not a package.
func (l Launch) Package() (Package, bool) { return runner.Parse(l.Command).Package() }

// Unpinned is the first package that a launch names with no exact version. One that is installed
// beside the server, as by uvx --with, counts unless the launch is locked.
func (l Launch) Unpinned() (Package, bool) {
	call := runner.Parse(l.Command)
	if own, packaged := call.Package(); packaged && !own.Exact {
		return own, true
	}
	for _, extra := range call.Extras {
		if !extra.Exact && l.Tree == "" {
			return extra, true
		}
	}
	return Package{}, false
}

// ThroughLauncher reports whether the launch's package only starts the server, as tsx starts a script.
// Its version and its provenance then say nothing of the server's own code.
func (l Launch) ThroughLauncher() bool { return runner.Parse(l.Command).Launcher }

// Unresolved says why the programs that a launch starts through a shell are not all known, or is "".
// Such a launch is not pinned, whatever versions it names.
func (l Launch) Unresolved() string { return runner.Parse(l.Command).Unresolved }

// BridgeURL is the remote endpoint that a launch of mcp-remote relays to, as a Template.
func (l Launch) BridgeURL() (string, bool) { return runner.Parse(l.Command).BridgeURL() }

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
