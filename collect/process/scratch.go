package process

import (
	"io/fs"
	"os"
	"path/filepath"

	"mcpadmit/records"
)

// newScratch makes an empty home with the given files. Its name is the same each time unless that
// is taken, because a server may put its home's path in a description, which would look like drift.
func newScratch(launchID records.Hash, files map[string]string) (string, error) {
	home, err := filepath.Abs(filepath.Join(os.TempDir(), "mcpadmit-home-"+launchID.Short()))
	if err != nil || os.Mkdir(home, 0o700) != nil {
		if home, err = os.MkdirTemp(filepath.Dir(home), "mcpadmit-home-"); err != nil {
			return "", err
		}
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
