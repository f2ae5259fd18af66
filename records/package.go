package records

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
	// Exact is set when Version can stand for only one release.
	Exact bool `json:"exact,omitzero"`
}
