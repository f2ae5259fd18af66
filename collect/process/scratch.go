package process

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mcpadmit/records"
)

// fixedHome is where a server finds its scratch home. It is the same at each start and on each machine,
// because a server may put its home or working folder in a description, which would look like drift.
// For a locked server it is also the same for each release.
func fixedHome(launch records.Launch) string {
	if launch.Tree != "" {
		return "/tmp/mcpadmit-home"
	}
	return "/tmp/mcpadmit-home-" + launch.ID().Short()
}

// homePaths lists the paths to try. One in TMPDIR serves where /tmp cannot be written, and for a server
// that was listed with it, as all were under format version 1.
func homePaths(launch records.Launch, listed *records.Confinement) []string {
	fixed := fixedHome(launch)
	inTemporary, _ := filepath.Abs(filepath.Join(os.TempDir(), filepath.Base(fixed)))
	if listed.BuiltIn() && !listed.FixedHome {
		return slices.Compact([]string{inTemporary, fixed})
	}
	return slices.Compact([]string{fixed, inTemporary})
}

// newScratch makes an empty home with the given files.
func newScratch(files map[string]string) (string, error) {
	temporary, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	home, err := os.MkdirTemp(temporary, "mcpadmit-home-")
	if err != nil {
		return "", err
	}
	return home, fillScratch(home, files)
}

func fillScratch(home string, files map[string]string) error {
	err := os.Mkdir(filepath.Join(home, "tmp"), 0o700)
	for name, text := range files {
		if path := filepath.Join(home, name); err == nil && text != "" {
			if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
				err = os.WriteFile(path, []byte(text), 0o600)
			}
		}
	}
	return err
}

// removeScratch also removes folders that the server made read-only.
func removeScratch(home string) error {
	if os.RemoveAll(home) == nil {
		return nil
	}
	_ = os.Chmod(home, 0o700)
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // Nothing is buffered.
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(home)
}
