package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"mcpadmit/collect/evidence/internal/cargo"
	"mcpadmit/collect/evidence/internal/npm"
	"mcpadmit/collect/evidence/internal/nuget"
	"mcpadmit/collect/evidence/internal/oci"
	"mcpadmit/collect/evidence/internal/pypi"
	"mcpadmit/collect/evidence/internal/registry"
	"mcpadmit/collect/evidence/internal/release"
	"mcpadmit/collect/internal/npmrc"
	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// subject is the package under assessment.
type subject struct {
	records.Package
	// listing is set when the package is known only from the registry entry.
	listing *registry.Package
}

func (s *subject) String() string { return strings.TrimSpace(s.Name + " " + s.Version) }

// findSubject gives nil for a server that has no package.
func (r *run) findSubject() (*subject, error) {
	if installed, ok := r.server.Launch.Package(); ok {
		return &subject{Package: installed}, nil
	}
	if !r.hasEntry() {
		return nil, nil
	}
	entry, err := r.entry()
	if err != nil || len(entry.Server.Packages) == 0 {
		return nil, err
	}
	// A program that no runner starts is most likely the package that has no runner.
	at := slices.IndexFunc(entry.Server.Packages, func(p registry.Package) bool {
		return r.server.Launch.Local() && (p.Ecosystem == records.EcosystemCargo || p.Ecosystem == records.EcosystemMCPB)
	})
	listing := entry.Server.Packages[max(0, at)]
	return &subject{Package: listing.Package(), listing: &listing}, nil
}

// openSource is called only when there is a subject.
func (r *run) openSource(ctx context.Context) (release.Source, error) {
	wanted, _ := r.subject()
	// What a launch installs from its own index is not the public package of that name.
	ownIndex := func(configured, public string) string {
		return either(configured == public && wanted.Registry != "", wanted.Registry, configured)
	}
	switch wanted.Ecosystem {
	case records.EcosystemNPM:
		return r.openNPM(ctx, wanted)
	case records.EcosystemPyPI:
		index := strings.TrimRight(ownIndex(r.config.PyPI, web.PublicPyPI), "/")
		client, base, err := r.service("pypi", strings.TrimSuffix(index, "/simple"))
		return pypi.Project{Client: client, Base: base, Name: wanted.Name}, err
	case records.EcosystemNuGet:
		client, base, err := r.service("nuget", ownIndex(r.config.NuGet, publicNuGet))
		return &nuget.Package{Client: client, Base: base, Name: wanted.Name}, err
	case records.EcosystemCargo:
		client, base, err := r.service("cargo", r.config.Cargo)
		crate := &cargo.Crate{Client: client, Base: base, Name: wanted.Name, Pace: rate.NewLimiter(rate.Inf, 1)}
		// The public registry's policy asks for this pace.
		if address, ok := parseHTTP(base); ok && !records.IsLoopback(address.Hostname()) {
			crate.Pace.SetLimit(rate.Every(time.Second))
		}
		return crate, err
	case records.EcosystemOCI:
		return r.openImage(wanted)
	case records.EcosystemMCPB:
		entry, err := r.entry()
		return registry.Bundle{Entry: entry, Package: *wanted.listing}, err
	default:
		return nil, fmt.Errorf("the package type %q is not known; enter its evidence by hand", wanted.Ecosystem)
	}
}

func (r *run) openNPM(ctx context.Context, wanted *subject) (release.Source, error) {
	settings := npmrc.Read(r.server.Launch)
	address, err := r.config.NPM, error(nil)
	if address == "" {
		address, err = settings.Registry(ctx, wanted.Package)
	}
	client, base, unusable := r.service("npm", address)
	// To lock a launch is to use the registry's token, so from then on it may be sent here too.
	if unusable == nil && r.server.Launch.Tree != "" {
		authorized := *client.HTTP
		authorized.Transport = settings.Transport(authorized.Transport)
		client.HTTP = &authorized
	}
	return &npm.Package{Client: client, Base: base, Name: wanted.Name}, cmp.Or(err, unusable)
}

func (r *run) openImage(wanted *subject) (release.Source, error) {
	named, repository := oci.Locate(wanted.Name)
	client, base, err := r.service("oci", cmp.Or(r.config.OCI, named))
	// A host that only the entry names is the publisher's choice, and so it is guarded.
	if err == nil && r.config.OCI == "" && wanted.listing != nil {
		client, err = r.client(r.config.Registry)
	}
	return &oci.Image{Client: client, Base: base, Repository: repository}, err
}

// errDirect is no failure: there is nobody to ask.
var errDirect = errors.New("the package comes from a repository or URL, which no registry describes; enter its evidence by hand")

// fetchDetails is called only when there is a subject.
func (r *run) fetchDetails(ctx context.Context) (release.Details, error) {
	wanted, _ := r.subject()
	if wanted.Direct {
		return release.Details{}, errDirect
	}
	source, err := r.source()
	if err != nil {
		return release.Details{}, err
	}
	details, err := source.Release(ctx, wanted.Version)
	resolved := details.Version
	details.Package = wanted.Package
	details.Version = resolved
	return details, err
}
