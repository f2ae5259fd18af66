package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/registry"
	"mcpadmit/records"
)

func (r *run) fetchEntry(ctx context.Context, version string) (registry.Entry, error) {
	client, base, err := r.service("registry", r.config.Registry)
	if err != nil {
		return registry.Entry{}, err
	}
	return registry.Client{Fetch: client, Base: base}.Get(ctx, r.server.RegistryName, version)
}

func (r *run) entryURL() string {
	return registry.Client{Base: fetch.Shown(r.config.Registry)}.URL(r.server.RegistryName, r.server.RegistryVersion)
}

func collectRegistry(ctx context.Context, r *run, found *report) error {
	found.source = r.entryURL()
	entry, err := r.entry()
	if err != nil {
		if r.server.Launch.Local() {
			return found.giveUp(err, checkPublisher)
		}
		return found.giveUp(err, checkPublisher, checkPublisherDomain, checkDomainAttribution)
	}
	found.registry = &records.RegistryEntry{
		Name: entry.Server.Name, Version: clip(entry.Server.Version), Status: clip(entry.Meta.Official.Status),
		Repository: clip(fetch.Shown(entry.Server.Repository.URL)),
	}
	r.observePublisher(found, entry)
	latest := entry
	if r.server.RegistryVersion != "" {
		latest, err = r.fetchEntry(ctx, "")
	}
	switch {
	case fetch.Status(err) == http.StatusNotFound:
		latest = entry
	case err != nil:
		return err
	case latest.Meta.Official.Status != registry.StatusDeleted:
		found.registry.LatestVersion = clip(latest.Server.Version)
	}
	found.registry.Owner = clip(latest.Server.Owner())
	return nil
}

// observePublisher credits the namespace's holder only if the entry describes this very launch.
func (r *run) observePublisher(found *report, entry registry.Entry) {
	server := entry.Server
	endpoint, err := r.endpoint()
	_, installs := r.server.Launch.Package()
	servesEndpoint, listsPackage := r.describedBy(server)
	switch {
	case entry.Meta.Official.Status == registry.StatusDeleted:
		found.judge(false, fmt.Sprintf("version %s of %s was deleted from the registry", server.Version, server.Name), checkPublisher)
		return
	case servesEndpoint || listsPackage:
		found.judge(true, fmt.Sprintf("the holder of the namespace %s published this %s", server.Namespace(), either(servesEndpoint, "endpoint", "package")), checkPublisher)
	case err == nil || installs && !r.hasEndpoint():
		found.judge(false, "the entry of "+server.Name+" does not list this endpoint or package", checkPublisher)
	default:
		found.add(records.StateUnknown, "nothing ties this launch to the entry of "+server.Name, checkPublisher)
	}
	if r.server.Launch.Local() || !servesEndpoint {
		return
	}
	// Anybody can list any URL, so only the namespace's own domain is attributed.
	if strings.HasSuffix("."+strings.ToLower(endpoint.Hostname()), "."+server.Domain()) {
		found.judge(true, "the registry verified that the publisher holds "+server.Domain(), checkPublisherDomain, checkDomainAttribution)
	} else {
		found.add(records.StateUnknown, fmt.Sprintf("the namespace %s says nothing about %s", server.Namespace(), endpoint.Hostname()), checkPublisherDomain, checkDomainAttribution)
	}
}

// describedBy reports whether an entry lists the launch's endpoint, and its package at any version.
func (r *run) describedBy(server registry.Server) (servesEndpoint, listsPackage bool) {
	endpoint, err := r.endpoint()
	installed, installs := r.server.Launch.Package()
	return err == nil && slices.ContainsFunc(server.Remotes, func(remote registry.Remote) bool { return remote.Serves(endpoint.String()) }),
		installs && slices.ContainsFunc(server.Packages, func(p registry.Package) bool { return p.Is(installed) })
}

// FromRegistry describes a server from its entry, "NAMESPACE/NAME" or "NAMESPACE/NAME@VERSION". The
// launch is its first endpoint, Streamable HTTP before SSE, or else the command for its first
// package that has one. The caller gives the server its Name and Contexts.
func FromRegistry(ctx context.Context, config Config, nameAtVersion string) (records.Server, error) {
	name, version, _ := strings.Cut(nameAtVersion, "@")
	r, end := newRun(ctx, records.Server{RegistryName: name, RegistryVersion: version}, config)
	defer end()
	entry, err := r.entry()
	switch {
	case fetch.Status(err) == http.StatusNotFound:
		return records.Server{}, records.Invalidf("the registry has no entry %s; check the name and the version", nameAtVersion)
	case errors.Is(err, records.ErrInvalid):
		return records.Server{}, err
	case err != nil:
		return records.Server{}, fmt.Errorf("cannot read the registry: %w; try again, or give the URL or the command yourself", err)
	case entry.Meta.Official.Status == registry.StatusDeleted:
		return records.Server{}, records.Refusedf("version %s of %s was deleted from the registry; find out why before you review it", entry.Server.Version, name)
	}
	server := records.Server{RegistryName: entry.Server.Name, RegistryVersion: entry.Server.Version}
	// Collection trusts the pages of Docs as a person's choice, so a private address must not get in.
	if site, ok := parseHTTP(entry.Server.WebsiteURL); ok && r.admit(r.bounded, config.Registry, site) == nil {
		server.Docs = []string{site.String()}
	}
	if server.Launch, err = launchOf(entry.Server); err != nil {
		return server, records.Invalidf("cannot derive a launch from %s: %w; install it yourself, and add its command with --registry-name %s", nameAtVersion, err, name)
	}
	return server, nil
}

func launchOf(server registry.Server) (records.Launch, error) {
	if len(server.Remotes) > 0 {
		at := slices.IndexFunc(server.Remotes, func(remote registry.Remote) bool { return remote.Type == records.TransportHTTP })
		return server.Remotes[max(0, at)].Launch(), nil
	}
	var firstErr error
	for _, each := range server.Packages {
		launch, err := each.Launch()
		if err == nil {
			return launch, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return records.Launch{}, cmp.Or(firstErr, errors.New("it lists no endpoint and no package"))
}
