package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"deps.dev/util/semver"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/internal/npmrc"
	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// npm is the ecosystem of npx and its kin.
type npm struct {
	launch       records.Launch
	installation records.Installation
	config       npmrc.Config
	// override outranks every setting, and lockedAt serves where nothing is set.
	override, lockedAt string

	mutex sync.Mutex
	// registries are by scope, and "" is the general one.
	registries map[string]*registry
}

func newNPM(launch records.Launch, installation records.Installation, override, lockedAt string) *npm {
	return &npm{
		launch: launch, installation: installation, config: npmrc.Read(launch), registries: map[string]*registry{},
		override: override, lockedAt: lockedAt,
	}
}

// setting is a value of the user's npm configuration, with its variables filled in.
func (n *npm) setting(key string) string {
	for _, setting := range slices.Backward(n.config) {
		if strings.EqualFold(setting.Key, key) {
			value, _ := records.Template(setting.Value).Expand(os.LookupEnv)
			return value
		}
	}
	return ""
}

// registryOf finds the registry of a package's name, or of a scope.
func (n *npm) registryOf(ctx context.Context, name string) (*registry, error) {
	scope, _, _ := strings.Cut(name, "/")
	if n.setting(scope+":registry") == "" {
		scope = ""
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if known := n.registries[scope]; known != nil {
		return known, nil
	}
	base := n.override
	if base == "" {
		wanted := records.Package{Name: scope, Registry: n.installation.Packages[0].Registry}
		configured, err := n.config.Registry(ctx, wanted)
		if base = cmp.Or(configured, n.lockedAt); base == "" {
			return nil, err
		}
	}
	address, err := url.Parse(base)
	if err != nil || address.Host == "" {
		return nil, records.Invalidf("the npm registry is not an HTTP address; write it as https://HOST[/PATH]")
	}
	base = strings.TrimRight(web.WithoutCredentials(*address).String(), "/")
	client, err := web.Guard{Server: base, TLS: records.TLSFiles{CA: n.setting("cafile")}}.Client()
	if err != nil {
		return nil, err
	}
	client.Transport = n.config.Transport(client.Transport)
	n.registries[scope] = newRegistry(base, client)
	return n.registries[scope], nil
}

// packument is a registry's document of one package.
type packument struct {
	Tags     map[string]string `json:"dist-tags"`
	Versions map[string]struct {
		Dist struct {
			Tarball string `json:"tarball"`
		} `json:"dist"`
	} `json:"versions"`
	// Time holds an object for a package that was unpublished.
	Time map[string]jsontext.Value `json:"time"`
}

const maxPackumentBytes = 128 << 20

// packument is the short document, unless publish times are needed.
func (n *npm) packument(ctx context.Context, name string, withTimes bool) (document packument, err error) {
	r, err := n.registryOf(ctx, name)
	if err != nil {
		return document, err
	}
	accept := "application/vnd.npm.install-v1+json, application/json;q=0.8"
	if withTimes {
		accept = "application/json"
	}
	body, err := r.get(ctx, r.base+"/"+strings.Replace(name, "/", "%2f", 1), accept)
	if err == nil {
		defer func() { _ = body.Close() }()
		err = json.UnmarshalRead(io.LimitReader(body, maxPackumentBytes), &document, lenient)
	}
	if err != nil {
		return document, fmt.Errorf("cannot read %s from the registry %s: %w; "+
			"check the name and the registry, then try again", name, r.base, err)
	}
	return document, nil
}

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// version chooses as npm does: the tagged release, or the latest if the range admits it, else the highest.
func (n *npm) version(ctx context.Context, wanted records.Package, before time.Time) (string, error) {
	document, err := n.packument(ctx, wanted.Name, !before.IsZero())
	if err != nil {
		return "", err
	}
	asked := cmp.Or(wanted.Version, "latest")
	preferred, constraint := document.Tags["latest"], asked
	if tagged, isTag := document.Tags[asked]; isTag {
		preferred, constraint = tagged, "<="+tagged
	}
	var admitted []string
	if allowed, err := semver.NPM.ParseConstraint(constraint); err == nil {
		for version := range document.Versions {
			var published time.Time
			_ = json.Unmarshal(document.Time[version], &published) // With no date a release counts, as in npm.
			if allowed.Match(version) && (before.IsZero() || !published.After(before)) {
				admitted = append(admitted, version)
			}
		}
	}
	switch {
	case len(admitted) == 0:
		return "", records.Invalidf("the registry has no release of %s that is %s; "+
			"`npm view %[1]s time` lists them", wanted.Name, asked+asOf(before))
	case slices.Contains(admitted, preferred):
		return preferred, nil
	}
	return slices.MaxFunc(admitted, semver.NPM.Compare), nil
}

// download tries the usual address, and then the one that the package's document gives.
func (n *npm) download(ctx context.Context, p records.LockedPackage) (io.ReadCloser, error) {
	r, err := n.registryOf(ctx, p.Name)
	if err != nil {
		return nil, err
	}
	body, err := r.get(ctx, fmt.Sprintf("%s/%s/-/%s-%s.tgz", r.base, p.Name, path.Base(p.Name), p.Version), "*/*")
	if _, answered := errors.AsType[statusError](err); answered {
		document, _ := n.packument(ctx, p.Name, false)
		if address := document.Versions[p.Version].Dist.Tarball; address != "" {
			body, err = r.get(ctx, address, "*/*")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot download %s from the registry %s: %w; try again", p, r.base, err)
	}
	return body, nil
}
