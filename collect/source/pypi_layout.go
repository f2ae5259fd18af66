package source

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"mcpadmit/collect/source/internal/archive"
	"mcpadmit/collect/source/internal/wheel"
	"mcpadmit/records"
)

// The folders of a Python tree.
const (
	sitePackages = "site-packages"
	scripts      = "bin"
)

// installed gives each package that this machine's Python needs the one wheel that it takes. The
// server's own comes first, so no dependency can replace one of its files.
func (p *pypi) installed(ctx context.Context, lock records.Lock) (own []records.LockedPackage, err error) {
	if p.python, err = findPython(ctx, lock.Runtime); err != nil {
		return nil, err
	}
	var others []records.LockedPackage
	for _, locked := range lock.Packages {
		needed, err := p.python.Needs(locked.Marker)
		if err != nil {
			return nil, records.Invalidf("cannot tell whether %s is needed here: %w; %s", locked, err, orUnlocked)
		}
		if !needed {
			continue
		}
		var files []string
		for _, w := range locked.Wheels {
			files = append(files, w.File)
		}
		best := p.python.Best(files)
		if best < 0 {
			return nil, records.Invalidf("%s has no wheel for Python 3.%d on %s, and %s; "+
				"name another Python with --python, %s",
				locked, p.python.Minor, p.python.Platform, whyWheels, orUnlocked)
		}
		if locked.Wheels = locked.Wheels[best : best+1]; locked.Own {
			own = append(own, locked)
		} else {
			others = append(others, locked)
		}
	}
	return append(own, others...), nil
}

func (*pypi) unpack(packed []byte) ([]File, error) { return archive.ReadZip(packed) }

// place spreads a wheel's .data folder as PEP 427 says. It leaves out cached bytecode, which Python
// would run in place of the source that was read, and metadata in another project's name.
func (*pypi) place(_ records.Lock, locked records.LockedPackage, files []File) (placed []File) {
	for _, file := range files {
		folder, inside := sitePackages, file.Path
		if parts := strings.SplitN(file.Path, "/", 3); len(parts) == 3 && strings.HasSuffix(parts[0], ".data") {
			known := map[string]string{"purelib": sitePackages, "platlib": sitePackages, "scripts": scripts}
			folder, inside = cmp.Or(known[parts[1]], path.Join("data", parts[1])), parts[2]
		}
		parts := strings.Split(inside, "/")
		if slices.Contains(parts, "__pycache__") ||
			strings.HasSuffix(parts[0], ".dist-info") && projectOf(parts[0]) != locked.Name {
			continue
		}
		file.Path, file.Executable = folder+"/"+inside, file.Executable || folder == scripts
		placed = append(placed, file)
	}
	return placed
}

// projectOf reads NAME-VERSION.dist-info.
func projectOf(folder string) string {
	stem := strings.TrimSuffix(folder, ".dist-info")
	return wheel.Normalize(stem[:max(0, strings.LastIndexByte(stem, '-'))])
}
