package grant

import (
	"path/filepath"
	"slices"
)

// Exposes reports whether writing one path lets a program change another: if either lies in the
// other, or if the way to the other passes through it, where a link could be replaced.
func Exposes(writable, path string) bool {
	path, _ = filepath.Abs(path)
	return within(realPath(writable), realPath(path)) || within(realPath(path), realPath(writable)) ||
		Below(path, []string{writable})
}

// Below reports whether the way to a path passes through one of some folders.
func Below(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		folder = realPath(folder)
		return slices.ContainsFunc(ancestors(path)[1:], func(step string) bool { return within(realPath(step), folder) })
	})
}

// Libraries lists the folders of code that are installed with a program in a bin folder.
func Libraries(program, home string) (folders []string) {
	for _, bin := range []string{filepath.Dir(program), filepath.Dir(realPath(program))} {
		if prefix := filepath.Dir(bin); filepath.Base(bin) == "bin" && prefix != home {
			folders = append(folders, filepath.Join(prefix, "lib"))
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !exists(folder) })
}

// Shared reports whether a folder holds a home, credentials or unrelated things.
func Shared(folder, home string) bool { return NewSet(home, nil).shared(realPath(folder)) }
