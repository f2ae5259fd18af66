package runner

import (
	"errors"
	"fmt"
	"strings"
)

// unlockablePythonFlags bring in files or settings that a lock cannot cover.
const unlockablePythonFlags = "--with-editable --with-requirements -c --constraints --overrides --env-file " +
	"-f --find-links --no-index --index-strategy --exclude-newer-package --no-binary --no-binary-package " +
	"--directory --project --config-file --torch-backend --pip-args -e --editable --path --system-site-packages"

func (in Installation) withPythonFlags(flags []commandFlag) (Installation, error) {
	for _, flag := range flags {
		switch {
		case listed(unlockablePythonFlags, flag.name):
			return in, fmt.Errorf("a lock cannot cover what %s does", flag.name)
		case listed("-w --with", flag.name):
			in.With = append(in.With, splitRequirements(flag.value)...)
		case listed("-p --python", flag.name):
			in.Python = flag.value
		case listed("--prerelease --resolution --fork-strategy --exclude-newer", flag.name):
			in.Resolution = append(in.Resolution, flag.name+"="+flag.value)
		}
	}
	if strings.Contains(strings.Join(in.Request(), " "), "${") {
		return in, errors.New("a variable chooses its packages")
	}
	for _, spec := range append(in.With, in.Specs...) {
		if p, isPackage := pythonSpec(spec); !isPackage || p.Direct || strings.ContainsAny(spec, "/\\\r\n") {
			return in, errors.New("it installs from git, a URL or a folder")
		}
	}
	return in, nil
}

// extras come from the registry of the packages that they go with.
func (r runner) extras(flags []commandFlag, with []Package) (extras []Package) {
	for _, flag := range flags {
		if !listed(r.extraFlags, flag.name) {
			continue
		}
		for _, spec := range splitRequirements(flag.value) {
			if extra, isPackage := r.parse(spec); isPackage {
				if len(with) > 0 {
					extra.Registry = with[0].Registry
				}
				extras = append(extras, extra)
			}
		}
	}
	return extras
}

// splitRequirements splits at commas, but not in a[b,c] or in a>1,<2.
func splitRequirements(list string) (specs []string) {
	for part := range strings.SplitSeq(list, ",") {
		part = strings.TrimSpace(part)
		last := len(specs) - 1
		if last >= 0 && (strings.IndexAny(part, "<>=!~") == 0 ||
			strings.Count(specs[last], "[") > strings.Count(specs[last], "]")) {
			specs[last] += "," + part
		} else if part != "" {
			specs = append(specs, part)
		}
	}
	return specs
}
