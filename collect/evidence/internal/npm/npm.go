// Package npm reads a package from an npm registry.
package npm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"deps.dev/util/semver"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/release"
)

// Only the full document has publish times, and it holds every release.
const documentLimit = 64 << 20

// Package is a release.Source.
type Package struct {
	Client     fetch.Client
	Base, Name string

	once     sync.Once
	document document
	err      error
}

type document struct {
	Tags map[string]string `json:"dist-tags"`
	// Versions stay raw, since old manifests have fields of every shape.
	Versions map[string]jsontext.Value `json:"versions"`
	Time     map[string]fetch.Time     `json:"time"`
}

type dist struct {
	Integrity    string           `json:"integrity"`
	Shasum       string           `json:"shasum"`
	Signatures   []jsontext.Value `json:"signatures"`
	Attestations struct {
		URL        string `json:"url"`
		Provenance struct {
			PredicateType string `json:"predicateType"`
		} `json:"provenance"`
	} `json:"attestations"`
}

func (d dist) attested() bool { return d.Attestations.Provenance.PredicateType != "" }

type manifest struct {
	Dist             dist            `json:"dist"`
	Publisher        account         `json:"_npmUser"`
	Scripts          map[string]text `json:"scripts"`
	HasInstallScript bool            `json:"hasInstallScript"`
	Deprecated       text            `json:"deprecated"`
	MCPName          text            `json:"mcpName"`
	Repository       text            `json:"repository"`
}

// text is a string, or the url of an object. Any other shape counts as absent.
type text string

func (t *text) UnmarshalJSON(value []byte) error {
	var object struct {
		URL string `json:"url"`
	}
	if json.Unmarshal(value, &object.URL) == nil || json.Unmarshal(value, &object) == nil {
		*t = text(object.URL)
	}
	return nil
}

func (p *Package) url() string { return fetch.Join(p.Base, p.Name) }

func (p *Package) load(ctx context.Context) (document, error) {
	p.once.Do(func() {
		p.document, p.err = fetch.JSON[document](ctx, p.Client, fetch.Request{URL: p.url(), Limit: documentLimit})
		if p.err == nil && len(p.document.Versions) == 0 {
			p.err = fetch.Malformed(p.url(), "it lists no release")
		}
	})
	return p.document, p.err
}

// resolve chooses as npm does: a tag, else the latest release if the range admits it, else the highest.
func (d document) resolve(version string) (string, error) {
	version = cmp.Or(version, "latest")
	if tagged, ok := d.Tags[version]; ok && d.Versions[version] == nil {
		version = tagged
	}
	if d.Versions[version] != nil {
		return version, nil
	}
	if latest, err := release.Highest(semver.NPM, version, []string{d.Tags["latest"]}); err == nil {
		return latest, nil
	}
	return release.Highest(semver.NPM, version, slices.Collect(maps.Keys(d.Versions)))
}

func (p *Package) find(ctx context.Context, wanted string) (all document, version string, found manifest, err error) {
	all, err = p.load(ctx)
	if err == nil {
		version, err = all.resolve(wanted)
	}
	if err == nil {
		found, err = fetch.Decode[manifest](p.url(), all.Versions[version])
	}
	return all, version, found, err
}

// Release describes one release.
func (p *Package) Release(ctx context.Context, version string) (release.Details, error) {
	details := release.Details{URL: p.url(), Scripts: "the package has no install script; its dependencies were not examined"}
	all, version, found, err := p.find(ctx, version)
	if err != nil {
		return details, err
	}
	details.Version = version
	details.Digest = found.Dist.Integrity
	if details.Digest == "" && found.Dist.Shasum != "" {
		details.Digest = "sha1:" + found.Dist.Shasum
	}
	details.PublishedAt = all.Time[details.Version].Time
	details.Provenance = found.Dist.attested()
	details.Repository, details.Withdrawn = string(found.Repository), string(found.Deprecated)
	if found.MCPName != "" {
		details.ServerNames = []string{string(found.MCPName)}
	}
	var scripts []string
	for _, stage := range []string{"preinstall", "install", "postinstall"} {
		if command := found.Scripts[stage]; command != "" {
			scripts = append(scripts, stage+" runs "+string(command))
		}
	}
	if len(scripts) == 0 && found.HasInstallScript {
		scripts = []string{"the registry marks the release as having an install script"}
	}
	if len(scripts) > 0 {
		details.InstallScripts, details.Scripts = true, strings.Join(scripts, "; ")
	}
	return details, nil
}

// Published is when a version, or the newest, came out.
func (p *Package) Published(ctx context.Context, version string) (time.Time, error) {
	all, err := p.load(ctx)
	published := all.Time[version].Time
	for each := range all.Versions {
		if version == "" && all.Time[each].After(published) {
			published = all.Time[each].Time
		}
	}
	return published, err
}
