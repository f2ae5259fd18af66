package source

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"mcpadmit/collect/file"
	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// pypi is the ecosystem of uvx and pipx run.
type pypi struct {
	launch       records.Launch
	installation records.Installation
	// indexes are in the order in which they are asked. The last is the default one.
	indexes func() ([]index, error)
	// python is set once one was found.
	python *python
}

// index is a simple index. Its address holds its credential, if it has one.
type index struct {
	*registry
	address *url.URL
}

func newPyPI(launch records.Launch, installation records.Installation, base, lockedAt string) *pypi {
	p := &pypi{launch: launch, installation: installation}
	p.indexes = sync.OnceValues(func() (indexes []index, err error) {
		settings, err := p.indexSettings(base, lockedAt)
		for _, setting := range settings {
			opened, err := p.openIndex(setting)
			if err != nil {
				return nil, err
			}
			indexes = append(indexes, opened)
		}
		return indexes, err
	})
	return p
}

// variable is one that the launch declares, or else one of ours.
func (p *pypi) variable(name string) string {
	declared, _ := p.launch.Env[name].Expand(os.LookupEnv)
	return cmp.Or(declared, os.Getenv(name))
}

func (p *pypi) flags(names ...string) (values []string) {
	for _, name := range names {
		for _, value := range p.installation.Flags[name] {
			expanded, _ := records.Template(value).Expand(os.LookupEnv)
			values = append(values, strings.Fields(expanded)...)
		}
	}
	return values
}

// indexSettings lists each index as URL or NAME=URL, by uv's order: flags, variables, then uv.toml.
func (p *pypi) indexSettings(base, lockedAt string) ([]string, error) {
	simple := strings.TrimRight(base, "/") + "/simple"
	if base != "" && base != web.PublicPyPI {
		return []string{simple}, nil
	}
	files, err := p.settingsFiles()
	if err != nil {
		return nil, err
	}
	others := slices.Concat(p.flags("--index", "--extra-index-url"),
		strings.Fields(p.variable("UV_INDEX")+" "+p.variable("UV_EXTRA_INDEX_URL")))
	defaults := append(p.flags("--default-index", "--index-url", "-i"), p.variable("UV_DEFAULT_INDEX"),
		p.variable("UV_INDEX_URL"))
	for _, set := range files {
		for _, named := range set.Indexes {
			if named.Default {
				defaults = append(defaults, named.Name+"="+named.URL)
			} else if !named.Explicit {
				others = append(others, named.Name+"="+named.URL)
			}
		}
		others, defaults = append(others, set.ExtraURLs...), append(defaults, set.URL, set.Pip.URL)
	}
	return append(others, cmp.Or(append(defaults, lockedAt, simple)...)), nil
}

// uvSettings is a uv.toml.
type uvSettings struct {
	URL       string   `toml:"index-url"`
	ExtraURLs []string `toml:"extra-index-url"`
	Indexes   []struct {
		Name, URL         string
		Default, Explicit bool
	} `toml:"index"`
	Pip struct {
		URL string `toml:"index-url"`
	}
}

// settingsFiles are the user's and the system's. Like uvx, it leaves out a project's.
func (p *pypi) settingsFiles() (files []uvSettings, _ error) {
	home, _ := os.UserHomeDir()
	user := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	if runtime.GOOS == "windows" {
		user = os.Getenv("APPDATA")
	}
	paths := []string{filepath.Join(user, "uv", "uv.toml"), "/etc/uv/uv.toml"}
	if named := p.variable("UV_CONFIG_FILE"); named != "" {
		paths = []string{named}
	}
	for _, path := range paths {
		var settings uvSettings
		data, err := file.Read(path, file.Settings)
		if err == nil {
			data, err = records.DecodeText(data)
		}
		if err == nil {
			err = toml.Unmarshal(data, &settings)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, records.Invalidf("cannot read uv's settings in %s: %w; correct the file", path, err)
		}
		files = append(files, settings)
	}
	return files, nil
}

func (p *pypi) openIndex(setting string) (index, error) {
	name, written, isNamed := strings.Cut(setting, "=")
	if !isNamed || strings.Contains(name, ":") {
		name, written = "", setting
	}
	address, err := url.Parse(strings.TrimRight(written, "/"))
	if err != nil || !web.IsHTTP(address) {
		return index{}, records.Invalidf("a Python index is not an HTTP address; " +
			"correct uv's settings, or give --base-url pypi=https://HOST[/PATH]")
	}
	prefix := "UV_INDEX_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
	if user, password := p.variable(prefix+"_USERNAME"), p.variable(prefix+"_PASSWORD"); user+password != "" {
		address.User = url.UserPassword(user, password)
	}
	public := url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}
	client, err := web.Guard{Server: public.String()}.Client()
	if err != nil {
		return index{}, err
	}
	client.Transport = web.Authorizing{Next: client.Transport, Header: func(target *url.URL) string {
		if address.User == nil || !web.SameOrigin(target, address) {
			return ""
		}
		return web.Basic(address.User)
	}}
	return index{newRegistry(public.String(), client), address}, nil
}
