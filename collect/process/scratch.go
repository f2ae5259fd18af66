package process

import (
	"io/fs"
	"os"
	"path/filepath"

	"mcpadmit/records"
)

// homePath is where a server finds its scratch home. It is the same at each start, because a server may
// put its home or working folder in a description, which would look like drift. For a locked server it
// is also the same on each machine and for each release.
func homePath(launch records.Launch) string {
	if launch.Tree != "" {
		return "/tmp/mcpadmit-home"
	}
	path, _ := filepath.Abs(filepath.Join(os.TempDir(), "mcpadmit-home-"+launch.ID().Short()))
	return path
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
	err = os.Mkdir(filepath.Join(home, "tmp"), 0o700)
	for name, text := range files {
		if path := filepath.Join(home, name); err == nil && text != "" {
			if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
				err = os.WriteFile(path, []byte(text), 0o600)
			}
		}
	}
	return home, err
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
