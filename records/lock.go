package records

import (
	"cmp"
	"slices"
	"strings"

	"mcpadmit/records/runner"
)

// Installation is a launch that only installs packages from a registry and starts one of their programs.
type Installation = runner.Installation

// Installation reads a launch that can be locked.
func (l Launch) Installation() (Installation, error) {
	installation, err := runner.Install(l.Command)
	if err != nil {
		return installation, Invalidf("the launch cannot be locked, because %w; "+
			"write it as `npx -y PACKAGE@VERSION` or `uvx PACKAGE==VERSION`, "+
			"or admit it unlocked and read a folder with `mcpadmit code PATH`", err)
	}
	return installation, nil
}

// WithVersion is the launch with another version of one of its packages.
func (l Launch) WithVersion(name, version string) (Launch, error) {
	command, err := runner.WithVersion(l.Command, name, version)
	if err != nil {
		return l, Invalidf("cannot write the version into the launch, because %w; change it with `mcpadmit edit`", err)
	}
	l.Command = command
	return l, nil
}

// Lock names every package that a launch installs, on any platform, by the digest of its archive.
type Lock struct {
	Ecosystem Ecosystem `json:"ecosystem"`
	// TreeSHA256 is the same on every machine. Launch.Tree refers to it.
	TreeSHA256 Hash `json:"treeSha256"`
	// Requested are the packages as the launch spells them, and its flags that choose among them.
	Requested []string `json:"requested"`
	// Runtime is what runs the code. It is taken from the machine, and is not locked.
	Runtime string `json:"runtime"`
	// Packages is sorted by path.
	Packages []LockedPackage `json:"packages"`
	// Registry is where the archives came from. A machine that has no setting of its own asks there.
	Registry string `json:"registry,omitzero"`
	// FilesSHA256 covers the files as they were laid out on the platform that made the lock.
	FilesSHA256 Hash `json:"filesSha256"`
}

// LockedPackage is one release at one place in a tree.
type LockedPackage struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Integrity is the archive's digest in Subresource Integrity form. A bundled package has that
	// of the archive that holds it, and a release with several wheels a digest of their list.
	Integrity string `json:"integrity"`
	Path      string `json:"path"`
	// Own is set on a package that the launch names.
	Own           bool `json:"own,omitzero"`
	Bundled       bool `json:"bundled,omitzero"`
	InstallScript bool `json:"installScript,omitzero"`
	// An Optional package is left out where its platform does not match. RequiredBy and OptionalFor
	// are the paths of the packages that depend on it, which decide what is left out with it.
	Optional    bool     `json:"optional,omitzero"`
	RequiredBy  []string `json:"requiredBy,omitempty"`
	OptionalFor []string `json:"optionalFor,omitempty"`
	OS          []string `json:"os,omitempty"`
	CPU         []string `json:"cpu,omitempty"`
	Libc        []string `json:"libc,omitempty"`
	// Marker says where a Python package is installed (PEP 508). A machine takes one of its Wheels.
	Marker string  `json:"marker,omitzero"`
	Wheels []Wheel `json:"wheels,omitempty"`
}

// Wheel is one archive of a Python release.
type Wheel struct {
	File      string `json:"file"`
	Integrity string `json:"integrity"`
}

// String is NAME@VERSION.
func (p LockedPackage) String() string { return p.Name + "@" + p.Version }

// ComputeTreeSHA256 hashes all of the lock that is the same on every machine.
func (l Lock) ComputeTreeSHA256() Hash {
	l.TreeSHA256, l.Registry, l.FilesSHA256 = "", "", ""
	return HashValue(l)
}

// Releases lists each name and version once, own packages first.
func (l Lock) Releases() []LockedPackage {
	rank := map[bool]int{true: 0, false: 1}
	sorted := slices.SortedFunc(slices.Values(l.Packages), func(a, b LockedPackage) int {
		return cmp.Or(rank[a.Own]-rank[b.Own], strings.Compare(a.String(), b.String()))
	})
	seen := map[string]bool{}
	return slices.DeleteFunc(sorted, func(p LockedPackage) bool {
		repeated := seen[p.String()]
		seen[p.String()] = true
		return repeated
	})
}

// Own lists the packages that the launch names.
func (l Lock) Own() []LockedPackage {
	return slices.DeleteFunc(slices.Clone(l.Packages), func(p LockedPackage) bool { return !p.Own })
}

// Fits reports whether a launch asks for exactly the packages that the lock was made for.
func (l Lock) Fits(launch Launch) bool {
	installation, err := launch.Installation()
	return err == nil && installation.Ecosystem == l.Ecosystem && slices.Equal(installation.Request(), l.Requested)
}

// Unlocked is the launch as a client would write it.
func (l Launch) Unlocked() Launch {
	l.Tree = ""
	return l
}

// DependencyAdvisory is an advisory that affects one package of a lock.
type DependencyAdvisory struct {
	Package  string `json:"package"`
	Version  string `json:"version"`
	Advisory `json:",inline"`
}

// String says it in a sentence.
func (a DependencyAdvisory) String() string {
	summary := cmp.Or(a.Summary, "no details are given")
	return a.ID + " affects the dependency " + a.Package + "@" + a.Version + ": " + summary
}
