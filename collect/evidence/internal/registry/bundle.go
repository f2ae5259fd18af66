package registry

import (
	"cmp"
	"context"
	"time"

	"mcpadmit/collect/evidence/internal/release"
)

// Bundle is a release.Source for an MCPB file, whose only registry is this one. The file is not
// downloaded: clients check it against the entry's hash when they install it.
type Bundle struct {
	Entry   Entry
	Package Package
}

// Release describes the file as its entry does.
func (b Bundle) Release(context.Context, string) (release.Details, error) {
	details := release.Details{URL: b.Package.Identifier}
	details.Version = cmp.Or(b.Package.Version, b.Entry.Server.Version)
	details.PublishedAt = b.Entry.Meta.Official.PublishedAt.Time
	if b.Package.FileSHA256 != "" {
		details.Digest = "sha256:" + b.Package.FileSHA256
	}
	return details, nil
}

// Published is always zero: an entry dates only its own version.
func (Bundle) Published(context.Context, string) (time.Time, error) { return time.Time{}, nil }
