package evidence

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

const (
	defaultTimeout       = 8 * time.Second
	defaultWaitingPeriod = 60 * time.Minute

	publicNuGet = "https://api.nuget.org"
)

// Config says where the collectors look. A service whose base URL is "" is not contacted, apart
// from NPM and OCI.
type Config struct {
	Registry string
	// NPM, if set, outranks the user's npm configuration.
	NPM   string
	PyPI  string
	NuGet string
	Cargo string
	// OCI, if set, is asked in place of the registry that an image's name holds.
	OCI       string
	OSV       string
	GitHubRaw string
	// OSVFiles are JSON files, zip archives and folders that are read in place of the OSV API.
	OSVFiles []string
	// Timeout is the wait for one reply, by default 8 seconds. A run takes at most five times that.
	Timeout time.Duration
	// WaitingPeriod is how old a release must be, by default 60 minutes.
	WaitingPeriod time.Duration

	// network lets tests give public names to loopback servers.
	network web.Guard
}

// ConfigFromEnvironment is the public services, each overridden by its MCPADMIT_NAME_URL, with the
// paths listed in MCPADMIT_OSV_FILES.
func ConfigFromEnvironment() Config {
	config := Config{
		Registry:  "https://registry.modelcontextprotocol.io",
		PyPI:      web.PublicPyPI,
		NuGet:     publicNuGet,
		Cargo:     "https://crates.io",
		OSV:       "https://api.osv.dev",
		GitHubRaw: "https://raw.githubusercontent.com",
		OSVFiles:  filepath.SplitList(os.Getenv("MCPADMIT_OSV_FILES")),
	}
	for name, base := range config.bases() {
		if address := os.Getenv(variableOf(name)); address != "" {
			*base = address
		}
	}
	return config
}

// Set changes one base URL: registry, npm, pypi, nuget, cargo, oci, osv or github-raw.
func (c *Config) Set(name, address string) error {
	bases := c.bases()
	base, known := bases[strings.ToLower(name)]
	if !known {
		return records.Invalidf("no service is called %q; use one of %s", name, strings.Join(slices.Sorted(maps.Keys(bases)), ", "))
	}
	if _, ok := parseHTTP(address); !ok {
		return records.Invalidf("the base URL of %s is not an HTTP address; write it as https://HOST[/PATH]", name)
	}
	*base = address
	return nil
}

func (c *Config) bases() map[string]*string {
	return map[string]*string{
		"registry": &c.Registry, "npm": &c.NPM, "pypi": &c.PyPI, "nuget": &c.NuGet, "cargo": &c.Cargo,
		"oci": &c.OCI, "osv": &c.OSV, "github-raw": &c.GitHubRaw,
	}
}

func variableOf(service string) string {
	return "MCPADMIT_" + strings.ToUpper(strings.ReplaceAll(service, "-", "_")) + "_URL"
}

// parseHTTP drops the parts of a URL that can hold a credential.
func parseHTTP(address string) (*url.URL, bool) {
	parsed, err := url.Parse(address)
	if err != nil || !web.IsHTTP(parsed) {
		return nil, false
	}
	return web.WithoutCredentials(*parsed), true
}
