// Package pypi reads a project from PyPI's JSON and Integrity APIs.
package pypi

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/release"
)

// Project is a release.Source.
type Project struct {
	Client     fetch.Client
	Base, Name string
}

type document struct {
	Info struct {
		Version      string            `json:"version"`
		Description  string            `json:"description"`
		Yanked       bool              `json:"yanked"`
		YankedReason string            `json:"yanked_reason"`
		ProjectURLs  map[string]string `json:"project_urls"`
	} `json:"info"`
	Files    []file                    `json:"urls"`
	Releases map[string]jsontext.Value `json:"releases"`
}

type file struct {
	Name    string `json:"filename"`
	Type    string `json:"packagetype"`
	Digests struct {
		SHA256 string `json:"sha256"`
	} `json:"digests"`
	Uploaded fetch.Time `json:"upload_time_iso_8601"`
}

func (p Project) url(version string) string {
	if version == "" {
		return fetch.Join(p.Base, "pypi", p.Name, "json")
	}
	return fetch.Join(p.Base, "pypi", p.Name, version, "json")
}

// load sorts the files by upload time.
func (p Project) load(ctx context.Context, version string) (document, error) {
	found, err := fetch.JSON[document](ctx, p.Client, fetch.Request{URL: p.url(version), Limit: 32 << 20})
	if err == nil && (found.Info.Version == "" || len(found.Files) == 0) {
		err = fetch.Malformed(p.url(version), "it lists no file")
	}
	slices.SortFunc(found.Files, func(a, b file) int { return cmp.Or(a.Uploaded.Compare(b.Uploaded.Time), cmp.Compare(a.Name, b.Name)) })
	return found, err
}

func (p Project) resolve(ctx context.Context, version string) (document, error) {
	if version == "latest" {
		version = ""
	}
	if !strings.ContainsAny(version, "<>=~*") {
		return p.load(ctx, version)
	}
	latest, err := p.load(ctx, "")
	if err != nil {
		return latest, err
	}
	if version[0] >= '0' && version[0] <= '9' {
		version = "==" + version
	}
	if version, err = release.Highest(semver.PyPI, version, append(slices.Collect(maps.Keys(latest.Releases)), latest.Info.Version)); err != nil {
		return latest, err
	}
	return p.load(ctx, version)
}

// Release describes one release by the file that an installer prefers on every platform, the pure
// wheel, or else by its first file.
func (p Project) Release(ctx context.Context, version string) (release.Details, error) {
	found, err := p.resolve(ctx, version)
	if err != nil {
		return release.Details{}, err
	}
	chosen := found.Files[max(0, slices.IndexFunc(found.Files, func(f file) bool { return strings.HasSuffix(f.Name, "-none-any.whl") }))]
	details := release.Details{URL: p.url(found.Info.Version), Scripts: "the release has a wheel, which runs nothing when installed"}
	details.Version, details.PublishedAt = found.Info.Version, found.Files[0].Uploaded.Time
	details.ServerNames = release.ServerNames(found.Info.Description)
	if chosen.Digests.SHA256 != "" {
		details.Digest = "sha256:" + chosen.Digests.SHA256
	}
	if !slices.ContainsFunc(found.Files, func(f file) bool { return f.Type == "bdist_wheel" }) {
		details.InstallScripts, details.Scripts = true, "the release has no wheel, so installing it runs its build code"
	}
	if found.Info.Yanked {
		details.Withdrawn = cmp.Or(found.Info.YankedReason, "yanked")
	}
	links := found.Info.ProjectURLs
	details.Repository = cmp.Or(links["Repository"], links["repository"], links["Source"], links["source"], links["Source Code"], links["Homepage"])
	details.Provenance, details.ProvenanceErr = p.attested(ctx, details.Version, chosen.Name)
	return details, nil
}

func (p Project) attested(ctx context.Context, version, filename string) (bool, error) {
	provenance, err := fetch.JSON[struct {
		Bundles []struct{} `json:"attestation_bundles"`
	}](ctx, p.Client, fetch.Request{
		URL:    fetch.Join(p.Base, "integrity", p.Name, version, filename, "provenance"),
		Header: fetch.Accept("application/vnd.pypi.integrity.v1+json"),
	})
	if fetch.Status(err) == http.StatusNotFound {
		return false, nil
	}
	return len(provenance.Bundles) > 0, err
}

// Published is when a version, or the latest, came out.
func (p Project) Published(ctx context.Context, version string) (time.Time, error) {
	found, err := p.load(ctx, version)
	switch {
	case fetch.Status(err) == http.StatusNotFound:
		return time.Time{}, nil
	case err != nil:
		return time.Time{}, err
	}
	return found.Files[0].Uploaded.Time, nil
}
