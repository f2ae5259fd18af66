package source

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/source/internal/archive"
	"mcpadmit/records"
)

// platform is a machine in Node's words.
type platform struct{ os, cpu, libc string }

var thisPlatform = sync.OnceValue(func() platform {
	names := map[string]string{"windows": "win32", "amd64": "x64", "386": "ia32", "ppc64le": "ppc64"}
	p := platform{os: cmp.Or(names[runtime.GOOS], runtime.GOOS), cpu: cmp.Or(names[runtime.GOARCH], runtime.GOARCH)}
	if p.os == "linux" {
		p.libc = "musl"
		if loaders, _ := filepath.Glob("/lib*/ld-linux*"); len(loaders) > 0 {
			p.libc = "glibc"
		}
	}
	return p
})

func (m platform) runs(p records.LockedPackage) bool {
	return admits(p.OS, m.os) && admits(p.CPU, m.cpu) && admits(p.Libc, m.libc)
}

// admits reads a list such as ["linux"] or ["!win32"].
func admits(list []string, value string) bool {
	if len(list) == 0 || slices.Equal(list, []string{"any"}) || slices.Contains(list, value) {
		return true
	}
	excludes := func(entry string) bool { return entry == "!"+value || !strings.HasPrefix(entry, "!") }
	return value != "" && !slices.ContainsFunc(list, excludes)
}

func (*npm) installed(_ context.Context, lock records.Lock) ([]records.LockedPackage, error) {
	return thisPlatform().installs(lock), nil
}

// installs leaves out, as npm does, each optional package that is for another platform, those that
// require it, and those that only these depend on.
func (m platform) installs(lock records.Lock) []records.LockedPackage {
	unusable, wanted := map[string]bool{}, map[string]bool{}
	for changed := true; changed; {
		changed = false
		for _, p := range lock.Packages {
			if !p.Optional || !unusable[p.Path] && m.runs(p) {
				continue
			}
			for _, path := range append([]string{p.Path}, p.RequiredBy...) {
				changed = changed || !unusable[path]
				unusable[path] = true
			}
		}
	}
	isWanted := func(path string) bool { return wanted[path] }
	for changed := true; changed; {
		changed = false
		for _, p := range lock.Packages {
			dependedOn := p.Bundled && wanted[parentOf(p.Path)] ||
				slices.ContainsFunc(slices.Concat(p.RequiredBy, p.OptionalFor), isWanted)
			if !wanted[p.Path] && (!p.Optional || dependedOn && !unusable[p.Path]) {
				wanted[p.Path], changed = true, true
			}
		}
	}
	leftOut := func(p records.LockedPackage) bool { return p.Bundled || !wanted[p.Path] }
	return slices.DeleteFunc(slices.Clone(lock.Packages), leftOut)
}

func (*npm) unpack(packed []byte) ([]File, error) {
	return archive.ReadTarball(bytes.NewReader(packed))
}

// place makes the three changes that npm makes: a .gitignore becomes an .npmignore, and a program
// becomes executable and loses the carriage return of its #! line.
func (*npm) place(lock records.Lock, p records.LockedPackage, files []File) (placed []File) {
	var nested []string
	for _, other := range lock.Packages {
		if !other.Bundled && strings.HasPrefix(other.Path, p.Path+"/") {
			nested = append(nested, other.Path+"/")
		}
	}
	present, programs := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		present[file.Path] = true
	}
	for _, target := range manifestOf(files).programs() {
		programs[target] = true
	}
	for _, file := range files {
		if path.Base(file.Path) == ".gitignore" {
			file.Path = path.Join(path.Dir(file.Path), ".npmignore")
			if present[file.Path] {
				continue
			}
		}
		if programs[file.Path] {
			file.Executable = true
			line, _, _ := bytes.Cut(file.Data, []byte("\n"))
			if bytes.HasPrefix(line, []byte("#!")) && bytes.HasSuffix(line, []byte("\r")) {
				file.Data = bytes.Replace(file.Data, []byte("\r\n"), []byte("\n"), 1)
			}
		}
		file.Path = p.Path + "/" + file.Path
		if !slices.ContainsFunc(nested, func(folder string) bool { return strings.HasPrefix(file.Path, folder) }) {
			placed = append(placed, file)
		}
	}
	return placed
}

// packageManifest is a package.json.
type packageManifest struct {
	Name    string         `json:"name"`
	Version string         `json:"version"`
	Bin     jsontext.Value `json:"bin"`
}

// parseManifest gives an empty manifest for one that cannot be read, which then has no program.
func parseManifest(data []byte) (m packageManifest) {
	if text, err := records.DecodeText(data); err == nil {
		_ = json.Unmarshal(text, &m, lenient)
	}
	return m
}

func manifestOf(files []File) packageManifest {
	if at := slices.IndexFunc(files, func(file File) bool { return file.Path == "package.json" }); at >= 0 {
		return parseManifest(files[at].Data)
	}
	return packageManifest{}
}

// programs maps each command of a package to its file, which cannot lie outside the package.
func (m packageManifest) programs() map[string]string {
	var named map[string]string
	var only string
	if json.Unmarshal(m.Bin, &only) == nil && only != "" {
		named = map[string]string{m.Name: only}
	} else {
		_ = json.Unmarshal(m.Bin, &named, lenient)
	}
	programs := map[string]string{}
	for name, target := range named {
		programs[path.Base(name)] = path.Join("/", strings.ReplaceAll(target, `\`, "/"))[1:]
	}
	return programs
}

func describeTarball(packed []byte) (records.LockedPackage, error) {
	files, err := archive.ReadTarball(bytes.NewReader(packed))
	if err != nil {
		return records.LockedPackage{}, err
	}
	m := manifestOf(files)
	if !packageName.MatchString(m.Name) || !packageVersion.MatchString(m.Version) {
		return records.LockedPackage{}, records.Invalidf("an archive has no package.json with a name and a version; " +
			"make it with npm pack")
	}
	integrity := hashAs("sha512", packed).String()
	return records.LockedPackage{Name: m.Name, Version: m.Version, Path: modules + m.Name, Integrity: integrity}, nil
}
