// Package cargo reads a crate from the Rust crate registry's API.
package cargo

import (
	"cmp"
	"context"
	"html"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/release"
)

// Crate is a release.Source. Pace spaces its requests to the API.
type Crate struct {
	Client     fetch.Client
	Base, Name string
	Pace       *rate.Limiter
}

type crateVersion struct {
	Number            string     `json:"num"`
	Checksum          string     `json:"checksum"`
	Created           fetch.Time `json:"created_at"`
	Yanked            bool       `json:"yanked"`
	YankMessage       string     `json:"yank_message"`
	Repository        string     `json:"repository"`
	TrustedPublishing *struct{}  `json:"trustpub_data"`
}

// reply holds the fields of all three routes.
type reply struct {
	Version  crateVersion   `json:"version"`
	Versions []crateVersion `json:"versions"`
	URL      string         `json:"url"`
}

func (c *Crate) url(route ...string) string {
	return fetch.Join(c.Base, append([]string{"api", "v1", "crates", c.Name}, route...)...)
}

func (c *Crate) get(ctx context.Context, route ...string) (reply, error) {
	if err := c.Pace.Wait(ctx); err != nil {
		return reply{}, err
	}
	return fetch.JSON[reply](ctx, c.Client, fetch.Request{URL: c.url(route...)})
}

func (c *Crate) version(ctx context.Context, number string) (crateVersion, error) {
	if number != "" {
		found, err := c.get(ctx, number)
		return found.Version, err
	}
	all, err := c.get(ctx)
	var newest crateVersion
	for _, each := range all.Versions {
		if each.Created.After(newest.Created.Time) {
			newest = each
		}
	}
	return newest, err
}

// Release describes one release.
func (c *Crate) Release(ctx context.Context, version string) (release.Details, error) {
	found, err := c.version(ctx, version)
	if err != nil {
		return release.Details{}, err
	}
	if found.Number == "" {
		return release.Details{}, fetch.Malformed(c.url(version), "it names no version")
	}
	details := release.Details{URL: c.url(found.Number)}
	details.Version, details.PublishedAt, details.Repository = found.Number, found.Created.Time, found.Repository
	details.Provenance = found.TrustedPublishing != nil
	if found.Checksum != "" {
		details.Digest = "sha256:" + found.Checksum
	}
	if found.Yanked {
		details.Withdrawn = cmp.Or(found.YankMessage, "yanked")
	}
	details.ServerNames, details.ServerNamesErr = c.serverNames(ctx, found.Number)
	return details, nil
}

func (c *Crate) serverNames(ctx context.Context, version string) ([]string, error) {
	location, err := c.get(ctx, version, "readme")
	var readme fetch.Reply
	if err == nil {
		readme, err = c.Client.Do(ctx, fetch.Request{URL: location.URL})
	}
	// The file store answers 403 for a README that does not exist.
	if status := fetch.Status(err); status == http.StatusNotFound || status == http.StatusForbidden {
		return nil, nil
	}
	return release.ServerNames(html.UnescapeString(string(readme.Body))), err
}

// Published is when a version, or the newest, came out.
func (c *Crate) Published(ctx context.Context, version string) (time.Time, error) {
	found, err := c.version(ctx, version)
	if fetch.Status(err) == http.StatusNotFound {
		return time.Time{}, nil
	}
	return found.Created.Time, err
}
