package runner

import (
	"strings"

	"mcpadmit/records/internal/pattern"
)

// Ecosystem is a package registry, named as in the MCP Registry.
type Ecosystem string

// The ecosystems.
const (
	NPM   Ecosystem = "npm"
	PyPI  Ecosystem = "pypi"
	OCI   Ecosystem = "oci"
	NuGet Ecosystem = "nuget"
	Cargo Ecosystem = "cargo"
	MCPB  Ecosystem = "mcpb"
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

var (
	fullVersion   = pattern.New(`^v?\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
	nugetVersion  = pattern.New(`^\d+(\.\d+){1,3}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
	pythonVersion = pattern.New(`(?i)^v?(\d+!)?\d+(\.\d+)*([._-]?(a|b|c|rc|alpha|beta|pre|preview|post|rev|r|dev)[._-]?\d*)*(\+[a-z0-9._-]+)?$`)
	commitID      = pattern.New(`^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$`)
	imageDigest   = pattern.New(`^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$`)
	localPath     = pattern.New(`^([./~\\]|[A-Za-z]:[\\/]|file:)|^[^:]*\.(tgz|tar\.gz|whl|py)$`)
	npmName       = pattern.New(`^((?:@[\w.~-]+/)?[\w.~-]+)(?:@(.*))?$`)
	pythonName    = pattern.New(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*([@=<>!~].*)?$`)
)

func npmSpec(spec string) (Package, bool) {
	if spec == "" || localPath.MatchString(spec) {
		return Package{}, false
	}
	match := npmName().FindStringSubmatch(spec)
	if match == nil || strings.HasPrefix(spec, "git@") && strings.Contains(spec, ":") {
		source, reference, _ := strings.Cut(spec, "#")
		return directPackage(NPM, source, reference), true
	}
	name, version := match[1], match[2]
	// An alias, name@npm:other or name@URL, installs the other thing.
	if strings.ContainsAny(version, ":/") && !strings.Contains(version, "${") {
		return npmSpec(strings.TrimPrefix(version, "npm:"))
	}
	version = strings.TrimPrefix(version, "=")
	return Package{Ecosystem: NPM, Name: name, Version: version, Exact: fullVersion.MatchString(version)}, true
}

func pythonSpec(spec string) (Package, bool) {
	if spec == "" || localPath.MatchString(spec) {
		return Package{}, false
	}
	match := pythonName().FindStringSubmatch(spec)
	if match == nil {
		source, _, _ := strings.Cut(spec, "#")
		reference := ""
		if at := strings.LastIndex(source, "@"); at > strings.LastIndex(source, "/") {
			source, reference = source[:at], source[at+1:]
		}
		return directPackage(PyPI, source, reference), true
	}
	version := match[2]
	for _, pin := range []string{"@", "===", "=="} {
		version = strings.TrimSpace(strings.TrimPrefix(version, pin))
	}
	if strings.Contains(version, "://") {
		return pythonSpec(version)
	}
	return Package{Ecosystem: PyPI, Name: match[1], Version: version, Exact: pythonVersion.MatchString(version)}, true
}

func directPackage(ecosystem Ecosystem, source, reference string) Package {
	return Package{
		Ecosystem: ecosystem, Name: withoutCredential(source), Version: reference,
		Exact: commitID.MatchString(reference), Direct: true,
	}
}

func nugetSpec(spec string) (Package, bool) {
	name, version, _ := strings.Cut(spec, "@")
	return Package{Ecosystem: NuGet, Name: name, Version: version, Exact: nugetVersion.MatchString(version)}, name != ""
}

func imageSpec(spec string) (Package, bool) {
	name, digest, pinned := strings.Cut(spec, "@")
	image := Package{Ecosystem: OCI, Name: name}
	if at := strings.LastIndex(name, ":"); at > strings.LastIndex(name, "/") {
		image.Name, image.Version = name[:at], name[at+1:]
		image.Exact = fullVersion.MatchString(image.Version)
	}
	if pinned {
		image.Version, image.Exact = digest, imageDigest.MatchString(digest)
	}
	return image, image.Name != ""
}
