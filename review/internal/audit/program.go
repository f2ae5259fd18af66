package audit

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/files"
)

// programs judges whether the program of a gate entry is mcpadmit, whatever it is called.
type programs struct {
	// vouched is a path that the auditor says is mcpadmit.
	vouched string
	// isSelf remembers the files that were compared.
	isSelf map[string]bool
}

func (p programs) whyNotGate(launch records.Launch) string {
	written := launch.Command[0]
	if written == p.vouched {
		return ""
	}
	path, err := records.Template(written).Expand(os.LookupEnv)
	if isBare := !strings.ContainsAny(path, `/\`); isBare && err == nil {
		search, _ := launch.Env["PATH"].Expand(os.LookupEnv)
		// With none on the PATH, no other program can take the gate's place.
		if path = lookPath(path, cmp.Or(search, os.Getenv("PATH")), launch.Dir); path == "" {
			return ""
		}
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(launch.Dir, path)
	}
	if _, compared := p.isSelf[path]; !compared {
		p.isSelf[path] = isSelf(path)
	}
	if !p.isSelf[path] {
		return "its program " + path + " is not this mcpadmit; if it is one that you trust, audit with --program " + written
	}
	return ""
}

func lookPath(name, search, dir string) string {
	for _, folder := range filepath.SplitList(search) {
		if !filepath.IsAbs(folder) {
			folder, _ = filepath.Abs(filepath.Join(dir, folder))
		}
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	return ""
}

// isSelf reports whether a file has the bytes of the running program.
func isSelf(path string) bool {
	self, _ := os.Executable()
	if files.Same(path, self) {
		return true
	}
	theirs, theirErr := os.Stat(path)
	ours, ourErr := os.Stat(self)
	if theirErr != nil || ourErr != nil || theirs.Size() != ours.Size() {
		return false
	}
	a, errA := os.ReadFile(path)
	b, errB := os.ReadFile(self)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}
