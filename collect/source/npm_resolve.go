package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"
	"github.com/go-json-experiment/json"

	"mcpadmit/records"
)

// oldestNPM is the first that can refuse a git dependency, which runs code despite --ignore-scripts.
const oldestNPM = "11.10.0"

const nodeRuntime = "node"

var resolveFlags = strings.Fields(`--package-lock-only --lockfile-version=3 --ignore-scripts --json
	--allow-git=none --allow-file=none --allow-directory=none
	--no-audit --no-fund --no-update-notifier --omit-lockfile-registry-resolved=false
	--include=optional --include=peer --install-strategy=hoisted
	--fetch-retries=1 --fetch-retry-mintimeout=500 --fetch-retry-maxtimeout=2000 --fetch-timeout=60000`)

func checkNPM(ctx context.Context) error {
	if _, err := exec.LookPath("npm"); err != nil {
		return fmt.Errorf("locking needs npm %s or later, and there is no npm on your PATH; "+
			"install Node.js, then run `npm install -g npm@11`", oldestNPM)
	}
	output, err := ask(ctx, "npm", "--version")
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("`npm --version` failed: %w; install npm again", err))
	}
	if version := strings.TrimSpace(string(output)); semver.NPM.Compare(version, oldestNPM) < 0 {
		return fmt.Errorf("npm %s is too old: locking needs %s or later, which can refuse git dependencies; "+
			"run `npm install -g npm@11`", version, oldestNPM)
	}
	return nil
}

func (n *npm) resolve(ctx context.Context, dir string, before time.Time) (records.Lock, error) {
	if err := checkNPM(ctx); err != nil {
		return records.Lock{}, err
	}
	general, err := n.registryOf(ctx, "")
	if err != nil {
		return records.Lock{}, err
	}
	resolver, err := n.resolver(ctx, dir, general)
	if err != nil {
		return records.Lock{}, err
	}
	if !before.IsZero() {
		resolver.Command = append(resolver.Command, "--before="+before.UTC().Format(time.RFC3339))
	}
	if n.hasOneHost(ctx, general, n.installation.Packages[0].Name) {
		// npm then asks the registry for any URL, so a dependency cannot send it elsewhere.
		resolver.Command = append(resolver.Command, "--replace-registry-host=always")
	}
	for _, remote := range []string{"none", "all"} {
		err = n.run(ctx, resolver, "--allow-remote="+remote)
		if name, address, found := urlDependency(filepath.Join(dir, "cache", "_logs")); found && err != nil {
			return records.Lock{}, notFromRegistry(name, address)
		}
		if !errors.Is(err, errRemote) {
			break
		}
	}
	if err != nil {
		return records.Lock{}, err
	}
	var file lockfile
	written, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	if err == nil {
		err = json.Unmarshal(written, &file, lenient)
	}
	if err != nil {
		return records.Lock{}, fmt.Errorf("cannot read the lockfile that npm wrote: %w; %s", err, orUnlocked)
	}
	packages, err := file.packages()
	if err != nil {
		return records.Lock{}, err
	}
	if err := n.checkDropped(ctx, file); err != nil {
		return records.Lock{}, err
	}
	if err := n.strengthen(ctx, packages); err != nil {
		return records.Lock{}, err
	}
	return records.Lock{Runtime: nodeRuntime, Registry: general.base, Packages: withBundles(packages)}, nil
}

// hasOneHost is false if the registry sends npm to another host for its archives, or a scope has its own.
func (n *npm) hasOneHost(ctx context.Context, general *registry, name string) bool {
	host := func(address string) string {
		parsed, _ := url.Parse(address)
		return cmp.Or(parsed, &url.URL{}).Host
	}
	for _, setting := range n.config {
		if scope, found := strings.CutSuffix(setting.Key, ":registry"); found {
			if scoped, err := n.registryOf(ctx, scope); err != nil || host(scoped.base) != host(general.base) {
				return false
			}
		}
	}
	document, _ := n.packument(ctx, name, false) // npm reports a registry that fails.
	archive := document.Versions[document.Tags["latest"]].Dist.Tarball
	return archive == "" || host(archive) == host(general.base)
}

// resolver is npm in an empty folder, with the user's registries and nothing else of their settings.
// Credentials travel in its environment, so that none is written to a file.
func (n *npm) resolver(ctx context.Context, dir string, general *registry) (records.Launch, error) {
	ownFiles := []string{"--userconfig=" + filepath.Join(dir, "user"), "--cache=" + filepath.Join(dir, "cache")}
	launch := records.Launch{
		Command: slices.Concat([]string{"npm", "install"}, ownFiles, resolveFlags),
		Dir:     dir,
		Env:     map[string]records.Template{},
		Sandbox: records.Sandbox{Network: true, Write: []string{dir}},
	}
	var settings bytes.Buffer
	fmt.Fprintf(&settings, "registry=%s/\n", general.base)
	for i, setting := range n.config {
		if scope, found := strings.CutSuffix(setting.Key, ":registry"); found {
			scoped, err := n.registryOf(ctx, scope)
			if err != nil {
				return launch, err
			}
			fmt.Fprintf(&settings, "%s=%s/\n", setting.Key, scoped.base)
		} else if value := n.setting(setting.Key); value != "" && strings.HasPrefix(setting.Key, "//") {
			variable := fmt.Sprintf("MCPADMIT_NPM_SETTING_%d", i)
			launch.Env[variable] = records.Template(value)
			// Read lowers the case of a setting from the environment, and npm minds it.
			fmt.Fprintf(&settings, "%s=${%s}\n", strings.Replace(setting.Key, "_authtoken", "_authToken", 1), variable)
		}
	}
	for _, key := range []string{"cafile", "proxy", "https-proxy", "noproxy"} {
		if value := n.setting(key); value != "" {
			launch.Env["npm_config_"+strings.ReplaceAll(key, "-", "_")] = records.Template(value)
		}
	}
	passNetworkSettings(launch, func(name string) bool { return name == "NODE_EXTRA_CA_CERTS" })
	return launch, errors.Join(
		os.WriteFile(filepath.Join(dir, ".npmrc"), settings.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "package.json"), []byte(`{"private":true}`), 0o600))
}

// errRemote says that npm refused a URL. That is a dependency, or else the registry's own archive
// of a package, which npm opens to find its bundled dependencies or its shrinkwrap.
var errRemote = errors.New("npm refused to fetch a URL")

var placedURL = regexp.MustCompile(`placeDep \S+ (\S+)@\S* .* want: (https?://\S+)`)

// urlDependency reads npm's log, since its error does not say which of the two it was.
func urlDependency(logs string) (name, address string, found bool) {
	entries, _ := os.ReadDir(logs)
	for _, entry := range entries {
		log, _ := os.ReadFile(filepath.Join(logs, entry.Name()))
		if match := placedURL.FindSubmatch(log); match != nil {
			return string(match[1]), string(match[2]), true
		}
	}
	return "", "", false
}

func (n *npm) run(ctx context.Context, resolver records.Launch, flag string) error {
	resolver.Command = slices.Concat(resolver.Command, []string{flag, "--"}, n.installation.Specs)
	failed, err := runResolver(ctx, resolver)
	if failed == nil {
		return err
	}
	var report struct {
		Error struct {
			Code    string `json:"code"`
			Summary string `json:"summary"`
			Detail  string `json:"detail"`
		} `json:"error"`
	}
	_ = json.Unmarshal(failed.stdout, &report, lenient) // Without a report, stderr says what happened.
	failure, asked := report.Error, strings.Join(n.installation.Specs, ", ")
	said := cmp.Or(strings.TrimSpace(failure.Summary), failed.stderr)
	if strings.HasPrefix(failure.Code, "EALLOW") {
		said = cmp.Or(strings.TrimSpace(failure.Detail), said)
	}
	said = n.config.Secrets().Hide(failed.redact(said))
	switch kind, refused := strings.CutPrefix(failure.Code, "EALLOW"); {
	case failure.Code == "EALLOWREMOTE":
		return errRemote
	case refused:
		return records.Invalidf("%s has a %s dependency, which no digest can lock (%s); %s",
			asked, strings.ToLower(kind), said, orUnlocked)
	case failure.Code == "E404" || failure.Code == "ETARGET":
		return records.Invalidf("npm cannot resolve %s: %s; check the name, the version and the registry", asked, said)
	case failure.Code == "E401" || failure.Code == "E403":
		return fmt.Errorf("npm cannot resolve %s: %s; check the registry's token in your .npmrc", asked, said)
	}
	return fmt.Errorf("npm cannot resolve %s: %s; check the registry, then try again", asked, said)
}

// checkDropped looks at the optional dependencies that the lockfile lacks. npm drops one without a
// word when the registry fails, which would make the lock depend on that moment.
func (n *npm) checkDropped(ctx context.Context, file lockfile) error {
	for _, name := range file.dropped() {
		_, err := n.packument(ctx, name, false)
		status, answered := errors.AsType[statusError](err)
		if err != nil && (!answered || status >= 500 || status == 429) {
			return err
		}
	}
	return nil
}

// strengthen keeps one digest for each archive, and replaces a SHA-1 by the SHA-512 of the bytes that have it.
func (n *npm) strengthen(ctx context.Context, packages []records.LockedPackage) error {
	for i, p := range packages {
		if p.Bundled {
			continue
		}
		best, err := digestOf(p)
		if err != nil {
			return err
		}
		if best.algorithm == "sha1" {
			body, err := n.download(ctx, p)
			if err != nil {
				return err
			}
			strong := algorithms["sha512"].New()
			err = copyChecked(strong, body, p, best)
			body.Close()
			if err != nil {
				return err
			}
			best = digest{"sha512", strong.Sum(nil)}
		}
		packages[i].Integrity = best.String()
	}
	return nil
}
