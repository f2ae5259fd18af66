package records

import (
	"regexp"
	"strings"
)

var (
	fullVersion   = regexp.MustCompile(`^v?\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
	nugetVersion  = regexp.MustCompile(`^\d+(\.\d+){1,3}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
	pythonVersion = regexp.MustCompile(`(?i)^v?(\d+!)?\d+(\.\d+)*([._-]?(a|b|c|rc|alpha|beta|pre|preview|post|rev|r|dev)[._-]?\d*)*(\+[a-z0-9._-]+)?$`)
	commitID      = regexp.MustCompile(`^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$`)
	imageDigest   = regexp.MustCompile(`^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$`)
	localPath     = regexp.MustCompile(`^([./~\\]|[A-Za-z]:[\\/]|file:)|^[^:]*\.(tgz|tar\.gz|whl|py)$`)
	npmName       = regexp.MustCompile(`^((?:@[\w.~-]+/)?[\w.~-]+)(?:@(.*))?$`)
	pythonName    = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*([@=<>!~].*)?$`)
)

func npmSpec(spec string) (Package, bool) {
	if spec == "" || localPath.MatchString(spec) {
		return Package{}, false
	}
	match := npmName.FindStringSubmatch(spec)
	if match == nil || strings.HasPrefix(spec, "git@") && strings.Contains(spec, ":") {
		source, reference, _ := strings.Cut(spec, "#")
		return directPackage(EcosystemNPM, source, reference), true
	}
	name, version := match[1], match[2]
	// An alias, name@npm:other or name@URL, installs the other thing.
	if strings.ContainsAny(version, ":/") && !strings.Contains(version, "${") {
		return npmSpec(strings.TrimPrefix(version, "npm:"))
	}
	version = strings.TrimPrefix(version, "=")
	return Package{Ecosystem: EcosystemNPM, Name: name, Version: version, Exact: fullVersion.MatchString(version)}, true
}

func pythonSpec(spec string) (Package, bool) {
	if spec == "" || localPath.MatchString(spec) {
		return Package{}, false
	}
	match := pythonName.FindStringSubmatch(spec)
	if match == nil {
		source, _, _ := strings.Cut(spec, "#")
		reference := ""
		if at := strings.LastIndex(source, "@"); at > strings.LastIndex(source, "/") {
			source, reference = source[:at], source[at+1:]
		}
		return directPackage(EcosystemPyPI, source, reference), true
	}
	version := match[2]
	for _, pin := range []string{"@", "===", "=="} {
		version = strings.TrimSpace(strings.TrimPrefix(version, pin))
	}
	if strings.Contains(version, "://") {
		return pythonSpec(version)
	}
	return Package{Ecosystem: EcosystemPyPI, Name: match[1], Version: version, Exact: pythonVersion.MatchString(version)}, true
}

func directPackage(ecosystem Ecosystem, source, reference string) Package {
	return Package{
		Ecosystem: ecosystem, Name: withoutCredential(source), Version: reference,
		Exact: commitID.MatchString(reference), Direct: true,
	}
}

func nugetSpec(spec string) (Package, bool) {
	name, version, _ := strings.Cut(spec, "@")
	return Package{Ecosystem: EcosystemNuGet, Name: name, Version: version, Exact: nugetVersion.MatchString(version)}, name != ""
}

func imageSpec(spec string) (Package, bool) {
	name, digest, pinned := strings.Cut(spec, "@")
	image := Package{Ecosystem: EcosystemOCI, Name: name}
	if at := strings.LastIndex(name, ":"); at > strings.LastIndex(name, "/") {
		image.Name, image.Version = name[:at], name[at+1:]
		image.Exact = fullVersion.MatchString(image.Version)
	}
	if pinned {
		image.Version, image.Exact = digest, imageDigest.MatchString(digest)
	}
	return image, image.Name != ""
}
