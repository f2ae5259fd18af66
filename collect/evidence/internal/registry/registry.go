// Package registry reads the official MCP Registry.
package registry

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/records"
)

const mostPages = 50

// StatusDeleted is the status of a version that was taken down.
const StatusDeleted = "deleted"

var serverName = regexp.MustCompile(`^[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+$`)

// Entry is one version of a server.
type Entry struct {
	Server Server `json:"server"`
	Meta   struct {
		Official struct {
			Status      string     `json:"status"`
			PublishedAt fetch.Time `json:"publishedAt"`
		} `json:"io.modelcontextprotocol.registry/official"`
	} `json:"_meta"`
}

// Server is a server.json.
type Server struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	WebsiteURL string `json:"websiteUrl"`
	Repository struct {
		URL string `json:"url"`
		ID  string `json:"id"`
	} `json:"repository"`
	Packages []Package `json:"packages"`
	Remotes  []Remote  `json:"remotes"`
}

// Namespace is the part of the name whose holder the registry authenticated.
func (s Server) Namespace() string {
	namespace, _, _ := strings.Cut(s.Name, "/")
	return namespace
}

// Domain is the namespace read as a reverse DNS name.
func (s Server) Domain() string {
	labels := strings.Split(strings.ToLower(s.Namespace()), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}

// Owner is all that an entry shows of who is behind it. The repository's id changes when the
// repository is deleted and made again under its old name.
func (s Server) Owner() string {
	repository, err := url.Parse(strings.ToLower(s.Repository.URL))
	if err != nil || repository.Host == "" {
		return s.Namespace()
	}
	account, _, _ := strings.Cut(strings.TrimPrefix(repository.Path, "/"), "/")
	owner := repository.Host + "/" + account
	if s.Repository.ID != "" {
		owner += " (repository " + s.Repository.ID + ")"
	}
	return owner
}

// Client reads the registry at Base.
type Client struct {
	Fetch fetch.Client
	Base  string
}

// URL is the address of one version, or of the latest if version is "".
func (c Client) URL(name, version string) string {
	return fetch.Join(c.Base, "v0.1", "servers", name, "versions", cmp.Or(version, "latest"))
}

// Get reads one version, deleted or not. For "" that is the latest, or else the last that was deleted.
func (c Client) Get(ctx context.Context, name, version string) (Entry, error) {
	if !serverName.MatchString(name) {
		return Entry{}, records.Invalidf("%q is not a registry name; write it as NAMESPACE/NAME, such as com.example/docs", name)
	}
	address := c.URL(name, version)
	entry, err := fetch.JSON[Entry](ctx, c.Fetch, fetch.Request{URL: address + "?include_deleted=true"})
	if fetch.Status(err) == http.StatusNotFound && cmp.Or(version, "latest") == "latest" {
		return c.lastPublished(ctx, name, err)
	}
	if err == nil && (!strings.EqualFold(entry.Server.Name, name) || entry.Server.Version == "" || entry.Meta.Official.Status == "") {
		err = fetch.Malformed(address, "it is not the entry of "+name)
	}
	return entry, err
}

// lastPublished finds a server that has no latest version, because all were deleted.
func (c Client) lastPublished(ctx context.Context, name string, notFound error) (Entry, error) {
	query := url.Values{"search": {name}, "include_deleted": {"true"}, "limit": {"100"}}
	var versions []Entry
	for range mostPages {
		page, err := fetch.JSON[struct {
			Servers  []Entry `json:"servers"`
			Metadata struct {
				NextCursor string `json:"nextCursor"`
			} `json:"metadata"`
		}](ctx, c.Fetch, fetch.Request{URL: fetch.Join(c.Base, "v0.1", "servers") + "?" + query.Encode()})
		if err != nil {
			return Entry{}, err
		}
		versions = append(versions, slices.DeleteFunc(page.Servers, func(e Entry) bool { return e.Server.Name != name })...)
		switch {
		case page.Metadata.NextCursor != "":
			query.Set("cursor", page.Metadata.NextCursor)
		case len(versions) == 0:
			return Entry{}, notFound
		default:
			return slices.MaxFunc(versions, func(a, b Entry) int {
				return a.Meta.Official.PublishedAt.Compare(b.Meta.Official.PublishedAt.Time)
			}), nil
		}
	}
	return Entry{}, fmt.Errorf("the registry's search for %s has more than %d pages", name, mostPages)
}
