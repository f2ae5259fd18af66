// Package release is what the package registries have in common.
package release

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"deps.dev/util/semver"

	"mcpadmit/records"
)

// Source is one package in its registry.
type Source interface {
	// Release describes what a version, tag or range ("" for the default) would install.
	Release(ctx context.Context, version string) (Details, error)
	// Published is when a version came out, or the newest if version is "". It is zero if the
	// registry does not say.
	Published(ctx context.Context, version string) (time.Time, error)
}

// Details are a release and how it was learnt.
type Details struct {
	records.Release
	URL string
	// Scripts says what runs at install time, or that nothing does. It is "" if the registry cannot tell.
	Scripts string
	// ProvenanceErr and ServerNamesErr are set when that part could not be read.
	ProvenanceErr, ServerNamesErr error
}

// The name takes all the characters that a name can have, so a longer one cannot pass for a shorter.
var serverName = regexp.MustCompile(`mcp-name: ([A-Za-z0-9._/-]+?)(?:--!?>|[^A-Za-z0-9._/-]|$)`)

// ServerNames finds the references back to the MCP Registry in a README.
func ServerNames(readme string) []string {
	const most = 20
	var names []string
	for _, match := range serverName.FindAllStringSubmatch(readme, most) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Highest is the highest of the versions that a range admits.
func Highest(system semver.System, versionRange string, versions []string) (string, error) {
	if constraint, err := system.ParseConstraint(versionRange); err == nil {
		matching := slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return !constraint.Match(v) })
		if len(matching) > 0 {
			return slices.MaxFunc(matching, system.Compare), nil
		}
	}
	return "", fmt.Errorf("the registry has no release that matches %q", versionRange)
}
