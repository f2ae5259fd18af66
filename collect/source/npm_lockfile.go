package source

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"mcpadmit/records"
)

// lockfile is npm's package-lock.json, version 3. The entry with the path "" is the empty project.
type lockfile struct {
	Packages map[string]lockEntry `json:"packages"`
}

type lockEntry struct {
	// Name is set for an alias, whose folder has another.
	Name          string `json:"name"`
	Version       string `json:"version"`
	Resolved      string `json:"resolved"`
	Integrity     string `json:"integrity"`
	Link          bool   `json:"link"`
	Extraneous    bool   `json:"extraneous"`
	InBundle      bool   `json:"inBundle"`
	Optional      bool   `json:"optional"`
	InstallScript bool   `json:"hasInstallScript"`
	OS            words  `json:"os"`
	CPU           words  `json:"cpu"`
	Libc          words  `json:"libc"`

	Dependencies         map[string]string `json:"dependencies"`
	OptionalDependencies map[string]string `json:"optionalDependencies"`
	Peers                map[string]string `json:"peerDependencies"`
	PeersMeta            map[string]struct {
		Optional bool `json:"optional"`
	} `json:"peerDependenciesMeta"`
}

// words is a list, which a manifest may write as one string.
type words []string

func (w *words) UnmarshalJSON(value []byte) error {
	var one string
	if json.Unmarshal(value, &one) == nil {
		*w = strings.Fields(one)
		return nil
	}
	return json.Unmarshal(value, (*[]string)(w))
}

const modules = "node_modules/"

var (
	packageName    = regexp.MustCompile(`^(@[\w~-][\w.~-]*/)?[\w~-][\w.~!*'()-]*$`)
	packageVersion = regexp.MustCompile(`^\w[\w.+-]*$`)
)

// parentOf is the path of the package in whose node_modules a path lies, or "".
func parentOf(path string) string { return path[:max(0, strings.LastIndex(path, "/"+modules))] }

// find looks for a dependency as Node does: in the package's own node_modules, and then above.
func (f lockfile) find(from, name string) (string, bool) {
	for {
		path := strings.TrimPrefix(from+"/"+modules+name, "/")
		if _, found := f.Packages[path]; found || from == "" {
			return path, found
		}
		from = parentOf(from)
	}
}

// packages refuses what did not come from a registry. A package's own shrinkwrap can name such
// things without npm fetching them.
func (f lockfile) packages() ([]records.LockedPackage, error) {
	// npm lists a package that nothing depends on any more, and does not install it.
	maps.DeleteFunc(f.Packages, func(_ string, entry lockEntry) bool { return entry.Extraneous && !entry.InBundle })
	byPath := map[string]*records.LockedPackage{}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(f.Packages)), func(path string) bool { return path == "" })
	for _, path := range paths {
		entry := f.Packages[path]
		folders := strings.Split("/"+path, "/"+modules)
		p := records.LockedPackage{
			Name: cmp.Or(entry.Name, folders[len(folders)-1]), Version: entry.Version, Path: path,
			Integrity: entry.Integrity, Bundled: entry.InBundle, InstallScript: entry.InstallScript,
			Optional: entry.Optional, OS: entry.OS, CPU: entry.CPU, Libc: entry.Libc,
		}
		misplaced := folders[0] != "" ||
			slices.ContainsFunc(folders[1:], func(name string) bool { return !packageName.MatchString(name) })
		elsewhere := entry.Link || entry.Resolved != "" && !strings.HasPrefix(entry.Resolved, "http")
		if misplaced ||
			!p.Bundled && (elsewhere || !packageName.MatchString(p.Name) || !packageVersion.MatchString(p.Version)) {
			return nil, notFromRegistry(p.Name, cmp.Or(entry.Resolved, path))
		}
		byPath[path] = &p
	}
	for _, from := range append(paths, "") {
		if err := f.link(from, byPath); err != nil {
			return nil, err
		}
	}
	packages := make([]records.LockedPackage, len(paths))
	for i, path := range paths {
		packages[i] = *byPath[path]
	}
	return packages, nil
}

func notFromRegistry(name, source string) error {
	return records.Invalidf("the dependency %s comes from git, a URL or a folder (%s), "+
		"which no digest can lock; %s", name, source, orUnlocked)
}

// link notes what one package is to those that it depends on.
func (f lockfile) link(from string, byPath map[string]*records.LockedPackage) error {
	entry, specs := f.Packages[from], map[string]string{}
	for _, kind := range []map[string]string{entry.Peers, entry.Dependencies, entry.OptionalDependencies} {
		maps.Copy(specs, kind)
	}
	for name, spec := range specs {
		path, found := f.find(from, name)
		to := byPath[path]
		_, optional := entry.OptionalDependencies[name]
		_, required := entry.Dependencies[name]
		optionalPeer := entry.PeersMeta[name].Optional && !required
		switch {
		case optionalPeer && !found, found && to.Bundled:
		case strings.ContainsAny(spec, ":/") && !strings.HasPrefix(spec, "npm:"):
			return notFromRegistry(name, spec)
		case !found:
		case from == "":
			to.Own = true
		case to.Optional && (optional || optionalPeer):
			to.OptionalFor = append(to.OptionalFor, from)
		case to.Optional:
			to.RequiredBy = append(to.RequiredBy, from)
		}
	}
	return nil
}

// dropped names the optional dependencies that are not in the tree.
func (f lockfile) dropped() (names []string) {
	for from, entry := range f.Packages {
		for name, spec := range entry.OptionalDependencies {
			_, found := f.find(from, name)
			if !found && !strings.HasPrefix(spec, "npm:") && packageName.MatchString(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// withBundles gives each bundled package the digest of the archive that holds it. Parents come first.
func withBundles(packages []records.LockedPackage) []records.LockedPackage {
	digests := map[string]string{}
	for i, p := range packages {
		if p.Bundled {
			packages[i].Integrity = digests[parentOf(p.Path)]
		}
		digests[p.Path] = packages[i].Integrity
	}
	return packages
}
