package source

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"
	"github.com/pelletier/go-toml/v2"

	"mcpadmit/collect/source/internal/wheel"
	"mcpadmit/records"
)

// oldestUV is the first that writes a pylock.toml.
const oldestUV = "0.6.15"

var compileFlags = strings.Fields(`--universal --only-binary=:all: --generate-hashes --no-config --no-python-downloads
	--quiet --color=never --output-file=pylock.toml`)

func checkUV(ctx context.Context) error {
	if _, err := exec.LookPath("uv"); err != nil {
		return fmt.Errorf("locking a Python server needs uv %s or later, and there is no uv on your PATH; "+
			"install it, as with `pipx install uv`", oldestUV)
	}
	output, err := ask(ctx, "uv", "--version")
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("`uv --version` failed: %w; install uv again", err))
	}
	if words := strings.Fields(string(output)); len(words) > 1 && semver.PyPI.Compare(words[1], oldestUV) < 0 {
		return fmt.Errorf("uv %s is too old: locking needs %s or later; run `uv self update`", words[1], oldestUV)
	}
	return nil
}

// errNewerPython says that the packages do not all run on the oldest Python that was asked for.
var errNewerPython = errors.New("it needs a later Python")

// resolve locks for the widest range of Python that the packages allow, so every machine gets the same lock.
func (p *pypi) resolve(ctx context.Context, dir string, before time.Time) (records.Lock, error) {
	asked, err := askedPython(p.installation.Python)
	if err := cmp.Or(err, checkUV(ctx)); err != nil {
		return records.Lock{}, err
	}
	resolver, err := p.resolver(ctx, dir, before)
	if err != nil {
		return records.Lock{}, err
	}
	err = records.Invalidf("--python %s allows no Python from 3.%d on; "+
		"ask for a later one, or admit the server unlocked", asked, oldestPython)
	for _, oldest := range oldestVersions(asked) {
		if err = p.compile(ctx, resolver, oldest); errors.Is(err, errNewerPython) {
			continue
		}
		if err != nil {
			return records.Lock{}, err
		}
		versions := strings.TrimSuffix(">="+oldest+","+asked, ",")
		if strings.HasPrefix(asked, "==") {
			versions = asked
		}
		indexes, _ := p.indexes()
		packages, err := p.readPylock(filepath.Join(dir, "pylock.toml"))
		last := indexes[len(indexes)-1]
		return records.Lock{Runtime: "python" + versions, Registry: last.base, Packages: packages}, err
	}
	return records.Lock{}, err
}

// oldestVersions lists the minor versions of Python that a range reaches into.
func oldestVersions(asked string) (versions []string) {
	allowed, err := semver.PyPI.ParseConstraint(cmp.Or(asked, ">=3"))
	for minor := oldestPython; minor <= newestPython && err == nil; minor++ {
		version := fmt.Sprint("3.", minor)
		if allowed.Match(version) || allowed.Match(version+".99") || strings.HasPrefix(asked, "=="+version+".") {
			versions = append(versions, version)
		}
	}
	return versions
}

// resolver is uv in an empty folder, with the user's indexes and nothing else of their settings.
// Credentials travel in its environment, so that none is written to a file.
func (p *pypi) resolver(ctx context.Context, dir string, before time.Time) (records.Launch, error) {
	indexes, err := p.indexes()
	if err != nil {
		return records.Launch{}, err
	}
	// uv wants an interpreter even though the result does not depend on it.
	interpreter, err := findPython(ctx, "python>=3.8")
	if err != nil {
		return records.Launch{}, err
	}
	launch := records.Launch{
		Command: slices.Concat([]string{"uv", "pip", "compile", "requirements.in"}, compileFlags,
			p.installation.Resolution,
			[]string{"--cache-dir=cache", "--python=" + interpreter.Program}),
		Dir: dir, Env: map[string]records.Template{"UV_INDEX_URL": "", "UV_EXTRA_INDEX_URL": ""},
		Sandbox: records.Sandbox{Network: true, Read: []string{interpreter.Prefix}, Write: []string{dir}},
	}
	if !before.IsZero() {
		isDate := func(word string) bool { return strings.HasPrefix(word, "--exclude-newer=") }
		launch.Command = slices.DeleteFunc(launch.Command, isDate)
		launch.Command = append(launch.Command, "--exclude-newer="+before.UTC().Format(time.RFC3339))
	}
	var addresses []string
	for _, index := range indexes {
		addresses = append(addresses, index.address.String())
	}
	launch.Env["UV_DEFAULT_INDEX"] = records.Template(addresses[len(addresses)-1])
	launch.Env["UV_INDEX"] = records.Template(strings.Join(addresses[:len(addresses)-1], " "))
	passNetworkSettings(launch, func(name string) bool {
		return strings.HasPrefix(name, "SSL_CERT_") || name == "UV_NATIVE_TLS" || name == "UV_SYSTEM_CERTS"
	})
	var requirements string
	for _, spec := range slices.Concat(p.installation.Specs, p.installation.With) {
		requirements += strings.Replace(strings.TrimSuffix(spec, "@latest"), "@", "==", 1) + "\n"
	}
	return launch, os.WriteFile(filepath.Join(dir, "requirements.in"), []byte(requirements), 0o600)
}

func (p *pypi) compile(ctx context.Context, resolver records.Launch, oldest string) error {
	resolver.Command = append(slices.Clip(resolver.Command), "--python-version="+oldest)
	failed, err := runResolver(ctx, resolver)
	if failed == nil {
		return err
	}
	words := strings.FieldsFunc(failed.stderr, func(r rune) bool { return strings.ContainsRune(" \r\n×│├╰─▶", r) })
	said, asked := strings.TrimSuffix(strings.Join(words, " "), "."), strings.Join(p.installation.Specs, ", ")
	switch {
	case strings.Contains(said, "requested Python version"), strings.Contains(said, "requires Python >"):
		return records.Invalidf("uv cannot resolve %s, as %w: %s; check --python", asked, errNewerPython, said)
	case strings.Contains(said, "no usable wheels"), strings.Contains(said, "building from source is disabled"):
		return records.Invalidf("%s needs a package that has no wheel, and %s (%s); %s", asked, whyWheels, said,
			orUnlocked)
	case strings.Contains(said, "URL dependenc"):
		return records.Invalidf("%s has a git or URL dependency, which no digest can lock (%s); %s", asked, said,
			orUnlocked)
	case strings.Contains(said, "No solution found"):
		return records.Invalidf("uv cannot resolve %s: %s; check the name, the version and the index", asked, said)
	}
	return fmt.Errorf("uv cannot resolve %s: %s; check the index, then try again", asked, said)
}

// pylock is the lock file of PEP 751.
type pylock struct {
	Packages []struct {
		Name, Version, Marker string
		Wheels                []struct {
			Name, URL string
			Hashes    map[string]string
		}
	}
}

func (p *pypi) readPylock(file string) (packages []records.LockedPackage, err error) {
	var lock pylock
	written, err := os.ReadFile(file)
	if err == nil {
		err = toml.Unmarshal(written, &lock)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the lock file that uv wrote: %w; %s", err, orUnlocked)
	}
	for _, entry := range lock.Packages {
		locked := records.LockedPackage{
			Name: entry.Name, Version: entry.Version, Path: entry.Name + "-" + entry.Version, Marker: entry.Marker,
			Own: entry.Name == wheel.Normalize(p.installation.Packages[0].Name),
		}
		for _, w := range entry.Wheels {
			sum, _ := hex.DecodeString(w.Hashes["sha256"])
			address, err := url.Parse(w.URL)
			if err != nil || len(sum) != algorithms["sha256"].Size() {
				return nil, records.Invalidf("the index gives no SHA-256 for a wheel of %s; %s", locked, orUnlocked)
			}
			name := cmp.Or(w.Name, path.Base(address.Path))
			locked.Wheels = append(locked.Wheels, records.Wheel{File: name, Integrity: digest{"sha256", sum}.String()})
		}
		if len(locked.Wheels) == 0 {
			return nil, records.Invalidf("%s has no wheel, and %s; %s", locked, whyWheels, orUnlocked)
		}
		slices.SortFunc(locked.Wheels, func(a, b records.Wheel) int { return strings.Compare(a.File, b.File) })
		locked.Integrity = locked.Wheels[0].Integrity
		if len(locked.Wheels) > 1 {
			locked.Integrity = hashAs("sha256", []byte(records.HashValue(locked.Wheels))).String()
		}
		packages = append(packages, locked)
	}
	return packages, nil
}
