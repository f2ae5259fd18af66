// Package nuget reads a package from a NuGet V3 feed.
package nuget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"deps.dev/util/semver"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/release"
)

const mostPages = 100

// Package is a release.Source. Base is the feed's origin or its service index.
type Package struct {
	Client     fetch.Client
	Base, Name string

	once           sync.Once
	entries        []entry
	readmeTemplate string
	err            error
}

type page struct {
	URL    string `json:"@id"`
	Leaves []struct {
		Entry entry `json:"catalogEntry"`
	} `json:"items"`
}

type entry struct {
	URL         string     `json:"@id"`
	Version     string     `json:"version"`
	Published   fetch.Time `json:"published"`
	Listed      *bool      `json:"listed"`
	ProjectURL  string     `json:"projectUrl"`
	Deprecation *struct {
		Message string `json:"message"`
	} `json:"deprecation"`
}

// unlisted entries show the year 1900 as their publish time.
func (e entry) unlisted() bool { return e.Listed != nil && !*e.Listed || e.Published.Year() == 1900 }

type leaf struct {
	Hash      string     `json:"packageHash"`
	Algorithm string     `json:"packageHashAlgorithm"`
	Created   fetch.Time `json:"created"`
}

func (p *Package) load(ctx context.Context) error {
	p.once.Do(func() {
		var registrations string
		if registrations, p.err = p.readServiceIndex(ctx); p.err == nil {
			p.err = p.readEntries(ctx, fetch.Join(registrations, strings.ToLower(p.Name), "index.json"))
		}
	})
	return p.err
}

func (p *Package) readServiceIndex(ctx context.Context) (registrations string, err error) {
	address := p.Base
	if !strings.HasSuffix(address, ".json") {
		address = fetch.Join(address, "v3", "index.json")
	}
	index, err := fetch.JSON[struct {
		Resources []struct {
			URL  string `json:"@id"`
			Type string `json:"@type"`
		} `json:"resources"`
	}](ctx, p.Client, fetch.Request{URL: address})
	for _, resource := range index.Resources {
		switch resource.Type {
		case "RegistrationsBaseUrl/3.6.0":
			registrations = resource.URL
		case "ReadmeUriTemplate/6.13.0":
			p.readmeTemplate = resource.URL
		}
	}
	if err == nil && registrations == "" {
		err = fetch.Malformed(address, "it names no registration resource")
	}
	return registrations, err
}

func (p *Package) readEntries(ctx context.Context, address string) error {
	index, err := fetch.JSON[struct {
		Pages []page `json:"items"`
	}](ctx, p.Client, fetch.Request{URL: address})
	if err != nil {
		return err
	}
	if len(index.Pages) > mostPages {
		return fmt.Errorf("%s has more than %d pages", fetch.Shown(address), mostPages)
	}
	for _, each := range index.Pages {
		if each.Leaves == nil {
			if each, err = fetch.JSON[page](ctx, p.Client, fetch.Request{URL: each.URL}); err != nil {
				return err
			}
		}
		for _, item := range each.Leaves {
			p.entries = append(p.entries, item.Entry)
		}
	}
	return nil
}

func (p *Package) find(version string) (entry, bool) {
	at := slices.IndexFunc(p.entries, func(e entry) bool { return semver.NuGet.Compare(e.Version, version) == 0 })
	if _, err := semver.NuGet.Parse(version); err != nil || at < 0 || strings.Contains(version, "*") {
		return entry{}, false
	}
	return p.entries[at], true
}

func (p *Package) resolve(version string) (entry, error) {
	if found, ok := p.find(version); ok {
		return found, nil
	}
	var listed []string
	for _, each := range p.entries {
		if !each.unlisted() {
			listed = append(listed, each.Version)
		}
	}
	// NuGet reads a bare version as a minimum, which would describe another release.
	if version != "" && !strings.ContainsAny(version, "*[(") {
		return entry{}, fmt.Errorf("the feed has no release %q", version)
	}
	highest, err := release.Highest(semver.NuGet, cmp.Or(version, "*"), listed)
	found, _ := p.find(highest)
	return found, err
}

// Release describes one release.
func (p *Package) Release(ctx context.Context, version string) (release.Details, error) {
	if err := p.load(ctx); err != nil {
		return release.Details{}, err
	}
	found, err := p.resolve(version)
	if err != nil {
		return release.Details{}, err
	}
	catalog, err := fetch.JSON[leaf](ctx, p.Client, fetch.Request{URL: found.URL})
	if err != nil {
		return release.Details{}, err
	}
	details := release.Details{URL: found.URL}
	details.Version, details.PublishedAt, details.Repository = found.Version, found.Published.Time, found.ProjectURL
	if catalog.Hash != "" {
		details.Digest = strings.ToLower(catalog.Algorithm) + "-" + catalog.Hash
	}
	if found.unlisted() {
		details.PublishedAt, details.Withdrawn = catalog.Created.Time, "unlisted"
	}
	if found.Deprecation != nil {
		details.Withdrawn = cmp.Or(found.Deprecation.Message, "deprecated")
	}
	details.ServerNames, details.ServerNamesErr = p.serverNames(ctx, found.Version)
	return details, nil
}

func (p *Package) serverNames(ctx context.Context, version string) ([]string, error) {
	if p.readmeTemplate == "" {
		return nil, errors.New("the feed serves no README")
	}
	version, _, _ = strings.Cut(strings.ToLower(version), "+")
	address := strings.NewReplacer("{lower_id}", strings.ToLower(p.Name), "{lower_version}", version).Replace(p.readmeTemplate)
	readme, err := p.Client.Do(ctx, fetch.Request{URL: address})
	if fetch.Status(err) == http.StatusNotFound {
		return nil, nil
	}
	return release.ServerNames(string(readme.Body)), err
}

// Published is when a version, or the newest, came out.
func (p *Package) Published(ctx context.Context, version string) (time.Time, error) {
	if err := p.load(ctx); err != nil {
		return time.Time{}, err
	}
	found, _ := p.find(version)
	for _, each := range p.entries {
		if version == "" && each.Published.After(found.Published.Time) {
			found = each
		}
	}
	if !found.unlisted() {
		return found.Published.Time, nil
	}
	catalog, err := fetch.JSON[leaf](ctx, p.Client, fetch.Request{URL: found.URL})
	return catalog.Created.Time, err
}
